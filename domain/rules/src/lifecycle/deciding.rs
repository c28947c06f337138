//! Takes a queued action to its next signature, to a link, or to its end.

use serde_json::Value;
use uuid::Uuid;

use super::{Changes, Gas, Halt, OwnOrder, Quote, Signatures, TakenStep, UnderLock, Unsigned, why};
use crate::{
    action_state::{ActionState, StepState},
    amount::Amount,
    custody::Custody,
    ids::{QuoteId, StepId},
    nft::OrderState,
    origin::Actor,
    plan::{Call, Simulated},
    policy::{self, Decision, Findings, Reviewed, Signable},
    refusal::{ErrorCode, Refusal},
    report::{Report, Warning},
    wallet_search::Search,
};

/// What came of planning an action.
#[derive(Clone, Debug)]
pub struct Planned {
    /// Of the action that was planned.
    pub revision: i32,
    /// `None` for a refusal that does not rest on the chain's state.
    pub footing: Option<Footing>,
    pub outcome: Result<Box<Assessment>, Refusal>,
    pub fresh: Fresh,
}

/// The state that a plan was made on.
#[derive(Clone, Debug)]
pub struct Footing {
    pub block: u64,
    /// The sender's, in that block. Without it the plan can only be shown.
    pub nonce: Option<u64>,
    /// The sender's transactions from that nonce on, which the plan was made and simulated on top of.
    pub ahead: Vec<Call>,
    /// How many of those were already stored steps. The rest are other plans, which may never be signed.
    pub stored: usize,
}

#[derive(Clone, Debug)]
pub struct Assessment {
    pub intent: Value,
    pub simulated: Simulated,
    pub findings: Findings,
    pub report: Report,
    /// For each step that the server would sign now.
    pub gas: Vec<Gas>,
    /// The native coin that the wallet has besides what the plan sends.
    pub spare: Option<Amount>,
    /// A simulation charges no gas, so it passes for a wallet that cannot pay for it.
    pub shortfall: Option<Refusal>,
}

/// Random values, for whatever needs one.
#[derive(Clone, Debug)]
pub struct Fresh {
    /// The quote's id. Its steps' ids count on from it.
    pub id: Uuid,
    pub locator: String,
}

impl Assessment {
    pub(super) fn decide(&self, lock: &UnderLock) -> Decision {
        match (policy::decide(self.simulated.clone(), &self.findings, &lock.controls), &self.shortfall) {
            (Decision::Reject(refusal), _) => Decision::Reject(refusal),
            (_, Some(refusal)) => Decision::Reject(refusal.clone()),
            (decision, None) => decision,
        }
    }
}

impl Changes {
    pub(super) fn advance(
        &mut self,
        planned: &Planned,
        lock: &UnderLock,
        signatures: &Signatures,
    ) -> Result<(), Halt> {
        if self.after.action.state != ActionState::Queued
            || self.stop_if_unwanted(lock.is_connected, lock.timing)?
        {
            return Ok(());
        }
        if self.after.action.revision != planned.revision {
            return Err(Halt::Replan);
        }
        let nonce =
            planned.footing.as_ref().map(|footing| self.require_footing(footing, lock)).transpose()?;
        let is_on_top = planned.footing.as_ref().is_some_and(|footing| !footing.ahead.is_empty());
        let assessment = match &planned.outcome {
            Ok(assessment) if !(is_on_top && assessment.shortfall.is_some()) => assessment,
            Err(refusal) if !is_on_top => return self.refuse(refusal.clone()),
            // What stands in its way may never be mined.
            _ => return Err(Halt::Behind),
        };
        // A link would freeze an amount, and a rejection would rest on a price, that those ahead may never bring about.
        let first_nonce = planned.footing.as_ref().and_then(|footing| footing.nonce);
        let leans =
            first_nonce.is_some_and(|first| lock.line.is_leant_on_by(first, assessment.simulated.plan()));
        match assessment.decide(lock) {
            Decision::Handoff(_) if leans => return Err(Halt::Behind),
            Decision::Reject(refusal) if leans && refusal.error == ErrorCode::NeedsCountersignature => {
                return Err(Halt::Behind);
            }
            Decision::Reject(refusal) if is_on_top && refusal.error == ErrorCode::PolicyRejected => {
                return Err(Halt::Behind);
            }
            Decision::Sign(signable) => {
                // With no nonce, the settings were loosened while it was being planned for a link.
                let (footing, nonce) = planned.footing.as_ref().zip(nonce.flatten()).ok_or(Halt::Replan)?;
                self.sign(&signable, assessment, (footing, nonce), &planned.fresh, lock, signatures)?;
            }
            // This plan is the spender's. The link needs one that the wallet itself can send.
            Decision::Handoff(authorised) if self.after.action.custody == Custody::Permitted => {
                self.wakes_sender = self.leave_to_owner(authorised.reasons());
            }
            Decision::Handoff(authorised) => {
                let action = &mut self.after.action;
                // Later steps of the action keep the link.
                action.locator.get_or_insert_with(|| planned.fresh.locator.clone());
                action.link_expires_at.get_or_insert(self.after.now + lock.timing.link_lifetime);
                self.show(&authorised, &assessment.report, &planned.fresh);
                self.move_to(ActionState::AwaitingWallet, None, Actor::Worker)?;
                self.leave_to_owner(&[]);
            }
            Decision::DryRun(reviewed) if self.after.action.steps_done == 0 => {
                self.show(&reviewed, &assessment.report, &planned.fresh);
                self.move_to(ActionState::DryRun, None, Actor::Worker)?;
            }
            Decision::DryRun(_) => self.end(why::dry_run_is_on())?,
            Decision::Reject(refusal) => self.end(refusal)?,
        }
        // Later steps and quotes keep the first intent.
        self.after.action.intent.get_or_insert_with(|| assessment.intent.clone());
        Ok(())
    }

    /// A plan from before the action's last step would take an approval for forgotten, or a purchase for unpaid.
    /// Gives the nonce that it would be signed with.
    fn require_footing(&self, footing: &Footing, lock: &UnderLock) -> Result<Option<u64>, Halt> {
        if self.after.has_step_after(footing.block) {
            return Err(Halt::Replan);
        }
        // A reorg has reopened an earlier step.
        if self
            .after
            .steps
            .iter()
            .any(|step| step.state.is_open() && step.planned.chain == self.after.action.chain)
        {
            return Err(Halt::Behind);
        }
        footing.nonce.map(|_| lock.line.nonce_after(footing).ok_or(Halt::Replan)).transpose()
    }

    fn refuse(&mut self, refusal: Refusal) -> Result<(), Halt> {
        self.wakes_sender = match refusal.error {
            // The signer is gone, or no grant covers it, so it is planned again for a link.
            ErrorCode::Forbidden => self.leave_to_owner(&[Warning::new("not_granted", &refusal.message)]),
            // What the owner approved can no longer be had, so it goes back to them.
            ErrorCode::PriceMoved => self.after.action.countersignature.take().is_some(),
            _ => false,
        };
        if self.wakes_sender { Ok(()) } else { self.end(refusal) }
    }

    /// The owner can sign with a Privy wallet or their own in the browser, which nobody can with the embedded one.
    fn leave_to_owner(&mut self, reasons: &[Warning]) -> bool {
        let action = &mut self.after.action;
        let can_sign = match action.custody {
            Custody::Privy => true,
            Custody::Permitted => !action.returns_float(),
            Custody::External | Custody::Embedded => false,
        };
        if can_sign {
            action.left_because = (action.custody == Custody::Permitted).then(|| reasons.to_vec());
            (action.custody, action.sender) = (Custody::External, action.wallet);
        }
        can_sign
    }

    pub(super) fn end(&mut self, refusal: Refusal) -> Result<(), Halt> {
        use ErrorCode::*;
        let ending = match refusal.error {
            StaleRequest => ActionState::Expired,
            Cancelled => ActionState::Cancelled,
            // "Rejected" promises that nothing was signed.
            SimulationFailed
            | UnexpectedEffects
            | PolicyRejected
            | NeedsCountersignature
            | SafeMode
            | HandoffDisabled
                if self.after.action.steps_done == 0 =>
            {
                ActionState::Rejected
            }
            _ => ActionState::Failed,
        };
        self.move_to(ending, Some(refusal), Actor::Worker)
    }

    /// Ties each step to its nonce, for life. Its budget, its nonce and its bytes are committed together.
    fn sign(
        &mut self,
        signable: &Signable,
        assessment: &Assessment,
        (footing, nonce): (&Footing, u64),
        fresh: &Fresh,
        lock: &UnderLock,
        signatures: &Signatures,
    ) -> Result<(), Halt> {
        let (plan, line, action) = (signable.plan(), &lock.line, &self.after.action);
        let first_nonce = footing.nonce.unwrap_or(nonce);
        let together: Vec<_> = plan.signed_together().iter().zip(&assessment.gas).collect();
        let fees: Amount = together.iter().map(|(_, gas)| gas.most_fee()).sum();
        let spare = assessment.spare.map(|spare| spare.saturating_sub(fees));
        // The owner's withdrawal must not come to depend on anything that a client asked for.
        let may_follow = !action.is_by_owner() && line.can_be_followed_by(first_nonce, plan, spare);
        if line.room(self.after.now, lock.timing) < together.len().max(1)
            || !(footing.ahead.is_empty() || may_follow)
        {
            return Err(Halt::Behind);
        }
        let (sender, start) = (action.sender, Search::starting_at(footing.block, first_nonce));
        if let Some(reservation) = signable.reservation() {
            self.reserve(reservation.clone());
        }
        self.show(signable, &assessment.report, fresh);
        let id = |at: usize| StepId(Uuid::from_u128(fresh.id.as_u128().wrapping_add(at as u128 + 1)));

        if let Some(orders) = signable.next_step().orders() {
            self.orders = Some((orders.to_vec(), signatures.of_orders(orders)?));
            let open = |order| OwnOrder { order, state: OrderState::Open, is_final: false };
            self.after.orders.extend(orders.iter().cloned().map(open));
            self.take_step(id(0), signable, 0, start, fresh);
            return self.complete_with_orders(self.after.steps.len() - 1, Actor::Worker);
        }
        let mut wanted = Vec::new();
        for ((step, gas), nonce) in together.into_iter().zip(nonce..) {
            let call = step.transaction()?.0.clone();
            wanted.push(Unsigned {
                sender,
                call,
                nonce,
                gas: *gas,
                is_cancel: false,
                upgrade: step.upgrade(),
            });
        }
        if wanted.is_empty() {
            return Err(Refusal::internal("a step was to be signed with no gas").into());
        }
        for (at, attempt) in signatures.attempts(wanted, 0, self.after.now)?.into_iter().enumerate() {
            let step = self.take_step(id(at), signable, at, start, fresh);
            (step.state, step.nonce) = (StepState::Submitted, Some(nonce + at as u64));
            (step.tx_hash, step.attempts) = (Some(attempt.hash), vec![attempt]);
        }
        self.move_to(ActionState::Submitted, None, Actor::Worker)
    }

    /// Stores the plan for the action's next step and puts it on display.
    pub(super) fn show(&mut self, reviewed: &Reviewed, report: &Report, fresh: &Fresh) {
        let id = QuoteId(fresh.id);
        self.quotes.push(Quote {
            id,
            step: self.after.action.steps_done,
            plan: reviewed.plan().clone(),
            report: report.clone(),
            warnings: reviewed.warnings(),
            reasons: reviewed.reasons().to_vec(),
        });
        (self.after.action.quote_id, self.obstacle) = (Some(id), Some(None));
    }

    /// Adds the plan's step `at`, as released.
    pub(super) fn take_step(
        &mut self,
        id: StepId,
        reviewed: &Reviewed,
        at: usize,
        search_start: Search,
        fresh: &Fresh,
    ) -> &mut TakenStep {
        let (action, steps) = (&self.after.action, &reviewed.plan().steps);
        self.after.steps.push_mut(TakenStep {
            id,
            action_id: action.id,
            quote_id: QuoteId(fresh.id),
            ordinal: action.steps_done + at as i32,
            wallet: action.wallet,
            sender: action.sender,
            custody: action.custody,
            planned: steps[at].clone(),
            is_last_step: at + 1 == steps.len(),
            state: StepState::Released,
            state_since: self.after.now,
            nonce: None,
            holds_wallet: false,
            search_start,
            search: search_start,
            logs_searched_block: None,
            delivered_at: None,
            cancel_requested: false,
            parked: None,
            abandoned: false,
            was_shown_again: false,
            reported_hash: None,
            tx_hash: None,
            block_number: None,
            block_hash: None,
            effects: None,
            fee: None,
            mishap: None,
            repeat_hashes: Vec::new(),
            ends_action: false,
            was_orphaned: false,
            finalized: false,
            attempts: Vec::new(),
        })
    }
}
