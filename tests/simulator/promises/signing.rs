//! What may be signed or released, and on what grounds.

use countersign_rules::{
    action_state::ActionState,
    lifecycle::{Attempt, Changes, Snapshot, TakenStep},
};

use super::{Promise, is_unattended};
use crate::{
    chain::{Errand, Network, Op, Wallet},
    engine::Witness,
    store::network_of,
    world::{Number, World},
};

impl World {
    pub(super) fn check_signing(&mut self, number: Number, changes: &Changes, witness: Option<&Witness>) {
        let (before, after) = (&changes.before, &changes.after);
        let has_kept = |was: &TakenStep| {
            after.step(was.id).is_some_and(|step| {
                (!was.is_own() || step.nonce == was.nonce) && step.attempts.ends_with(&was.attempts)
            })
        };
        self.require(before.steps.iter().all(has_kept), Promise::StepKeepsItsNonce, || {
            "a step lost its nonce or its bytes".to_owned()
        });
        let is_new = |step: &&TakenStep| before.step(step.id).is_none();
        for (step, place) in after.steps.iter().filter(is_new).zip(0..) {
            self.check_switches(number, after);
            self.check_footing(before, step, place, witness);
            let op = Op::of_step(step);
            let mut others = self.store.steps_of(network_of(step), Wallet::Spender);
            let is_alone = step.planned.by_spender.is_none()
                || (place == 0 && !others.any(|other| other.state.is_open()));
            drop(others);
            self.require(is_alone, Promise::SpenderSendsOneAtATime, || {
                "it is signed behind another".to_owned()
            });
            let has_rival = self.has_live_payload(number, |errand, other| {
                errand.ordinal == step.ordinal || (other.kind == op.kind && op.spends().is_some())
            });
            self.require(!has_rival, Promise::OneLivePayload, || {
                format!("{:?} is taken a second time", op.kind)
            });
        }
        for (step, attempt) in changes.new_attempts() {
            self.check_attempt(number, after, step, attempt);
        }
        let is_reopened = after.action.is_unsigned() && !changes.moves.is_empty() && !after.action.is_halted;
        if is_reopened {
            let is_live =
                self.has_live_payload(number, |errand, _| errand.ordinal >= after.action.steps_done);
            self.require(!is_live, Promise::OneLivePayload, || match after.action.state {
                ActionState::Queued => "it is queued again while its payload may execute".to_owned(),
                _ => "its link is open while its payload may execute".to_owned(),
            });
        }
    }

    /// Whether such a payload of the action has executed or still may: one that was sent, or one that a wallet shows.
    pub(super) fn has_live_payload(&self, number: Number, is_such: impl Fn(Errand, Op) -> bool) -> bool {
        let counts = |errand: Errand, op| errand.action == number && op != Op::NOTHING && is_such(errand, op);
        let mut prompts = self.tabs.iter().filter_map(|tab| tab.prompt);
        prompts.any(|it| counts(it.errand, it.op) && !self.chain(it.network).has_outlived(it.op))
            || self.issued.iter().any(|it| {
                it.errand.is_some_and(|errand| counts(errand, it.op))
                    && self.chain(it.network).may_take_effect(it)
            })
    }

    pub fn is_stopped(&self, number: Number, Snapshot { action, .. }: &Snapshot) -> bool {
        let preferences = self.switches.preferences_for(self.mandate_behind(number));
        !action.is_by_owner()
            && (preferences.safe_mode
                || preferences.dry_run
                || (is_unattended(action) && !preferences.delegated))
    }

    fn check_switches(&mut self, number: Number, after: &Snapshot) {
        let is_stopped = self.is_stopped(number, after)
            || after.action.is_halted
            || !self.switches.is_connected(&after.action);
        self.require(!is_stopped, Promise::NothingIsSignedWhileStopped, || "a step was taken".to_owned());
    }

    fn check_attempt(&mut self, number: Number, after: &Snapshot, step: &TakenStep, attempt: &Attempt) {
        let op = if attempt.is_cancel { Op::NOTHING } else { Op::of_step(step) };
        let is_the_steps = self.signed.iter().any(|signed| {
            signed.hash == attempt.hash
                && (signed.nonce, signed.op, signed.network) == (step.nonce, op, network_of(step))
        });
        self.require(is_the_steps, Promise::StepKeepsItsNonce, || {
            "its bytes have another nonce or call".to_owned()
        });
        self.require(
            attempt.is_cancel || !self.is_stopped(number, after),
            Promise::NothingIsSignedWhileStopped,
            || "a payload was signed again".to_owned(),
        );
    }

    /// `place` is the step's among those that are taken together.
    fn check_footing(&mut self, before: &Snapshot, step: &TakenStep, place: u64, witness: Option<&Witness>) {
        let is_next =
            |on: &Witness| step.nonce.is_none_or(|nonce| nonce == on.nonce + on.ahead.len() as u64 + place);
        let is_sound = witness.is_some_and(|on| is_next(on) && self.has_all_before(before, on));
        self.require(is_sound, Promise::SimulatedOnWhatCameBefore, || {
            format!("step {} was simulated without an earlier transaction", step.ordinal)
        });
    }

    /// Whether the simulation came after all that the server has signed for the sender, and after the action's own steps.
    pub(super) fn has_all_before(&self, Snapshot { action, .. }: &Snapshot, on: &Witness) -> bool {
        let mut steps = self.store.steps_of(Network::of(&action.chain), Wallet::at(action.sender));
        steps.all(|step| match step.nonce.and_then(|nonce| nonce.checked_sub(on.nonce)) {
            _ if !step.is_own() => step.action_id != action.id || step.block_number <= Some(on.block),
            Some(place) => on.ahead.get(place as usize) == Some(&Op::of_step(step)),
            None => true,
        })
    }
}
