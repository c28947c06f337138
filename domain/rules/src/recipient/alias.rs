//! A name in the address book.

use std::{fmt, str::FromStr};

use unicode_normalization::UnicodeNormalization;
use unicode_security::{RestrictionLevel, RestrictionLevelDetection, skeleton};

use crate::{
    address::Address,
    number::Number,
    refusal::{ErrorCode, Refusal},
    text::quoted,
    text_form::{json_text, sql_text},
};

const MOST_CHARS: usize = 64;
const MARKS: &str = "'.,#&()[]+/:!?@$%|";
const JOINER: char = '\u{200d}';

/// In its one spelling: lower case, with a hyphen between words and a straight apostrophe.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alias(String);

impl Alias {
    /// People say "my savings account" for the alias "savings".
    pub fn without_noun(&self) -> Option<Self> {
        ["-account", "-address", "-wallet"]
            .iter()
            .find_map(|noun| self.0.strip_suffix(noun))
            .map(|stem| Self(stem.to_owned()))
    }

    /// The same for names that a reader could take for each other, by Unicode's table of confusables and without accents.
    pub fn appearance(&self) -> String {
        let is_accent = |character: &char| ('\u{300}'..='\u{36f}').contains(character);
        skeleton(&skeleton(&self.0).collect::<String>().to_lowercase())
            .filter(|character| !is_accent(character))
            .collect()
    }
}

impl FromStr for Alias {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let alias = spelled(text);
        match fault_of(&alias) {
            Some(why) => {
                Err(ErrorCode::InvalidInput.because(format!("{} cannot be an alias. {why}", quoted(text))))
            }
            None => Ok(Self(alias)),
        }
    }
}

fn spelled(text: &str) -> String {
    // These two only change how an emoji is drawn.
    let has_emoji = text.chars().any(is_emoji);
    let drawn = text.replace(|character| has_emoji && matches!(character, '\u{fe0f}' | JOINER), "");
    let straight = drawn.replace(['’', '‘', 'ʼ', '´', '`'], "'");
    let lower: String = straight.nfkc().collect::<String>().to_lowercase().nfkc().collect();
    let is_gap =
        |character: char| character.is_whitespace() || matches!(character, '-' | '_' | '‐' | '–' | '—');
    // A sentence's closing punctuation is not read, so a name that ended in it could not be said.
    let said = lower.trim_end_matches(|character| is_gap(character) || ".,!?:".contains(character));
    said.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

fn fault_of(alias: &str) -> Option<String> {
    let mut words =
        alias.split(|character| character == '-' || MARKS.contains(character) || is_emoji(character));
    // As in a payment link or `eth:0x…`.
    let has_address = alias
        .as_bytes()
        .windows(42)
        .any(|run| run.starts_with(b"0x") && run[2..].iter().all(u8::is_ascii_hexdigit));
    Some(if alias.contains(char::REPLACEMENT_CHARACTER) {
        "A letter of it could not be read. Save the file as CSV in UTF-8.".to_owned()
    } else if alias.chars().count() > MOST_CHARS {
        format!("An alias has at most {MOST_CHARS} characters.")
    } else if !alias.contains(char::is_alphabetic) || alias.parse::<Number>().is_ok() {
        "An alias needs a letter, and must not read as an amount.".to_owned()
    } else if Address::is_attempted(alias) || has_address || alias.starts_with(['@', '$', '+', '\'']) {
        "It could be taken for an address, an @handle, a token or a formula.".to_owned()
    } else if !words.all(|word| word.check_restriction_level(RestrictionLevel::HighlyRestrictive)) {
        format!(
            "An alias has letters, digits, emoji and the marks {MARKS}. No word may mix alphabets or hide a character."
        )
    } else {
        return None;
    })
}

fn is_emoji(character: char) -> bool {
    matches!(character, '\u{2600}'..='\u{27bf}' | '\u{2b50}' | '\u{1f1e6}'..='\u{1f1ff}' | '\u{1f300}'..='\u{1faff}')
}

impl fmt::Display for Alias {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

json_text!(Alias);
sql_text!(Alias);

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_alias_has_one_spelling() {
        for (spelling, typed) in [
            (
                "cold-wallet",
                &["cold-wallet", " Cold  Wallet ", "COLD_WALLET", "cold\u{a0}wallet", "Cold – Ｗallet"][..],
            ),
            ("ana's-ledger", &["Ana's Ledger", "ANA’S LEDGER"]),
            ("josé", &["José", "JOSE\u{301}"]),
            ("owner-#1", &["Owner #1"]),
            ("alice.eth", &["Alice.ETH", "alice.eth."]),
            ("1inch-(old)", &["1inch (old)"]),
            ("ledger-иван", &["Ledger Иван"]),
            ("山田さん", &["山田さん"]),
            ("❤-mum", &["❤\u{fe0f} Mum"]),
        ] {
            for text in typed {
                assert_eq!(text.parse::<Alias>().unwrap().to_string(), spelling);
            }
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_is_stored_reads_back_as_itself(plain in "[a-z](-?[a-z0-9]){0,19}|[a-f][a-f0-9]{39}", any in "[a-cAÉİßẞǅΣяＡﬁ\u{301}\u{200d}\u{fe0f}❤ ’'´#._1-]{1,8}") {
            prop_assert_eq!(plain.parse::<Alias>().unwrap().to_string(), plain);
            if let Ok(alias) = any.parse::<Alias>() {
                prop_assert_eq!(alias.to_string().parse(), Ok(alias));
            }
        }
    }
}
