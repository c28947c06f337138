//! The machine's part in connecting with no browser (RFC 8628): it asks for two codes, and polls with one of them.

use std::time::Duration;

use axum::{Json, body::Bytes, extract::State, http::HeaderMap};
use countersign_store::{
    oauth::{
        credentials::Kind,
        device_requests::{self, NewDeviceRequest, Standing},
    },
    secret::{Secret, SecretHash},
};
use serde_json::{Value, json};

use super::{
    authorize::{CONSENT_LIFETIME, admit},
    client_auth, documents,
    protocol::{OAuthError, Params, count_new_client, error},
    user_code::UserCode,
};
use crate::{App, Shared, client_address::ClientAddress};

pub const GRANT_TYPE: &str = "urn:ietf:params:oauth:grant-type:device_code";
const POLL_INTERVAL: Duration = Duration::from_secs(5);

pub async fn authorize(
    State(app): Shared,
    from: ClientAddress,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Json<Value>, OAuthError> {
    count_new_client(&app, from)?;
    let params = Params::parse(&body);
    if let Some(client_id) = params.optional("client_id")? {
        // Authentication goes by the stored copy of a client's document.
        documents::current(&app, from, client_id).await?;
    }
    let client = client_auth::authenticate(&app, from, &headers, &params).await?.client;
    // No callback ties this grant to its client, so a stranger could otherwise ask under any public client's id.
    if !client.may_use_device_grant {
        return Err(error("unauthorized_client", format!("Its grant_types do not list {GRANT_TYPE}.")));
    }
    let (scopes, resource) = admit(&app, &params).await?;
    let (device_code, user_code) = (Secret::generate(Kind::DeviceCode.prefix()), UserCode::generate());
    let request = NewDeviceRequest {
        device_code: device_code.hash(),
        user_code: user_code.hash(),
        client_id: &client.id,
        scopes,
        resource: &resource,
        poll_interval: POLL_INTERVAL,
        lifetime: CONSENT_LIFETIME,
    };
    device_requests::insert(&app.services.pool, request).await?;
    let page = format!("{}/device", app.services.settings.web_origin);
    Ok(Json(json!({
        "device_code": device_code.expose(),
        "user_code": user_code.to_string(),
        "verification_uri": page,
        "verification_uri_complete": format!("{page}?user_code={user_code}"),
        "expires_in": CONSENT_LIFETIME.as_secs(),
        "interval": POLL_INTERVAL.as_secs(),
    })))
}

/// Once it is allowed, the device code is a credential, and is judged like any code. So is one that is unknown or used.
pub async fn check_answer(app: &App, device_code: &SecretHash, client_id: &str) -> Result<(), OAuthError> {
    Err(match device_requests::poll(&app.services.pool, device_code, client_id).await? {
        Some(Standing::Allowed) | None => return Ok(()),
        Some(Standing::Pending) => error("authorization_pending", "The owner has not answered yet."),
        Some(Standing::TooSoon) => error("slow_down", "From now on, wait 5 seconds longer between polls."),
        Some(Standing::Denied) => error("access_denied", "The request was denied."),
        Some(Standing::Expired) => error("expired_token", "The code has expired. Ask for a new one."),
    })
}
