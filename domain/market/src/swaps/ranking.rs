//! Orders routes by what they leave the wallet once gas is paid.

use std::cmp::Reverse;

use countersign_providers::tokens::probe::Probe;
use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::Asset,
    refusal::{ErrorCode, Refusal},
};

use super::{Ask, Exact, Route, candidates::Legs, pooled, spender_of, splitting};
use crate::{Market, tokens::native};

const APPROVAL_GAS: u64 = 47_000;

/// What gas is worth in the side of a swap that is not exact.
#[derive(Clone, Copy, Default)]
pub(super) struct GasWorth {
    price: Amount,
    tokens: Amount,
    coins: Amount,
}

impl GasWorth {
    pub(super) fn of(self, gas: u64) -> Amount {
        self.price.times(gas).scaled(self.tokens, self.coins)
    }
}

impl Market {
    /// The best, and then the others in order.
    pub(super) async fn rank(
        &self,
        ask: Ask<'_>,
        mut routes: Vec<Route>,
        legs: &[Legs],
    ) -> Result<(Route, Vec<Route>), Refusal> {
        let mut worth = GasWorth::default();
        let has_choice = routes.len() > 1 || legs.len() > 1 || legs.iter().flatten().any(|leg| leg.len() > 1);
        if let Some(richest) = routes
            .iter()
            .max_by_key(|route| (route.hook().is_none(), route.amount_out, Reverse(route.amount_in)))
            .filter(|_| has_choice)
        {
            let (price, (tokens, coins)) =
                futures::try_join!(ask.chain.steady_gas_price(), self.rate_in_coins(ask, richest))?;
            worth = GasWorth { price, tokens, coins };
            if richest.hook().is_none() {
                routes.extend(Box::pin(splitting::splits(ask, legs, richest, worth)).await?);
            }
        }
        let is_approved = |route: &Route| {
            route.execution(ask).is_some_and(|execution| {
                [spender_of(&execution), execution.call.to].map(Some).contains(&ask.spender)
            })
        };
        if routes.iter().any(is_approved) {
            routes.retain(is_approved);
        }
        count_approvals(ask, &mut routes).await?;
        routes.sort_by_key(|route| {
            let gas = worth.of(route.gas);
            match ask.exact {
                Exact::Input => (Amount::ZERO, Reverse(route.amount_out.saturating_sub(gas)), route.gas),
                Exact::Output => (route.amount_in.saturating_add(gas), Reverse(Amount::ZERO), route.gas),
            }
        });
        let mut routes = routes.into_iter();
        let best = routes.next().ok_or_else(|| {
            ErrorCode::NoRoute.because(format!(
                "No pool can trade this much, or this little, {} for {}.",
                ask.pay.label(),
                ask.receive.label()
            ))
        })?;
        Ok((best, routes.collect()))
    }

    /// An amount of the side that is not exact, and its worth in the native coin. That is nothing if it is not known,
    /// and gas then only breaks ties.
    async fn rate_in_coins(&self, ask: Ask<'_>, route: &Route) -> Result<(Amount, Amount), Refusal> {
        let Ask { chain, pay, receive, .. } = ask;
        let tokens = if ask.exact == Exact::Input { route.amount_out } else { route.amount_in };
        for (token, amount) in [(pay, route.amount_in), (receive, route.amount_out)] {
            if pooled(chain, token) == chain.info.wrapped_native {
                return Ok((tokens, amount));
            }
        }
        let one_coin = Amount::from(10u128.pow(18));
        let (size, coin) = futures::join!(
            async {
                self.value(chain, pay, route.amount_in)
                    .await
                    .or(self.value(chain, receive, route.amount_out).await)
            },
            async { self.value(chain, &native(chain), one_coin).await }
        );
        Ok((
            tokens,
            size.zip(coin).map_or(Amount::ZERO, |(size, coin)| one_coin.scaled(size.0.into(), coin.0.into())),
        ))
    }
}

/// Of what is paid, for each of the chain's spenders. The native coin has none.
pub(super) async fn allowances(ask: Ask<'_>) -> Result<Vec<(Address, Option<Amount>)>, Refusal> {
    let Asset::Erc20 { contract } = ask.pay.asset else { return Ok(Vec::new()) };
    let spenders = ask.chain.info.spenders();
    let probes: Vec<Probe> = spenders
        .iter()
        .map(|spender| Probe::Allowance { contract, owner: ask.wallet, spender: *spender })
        .collect();
    Ok(spenders.into_iter().zip(ask.chain.probe_all(&probes).await?).collect())
}

async fn count_approvals(ask: Ask<'_>, routes: &mut [Route]) -> Result<(), Refusal> {
    if ask.pay.asset == Asset::Native {
        return Ok(());
    }
    let allowances = allowances(ask).await?;
    for route in routes {
        let Some(execution) = route.execution(ask) else { continue };
        let allowed = allowances
            .iter()
            .find(|(spender, _)| *spender == spender_of(&execution))
            .and_then(|(_, amount)| *amount);
        let approvals =
            u64::from(allowed.unwrap_or_default() < route.amount_in) + u64::from(execution.uses_permit2);
        route.gas = route.gas.saturating_add(approvals * APPROVAL_GAS);
    }
    Ok(())
}
