//! What is known of each chain before asking it anything.

use std::{collections::BTreeMap, time::Duration};

use countersign_rules::{
    address::{Address, Hash},
    asset::{Asset, ChainKey},
    nft::Side,
};
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, Error},
};
use serde_json::Value;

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
    /// Its names are everyday words, so a sentence means the chain only by "on" and one of them.
    #[serde(default)]
    pub spoken_only_after_on: bool,
    /// What stands before an address to tie it to this chain, as in `eth:0x…` (EIP-3770).
    #[serde(default)]
    pub short_names: Vec<String>,
    pub explorer_url: Option<String>,
    /// Offered to a wallet that does not know the chain. The server never calls it.
    pub wallet_rpc_url: Option<String>,
    /// The time between blocks. Waits that are counted in blocks are no shorter than their setting.
    #[serde(default)]
    pub block_millis: u32,
    /// Anyone can see a transaction before it is mined, and trade around it.
    #[serde(default)]
    pub pending_is_public: bool,
    /// For a unit of gas. Nothing that offers less is mined.
    #[serde(default)]
    pub least_tip_wei: u64,
    /// A transaction pays for its data, and its operator's fee, on top of its gas.
    #[serde(default)]
    pub op_stack: bool,
    /// Chainlink's, which says whether the sequencer is up.
    pub sequencer_feed: Option<Address>,
    /// ENS's Universal Resolver, which resolves names for every chain.
    pub ens_resolver: Option<Address>,
    pub multicall3: Address,
    pub native: NativeCoin,
    pub wrapped_native: Address,
    /// The one that "dollars" means. Tokens that are marked `is_stablecoin` are others.
    pub stablecoin: Address,
    /// Verified without any setup.
    pub tokens: Vec<BuiltInToken>,
    /// The chain is young enough for our own index to stand for all that a wallet holds.
    #[serde(default)]
    pub inventory_from_logs: bool,
    #[serde(default, deserialize_with = "one_or_several")]
    pub v2: Vec<V2>,
    #[serde(default, deserialize_with = "one_or_several")]
    pub v3: Vec<V3>,
    pub v4: Option<V4>,
    pub nfts: Option<NftVenue>,
    pub bridge: Option<Bridge>,
    /// Tokens can be launched on the first of `v3`.
    #[serde(default)]
    pub launches: bool,
    /// It has EIP-7702, and the contracts of [`crate::delegation`].
    #[serde(default)]
    pub grants: bool,
}

/// Not an untagged enum, whose error would not name the field that is wrong.
fn one_or_several<'de, D: Deserializer<'de>, T: DeserializeOwned>(json: D) -> Result<Vec<T>, D::Error> {
    let list = match Value::deserialize(json)? {
        Value::Null => Vec::new(),
        Value::Array(several) => several,
        one => vec![one],
    };
    serde_json::from_value(list.into()).map_err(D::Error::custom)
}

fn yes() -> bool {
    true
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
    /// The token that listings and offers are priced in, where that is not the native coin.
    pub currency: Option<Address>,
    pub seadrop: Option<Address>,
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
    #[serde(default)]
    pub is_stablecoin: bool,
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
    /// The chain's Universal Router can reach its pools.
    #[serde(default = "yes")]
    pub universal_router: bool,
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
    /// The chain's Universal Router can reach its pools.
    #[serde(default = "yes")]
    pub universal_router: bool,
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
    /// A Universal Router.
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
        let name = format!("{} (test)", self.name);
        Self { chain_id, wallet_rpc_url, name, explorer_url: None, block_millis: 0, ..self }
    }

    pub fn block_time(&self) -> Duration {
        Duration::from_millis(self.block_millis.into())
    }

    pub fn can_swap(&self) -> bool {
        self.venue_names().next().is_some()
    }

    pub fn venue_names(&self) -> impl Iterator<Item = &str> {
        let (v2, v3) = (self.v2.iter().map(|v2| &*v2.name), self.v3.iter().map(|v3| &*v3.name));
        v2.chain(v3).chain(self.v4.iter().map(|v4| &*v4.name))
    }

    pub fn token(&self, contract: Address) -> Option<&BuiltInToken> {
        self.tokens.iter().find(|token| token.address == contract)
    }

    /// The main one first.
    pub fn stablecoins(&self) -> impl Iterator<Item = Address> {
        let others =
            self.tokens.iter().filter(|token| token.is_stablecoin && token.address != self.stablecoin);
        [self.stablecoin].into_iter().chain(others.map(|token| token.address))
    }

    pub fn is_stablecoin(&self, contract: Address) -> bool {
        self.stablecoins().any(|stablecoin| stablecoin == contract)
    }

    /// The wrapped coin and then the stablecoins: what positions are entered from, and what routes pass through.
    pub fn anchors(&self) -> impl Iterator<Item = Address> {
        [self.wrapped_native].into_iter().chain(self.stablecoins())
    }

    pub fn is_anchor(&self, contract: Address) -> bool {
        contract == self.wrapped_native || self.is_stablecoin(contract)
    }

    /// What the NFT market's prices are counted in.
    pub fn nft_unit(&self) -> Asset {
        let currency = self.nfts.as_ref().and_then(|venue| venue.currency);
        currency.map_or(Asset::Native, |contract| Asset::Erc20 { contract })
    }

    /// What an order is in unless it is in the stablecoin. Seaport cannot take the native coin from an offer's maker.
    pub fn nft_currency(&self, side: Side) -> Asset {
        match (self.nft_unit(), side) {
            (Asset::Native, Side::Offer) => Asset::Erc20 { contract: self.wrapped_native },
            (unit, _) => unit,
        }
    }

    pub fn nft_symbol(&self) -> &str {
        self.symbol_of(self.nft_unit())
    }

    /// Of the native coin or one of the book's tokens.
    pub fn symbol_of(&self, asset: Asset) -> &str {
        asset
            .contract()
            .and_then(|contract| self.token(contract))
            .map_or(&self.native.symbol, |token| &token.symbol)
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
            [("Seaport", vec![nfts.seaport, nfts.conduit]), ("SeaDrop", Vec::from_iter(nfts.seadrop))]
        });
        let mut all = v2
            .chain(v3)
            .chain(v4)
            .chain(nfts)
            .chain(self.bridge.iter().map(|bridge| ("Across", vec![bridge.spoke_pool])))
            .chain([("Permit2", vec![PERMIT2]), ("Multicall3", vec![self.multicall3])]);
        all.find(|(_, contracts)| contracts.contains(&contract)).map(|(name, _)| name)
    }
}
