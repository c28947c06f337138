//! A file of payments: read and shown first, and then made as one action that the owner signs.

use axum::{Json, body::to_bytes, extract::State};
use countersign_capabilities::by_owner::PaymentsRequest;
use countersign_rules::{
    asset::ChainKey,
    payment_file::{self, Defaults, Payment},
    refusal::ErrorCode,
    typed,
};
use serde::Deserialize;

use super::{Answer, Body, Params, session::Owner};
use crate::Shared;

#[derive(Deserialize)]
pub struct FileQuery {
    chain: ChainKey,
    /// For rows that name none, as it was typed.
    token: Option<String>,
}

/// The body is the file itself. Nothing is stored.
pub async fn read(
    State(app): Shared,
    _: Owner,
    Params(query): Params<FileQuery>,
    body: axum::body::Body,
) -> Answer<Vec<Payment>> {
    let file = to_bytes(body, payment_file::MAX_BYTES).await.map_err(|_| {
        ErrorCode::PayloadTooLarge
            .because(format!("The file is over {} KiB.", payment_file::MAX_BYTES / 1024))
    })?;
    let info = &app.services.market.chains.get(&query.chain)?.info;
    let token = query
        .token
        .filter(|token| !token.trim().is_empty())
        .map(|token| typed::read("token", &token))
        .transpose()?;
    let is_this_chain = |name: &str| {
        name == info.chain_id.to_string()
            || info.spoken_names.iter().chain([&info.name]).any(|own| own.eq_ignore_ascii_case(name))
    };
    Ok(Json(payment_file::read(
        &file,
        &Defaults { token: token.as_ref(), coin: &info.native.symbol.parse()? },
        &is_this_chain,
    )?))
}

pub async fn make(
    State(app): Shared,
    Owner(owner): Owner,
    Body(request): Body<PaymentsRequest>,
) -> Answer<countersign_capabilities::Answer> {
    app.count(countersign_app::usage::Bucket::Owner(owner.customer_id))?;
    Ok(Json(app.services.pay(owner.customer_id, request).await?))
}
