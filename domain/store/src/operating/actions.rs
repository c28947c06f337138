//! Every customer's actions, as an operator sees them. Nothing here has a signing link.

use std::ops::Range;

use chrono::{DateTime, Utc};
use countersign_rules::{
    action_state::ActionState,
    address::Address,
    asset::ChainKey,
    ids::{ActionId, ConnectionId, CustomerId, RequestId},
    lifecycle::why,
    report::Warning,
    requester::Requester,
    sought::Sought,
};
use serde::Serialize;
use sqlx::{Postgres, QueryBuilder};
use ts_rs::TS;

use super::outcomes::{Outcome, is};
use crate::{
    Db, Pool, Result,
    actions::{history, ids_made_in},
};

/// Of one request. The orders that one move of a price sets off may share its id.
const MOST_NAMED: i32 = 1_000;

#[derive(Debug, Serialize, TS, sqlx::FromRow)]
pub struct ActionEntry {
    pub action_id: ActionId,
    pub request_id: RequestId,
    pub customer_id: CustomerId,
    pub connection_id: ConnectionId,
    #[sqlx(json)]
    pub requester: Requester,
    pub tool: String,
    pub title: String,
    pub chain: ChainKey,
    /// Of a bridge's deposit that waits to be paid out.
    pub destination: Option<ChainKey>,
    pub wallet: Address,
    #[ts(type = "string")]
    pub state: ActionState,
    pub since: DateTime<Utc>,
    pub created_at: DateTime<Utc>,
    pub is_dry_run: bool,
    pub error: Option<String>,
    /// What its client was told of that error.
    pub message: Option<String>,
    /// Why it went to a link, or in a dry run would have.
    #[sqlx(json)]
    pub reasons: Vec<Warning>,
    /// Why the server's own transaction cannot get into a block.
    pub parked: Option<String>,
    /// It is parked because its wallet cannot pay.
    pub awaits_funds: bool,
    /// It is parked because its chain makes no blocks.
    pub awaits_blocks: bool,
}

pub enum Among {
    All,
    Customer(CustomerId),
    Connections(Vec<ConnectionId>),
    Actions(Vec<ActionId>),
}

pub struct ActionFilter {
    pub among: Among,
    pub outcome: Option<Outcome>,
    pub error: Option<String>,
    pub dry_run: Option<bool>,
    pub asked: Option<Range<DateTime<Utc>>>,
    pub before: Option<ActionId>,
    pub limit: u16,
}

fn select() -> QueryBuilder<Postgres> {
    let mut query = QueryBuilder::new(concat!(
        "select a.id as action_id, r.request_id, a.customer_id, r.connection_id, r.tool, a.title, a.chain, a.wallet, a.state,
             a.state_since as since, a.created_at, a.failure ->> 'error' as error, a.failure ->> 'message' as message, ",
        is!(dry_run),
        " as is_dry_run, (select requester from connections where id = r.connection_id),
             (select destination from crossings where action_id = a.id and a.state = 'bridging'),
             coalesce((select reasons from quotes where id = a.quote_id), '[]') as reasons,
             (select max(parked) from steps where action_id = a.id) as parked,
             (select count(*) > 0 from steps where action_id = a.id and parked = "
    ));
    // As the first parameter, which is where the conditions of an outcome expect it.
    query
        .push_bind(why::NO_FUNDS)
        .push(") as awaits_funds, (select count(*) > 0 from steps where action_id = a.id and parked = ");
    query
        .push_bind(why::NO_BLOCKS)
        .push(") as awaits_blocks from actions a join runs r on r.id = a.run_id where ");
    query
}

/// Newest first.
pub async fn list(db: impl Db<'_>, filter: &ActionFilter) -> Result<Vec<ActionEntry>> {
    let mut query = select();
    query.push(filter.outcome.map_or("true", Outcome::condition));
    match &filter.among {
        Among::All => &mut query,
        Among::Customer(id) => query.push(" and a.customer_id = ").push_bind(id),
        Among::Connections(ids) => query.push(" and r.connection_id = any(").push_bind(ids).push(")"),
        Among::Actions(ids) => query.push(" and a.id = any(").push_bind(ids).push(")"),
    };
    if let Some(error) = &filter.error {
        query.push(" and a.failure is not null and a.failure ->> 'error' = ").push_bind(error);
    }
    if let Some(dry_run) = filter.dry_run {
        query.push(if dry_run { " and " } else { " and not " }).push(is!(dry_run));
    }
    if let Some(asked) = &filter.asked {
        let ids = ids_made_in(asked);
        query.push(" and a.id >= ").push_bind(ids.start).push(" and a.id < ").push_bind(ids.end);
        query
            .push(" and a.created_at >= ")
            .push_bind(asked.start)
            .push(" and a.created_at < ")
            .push_bind(asked.end);
    }
    if let Some(before) = filter.before {
        query.push(" and a.id < ").push_bind(before);
    }
    query.push(" order by a.id desc limit ").push_bind(i32::from(filter.limit));
    // Planned afresh each time: the index that suits a rare error or client does not suit a common one.
    query.build_query_as().persistent(false).fetch_all(db).await
}

/// The first 100 that are stuck, unfunded, at a slow bridge or unresolved: the last of those last, and then the oldest first.
pub async fn troubled(db: impl Db<'_>) -> Result<Vec<ActionEntry>> {
    let kinds = [is!(stuck), is!(unfunded), is!(slow_bridge), is!(unresolved)];
    let mut query = select();
    query.push(kinds.join(" or ")).push(" order by a.state = 'unresolved', a.state_since limit 100");
    query.build_query_as().fetch_all(db).await
}

/// Those that an id or a transaction's hash names. None for anything else.
pub async fn named_by(db: impl Db<'_>, sought: &Sought) -> Result<Vec<ActionId>> {
    let query = match sought {
        Sought::Action(id) => return Ok(vec![*id]),
        Sought::Run(id) => sqlx::query_scalar("select id from actions where run_id = $1").bind(id),
        Sought::Request(id) => sqlx::query_scalar(
            "select a.id from runs r join actions a on a.run_id = r.id where r.request_id = $1 limit $2",
        )
        .bind(id)
        .bind(MOST_NAMED),
        Sought::Transaction(hash) => return history::with_transaction(db, *hash).await,
        _ => return Ok(Vec::new()),
    };
    query.fetch_all(db).await
}

/// With the revoked ones. `None` if there is no such client.
pub async fn connections_of(pool: &Pool, client: &str) -> Result<Option<Vec<ConnectionId>>> {
    sqlx::query_scalar("select array(select id from connections where client_id = o.id) from oauth_clients o where o.id = $1")
        .bind(client)
        .fetch_optional(pool)
        .await
}
