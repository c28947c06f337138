//! One look at each sender's queued actions, and the sweeper's look at what has run out of time.

use std::rc::Rc;

use countersign_rules::{
    action_state::{ActionState, StepState},
    lifecycle::{Event, Footing, Proposal, Snapshot, Timing},
    refusal::ErrorCode,
};

use super::{Job, Observed, Proposed};
use crate::{
    chain::{Network, Op, Wallet},
    world::{Number, World},
};

fn sender_of(snapshot: &Snapshot) -> (Network, Wallet) {
    (Network::of(&snapshot.action.chain), Wallet::at(snapshot.action.sender))
}

fn is_queued(snapshot: &Snapshot) -> bool {
    snapshot.action.state == ActionState::Queued
}

fn has_waited(
    snapshot: &Snapshot,
    since: chrono::DateTime<chrono::Utc>,
    patience: std::time::Duration,
) -> bool {
    (snapshot.now - since).to_std().is_ok_and(|waited| waited > patience)
}

impl World {
    pub fn take_turns(&mut self) {
        let (mut queued, timing) = (self.read(is_queued), Timing::default());
        queued.sort_by_key(|(_, read)| (!read.action.is_by_owner(), read.action.countersignature.is_none()));
        for (action, read) in &queued {
            if has_waited(read, read.action.state_since, timing.queued_lifetime) {
                let event = Event::TimePassed { is_connected: true, timing };
                self.start(Job::Observe(vec![Observed { action: *action, read: Some(read.clone()), event }]));
            }
        }
        let (mut lines, links): (Vec<_>, Vec<_>) =
            queued.into_iter().partition(|(_, read)| self.may_sign(read));
        while let Some((_, first)) = lines.first() {
            let sender = sender_of(first);
            let line = lines.extract_if(.., |(_, read)| sender_of(read) == sender).collect();
            self.advance_line(sender, line);
        }
        for (action, read) in links {
            self.advance_to_link(action, read);
        }
    }

    fn may_sign(&self, Snapshot { action, .. }: &Snapshot) -> bool {
        if !action.custody.is_signed_here() || action.waits_for_owner() || action.is_by_owner() {
            return action.countersignature.is_some();
        }
        self.switches.preferences.allow_unattended()
    }

    fn advance_line(
        &mut self,
        (network, wallet): (Network, Wallet),
        mut queued: Vec<(Number, Rc<Snapshot>)>,
    ) {
        let line = self.store.line(network, wallet);
        queued.truncate(line.room(queued[0].1.now, Timing::default()));
        if queued.is_empty() {
            return;
        }
        let Some((mut on, last)) = self.choose_block(network, wallet) else { return };
        on.is_in_line = true;
        on.ahead.extend(line.runnable_on(on.nonce).map(Op::of_step));
        on.stored = on.ahead.len();
        let mut proposals = Vec::new();
        for (action, read) in queued {
            let approved = self.countersigned_bounds(action, &read);
            let (outcome, calls) = self.assess(action, &read, &on, approved.as_ref());
            if outcome.as_ref().is_err_and(|refusal| refusal.error.is_transient()) {
                break;
            }
            if !self.is_undone(&read, last, &outcome) {
                let planned = self.planned(&read, Some(on.footing(wallet)), outcome);
                proposals.push(Proposed::new(action, read, Proposal::Advance(planned), Some(on.clone())));
            }
            on.ahead.extend(calls);
        }
        self.start(Job::Propose(proposals));
    }

    fn advance_to_link(&mut self, action: Number, read: Rc<Snapshot>) {
        if let Some((outcome, on)) = self.plan_alone(action, &read, None) {
            let footing = Footing { block: on.block, nonce: None, ahead: Vec::new(), stored: 0 };
            let planned = self.planned(&read, Some(footing), outcome);
            self.start(Job::Propose(vec![Proposed::new(action, read, Proposal::Advance(planned), Some(on))]));
        }
    }

    /// For what does not rest on the chain's state.
    pub(super) fn propose_refusal(&mut self, action: Number, read: Rc<Snapshot>, error: ErrorCode) {
        let planned = self.planned(&read, None, Err(error.because("")));
        self.start(Job::Propose(vec![Proposed::new(action, read, Proposal::Advance(planned), None)]));
    }

    pub fn give_up_on_the_node(&mut self) -> Option<()> {
        let (action, read) = self.read_any(|read| {
            is_queued(read) && read.action.steps_done == 0 && read.action.countersignature.is_none()
        })?;
        self.propose_refusal(action, read, ErrorCode::ProviderReadFailed);
        Some(())
    }

    pub fn sweep(&mut self) {
        let timing = Timing::default();
        let is_overdue = |read: &Snapshot| {
            let claims =
                read.claims.iter().filter(|claim| claim.refusal.is_none()).map(|claim| claim.state_since);
            let steps = read.steps.iter().filter(|step| {
                !step.is_own() && matches!(step.state, StepState::Released | StepState::Submitted)
            });
            let mut with_browser = claims.chain(steps.map(|step| step.state_since));
            (read.action.is_unsigned()
                && (read.link_has_expired() || !self.switches.is_connected(&read.action)))
                || with_browser.any(|since| has_waited(read, since, timing.least_browser_patience()))
        };
        for (action, read) in self.read(is_overdue) {
            let is_connected = !read.action.is_unsigned() || self.switches.is_connected(&read.action);
            self.start(Job::Observe(vec![Observed::unread(
                action,
                Event::TimePassed { is_connected, timing },
            )]));
        }
    }
}
