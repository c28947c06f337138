//! The OAuth 2.1 authorisation server. The customer's part, consent, is in `browser`.

pub mod assertions;
mod authorize;
mod client_auth;
mod device;
mod discovery;
pub mod documents;
mod metadata;
mod protocol;
pub mod redirects;
mod registration;
mod resource;
mod revocation;
mod token;
pub mod user_code;

use std::sync::Arc;

pub use authorize::callback;
use axum::{
    Router,
    extract::{DefaultBodyLimit, Request, State},
    http::{HeaderValue, header::CACHE_CONTROL},
    middleware::{self, Next},
    response::Response,
    routing::{get, post},
};
use countersign_app::usage::Bucket;
use tower_http::{
    cors::{AllowHeaders, CorsLayer},
    set_header::SetResponseHeaderLayer,
};

use crate::{App, Resource, Shared, client_address::ClientAddress, failure::Failure};

pub fn router(app: &Arc<App>) -> Router<Arc<App>> {
    let describe = |resource| get(discovery::resource(app, resource));
    Router::new()
        .route("/.well-known/oauth-protected-resource", describe(Resource::Full))
        .route(&Resource::Full.metadata_path(), describe(Resource::Full))
        .route(&Resource::ReadOnly.metadata_path(), describe(Resource::ReadOnly))
        .route("/.well-known/oauth-authorization-server", get(discovery::server(app)))
        .route("/oauth/register", post(registration::register))
        .route("/oauth/token", post(token::exchange))
        .route("/oauth/device", post(device::authorize))
        .route("/oauth/revoke", post(revocation::revoke))
        .route("/oauth/authorize", get(authorize::authorize))
        .route_layer(DefaultBodyLimit::max(16 * 1024))
        .route_layer(middleware::from_fn_with_state(app.clone(), limit))
        // Open to any page, since none of these uses a cookie.
        .route_layer(CorsLayer::permissive().allow_headers(AllowHeaders::mirror_request()))
        .route_layer(SetResponseHeaderLayer::overriding(CACHE_CONTROL, HeaderValue::from_static("no-store")))
}

async fn limit(
    State(app): Shared,
    ClientAddress(from): ClientAddress,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    app.count(Bucket::OAuth(from))?;
    Ok(next.run(request).await)
}
