//! The account page's grants. None of this needs a fresh signature: only what the wallet itself gives is a grant.

use alloy_primitives::Bytes;
use axum::{Json, extract::State};
use countersign_app::usage::Bucket;
use countersign_capabilities::{
    Call,
    grants::{GrantOffer, GrantRequest, SpenderView, require_grantable},
};
use countersign_rules::{address::Address, asset::ChainKey, ids::CustomerId, refusal::Refusal};
use countersign_store::{accounts::grants, queue::runs};
use serde::Deserialize;
use serde_json::json;
use ts_rs::TS;

use super::{Answer, Body, new_keys, session::Owner};
use crate::{App, Shared};

#[derive(Deserialize, TS)]
pub struct GrantPlace {
    wallet: Address,
    chain: ChainKey,
}

#[derive(Deserialize, TS)]
pub struct SignedGrant {
    #[serde(flatten)]
    place: GrantPlace,
    /// Of the wallet's ERC-7715 response.
    #[ts(type = "string")]
    context: Bytes,
}

pub async fn list(State(app): Shared, Owner(owner): Owner) -> Answer<Vec<SpenderView>> {
    Ok(Json(app.services.spenders(owner.customer_id).await?))
}

pub async fn offer(
    State(app): Shared,
    Owner(owner): Owner,
    Body(request): Body<GrantRequest>,
) -> Answer<GrantOffer> {
    app.count(Bucket::Owner(owner.customer_id))?;
    let caller = app.services.owner(owner.customer_id).await?;
    let call = Call::new(&app.services, &caller, Some(&request.chain), Some(request.wallet))?;
    require_grantable(call.wallet, call.chain)?;
    let asked = request.read(&call).await?;
    let spender = match call.wallet.spender {
        Some(spender) => spender,
        None => {
            new_keys::make(&app, caller.customer, runs::CREATE_SPENDER, json!({ "wallet": request.wallet }))
                .await?
        }
    };
    Ok(Json(request.offer(&call, spender, asked).await?))
}

pub async fn take(
    State(app): Shared,
    Owner(owner): Owner,
    Body(signed): Body<SignedGrant>,
) -> Answer<Vec<SpenderView>> {
    app.count(Bucket::Owner(owner.customer_id))?;
    let (caller, place) = (app.services.owner(owner.customer_id).await?, signed.place);
    let call = Call::new(&app.services, &caller, Some(&place.chain), Some(place.wallet))?;
    require_grantable(call.wallet, call.chain)?;
    call.take_grant(&signed.context).await?;
    Ok(Json(reviewed(&app, owner.customer_id, &place).await?))
}

/// What the worker would notice by itself a little later. The page asks after each of the wallet's transactions.
pub async fn review(
    State(app): Shared,
    Owner(owner): Owner,
    Body(place): Body<GrantPlace>,
) -> Answer<Vec<SpenderView>> {
    Ok(Json(reviewed(&app, owner.customer_id, &place).await?))
}

async fn reviewed(app: &App, customer: CustomerId, place: &GrantPlace) -> Result<Vec<SpenderView>, Refusal> {
    let (services, chain) = (&app.services, app.services.market.chains.get(&place.chain)?);
    let mut own = grants::of(&services.pool, customer).await?;
    own.retain(|one| (one.grant.wallet, &one.grant.chain) == (place.wallet, &place.chain));
    services.review_grants(chain, &own).await?;
    app.callers.forget_all();
    services.forget_attention(customer).await;
    services.spenders(customer).await
}

pub async fn return_float(
    State(app): Shared,
    Owner(owner): Owner,
    Body(place): Body<GrantPlace>,
) -> Answer<Vec<SpenderView>> {
    let (services, customer) = (&app.services, owner.customer_id);
    services.return_float(customer, place.wallet, services.market.chains.get(&place.chain)?).await?;
    Ok(Json(services.spenders(customer).await?))
}
