//! Splits a sentence into words. Only spaces, quotation marks and closing punctuation are left out.

use winnow::{
    Parser, Result as Parsed,
    combinator::{alt, delimited, opt, preceded, repeat, terminated},
    token::{take_till, take_while},
};

use crate::{
    address::Address,
    number::Number,
    refusal::{ErrorCode, Refusal},
};

const MAX_CHARS: usize = 500;
const MAX_WORDS: usize = 48;
const CLOSING_PUNCTUATION: [char; 7] = ['.', ',', '!', '?', ';', ':', ')'];

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub written: String,
    pub kind: Kind,
    /// Punctuation follows it.
    pub ends_clause: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// In lower case, with a straight apostrophe.
    Plain(String),
    /// A quoted phrase or a `$TICKER`: a name, even when it is spelled like one of the grammar's words.
    Name(String),
    Address(Address),
    Number(Number),
    Dollars(Number),
    Percent(Number),
    /// Zero, or hexadecimal that is no address.
    Raw(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// Zero is no amount, and whatever begins with 0x must be an address.
    Everyday,
    /// With function signatures and raw values.
    Solidity,
}

impl Word {
    pub fn new(written: &str, kind: Kind) -> Self {
        Self { written: written.to_owned(), kind, ends_clause: false }
    }

    pub fn is_shouted(&self) -> bool {
        self.written.len() > 1 && self.written.bytes().all(|b| b.is_ascii_uppercase())
    }

    pub fn plain(&self) -> Option<&str> {
        match &self.kind {
            Kind::Plain(word) => Some(word),
            _ => None,
        }
    }

    /// A pattern's `24` or `15m` is that spelling, and not a quantity.
    pub fn spells(&self, literal: &str) -> bool {
        self.plain() == Some(literal)
            || (matches!(self.kind, Kind::Number(_)) && self.written.eq_ignore_ascii_case(literal))
    }
}

#[derive(Clone, Copy)]
enum Chunk<'a> {
    Quoted(&'a str),
    Signature(&'a str),
    Bare(&'a str),
}

pub fn split(sentence: &str, dialect: Dialect) -> Result<Vec<Word>, Refusal> {
    let too_long = || {
        ErrorCode::InvalidInput.because(format!(
            "A sentence has at most {MAX_CHARS} characters and {MAX_WORDS} words. Give one instruction."
        ))
    };
    if sentence.chars().nth(MAX_CHARS).is_some() {
        return Err(too_long());
    }
    let chunks: Vec<Chunk> =
        preceded(spaces, repeat(0.., terminated(|input: &mut _| chunk(input, dialect), spaces)))
            .parse(sentence)
            .map_err(|_| ErrorCode::InvalidInput.because("The sentence could not be read."))?;
    if let [Chunk::Quoted(whole)] = chunks[..] {
        return split(whole, dialect);
    }
    let mut words = Vec::new();
    for (at, chunk) in chunks.iter().copied().enumerate() {
        let is_before_digits = matches!(chunks.get(at + 1), Some(Chunk::Bare(next)) if next.starts_with(|c: char| c.is_ascii_digit()));
        match chunk {
            // ". 5" may be a half.
            Chunk::Bare(mark @ ("." | "," | "$." | "$,")) if is_before_digits => {
                words.push(Word::new(mark, Kind::Plain(mark.to_owned())))
            }
            Chunk::Quoted(text) if Address::is_attempted(text) => classify(text.trim(), dialect, &mut words)?,
            Chunk::Quoted(text) | Chunk::Signature(text) => {
                words.push(Word::new(text, Kind::Name(text.to_owned())))
            }
            Chunk::Bare(text) => {
                classify(
                    text.trim_start_matches('(').trim_end_matches(CLOSING_PUNCTUATION),
                    dialect,
                    &mut words,
                )?;
                words
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.ends_clause = text.ends_with(CLOSING_PUNCTUATION));
            }
        }
    }
    if words.len() > MAX_WORDS { Err(too_long()) } else { Ok(words) }
}

fn spaces<'a>(input: &mut &'a str) -> Parsed<&'a str> {
    take_while(0.., char::is_whitespace).parse_next(input)
}

fn chunk<'a>(input: &mut &'a str, dialect: Dialect) -> Parsed<Chunk<'a>> {
    let between = |open: char, close: char| delimited(open, take_till(1.., close), close);
    let quoted = alt((
        between('"', '"'),
        between('“', '”'),
        between('`', '`'),
        between('\'', '\''),
        between('‘', '’'),
        between('«', '»'),
        delimited("**", take_till(1.., '*'), "**"),
    ));
    let marked = alt((
        quoted.map(Chunk::Quoted),
        signature.verify(|_: &str| dialect == Dialect::Solidity).map(Chunk::Signature),
    ));
    // Punctuation after a closing quote is taken here, but never the point of a number such as ".5".
    let closing = take_till(0.., char::is_whitespace)
        .verify(|rest: &str| rest.trim_matches(CLOSING_PUNCTUATION).is_empty());
    alt((terminated(marked, closing), take_till(1.., char::is_whitespace).map(Chunk::Bare))).parse_next(input)
}

/// `balanceOf(address holder) view returns (uint256)`
fn signature<'a>(input: &mut &'a str) -> Parsed<&'a str> {
    let modifiers = repeat::<_, _, (), _, _>(0.., (spaces, alt(("external", "public", "view", "pure"))));
    let name = take_while(1.., ('a'..='z', 'A'..='Z', '0'..='9', '_'));
    (name, brackets, opt((modifiers, spaces, "returns", spaces)), opt(brackets)).take().parse_next(input)
}

fn brackets(input: &mut &str) -> Parsed<()> {
    delimited('(', repeat(0.., alt((take_till(1.., ['(', ')']).void(), brackets))), ')').parse_next(input)
}

fn classify(text: &str, dialect: Dialect, words: &mut Vec<Word>) -> Result<(), Refusal> {
    let is_numeric = |c: char| c.is_ascii_digit() || matches!(c, '.' | ',' | '_' | '\'' | '’' | '-' | '−');
    let is_number = |text: &str| {
        let digits = text.strip_suffix(['k', 'K', 'm', 'M']).unwrap_or(text);
        digits.chars().all(is_numeric) && digits.contains(|c: char| c.is_ascii_digit())
    };
    let (digits, unit) = text.split_at(text.find(|c| !is_numeric(c)).unwrap_or(text.len()));
    let kind = if text.is_empty() {
        return Ok(());
    } else if matches!(text, "->" | "=>" | "→") {
        Kind::Plain("to".to_owned())
    } else if text.len() > 4
        && text.to_ascii_lowercase().ends_with(".eth")
        && !is_number(&text[..text.len() - 3])
    {
        // An ENS name may begin like an address.
        Kind::Plain(text.to_ascii_lowercase())
    } else if dialect == Dialect::Solidity
        && (text == "0" || (Address::is_attempted(text) && text.len() != 42))
    {
        Kind::Raw(text.to_owned())
    } else if Address::is_attempted(text) {
        Kind::Address(text.parse()?)
    } else if is_number(text) {
        Kind::Number(text.parse()?)
    } else if let Some(dollars) = text
        .strip_prefix('$')
        .or(text.strip_prefix("US$"))
        .or(text.strip_suffix('$'))
        .filter(|rest| is_number(rest))
    {
        Kind::Dollars(Number::of_dollars(dollars)?)
    } else if let Some(change) =
        text.strip_prefix(['+', '-', '−']).filter(|rest| rest.strip_suffix('%').is_some_and(is_number))
    {
        let sign = if text.starts_with('+') { "plus" } else { "minus" };
        words.push(Word::new(&text[..text.len() - change.len()], Kind::Plain(sign.to_owned())));
        Kind::Percent(change.trim_end_matches('%').parse()?)
    } else if let Some(percent) = text.strip_suffix('%').filter(|rest| is_number(rest)) {
        Kind::Percent(percent.parse()?)
    } else if let Some(ticker) = text.strip_prefix('$').filter(|rest| !rest.is_empty()) {
        Kind::Name(ticker.to_owned())
    } else if is_number(digits) && unit.bytes().all(|b| b.is_ascii_alphabetic()) {
        // "0.5ETH" and "15-minute"
        classify(
            digits
                .strip_suffix('-')
                .filter(|_| matches!(unit, "minute" | "min" | "hour" | "day"))
                .unwrap_or(digits),
            dialect,
            words,
        )?;
        return classify(unit, dialect, words);
    } else {
        Kind::Plain(text.to_ascii_lowercase().replace('’', "'"))
    };
    words.push(Word::new(text, kind));
    Ok(())
}
