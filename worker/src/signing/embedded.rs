//! Makes a customer's embedded wallet, and finds it again after a restore.
//!
//! Its key is computed from the operator's key, the database's seed and the account's oldest wallet. So a backup and
//! the operator's key together give back a wallet that the backup never saw, and give it only to that owner.

use alloy::signers::local::PrivateKeySigner;
use countersign_market::Market;
use countersign_providers::tokens::probe::Probe;
use countersign_rules::{
    address::Address,
    ids::CustomerId,
    refusal::{ErrorCode, Refusal},
};
use countersign_store::{
    Pool, Tx,
    accounts::{customers, sealed_keys},
};

use super::keyring::{Keyring, OperatorKey, Role};

/// How many accounts one wallet may have been in, one after another.
const MOST_ACCOUNTS_SEARCHED: u32 = 100;

impl Keyring {
    /// Makes the customer's embedded wallet, unless there is one.
    pub async fn create_wallet(&self, tx: &mut Tx, customer: CustomerId) -> Result<Address, Refusal> {
        customers::lock(tx, customer).await?;
        if let Some(existing) = sealed_keys::of(&mut **tx, customer).await? {
            return Ok(existing.address);
        }
        let (key, owners) = (self.current()?, customers::plain_wallets(&mut **tx, customer).await?);
        let owner = *owners.first().ok_or_else(|| {
            ErrorCode::Unsupported.because("An embedded wallet needs an account with a plain wallet.")
        })?;
        let wallet = first_unassigned(tx, key, Role::Embedded, owner).await?;
        let address = self.assign(tx, customer, &wallet).await?;
        // After a restore, only the log still knows this.
        tracing::info!(wallet = %address, made_with = %owner, "an embedded wallet was made");
        Ok(address)
    }

    /// For an account with no embedded wallet: gives it back one that it made after the backup, if one that any of
    /// its wallets would have got under any of the keys holds coin or a verified token.
    pub async fn recover_funded_wallet(
        &self,
        pool: &Pool,
        market: &Market,
        customer: CustomerId,
    ) -> Result<Option<Address>, Refusal> {
        let (mut tx, mut candidates) = (pool.begin().await?, Vec::new());
        for owner in customers::plain_wallets(&mut *tx, customer).await? {
            for key in self.operator_keys() {
                candidates.push(first_unassigned(&mut tx, key, Role::Embedded, owner).await?);
            }
        }
        tx.commit().await?;
        for wallet in candidates {
            if is_funded(market, Address(wallet.address())).await? {
                return self.assign_if_walletless(pool, customer, &wallet).await;
            }
        }
        Ok(None)
    }

    /// Gives the account that very wallet, if it was made with one of the account's wallets or with `made_with`.
    pub async fn recover_wallet(
        &self,
        pool: &Pool,
        customer: CustomerId,
        lost: Address,
        made_with: Option<Address>,
    ) -> Result<(), Refusal> {
        self.current()?;
        if sealed_keys::exists(pool, lost).await? {
            return Err(ErrorCode::InvalidInput.because(format!("{lost} belongs to an account already.")));
        }
        let seed = sealed_keys::seed(pool).await?;
        for owner in made_with.into_iter().chain(customers::plain_wallets(pool, customer).await?) {
            for key in self.operator_keys() {
                for ordinal in 0..MOST_ACCOUNTS_SEARCHED {
                    let wallet = key.wallet(Role::Embedded, &seed, owner, ordinal)?;
                    if wallet.address() == lost.0 {
                        return self.assign_if_walletless(pool, customer, &wallet).await?.map(drop).ok_or_else(|| {
                            ErrorCode::InvalidInput.because(
                                "That account has another embedded wallet. Have its owner sign in with a new wallet, and name that one.",
                            )
                        });
                    }
                }
            }
        }
        Err(ErrorCode::NotFound.because(format!(
            "{lost} was not made with any of those wallets, or WALLET_ENCRYPTION_KEYS lacks the key that came first then."
        )))
    }

    async fn assign_if_walletless(
        &self,
        pool: &Pool,
        customer: CustomerId,
        wallet: &PrivateKeySigner,
    ) -> Result<Option<Address>, Refusal> {
        let mut tx = pool.begin().await?;
        customers::lock(&mut tx, customer).await?;
        if sealed_keys::of(&mut *tx, customer).await?.is_some() {
            return Ok(None);
        }
        let address = self.assign(&mut tx, customer, wallet).await?;
        tx.commit().await?;
        Ok(Some(address))
    }

    async fn assign(
        &self,
        tx: &mut Tx,
        customer: CustomerId,
        wallet: &PrivateKeySigner,
    ) -> Result<Address, Refusal> {
        let key = self.seal(customer, wallet)?;
        sealed_keys::insert(tx, &key).await?;
        Ok(key.address)
    }
}

/// A wallet that was unlinked can begin a second account, which must not share an embedded wallet with the first,
/// even if a restore links it to the first again.
pub(super) async fn first_unassigned(
    tx: &mut Tx,
    key: &OperatorKey,
    role: Role,
    owner: Address,
) -> Result<PrivateKeySigner, Refusal> {
    let seed = sealed_keys::seed(&mut **tx).await?;
    let mut ordinal = customers::times_unlinked(&mut **tx, owner).await?;
    loop {
        let wallet = key.wallet(role, &seed, owner, ordinal)?;
        if !sealed_keys::exists(&mut **tx, Address(wallet.address())).await? {
            return Ok(wallet);
        }
        ordinal += 1;
    }
}

async fn is_funded(market: &Market, holder: Address) -> Result<bool, Refusal> {
    for chain in market.chains.iter().filter(|chain| chain.is_configured()) {
        let tokens = market.verified_tokens(chain).await?;
        let balances: Vec<Probe> =
            tokens.iter().map(|verified| Probe::Balance { holder, asset: verified.token.asset }).collect();
        if chain.probe_all(&balances).await?.into_iter().flatten().any(|amount| !amount.is_zero()) {
            return Ok(true);
        }
    }
    Ok(false)
}
