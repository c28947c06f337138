//! What a plan's transactions will cost, and how those that are signed now are sent.

use countersign_market::tokens::native;
use countersign_providers::Chain;
use countersign_rules::{
    amount::Amount,
    asset::Asset,
    bounds::Bounds,
    custody::Custody,
    fees::{Estimate, Offer, PLAIN_TRANSFER_GAS, Rates},
    lifecycle::{Action, Gas},
    plan::{Call, Plan, Step},
    refusal::{ErrorCode, Refusal},
};
use futures::future::join_all;

/// A node can estimate a spender's upgrade only with its signature. This is EIP-7702's charge and a call of the new code.
const UPGRADE_GAS: u64 = 25_000 + 10_000;
const AUTHORISATION_BYTES: usize = 128;

/// What the simulation showed of gas.
pub struct Usage {
    /// Of each step.
    pub gas: Vec<u64>,
    /// The sender's native coin before the first step, unless it only signs orders.
    pub coins: Option<Amount>,
}

/// What the node said of one step.
#[derive(Clone, Copy)]
pub enum Asked {
    Estimate(Estimate),
    /// The node was asked only about its data, as it must be for a step that needs other transactions before it.
    Carriage(Estimate),
}

pub struct Costs {
    pub expected_fee: Amount,
    pub worst_fee: Amount,
    /// For each step that the server would sign now.
    pub gas: Vec<Gas>,
    pub spare: Option<Amount>,
    pub shortfall: Option<Refusal>,
}

/// Of the steps that are taken next. It needs no simulation, so it is asked for alongside.
pub async fn ask(chain: &Chain, action: &Action, plan: &Plan) -> Vec<Result<Asked, Refusal>> {
    let is_on_top = chain.is_read_on_top().await;
    let steps =
        plan.signed_together().iter().take(if action.custody.is_signed_here() { usize::MAX } else { 1 });
    join_all(steps.enumerate().map(|(at, step)| async move {
        let call = step.transaction()?.0;
        if step.upgrade().is_some() {
            let padded = Call { data: vec![0; AUTHORISATION_BYTES].into(), ..*call };
            let Estimate(carriage) = chain.estimate_carriage(action.sender, &padded).await?;
            return Ok(Asked::Estimate(Estimate(carriage.saturating_add(UPGRADE_GAS))));
        }
        // The wrapped coin and the stablecoin need no more gas than a simulation shows.
        match at == 0 && !is_on_top && !chain.info.is_anchor(call.to) {
            true => chain.estimate_gas(action.sender, call).await.map(Asked::Estimate),
            false => chain.estimate_carriage(action.sender, call).await.map(Asked::Carriage),
        }
    }))
    .await
}

impl Asked {
    fn estimate(self, used: u64) -> Estimate {
        match self {
            Self::Estimate(estimate) => estimate,
            Self::Carriage(carriage) => Estimate::from_simulation(used, carriage),
        }
    }

    /// Without the margin that stands in for an estimate.
    fn expected(self, used: u64) -> Estimate {
        match self {
            Self::Estimate(estimate) => estimate,
            Self::Carriage(carriage) => {
                Estimate(used.saturating_add(carriage.0).saturating_sub(PLAIN_TRANSFER_GAS))
            }
        }
    }
}

async fn answers(
    chain: &Chain,
    action: &Action,
    plan: &Plan,
    asked: Vec<Result<Asked, Refusal>>,
) -> Result<Vec<Asked>, Refusal> {
    let mut answers = Vec::new();
    for (answer, step) in asked.into_iter().zip(plan.signed_together()) {
        match answer {
            // A customer's own wallet sets the limit itself.
            Err(_) if !action.custody.is_signed_here() => {}
            Err(refusal) if refusal.error == ErrorCode::SimulationFailed && answers.is_empty() => {
                let later = chain.estimate_gas_later(action.sender, step.transaction()?.0).await;
                answers.push(Asked::Estimate(
                    later.map_err(|failure| if failure == chain.is_behind() { refusal } else { failure })?,
                ));
            }
            answer => answers.push(answer?),
        }
    }
    Ok(answers)
}

/// For a plan that has passed simulation.
pub async fn costs(
    chain: &Chain,
    action: &Action,
    plan: &Plan,
    rates: Rates,
    usage: Usage,
    asked: Vec<Result<Asked, Refusal>>,
) -> Result<Costs, Refusal> {
    let mut asked: Vec<(Asked, u64)> =
        answers(chain, action, plan, asked).await?.into_iter().zip(usage.gas.iter().copied()).collect();
    let expected_gas = asked
        .first()
        .map(|(asked, used)| asked.expected(*used))
        .unwrap_or_default()
        .with_later_steps(&usage.gas);
    let surcharge_of = |(step, used): (&Step, &u64)| {
        step.transaction().map_or(Amount::ZERO, |(call, _)| rates.surcharge.on(&call.data, *used))
    };
    let surcharges = Vec::from_iter(plan.steps.iter().zip(&usage.gas).map(surcharge_of));
    let surcharge: Amount = surcharges.iter().copied().sum();
    let expected_fee = rates.price.times(expected_gas).saturating_add(surcharge);
    let outlay = match action.custody {
        Custody::Permitted => {
            plan.steps.iter().filter_map(|step| Some(step.transaction().ok()?.0.value)).sum()
        }
        _ => Bounds::outlay(action.wallet, plan.steps.iter().map(|step| &step.bounds))
            .remove(&Asset::Native)
            .unwrap_or_default(),
    };
    // Whoever sends a contract wallet's transaction may pay for it.
    let spare = usage.coins.filter(|_| !action.is_contract_wallet || action.custody == Custody::Permitted);
    let spare = spare.map(|coins| coins.saturating_sub(outlay));
    asked.retain(|_| action.custody.is_signed_here());
    for (asked, used) in &asked {
        asked.expected(*used).require_honest(plan.creates.is_some())?;
    }

    let offer = Offer::first(rates).with_surcharge(surcharge);
    let mut affordable = spare.map_or(u64::MAX, |spare| offer.gas_paid_by(spare));
    let least = |steps: &[(Asked, u64)]| {
        steps.iter().map(|(asked, used)| asked.estimate(*used).least_limit()).fold(0, u64::saturating_add)
    };
    // A node wants the price of every limit in hand, so a wallet that is nearly empty takes its steps one at a time.
    if least(&asked) > affordable {
        asked.truncate(1);
    }
    let mut gas = Vec::new();
    for (at, ((step, used), surcharge)) in asked.iter().zip(&surcharges).enumerate() {
        let limit = match step.estimate(*used) {
            estimate if *used == PLAIN_TRANSFER_GAS => estimate.least_limit(),
            estimate => estimate.cushioned_limit(affordable.saturating_sub(least(&asked[at + 1..]))),
        };
        affordable = affordable.saturating_sub(limit);
        gas.push(Gas { limit, offer: offer.with_surcharge(*surcharge) });
    }
    let needed = gas.iter().map(|gas| gas.most_fee()).sum::<Amount>().max(expected_fee);
    // An upgrade that left too little for the batch after it would be paid for in vain.
    let is_upgrade = plan.steps.iter().any(|step| step.upgrade().is_some());
    let in_hand =
        if is_upgrade { needed.max(offer.most_fee(expected_gas.saturating_mul(3) / 2)) } else { needed };
    let later_gas = if usage.gas.len() > gas.len() { expected_gas.saturating_mul(3) / 2 } else { 0 };
    let reserved = |gas| offer.ceiling().times(gas);
    Ok(Costs {
        expected_fee,
        // A higher offer for the cushion too is rare, and takes more from the budget only when it is made.
        worst_fee: if gas.is_empty() {
            expected_fee
        } else {
            let now = reserved(least(&asked)).saturating_add(offer.surcharge_ceiling());
            now.max(needed).saturating_add(reserved(later_gas))
        },
        gas,
        spare,
        shortfall: spare.is_some_and(|spare| spare < in_hand).then(|| {
            let (fee, name) = (native(chain).describe(in_hand), &chain.info.name);
            ErrorCode::InsufficientFunds.because(match action.custody {
                Custody::Permitted => format!("its gas float on {name} is under the {fee} that the fee may need. The owner can top it up on the account page."),
                _ => format!("The wallet cannot also pay the network fee of {fee} on {name}. Add funds or ask for less."),
            })
        }),
    })
}
