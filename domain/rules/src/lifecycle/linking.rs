//! An action at its link: its quotes, the owner's click, and the one payload that answers it.

use std::time::Duration;

use alloy_primitives::Bytes;

use super::{
    Assessment, Changes, Claim, Countersignature, Halt, Obstruction, Planned, Snapshot, TakenStep, Timing,
    UnderLock, age, why,
};
use crate::{
    action_state::{ActionState, StepState},
    address::{Address, Hash},
    custody::Custody,
    ids::{QuoteId, StepId},
    nft::OrderState,
    origin::Actor,
    policy::{Authorised, Decision},
    refusal::{ErrorCode, Refusal},
    wallet_search::Search,
};

/// How long a page whose request was cut off can still fetch its payload.
pub const DELIVERY_WINDOW: Duration = Duration::from_secs(60);
/// A click that has had no answer for this long has been given up on.
const CLAIM_PATIENCE: Duration = Duration::from_secs(20);

impl Timing {
    /// Nothing that waits on a browser is given up on sooner.
    pub fn least_browser_patience(self) -> Duration {
        CLAIM_PATIENCE.min(self.wallet_patience)
    }
}

fn authorise<'a>(planned: &'a Planned, lock: &UnderLock) -> Result<(Authorised, &'a Assessment), Refusal> {
    let assessment = planned.outcome.as_ref().map_err(Refusal::clone)?;
    match assessment.decide(lock) {
        Decision::Handoff(authorised) => Ok((authorised, assessment)),
        Decision::Reject(refusal) => Err(refusal),
        Decision::DryRun(_) => Err(why::dry_run_is_on()),
        Decision::Sign(_) => Err(Refusal::internal("an action at its link was to be signed")),
    }
}

impl Changes {
    /// A requote that fails ends nothing: the price or the balance may come back while the link lives.
    pub(super) fn requote(&mut self, planned: &Planned, lock: &UnderLock) -> Result<(), Halt> {
        let action = &self.after.action;
        if action.state == ActionState::AwaitingWallet && action.revision == planned.revision {
            match authorise(planned, lock) {
                Ok((authorised, assessment)) => self.show(&authorised, &assessment.report, &planned.fresh),
                Err(refusal) => self.obstacle = Some(Some(refusal)),
            }
        }
        Ok(())
    }

    fn require_current_quote(&self, quoted_step: Option<i32>) -> Result<(), Refusal> {
        self.after.require_claimable()?;
        if quoted_step == Some(self.after.action.steps_done) { Ok(()) } else { Err(why::page_out_of_date()) }
    }

    pub(super) fn countersign(
        &mut self,
        signed: Countersignature,
        quoted_step: Option<i32>,
    ) -> Result<(), Halt> {
        // The page repeats a request whose answer it lost.
        if self.after.action.countersignature.as_ref().is_some_and(|earlier| earlier.quote == signed.quote) {
            return Ok(());
        }
        self.require_current_quote(quoted_step)?;
        self.after.action.countersignature = Some(signed);
        self.move_to(ActionState::Queued, None, Actor::Owner)
    }

    /// It is planned again, and comes back to the same link if policy still wants the owner.
    pub(super) fn leave_link(&mut self, custody: Custody, spender: Option<Address>) -> Result<(), Halt> {
        let snapshot = &self.after;
        let has_gone_to_a_wallet = snapshot.claims.iter().any(|claim| claim.refusal.is_none())
            || snapshot.steps.iter().any(|step| !step.is_own());
        if snapshot.require_claimable().is_err() || has_gone_to_a_wallet || !custody.is_signed_here() {
            return Ok(());
        }
        let action = &mut self.after.action;
        (action.custody, action.sender) = (custody, custody.sender_for(action.wallet, spender));
        action.left_because = None;
        self.move_to(ActionState::Queued, None, Actor::Owner)
    }

    pub(super) fn claim(
        &mut self,
        id: StepId,
        quote_id: QuoteId,
        quoted_step: Option<i32>,
        takes_batch: bool,
    ) -> Result<(), Halt> {
        let snapshot = &self.after;
        if snapshot.claim(id).is_some() || snapshot.step(id).is_some() {
            return Ok(());
        }
        self.require_current_quote(quoted_step)?;
        if snapshot.action.custody.is_signed_here()
            || snapshot.claims.iter().any(|claim| claim.refusal.is_none())
        {
            return Err(why::already_claimed().into());
        }
        let (ordinal, state_since) = (snapshot.action.steps_done, snapshot.now);
        self.after.claims.push(Claim { id, quote_id, ordinal, state_since, takes_batch, refusal: None });
        Ok(())
    }

    fn refuse_claim(&mut self, id: StepId, refusal: Refusal) {
        let mut pending = self.after.claims.iter_mut().filter(|claim| claim.refusal.is_none());
        if let Some(claim) = pending.find(|claim| claim.id == id) {
            (claim.refusal, claim.state_since) = (Some(refusal), self.after.now);
        }
    }

    /// While a claim is pending the step can have no other, so the action is still at that step.
    pub(super) fn release(&mut self, id: StepId, planned: &Planned, lock: &UnderLock) -> Result<(), Halt> {
        if self.after.claim(id).is_none_or(|claim| claim.refusal.is_some()) {
            return Ok(());
        }
        let (authorised, assessment, start) = match self.clear_for_release(planned, lock) {
            Ok(cleared) => cleared,
            Err(refusal) => {
                self.refuse_claim(id, refusal);
                return Ok(());
            }
        };
        let orders = authorised.next_step().orders();
        self.orders = orders.map(|orders| (orders.to_vec(), Vec::new()));
        self.after.claims.retain(|claim| claim.id != id);
        self.show(&authorised, &assessment.report, &planned.fresh);
        // Orders use no nonce, and one that a silent wallet may have signed must be cancellable at once.
        self.take_step(id, &authorised, 0, start, &planned.fresh).holds_wallet = orders.is_none();
        self.move_to(ActionState::Released, None, Actor::Owner)
    }

    fn clear_for_release<'a>(
        &self,
        planned: &'a Planned,
        lock: &UnderLock,
    ) -> Result<(Authorised, &'a Assessment, Search), Refusal> {
        if !lock.is_connected {
            return Err(why::revoked());
        }
        self.after.require_claimable()?;
        let (authorised, assessment) = authorise(planned, lock)?;
        for step in &lock.line.open {
            let why = match step.obstructs(&authorised.next_step().payload) {
                _ if step.action_id == self.after.action.id => {
                    "The chain has undone an earlier step of this request. Try again once that is back in a block."
                }
                Some(Obstruction::HoldsWallet { .. }) => return Err(why::wallet_busy()),
                Some(Obstruction::IsIdentical) => {
                    "An identical transaction went to this wallet earlier and may still be sent. Check the wallet, or stop waiting for that one."
                }
                None => continue,
            };
            return Err(ErrorCode::WalletBusy.because(why));
        }
        let start = planned
            .footing
            .as_ref()
            .and_then(|footing| Some(Search::starting_at(footing.block, footing.nonce?)))
            .ok_or_else(|| Refusal::internal("a release has no nonce to search from"))?;
        // A part that a reorg had undone may have come back since the plan was made, in a block that the plan has.
        let mut parts = authorised.plan().steps.iter().flat_map(|step| &step.parts);
        let repeats_a_part = parts.any(|part| self.after.parts_done().any(|done| done == *part));
        if start.nonce < lock.line.next_nonce || self.after.has_step_after(start.block) || repeats_a_part {
            return Err(ErrorCode::WalletBusy.because(
                "Another transaction of this wallet was mined while this one was being checked. Try again.",
            ));
        }
        Ok((authorised, assessment, start))
    }

    /// Only soon after its release, and only until a hash is reported.
    pub(super) fn deliver(&mut self, id: StepId) -> Result<(), Halt> {
        let now = self.after.now;
        let at = self.find(id, |step| {
            step.state == StepState::Released
                && step.reported_hash.is_none()
                && age(step.state_since, now) < DELIVERY_WINDOW
        });
        self.after.steps[at.ok_or_else(why::already_claimed)?].delivered_at = Some(now);
        Ok(())
    }

    pub(super) fn note_report(&mut self, id: StepId, hash: Hash) -> Result<(), Halt> {
        if let Some(at) = self.find(id, |step| step.state.is_open() && !step.is_own()) {
            self.after.steps[at].reported_hash = Some(hash);
        }
        Ok(())
    }

    /// They are taken however late, and whatever has been switched off since: the orders can be filled whether or not we know.
    pub(super) fn take_signatures(&mut self, id: StepId, signatures: Vec<Bytes>) -> Result<(), Halt> {
        let Some(at) = self.find(id, |step| step.is_with_wallet()) else { return Ok(()) };
        let Some(orders) = self.after.steps[at].planned.orders() else { return Ok(()) };
        self.orders = Some((orders.to_vec(), signatures));
        self.complete_with_orders(at, Actor::Owner)
    }

    /// The link can be claimed again. Not so once a transaction has been seen, or while another prompt may be open.
    pub(super) fn decline(&mut self, id: StepId) -> Result<(), Halt> {
        self.refuse_claim(id, ErrorCode::Declined.because("The page gave up on this attempt."));
        let is_unsent =
            |step: &TakenStep| !step.was_shown_again && step.reported_hash.or(step.tx_hash).is_none();
        match self.find(id, |step| step.state.is_open() && is_unsent(step)) {
            Some(at) => self.take_back(at, Actor::Owner),
            None => Ok(()),
        }
    }

    pub(super) fn take_back(&mut self, at: usize, actor: Actor) -> Result<(), Halt> {
        self.move_step(at, StepState::Returned);
        self.move_to(ActionState::AwaitingWallet, None, actor)
    }

    /// No timer gives a link back once its payload has left the server.
    pub(super) fn stop_waiting_for_browsers(&mut self, timing: Timing) -> Result<(), Halt> {
        let now = self.after.now;
        let pending = self.after.claims.iter().find(|claim| claim.refusal.is_none());
        if let Some(claim) = pending.filter(|claim| age(claim.state_since, now) > CLAIM_PATIENCE) {
            let why = "The server took too long, and nothing went to the wallet. Try again.";
            self.refuse_claim(claim.id, ErrorCode::InternalError.because(why));
        }
        for at in 0..self.after.steps.len() {
            let step = &self.after.steps[at];
            let waited = age(step.state_since, now);
            match step.state {
                _ if step.is_own() => {}
                // It never left the server and no longer can, which is proof that it will not execute.
                StepState::Released if step.delivered_at.is_none() && waited > DELIVERY_WINDOW => {
                    self.take_back(at, Actor::Worker)?;
                }
                StepState::Released | StepState::Submitted if waited > timing.wallet_patience => {
                    self.leave_unresolved(at, Actor::Worker)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A wallet may have signed orders that it never returned, so only the chain ends the wait for them.
    pub(super) fn follow_orders(&mut self) -> Result<(), Halt> {
        let Snapshot { steps, orders, .. } = &self.after;
        let Some(at) = steps.iter().position(|step| step.state.is_open() && step.planned.orders().is_some())
        else {
            return Ok(());
        };
        if orders.iter().any(|order| order.state == OrderState::Filled) {
            return self.complete_with_orders(at, Actor::Worker);
        }
        if steps[at].state != StepState::Unresolved || !orders.iter().all(|order| order.is_final) {
            return Ok(());
        }
        self.move_step(at, StepState::Lapsed).finalized = true;
        let why = "The wallet never returned the order, which has ended or been cancelled unfilled. It is safe to ask again.";
        self.move_to(ActionState::Expired, Some(ErrorCode::StaleRequest.because(why)), Actor::Worker)
    }
}
