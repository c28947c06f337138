//! The script that pages load, and the endpoints behind it.

use std::sync::Arc;

use alloy::dyn_abi::TypedData;
use alloy::primitives::{Address, B256, Bytes};
use alloy::transports::TransportError;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ORIGIN};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};
use url::Url;

use super::{SandboxWallet, sending::WalletCall};
use crate::SandboxAccount;

/// A JavaScript module. Loading it announces the wallet to the page.
pub const WALLET_SCRIPT_PATH: &str = "/sandbox/wallet.js";

const EXECUTION_REVERTED: i64 = 3;
const JAVASCRIPT: &str = "text/javascript; charset=utf-8";
const FILES: [(&str, &str, &str); 8] = [
    (WALLET_SCRIPT_PATH, JAVASCRIPT, include_str!("../../wallet/wallet.js")),
    ("/sandbox/dialog.js", JAVASCRIPT, include_str!("../../wallet/dialog.js")),
    ("/sandbox/dialog.css", "text/css; charset=utf-8", include_str!("../../wallet/dialog.css")),
    ("/sandbox/batches.js", JAVASCRIPT, include_str!("../../wallet/batches.js")),
    ("/sandbox/endpoints.js", JAVASCRIPT, include_str!("../../wallet/endpoints.js")),
    ("/sandbox/grants.js", JAVASCRIPT, include_str!("../../wallet/grants.js")),
    ("/sandbox/session.js", JAVASCRIPT, include_str!("../../wallet/session.js")),
    ("/sandbox/words.js", JAVASCRIPT, include_str!("../../wallet/words.js")),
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
        .route("/sandbox/send-calls", post(send_calls))
        .route("/sandbox/is-upgraded", post(is_upgraded))
        .route("/sandbox/call", post(call))
        .route("/sandbox/receipt", post(receipt))
        .route("/sandbox/grant", post(grant))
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

async fn accounts(State(wallet): State<SandboxWallet>) -> Json<Vec<Value>> {
    let by_turns = wallet
        .accounts()
        .iter()
        .enumerate()
        .map(|(at, one)| (["Confirming", "Unattended"][at % 2], at / 2, one));
    let permitted = wallet.permitted_accounts().iter().enumerate().map(|(at, one)| ("Permitted", at, one));
    let choice = |(kind, at, account): (&str, usize, &SandboxAccount)| json!({ "address": account.address.to_checksum(None), "label": format!("{kind} customer {}", at + 1) });
    Json(by_turns.chain(permitted).map(choice).collect())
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

/// Something that an account does on a chain.
#[derive(Deserialize)]
struct OnChain<T> {
    chain_id: u64,
    from: Address,
    #[serde(flatten)]
    rest: T,
}

#[derive(Deserialize)]
struct Calls {
    calls: Vec<WalletCall>,
}

#[derive(Deserialize)]
struct Requests {
    requests: Vec<Value>,
}

#[derive(Deserialize)]
struct ReceiptRequest {
    chain_id: u64,
    hash: B256,
}

async fn send(State(wallet): State<SandboxWallet>, Json(asked): Json<OnChain<WalletCall>>) -> Answer<B256> {
    sent(wallet.send_transaction(asked.chain_id, asked.from, asked.rest).await)
}

async fn send_calls(State(wallet): State<SandboxWallet>, Json(asked): Json<OnChain<Calls>>) -> Answer<B256> {
    sent(wallet.send_calls(asked.chain_id, asked.from, asked.rest.calls).await)
}

async fn is_upgraded(
    State(wallet): State<SandboxWallet>,
    Json(asked): Json<OnChain<IgnoredAny>>,
) -> Answer<bool> {
    answer(wallet.is_upgraded(asked.chain_id, asked.from).await)
}

#[derive(Deserialize)]
struct Reading {
    chain_id: u64,
    #[serde(flatten)]
    call: WalletCall,
}

async fn call(State(wallet): State<SandboxWallet>, Json(asked): Json<Reading>) -> Answer<Value> {
    answer(wallet.read(asked.chain_id, asked.call).await)
}

async fn receipt(State(wallet): State<SandboxWallet>, Json(asked): Json<ReceiptRequest>) -> Answer<Value> {
    answer(wallet.receipt(asked.chain_id, asked.hash).await)
}

async fn grant(
    State(wallet): State<SandboxWallet>,
    Json(asked): Json<OnChain<Requests>>,
) -> Answer<Vec<Value>> {
    let requests = Vec::from_iter(asked.rest.requests.into_iter().map(|request| (asked.from, request)));
    answer(wallet.grant_for_each(asked.chain_id, &requests).await)
}

fn sent(result: anyhow::Result<B256>) -> Answer<B256> {
    match result {
        Err(error) if is_revert(&error) => Err((StatusCode::UNPROCESSABLE_ENTITY, format!("{error:#}"))),
        sent => answer(sent),
    }
}

fn is_revert(error: &anyhow::Error) -> bool {
    let from_node = error.downcast_ref::<TransportError>().and_then(TransportError::as_error_resp);
    from_node.is_some_and(|error| error.code == EXECUTION_REVERTED)
}
