//! What ends an action before a block does: time, a cancellation, a revocation or a restore.

use std::time::Duration;

use serde_json::json;

use super::{Changes, Halt, Timing, age, why};
use crate::{
    action_state::{ActionState, StepState},
    origin::Actor,
    refusal::{ErrorCode, Refusal},
};

/// A withdrawal has no price that could go stale, and may have to wait out whatever holds the wallet.
const WITHDRAWAL_LIFETIME: Duration = Duration::from_hours(24);

impl Changes {
    pub(super) fn pass_time(&mut self, is_connected: bool, timing: Timing) -> Result<(), Halt> {
        self.stop_waiting_for_browsers(timing)?;
        self.stop_if_unwanted(is_connected, timing).map(drop)
    }

    /// Whether it has ended an unsigned action that nothing more may be signed for.
    pub(super) fn stop_if_unwanted(&mut self, is_connected: bool, timing: Timing) -> Result<bool, Halt> {
        if self.stop_at_dead_end()? {
            return Ok(true);
        }
        let (snapshot, action) = (&self.after, &self.after.action);
        let is_withdrawal = action.is_by_owner() && action.countersignature.is_some();
        let lifetime = if is_withdrawal { WITHDRAWAL_LIFETIME } else { timing.queued_lifetime };
        let (ending, why) = match action.state {
            _ if !action.is_unsigned() => return Ok(false),
            _ if !is_connected => (ActionState::Cancelled, why::revoked()),
            _ if snapshot.link_has_expired() => (ActionState::Expired, why::link_expired()),
            ActionState::Queued if age(action.state_since, snapshot.now) > lifetime => (
                ActionState::Expired,
                ErrorCode::StaleRequest
                    .because("This waited too long to be planned.")
                    .advising("Ask again with a new client_request_id."),
            ),
            _ => return Ok(false),
        };
        self.move_to(ending, Some(why), Actor::Worker).map(|()| true)
    }

    /// The same, for what the action's own steps show. Any event may bring that about.
    pub(super) fn stop_at_dead_end(&mut self) -> Result<bool, Halt> {
        let (snapshot, action) = (&self.after, &self.after.action);
        let undone = snapshot.mined_here().filter(|step| step.spends()).find_map(|step| step.mishap.as_ref());
        let why = match undone {
            _ if !action.is_unsigned() => return Ok(false),
            _ if action.is_halted => why::restored(),
            // It was taken for done, and went wrong after a reorg. The next plan would take it again, and one more
            // reorg could then let both through.
            Some(mishap) => mishap.clone(),
            // It was asked for while an earlier step was under way, and came too late for that step.
            None if snapshot.steps.iter().any(|step| step.cancel_requested) => why::cancelled(),
            None if snapshot.steps.iter().any(|step| step.abandoned) => why::abandoned(),
            None => return Ok(false),
        };
        self.end(why).map(|()| true)
    }

    pub(super) fn call_off(&mut self, why: Refusal, actor: Actor) -> Result<(), Halt> {
        if self.after.action.is_unsigned() {
            self.move_to(ActionState::Cancelled, Some(why), actor)?;
        }
        Ok(())
    }

    /// For what is sent it is only a request: whichever transaction is mined decides.
    pub(super) fn ask_to_cancel(&mut self, why: Refusal, actor: Actor) -> Result<(), Halt> {
        let action = &self.after.action;
        let mut is_new = false;
        for step in &mut self.after.steps {
            let can_stop = match action.state {
                // The funds will cross, but nothing need be bought with them.
                ActionState::Bridging => step.planned.crossing().is_some_and(|crossing| crossing.goes_on),
                _ => step.is_own() && step.state == StepState::Submitted && action.is_waiting_for(step),
            };
            is_new |= can_stop && !std::mem::replace(&mut step.cancel_requested, true);
        }
        if is_new {
            self.record(actor, "cancel_requested", json!({}));
        }
        self.call_off(why, actor)
    }

    /// A step that is signed or with a wallet is still followed, and none comes after it.
    pub(super) fn halt(&mut self) -> Result<(), Halt> {
        self.after.action.is_halted = true;
        // A payload that had yet to be fetched may have been fetched since.
        for step in self.after.steps.iter_mut().filter(|step| step.state == StepState::Released) {
            step.delivered_at.get_or_insert(self.after.now);
        }
        if self.after.action.is_unsigned() {
            self.move_to(ActionState::Failed, Some(why::restored()), Actor::Operator)?;
        }
        Ok(())
    }
}
