//! Shows that nothing stays on a spender's way. The spender is the server's, and anyone can take what a router holds.

use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::Asset,
    bounds::rounding,
    plan::Step,
    refusal::{ErrorCode, Refusal},
};

use crate::tokens::probe::Probe;

/// The spender's and the router's balances of all that the step's batch could leave with them.
pub(super) fn probes(step: &Step, wrapper: Address) -> Vec<Probe> {
    let Some((by, batch)) = step.by_spender.as_ref().and_then(|by| Some((by, by.batch()?))) else {
        return Vec::new();
    };
    let received = step.bounds.receive.iter().flat_map(|bound| bound.any_of.iter().copied());
    let assets = (step.bounds.spend.iter().map(|bound| bound.asset))
        .chain(received.filter(|asset| !asset.is_nft()))
        .chain([Asset::Native, Asset::Erc20 { contract: wrapper }]);
    let holders = || [by.spender].into_iter().chain(batch.router);
    assets.flat_map(|asset| holders().map(move |holder| Probe::Balance { holder, asset })).collect()
}

/// Whether that address is only a stop on the step's way.
pub(super) fn is_stop(step: &Step, holder: Address) -> bool {
    step.by_spender.as_ref().is_some_and(|by| {
        by.spender == holder || by.batch().is_some_and(|batch| batch.router == Some(holder))
    })
}

pub(super) fn require_nothing_kept(
    step: &Step,
    holder: Address,
    asset: Asset,
    gain: Amount,
) -> Result<(), Refusal> {
    let refill = step.refill().filter(|_| {
        asset == Asset::Native && step.by_spender.as_ref().is_some_and(|by| by.spender == holder)
    });
    if gain > refill.map_or_else(|| rounding(asset, step.bounds.most_spent(asset)), |(_, amount)| amount) {
        return Err(ErrorCode::UnexpectedEffects
            .because(format!("Stopped before signing: in simulation, funds would stay with {holder}.")));
    }
    Ok(())
}
