//! The owner's click, and what the page learns from the wallet afterwards.
//!
//! A claim's id is made by the page and shown nowhere, so only the tab that clicked can fetch its payload,
//! report on it or give it back. Each request may be repeated. The exception is a step that is
//! [shown again](super::unanswered), which nobody can give back.

use std::time::Duration;

use alloy_primitives::{Bytes, Signature};
use axum::{Json, extract::State};
use countersign_app::usage::Bucket;
use countersign_capabilities::grants::WalletCall;
use countersign_rules::{
    address::{Address, Hash},
    amount::Amount,
    ids::{QuoteId, StepId},
    lifecycle::{Changes, Event, Snapshot, TakenStep, why},
    plan::{Call, Payload},
    refusal::{ErrorCode, Refusal},
};
use countersign_store::{
    actions::{self, quotes, snapshots, steps},
    events::Topic,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{
    Answer, Body,
    signing::{Link, Signing},
};
use crate::{App, Shared};

const RELEASE_PATIENCE: Duration = Duration::from_secs(15);

#[derive(Deserialize, TS)]
pub struct ClaimRequest {
    claim_id: StepId,
    /// The quote on display. The click approves its bounds.
    quote_id: QuoteId,
    wallet: Address,
    chain_id: u64,
    /// The wallet can make several calls in one transaction, all or none (EIP-5792).
    #[ts(optional)]
    takes_batch: Option<bool>,
}

#[derive(Serialize, TS)]
pub struct Released {
    from: Address,
    chain_id: u64,
    #[serde(flatten)]
    payload: ReleasedPayload,
}

#[derive(Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ReleasedPayload {
    Transaction {
        to: Address,
        /// Wei, in decimal.
        value: Amount,
        #[ts(type = "string")]
        data: Bytes,
    },
    /// For `wallet_sendCalls`, with `atomicRequired`.
    Batch { calls: Vec<WalletCall> },
    /// An EIP-712 document, as JSON text.
    TypedData { document: String },
}

#[derive(Deserialize, TS)]
pub struct SignatureRequest {
    claim_id: StepId,
    #[ts(type = "string")]
    signature: Bytes,
}

#[derive(Deserialize, TS)]
pub struct ReportRequest {
    claim_id: StepId,
    hash: Hash,
}

#[derive(Deserialize, TS)]
pub struct DeclineRequest {
    claim_id: StepId,
}

impl Released {
    pub fn of(app: &App, step: &TakenStep) -> Result<Self, Refusal> {
        let chain = app.services.market.chains.get(&step.planned.chain)?;
        let payload = match step.planned.payload.clone() {
            Payload::Call(last) if !step.planned.joined.is_empty() => ReleasedPayload::Batch {
                calls: step.planned.joined.iter().cloned().chain([last]).map(Into::into).collect(),
            },
            Payload::Call(Call { to, value, data }) => ReleasedPayload::Transaction { to, value, data },
            Payload::Orders(orders) => {
                ReleasedPayload::TypedData { document: chain.order_document(&orders)?.json.to_string() }
            }
        };
        Ok(Self { from: step.wallet, chain_id: chain.info.chain_id, payload })
    }
}

async fn change(app: &App, link: &Link, event: Event<'_>) -> Result<Snapshot, Refusal> {
    let mut tx = app.services.pool.begin().await?;
    let Changes { after, orders, .. } = actions::change(&mut tx, link.0.action.id, event).await?;
    if let Some((orders, signatures)) = orders {
        app.services.market.store_orders(&mut tx, &after.action, &orders, &signatures).await?;
    }
    tx.commit().await?;
    Ok(after)
}

pub async fn claim(State(app): Shared, link: Link, Body(request): Body<ClaimRequest>) -> Answer<Released> {
    let (services, action, id) = (&app.services, &link.0.action, request.claim_id);
    if action.custody.is_signed_here() {
        return Err(ErrorCode::WrongWallet
            .because("This request is for the embedded wallet. Approve it with your signature instead.")
            .into());
    }
    if request.wallet != action.wallet {
        return Err(ErrorCode::WrongWallet
            .because(format!("This request is for the wallet {}. Connect that one.", action.wallet))
            .into());
    }
    if !steps::exists(&services.pool, id).await? {
        app.count(Bucket::Owner(action.customer_id))?;
        open(&app, &link, &request).await?;
    }

    let is_answered = |snapshot: &Snapshot| snapshot.claim(id).is_none_or(|claim| claim.refusal.is_some());
    let load = || snapshots::get(&services.keyed_pool, action.id);
    let snapshot =
        services.events.wait_for(Topic::Run(action.run_id), RELEASE_PATIENCE, load, is_answered).await?;
    if let Some(claim) = snapshot.claim(id) {
        let slow =
            || ErrorCode::Timeout.because("The server is slow to answer. Nothing has gone to the wallet.");
        return Err(claim.refusal.clone().unwrap_or_else(slow).into());
    }
    let snapshot = change(&app, &link, Event::Delivered { step: id }).await?;
    Ok(Json(Released::of(&app, snapshot.step(id).ok_or_else(why::already_claimed)?)?))
}

async fn open(app: &App, link: &Link, request: &ClaimRequest) -> Result<(), Refusal> {
    let action = &link.0.action;
    let quoted = quotes::find(&app.services.pool, request.quote_id, action.id).await?;
    let event = Event::Claimed {
        claim: request.claim_id,
        quote: request.quote_id,
        quoted_step: quoted.map(|(_, step)| step),
        takes_batch: request.takes_batch.unwrap_or_default(),
    };
    let mut tx = app.services.pool.begin().await?;
    let claimed = actions::change(&mut tx, action.id, event).await?;
    let info = &app.services.market.chains.get(&claimed.after.action.chain)?.info;
    if request.chain_id != info.chain_id {
        return Err(ErrorCode::WrongChain.because(format!("Switch the wallet to {} first.", info.name)));
    }
    Ok(tx.commit().await?)
}

/// The hash is a hint for the watcher, which believes only the chain.
pub async fn report(State(app): Shared, link: Link, Body(request): Body<ReportRequest>) -> Answer<Signing> {
    change(&app, &link, Event::Reported { step: request.claim_id, hash: request.hash }).await?;
    link.current(&app).await
}

pub async fn signature(
    State(app): Shared,
    link: Link,
    Body(request): Body<SignatureRequest>,
) -> Answer<Signing> {
    let snapshot = snapshots::get(&app.services.pool, link.0.action.id).await?;
    if let Some(step) = snapshot.step(request.claim_id).filter(|step| step.is_with_wallet())
        && let Some(orders) = step.planned.orders()
    {
        let document = app.services.market.chains.get(&step.planned.chain)?.order_document(orders)?;
        let signatures = Signature::from_raw(&request.signature)
            .ok()
            .and_then(|signature| document.order_signatures(step.wallet, &signature))
            .ok_or_else(|| {
                ErrorCode::WrongWallet
                    .because(format!("That is not the signature of {} on this order.", step.wallet))
            })?;
        change(&app, &link, Event::OrdersSigned { step: step.id, signatures }).await?;
    }
    link.current(&app).await
}

pub async fn decline(State(app): Shared, link: Link, Body(request): Body<DeclineRequest>) -> Answer<Signing> {
    change(&app, &link, Event::Declined { step: request.claim_id }).await?;
    link.current(&app).await
}
