//! A chain's tokens and their price feeds.

use alloy::primitives::{Address, B256, Bytes, U256};
use alloy::sol_types::SolValue;
use anyhow::{Context, Result, ensure};
use countersign_providers::chain::contracts::ChainInfo;
use serde_json::json;

use super::catalog::{ChainPlan, Kind};
use super::deployer::{Deployer, calldata};
use super::{World, invented_address};

/// A feed has 8 decimals.
const FEED_UNITS_PER_CENT: u64 = 1_000_000;

#[derive(Clone, Debug)]
pub struct LocalToken {
    /// Unique on its chain, which the symbol is not.
    pub label: String,
    pub symbol: String,
    pub name: String,
    pub address: Address,
    pub decimals: u8,
    pub verified: bool,
    pub is_stock: bool,
    /// Its USD price feed. The wrapped native coin shares the native coin's.
    pub feed: Option<Address>,
}

pub struct Token {
    pub local: LocalToken,
    cents: u64,
    kind: Kind,
}

impl Token {
    pub fn whole(&self, count: u64) -> U256 {
        U256::from(count) * U256::from(10).pow(U256::from(self.local.decimals))
    }

    pub fn amount_worth(&self, dollars: u64) -> U256 {
        self.whole(dollars * 100) / U256::from(self.cents)
    }
}

pub fn resolve(plan: &ChainPlan, chain: &ChainInfo) -> Result<Vec<Token>> {
    let listed = plan.listed.iter().map(|&(symbol, cents)| {
        let token = chain.tokens.iter().find(|token| token.symbol == symbol);
        let token = token.with_context(|| format!("{} does not list {symbol}", chain.key))?;
        let feed = if token.address == chain.wrapped_native {
            chain.native.feed.address.0
        } else {
            token.feed.map_or_else(|| invented_address(&format!("{symbol} feed")), |feed| feed.address.0)
        };
        let local = LocalToken {
            label: symbol.to_owned(),
            symbol: symbol.to_owned(),
            name: token.name.clone(),
            address: token.address.0,
            decimals: token.decimals,
            verified: true,
            is_stock: token.is_stock,
            feed: Some(feed),
        };
        Ok(Token { local, cents, kind: if token.is_stock { Kind::Stock } else { Kind::Plain } })
    });
    let invented = plan.invented.iter().map(|token| {
        let local = LocalToken {
            label: token.label.to_owned(),
            symbol: token.symbol.to_owned(),
            name: token.name.to_owned(),
            address: invented_address(token.label),
            decimals: 18,
            verified: token.verified,
            is_stock: false,
            feed: None,
        };
        Ok(Token { local, cents: token.cents, kind: token.kind })
    });
    listed.chain(invented).collect()
}

pub async fn deploy(deployer: &Deployer<'_>, world: &World, tokens: &[Token]) -> Result<()> {
    for token @ Token { local, kind, .. } in tokens {
        if local.address == world.production.wrapped_native.0 {
            deploy_wrapped_native(deployer, local).await?;
        } else {
            let (contract, fee_bps) = match *kind {
                Kind::Plain => ("SandboxToken", 0),
                Kind::Taxed { bps } => ("SandboxToken", bps),
                Kind::Trap => ("SandboxTrap", 0),
                Kind::Stock => ("SandboxStock", 0),
            };
            // A constructor that takes no fee leaves it unread.
            let arguments = (local.name.clone(), local.symbol.clone(), u16::from(local.decimals), fee_bps);
            deployer.place(contract, local.address, arguments.abi_encode_params()).await?;
        }
        deploy_feed(deployer, token).await?;
    }
    Ok(())
}

pub async fn deploy_feed(deployer: &Deployer<'_>, Token { local, cents, .. }: &Token) -> Result<()> {
    let Some(feed) = local.feed else { return Ok(()) };
    let arguments = (
        format!("{}{} / USD", if local.is_stock { "RH" } else { "" }, local.symbol),
        cents * FEED_UNITS_PER_CENT,
    );
    deployer.place("SandboxFeed", feed, arguments.abi_encode_params()).await
}

/// It says that the sequencer is up, and has been for long.
pub async fn deploy_sequencer_feed(deployer: &Deployer<'_>, feed: Address) -> Result<()> {
    deployer
        .place("SandboxFeed", feed, ("L2 Sequencer Uptime Status Feed".to_owned(), 0_u64).abi_encode_params())
        .await?;
    deployer.send(feed, U256::ZERO, calldata("setUpdatedAt(uint256)", &1_u64.abi_encode())).await
}

pub fn mint(to: Address, amount: U256) -> Bytes {
    calldata("mint(address,uint256)", &(to, amount).abi_encode_params())
}

/// WETH9 takes no arguments, but keeps its name and symbol in its first two storage slots.
async fn deploy_wrapped_native(deployer: &Deployer<'_>, token: &LocalToken) -> Result<()> {
    deployer.place("uniswap/WETH9", token.address, Vec::new()).await?;
    for (slot, text) in [("0x0", &token.name), ("0x1", &token.symbol)] {
        deployer
            .rpc
            .execute("anvil_setStorageAt", json!([token.address, slot, stored_string(text)?]))
            .await?;
    }
    Ok(())
}

/// Solidity stores a short string left-aligned, with twice its length in the last byte.
fn stored_string(text: &str) -> Result<B256> {
    ensure!(text.len() < 32, "{text:?} does not fit in one storage slot");
    let mut slot = B256::right_padding_from(text.as_bytes());
    slot[31] = u8::try_from(text.len() * 2)?;
    Ok(slot)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_follow_the_price_and_the_decimals() {
        let world = World::named("robinhood").unwrap();
        let worth_three_dollars = |label| world.token_labelled(label).unwrap().amount_worth(3);
        assert_eq!(worth_three_dollars("USDG"), U256::from(3_000_000));
        assert_eq!(worth_three_dollars("WETH"), U256::from(10_u64.pow(15)));
        assert_eq!(worth_three_dollars("MEME"), U256::from(300 * 10_u128.pow(18)));
    }

    #[test]
    fn every_chain_prices_its_native_coin_at_the_production_feed() {
        for world in World::all().unwrap() {
            let wrapped = world.token_at(world.production.wrapped_native.0).unwrap();
            assert_eq!(wrapped.local.feed, Some(world.production.native.feed.address.0));
        }
    }
}
