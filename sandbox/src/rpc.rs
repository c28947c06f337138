//! JSON-RPC to a local anvil.

use std::time::Duration;

use alloy::primitives::{Address, B256, Bytes, U64, U256};
use alloy::rpc::client::RpcClient;
use alloy::rpc::json_rpc::RpcRecv;
use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

const TIMEOUT: Duration = Duration::from_secs(120);

/// Loopback must not go through a proxy, and plain HTTP need not wait for root certificates to load.
pub fn loopback_client() -> reqwest::Result<reqwest::Client> {
    reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(TIMEOUT).build()
}

#[derive(Clone)]
pub struct Rpc(RpcClient);

impl Rpc {
    pub fn new(url: &str) -> Result<Self> {
        Ok(Self(RpcClient::new_http_with_client(loopback_client()?, url.parse()?)))
    }

    pub async fn request<T: RpcRecv + DeserializeOwned>(
        &self,
        method: &'static str,
        params: Value,
    ) -> Result<T> {
        self.0.request(method, params).await.with_context(|| format!("{method} failed"))
    }

    /// A request whose answer does not matter.
    pub async fn execute(&self, method: &'static str, params: Value) -> Result<()> {
        self.request::<Value>(method, params).await.map(drop)
    }

    /// Lets [`Rpc::transact`] act for an address that has no key, and gives it more coin than it can need.
    pub async fn impersonate(&self, sender: Address) -> Result<()> {
        self.execute("anvil_impersonateAccount", json!([sender])).await?;
        self.execute("anvil_setBalance", json!([sender, U256::from(10_u128.pow(24))])).await
    }

    pub async fn stop_impersonating(&self, sender: Address) -> Result<()> {
        self.execute("anvil_setBalance", json!([sender, U256::ZERO])).await?;
        self.execute("anvil_stopImpersonatingAccount", json!([sender])).await
    }

    /// Sends a transaction from an impersonated address, and waits for it to succeed.
    pub async fn transact(
        &self,
        from: Address,
        to: Address,
        value: U256,
        data: Bytes,
        gas: u64,
    ) -> Result<()> {
        let call = json!({ "from": from, "to": to, "value": value, "data": data, "gas": U64::from(gas) });
        let hash: B256 = self.request("eth_sendTransaction", json!([call])).await?;
        let deadline = Instant::now() + TIMEOUT;
        while Instant::now() < deadline {
            let receipt: Value = self.request("eth_getTransactionReceipt", json!([hash])).await?;
            if !receipt.is_null() {
                ensure!(receipt["status"] == "0x1", "a transaction to {to} reverted");
                return Ok(());
            }
            sleep(Duration::from_millis(5)).await;
        }
        bail!("a transaction to {to} was not mined")
    }
}
