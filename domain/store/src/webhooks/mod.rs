//! Each customer's webhook, and the messages for it. An action's transition queues its message, in the same commit.

mod destinations;
mod sealing;

use std::time::Duration;

use chrono::{DateTime, Utc};
use countersign_rules::ids::{ActionId, CustomerId, MessageId};
pub use destinations::*;
pub use sealing::{Destination, PrivateKey, PublicKey};
use serde::Serialize;
use ts_rs::TS;

use crate::{Db, Pool, Result, micros};

#[derive(sqlx::FromRow)]
pub struct Due {
    pub id: MessageId,
    pub action_id: Option<ActionId>,
    pub event: String,
    pub body: Option<String>,
    pub tries: i32,
    pub created_at: DateTime<Utc>,
    #[sqlx(flatten)]
    pub webhook: Stored,
}

#[derive(Serialize, TS, sqlx::FromRow)]
pub struct WebhookMessage {
    pub id: MessageId,
    pub event: String,
    pub created_at: DateTime<Utc>,
    pub tries: i32,
    /// When it is tried next. Null once it is delivered or given up.
    pub due_at: Option<DateTime<Utc>>,
    /// Why the last try failed.
    pub problem: Option<String>,
}

pub async fn latest(db: impl Db<'_>, customer: CustomerId) -> Result<Vec<WebhookMessage>> {
    sqlx::query_as("select id, event, created_at, tries, due_at, problem from webhook_messages where customer_id = $1 order by created_at desc limit 10")
        .bind(customer)
        .fetch_all(db)
        .await
}

/// False with no webhook, or if a test was queued a moment ago.
pub async fn queue_test(db: impl Db<'_>, customer: CustomerId) -> Result<bool> {
    let queueing = sqlx::query(
        "insert into webhook_messages (customer_id, event) select customer_id, 'test' from webhooks
         where customer_id = $1 and not exists (
             select from webhook_messages where customer_id = $1 and action_id is null and created_at > now() - interval '5 seconds'
         )",
    );
    Ok(queueing.bind(customer).execute(db).await?.rows_affected() == 1)
}

/// Customers who have a message due, and whose webhook no other worker is sending to. One that these keys cannot
/// open is left to other workers for a minute, and then taken so that its owner learns of it.
pub async fn lease(
    db: impl Db<'_>,
    keys: &[&PrivateKey],
    at_most: usize,
    lifetime: Duration,
) -> Result<Vec<CustomerId>> {
    sqlx::query_scalar(
        "update webhooks set leased_until = now() + $2 where customer_id in (
             select customer_id from webhooks w where leased_until <= now() and exists (
                 select from webhook_messages where customer_id = w.customer_id and due_at <= now()
                 and (w.sealed is null or w.sealed_to = any($3) or due_at <= now() - interval '1 minute')
             )
             order by leased_until limit $1 for no key update skip locked
         ) returning customer_id",
    )
    .bind(at_most as i64)
    .bind(micros(lifetime))
    .bind(public_halves(keys))
    .fetch_all(db)
    .await
}

pub async fn release(db: impl Db<'_>, customer: CustomerId) -> Result<()> {
    sqlx::query("update webhooks set leased_until = now() where customer_id = $1")
        .bind(customer)
        .execute(db)
        .await
        .map(drop)
}

/// First tries come before repeats, so that a backlog does not delay a link.
pub async fn next_due(db: impl Db<'_>, customer: CustomerId) -> Result<Option<Due>> {
    sqlx::query_as(
        "select id, action_id, event, body, tries, created_at, customer_id, url, secret, sealed_to, sealed
         from webhook_messages join webhooks using (customer_id)
         where customer_id = $1 and due_at <= now() order by tries > 0, created_at limit 1",
    )
    .bind(customer)
    .fetch_optional(db)
    .await
}

pub async fn note_try(
    db: impl Db<'_>,
    id: MessageId,
    body: &str,
    problem: Option<&str>,
    again_in: Option<Duration>,
) -> Result<()> {
    sqlx::query("update webhook_messages set body = $2, problem = $3, due_at = now() + $4, tries = tries + 1 where id = $1")
        .bind(id)
        .bind(body)
        .bind(problem)
        .bind(again_in.map(micros))
        .execute(db)
        .await
        .map(drop)
}

pub async fn prune(pool: &Pool) -> Result<()> {
    sqlx::query("delete from webhook_messages where created_at < now() - interval '7 days'")
        .execute(pool)
        .await
        .map(drop)
}
