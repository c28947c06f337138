//! A private Postgres and local chains with a seeded world, for `countersign dev` and the tests.

mod chain;
pub mod fault_proxy;
mod files;
mod folder;
mod network;
mod packages;
mod port;
mod postgres;
mod program;
mod progress;
mod relayer;
mod rough;
mod rpc;
mod seed;
mod service;
mod solidity;
mod toolbox;
mod wallet;
mod world;

use std::path::{self, PathBuf};

use alloy::primitives::{Address, U256};
use anyhow::Result;
use countersign_providers::delegation::{DELEGATE, code_after_upgrade};
use futures::future::{join_all, select_all};
use serde_json::json;

pub use crate::network::LoneChain;
pub use crate::packages::Package;
pub use crate::relayer::across_credentials;
pub use crate::rough::RoughNetwork;
pub use crate::seed::SandboxAccount;
pub use crate::solidity::compile_odd_tokens;
pub use crate::toolbox::Contracts;
pub use crate::wallet::{SandboxWallet, WALLET_SCRIPT_PATH, WalletCall, grant_permissions};
pub use crate::world::{
    CHAIN_KEYS, L1_BLOCK, LocalChain, LocalToken, Venue, across, collectors_orders, editions_template,
    fund_wallet, fund_wallets, open_pool, open_pool_in, place_contracts,
};
use crate::{
    folder::StateFolder, network::Network, rpc::Rpc, seed::Seed, service::Service, toolbox::Toolbox,
};

pub struct Options {
    /// The sandbox writes only to `sandbox-state` inside this folder.
    pub data_dir: PathBuf,
    /// Downloads and compiled contracts. Any number of sandboxes may share it.
    pub cache_dir: PathBuf,
    /// A database to use in place of a private Postgres. It must be empty, or this data folder's own.
    pub database_url: Option<String>,
    /// How many customers of each kind to have wallets for.
    pub customers: usize,
    /// Of [`CHAIN_KEYS`]. The first of those is started in any case, since it is the default.
    pub chains: Vec<String>,
}

/// The running services. They also shut down cleanly when this is dropped or the process is killed.
pub struct Sandbox {
    database_url: String,
    wallet: SandboxWallet,
    /// Postgres is among its services, if it is ours.
    network: Network,
    _folder: StateFolder,
}

impl Sandbox {
    pub async fn start(options: Options) -> Result<Sandbox> {
        let cache_dir = path::absolute(&options.cache_dir)?;
        let folder = StateFolder::lock(&options.data_dir).await?;
        let seed = Seed::load_or_create(&folder)?;
        let toolbox = Toolbox::new(&cache_dir);

        let database = async {
            let (url, service) = match options.database_url {
                Some(url) => (url, None),
                None => {
                    postgres::start(&folder, &cache_dir).await.map(|(url, service)| (url, Some(service)))?
                }
            };
            postgres::claim(&url, seed.sandbox_id()).await?;
            anyhow::Ok((url, service))
        };
        let chains = async {
            let accounts =
                tokio::task::spawn_blocking(move || seed.accounts(options.customers * 2)).await??;
            anyhow::Ok((Network::start(&folder, &toolbox, &options.chains, &accounts).await?, accounts))
        };
        let ((database_url, postgres), (mut network, accounts)) = tokio::try_join!(database, chains)?;
        network.services.extend(postgres);
        let wallet = SandboxWallet::new(
            accounts,
            seed.permitted_accounts(options.customers)?,
            &network.chains,
            cache_dir.clone(),
        );
        Ok(Sandbox { database_url, wallet, network, _folder: folder })
    }

    /// Holds the password: keep it out of logs.
    pub fn database_url(&self) -> &str {
        &self.database_url
    }

    pub fn across_url(&self) -> &str {
        &self.network.across_url
    }

    pub fn chains(&self) -> &[LocalChain] {
        &self.network.chains
    }

    /// The same wallets in the same order at every start, each funded once on each chain.
    pub fn wallets(&self) -> &[SandboxAccount] {
        self.wallet.accounts()
    }

    /// Those of the customers who trade under grants. They start with nothing.
    pub fn permitted_wallets(&self) -> &[SandboxAccount] {
        self.wallet.permitted_accounts()
    }

    /// On `chain` each wallet becomes a smart account, and its spender gets the `float`.
    pub async fn equip_permitted(
        &self,
        chain: &LocalChain,
        wallets_and_spenders: &[(Address, Address)],
        float: U256,
    ) -> Result<()> {
        let rpc = Rpc::new(&chain.rpc_url)?;
        for (wallet, spender) in wallets_and_spenders {
            rpc.execute("anvil_setCode", json!([wallet, code_after_upgrade(DELEGATE)])).await?;
            rpc.execute("anvil_setBalance", json!([spender, float])).await?;
        }
        Ok(())
    }

    /// On each chain where a wallet has none of the coin: it is new, or the chain is.
    pub async fn fund_empty(&self, wallets: &[Address]) -> Result<()> {
        for chain in self.chains() {
            let (rpc, mut empty) = (Rpc::new(&chain.rpc_url)?, Vec::new());
            for wallet in wallets {
                let coins: U256 = rpc.request("eth_getBalance", json!([wallet, "latest"])).await?;
                empty.extend(coins.is_zero().then_some(*wallet));
            }
            fund_wallets(&chain.rpc_url, &chain.key, &empty).await?;
        }
        Ok(())
    }

    pub fn wallet(&self) -> SandboxWallet {
        self.wallet.clone()
    }

    /// Resolves when a service ends on its own. Safe to cancel.
    pub async fn failed(&mut self) -> anyhow::Error {
        select_all(self.network.services.iter_mut().map(|service| Box::pin(service.failed()))).await.0
    }

    /// Returns once the chains are saved and every service has ended.
    pub async fn stop(mut self) -> Result<()> {
        self.network.chores.shutdown().await;
        join_all(self.network.services.into_iter().map(Service::stop)).await.into_iter().collect()
    }
}
