//! Parts what people run together, for a phrasebook: "stop-loss", "$50/week", "@450", "eth->usdg".

use std::collections::HashSet;

use super::lexer::{self, Dialect, Kind, Word};
use crate::refusal::Refusal;

/// They carry a mood and no meaning, unlike a thumb or a cross.
const DECORATIONS: [char; 12] = ['🙏', '🚀', '🙂', '😊', '😅', '👀', '💸', '💰', '🔥', '📈', '📉', '🤑'];

pub fn respelt(words: &[Word], literals: &HashSet<&'static str>) -> Result<Vec<Word>, Refusal> {
    let mut all = Vec::<Word>::new();
    for (at, word) in words.iter().enumerate() {
        let is_before_a_number = words.get(at + 1).is_some_and(|next| next.plain().is_none());
        // "- 5" may be minus five.
        let is_a_dash = matches!(&*word.written, "—" | "–" | "--" | "..." | "…")
            || (word.written == "-" && !is_before_a_number);
        let parted = match &word.kind {
            _ if is_a_dash => Some(String::new()),
            // The sign of "+50%" is no "and".
            Kind::Plain(sign) if sign == "plus" => None,
            Kind::Plain(_) => parted(&word.written, literals),
            Kind::Name(_) if word.written.starts_with('$') => parted(&word.written, literals),
            _ => None,
        };
        match parted {
            Some(text) => all.extend(lexer::split(&text, Dialect::Everyday)?),
            None => all.push(word.clone()),
        }
        all.last_mut().into_iter().for_each(|last| last.ends_clause |= word.ends_clause || is_a_dash);
    }
    Ok(all)
}

fn parted(written: &str, literals: &HashSet<&'static str>) -> Option<String> {
    let is_numeric = |text: &str| text.starts_with(|c: char| c.is_ascii_digit() || c == '$' || c == '.');
    let is_known = |text: &str| literals.contains(&*text.to_lowercase());
    if is_known(written) {
        return None;
    }
    if written.contains(DECORATIONS) {
        return Some(written.replace(DECORATIONS, " "));
    }
    if let Some((from, to)) = written.split_once("->") {
        return Some(format!("{from} to {to}"));
    }
    match (written.split_once('@'), written.split_once('/'), written) {
        (Some(("", price)), ..) if price.is_empty() || is_numeric(price) => Some(format!("at {price}")),
        (_, Some((amount, unit)), _) if !amount.is_empty() && is_known(unit) && !is_numeric(unit) => {
            Some(format!("{amount} per {unit}"))
        }
        (_, Some(_), _) if written.split('/').all(|part| part.bytes().all(|b| b.is_ascii_alphabetic())) => {
            Some(written.replace('/', " / "))
        }
        (.., "&" | "+") => Some("and".to_owned()),
        (.., ">") => Some("above".to_owned()),
        (.., "<") => Some("below".to_owned()),
        _ if written.contains('-')
            && written.split('-').all(|part| is_known(part) || part.parse::<u16>().is_ok())
            && written.contains(char::is_alphabetic) =>
        {
            Some(written.replace('-', " "))
        }
        _ => None,
    }
}
