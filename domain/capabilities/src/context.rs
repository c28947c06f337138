//! What a tool may use, and who is calling it.

use std::{collections::HashMap, sync::Arc, time::Duration};

use countersign_market::{Market, cached};
use countersign_providers::{Chain, Chains, chainpatrol::ChainPatrol, x::X};
use countersign_rules::{
    address::Address,
    asset::ChainKey,
    flags::{Flag, Flags},
    ids::{ConnectionId, CustomerId, RunId},
    preferences::Preferences,
    refusal::{ErrorCode, Refusal},
    scope::{Scope, ScopePrefix, Scopes},
};
use countersign_store::{
    self as store, Pool,
    connections::Barrier,
    customers::{self, Wallet},
    events::Events,
    runs::Run,
};
use moka::future::Cache;

use crate::{
    arguments::Input,
    reading::Floors,
    registry::Registry,
    shared_reads::SharedReads,
    trace::Metering,
    usage::{Buckets, RateLimits},
};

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
    pub tracing: Metering,
    /// For one chain.
    pub most_queued_runs: u32,
}

pub struct Services {
    pub settings: Settings,
    pub pool: Pool,
    /// For what decides whether a call is taken, so that a refusal does not wait behind the work in hand.
    pub admission_pool: Pool,
    pub events: Events,
    pub market: Market,
    pub registry: Registry,
    pub shared_reads: SharedReads,
    pub(crate) floors: Arc<Floors>,
    pub(crate) buckets: Buckets,
    pub(crate) urgent_usage: tokio::sync::Notify,
    flags: Cache<(), Arc<Flags>>,
    backlogs: Cache<ChainKey, u32>,
}

impl Services {
    pub async fn start(settings: Settings, pool: Pool, chains: Chains) -> store::Result<Arc<Self>> {
        Ok(Arc::new(Self {
            buckets: Buckets::new(settings.rate_limits, governor::clock::MonotonicClock),
            urgent_usage: Default::default(),
            floors: Arc::default(),
            shared_reads: SharedReads::new(settings.read_cache),
            events: Events::listen(&pool).await?,
            registry: Registry::new(chains.iter().map(|chain| &chain.book)),
            market: Market::new(pool.clone(), chains).with_chainpatrol(settings.chainpatrol.clone()),
            settings,
            admission_pool: store::side_pool(&pool),
            pool,
            backlogs: Cache::builder().time_to_live(Duration::from_millis(250)).build(),
            flags: Cache::builder().time_to_live(Duration::from_millis(750)).build(),
        }))
    }

    /// Under a second old. Whatever changes something uses `current_flags`.
    pub async fn cached_flags(&self) -> Result<Arc<Flags>, Refusal> {
        let load =
            || async { Ok(Arc::new(store::flags::load(&self.admission_pool, &self.settings.flags).await?)) };
        cached(&self.flags, (), load).await
    }

    pub async fn current_flags(&self) -> Result<Flags, Refusal> {
        Ok(store::flags::load(&self.pool, &self.settings.flags).await?)
    }

    /// A request that would only grow stale in the queue is better refused.
    pub(crate) async fn require_room(&self, chain: &ChainKey) -> Result<(), Refusal> {
        let load = || async { Ok(store::runs::backlog(&self.admission_pool, chain).await?) };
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

pub fn mcp_disabled() -> Refusal {
    ErrorCode::McpDisabled.because("The operator has turned off access for AI clients. Try again later.")
}

pub fn overloaded() -> Refusal {
    ErrorCode::RateLimited.because("The server has too much in hand, so this call was not run. Repeat it shortly, with the same client_request_id if it had one.")
}

pub fn barred(barrier: Barrier, settings: &Settings) -> Refusal {
    match barrier {
        Barrier::Paused => ErrorCode::ClientsPaused.because(format!(
            "The account's owner has paused all AI clients, and can resume them at {}/account.",
            settings.web_origin
        )),
        Barrier::AccountSuspended => ErrorCode::Suspended.because(format!(
            "The operator has suspended this account. Its owner can still withdraw at {}/account.",
            settings.web_origin
        )),
        Barrier::ClientSuspended => ErrorCode::Suspended.because("The operator has suspended this client."),
    }
}

#[derive(Clone, Debug)]
pub struct Caller {
    pub customer: CustomerId,
    pub connection: ConnectionId,
    pub scopes: Scopes,
    /// The canonical wallet comes first.
    pub wallets: Vec<Wallet>,
    /// As of when the caller was loaded. Whatever decides something reads them again under a lock.
    pub preferences: Preferences,
    pub x_username: Option<String>,
    /// The customer on the account page, as opposed to an AI client.
    pub is_owner: bool,
}

impl Caller {
    pub async fn load(
        pool: &Pool,
        customer: CustomerId,
        connection: ConnectionId,
        scopes: Scopes,
    ) -> store::Result<Self> {
        let (wallets, (preferences, x_username)) =
            (customers::wallets(pool, customer).await?, customers::profile(pool, customer).await?);
        Ok(Self { customer, connection, scopes, wallets, preferences, x_username, is_owner: false })
    }
}

/// One use of a tool.
pub struct Call<'a> {
    pub services: &'a Services,
    pub caller: &'a Caller,
    pub chain: &'a Chain,
    pub wallet: &'a Wallet,
    /// Whether the caller named the chain, as opposed to getting the default.
    pub named_chain: bool,
    pub named_wallet: bool,
    /// Set when the worker takes it up.
    pub run: Option<RunId>,
}

impl<'a> Call<'a> {
    pub fn new(
        services: &'a Services,
        caller: &'a Caller,
        chain: Option<&ChainKey>,
        wallet: Option<Address>,
    ) -> Result<Self, Refusal> {
        let (named_chain, named_wallet) = (chain.is_some(), wallet.is_some());
        let chains = &services.market.chains;
        let chain = chain.map_or(Ok(chains.default_chain()), |key| chains.get(key))?;
        let wallet =
            caller.wallets.iter().find(|own| wallet.is_none_or(|named| named == own.address)).ok_or_else(
                || {
                    ErrorCode::NotFound.because(
                    "That wallet is not linked to this account. get_connected_account lists the linked ones.",
                )
                },
            )?;
        Ok(Self { services, caller, chain, wallet, named_chain, named_wallet, run: None })
    }

    /// Whether an action of this wallet could be signed with no link, were it within the limits.
    pub async fn runs_unattended(&self) -> Result<bool, Refusal> {
        Ok(self.wallet.has_server_signer()
            && self.caller.preferences.allow_unattended()
            && self
                .services
                .cached_flags()
                .await?
                .is_on(Flag::McpDelegatedTradingEnabled, self.caller.customer))
    }

    /// For a snipe or a standing order. The pipeline would stop each of these too, but at the cost of a try.
    pub(crate) fn may_fire(&self, flags: &Flags) -> bool {
        let (is_on, preferences) = (|flag| flags.is_on(flag, self.caller.customer), self.caller.preferences);
        self.wallet.has_server_signer()
            && preferences.allow_unattended()
            && !(preferences.safe_mode || is_on(Flag::SafeMode))
            && is_on(Flag::EnableCustomerMcp)
            && is_on(Flag::McpDelegatedTradingEnabled)
    }

    pub fn market(&self) -> &'a Market {
        &self.services.market
    }

    pub fn pool(&self) -> &'a Pool {
        &self.services.pool
    }
}

/// A queued call, as the worker takes it up again.
pub struct StoredCall {
    run: RunId,
    caller: Caller,
    input: Input,
}

impl StoredCall {
    pub async fn load(services: &Services, run: &Run) -> Result<Self, Refusal> {
        // Scopes were checked when it was queued; the worker acts under none.
        let caller =
            Caller::load(&services.pool, run.customer_id, run.connection_id, Scopes::default()).await?;
        let caller = Caller { is_owner: run.is_by_owner, ..caller };
        Ok(Self {
            run: run.id,
            caller,
            input: serde_json::from_value(run.input.clone()).map_err(Refusal::internal)?,
        })
    }

    pub fn call<'a>(&'a self, services: &'a Services) -> Result<Call<'a>, Refusal> {
        let call = Call::new(services, &self.caller, self.input.chain.as_ref(), self.input.wallet)?;
        Ok(Call { run: Some(self.run), ..call })
    }

    pub fn fields(&self) -> serde_json::Value {
        self.input.fields.clone()
    }
}
