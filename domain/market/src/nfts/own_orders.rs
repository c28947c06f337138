//! What a wallet's earlier orders need, and what a new action does to them.

use countersign_providers::{Chain, tokens::probe::Probe};
use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::{Asset, Token},
    bounds::Extent,
    nft::{Collection, Terms, TokenId},
    plan::{Plan, Step},
    refusal::Refusal,
    report::Warning,
};
use countersign_store::nfts::{book, orders};

use super::currencies;
use crate::{Market, swaps};

/// Of a wallet's unbacked orders on the contracts of one action. Each can cost two requests.
const MOST_CHECKED: u16 = 64;

impl Market {
    /// The token that the plan lets the conduit take, and how much of it the wallet's open offers need.
    pub async fn offered_behind(
        &self,
        chain: &Chain,
        wallet: Address,
        plan: &Plan,
    ) -> Result<Option<(Address, Amount)>, Refusal> {
        let conduit = chain.info.nfts.as_ref().map(|venue| venue.conduit);
        let mut approvals = plan.bounds().approvals;
        approvals.retain(|approval| Some(approval.spender) == conduit && approval.extent.amount().is_some());
        let Some(contract) = approvals.first().map(|approval| approval.contract) else { return Ok(None) };
        Ok(Some((contract, book::offered_by(&self.pool, chain.key(), wallet, contract).await?)))
    }

    /// One allowance backs all of a wallet's offers, so spending `amount` through the conduit needs that and theirs.
    /// Gives the sum, and the steps that approve it if it is not.
    pub async fn conduit_allowance(
        &self,
        chain: &Chain,
        wallet: Address,
        token: &Token,
        amount: Amount,
    ) -> Result<(Amount, Vec<Step>), Refusal> {
        let Some(contract) = token.asset.contract() else { return Ok((amount, Vec::new())) };
        let spender = chain.nft_venue()?.conduit;
        let needed =
            book::offered_by(&self.pool, chain.key(), wallet, contract).await?.saturating_add(amount);
        Ok((needed, swaps::allowance_steps(chain, wallet, token, contract, spender, needed).await?))
    }

    /// A listing outlives the item's sale or transfer, and an offer its funds. Whoever watches for one to come back to
    /// life takes it at its old price at once, so a plan that brings one back needs the owner.
    pub async fn mind_earlier_orders(
        &self,
        chain: &Chain,
        wallet: Address,
        plan: &mut Plan,
        collection: &Collection,
        ids: &[TokenId],
    ) -> Result<(), Refusal> {
        let contract = collection.contract_address;
        let listed = book::listed_by(&self.pool, chain.key(), wallet, contract, ids).await?;
        if !listed.is_empty() {
            let items = collection.label_items(&listed);
            let fact = format!(
                "The wallet has an earlier listing of {items}, which anyone can still take at its own price."
            );
            let warning = Warning::new("earlier_listing", format!("{fact} nft_cancel_order ends it."));
            plan.warnings.push(warning.or_to_people(fact));
        }
        let offered = [
            contract,
            chain.info.nft_unit().contract().unwrap_or(chain.info.wrapped_native),
            chain.info.stablecoin,
        ];
        for stored in orders::unbacked(&self.pool, chain.key(), wallet, &offered, MOST_CHECKED).await? {
            let (Some(terms), Some(asset)) =
                (stored.order.terms(), stored.order.offer.first().and_then(|item| item.asset()))
            else {
                continue;
            };
            if revives(chain, wallet, plan, asset).await? {
                let Terms { side, currency, price, .. } = terms;
                let price = currencies::stated(chain, currency, price)?;
                let fact = format!("This lets anyone take the wallet's earlier {side} at {price} again.");
                let message =
                    format!("{fact} If that is not wanted, cancel the order {} first.", stored.hash);
                let warning = Warning::new("revives_order", message)
                    .or_to_people(format!("{fact} If you do not want that, cancel it first."));
                plan.warnings.push(warning.clone());
                plan.for_owner.push(warning);
                break;
            }
        }
        Ok(())
    }
}

/// Whether the plan gives an unbacked order, which offers `asset`, what it lacks.
async fn revives(chain: &Chain, wallet: Address, plan: &Plan, asset: Asset) -> Result<bool, Refusal> {
    let (conduit, (calls, signed)) = (chain.nft_venue()?.conduit, plan.split());
    let approves = calls.iter().flat_map(|step| &step.bounds.approvals).any(|approval| {
        let covers = !matches!(approval.extent, Extent::Item(id) if asset.token_id() != Some(TokenId(id)));
        covers && approval.spender == conduit && Some(approval.contract) == asset.contract()
    });
    let brings = |steps: &[Step]| {
        steps.iter().flat_map(|step| &step.bounds.receive).any(|bound| bound.any_of.contains(&asset))
    };
    let Some(contract) = asset.contract().filter(|_| asset.is_nft()) else {
        // What is wrapped for a new offer backs an old one just as well.
        return Ok(approves || (!signed.is_empty() && brings(calls)));
    };
    match (approves, brings(&plan.steps)) {
        (true, false) => {
            let held = chain.probe_untrusted(&[Probe::Balance { holder: wallet, asset }]).await?;
            Ok(held.into_iter().flatten().any(|held| !held.is_zero()))
        }
        (false, true) => chain.may_take(contract, wallet, conduit, &[]).await,
        (_, is_both) => Ok(is_both),
    }
}
