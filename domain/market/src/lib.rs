//! What needs both the database and a chain: which token is meant, what it is worth, and how to trade it.

pub mod amounts;
pub mod approvals;
pub mod balances;
pub mod books;
pub mod bridging;
pub mod foreign_calls;
pub mod grants;
pub mod holders;
pub mod inventory;
pub mod nfts;
mod other_chains;
mod paused_feeds;
mod pool_prices;
mod pools;
mod price_survey;
pub mod prices;
pub mod reports;
pub mod screening;
pub mod search;
pub mod spots;
pub mod swaps;
pub mod tokens;
pub mod trace;
mod traders;
mod valuation;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use countersign_providers::{
    Chains,
    nfts::opensea::Consent,
    node::ahead::as_mined,
    services::{blockscout::Listing, chainpatrol::ChainPatrol},
    tokens::{feeds::Reading, stocks::StockState},
};
use countersign_rules::{
    address::{Address, Hash},
    asset::{Asset, ChainKey, Token},
    refusal::Refusal,
    screening::Screened,
};
use countersign_store::{Pool, index::volume::Traded};
use moka::future::Cache;

#[derive(Clone)]
pub struct Market {
    pub chains: Chains,
    pool: Pool,
    verified: Cache<ChainKey, Arc<[tokens::Verified]>>,
    unverified: Cache<(ChainKey, Address), Token>,
    stocks: Cache<(ChainKey, Address), StockState>,
    prices: Cache<(ChainKey, Asset), Option<prices::Priced>>,
    /// However old. They say what to ask early, and are shown only while they are recent.
    last_prices: Cache<(ChainKey, Asset), (Instant, Option<prices::Priced>)>,
    last_reads: Cache<(ChainKey, Address), Arc<balances::LastRead>>,
    /// Recipients that have code or have sent a transaction, which no later block undoes.
    alive: Cache<(ChainKey, Address), ()>,
    feeds: Cache<(ChainKey, Address), Option<Reading>>,
    snapshots: Cache<(ChainKey, Address), Arc<balances::Snapshot>>,
    provider_listings: Cache<(ChainKey, Address), Listing>,
    most_traded: Cache<(ChainKey, chrono::TimeDelta), Arc<[Traded]>>,
    /// By order, taker and item. OpenSea allows few of these requests, and a signing page asks again and again.
    consents: Cache<(Hash, Address, Asset), Consent>,
    opensea_lookups: Cache<(ChainKey, Address), ()>,
    chainpatrol: Option<ChainPatrol>,
    patrolled: Cache<Screened, ()>,
}

impl Market {
    pub fn new(pool: Pool, chains: Chains) -> Self {
        Self {
            chains,
            pool,
            verified: cache(1),
            unverified: cache(300),
            stocks: cache(1),
            prices: cache(2),
            last_prices: cache(86_400),
            last_reads: cache(86_400),
            alive: cache(3_600),
            feeds: cache(1),
            snapshots: cache(3),
            provider_listings: cache(60),
            most_traded: cache(2),
            consents: cache(60),
            opensea_lookups: cache(15),
            chainpatrol: None,
            patrolled: cache(60),
        }
    }

    pub fn with_chainpatrol(self, chainpatrol: Option<ChainPatrol>) -> Self {
        Self { chainpatrol, ..self }
    }
}

/// Simultaneous callers share one load. Its future, which is large, is made only on a miss.
pub async fn cached<Key, Value, Loading>(
    cache: &Cache<Key, Value>,
    key: Key,
    load: impl FnOnce() -> Loading,
) -> Result<Value, Refusal>
where
    Key: std::hash::Hash + Eq + Send + Sync + 'static,
    Value: Clone + Send + Sync + 'static,
    Loading: Future<Output = Result<Value, Refusal>>,
{
    if let Some(value) = cache.get(&key).await {
        return Ok(value);
    }
    Box::pin(cache.try_get_with(key, as_mined(load()))).await.map_err(Arc::unwrap_or_clone)
}

fn cache<Key: std::hash::Hash + Eq + Send + Sync + 'static, Value: Clone + Send + Sync + 'static>(
    seconds: u64,
) -> Cache<Key, Value> {
    Cache::builder().max_capacity(10_000).time_to_live(Duration::from_secs(seconds)).build()
}
