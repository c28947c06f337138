//! The built-in wallet, which signs for the sandbox's accounts on the sandbox's chains and nowhere else.

mod permissions;
mod routes;
mod sending;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use alloy::dyn_abi::TypedData;
use alloy::hex;
use alloy::primitives::Address;
use alloy::signers::SignerSync;
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tokio::sync::Mutex;

pub use self::{permissions::grant_permissions, routes::WALLET_SCRIPT_PATH, sending::WalletCall};
use crate::{LocalChain, SandboxAccount};

#[derive(Clone)]
pub struct SandboxWallet(Arc<Shared>);

struct Shared {
    /// The confirming and the unattended customers' by turns, and from `first_permitted` on the permitted ones'.
    accounts: Vec<SandboxAccount>,
    first_permitted: usize,
    /// One for each account, held from reading its nonce until the chain has the transaction.
    turns: Vec<Mutex<()>>,
    rpc_urls: HashMap<u64, String>,
    cache_dir: PathBuf,
}

impl SandboxWallet {
    pub(crate) fn new(
        accounts: Vec<SandboxAccount>,
        permitted: Vec<SandboxAccount>,
        chains: &[LocalChain],
        cache_dir: PathBuf,
    ) -> Self {
        let (first_permitted, accounts) = (accounts.len(), [accounts, permitted].concat());
        let rpc_urls = chains.iter().map(|chain| (chain.chain_id, chain.rpc_url.clone())).collect();
        let turns = accounts.iter().map(|_| Mutex::new(())).collect();
        Self(Arc::new(Shared { accounts, first_permitted, turns, rpc_urls, cache_dir }))
    }

    pub(crate) fn accounts(&self) -> &[SandboxAccount] {
        &self.0.accounts[..self.0.first_permitted]
    }

    pub(crate) fn permitted_accounts(&self) -> &[SandboxAccount] {
        &self.0.accounts[self.0.first_permitted..]
    }

    /// An EIP-191 signature, in hexadecimal.
    pub async fn personal_sign(&self, account: Address, message: &[u8]) -> Result<String> {
        let (account, _) = self.account(account)?;
        Ok(hex::encode_prefixed(account.signer.sign_message_sync(message)?.as_bytes()))
    }

    /// An EIP-712 signature, in hexadecimal. A domain that names a chain must name one of the sandbox's.
    pub fn sign_typed_data(&self, account: Address, data: &TypedData) -> Result<String> {
        if let Some(chain_id) = data.domain.chain_id {
            let is_local = u64::try_from(chain_id).is_ok_and(|id| self.0.rpc_urls.contains_key(&id));
            ensure!(is_local, "{chain_id} is not a sandbox chain");
        }
        let delegator = serde_json::from_value(data.message["delegator"].clone()).ok();
        let is_own_delegation =
            data.primary_type == "Delegation" && delegator.is_some_and(|own| self.account(own).is_ok());
        ensure!(
            !is_own_delegation,
            "a page cannot have a delegation signed for one of the wallet's own accounts"
        );
        let (account, _) = self.account(account)?;
        Ok(hex::encode_prefixed(account.signer.sign_hash_sync(&data.eip712_signing_hash()?)?.as_bytes()))
    }

    /// An ERC-7715 response for each account's request.
    pub async fn grant_for_each(&self, chain_id: u64, requests: &[(Address, Value)]) -> Result<Vec<Value>> {
        let with_key =
            |(account, request): &(Address, Value)| Ok((&self.account(*account)?.0.signer, request.clone()));
        let requests: Vec<_> = requests.iter().map(with_key).collect::<Result<_>>()?;
        grant_permissions(&self.0.cache_dir, self.rpc_url(chain_id)?, &requests).await
    }

    /// Serves the wallet's script, and its endpoints to pages of `web_origin` alone.
    pub fn router(&self, web_origin: &str) -> axum::Router {
        routes::router(self.clone(), web_origin)
    }

    fn rpc_url(&self, chain_id: u64) -> Result<&String> {
        self.0.rpc_urls.get(&chain_id).with_context(|| format!("{chain_id} is not a sandbox chain"))
    }

    fn account(&self, address: Address) -> Result<(&SandboxAccount, &Mutex<()>)> {
        let found = self.0.accounts.iter().zip(&self.0.turns).find(|(account, _)| account.address == address);
        found.with_context(|| format!("{address} is not one of the sandbox's wallets"))
    }
}
