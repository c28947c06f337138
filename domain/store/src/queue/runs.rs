//! Queued requests. The unique index on customer, tool and `client_request_id` is what makes a retry harmless.

use std::time::Duration;

use chrono::{DateTime, Utc};
use countersign_rules::{
    action_state::RunStatus,
    asset::ChainKey,
    ids::{ActionId, ClientRequestId, ConnectionId, CustomerId, RequestId, RunId},
    refusal::Refusal,
};
use serde_json::Value;

use crate::{Db, Json, Result, Tx, micros};

// The `tool` of runs that no tool makes. Only the worker has the key that a new key is sealed under.
pub const CREATE_WALLET: &str = "create_embedded_wallet";
pub const CREATE_SPENDER: &str = "create_spender";
pub const RETURN_FLOAT: &str = "return_gas_float";

pub struct NewRun<'a> {
    pub id: RunId,
    pub request: RequestId,
    pub customer: CustomerId,
    pub connection: ConnectionId,
    pub tool: &'a str,
    pub client_request_id: Option<&'a ClientRequestId>,
    pub fingerprint: &'a [u8],
    pub input: &'a Value,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Run {
    pub id: RunId,
    pub request_id: RequestId,
    pub customer_id: CustomerId,
    pub connection_id: ConnectionId,
    pub tool: String,
    pub fingerprint: Vec<u8>,
    pub input: Value,
    /// `None` if it made an action, which has the status.
    pub status: Option<RunStatus>,
    pub result: Option<Value>,
    pub failure: Option<Json<Refusal>>,
    pub action_id: Option<ActionId>,
    pub is_by_owner: bool,
    pub created_at: DateTime<Utc>,
    /// The database's clock, by which every age is judged.
    pub now: DateTime<Utc>,
}

impl Run {
    /// Of a run that makes no action.
    pub fn has_ended(&self) -> bool {
        self.status.is_some_and(RunStatus::is_terminal)
    }
}

macro_rules! select_run {
    ($rest:literal) => {
        concat!(
            "select r.id, r.request_id, r.customer_id, r.connection_id, r.tool, r.fingerprint, r.input, case when a.id is null then r.status end as status, r.result, r.failure,
                    a.id as action_id, r.created_at, now() as now,
                    (select requester ->> 'kind' = 'owner' from connections where id = r.connection_id) as is_by_owner
             from runs r left join actions a on a.run_id = r.id ",
            $rest
        )
    };
}

/// False if the request already has a run.
pub async fn insert(db: impl Db<'_>, run: &NewRun<'_>) -> Result<bool> {
    let inserted = sqlx::query(
        "insert into runs (id, customer_id, connection_id, tool, client_request_id, fingerprint, input, request_id)
         values ($1, $2, $3, $4, $5, $6, $7, $8) on conflict on constraint one_run_per_request do nothing",
    )
    .bind(run.id)
    .bind(run.customer)
    .bind(run.connection)
    .bind(run.tool)
    .bind(run.client_request_id)
    .bind(run.fingerprint)
    .bind(run.input)
    .bind(run.request)
    .execute(db)
    .await?;
    Ok(inserted.rows_affected() == 1)
}

pub async fn find(db: impl Db<'_>, id: RunId) -> Result<Option<Run>> {
    sqlx::query_as(select_run!("where r.id = $1")).bind(id).fetch_optional(db).await
}

pub async fn find_by_request(
    db: impl Db<'_>,
    customer: CustomerId,
    tool: &str,
    request: &ClientRequestId,
) -> Result<Option<Run>> {
    sqlx::query_as(select_run!("where r.customer_id = $1 and r.tool = $2 and r.client_request_id = $3"))
        .bind(customer)
        .bind(tool)
        .bind(request)
        .fetch_optional(db)
        .await
}

/// Whether the run is still queued. If so, no other job can finish it until the transaction ends.
pub async fn lock_if_queued(tx: &mut Tx, id: RunId) -> Result<bool> {
    let queued =
        sqlx::query("select from runs where id = $1 and status = 'queued' for no key update").bind(id);
    Ok(queued.fetch_optional(&mut **tx).await?.is_some())
}

/// Ends a run that makes no action. One that has ended stays as it is.
pub async fn finish(db: impl Db<'_>, id: RunId, outcome: Result<&Value, &Refusal>) -> Result<()> {
    sqlx::query("update runs set status = $2, result = $3, failure = $4 where id = $1 and status = 'queued'")
        .bind(id)
        .bind(if outcome.is_ok() { RunStatus::Completed } else { RunStatus::Failed })
        .bind(outcome.ok())
        .bind(outcome.err().map(Json))
        .execute(db)
        .await
        .map(drop)
}

/// Queued runs that make no action, and have had no new job for `patience`. The caller queues one for each.
pub async fn take_neglected(tx: &mut Tx, patience: Duration) -> Result<Vec<RunId>> {
    sqlx::query_scalar(
        "update runs set driven_at = now() where id in (
             select id from runs where status = 'queued' and driven_at < now() - $1
             order by driven_at limit 100 for no key update skip locked
         ) returning id",
    )
    .bind(micros(patience))
    .fetch_all(&mut **tx)
    .await
}

/// The chain's queued runs and actions. At most 50 of a customer count, so that a few floods cannot have everybody refused.
pub async fn backlog(db: impl Db<'_>, chain: &ChainKey) -> Result<u32> {
    let counting = sqlx::query_scalar(
        "select coalesce(sum(least(own, 50)), 0)::integer from (
             select count(*) as own from (
                 select customer_id from runs where status = 'queued' and input ->> 'chain' = $1
                 union all select customer_id from actions where state = 'queued' and chain = $1 and origin <> 'mandate'
             ) queued group by customer_id
         ) customers",
    );
    counting.bind(chain).fetch_one(db).await.map(i32::unsigned_abs)
}

/// Notes that a job for the run has failed for a passing reason, and gives how many have.
pub async fn count_failure(db: impl Db<'_>, id: RunId) -> Result<i32> {
    sqlx::query_scalar("update runs set failed_jobs = failed_jobs + 1 where id = $1 returning failed_jobs")
        .bind(id)
        .fetch_one(db)
        .await
}
