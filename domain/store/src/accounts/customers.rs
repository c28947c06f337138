//! Customers and their linked wallets.

use chrono::{DateTime, Utc};
use countersign_rules::{
    address::Address, asset::ChainKey, custody::Custody, ids::CustomerId, origin::Actor,
    preferences::Preferences,
};
use serde_json::json;
use uuid::Uuid;

use crate::{
    Db, Json, Pool, Result, Tx,
    operating::audit::{self, Subject},
};

#[derive(Clone, Debug, serde::Deserialize, sqlx::FromRow)]
pub struct Wallet {
    pub address: Address,
    /// Set for a contract wallet, which counts only on that chain.
    pub chain: Option<ChainKey>,
    pub is_canonical: bool,
    pub custody: Custody,
    /// Privy vouched for it: one that Privy keeps, or one that the user linked there.
    pub is_from_privy: bool,
    /// Set while the server may ask Privy to sign with it.
    pub privy_wallet_id: Option<String>,
    pub linked_at: DateTime<Utc>,
    /// It acts for this wallet under the owner's grants.
    pub spender: Option<Address>,
    /// In force, on any chain.
    pub has_grants: bool,
    /// The owner has this embedded wallet's key too.
    pub is_exported: bool,
}

macro_rules! wallet_columns {
    () => {
        "address, chain, is_canonical, privy_kind is not null as is_from_privy, privy_wallet_id, linked_at,
         (select k.address from sealed_keys k where k.customer_id = wallets.customer_id and k.spends_for = wallets.address) as spender,
         exists (select from grants g where g.customer_id = wallets.customer_id and g.wallet = wallets.address and g.idle_since is null) as has_grants,
         exported_at is not null as is_exported,
         case when is_embedded then 'embedded' when privy_kind = 'embedded' then 'privy' else 'external' end as custody"
    };
}
pub(crate) use wallet_columns;

impl Wallet {
    pub fn custody_of_actions(&self) -> Custody {
        match self.custody {
            // Without the owner's leave to ask Privy, only the owner can sign.
            Custody::Privy if self.privy_wallet_id.is_none() => Custody::External,
            Custody::External if self.has_grants => Custody::Permitted,
            custody => custody,
        }
    }

    /// The server can act for it with nobody there, if the settings allow.
    pub fn has_server_signer(&self) -> bool {
        self.custody_of_actions().is_signed_here() && !self.is_exported
    }

    pub fn counts_on(&self, chain: &ChainKey) -> bool {
        self.chain.as_ref().is_none_or(|own| own == chain)
    }
}

/// The customer who owns the wallet; a new one if nobody does.
pub async fn find_or_create(pool: &Pool, address: Address, chain: Option<&ChainKey>) -> Result<CustomerId> {
    // The wallet's unique index decides a race, and the customer row is made only for the winner.
    sqlx::query(
        "with wallet as (
             insert into wallets (customer_id, address, chain, is_canonical) values ($1, $2, $3, true)
             on conflict (address, chain) do nothing returning customer_id
         )
         insert into customers (id) select customer_id from wallet",
    )
    .bind(Uuid::now_v7())
    .bind(address)
    .bind(chain)
    .execute(pool)
    .await?;
    find(pool, address, chain).await?.ok_or(sqlx::Error::RowNotFound)
}

pub async fn find(db: impl Db<'_>, address: Address, chain: Option<&ChainKey>) -> Result<Option<CustomerId>> {
    sqlx::query_scalar("select customer_id from wallets where address = $1 and chain is not distinct from $2")
        .bind(address)
        .bind(chain)
        .fetch_optional(db)
        .await
}

/// The canonical wallet comes first.
pub async fn wallets(db: impl Db<'_>, customer: CustomerId) -> Result<Vec<Wallet>> {
    sqlx::query_as(concat!(
        "select ",
        wallet_columns!(),
        " from wallets where customer_id = $1 order by is_canonical desc, linked_at"
    ))
    .bind(customer)
    .fetch_all(db)
    .await
}

/// The account's wallets that its owner holds the key of, oldest first.
pub async fn plain_wallets(db: impl Db<'_>, customer: CustomerId) -> Result<Vec<Address>> {
    sqlx::query_scalar(
        "select address from wallets where customer_id = $1 and not is_embedded and chain is null
         order by linked_at, privy_kind is not distinct from 'external', address",
    )
    .bind(customer)
    .fetch_all(db)
    .await
}

pub async fn preferences(db: impl Db<'_>, customer: CustomerId) -> Result<Preferences> {
    let stored: Json<Preferences> = sqlx::query_scalar("select preferences from customers where id = $1")
        .bind(customer)
        .fetch_one(db)
        .await?;
    Ok(stored.0)
}

/// With the username of the customer's X account, if one is linked.
pub async fn profile(db: impl Db<'_>, customer: CustomerId) -> Result<(Preferences, Option<String>)> {
    let (stored, x_username): (Json<Preferences>, _) =
        sqlx::query_as("select preferences, username from customers c left join x_accounts x on x.customer_id = c.id where c.id = $1")
            .bind(customer)
            .fetch_one(db)
            .await?;
    Ok((stored.0, x_username))
}

/// Until the transaction ends, nobody else changes the customer's settings, address book or budget.
pub async fn lock(tx: &mut Tx, customer: CustomerId) -> Result<Preferences> {
    let locking = sqlx::query_scalar("select preferences from customers where id = $1 for no key update");
    let stored: Json<Preferences> = locking.bind(customer).fetch_one(&mut **tx).await?;
    Ok(stored.0)
}

pub async fn set_preferences(
    tx: &mut Tx,
    customer: CustomerId,
    from: Preferences,
    to: Preferences,
    actor: Actor,
) -> Result<()> {
    sqlx::query(
        "update customers set preferences = $2,
             client_dry_run_since = case when $4 then clock_timestamp() when $3 then client_dry_run_since end where id = $1",
    )
        .bind(customer)
        .bind(Json(to))
        .bind(to.dry_run)
        .bind(to.dry_run && !from.dry_run && matches!(actor, Actor::Client(_)))
        .execute(&mut **tx)
        .await?;
    audit::record(
        &mut **tx,
        Subject::Customer(customer),
        actor,
        "preferences_changed",
        json!({ "from": from, "to": to }),
    )
    .await
}

/// Fails unless the wallet is the customer's.
pub async fn set_canonical(tx: &mut Tx, customer: CustomerId, wallet: Address, actor: Actor) -> Result<()> {
    sqlx::query("update wallets set is_canonical = false where customer_id = $1")
        .bind(customer)
        .execute(&mut **tx)
        .await?;
    let choosing = sqlx::query(
        "update wallets set is_canonical = true where customer_id = $1 and address = $2 returning address",
    );
    choosing.bind(customer).bind(wallet).fetch_one(&mut **tx).await?;
    audit::record(
        &mut **tx,
        Subject::Customer(customer),
        actor,
        "canonical_wallet_changed",
        json!({ "wallet": wallet }),
    )
    .await
}

/// False if the wallet has an account already. `privy` is who has its key, if Privy vouches for it.
pub async fn link(
    tx: &mut Tx,
    customer: CustomerId,
    wallet: Address,
    privy: Option<Custody>,
) -> Result<bool> {
    link_as(tx, customer, wallet, privy, Actor::Owner).await
}

/// As [`link`], on somebody else's word than the owner's.
pub async fn link_as(
    tx: &mut Tx,
    customer: CustomerId,
    wallet: Address,
    privy: Option<Custody>,
    actor: Actor,
) -> Result<bool> {
    let privy_kind = privy.map(|custody| if custody == Custody::Privy { "embedded" } else { "external" });
    let linking = sqlx::query(
        "insert into wallets (customer_id, address, is_canonical, privy_kind)
         select $1, $2, not exists (select from wallets where customer_id = $1), $3
         where not exists (select from wallets where customer_id = $1 and address = $2) on conflict (address, chain) do nothing",
    );
    if linking.bind(customer).bind(wallet).bind(privy_kind).execute(&mut **tx).await?.rows_affected() == 0 {
        return Ok(false);
    }
    let detail = json!({ "wallet": wallet, "via_privy": privy.is_some() });
    audit::record(&mut **tx, Subject::Customer(customer), actor, "wallet_linked", detail).await.map(|()| true)
}

/// Ends its sign-ins too. If it was the canonical wallet, `successor` becomes that. Never the embedded wallet.
/// [`super::withdrawals::cancel_to`] goes with it.
pub async fn unlink(
    tx: &mut Tx,
    customer: CustomerId,
    wallet: Address,
    successor: Address,
    actor: Actor,
) -> Result<()> {
    let was_canonical = sqlx::query_scalar(
        "with closed as (delete from sessions where customer_id = $1 and wallet = $2),
              forgotten as (delete from grants where customer_id = $1 and wallet = $2)
         delete from wallets where customer_id = $1 and address = $2 and not is_embedded returning is_canonical",
    );
    if was_canonical.bind(customer).bind(wallet).fetch_one(&mut **tx).await? {
        set_canonical(tx, customer, successor, actor).await?;
    }
    // A restore links it again, and then only the log knows.
    tracing::info!(%wallet, %successor, %customer, "a wallet was unlinked");
    audit::record(
        &mut **tx,
        Subject::Customer(customer),
        actor,
        "wallet_unlinked",
        json!({ "wallet": wallet }),
    )
    .await
}

/// Whoever has linked it, as a plain wallet or else as a contract on any chain.
pub async fn find_any(db: impl Db<'_>, address: Address) -> Result<Option<CustomerId>> {
    sqlx::query_scalar(
        "select customer_id from wallets where address = $1 order by chain nulls first limit 1",
    )
    .bind(address)
    .fetch_optional(db)
    .await
}

/// For a wallet that was unlinked from an account which a restored backup lacks. It counts in [`times_unlinked`].
pub async fn note_unlinked(db: impl Db<'_>, wallet: Address, actor: Actor) -> Result<()> {
    audit::record(db, Subject::Server, actor, "wallet_unlinked", json!({ "wallet": wallet })).await
}

pub async fn times_unlinked(db: impl Db<'_>, wallet: Address) -> Result<u32> {
    let counting = sqlx::query_scalar(
        "select count(*)::integer from audit_events where event = 'wallet_unlinked' and detail ->> 'wallet' = $1",
    );
    counting.bind(wallet).fetch_one(db).await.map(i32::unsigned_abs)
}
