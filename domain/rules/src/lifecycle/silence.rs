//! A payload that a wallet was given and has not answered for, and the owner's ways on from there.
//!
//! The first prompt may still be open, and many wallets choose the nonce themselves when it is confirmed. No nonce can
//! therefore tie a second prompt to the first, and only a payload that does no more when it is used twice is shown again.

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde_json::json;

use super::{Changes, Halt, Snapshot, TakenStep};
use crate::{
    action_state::{ActionState, StepState},
    origin::Actor,
    plan::Payload,
    refusal::ErrorCode,
};

/// How long a wallet may hold a payload in silence before the action is `unresolved`.
pub(super) const WALLET_PATIENCE: Duration = Duration::from_mins(5);

/// Why an open step keeps another payload from its wallet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstruction {
    /// A wallet has one payload at a time. It is free again by then or, with no time, once the step is in a block.
    HoldsWallet { until: Option<DateTime<Utc>> },
    /// The chain could not tell the two apart.
    IsIdentical,
}

impl TakenStep {
    pub fn obstructs(&self, next: &Payload) -> Option<Obstruction> {
        match self.state.is_open() {
            false => None,
            _ if self.is_own() => Some(Obstruction::HoldsWallet { until: None }),
            // Even if it was abandoned: the node has it, so its twin would pay a second time.
            _ if self.state == StepState::Submitted
                && (self.holds_wallet || self.planned.payload == *next) =>
            {
                Some(Obstruction::HoldsWallet { until: None })
            }
            _ if !self.abandoned && self.planned.payload == *next => Some(Obstruction::IsIdentical),
            _ => self
                .holds_wallet
                .then(|| Obstruction::HoldsWallet { until: Some(self.state_since + WALLET_PATIENCE) }),
        }
    }

    /// Orders that are signed twice are the same orders, and an approval that is sent twice sets the same allowance.
    fn can_be_used_twice(&self) -> bool {
        let only_prepares = !self.is_last_step && self.planned.moves_nothing();
        self.planned.orders().is_some() || (only_prepares && !self.planned.bounds.approvals.is_empty())
    }
}

impl Snapshot {
    /// The step that the action waits for, if no block is about to have it and only the wallet can say what became of it.
    pub fn unanswered(&self) -> Option<&TakenStep> {
        self.steps.iter().find(|step| {
            matches!(step.state, StepState::Released | StepState::Unresolved)
                && self.action.is_waiting_for(step)
        })
    }

    /// The same step, if the wallet may be shown it once more.
    pub fn repeatable(&self) -> Option<&TakenStep> {
        self.unanswered().filter(|step| {
            step.is_with_wallet()
                && step.can_be_used_twice()
                && step.reported_hash.or(step.tx_hash).is_none()
                && !(step.abandoned || self.action.is_halted || self.link_has_expired())
        })
    }
}

impl Changes {
    /// The step stays the one that is watched, so whichever prompt is confirmed first settles it.
    pub(super) fn show_again(&mut self, is_stopped: bool) -> Result<(), Halt> {
        let Some(at) = self.after.repeatable().and_then(|step| self.find(step.id, |_| true)) else {
            let why = "This step can no longer be shown to the wallet again.";
            return Err(ErrorCode::AlreadyClaimed.because(why).into());
        };
        if is_stopped {
            let why = "Signing has been turned off or paused since this went to the wallet, so it is not shown again.";
            return Err(ErrorCode::PolicyRejected.because(why).into());
        }
        self.after.steps[at].was_shown_again = true;
        self.record(Actor::Owner, "shown_again", json!({}));
        Ok(())
    }

    /// The payload is still watched, but holds nothing back, and no step comes after it.
    pub(super) fn abandon(&mut self) -> Result<(), Halt> {
        let Some(at) = self.after.unanswered().and_then(|step| self.find(step.id, |_| true)) else {
            return Err(ErrorCode::NotFound.because("This account has no such unresolved action.").into());
        };
        if std::mem::replace(&mut self.after.steps[at].abandoned, true) {
            return Ok(());
        }
        // Those that a reorg has reopened would hold back their twins for ever.
        for step in self.after.steps.iter_mut().filter(|step| step.state == StepState::Unresolved) {
            step.abandoned = true;
        }
        let step = &self.after.steps[at];
        match step.state {
            StepState::Released if step.delivered_at.is_none() => self.take_back(at, Actor::Owner)?,
            StepState::Released => self.leave_unresolved(at, Actor::Owner)?,
            _ => {}
        }
        self.record(Actor::Owner, "abandoned", json!({}));
        Ok(())
    }

    pub(super) fn leave_unresolved(&mut self, at: usize, actor: Actor) -> Result<(), Halt> {
        let (action, step) = (&self.after.action, &self.after.steps[at]);
        let why = ErrorCode::WalletSilent.because(match step.planned.orders() {
            Some(_) => "The wallet was given the order and has returned no signature. If it signed, the order can be filled until it ends or is cancelled.",
            None if action.is_contract_wallet => "The contract wallet was given the transaction and no block shows it yet. Its owners may still be signing it, and it is followed for as long as it can go through. Do not ask again unless they tell you to.",
            None => "The wallet was given the transaction and no block shows it yet. It may still be sent, so check the wallet, and do not ask again unless its owner tells you to.",
        });
        if action.is_waiting_for(step) && action.state != ActionState::Unresolved {
            self.move_to(ActionState::Unresolved, Some(why), actor)?;
        }
        self.move_step(at, StepState::Unresolved);
        Ok(())
    }
}
