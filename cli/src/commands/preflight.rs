//! What a production process refuses to start with.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};
use countersign_providers::{Chain, Chains};
use countersign_store::{Pool, schema};
use countersign_worker::Keyring;

use crate::environment::Environment;

/// Of 64 random hexadecimal digits, fewer different ones than this come up less than once in a trillion keys.
const LEAST_KEY_DIGITS: usize = 9;

pub fn rpc_variable(chain: &Chain) -> String {
    format!("{}_RPC_URL", chain.key().as_str().to_ascii_uppercase())
}

pub fn send_variable(chain: &Chain) -> String {
    format!("{}_SEND_RPC_URL", chain.key().as_str().to_ascii_uppercase())
}

pub async fn require_keys(keyring: &Keyring, pool: &Pool) -> Result<()> {
    ensure!(
        keyring.opens_every_wallet(pool).await?,
        "WALLET_ENCRYPTION_KEYS lacks a key that stored wallets are encrypted under"
    );
    Ok(())
}

/// An RPC that is down stops nothing: it is checked again before its first use.
pub async fn refuse_foreign_chains(chains: &Chains) -> Result<()> {
    let foreign = async |chain: &Chain| {
        let (reading, sending) = futures::join!(chain.foreign_url(), chain.foreign_send_url());
        reading
            .map(|found| (rpc_variable(chain), found))
            .or(sending.map(|found| (send_variable(chain), found)))
    };
    match futures::future::join_all(chains.iter().map(|chain| foreign(chain)))
        .await
        .into_iter()
        .flatten()
        .next()
    {
        Some((variable, (place, why))) => {
            bail!("{variable} is not valid: URL {place} is of another chain; {why}")
        }
        None => Ok(()),
    }
}

/// They are good enough for a chain that its settings call a test network.
pub async fn refuse_play_secrets(environment: &Environment, pool: &Pool, chains: &Chains) -> Result<()> {
    let mut with_books = chains.iter().zip(environment.address_books()?);
    let Some((real, _)) =
        with_books.find(|(chain, book)| chain.is_configured() && chain.info.chain_id == book.chain_id)
    else {
        return Ok(());
    };
    ensure!(
        !schema::belongs_to_a_sandbox(pool).await?,
        "DATABASE_URL is a sandbox's, whose keys are no secret, and {} is a real chain. Use a new database",
        real.info.name
    );
    // Only the first encrypts. A poor one must stay in the list until it has been rotated out.
    let sealing = environment
        .get("WALLET_ENCRYPTION_KEYS")
        .and_then(|keys| keys.split(',').map(str::trim).find(|key| !key.is_empty()));
    let is_typed = |key: &str| {
        let digits = key.trim_start_matches("0x").as_bytes();
        digits.iter().collect::<HashSet<_>>().len() < LEAST_KEY_DIGITS
            || digits.get(..16) == digits.get(16..32)
    };
    ensure!(
        !sealing.is_some_and(is_typed),
        "WALLET_ENCRYPTION_KEYS is not valid: its first key is not random. Make one with `openssl rand -hex 32`"
    );
    Ok(())
}
