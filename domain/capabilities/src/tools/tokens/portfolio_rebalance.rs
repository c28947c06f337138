use countersign_market::{amounts::RESERVED_GAS, balances, prices::PriceSource};
use countersign_rules::{
    amount::{Amount, Bps},
    asset::{Asset, Token, TokenName},
    bounds::{Approval, Bounds},
    effects::Effects,
    particulars::Part,
    plan::{PartNumber, Plan},
    policy::DEFAULT_SLIPPAGE,
    rebalance::{self, Holding, Share},
    refusal::{ErrorCode, Refusal},
    report::Warning,
    scope::Scope,
    sentence::Forms,
    usd::Usd,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::trade::Trade;
use crate::{
    Call,
    tool::{Group, Planning, Requirement, Risk, Spec, Tool, Transaction},
};

const MOST_TARGETS: usize = 12;
/// Each is planned on top of those before it, which takes its own round trips.
const MOST_LEGS: usize = 20;

pub struct PortfolioRebalance;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// Adding up to 100.
    targets: Vec<Target>,
    #[schemars(range(max = 1_000))]
    slippage_bps: Option<u32>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Target {
    token: TokenName,
    percent: Share,
}

#[derive(Deserialize, Serialize)]
pub struct Rebalance {
    legs: Vec<Trade>,
    warnings: Vec<Warning>,
}

impl Tool for PortfolioRebalance {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "portfolio_rebalance",
        title: "Rebalance",
        description: "Trades the wallet's holdings on one chain to target shares, as one action. A verified token that is left out is sold, which needs a link.",
        group: Group::Tokens,
        scope: Scope::Trade,
        risk: Risk::MovesFunds,
        requirements: &[Requirement::SwapVenue, Requirement::Signature],
        takes_chain: true,
        forms: Some(Forms::of_phrasebook(&["rebalance to 90% ETH and 10% USDG"])),
    };
}

impl Transaction for PortfolioRebalance {
    type Intent = Rebalance;

    async fn understand(call: &Call<'_>, input: &Input) -> Result<String, Refusal> {
        let told = |(token, share): &(Token, Bps)| format!("{share} {}", token.label());
        Ok(format!(
            "Rebalance to {}",
            Vec::from_iter(targets(call, input).await?.iter().map(told)).join(", ")
        ))
    }

    async fn resolve(call: &Call<'_>, input: &Input) -> Result<Rebalance, Refusal> {
        let (market, chain, wallet) = (call.market(), call.chain, call.wallet.address);
        let (mut targets, held) =
            futures::try_join!(targets(call, input), market.all_holdings(chain, wallet))?;
        if held.unavailable_sources.iter().any(|source| *source != "token_inventory") {
            return Err(ErrorCode::ProviderReadFailed
                .because("Some balances or prices could not be read. Try again."));
        }
        let (named, mut left_alone) = (targets.len(), Vec::new());
        for balances::Holding { token, amount, priced } in held.all {
            if amount.is_some_and(|amount| !amount.is_zero())
                && targets.iter().all(|(own, _)| own.asset != token.asset)
            {
                match priced.filter(|priced| token.verified && priced.source != PriceSource::PausedFeed) {
                    Some(_) => targets.push((token, Bps(0))),
                    None => left_alone.push(token.label()),
                }
            }
        }
        let holdings = holdings(call, &targets).await?;
        let legs = rebalance::legs(&holdings);
        if !(1..=MOST_LEGS).contains(&legs.len()) {
            return Err(ErrorCode::InvalidInput.because(match legs.len() {
                0 => "The wallet is at these targets already, or holds too little to trade.".to_owned(),
                count => format!("That takes {count} trades, and one action makes at most {MOST_LEGS}. Sell some holdings first."),
            }));
        }
        let mut unnamed = Vec::from_iter(
            legs.iter().filter(|leg| leg.from >= named).map(|leg| targets[leg.from].0.label()),
        );
        unnamed.dedup();
        let mut warnings = Vec::from_iter((!unnamed.is_empty()).then(|| {
            Warning::new(
                "sells_unnamed",
                format!("It also sells what the targets leave out: {}.", unnamed.join(", ")),
            )
        }));
        warnings.extend((!left_alone.is_empty()).then(|| {
            Warning::new(
                "left_alone",
                format!(
                    "Holdings that are unverified or have no price are neither counted nor sold: {}.",
                    left_alone.len()
                ),
            )
        }));
        let (slippage, mut trades) = (input.slippage_bps.map_or(DEFAULT_SLIPPAGE, Bps), Vec::<Trade>::new());
        for leg in legs {
            let (pay, receive, mut spend) =
                (targets[leg.from].0.clone(), targets[leg.to].0.clone(), leg.amount);
            // A leg's approvals are known by their amount.
            while trades.iter().any(|other| (other.pay.asset, other.spend) == (pay.asset, spend))
                && spend > Amount::ONE
            {
                spend = spend.saturating_sub(Amount::ONE);
            }
            trades.push(
                Trade::of(pay, receive, spend, slippage, Amount::ZERO)
                    .tightened(input.slippage_bps.is_none()),
            );
        }
        Ok(Rebalance { legs: trades, warnings })
    }

    async fn plan(
        planning: &Planning<'_>,
        Rebalance { legs, warnings }: &Rebalance,
    ) -> Result<Plan, Refusal> {
        let mut plan = Plan { warnings: warnings.clone(), ..Plan::of(Vec::new()) };
        let mut promises = planning.approved.into_iter().flat_map(|bounds| &bounds.receive);
        for (number, leg) in (0..).map(PartNumber).zip(legs) {
            let label = format!("Swap {} for {}", leg.pay.describe(leg.spend), leg.receive.label());
            plan.particulars.parts.push(Part { label, recipient: None, token: None, memo: None });
            if planning.parts_done.contains(&number) {
                continue;
            }
            let own = |approvals: &mut dyn Iterator<Item = &Approval>| {
                let is_own = |approval: &&Approval| {
                    (Some(approval.contract), approval.extent.amount())
                        == (leg.pay.asset.contract(), Some(leg.spend))
                };
                Vec::from_iter(approvals.filter(is_own).copied())
            };
            let done = [Effects {
                approvals: own(&mut planning.done.iter().flat_map(|step| &step.approvals)),
                ..Effects::default()
            }];
            // Each leg that remains has one promise, in their order.
            let approved = planning.approved.map(|bounds| Bounds {
                receive: Vec::from_iter(promises.next().cloned()),
                approvals: own(&mut bounds.approvals.iter()),
                ..Bounds::default()
            });
            let of_leg = Planning { done: &done, approved: approved.as_ref(), foresee: &|_| (), ..*planning };
            // Legs can share a pool or an allowance.
            let earlier = plan
                .steps
                .iter()
                .map(|step| Ok(step.transaction()?.0.clone()))
                .collect::<Result<_, Refusal>>()?;
            plan.add_part(
                number,
                planning.chain.after_calls(planning.wallet, earlier, Box::pin(leg.plan(&of_leg))).await?,
            );
        }
        Ok(plan)
    }
}

async fn targets(call: &Call<'_>, input: &Input) -> Result<Vec<(Token, Bps)>, Refusal> {
    if input.targets.len() > MOST_TARGETS {
        return Err(ErrorCode::InvalidInput.because(format!("targets: Give at most {MOST_TARGETS}.")));
    }
    rebalance::require_whole(input.targets.iter().map(|target| target.percent))?;
    let mut targets = Vec::<(Token, Bps)>::new();
    for Target { token, percent } in &input.targets {
        let token = call.market().resolve(call.chain, token).await?;
        if targets.iter().any(|(earlier, _)| earlier.asset == token.asset) {
            return Err(
                ErrorCode::InvalidInput.because(format!("targets: {} is given twice.", token.label()))
            );
        }
        targets.push((token, percent.0));
    }
    Ok(targets)
}

/// Of the native coin, the network fee of every leg is kept back.
async fn holdings(call: &Call<'_>, targets: &[(Token, Bps)]) -> Result<Vec<Holding>, Refusal> {
    let (market, chain) = (call.market(), call.chain);
    let all = Amount::from(u128::MAX);
    let wanted = Vec::from_iter(targets.iter().map(|(token, _)| ((call.wallet.address, token.asset), all)));
    let (amounts, gas_price) =
        futures::try_join!(market.spendable(chain, &wanted), chain.steady_gas_price())?;
    let mut holdings = Vec::new();
    for ((token, target), amount) in targets.iter().zip(amounts) {
        let fees = if token.asset == Asset::Native {
            gas_price.times(RESERVED_GAS).times(targets.len() as u64)
        } else {
            Amount::ZERO
        };
        let amount = amount.saturating_sub(fees);
        let value = match amount.is_zero() {
            true => Usd(0),
            false => {
                let priced = market
                    .seek_price(chain, token)
                    .await?
                    .filter(|priced| priced.source != PriceSource::PausedFeed);
                let unpriced = || {
                    ErrorCode::NoPrice.because(format!(
                        "{} has no current dollar price, so its share is not known.",
                        token.label()
                    ))
                };
                priced.ok_or_else(unpriced)?.price.value_of(amount, token.decimals)
            }
        };
        holdings.push(Holding { amount, value, target: *target });
    }
    Ok(holdings)
}
