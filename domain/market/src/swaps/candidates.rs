//! The paths worth asking about, through the anchors and each token's own partners, and their quotes.

use std::{cmp::Reverse, collections::BTreeMap};

use countersign_providers::venues::{Hop, Pair, Part, Quote, Router};
use countersign_rules::{
    address::Address,
    amount::{Amount, Bps},
    refusal::{ErrorCode, Refusal},
};
use futures::future::{Either, select, try_join_all};

use super::{Ask, Exact, Route, is_money, pooled};
use crate::{
    Market,
    pools::{Need, Partners, usable},
};

/// Each quote is a request. Depth is cheap to fake, so pools of one kind never crowd out another's.
const POOLS_PER_KIND: usize = 3;
const MOST_ITINERARIES: usize = 12;
/// On one path.
const MOST_POOLS: usize = 4;
/// For the transaction and its router, which no quoter counts.
pub(super) const BASE_GAS: u64 = 70_000;
/// Anyone can open a shallow pool for a token whose real one is not known yet.
const SUSPICIOUS_IMPACT: Bps = Bps(300);

/// The tokens that a route passes through, from the first to the last.
pub(super) type Itinerary = Vec<Address>;
/// For each step of an itinerary, the pools that can make it.
pub(super) type Legs = Vec<Vec<Hop>>;
type Quoted = (Vec<Hop>, Quote);

impl Market {
    /// Only routes that one of the chain's routers can make, and the pools that they were chosen from.
    pub(super) async fn quote_paths(&self, ask: Ask<'_>) -> Result<(Vec<Route>, Vec<Legs>), Refusal> {
        let usual = self.itineraries(ask, Partners::Verified).await?;
        let mut routes = self.quote_along(ask, &usual).await?;
        let need = match routes.iter().flat_map(|(routes, _)| routes).map(|route| route.price_impact).min() {
            Some(impact) if impact <= SUSPICIOUS_IMPACT => return Ok(routes.unwrap_or_default()),
            Some(_) => Need::Slight,
            None => Need::Pressing,
        };
        let searches = [ask.pay, ask.receive].map(|token| self.search_pools(ask.chain, token, need));
        let searches = try_join_all(searches).await?;
        let wider = self.itineraries(ask, Partners::Any).await?;
        if wider != usual || searches.iter().any(|search| search.has_found) {
            routes = self.quote_along(ask, &wider).await?;
        }
        routes.ok_or_else(|| no_pool(ask, searches.iter().filter_map(|search| search.unread_below).max()))
    }

    pub(super) async fn itineraries(&self, ask: Ask<'_>, which: Partners) -> Result<Vec<Itinerary>, Refusal> {
        let (from, to) = (pooled(ask.chain, ask.pay), pooled(ask.chain, ask.receive));
        let (after, before) =
            futures::try_join!(self.partners(ask.chain, from, which), self.partners(ask.chain, to, which))?;
        Ok(itineraries((from, &after), &Vec::from_iter(ask.chain.info.anchors()), (to, &before)))
    }

    /// `None` if each of them lacks a pool.
    async fn quote_along(
        &self,
        ask: Ask<'_>,
        itineraries: &[Itinerary],
    ) -> Result<Option<(Vec<Route>, Vec<Legs>)>, Refusal> {
        let pairs = pairs_of(itineraries);
        let hops = futures::join!(self.hops(ask.chain, &pairs), quote_early(ask, itineraries)).0?;
        let passable = passable(itineraries, &hops);
        if passable.is_empty() {
            return Ok(None);
        }
        let (detours, usual): (Vec<_>, Vec<_>) = passable.iter().partition(|legs| is_detour(ask, legs));
        // Each leg is a round trip, so a detour is waited for only if its pools' prices could beat the usual routes.
        let routes =
            match select(Box::pin(routes_along(ask, &usual)), Box::pin(routes_along(ask, &detours))).await {
                Either::Left((routes, quoting)) => {
                    let mut routes = routes?;
                    let is_unbeaten = |route: &Route| {
                        route.hook().is_none()
                            && detours.iter().all(|legs| at_best(legs, route.amount_in) <= route.amount_out)
                    };
                    if !routes.iter().any(is_unbeaten) {
                        routes.extend(quoting.await?);
                    }
                    routes
                }
                Either::Right((longer, quoting)) => [quoting.await?, longer?].concat(),
            };
        Ok(Some((routes, passable)))
    }
}

/// It passes through two anchors or a lesser stablecoin, or joins two anchors by a third.
fn is_detour(ask: Ask<'_>, legs: &Legs) -> bool {
    let info = &ask.chain.info;
    let stops = legs[1..].iter().filter_map(|leg| Some(leg.first()?.from));
    match Vec::from_iter(stops.filter(|token| info.is_anchor(*token)))[..] {
        [] => false,
        [only] => {
            ![info.wrapped_native, info.stablecoin].contains(&only)
                || (is_money(ask.chain, ask.pay) && is_money(ask.chain, ask.receive))
        }
        _ => true,
    }
}

/// No route along those legs gives more.
fn at_best(legs: &Legs, amount: Amount) -> Amount {
    legs.iter().fold(amount, |amount, leg| {
        leg.iter().map(|hop| hop.at_current_price(amount)).max().unwrap_or_default()
    })
}

async fn routes_along(ask: Ask<'_>, passable: &[&Legs]) -> Result<Vec<Route>, Refusal> {
    let quoted =
        try_join_all(Vec::from_iter(passable.iter().map(|legs| quote_legs(ask, legs.to_vec())))).await?;
    let route = |(path, quote): Quoted| {
        let (amount_in, amount_out) =
            if ask.exact == Exact::Input { (ask.amount, quote.amount) } else { (quote.amount, ask.amount) };
        Route::in_parts(vec![Part::whole(path)], amount_in, amount_out, quote.gas.saturating_add(BASE_GAS))
    };
    Ok(quoted.into_iter().flatten().map(route).filter(|route| route.execution(ask).is_some()).collect())
}

pub(super) fn pairs_of(itineraries: &[Itinerary]) -> Vec<Pair> {
    let mut pairs: Vec<_> =
        itineraries.iter().flat_map(|tokens| tokens.windows(2)).map(|pair| (pair[0], pair[1])).collect();
    pairs.sort();
    pairs.dedup();
    pairs
}

/// For each itinerary that has a pool for every leg, the pools to quote for each.
fn passable(itineraries: &[Itinerary], hops: &[Hop]) -> Vec<Legs> {
    let between = |pair: &[Address]| deepest(hops.iter().filter(|hop| [hop.from, hop.to] == *pair));
    itineraries
        .iter()
        .map(|tokens| tokens.windows(2).map(between).collect::<Vec<_>>())
        .filter(|legs| legs.iter().all(|leg| !leg.is_empty()))
        .take(MOST_ITINERARIES)
        .collect()
}

/// Asks for the quotes at the exact side that the pools, as they were last seen, would call for. One that fails
/// is asked again if it turns out to be needed.
pub(super) async fn quote_early(ask: Ask<'_>, itineraries: &[Itinerary]) {
    let seen = usable(ask.chain, ask.chain.hops_last_seen(&pairs_of(itineraries)).await);
    let (passable, mut quotes) = (passable(itineraries, &seen), Vec::new());
    for legs in &passable {
        let leg = if ask.exact == Exact::Input { legs.first() } else { legs.last() };
        quotes.extend(leg.into_iter().flatten().map(|hop| ask.chain.quote(hop, ask.exact, ask.amount)));
    }
    futures::future::join_all(quotes).await;
}

/// Each end is given with its partners. A route may take in one of each end's, and one or two anchors between them. Those
/// with two come last.
fn itineraries(
    (from, after): (Address, &[Address]),
    anchors: &[Address],
    (to, before): (Address, &[Address]),
) -> Vec<Itinerary> {
    let or_none =
        |tokens: &[Address]| [None].into_iter().chain(tokens.iter().copied().map(Some)).collect::<Vec<_>>();
    let (mut all, mut with_two) = (Vec::new(), Vec::new());
    for second in or_none(after) {
        for last_but_one in or_none(before) {
            for (anchor, next) in or_none(anchors)
                .into_iter()
                .flat_map(|one| or_none(anchors).into_iter().map(move |next| (one, next)))
            {
                let mut tokens: Itinerary = [Some(from), second, anchor, next, last_but_one, Some(to)]
                    .into_iter()
                    .flatten()
                    .collect();
                tokens.dedup();
                let turns_back = (1..tokens.len()).any(|at| tokens[..at].contains(&tokens[at]));
                let has_two =
                    tokens[1..tokens.len() - 1].iter().filter(|token| anchors.contains(token)).count() > 1;
                let list = if has_two { &mut with_two } else { &mut all };
                if !turns_back && tokens.len() <= MOST_POOLS + 1 && !list.contains(&tokens) {
                    list.push(tokens);
                }
            }
        }
    }
    [all, with_two].concat()
}

/// A hook can make its pool quote anything.
fn kind(hop: &Hop) -> (Router, bool) {
    (hop.router(), hop.hook().is_some())
}

fn deepest<'a>(hops: impl Iterator<Item = &'a Hop>) -> Vec<Hop> {
    let mut hops: Vec<Hop> = hops.copied().collect();
    hops.sort_by_key(|hop| (kind(hop), Reverse(hop.to_depth)));
    hops.chunk_by(|one, other| kind(one) == kind(other))
        .flat_map(|same| same.iter().take(POOLS_PER_KIND))
        .copied()
        .collect()
}

/// The one venue that it keeps to, if it does, whether the Universal Router reaches it, and whether it meets a hook.
fn kind_of_path(ask: Ask<'_>, path: &[Hop]) -> (Option<Router>, bool, bool) {
    let first = path.first().map(Hop::router);
    (
        first.filter(|first| path.iter().all(|hop| hop.router() == *first)),
        path.iter().all(|hop| hop.is_reached_by(Router::Universal, &ask.chain.info)),
        path.iter().any(|hop| hop.hook().is_some()),
    )
}

/// From the exact side on. After each leg, each kind's best goes on, since a router may take only its own pools.
async fn quote_legs(ask: Ask<'_>, mut legs: Legs) -> Result<Vec<Quoted>, Refusal> {
    let is_forward = ask.exact == Exact::Input;
    if !is_forward {
        legs.reverse();
    }
    let mut quoted: Vec<Quoted> = vec![(Vec::new(), Quote { amount: ask.amount, gas: 0 })];
    for leg in legs {
        quoted.sort_by_key(|(_, quote)| {
            if is_forward {
                (Reverse(Amount::ZERO), quote.amount)
            } else {
                (Reverse(quote.amount), Amount::ZERO)
            }
        });
        let best: BTreeMap<_, Quoted> =
            quoted.into_iter().map(|one| (kind_of_path(ask, &one.0), one)).collect();
        let mut longer = Vec::new();
        for so_far in best.values() {
            // No router makes a path that joins pools which only their own routers reach.
            let reaches = |router, hop: &Hop| {
                so_far.0.iter().chain([hop]).all(|hop| hop.is_reached_by(router, &ask.chain.info))
            };
            for hop in leg.iter().filter(|hop| reaches(hop.router(), hop) || reaches(Router::Universal, hop))
            {
                longer.push(extended(ask, so_far.clone(), *hop));
            }
        }
        quoted = try_join_all(longer).await?.into_iter().flatten().collect();
    }
    Ok(quoted)
}

async fn extended(ask: Ask<'_>, (mut path, so_far): Quoted, hop: Hop) -> Result<Option<Quoted>, Refusal> {
    let quote = ask.chain.quote(&hop, ask.exact, so_far.amount).await?;
    path.insert(if ask.exact == Exact::Input { path.len() } else { 0 }, hop);
    Ok(quote.map(|quote| (path, Quote { gas: quote.gas.saturating_add(so_far.gas), ..quote })))
}

fn no_pool(Ask { chain, pay, receive, .. }: Ask<'_>, unread_below: Option<u64>) -> Refusal {
    let unfinished = unread_below.map_or(String::new(), |block| {
        format!(" Pools with a hook that were opened before block {block} have not been searched yet; asking again searches further.")
    });
    ErrorCode::NoRoute.because(format!(
        "No pool trades {} for {}, directly or through the wrapped coin, a stablecoin or a token that either is paired with, on {}.{unfinished}",
        pay.label(),
        receive.label(),
        chain.info.venue_names().collect::<Vec<_>>().join(" or ")
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_route_may_pass_through_each_ends_partner_and_never_through_a_token_twice() {
        let [coin, dollar, stock, meme, other] =
            [1, 2, 3, 4, 5].map(|byte| Address(alloy_primitives::Address::with_last_byte(byte)));
        let anchors = [coin, dollar];
        assert_eq!(
            itineraries((coin, &[]), &anchors, (meme, &[stock])),
            [
                vec![coin, meme],
                vec![coin, dollar, meme],
                vec![coin, stock, meme],
                vec![coin, dollar, stock, meme]
            ]
        );
        assert_eq!(
            itineraries((meme, &[]), &anchors, (stock, &[]))[3..],
            [vec![meme, coin, dollar, stock], vec![meme, dollar, coin, stock]]
        );
        let shared = itineraries((other, &[stock]), &anchors, (meme, &[stock]));
        let turning_back = vec![other, stock, coin, stock, meme];
        assert!(shared.contains(&vec![other, stock, meme]) && !shared.contains(&turning_back));
    }
}
