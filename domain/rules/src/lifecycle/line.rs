//! A sender's transactions in flight, and whether another may join them.

use serde::Deserialize;

use super::{Changes, Footing, TakenStep, Timing, age};
use crate::{
    action_state::StepState, address::Hash, amount::Amount, asset::Asset, bounds::Receive, custody::Custody,
    plan::Plan,
};

/// Half of what geth's pool keeps for one account.
pub const MOST_IN_FLIGHT: usize = 32;

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Line {
    /// No step of ours has this nonce or a later one.
    pub next_nonce: u64,
    /// The sender's steps that may yet execute, of any action, by their nonces.
    pub open: Vec<TakenStep>,
}

/// How far a chain is known to have got for some wallets. A node that shows less is behind.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub struct LastMined {
    /// The block of their last mined step or, if that is later, the last one in which a bridge was seen to deliver.
    pub oldest_readable: u64,
    pub block_number: u64,
    /// Only while a reorg could still remove the step.
    pub unfinalized_hash: Option<Hash>,
}

impl Line {
    /// A payload that its owner has long been silent about holds nothing up.
    pub fn in_flight(&self) -> impl Iterator<Item = &TakenStep> {
        self.open.iter().filter(|step| step.is_own() || step.state != StepState::Unresolved)
    }

    /// Those that come after a block in which the sender's nonce is `nonce`.
    pub fn ahead_of(&self, nonce: u64) -> impl Iterator<Item = &TakenStep> {
        self.in_flight().filter(move |step| step.nonce.is_some_and(|own| own >= nonce))
    }

    /// Those of them that could run on top of that block. After a reorg that nobody has noticed yet, a step that passes
    /// for mined is missing before them.
    pub fn runnable_on(&self, nonce: u64) -> impl Iterator<Item = &TakenStep> {
        self.ahead_of(nonce).zip(nonce..).map_while(|(step, next)| (step.nonce == Some(next)).then_some(step))
    }

    /// How many more transactions may be signed. None is put behind one whose fate is in doubt, nor behind a
    /// spender's: geth's pool keeps only one transaction of an account that has code.
    pub fn room(&self, now: chrono::DateTime<chrono::Utc>, timing: Timing) -> usize {
        let is_sound = |step: &TakenStep| {
            step.attempts.len() == 1
                && step.custody != Custody::Permitted
                && step.parked.is_none()
                && !(step.cancel_requested || step.was_orphaned)
                && age(step.state_since, now) <= timing.bump_after
        };
        if self.in_flight().all(is_sound) {
            MOST_IN_FLIGHT.saturating_sub(self.in_flight().count())
        } else {
            0
        }
    }

    /// The nonce for a plan that was made on `footing`, if the plan saw every transaction before that nonce: in its
    /// block, or simulated on top of it. A block that lacks a mined step, by lag or by a reorg, gives none.
    pub(super) fn nonce_after(&self, footing: &Footing) -> Option<u64> {
        let first = footing.nonce?;
        let nonce = first + footing.ahead.len() as u64;
        let was_simulated = |step: &TakenStep| {
            let simulated = step.nonce.and_then(|own| footing.ahead.get(usize::try_from(own - first).ok()?));
            step.planned.transaction().is_ok_and(|(call, _)| Some(call) == simulated)
        };
        // A step that was stored may have been settled since. Any other call that matches no open step may be of a plan
        // that was never signed, and stand where another was mined.
        let planned = footing.ahead.len().saturating_sub(footing.stored);
        let are_the_same = self.ahead_of(nonce - planned as u64).count() == planned
            && self.ahead_of(first).all(was_simulated);
        (nonce == self.next_nonce.max(first) && are_the_same).then_some(nonce)
    }

    /// Whether the plan stays sound whatever becomes of the transactions ahead. Its calldata has to hold its bounds,
    /// and it may need nothing that they bring in. `spare` is the native coin that is left once it has paid its way.
    pub(super) fn can_be_followed_by(&self, first_nonce: u64, plan: &Plan, spare: Option<Amount>) -> bool {
        // A node takes a transaction only if the sender can pay for it, and all before it, with what it has now.
        let coins = self.arriving(first_nonce).filter(|bound| bound.any_of == [Asset::Native]);
        let fees = self.ahead_of(first_nonce).map(TakenStep::most_fee);
        let needed: Amount = fees.chain(coins.map(|bound| bound.at_least)).sum();
        plan.is_bounded_on_chain()
            && !self.is_leant_on_by(first_nonce, plan)
            && spare.is_some_and(|spare| spare >= needed)
    }

    /// Whether the plan spends something that the transactions ahead bring in.
    pub(super) fn is_leant_on_by(&self, first_nonce: u64, plan: &Plan) -> bool {
        let spends = plan.bounds().spend;
        let mut arriving = self.arriving(first_nonce).flat_map(|bound| &bound.any_of);
        arriving.any(|asset| spends.iter().any(|spend| asset.covers(spend.asset)))
    }

    fn arriving(&self, first_nonce: u64) -> impl Iterator<Item = &Receive> {
        self.ahead_of(first_nonce)
            .flat_map(|step| step.planned.bounds.receive.iter().filter(|bound| bound.to == step.wallet))
    }

    /// Takes in what was just decided for one of the sender's actions, before the next is.
    pub fn take_in(&mut self, changes: &Changes) {
        for (_, step) in changes.changed_steps() {
            self.open.retain(|open| open.id != step.id);
            self.open.extend(step.state.is_open().then(|| step.clone()));
            let own_nonce = step.nonce.filter(|_| step.is_own());
            self.next_nonce = self.next_nonce.max(own_nonce.map_or(0, |nonce| nonce + 1));
        }
        self.open.sort_by_key(|step| step.nonce);
    }
}
