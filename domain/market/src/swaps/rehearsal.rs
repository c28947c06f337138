//! A quoter knows pools and not tokens, so a swap of anything but money is tried out: a token may keep a fee, or
//! refuse to be sold.

use std::cmp::Reverse;

use countersign_providers::{
    node::rehearsal::{Rehearsal, Rehearsed, STRANGER},
    tokens::{erc20, permit2, probe::Probe},
    venues::{Part, Swap},
};
use countersign_rules::{
    amount::{Amount, Bps},
    asset::Asset,
    bounds::rounding,
    plan::Call,
    refusal::{ErrorCode, Refusal},
};

use super::{Ask, Exact, NEVER, Route, Trial, bps, is_money, pooled, spender_of};

const ROUTES_TRIED: usize = 3;
/// Less than this is rounding.
const LEAST_FEE: Bps = Bps(2);
const HALF: Bps = Bps(5_000);

/// What came of buying a token and soon parting with it.
pub struct RoundTrip {
    /// The error is the contract's reason as a sentence with a space before it, or nothing.
    pub sale: Result<Amount, String>,
    /// What a plain transfer of it all delivered.
    pub transfer: Option<Amount>,
}

/// If no route works, the best by its quote, so that the pipeline's simulation can say why.
pub(super) async fn best_in_practice(
    ask: Ask<'_>,
    best: Route,
    others: Vec<Route>,
) -> Result<Route, Refusal> {
    let mut working = Vec::new();
    let mut tried: Vec<Route> = [best.clone()].into_iter().chain(others).collect();
    // Hooks that quote well and then skim, or revert, must not keep an honest pool from its turn.
    // Nor must splits, which fail with any token that keeps a fee.
    let is_plain = |route: &Route| route.hook().is_none() && !route.is_split();
    let whole = tried.iter().find(|route| !route.is_split()).cloned().unwrap_or_else(|| best.clone());
    let plain = tried.split_off(tried.len().min(ROUTES_TRIED)).into_iter().find(is_plain);
    for route in tried.into_iter().chain(plain) {
        let Some(route) = route.rehearsed(ask).await? else { continue };
        let is_as_quoted = route.token_fee == Bps(0) && route.trial == Trial::Passed;
        working.push(route);
        if is_as_quoted {
            break;
        }
    }
    // A token that rounds up both its tax and the rest cannot be sold to its last unit.
    let kept = rounding(ask.pay.asset, best.amount_in);
    if working.is_empty() && ask.exact == Exact::Input && !is_money(ask.chain, ask.pay) && !kept.is_zero() {
        let less = Route { amount_in: best.amount_in.saturating_sub(kept), ..whole };
        working.extend(less.rehearsed(ask).await?);
    }
    let route = working
        .into_iter()
        .min_by_key(|route| (route.trial != Trial::Passed, Reverse(route.amount_out), route.amount_in))
        .unwrap_or(Route { trial: Trial::Failed, ..best });
    if ask.exact == Exact::Output && route.amount_out < ask.amount {
        return Err(ErrorCode::NoRoute.because(format!(
            "{} keeps a fee of its own, so no swap delivers an exact amount of it. Say how much to spend instead.",
            ask.receive.label()
        )));
    }
    Ok(route)
}

/// The swap, after every approval that it could need. One that a token refuses is no failure if the swap then works.
fn with_approvals(ask: Ask<'_>, swap: Swap<'_>) -> Vec<Call> {
    let Some(execution) = swap.execution(&ask.chain.info) else { return Vec::new() };
    let mut calls = Vec::new();
    if let Some(token) = swap.hops().next().filter(|_| !swap.pays_native).map(|hop| hop.from) {
        calls.extend(
            [Amount::ZERO, swap.most_in].map(|amount| erc20::approve(token, spender_of(&execution), amount)),
        );
        calls.extend(
            execution.uses_permit2.then(|| permit2::approve(token, execution.call.to, swap.most_in, NEVER)),
        );
    }
    calls.push(execution.call);
    calls
}

impl Route {
    /// Calls that sell `amount` of what was bought, along the same pools. The native coin comes back wrapped.
    pub(super) fn sale(&self, ask: Ask<'_>, amount: Amount, least_out: Amount) -> Vec<Call> {
        let parts = Vec::from_iter(self.parts.iter().map(Part::reversed));
        with_approvals(
            ask,
            Swap {
                parts: &parts,
                exact: Exact::Input,
                pays_native: false,
                receives_native: false,
                ..self.swap(ask, amount, least_out)
            },
        )
    }

    /// What the swap delivers, and by how much the last of `calls` raises `watched` a little later.
    async fn swap_and_then(
        &self,
        ask: Ask<'_>,
        calls: &[Call],
        watched: Probe,
    ) -> Result<[Result<Amount, String>; 2], Refusal> {
        let (most_in, least_out) = match ask.exact {
            Exact::Input => (self.amount_in, Amount::ZERO),
            Exact::Output => (self.amount_in.plus(HALF), ask.amount),
        };
        let swap = with_approvals(ask, self.swap(ask, most_in, least_out));
        let bought = Probe::Balance { holder: ask.wallet, asset: ask.receive.asset };
        let rehearsal = Rehearsal {
            // A quote is also given to a wallet that could not pay.
            funded: (ask.pay.asset == Asset::Native).then(|| (ask.wallet, most_in.times(2))),
            later: calls.iter().map(|call| (ask.wallet, call)).collect(),
            ..Rehearsal::of(ask.wallet, &swap, vec![bought, watched])
        };
        let outcomes = ask.chain.rehearse(rehearsal).await?;
        let gain = |count: usize, probe| {
            outcomes
                .get(count.wrapping_sub(1))
                .map_or(Err(String::new()), |last| last.outcome.clone().map(|()| last.gain(probe)))
        };
        let dividend =
            outcomes.get(swap.len().wrapping_sub(1)).map_or(Amount::ZERO, |swap| self.dividend(ask, swap));
        Ok([
            gain(swap.len(), bought).map(|gain| gain.saturating_sub(dividend)),
            gain(outcomes.len(), watched),
        ])
    }

    /// What the token that is sold pays its holder meanwhile, in the money that it is sold for. A router does not count
    /// that towards its minimum.
    fn dividend(&self, ask: Ask<'_>, swap: &Rehearsed) -> Amount {
        let is_venue = |payer| {
            ask.chain.info.name_of(payer).is_some() || self.hops().any(|hop| hop.contract() == Some(payer))
        };
        let paid = swap.transfers.iter().filter(|one| (one.asset, one.to) == (ask.receive.asset, ask.wallet));
        paid.filter(|one| is_money(ask.chain, ask.receive) && !is_venue(one.from)).map(|one| one.amount).sum()
    }

    /// `None` if the swap fails or delivers nothing.
    async fn rehearsed(self, ask: Ask<'_>) -> Result<Option<Self>, Refusal> {
        let is_entry = !is_money(ask.chain, ask.receive);
        // So small a part that it is there whatever the fee. The pipeline tries the whole.
        let sale = if is_entry {
            self.sale(ask, self.amount_out.less(Bps(9_000)), Amount::ZERO)
        } else {
            Vec::new()
        };
        let [bought, mut sold] = self.swap_and_then(ask, &sale, proceeds(ask)).await?;
        let Some(arrived) = bought.ok().filter(|arrived| !arrived.is_zero()) else { return Ok(None) };
        if is_entry && sold.is_err() {
            // A token may refuse only so small a sale.
            let sale = self.sale(ask, arrived.less(Bps(100)), Amount::ZERO);
            [_, sold] = self.swap_and_then(ask, &sale, proceeds(ask)).await?;
        }
        let mut quoted = self.amount_out;
        let is_as_quoted = arrived.saturating_add(rounding(ask.receive.asset, quoted)) >= quoted;
        let arrived = if is_as_quoted { quoted } else { arrived };
        if ask.exact == Exact::Input && arrived.shortfall_from(quoted) >= LEAST_FEE {
            // Each part pays a token's fee once more, on its way through the router.
            if self.is_split() {
                return Ok(None);
            }
            // A price that moved meanwhile is no fee.
            let mut again = self.amount_in;
            for hop in self.hops() {
                again = ask
                    .chain
                    .quote(hop, Exact::Input, again)
                    .await?
                    .map_or(Amount::ZERO, |quote| quote.amount);
            }
            quoted = quoted.min(again);
        }
        let token_fee =
            Some(nearest_shortfall(arrived, quoted)).filter(|fee| *fee >= LEAST_FEE).unwrap_or(Bps(0));
        let trial = if !is_entry || sold.is_ok() { Trial::Passed } else { Trial::NoWayBack };
        // With a hook, what is missing may as well be the pool's doing.
        let price_impact = Bps(self.price_impact.0 + self.hook().map_or(0, |_| token_fee.0));
        Ok(Some(Self { amount_out: arrived, price_impact, token_fee, trial, ..self }))
    }

    /// `None` if it could not be bought.
    pub async fn round_trip(&self, ask: Ask<'_>) -> Result<Option<RoundTrip>, Refusal> {
        let contract = pooled(ask.chain, ask.receive);
        // A little less than all, in case the price has moved.
        let amount = self.amount_out.less(Bps(500));
        let (sale, transfer) =
            (self.sale(ask, amount, Amount::ZERO), [erc20::transfer(contract, STRANGER, amount)]);
        let ([bought, sold], [_, sent]) = futures::try_join!(
            self.swap_and_then(ask, &sale, proceeds(ask)),
            self.swap_and_then(ask, &transfer, Probe::Balance { holder: STRANGER, asset: ask.receive.asset })
        )?;
        let whole = |part: Amount| part.scaled(self.amount_out, amount);
        Ok(bought
            .ok()
            .filter(|arrived| !arrived.is_zero())
            .map(|_| RoundTrip { sale: sold.map(whole), transfer: sent.ok().map(whole) }))
    }

    /// How much less a sale of all fetched than the pools' fees and the fee on buying explain.
    pub fn fee_on_selling(&self, proceeds: Amount) -> Bps {
        let due = self.amount_in.less(self.token_fee).less(self.pool_fee()).less(self.pool_fee());
        // The trade's own push on the price blurs the last digit.
        Bps((nearest_shortfall(proceeds, due).0 + 5) / 10 * 10)
    }

    pub fn fee_on_transfer(&self, delivered: Amount) -> Bps {
        nearest_shortfall(delivered, self.amount_out)
    }
}

fn proceeds(ask: Ask<'_>) -> Probe {
    Probe::Balance { holder: ask.wallet, asset: Asset::Erc20 { contract: pooled(ask.chain, ask.pay) } }
}

/// Rounded to the nearest, so that a fee of 5% does not read as 4.99%.
fn nearest_shortfall(amount: Amount, reference: Amount) -> Bps {
    amount.saturating_sub(reference.scaled(Amount::ONE, bps(Bps::WHOLE).times(2))).shortfall_from(reference)
}
