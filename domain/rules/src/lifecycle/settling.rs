//! Moves an action on by what the chain shows of its steps. A block decides only for as long as it stays canonical,
//! and for good once it is final.

use serde_json::{Value, json};

use super::{
    Changes, CrossingProgress, CrossingState, Halt, PositionChange, TakenStep, pushing::why_cancelled, why,
};
use crate::{
    action_state::{ActionState, StepState},
    address::Hash,
    amount::Amount,
    asset::Asset,
    effects::Effects,
    ids::StepId,
    origin::Actor,
    refusal::{ErrorCode, Refusal},
    report::Report,
    usd::Usd,
};

/// What a mined transaction is to the step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sent {
    AsPlanned,
    /// The owner chose another amount. The next step is planned from the allowance that there is.
    EditedApproval,
    /// Inside a relayer's or a batch's transaction.
    Wrapped,
    /// An empty transaction that took the step's nonce.
    Cancellation,
    /// Any other transaction that took the step's nonce.
    Replacement,
}

/// A transaction in a canonical block, and what it did.
#[derive(Clone, Debug)]
pub struct Mined {
    pub step: StepId,
    pub hash: Hash,
    pub block_number: u64,
    pub block_hash: Hash,
    pub is_final: bool,
    /// If it was not known before.
    pub nonce: Option<u64>,
    pub sent: Sent,
    pub succeeded: bool,
    pub ran_out_of_gas: bool,
    pub effects: Effects,
    pub keeps_bounds: bool,
    /// What the sender paid for it.
    pub fee: Amount,
    /// What the bridge logged, if the step is a deposit and that is the one.
    pub deposit: Option<Value>,
    /// What the action's mined steps did, this one included.
    pub outcome: Option<Report>,
    /// The server can sign for the wallet, if not for this step, so limits depend on what things cost it.
    pub counts_towards_cost: bool,
    /// Of all that left, at prices that no pool can move.
    pub cost: Option<Usd>,
}

impl Sent {
    pub fn takes_its_place(self) -> bool {
        matches!(self, Self::Cancellation | Self::Replacement)
    }
}

impl Mined {
    fn state(&self) -> StepState {
        match self.succeeded {
            _ if self.sent.takes_its_place() => StepState::Replaced,
            true => StepState::Confirmed,
            false => StepState::Reverted,
        }
    }

    fn mishap(&self, step: &TakenStep) -> Option<Refusal> {
        let is_lost = step.planned.crossing().is_some() && self.deposit.is_none();
        let (error, message) = match self.sent {
            Sent::Cancellation => return Some(why_cancelled(step)),
            Sent::Replacement => (
                ErrorCode::Replaced,
                "Another transaction of the wallet took this one's place, so it can no longer happen.",
            ),
            _ if self.ran_out_of_gas => (
                ErrorCode::Reverted,
                "The transaction ran out of gas, so it cost its network fee and did nothing else. It needed more in its block than when it was estimated, and may work if it is asked for again.",
            ),
            _ if !self.succeeded => (
                ErrorCode::Reverted,
                "The transaction reverted, so it cost its network fee and did nothing else. The price may have moved, or it came too late.",
            ),
            sent if is_lost || (sent == Sent::AsPlanned && !self.keeps_bounds) => (
                ErrorCode::UnexpectedOutcome,
                "The transaction went through, but it did not do what was approved. Check its effects, and do not simply ask again.",
            ),
            _ => return None,
        };
        Some(error.because(message))
    }
}

impl Changes {
    pub(super) fn note_pending(&mut self, id: StepId, hash: Hash, nonce: u64) -> Result<(), Halt> {
        let Some(at) =
            self.find(id, |step| matches!(step.state, StepState::Released | StepState::Unresolved))
        else {
            return Ok(());
        };
        let step = self.move_step(at, StepState::Submitted);
        (step.tx_hash, step.nonce) = (Some(hash), Some(nonce));
        let action = &self.after.action;
        if action.is_waiting_for(&self.after.steps[at]) && action.state != ActionState::Submitted {
            self.move_to(ActionState::Submitted, None, Actor::Worker)?;
        }
        Ok(())
    }

    pub(super) fn settle(&mut self, mined: Mined) -> Result<(), Halt> {
        let Some(at) = self.find(mined.step, |step| step.state.is_open()) else { return Ok(()) };
        let (step, is_in_flight) =
            (&self.after.steps[at], |step: &TakenStep| step.is_own() && step.state.is_open());
        let is_ours = step.attempts.iter().any(|attempt| attempt.hash == mined.hash);
        // Somebody else's use of the nonce counts only once it is final: until then, ours could still be the one.
        let is_too_soon = mined.sent.takes_its_place() && !is_ours && !mined.is_final;
        // Steps that were signed together are settled in their order, so that the last has all the others behind it.
        let is_on_this_chain = |earlier: &&TakenStep| earlier.planned.chain == step.planned.chain;
        if is_too_soon
            || (step.is_own() && self.after.steps[..at].iter().filter(is_on_this_chain).any(is_in_flight))
        {
            return Ok(());
        }
        let (mishap, has_a_say) = (mined.mishap(step), self.after.action.is_waiting_for(step));
        self.note_holdings(at, &mined);
        let step = self.move_step(at, mined.state());
        (step.tx_hash, step.nonce, step.parked) = (Some(mined.hash), mined.nonce.or(step.nonce), None);
        (step.block_number, step.block_hash) = (Some(mined.block_number), Some(mined.block_hash));
        (step.effects, step.fee, step.mishap) = (Some(mined.effects), Some(mined.fee), mishap);
        let (went_well, ordinal) = (step.mishap.is_none(), step.ordinal);
        self.outcome = Some(mined.outcome);
        if !went_well {
            self.cancel_steps_after(at);
        }
        if !has_a_say {
            return Ok(());
        }
        if went_well {
            self.after.action.steps_done = ordinal + 1;
        }
        if self.after.steps[at + 1..].iter().any(is_in_flight) {
            Ok(())
        } else {
            self.conclude(at, mined.deposit)
        }
    }

    /// The last of the steps that were taken together is in a block.
    fn conclude(&mut self, at: usize, deposit: Option<Value>) -> Result<(), Halt> {
        let step = &self.after.steps[at];
        let together = self.after.steps[..=at].iter().filter(|other| other.quote_id == step.quote_id);
        let mut mishaps = together.filter_map(|step| step.mishap.as_ref());
        // A swap that went through within its bounds is done, whatever became of its approval. Otherwise the first
        // mishap is the cause of the others.
        let unexpected = mishaps.clone().find(|mishap| mishap.error == ErrorCode::UnexpectedOutcome);
        // No part makes up for another.
        let parts = self.after.steps[..=at].iter().filter(|step| !step.planned.parts.is_empty());
        let of_a_part = parts.filter_map(|step| step.mishap.as_ref()).next();
        let mishap = unexpected.or(mishaps.next().filter(|_| step.mishap.is_some())).or(of_a_part).cloned();
        // Since the backup, its link may have given out another payload, or a later step may have been signed.
        let is_whole_story = !self.after.action.is_halted
            || unexpected.is_some()
            || (step.is_own() && step.is_last_step && step.planned.crossing().is_none());
        let mishap = mishap.map(|why| if is_whole_story { why } else { why::restored() });
        let to = match (&mishap, step.planned.crossing().zip(deposit)) {
            (Some(why), _) if why.error == ErrorCode::Cancelled => ActionState::CancelledInBlock,
            (Some(_), _) => ActionState::FailedInBlock,
            (None, Some((crossing, deposit))) => {
                self.after.crossing = Some(CrossingProgress {
                    step_id: step.id,
                    origin: step.planned.chain.clone(),
                    destination: crossing.to.clone(),
                    deposit,
                    state: CrossingState::Deposited,
                    seen_block: None,
                    seen_hash: None,
                    tx_hash: None,
                    effect: None,
                    is_settled: false,
                    created_at: self.after.now,
                });
                ActionState::Bridging
            }
            (None, None) if step.is_last_step => ActionState::Included,
            (None, None) => ActionState::Queued,
        };
        self.after.steps[at].ends_action = to != ActionState::Queued;
        self.move_to(to, mishap, Actor::Worker)
    }

    fn note_holdings(&mut self, at: usize, mined: &Mined) {
        let (step, holdings, effects) = (&self.after.steps[at], &mut self.holdings, &mined.effects);
        let paid = step.planned.bounds.recipients().into_iter().filter(|to| *to != step.wallet);
        holdings.paid.extend(paid.filter(|_| mined.state() == StepState::Confirmed));
        holdings.tokens_received.extend(effects.launched);
        let gains = || effects.gains.iter().filter(|gain| gain.holder == step.wallet);
        let items = gains().filter(|gain| gain.asset.is_nft()).map(|gain| gain.amount).sum();
        for gain in gains() {
            if let Some((contract, id)) = gain.asset.contract().zip(gain.asset.token_id()) {
                holdings.items_received.push((
                    contract,
                    id,
                    mined.cost.map(|cost| cost.scaled(Amount::ONE, items)),
                ));
            }
            if let Asset::Erc20 { contract } = gain.asset {
                holdings.tokens_received.push(contract);
            }
        }
        // An unknown cost is not a cost of nothing.
        let bought = gains().filter(|_| mined.cost.is_some()).map(|gain| (gain, mined.cost));
        for (change, cost) in bought.chain(effects.losses.iter().map(|loss| (loss, None))) {
            if let (Asset::Erc20 { contract: token }, true) = (change.asset, mined.counts_towards_cost) {
                holdings.positions.push(PositionChange { step: step.id, token, amount: change.amount, cost });
            }
        }
    }

    /// Where the step is, if it is still in the block that it was read with.
    fn find_in_block(&self, (id, block_hash): (StepId, Hash)) -> Option<usize> {
        self.find(id, |step| step.block_hash == Some(block_hash) && !step.finalized)
    }

    /// We cannot stop a wallet from sending a payload twice, only notice.
    pub(super) fn add_repeat(
        &mut self,
        step: (StepId, Hash),
        hash: Hash,
        effects: Effects,
        fee: Amount,
        outcome: Option<Report>,
    ) -> Result<(), Halt> {
        let Some(at) = self.find_in_block(step) else { return Ok(()) };
        let step = &mut self.after.steps[at];
        if !step.repeat_hashes.contains(&hash) {
            step.repeat_hashes.push(hash);
            (step.effects, step.fee, self.outcome) = (Some(effects), Some(fee), Some(outcome));
            self.record(Actor::Worker, "sent_twice", json!({ "hash": hash }));
        }
        Ok(())
    }

    pub(super) fn lapse(&mut self, id: StepId) -> Result<(), Halt> {
        let action = &self.after.action;
        let Some(at) =
            self.find(id, |step| step.state == StepState::Unresolved && action.is_waiting_for(step))
        else {
            return Ok(());
        };
        self.move_step(at, StepState::Lapsed);
        let why = match self.after.action.is_halted {
            // After the backup, the link may have given out another payload.
            true => why::restored(),
            false => ErrorCode::StaleRequest.because(
                "The wallet never sent the transaction, and its deadline has passed. It is safe to ask again.",
            ),
        };
        self.move_to(ActionState::Expired, Some(why), Actor::Worker)
    }

    /// An action that has gone on to another chain is past this one's steps.
    fn decides_action(&self, at: usize) -> bool {
        self.after.steps[at].ends_action && self.after.steps[at].planned.chain == self.after.action.chain
    }

    pub(super) fn reopen(&mut self, step: (StepId, Hash), outcome: Option<Report>) -> Result<(), Halt> {
        let Some(at) = self.find_in_block(step) else { return Ok(()) };
        let decided_action = self.decides_action(at);
        let step = self.move_step(at, StepState::Submitted);
        let (ordinal, detail) = (step.ordinal, json!({ "step": step.ordinal + 1, "block": step.block_hash }));
        (step.block_number, step.block_hash, step.effects, step.fee, step.mishap) = Default::default();
        (step.ends_action, step.was_orphaned) = (false, true);
        (step.search, step.logs_searched_block, step.repeat_hashes) = (step.search_start, None, Vec::new());
        let id = step.id;
        self.outcome = Some(outcome);
        self.record(Actor::Worker, "reorged", detail);
        if !decided_action {
            return Ok(());
        }
        self.after.action.steps_done = self.after.action.steps_done.min(ordinal);
        // The deposit may have another id when it is mined again.
        self.after.crossing.take_if(|crossing| crossing.step_id == id);
        self.move_to(ActionState::Submitted, None, Actor::Worker)
    }

    pub(super) fn make_final(&mut self, step: (StepId, Hash)) -> Result<(), Halt> {
        let Some(at) = self.find_in_block(step) else { return Ok(()) };
        self.after.steps[at].finalized = true;
        let to = match self.after.action.state {
            _ if !self.decides_action(at) => return Ok(()),
            ActionState::FailedInBlock => ActionState::Failed,
            ActionState::CancelledInBlock => ActionState::Cancelled,
            // A deposit that went through ends nothing: the other chain decides.
            _ if self.after.steps[at].planned.crossing().is_some() => return Ok(()),
            _ => ActionState::Finalized,
        };
        self.move_to(to, self.after.action.failure.clone(), Actor::Worker)
    }
}
