//! What is known of each chain before asking it anything.

use std::collections::BTreeMap;

use countersign_rules::{
    address::{Address, Hash},
    asset::ChainKey,
};
use serde::Deserialize;

/// At the same address on every chain.
pub const PERMIT2: Address =
    Address(alloy::primitives::address!("0x000000000022D473030F116dDEE9F6B43aC78BA3"));

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChainInfo {
    pub key: ChainKey,
    pub chain_id: u64,
    pub name: String,
    /// What sentences may call it, in lower case.
    pub spoken_names: Vec<String>,
    pub explorer_url: Option<String>,
    /// Offered to a wallet that does not know the chain. The server never calls it.
    pub wallet_rpc_url: Option<String>,
    pub multicall3: Address,
    pub native: NativeCoin,
    pub wrapped_native: Address,
    pub stablecoin: Address,
    /// Verified without any setup.
    pub tokens: Vec<BuiltInToken>,
    /// The chain is young enough for our own index to stand for all that a wallet holds.
    #[serde(default)]
    pub inventory_from_logs: bool,
    pub v2: Option<V2>,
    pub v3: Option<V3>,
    pub v4: Option<V4>,
    pub nfts: Option<NftVenue>,
    pub bridge: Option<Bridge>,
    /// Tokens can be launched on `v3`.
    #[serde(default)]
    pub launches: bool,
    /// It has EIP-7702, and the contracts of [`crate::delegation`].
    #[serde(default)]
    pub grants: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bridge {
    /// Across's.
    pub spoke_pool: Address,
    /// A token crosses to the one that has the same name here on the other chain, one for one. It may have
    /// several names.
    pub carries: BTreeMap<String, Address>,
}

/// Seaport 1.6 and SeaDrop 1.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NftVenue {
    pub seaport: Address,
    /// What wallets approve. Seaport moves their assets through it.
    pub conduit: Address,
    pub conduit_key: Hash,
    pub seadrop: Address,
    pub opensea: Option<OpenSeaChain>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OpenSeaChain {
    /// As its API names it.
    pub chain: String,
    pub signed_zone: Address,
    pub fee_recipient: Address,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NativeCoin {
    pub symbol: String,
    pub name: String,
    pub feed: Feed,
}

/// A Chainlink feed of a price in dollars.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Feed {
    pub address: Address,
    /// Somewhat over its heartbeat, since the update that is due then takes a while to land.
    pub max_age_seconds: u32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BuiltInToken {
    pub address: Address,
    pub symbol: String,
    pub name: String,
    pub decimals: u8,
    #[serde(default)]
    pub is_stock: bool,
    pub feed: Option<Feed>,
}

/// Uniswap V2 or a fork of it. Every fee here is in millionths.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct V2 {
    pub name: String,
    pub factory: Address,
    pub router: Address,
    pub fee: u32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct V3 {
    pub name: String,
    pub factory: Address,
    pub position_manager: Address,
    pub router: Address,
    pub router_kind: V3Router,
    /// A QuoterV2.
    pub quoter: Address,
    pub fees: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum V3Router {
    #[serde(rename = "swap_router")]
    First,
    #[serde(rename = "swap_router_02")]
    Second,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct V4 {
    pub name: String,
    pub pool_manager: Address,
    pub state_view: Address,
    pub quoter: Address,
    /// A Universal Router, which must know this chain's V2 and V3 too.
    pub router: Address,
    pub router_version: UniversalRouterVersion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum UniversalRouterVersion {
    #[serde(rename = "2.1.0", alias = "2.0")]
    Plain,
    /// Every swap has one more field, for a least price on each hop.
    #[serde(rename = "2.1.2", alias = "2.1.1")]
    WithHopPrices,
}

/// The production chains. The first is the default.
pub fn built_in() -> Vec<ChainInfo> {
    serde_json::from_str(include_str!("../../chains.json")).expect("chains.json is checked by a test")
}

impl ChainInfo {
    /// The same contracts on a fork or a local chain, which no wallet may mistake for the real one.
    pub fn on_test_network(self, chain_id: u64, wallet_rpc_url: Option<String>) -> Self {
        Self { chain_id, wallet_rpc_url, name: format!("{} (test)", self.name), explorer_url: None, ..self }
    }

    pub fn can_swap(&self) -> bool {
        self.venue_names().next().is_some()
    }

    pub fn venue_names(&self) -> impl Iterator<Item = &str> {
        let (v2, v3, v4) = (self.v2.as_ref(), self.v3.as_ref(), self.v4.as_ref());
        [v2.map(|v2| &*v2.name), v3.map(|v3| &*v3.name), v4.map(|v4| &*v4.name)].into_iter().flatten()
    }

    /// The wrapped coin and the stablecoin: what positions are entered from, and what routes pass through.
    pub fn anchors(&self) -> [Address; 2] {
        [self.wrapped_native, self.stablecoin]
    }

    /// What our own swaps and deposits approve.
    pub fn spenders(&self) -> Vec<Address> {
        let universal = self.v4.iter().flat_map(|v4| [v4.router, PERMIT2]);
        self.v2
            .iter()
            .map(|v2| v2.router)
            .chain(self.v3.iter().map(|v3| v3.router))
            .chain(universal)
            .chain(self.bridge.iter().map(|bridge| bridge.spoke_pool))
            .collect()
    }

    /// Of a contract that keeps nothing for a sender: what arrives there is lost, or anyone's to take.
    pub fn name_of(&self, contract: Address) -> Option<&str> {
        let v2 = self.v2.iter().map(|v2| (&*v2.name, vec![v2.factory, v2.router]));
        let v3 =
            self.v3.iter().map(|v3| (&*v3.name, vec![v3.factory, v3.position_manager, v3.router, v3.quoter]));
        let v4 =
            self.v4.iter().map(|v4| (&*v4.name, vec![v4.pool_manager, v4.state_view, v4.quoter, v4.router]));
        let nfts = self.nfts.iter().flat_map(|nfts| {
            [("Seaport", vec![nfts.seaport, nfts.conduit]), ("SeaDrop", vec![nfts.seadrop])]
        });
        let mut all = v2
            .chain(v3)
            .chain(v4)
            .chain(nfts)
            .chain(self.bridge.iter().map(|bridge| ("Across", vec![bridge.spoke_pool])))
            .chain([("Permit2", vec![PERMIT2]), ("Multicall3", vec![self.multicall3])]);
        all.find(|(_, contracts)| contracts.contains(&contract)).map(|(name, _)| name)
    }

    /// The error names what is wrong with it.
    fn check(&self) -> Result<(), String> {
        let fees = self.v2.iter().map(|v2| &v2.fee).chain(self.v3.iter().flat_map(|v3| &v3.fees));
        let is_plain =
            |name: &String| *name == name.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
        let rules = [
            (!self.name.trim().is_empty(), "it needs a name"),
            (self.spoken_names.contains(&self.key.to_string()), "spoken_names must include its key"),
            (
                self.spoken_names.iter().all(|name| !name.is_empty() && is_plain(name)),
                "spoken_names must be in lower case, with single spaces",
            ),
            (
                self.anchors().iter().all(|anchor| self.tokens.iter().any(|token| token.address == *anchor)),
                "tokens must include wrapped_native and stablecoin",
            ),
            (self.wrapped_native != self.stablecoin, "wrapped_native and stablecoin must differ"),
            (
                self.tokens.iter().all(|token| token.decimals <= crate::tokens::erc20::MAX_DECIMALS),
                "a token has at most 36 decimals",
            ),
            (fees.into_iter().all(|fee| *fee < 1_000_000), "a fee is in millionths"),
            (
                self.bridge
                    .iter()
                    .flat_map(|bridge| bridge.carries.values())
                    .all(|carried| self.tokens.iter().any(|token| token.address == *carried)),
                "tokens must include those that the bridge carries",
            ),
            (
                !self.launches
                    || self
                        .v3
                        .as_ref()
                        .is_some_and(|v3| v3.router_kind == V3Router::Second && v3.fees.contains(&10_000)),
                "launches need a v3 with swap_router_02 and the fee 10000",
            ),
        ];
        rules
            .iter()
            .find(|(holds, _)| !holds)
            .map_or(Ok(()), |(_, rule)| Err(format!("{}: {rule}", self.key)))
    }
}

/// The built-in chains, and those of an operator's file. One with a built-in chain's key replaces it.
pub fn extended_with(json: &str) -> Result<Vec<ChainInfo>, String> {
    let (mut chains, own): (_, Vec<ChainInfo>) =
        (built_in(), serde_json::from_str(json).map_err(|error| error.to_string())?);
    let mut keys = std::collections::HashSet::new();
    for info in own {
        info.check()?;
        if !keys.insert(info.key.clone()) {
            return Err(format!("it has two chains with the key {}", info.key));
        }
        let clashes = |other: &&ChainInfo| {
            other.key != info.key
                && (other.chain_id == info.chain_id
                    || other.spoken_names.iter().any(|name| info.spoken_names.contains(name)))
        };
        if let Some(other) = chains.iter().find(clashes) {
            return Err(format!("{} has the chain_id or a spoken name of {}", info.key, other.key));
        }
        match chains.iter_mut().find(|other| other.key == info.key) {
            Some(built_in) => *built_in = info,
            None => chains.push(info),
        }
    }
    Ok(chains)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUILT_IN: &str = include_str!("../../chains.json");

    #[test]
    fn the_built_in_chains_pass_the_checks_of_an_operators_file() {
        assert_eq!(
            extended_with(BUILT_IN).unwrap().iter().map(|info| info.chain_id).collect::<Vec<_>>(),
            [4663, 56]
        );
    }

    #[test]
    fn a_feed_with_a_daily_heartbeat_is_not_stale_while_its_update_is_on_the_way() {
        let info = &built_in()[0];
        for feed in info.tokens.iter().filter_map(|token| token.feed).chain([info.native.feed]) {
            assert_eq!(feed.max_age_seconds, 24 * 60 * 60 + 60, "{}", feed.address);
        }
    }

    #[test]
    fn a_new_chain_cannot_pass_for_another() {
        let renamed = BUILT_IN.replace(r#""key": "bnb""#, r#""key": "bsc""#);
        assert_eq!(extended_with(&renamed).unwrap_err(), "bsc has the chain_id or a spoken name of bnb");
    }
}
