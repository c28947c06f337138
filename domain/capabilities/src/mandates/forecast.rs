//! Asks the chain what policy would say of one firing.

use countersign_market::{
    nfts::Purpose,
    swaps::{self, Ask, Exact},
};
use countersign_rules::{
    asset::Asset,
    custody::Custody,
    lookalike::{self, Acquaintance},
    mandate::{Forecast, Order, Snipe, Terms, Transfer},
    nft::coins,
    plan::TradeTerms,
    policy::{self, MOST_PURCHASE_OF_FLOOR},
    refusal::Refusal,
    report::Warning,
};
use countersign_store::accounts::address_book;

use crate::{Call, tools::identity_warnings};

pub async fn forecast(call: &Call<'_>, terms: &Terms) -> Result<Forecast, Refusal> {
    let (market, chain, wallet) = (call.market(), call.chain, call.wallet.address);
    let valuing = async {
        match (terms, terms.spending()) {
            (_, Some((token, size))) => {
                market.value_for_limits(chain, wallet, token.asset, size.amount).await
            }
            (Terms::Snipe(snipe), _) => {
                market.firm_value(chain, &snipe.unit.token(chain.key()), snipe.max_price).await
            }
            _ => Ok(None),
        }
    };
    let judging = async {
        match terms {
            Terms::Order(order) => of_order(call, order).await,
            Terms::Transfer(transfer) => of_transfer(call, transfer).await,
            Terms::Snipe(snipe) => of_snipe(call, snipe).await,
            Terms::Alert(_) | Terms::Replies => Ok(Forecast::default()),
        }
    };
    let (value, mut forecast) = futures::try_join!(Box::pin(valuing), Box::pin(judging))?;
    if value.is_none() && terms.spending().is_some() {
        let message = "What it spends has no reliable price, so it cannot be counted against a limit.";
        forecast.cautions.push(Warning::new("may_need_link", message));
    }
    let is_by_feed = match terms.order().filter(|order| order.stop.is_some()) {
        Some(order) => market.firm_price(chain, order.pay.asset).await?.is_some(),
        None => false,
    };
    let value = value.filter(|_| !is_by_feed);
    let highest = terms.order().and_then(|order| order.value_at_best(None)).max(value);
    if let Some((value, ceiling)) =
        highest.zip(call.services.settings.ceiling).filter(|(value, ceiling)| value > ceiling)
    {
        let message = format!(
            "A firing counts as ${value}, and this server allows ${ceiling} in one action, so it would be rejected."
        );
        forecast.objections.push(Warning::new("would_be_rejected", message));
    }
    Ok(Forecast { value, is_by_feed, ..forecast })
}

async fn of_order(
    call: &Call<'_>,
    Order { pay, receive, size, slippage, .. }: &Order,
) -> Result<Forecast, Refusal> {
    let (market, chain, wallet) = (call.market(), call.chain, call.wallet.address);
    let route = market
        .route(Ask { chain, wallet, pay, receive, exact: Exact::Input, amount: size.amount, spender: None })
        .await?;
    let terms = TradeTerms {
        slippage: *slippage,
        price_impact: route.price_impact,
        pool_fee: route.pool_fee(),
        token_fee: route.token_fee,
        is_exit: swaps::is_money(chain, receive) && !swaps::is_money(chain, pay),
    };
    let mut warnings = policy::preview(terms);
    warnings.extend(route.doubt().filter(|doubt| doubt.code == "cannot_be_sold"));
    warnings.extend(
        identity_warnings(market, chain, receive)
            .await?
            .into_iter()
            .filter(|warning| warning.code == "imitates_verified_token"),
    );
    let (cautions, objections) = warnings.into_iter().partition(policy::is_lifted_by_mandate);
    Ok(Forecast { cautions, objections, ..Forecast::default() })
}

async fn of_transfer(call: &Call<'_>, &Transfer { to, .. }: &Transfer) -> Result<Forecast, Refusal> {
    let (book, chain) = (address_book::list(call.pool(), call.caller.customer).await?, call.chain);
    let is_own = call.caller.wallets.iter().any(|wallet| {
        wallet.address == to
            && wallet.counts_on(chain.key())
            && !(wallet.is_from_privy && wallet.custody == Custody::External)
    });
    let is_trusted = is_own
        || book
            .iter()
            .any(|entry| entry.address == to && entry.trusted && entry.counts_on(chain.info.chain_id));
    let own = call.caller.wallets.iter().map(|wallet| Acquaintance {
        address: wallet.address,
        is_own: true,
        alias: None,
        since: wallet.linked_at,
    });
    let named = book.iter().map(|entry| Acquaintance {
        address: entry.address,
        is_own: false,
        alias: Some(entry.alias.to_string()),
        since: entry.created_at,
    });
    let lookalike = lookalike::caution(to, is_trusted, &Vec::from_iter(own.chain(named)));
    let doubt = call.market().doubt_of_recipient(chain, to, &book).await?;
    Ok(Forecast {
        cautions: Vec::from_iter((!is_trusted).then(|| policy::untrusted_recipient(to))),
        objections: lookalike.into_iter().chain(doubt).collect(),
        ..Forecast::default()
    })
}

/// A cheaper listing may still be bought unattended, so this holds none back.
async fn of_snipe(call: &Call<'_>, snipe: &Snipe) -> Result<Forecast, Refusal> {
    let any_item = Asset::AnyItem { contract: snipe.collection.contract_address };
    let floor = call.market().going_price(call.chain, call.wallet.address, any_item, Purpose::Buying).await?;
    let exceeded = floor.filter(|floor| snipe.max_price.share_of(*floor) > Some(MOST_PURCHASE_OF_FLOOR));
    let caution = |floor| {
        Warning::new(
            "may_need_link",
            format!(
                "Its highest price is over three times the floor, now {} {}.",
                coins(floor),
                snipe.unit.symbol
            ),
        )
    };
    Ok(Forecast { cautions: Vec::from_iter(exceeded.map(caution)), ..Forecast::default() })
}
