//! What an action says has happened, against what has.

use countersign_rules::{
    action_state::{ActionState, ActionStatus},
    address::Hash,
    ids::StepId,
    lifecycle::{Changes, Snapshot, TakenStep},
    refusal::ErrorCode,
};

use super::Promise;
use crate::{
    chain::{Kind, Network, Op, Receipt},
    engine::Witness,
    people::Want,
    store::{is_final, network_of},
    world::{Number, World},
};

impl World {
    pub fn check_receipt(&mut self, receipt: &Receipt) {
        let transaction = &receipt.transaction;
        let Some(errand) = transaction.errand else { return };
        let is_the_same = |other: &&Receipt| {
            let is_same_payment =
                other.transaction.op.kind == transaction.op.kind && transaction.op.spends().is_some();
            other.succeeded()
                && other.transaction.is_for(errand.action)
                && (is_same_payment || other.transaction.errand.is_some_and(|its| its.step == errand.step))
        };
        let times = self.chain(transaction.network).receipts.iter().filter(is_the_same).count();
        let most = 1 + usize::from(self.requests[errand.action].was_sent_twice);
        // An approval pays nothing, so the owner may have had any number of prompts for it.
        let is_excused = transaction.op.approval().is_some()
            && self.requests[errand.action].shown_again.contains(&errand.step);
        self.require(times <= most || is_excused, Promise::MoneyMovesOnce, || {
            format!("{transaction} has run {times} times")
        });
        self.check_budget(errand.action);
        self.check_fills(receipt);
    }

    pub(super) fn check_finality(&mut self, changes: &Changes) {
        let (before, after) = (&changes.before, &changes.after);
        let fate = |step: &TakenStep| (step.state, step.tx_hash, step.block_hash, step.fee, step.finalized);
        // One that comes back from a link to its spender reserves again.
        let is_taken_back = after.steps.len() > before.steps.len() && after.action.draws_on_grants();
        let has_changed = (is_final(before.action.state) && after.action.state != before.action.state)
            || (before.reservation.as_ref().is_some_and(|held| held.is_settled)
                && after.reservation != before.reservation
                && !is_taken_back)
            || (before.crossing.as_ref().is_some_and(|crossing| crossing.is_settled)
                && after.crossing != before.crossing)
            || before
                .steps
                .iter()
                .any(|was| was.finalized && after.step(was.id).map(fate) != Some(fate(was)));
        self.require(!has_changed, Promise::FinalNeverChanges, || "what was final has changed".to_owned());
    }

    pub(super) fn check_outcome(&mut self, number: Number, changes: &Changes, witness: Option<&Witness>) {
        let (after, state) = (&changes.after, changes.after.action.state);
        if state.status() == ActionStatus::Completed {
            let is_shown = self.is_shown_done(number, changes);
            self.require(is_shown, Promise::CompletedIsOnChain, || {
                format!("no block bears out that it is {state}")
            });
        } else if is_final(state) && !changes.moves.is_empty() {
            self.check_failure(number, after);
            let error = after.action.failure.as_ref().map(|why| why.error);
            let rests_on_state = matches!(
                error,
                Some(
                    ErrorCode::InsufficientFunds | ErrorCode::SimulationFailed | ErrorCode::UnexpectedEffects
                )
            );
            // A plan for a link does not wait for what the server has in flight.
            let is_stale = |on: &Witness| match on.is_in_line {
                true => !on.ahead.is_empty() || !self.has_all_before(&changes.before, on),
                false => after.mined_here().any(|step| step.block_number > Some(on.block)),
            };
            self.require(!(rests_on_state && witness.is_some_and(is_stale)), Promise::LagOnlyDelays, || {
                "it failed on a state that was not the one it would meet".to_owned()
            });
        }
    }

    fn is_shown_done(&self, number: Number, Changes { after, orders, .. }: &Changes) -> bool {
        let (request, is_for_good) = (&self.requests[number], after.action.state == ActionState::Finalized);
        let is_shown = |network, is_it: &dyn Fn(&Receipt) -> bool| {
            let chain = self.chain(network);
            match is_for_good {
                true => chain.receipts_up_to(chain.finalized).any(|it| it.succeeded() && is_it(it)),
                false => chain.receipts.iter().chain(&chain.orphaned).any(|it| it.succeeded() && is_it(it)),
            }
        };
        if request.want == Want::Offer {
            return request.is_order_signed
                || orders.as_ref().is_some_and(|(_, signatures)| !signatures.is_empty());
        }
        let is_delivery = |it: &Receipt| {
            (it.transaction.op.kind, it.transaction.op.amount) == (Kind::Deliver, request.amount)
        };
        after.steps.last().is_some_and(|last| {
            let op = Op::of_step(last);
            let is_the_step = |it: &Receipt| {
                (Some(it.transaction.hash), Some(it.block_hash)) == (last.tx_hash, last.block_hash)
                    && it.transaction.op == op
                    && it.paid_out >= Some(op.least)
            };
            op.kind == request.want.goal()
                && is_shown(network_of(last), &is_the_step)
                && (request.want != Want::Bridge || is_shown(Network::Away, &is_delivery))
        })
    }

    /// The client may now ask again, so what it asked for must be out of reach.
    fn check_failure(&mut self, number: Number, Snapshot { action, .. }: &Snapshot) {
        let (request, [home, away]) = (&self.requests[number], &self.chains);
        let can_happen = match action.failure.as_ref().map(|why| why.error) {
            // These tell the client to look at the wallet first.
            Some(ErrorCode::Restored | ErrorCode::UnexpectedOutcome) => false,
            Some(ErrorCode::BridgeUnfilled) => {
                away.find_up_to(u64::MAX, Kind::Deliver, request.amount).is_some()
            }
            _ if matches!(action.state, ActionState::Rejected | ActionState::DryRun) => {
                self.has_live_payload(number, |_, _| true)
            }
            _ if request.has_twin || request.was_sent_twice => false,
            _ if request.want == Want::Offer => {
                let is_cancelled =
                    home.find_up_to(home.finalized, Kind::CancelOrder, request.amount).is_some();
                home.find_up_to(u64::MAX, Kind::FillOrder, request.amount).is_some()
                    || (request.is_order_signed && !is_cancelled && !home.has_outlived(request.order()))
            }
            _ => self.has_live_payload(number, |_, op| op.kind == request.want.goal()),
        };
        self.require(!can_happen, Promise::FailedIsNotOnChain, || {
            format!("action {number} is {}, and has happened or still can", action.state)
        });
    }

    /// The lifecycle has been told that the step's block is gone.
    pub fn check_taken_back(&mut self, number: Number, step: StepId, block_hash: Hash) {
        let step = self.store.row(number).and_then(|row| row.snapshot.step(step));
        let is_kept = step.is_some_and(|step| step.block_hash == Some(block_hash));
        self.require(!is_kept, Promise::CompletedIsOnChain, || {
            "a step keeps a block that is gone".to_owned()
        });
    }
}
