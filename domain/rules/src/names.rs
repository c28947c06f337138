//! The plain names by which people call tokens, and the names that strangers imitate.

use unicode_security::skeleton;

use crate::{
    asset::{Asset, Token},
    text::folded,
};

/// In upper case. They mean the chain's stablecoin.
pub const DOLLARS: [&str; 8] =
    ["USD", "DOLLAR", "DOLLARS", "CASH", "STABLE", "STABLES", "STABLECOIN", "STABLECOINS"];
/// What a company's or a token's name may have after the part that people say.
const ENDINGS: [&str; 22] = [
    "inc",
    "incorporated",
    "corp",
    "corporation",
    "co",
    "company",
    "ltd",
    "plc",
    "group",
    "holdings",
    "platforms",
    "com",
    "class",
    "a",
    "b",
    "common",
    "stock",
    "shares",
    "token",
    "robinhood",
    "test",
    "sandbox",
];
/// A shorter name is one slip from too many honest ones.
const LEAST_IMITATED_LETTERS: usize = 7;

fn words(name: &str) -> Vec<String> {
    folded(name)
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// "Apple" is the name of "Apple Inc. • Robinhood Token", and not that of "Apple Hospitality".
pub fn is_called(token: &Token, said: &str) -> bool {
    let (name, said) = (words(&token.name), words(said));
    let is_ether = token.asset == Asset::Native && token.symbol == "ETH" && said == ["ethereum"];
    is_ether
        || (!said.is_empty()
            && name
                .strip_prefix(&said[..])
                .is_some_and(|rest| rest.iter().all(|word| ENDINGS.contains(&&**word))))
}

/// The one of `known`, which are in lower case, that a part of the host is one slip from, or looks the same as.
pub fn imitated_by<'a>(host: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let looks = |text: &str| skeleton(text).collect::<String>().to_lowercase();
    let imitates = |name: &str, part: &str| {
        let is_near = strsim::osa_distance(part, name) == 1 && part.strip_suffix('s') != Some(name);
        part != name && (is_near || looks(part) == looks(name))
    };
    known
        .into_iter()
        .filter(|name| name.len() >= LEAST_IMITATED_LETTERS)
        .find(|name| host.split(['.', '-']).any(|part| imitates(name, part)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_leave_out_only_what_every_company_has() {
        let named = |name: &str| Token {
            name: name.to_owned(),
            ..Token::unknown(&"robinhood".parse().unwrap(), Asset::Native)
        };
        for (name, said) in [
            ("Apple Inc. • Robinhood Token", "APPLE"),
            ("Amazon.com, Inc.", "AMAZON"),
            ("Coca-Cola Company", "COCA COLA"),
        ] {
            assert!(is_called(&named(name), said), "{name}");
        }
        for (name, said) in [("Apple Hospitality", "APPLE"), ("Pineapple", "APPLE"), ("Token", "-")] {
            assert!(!is_called(&named(name), said), "{name}");
        }
    }

    #[test]
    fn a_host_imitates_a_name_by_one_slip_or_by_its_looks() {
        for host in ["app.unlswap.example", "uniswpa.example", "claim-rnetarnask.example"] {
            assert!(imitated_by(host, ["uniswap", "metamask"]).is_some(), "{host}");
        }
        for host in ["app.uniswap.org", "sushiswap.example", "acros.example"] {
            assert_eq!(imitated_by(host, ["uniswap", "across"]), None, "{host}");
        }
    }
}
