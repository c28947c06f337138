//! The script that pages load, and the endpoints behind it.

use std::sync::Arc;

use alloy::dyn_abi::TypedData;
use alloy::primitives::{Address, B256, Bytes, U256};
use alloy::transports::TransportError;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ORIGIN};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use url::Url;

use super::SandboxWallet;

/// A JavaScript module. Loading it announces the wallet to the page.
pub const WALLET_SCRIPT_PATH: &str = "/sandbox/wallet.js";

const EXECUTION_REVERTED: i64 = 3;
const JAVASCRIPT: &str = "text/javascript; charset=utf-8";
const FILES: [(&str, &str, &str); 3] = [
    (WALLET_SCRIPT_PATH, JAVASCRIPT, include_str!("../../wallet/wallet.js")),
    ("/sandbox/dialog.js", JAVASCRIPT, include_str!("../../wallet/dialog.js")),
    ("/sandbox/dialog.css", "text/css; charset=utf-8", include_str!("../../wallet/dialog.css")),
];

pub fn router(wallet: SandboxWallet, web_origin: &str) -> Router {
    // Browsers spell an origin without a trailing slash or a default port.
    let origin = Url::parse(web_origin).ok().map(|url| url.origin()).filter(|origin| origin.is_tuple());
    let origin = origin.map(|origin| Arc::<str>::from(origin.ascii_serialization()));
    // All are POST, because a same-origin GET carries no Origin header.
    let mut router = Router::new()
        .route("/sandbox/accounts", post(accounts))
        .route("/sandbox/sign", post(sign))
        .route("/sandbox/sign-typed", post(sign_typed))
        .route("/sandbox/send", post(send))
        .route_layer(middleware::from_fn_with_state(origin, require_origin))
        .with_state(wallet);
    for (path, content_type, body) in FILES {
        let headers = [(CONTENT_TYPE, content_type), (CACHE_CONTROL, "no-cache")];
        router = router.route(path, get((headers, body)));
    }
    router
}

async fn require_origin(State(allowed): State<Option<Arc<str>>>, request: Request, next: Next) -> Response {
    match (allowed, request.headers().get(ORIGIN)) {
        (Some(allowed), Some(origin)) if *origin == *allowed => next.run(request).await,
        _ => (StatusCode::FORBIDDEN, "The sandbox wallet works only on the address in WEB_APP_URL.")
            .into_response(),
    }
}

type Answer<T> = Result<Json<T>, (StatusCode, String)>;

fn answer<T>(result: anyhow::Result<T>) -> Answer<T> {
    result.map(Json).map_err(|error| (StatusCode::BAD_REQUEST, format!("{error:#}")))
}

async fn accounts(State(wallet): State<SandboxWallet>) -> Json<Vec<String>> {
    Json(wallet.accounts().iter().map(|account| account.address.to_checksum(None)).collect())
}

#[derive(Deserialize)]
struct SignRequest {
    account: Address,
    message: Bytes,
}

async fn sign(State(wallet): State<SandboxWallet>, Json(request): Json<SignRequest>) -> Answer<String> {
    answer(wallet.personal_sign(request.account, &request.message).await)
}

#[derive(Deserialize)]
struct SignTypedRequest {
    account: Address,
    typed_data: TypedData,
}

async fn sign_typed(
    State(wallet): State<SandboxWallet>,
    Json(request): Json<SignTypedRequest>,
) -> Answer<String> {
    answer(wallet.sign_typed_data(request.account, &request.typed_data))
}

#[derive(Deserialize)]
struct SendRequest {
    chain_id: u64,
    from: Address,
    to: Address,
    value: U256,
    data: Bytes,
}

async fn send(State(wallet): State<SandboxWallet>, Json(request): Json<SendRequest>) -> Answer<B256> {
    let SendRequest { chain_id, from, to, value, data } = request;
    match wallet.send_transaction(chain_id, from, to, value, data).await {
        Err(error) if is_revert(&error) => Err((StatusCode::UNPROCESSABLE_ENTITY, format!("{error:#}"))),
        sent => answer(sent),
    }
}

fn is_revert(error: &anyhow::Error) -> bool {
    let from_node = error.downcast_ref::<TransportError>().and_then(TransportError::as_error_resp);
    from_node.is_some_and(|error| error.code == EXECUTION_REVERTED)
}
