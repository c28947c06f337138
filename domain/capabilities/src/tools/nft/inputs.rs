//! The fields that NFT tools share.

use std::collections::BTreeSet;

use countersign_market::nfts::{Naming, Reach};
use countersign_providers::Chain;
use countersign_rules::{
    address::Address,
    amount::Amount,
    nft::{COIN_DECIMALS, TokenId, coins},
    number::Number,
    refusal::{ErrorCode, Refusal},
    text::quoted,
};
use countersign_store::nfts::collections::Known;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Call, views::nft::in_words};

const MAX_NAME_CHARS: usize = 240;

/// An amount of the market's unit. Only a ceiling on what may be free can be nothing.
#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(description = "")]
pub struct Eth<const MAY_BE_ZERO: bool = false>(pub Amount);

impl<const MAY_BE_ZERO: bool> TryFrom<String> for Eth<MAY_BE_ZERO> {
    type Error = Refusal;

    fn try_from(text: String) -> Result<Self, Refusal> {
        let text = text.trim().to_ascii_lowercase();
        let number = text.strip_suffix("weth").or(text.strip_suffix("eth")).unwrap_or(&text).trim();
        if MAY_BE_ZERO && number.contains('0') && number.trim_matches('0').trim_start_matches('.').is_empty()
        {
            return Ok(Self(Amount::ZERO));
        }
        let amount = Amount::exactly(&number.parse::<Number>()?, COIN_DECIMALS)?;
        match amount.is_unlimited() {
            true => Err(ErrorCode::InvalidInput.because("That is more ETH than there is.")),
            false => Ok(Self(amount)),
        }
    }
}

impl<const MAY_BE_ZERO: bool> From<Eth<MAY_BE_ZERO>> for String {
    fn from(eth: Eth<MAY_BE_ZERO>) -> Self {
        coins(eth.0)
    }
}

impl<const MAY_BE_ZERO: bool> Eth<MAY_BE_ZERO> {
    pub fn in_words(self, chain: &Chain) -> String {
        in_words(chain, self.0, None)
    }
}

/// What an order asks or bids: ETH, unless a symbol follows the number.
#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(description = "")]
pub enum OrderPrice {
    Eth(Eth),
    Named { number: Number, symbol: String },
}

impl TryFrom<String> for OrderPrice {
    type Error = Refusal;

    fn try_from(text: String) -> Result<Self, Refusal> {
        let text = text.trim();
        let number = text.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
        let symbol = text[number.len()..].to_ascii_uppercase();
        // One letter is a number's own, as in 2k.
        match symbol.len() <= 1 || symbol.ends_with("ETH") || number.is_empty() {
            true => Eth::try_from(text.to_owned()).map(Self::Eth),
            false => Ok(Self::Named { number: number.parse()?, symbol }),
        }
    }
}

impl From<OrderPrice> for String {
    fn from(price: OrderPrice) -> Self {
        match price {
            OrderPrice::Eth(eth) => eth.into(),
            OrderPrice::Named { number, symbol } => format!("{number} {symbol}"),
        }
    }
}

/// In order, so that the same items are the same request.
#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "Vec<TokenId>")]
#[schemars(description = "")]
pub struct TokenIds<const MOST: usize>(pub Vec<TokenId>);

impl<const MOST: usize> TryFrom<Vec<TokenId>> for TokenIds<MOST> {
    type Error = String;

    fn try_from(given: Vec<TokenId>) -> Result<Self, String> {
        let ids: BTreeSet<TokenId> = given.iter().copied().collect();
        match given.len() {
            count if count == 0 || count > MOST => Err(format!("Give 1 to {MOST} token ids.")),
            count if count > ids.len() => Err("Give each token id once.".to_owned()),
            _ => Ok(Self(ids.into_iter().collect())),
        }
    }
}

/// Text that names or seeks a collection, without the spaces around it and in lower case.
#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(description = "")]
pub struct Words(pub String);

impl TryFrom<String> for Words {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.trim() {
            text if text.chars().count() > MAX_NAME_CHARS => {
                Err(format!("Give at most {MAX_NAME_CHARS} characters."))
            }
            // An address's letter case is its checksum.
            text if Address::is_attempted(text) => Ok(Self(text.to_owned())),
            text => Ok(Self(text.to_lowercase())),
        }
    }
}

impl Words {
    pub async fn as_slug(&self, call: &Call<'_>, reach: Reach) -> Result<Known, Refusal> {
        call.chain.nft_venue()?;
        call.market().collection(call.chain, Naming::Slug(&self.0), reach).await
    }
}

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Named {
    /// Give this, contract_address or name.
    collection_slug: Option<Words>,
    contract_address: Option<Address>,
    name: Option<Words>,
}

impl Named {
    pub async fn in_index(&self, call: &Call<'_>) -> Result<Known, Refusal> {
        let naming = match self {
            Self { collection_slug: Some(slug), .. } => Naming::Slug(&slug.0),
            Self { contract_address: Some(contract), .. } => Naming::Contract(*contract),
            Self { name: Some(name), .. } => Naming::Name(&name.0),
            _ => {
                return Err(
                    ErrorCode::InvalidInput.because("Give collection_slug, contract_address or name.")
                );
            }
        };
        call.market().collection(call.chain, naming, Reach::Index).await
    }
}

pub async fn at_contract(call: &Call<'_>, contract: Address) -> Result<Known, Refusal> {
    call.market().collection(call.chain, Naming::Contract(contract), Reach::Outside).await
}

/// Where money moves, two names for the collection must agree.
pub async fn require_same(call: &Call<'_>, slug: &Words, contract: Address) -> Result<Known, Refusal> {
    let known = slug.as_slug(call, Reach::Outside).await?;
    if known.contract_address != contract {
        return Err(ErrorCode::NeedsClarification.because(format!(
            "The collection {} is at {}, and not at {contract}. Ask the person which they mean.",
            quoted(&slug.0),
            known.contract_address
        )));
    }
    Ok(known)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_orders_price_may_name_its_currency() {
        let read = |text: &str| OrderPrice::try_from(text.to_owned()).map(String::from).ok();
        for text in ["1500 USDG", " 1,500.00usdg ", "1.5k Usdg", "1500\u{a0}USDG"] {
            assert_eq!(read(text).as_deref(), Some("1500 USDG"), "{text}");
        }
        for text in ["1500", "1.5k", "1,500 ETH", "1500weth"] {
            assert_eq!(read(text).as_deref(), Some("1500"), "{text}");
        }
        for text in ["USDG", "0 USDG", "-5 USDG", "USDG 5", "$5", "5 €", ""] {
            assert_eq!(read(text), None, "{text}");
        }
    }

    #[test]
    fn a_price_is_read_as_people_write_it() {
        let read = |text: &str| Eth::<false>::try_from(text.to_owned()).map(String::from).ok();
        for text in ["0.015", " .0150 ", "0.015 ETH", "0.015weth"] {
            assert_eq!(read(text).as_deref(), Some("0.015"), "{text}");
        }
        for text in ["0", "-1", "$5", "eth", "0.0000000000000000001", "1 BNB", &"9".repeat(40)] {
            assert_eq!(read(text), None, "{text}");
        }
        let ceiling = |text: &str| Eth::<true>::try_from(text.to_owned()).map(String::from).ok();
        assert_eq!(
            [ceiling("0"), ceiling("0.00 ETH"), ceiling("10"), ceiling(".")],
            [Some("0".into()), Some("0".into()), Some("10".into()), None]
        );
    }
}
