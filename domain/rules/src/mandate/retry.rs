//! A firing that has failed in a block could still go through in another. One that is made before that block is
//! final must be unable to go through as well.
//!
//! That is so when the wallet's allowance covers only one of them, since the token's own contract then refuses the
//! second. A balance that covers only one is no guard: anybody can add to it. A spender needs no allowance for this, since
//! each of its firings uses up a mark on the chain, and a retry uses up those of the firings in doubt as well.

use super::{Fate, Firing, Leg, Mandate, Terms};
use crate::{
    action_state::StepState,
    address::Address,
    amount::Amount,
    asset::Asset,
    bounds::{Bounds, Extent},
    ids::ActionId,
    lifecycle::TakenStep,
    plan::Plan,
    refusal::{ErrorCode, Refusal},
};

/// The firings that a new one must exclude.
#[derive(Clone, Debug, PartialEq)]
pub struct Doubt {
    pub asset: Asset,
    pub actions: Vec<ActionId>,
}

/// The wallet, in a block that has the failures.
#[derive(Clone, Copy, Debug)]
pub struct Funds {
    pub nonce: u64,
    /// Of whoever takes the token for [`Doubt::router`].
    pub allowance: Amount,
}

impl Mandate {
    /// `None` if the firing and all those in doubt may go through together.
    pub(super) fn doubt_of(&self, firing: &Firing, wrapper: Address) -> Option<Doubt> {
        let (token, _) = self.terms.spending()?;
        let asset = if self.wraps() { Asset::Erc20 { contract: wrapper } } else { token.asset };
        self.rivals_of(firing).map(|actions| Doubt { asset, actions })
    }

    fn rivals_of(&self, firing: &Firing) -> Option<Vec<ActionId>> {
        let is_other = |other: &Firing| other.ordinal != firing.ordinal;
        let (fills, spent) =
            self.at_worst(|other| is_other(other) && !matches!(other.fate(), Fate::Missed | Fate::Void));
        // A buy that comes a turn early is within the budget. A bill that is paid twice is not what was asked.
        let repeats_a_payment = firing.leg == Leg::Retry && matches!(self.terms, Terms::Transfer(_));
        let in_doubt = self.firings_that_are(Fate::InDoubt).filter(|other| is_other(other));
        let actions = Vec::from_iter(in_doubt.filter_map(|other| Some(other.action.as_ref()?.id)));
        let is_free = self.terms.has_room(fills, spent, firing.cost) && !repeats_a_payment;
        (!actions.is_empty() && !is_free).then_some(actions)
    }

    /// What can be told without a plan, so that no firing is made in vain.
    pub(super) fn cannot_be_guarded(&self, firing: &Firing, has_spender: bool) -> bool {
        let has_guard = has_spender
            || self.wraps()
            || self.terms.order().is_some_and(|order| order.pay.asset != Asset::Native);
        let was_refused = || self.tally().last_miss.is_some_and(|miss| miss.why == Doubt::refusal());
        self.rivals_of(firing).is_some() && (!has_guard || was_refused())
    }
}

impl Doubt {
    pub fn refusal() -> Refusal {
        ErrorCode::WalletBusy.because(
            "An earlier firing failed in a block that is not final, and a reorg could let both through. The order fires again once that block is final.",
        )
    }

    /// Those of the steps that could go through after all.
    pub fn steps<'a>(&'a self, all: &'a [TakenStep]) -> impl Iterator<Item = &'a TakenStep> + Clone {
        all.iter().filter(|step| self.has(step))
    }

    fn has(&self, step: &TakenStep) -> bool {
        self.actions.contains(&step.action_id) && !step.planned.bounds.most_spent(self.asset).is_zero()
    }

    /// Whether each of them was sent by this spender, with its mark, and has failed. `unfinalized` are the spender's steps.
    pub fn are_all_guarded(&self, unfinalized: &[TakenStep]) -> bool {
        let is_guarded = |step: &TakenStep| {
            let batch = step.planned.by_spender.as_ref().and_then(|by| by.batch());
            batch.is_some_and(|batch| batch.is_guarded)
                && matches!(step.state, StepState::Reverted | StepState::Replaced)
        };
        self.actions.iter().all(|action| {
            let mut steps = unfinalized
                .iter()
                .filter(|step| step.action_id == *action && !step.planned.moves_nothing())
                .peekable();
            steps.peek().is_some() && steps.all(is_guarded)
        })
    }

    /// Whom the first of them called. The new firing keeps to it, and so needs no approval.
    pub fn router(&self, all: &[TakenStep]) -> Option<Address> {
        Some(self.steps(all).next()?.planned.transaction().ok()?.0.to)
    }

    /// Whether the plan fails in every history in which one of them goes through. `unfinalized` are all the sender's
    /// steps that are not in a final block, by their nonces.
    pub fn is_excluded_by(&self, plan: &Plan, unfinalized: &[TakenStep], funds: Funds) -> bool {
        let (asset, doubted) = (self.asset, self.steps(unfinalized));
        let Some(first) = doubted.clone().next() else { return false };
        let Some(first_nonce) = first.nonce.filter(|_| {
            doubted
                .clone()
                .all(|step| step.is_own() && matches!(step.state, StepState::Reverted | StepState::Replaced))
        }) else {
            return false;
        };
        let (earlier, later): (Vec<_>, Vec<_>) =
            unfinalized.iter().partition(|step| step.nonce < Some(first_nonce));
        // Whatever else has spent or approved the token since could make room for both. So could what we did not send.
        let are_all_known =
            (first_nonce..funds.nonce).all(|nonce| later.iter().any(|step| step.nonce == Some(nonce)));
        let is_stranger = |step: &TakenStep| {
            step.state == StepState::Replaced
                && step.attempts.iter().all(|own| Some(own.hash) != step.tx_hash)
        };
        if !are_all_known
            || later
                .iter()
                .any(|step| is_stranger(step) || (!self.has(step) && touches(&step.planned.bounds, asset)))
        {
            return false;
        }
        let least =
            doubted.clone().map(|step| step.planned.bounds.most_spent(asset)).min().unwrap_or_default();
        let bounds = plan.bounds();
        let covers_only_one = |cap: Amount| cap.saturating_sub(least) < bounds.most_spent(asset);
        let router = self.router(unfinalized);
        let mut calls = doubted.map(|step| &step.planned).chain(plan.steps.last());
        let shares_allowance = calls.all(|step| step.transaction().ok().map(|(call, _)| call.to) == router)
            && plan.trade.is_some()
            && !approves(&bounds, asset);
        shares_allowance
            && self.most_allowance(funds.allowance, &earlier, unfinalized).is_some_and(covers_only_one)
    }

    /// The most that the allowance can be after the `earlier` steps, however they turn out: an approval can fail too.
    /// One that the server made for a trade raised the allowance. Any other may have lowered it from who knows what.
    fn most_allowance(&self, now: Amount, earlier: &[&TakenStep], all: &[TakenStep]) -> Option<Amount> {
        let spent = |step: &TakenStep| step.planned.bounds.most_spent(self.asset);
        let (mut granted, mut given_back) = (now, Amount::ZERO);
        for step in earlier {
            let mut of_its_action = all.iter().filter(|other| other.action_id == step.action_id);
            if let Some(allowance) = allowances(&step.planned.bounds, self.asset).max() {
                (step.is_own() && of_its_action.any(|other| !spent(other).is_zero())).then_some(())?;
                granted = granted.max(allowance);
            } else if !of_its_action.any(|other| approves(&other.planned.bounds, self.asset)) {
                given_back = given_back.saturating_add(spent(step));
            }
        }
        Some(granted.saturating_add(given_back))
    }
}

/// Permit2's own allowance is behind the token's, and adds nothing to it.
fn allowances(bounds: &Bounds, asset: Asset) -> impl Iterator<Item = Amount> {
    let of_asset =
        bounds.approvals.iter().filter(move |approval| Some(approval.contract) == asset.contract());
    of_asset.filter_map(|approval| match approval.extent {
        Extent::Allowance(amount) => Some(amount),
        _ => None,
    })
}

fn approves(bounds: &Bounds, asset: Asset) -> bool {
    allowances(bounds, asset).next().is_some()
}

fn touches(bounds: &Bounds, asset: Asset) -> bool {
    !bounds.most_spent(asset).is_zero() || approves(bounds, asset)
}
