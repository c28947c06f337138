//! Prices in the stablecoin, and what they are worth in the native coin.

use std::fmt;

use alloy_primitives::U256;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{COIN_DECIMALS, Side};
use crate::{
    amount::Amount,
    asset::{Asset, ChainKey, Token},
    usd::Price,
};

/// A price in the currency that it is paid in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct StatedPrice {
    /// In display units.
    pub amount: String,
    pub currency: String,
}

impl StatedPrice {
    pub fn of(currency: &Token, amount: Amount) -> Self {
        Self { amount: currency.display(amount), currency: currency.symbol.clone() }
    }
}

impl fmt::Display for StatedPrice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.amount, self.currency)
    }
}

/// What a chain's NFTs are priced in: its native coin, or a token with as many decimals.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unit {
    pub asset: Asset,
    pub symbol: String,
}

impl Default for Unit {
    fn default() -> Self {
        Self { asset: Asset::Native, symbol: "ETH".to_owned() }
    }
}

impl Unit {
    pub fn token(&self, chain: &ChainKey) -> Token {
        let (symbol, name) = (self.symbol.clone(), self.symbol.clone());
        Token {
            chain: chain.clone(),
            asset: self.asset,
            symbol,
            name,
            decimals: COIN_DECIMALS,
            verified: true,
            multiplier: None,
        }
    }
}

/// Stablecoins for one of the native coin, with 18 decimals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate(pub Amount);

fn ten_to(power: u8) -> Amount {
    Amount(U256::from(10).saturating_pow(U256::from(power)))
}

impl Rate {
    pub fn between(coin: &Price, stablecoin: &Price) -> Option<Self> {
        coin.exchanged(Amount::ONE, 0, stablecoin, COIN_DECIMALS).ok().map(Self)
    }

    /// Rounded down, as `nft_in_coin` does in the database.
    pub fn in_coin(self, stablecoins: Amount, decimals: u8) -> Amount {
        stablecoins.scaled(ten_to(2 * COIN_DECIMALS), self.0.saturating_mul(ten_to(decimals)))
    }

    /// In whole cents, so that a listing never asks less than `coins` and an offer never bids more.
    pub fn in_stablecoin(self, coins: Amount, decimals: u8, side: Side) -> Amount {
        let places = decimals.min(2);
        let (exact, cent) = (coins.saturating_mul(self.0).0, ten_to(2 * COIN_DECIMALS - places).0);
        let cents = if side == Side::Listing { exact.div_ceil(cent) } else { exact / cent };
        Amount(cents).saturating_mul(ten_to(decimals - places))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rate(feed: u128) -> Rate {
        Rate::between(&Price::from_feed(feed.into(), 8).unwrap(), &Price::one_dollar()).unwrap()
    }

    #[test]
    fn a_round_price_stays_round_in_either_currency() {
        let (rate, coins) = (rate(300_000_000_000), ten_to(16));
        for decimals in [0, 6, 18] {
            let thirty = ten_to(decimals).times(30);
            assert_eq!(rate.in_coin(thirty, decimals), coins);
            assert_eq!(
                [Side::Listing, Side::Offer].map(|side| rate.in_stablecoin(coins, decimals, side)),
                [thirty; 2]
            );
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_converted_price_is_within_a_cent_and_never_against_its_maker(
            feed in 1..10u128.pow(14),
            coins in 1..10u128.pow(22),
        ) {
            let (rate, coins) = (rate(feed), Amount::from(coins));
            let [asked, bid] = [Side::Listing, Side::Offer].map(|side| rate.in_stablecoin(coins, 6, side));
            prop_assert!(rate.in_coin(bid, 6) <= coins && coins <= rate.in_coin(asked, 6));
            prop_assert!(asked.saturating_sub(bid) <= 10_000.into());
        }
    }
}
