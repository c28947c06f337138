//! The OP stack's own fee contracts. Once they hold a price, anvil takes the data fee from each sender.

use alloy::primitives::{Address, B256, U256, address};
use anyhow::Result;
use countersign_providers::node::surcharge::ORACLE;
use serde_json::json;

use super::deployer::Deployer;

pub const L1_BLOCK: Address = address!("0x4200000000000000000000000000000000000015");

/// The oracle's flags for the Ecotone and Fjord upgrades.
const UPGRADES: u64 = 0x0101;
/// With these a payment's data costs about as much as its gas, so that leaving it out shows.
const L1_BASE_FEE: u64 = 20_000_000_000;
const BASE_FEE_SCALAR: u64 = 684_000;

pub async fn deploy(deployer: &Deployer<'_>) -> Result<()> {
    let rpc = deployer.rpc;
    deployer.install("eth-optimism/GasPriceOracle", ORACLE.0).await?;
    deployer.install("eth-optimism/L1Block", L1_BLOCK).await?;
    // anvil takes the fee even of a call, and one that names no sender is from this address.
    rpc.execute("anvil_setBalance", json!([Address::ZERO, U256::from(10_u128.pow(24))])).await?;
    for (contract, slot, value) in [
        (ORACLE.0, "0x0", U256::from(UPGRADES)),
        (L1_BLOCK, "0x1", U256::from(L1_BASE_FEE)),
        (L1_BLOCK, "0x3", U256::from(BASE_FEE_SCALAR) << 96),
    ] {
        rpc.execute("anvil_setStorageAt", json!([contract, slot, B256::from(value)])).await?;
    }
    Ok(())
}
