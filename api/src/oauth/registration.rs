//! Dynamic client registration (RFC 7591). Nothing that a client says of itself is checked or trusted.

use axum::{Json, body::Bytes, extract::State, http::StatusCode};
use countersign_store::{oauth::clients, secret::Secret};
use serde_json::{Value, json};
use url::Url;
use uuid::Uuid;

use super::{
    device,
    metadata::{AUTH_METHODS, Metadata, PRIVATE_KEY_JWT, invalid},
    protocol::{OAuthError, count_new_client},
};
use crate::{Shared, client_address::ClientAddress};

pub async fn register(
    State(app): Shared,
    from: ClientAddress,
    body: Bytes,
) -> Result<(StatusCode, Json<Value>), OAuthError> {
    count_new_client(&app, from)?;
    let metadata = Metadata::parse(&body)?;
    let method =
        metadata.token_endpoint_auth_method.clone().unwrap_or_else(|| "client_secret_basic".to_owned());
    if !AUTH_METHODS.contains(&method.as_str()) {
        return Err(invalid(format!("token_endpoint_auth_method is one of: {}.", AUTH_METHODS.join(", "))));
    }
    let secret = method.starts_with("client_secret").then(|| Secret::generate("cs_secret_"));
    let site = metadata.client_uri.as_ref().and_then(|uri| uri.parse::<Url>().ok());
    let site = site.filter(|url| matches!(url.scheme(), "http" | "https"));
    let host = site.and_then(|url| url.host_str().filter(|host| host.len() <= 253).map(str::to_owned));
    let id = format!("client_{}", Uuid::new_v4().simple());
    let mut client = metadata.into_client(id, host, method == PRIVATE_KEY_JWT, &app.settings.app_schemes)?;
    client.secret_hash = secret.as_ref().map(Secret::hash);
    clients::save(&app.services.pool, &client, None).await?;

    let has_callback = !client.redirect_uris.is_empty();
    let grants = [
        has_callback.then_some("authorization_code"),
        client.may_refresh.then_some("refresh_token"),
        client.may_use_device_grant.then_some(device::GRANT_TYPE),
    ];
    let mut registered = json!({
        "client_id": client.id,
        "client_id_issued_at": chrono::Utc::now().timestamp(),
        "client_name": client.name,
        "redirect_uris": client.redirect_uris,
        "response_types": Vec::from_iter(has_callback.then_some("code")),
        "grant_types": Vec::from_iter(grants.into_iter().flatten()),
        "token_endpoint_auth_method": method,
    });
    if let Some(secret) = secret {
        registered["client_secret"] = secret.expose().into();
        registered["client_secret_expires_at"] = 0.into();
    }
    Ok((StatusCode::CREATED, Json(registered)))
}
