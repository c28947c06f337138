//! What a process needs to do anything: its settings, the database and the market.

use std::{collections::HashMap, sync::Arc, time::Duration};

use countersign_market::{Market, cached};
use countersign_providers::{
    Chains,
    services::{chainpatrol::ChainPatrol, fetcher::Fetcher, x::X},
};
use countersign_rules::{
    address::Address,
    asset::ChainKey,
    flags::{Flag, Flags},
    refusal::{ErrorCode, Refusal},
    scope::{Scope, ScopePrefix},
    usd::Usd,
};
use countersign_store::{self as store, Pool, batches::Batcher, events::Events};
use moka::future::Cache;

use crate::{
    admission::overloaded,
    reading,
    submit::Intake,
    usage::{Buckets, RateLimits},
};

/// An account's allowance of tracing time.
#[derive(Clone, Copy, Debug)]
pub struct Metering {
    pub per_day: Duration,
    pub per_run: Duration,
}

#[derive(Clone, Debug)]
pub struct Settings {
    /// Where browsers reach the pages, with no trailing slash.
    pub web_origin: String,
    pub scope_prefix: ScopePrefix,
    /// The flags that the environment sets.
    pub flags: HashMap<Flag, bool>,
    pub rate_limits: RateLimits,
    /// How long an answer from the NFT index is given again.
    pub read_cache: Duration,
    pub x: Option<X>,
    pub chainpatrol: Option<ChainPatrol>,
    /// For URLs that strangers choose.
    pub fetcher: Fetcher,
    pub tracing: Metering,
    /// The most that one action may move, whoever signs it.
    pub ceiling: Option<Usd>,
    /// For one chain.
    pub most_queued_runs: u32,
}

pub struct Services {
    pub settings: Settings,
    pub pool: Pool,
    /// For what every call and action needs, so that neither a refusal nor a trade waits behind slower work.
    pub keyed_pool: Pool,
    pub events: Events,
    pub market: Market,
    pub(crate) oldest_blocks: Arc<Batcher<(ChainKey, Vec<Address>), u64>>,
    pub(crate) intake: Intake,
    pub buckets: Buckets,
    pub(crate) urgent_usage: tokio::sync::Notify,
    flags: Cache<(), Arc<Flags>>,
    backlogs: Cache<ChainKey, u32>,
}

impl Services {
    pub async fn start(settings: Settings, pool: Pool, chains: Chains) -> store::Result<Self> {
        let keyed_pool = store::keyed_pool(&pool);
        Ok(Self {
            buckets: Buckets::new(settings.rate_limits, governor::clock::MonotonicClock),
            urgent_usage: Default::default(),
            oldest_blocks: Arc::new(reading::oldest_blocks(&keyed_pool)),
            intake: Intake::new(&keyed_pool),
            events: Events::listen(&pool).await?,
            market: Market::new(pool.clone(), chains).with_chainpatrol(settings.chainpatrol.clone()),
            settings,
            keyed_pool,
            pool,
            backlogs: Cache::builder().time_to_live(Duration::from_millis(250)).build(),
            flags: Cache::builder().time_to_live(Duration::from_millis(750)).build(),
        })
    }

    /// Under a second old. Whatever changes something uses `current_flags`.
    pub async fn cached_flags(&self) -> Result<Arc<Flags>, Refusal> {
        let load = || async {
            Ok(Arc::new(store::operating::flags::load(&self.keyed_pool, &self.settings.flags).await?))
        };
        cached(&self.flags, (), load).await
    }

    pub async fn current_flags(&self) -> Result<Flags, Refusal> {
        Ok(store::operating::flags::load(&self.pool, &self.settings.flags).await?)
    }

    /// A request that would only grow stale in the queue is better refused.
    pub async fn require_room(&self, chain: &ChainKey) -> Result<(), Refusal> {
        let load = || async { Ok(store::queue::runs::backlog(&self.keyed_pool, chain).await?) };
        let backlog = cached(&self.backlogs, chain.clone(), load).await?;
        if backlog < self.settings.most_queued_runs { Ok(()) } else { Err(overloaded()) }
    }

    pub fn forget_flags(&self) {
        self.flags.invalidate_all();
    }

    pub fn missing_scope(&self, scope: Scope) -> Refusal {
        ErrorCode::InsufficientScope.because(format!(
            "This needs the scope {}. Ask the person to connect again and allow it.",
            self.settings.scope_prefix.name(scope)
        ))
    }
}
