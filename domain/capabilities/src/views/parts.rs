//! Where each part of a batch or a rebalance stands.

use countersign_rules::{
    action_state::{ActionStatus, StepState},
    address::Address,
    memo::Memo,
    particulars::Part,
    plan::PartNumber,
    reader::Reader,
};
use countersign_store::actions::{Record, SignedStep};
use schemars::JsonSchema;
use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum PartStatus {
    Waiting,
    /// With the wallet, or on its way to a block.
    Pending,
    Completed,
    /// It was mined, and did something other than what was approved.
    Unexpected,
    /// It was signed, and moved nothing.
    Failed,
    NotSent,
}

#[derive(Clone, Debug, Serialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct PartView {
    pub label: String,
    pub status: PartStatus,
    /// Its transaction's `step`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recipient: Option<Address>,
    #[serde(skip)]
    pub token: Option<Address>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memo: Option<Memo>,
    /// What went wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

impl PartView {
    pub fn all(record: &Record, reader: Reader) -> Vec<Self> {
        let view = |(at, Part { label, recipient, token, memo }): (usize, &Part)| {
            let step = record.steps.iter().find(|step| step.parts.contains(&PartNumber(at)));
            Self {
                label: label.clone(),
                status: status(record.action.state.status(), step),
                step: step.map(|step| step.step + 1),
                recipient: *recipient,
                token: *token,
                memo: memo.clone(),
                message: step.and_then(|step| Some(step.mishap.as_ref()?.message_for(reader).to_owned())),
            }
        };
        record.quote.iter().flat_map(|quote| &quote.plan.particulars.parts).enumerate().map(view).collect()
    }
}

fn status(action: ActionStatus, step: Option<&SignedStep>) -> PartStatus {
    match step.map(|step| (step.state, step.mishap.is_some())) {
        Some((StepState::Confirmed, false)) => PartStatus::Completed,
        Some((StepState::Confirmed, true)) => PartStatus::Unexpected,
        Some((state, _)) if state.is_open() => PartStatus::Pending,
        Some((StepState::Reverted | StepState::Replaced, _)) => PartStatus::Failed,
        _ if action.is_over() => PartStatus::NotSent,
        _ => PartStatus::Waiting,
    }
}

/// A sentence with a space before it, if only some parts are done. Asking for all of them again would repeat those.
pub fn tally(record: &Record) -> String {
    let parts = PartView::all(record, Reader::Client);
    let done = parts
        .iter()
        .filter(|part| matches!(part.status, PartStatus::Completed | PartStatus::Unexpected))
        .count();
    match record.action.state.status() {
        ActionStatus::Completed if done == parts.len() => String::new(),
        _ if done == 0 => String::new(),
        status if status.is_over() => {
            format!(" Of its {} parts, {done} went through, and must not be asked for again.", parts.len())
        }
        _ => format!(" Of its {} parts, {done} went through so far.", parts.len()),
    }
}
