//! An account's disposals, by lot. Its wallets and chains share their lots, so a move between them is no disposal.

mod entries;
mod sources;

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, Datelike, Utc};
use countersign_providers::{Chain, tokens::probe::Probe};
use countersign_rules::{
    address::{Address, Hash},
    amount::Amount,
    asset::{Asset, ChainKey, Token},
    ids::CustomerId,
    refusal::Refusal,
    tax::{self, Disposal, Kind, Method},
    usd::{Price, Usd},
};
use countersign_store::{
    accounts::customers::Wallet,
    index::candles::{self, hour_of},
};
use futures::future::try_join_all;

use self::{
    entries::{Booked, Stock},
    sources::Transaction,
};
use crate::{Market, tokens::Verified};

pub struct Year {
    /// The oldest first.
    pub disposals: Vec<Dated>,
    /// Made elsewhere, against the native coin. That side of them is in no log.
    pub trades_without_coin: usize,
}

pub struct Dated {
    pub disposal: Disposal,
    pub is_sale: bool,
    pub chain: ChainKey,
    pub asset: Asset,
    pub hash: Option<Hash>,
    /// That of its own transaction, or of its lot's.
    pub lacks_a_fee: bool,
    pub acquired_at: Option<DateTime<Utc>>,
    pub disposed_at: DateTime<Utc>,
}

type Place<'a> = (&'a Chain, Vec<Address>);

impl Market {
    pub async fn disposals(
        &self,
        customer: CustomerId,
        wallets: &[Wallet],
        year: i32,
        method: Method,
    ) -> Result<Year, Refusal> {
        let on = |chain: &Chain| {
            wallets.iter().filter(|own| own.counts_on(chain.key())).map(|own| own.address).collect()
        };
        let places = Vec::from_iter(
            self.chains.iter().filter(|chain| chain.is_configured()).map(|chain| (&**chain, on(chain))),
        );
        let (mut transactions, mut booked) = (self.transactions(customer, &places).await?, Vec::new());
        for own in transactions.chunk_by_mut(|one, other| one.chain == other.chain) {
            let Some((chain, _)) = places.iter().find(|(chain, _)| *chain.key() == own[0].chain) else {
                continue;
            };
            let verified = self.verified_tokens(chain).await?;
            self.price_coin(chain, own).await?;
            let mut latest = DateTime::UNIX_EPOCH;
            for transaction in own {
                // Blocks order a chain's transactions, whatever the clocks said.
                latest = latest.max(transaction.time);
                let classify = |asset, amount| {
                    self.classify(chain, &verified, asset, amount, transaction.coin_price.as_ref())
                };
                let transaction = &*transaction;
                booked.extend(
                    entries::of(transaction, &classify).into_iter().map(|one| (latest, transaction, one)),
                );
            }
        }
        booked.sort_by_key(|(order, ..)| *order);
        let mut stocks = BTreeMap::<Stock, Vec<(&Transaction, Booked)>>::new();
        booked.into_iter().for_each(|(_, transaction, one)| {
            stocks.entry(one.stock.clone()).or_default().push((transaction, one))
        });
        let is_elsewhere = |(transaction, one): &&(&Transaction, Booked)| {
            transaction.time.year() == year
                && !transaction.is_whole
                && transaction.legs.len() == 1
                && one.entry.value.is_some()
        };
        let trades_without_coin = stocks.values().flatten().filter(is_elsewhere).count();
        stocks.retain(|_, all| {
            all.iter().any(|(transaction, one)| {
                transaction.time.year() == year && matches!(one.entry.kind, Kind::Sold | Kind::Sent)
            })
        });
        let held =
            try_join_all(Vec::from_iter(places.iter().map(|place| self.held_of(place, &stocks)))).await?;
        let mut disposals = Vec::new();
        for (stock, all) in &stocks {
            let balance = held.iter().filter_map(|on_chain| on_chain.get(stock).copied()).sum();
            let entries = Vec::from_iter(all.iter().map(|(_, one)| one.entry));
            for disposal in tax::disposals(all[0].1.asset, &entries, balance, method) {
                let (transaction, one) = &all[disposal.entry];
                disposals.extend((transaction.time.year() == year).then(|| Dated {
                    disposal,
                    is_sale: one.entry.kind == Kind::Sold,
                    chain: transaction.chain.clone(),
                    asset: one.asset,
                    hash: transaction.hash,
                    lacks_a_fee: transaction.lacks_its_fee()
                        || disposal.acquired_in.is_some_and(|at| all[at].0.lacks_its_fee()),
                    acquired_at: disposal.acquired_in.map(|at| all[at].0.time),
                    disposed_at: transaction.time,
                }));
            }
        }
        disposals.sort_by_key(|one| one.disposed_at);
        Ok(Year { disposals, trades_without_coin })
    }

    /// Where no action noted it, by the index's swaps.
    async fn price_coin(&self, chain: &Chain, transactions: &mut [Transaction]) -> Result<(), Refusal> {
        let unpriced = transactions.iter().filter(|one| one.coin_price.is_none());
        let hours = Vec::from_iter(BTreeSet::from_iter(unpriced.map(|one| hour_of(one.time))));
        let prices = candles::coin_prices(&self.pool, chain.key(), chain.info.wrapped_native, &hours).await?;
        // A leg's own value, where it has one, is of its moment and not of its hour.
        let is_coin =
            |asset: Asset| asset.contract().is_none_or(|contract| contract == chain.info.wrapped_native);
        for one in transactions.iter_mut().filter(|one| one.coin_price.is_none()) {
            let own = one
                .legs
                .iter()
                .filter(|leg| is_coin(leg.asset))
                .find_map(|leg| Price::one_dollar().implied(leg.value?.0.into(), 6, leg.amount, 18));
            one.coin_price = own.or_else(|| prices.get(&hour_of(one.time)).cloned());
        }
        Ok(())
    }

    fn classify(
        &self,
        chain: &Chain,
        verified: &[Verified],
        asset: Asset,
        amount: Amount,
        coin_price: Option<&Price>,
    ) -> (Stock, Option<Usd>) {
        let Some(contract) = asset.contract().filter(|contract| *contract != chain.info.wrapped_native)
        else {
            return (
                Stock::Coin(chain.info.native.symbol.clone()),
                coin_price.map(|price| price.value_of(amount, 18)),
            );
        };
        let is_a_coin = |token: &Token| {
            token.decimals == 18
                && self.chains.iter().any(|any| {
                    [&*token.symbol, token.symbol.trim_start_matches('W')].contains(&&*any.info.native.symbol)
                })
        };
        match (verified.iter().map(|known| &known.token).find(|token| token.asset == asset), asset.token_id())
        {
            (_, Some(id)) => (Stock::Item(chain.key().clone(), contract, id), None),
            (Some(token), _) if chain.info.is_stablecoin(contract) => {
                (Stock::Dollars, Some(Price::one_dollar().value_of(amount, token.decimals)))
            }
            (Some(token), _) if is_a_coin(token) => {
                (Stock::Coin(token.symbol.trim_start_matches('W').to_owned()), None)
            }
            _ => (Stock::Token(chain.key().clone(), contract), None),
        }
    }

    /// What the wallets have now of those stocks, items apart.
    async fn held_of<T>(
        &self,
        (chain, wallets): &Place<'_>,
        stocks: &BTreeMap<Stock, T>,
    ) -> Result<BTreeMap<Stock, Amount>, Refusal> {
        let verified = self.verified_tokens(chain).await?;
        let stock = |asset| self.classify(chain, &verified, asset, Amount::ZERO, None).0;
        let tokens = stocks.keys().filter_map(|stock| match stock {
            Stock::Token(key, contract) if key == chain.key() => Some(Asset::Erc20 { contract: *contract }),
            _ => None,
        });
        let coins = verified
            .iter()
            .map(|known| known.token.asset)
            .filter(|asset| matches!(stock(*asset), coin @ Stock::Coin(_) if stocks.contains_key(&coin)));
        let wanted = Vec::from_iter(
            tokens.chain(coins).flat_map(|asset| wallets.iter().map(move |holder| (*holder, asset))),
        );
        let mut held = BTreeMap::<Stock, Amount>::new();
        if wanted.is_empty() {
            return Ok(held);
        }
        let probes = Vec::from_iter(wanted.iter().map(|&(holder, asset)| Probe::Balance { holder, asset }));
        for ((_, asset), amount) in
            wanted.iter().zip(chain.unless_silent(chain.probe_untrusted(&probes)).await?)
        {
            let total = held.entry(stock(*asset)).or_default();
            *total = total.saturating_add(amount.unwrap_or_default());
        }
        Ok(held)
    }
}
