//! Finds out what policy needs to know of a simulated plan, before any lock is held.

use countersign_capabilities::Services;
use countersign_providers::Chain;
use countersign_rules::{
    address::Address,
    amount::Amount,
    bounds::Bounds,
    budget::Reservation,
    effects::Effects,
    plan::{Plan, Simulated},
    policy::{Findings, Signing},
    refusal::Refusal,
    report::Warning,
};
use countersign_store::{
    actions::{self, Action},
    claims::MinedStep,
    reservations,
};

use super::mandate::Mandate;
use crate::Worker;

pub struct Inquiry<'a> {
    pub action: &'a Action,
    pub mined: &'a [MinedStep],
    pub simulated: &'a Simulated,
    pub mandate: &'a Mandate,
    /// The owner has clicked on, or countersigned, bounds that the plan keeps.
    pub is_approved: bool,
    /// Of the steps that remain.
    pub worst_fee: Amount,
}

pub async fn findings(worker: &Worker, inquiry: Inquiry<'_>) -> Result<Findings, Refusal> {
    let Inquiry { action, mined, simulated, mandate, is_approved, worst_fee } = inquiry;
    let services = &worker.services;
    let (market, pool, wallet, plan) = (&services.market, &services.pool, action.wallet, simulated.plan());
    let chain = market.chains.get(&action.chain)?;
    let worst_fee = worst_fee.saturating_add(mined.iter().map(|step| step.fee.0).sum());
    let is_limited = action.is_embedded || worker.settings.ceiling.is_some();
    Ok(Findings {
        signing: signing(action, is_approved),
        is_by_owner: action.is_by_owner,
        worst_case: if is_limited {
            worst_case(services, action, mined, simulated, worst_fee).await?
        } else {
            None
        },
        can_be_sold_back: can_be_sold_back(chain, wallet, plan).await?,
        venues: chain.book.spenders(),
        conduit: chain.book.nfts.as_ref().map(|venue| venue.conduit),
        offered: match plan.split().1.is_empty() {
            true => None,
            false => Some((chain.book.wrapped_native, market.offered_by(chain, wallet).await?)),
        },
        is_mandated: mandate.covers(plan),
        warnings: [
            actions::lookalike(pool, action.run_id).await?.map(lookalike_warning),
            if plan.only_revokes() {
                None
            } else {
                market.screen(chain, wallet, &plan.counterparties()).await?
            },
        ]
        .into_iter()
        .flatten()
        .collect(),
    })
}

/// Of the whole action: the steps that are done still count.
async fn worst_case(
    services: &Services,
    action: &Action,
    mined: &[MinedStep],
    simulated: &Simulated,
    fee: Amount,
) -> Result<Option<Reservation>, Refusal> {
    let done = || mined.iter().map(|step| &step.released_step.bounds);
    let outlay =
        Bounds::outlay(action.wallet, done().chain(simulated.plan().steps.iter().map(|step| &step.bounds)));
    let effects: Vec<Effects> =
        mined.iter().map(|step| &step.effects.0).chain(simulated.effects()).cloned().collect();
    let mut spent = Vec::new();
    if done().any(|bounds| !bounds.spend.is_empty()) {
        spent = reservations::open(&services.pool, action.id)
            .await?
            .map(|earlier| earlier.spends)
            .unwrap_or_default();
        spent.retain(|(asset, _)| done().any(|bounds| !bounds.most_spent(*asset).is_zero()));
    }
    let chain = services.market.chains.get(&action.chain)?;
    services.market.worst_case(chain, action.wallet, &outlay, &spent, &effects, fee).await
}

fn signing(action: &Action, is_approved: bool) -> Signing {
    match (action.is_embedded, is_approved, &action.locator) {
        (false, ..) => Signing::External,
        (true, true, _) => Signing::Countersigned,
        (true, false, Some(_)) => Signing::AtLink,
        (true, false, None) => Signing::Embedded,
    }
}

async fn can_be_sold_back(chain: &Chain, wallet: Address, plan: &Plan) -> Result<bool, Refusal> {
    if plan.way_out.is_empty() {
        return Ok(true);
    }
    let steps = plan.steps.iter().map(|step| step.transaction().map(|(call, _)| call));
    chain
        .would_succeed(wallet, &steps.chain(plan.way_out.iter().map(Ok)).collect::<Result<Vec<_>, _>>()?)
        .await
}

fn lookalike_warning(earlier: countersign_rules::ids::ActionId) -> Warning {
    Warning::new(
        "similar_recent_action",
        format!("The same was asked before, as {earlier}. This is a second action, not a retry of that one."),
    )
}
