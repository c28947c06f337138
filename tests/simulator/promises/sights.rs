//! Notes which of the lifecycle's rarer paths an event took.

use chrono::TimeDelta;
use countersign_rules::{
    action_state::{ActionState, StepState},
    custody::Custody,
    lifecycle::{Changes, CrossingState, Snapshot, TakenStep},
};

use crate::{
    chain::{Op, Wallet},
    store::network_of,
    tally::Sight,
    world::World,
};

impl World {
    /// Before the changes are written.
    pub fn count_sights(&mut self, changes: &Changes) {
        use ActionState::*;
        let (before, after) = (&changes.before, &changes.after);
        for moved in &changes.moves {
            let sight = match (moved.from, moved.to) {
                (AwaitingWallet, Queued) if after.action.countersignature.is_some() => Sight::Countersigned,
                (Released | Unresolved, AwaitingWallet) => Sight::LinkReopened,
                (Included, Submitted | Bridging) => Sight::CompletionTakenBack,
                (FailedInBlock | CancelledInBlock, Submitted) => Sight::FailureTakenBack,
                (Bridging, Queued) => Sight::WentOnAcrossBridge,
                _ => continue,
            };
            self.count(sight, true);
        }
        let crossing = |snapshot: &Snapshot| snapshot.crossing.as_ref().map(|crossing| crossing.state);
        let crossed = (crossing(before), crossing(after));
        self.count(
            Sight::FillTakenBack,
            crossed == (Some(CrossingState::Filled), Some(CrossingState::Deposited)),
        );
        self.count(
            Sight::Refunded,
            crossed == (Some(CrossingState::RefundDue), Some(CrossingState::Refunded)),
        );
        let is_left = |was| before.action.custody == was && after.action.custody == Custody::External;
        self.count(Sight::PrivyLeftToOwner, is_left(Custody::Privy));
        self.count(Sight::SpenderLeftItToOwner, is_left(Custody::Permitted));
        self.count(Sight::SignedTogether, after.steps.len() > before.steps.len() + 1);
        let mut reasons = changes.quotes.iter().flat_map(|quote| &quote.reasons);
        self.count(Sight::LinkForTheLimit, reasons.any(|reason| reason.code.starts_with("over_")));
        let is_held = before.reservation.as_ref().is_some_and(|held| !held.is_settled);
        self.count(
            Sight::HeldForOverADay,
            is_held && after.now - after.action.created_at > TimeDelta::days(1),
        );
        for (was, step) in changes.changed_steps() {
            self.count_step(after, was, step);
        }
    }

    fn count_step(&mut self, after: &Snapshot, was: Option<&TakenStep>, step: &TakenStep) {
        let last_of_others = self
            .store
            .steps_of(network_of(step), Wallet::at(step.sender))
            .filter(|other| other.is_own() && other.state.is_open() && other.action_id != step.action_id)
            .filter_map(|other| other.nonce)
            .max();
        let Some(was) = was else {
            let op = Op::of_step(step);
            self.count(Sight::AllowanceReset, op.approval().is_some() && op.amount == 0);
            return self.count(Sight::SignedBehindAnother, last_of_others.is_some());
        };
        let (is_followed, latest) = (step.is_own() && last_of_others > step.nonce, step.attempts.first());
        let is_mined = was.block_hash.is_none() && step.block_hash.is_some();
        let is_orphaned = was.block_hash.is_some() && step.block_hash.is_none();
        let winner = step.attempts.iter().find(|attempt| is_mined && Some(attempt.hash) == step.tx_hash);
        self.count(
            Sight::FirstOfSeveralReverted,
            is_followed && is_mined && step.state == StepState::Reverted,
        );
        self.count(
            Sight::FirstOfSeveralCancelled,
            is_followed && winner.is_some_and(|attempt| attempt.is_cancel),
        );
        self.count(Sight::FirstOfSeveralOrphaned, is_followed && is_orphaned);
        self.count(Sight::EarlierStepOrphaned, is_orphaned && step.ordinal < after.action.steps_done);
        self.count(Sight::OlderAttemptWon, winner.is_some() && winner != latest);
        self.count(
            Sight::FeeRaised,
            step.attempts.len() > was.attempts.len() && latest.is_some_and(|it| !it.is_cancel),
        );
        let upgrades = step.planned.upgrade().is_some();
        self.count(Sight::UpgradeOrphaned, upgrades && is_orphaned);
        self.count(
            Sight::UpgradedByItsCancellation,
            upgrades && winner.is_some_and(|attempt| attempt.is_cancel),
        );
        self.count(
            Sight::PulledUnderGrant,
            is_mined && step.state == StepState::Confirmed && Op::of_step(step).pull.is_some(),
        );
        self.count(Sight::Parked, was.parked.is_none() && step.parked.is_some());
        self.count(Sight::MinedAfterLinkExpired, is_mined && !step.is_own() && after.link_has_expired());
        self.count(Sight::RepeatNoticed, step.repeat_hashes.len() > was.repeat_hashes.len());
    }
}
