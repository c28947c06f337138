//! Whom a transfer is for.

mod alias;
mod book;
mod link;

use std::{fmt, str::FromStr};

pub use alias::Alias;
pub use book::{Book, ChainId, Contact};
pub use link::{ChainClaim, Link, Payment};

use unicode_normalization::UnicodeNormalization;

use crate::{
    address::Address,
    refusal::{ErrorCode, Refusal},
    text::quoted,
    text_form::json_text,
    x::Handle,
};

/// The most that DNS allows, and so ENS.
const MOST_NAME_BYTES: usize = 253;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Recipient {
    Address(Address),
    Alias(Alias),
    X(Handle),
    /// It has a dot. It is an alias if the address book has it, and otherwise an ENS name.
    Name(Name),
    /// An ENS name, with the address that it had when the request was accepted.
    Resolved(Name, Address),
    Link(Link),
}

/// As it was typed, but for the case of ASCII letters. An alias's spelling would turn one ENS name into another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name(String);

impl Name {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Name {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let name = text.trim().trim_end_matches('.').to_ascii_lowercase();
        // Such a name is registered to catch a payment that was meant for the address.
        let has_address = name.split('.').any(|label| label.parse::<Address>().is_ok());
        let is_plain =
            !name.contains(|character: char| character.is_control() || "@:/<>=".contains(character));
        let has_dot = name.nfkc().any(|character| character == '.');
        match has_dot
            && is_plain
            && !has_address
            && name.len() <= MOST_NAME_BYTES
            && name.contains(char::is_alphabetic)
        {
            true => Ok(Self(name)),
            false => Err(neither(text)),
        }
    }
}

fn neither(text: &str) -> Refusal {
    ErrorCode::InvalidInput.because(format!(
        "{} is neither an address nor an alias. Give a 0x address, a name from get_address_book, an ENS name or an @handle.",
        quoted(text)
    ))
}

impl FromStr for Recipient {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        if Link::is_attempted(text) {
            return text.parse().map(Self::Link);
        }
        if let Some((name, address)) = text.trim().strip_suffix(')').and_then(|rest| rest.rsplit_once(" ("))
            && Address::is_attempted(address)
        {
            return Ok(Self::Resolved(name.parse()?, address.parse()?));
        }
        if let Ok(name) = text.parse() {
            return Ok(Self::Name(name));
        }
        if Address::is_attempted(text) {
            return text.parse().map(Self::Address);
        }
        if text.trim().starts_with('@') {
            return text.parse().map(Self::X);
        }
        text.parse().map(Self::Alias).map_err(|_| neither(text))
    }
}

impl fmt::Display for Recipient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Address(address) => address.fmt(f),
            Self::Alias(alias) => alias.fmt(f),
            Self::X(handle) => handle.fmt(f),
            Self::Name(name) => f.write_str(&name.0),
            Self::Resolved(name, address) => write!(f, "{} ({address})", name.0),
            Self::Link(link) => link.fmt(f),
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
            "0x1111111111111111111111111111111111111111.eth",
            "@s\u{430}vings",
            "0xsavings",
            "",
            "5",
        ] {
            assert!(text.parse::<Recipient>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_name_is_stored_as_it_was_typed_and_never_as_the_alias_that_it_would_spell() {
        for (typed, stored) in [
            (" Alice.ETH. ", "alice.eth"),
            ("my_name.eth", "my_name.eth"),
            ("0xABC.eth", "0xabc.eth"),
            ("a\u{ff0e}eth", "a\u{ff0e}eth"),
        ] {
            let read: Recipient = typed.parse().unwrap();
            assert!(matches!(&read, Recipient::Name(name) if name.as_str() == stored), "{read:?}");
            assert_eq!(read.to_string().parse(), Ok(read));
        }
        let resolved = Recipient::Resolved("alice.eth".parse().unwrap(), Address::DEAD);
        assert_eq!(resolved.to_string().parse(), Ok(resolved));
    }
}
