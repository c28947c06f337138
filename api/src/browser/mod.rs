//! The endpoints behind the pages. They take the customer's sign-in cookie, and never a machine credential.

mod account;
mod aliases;
mod changes;
mod channels;
mod claiming;
mod connections;
mod consent;
mod countersigning;
mod device;
mod grants;
mod history;
mod holdings;
mod inbox;
mod league;
mod new_keys;
mod nfts;
mod operator;
mod orders;
mod payments;
mod privy;
mod session;
mod signing;
mod site;
mod tax;
mod traces;
mod typescript;
mod unanswered;
mod wallets;
mod x;

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, FromRequest, FromRequestParts, Query, Request, State},
    http::{
        HeaderValue, StatusCode,
        header::{CACHE_CONTROL, ORIGIN},
        request::Parts,
    },
    middleware::{self, Next},
    response::Response,
    routing::{get, post},
};
use axum_extra::extract::CookieJar;
use countersign_app::usage::Bucket;
use countersign_rules::refusal::ErrorCode;
use serde::de::DeserializeOwned;
use tower_http::set_header::SetResponseHeaderLayer;
pub use typescript::declarations;

use crate::{
    App, Shared,
    client_address::ClientAddress,
    failure::{self, Failure},
};

type Answer<T> = Result<Json<T>, Failure>;

pub(crate) fn router(app: &Arc<App>) -> Router<Arc<App>> {
    Router::new()
        .route("/api/site", get(site::show))
        .route("/api/session", get(session::show).post(session::sign_in).delete(session::sign_out))
        .route("/api/session/challenge", post(session::challenge))
        .route("/api/session/privy", post(privy::sign_in))
        .route("/api/account", get(account::show))
        .route("/api/account/wallet", post(account::create_wallet))
        .route("/api/account/withdraw", post(account::withdraw))
        .route("/api/account/abandon", post(account::abandon))
        .route("/api/account/change", post(changes::propose))
        .route("/api/account/confirm", post(changes::confirm))
        .route("/api/account/history", get(history::list))
        .route("/api/account/history.csv", get(history::export::export))
        .route("/api/account/history/askers", get(history::askers))
        .route("/api/account/history/{action}", get(history::timeline))
        .route("/api/account/portfolio", get(holdings::portfolio))
        .route("/api/account/prices", get(holdings::prices))
        .route("/api/account/payments", post(payments::make))
        .route("/api/account/payments/read", post(payments::read))
        .route("/api/account/tax", get(tax::show))
        .route("/api/account/tax.csv", get(tax::export))
        .route("/api/account/withdrawable", get(holdings::withdrawable))
        .route("/api/account/spending", get(holdings::spending))
        .route("/api/account/approvals", get(holdings::approvals))
        .route("/api/account/approvals/revoke", post(holdings::revoke))
        .route("/api/account/grants", get(grants::list).post(grants::take))
        .route("/api/account/grants/offer", post(grants::offer))
        .route("/api/account/grants/review", post(grants::review))
        .route("/api/account/grants/return-float", post(grants::return_float))
        .route("/api/account/orders", get(orders::list))
        .route("/api/account/orders/{id}", get(orders::show))
        .route("/api/account/x", get(x::show).post(x::begin))
        .route("/api/account/x/callback", get(x::finish))
        .route("/api/account/traces", get(traces::list))
        .route("/api/account/traces/{run}", get(traces::show))
        .route("/api/account/traces/{run}/graph.json", get(traces::as_json))
        .route("/api/account/traces/{run}/graph.html", get(traces::as_html))
        .route("/api/league", get(league::show))
        .route("/api/account/snipes", get(orders::snipes))
        .route("/api/account/nfts", get(nfts::holdings))
        .route("/api/account/nfts/withdraw", post(nfts::withdraw))
        .route("/api/account/nfts/cancel", post(nfts::cancel))
        .route("/api/account/aliases.csv", get(aliases::export))
        .route("/api/account/aliases/edits", get(aliases::edits))
        .route("/api/account/aliases/import", post(aliases::import))
        .route("/api/account/inbox", get(inbox::list))
        .route("/api/account/inbox/read", post(inbox::mark_read))
        .route("/api/account/channels", get(channels::show))
        .route("/api/account/channels/test", post(channels::test))
        .route("/api/sign/{locator}/countersign", post(countersigning::countersign))
        .route("/api/consent/{request}", get(consent::show).post(consent::answer))
        .route("/api/device", post(device::enter_code))
        .route("/api/sign/{locator}", get(signing::show))
        .route("/api/sign/{locator}/quote", post(signing::requote))
        .route("/api/sign/{locator}/reject", post(signing::reject))
        .route("/api/sign/{locator}/claim", post(claiming::claim))
        .route("/api/sign/{locator}/report", post(claiming::report))
        .route("/api/sign/{locator}/signature", post(claiming::signature))
        .route("/api/sign/{locator}/decline", post(claiming::decline))
        .route("/api/sign/{locator}/again", post(unanswered::show_again))
        .route("/api/sign/{locator}/abandon", post(unanswered::abandon))
        .merge(operator::router())
        .route_layer(DefaultBodyLimit::max(32 * 1024))
        .route_layer(middleware::from_fn_with_state(app.clone(), require_own_origin))
        .route_layer(middleware::from_fn_with_state(app.clone(), limit))
        .route_layer(middleware::map_response(failure::reword_for_people))
        .route_layer(SetResponseHeaderLayer::overriding(CACHE_CONTROL, HeaderValue::from_static("no-store")))
}

/// Whatever else comes from their address, somebody who is signed in can still pause their clients and withdraw.
async fn limit(
    State(app): Shared,
    ClientAddress(from): ClientAddress,
    jar: CookieJar,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    if let Err(too_fast) = app.count(Bucket::Pages(from)) {
        let session::Owner(owner) = session::Owner::of(&app, &jar).await.map_err(|_| too_fast)?;
        app.count(Bucket::Owner(owner.customer_id))?;
    }
    Ok(next.run(request).await)
}

/// Browsers name the origin of every request that can change something, which stops cross-site forgery.
async fn require_own_origin(State(app): Shared, request: Request, next: Next) -> Result<Response, Failure> {
    let ours = &app.services.settings.web_origin;
    if !request.method().is_safe() && request.headers().get(ORIGIN).is_none_or(|origin| origin != ours) {
        return Err(ErrorCode::Forbidden.because(format!("Open this page at {ours}.")).into());
    }
    Ok(next.run(request).await)
}

/// A JSON body whose rejection has our shape.
struct Body<T>(T);

impl<S: Sync + Send, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self, Failure> {
        match Json::from_request(request, state).await {
            Ok(Json(body)) => Ok(Self(body)),
            Err(rejection) if rejection.status() == StatusCode::PAYLOAD_TOO_LARGE => {
                Err(ErrorCode::PayloadTooLarge.because("The request is too large.").into())
            }
            Err(_) => Err(ErrorCode::InvalidInput
                .because("The request could not be read. Reload the page and try again.")
                .into()),
        }
    }
}

/// A query string whose rejection has our shape.
struct Params<T>(T);

impl<S: Sync + Send, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        let read = Query::try_from_uri(&parts.uri).map(|Query(params)| Self(params));
        Ok(read.map_err(|_| {
            ErrorCode::InvalidInput.because("A filter could not be read. Clear it and try again.")
        })?)
    }
}
