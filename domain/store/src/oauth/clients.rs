//! Clients that registered themselves, and copies of the metadata documents that others publish.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    Db, Json, Pool, Result, micros,
    operating::audit::{self, Subject},
    secret::SecretHash,
};
use countersign_rules::origin::Actor;

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Client {
    pub id: String,
    pub name: String,
    pub host: Option<String>,
    pub redirect_uris: Vec<String>,
    pub secret_hash: Option<SecretHash>,
    pub keys: Option<Json<Keys>>,
    /// It offers no way to authenticate but a signed assertion.
    pub must_sign: bool,
    pub may_refresh: bool,
    pub may_use_device_grant: bool,
    /// A fetched document that is due to be fetched again.
    pub is_stale: bool,
}

/// A JSON Web Key Set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Keys {
    Listed(Value),
    At(String),
}

/// With `fresh_for`, it is a fetched document. That never replaces a pinned one.
pub async fn save(db: impl Db<'_>, client: &Client, fresh_for: Option<Duration>) -> Result<()> {
    sqlx::query(
        "insert into oauth_clients (id, name, host, redirect_uris, secret_hash, keys, must_sign, may_refresh, fresh_until,
                                    may_use_device_grant)
         values ($1, $2, $3, $4, $5, $6, $7, $8, now() + $9, $10)
         on conflict (id) do update
         set name = $2, redirect_uris = $4, keys = $6, must_sign = $7, may_refresh = $8, fresh_until = now() + $9,
             may_use_device_grant = $10
         where $9 is null or not oauth_clients.is_pinned",
    )
    .bind(&client.id)
    .bind(&client.name)
    .bind(&client.host)
    .bind(&client.redirect_uris)
    .bind(&client.secret_hash)
    .bind(&client.keys)
    .bind(client.must_sign)
    .bind(client.may_refresh)
    .bind(fresh_for.map(micros))
    .bind(client.may_use_device_grant)
    .execute(db)
    .await
    .map(drop)
}

pub async fn pin(pool: &Pool, client: &Client) -> Result<()> {
    let mut tx = pool.begin().await?;
    save(&mut *tx, client, None).await?;
    sqlx::query("update oauth_clients set is_pinned = true where id = $1")
        .bind(&client.id)
        .execute(&mut *tx)
        .await?;
    let detail = json!({ "client": client.id, "redirect_uris": client.redirect_uris });
    audit::record(&mut *tx, Subject::Server, Actor::Operator, "client_pinned", detail).await?;
    tx.commit().await
}

/// False if it was not pinned. Its connections go on, and the next new one fetches the document.
pub async fn unpin(pool: &Pool, id: &str) -> Result<bool> {
    let mut tx = pool.begin().await?;
    let unpinning =
        "update oauth_clients set is_pinned = false, fresh_until = now() where id = $1 and is_pinned";
    if sqlx::query(unpinning).bind(id).execute(&mut *tx).await?.rows_affected() == 0 {
        return Ok(false);
    }
    audit::record(&mut *tx, Subject::Server, Actor::Operator, "client_unpinned", json!({ "client": id }))
        .await?;
    tx.commit().await.map(|()| true)
}

pub async fn pinned(db: impl Db<'_>) -> Result<Vec<String>> {
    sqlx::query_scalar("select id from oauth_clients where is_pinned order by id").fetch_all(db).await
}

pub async fn find(db: impl Db<'_>, id: &str) -> Result<Option<Client>> {
    sqlx::query_as(
        "select id, name, host, redirect_uris, secret_hash, keys, must_sign, may_refresh, may_use_device_grant,
                coalesce(fresh_until <= now(), false) as is_stale
         from oauth_clients where id = $1",
    )
    .bind(id)
    .fetch_optional(db)
    .await
}

pub async fn has_been_connected(db: impl Db<'_>, id: &str) -> Result<bool> {
    sqlx::query_scalar("select exists (select from connections where client_id = $1)")
        .bind(id)
        .fetch_one(db)
        .await
}

/// False if the client has used an assertion with that id before.
pub async fn use_assertion(db: impl Db<'_>, client: &str, id: &str, remember_for: Duration) -> Result<bool> {
    let using = sqlx::query(
        "insert into used_assertions (client_id, id_hash, expires_at) values ($1, $2, now() + $3) on conflict do nothing",
    );
    Ok(using
        .bind(client)
        .bind(SecretHash::of(id))
        .bind(micros(remember_for))
        .execute(db)
        .await?
        .rows_affected()
        == 1)
}

/// Anyone can register, so a client that no customer has connected does not stay.
pub async fn prune(pool: &Pool) -> Result<()> {
    sqlx::query("delete from used_assertions where expires_at < now()").execute(pool).await?;
    sqlx::query(
        "delete from oauth_clients where coalesce(fresh_until, created_at) < now() - interval '7 days'
         and not is_pinned and suspended_because is null
         and not exists (select from connections where client_id = oauth_clients.id)
         and not exists (select from consent_requests where client_id = oauth_clients.id)
         and not exists (select from device_requests where client_id = oauth_clients.id)",
    )
    .execute(pool)
    .await
    .map(drop)
}
