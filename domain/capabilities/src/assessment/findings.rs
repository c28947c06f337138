//! Finds out what policy needs to know of a simulated plan, before any lock is held.

use countersign_market::Market;
use countersign_providers::Chain;
use countersign_rules::{
    address::Address,
    amount::Amount,
    bounds::Bounds,
    budget::Reservation,
    effects::Effects,
    lifecycle::{Action, Snapshot, TakenStep},
    mandate::Warrant,
    plan::{Plan, Simulated},
    policy::{Findings, Signing},
    refusal::Refusal,
    report::Warning,
};
use countersign_store::accounts::address_book::Entry;
use futures::future::try_join_all;

use crate::Toolbox;

pub struct Inquiry<'a> {
    pub snapshot: &'a Snapshot,
    pub simulated: &'a Simulated,
    pub warrant: &'a Warrant,
    /// The owner has clicked on, or countersigned, bounds that the plan keeps.
    pub is_approved: bool,
    /// Of the steps that remain.
    pub worst_fee: Amount,
    pub background: Background,
}

/// What needs no simulation, and so is asked for alongside it.
pub struct Background {
    can_be_sold_back: bool,
    of_recipients: Vec<Option<Warning>>,
}

pub async fn background(
    services: &Toolbox,
    chain: &Chain,
    action: &Action,
    plan: &Plan,
    address_book: &[Entry],
) -> Result<Background, Refusal> {
    let (market, wallet) = (&services.market, action.wallet);
    let recipients =
        plan.bounds().recipients().into_iter().filter(|to| ![wallet, Address::DEAD].contains(to));
    let pricing = async {
        if is_limited(services, action) {
            let outlay = Bounds::outlay(wallet, plan.steps.iter().map(|step| &step.bounds));
            market.prepare_worst_case(chain, wallet, &outlay).await;
        }
        Ok(())
    };
    let (can_be_sold_back, of_recipients, ()) = futures::try_join!(
        chain.can_be_sold_back(wallet, plan),
        try_join_all(recipients.map(|to| market.doubt_of_recipient(chain, to, address_book))),
        pricing
    )?;
    Ok(Background { can_be_sold_back, of_recipients })
}

fn is_limited(services: &Toolbox, action: &Action) -> bool {
    action.custody.is_signed_here() || services.settings.ceiling.is_some()
}

pub async fn findings(services: &Toolbox, inquiry: Inquiry<'_>) -> Result<Findings, Refusal> {
    let Inquiry { snapshot, simulated, warrant, is_approved, worst_fee, background } = inquiry;
    let Background { can_be_sold_back, of_recipients } = background;
    let action = &snapshot.action;
    let (market, wallet, plan) = (&services.market, action.wallet, simulated.plan());
    let chain = market.chains.get(&action.chain)?;
    let worst_fee = worst_fee.saturating_add(snapshot.mined_here().map(TakenStep::fee_paid).sum());
    let is_limited = is_limited(services, action);
    let valuing = async {
        if is_limited { worst_case(market, chain, snapshot, simulated, worst_fee).await } else { Ok(None) }
    };
    let (worst_case, doubts) =
        futures::try_join!(valuing, doubts(market, chain, wallet, simulated, of_recipients))?;
    Ok(Findings {
        signing: signing(action, is_approved || action.returns_float()),
        is_by_owner: action.is_by_owner(),
        worst_case,
        can_be_sold_back,
        venues: chain.info.spenders(),
        conduit: chain.info.nfts.as_ref().map(|venue| venue.conduit),
        offered: market.offered_behind(chain, wallet, plan).await?,
        is_mandated: warrant.covers(plan),
        may_link: warrant.may_link || action.locator.is_some(),
        doubts,
        left_because: action.left_because.clone(),
    })
}

/// What could mean a loss, and no plan can know.
async fn doubts(
    market: &Market,
    chain: &Chain,
    wallet: Address,
    simulated: &Simulated,
    of_recipients: Vec<Option<Warning>>,
) -> Result<Vec<Warning>, Refusal> {
    let plan = simulated.plan();
    if plan.only_revokes() {
        return Ok(Vec::new());
    }
    let (parties, expected) = (plan.counterparties(), Effects::combined(wallet, simulated.effects()));
    let (unscreened, of_price) = futures::try_join!(
        market.screen(chain, wallet, &parties),
        market.doubt_of_price(chain, wallet, &expected),
    )?;
    // A stop-loss must not wait for somebody else's service.
    let unscreened = unscreened.filter(|_| !plan.trade.is_some_and(|terms| terms.is_exit));
    Ok([unscreened, of_price].into_iter().chain(of_recipients).flatten().collect())
}

/// Of the whole action: the steps that are done still count.
async fn worst_case(
    market: &Market,
    chain: &Chain,
    snapshot: &Snapshot,
    simulated: &Simulated,
    fee: Amount,
) -> Result<Option<Reservation>, Refusal> {
    let (wallet, done) = (snapshot.action.wallet, || snapshot.mined_here().map(|step| &step.planned.bounds));
    let outlay = Bounds::outlay(wallet, done().chain(simulated.plan().steps.iter().map(|step| &step.bounds)));
    let effects: Vec<Effects> =
        snapshot.mined_here().flat_map(|step| &step.effects).chain(simulated.effects()).cloned().collect();
    let reserved =
        snapshot.reservation.iter().filter(|held| !held.is_settled).flat_map(|held| &held.worst_case.spends);
    let spent: Vec<_> = reserved
        .filter(|(asset, _)| done().any(|bounds| !bounds.most_spent(*asset).is_zero()))
        .copied()
        .collect();
    market.worst_case(chain, wallet, &outlay, &spent, &effects, fee).await
}

fn signing(action: &Action, is_approved: bool) -> Signing {
    match (action.custody.is_signed_here(), is_approved, action.waits_for_owner()) {
        (false, ..) => Signing::External,
        (true, true, _) => Signing::Countersigned,
        (true, false, true) => Signing::AtLink,
        (true, false, false) => Signing::Embedded,
    }
}
