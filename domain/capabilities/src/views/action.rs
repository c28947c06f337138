//! An action, as AI clients and the signing page both see it.

use chrono::{DateTime, TimeDelta, Utc};
use countersign_rules::{
    action_state::{ActionState, ActionStatus, StepState},
    address::{Address, Hash},
    asset::ChainKey,
    ids::{ActionId, RunId},
    lifecycle::CrossingState,
    nft::OrderState,
    reader::Reader,
    refusal::{Candidate, ErrorCode},
    report::{ApprovalEffect, Basis, DecodedCall, Direction, Effect, NetworkFee, Report, Warning},
};
use countersign_store::actions::{Record, SignedStep};
use schemars::JsonSchema;
use serde::Serialize;
use ts_rs::TS;

use super::{
    RETRY_AFTER_MS,
    nft::OrderView,
    parts::{self, PartView},
    replay_summary,
};
use crate::Toolbox;

const NOTABLE_LAG: TimeDelta = TimeDelta::seconds(30);

#[derive(Clone, Debug, Serialize, JsonSchema, TS)]
pub struct ActionView {
    pub action_id: ActionId,
    pub run_id: RunId,
    pub tool: String,
    pub status: ActionStatus,
    /// Whether to stop polling.
    pub terminal: bool,
    pub stage: String,
    /// Of a preview: what the same request would do now.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(skip)]
    pub would: Option<Would>,
    pub retry_after_ms: Option<u32>,
    pub signing_url: Option<String>,
    pub summary: String,
    pub chain: ChainKey,
    pub wallet: Address,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub memo: Option<String>,
    /// Of a batch or a rebalance, in the order asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub parts: Option<Vec<PartView>>,
    pub effects: Vec<Effect>,
    pub approvals: Vec<ApprovalEffect>,
    pub network_fee: Option<NetworkFee>,
    /// Set when the caller chose the calldata.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub call: Option<DecodedCall>,
    /// Its simulated effects happen only if somebody takes its orders.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub makes_orders: bool,
    /// The orders that it signed or cancels, as they stand now.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub orders: Option<Vec<OrderView>>,
    /// Once a bridge has its deposit.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub bridge: Option<BridgeView>,
    /// It is a launch.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub creates_token: bool,
    /// The address of the token that it made.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub launched_token: Option<Address>,
    pub transactions: Vec<TransactionView>,
    pub warnings: Vec<Warning>,
    /// Why it needs, or needed, the owner's signature.
    pub reasons: Vec<Warning>,
    pub created_at: DateTime<Utc>,
    /// When the link expires.
    pub expires_at: Option<DateTime<Utc>>,
    pub replayed: bool,
    /// The chain's verdict can no longer be undone by a reorg.
    pub finalized: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    #[schemars(with = "Option<String>")]
    pub error: Option<ErrorCode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub candidates: Option<Vec<Candidate>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Would {
    RunUnattended,
    NeedLink,
    BeRejected,
}

#[derive(Clone, Debug, Serialize, JsonSchema, TS)]
pub struct BridgeView {
    pub from_chain: ChainKey,
    pub to_chain: ChainKey,
    pub status: CrossingState,
    /// Of the fill, on `to_chain`, or of the refund, on `from_chain`.
    pub hash: Option<Hash>,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum TransactionStatus {
    WithWallet,
    Pending,
    Confirmed,
    Reverted,
    Replaced,
    Expired,
    Unresolved,
    /// Orders, which are no transaction.
    Signed,
}

#[derive(Clone, Debug, Serialize, JsonSchema, TS)]
pub struct TransactionView {
    /// Counts from 1.
    pub step: i32,
    pub label: String,
    pub chain: ChainKey,
    pub status: TransactionStatus,
    pub hash: Option<Hash>,
    #[ts(type = "number | null")]
    pub block_number: Option<u64>,
    pub explorer_url: Option<String>,
}

impl ActionView {
    pub fn new(record: &Record, services: &Toolbox) -> Self {
        Self::told_to(Reader::Client, record, services)
    }

    /// Its message, warnings and reasons are in that reader's words.
    pub fn told_to(reader: Reader, record: &Record, services: &Toolbox) -> Self {
        let told = |all: &[Warning]| Vec::from_iter(all.iter().map(|one| one.told_to(reader)));
        let action = &record.action;
        let status = action.state.status();
        let failure = record.action.failure.as_ref();
        let report = report(record);
        let warnings = told(&warnings(record, &report, services));
        let link = action.locator.as_ref().filter(|_| status == ActionStatus::AwaitingWallet);
        Self {
            action_id: action.id,
            run_id: action.run_id,
            tool: action.tool.clone(),
            status,
            terminal: status.is_terminal(),
            stage: failure.map_or_else(|| status.to_string(), |failure| failure.error.stage().to_owned()),
            retry_after_ms: (!status.is_terminal()).then_some(RETRY_AFTER_MS),
            signing_url: link.map(|locator| format!("{}/sign/{locator}", services.settings.web_origin)),
            summary: summary(record, &report),
            chain: action.chain.clone(),
            wallet: action.wallet,
            would: None,
            memo: record.memo.clone(),
            parts: Some(PartView::all(record, reader)).filter(|parts| !parts.is_empty()),
            effects: report.effects,
            approvals: report.approvals,
            network_fee: report.network_fee,
            call: record.quote.as_ref().and_then(|quote| quote.plan.foreign_call.clone()),
            makes_orders: makes_orders(record),
            orders: orders(record, services),
            bridge: record.crossing.as_deref().map(|crossing| BridgeView {
                from_chain: crossing.origin.clone(),
                to_chain: crossing.destination.clone(),
                status: crossing.state,
                hash: crossing.tx_hash,
            }),
            creates_token: record.quote.as_ref().is_some_and(|quote| quote.plan.creates.is_some()),
            launched_token: report.launched,
            transactions: record.steps.iter().map(|step| transaction(step, services)).collect(),
            warnings,
            reasons: record.quote.as_ref().map(|quote| told(&quote.reasons)).unwrap_or_default(),
            created_at: action.created_at,
            expires_at: action.link_expires_at,
            replayed: false,
            finalized: status.is_over()
                && record.steps.last().is_some_and(|step| step.finalized)
                && record.crossing.as_ref().is_none_or(|crossing| crossing.is_settled),
            error: failure.map(|failure| failure.error),
            message: failure.map(|failure| failure.message_for(reader).to_owned()),
            candidates: failure
                .map(|failure| failure.candidates.clone())
                .filter(|candidates| !candidates.is_empty()),
        }
    }

    pub fn into_replay(self) -> Self {
        Self { replayed: true, summary: replay_summary(self.created_at, &self.summary), ..self }
    }
}

/// An order that a wallet gave back unsigned is not shown.
fn orders(record: &Record, services: &Toolbox) -> Option<Vec<OrderView>> {
    let chain = services.market.chains.get(&record.action.chain).ok()?;
    let venue = chain.info.nfts.as_ref()?;
    let is_shown = cancelled_order(record).is_some() || record.steps.iter().any(|step| step.signs_orders);
    is_shown.then(|| record.orders.iter().map(|order| OrderView::new(chain, order.clone(), venue)).collect())
}

fn makes_orders(record: &Record) -> bool {
    record.quote.as_ref().is_some_and(|quote| !quote.plan.split().1.is_empty())
}

fn cancelled_order(record: &Record) -> Option<Hash> {
    record.quote.as_ref()?.plan.cancels
}

/// What blocks show that the action has done so far.
pub fn happened(record: &Record) -> Report {
    let mut actual = record.outcome.as_deref().cloned().unwrap_or_default();
    if let Some(crossing) = &record.crossing {
        let at = actual.effects.iter().take_while(|effect| effect.chain == crossing.origin).count();
        actual.effects.splice(at..at, crossing.effect.clone());
    }
    actual
}

/// Once an action is over, only what happened. Until then, what is expected, with the approvals already given.
fn report(record: &Record) -> Report {
    let (status, mut actual) = (record.action.state.status(), happened(record));
    let Some(quote) = record.quote.as_ref().filter(|_| !status.is_over() || status == ActionStatus::DryRun)
    else {
        return actual;
    };
    let is_in_flight = |step: &SignedStep| step.step >= quote.step && step.state == StepState::Submitted;
    if quote.step == record.action.steps_done {
        actual.approvals.extend(quote.report.approvals.clone());
    } else if record.steps.iter().any(is_in_flight) {
        // Its steps were signed together, and only the first of them are in a block.
        let is_to_come = |expected: &&ApprovalEffect| {
            !actual.approvals.contains(&ApprovalEffect { basis: Basis::Actual, ..(*expected).clone() })
        };
        let to_come: Vec<_> = quote.report.approvals.iter().filter(is_to_come).cloned().collect();
        actual.approvals.extend(to_come);
    }
    Report { approvals: actual.approvals, ..quote.report.clone() }
}

fn warnings(record: &Record, report: &Report, services: &Toolbox) -> Vec<Warning> {
    let mut warnings = record.quote.as_ref().map(|quote| quote.warnings.clone()).unwrap_or_default();
    for step in record.steps.iter() {
        warnings.extend(step.parked.as_ref().map(|why| Warning::new("parked", why)));
        let repeats = step.repeat_hashes.iter();
        warnings.extend(repeats.map(|hash| {
            Warning::new(
                "sent_twice",
                format!("The wallet sent this again, as {hash}. The effects include both."),
            )
        }));
        if step.abandoned && step.state == StepState::Unresolved {
            warnings.push(Warning::new(
                "abandoned",
                "The owner has stopped waiting for this, but the wallet could still send it.",
            ));
        }
    }
    if cancelled_order(record).is_some()
        && record.orders.iter().any(|order| order.state == OrderState::Filled)
    {
        warnings.push(Warning::new("filled_first", "The order was filled before it could be cancelled."));
    }
    if cancelled_order(record).is_none()
        && record.orders.iter().any(|order| order.posting.as_deref() == Some("refused"))
    {
        warnings.push(Warning::new(
            "not_on_opensea",
            "OpenSea would not list this order. It stays signed until it is cancelled or ends.",
        ));
    }
    let status = record.action.state.status();
    // An idle watcher looks at nothing, so the silence counts from when there was something to look for.
    let silence = record.now - record.chain_seen_at.unwrap_or_default().max(record.action.state_since);
    if matches!(status, ActionStatus::Signing | ActionStatus::Submitted | ActionStatus::Unresolved)
        && record.action.state != ActionState::Bridging
        && silence > NOTABLE_LAG
    {
        let message = format!(
            "The server has seen no new block for {} s, so this status may be out of date.",
            silence.num_seconds()
        );
        warnings.push(Warning::new("chain_lag", message));
    }
    if let Some(arrived) = record
        .crossing
        .as_ref()
        .filter(|crossing| crossing.state == CrossingState::Filled)
        .and_then(|crossing| crossing.effect.as_ref())
        && status.is_over()
        && status != ActionStatus::Completed
    {
        let what = Effect::describe_all(std::slice::from_ref(arrived));
        let message = |chain: &str| {
            format!(
                "The funds have crossed: the wallet {what} on {chain}, where they stay until they are bridged back."
            )
        };
        let name = services
            .market
            .chains
            .get(&arrived.chain)
            .map_or("the other network", |chain| chain.info.name.as_str());
        warnings.push(
            Warning::new("funds_bridged", message(&arrived.chain.to_string())).or_to_people(message(name)),
        );
    }
    if status.is_over()
        && !matches!(status, ActionStatus::Completed | ActionStatus::DryRun)
        // One item's approval is only ever the conduit's, which can do nothing without a signed order.
        && let Some(approval) = report.approvals.last().filter(|approval| approval.amount != "0" && approval.token_id.is_none())
        // A deposit has used its own up.
        && record.crossing.as_ref().is_none_or(|crossing| crossing.origin != approval.chain)
    {
        let fact = format!("The approval for {} still stands.", approval.describe());
        let message = format!("{fact} To clear it, ask for it to be revoked (approval_revoke).");
        warnings.push(Warning::new("approval_left", message).or_to_people(fact));
    }
    warnings
}

fn summary(record: &Record, report: &Report) -> String {
    let approvals = report.approvals.iter().map(ApprovalEffect::describe).collect::<Vec<_>>().join(" and ");
    let effects = Effect::describe_all(&report.effects);
    let has_effects = !effects.is_empty();
    let effects = if has_effects { effects } else { "pays only a network fee".to_owned() };
    // A swap's own approval is used up by that swap; any other is the point of the action.
    let is_foreign = record.quote.as_ref().is_some_and(|quote| quote.plan.foreign_call.is_some());
    let allowed = if is_foreign && !approvals.is_empty() {
        format!(", with an approval for {approvals}")
    } else {
        String::new()
    };
    let has_signed = !record.steps.is_empty();
    let is_order = makes_orders(record);
    let besides = if has_effects { format!(", and the wallet {effects}") } else { String::new() };
    let wraps =
        report.effects.iter().any(|effect| effect.direction == Direction::Out && effect.token.is_none());
    let wrapping =
        if wraps { "; the coin is wrapped at once, and waits in the wallet in its wrapped form" } else { "" };
    // The steps that were signed together with one that reverts are cancelled, which is not why the action ended.
    let first_mishap = record.steps.iter().find(|step| step.state != StepState::Confirmed);
    let state = match record.action.state.status() {
        ActionStatus::AwaitingWallet if is_order => {
            format!(
                "once the person signs at the link and somebody takes the order, the wallet {effects}{wrapping}"
            )
        }
        ActionStatus::DryRun if is_order => {
            format!("a dry run, so nothing was signed; if the order were taken, the wallet {effects}")
        }
        ActionStatus::Completed if is_order => format!("signed{besides}; {}", standing_of_orders(record)),
        ActionStatus::Unresolved if is_order => {
            "the wallet may have signed it, so do not ask again; nft_cancel_order ends it".to_owned()
        }
        ActionStatus::Completed if cancelled_order(record).is_some() => {
            format!("completed; {}", standing_of_orders(record))
        }
        ActionStatus::Queued if record.is_held_up => {
            "being planned, or waiting for an earlier transaction of the wallet to be mined or cancelled"
                .to_owned()
        }
        ActionStatus::Queued if has_signed => "partly done, and its next step is being planned".to_owned(),
        ActionStatus::Queued => "being planned".to_owned(),
        ActionStatus::AwaitingWallet => {
            format!("once the person signs at the link, the wallet {effects}{allowed}")
        }
        ActionStatus::Signing => "with the person's wallet for signing".to_owned(),
        _ if record.action.state == ActionState::Bridging => {
            "deposited, and waiting for a relayer to deliver it".to_owned()
        }
        ActionStatus::Completed if let Some(token) = report.launched => {
            format!("completed; the token is at {token}{besides}")
        }
        ActionStatus::Submitted => "sent, and waiting for a block".to_owned(),
        ActionStatus::Completed if !has_effects => format!("completed{allowed}"),
        ActionStatus::Completed => format!("completed; the wallet {effects}{allowed}"),
        ActionStatus::DryRun => {
            format!("a dry run, so nothing was signed; in simulation the wallet {effects}")
        }
        ActionStatus::Unresolved => "the wallet may still send it, so do not ask again".to_owned(),
        over if record
            .action
            .failure
            .as_ref()
            .is_some_and(|failure| failure.error == ErrorCode::Restored) =>
        {
            format!(
                "{over} here when the server was restored from a backup, but it may have been carried out"
            )
        }
        over if has_effects => format!("{over}, but the wallet {effects}"),
        over if !approvals.is_empty() => format!("{over}, but the approval for {approvals} still stands"),
        over if first_mishap.is_some_and(|step| step.state == StepState::Replaced) => {
            format!("{over}: another transaction took its place")
        }
        over if record.steps.iter().any(|step| step.block_number.is_some()) => {
            format!("{over} after a transaction that moved nothing but its network fee")
        }
        over => format!("{over}, and nothing was sent"),
    };
    format!("{}: {state}.{}", record.action.title, parts::tally(record))
}

fn standing_of_orders(record: &Record) -> String {
    match &record.orders[..] {
        [only] => format!("the order is {}", only.state),
        all => {
            let count = |state| all.iter().filter(|order| order.state == state).count();
            format!(
                "of its {} orders, {} open and {} filled",
                all.len(),
                count(OrderState::Open),
                count(OrderState::Filled)
            )
        }
    }
}

fn transaction(step: &SignedStep, services: &Toolbox) -> TransactionView {
    let explorer =
        services.market.chains.get(&step.chain).ok().and_then(|chain| chain.info.explorer_url.as_ref());
    TransactionView {
        step: step.step + 1,
        label: step.label.clone(),
        chain: step.chain.clone(),
        status: match step.state {
            StepState::Submitted => TransactionStatus::Pending,
            StepState::Confirmed => TransactionStatus::Confirmed,
            StepState::Reverted => TransactionStatus::Reverted,
            StepState::Replaced => TransactionStatus::Replaced,
            StepState::Signed => TransactionStatus::Signed,
            StepState::Lapsed => TransactionStatus::Expired,
            StepState::Unresolved => TransactionStatus::Unresolved,
            StepState::Pending | StepState::Refused | StepState::Released | StepState::Returned => {
                TransactionStatus::WithWallet
            }
        },
        hash: step.tx_hash,
        block_number: step.block_number,
        explorer_url: explorer.zip(step.tx_hash).map(|(explorer, hash)| format!("{explorer}/tx/{hash}")),
    }
}
