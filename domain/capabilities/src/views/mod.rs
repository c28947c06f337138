//! The shapes in which each mode answers.

mod action;
mod balance;
mod freshness;
pub mod mandates;
pub mod nft;
pub mod notice;
pub mod paper;
mod parts;
mod run;
pub mod snipe;
pub mod standing_order;

use std::time::Duration;

pub use action::{ActionView, BridgeView, TransactionStatus, TransactionView, Would, happened};
pub use balance::{Balance, total_value};
use chrono::{DateTime, SecondsFormat, Utc};
use countersign_rules::{
    action_state::{ActionStatus, RunStatus},
    ids::{ActionId, RequestId, RunId},
    refusal::{ErrorCode, Refusal},
};
use countersign_store::{actions, events::Topic};
pub use freshness::Freshness;
pub use parts::{PartStatus, PartView};
pub use run::RunView;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Call;

pub const RETRY_AFTER_MS: u32 = 750;

#[derive(Serialize, JsonSchema)]
pub struct ReadView<T> {
    pub request_id: RequestId,
    pub status: RunStatus,
    pub terminal: bool,
    pub result: T,
}

/// The result of a change that was made at once.
#[derive(Serialize, JsonSchema)]
pub struct Immediate<T> {
    #[serde(flatten)]
    pub result: T,
    pub replayed: bool,
}

/// A result, with the sentence that tells a person of it.
#[derive(Serialize, JsonSchema)]
pub struct Summarised<T> {
    pub summary: String,
    #[serde(flatten)]
    pub result: T,
}

pub(crate) fn replay_summary(first_asked: DateTime<Utc>, summary: &str) -> String {
    format!(
        "First asked at {}, and nothing new was done; {summary}",
        first_asked.to_rfc3339_opts(SecondsFormat::Secs, true)
    )
}

pub(crate) async fn load_action(call: &Call<'_>, id: ActionId) -> Result<ActionView, Refusal> {
    let record = call.services.record(call.caller, id).await?;
    let record = record.ok_or_else(|| {
        ErrorCode::NotFound.because("This account has no such action. action_history lists them.")
    })?;
    Ok(ActionView::new(&record, call.services))
}

pub(crate) async fn await_action(
    call: &Call<'_>,
    run: RunId,
    action: ActionId,
    patience: Duration,
    is_awaited: impl Fn(ActionStatus) -> bool,
) -> Result<ActionView, Refusal> {
    // Its state is far cheaper to read than its view, and changes several times on the way.
    if !patience.is_zero() {
        let news = call.services.events.subscribe(Topic::Run(run));
        if actions::state(call.pool(), action).await?.is_some_and(|state| !is_awaited(state.status())) {
            call.services.await_status(news, action, patience, is_awaited).await?;
        }
    }
    load_action(call, action).await
}
