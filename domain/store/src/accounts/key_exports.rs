//! Exports of embedded wallets' keys, from the owner's signature until the browser has the key.

use chrono::{DateTime, Utc};
use countersign_rules::{
    address::Address,
    ids::CustomerId,
    key_export::{KEPT, LAST_CALL, WAIT},
};
use rustls::crypto::{
    aws_lc_rs::hpke::DH_KEM_P256_HKDF_SHA256_AES_256 as SUITE,
    hpke::{EncapsulatedSecret, Hpke, HpkePublicKey},
};

use crate::{Db, Result, Tx};

/// The pages give the same to open it.
const PURPOSE: &[u8] = b"countersign key export v1";

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct KeyExport {
    pub customer_id: CustomerId,
    pub wallet: Address,
    pub browser_key: Vec<u8>,
    pub message: String,
    pub signature: Vec<u8>,
    pub due_at: DateTime<Utc>,
    pub sealed: Option<Vec<u8>>,
    pub sealed_at: Option<DateTime<Utc>>,
}

/// HPKE (RFC 9180): the encapsulated key, and then the ciphertext. `None` if `browser_key` is no point of P-256.
pub fn seal(browser_key: &[u8], wallet: Address, secret: &[u8]) -> Option<Vec<u8>> {
    let (EncapsulatedSecret(encapsulated), ciphertext) =
        SUITE.seal(PURPOSE, wallet.0.as_slice(), secret, &HpkePublicKey(browser_key.to_vec())).ok()?;
    Some([encapsulated, ciphertext].concat())
}

/// It takes the place of any earlier one, and the wait begins again.
pub async fn request(
    tx: &mut Tx,
    customer: CustomerId,
    wallet: Address,
    browser_key: &[u8],
    (message, signature): (&str, &[u8]),
) -> Result<KeyExport> {
    remove(&mut **tx, customer).await?;
    let adding = sqlx::query_as(
        "insert into key_exports (customer_id, wallet, browser_key, message, signature, due_at)
         values ($1, $2, $3, $4, $5, now() + $6) returning *",
    );
    adding
        .bind(customer)
        .bind(wallet)
        .bind(browser_key)
        .bind(message)
        .bind(signature)
        .bind(WAIT)
        .fetch_one(&mut **tx)
        .await
}

pub async fn of(db: impl Db<'_>, customer: CustomerId) -> Result<Option<KeyExport>> {
    sqlx::query_as("select * from key_exports where customer_id = $1").bind(customer).fetch_optional(db).await
}

pub async fn remove(db: impl Db<'_>, customer: CustomerId) -> Result<Option<KeyExport>> {
    sqlx::query_as("delete from key_exports where customer_id = $1 returning *")
        .bind(customer)
        .fetch_optional(db)
        .await
}

/// Those whose owners are to be told that the wait is nearly over. They then have the whole of the last call, even if
/// no worker was running when it was due.
pub async fn take_reminders(tx: &mut Tx) -> Result<Vec<KeyExport>> {
    let taking = sqlx::query_as(
        "update key_exports set is_reminded = true, due_at = now() + $1 where not is_reminded and due_at <= now() + $1 returning *",
    );
    taking.bind(LAST_CALL).fetch_all(&mut **tx).await
}

/// They cannot be cancelled until the transaction ends.
pub async fn lock_due(tx: &mut Tx) -> Result<Vec<KeyExport>> {
    sqlx::query_as("select * from key_exports where is_reminded and due_at <= now() and sealed is null limit 100 for update skip locked")
        .fetch_all(&mut **tx)
        .await
}

pub async fn complete(tx: &mut Tx, export: &KeyExport, sealed: &[u8]) -> Result<()> {
    let completing = sqlx::query(
        "with done as (update key_exports set sealed = $3, sealed_at = now() where customer_id = $1)
         update wallets set exported_at = coalesce(exported_at, now()) where customer_id = $1 and address = $2",
    );
    completing.bind(export.customer_id).bind(export.wallet).bind(sealed).execute(&mut **tx).await.map(drop)
}

pub async fn prune(db: impl Db<'_>) -> Result<()> {
    sqlx::query("delete from key_exports where sealed_at < now() - $1").bind(KEPT).execute(db).await.map(drop)
}
