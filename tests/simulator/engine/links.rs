//! Plans an action at its link: for a fresh quote, or in answer to a click.

use std::rc::Rc;

use countersign_rules::{
    action_state::ActionState,
    bounds::Bounds,
    ids::StepId,
    lifecycle::{Proposal, Snapshot},
    refusal::ErrorCode,
};

use super::{Job, Proposed, Witness, planning::Outcome};
use crate::{
    chain::{Network, Wallet},
    world::{Number, World},
};

impl World {
    /// `None` while the node is down or behind.
    pub(super) fn plan_alone(
        &mut self,
        action: Number,
        read: &Snapshot,
        approved: Option<&Bounds>,
    ) -> Option<(Outcome, Witness)> {
        let (on, last) =
            self.choose_block(Network::of(&read.action.chain), Wallet::at(read.action.sender))?;
        let (outcome, _) = self.assess(action, read, &on, approved);
        let is_behind = outcome.as_ref().is_err_and(|refusal| refusal.error.is_transient());
        (!is_behind && !self.is_undone(read, last, &outcome)).then_some((outcome, on))
    }

    pub fn requote(&mut self) {
        if let Some((action, read)) = self.read_any(|read| read.action.state == ActionState::AwaitingWallet) {
            self.quote_again(action, read);
        }
    }

    fn quote_again(&mut self, action: Number, read: Rc<Snapshot>) {
        if let Some((outcome, _)) = self.plan_alone(action, &read, None) {
            let planned = self.planned(&read, None, outcome);
            self.start(Job::Propose(vec![Proposed::new(action, read, Proposal::Requote(planned), None)]));
        }
    }

    pub(super) fn plan_release(&mut self, action: Number, claim: StepId) {
        let Some(row) = self.store.row(action) else { return };
        let clicked = row.snapshot.claim(claim).filter(|claim| claim.refusal.is_none());
        let Some(shown) = clicked.and_then(|claim| row.quote(claim.quote_id)) else { return };
        let (read, approved) = (row.snapshot.clone(), shown.bounds.clone());
        let (outcome, witness) = match self.plan_alone(action, &read, Some(&approved)) {
            Some((outcome, on)) => (outcome, Some(on)),
            None => (Err(ErrorCode::ProviderReadFailed.because("")), None),
        };
        let footing = witness.as_ref().map(|on| on.footing(self.requests[action].wallet));
        if outcome.as_ref().is_err_and(|refusal| refusal.error == ErrorCode::PriceMoved) {
            self.quote_again(action, read.clone());
        }
        let planned = self.planned(&read, footing, outcome);
        self.start(Job::Propose(vec![Proposed::new(
            action,
            read,
            Proposal::Release(claim, planned),
            witness,
        )]));
    }
}
