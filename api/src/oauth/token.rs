//! Trades a code, a device code or a refresh token for tokens.

use std::time::Duration;

use axum::{Json, body::Bytes, extract::State, http::HeaderMap};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use countersign_app::admission::mcp_disabled;
use countersign_rules::{flags::Flag, origin::Actor, scope::Scopes};
use countersign_store::{
    Tx,
    accounts::connections,
    oauth::{
        clients::Client,
        credentials::{self, Credential, Kind, NewCredential},
        device_requests,
    },
    secret::{Secret, SecretHash, random_bytes},
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{
    client_auth, device,
    protocol::{OAuthError, Params, error},
    resource,
};
use crate::{App, Shared, client_address::ClientAddress};

const ACCESS_LIFETIME: Duration = Duration::from_secs(60 * 60);
/// Counted from the last refresh. A used code or token is remembered as long, to recognise its replay.
const REFRESH_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Both are derived from the secret that was traded for them and a stored salt. So a replay can be given the
/// same pair, though only hashes are stored.
struct Successors {
    access: Secret,
    refresh: Option<Secret>,
}

pub async fn exchange(
    State(app): Shared,
    from: ClientAddress,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Json<Value>, OAuthError> {
    let params = Params::parse(&body);
    let (kind, secret) = match params.required("grant_type")? {
        "authorization_code" => (Kind::Code, params.required("code")?),
        "refresh_token" => (Kind::Refresh, params.required("refresh_token")?),
        device::GRANT_TYPE => (Kind::DeviceCode, params.required("device_code")?),
        _ => {
            return Err(error(
                "unsupported_grant_type",
                format!("grant_type is authorization_code, refresh_token or {}.", device::GRANT_TYPE),
            ));
        }
    };
    let caller = client_auth::authenticate(&app, from, &headers, &params).await?;
    let (client, named) = (&caller.client, resource::named(&app.settings, &params)?);
    let hash = SecretHash::of(secret);
    if kind == Kind::DeviceCode {
        device::check_answer(&app, &hash, &client.id).await?;
    }
    let flags = app.services.current_flags().await?;

    let mut tx = app.services.pool.begin().await?;
    let grant = credentials::lock(&mut tx, &hash).await?;
    let (resource, grant) = grant
        .filter(|grant| grant.kind == kind && grant.client_id.as_ref() == Some(&client.id))
        .and_then(|grant| Some((app.settings.resource_at(grant.resource.as_ref()?)?, grant)))
        .ok_or_else(|| error("invalid_grant", "The grant is unknown, expired or revoked. Connect again."))?;
    if named.is_some_and(|named| named != resource) {
        return Err(error("invalid_target", format!("The grant is for {}.", app.settings.url_of(resource))));
    }
    caller.require_as_strong_as(&grant)?;
    if kind == Kind::Code {
        // Before the check for a replay, so that a stolen code alone cannot end the connection.
        check_binding(&grant, &params)?;
    }
    if kind == Kind::DeviceCode {
        device_requests::delete(&mut *tx, &hash).await?;
    }
    if kind != Kind::Refresh {
        if !grant.is_used && !flags.is_on(Flag::EnableCustomerMcp, grant.customer_id) {
            return Err(mcp_disabled().into());
        }
        if caller.has_signed {
            connections::note_client_signs(&mut *tx, grant.connection_id).await?;
        }
    }
    let answer = match (grant.is_used, &grant.successor_salt) {
        (false, _) => issue(&app, &mut tx, client, &grant, secret, narrowed(&app, &grant, &params)?).await?,
        (true, Some(salt)) => repeat(&app, &mut tx, Successors::of(secret, salt, client)).await?,
        (true, None) => {
            connections::revoke(
                &mut tx,
                grant.connection_id,
                Actor::Client(grant.connection_id),
                connections::Revocation::Replayed,
            )
            .await?;
            tx.commit().await?;
            app.callers.forget_all();
            return Err(error(
                "invalid_grant",
                "The grant was used before, so the connection has been ended. Connect again.",
            ));
        }
    };
    tx.commit().await?;
    Ok(Json(answer))
}

fn check_binding(code: &Credential, params: &Params) -> Result<(), OAuthError> {
    let verifier = params.required("code_verifier")?;
    let is_well_formed = (43..=128).contains(&verifier.len())
        && verifier.bytes().all(|b| b.is_ascii_alphanumeric() || b"-._~".contains(&b));
    if !is_well_formed || code.code_challenge != Some(URL_SAFE_NO_PAD.encode(Sha256::digest(verifier))) {
        return Err(error("invalid_grant", "code_verifier does not match the challenge."));
    }
    if params.optional("redirect_uri")?.is_some_and(|uri| Some(uri) != code.redirect_uri.as_deref()) {
        return Err(error("invalid_grant", "redirect_uri differs from the one that the code was sent to."));
    }
    Ok(())
}

/// A refresh may ask for less. Clients also repeat scopes that the customer left unticked; those are not given.
fn narrowed(app: &App, grant: &Credential, params: &Params) -> Result<Scopes, OAuthError> {
    let asked = app.services.settings.scope_prefix.parse(params.optional("scope")?.unwrap_or_default());
    if asked.is_empty() || grant.kind != Kind::Refresh {
        return Ok(grant.scopes);
    }
    Some(asked.intersection(grant.scopes))
        .filter(|scopes| !scopes.is_empty())
        .ok_or_else(|| error("invalid_scope", "None of those scopes was granted."))
}

async fn issue(
    app: &App,
    tx: &mut Tx,
    client: &Client,
    grant: &Credential,
    secret: &str,
    scopes: Scopes,
) -> Result<Value, OAuthError> {
    let salt = random_bytes::<32>();
    let successors = Successors::of(secret, &salt, client);
    let new = |kind, scopes, lifetime| NewCredential {
        kind,
        connection: grant.connection_id,
        scopes,
        lifetime: Some(lifetime),
        binding: None,
    };
    credentials::insert(&mut **tx, &successors.access.hash(), new(Kind::Access, scopes, ACCESS_LIFETIME))
        .await?;
    if let Some(refresh) = &successors.refresh {
        credentials::insert(&mut **tx, &refresh.hash(), new(Kind::Refresh, grant.scopes, REFRESH_LIFETIME))
            .await?;
    }
    let replayable = (grant.kind == Kind::Refresh).then_some(&salt[..]);
    credentials::mark_used(&mut **tx, &SecretHash::of(secret), replayable, REFRESH_LIFETIME).await?;
    Ok(successors.answer(app, scopes, ACCESS_LIFETIME))
}

async fn repeat(app: &App, tx: &mut Tx, successors: Successors) -> Result<Value, OAuthError> {
    let refresh = match &successors.refresh {
        Some(refresh) => credentials::find(&mut **tx, &refresh.hash()).await?,
        None => None,
    };
    match (credentials::find(&mut **tx, &successors.access.hash()).await?, refresh) {
        (Some(access), Some(refresh)) if !refresh.is_used => {
            let left = access.expires_at.and_then(|expiry| (expiry - chrono::Utc::now()).to_std().ok());
            Ok(successors.answer(app, access.scopes, left.unwrap_or_default()))
        }
        _ => Err(error("invalid_grant", "This refresh token has been replaced. Use the newest one.")),
    }
}

impl Successors {
    fn of(secret: &str, salt: &[u8], client: &Client) -> Self {
        let derive = |kind: Kind| Secret::derive(kind.prefix(), secret, salt);
        Self { access: derive(Kind::Access), refresh: client.may_refresh.then(|| derive(Kind::Refresh)) }
    }

    fn answer(&self, app: &App, scopes: Scopes, lifetime: Duration) -> Value {
        let mut answer = json!({
            "access_token": self.access.expose(),
            "token_type": "Bearer",
            "expires_in": lifetime.as_secs(),
            "scope": app.services.settings.scope_prefix.names(scopes).join(" "),
        });
        if let Some(refresh) = &self.refresh {
            answer["refresh_token"] = refresh.expose().into();
        }
        answer
    }
}
