//! The start of a connection: checks the client's request and sends the customer to the consent page.

use std::time::Duration;

use axum::{
    extract::{RawQuery, State},
    response::{IntoResponse, Redirect as SeeOther, Response},
};
use countersign_app::admission::mcp_disabled;
use countersign_rules::{flags::Flag, refusal::Refusal, scope::Scopes};
use countersign_store::{
    oauth::{
        clients,
        consent_requests::{self, Callback, ConsentRequest},
    },
    secret::Secret,
};

use super::{
    documents,
    protocol::{OAuthError, Params, error},
    redirects::Redirect,
    resource,
};
use crate::{App, Resource, Shared, client_address::ClientAddress};

pub const CONSENT_LIFETIME: Duration = Duration::from_secs(15 * 60);

pub async fn authorize(State(app): Shared, from: ClientAddress, RawQuery(query): RawQuery) -> Response {
    let params = Params::parse(query.unwrap_or_default().as_bytes());
    let respond = async {
        let (client_id, redirect_uri) = check_client(&app, from, &params).await?;
        Ok(match ask_for_consent(&app, &params, client_id.clone(), &redirect_uri).await {
            Ok(request) => format!("{}/consent/{}", app.services.settings.web_origin, request.expose()),
            // Anyone can register any site, so an error would be a way to send people there from ours.
            Err(error) if !is_familiar(&app, &client_id, &redirect_uri).await? => return Err(error),
            Err(OAuthError { error, description, .. }) => {
                let state = params.optional("state").ok().flatten();
                callback(
                    &app,
                    &redirect_uri,
                    state,
                    &[("error", error), ("error_description", &description)],
                )?
            }
        })
    };
    match respond.await {
        Ok(location) => SeeOther::to(&location).into_response(),
        // Until the callback is known to be the client's own, nothing is sent to it.
        Err(error) => error.into_page(),
    }
}

async fn is_familiar(app: &App, client_id: &str, redirect_uri: &str) -> Result<bool, OAuthError> {
    let is_local = Redirect::parse(redirect_uri).is_some_and(|redirect| redirect.is_local());
    Ok(is_local || clients::has_been_connected(&app.services.pool, client_id).await?)
}

async fn check_client(
    app: &App,
    from: ClientAddress,
    params: &Params,
) -> Result<(String, String), OAuthError> {
    let client = documents::current(app, from, params.required("client_id")?).await?;
    let client = client.ok_or_else(|| {
        error(
            "invalid_client",
            "It is not registered here. Sign out of this server in the app, then connect again.",
        )
    })?;
    let redirect_uri = match (params.optional("redirect_uri")?, &client.redirect_uris[..]) {
        (Some(uri), registered) if Redirect::is_registered(uri, registered) => uri.to_owned(),
        (None, [only]) => only.clone(),
        _ => return Err(error("invalid_request", "Its redirect_uri is not one that it registered.")),
    };
    if !Redirect::parse(&redirect_uri).is_some_and(|redirect| redirect.is_allowed(&app.settings.app_schemes))
    {
        return Err(error("invalid_request", "This server does not allow its redirect_uri's scheme."));
    }
    Ok((client.id, redirect_uri))
}

async fn ask_for_consent(
    app: &App,
    params: &Params,
    client_id: String,
    redirect_uri: &str,
) -> Result<Secret, OAuthError> {
    if params.required("response_type")? != "code" {
        return Err(error("unsupported_response_type", "response_type must be code."));
    }
    let challenge = params.required("code_challenge")?;
    let is_a_digest =
        challenge.len() == 43 && challenge.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b));
    if params.optional("code_challenge_method")? != Some("S256") || !is_a_digest {
        return Err(error("invalid_request", "PKCE is required, with code_challenge_method S256."));
    }
    let recipient = Callback {
        redirect_uri: redirect_uri.to_owned(),
        state: params.optional("state")?.map(str::to_owned),
        code_challenge: challenge.to_owned(),
    };
    let (scopes, resource) = admit(app, params).await?;
    let (secret, request) = (Secret::generate(""), ConsentRequest { client_id, scopes, resource, recipient });
    consent_requests::insert(&app.services.pool, &secret.hash(), &request, CONSENT_LIFETIME).await?;
    Ok(secret)
}

/// Gives the scopes and the resource's URL that a new connection asks for, unless nobody may connect now.
pub async fn admit(app: &App, params: &Params) -> Result<(Scopes, String), OAuthError> {
    let resource = resource::named(&app.settings, params)?.unwrap_or(Resource::Full);
    let asked = app.services.settings.scope_prefix.parse(params.optional("scope")?.unwrap_or_default());
    if !app.services.current_flags().await?.is_on_for_anyone(Flag::EnableCustomerMcp) {
        return Err(mcp_disabled().into());
    }
    Ok((asked.intersection(resource.scopes()), app.settings.url_of(resource)))
}

/// Every answer to a client goes through here, so that none lacks `iss` (RFC 9207) or `state`.
pub fn callback(
    app: &App,
    redirect_uri: &str,
    state: Option<&str>,
    answer: &[(&str, &str)],
) -> Result<String, Refusal> {
    let redirect = Redirect::parse(redirect_uri)
        .ok_or_else(|| Refusal::internal("a registered redirect URI is not acceptable"))?;
    let issuer = app.settings.issuer.to_string();
    let pairs: Vec<_> = answer
        .iter()
        .copied()
        .chain(state.map(|state| ("state", state)))
        .chain([("iss", issuer.as_str())])
        .collect();
    Ok(redirect.with_query(&pairs))
}
