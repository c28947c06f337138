//! MetaMask's delegation framework, at the addresses that it has on every chain.

use alloy::primitives::{Address, address};
use alloy::sol_types::SolValue;
use anyhow::Result;
use countersign_providers::delegation::*;

use super::deployer::Deployer;

/// Of ERC-4337. The delegate only compares its callers with it, so it needs no code.
const ENTRY_POINT: Address = address!("0x0000000071727De22E5E9d8BAf0edAc6f37da032");

pub(super) async fn deploy(deployer: &Deployer<'_>) -> Result<()> {
    deployer.place("metamask/DelegationManager", MANAGER.0, deployer.address.abi_encode()).await?;
    deployer
        .place("metamask/EIP7702StatelessDeleGator", DELEGATE.0, (MANAGER.0, ENTRY_POINT).abi_encode())
        .await?;
    for (name, enforcer) in [
        ("ERC20PeriodTransfer", TOKEN_PERIOD),
        ("NativeTokenPeriodTransfer", COIN_PERIOD),
        ("ValueLte", MOST_VALUE),
        ("ExactCalldata", EXACT_CALLDATA),
        ("Timestamp", TIMESTAMP),
        ("Nonce", NONCE),
        ("LimitedCalls", LIMITED_CALLS),
    ] {
        deployer.install(&format!("metamask/{name}Enforcer"), enforcer.0).await?;
    }
    Ok(())
}
