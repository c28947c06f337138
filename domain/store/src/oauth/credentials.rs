//! API keys, authorisation codes, device codes, access tokens and refresh tokens, by hash.

use std::time::Duration;

use chrono::{DateTime, Utc};
use countersign_rules::{
    ids::{ConnectionId, CustomerId},
    origin::Actor,
    requester::Requester,
    scope::{Scope, Scopes},
};

use crate::{
    Db, Pool, Result, Tx,
    accounts::connections::{self, Barrier, NewConnection},
    micros,
    secret::{Secret, SecretHash},
};

/// Clients refresh from several requests at once, so a used refresh token is answered again for this long.
pub const REPLAY_WINDOW: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum Kind {
    ApiKey,
    Code,
    /// Stored once the customer has allowed its request.
    DeviceCode,
    Access,
    Refresh,
}

impl Kind {
    pub fn prefix(self) -> &'static str {
        match self {
            Self::ApiKey => "cs_key_",
            Self::Code => "cs_code_",
            Self::DeviceCode => "cs_device_",
            Self::Access => "cs_at_",
            Self::Refresh => "cs_rt_",
        }
    }
}

pub struct NewCredential<'a> {
    pub kind: Kind,
    pub connection: ConnectionId,
    pub scopes: Scopes,
    pub lifetime: Option<Duration>,
    /// For a code: the redirect URI and the PKCE challenge that it is bound to.
    pub binding: Option<(&'a str, &'a str)>,
}

/// An unexpired credential of a live connection.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Credential {
    pub kind: Kind,
    pub connection_id: ConnectionId,
    pub customer_id: CustomerId,
    #[sqlx(try_from = "Vec<Scope>")]
    pub scopes: Scopes,
    pub client_id: Option<String>,
    pub resource: Option<String>,
    pub client_signs: bool,
    pub barrier: Option<Barrier>,
    /// A use of its connection was recorded within the last minute.
    pub is_use_noted: bool,
    pub redirect_uri: Option<String>,
    pub code_challenge: Option<String>,
    pub expires_at: Option<DateTime<Utc>>,
    pub is_used: bool,
    /// Present while the replay window is open.
    pub successor_salt: Option<Vec<u8>>,
}

macro_rules! select_credential {
    ($rest:literal) => {
        concat!(
            "select c.kind, c.connection_id, n.customer_id, c.scopes, n.client_id, n.resource, n.client_signs,
                    b.barrier, c.redirect_uri,
                    exists (select from connection_uses where connection_id = n.id and at > now() - interval '1 minute') as is_use_noted,
                    c.code_challenge, c.expires_at, c.used_at is not null as is_used,
                    case when c.used_at > now() - $2 then c.successor_salt end as successor_salt
             from credentials c join connections n on n.id = c.connection_id join connection_barriers b on b.id = n.id
             where c.secret_hash = $1 and n.revoked_at is null and coalesce(c.expires_at > now(), true) ",
            $rest
        )
    };
}

pub async fn insert(db: impl Db<'_>, hash: &SecretHash, new: NewCredential<'_>) -> Result<()> {
    let (redirect_uri, code_challenge) = new.binding.unzip();
    sqlx::query(
        "insert into credentials (secret_hash, connection_id, kind, scopes, expires_at, redirect_uri, code_challenge)
         values ($1, $2, $3, $4, now() + $5, $6, $7)",
    )
    .bind(hash)
    .bind(new.connection)
    .bind(new.kind)
    .bind(new.scopes.to_vec())
    .bind(new.lifetime.map(micros))
    .bind(redirect_uri)
    .bind(code_challenge)
    .execute(db)
    .await
    .map(drop)
}

pub struct NewKey<'a> {
    pub customer: CustomerId,
    pub name: &'a str,
    pub scopes: Scopes,
    pub lifetime: Option<Duration>,
}

/// Makes `key` an API key of the customer, with a connection of its own.
pub async fn issue_key(tx: &mut Tx, key: &Secret, new: NewKey<'_>, actor: Actor) -> Result<ConnectionId> {
    let NewKey { customer, name, scopes, lifetime } = new;
    let new = NewConnection {
        customer,
        requester: &Requester::api_key(name),
        scopes,
        oauth: None,
        daily_limit: None,
    };
    let connection = connections::create(tx, new, actor).await?;
    insert(
        &mut **tx,
        &key.hash(),
        NewCredential { kind: Kind::ApiKey, connection, scopes, lifetime, binding: None },
    )
    .await?;
    Ok(connection)
}

/// On the operator's word, and with no end.
pub async fn add_api_key(
    pool: &Pool,
    key: &Secret,
    customer: CustomerId,
    name: &str,
    scopes: Scopes,
) -> Result<ConnectionId> {
    let mut tx = pool.begin().await?;
    let connection =
        issue_key(&mut tx, key, NewKey { customer, name, scopes, lifetime: None }, Actor::Operator).await?;
    tx.commit().await?;
    Ok(connection)
}

pub async fn find(db: impl Db<'_>, hash: &SecretHash) -> Result<Option<Credential>> {
    sqlx::query_as(select_credential!("")).bind(hash).bind(REPLAY_WINDOW).fetch_optional(db).await
}

/// Whatever became of it.
pub async fn exists(db: impl Db<'_>, hash: &SecretHash) -> Result<bool> {
    sqlx::query_scalar("select exists (select from credentials where secret_hash = $1)")
        .bind(hash)
        .fetch_one(db)
        .await
}

/// Makes simultaneous uses of one code or refresh token take turns.
pub async fn lock(tx: &mut Tx, hash: &SecretHash) -> Result<Option<Credential>> {
    sqlx::query_as(select_credential!("for update of c"))
        .bind(hash)
        .bind(REPLAY_WINDOW)
        .fetch_optional(&mut **tx)
        .await
}

/// A used credential is kept for `remember_for`, so that a replay is recognised as one.
pub async fn mark_used(
    db: impl Db<'_>,
    hash: &SecretHash,
    successor_salt: Option<&[u8]>,
    remember_for: Duration,
) -> Result<()> {
    sqlx::query("update credentials set used_at = now(), successor_salt = $2, expires_at = now() + $3 where secret_hash = $1")
        .bind(hash)
        .bind(successor_salt)
        .bind(micros(remember_for))
        .execute(db)
        .await
        .map(drop)
}

pub async fn prune(pool: &Pool) -> Result<()> {
    sqlx::query("update credentials set successor_salt = null where successor_salt is not null and used_at < now() - $1")
        .bind(REPLAY_WINDOW)
        .execute(pool)
        .await?;
    sqlx::query("delete from credentials where expires_at < now()").execute(pool).await.map(drop)
}
