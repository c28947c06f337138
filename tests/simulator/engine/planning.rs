//! Plans and simulates an action on one block, and finds what policy needs to know.

use countersign_rules::{
    amount::Amount,
    asset::Asset,
    bounds::Bounds,
    budget::{Reservation, Valued},
    custody::Custody,
    fees::{Estimate, Offer},
    lifecycle::{Assessment, Footing, Fresh, Gas, LastMined, Planned, Snapshot, TakenStep},
    mandate::Doubt,
    nft::Order,
    plan::{Plan, Simulated},
    policy::{Findings, Signing},
    refusal::{ErrorCode, Refusal},
    report::Report,
    usd::Usd,
};

use super::{
    Exclusion,
    tools::{Planning, Spender},
};
use crate::{
    chain::{CONDUIT, Kind, Network, Op, ROUTER, TOKEN_CONTRACT, Wallet, amount, units},
    world::{Number, World},
};

pub type Outcome = Result<Box<Assessment>, Refusal>;

/// What a simulation really ran on, for the checks.
#[derive(Clone)]
pub struct Witness {
    pub block: u64,
    /// The sender's, in that block.
    pub nonce: u64,
    /// What was run on top of the block first.
    pub ahead: Vec<Op>,
    /// How many of those were stored steps.
    pub stored: usize,
    /// It was planned to be signed, and not only to be shown.
    pub is_in_line: bool,
}

impl Witness {
    pub(super) fn footing(&self, wallet: Wallet) -> Footing {
        let ahead = self.ahead.iter().map(|op| op.call(wallet)).collect();
        Footing { block: self.block, nonce: Some(self.nonce), ahead, stored: self.stored }
    }
}

impl World {
    /// On the newest block that the node has, and none before the wallet's last step.
    pub(super) fn choose_block(&mut self, network: Network, wallet: Wallet) -> Option<(Witness, LastMined)> {
        let last = self.store.last_mined(network, wallet);
        let block = self.ask_node(network, last.oldest_readable)?;
        let nonce = self.chain(network).account_at(block, wallet).nonce;
        Some((Witness { block, nonce, ahead: Vec::new(), stored: 0, is_in_line: false }, last))
    }

    /// Whether the outcome rests on a step that the node has lost to a reorg.
    pub(super) fn is_undone(&self, snapshot: &Snapshot, last: LastMined, outcome: &Outcome) -> bool {
        let chain = self.chain(Network::of(&snapshot.action.chain));
        (outcome.is_err() || snapshot.action.steps_done > 0)
            && last.unfinalized_hash.is_some_and(|hash| !chain.has_block(last.block_number, hash))
    }

    pub(super) fn planned(
        &mut self,
        snapshot: &Snapshot,
        footing: Option<Footing>,
        outcome: Outcome,
    ) -> Planned {
        let fresh = Fresh { id: self.new_id(), locator: String::new() };
        Planned { revision: snapshot.action.revision, footing, outcome, fresh }
    }

    /// What is left of the bounds that the owner countersigned.
    pub(super) fn countersigned_bounds(&self, action: Number, snapshot: &Snapshot) -> Option<Bounds> {
        let quote = self.store.row(action)?.quote(snapshot.action.countersignature.as_ref()?.quote)?;
        let since = snapshot.mined_here().filter(|step| step.ordinal >= quote.step);
        Some(since.fold(Bounds::clone(&quote.bounds), |left, step| left.after(&step.planned.bounds)))
    }

    /// Also gives the calls that would be signed, which the next plan in line is made on top of.
    pub(super) fn assess(
        &mut self,
        action: Number,
        snapshot: &Snapshot,
        on: &Witness,
        approved: Option<&Bounds>,
    ) -> (Outcome, Vec<Op>) {
        let warrant = &match self.warrant(action, &snapshot.action) {
            Ok(warrant) => warrant,
            Err(refusal) => return (Err(refusal), Vec::new()),
        };
        let (request, chain) = (&self.requests[action], self.chain(Network::of(&snapshot.action.chain)));
        let mut account = chain.account_at(on.block, request.wallet);
        on.ahead.iter().for_each(|op| _ = op.run(&mut account, &chain.terms, self.now));
        let spender = (snapshot.action.custody == Custody::Permitted).then(|| {
            let in_doubt = warrant.doubt.as_ref().map_or(0, |doubt| self.marks_of(&doubt.actions));
            let marks = request.fired.map_or(0, |_| in_doubt | 1 << action);
            Spender { account: chain.account_at(on.block, Wallet::Spender), marks }
        });
        let (terms, now) = (&chain.terms, self.now);
        let planning = Planning { request, snapshot, account, spender, terms, now, approved, warrant };
        let Some(ops) = planning.ops() else { return (Err(ErrorCode::Forbidden.because("")), Vec::new()) };
        let plan = planning.plan(&ops);
        if let Err(error) = planning.vet(&plan, &ops) {
            return (Err(error.because("")), Vec::new());
        }
        let together = ops[..plan.signed_together().len()].to_vec();
        let exclusion = match warrant.doubt.as_ref().map(|doubt| self.exclusion(doubt, &plan, on)).transpose()
        {
            Ok(exclusion) => exclusion,
            Err(refusal) => return (Err(refusal), together),
        };
        let is_refused = exclusion == Some(Exclusion::Refused);
        let outcome = if is_refused { Err(Doubt::refusal()) } else { planning.assess(plan, &ops) };
        // What the spender cannot do is planned again for the wallet itself.
        let outcome = outcome.map_err(|refusal| match refusal.error {
            ErrorCode::SimulationFailed | ErrorCode::UnexpectedEffects | ErrorCode::InsufficientFunds
                if spender.is_some() =>
            {
                ErrorCode::Forbidden.because("")
            }
            _ => refusal,
        });
        // An earlier plan may still be signed, so what it rested on is kept.
        if let Some(fired) = &mut self.requests[action].fired {
            fired.exclusion = fired.exclusion.filter(|was| *was != Exclusion::Refused).or(exclusion);
        }
        (outcome, together)
    }
}

impl Planning<'_> {
    fn vet(&self, plan: &Plan, ops: &[Op]) -> Result<(), ErrorCode> {
        let goes_round =
            |done: &TakenStep| plan.steps.len() > 1 && done.planned.payload == plan.steps[0].payload;
        if self.snapshot.action.custody.is_signed_here() && self.snapshot.mined_here().any(goes_round) {
            Err(ErrorCode::UnexpectedEffects)
        } else if self.approved.is_some_and(|approved| !plan.bounds().are_within(approved))
            || ops.iter().any(|op| op.least > self.terms.quote(op.amount))
        {
            Err(ErrorCode::PriceMoved)
        } else {
            Ok(())
        }
    }

    fn simulate(&self, plan: Plan, ops: &[Op]) -> Result<Simulated, Refusal> {
        let (mut account, wallet, mut effects) = (self.account, self.request.wallet, Vec::new());
        for op in ops {
            let error = if op.value() > account.coins {
                ErrorCode::InsufficientFunds
            } else {
                ErrorCode::SimulationFailed
            };
            let paid_out = op.run(&mut account, self.terms, self.now).ok_or_else(|| error.because(""))?;
            effects.extend(match op.kind {
                Kind::FillOrder => Order::effects_if_filled(plan.split().1, wallet.address()),
                _ => Some(op.effects(wallet, paid_out)),
            });
        }
        Simulated::check(plan, effects)
    }

    fn assess(&self, plan: Plan, ops: &[Op]) -> Outcome {
        let (action, simulated) = (&self.snapshot.action, self.simulate(plan, ops)?);
        let (plan, offer) = (simulated.plan(), Offer::first(self.terms.rates()));
        let bounds = || plan.steps.iter().map(|step| &step.bounds);
        let sent = Bounds::outlay(action.wallet, bounds()).remove(&Asset::Native).unwrap_or_default();
        let spare = self
            .spender
            .map_or(amount(self.account.coins).saturating_sub(sent), |it| amount(it.account.coins));

        let limits = ops[..plan.split().0.len()].iter().map(|op| Estimate(op.gas(self.terms)).least_limit());
        let mut gas = Vec::from_iter(
            limits.clone().take(plan.signed_together().len()).map(|limit| Gas { limit, offer }),
        );
        let needed = |gas: &[Gas]| gas.iter().map(|gas| gas.most_fee()).sum::<Amount>();
        if needed(&gas) > spare {
            gas.truncate(1);
            self.spender.map_or(Ok(()), |_| Err(ErrorCode::Forbidden.because("")))?;
        }

        let valued = |amount| Valued { amount, usd: Usd(units(amount).into()) };
        let done = self.snapshot.mined_here();
        let fees = done.clone().map(TakenStep::fee_paid).chain([offer.ceiling().times(limits.sum())]);
        let outlay = Bounds::outlay(action.wallet, done.map(|step| &step.planned.bounds).chain(bounds()));
        let spends = outlay.into_iter().map(|(asset, amount)| (asset, valued(amount))).collect();
        let findings = Findings {
            signing: match (action.custody.is_signed_here(), self.approved, action.waits_for_owner()) {
                (false, ..) => Signing::External,
                (true, Some(_), _) => Signing::Countersigned,
                (true, None, true) => Signing::AtLink,
                (true, None, false) => Signing::Embedded,
            },
            is_by_owner: action.is_by_owner(),
            worst_case: Some(Reservation { spends, fee: valued(fees.sum()) }),
            can_be_sold_back: true,
            venues: vec![ROUTER],
            conduit: Some(CONDUIT),
            offered: Some((TOKEN_CONTRACT, Amount::ZERO)),
            is_mandated: self.warrant.covers(plan),
            may_link: self.warrant.may_link || action.locator.is_some(),
            doubts: Vec::new(),
            left_because: action.left_because.clone(),
        };
        Ok(Box::new(Assessment {
            intent: serde_json::Value::Null,
            shortfall: (needed(&gas) > spare).then(|| ErrorCode::InsufficientFunds.because("")),
            simulated,
            findings,
            report: Report::default(),
            gas,
            spare: Some(spare),
        }))
    }
}
