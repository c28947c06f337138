//! What a customer has let in: one row for each consent and each API key.

use chrono::{DateTime, Utc};
use countersign_rules::{
    ids::{ConnectionId, CustomerId},
    lifecycle::{Event, why},
    notice::Notice,
    origin::Actor,
    preferences::Limit,
    requester::Requester,
    scope::{Scope, Scopes},
};
use serde_json::json;
use uuid::Uuid;

use crate::{
    Db, Json, Result, Tx, actions, notices,
    operating::audit::{self, Subject},
};

pub struct NewConnection<'a> {
    pub customer: CustomerId,
    pub requester: &'a Requester,
    pub scopes: Scopes,
    /// The OAuth client's id and the resource that its tokens are for.
    pub oauth: Option<(&'a str, &'a str)>,
    pub daily_limit: Option<Limit>,
}

#[derive(Debug, sqlx::FromRow)]
pub struct Connection {
    pub id: ConnectionId,
    pub requester: Json<Requester>,
    #[sqlx(try_from = "Vec<Scope>")]
    pub scopes: Scopes,
    pub daily_limit_usd: Option<Limit>,
    pub created_at: DateTime<Utc>,
    /// To the minute.
    pub last_used_at: Option<DateTime<Utc>>,
    /// Of an API key that has an end.
    pub expires_at: Option<DateTime<Utc>>,
}

/// Why a live connection does not work just now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum Barrier {
    AccountSuspended,
    ClientSuspended,
    Paused,
}

pub async fn barrier(db: impl Db<'_>, id: ConnectionId) -> Result<Option<Barrier>> {
    let found = sqlx::query_scalar("select barrier from connection_barriers where id = $1").bind(id);
    found.fetch_optional(db).await.map(Option::flatten)
}

pub async fn create(tx: &mut Tx, new: NewConnection<'_>, actor: Actor) -> Result<ConnectionId> {
    let id = ConnectionId(Uuid::now_v7());
    let (client_id, resource) = new.oauth.unzip();
    sqlx::query(
        "insert into connections (id, customer_id, requester, scopes, client_id, resource, daily_limit_usd)
         values ($1, $2, $3, $4, $5, $6, $7)",
    )
    .bind(id)
    .bind(new.customer)
    .bind(Json(new.requester))
    .bind(new.scopes.to_vec())
    .bind(client_id)
    .bind(resource)
    .bind(new.daily_limit)
    .execute(&mut **tx)
    .await?;
    let detail =
        json!({ "connection": id, "scopes": new.scopes.to_vec(), "daily_limit_usd": new.daily_limit });
    audit::record(&mut **tx, Subject::Customer(new.customer), actor, "connection_created", detail).await?;
    notices::post(&mut **tx, &[Notice::key_made(new.customer, id, new.requester, new.scopes)]).await?;
    Ok(id)
}

/// What the customer asks for on the account page, or on X, is recorded under a connection that has no credential.
pub async fn without_credential(
    pool: &crate::Pool,
    customer: CustomerId,
    requester: &Requester,
) -> Result<ConnectionId> {
    sqlx::query("insert into connections (id, customer_id, requester, scopes) values ($1, $2, $3, '{}') on conflict do nothing")
        .bind(Uuid::now_v7())
        .bind(customer)
        .bind(Json(requester))
        .execute(pool)
        .await?;
    sqlx::query_scalar("select id from connections where customer_id = $1 and requester -> 'kind' = $2 and revoked_at is null")
        .bind(customer)
        .bind(Json(requester.kind))
        .fetch_one(pool)
        .await
}

pub async fn daily_limit(db: impl Db<'_>, id: ConnectionId) -> Result<Option<Limit>> {
    sqlx::query_scalar("select daily_limit_usd from connections where id = $1").bind(id).fetch_one(db).await
}

pub async fn note_used(db: impl Db<'_>, id: ConnectionId) -> Result<()> {
    sqlx::query("insert into connection_uses (connection_id) values ($1) on conflict (connection_id) do update set at = now()").bind(id).execute(db).await.map(drop)
}

/// Locks a live key or OAuth connection of that customer, and gives its own limit. `None` if there is no such one.
pub async fn lock_own(tx: &mut Tx, customer: CustomerId, id: ConnectionId) -> Result<Option<Option<Limit>>> {
    sqlx::query_scalar(
        "select daily_limit_usd from connections
         where id = $1 and customer_id = $2 and revoked_at is null and requester ->> 'kind' not in ('owner', 'mandates') for no key update",
    )
    .bind(id)
    .bind(customer)
    .fetch_optional(&mut **tx)
    .await
}

pub async fn set_daily_limit(
    tx: &mut Tx,
    customer: CustomerId,
    id: ConnectionId,
    limit: Option<Limit>,
) -> Result<()> {
    sqlx::query("update connections set daily_limit_usd = $2 where id = $1")
        .bind(id)
        .bind(limit)
        .execute(&mut **tx)
        .await?;
    let detail = json!({ "connection": id, "daily_limit_usd": limit });
    audit::record(&mut **tx, Subject::Customer(customer), Actor::Owner, "connection_limit_changed", detail)
        .await
}

/// Those that still have a credential.
pub async fn list_live(db: impl Db<'_>, customer: CustomerId) -> Result<Vec<Connection>> {
    sqlx::query_as(
        "select id, requester, scopes, daily_limit_usd, created_at, u.at as last_used_at,
             (select max(expires_at) from credentials where connection_id = id and kind = 'api_key') as expires_at
         from connections left join connection_uses u on u.connection_id = id
         where customer_id = $1 and revoked_at is null
         and exists (select from credentials where connection_id = id and coalesce(expires_at > now(), true)) order by id",
    )
    .bind(customer)
    .fetch_all(db)
    .await
}

/// Whoever an action may have been asked for by.
#[derive(sqlx::FromRow)]
pub struct Asker {
    pub id: ConnectionId,
    pub requester: Json<Requester>,
    pub created_at: DateTime<Utc>,
    pub is_revoked: bool,
}

/// The revoked and the expired too, the newest first.
pub async fn list_all(db: impl Db<'_>, customer: CustomerId) -> Result<Vec<Asker>> {
    let listing = sqlx::query_as(
        "select id, requester, created_at, revoked_at is not null as is_revoked from connections where customer_id = $1 order by id desc",
    );
    listing.bind(customer).fetch_all(db).await
}

/// Whether the connection is live and has no barrier. If so it stays so until the transaction ends, so a revocation or
/// a pause sees whatever the transaction queues. Take this before an action's lock, as they do.
pub async fn hold(tx: &mut Tx, id: ConnectionId) -> Result<bool> {
    sqlx::query("select from connections where id = $1 for share").bind(id).execute(&mut **tx).await?;
    // A statement of its own, to see a pause that was committed while the first one waited.
    sqlx::query_scalar("select exists (select from working_connections where id = $1)")
        .bind(id)
        .fetch_one(&mut **tx)
        .await
}

pub async fn note_client_signs(db: impl Db<'_>, id: ConnectionId) -> Result<()> {
    sqlx::query("update connections set client_signs = true where id = $1")
        .bind(id)
        .execute(db)
        .await
        .map(drop)
}

pub async fn are_paused(db: impl Db<'_>, customer: CustomerId) -> Result<bool> {
    sqlx::query_scalar("select clients_paused from customers where id = $1")
        .bind(customer)
        .fetch_one(db)
        .await
}

/// The owner's switch for every key and OAuth connection. Pausing cancels their unsigned actions.
/// Call it before taking the customer's lock.
pub async fn set_paused(tx: &mut Tx, customer: CustomerId, paused: bool) -> Result<()> {
    if paused {
        let machines: Vec<ConnectionId> = sqlx::query_scalar(
            "select id from connections where customer_id = $1 and revoked_at is null and requester ->> 'kind' <> 'owner'
             order by id for no key update",
        )
        .bind(customer)
        .fetch_all(&mut **tx)
        .await?;
        cancel_unsigned(tx, &machines, Actor::Owner).await?;
    }
    let setting = sqlx::query("update customers set clients_paused = $2 where id = $1");
    setting.bind(customer).bind(paused).execute(&mut **tx).await?;
    let event = if paused { "clients_paused" } else { "clients_resumed" };
    audit::record(&mut **tx, Subject::Customer(customer), Actor::Owner, event, json!({})).await
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Revocation {
    Asked,
    /// A token was used twice. That may be a thief, or only a slow client, so its mandates are held and not lost.
    Replayed,
    XUnlinked,
}

/// Ends the connection, and cancels its unsigned actions and the mandates that act under it. False if it was not live.
pub async fn revoke(tx: &mut Tx, id: ConnectionId, actor: Actor, reason: Revocation) -> Result<bool> {
    let customer: Option<CustomerId> =
        sqlx::query_scalar("update connections set revoked_at = now() where id = $1 and revoked_at is null returning customer_id")
            .bind(id)
            .fetch_optional(&mut **tx)
            .await?;
    let Some(customer) = customer else { return Ok(false) };
    let detail = json!({ "connection": id, "reason": reason });
    audit::record(&mut **tx, Subject::Customer(customer), actor, "connection_revoked", detail).await?;
    if reason != Revocation::Replayed {
        let because = (actor != Actor::Owner).then_some("The connection that made it was revoked.");
        let own = crate::mandates::acting_under(&mut **tx, id).await?;
        crate::mandates::cancel(tx, &own, because, actor).await?;
    }
    cancel_unsigned(tx, &[id], actor).await?;
    Ok(true)
}

async fn cancel_unsigned(tx: &mut Tx, connections: &[ConnectionId], actor: Actor) -> Result<()> {
    let unsigned = actions::unsigned_of(&mut **tx, connections).await?;
    actions::change_all(tx, &unsigned, Event::CalledOff { why: why::revoked(), actor }).await.map(drop)
}
