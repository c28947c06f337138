//! What an address book may hold, and whom a name in it means.

use std::{collections::HashMap, fmt, str::FromStr};

use alloy_chains::NamedChain;
use serde::{Deserialize, Serialize};

use super::Alias;
use crate::{
    address::Address,
    number::Number,
    refusal::{ErrorCode, Refusal},
    text::quoted,
};

const MOST_CONTACTS: usize = 500;
/// The pages read it as a JavaScript number.
const HIGHEST_CHAIN_ID: i64 = (1 << 53) - 1;

/// The EIP-155 id of any chain, whether this server has it or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema, sqlx::Type)]
#[sqlx(transparent)]
pub struct ChainId(i64);

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Contact {
    pub alias: Alias,
    pub address: Address,
    /// The one chain on which the address is good. `None` for any.
    pub chain_id: Option<ChainId>,
}

#[derive(Default)]
pub struct Book {
    by_appearance: HashMap<String, Vec<Contact>>,
    size: usize,
}

impl ChainId {
    pub fn new(id: u64) -> Option<Self> {
        i64::try_from(id).ok().filter(|id| (1..=HIGHEST_CHAIN_ID).contains(id)).map(Self)
    }

    pub fn is(self, chain_id: u64) -> bool {
        Self::new(chain_id) == Some(self)
    }
}

impl FromStr for ChainId {
    type Err = Refusal;

    /// Takes `8453`, `8,453`, `0x2105`, `eip155:8453` and `base`.
    fn from_str(written: &str) -> Result<Self, Refusal> {
        let lower = written.trim().to_lowercase();
        let text = lower.strip_prefix("eip155:").unwrap_or(&lower);
        let id = match text.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok(),
            None if text.ends_with(|last: char| last.is_ascii_digit())
                && let Ok(number) = text.parse::<Number>() =>
            {
                // "8.000" is eight thousand in much of the world.
                number.to_string().parse().ok().filter(|_| !text.ends_with(".000"))
            }
            None if matches!(text, "eth" | "ethereum" | "ethereum mainnet") => {
                Some(NamedChain::Mainnet as u64)
            }
            None => text.replace(' ', "-").parse::<NamedChain>().ok().map(|chain| chain as u64),
        };
        id.and_then(Self::new).ok_or_else(|| {
            ErrorCode::InvalidInput.because(format!(
                "{} is not a chain that this server can tell. Give one chain's id, such as 1, or nothing for any chain.",
                quoted(written)
            ))
        })
    }
}

impl fmt::Display for ChainId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromIterator<Contact> for Book {
    fn from_iter<Contacts: IntoIterator<Item = Contact>>(contacts: Contacts) -> Self {
        let mut book = Self::default();
        contacts.into_iter().for_each(|contact| book.insert(contact));
        book
    }
}

impl Book {
    /// False if the book has it already.
    pub fn admit(&mut self, new: &Contact) -> Result<bool, Refusal> {
        let refuse = |why: String| Err(ErrorCode::InvalidInput.because(why).at("alias"));
        let (alias, alike) = (&new.alias, self.alike(&new.alias));
        let shares_a_chain =
            |old: &Contact| old.chain_id.zip(new.chain_id).is_none_or(|(one, other)| one == other);
        if alike.contains(new) {
            return Ok(false);
        }
        if new.address == Address::ZERO {
            return Err(ErrorCode::InvalidInput
                .because("What is sent to the zero address is lost.")
                .at("address"));
        }
        match alike
            .iter()
            .find(|old| old.address != new.address && (old.alias != *alias || shares_a_chain(old)))
        {
            Some(old) if old.alias == *alias => refuse(format!(
                "\"{alias}\" already stands for another address. To change it, remove it first."
            )),
            Some(old) => refuse(format!(
                "\"{alias}\" could be taken for \"{}\", which stands for another address. Choose another name.",
                old.alias
            )),
            None if self.size >= MOST_CONTACTS => {
                refuse(format!("The address book holds at most {MOST_CONTACTS} names."))
            }
            None => {
                self.insert(new.clone());
                Ok(true)
            }
        }
    }

    /// A name that the book has only for other chains is still found if it has one address. Policy then asks the owner.
    pub fn find(&self, alias: &Alias, chain_id: u64) -> Result<&Contact, Refusal> {
        let named = |alias: &Alias| -> Vec<&Contact> {
            self.alike(alias).iter().filter(|contact| contact.alias == *alias).collect()
        };
        let found = match (named(alias), alias.without_noun()) {
            (exact, Some(stem)) if exact.is_empty() => named(&stem),
            (exact, _) => exact,
        };
        let here = found.iter().find(|contact| contact.chain_id.is_none_or(|own| own.is(chain_id)));
        let only = found.first().filter(|first| found.iter().all(|other| other.address == first.address));
        here.or(only).copied().ok_or_else(|| match (found.is_empty(), self.alike(alias).first()) {
            (false, _) => ErrorCode::NeedsClarification.because(format!(
                "The address book has \"{alias}\" only on other chains, with different addresses. Ask the person for the chain or the address."
            )),
            (true, Some(alike)) => ErrorCode::NeedsClarification.because(format!(
                "The address book has no alias \"{alias}\". Ask the person whether they mean \"{}\".",
                alike.alias
            )),
            (true, None) => ErrorCode::NeedsClarification
                .because(format!("The address book has no alias \"{alias}\". Ask the person for the address.")),
        })
    }

    /// Whether it has that name, or one that could be taken for it.
    pub fn has_one_like(&self, alias: &Alias) -> bool {
        [Some(alias.clone()), alias.without_noun()]
            .iter()
            .flatten()
            .any(|alias| !self.alike(alias).is_empty())
    }

    fn alike(&self, alias: &Alias) -> &[Contact] {
        self.by_appearance.get(&alias.appearance()).map_or(&[], Vec::as_slice)
    }

    fn insert(&mut self, contact: Contact) {
        self.by_appearance.entry(contact.alias.appearance()).or_default().push(contact);
        self.size += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contact(alias: &str, address: u8, chain_id: u64) -> Contact {
        let address = Address(alloy_primitives::Address::repeat_byte(address));
        Contact { alias: alias.parse().unwrap(), address, chain_id: ChainId::new(chain_id) }
    }

    #[test]
    fn a_name_that_looks_like_another_cannot_stand_for_another_address() {
        for (real, imitation) in
            [("José", "Jose"), ("copa", "сора"), ("alice.eth", "a1ice.eth"), ("bob", "b0b"), ("mom", "rnom")]
        {
            let mut book = Book::from_iter([contact(real, 1, 0)]);
            assert!(
                book.admit(&contact(imitation, 2, 0)).unwrap_err().message.contains("could be taken for"),
                "{real}"
            );
            assert!(
                book.find(&imitation.parse().unwrap(), 1).unwrap_err().message.contains("whether they mean")
            );
        }
    }

    #[test]
    fn a_name_has_one_address_on_each_chain() {
        let mut book = Book::default();
        let admitted = [(1, 1), (2, 56), (1, 1), (3, 56), (3, 0), (1, 10)]
            .map(|(address, chain_id)| book.admit(&contact("payroll", address, chain_id)).ok());
        assert_eq!(admitted, [Some(true), Some(true), Some(false), None, None, Some(true)]);
        let found = |chain_id| book.find(&"Payroll wallet".parse().unwrap(), chain_id).ok().cloned();
        assert_eq!(
            [found(1), found(56), found(137)],
            [Some(contact("payroll", 1, 1)), Some(contact("payroll", 2, 56)), None]
        );
    }

    #[test]
    fn a_chain_is_read_as_files_write_it_and_never_guessed() {
        for text in ["8453", " 8,453 ", "8453.0", "0x2105", "EIP155:8453", "Base"] {
            assert_eq!(text.parse().ok(), ChainId::new(8_453), "{text}");
        }
        for text in ["0", "8.453", "8.000", "1;10", "2k", "1.12E+07", "Tron", "99999999999999999999"] {
            assert!(text.parse::<ChainId>().is_err(), "{text}");
        }
    }
}
