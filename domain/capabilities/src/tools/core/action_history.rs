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

#[derive(Clone, Copy, serde::Deserialize, Serialize, JsonSchema)]
enum Window {
    #[serde(rename = "today")]
    Today,
    #[serde(rename = "24h")]
    Day,
    #[serde(rename = "7d")]
    Week,
    #[serde(rename = "30d")]
    Month,
}

#[derive(serde::Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// "today" is in UTC.
    window: Option<Window>,
    #[serde(flatten)]
    paging: Paging,
}

impl Window {
    fn start(self) -> DateTime<Utc> {
        match self {
            Self::Today => Utc::now().date_naive().and_time(chrono::NaiveTime::MIN).and_utc(),
            Self::Day => Utc::now() - chrono::TimeDelta::days(1),
            Self::Week => Utc::now() - chrono::TimeDelta::days(7),
            Self::Month => Utc::now() - chrono::TimeDelta::days(30),
        }
    }
}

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
    /// Of a batch's payments. The action's own is in its summary.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    memos: Vec<countersign_rules::memo::Memo>,
}

impl Tool for ActionHistory {
    type Input = Input;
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

    async fn read(call: &Call<'_>, Input { window, paging: input }: Input) -> Result<Output, Refusal> {
        let limit = input.limit.unwrap_or(20);
        let filter = HistoryFilter {
            chain: call.named_chain.then(|| call.chain.key().clone()),
            wallet: call.named_wallet.then_some(call.wallet.address),
            before: input.cursor.map(|cursor| cursor.parse().map_err(|_| bad_cursor())).transpose()?,
            limit: limit + 1,
            period: countersign_store::actions::history::Period {
                from: window.map(Window::start),
                until: None,
            },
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
            memos: view.parts.into_iter().flatten().filter_map(|part| part.memo).collect(),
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
        let since = filter
            .period
            .from
            .map(|from| format!(" since {} UTC", from.format("%Y-%m-%d %H:%M")))
            .unwrap_or_default();
        let place = if call.named_chain { &call.chain.info.name } else { "every chain" };
        Ok(Output {
            summary: format!("Actions on {place}{since}, newest first, at most {limit} at a time."),
            actions,
            next_cursor,
        })
    }
}
