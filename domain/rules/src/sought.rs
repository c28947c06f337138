//! What an operator has typed to find actions or entries of the audit trail.

use std::str::FromStr;

use crate::{
    address::{Address, Hash},
    ids::{ActionId, ConnectionId, CustomerId, ReportId, RequestId, RunId},
    refusal::Refusal,
    screening::Screened,
    text::clean,
};

/// As long as a site or a client's id may be.
const MAX_CHARS: usize = 2_048;
const HASH_CHARS: usize = 66;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sought {
    Anything,
    /// The changes of every operator, in the console and at the command line.
    Operators,
    /// The changes of one admin, without what they did as a customer.
    Admin(Address),
    Address(Address),
    Transaction(Hash),
    Customer(CustomerId),
    Connection(ConnectionId),
    Action(ActionId),
    Run(RunId),
    Request(RequestId),
    /// A flag, a site, a list, a client, a league name or any other id.
    Name(String),
}

impl FromStr for Sought {
    type Err = Refusal;

    fn from_str(typed: &str) -> Result<Self, Refusal> {
        let text = clean(typed, MAX_CHARS);
        let lower = text.to_lowercase();
        // Sites such as 0xdrainer.example begin like addresses.
        let is_hex = |word: &str| Address::is_attempted(word) && word.chars().all(char::is_alphanumeric);
        let prefix = lower.split_once('_').filter(|(_, id)| id.chars().all(|c| c.is_ascii_hexdigit()));
        Ok(match (lower.as_str(), text.split_once(' '), prefix.map(|(prefix, _)| prefix)) {
            ("", ..) => Self::Anything,
            ("operator" | "operators", ..) => Self::Operators,
            (_, Some((_, wallet)), _) if lower.starts_with("operator ") && is_hex(wallet) => {
                Self::Admin(wallet.parse()?)
            }
            _ if is_hex(&text) && text.len() == HASH_CHARS => Self::Transaction(text.parse()?),
            _ if is_hex(&text) => Self::Address(text.parse()?),
            (.., Some("cus")) => Self::Customer(text.parse()?),
            (.., Some("conn")) => Self::Connection(text.parse()?),
            (.., Some("act")) => Self::Action(text.parse()?),
            (.., Some("run")) => Self::Run(text.parse()?),
            (.., Some("req")) => Self::Request(text.parse()?),
            (.., Some("report")) => Self::Name(text.parse::<ReportId>()?.to_string()),
            _ => Self::Name(text),
        })
    }
}

impl Sought {
    /// The ways in which an entry of the audit trail may have written it down.
    pub fn spellings(&self) -> Vec<String> {
        match self {
            Self::Address(address) => vec![address.to_string()],
            Self::Customer(id) => vec![id.to_string()],
            Self::Connection(id) => vec![id.to_string()],
            Self::Name(name) => {
                let site = name.parse::<Screened>().ok().map(|site| site.to_string());
                [name.clone()].into_iter().chain(site).collect()
            }
            _ => Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WALLET: &str = "0x52908400098527886e0f7030069857d2e4169ee7";

    fn read(text: &str) -> Sought {
        text.parse().unwrap()
    }

    #[test]
    fn it_tells_ids_and_addresses_from_names_that_begin_like_them() {
        let (id, wallet) = (uuid::Uuid::from_u128(0xab), WALLET.parse().unwrap());
        assert_eq!(read(&format!(" REQ_{} ", id.simple())), Sought::Request(RequestId(id)));
        assert_eq!(read(WALLET), Sought::Address(wallet));
        assert_eq!(read(&format!("Operator  {WALLET}")), Sought::Admin(wallet));
        for name in ["0xdrainer.example", "run_with_it", "SAFE_MODE", "Operator of the year"] {
            assert_eq!(read(name), Sought::Name(name.to_owned()));
        }
        assert!(read("https://www.Claim.example/").spellings().contains(&"claim.example".to_owned()));
    }

    #[test]
    fn part_of_an_id_is_refused_since_it_would_find_nothing() {
        for part in ["act_01a2", "report_01a2", "conn_", &WALLET[..20]] {
            assert!(part.parse::<Sought>().is_err(), "{part}");
        }
    }
}
