//! An action with all of it that can change, as one statement read it.

use alloy_primitives::Bytes;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::why;
use crate::{
    action_state::{ActionState, StepState},
    address::{Address, Hash},
    amount::Amount,
    asset::ChainKey,
    budget::Reservation,
    custody::{Custody, Sender},
    effects::Effects,
    fees::Offer,
    ids::{ActionId, ConnectionId, CustomerId, QuoteId, RequestId, RunId, StepId},
    nft::{Order, OrderState},
    origin::Origin,
    plan::Step,
    refusal::{ErrorCode, Refusal},
    report::{Effect, Warning},
    usd::Usd,
    wallet_search::Search,
};

#[derive(Clone, Debug, PartialEq, sqlx::FromRow)]
pub struct Snapshot {
    /// The database's clock, by which every age is judged.
    pub now: DateTime<Utc>,
    #[sqlx(flatten)]
    pub action: Action,
    #[sqlx(json)]
    pub claims: Vec<Claim>,
    /// In order.
    #[sqlx(json)]
    pub steps: Vec<TakenStep>,
    #[sqlx(json(nullable))]
    pub reservation: Option<Held>,
    #[sqlx(json(nullable))]
    pub crossing: Option<CrossingProgress>,
    /// Those that it signed, or gave to a wallet.
    #[sqlx(json)]
    pub orders: Vec<OwnOrder>,
}

#[derive(Clone, Debug, PartialEq, sqlx::FromRow)]
pub struct Action {
    pub id: ActionId,
    pub run_id: RunId,
    pub request_id: RequestId,
    pub customer_id: CustomerId,
    pub connection_id: ConnectionId,
    pub tool: String,
    pub title: String,
    pub origin: Origin,
    /// As it is for this action: a Privy or a permitted wallet's becomes external once the action needs a link.
    pub custody: Custody,
    pub chain: ChainKey,
    /// The owner of the funds.
    pub wallet: Address,
    pub sender: Address,
    /// Others send its transactions for it, and may take hours to.
    pub is_contract_wallet: bool,
    /// Why the spender did not send it, once it has been left to the owner's own wallet.
    #[sqlx(json(nullable))]
    pub left_because: Option<Vec<Warning>>,
    pub state: ActionState,
    pub state_since: DateTime<Utc>,
    /// Grows with every change to the action or to anything in its [`Snapshot`].
    pub revision: i32,
    pub steps_done: i32,
    /// No further step of it may be signed or released.
    pub is_halted: bool,
    /// Token, recipient and amount, frozen at first planning.
    pub intent: Option<Value>,
    pub quote_id: Option<QuoteId>,
    #[sqlx(json(nullable))]
    pub countersignature: Option<Countersignature>,
    #[sqlx(json(nullable))]
    pub failure: Option<Refusal>,
    pub locator: Option<String>,
    pub link_expires_at: Option<DateTime<Utc>>,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Countersignature {
    pub quote: QuoteId,
    pub signature: Bytes,
}

/// A click at a link. Once it has a payload it is a [`TakenStep`] with the same id.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Claim {
    pub id: StepId,
    pub quote_id: QuoteId,
    pub ordinal: i32,
    pub state_since: DateTime<Utc>,
    /// The wallet can make several calls in one transaction.
    pub takes_batch: bool,
    /// `None` while it waits for the worker.
    pub refusal: Option<Refusal>,
}

/// A plan's step that the server has signed, or has released to a wallet.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct TakenStep {
    pub id: StepId,
    pub action_id: ActionId,
    pub quote_id: QuoteId,
    /// Its place in the action, from 0.
    pub ordinal: i32,
    pub wallet: Address,
    pub sender: Address,
    pub custody: Custody,
    pub planned: Step,
    pub is_last_step: bool,
    pub state: StepState,
    pub state_since: DateTime<Utc>,
    /// Ours from the first signature, for life; a wallet's once its transaction has been seen.
    pub nonce: Option<u64>,
    /// A customer's wallet has it, and is given no other payload meanwhile.
    pub holds_wallet: bool,
    /// The block and the sender's nonce when it was taken. No transaction with a lower nonce can settle it.
    pub search_start: Search,
    /// How far from there the sender's transactions have been searched.
    pub search: Search,
    /// How far token logs have been searched for a transaction that wraps the payload.
    pub logs_searched_block: Option<u64>,
    pub delivered_at: Option<DateTime<Utc>>,
    pub cancel_requested: bool,
    /// Why one of our own cannot get into a block.
    pub parked: Option<String>,
    pub abandoned: bool,
    /// The wallet has had more than one prompt for it.
    pub was_shown_again: bool,
    /// What the page said. It settles nothing until the chain agrees.
    pub reported_hash: Option<Hash>,
    pub tx_hash: Option<Hash>,
    pub block_number: Option<u64>,
    pub block_hash: Option<Hash>,
    pub effects: Option<Effects>,
    pub fee: Option<Amount>,
    /// What went wrong in its block.
    #[serde(rename = "refusal")]
    pub mishap: Option<Refusal>,
    /// Further transactions in which the wallet sent the same payload.
    pub repeat_hashes: Vec<Hash>,
    /// Its block decides the action.
    pub ends_action: bool,
    pub was_orphaned: bool,
    pub finalized: bool,
    /// Newest first.
    pub attempts: Vec<Attempt>,
}

/// Bytes that we signed. All attempts of a step have its one nonce.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Attempt {
    pub hash: Hash,
    pub ordinal: i32,
    pub raw: Bytes,
    pub gas_limit: u64,
    pub offer: Offer,
    pub is_cancel: bool,
    pub created_at: DateTime<Utc>,
}

/// What an action holds of the customer's limits.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Held {
    pub worst_case: Reservation,
    /// The worst case, and the actual cost once it is settled.
    #[serde(with = "crate::usd::micros")]
    pub counted: Usd,
    /// What was counted when its funds crossed a bridge. What it then spends of them can only raise that.
    #[serde(with = "crate::usd::micros")]
    pub crossed: Usd,
    pub is_settled: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct OwnOrder {
    pub order: Order,
    pub state: OrderState,
    pub is_final: bool,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, sqlx::Type, schemars::JsonSchema, ts_rs::TS,
)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum CrossingState {
    Deposited,
    Filled,
    RefundDue,
    Refunded,
}

/// A bridge deposit that a block shows, on its way to its fill or its refund.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct CrossingProgress {
    pub step_id: StepId,
    pub origin: ChainKey,
    pub destination: ChainKey,
    /// As the bridge logged it.
    pub deposit: Value,
    pub state: CrossingState,
    /// When filled, a block of the destination that has the fill. When a refund is due, how far the origin has been searched.
    pub seen_block: Option<u64>,
    pub seen_hash: Option<Hash>,
    /// Of the fill or the refund, and what that brought the wallet.
    pub tx_hash: Option<Hash>,
    pub effect: Option<Effect>,
    /// There is nothing more to learn.
    pub is_settled: bool,
    pub created_at: DateTime<Utc>,
}

impl Action {
    /// Ties what is logged within it to the call that asked for the action.
    pub fn span(&self) -> tracing::Span {
        tracing::info_span!("action", request_id = %self.request_id, action_id = %self.id)
    }

    pub fn sender(&self) -> Sender {
        Sender { chain: self.chain.clone(), address: self.sender }
    }

    pub fn is_by_owner(&self) -> bool {
        self.origin == Origin::Owner
    }

    /// It sends the gas float back to the wallet, which needs no signature: nobody else can gain by it.
    pub fn returns_float(&self) -> bool {
        self.is_by_owner() && self.custody == Custody::Permitted
    }

    pub fn draws_on_grants(&self) -> bool {
        self.custody == Custody::Permitted && !self.returns_float()
    }

    /// It has a link, and nothing but the owner's signature there takes it on. A firing can be released from its link.
    pub fn waits_for_owner(&self) -> bool {
        let is_back_with_mandate = self.origin == Origin::Mandate
            && self.state == ActionState::Queued
            && self.countersignature.is_none();
        self.locator.is_some() && !is_back_with_mandate
    }

    /// Nothing of it is with a wallet or on its way to a block, so it can be called off.
    pub fn is_unsigned(&self) -> bool {
        matches!(self.state, ActionState::Queued | ActionState::AwaitingWallet)
    }

    /// Whether that step has a say in where the action stands. An earlier one that a reorg reopened has none.
    pub(super) fn is_waiting_for(&self, step: &TakenStep) -> bool {
        step.ordinal >= self.steps_done
            && matches!(self.state, ActionState::Released | ActionState::Submitted | ActionState::Unresolved)
    }
}

impl Snapshot {
    pub fn step(&self, id: StepId) -> Option<&TakenStep> {
        self.steps.iter().find(|step| step.id == id)
    }

    pub fn claim(&self, id: StepId) -> Option<&Claim> {
        self.claims.iter().find(|claim| claim.id == id)
    }

    /// The steps that are in a block, in order.
    pub fn mined(&self) -> impl Iterator<Item = &TakenStep> + Clone {
        self.steps.iter().filter(|step| step.block_hash.is_some())
    }

    /// Those on the chain that the action is at. What crossed a bridge counts once: as what is now spent here.
    pub fn mined_here(&self) -> impl Iterator<Item = &TakenStep> + Clone {
        self.mined().filter(|step| step.planned.chain == self.action.chain)
    }

    pub fn parts_done(&self) -> impl Iterator<Item = crate::plan::PartNumber> {
        self.mined_here().flat_map(|step| step.planned.parts.iter().copied())
    }

    /// Whether a plan that was made on that block lacks one of the action's steps.
    pub(super) fn has_step_after(&self, block: u64) -> bool {
        self.mined_here().any(|step| step.block_number > Some(block))
    }

    /// A countersigned action has no more use for its link.
    pub fn link_has_expired(&self) -> bool {
        let action = &self.action;
        action.countersignature.is_none() && action.link_expires_at.is_some_and(|expiry| expiry <= self.now)
    }

    pub fn require_claimable(&self) -> Result<(), Refusal> {
        match self.action.state {
            _ if self.action.is_halted => Err(why::restored()),
            ActionState::AwaitingWallet if !self.link_has_expired() => Ok(()),
            ActionState::AwaitingWallet | ActionState::Expired => Err(why::link_expired()),
            state if state.status().is_over() => {
                Err(ErrorCode::AlreadyClaimed.because("This request is over. There is nothing to sign."))
            }
            _ => Err(why::already_claimed()),
        }
    }
}

impl TakenStep {
    pub fn is_own(&self) -> bool {
        self.custody.is_signed_here()
    }

    pub(super) fn spends(&self) -> bool {
        !self.planned.bounds.spend.is_empty()
    }

    pub fn fee_paid(&self) -> Amount {
        self.fee.unwrap_or_default()
    }

    /// The most that its newest attempt may cost.
    pub fn most_fee(&self) -> Amount {
        self.attempts.first().map_or(Amount::ZERO, |latest| latest.offer.most_fee(latest.gas_limit))
    }

    pub fn logs_searched_block(&self) -> u64 {
        self.logs_searched_block.unwrap_or_default().max(self.search_start.block)
    }

    /// The wallet was given it, and has not given it back.
    pub fn is_with_wallet(&self) -> bool {
        matches!(self.state, StepState::Released | StepState::Unresolved) && self.delivered_at.is_some()
    }
}
