//! Finds every reading of a sentence, by carrying all partial matches forward together.

use std::collections::BTreeSet;

use super::{
    Grammar, Reading,
    lexer::{Kind, Word},
    pattern::{Element, Pattern},
    quantity::plain_at,
    slot::SlotKind,
    vocabulary::Vocabulary,
};

/// In a reading whose chain the sentence names, and does not only imply by its coin.
const CHAIN_IS_SAID: &str = "chain is said";

pub struct Outcome {
    pub readings: BTreeSet<Reading>,
    /// How many words the most successful attempt placed.
    pub furthest: usize,
}

/// Words placed so far, and the fields that they filled.
type Partials = BTreeSet<(usize, Reading)>;

struct Matcher<'a> {
    grammar: &'a Grammar,
    words: &'a [Word],
    vocabulary: &'a Vocabulary,
    furthest: usize,
}

/// `given` is the chain that the call names outside the sentence.
pub fn run(grammar: &Grammar, words: &[Word], vocabulary: &Vocabulary, given: Option<&str>) -> Outcome {
    let Grammar { patterns, clauses, .. } = grammar;
    let mut matcher = Matcher { grammar, words, vocabulary, furthest: 0 };
    let opened = matcher.any_number_of(clauses, Partials::from([(0, Reading::new())]));
    let matched = matcher.one_of(patterns, &opened);
    let closed = matcher.any_number_of(clauses, matched);
    let whole = closed.into_iter().filter(|(placed, _)| *placed == words.len());
    let whole =
        Vec::from_iter(whole.map(|(_, mut reading)| (reading.remove(CHAIN_IS_SAID).is_some(), reading)));
    // Several chains have the coin ETH. It stands for the one that is named, and otherwise for none that needs naming.
    let is_given = |reading: &Reading| given.is_some() && reading.get("chain").map(String::as_str) == given;
    let fits_given = whole.iter().any(|(_, reading)| is_given(reading));
    let stands = |(is_said, reading): &(bool, Reading)| match reading.get("chain") {
        Some(chain) if !is_said => is_given(reading) || (!fits_given && !vocabulary.needs_on(chain)),
        _ => true,
    };
    let readings = whole.into_iter().filter(stands).map(|(_, reading)| reading).collect();
    Outcome { readings, furthest: matcher.furthest }
}

impl Matcher<'_> {
    fn any_number_of(&mut self, clauses: &[Pattern], mut all: Partials) -> Partials {
        let mut newest = all.clone();
        while !newest.is_empty() {
            newest = self.one_of(clauses, &newest);
            newest.retain(|partial| all.insert(partial.clone()));
        }
        all
    }

    fn one_of(&mut self, choices: &[Pattern], from: &Partials) -> Partials {
        let mut reached = Partials::new();
        if !from.is_empty() {
            for choice in choices {
                reached.extend(
                    choice.iter().fold(from.clone(), |partials, element| self.advance(element, partials)),
                );
            }
        }
        reached
    }

    fn advance(&mut self, element: &Element, from: Partials) -> Partials {
        let reached: Partials = match element {
            Element::OneOf(choices) => self.one_of(choices, &from),
            Element::Clauses => self.any_number_of(&self.grammar.clauses, from),
            Element::Word(word) => from
                .into_iter()
                .filter(|(placed, _)| self.words.get(*placed).is_some_and(|next| next.spells(word)))
                .map(|(placed, reading)| (placed + 1, reading))
                .collect(),
            Element::Constant { field, value } => from
                .into_iter()
                .filter_map(|(placed, reading)| Some((placed, fill(reading, field, value)?)))
                .collect(),
            Element::Coin { field, is_wrapped } => from
                .into_iter()
                .filter_map(|(placed, reading)| {
                    let symbol = self.vocabulary.coin_of(reading.get("chain")?, *is_wrapped)?;
                    Some((placed, fill(reading, field, symbol)?))
                })
                .collect(),
            Element::Slot { field, kind } => from
                .iter()
                .flat_map(|(placed, reading)| self.fill_slot(field, *kind, *placed, reading))
                .collect(),
        };
        self.furthest = reached.last().map_or(self.furthest, |(placed, _)| self.furthest.max(*placed));
        reached
    }

    /// In "2 BNB" and "in BNB" it is the coin, and never the chain alone.
    fn is_currency(&self, at: usize) -> bool {
        let is_after_amount = self.words[..at]
            .last()
            .is_some_and(|word| matches!(word.kind, Kind::Number(_)) || word.plain() == Some("in"));
        is_after_amount
            && self.vocabulary.is_coin(plain_at(self.words, at))
            && !matches!(plain_at(self.words, at + 1), "chain" | "smart" | "network")
    }

    fn fill_slot(
        &self,
        field: &'static str,
        kind: SlotKind,
        placed: usize,
        reading: &Reading,
    ) -> Vec<(usize, Reading)> {
        let is_literal = |word: &Word| word.plain().is_some_and(|word| self.grammar.literals.contains(word));
        let is_name =
            matches!(kind, SlotKind::Token | SlotKind::Recipient | SlotKind::Alias | SlotKind::Function);
        if is_name && self.words.get(placed).is_some_and(is_literal) {
            return Vec::new();
        }
        if kind == SlotKind::Chain && self.is_currency(placed) {
            return Vec::new();
        }
        let free_words = self.words[placed..]
            .iter()
            .take_while(|word| !matches!(kind, SlotKind::Phrase | SlotKind::Title) || !is_literal(word))
            .count();
        let fill_with = |(taken, value): (usize, String)| {
            let mut reading = fill(reading.clone(), field, &value)?;
            // A coin that is also a chain's name, as BNB is, names that chain.
            if let (SlotKind::Token, Some(chain)) = (kind, self.vocabulary.chain_implied_by(&value))
                && self.grammar.takes_chain
            {
                reading = fill(reading, "chain", chain.as_str())?;
            }
            if (field, kind) == ("chain", SlotKind::Chain) {
                reading.insert(CHAIN_IS_SAID, String::new());
            }
            Some((placed + taken, reading))
        };
        let fillings = match (field, kind) {
            ("chain", SlotKind::Chain) => self.vocabulary.chains_chosen_at(self.words, placed),
            _ => kind.fill(&self.words[placed..][..free_words], self.vocabulary),
        };
        fillings.into_iter().filter_map(fill_with).collect()
    }
}

/// `None` when the sentence has already given the field another value.
fn fill(mut reading: Reading, field: &'static str, value: &str) -> Option<Reading> {
    (reading.entry(field).or_insert_with(|| value.to_owned()) == value).then_some(reading)
}
