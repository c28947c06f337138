//! Gets a step that we signed into a block: the same bytes again, then a higher fee, then a cancellation. All have
//! the one nonce, so whatever is lost or repeated on the way, at most one is mined.

use chrono::{DateTime, Utc};
use serde_json::json;

use super::{
    Attempt, Changes, Gas, Halt, Signatures, Snapshot, TakenStep, Timing, UnderLock, Unsigned, age, why,
};
use crate::{
    action_state::StepState,
    amount::Amount,
    fees::{Purpose, Rates},
    ids::StepId,
    origin::Actor,
    refusal::{ErrorCode, Refusal},
};

const AT_CAP: &str = "Network fees are above the most that this transaction may offer. It will be sent if they fall, and cancelled if they do not.";
const PASSED_OVER: &str = "This transaction offers more than the going fee, but no block has taken it. It will be sent again, and cancelled if none does.";
const FILTERED: &str = "The chain's compliance filter refuses this transaction, because of its sender or an address that it touches.";

/// What a node said to signed bytes. No answer ever proves that they were not sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reception {
    /// The node has these bytes, from now or from before.
    Accepted,
    /// Some transaction with this nonce is mined. It may well be ours.
    NonceUsed,
    /// The fee is too low for the chain, or for taking the place of what holds the nonce.
    Underpriced,
    NoFunds,
    /// Its gas limit does not even cover its data.
    TooLittleGas,
    /// The chain's compliance filter refuses its sender or an address that it touches.
    Filtered,
    /// A time-out, a gap before the nonce, or words that we do not know.
    Unclear,
}

/// A step of ours whose nonce no block has used.
#[derive(Clone, Debug)]
pub struct Unmined {
    pub step: StepId,
    /// The ordinal of its newest attempt, and what the node said when that was sent again.
    pub attempt: i32,
    pub reception: Reception,
    /// The going price of gas.
    pub price: Amount,
    /// The time of the chain's newest block.
    pub head_at: DateTime<Utc>,
    /// Something that the owner has signed for on the account page is queued behind it.
    pub owner_waits: bool,
    /// Read only if [`Unmined::calls_for`] an offer.
    pub market: Option<FeeMarket>,
}

#[derive(Clone, Copy, Debug)]
pub struct FeeMarket {
    pub rates: Rates,
    /// The sender's.
    pub coins: Amount,
    /// The gas limit for an empty transaction, if the node gave an estimate.
    pub gas_to_cancel: Option<u64>,
    /// Transactions go to a private service.
    pub is_private: bool,
}

/// What is to be done about it.
struct Verdict<'a> {
    at: usize,
    latest: &'a Attempt,
    offer_for: Option<Purpose>,
    holds_up_owner: bool,
    parked: Option<&'a str>,
}

impl Unmined {
    /// What a new attempt would be for, if one is due.
    pub fn calls_for(&self, snapshot: &Snapshot, timing: Timing) -> Option<Purpose> {
        self.verdict(snapshot, timing)?.offer_for
    }

    /// False if proposing it would change nothing.
    pub fn is_news(&self, snapshot: &Snapshot, timing: Timing) -> bool {
        self.verdict(snapshot, timing).is_some_and(|verdict| {
            verdict.offer_for.is_some() || verdict.parked != snapshot.steps[verdict.at].parked.as_deref()
        })
    }

    /// Why it waits, once it can offer no more. Any long wait is answered with higher offers, so reaching the cap
    /// does not show that fees are the cause.
    fn holdup(&self, latest: &Attempt, rates: Rates) -> &'static str {
        let is_outbid = matches!(self.reception, Reception::Underpriced | Reception::TooLittleGas)
            || rates.price > latest.offer.max_fee
            || rates.tip.min(rates.price) > latest.offer.tip;
        match is_outbid {
            true => AT_CAP,
            false if self.head_at <= latest.created_at => why::NO_BLOCKS,
            false => PASSED_OVER,
        }
    }

    fn verdict<'a>(&self, snapshot: &'a Snapshot, timing: Timing) -> Option<Verdict<'a>> {
        let at = snapshot
            .steps
            .iter()
            .position(|step| step.id == self.step && step.state == StepState::Submitted)?;
        let (step, reception, is_by_owner) =
            (&snapshot.steps[at], self.reception, snapshot.action.is_by_owner());
        let latest = step.attempts.first().filter(|latest| latest.ordinal == self.attempt)?;
        // After a reorg, the waiting starts again.
        let waited = age(step.state_since, snapshot.now);
        let since_offer = age(latest.created_at.max(step.state_since), snapshot.now);
        // Some sequencers take bytes that offer too little, and drop them without a word.
        let is_too_cheap = reception == Reception::Underpriced
            || (reception == Reception::Accepted
                && (since_offer > timing.bump_after || self.price > latest.offer.max_fee));
        let is_stuck = step.parked.is_some() || waited > timing.bump_after;
        let holds_up_owner = is_stuck && !is_by_owner && self.owner_waits;
        let gives_up = !latest.is_cancel
            && (step.cancel_requested
                || holds_up_owner
                || reception == Reception::Filtered
                || waited > timing.cancel_after);
        // A rollup turns its charge for data into gas at the going price, so it takes more gas once a spike is over.
        let is_starved = latest.is_cancel && reception == Reception::TooLittleGas;
        let purpose = match is_by_owner {
            _ if gives_up || latest.is_cancel => Purpose::Cancellation,
            true => Purpose::Withdrawal,
            false => Purpose::Payload,
        };
        let parked = match reception {
            Reception::NoFunds => Some(why::NO_FUNDS),
            Reception::Filtered => Some(FILTERED),
            _ if step.parked.as_deref() == Some(why::NO_BLOCKS)
                && purpose == Purpose::Cancellation
                && self.head_at > latest.created_at =>
            {
                Some(PASSED_OVER)
            }
            // It stays, to say in the end why the step was cancelled.
            _ if purpose == Purpose::Cancellation => {
                step.parked.as_deref().filter(|why| *why != why::NO_FUNDS)
            }
            Reception::Unclear => step.parked.as_deref(),
            _ => None,
        };
        // A signer signs for the chain that the action is at. A deposit that a reorg reopens behind it would be signed
        // for the other side of the bridge, so that is only sent again as it is.
        let is_here = step.planned.chain == snapshot.action.chain;
        let offer_for = (is_here && (gives_up || is_too_cheap || is_starved)).then_some(purpose);
        Some(Verdict { at, latest, offer_for, holds_up_owner, parked })
    }
}

/// The ending of a step whose cancellation was mined.
pub(super) fn why_cancelled(step: &TakenStep) -> Refusal {
    let cause = match step.parked.as_deref() {
        Some(AT_CAP) => "Network fees rose above the most that this transaction could offer. ",
        Some(why::NO_BLOCKS) => "The chain made no blocks for a time. ",
        Some(FILTERED) => {
            "The chain's compliance filter rejected this transaction, so asking again will not help. "
        }
        _ => "",
    };
    ErrorCode::Cancelled
        .because(format!("{cause}An empty transaction took this one's place, so it can no longer happen."))
}

/// `None` if the cap, or the sender's means, allow no offer that nodes would take in place of the latest.
fn next_gas(latest: &Attempt, purpose: Purpose, market: FeeMarket, value: Amount) -> Option<Gas> {
    // The less gas a cancellation may use, the higher it can bid with the same funds.
    let limit = market.gas_to_cancel.filter(|_| purpose == Purpose::Cancellation).unwrap_or(latest.gas_limit);
    // However far above the market a spike has left the latest, a first cancellation has to outbid it, and so has one
    // that needs more gas.
    let must_outbid = purpose == Purpose::Cancellation && (!latest.is_cancel || limit > latest.gas_limit);
    let forced = must_outbid.then(|| latest.offer.barely_raised());
    let offer = latest.offer.raised(market.rates, purpose).or(forced)?;
    // These two follow the market, and no later offer may be lower. One that is beyond the sender's means would hold
    // the nonce even after the spike.
    let offer = match purpose {
        Purpose::Payload => offer,
        Purpose::Cancellation => offer.lowered_to_fit(market.coins, limit, latest.offer).unwrap_or(offer),
        Purpose::Withdrawal => {
            offer.lowered_to_fit(market.coins.saturating_sub(value), limit, latest.offer)?
        }
    };
    Some(Gas { limit, offer })
}

impl Changes {
    pub(super) fn push(
        &mut self,
        unmined: &Unmined,
        lock: &UnderLock,
        signatures: &Signatures,
    ) -> Result<(), Halt> {
        let snapshot = self.after.clone();
        let Some(Verdict { at, latest, offer_for, holds_up_owner, mut parked }) =
            unmined.verdict(&snapshot, lock.timing)
        else {
            return Ok(());
        };
        let step = &snapshot.steps[at];
        if let Some(((purpose, market), nonce)) = offer_for.zip(unmined.market).zip(step.nonce) {
            let (payload, is_cancel) = (step.planned.transaction()?.0, purpose == Purpose::Cancellation);
            // Even its cancellation upgrades the sender. After a reorg, later steps count on both nonces being used.
            let upgrade = step.planned.upgrade();
            let market =
                FeeMarket { gas_to_cancel: market.gas_to_cancel.filter(|_| upgrade.is_none()), ..market };
            match next_gas(latest, purpose, market, payload.value) {
                Some(_) if !is_cancel && !self.may_sign_again(lock) => {}
                // Limits restrain clients, and are no reason to keep the owner waiting.
                Some(gas)
                    if holds_up_owner || self.fit_in_budget(step.id, gas.most_fee(), &lock.controls) =>
                {
                    let call = if is_cancel {
                        Unsigned::cancellation(step.sender, market.is_private)
                    } else {
                        payload.clone()
                    };
                    let wanted = Unsigned { sender: step.sender, call, nonce, gas, is_cancel, upgrade };
                    for attempt in signatures.attempts(vec![wanted], latest.ordinal + 1, snapshot.now)? {
                        self.add_attempt(at, attempt);
                    }
                }
                _ => parked = parked.or(Some(unmined.holdup(latest, market.rates))),
            }
        }
        self.after.steps[at].parked = parked.map(str::to_owned);
        Ok(())
    }

    fn add_attempt(&mut self, at: usize, attempt: Attempt) {
        let event = if attempt.is_cancel { "cancellation_signed" } else { "fee_raised" };
        self.record(Actor::Worker, event, json!({ "hash": attempt.hash, "max_fee": attempt.offer.max_fee }));
        if attempt.is_cancel {
            self.cancel_steps_after(at);
        }
        let step = &mut self.after.steps[at];
        step.tx_hash = Some(attempt.hash);
        step.attempts.insert(0, attempt);
    }

    /// A swap that was signed with its approval could only revert without it.
    pub(super) fn cancel_steps_after(&mut self, at: usize) {
        for later in
            self.after.steps[at + 1..].iter_mut().filter(|later| later.is_own() && later.state.is_open())
        {
            later.cancel_requested = true;
        }
    }

    /// A step that is to be cancelled is no longer sent, and one on a chain that its action has left cannot be
    /// cancelled. It would hold its nonce for good.
    pub(super) fn keep_sending_across_bridge(&mut self) {
        let Snapshot { action, steps, .. } = &mut self.after;
        for step in steps.iter_mut().filter(|step| step.state.is_open() && step.planned.chain != action.chain)
        {
            step.cancel_requested = false;
        }
    }

    /// A switch that stops signing stops a higher fee too. It never stops the same bytes from being sent again,
    /// nor a cancellation, without which the wallet could not be freed for a withdrawal.
    fn may_sign_again(&self, UnderLock { controls, .. }: &UnderLock) -> bool {
        let action = &self.after.action;
        let is_allowed = action.countersignature.is_some()
            || (controls.preferences.delegated && controls.delegation_enabled);
        action.is_by_owner() || (is_allowed && !controls.is_safe_mode() && !controls.is_dry_run())
    }
}
