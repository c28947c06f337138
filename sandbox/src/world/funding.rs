//! Gives wallets their play money.

use alloy::primitives::{Address, Bytes, U256};
use alloy::sol_types::SolValue;
use anyhow::{Context, Result};

use super::{World, deployer::calldata, tokens};
use crate::rpc::Rpc;

const NATIVE_COINS: u64 = 10;
const STABLECOINS: u64 = 1_000;
const WALLETS_PER_TRANSACTION: usize = 100;
const BASE_GAS: u64 = 200_000;
const GAS_PER_WALLET: u64 = 100_000;

/// Adds 10 of the native coin and 1,000 of the stablecoin to a wallet, and returns once they have arrived.
/// Any number of processes may call it at once.
pub async fn fund_wallet(rpc_url: &str, chain_key: &str, wallet: Address) -> Result<()> {
    fund_wallets(rpc_url, chain_key, &[wallet]).await
}

pub async fn fund_wallets(rpc_url: &str, chain_key: &str, wallets: &[Address]) -> Result<()> {
    let funded = fund(&Rpc::new(rpc_url)?, &World::named(chain_key)?, wallets).await;
    funded.with_context(|| format!("cannot fund wallets on the {chain_key} chain"))
}

pub async fn fund(rpc: &Rpc, world: &World, wallets: &[Address]) -> Result<()> {
    let native = world.token_at(world.production.wrapped_native.0)?.whole(NATIVE_COINS);
    let stablecoin = world.token_at(world.production.stablecoin.0)?;
    let may_fail = false;
    for batch in wallets.chunks(WALLETS_PER_TRANSACTION) {
        let mut calls = Vec::new();
        for &wallet in batch {
            let mint = tokens::mint(wallet, stablecoin.whole(STABLECOINS));
            calls.push((wallet, may_fail, native, Bytes::new()));
            calls.push((stablecoin.local.address, may_fail, U256::ZERO, mint));
        }
        let data = calldata("aggregate3Value((address,bool,uint256,bytes)[])", &calls.abi_encode());
        let count = u64::try_from(batch.len())?;

        // A new sender each time leaves concurrent callers no nonce to fight over.
        let mut sender = Address::ZERO;
        getrandom::fill(sender.as_mut_slice())?;
        rpc.impersonate(sender).await?;
        let (value, gas) = (native * U256::from(count), BASE_GAS + GAS_PER_WALLET * count);
        rpc.transact(sender, world.production.multicall3.0, value, data, gas).await?;
        rpc.stop_impersonating(sender).await?;
    }
    Ok(())
}
