//! The keys of embedded wallets and of spenders, as ciphertext. Only the worker can open one.

use countersign_rules::{address::Address, ids::CustomerId, origin::Actor};
use serde_json::json;

use crate::{
    Db, Result, Tx,
    operating::audit::{self, Subject},
};

#[derive(Clone, Debug, serde::Deserialize, sqlx::FromRow)]
pub struct SealedKey {
    pub address: Address,
    pub customer_id: CustomerId,
    pub key_id: String,
    #[serde(deserialize_with = "alloy_primitives::hex::deserialize")]
    pub sealed: Vec<u8>,
}

/// Stores the key and links its wallet.
pub async fn insert(tx: &mut Tx, key: &SealedKey) -> Result<()> {
    sqlx::query(
        "with stored as (insert into sealed_keys (address, customer_id, key_id, sealed) values ($1, $2, $3, $4))
         insert into wallets (customer_id, address, is_canonical, is_embedded) values ($2, $1, false, true)",
    )
    .bind(key.address)
    .bind(key.customer_id)
    .bind(&key.key_id)
    .bind(&key.sealed)
    .execute(&mut **tx)
    .await?;
    audit::record(
        &mut **tx,
        Subject::Customer(key.customer_id),
        Actor::Worker,
        "wallet_created",
        json!({ "wallet": key.address }),
    )
    .await
}

pub async fn insert_spender(tx: &mut Tx, key: &SealedKey, wallet: Address) -> Result<()> {
    let storing = sqlx::query(
        "insert into sealed_keys (address, customer_id, key_id, sealed, spends_for) values ($1, $2, $3, $4, $5)",
    );
    storing
        .bind(key.address)
        .bind(key.customer_id)
        .bind(&key.key_id)
        .bind(&key.sealed)
        .bind(wallet)
        .execute(&mut **tx)
        .await?;
    let detail = json!({ "wallet": wallet, "spender": key.address });
    audit::record(&mut **tx, Subject::Customer(key.customer_id), Actor::Worker, "spender_created", detail)
        .await
}

/// The embedded wallet's.
pub async fn of(db: impl Db<'_>, customer: CustomerId) -> Result<Option<SealedKey>> {
    sqlx::query_as("select address, customer_id, key_id, sealed from sealed_keys where customer_id = $1 and spends_for is null")
        .bind(customer)
        .fetch_optional(db)
        .await
}

pub async fn at(db: impl Db<'_>, address: Address) -> Result<Option<SealedKey>> {
    sqlx::query_as("select address, customer_id, key_id, sealed from sealed_keys where address = $1")
        .bind(address)
        .fetch_optional(db)
        .await
}

/// A batch of those sealed under any other key.
pub async fn not_under(db: impl Db<'_>, key_id: &str) -> Result<Vec<SealedKey>> {
    sqlx::query_as(
        "select address, customer_id, key_id, sealed from sealed_keys where key_id <> $1 limit 500",
    )
    .bind(key_id)
    .fetch_all(db)
    .await
}

pub async fn key_ids(db: impl Db<'_>) -> Result<Vec<String>> {
    sqlx::query_scalar("select distinct key_id from sealed_keys").fetch_all(db).await
}

pub async fn reseal(db: impl Db<'_>, key: &SealedKey) -> Result<()> {
    let resealing = sqlx::query("update sealed_keys set key_id = $2, sealed = $3 where address = $1");
    resealing.bind(key.address).bind(&key.key_id).bind(&key.sealed).execute(db).await.map(drop)
}

pub async fn exists(db: impl Db<'_>, wallet: Address) -> Result<bool> {
    sqlx::query_scalar("select exists (select from sealed_keys where address = $1)")
        .bind(wallet)
        .fetch_one(db)
        .await
}

/// The database's share in every new wallet's key.
pub async fn seed(db: impl Db<'_>) -> Result<Vec<u8>> {
    sqlx::query_scalar("select seed from wallet_seed").fetch_one(db).await
}
