//! The purchase that follows a bridge, foreseen so that the owner sees the whole job before the funds leave.

use countersign_market::{Market, nfts::currencies, reports::Subject};
use countersign_providers::Chain;
use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::Asset,
    bounds::{Bounds, Receive},
    effects::{Change, Effects},
    nft::{Collection, Terms},
    particulars::Sequel,
    refusal::Refusal,
    report::Basis,
};

use crate::tools::tokens::trade::Trade;

/// Nothing is simulated, since the wallet has no funds on `chain` yet.
pub async fn foresee(
    market: &Market,
    chain: &Chain,
    wallet: Address,
    collection: &Collection,
    listed: &[Terms],
    swap: Option<&Trade>,
) -> Result<Sequel, Refusal> {
    let change = |asset, amount| Change { holder: wallet, asset, amount };
    let price_in = |asset: Asset| {
        change(asset, listed.iter().filter(|terms| terms.currency == asset).map(|terms| terms.price).sum())
    };
    let mut prices = Vec::from([chain.info.nft_unit(), currencies::stablecoin(chain)].map(price_in));
    prices.retain(|price| !price.amount.is_zero());

    let (mut steps, mut parts, mut stated) = (Vec::new(), Vec::new(), Vec::new());
    if let Some(swap) = swap.filter(|swap| prices.iter().any(|price| price.asset == swap.receive.asset)) {
        let ask = swap.ask(chain, wallet, None);
        let route = market.route(ask).await?;
        steps = route.plan(ask, swap.spend, route.amount_out, countersign_rules::plan::PATIENCE).await?.steps;
        parts.push(Effects {
            losses: vec![change(swap.pay.asset, route.amount_in)],
            gains: vec![change(swap.receive.asset, route.amount_out)],
            ..Effects::default()
        });
    }
    for price in &prices {
        let token = currencies::token(chain, price.asset)?;
        steps.extend(market.conduit_allowance(chain, wallet, &token, price.amount).await?.1);
        stated.push(token.describe(price.amount));
    }
    let mut ids: Vec<_> = listed.iter().filter_map(|terms| terms.token_id).collect();
    ids.sort();
    let items: Vec<_> = ids.iter().map(|id| collection.item(*id)).collect();
    let gains = items.iter().map(|item| change(*item, Amount::ONE)).collect();
    parts.push(Effects { losses: prices, gains, ..Effects::default() });
    ids.dedup();

    let receive = vec![Receive { any_of: items, to: wallet, at_least: Amount::ONE }];
    let subject = Subject {
        chain,
        wallet,
        effects: &Effects::combined(wallet, &parts),
        bounds: &Bounds { receive, ..Bounds::default() },
        fee: Amount::ZERO,
        basis: Basis::Simulated,
        address_book: &[],
        unborn: None,
    };
    let purchase = format!("Buy {}", collection.label_items(&ids));
    Ok(Sequel {
        chain: chain.key().clone(),
        steps: steps.into_iter().map(|step| step.label).chain([purchase]).collect(),
        effects: market.report(subject).await?.effects,
        price: stated.join(" and "),
    })
}
