//! Chains, assets and the ways that callers name them.

use std::{fmt, str::FromStr};

use alloy_primitives::{U256, U512};
use serde::{Deserialize, Serialize};

use crate::{
    address::Address,
    amount::{Amount, AskedAmount},
    nft::TokenId,
    number::Number,
    number::in_thousands,
    refusal::{Candidate, ErrorCode, Refusal},
    text::{clean, quoted},
    text_form::{json_text, sql_text},
    usd::Price,
};

/// A chain's name in the address book, such as `robinhood`. The numeric id differs in the sandbox.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChainKey(String);

impl ChainKey {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for ChainKey {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        if text.is_empty() || !text.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit()) {
            return Err(ErrorCode::InvalidInput.because("A chain's key is lower-case letters and digits."));
        }
        Ok(Self(text.to_owned()))
    }
}

impl fmt::Display for ChainKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

json_text!(ChainKey);
sql_text!(ChainKey);

/// Something a wallet can hold on one chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Asset {
    Native,
    Erc20 {
        contract: Address,
    },
    Erc721 {
        contract: Address,
        token_id: U256,
    },
    Erc1155 {
        contract: Address,
        token_id: U256,
    },
    /// Whichever items of a collection, as a mint or a collection offer gets.
    AnyItem {
        contract: Address,
    },
}

impl Asset {
    pub fn contract(self) -> Option<Address> {
        match self {
            Self::Native => None,
            Self::Erc20 { contract }
            | Self::Erc721 { contract, .. }
            | Self::Erc1155 { contract, .. }
            | Self::AnyItem { contract } => Some(contract),
        }
    }

    pub fn is_nft(self) -> bool {
        !matches!(self, Self::Native | Self::Erc20 { .. })
    }

    pub fn token_id(self) -> Option<TokenId> {
        match self {
            Self::Erc721 { token_id, .. } | Self::Erc1155 { token_id, .. } => Some(TokenId(token_id)),
            _ => None,
        }
    }

    /// Whether `other` is this, or one of these.
    pub fn covers(self, other: Self) -> bool {
        self == other
            || (matches!(self, Self::AnyItem { .. }) && other.is_nft() && self.contract() == other.contract())
    }
}

/// An asset with what is needed to show it. The symbol and name are already cleaned.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Token {
    pub chain: ChainKey,
    pub asset: Asset,
    pub symbol: String,
    pub name: String,
    pub decimals: u8,
    pub verified: bool,
    /// Set for a stock token (ERC-8056), whose amounts people give and read in shares.
    pub multiplier: Option<Multiplier>,
}

/// How many shares one whole token is, with 18 decimals. Splits and dividends change it, and never a raw balance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Multiplier(Amount);

impl Multiplier {
    const ONE: u64 = 1_000_000_000_000_000_000;

    /// Within a billion times of one. A contract that answers every call does not pass for a stock.
    pub fn new(raw: Amount) -> Option<Self> {
        (Amount::from(10u128.pow(9))..=Amount::from(10u128.pow(27))).contains(&raw).then_some(Self(raw))
    }
}

impl fmt::Display for Multiplier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.display(18))
    }
}

impl Token {
    /// Its amounts are shown in its smallest units.
    pub fn unknown(chain: &ChainKey, asset: Asset) -> Self {
        let (symbol, name) = ("?".to_owned(), "?".to_owned());
        Self { chain: chain.clone(), asset, symbol, name, decimals: 0, verified: false, multiplier: None }
    }

    /// The raw amount for a number in display units. Shares are rounded up to the next raw unit, and shown rounded
    /// down, so a balance as shown can always be spent and what was asked for is never shown short.
    pub fn amount(&self, number: &Number) -> Result<Amount, Refusal> {
        let shown = Amount::exactly(number, self.decimals)?;
        let Some(Multiplier(multiplier)) = self.multiplier else { return Ok(shown) };
        let raw = (U512::from(shown.0) * U512::from(Multiplier::ONE)).div_ceil(U512::from(multiplier.0));
        Ok(Amount(raw.saturating_to()))
    }

    /// In display units.
    pub fn display(&self, raw: Amount) -> String {
        self.shown(raw).display(self.decimals)
    }

    fn shown(&self, raw: Amount) -> Amount {
        self.multiplier.map_or(raw, |Multiplier(by)| raw.scaled(by, Amount::ONE.times(Multiplier::ONE)))
    }

    /// Of one display unit, given that of one whole token, which is what feeds and pools give.
    pub fn unit_price(&self, price: &Price) -> Price {
        let per_share = self.multiplier.and_then(|Multiplier(by)| price.implied(Amount::ONE, 0, by, 18));
        per_share.unwrap_or_else(|| price.clone())
    }

    /// The other way: of one whole token, given the dollars for one display unit.
    pub fn whole_price(&self, per_unit: &Number) -> Price {
        let price = Price::of(per_unit);
        self.multiplier.map_or_else(|| price.clone(), |Multiplier(by)| price.times(&by.to_decimal(18)))
    }

    /// As a tool's input names it.
    pub fn name_for_tools(&self) -> String {
        self.asset.contract().map_or_else(|| self.symbol.clone(), |contract| contract.to_string())
    }

    /// A number in display units, in words.
    pub fn describe_units(&self, number: impl fmt::Display) -> String {
        counted(&number.to_string(), self.multiplier.is_some(), &self.label())
    }

    pub fn label(&self) -> String {
        label(&self.symbol, self.asset.contract(), self.verified)
    }

    /// The caller's amount of this token, in words.
    pub fn describe_asked(&self, asked: &AskedAmount) -> String {
        match asked {
            AskedAmount::Units(_) => self.describe_units(asked),
            AskedAmount::Dollars(dollars) => format!("${} of {}", dollars.grouped(), self.label()),
            AskedAmount::Percent(_) | AskedAmount::All => format!("{asked} of the wallet's {}", self.label()),
        }
    }

    pub fn describe(&self, amount: Amount) -> String {
        self.describe_units(self.shown(amount).display_briefly(self.decimals))
    }

    pub fn candidate(&self) -> Candidate {
        Candidate {
            chain: self.chain.clone(),
            address: self.asset.contract(),
            symbol: self.symbol.clone(),
            name: self.name.clone(),
            verified: self.verified,
        }
    }
}

pub(crate) fn counted(number: &str, in_shares: bool, label: &str) -> String {
    let number = in_thousands(number);
    match (in_shares, &*number) {
        (false, _) => format!("{number} {label}"),
        (true, "1") => format!("1 share of {label}"),
        (true, _) => format!("{number} shares of {label}"),
    }
}

/// How a token stands in a sentence. Anyone can pick any symbol, so an unverified one is quoted and followed
/// by its address.
pub(crate) fn label(symbol: &str, contract: Option<Address>, verified: bool) -> String {
    match contract {
        Some(contract) if !verified => format!("{} ({})", quoted(symbol), contract.abbreviated()),
        _ => symbol.to_owned(),
    }
}

/// A token as the caller names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TokenName {
    Address(Address),
    /// In upper case.
    Symbol(String),
}

impl FromStr for TokenName {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        if Address::is_attempted(text) {
            return text.parse().map(Self::Address);
        }
        let symbol = text.trim().strip_prefix('$').unwrap_or(text.trim());
        if symbol.is_empty() || clean(symbol, 32) != symbol {
            return Err(
                ErrorCode::InvalidInput.because("Give a token's symbol, such as USDG, or its address.")
            );
        }
        Ok(Self::Symbol(symbol.to_ascii_uppercase()))
    }
}

impl fmt::Display for TokenName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Address(address) => address.fmt(f),
            Self::Symbol(symbol) => f.write_str(symbol),
        }
    }
}

json_text!(TokenName);

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn stock(multiplier: u128) -> Token {
        let (symbol, name, multiplier) =
            ("AAPL".to_owned(), String::new(), Multiplier::new(multiplier.into()));
        Token {
            chain: "robinhood".parse().unwrap(),
            asset: Asset::Native,
            symbol,
            name,
            decimals: 18,
            verified: true,
            multiplier,
        }
    }

    #[test]
    fn a_share_of_a_token_that_split_four_ways_is_a_quarter_of_it() {
        let token = stock(4 * 10u128.pow(18));
        let raw = token.amount(&"1".parse().unwrap()).unwrap();
        assert_eq!((raw.display(18), token.describe(raw)), ("0.25".to_owned(), "1 share of AAPL".to_owned()));
        assert_eq!(token.unit_price(&Price::from_feed(800.into(), 0).unwrap()).to_string(), "200");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_balance_as_shown_can_be_spent_and_shows_the_same(raw in 10_000..u128::MAX >> 20, multiplier in 10u128.pow(15)..10u128.pow(21)) {
            let (token, balance) = (stock(multiplier), Amount::from(raw));
            let spent = token.amount(&token.display(balance).parse().unwrap()).unwrap();
            prop_assert!(spent <= balance);
            prop_assert_eq!(token.display(spent), token.display(balance));
        }
    }
}
