//! Requests to connect from a machine with no browser, which polls for the customer's answer.

use std::time::Duration;

use countersign_rules::scope::Scopes;

use crate::{Db, Result, micros, secret::SecretHash};

pub struct NewDeviceRequest<'a> {
    pub device_code: SecretHash,
    pub user_code: SecretHash,
    pub client_id: &'a str,
    pub scopes: Scopes,
    pub resource: &'a str,
    pub poll_interval: Duration,
    pub lifetime: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum Standing {
    Pending,
    /// Pending, and asked after before its interval had passed.
    TooSoon,
    Allowed,
    Denied,
    Expired,
}

pub async fn insert(db: impl Db<'_>, new: NewDeviceRequest<'_>) -> Result<()> {
    sqlx::query(
        "insert into device_requests (device_code_hash, user_code_hash, client_id, scopes, resource, poll_interval, expires_at)
         values ($1, $2, $3, $4, $5, $6, now() + $7)",
    )
    .bind(new.device_code)
    .bind(new.user_code)
    .bind(new.client_id)
    .bind(new.scopes.to_vec())
    .bind(new.resource)
    .bind(micros(new.poll_interval))
    .bind(micros(new.lifetime))
    .execute(db)
    .await
    .map(drop)
}

/// Notes a poll. One that comes too soon adds 5 seconds to the interval, as the client must too (RFC 8628, 3.5).
/// A second is forgiven, since the network can bring two punctual polls closer together.
pub async fn poll(db: impl Db<'_>, device_code: &SecretHash, client_id: &str) -> Result<Option<Standing>> {
    sqlx::query_scalar(
        "with polled as (
             select device_code_hash, case
                 when not is_allowed then 'denied'
                 when expires_at <= now() then 'expired'
                 when is_allowed then 'allowed'
                 when polled_at + poll_interval - interval '1 second' > now() then 'too_soon'
                 else 'pending' end as standing
             from device_requests where device_code_hash = $1 and client_id = $2 for no key update
         )
         update device_requests d
         set polled_at = now(), poll_interval = poll_interval + interval '5 seconds' * (standing = 'too_soon')::int
         from polled where d.device_code_hash = polled.device_code_hash returning standing",
    )
    .bind(device_code)
    .bind(client_id)
    .fetch_optional(db)
    .await
}

/// False if it has expired or was answered before. The machine then has `collect_within` to come for the answer.
pub async fn answer(
    db: impl Db<'_>,
    device_code: &SecretHash,
    is_allowed: bool,
    collect_within: Duration,
) -> Result<bool> {
    let answering = sqlx::query(
        "update device_requests set is_allowed = $2, expires_at = now() + $3
         where device_code_hash = $1 and is_allowed is null and expires_at > now()",
    );
    let done = answering.bind(device_code).bind(is_allowed).bind(micros(collect_within)).execute(db).await?;
    Ok(done.rows_affected() == 1)
}

pub async fn delete(db: impl Db<'_>, device_code: &SecretHash) -> Result<()> {
    sqlx::query("delete from device_requests where device_code_hash = $1")
        .bind(device_code)
        .execute(db)
        .await
        .map(drop)
}

/// One that has expired stays for an hour, so that a late poll is told what became of it.
pub(super) async fn prune(db: impl Db<'_>) -> Result<()> {
    sqlx::query("delete from device_requests where expires_at < now() - interval '1 hour'")
        .execute(db)
        .await
        .map(drop)
}
