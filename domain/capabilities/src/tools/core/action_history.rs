use chrono::{DateTime, Utc};
use countersign_rules::{
    action_state::ActionStatus, address::Hash, asset::ChainKey, ids::ActionId, refusal::Refusal,
    report::Warning, scope::Scope, sentence::Forms,
};
use countersign_store::actions::history::{HistoryFilter, history};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Call,
    paging::{Paging, bad_cursor},
    tool::{Group, Mode, Read, Risk, Spec, Tool},
    views::ActionView,
};

/// Some clients cut a result at 10 KiB, and an action with its reasons can be long.
const DEFAULT_PAGE_BYTES: usize = 9_000;

pub struct ActionHistory;

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    actions: Vec<PastAction>,
    next_cursor: Option<ActionId>,
}

#[derive(Serialize, JsonSchema)]
struct PastAction {
    action_id: ActionId,
    tool: String,
    status: ActionStatus,
    summary: String,
    chain: ChainKey,
    created_at: DateTime<Utc>,
    signing_url: Option<String>,
    /// Why it needs, or needed, the owner's signature.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    reasons: Vec<Warning>,
    transaction_hashes: Vec<Hash>,
}

impl Tool for ActionHistory {
    type Input = Paging;
    const SPEC: Spec = Spec {
        id: "action_history",
        title: "Action history",
        description: "Actions asked for through this server, newest first, on every chain and wallet unless one is named.",
        group: Group::Core,
        scope: Scope::Read,
        risk: Risk::ReadOnly,
        requirements: &[],
        takes_chain: true,
        forms: Some(Forms {
            verbs: &[],
            patterns: &[
                "[all] [my|the] [recent|latest|past] [action|transaction|trade|trading] (history|activity)",
                "[all] [my|the] [most] [recent|latest|last|past] [{limit:count}] (actions|transactions|trades)",
                "[my|the] (last|latest|most recent) {limit=1} (action|transaction|trade)",
                "what (did i do|have i done) [recently|lately]",
            ],
            clauses: &["<show>", "(what's|whats|what is|what are|what were)"],
            examples: &["my last 5 actions"],
        }),
    };
}

impl Read for ActionHistory {
    type Output = Output;
    const MODE: Mode = Mode::Direct;

    async fn read(call: &Call<'_>, input: Paging) -> Result<Output, Refusal> {
        let limit = input.limit.unwrap_or(20);
        let filter = HistoryFilter {
            chain: call.named_chain.then(|| call.chain.key().clone()),
            wallet: call.named_wallet.then_some(call.wallet.address),
            before: input.cursor.map(|cursor| cursor.parse().map_err(|_| bad_cursor())).transpose()?,
            limit: limit + 1,
            ..HistoryFilter::default()
        };
        let records = history(call.pool(), call.caller.customer, &filter).await?;
        let brief = |view: ActionView| PastAction {
            action_id: view.action_id,
            tool: view.tool,
            status: view.status,
            summary: view.summary,
            chain: view.chain,
            created_at: view.created_at,
            signing_url: view.signing_url,
            reasons: view.reasons,
            transaction_hashes: view.transactions.iter().filter_map(|transaction| transaction.hash).collect(),
        };
        let mut bytes = 0;
        let has_room = |action: &PastAction| {
            let is_first = bytes == 0;
            bytes += serde_json::to_vec(action).map_or(0, |json| json.len());
            is_first || input.limit.is_some() || bytes <= DEFAULT_PAGE_BYTES
        };
        let actions: Vec<_> = records
            .iter()
            .take(limit.into())
            .map(|record| brief(ActionView::new(record, call.services)))
            .take_while(has_room)
            .collect();
        let next_cursor = actions.last().filter(|_| records.len() > actions.len()).map(|last| last.action_id);
        let place = if call.named_chain { &call.chain.info.name } else { "every chain" };
        Ok(Output {
            summary: format!("Actions on {place}, newest first, at most {limit} at a time."),
            actions,
            next_cursor,
        })
    }
}
