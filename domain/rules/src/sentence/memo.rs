//! The words of a sentence that say what a payment is for. They must never take in something that changes the payment.

use super::{
    Vocabulary,
    lexer::{Kind, Word},
    quantity,
    vocabulary::{CONDITIONS, NEGATIONS},
};

const MOST_WORDS: usize = 8;
const COURTESIES: [&str; 9] = ["please", "pls", "plz", "thanks", "thank", "thx", "asap", "now", "right"];
#[rustfmt::skip]
const OF_THE_PAYMENT: [&str; 26] = [
    "each", "per", "twice", "times", "again", "or", "then", "also", "plus", "minus", "but", "maybe", "to", "from", "me", "you", "days",
    "weeks", "months", "hours", "dollars", "bucks", "half", "all", "gas", "fees",
];

/// How many words it takes, and its text. In quotation marks it can be anything.
pub fn starting(words: &[Word], vocabulary: &Vocabulary) -> Option<(usize, String)> {
    let first = words.first()?;
    if let (Kind::Name(text), false) = (&first.kind, first.written.starts_with('$')) {
        return Some((1, text.clone()));
    }
    let ends_before = |at: &usize| {
        let word = quantity::plain_at(words, *at);
        let names_a_chain =
            matches!(word, "on" | "via" | "over") && !vocabulary.chains_starting(&words[at + 1..]).is_empty();
        COURTESIES.contains(&word) || names_a_chain || (*at > 0 && words[at - 1].ends_clause)
    };
    let own = &words[..(0..words.len()).find(ends_before).unwrap_or(words.len())];
    let is_harmless = |(at, word): (usize, &Word)| match word.plain() {
        Some(plain) => {
            ![NEGATIONS, CONDITIONS, &OF_THE_PAYMENT].iter().any(|words| words.contains(&plain))
                && vocabulary.tool_for(plain).is_none()
                && vocabulary.chains_starting(&own[at..]).is_empty()
                && !(word.is_shouted() && own.len() == 1)
        }
        // As in "invoice 42".
        None => {
            matches!(word.kind, Kind::Number(_))
                && at > 0
                && at + 1 == own.len()
                && quantity::plain_at(own, at - 1) != "and"
        }
    };
    let text = || Vec::from_iter(own.iter().map(|word| &*word.written)).join(" ");
    ((1..=MOST_WORDS).contains(&own.len()) && own.iter().enumerate().all(is_harmless))
        .then(|| (own.len(), text()))
}
