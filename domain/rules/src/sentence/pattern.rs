//! The notation in which tools state their sentences.
//!
//! | Written | Matches |
//! |---|---|
//! | `buy` | that word |
//! | `(a\|b c)` | one of the alternatives |
//! | `[a\|b c]` | one of them, or nothing |
//! | `{field:kind}` | a value of a [`SlotKind`], which fills `field` |
//! | `{field=value}` | nothing, and fills `field` |
//! | `{field=@coin}`, `{field=@wrapper}` | nothing, and fills `field` with that symbol of the chain named so far |
//! | `{field=@item}` | nothing, and moves the token, amount, recipient and share so far to the end of that list |
//! | `<show>` | one of the [`PHRASES`] |
//! | `~` | any of the clauses, which may always stand at either end |

use winnow::{
    Parser, Result as Parsed,
    ascii::space0,
    combinator::{alt, delimited, repeat, separated, separated_pair},
    token::take_while,
};

use super::slot::SlotKind;

/// Wordings that many tools share.
const PHRASES: &[(&str, &str)] = &[
    ("show", "(show|list|check|get|give|tell|display|fetch|see|view|know|look up|pull up|find out) [me]"),
    ("whats", "(what's|whats|what is|what are)"),
    ("token", "[the|this] [token [at]] {token:token} [stock] [token|coin]"),
    ("contract", "[the|this] [contract|address|contract at [address]]"),
];

pub type Pattern = Vec<Element>;

#[derive(Clone, Debug)]
pub enum Element {
    Word(&'static str),
    OneOf(Vec<Pattern>),
    Clauses,
    Slot { field: &'static str, kind: SlotKind },
    Constant { field: &'static str, value: &'static str },
    Coin { field: &'static str, is_wrapped: bool },
    Item { list: &'static str },
}

pub fn parse(pattern: &'static str) -> Result<Pattern, String> {
    sequence.parse(pattern).map_err(|error| error.to_string())
}

/// Every word, slot and constant, however deeply nested.
pub fn leaves(pattern: &Pattern) -> Vec<&Element> {
    let mut all = Vec::new();
    for element in pattern {
        match element {
            Element::OneOf(choices) => all.extend(choices.iter().flat_map(leaves)),
            leaf => all.push(leaf),
        }
    }
    all
}

fn sequence(input: &mut &'static str) -> Parsed<Pattern> {
    repeat(1.., delimited(space0, element, space0)).parse_next(input)
}

fn alternatives(input: &mut &'static str) -> Parsed<Vec<Pattern>> {
    separated(1.., sequence, '|').parse_next(input)
}

fn name(input: &mut &'static str) -> Parsed<&'static str> {
    take_while(1.., ('a'..='z', '0'..='9', '_', '\'', '&', '/')).parse_next(input)
}

fn element(input: &mut &'static str) -> Parsed<Element> {
    let slot = separated_pair(name, ':', name.parse_to()).map(|(field, kind)| Element::Slot { field, kind });
    let value = take_while(1.., ('a'..='z', 'A'..='Z', '0'..='9', '_', '.', '%', ' '));
    let constant = separated_pair(name, '=', value).map(|(field, value)| Element::Constant { field, value });
    let coin = separated_pair(name, "=@", alt(("coin".value(false), "wrapper".value(true))))
        .map(|(field, is_wrapped)| Element::Coin { field, is_wrapped });
    let item = winnow::combinator::terminated(name, "=@item").map(|list| Element::Item { list });
    let phrase = |name| parse(PHRASES.iter().find(|(own, _)| *own == name)?.1).ok();
    alt((
        delimited('<', name.verify_map(phrase), '>').map(|phrase| Element::OneOf(vec![phrase])),
        name.map(Element::Word),
        '~'.value(Element::Clauses),
        delimited('(', alternatives, ')').map(Element::OneOf),
        delimited('[', alternatives, ']').map(|mut choices| {
            choices.push(Pattern::new());
            Element::OneOf(choices)
        }),
        delimited('{', alt((slot, constant, coin, item)), '}'),
    ))
    .parse_next(input)
}
