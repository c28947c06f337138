//! Whom a transfer is for.

mod book;

use std::{fmt, str::FromStr};

pub use book::ChainId;

use crate::{
    address::Address,
    refusal::{ErrorCode, Refusal},
    text::quoted,
    text_form::{json_text, sql_text},
    x::Handle,
};

/// A name in the address book. ASCII only, so that no alias can look like another; letter case and the
/// choice of space, hyphen or underscore do not matter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alias(String);

impl Alias {
    pub const MOST_PER_BOOK: usize = 500;

    /// People say "my savings account" for the alias "savings".
    pub fn without_noun(&self) -> Option<Self> {
        ["-account", "-address", "-wallet"]
            .iter()
            .find_map(|noun| self.0.strip_suffix(noun))
            .map(|stem| Self(stem.to_owned()))
    }
}

impl FromStr for Alias {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let words: Vec<&str> = text
            .split(|c: char| c.is_whitespace() || c == '-' || c == '_')
            .filter(|word| !word.is_empty())
            .collect();
        let alias = words.join("-").to_ascii_lowercase();
        let well_formed = alias.len() <= 40
            && alias.starts_with(|c: char| c.is_ascii_lowercase())
            && alias.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-');
        if !well_formed {
            return Err(ErrorCode::InvalidInput.because(format!(
                "{} cannot be an alias. An alias is up to 40 letters (a to z), digits and hyphens, and starts with a letter.",
                quoted(text)
            )));
        }
        Ok(Self(alias))
    }
}

impl fmt::Display for Alias {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

json_text!(Alias);
sql_text!(Alias);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Recipient {
    Address(Address),
    Alias(Alias),
    X(Handle),
}

impl FromStr for Recipient {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        if Address::is_attempted(text) {
            return text.parse().map(Self::Address);
        }
        if text.trim().starts_with('@') {
            return text.parse().map(Self::X);
        }
        text.parse().map(Self::Alias).map_err(|_| {
            ErrorCode::InvalidInput.because(format!(
                "{} is neither an address nor an alias. Give a 0x address, a name from get_address_book, or an @handle.",
                quoted(text)
            ))
        })
    }
}

impl fmt::Display for Recipient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Address(address) => address.fmt(f),
            Self::Alias(alias) => alias.fmt(f),
            Self::X(handle) => handle.fmt(f),
        }
    }
}

json_text!(Recipient);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alias_has_one_spelling() {
        for text in ["cold-wallet", " Cold  Wallet ", "COLD_WALLET", "cold\u{a0}wallet"] {
            assert_eq!(text.parse::<Alias>().unwrap().to_string(), "cold-wallet");
        }
    }

    #[test]
    fn look_alikes_and_other_kinds_of_name_are_refused() {
        for text in
            ["s\u{430}vings", "sav\u{200b}ings", "savings.eth", "@s\u{430}vings", "0xsavings", "", "5"]
        {
            assert!(text.parse::<Recipient>().is_err(), "{text}");
        }
    }
}
