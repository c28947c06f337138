//! What lives on each sandbox chain, and how it gets there.

pub mod across;
mod catalog;
mod collections;
mod delegation;
mod deployer;
mod funding;
mod names;
mod op_stack;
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
    catalog::CHAIN_KEYS,
    collections::{collectors_orders, editions_template},
    deployer::{calldata, place_contracts},
    funding::{fund_wallet, fund_wallets},
    op_stack::L1_BLOCK,
    pools::{Venue, open_pool, open_pool_in},
    stamp::Stamp,
    tokens::LocalToken,
};
use self::{deployer::Deployer, tokens::Token};
use crate::{SandboxAccount, progress, rpc::Rpc, toolbox::Toolbox};

/// To add to the world, raise this and add a step to [`World::update`]. Saved chains then run only that step.
const VERSION: u64 = 6;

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

    /// The default chain, and those of the keys.
    pub fn chosen(keys: &[String]) -> Result<Vec<Self>> {
        let is_chosen = |key: &&str| *key == CHAIN_KEYS[0] || keys.iter().any(|chosen| chosen == key);
        CHAIN_KEYS.into_iter().filter(is_chosen).map(Self::named).collect()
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

    pub fn is_op_stack(&self) -> bool {
        self.production.op_stack
    }

    /// The others have an NFT market with nothing in it, which keeps them quick to start.
    fn has_collections(&self) -> bool {
        self.key() == CHAIN_KEYS[0]
    }

    pub fn describe(&self, rpc_url: String) -> LocalChain {
        let tokens = self.tokens.iter().map(|token| token.local.clone()).collect();
        let info = venues::as_deployed(self.production.clone())
            .on_test_network(self.chain_id, Some(rpc_url.clone()));
        let collections = collections::all().into_iter().filter(|_| self.has_collections()).collect();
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
        if let Some(venue) =
            self.production.nfts.as_ref().filter(|_| self.has_collections() && stamp.version < 2)
        {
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
        if stamp.version < 6 && !self.has_collections() {
            let deployer = Deployer::begin(rpc, toolbox.contracts().await?).await?;
            self.add_market_and_feeds(&deployer, stamp, accounts).await?;
            deployer.end().await?;
            if self.is_op_stack() {
                let contracts = toolbox.op_stack_contracts().await?;
                let deployer = Deployer::begin(rpc, &contracts).await?;
                op_stack::deploy(&deployer).await?;
                deployer.end().await?;
            }
        }
        let unfunded: Vec<_> =
            accounts.iter().skip(stamp.funded_wallets).map(|account| account.address).collect();
        funding::fund(rpc, self, &unfunded).await?;
        Stamp { version: VERSION, funded_wallets: stamp.funded_wallets + unfunded.len() }.write(rpc).await
    }

    async fn add_market_and_feeds(
        &self,
        deployer: &Deployer<'_>,
        stamp: Stamp,
        accounts: &[SandboxAccount],
    ) -> Result<()> {
        let book = &self.production;
        // A saved chain lacks the venues and the feed that its address book has gained since.
        if stamp.version > 0 {
            let mut gained = book.clone();
            gained.v2.retain(|venue| venue.universal_router);
            gained.v3.retain(|venue| venue.universal_router);
            venues::deploy(deployer, &gained).await?;
            tokens::deploy_feed(deployer, self.token_labelled("USDC")?).await?;
        }
        if let Some(venue) = &book.nfts {
            seaport::deploy(deployer, venue).await?;
        }
        if let Some(feed) = book.sequencer_feed {
            tokens::deploy_sequencer_feed(deployer, feed.0).await?;
        }
        if let Some(resolver) = book.ens_resolver {
            // The kinds of customer alternate, and the second is the first that trades unattended.
            names::deploy(deployer, resolver.0, accounts.get(1).map(|account| account.savings)).await?;
        }
        Ok(())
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
