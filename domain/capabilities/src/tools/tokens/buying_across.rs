//! A token bought with funds from another chain. All that can be known of the purchase is checked before they leave.

use countersign_market::{bridging::BridgeRoute, reports::Subject};
use countersign_providers::Chain;
use countersign_rules::{
    amount::Amount,
    bounds::Bounds,
    effects::{Change, Effects},
    particulars::Sequel,
    plan::{PATIENCE, Plan},
    policy,
    refusal::{ErrorCode, Refusal},
    report::{Basis, Warning},
};

use super::{
    crossing::{self, FEE_MARGIN},
    token_bridge::Deposit,
    trade::{Asked, Size, Trade},
    trial,
};
use crate::{Call, tool::Planning};

/// The trade, and the deposit with the least that must arrive.
pub async fn resolve(
    call: &Call<'_>,
    source: &Chain,
    route: BridgeRoute,
    asked: Asked<'_>,
) -> Result<(Trade, (Deposit, Amount)), Refusal> {
    let (market, wallet) = (call.market(), call.wallet.address);
    if !asked.receive.verified {
        let (trial, finding) = trial::try_out(call, &asked.receive).await?;
        if trial.can_sell == Some(false) {
            return Err(ErrorCode::PolicyRejected.because(format!("{} {finding}", asked.receive.label())));
        }
    }
    let Size::Pay(leaving) = asked.size else {
        let trade = asked.resolve(call).await?;
        let bridge = crossing::deposit_for(call, route, trade.spend).await?;
        return Ok((trade, bridge));
    };
    let amount = market.exact_amount(source, wallet, &route.leaves, leaving).await?;
    let (quoted, fees) = futures::try_join!(
        market.bridge_quote(&route, wallet, amount),
        crossing::fees_lacking(call, &route)
    )?;
    let output = quoted.quote.output;
    let needed = output.saturating_sub(output.scaled(quoted.fee.portion(FEE_MARGIN), amount));
    if needed <= fees {
        return Err(ErrorCode::InsufficientFunds.because(format!(
            "All of that would go to network fees on {}. Ask for more.",
            call.chain.info.name
        )));
    }
    Ok((asked.spending(needed.saturating_sub(fees))?, (Deposit { route, amount }, needed)))
}

pub async fn plan(
    planning: &Planning<'_>,
    deposit: &Deposit,
    needed: Amount,
    trade: &Trade,
) -> Result<Plan, Refusal> {
    let destination = planning.market.chains.get(&trade.pay.chain)?;
    let (mut plan, (sequel, warnings)) = futures::try_join!(
        Box::pin(deposit.plan(planning, Some(needed))),
        destination.at_some_block(Box::pin(foresee(planning, destination, trade)))
    )?;
    plan.particulars.sequel = Some(sequel);
    plan.payees.extend(trade.receive.asset.contract());
    plan.warnings.extend(warnings);
    let message = "The funds cross first, and the purchase is a step of its own, at the price then. If it cannot be made, they stay in the wallet on that chain.";
    plan.warnings.push(Warning::new("bridge_first", message));
    Ok(plan)
}

/// Nothing is simulated, since the wallet has no funds on `chain` yet.
async fn foresee(
    planning: &Planning<'_>,
    chain: &Chain,
    trade: &Trade,
) -> Result<(Sequel, Vec<Warning>), Refusal> {
    let Planning { market, wallet, .. } = *planning;
    let ask = trade.ask(chain, wallet, None);
    let route = market.route(ask).await?;
    let mut warnings = trade.warnings(market, chain, &route).await?;
    warnings.extend(trade.terms(chain, &route, trade.slippage).into_iter().flat_map(policy::preview));
    if let Some(rejection) = warnings.iter().find(|warning| warning.code == "would_be_rejected") {
        return Err(ErrorCode::PolicyRejected.because(&rejection.message));
    }
    let least_out = trade.least_out(&route, trade.slippage, Amount::ZERO)?;
    let steps = route.plan(ask, trade.spend, least_out, PATIENCE).await?.steps;
    let change = |asset, amount| vec![Change { holder: wallet, asset, amount }];
    let effects = &Effects {
        losses: change(trade.pay.asset, route.amount_in),
        gains: change(trade.receive.asset, route.amount_out),
        ..Effects::default()
    };
    let bounds = &Bounds::of_all(steps.iter().map(|step| &step.bounds));
    let subject = Subject {
        chain,
        wallet,
        effects,
        bounds,
        fee: Amount::ZERO,
        basis: Basis::Simulated,
        address_book: &[],
        unborn: None,
    };
    let sequel = Sequel {
        chain: chain.key().clone(),
        effects: market.report(subject).await?.effects,
        steps: steps.into_iter().map(|step| step.label).collect(),
        price: trade.pay.describe(route.amount_in),
    };
    Ok((sequel, warnings))
}
