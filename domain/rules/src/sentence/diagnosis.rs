//! Says why a sentence has no reading.

use std::collections::BTreeSet;

use super::{
    Grammar,
    lexer::{Dialect, Kind, Word},
    quantity,
    vocabulary::{CONDITIONS, ChainWords, NEGATIONS, Vocabulary},
};
use crate::text::quoted;

/// `missing` is what it lacks, if all of its words have a place.
pub fn explain(
    words: &[Word],
    placed: usize,
    missing: Option<&str>,
    grammar: &Grammar,
    vocabulary: &Vocabulary,
) -> String {
    let is_reserved = |word: &&Word| {
        word.plain().is_some_and(|word| grammar.literals.contains(word) || !vocabulary.may_be_symbol(word))
            && word.plain().is_some_and(|word| word != "usd" && vocabulary.chain_implied_by(word).is_none())
    };
    let has_lower_case = words.iter().any(|word| word.written.bytes().any(|b| b.is_ascii_lowercase()));
    let hint = words.iter().filter(|word| word.is_shouted()).find(is_reserved).filter(|_| has_lower_case);
    let hint =
        hint.map(|Word { written, .. }| format!(" If {written} is a token's symbol, write ${written}."));
    let cause = missing.map_or_else(
        || cause(words, placed, grammar, vocabulary),
        |what| format!("The sentence does not say {what}."),
    );
    cause + &hint.unwrap_or_default()
}

fn cause(
    words: &[Word],
    placed: usize,
    Grammar { forms, dialect, literals, takes_chain, .. }: &Grammar,
    vocabulary: &Vocabulary,
) -> String {
    let plain = || words.iter().filter_map(Word::plain);
    if let Some(word) = plain().find(|word| NEGATIONS.contains(word)) {
        return format!("The sentence has a negation, {}.", quoted(word));
    }
    let takes_conditions = literals.contains("below") || literals.contains("monthly");
    if let Some(word) = plain().find(|word| CONDITIONS.contains(word) && !takes_conditions) {
        return format!("The sentence has a condition, {}, and this tool acts at once.", quoted(word));
    }
    // A read has no verb of its own, and must not send its caller to a tool that moves money.
    let is_command = |at: &usize| {
        !forms.verbs.is_empty()
            && (*at == 0 || !matches!(quantity::plain_at(words, at - 1), "in" | "slippage" | "call"))
    };
    let commands = (0..words.len()).filter(is_command).filter_map(|at| words[at].plain());
    let verbs: Vec<(&str, &str)> =
        commands.filter_map(|word| Some((word, vocabulary.tool_for(word)?))).collect();
    match verbs[..] {
        [(verb, _), ..] if !forms.verbs.contains(&verb) => {
            return format!("{} is not what this tool does.", quoted(verb));
        }
        [_, (verb, _), ..] => {
            return format!(
                "The sentence has a second instruction, {}. Make one call for each.",
                quoted(verb)
            );
        }
        _ => {}
    }
    if let Some(word) = plain()
        .find(|word| matches!(*word, "half" | "quarter" | "whole"))
        .filter(|_| !plain().any(|word| word == "my"))
    {
        return format!(
            "{} could be a part of one token or of the whole balance. Give a number or a percentage.",
            quoted(word)
        );
    }
    let chains: BTreeSet<String> =
        (0..words.len()).flat_map(|at| vocabulary.chains_chosen_at(words, at)).map(|(_, key)| key).collect();
    if chains.len() > 1 && *takes_chain {
        return "The sentence names two chains.".to_owned();
    }
    let rest: Vec<&str> = words.iter().skip(placed).map(|word| word.written.as_str()).collect();
    let rest = quoted(&rest.join(" "));
    let has_amount =
        words.iter().any(|word| matches!(word.kind, Kind::Number(_) | Kind::Dollars(_) | Kind::Percent(_)))
            || plain().any(|word| {
                matches!(word, "all" | "everything" | "entire" | "half" | "quarter")
                    || quantity::in_words(word).is_some()
            });
    let needs_amount = forms.patterns.iter().any(|pattern| pattern.contains("amount:"));
    let last = words[..placed].last();
    let is_after_on = last.and_then(Word::plain) == Some("on");
    let is_after_amount = last.is_some_and(|word| {
        matches!(word.kind, Kind::Number(_) | Kind::Dollars(_)) || word.plain() == Some("usd")
    });
    let unchosen = || {
        let is_its_coin = |chain: &&ChainWords| {
            plain().any(|word| [&chain.coin, &chain.wrapper].iter().any(|own| own.eq_ignore_ascii_case(word)))
        };
        let by_coin = vocabulary
            .chains
            .iter()
            .find(is_its_coin)
            .filter(|chain| chain.only_after_on && placed == words.len());
        let by_name = vocabulary.chains_starting(&words[placed..]).pop().map(|(_, key)| key);
        by_name.filter(|key| vocabulary.needs_on(key)).or(by_coin.map(|chain| chain.key.to_string()))
    };
    if let Some(chain) =
        unchosen().filter(|_| chains.is_empty() && *takes_chain && (has_amount || !needs_amount))
    {
        format!("The sentence chooses no chain. To mean that one, write \"on {chain}\".")
    } else if placed == words.len() {
        match words.last() {
            Some(last) if has_amount || !needs_amount => {
                format!("The sentence is incomplete: more must follow {}.", quoted(&last.written))
            }
            _ => "The sentence is missing an amount.".to_owned(),
        }
    } else if is_after_on && !vocabulary.chains_starting(&words[placed..]).is_empty() {
        format!("The sentence names the coin of another chain than {rest}.")
    } else if is_after_on && *dialect == Dialect::Solidity {
        format!("{rest} is neither a contract's address nor a supported chain.")
    } else if is_after_on && placed + 1 == words.len() && *takes_chain {
        let keys = vocabulary.offered_chains();
        format!(
            "{rest} is not a supported chain, and has no other place here. The chains are {}.",
            keys.join(" and ")
        )
    } else if needs_amount
        && is_after_amount
        && matches!(quantity::plain_at(words, placed), "to" | "for" | "into")
    {
        format!("The sentence names no token before {rest}.")
    } else if needs_amount && !has_amount {
        format!("The sentence has no amount in digits, and these words have no place: {rest}.")
    } else {
        format!("These words have no place: {rest}.")
    }
}
