//! Puts contracts at chosen addresses, and calls them.

use std::{ops::Deref, path::Path};

use alloy::primitives::{Address, Bytes, U256, keccak256};
use anyhow::{Context, Result};
use serde_json::json;

use super::invented_address;
use crate::{rpc::Rpc, toolbox::Contracts};

/// Just under the most that one transaction may use (EIP-7825).
const GAS: u64 = 16_000_000;

/// An address with no key and plenty of the native coin.
pub struct Sender<'a> {
    pub rpc: &'a Rpc,
    pub address: Address,
}

pub struct Deployer<'a> {
    sender: Sender<'a>,
    contracts: &'a Contracts,
}

impl<'a> Deref for Deployer<'a> {
    type Target = Sender<'a>;

    fn deref(&self) -> &Sender<'a> {
        &self.sender
    }
}

impl<'a> Deployer<'a> {
    pub async fn begin(rpc: &'a Rpc, contracts: &'a Contracts) -> Result<Self> {
        Ok(Self { sender: Sender::begin(rpc, invented_address("deployer")).await?, contracts })
    }

    /// As it is, with no constructor run.
    pub async fn copy(&self, name: &str, address: Address) -> Result<()> {
        self.rpc.execute("anvil_setCode", json!([address, self.contracts.code(name)?])).await
    }

    /// For a contract whose constructor stores nothing, which saves a block.
    pub async fn install(&self, name: &str, address: Address) -> Result<()> {
        self.copy(name, address).await?;
        self.rpc.execute("anvil_setCode", json!([address, self.call(address, Bytes::new()).await?])).await
    }

    /// Runs the constructor as the code of `address` itself, so that storage, immutables and EIP-712
    /// domains all come out as if the contract had been created there.
    pub async fn place(&self, name: &str, address: Address, arguments: Vec<u8>) -> Result<()> {
        let constructor = Bytes::from([self.contracts.code(name)?.to_vec(), arguments].concat());
        let place = async {
            self.rpc.execute("anvil_setCode", json!([address, constructor])).await?;
            self.rpc.execute("anvil_setNonce", json!([address, "0x1"])).await?;
            let runtime = self.call(address, Bytes::new()).await?;
            self.send(address, U256::ZERO, Bytes::new()).await?;
            self.rpc.execute("anvil_setCode", json!([address, runtime])).await
        };
        place.await.with_context(|| format!("cannot deploy {name}"))
    }
}

impl<'a> Sender<'a> {
    pub async fn begin(rpc: &'a Rpc, address: Address) -> Result<Self> {
        rpc.impersonate(address).await?;
        Ok(Self { rpc, address })
    }

    pub async fn end(&self) -> Result<()> {
        self.rpc.stop_impersonating(self.address).await
    }

    pub async fn call(&self, to: Address, data: Bytes) -> Result<Bytes> {
        self.rpc
            .request("eth_call", json!([{ "from": self.address, "to": to, "data": data }, "latest"]))
            .await
    }

    pub async fn send(&self, to: Address, value: U256, data: Bytes) -> Result<()> {
        self.rpc.transact(self.address, to, value, data, GAS).await
    }
}

/// Puts contracts of a pinned package on a running chain, each by its name, at an address and with its constructor's
/// arguments. For those that only tests need.
pub async fn place_contracts(
    rpc_url: &str,
    cache_dir: &Path,
    package: &str,
    placed: Vec<(&str, Address, Vec<u8>)>,
) -> Result<()> {
    let (rpc, contracts) = (Rpc::new(rpc_url)?, Contracts::of(package, cache_dir).await?);
    let deployer = Deployer::begin(&rpc, &contracts).await?;
    for (name, address, arguments) in placed {
        deployer.place(name, address, arguments).await?;
    }
    deployer.end().await
}

/// A call to the function with this canonical signature, given its encoded arguments.
pub fn calldata(signature: &str, arguments: &[u8]) -> Bytes {
    [&keccak256(signature)[..4], arguments].concat().into()
}
