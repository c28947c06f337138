//! NFTs: their ids, Seaport orders, metadata, rarity and snipes.

mod currency;
mod metadata;
mod omission;
mod order;
pub mod rarity;
mod snipe;
mod window;

use std::{fmt, str::FromStr};

use alloy_primitives::U256;
pub use currency::{Rate, StatedPrice, Unit};
pub use metadata::{Metadata, Traits};
pub use omission::Omission;
pub use order::{Draft, Fee, Item, Order, OrderState, Side, Terms, Word};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use snipe::{TraitCriteria, Trigger};
use ts_rs::TS;
pub use window::Window;

use crate::{
    address::Address,
    amount::Amount,
    asset::{Asset, label},
    refusal::{ErrorCode, Refusal},
    text::folded,
    text_form::{json_text, sql_text},
};

/// Of the native coin and its wrapper, in which prices are compared.
pub const COIN_DECIMALS: u8 = 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TokenId(pub U256);

impl FromStr for TokenId {
    type Err = Refusal;

    /// Takes `12`, `#12` and `0x0c`.
    fn from_str(text: &str) -> Result<Self, Refusal> {
        let text = text.trim().trim_start_matches('#').trim_start().to_ascii_lowercase();
        let (digits, radix) = text.strip_prefix("0x").map_or((&*text, 10), |digits| (digits, 16));
        let is_number = !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
        let id = U256::from_str_radix(digits, radix.into()).ok().filter(|_| is_number);
        id.map(Self)
            .ok_or_else(|| ErrorCode::InvalidInput.because("A token id is a whole number, such as 12."))
    }
}

impl fmt::Display for TokenId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

json_text!(TokenId);
sql_text!(TokenId);

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    TS,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Standard {
    Erc721,
    Erc1155,
}

sql_text!(Standard);

impl Standard {
    /// `None` for what is no one NFT.
    pub fn of(asset: Asset) -> Option<Self> {
        match asset {
            Asset::Erc721 { .. } => Some(Self::Erc721),
            Asset::Erc1155 { .. } => Some(Self::Erc1155),
            _ => None,
        }
    }
}

/// A collection as it is named to people. Its name is already cleaned.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS, sqlx::FromRow)]
pub struct Collection {
    pub slug: String,
    pub name: String,
    #[sqlx(rename = "contract")]
    pub contract_address: Address,
    pub standard: Standard,
    /// The operator vouches for it. Anyone can make a collection with any name.
    pub verified: bool,
}

impl Collection {
    pub fn item(&self, TokenId(token_id): TokenId) -> Asset {
        let contract = self.contract_address;
        match self.standard {
            Standard::Erc721 => Asset::Erc721 { contract, token_id },
            Standard::Erc1155 => Asset::Erc1155 { contract, token_id },
        }
    }

    pub fn any_item(&self) -> Asset {
        Asset::AnyItem { contract: self.contract_address }
    }

    pub fn label(&self) -> String {
        label(&self.name, Some(self.contract_address), self.verified)
    }

    pub fn label_items(&self, ids: &[TokenId]) -> String {
        match ids.len() {
            ..=5 => format!(
                "{} {}",
                self.label(),
                ids.iter().map(|id| format!("#{id}")).collect::<Vec<_>>().join(", ")
            ),
            count => format!("{count} items of {}", self.label()),
        }
    }
}

/// "Sandbox Cats" and "sandbox_cats" are both `sandbox-cats`.
pub fn slug(text: &str) -> String {
    let plain = folded(text);
    let words =
        plain.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-")
}

/// For a collection that nobody vouches for. It ends in a part of the address, so an imitation cannot take the plain name.
pub fn own_slug(name: &str, contract: Address) -> String {
    slug(&format!("{name} {}", &contract.to_string()[..10]))
}

/// In display units.
pub fn coins(amount: Amount) -> String {
    amount.display(COIN_DECIMALS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_id_is_read_as_people_write_it() {
        for text in ["12", " #12 ", "# 12", "0x0C", "012"] {
            assert_eq!(text.parse(), Ok(TokenId(U256::from(12))), "{text}");
        }
        for text in ["", "#", "0x", "-1", "1.5", "1_2", "1,200", "twelve", &"9".repeat(79)] {
            assert!(text.parse::<TokenId>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_strangers_slug_always_carries_its_address() {
        assert_eq!(slug(" Sándbox_CATS! "), "sandbox-cats");
        assert_eq!(own_slug("Sandbox Cats", Address::DEAD), "sandbox-cats-0x00000000");
        assert_eq!(own_slug("猫", Address::DEAD), "0x00000000");
    }
}
