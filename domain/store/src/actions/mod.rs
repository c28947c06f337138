//! Actions. They are read as snapshots, changed by `rules::lifecycle::step`, and written by [`apply`] alone.

mod apply;
pub mod chain_heads;
pub mod crossings;
pub mod decisions;
pub mod history;
pub mod last_steps;
pub mod positions;
pub mod quotes;
mod record;
pub mod repeats;
pub mod reservations;
pub mod snapshots;
pub mod steps;

use std::time::Duration;

pub use apply::apply;
use chrono::{DateTime, Utc};
use countersign_rules::{
    action_state::ActionState,
    custody::Sender,
    ids::{ActionId, ConnectionId, CustomerId},
    lifecycle::{self, Changes, Event, Halt, Snapshot},
    refusal::Refusal,
};
pub use record::*;

use crate::{Db, Error, Result, Tx, micros};

/// What a transaction locks, which it does in this order.
#[derive(Default)]
pub struct Locks {
    /// They stay live and free of barriers, if they are, so a revocation or a pause sees what is signed here.
    pub connections: Vec<ConnectionId>,
    pub actions: Vec<ActionId>,
    /// Nobody else changes their settings, their address books or their budgets.
    pub customers: Vec<CustomerId>,
}

/// Gives each action's revision, and the time after the wait. Only a later statement sees what was committed meanwhile.
pub async fn lock(tx: &mut Tx, locks: &Locks) -> Result<(Vec<(ActionId, i32)>, DateTime<Utc>)> {
    let (_, revisions, _, now): (i64, _, i64, _) = sqlx::query_as(
        "select (select count(*) from (select from connections where id = any($1) order by id for share) held),
             array(select row(id, revision) from actions where id = any($2) order by id for no key update),
             (select count(*) from (select from customers where id = any($3) order by id for no key update) held),
             clock_timestamp()",
    )
    .bind(&locks.connections)
    .bind(&locks.actions)
    .bind(&locks.customers)
    .fetch_one(&mut **tx)
    .await?;
    Ok((revisions, now))
}

/// Nobody else changes them until the transaction ends.
async fn lock_and_read(tx: &mut Tx, ids: &[ActionId]) -> Result<Vec<Snapshot>> {
    lock(tx, &Locks { actions: ids.to_vec(), ..Locks::default() }).await?;
    snapshots::of(&mut **tx, ids).await
}

pub async fn lock_one(tx: &mut Tx, id: ActionId) -> Result<Snapshot> {
    lock_and_read(tx, &[id]).await?.pop().ok_or(Error::RowNotFound)
}

fn refusal_of(halt: Halt) -> Refusal {
    match halt {
        Halt::Refused(refusal) => refusal,
        _ => Refusal::internal("only the worker can propose a step"),
    }
}

/// For an action that the transaction has locked.
pub async fn change_locked(tx: &mut Tx, snapshot: &Snapshot, event: Event<'_>) -> Result<Changes, Refusal> {
    let changes = lifecycle::step(snapshot, event).map_err(refusal_of)?;
    apply(tx, &[&changes]).await?;
    Ok(changes)
}

pub async fn change(tx: &mut Tx, id: ActionId, event: Event<'_>) -> Result<Changes, Refusal> {
    let snapshot = lock_one(tx, id).await?;
    change_locked(tx, &snapshot, event).await
}

/// For an event that no action refuses.
pub(crate) async fn change_all(tx: &mut Tx, ids: &[ActionId], event: Event<'_>) -> Result<Vec<Changes>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let snapshots = lock_and_read(tx, ids).await?;
    let all = snapshots.iter().map(|snapshot| lifecycle::step(snapshot, event.clone()));
    let all: Vec<_> =
        all.collect::<Result<_, _>>().map_err(|halt| Error::InvalidArgument(refusal_of(halt).message))?;
    apply(tx, &Vec::from_iter(&all)).await?;
    Ok(all)
}

pub async fn state(db: impl Db<'_>, id: ActionId) -> Result<Option<ActionState>> {
    sqlx::query_scalar("select state from actions where id = $1").bind(id).fetch_optional(db).await
}

/// What waits for a customer.
#[derive(serde::Deserialize)]
pub struct Waiting {
    /// The newest, each with its title and its locator. What the owner asked for themselves is left out.
    pub links: Vec<(ActionId, String, String)>,
    pub count: usize,
    pub has_mandates: bool,
}

pub async fn waiting_for(db: impl Db<'_>, customer: CustomerId, limit: usize) -> Result<Waiting> {
    let found: crate::Json<Waiting> = sqlx::query_scalar(
        "with waiting as materialized (
             select id, title, locator from actions
             where customer_id = $1 and state = 'awaiting_wallet' and origin <> 'owner' and link_expires_at > now()
         ) select json_build_object('count', (select count(*) from waiting),
             'links', array(select json_build_array(id, title, locator) from waiting order by id desc limit $2),
             'has_mandates', exists (select from mandates where customer_id = $1 and not is_closed))",
    )
    .bind(customer)
    .bind(i32::try_from(limit).unwrap_or(i32::MAX))
    .fetch_one(db)
    .await?;
    Ok(found.0)
}

/// Lets one requote through per `interval`, however many tabs ask.
pub async fn may_requote(tx: &mut Tx, id: ActionId, interval: Duration) -> Result<bool> {
    let allowed = sqlx::query(
        "update runs r set driven_at = now() from actions a
         where a.id = $1 and r.id = a.run_id and a.state = 'awaiting_wallet' and r.driven_at < now() - $2",
    );
    Ok(allowed.bind(id).bind(micros(interval)).execute(&mut **tx).await?.rows_affected() == 1)
}

pub(crate) async fn unsigned_of(db: impl Db<'_>, connections: &[ConnectionId]) -> Result<Vec<ActionId>> {
    sqlx::query_scalar(
        "select a.id from actions a join runs r on r.id = a.run_id
         where r.connection_id = any($1) and a.state in ('queued', 'awaiting_wallet')",
    )
    .bind(connections)
    .fetch_all(db)
    .await
}

/// Those that time may have changed, each with whether its connection works: the unsigned whose link has expired or
/// whose connection does not, and those that have waited on a browser for `browser_patience`.
pub async fn overdue(db: impl Db<'_>, browser_patience: Duration) -> Result<Vec<(ActionId, bool)>> {
    sqlx::query_as(
        "(select a.id, n.id is not null
          from actions a join runs r on r.id = a.run_id left join working_connections n on n.id = r.connection_id
          where a.state in ('queued', 'awaiting_wallet')
          and ((a.link_expires_at <= now() and a.countersignature is null) or n.id is null) limit 200)
         union all
         select action_id, true from steps
         where state in ('pending', 'released', 'submitted') and custody = 'external' and state_since < now() - $1",
    )
    .bind(micros(browser_patience))
    .fetch_all(db)
    .await
}

/// The senders of queued actions that no worker has been told of for `patience`. The caller tells one.
pub async fn take_neglected(tx: &mut Tx, patience: Duration) -> Result<Vec<Sender>> {
    let senders = sqlx::query_as(
        "with driven as (
             update runs set driven_at = now() where id in (
                 select r.id from actions a join runs r on r.id = a.run_id where a.state = 'queued' and driven_at < now() - $1
                 order by driven_at limit 500 for no key update of r skip locked
             ) returning id
         ) select distinct chain, sender from actions where run_id in (select id from driven)",
    );
    let senders: Vec<_> = senders.bind(micros(patience)).fetch_all(&mut **tx).await?;
    Ok(senders.into_iter().map(|(chain, address)| Sender { chain, address }).collect())
}
