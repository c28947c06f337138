//! What a person types into a field of a form. Unlike a client, they see the result before it counts, and write
//! numbers as their own country does.

use std::str::FromStr;

use crate::refusal::{ErrorCode, Refusal};

/// A refusal names the field.
pub fn read<T: FromStr<Err = Refusal>>(field: &'static str, text: &str) -> Result<T, Refusal> {
    match text.trim() {
        "" => Err(ErrorCode::InvalidInput.because("Fill this in.")),
        text => text.parse(),
    }
    .map_err(|refusal| refusal.at(field))
}

/// An amount as the tools spell it: `20 USD` is `$20`, and `10,50` is `10.50`. What could mean two things, and what
/// is no amount, is left for its parser to refuse.
pub fn amount(text: &str) -> String {
    let text = text.trim();
    let start = text.find(|character: char| character.is_ascii_digit()).unwrap_or_default();
    let end = text.rfind(|character: char| character.is_ascii_digit()).map_or(0, |last| last + 1);
    let (before, number, after) = (text[..start].trim(), &text[start..end], text[end..].trim());
    let means_dollars = |word: &str| {
        ["$", "us$", "usd", "dollar", "dollars"].iter().any(|known| word.eq_ignore_ascii_case(known))
    };
    let number = with_decimal_point(number).unwrap_or_else(|| number.to_owned());
    match (before, after) {
        _ if number.is_empty() => text.to_owned(),
        ("", "" | "%") => format!("{number}{after}"),
        _ if [before, after].iter().all(|word| word.is_empty() || means_dollars(word)) => {
            format!("${number}")
        }
        _ => text.to_owned(),
    }
}

/// The same where three decimals are usual, as in a number of tokens or a price. There `1,250` could mean two things.
pub fn fine_amount(text: &str) -> Result<String, Refusal> {
    let spelt = amount(text);
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    match spelt.trim_start_matches('$').split_once(',') {
        Some((whole, rest)) if is_digits(whole) && is_digits(rest) && rest.len() == 3 && rest != "000" => {
            Err(ErrorCode::InvalidInput.because(format!(
                "That comma could mean two things. Write {whole}{rest} or {whole}.{rest}, whichever you mean."
            )))
        }
        _ => Ok(spelt),
    }
}

/// `None` unless its comma can only be a decimal one. `1,500` is a thousand and a half in much of the world, and
/// `1,5000` is as likely a slip.
fn with_decimal_point(number: &str) -> Option<String> {
    let (whole, fraction) = number.split_once(',')?;
    let mut groups = whole.split(['.', ' ', '\u{a0}', '\u{202f}', '\'', '’']);
    let (first, later) = (groups.next()?, Vec::from_iter(groups));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_grouped =
        first.len() <= 3 && !first.starts_with('0') && later.iter().all(|group| group.len() == 3);
    let is_number = [first, fraction].into_iter().chain(later.iter().copied()).all(is_digits);
    let is_decimal = if later.is_empty() { fraction.len() <= 2 || first == "0" } else { is_grouped };
    (is_number && is_decimal).then(|| format!("{first}{}.{fraction}", later.concat()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{amount::AskedAmount, preferences::Limit};

    #[test]
    fn an_amount_is_read_in_any_spelling_that_has_one_meaning() {
        for (typed, meant) in [
            ("10,50", "10.5"),
            ("0,005", "0.005"),
            ("1.000,50", "1000.5"),
            ("1\u{202f}000,5", "1000.5"),
            ("1,500", "1500"),
            (" 1 000 ", "1000"),
            (".5", "0.5"),
            ("20 USD", "$20"),
            ("usd 20", "$20"),
            ("$ 20 dollars", "$20"),
            ("10,50 $", "$10.5"),
            ("$1,000", "$1000"),
            ("$2k", "$2000"),
            ("12,5 %", "12.5%"),
            ("All", "all"),
        ] {
            assert_eq!(read::<AskedAmount>("amount", &amount(typed)).unwrap().to_string(), meant, "{typed}");
        }
    }

    #[test]
    fn a_comma_before_three_digits_is_not_guessed_at_where_three_decimals_are_usual() {
        for typed in ["1,250", "$1,250", "12,500 USD"] {
            assert!(fine_amount(typed).unwrap_err().message.contains("two things"), "{typed}");
        }
        for typed in ["1,25", "0,125", "10,000", "1,250.5", "1,250,000"] {
            assert_eq!(fine_amount(typed).unwrap(), amount(typed));
        }
    }

    #[test]
    fn any_other_is_refused_at_its_field() {
        for typed in [
            "", " ", "abc", "-5", "$-5", "1,5000", "1,2,3", "10.5,1", ",5", "12.345", "1.000", "20 €",
            "20 USDG",
        ] {
            assert_eq!(read::<Limit>("limit", &amount(typed)).unwrap_err().field, Some("limit"), "{typed}");
        }
    }
}
