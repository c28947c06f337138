//! The append-only record of who changed what.

use chrono::{DateTime, Utc};
use countersign_rules::{
    ids::{ActionId, CustomerId},
    origin::Actor,
    sought::Sought,
};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use super::actions;
use crate::{Db, Pool, Result, accounts::customers};

#[derive(Clone, Copy, Debug)]
pub enum Subject {
    Server,
    Customer(CustomerId),
}

pub async fn record(
    db: impl Db<'_>,
    subject: Subject,
    actor: Actor,
    event: &str,
    detail: Value,
) -> Result<()> {
    let customer = if let Subject::Customer(customer) = subject { Some(customer) } else { None };
    sqlx::query("insert into audit_events (customer_id, actor, event, detail) values ($1, $2, $3, $4)")
        .bind(customer)
        .bind(actor.to_string())
        .bind(event)
        .bind(detail)
        .execute(db)
        .await
        .map(drop)
}

#[derive(Debug, Serialize, TS, sqlx::FromRow)]
pub struct AuditEvent {
    pub id: i64,
    pub at: DateTime<Utc>,
    pub customer_id: Option<CustomerId>,
    pub action_id: Option<ActionId>,
    /// "owner", "worker", "operator" with or without a wallet, or a connection's id.
    pub actor: String,
    pub event: String,
    #[ts(type = "Record<string, unknown>")]
    pub detail: Value,
    /// What its action was.
    pub title: Option<String>,
    pub tool: Option<String>,
    /// What the client was told of the error in its detail, while that is still how the action ended.
    pub message: Option<String>,
}

/// Newest first, for a caller that has the action already.
pub async fn of_action(db: impl Db<'_>, action: ActionId, limit: u16) -> Result<Vec<AuditEvent>> {
    sqlx::query_as(
        "select *, null as title, null as tool, null as message from audit_events where action_id = $1 order by id desc limit $2",
    )
    .bind(action)
    .bind(i32::from(limit))
    .fetch_all(db)
    .await
}

/// Newest first. With nothing sought, everything but the steps of actions, which would bury the rest.
///
/// An address finds the entries that name it, the changes that it made as an admin, and the trail of its account.
pub async fn list(pool: &Pool, sought: &Sought, before: Option<i64>, limit: u16) -> Result<Vec<AuditEvent>> {
    let customer = match sought {
        Sought::Customer(customer) => Some(*customer),
        Sought::Address(wallet) => customers::find_any(pool, *wallet).await?,
        _ => None,
    };
    let operators_like = match sought {
        Sought::Operators => Some(format!("{}%", Actor::Operator)),
        Sought::Admin(wallet) | Sought::Address(wallet) => Some(Actor::Admin(*wallet).to_string()),
        _ => None,
    };
    // Each branch has an index of its own. `naming` is materialized so that the newest entries are not tried one by
    // one in the hope of a match, and the statement is planned afresh so that unused branches drop out.
    sqlx::query_as(
        "with naming as materialized (
             select id from audit_events where cardinality($4) > 0 and action_id is null
                 and audit_terms(actor, detail) && array(select audit_term(word) from unnest($4::text[]) word)
         ), found as (
             (select id from audit_events where $3 and action_id is null and id < $1 order by id desc limit $2)
             union (select id from naming where id < $1 order by id desc limit $2)
             union (select id from audit_events where customer_id = $5 and id < $1 order by id desc limit $2)
             union (select id from audit_events where action_id = any($6) and id < $1)
             union (select id from audit_events where actor like 'operator%' and actor like $7 and id < $1 order by id desc limit $2)
             order by id desc limit $2
         )
         select e.*, a.title, (select tool from runs where id = a.run_id),
             case when e.detail -> 'error' = a.failure -> 'error' then a.failure ->> 'message' end as message
         from found join audit_events e using (id) left join actions a on a.id = e.action_id order by e.id desc",
    )
    .bind(before.unwrap_or(i64::MAX))
    .bind(i32::from(limit))
    .bind(*sought == Sought::Anything)
    .bind(sought.spellings())
    .bind(customer)
    .bind(actions::named_by(pool, sought).await?)
    .bind(operators_like)
    .persistent(false)
    .fetch_all(pool)
    .await
}
