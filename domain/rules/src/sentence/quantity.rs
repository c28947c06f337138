//! Numbers and parts of a balance that take more than one word, or no digits.

use bigdecimal::BigDecimal;

use super::lexer::{Kind, Word};

#[rustfmt::skip]
const SMALL: [&str; 19] = [
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve", "thirteen", "fourteen",
    "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
];
const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const SCALES: [(&str, u32); 6] = [
    ("hundred", 100),
    ("thousand", 1_000),
    ("grand", 1_000),
    ("million", 1_000_000),
    ("mil", 1_000_000),
    ("billion", 1_000_000_000),
];
const PARTS: [(&str, u32); 6] =
    [("half", 2), ("third", 3), ("quarter", 4), ("fourth", 4), ("fifth", 5), ("tenth", 10)];

pub fn in_words(word: &str) -> Option<u32> {
    let mut all = SMALL.into_iter().zip(1..).chain(TENS.into_iter().zip((20..).step_by(10)));
    all.find(|(own, _)| *own == word).map(|(_, value)| value)
}

/// `five`, `twenty five` or `twenty-five`, with how many words it takes.
fn under_a_hundred(words: &[Word]) -> Option<(usize, u32)> {
    let joined = |tens: &str, units: &str| {
        Some(in_words(tens).filter(|tens| *tens >= 20)? + in_words(units).filter(|units| *units < 10)?)
    };
    let (first, second) =
        (plain_at(words, 0), if words.first()?.ends_clause { "" } else { plain_at(words, 1) });
    let in_one = first.split_once('-').map_or(in_words(first), |(tens, units)| joined(tens, units));
    joined(first, second).map(|value| (2, value)).or(in_one.map(|value| (1, value)))
}

pub fn plain_at(words: &[Word], at: usize) -> &str {
    words.get(at).and_then(Word::plain).unwrap_or_default()
}

/// `5`, `five`, `1.5 million`, `a thousand`: how many words it takes, and its digits.
pub fn number(words: &[Word]) -> Option<(usize, String)> {
    match &words.first()?.kind {
        // "0.5 of my ETH" may be half of it.
        Kind::Number(number)
            if number.value() < &BigDecimal::from(1)
                && [1, 2].map(|at| plain_at(words, at)) == ["of", "my"] =>
        {
            None
        }
        Kind::Number(number) => Some(scaled(number.value(), words)),
        Kind::Plain(word) => {
            let (taken, count) = if word == "a" { (1, 1) } else { under_a_hundred(words)? };
            let (more, digits) = scaled(&count.into(), &words[taken - 1..]);
            let taken = Some(taken - 1 + more).filter(|taken| word != "a" || *taken > 1)?;
            let and = usize::from(plain_at(words, taken) == "and");
            match under_a_hundred(&words[taken + and..]).filter(|_| plain_at(words, taken - 1) == "hundred") {
                Some((rest, value)) => Some((taken + and + rest, (count * 100 + value).to_string())),
                None => Some((taken, digits)),
            }
        }
        _ => None,
    }
}

fn scaled(first: &BigDecimal, words: &[Word]) -> (usize, String) {
    let has_suffix = words[0].plain().is_none() && words[0].written.ends_with(['k', 'K', 'm', 'M']);
    let scale = SCALES
        .iter()
        .find(|(name, _)| !has_suffix && !words[0].ends_clause && *name == plain_at(words, 1))
        .map(|(_, scale)| *scale);
    (
        1 + usize::from(scale.is_some()),
        (first * BigDecimal::from(scale.unwrap_or(1))).normalized().to_plain_string(),
    )
}

pub fn dollars(words: &[Word]) -> Option<(usize, String)> {
    let is_unit = |at| {
        matches!(
            plain_at(words, at),
            "dollar" | "dollars" | "dollars'" | "dollar's" | "usd" | "buck" | "bucks"
        )
    };
    let (taken, digits) = match &words.first()?.kind {
        Kind::Dollars(number) => {
            let (taken, digits) = scaled(number.value(), words);
            (taken + usize::from(is_unit(taken)), digits)
        }
        Kind::Plain(word) if matches!(word.as_str(), "$" | "usd") => {
            number(&words[1..]).map(|(taken, digits)| (taken + 1, digits))?
        }
        _ if let Some((taken, digits)) =
            number(words).filter(|(taken, _)| plain_at(words, *taken) == "cents") =>
        {
            (
                taken + 1,
                (digits.parse::<BigDecimal>().ok()? / BigDecimal::from(100)).normalized().to_plain_string(),
            )
        }
        _ if let Some(grand) = number(words).filter(|(taken, _)| plain_at(words, taken - 1) == "grand") => {
            grand
        }
        Kind::Plain(word) if word == "a" && is_unit(1) => (2, "1".to_owned()),
        _ => number(words)
            .filter(|(taken, _)| is_unit(*taken) || plain_at(words, *taken) == "$")
            .map(|(taken, digits)| (taken + 1, digits))?,
    };
    Some((taken, format!("${digits}")))
}

/// The digits of `10%` or `ten percent`.
pub fn percent(words: &[Word]) -> Option<(usize, String)> {
    match &words.first()?.kind {
        Kind::Percent(number) => Some((1, number.to_string())),
        _ => number(words)
            .filter(|(taken, _)| matches!(plain_at(words, *taken), "percent" | "pct" | "%"))
            .map(|(taken, digits)| (taken + 1, digits)),
    }
}

/// "Half ETH" may mean half a coin, and "10% of the MEME" a tenth of all there is, so those are no part.
pub fn part_of_balance(words: &[Word]) -> Option<(usize, String)> {
    if let Some((taken, digits)) = percent(words) {
        return ([taken, taken + 1].map(|at| plain_at(words, at)) != ["of", "the"])
            .then(|| (taken, format!("{digits}%")));
    }
    match Vec::from_iter(words.iter().map_while(Word::plain))[..] {
        ["all", ..] => Some((1, "all".to_owned())),
        ["my", "entire" | "whole" | "full", ..] | ["the", "rest", "of", "my", ..] => {
            Some((2, "all".to_owned()))
        }
        ref plain => fraction(words)
            .filter(|(taken, _)| matches!(plain[*taken..], ["my", ..] | ["of", "my", ..]))
            .map(|(taken, digits)| (taken, format!("{digits}%"))),
    }
}

/// A part of something that the sentence names elsewhere.
pub fn portion(words: &[Word]) -> Option<(usize, String)> {
    let (taken, digits) = share(words)?;
    let is_of_the_supply = [taken, taken + 1].map(|at| plain_at(words, at)) == ["of", "the"]
        && words.get(taken + 2).is_some_and(Word::is_shouted);
    (!is_of_the_supply).then(|| (taken, format!("{digits}%")))
}

/// As a percentage's digits.
pub fn share(words: &[Word]) -> Option<(usize, String)> {
    percent(words).or_else(|| fraction(words))
}

/// `half`, `a third`, `two thirds` or `3/4`, as a percentage's digits. A third is rounded down at the twentieth decimal.
fn fraction(words: &[Word]) -> Option<(usize, String)> {
    let part =
        |word: &str| PARTS.iter().find(|(name, _)| *name == word.trim_end_matches('s')).map(|(_, of)| *of);
    let count = |word: &str| if word == "a" { Some(1) } else { in_words(word) };
    let (first, second) = (plain_at(words, 0), plain_at(words, 1));
    let (taken, (count, of)) = match (first.split_once('/'), first.split_once('-')) {
        (Some((count, of)), _) => (1, count.parse().ok().zip(of.parse::<u32>().ok().filter(|of| *of <= 10))?),
        (_, Some((first, second))) => (1, count(first).zip(part(second))?),
        _ if first == "half" => (1, (1, 2)),
        _ => (2, count(first).zip(part(second))?),
    };
    let percent = || {
        (BigDecimal::from(count * 100) / BigDecimal::from(of)).with_scale(20).normalized().to_plain_string()
    };
    (0 < count && count < of).then(|| (taken, percent()))
}

/// `2 shares`, `a share`, `half a share`
pub fn shares(words: &[Word]) -> Option<(usize, String)> {
    let (taken, digits) = match words.iter().map_while(Word::plain).collect::<Vec<_>>()[..] {
        ["half", "a", ..] => (2, "0.5".to_owned()),
        ["half", "of", "a", ..] => (3, "0.5".to_owned()),
        ["a", "share", ..] => (1, "1".to_owned()),
        ["a", "single", ..] => (2, "1".to_owned()),
        _ => number(words)?,
    };
    matches!(plain_at(words, taken), "share" | "shares").then_some((taken + 1, digits))
}
