//! What a tool declares. The tool list, the catalog and the reference in the docs all derive from this.

use std::time::Duration;

use countersign_market::Market;
use countersign_providers::Chain;
use countersign_rules::{
    address::Address,
    asset::{Asset, ChainKey},
    bounds::Bounds,
    effects::Effects,
    plan::{PartNumber, Plan},
    refusal::{ErrorCode, Refusal},
    scope::Scope,
    sentence::Forms,
};
use countersign_store::Tx;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::Call;

#[derive(Clone, Copy, Debug)]
pub struct Spec {
    pub id: &'static str,
    pub title: &'static str,
    /// Read by a model on every request, so every word costs.
    pub description: &'static str,
    pub group: Group,
    pub scope: Scope,
    pub risk: Risk,
    pub requirements: &'static [Requirement],
    /// Whether it has the `chain` field.
    pub takes_chain: bool,
    /// With these, it takes a sentence in place of its typed fields.
    pub forms: Option<Forms>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    JsonSchema,
    strum::Display,
    strum::EnumIter,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Group {
    Core,
    Tokens,
    Contracts,
    Launch,
    Stocks,
    Paper,
    Nft,
    Risk,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Mode {
    Direct,
    ProviderRead,
    AgentRun,
    ActionRun,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    ReadOnly,
    ChangesAccount,
    MovesFunds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Requirement {
    /// An RPC for the chain.
    Chain,
    /// A chain with an RPC and a venue to swap on.
    SwapVenue,
    /// A chain with an RPC and Seaport.
    NftMarket,
    /// Two chains with an RPC and the bridge.
    Bridge,
    /// A chain on which the launch contract has been deployed.
    Launchpad,
    /// The owner's signature through a link, unless it can run unattended.
    Signature,
}

pub trait Tool: 'static {
    /// The tool's own fields. `client_request_id`, `repeat_of`, `preview`, `chain`, `wallet` and the sentence are added for it.
    /// What this serialises to decides whether two calls with one id are the same request.
    type Input: DeserializeOwned + Serialize + JsonSchema + Send + Sync;
    const SPEC: Spec;
    const ACCESS: Access = Access::Scope;
    /// For a task that makes an order. Every transaction takes `preview` anyway.
    const TAKES_PREVIEW: bool = false;
}

/// Which credentials a tool serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Those with its scope.
    Scope,
    /// Those too with the scope that made the run that it is asked about. It answers with that run or action itself.
    ScopeOrMaker,
    /// Only those with the scope that made the action that it is asked about.
    Maker,
}

/// The input of a tool that has no fields of its own.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct NoInput {}

/// Answered in the API process.
pub trait Read: Tool {
    type Output: Serialize + JsonSchema;
    /// `Direct` or `ProviderRead`.
    const MODE: Mode;
    /// Its answer is the same for every customer, and has a `freshness`.
    const IS_SHARED: bool = false;
    /// Its answer has `attention` too, when something waits for the owner.
    const SHOWS_ATTENTION: bool = false;
    /// It gives up on each silent chain by itself, and may answer without the call's own.
    const READS_OTHER_CHAINS: bool = false;

    fn read(
        call: &Call<'_>,
        input: Self::Input,
    ) -> impl Future<Output = Result<Self::Output, Refusal>> + Send;
}

/// What a task answers when another job is at work on the same run. That is no failure of the run.
pub fn under_way() -> Refusal {
    ErrorCode::Timeout.because("Another job is still running this.")
}

/// Moves no money. It is queued for the worker, unless the registry has it as `immediate`.
pub trait Task: Tool {
    /// What `prepare` hands to `commit`.
    type Prepared: Send + 'static;
    /// Give it a `summary`, which becomes the run's.
    type Output: Serialize + JsonSchema;

    /// Runs in the API process, so that bad input queues nothing.
    fn check(_: &Call<'_>, _: &Self::Input) -> impl Future<Output = Result<(), Refusal>> + Send {
        async { Ok(()) }
    }

    /// The slow part, if any. It may run more than once, so it must change nothing.
    fn prepare(
        call: &Call<'_>,
        input: Self::Input,
    ) -> impl Future<Output = Result<Self::Prepared, Refusal>> + Send;

    /// Runs in the transaction that finishes the run, so it takes effect exactly once.
    fn commit(
        call: &Call<'_>,
        tx: &mut Tx,
        prepared: Self::Prepared,
    ) -> impl Future<Output = Result<Self::Output, Refusal>> + Send;
}

/// Makes exactly one action. It can only plan; the pipeline simulates, decides and hands off.
pub trait Transaction: Tool {
    /// What is frozen at first planning: tokens, recipient and the amount spent.
    type Intent: Serialize + DeserializeOwned + Send + Sync;

    /// The chain of its first step, if that is not the call's.
    fn first_chain(_: &Call<'_>, _: &Self::Input) -> Result<Option<ChainKey>, Refusal> {
        Ok(None)
    }

    /// Runs in the API process, so that bad input queues nothing. Gives what it understood, as an imperative
    /// with no full stop: "Send 5 USDG to savings".
    fn understand(
        call: &Call<'_>,
        input: &Self::Input,
    ) -> impl Future<Output = Result<String, Refusal>> + Send;

    fn resolve(
        call: &Call<'_>,
        input: &Self::Input,
    ) -> impl Future<Output = Result<Self::Intent, Refusal>> + Send;

    /// Plans the steps that remain, at today's prices. It is called again for every quote, claim and step.
    fn plan(
        planning: &Planning<'_>,
        intent: &Self::Intent,
    ) -> impl Future<Output = Result<Plan, Refusal>> + Send;
}

pub struct Planning<'a> {
    pub market: &'a Market,
    pub chain: &'a Chain,
    pub wallet: Address,
    /// Who sends the steps: the wallet, or its spender.
    pub sender: Address,
    /// How long a step that has a deadline is to stay good.
    pub patience: Duration,
    /// Strangers can see a step before it is mined, and it is sent while its quote is fresh.
    pub is_exposed: bool,
    /// What the steps so far did on this chain.
    pub done: &'a [Effects],
    /// What they were allowed to do.
    pub done_bounds: &'a Bounds,
    /// Of a plan in parts, those that they have carried out.
    pub parts_done: &'a [PartNumber],
    /// On a claim: the bounds that the owner clicked on. The pipeline refuses a plan that is looser.
    pub approved: Option<&'a Bounds>,
    /// One that an earlier try has left approved, and that a swap keeps to.
    pub router: Option<Address>,
    /// Takes a draft that the plan will probably equal. The pipeline begins to simulate it, and keeps the result only if so.
    pub foresee: &'a (dyn Fn(&Plan) + Sync),
}

impl Planning<'_> {
    /// Whether a step that spends it is done. The effects would not do: they come from the asset's own logs.
    pub fn has_spent(&self, asset: Asset) -> bool {
        !self.done_bounds.most_spent(asset).is_zero()
    }
}
