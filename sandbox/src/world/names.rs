//! Puts a stand-in for ENS's Universal Resolver at its production address.

use alloy::primitives::{Address, U256};
use alloy::sol_types::SolValue;
use anyhow::Result;
use countersign_providers::ens::in_dns_form;

use super::deployer::{Deployer, calldata};

const ETHEREUM_COIN_TYPE: u64 = 60;

/// `savings.eth` has an address for Ethereum alone, as most real names have.
pub async fn deploy(deployer: &Deployer<'_>, resolver: Address, savings: Option<Address>) -> Result<()> {
    deployer.install("SandboxNames", resolver).await?;
    let Some(savings) = savings else { return Ok(()) };
    let record = (in_dns_form("savings.eth"), ETHEREUM_COIN_TYPE, savings).abi_encode_params();
    deployer.send(resolver, U256::ZERO, calldata("setAddress(bytes,uint256,address)", &record)).await
}
