//! Says what a transaction acquired and disposed of, and for how many dollars.

use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::{Asset, ChainKey},
    nft::TokenId,
    tax::{Entry, Kind},
    usd::Usd,
};

use super::sources::{Leg, Transaction};

/// What shares its lots.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stock {
    /// Stablecoins. They have no lots, since they gain nothing.
    Dollars,
    /// By its symbol: on any chain, wrapped or not.
    Coin(String),
    Token(ChainKey, Address),
    Item(ChainKey, Address, TokenId),
}

/// The stock of an asset of the transaction's chain, and for money its worth.
pub type Classify<'a> = &'a dyn Fn(Asset, Amount) -> (Stock, Option<Usd>);

pub struct Booked {
    pub stock: Stock,
    pub asset: Asset,
    pub entry: Entry,
}

impl Stock {
    fn is_money(&self) -> bool {
        matches!(self, Self::Dollars | Self::Coin(_))
    }
}

pub fn of(transaction: &Transaction, classify: Classify<'_>) -> Vec<Booked> {
    let legs = netted(transaction, classify);
    let (gains, losses): (Vec<_>, Vec<_>) = legs.iter().partition(|(_, leg)| leg.is_gain);
    let is_trade = !gains.is_empty() && !losses.is_empty();
    // Money says exactly what a trade was worth. Otherwise what was received says it best.
    let total = |side: &[&(Stock, Leg)]| side.iter().map(|(_, leg)| leg.value).sum::<Option<Usd>>();
    let of_kind = |is_it: fn(&Stock) -> bool| {
        [&losses, &gains]
            .into_iter()
            .filter(|side| side.iter().all(|(stock, _)| is_it(stock)))
            .find_map(|side| total(side))
    };
    let worth = of_kind(|stock| *stock == Stock::Dollars)
        .or_else(|| of_kind(Stock::is_money))
        .or(total(&gains))
        .or(total(&losses));
    let has_bought = gains.iter().any(|(stock, _)| !stock.is_money())
        || losses.iter().all(|(stock, _)| *stock == Stock::Dollars);
    let (fee, mut booked) = (classify(Asset::Native, transaction.fee), Vec::new());
    for (side, is_gain) in [(&losses, false), (&gains, true)] {
        let (mut weight, mut worth_left) = (weights(side).into_iter().sum::<Amount>(), worth);
        let mut fee_left = fee.1.filter(|_| is_gain == (has_bought && !gains.is_empty())).unwrap_or_default();
        for ((stock, leg), own) in side.iter().zip(weights(side)) {
            let share = |left: &mut Usd| {
                let part = left.scaled(own, weight);
                left.0 -= part.0;
                part
            };
            let value = match is_trade {
                true => worth_left.as_mut().map(share),
                // The other side was the native coin, which no log shows.
                false if !transaction.is_whole && !stock.is_money() => leg.value,
                // A free mint.
                false => (transaction.is_whole && is_gain && leg.asset.is_nft()).then_some(Usd(0)),
            };
            let is_sale = is_trade || value.is_some() || (leg.asset.is_nft() && !transaction.is_whole);
            let kind = if is_gain {
                Kind::Acquired
            } else if is_sale {
                Kind::Sold
            } else {
                Kind::Sent
            };
            let entry = Entry { kind, amount: leg.amount, value, fee: share(&mut fee_left) };
            booked.push(Booked { stock: stock.clone(), asset: leg.asset, entry });
            weight = weight.saturating_sub(own);
        }
    }
    for (asset, amount) in transaction.bridge_fee.into_iter().chain([(Asset::Native, transaction.fee)]) {
        let entry = Entry { kind: Kind::Spent, amount, value: None, fee: Usd(0) };
        booked.push(Booked { stock: classify(asset, amount).0, asset, entry });
    }
    booked.retain(|one| one.stock != Stock::Dollars && !one.entry.amount.is_zero());
    booked
}

/// Wrapping, and a transfer between the account's own wallets, come to nothing.
fn netted(transaction: &Transaction, classify: Classify<'_>) -> Vec<(Stock, Leg)> {
    let mut legs = Vec::<(Stock, Leg)>::new();
    for &leg in &transaction.legs {
        let (stock, worth) = classify(leg.asset, leg.amount);
        let leg = Leg { value: worth.or(leg.value), ..leg };
        // Stablecoins differ in their decimals.
        let is_the_same = |(own, earlier): &&mut (Stock, Leg)| {
            *own == stock && (stock != Stock::Dollars || earlier.asset == leg.asset)
        };
        let Some((_, earlier)) = legs.iter_mut().find(is_the_same) else {
            legs.push((stock, leg));
            continue;
        };
        let (larger, smaller) = if earlier.amount >= leg.amount { (*earlier, leg) } else { (leg, *earlier) };
        let amount = match larger.is_gain == smaller.is_gain {
            true => larger.amount.saturating_add(smaller.amount),
            false => larger.amount.saturating_sub(smaller.amount),
        };
        *earlier =
            Leg { amount, value: larger.value.map(|value| value.scaled(amount, larger.amount)), ..larger };
    }
    legs.retain(|(_, leg)| !leg.amount.is_zero());
    legs
}

/// By value, or else equally, as for the items of a sweep.
fn weights(side: &[&(Stock, Leg)]) -> Vec<Amount> {
    let values =
        side.iter().map(|(_, leg)| Some(Amount::from(leg.value?.0)).filter(|value| !value.is_zero()));
    values.collect::<Option<_>>().unwrap_or_else(|| vec![Amount::ONE; side.len()])
}
