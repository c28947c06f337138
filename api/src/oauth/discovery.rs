//! The metadata of the resource (RFC 9728) and of the authorisation server (RFC 8414).

use axum::Json;
use countersign_rules::scope::Scopes;
use serde_json::{Value, json};

use super::{assertions::ALGORITHMS, device, metadata::AUTH_METHODS};
use crate::{App, Resource};

pub fn resource(app: &App, resource: Resource) -> Json<Value> {
    Json(json!({
        "resource": app.settings.url_of(resource),
        "resource_name": if resource == Resource::Full { "Countersign" } else { "Countersign (read-only)" },
        "authorization_servers": [app.settings.issuer.to_string()],
        "scopes_supported": app.services.settings.scope_prefix.names(resource.scopes()),
        "bearer_methods_supported": ["header"],
    }))
}

pub fn server(app: &App) -> Json<Value> {
    let issuer = app.settings.issuer.to_string();
    let mut scopes = app.services.settings.scope_prefix.names(Scopes::all());
    scopes.push("offline_access".to_owned());
    Json(json!({
        "issuer": issuer,
        "authorization_endpoint": format!("{issuer}/oauth/authorize"),
        "token_endpoint": format!("{issuer}/oauth/token"),
        "device_authorization_endpoint": format!("{issuer}/oauth/device"),
        "registration_endpoint": format!("{issuer}/oauth/register"),
        "revocation_endpoint": format!("{issuer}/oauth/revoke"),
        "scopes_supported": scopes,
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": ["authorization_code", "refresh_token", device::GRANT_TYPE],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": AUTH_METHODS,
        "revocation_endpoint_auth_methods_supported": AUTH_METHODS,
        "token_endpoint_auth_signing_alg_values_supported": ALGORITHMS,
        "revocation_endpoint_auth_signing_alg_values_supported": ALGORITHMS,
        "client_id_metadata_document_supported": app.settings.fetches_client_documents,
        "authorization_response_iss_parameter_supported": app.settings.advertises_iss,
    }))
}
