//! What lives on each sandbox chain, and how it gets there.

pub mod across;
mod catalog;
mod collections;
mod delegation;
mod deployer;
mod funding;
mod pools;
mod seaport;
mod stamp;
mod tokens;
mod venues;

use alloy::primitives::{Address, keccak256};
use anyhow::{Context, Result};
use countersign_providers::{
    chain::contracts::{self, ChainInfo},
    tokens::launchpad::Launchpad,
};

use self::catalog::{CHAINS, PoolPlan};
pub use self::{
    collections::{collectors_orders, editions_template},
    deployer::{calldata, place_contracts},
    funding::{fund_wallet, fund_wallets},
    pools::{Venue, open_pool},
    stamp::Stamp,
    tokens::LocalToken,
};
use self::{deployer::Deployer, tokens::Token};
use crate::{SandboxAccount, progress, rpc::Rpc, toolbox::Toolbox};

/// To add to the world, raise this and add a step to [`World::update`]. Saved chains then run only that step.
const VERSION: u64 = 5;

#[derive(Clone, Debug)]
pub struct LocalChain {
    pub key: String,
    pub chain_id: u64,
    pub rpc_url: String,
    pub tokens: Vec<LocalToken>,
    /// By slug.
    pub collections: Vec<(&'static str, Address)>,
    pub info: ChainInfo,
}

pub struct World {
    pub chain_id: u64,
    production: ChainInfo,
    tokens: Vec<Token>,
    pools: &'static [PoolPlan],
}

impl World {
    pub fn all() -> Result<Vec<Self>> {
        CHAINS.iter().map(|plan| Self::named(plan.key)).collect()
    }

    pub fn named(key: &str) -> Result<Self> {
        let plan = CHAINS.iter().find(|plan| plan.key == key);
        let plan = plan.with_context(|| format!("the sandbox has no chain called {key}"))?;
        let production = contracts::built_in().into_iter().find(|info| info.key.as_str() == key);
        let production = production.with_context(|| format!("the address info has no chain called {key}"))?;
        let tokens = tokens::resolve(plan, &production)?;
        Ok(Self { chain_id: plan.chain_id, production, tokens, pools: plan.pools })
    }

    pub fn key(&self) -> &str {
        self.production.key.as_str()
    }

    pub fn describe(&self, rpc_url: String) -> LocalChain {
        let tokens = self.tokens.iter().map(|token| token.local.clone()).collect();
        let info = venues::as_deployed(self.production.clone())
            .on_test_network(self.chain_id, Some(rpc_url.clone()));
        let collections = info.nfts.iter().flat_map(|_| collections::all()).collect();
        LocalChain { collections, info, key: self.key().to_owned(), chain_id: self.chain_id, rpc_url, tokens }
    }

    /// Does whatever `stamp` says has not been done yet.
    pub async fn update(
        &self,
        rpc: &Rpc,
        toolbox: &Toolbox<'_>,
        stamp: Stamp,
        accounts: &[SandboxAccount],
    ) -> Result<()> {
        if stamp.version < 1 {
            let deployer = Deployer::begin(rpc, toolbox.contracts().await?).await?;
            let _step = progress::step(format!("Deploying contracts on the {} chain", self.key()));
            deployer.place("across-protocol/Multicall3", self.production.multicall3.0, Vec::new()).await?;
            tokens::deploy(&deployer, self, &self.tokens).await?;
            venues::deploy(&deployer, &self.production).await?;
            for pool in self.pools {
                pools::open_planned(&deployer, self, pool).await?;
            }
            deployer.end().await?;
        }
        if let Some(venue) = self.production.nfts.as_ref().filter(|_| stamp.version < 2) {
            let deployer = Deployer::begin(rpc, toolbox.contracts().await?).await?;
            seaport::deploy(&deployer, venue).await?;
            let info = self.production.clone().on_test_network(self.chain_id, None);
            collections::deploy(&deployer, &info, venue, stamp.version == 0).await?;
            deployer.end().await?;
        }
        if stamp.version < 3 {
            let deployer = Deployer::begin(rpc, toolbox.contracts().await?).await?;
            across::deploy(&deployer, &self.production).await?;
            if let Some(call) = Launchpad::of(&self.production).map(|launchpad| launchpad.deployment()) {
                deployer.send(call.to.0, call.value.0, call.data).await?;
            }
            deployer.end().await?;
        }
        if let Some(usdc) = self.token_labelled("USDC").ok().filter(|_| (1..4).contains(&stamp.version)) {
            let deployer = Deployer::begin(rpc, toolbox.contracts().await?).await?;
            tokens::deploy(&deployer, self, std::slice::from_ref(usdc)).await?;
            deployer.end().await?;
        }
        if stamp.version < 5 {
            let deployer = Deployer::begin(rpc, toolbox.contracts().await?).await?;
            delegation::deploy(&deployer).await?;
            deployer.end().await?;
        }
        let unfunded: Vec<_> =
            accounts.iter().skip(stamp.funded_wallets).map(|account| account.address).collect();
        funding::fund(rpc, self, &unfunded).await?;
        Stamp { version: VERSION, funded_wallets: stamp.funded_wallets + unfunded.len() }.write(rpc).await
    }

    fn token_at(&self, address: Address) -> Result<&Token> {
        let token = self.tokens.iter().find(|token| token.local.address == address);
        token.with_context(|| format!("the sandbox has no token at {address}"))
    }

    fn token_labelled(&self, label: &str) -> Result<&Token> {
        let token = self.tokens.iter().find(|token| token.local.label == label);
        token.with_context(|| format!("the sandbox has no token called {label}"))
    }
}

/// The address of something that production lacks. It is the same in every sandbox.
fn invented_address(name: &str) -> Address {
    Address::from_word(keccak256(format!("countersign sandbox: {name}")))
}
