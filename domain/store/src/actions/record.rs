//! An action with all that is shown of it, read in one statement so that its parts agree.

use chrono::{DateTime, TimeDelta, Utc};
use countersign_rules::{
    action_state::StepState,
    address::{Address, Hash},
    asset::ChainKey,
    ids::{ActionId, CustomerId},
    lifecycle::Action,
    plan::Plan,
    refusal::Refusal,
    report::{Report, Warning},
    requester::Requester,
};
use serde::Deserialize;

use super::{crossings, snapshots::action_columns};
use crate::{
    Db, Json, Result,
    nfts::book::{Entry, entry_columns},
};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Record {
    #[sqlx(flatten)]
    pub action: Action,
    /// The database's clock.
    pub now: DateTime<Utc>,
    pub requester: Json<Requester>,
    pub chain_seen_at: Option<DateTime<Utc>>,
    /// It is queued behind a transaction of its wallet that is in no block yet.
    pub is_held_up: bool,
    pub memo: Option<String>,
    pub obstacle: Option<Json<Refusal>>,
    pub outcome: Option<Json<Report>>,
    pub quote: Option<Json<ShownQuote>>,
    pub steps: Json<Vec<SignedStep>>,
    pub orders: Json<Vec<Entry>>,
    pub crossing: Option<Json<crossings::Shown>>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct ShownQuote {
    /// How many steps were done when it was made.
    pub step: i32,
    pub plan: Plan,
    pub report: Report,
    pub warnings: Vec<Warning>,
    pub reasons: Vec<Warning>,
    pub created_at: DateTime<Utc>,
}

/// A step that is with the wallet or on a chain.
#[derive(Clone, Debug, Deserialize)]
pub struct SignedStep {
    pub step: i32,
    pub label: String,
    pub parts: Vec<countersign_rules::plan::PartNumber>,
    /// What went wrong in its block.
    pub mishap: Option<Refusal>,
    pub signs_orders: bool,
    pub chain: ChainKey,
    pub state: StepState,
    pub tx_hash: Option<Hash>,
    pub block_number: Option<u64>,
    pub finalized: bool,
    pub parked: Option<String>,
    pub abandoned: bool,
    pub repeat_hashes: Vec<Hash>,
}

macro_rules! select_record {
    ($rest:literal) => {
        concat!(
            "select ",
            action_columns!(),
            ", n.requester, r.input #>> '{fields,memo}' as memo, a.obstacle, a.outcome,
             (select seen_at from chain_heads where chain = a.chain) as chain_seen_at,
             a.state = 'queued' and a.custody <> 'external' and exists (
                 select from steps where chain = a.chain and sender = a.sender and state = 'submitted' and action_id <> a.id
             ) as is_held_up,
             (select to_jsonb(q) from quotes q where q.id = a.quote_id) as quote,
             (select to_jsonb(s) from (select origin, destination, state, tx_hash, effect, due_at is null as is_settled from crossings where action_id = a.id) s) as crossing,
             (select coalesce(jsonb_agg(s order by s.step), '[]') from (
                  select ordinal as step, planned ->> 'label' as label, planned -> 'payload' ? 'orders' as signs_orders, chain, state, tx_hash, block_number, finalized, parked,
                         abandoned, repeat_hashes, coalesce(planned -> 'parts', '[]') as parts, refusal as mishap from steps
                  where action_id = a.id and state not in ('pending', 'refused', 'returned')
              ) s) as steps,
             (select coalesce(jsonb_agg(s), '[]') from (select ",
            entry_columns!(),
            " from nft_orders o left join nft_items i using (collection_id, token_id) 
              where action_id = a.id or (o.chain, o.hash) = (a.chain, (select plan ->> 'cancels' from quotes where id = a.quote_id))
              order by o.token_id) s) as orders
             from actions a join runs r on r.id = a.run_id join connections n on n.id = r.connection_id
             ",
            $rest
        )
    };
}

pub async fn record(db: impl Db<'_>, customer: CustomerId, id: ActionId) -> Result<Option<Record>> {
    sqlx::query_as(select_record!("where a.customer_id = $1 and a.id = $2"))
        .bind(customer)
        .bind(id)
        .fetch_optional(db)
        .await
}

pub async fn records(db: impl Db<'_>, ids: &[ActionId]) -> Result<Vec<Record>> {
    sqlx::query_as(select_record!("where a.id = any($1)")).bind(ids).fetch_all(db).await
}

pub async fn record_by_locator(
    db: impl Db<'_>,
    customer: CustomerId,
    locator: &str,
) -> Result<Option<Record>> {
    sqlx::query_as(select_record!("where a.customer_id = $1 and a.locator = $2"))
        .bind(customer)
        .bind(locator)
        .fetch_optional(db)
        .await
}

/// The network fees of a wallet's actions of one tool.
#[derive(sqlx::FromRow)]
pub struct GasPaid {
    pub tool: String,
    pub actions: i64,
    /// Of the native coin, in display units.
    pub amount: String,
    pub micros: i64,
}

/// The most first, each as it was valued then.
pub async fn gas_paid(
    db: impl Db<'_>,
    customer: CustomerId,
    chain: &ChainKey,
    wallet: Address,
) -> Result<Vec<GasPaid>> {
    sqlx::query_as(
        "select tool, count(*) as actions, trim_scale(sum((fee ->> 'amount')::numeric))::text as amount,
             coalesce(1e6 * sum((fee ->> 'usd_value')::numeric), 0)::bigint as micros
         from actions a join runs r on r.id = a.run_id, lateral (select outcome -> 'network_fee' as fee) paid
         where a.customer_id = $1 and chain = $2 and wallet = $3 and fee ->> 'amount' is not null group by tool order by micros desc, tool",
    )
    .bind(customer)
    .bind(chain)
    .bind(wallet)
    .fetch_all(db)
    .await
}

/// Ids begin with their time, so the primary key finds the actions of a span. The margin is for clocks that disagree.
pub(crate) fn ids_made_in(span: &std::ops::Range<DateTime<Utc>>) -> std::ops::Range<ActionId> {
    let first_at = |time: DateTime<Utc>| {
        let millis = time.timestamp_millis().max(0).unsigned_abs();
        ActionId(uuid::Builder::from_unix_timestamp_millis(millis, &[0; 10]).into_uuid())
    };
    first_at(span.start - TimeDelta::hours(1))..first_at(span.end + TimeDelta::hours(1))
}

pub(crate) fn first_id_since(ago: TimeDelta) -> ActionId {
    ids_made_in(&(Utc::now() - ago..Utc::now())).start
}

/// Those that the owner has not abandoned, oldest first.
pub async fn unresolved(db: impl Db<'_>, customer: CustomerId) -> Result<Vec<Record>> {
    sqlx::query_as(select_record!(
        "where a.customer_id = $1 and a.state = 'unresolved' and not exists (select from steps where action_id = a.id and abandoned) order by a.id limit 50"
    ))
    .bind(customer)
    .fetch_all(db)
    .await
}

pub async fn count_awaiting_owner(db: impl Db<'_>, customer: CustomerId) -> Result<i64> {
    let counting = sqlx::query_scalar(
        "select count(*) from actions where customer_id = $1 and state = 'awaiting_wallet' and link_expires_at > now()",
    );
    counting.bind(customer).fetch_one(db).await
}

/// The newest 50 of those at a live link.
pub async fn awaiting_owner(db: impl Db<'_>, customer: CustomerId) -> Result<Vec<Record>> {
    sqlx::query_as(select_record!(
        "where a.customer_id = $1 and a.state = 'awaiting_wallet' and a.link_expires_at > now() order by a.id desc limit 50"
    ))
    .bind(customer)
    .fetch_all(db)
    .await
}
