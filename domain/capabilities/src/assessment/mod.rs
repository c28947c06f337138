//! Plan, simulate, check against bounds, and find out what policy needs. Every preview, quote, release and signature goes
//! through all of it.

pub mod controls;
mod findings;
mod gas;
mod spending;
mod warrant;

use countersign_market::{Market, amounts, grants, reports};
use countersign_providers::{Chain, node::simulation::Simulation};
use countersign_rules::{
    address::Address,
    amount::Amount,
    bounds::Bounds,
    effects::Effects,
    fees::Rates,
    lifecycle::{Action, Assessment, Snapshot},
    nft::Order,
    plan::{CONTRACT_WALLET_PATIENCE, Call, PATIENCE, Plan, Simulated, Step},
    refusal::{ErrorCode, Refusal},
    report::{Basis, Report},
};
use countersign_store::accounts::address_book::Entry;
use futures::{FutureExt, StreamExt, channel::mpsc};
use serde_json::Value;
use tokio::sync::oneshot;

use self::{
    findings::{Background, Inquiry, findings},
    gas::{Asked, Usage},
    warrant::Warranted,
};
use crate::{
    Toolbox,
    registry::{Handler, TransactionHandler},
    tool::Planning,
};

/// More than any plan, or any one part of a plan, has.
const MOST_STEPS: usize = 24;

pub struct Subject<'a> {
    pub snapshot: &'a Snapshot,
    pub intent: Value,
    /// Bounds that the owner clicked on or countersigned. The plan may be no looser.
    pub approved: Option<&'a Bounds>,
    pub address_book: &'a [Entry],
}

/// What the node says of a plan's calls.
struct Answers {
    rates: Result<Rates, Refusal>,
    simulation: Result<Simulation, Refusal>,
    gas: Vec<Result<Asked, Refusal>>,
    background: Result<Background, Refusal>,
}

pub fn handler<'a>(services: &'a Toolbox, action: &Action) -> Result<&'a TransactionHandler, Refusal> {
    match services.registry.handler_of(&action.tool)? {
        Handler::Transaction(handler) => Ok(handler),
        _ => Err(Refusal::internal("an action names a tool of another mode")),
    }
}

/// `tell` is given the calls that would be signed, before they are simulated.
pub async fn assess(
    services: &Toolbox,
    subject: Subject<'_>,
    tell: Option<oneshot::Sender<Vec<Call>>>,
) -> Result<Box<Assessment>, Refusal> {
    let Subject { snapshot, approved, .. } = subject;
    let (market, action) = (&services.market, &snapshot.action);
    let chain = market.chains.get(&action.chain)?;
    let warranted = Warranted::of(&services.pool, chain, action).await?;
    let (plan, Answers { rates, simulation, gas: asked, background }) =
        plan_and_ask(services, chain, &subject, &warranted, tell).await?;
    warranted.require_exclusion(chain, action, &plan).await?;
    let or_for_owner = |refusal| spending::or_for_owner(action, refusal);
    let (simulated, usage) =
        check(market, chain, action.wallet, plan, simulation).await.map_err(or_for_owner)?;
    let costs =
        gas::costs(chain, action, simulated.plan(), rates?, usage, asked).await.map_err(or_for_owner)?;
    if let Some(refusal) =
        costs.shortfall.clone().map(or_for_owner).filter(|why| why.error == ErrorCode::Forbidden)
    {
        return Err(refusal);
    }
    let inquiry = Inquiry {
        snapshot,
        simulated: &simulated,
        warrant: &warranted.warrant,
        is_approved: approved.is_some(),
        worst_fee: costs.worst_fee,
        background: background?,
    };
    let (report, findings) = futures::try_join!(
        report(market, chain, &subject, &simulated, costs.expected_fee),
        findings(services, inquiry)
    )?;
    let gas::Costs { gas, spare, shortfall, .. } = costs;
    Ok(Box::new(Assessment { intent: subject.intent, simulated, findings, report, gas, spare, shortfall }))
}

/// A tool may tell a draft while it is still making sure of it. The node is asked about that meanwhile, and again only
/// if the plan turns out otherwise.
async fn plan_and_ask(
    services: &Toolbox,
    chain: &Chain,
    subject: &Subject<'_>,
    warranted: &Warranted,
    tell: Option<oneshot::Sender<Vec<Call>>>,
) -> Result<(Plan, Answers), Refusal> {
    let (action, (drafts, mut drafted)) = (&subject.snapshot.action, mpsc::unbounded());
    let (permit, marks) =
        (spending::permit(&services.keyed_pool, chain, action).boxed().shared(), warranted.marks(action));
    let as_sent = async |plan: Plan| match permit.clone().await? {
        Some(permit) => Box::pin(permit.plan(&services.market, chain, plan, &marks)).await,
        None => Ok(plan),
    };
    let planning = async {
        let foresee = move |draft: &Plan| drop(drafts.unbounded_send(draft.clone()));
        let (plan, _) = futures::join!(plan(services, chain, subject, warranted, &foresee), permit.clone());
        let plan = as_sent(plan?).await?;
        if action.custody.is_signed_here() {
            require_progress(&plan, subject.snapshot)?;
        }
        let calls = plan.signed_together().iter().filter_map(|step| Some(step.transaction().ok()?.0.clone()));
        let _ = tell.map(|tell| tell.send(calls.collect()));
        Ok::<_, Refusal>(plan)
    };
    let asking_early = async {
        let Some(draft) = drafted.next().await else { return Ok(None) };
        let Ok(draft) = as_sent(draft).await else { return Ok(None) };
        let answers = ask(services, chain, subject, &draft).boxed().await;
        Ok(Some((draft, answers)))
    };
    let (plan, early) = futures::try_join!(planning, asking_early)?;
    let answers = match early {
        Some((draft, answers)) if draft.makes_the_calls_of(&plan) => answers,
        _ => ask(services, chain, subject, &plan).boxed().await,
    };
    Ok((plan, answers))
}

/// One wave, with the prices that the report and the limits will need.
async fn ask(services: &Toolbox, chain: &Chain, subject: &Subject<'_>, plan: &Plan) -> Answers {
    let (action, bounds) = (&subject.snapshot.action, plan.bounds());
    let (rates, simulation, gas, background, ()) = futures::join!(
        chain.rates(),
        chain.simulate(action.wallet, plan.split().0),
        gas::ask(chain, action, plan),
        findings::background(services, chain, action, plan, subject.address_book),
        services.market.prepare_report(chain, &bounds, Basis::Simulated)
    );
    Answers { rates, simulation, gas, background }
}

async fn plan(
    services: &Toolbox,
    chain: &Chain,
    subject: &Subject<'_>,
    warranted: &Warranted,
    foresee: &(dyn Fn(&Plan) + Sync),
) -> Result<Plan, Refusal> {
    let Subject { snapshot, approved, .. } = *subject;
    let (action, market) = (&snapshot.action, &services.market);
    if action.returns_float() {
        return grants::return_plan(chain, action.wallet, action.sender).await;
    }
    let done: Vec<Effects> = snapshot.mined_here().filter_map(|step| step.effects.clone()).collect();
    let done_bounds = &Bounds::of_all(snapshot.mined_here().map(|step| &step.planned.bounds));
    let parts_done = Vec::from_iter(snapshot.parts_done());
    let is_slow_to_sign = action.is_contract_wallet && !action.custody.is_signed_here();
    let planning = Planning {
        market,
        chain,
        wallet: action.wallet,
        sender: action.sender,
        patience: if is_slow_to_sign { CONTRACT_WALLET_PATIENCE } else { PATIENCE },
        is_exposed: !is_slow_to_sign && chain.exposes(action.custody.is_signed_here()),
        done: &done,
        done_bounds,
        parts_done: &parts_done,
        approved,
        router: warranted.router(),
        foresee,
    };
    let mut plan = (handler(services, action)?.plan)(&planning, subject.intent.clone()).await?;
    plan.permission = warranted.warrant.permission.clone().or(plan.permission);
    if action.is_contract_wallet && !plan.split().1.is_empty() {
        return Err(ErrorCode::Unsupported.because(
            "Listings and offers need the signature of a plain wallet, and this is a contract wallet.",
        ));
    }
    if approved.is_some_and(|approved| !plan.bounds().are_within(approved)) {
        return Err(ErrorCode::PriceMoved
            .because("The terms have changed since they were shown. Review the new quote."));
    }
    // Steps are simulated together.
    if plan.steps.iter().any(|step| step.chain != action.chain) {
        return Err(ErrorCode::Unsupported.because("This server cannot simulate a plan that spans chains."));
    }
    Ok(plan)
}

async fn report(
    market: &Market,
    chain: &Chain,
    subject: &Subject<'_>,
    simulated: &Simulated,
    fee: Amount,
) -> Result<Report, Refusal> {
    let (wallet, plan) = (subject.snapshot.action.wallet, simulated.plan());
    let (bounds, effects) = (&plan.bounds(), &Effects::combined(wallet, simulated.effects()));
    let (basis, address_book, unborn) = (Basis::Simulated, subject.address_book, plan.creates.as_ref());
    let make = || {
        market.report(reports::Subject { chain, wallet, effects, bounds, fee, basis, address_book, unborn })
    };
    let mut report = make().await?;
    // Prices are shared for a moment and a simulation never is, so a pool that has just moved sets the two apart.
    if plan.trade.is_some_and(|terms| report.is_lopsided(terms.costs())) {
        let moved = Vec::from_iter(effects.losses.iter().chain(&effects.gains).map(|change| change.asset));
        market.forget_prices(chain, moved).await;
        report = Box::pin(make()).await?;
    }
    if let Some((crossing, arrival)) = plan.steps.iter().find_map(Step::crossing).zip(bounds.arrival.as_ref())
    {
        let destination = market.chains.get(&crossing.to)?;
        report.effects.push(
            market
                .arrival(destination, wallet, crossing.asset, crossing.amount, Some(arrival.at_least))
                .await?,
        );
    }
    Ok(report)
}

async fn check(
    market: &Market,
    chain: &Chain,
    wallet: Address,
    mut plan: Plan,
    simulation: Result<Simulation, Refusal>,
) -> Result<(Simulated, Usage), Refusal> {
    let spends = plan.steps.first().map(|next| next.bounds.spend.clone()).unwrap_or_default();
    let trial = async {
        let mut simulation = simulation?;
        chain.add_side_effects(wallet, &mut plan, &simulation).await?;
        let (_, orders) = plan.split();
        // Nobody has an order's signature yet, so it cannot be run. What Seaport lets it do is in its own items.
        if !orders.is_empty() {
            simulation.effects.extend(Order::effects_if_filled(orders, wallet));
        }
        Ok((
            Simulated::check(plan, simulation.effects)?,
            Usage { gas: simulation.gas, coins: simulation.coins },
        ))
    };
    let outcome: Result<_, Refusal> = trial.await;
    // A lack of funds is the usual cause, and each token tells it in its own words or not at all.
    for spend in spends.iter().filter(|_| outcome.is_err()) {
        if let Ok(Some(token)) = market.token(chain, spend.asset).await
            && let Err(lack) = amounts::require_balance(chain, wallet, &token, spend.at_most).await
            && lack.error == ErrorCode::InsufficientFunds
        {
            return Err(lack);
        }
    }
    outcome
}

/// Each step is planned from the chain's state, so a contract that forgets an approval would be approved for ever,
/// at a fee each time, wherever nobody is asked at each step. A last step ends the action, and cannot go round.
fn require_progress(plan: &Plan, snapshot: &Snapshot) -> Result<(), Refusal> {
    let [next, _, ..] = &plan.steps[..] else { return Ok(()) };
    let done = Vec::from_iter(snapshot.mined_here());
    let of_this_part = done.rsplit(|step| !step.planned.parts.is_empty()).next().unwrap_or_default();
    if of_this_part.len() >= MOST_STEPS
        || of_this_part.iter().any(|done| done.planned.payload == next.payload)
    {
        return Err(ErrorCode::UnexpectedEffects.because(format!(
            "A step did not last, and is not sent again: {}. The contract does not behave as it should.",
            next.label
        )));
    }
    Ok(())
}
