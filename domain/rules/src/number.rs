//! Numbers as people write them.

use std::{fmt, str::FromStr};

use bigdecimal::{BigDecimal, Zero};

use crate::{
    refusal::{ErrorCode, Refusal},
    text::quoted,
    text_form::json_text,
};

/// A 256-bit integer has 78 digits; the rest is room for a fraction and separators.
const MAX_CHARS: usize = 120;

/// An exact number above zero, in display units.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Number(BigDecimal);

impl Number {
    /// Nobody gives dollars to a tenth of a cent, and much of the world writes 1,500 as 1.500.
    pub fn of_dollars(text: &str) -> Result<Self, Refusal> {
        let is_grouping = |(whole, fraction): (&str, &str)| {
            (1..=3).contains(&whole.len())
                && !whole.starts_with('0')
                && fraction.len() == 3
                && fraction.bytes().all(|b| b.is_ascii_digit())
        };
        if text.trim().split_once('.').is_some_and(is_grouping) {
            return Err(ErrorCode::NeedsClarification.because(format!(
                "{} can be read in more than one way. Write dollars with at most two decimals, as in 1500 or 1.50.",
                quoted(text)
            )));
        }
        text.parse()
    }

    pub(crate) fn of_positive(value: BigDecimal) -> Self {
        Self(value.normalized())
    }

    pub fn value(&self) -> &BigDecimal {
        &self.0
    }

    /// For a sentence, in which a zero too many must be easy to see.
    pub fn grouped(&self) -> String {
        in_thousands(self)
    }
}

/// Groups the whole digits of the first number in the text, as in "about 1,246.25".
pub fn in_thousands(number: impl fmt::Display) -> String {
    let mut text = number.to_string();
    let start = text.find(|c: char| c.is_ascii_digit()).unwrap_or(text.len());
    let end = start + text[start..].bytes().take_while(u8::is_ascii_digit).count();
    for at in (start + 1..end).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    text
}

/// A [`Number`] of dollars, with or without its sign.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dollars(pub Number);

impl FromStr for Dollars {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        Number::of_dollars(text.trim().strip_prefix('$').unwrap_or(text)).map(Self)
    }
}

impl fmt::Display for Dollars {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

json_text!(Dollars);

impl FromStr for Number {
    type Err = Refusal;

    /// Takes `1500`, `1,500.25`, `1 500`, `.5`, `2k` and `1.5m`.
    fn from_str(text: &str) -> Result<Self, Refusal> {
        let text = text.trim();
        let invalid = |advice: &str| ErrorCode::InvalidInput.because(format!("{} {advice}", quoted(text)));
        if text.len() > MAX_CHARS {
            return Err(invalid("is too long to be an amount."));
        }
        if text.starts_with(['-', '−', '–']) {
            return Err(invalid("is negative. Give an amount above zero."));
        }
        let (digits, scale) = match text.strip_suffix(['k', 'K']) {
            Some(digits) => (digits, 1_000),
            None => text.strip_suffix(['m', 'M']).map_or((text, 1), |digits| (digits, 1_000_000)),
        };
        let is_numeric = |c: char| c.is_ascii_digit() || c == '.' || is_separator(c);
        if !digits.chars().all(is_numeric) || !digits.contains(|c: char| c.is_ascii_digit()) {
            return Err(invalid("is not a number. Write it in digits, such as 1.5."));
        }
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        if !is_grouped_in_thousands(whole) || !fraction.bytes().all(|b| b.is_ascii_digit()) {
            return Err(ambiguous(text));
        }
        let value: BigDecimal = format!("0{}.{fraction}0", whole.replace(is_separator, ""))
            .parse()
            .map_err(|_| invalid("is not a number."))?;
        if value.is_zero() {
            return Err(invalid("is zero. Give an amount above zero."));
        }
        Ok(Self((value * BigDecimal::from(scale)).normalized()))
    }
}

fn is_separator(character: char) -> bool {
    matches!(character, ',' | '_' | '\'' | '’' | ' ' | '\u{a0}' | '\u{202f}')
}

fn is_grouped_in_thousands(whole: &str) -> bool {
    let Some(separator) = whole.chars().find(|c| is_separator(*c)) else { return true };
    let mut groups = whole.split(separator);
    let leads = groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
    leads && groups.all(|group| group.len() == 3 && group.bytes().all(|b| b.is_ascii_digit()))
}

fn ambiguous(text: &str) -> Refusal {
    let one_comma = text.matches(',').count() == 1 && !text.contains('.');
    let example = if one_comma { text.replace(',', ".") } else { "1500.25".to_owned() };
    ErrorCode::NeedsClarification.because(format!(
        "{} can be read in more than one way. Write decimals with a point and no other marks, as in {example}.",
        quoted(text)
    ))
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.write_plain_string(f)
    }
}

json_text!(Number);

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn common_spellings_give_one_value() {
        for text in
            ["1500", "1,500", "1 500", "1\u{202f}500", "1_500", "1'500", "1.5k", "1500.00", " 01500. "]
        {
            assert_eq!(text.parse::<Number>().unwrap().to_string(), "1500", "{text}");
        }
        assert_eq!(".02".parse::<Number>().unwrap().to_string(), "0.02");
    }

    #[test]
    fn only_whole_digits_are_grouped() {
        let grouped = ["999", "1000", "0.00012345", "about 1234567.8912", "unlimited"].map(in_thousands);
        assert_eq!(grouped, ["999", "1,000", "0.00012345", "about 1,234,567.8912", "unlimited"]);
    }

    #[test]
    fn a_decimal_comma_is_never_guessed() {
        for text in ["1,5", "0,500", "1.500,25", "1,50,000", "1.2.3", "1,500 000", "1500,000"] {
            assert_eq!(text.parse::<Number>().unwrap_err().error, ErrorCode::NeedsClarification, "{text}");
        }
        assert!("1,5".parse::<Number>().unwrap_err().message.contains("1.5"));
    }

    #[test]
    fn what_is_not_a_positive_number_is_refused() {
        for text in ["", "0", "0.00", "-1", "−1", "1e18", "0x10", "NaN", "k", ".", "١", &"9".repeat(200)] {
            assert_eq!(text.parse::<Number>().unwrap_err().error, ErrorCode::InvalidInput, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn whatever_is_read_is_read_again_the_same(text in "[0-9.,_ kKm-]{0,12}|\\PC{0,8}") {
            if let Ok(number) = text.parse::<Number>() {
                prop_assert_eq!(number.to_string().parse::<Number>().unwrap(), number.clone());
                prop_assert_eq!(number.grouped().parse::<Number>().unwrap(), number);
            }
        }
    }
}
