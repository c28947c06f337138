//! Divides a swap between several paths. The pools' states show whether that could pay, and only then is each pool
//! quoted for many amounts, all in one round trip.

use std::{cmp::Reverse, collections::BTreeSet};

use countersign_providers::venues::{Hop, Part, Protocol, Quote, Router, V2_GAS};
use countersign_rules::{
    amount::{Amount, Bps},
    refusal::Refusal,
    split::{Curve, Network, Pool, Split},
};
use futures::future::try_join_all;

use super::{
    Ask, Exact, Route,
    candidates::{BASE_GAS, Legs},
    ranking::GasWorth,
};

const MOST_PATHS: usize = 10;
/// A path is worth a look if it does well with so small a part of the whole.
const SLIVER: u64 = 64;
/// A pool is quoted at each such step of all that could reach it.
const STEPS: u64 = 16;
/// Of a pool that has not been quoted. Too little, so that no split is overlooked.
const LEAST_HOP_GAS: u64 = 50_000;
/// A router's work for each swap in a pool, which the quoters leave out.
const ROUTING_GAS: u64 = 15_000;
/// The router gathers the parts' output and hands it on.
const SPLITTING_GAS: u64 = 30_000;
/// A smaller gain is not worth a round trip, and is within the error of the gas figures.
const LEAST_GAIN: Bps = Bps(1);

/// The paths that may take a part, and their pools, each once.
#[derive(Default)]
struct Candidates {
    hops: Vec<Hop>,
    paths: Vec<Vec<usize>>,
}

/// The best split that each router can make, where that has more than one part. `best` is the best single route that
/// meets no hook, since a hook can make its pool quote anything.
pub(super) async fn splits(
    ask: Ask<'_>,
    legs: &[Legs],
    best: &Route,
    gas: GasWorth,
) -> Result<Vec<Route>, Refusal> {
    let Some(best_path) = best.parts.first().map(|part| &part.path).filter(|_| ask.exact == Exact::Input)
    else {
        return Ok(Vec::new());
    };
    let candidates = Candidates::of(ask.amount, legs, best_path, best.amount_out);
    let modelled =
        Vec::from_iter(candidates.hops.iter().map(|hop| Pool { curve: modelled(hop), gas: LEAST_HOP_GAS }));
    let Some(flows) = candidates.promising_flows(ask, &modelled, best, gas) else { return Ok(Vec::new()) };
    let quoting = flows.into_iter().enumerate().map(|(at, flow)| candidates.quoted(ask, at, flow));
    let pools = try_join_all(Vec::from_iter(quoting)).await?;
    let route = |(paths, split): (Vec<Vec<usize>>, Split)| {
        let part = |&(path, share): &(usize, Bps)| Part {
            share,
            path: paths[path].iter().map(|at| candidates.hops[*at]).collect(),
        };
        // Two swaps in one V2 pool give a hair less than one of their sum.
        let amount_out = split.amount_out.less(LEAST_GAIN);
        Route::in_parts(
            split.parts.iter().map(part).collect(),
            ask.amount,
            amount_out,
            split.gas.saturating_add(BASE_GAS),
        )
    };
    let mut routes = Vec::from_iter(candidates.best_by_router(ask, &pools, gas).into_iter().map(route));
    routes.retain(|route| route.is_split() && route.amount_out > best.amount_out);
    routes.dedup_by(|one, other| one.trades_as(other));
    Ok(routes)
}

/// Exact for V2, and for the others until the price reaches the end of somebody's position.
fn modelled(hop: &Hop) -> Curve {
    Curve::ConstantProduct { from_depth: hop.from_depth, to_depth: hop.to_depth, fee: hop.fee }
}

fn through(path: &[Hop], amount: Amount) -> Amount {
    path.iter().fold(amount, |amount, hop| modelled(hop).output(amount))
}

fn part_of(amount: Amount, numerator: u64, denominator: u64) -> Amount {
    amount.scaled(u128::from(numerator).into(), u128::from(denominator).into())
}

impl Candidates {
    /// The best path comes first. Another must begin at a better price than that one ends at.
    fn of(amount: Amount, legs: &[Legs], best: &[Hop], best_out: Amount) -> Self {
        let (sliver, quarter) = (part_of(amount, 1, SLIVER), part_of(amount, 1, 4));
        let at_first = best.iter().fold(amount, |amount, hop| hop.at_current_price(amount));
        let at_last = best_out.scaled(best_out, at_first);
        let mut paths = Vec::from_iter(legs.iter().flat_map(|legs| likeliest_paths(legs, quarter)));
        paths.retain(|path| through(path, sliver).times(SLIVER) > at_last);
        paths.sort_by_cached_key(|path| Reverse(through(path, quarter)));
        let mut candidates = Self::default();
        for path in [best].into_iter().chain(paths.iter().map(Vec::as_slice)) {
            if candidates.paths.len() < MOST_PATHS {
                candidates.admit(path);
            }
        }
        candidates
    }

    /// Not one that would trade a pool against another part.
    fn admit(&mut self, path: &[Hop]) {
        if path
            .iter()
            .any(|hop| self.hops.iter().any(|known| known.pool == hop.pool && known.from != hop.from))
        {
            return;
        }
        let mut place_of = |hop: &Hop| {
            self.hops.iter().position(|known| known.pool == hop.pool).unwrap_or_else(|| {
                self.hops.push(*hop);
                self.hops.len() - 1
            })
        };
        let places = Vec::from_iter(path.iter().map(&mut place_of));
        if !self.paths.contains(&places) {
            self.paths.push(places);
        }
    }

    /// What each pool would take of the best split, if the pools' states promise a gain.
    fn promising_flows(
        &self,
        ask: Ask<'_>,
        pools: &[Pool],
        best: &Route,
        gas: GasWorth,
    ) -> Option<Vec<Amount>> {
        if self.paths.len() < 2 {
            return None;
        }
        let (paths, split) =
            self.best_by_router(ask, pools, gas).into_iter().max_by_key(|(_, split)| split.left)?;
        let worth_of_gas = |units| gas.of(units);
        let whole = network(ask, pools, &self.paths, &worth_of_gas).split(vec![(0, Bps::WHOLE)]);
        // Where the quote is under the model, a position ends within the trade, and a split can stop there.
        let to_beat = whole.left.saturating_sub(whole.amount_out.saturating_sub(best.amount_out));
        (split.left > to_beat.plus(LEAST_GAIN))
            .then(|| network(ask, pools, &paths, &worth_of_gas).flows(&split.parts).0)
    }

    /// Each with the paths that its router reaches. V2's routers take only one path.
    fn best_by_router(&self, ask: Ask<'_>, pools: &[Pool], gas: GasWorth) -> Vec<(Vec<Vec<usize>>, Split)> {
        let of_v3 = self.hops.iter().map(Hop::router).filter(|router| matches!(router, Router::V3(_)));
        let reached_by = |router| {
            let is_reached = |path: &&Vec<usize>| {
                path.iter().all(|at| self.hops[*at].is_reached_by(router, &ask.chain.info))
            };
            Vec::from_iter(self.paths.iter().filter(is_reached).cloned())
        };
        let choices = BTreeSet::from_iter(of_v3.chain([Router::Universal]).map(reached_by));
        let best = |paths: Vec<Vec<usize>>| {
            let split = network(ask, pools, &paths, &|units| gas.of(units)).best()?;
            Some((paths, split))
        };
        choices.into_iter().filter(|paths| paths.len() > 1).filter_map(best).collect()
    }

    /// At even steps, and more closely around the `flow` that its state suggests.
    async fn quoted(&self, ask: Ask<'_>, at: usize, flow: Amount) -> Result<Pool, Refusal> {
        let hop = self.hops[at];
        if hop.protocol() == Protocol::V2 {
            return Ok(Pool { curve: modelled(&hop), gas: V2_GAS + ROUTING_GAS });
        }
        let reaching = |path: &Vec<usize>| {
            let before = &path[..path.iter().position(|own| *own == at)?];
            Some(before.iter().fold(ask.amount, |amount, at| self.hops[*at].at_current_price(amount)))
        };
        let most = self.paths.iter().filter_map(reaching).max().unwrap_or_default();
        let steps = (1..=STEPS + 1).map(|step| part_of(most, step, STEPS));
        let near = (7..=9).map(|eighths| part_of(flow, eighths, 8)).chain([part_of(most, 1, STEPS * 2)]);
        let amounts = BTreeSet::from_iter(steps.chain(near).filter(|amount| !amount.is_zero()));
        let swaps = Vec::from_iter(amounts.iter().map(|amount| (hop, *amount)));
        let quotes = ask.chain.quote_batch(&swaps).await?;
        let filled: Vec<(Amount, Quote)> =
            amounts.into_iter().zip(quotes).map_while(|(paid, quote)| Some((paid, quote?))).collect();
        // A V3 pool that runs dry keeps less than it is offered, and the router would be left with the rest. Only a
        // larger amount that gets more shows that it has not.
        let sound = Vec::from_iter(
            filled.windows(2).take_while(|pair| pair[1].1.amount > pair[0].1.amount).map(|pair| pair[0]),
        );
        let likely = sound.iter().find(|(paid, _)| *paid >= flow).or(sound.last());
        Ok(Pool {
            gas: likely.map_or(0, |(_, quote)| quote.gas).saturating_add(ROUTING_GAS),
            curve: Curve::Quoted(sound.into_iter().map(|(paid, quote)| (paid, quote.amount)).collect()),
        })
    }
}

fn network<'a>(
    ask: Ask<'_>,
    pools: &'a [Pool],
    paths: &'a [Vec<usize>],
    worth_of_gas: &'a dyn Fn(u64) -> Amount,
) -> Network<'a> {
    Network { pools, paths, amount: ask.amount, worth_of_gas, splitting_gas: SPLITTING_GAS }
}

/// After each leg, only those go on that do best with `amount`.
fn likeliest_paths(legs: &Legs, amount: Amount) -> Vec<Vec<Hop>> {
    legs.iter().fold(vec![Vec::new()], |paths, leg| {
        let plain = || leg.iter().filter(|hop| hop.hook().is_none() && !hop.to_depth.is_zero());
        let mut longer =
            Vec::from_iter(paths.iter().flat_map(|path| plain().map(|hop| [&path[..], &[*hop]].concat())));
        longer.sort_by_cached_key(|path| Reverse(through(path, amount)));
        longer.truncate(MOST_PATHS);
        longer
    })
}
