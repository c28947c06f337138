//! What a tool may use, and one use of it.

use std::sync::Arc;

use countersign_app::{Caller, Services, Settings};
use countersign_market::Market;
use countersign_providers::{Chain, Chains};
use countersign_rules::{
    address::Address,
    asset::ChainKey,
    flags::Flag,
    ids::RunId,
    lifecycle::Action,
    refusal::{ErrorCode, Refusal},
    scope::Scopes,
};
use countersign_store::{
    self as store, Pool,
    accounts::{address_book::Entry, customers::Wallet, profiles::Profile},
    queue::runs::Run,
};

use crate::{arguments::Input, attention::Attention, registry::Registry, shared_reads::SharedReads};

/// The services, with the tools that use them.
pub struct Toolbox {
    services: Services,
    pub registry: Registry,
    pub shared_reads: SharedReads,
    pub(crate) attention: Attention,
}

impl Toolbox {
    pub async fn start(settings: Settings, pool: Pool, chains: Chains) -> store::Result<Arc<Self>> {
        Ok(Arc::new(Self {
            shared_reads: SharedReads::new(settings.read_cache),
            attention: Attention::default(),
            registry: Registry::new(chains.iter().map(|chain| (&chain.info, chains.is_offered(chain)))),
            services: Services::start(settings, pool, chains).await?,
        }))
    }
}

impl std::ops::Deref for Toolbox {
    type Target = Services;

    fn deref(&self) -> &Services {
        &self.services
    }
}

/// One use of a tool.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub services: &'a Toolbox,
    pub caller: &'a Caller,
    pub chain: &'a Chain,
    pub wallet: &'a Wallet,
    /// Whether the caller named the chain, as opposed to getting the default.
    pub named_chain: bool,
    pub named_wallet: bool,
    /// Set when the worker takes it up.
    pub run: Option<RunId>,
    /// The caller's, if it has just been read.
    pub address_book: Option<&'a [Entry]>,
}

impl<'a> Call<'a> {
    pub fn new(
        services: &'a Toolbox,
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
        Ok(Self { services, caller, chain, wallet, named_chain, named_wallet, run: None, address_book: None })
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

    pub fn at_one_block<F: Future>(&self, reading: F) -> impl Future<Output = F::Output> {
        let wallets = self.caller.wallets.iter().map(|wallet| wallet.address).collect();
        self.services.read_for(self.chain, wallets, reading)
    }

    /// Whose holdings a read is of: any public address, or else the wallet.
    pub fn holder(&self, address: Option<Address>) -> Result<Address, Refusal> {
        match address {
            Some(_) if self.named_wallet => {
                Err(ErrorCode::InvalidInput.because("Give either address or wallet."))
            }
            address => Ok(address.unwrap_or(self.wallet.address)),
        }
    }

    /// The index follows only customers' wallets. What it has of another customer's must not show that they are one.
    pub async fn holdings(
        &self,
        chain: &Chain,
        holder: Address,
    ) -> Result<countersign_market::balances::Holdings, Refusal> {
        match self.owns(holder) {
            true => self.market().all_holdings(chain, holder).await,
            false => self.market().public_holdings(chain, holder).await,
        }
    }

    pub fn owns(&self, address: Address) -> bool {
        self.caller.wallets.iter().any(|own| own.address == address)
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
    pub async fn load(services: &Toolbox, run: &Run) -> Result<Self, Refusal> {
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

    pub fn of_action(action: &Action, profile: &Profile, input: serde_json::Value) -> Result<Self, Refusal> {
        let caller = Caller {
            customer: action.customer_id,
            connection: action.connection_id,
            scopes: Scopes::default(),
            wallets: profile.wallets.clone(),
            preferences: profile.preferences,
            x_username: profile.x_username.clone(),
            is_owner: action.is_by_owner(),
        };
        Ok(Self {
            run: action.run_id,
            caller,
            input: serde_json::from_value(input).map_err(Refusal::internal)?,
        })
    }

    pub fn call<'a>(&'a self, services: &'a Toolbox) -> Result<Call<'a>, Refusal> {
        let call = Call::new(services, &self.caller, self.input.chain.as_ref(), self.input.wallet)?;
        Ok(Call { run: Some(self.run), ..call })
    }

    pub fn fields(&self) -> serde_json::Value {
        self.input.fields.clone()
    }
}
