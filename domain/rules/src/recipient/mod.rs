//! Whom a transfer is for.

mod alias;
mod book;

use std::{fmt, str::FromStr};

pub use alias::Alias;
pub use book::{Book, ChainId, Contact};

use crate::{
    address::Address,
    refusal::{ErrorCode, Refusal},
    text::quoted,
    text_form::json_text,
    x::Handle,
};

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
    fn look_alikes_and_other_kinds_of_name_are_refused() {
        for text in [
            "s\u{430}vings",
            "sav\u{200b}ings",
            "2k",
            "=cmd",
            "<b>",
            "a\u{3164}",
            "eth:0x1111111111111111111111111111111111111111",
            "@s\u{430}vings",
            "0xsavings",
            "",
            "5",
        ] {
            assert!(text.parse::<Recipient>().is_err(), "{text}");
        }
    }
}
