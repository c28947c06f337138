//! What an action holds of the customer's limits, from its first signature until it can cost no more.

use super::{Changes, Held, TakenStep};
use crate::{
    action_state::StepState,
    amount::Amount,
    bounds::Bounds,
    budget::{Reservation, Valued},
    ids::StepId,
    nft::OrderState,
    plan::{Evidence, NativeTrail},
    policy::Controls,
    usd::Usd,
};

impl Changes {
    /// An action has one reservation. A later step's replaces the earlier, whose fees it includes. That was settled if
    /// the action left for a link in between, from which countersigning its mandate has brought it back.
    pub(super) fn reserve(&mut self, worst_case: Reservation) {
        let crossed = self.after.reservation.as_ref().map_or(Usd(0), |held| held.crossed);
        let counted = worst_case.total().max(crossed);
        self.after.reservation = Some(Held { worst_case, counted, crossed, is_settled: false });
    }

    /// An attempt that may cost more than its action reserved takes the rest from the daily limits. False if they lack it.
    pub(super) fn fit_in_budget(&mut self, step: StepId, fee: Amount, controls: &Controls) -> bool {
        let Some(Held { worst_case: reserved, is_settled: false, .. }) = &self.after.reservation else {
            return true;
        };
        let others = self.after.steps.iter().filter(|other| other.id != step);
        let amount = others.map(|other| other.fee.unwrap_or_else(|| other.most_fee())).chain([fee]).sum();
        if amount <= reserved.fee.amount {
            return true;
        }
        let larger =
            Reservation { fee: Valued { amount, usd: reserved.fee.worth_of(amount) }, ..reserved.clone() };
        let limits = [
            (Some(controls.preferences.daily_limit_usd), controls.used.by_account),
            (controls.connection_limit, controls.used.by_connection),
        ];
        let fits = limits.into_iter().all(|(limit, used)| {
            limit.is_none_or(|limit| larger.total().0.saturating_add(used.0) <= limit.usd().0)
        });
        if fits {
            self.reserve(larger);
        }
        fits
    }

    /// Once, at what the mined steps and the filled orders cost. While an order can still be filled, or a step of ours
    /// be mined, nothing is settled.
    pub(super) fn settle_budget(&mut self) {
        let (snapshot, action, orders) = (&self.after, &self.after.action, &self.after.orders);
        let Some(held @ Held { is_settled: false, .. }) = &snapshot.reservation else { return };
        // A reorg may yet let one through that has failed in its block.
        let may_spend = |step: &TakenStep| {
            step.state.is_open() || (step.spends() && step.state != StepState::Confirmed && !step.finalized)
        };
        if (action.custody.is_signed_here() && action.state.holds_budget())
            || orders.iter().any(|order| !order.is_final)
            || snapshot.steps.iter().any(|step| step.is_own() && may_spend(step))
        {
            return;
        }
        // What was wrapped for a step that then failed is still in the wallet.
        let is_preparation = |step: &TakenStep| step.planned.only_wraps() && !step.is_last_step;
        let spends =
            |step: &&TakenStep| step.state == StepState::Confirmed && step.spends() && !is_preparation(step);
        let has_spent = match orders.is_empty() {
            true => snapshot.mined_here().any(|step| spends(&step)),
            false => orders.iter().any(|order| order.state == OrderState::Filled),
        };
        let kept = orders
            .iter()
            .filter(|order| order.state != OrderState::Filled)
            .flat_map(|order| &order.order.offer)
            .filter_map(|item| Some((item.asset()?, item.start_amount)));
        let returned = snapshot
            .mined_here()
            .filter(spends)
            .filter(|step| step.planned.evidence == Evidence::Receipt(NativeTrail::Seaport))
            .flat_map(|step| {
                let lost = |asset| step.effects.as_ref().map_or(Amount::ZERO, |effects| effects.lost(asset));
                step.planned
                    .bounds
                    .spend
                    .iter()
                    .map(move |spend| (spend.asset, spend.at_most.saturating_sub(lost(spend.asset))))
            });
        let paid = Bounds::of_all(snapshot.mined_here().filter(spends).map(|step| &step.planned.bounds));
        let has_parts = snapshot.steps.iter().any(|step| !step.planned.parts.is_empty());
        let unpaid = (held.worst_case.spends.iter().filter(|_| has_parts))
            .map(|(asset, valued)| (*asset, valued.amount.saturating_sub(paid.most_spent(*asset))));
        let unspent: Vec<_> = kept.chain(returned).chain(unpaid).collect();
        let cost =
            held.worst_case.settle(has_spent, &unspent, snapshot.mined_here().map(TakenStep::fee_paid).sum());
        self.after.reservation =
            Some(Held { counted: cost.max(held.crossed), is_settled: true, ..held.clone() });
    }
}
