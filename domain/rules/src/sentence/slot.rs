//! The kinds of value that a pattern can ask for.

use super::{
    lexer::{Kind, Word},
    quantity,
    vocabulary::Vocabulary,
};
use crate::{amount::Bps, screening::Screened};

const MAX_NAME_WORDS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum SlotKind {
    /// A symbol or an address.
    Token,
    /// A token, where an address would be a wallet's.
    Symbol,
    /// A token, or a word for dollars.
    Currency,
    /// An alias or an address.
    Recipient,
    Alias,
    Address,
    Chain,
    /// A chain that funds go to, which needs no "on".
    Destination,
    /// A native coin's symbol, as its chain.
    Coin,
    /// A wrapped coin's symbol, as its chain.
    Wrapper,
    /// A plain quantity.
    Number,
    Dollars,
    /// Of a balance: `10%`, `half`, `all`.
    Part,
    /// A number, dollars or a part.
    Amount,
    /// Dollars or a number that is no amount of the token after it.
    Price,
    /// Likewise, a percentage.
    Change,
    /// Likewise, a part, which needs no "my".
    Portion,
    /// `half` or `30%`, as a percentage's digits.
    Share,
    /// `60/40`.
    Ratio,
    Year,
    /// What a payment is for.
    Memo,
    /// An interval of more than one unit.
    Several,
    /// Of a stock, with that word.
    Shares,
    /// `0.5%` or `50 bps`, as basis points.
    Bps,
    /// `10%`, as its digits.
    Percent,
    /// `2 weeks`, or one unit such as `month`.
    Interval,
    /// An order's id.
    Order,
    /// A whole number.
    Count,
    /// Something to search for.
    Phrase,
    /// A name for something new, as it is written.
    Title,
    /// An address, a domain or a URL.
    Screened,
    /// All the words that are left, as they are written.
    Rest,
    /// A hash or calldata.
    Hex,
    /// A name or a signature.
    Function,
    /// Of a function, as a JSON list.
    Arguments,
}

impl SlotKind {
    /// Every way that the first of `words` can fill the slot: how many words it takes, and the value.
    pub fn fill(self, words: &[Word], vocabulary: &Vocabulary) -> Vec<(usize, String)> {
        let Some(first) = words.first() else { return Vec::new() };
        let is_whole = |(_, digits): &(usize, String)| !digits.contains('.');
        let filled = match (self, &first.kind) {
            (Self::Symbol, Kind::Address(_)) => None,
            (Self::Currency | Self::Symbol, _) => return Self::Token.fill(words, vocabulary),
            (Self::Price, _) => quantity::dollars(words)
                .or_else(|| quantity::number(words).filter(|_| quantity::percent(words).is_none())),
            (Self::Change, _) => quantity::percent(words),
            (Self::Portion, _) => quantity::portion(words),
            (Self::Share, _) => quantity::share(words),
            (Self::Ratio, Kind::Plain(word))
                if word.contains('/') && word.split('/').all(|part| part.parse::<u8>().is_ok()) =>
            {
                Some((1, word.clone()))
            }
            (Self::Year, Kind::Number(_)) if first.written.len() == 4 && first.written.starts_with("20") => {
                Some((1, first.written.clone()))
            }
            (Self::Several, _) => {
                interval(words).filter(|(taken, every)| *taken > 1 && !every.starts_with("1 "))
            }
            (Self::Chain | Self::Destination, _) => return vocabulary.chains_starting(words),
            (Self::Coin | Self::Wrapper, _) => {
                return symbol(first).map_or(Vec::new(), |symbol| {
                    vocabulary.chains_with_coin(&symbol, self == Self::Wrapper)
                });
            }
            (Self::Amount, _) => {
                return [Self::Number, Self::Dollars, Self::Part]
                    .iter()
                    .flat_map(|kind| kind.fill(words, vocabulary))
                    .collect();
            }
            (Self::Screened, Kind::Plain(_) | Kind::Name(_) | Kind::Address(_)) => {
                first.written.parse::<Screened>().ok().map(|asset| (1, asset.to_string()))
            }
            (Self::Rest, _) => {
                Some((words.len(), words.iter().map(|word| &*word.written).collect::<Vec<_>>().join(" ")))
            }
            (Self::Token | Self::Recipient | Self::Address | Self::Phrase, Kind::Address(address)) => {
                Some((1, address.to_string()))
            }
            (Self::Token, Kind::Plain(word)) if !vocabulary.may_be_symbol(word.trim_end_matches("'s")) => {
                None
            }
            (Self::Token, _) => symbol(first).map(|symbol| (1, symbol)),
            (Self::Recipient | Self::Alias, Kind::Name(name)) if !first.written.starts_with('$') => {
                Some((1, name.clone()))
            }
            // As it is written, since the letter case of an address in it is a checksum.
            (Self::Recipient, Kind::Plain(word)) if word.contains(':') => Some((1, first.written.clone())),
            (Self::Recipient | Self::Alias, Kind::Plain(word)) if vocabulary.may_be_name(word) => {
                let is_via_chain = |at: &usize| {
                    words[*at].plain() == Some("via")
                        && !vocabulary.chains_starting(&words[at + 1..]).is_empty()
                };
                let words = &words[..(1..words.len()).find(is_via_chain).unwrap_or(words.len())];
                let continues = |word: &&str| {
                    vocabulary.may_be_name(word) || matches!(*word, "wallet" | "address" | "account")
                };
                return beginnings(words.iter().map_while(Word::plain).take_while(continues));
            }
            (Self::Title, Kind::Plain(_)) => {
                let plain = words
                    .iter()
                    .take_while(|word| word.plain().is_some_and(|word| vocabulary.may_be_name(word)));
                return beginnings(plain.map(|word| &*word.written));
            }
            (Self::Phrase | Self::Title, Kind::Name(name)) => Some((1, name.clone())),
            (Self::Phrase, Kind::Plain(_)) => {
                return beginnings(
                    words
                        .iter()
                        .map_while(Word::plain)
                        .take_while(|word| vocabulary.may_be_name(word) || vocabulary.may_be_symbol(word)),
                );
            }
            (Self::Number, _) => quantity::number(words),
            (Self::Count, _) => quantity::number(words).filter(is_whole),
            (Self::Percent, _) => quantity::percent(words),
            (Self::Interval, _) => interval(words),
            (Self::Order, Kind::Plain(word) | Kind::Name(word)) if word.starts_with("order_") => {
                Some((1, word.clone()))
            }
            (Self::Dollars, _) => quantity::dollars(words),
            (Self::Part, _) => quantity::part_of_balance(words),
            (Self::Shares, _) => quantity::shares(words),
            (Self::Bps, _) => basis_points(words).filter(is_whole),
            (Self::Hex, Kind::Raw(digits)) if digits != "0" => Some((1, digits.clone())),
            (Self::Function, Kind::Name(signature)) => Some((1, signature.clone())),
            (Self::Function, Kind::Plain(word)) if vocabulary.may_be_function(word) => {
                Some((1, first.written.clone()))
            }
            (Self::Arguments, _) => return arguments(words),
            _ => None,
        };
        filled.into_iter().collect()
    }
}

fn symbol(word: &Word) -> Option<String> {
    match &word.kind {
        Kind::Plain(word) if word == "ether" => Some("ETH".to_owned()),
        Kind::Plain(word) => Some(word.trim_end_matches("'s").to_ascii_uppercase()),
        Kind::Name(symbol) => Some(symbol.trim().trim_start_matches('$').to_ascii_uppercase()),
        _ => None,
    }
}

fn beginnings<'a>(words: impl Iterator<Item = &'a str>) -> Vec<(usize, String)> {
    let name: Vec<&str> = words.take(MAX_NAME_WORDS).collect();
    (1..=name.len()).map(|taken| (taken, name[..taken].join(" "))).collect()
}

fn interval(words: &[Word]) -> Option<(usize, String)> {
    let (taken, count) = quantity::number(words).unwrap_or((0, "1".to_owned()));
    let unit = quantity::plain_at(words, taken);
    let is_unit = matches!(
        unit.strip_suffix('s').unwrap_or(unit),
        "minute" | "hour" | "day" | "week" | "month" | "quarter" | "year"
    );
    (is_unit && !count.contains('.')).then(|| (taken + 1, format!("{count} {unit}")))
}

fn basis_points(words: &[Word]) -> Option<(usize, String)> {
    if let Some((taken, digits)) = quantity::percent(words) {
        return Some((taken, Bps::from_percent(&digits.parse().ok()?)?.0.to_string()));
    }
    let (taken, digits) = quantity::number(words)?;
    match [taken, taken + 1].map(|at| quantity::plain_at(words, at)) {
        ["bps" | "bp", _] => Some((taken + 1, digits)),
        ["basis", "points"] => Some((taken + 2, digits)),
        _ => None,
    }
}

fn arguments(words: &[Word]) -> Vec<(usize, String)> {
    let (mut values, mut lists) = (Vec::new(), Vec::new());
    for (at, word) in words.iter().enumerate() {
        values.push(match &word.kind {
            Kind::Plain(word) if word == "and" && at > 0 => continue,
            Kind::Plain(word) if matches!(word.as_str(), "true" | "false") => word.clone(),
            Kind::Address(address) => address.to_string(),
            // "100,200" may be two arguments.
            Kind::Number(number) if !word.written.contains(',') => number.to_string(),
            Kind::Raw(_) | Kind::Name(_) => word.written.clone(),
            _ => break,
        });
        lists.push((at + 1, serde_json::json!(values).to_string()));
    }
    lists
}
