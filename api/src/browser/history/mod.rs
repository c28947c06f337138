//! The customer's actions: a page at a time, one with its timeline, or all as a file.

pub mod export;
mod search;

use axum::{
    Json,
    extract::{Path, State},
};
use chrono::{DateTime, Utc};
use countersign_capabilities::{Toolbox, views::ActionView};
use countersign_rules::{
    action_state::ActionStatus,
    address::{Address, Hash},
    asset::ChainKey,
    ids::{ActionId, ConnectionId, CustomerId},
    refusal::{ErrorCode, Refusal},
    report::Effect,
    requester::{ConnectionKind, Requester},
};
use countersign_store::{
    accounts::connections,
    actions::{
        self, Record,
        history::{HistoryFilter, Period, history},
    },
    nfts::fills::{self, Fill},
    operating::audit,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Answer, Params, session::Owner};
use crate::Shared;

const PAGE: u16 = 25;
const LONGEST_TIMELINE: u16 = 200;

#[derive(Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct HistoryQuery {
    status: Option<ActionStatus>,
    chain: Option<ChainKey>,
    wallet: Option<Address>,
    connection: Option<ConnectionId>,
    /// A token, a recipient or a client by name, an address, a transaction's hash, or words of the title.
    words: Option<String>,
    from: Option<DateTime<Utc>>,
    /// The first moment that is left out.
    until: Option<DateTime<Utc>>,
    cursor: Option<ActionId>,
}

#[derive(Serialize, TS)]
pub struct History {
    entries: Vec<HistoryEntry>,
    next_cursor: Option<ActionId>,
}

#[derive(Serialize, TS)]
pub struct HistoryEntry {
    title: String,
    asked_by: String,
    /// It has had a signing link.
    by_link: bool,
    /// The wallet's spender sends it, under a grant.
    under_grant: bool,
    action: ActionView,
    /// Of the listings or offers that it signed.
    fills: Vec<FillView>,
}

/// Somebody else's transaction, which took an order of the wallet's.
#[derive(Serialize, TS)]
pub struct FillView {
    order_hash: Hash,
    hash: Hash,
    block_number: u64,
    explorer_url: Option<String>,
    filled_at: DateTime<Utc>,
    effects: Vec<Effect>,
}

#[derive(Serialize, TS)]
pub struct AskerView {
    id: ConnectionId,
    name: String,
    created_at: DateTime<Utc>,
    is_revoked: bool,
}

#[derive(Serialize, TS)]
pub struct Moment {
    at: DateTime<Utc>,
    by: Party,
    /// A state of the action, "fee_raised", "cancellation_signed" or "abandoned", among others.
    event: String,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Party {
    Client,
    Owner,
    Server,
    Operator,
}

fn asked_by(requester: &Requester) -> String {
    match requester.kind {
        ConnectionKind::Mandates => format!("Your order ({})", requester.name),
        _ => requester.name.clone(),
    }
}

impl HistoryEntry {
    /// With no fills.
    pub fn new(record: &Record, services: &Toolbox) -> Self {
        Self {
            action: ActionView::new(record, services),
            by_link: record.action.locator.is_some(),
            under_grant: record.action.draws_on_grants(),
            title: record.action.title.clone(),
            asked_by: asked_by(&record.requester),
            fills: Vec::new(),
        }
    }

    async fn with_fills(records: &[Record], services: &Toolbox) -> Result<Vec<Self>, Refusal> {
        let ids = Vec::from_iter(records.iter().map(|record| record.action.id));
        let fills = fills::of_actions(&services.pool, &ids).await?;
        let entry = |record: &Record| {
            let own = fills.iter().filter(|fill| fill.action_id == record.action.id);
            Self {
                fills: own.map(|fill| FillView::new(fill, services)).collect(),
                ..Self::new(record, services)
            }
        };
        Ok(records.iter().map(entry).collect())
    }
}

impl FillView {
    fn new(fill: &Fill, services: &Toolbox) -> Self {
        let chain = services.market.chains.get(&fill.chain).ok();
        let explorer = chain.and_then(|chain| chain.info.explorer_url.as_ref());
        Self {
            order_hash: fill.order_hash,
            hash: fill.tx_hash,
            block_number: fill.block_number,
            explorer_url: explorer.map(|explorer| format!("{explorer}/tx/{}", fill.tx_hash)),
            filled_at: fill.filled_at,
            effects: fill.effects.0.clone(),
        }
    }
}

impl HistoryQuery {
    async fn filter(
        self,
        services: &Toolbox,
        customer: CustomerId,
        limit: u16,
    ) -> Result<HistoryFilter, Refusal> {
        let Self { status, chain, wallet, connection, words, from, until, cursor } = self;
        let search = search::understand(&services.pool, customer, &words.unwrap_or_default()).await?;
        let period = Period { from, until };
        Ok(HistoryFilter { status, chain, wallet, connection, search, period, before: cursor, limit })
    }
}

pub async fn list(
    State(app): Shared,
    Owner(owner): Owner,
    Params(query): Params<HistoryQuery>,
) -> Answer<History> {
    let (services, customer) = (&app.services, owner.customer_id);
    let mut records =
        history(&services.pool, customer, &query.filter(services, customer, PAGE + 1).await?).await?;
    let has_more = records.len() > PAGE.into();
    records.truncate(PAGE.into());
    Ok(Json(History {
        next_cursor: records.last().filter(|_| has_more).map(|last| last.action.id),
        entries: HistoryEntry::with_fills(&records, services).await?,
    }))
}

/// Whom the history can be filtered by, the newest first.
pub async fn askers(State(app): Shared, Owner(owner): Owner) -> Answer<Vec<AskerView>> {
    let view = |connections::Asker { id, requester, created_at, is_revoked }| AskerView {
        id,
        name: asked_by(&requester),
        created_at,
        is_revoked,
    };
    Ok(Json(
        connections::list_all(&app.services.pool, owner.customer_id).await?.into_iter().map(view).collect(),
    ))
}

/// Oldest first.
pub async fn timeline(
    State(app): Shared,
    Owner(owner): Owner,
    Path(id): Path<String>,
) -> Answer<Vec<Moment>> {
    let (pool, id) = (&app.services.pool, id.parse::<ActionId>()?);
    actions::record(pool, owner.customer_id, id)
        .await?
        .ok_or_else(|| ErrorCode::NotFound.because("This account has no such action."))?;
    let moment = |event: audit::AuditEvent| {
        let by = match event.actor.as_str() {
            "owner" => Party::Owner,
            "worker" => Party::Server,
            actor if actor.starts_with("operator") => Party::Operator,
            _ => Party::Client,
        };
        Moment { at: event.at, by, event: event.event }
    };
    Ok(Json(audit::of_action(pool, id, LONGEST_TIMELINE).await?.into_iter().rev().map(moment).collect()))
}
