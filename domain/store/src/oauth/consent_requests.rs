//! Authorisation requests that wait for the customer's answer.

use std::time::Duration;

use countersign_rules::scope::{Scope, Scopes};
use sqlx::{FromRow, Row, postgres::PgRow};

use super::device_requests;
use crate::{Db, Pool, Result, micros, secret::SecretHash};

#[derive(Clone, Debug, FromRow)]
pub struct ConsentRequest<To = Recipient> {
    pub client_id: String,
    #[sqlx(try_from = "Vec<Scope>")]
    pub scopes: Scopes,
    pub resource: String,
    #[sqlx(flatten)]
    pub recipient: To,
}

/// Where the answer goes.
#[derive(Clone, Debug)]
pub enum Recipient {
    Callback(Callback),
    /// The machine that polls with this device code.
    Device(SecretHash),
}

#[derive(Clone, Debug, FromRow)]
pub struct Callback {
    pub redirect_uri: String,
    pub state: Option<String>,
    pub code_challenge: String,
}

impl FromRow<'_, PgRow> for Recipient {
    fn from_row(row: &PgRow) -> Result<Self> {
        match row.try_get("device_code_hash")? {
            Some(device_code) => Ok(Self::Device(device_code)),
            None => Callback::from_row(row).map(Self::Callback),
        }
    }
}

pub async fn insert(
    db: impl Db<'_>,
    hash: &SecretHash,
    request: &ConsentRequest<Callback>,
    lifetime: Duration,
) -> Result<()> {
    sqlx::query(
        "insert into consent_requests (request_hash, client_id, redirect_uri, state, code_challenge, scopes, resource, expires_at)
         values ($1, $2, $3, $4, $5, $6, $7, now() + $8)",
    )
    .bind(hash)
    .bind(&request.client_id)
    .bind(&request.recipient.redirect_uri)
    .bind(&request.recipient.state)
    .bind(&request.recipient.code_challenge)
    .bind(request.scopes.to_vec())
    .bind(&request.resource)
    .bind(micros(lifetime))
    .execute(db)
    .await
    .map(drop)
}

/// False if no machine waits under that code. A code may be entered again, as in a browser that has the wallet.
pub async fn insert_for_device(db: impl Db<'_>, hash: &SecretHash, user_code: &SecretHash) -> Result<bool> {
    let inserting = sqlx::query(
        "insert into consent_requests (request_hash, device_code_hash, client_id, scopes, resource, expires_at)
         select $1, device_code_hash, client_id, scopes, resource, expires_at
         from device_requests where user_code_hash = $2 and is_allowed is null and expires_at > now()",
    );
    Ok(inserting.bind(hash).bind(user_code).execute(db).await?.rows_affected() == 1)
}

pub async fn find(db: impl Db<'_>, hash: &SecretHash) -> Result<Option<ConsentRequest>> {
    sqlx::query_as(
        "select c.client_id, redirect_uri, state, code_challenge, device_code_hash, c.scopes, c.resource
         from consent_requests c left join device_requests d using (device_code_hash)
         where request_hash = $1 and c.expires_at > now() and d.is_allowed is null",
    )
    .bind(hash)
    .fetch_optional(db)
    .await
}

/// A request can be answered once.
pub async fn take(db: impl Db<'_>, hash: &SecretHash) -> Result<Option<ConsentRequest>> {
    sqlx::query_as(
        "delete from consent_requests where request_hash = $1 and expires_at > now()
         returning client_id, redirect_uri, state, code_challenge, device_code_hash, scopes, resource",
    )
    .bind(hash)
    .fetch_optional(db)
    .await
}

/// Those of machines that poll, too.
pub async fn prune(pool: &Pool) -> Result<()> {
    sqlx::query("delete from consent_requests where expires_at < now()").execute(pool).await?;
    device_requests::prune(pool).await
}
