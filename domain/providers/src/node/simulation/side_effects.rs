//! Completes a plan with what only its simulation shows: what is linked to what it spends, and whom a contract passes
//! its payment on to.

use std::collections::BTreeSet;

use countersign_rules::{
    address::Address,
    asset::Asset,
    bounds::Bounds,
    effects::Effects,
    plan::{Evidence, NativeTrail, Plan},
    refusal::Refusal,
    report::Warning,
};

use crate::{Chain, node::simulation::Simulation, tokens::logs::Transfer};

/// Each takes requests to tell, and no honest step has more.
const MOST_LINKS_TRIED: usize = 4;
const MOST_PAYEES_TOLD: usize = 3;

impl Chain {
    pub async fn add_side_effects(
        &self,
        wallet: Address,
        plan: &mut Plan,
        simulation: &Simulation,
    ) -> Result<(), Refusal> {
        for ((step, effects), transfers) in
            plan.steps.iter_mut().zip(&simulation.effects).zip(&simulation.transfers)
        {
            for (spent, lost) in unasked_losses(&step.bounds, effects) {
                if self.is_linked(wallet, spent, lost).await? {
                    step.bounds.linked.push(lost);
                    plan.warnings.push(linked_warning(spent, lost));
                    // Limits count what the bounds spend, and would miss the token.
                    plan.for_owner.extend((!lost.is_nft()).then(|| linked_warning(spent, lost)));
                }
            }
            // A trade's pools are named by its plan, and a blocked tax collector must not shut a token's holders in.
            if plan.trade.is_some() || step.by_spender.as_ref().is_some_and(|by| by.batch().is_none()) {
                continue;
            }
            let mut paid = step.bounds.recipients();
            paid.remove(&wallet);
            let onward = reached_from(&paid, wallet, transfers);
            plan.warnings
                .extend((plan.foreign_call.is_none() && !onward.is_empty()).then(|| passed_on(&onward)));
            let (call, _) = step.act()?;
            paid.extend((!call.value.is_zero()).then_some(call.to));
            plan.payees.extend(reached_from(&paid, wallet, transfers));
            let gets_change = transfers.iter().any(|one| (one.asset, one.to) == (Asset::Native, wallet));
            if gets_change && step.evidence == Evidence::Receipt(NativeTrail::Kept) {
                step.evidence = Evidence::Receipt(NativeTrail::Untraced(self.info.wrapped_native));
            }
        }
        Ok(())
    }
}

/// Each token or collection that is spent, with each that leaves without a bound and could be its other form.
fn unasked_losses(bounds: &Bounds, effects: &Effects) -> Vec<(Asset, Asset)> {
    let whole = |asset: Asset| match asset.contract() {
        Some(contract) if asset.is_nft() => Asset::AnyItem { contract },
        _ => asset,
    };
    let spent: BTreeSet<Asset> = bounds.spend.iter().map(|bound| whole(bound.asset)).collect();
    let unasked = effects.losses.iter().filter(|loss| bounds.most_spent(loss.asset).is_zero());
    let lost: BTreeSet<Asset> = unasked.map(|loss| whole(loss.asset)).collect();
    let pairs = spent.iter().flat_map(|spent| lost.iter().map(move |lost| (*spent, *lost)));
    let could_be_linked = |pair: &(Asset, Asset)| match *pair {
        (Asset::Erc20 { contract: spent }, Asset::Erc20 { contract: lost }) => spent != lost,
        (spent, lost) => spent.is_nft() != lost.is_nft(),
    };
    pairs.filter(could_be_linked).take(MOST_LINKS_TRIED).collect()
}

/// Whoever gets anything from those who are paid, through any number of hands.
fn reached_from(paid: &BTreeSet<Address>, wallet: Address, transfers: &[Transfer]) -> BTreeSet<Address> {
    let (mut reached, mut payers) = (BTreeSet::new(), Vec::from_iter(paid.iter().copied()));
    while let Some(payer) = payers.pop() {
        for Transfer { to, .. } in transfers.iter().filter(|one| one.from == payer) {
            if ![wallet, Address::ZERO].contains(to) && !paid.contains(to) && reached.insert(*to) {
                payers.push(*to);
            }
        }
    }
    reached
}

fn linked_warning(spent: Asset, lost: Asset) -> Warning {
    match lost.is_nft() {
        true => Warning::new(
            "linked_items",
            "This token comes with NFTs, and some leave the wallet with it. Buying it again may give other ones.",
        ),
        false if !spent.is_nft() => Warning::new(
            "linked_token",
            "This token keeps count of its holders in a second one, and some of that leaves the wallet with it.",
        ),
        false => Warning::new(
            "linked_token",
            "This NFT stands for some of a token, which leaves the wallet with it.",
        ),
    }
}

fn passed_on(payees: &BTreeSet<Address>) -> Warning {
    let mut told: Vec<String> = payees.iter().take(MOST_PAYEES_TOLD).map(Address::to_string).collect();
    told.extend(
        (payees.len() > MOST_PAYEES_TOLD).then(|| format!("{} more", payees.len() - MOST_PAYEES_TOLD)),
    );
    Warning::new(
        "passed_on",
        format!("The recipient is a contract, and passes funds on to {}.", told.join(" and ")),
    )
}
