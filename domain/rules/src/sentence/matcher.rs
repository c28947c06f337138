//! Finds every reading of a sentence, by carrying all partial matches forward together.

use std::collections::BTreeSet;

use super::{
    Reading,
    lexer::{Kind, Word},
    lists, memo,
    pattern::{Element, Pattern},
    quantity::plain_at,
    slot::SlotKind,
    vocabulary::Vocabulary,
};

/// In a reading whose chain the sentence names, and does not only imply by its coin.
const CHAIN_IS_SAID: &str = "chain is said";

/// Of partial matches, added up over every step. A list whose items can each be read in two ways doubles them with each.
const MOST_WORK: usize = 100_000;

pub struct Outcome {
    pub readings: BTreeSet<Reading>,
    /// How many words the most successful attempt placed.
    pub furthest: usize,
}

/// Words placed so far, and the fields that they filled.
type Partials = BTreeSet<(usize, Reading)>;

pub struct Rules<'a> {
    pub patterns: &'a [Pattern],
    pub clauses: &'a [Pattern],
    pub literals: &'a std::collections::HashSet<&'static str>,
    pub takes_chain: bool,
    /// The clauses are a phrasebook's, of which a whole sentence is made. Nothing but they themselves keeps a number from
    /// being given twice, or says where a name ends.
    pub is_free: bool,
}

struct Matcher<'a> {
    grammar: &'a Rules<'a>,
    words: &'a [Word],
    vocabulary: &'a Vocabulary,
    furthest: usize,
    work: usize,
}

/// `given` is the chain that the call names outside the sentence.
pub fn run(grammar: &Rules<'_>, words: &[Word], vocabulary: &Vocabulary, given: Option<&str>) -> Outcome {
    let Rules { patterns, clauses, is_free, .. } = *grammar;
    let mut matcher = Matcher { grammar, words, vocabulary, furthest: 0, work: 0 };
    let opened = matcher.any_number_of(clauses, Partials::from([(0, Reading::new())]));
    let matched = matcher.one_of(patterns, &opened);
    let closed = if is_free { opened } else { matcher.any_number_of(clauses, matched) };
    let whole = closed.into_iter().filter(|(placed, _)| *placed == words.len() && matcher.work <= MOST_WORK);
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
        for choice in choices {
            if !from.iter().any(|(placed, _)| self.may_begin(choice, *placed)) {
                continue;
            }
            let mut partials = from.clone();
            for element in choice {
                partials = self.advance(element, partials);
                if partials.is_empty() {
                    break;
                }
            }
            reached.append(&mut partials);
        }
        reached
    }

    /// False only where it cannot. Most choices fail at their first word, and so need no copy of any reading.
    fn may_begin(&self, pattern: &[Element], placed: usize) -> bool {
        match pattern.split_first() {
            Some((Element::Word(word), _)) => self.words.get(placed).is_some_and(|next| next.spells(word)),
            Some((Element::OneOf(choices), rest)) => choices
                .iter()
                .any(|choice| self.may_begin(if choice.is_empty() { rest } else { choice }, placed)),
            _ => true,
        }
    }

    fn advance(&mut self, element: &Element, from: Partials) -> Partials {
        self.work += from.len();
        let reached: Partials = match element {
            _ if self.work > MOST_WORK => Partials::new(),
            Element::OneOf(choices) => self.one_of(choices, &from),
            Element::Clauses => self.any_number_of(self.grammar.clauses, from),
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
            Element::Item { list } => from
                .into_iter()
                .filter_map(|(placed, reading)| Some((placed, lists::gather(reading, list)?)))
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
        let is_token = matches!(kind, SlotKind::Token | SlotKind::Symbol | SlotKind::Currency);
        let is_name = is_token || matches!(kind, SlotKind::Recipient | SlotKind::Alias | SlotKind::Function);
        let Some(first) = self.words.get(placed) else { return Vec::new() };
        if kind == SlotKind::Currency
            && first.plain().is_some_and(|word| crate::names::DOLLARS.contains(&&*word.to_ascii_uppercase()))
        {
            return Vec::from_iter(
                fill(reading.clone(), field, crate::names::DOLLARS[0]).map(|reading| (placed + 1, reading)),
            );
        }
        // A phrasebook has so many words that one in capitals, among others that are not, may be a symbol too.
        let stands_out = || {
            first.is_shouted()
                && self
                    .words
                    .iter()
                    .any(|word| word.plain().is_some() && !word.is_shouted() && word.written.len() > 1)
        };
        if is_name && is_literal(first) && !(self.grammar.is_free && is_token && stands_out()) {
            return Vec::new();
        }
        if self.grammar.is_free && !is_token && kind != SlotKind::Chain && reading.contains_key(field) {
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
            if let (true, Some(chain)) = (is_token, self.vocabulary.chain_implied_by(&value))
                && self.grammar.takes_chain
            {
                reading = fill(reading, "chain", chain.as_str())?;
            }
            if field == "chain" && matches!(kind, SlotKind::Chain | SlotKind::Destination) {
                reading.insert(CHAIN_IS_SAID, String::new());
            }
            Some((placed + taken, reading))
        };
        let fillings = match (field, kind) {
            ("chain", SlotKind::Chain) => self.vocabulary.chains_chosen_at(self.words, placed),
            (_, SlotKind::Memo) => Vec::from_iter(memo::starting(&self.words[placed..], self.vocabulary)),
            (_, SlotKind::Recipient | SlotKind::Alias) if self.grammar.is_free => {
                // All that could be a part of the name is: the address book refuses a name that is too long, and may have a shorter one.
                let own = |at: &usize| {
                    let word = &self.words[*at];
                    *at == placed
                        || (!self.words[at - 1].ends_clause
                            && (!is_literal(word) || matches!(word.plain(), Some("wallet" | "account"))))
                };
                let name = &self.words[placed..][..(placed..self.words.len()).take_while(own).count()];
                Vec::from_iter(kind.fill(name, self.vocabulary).pop())
            }
            _ => kind.fill(&self.words[placed..][..free_words], self.vocabulary),
        };
        // "Stop loss 2 ETH" has no price, and "half ETH" may be half a coin.
        let is_of_a_token = |taken: usize| {
            let next = self.words.get(placed + taken).filter(|_| !self.words[placed + taken - 1].ends_clause);
            next.is_some_and(|next| match next.plain() {
                Some("of" | "my" | "worth") => kind != SlotKind::Portion,
                Some("share" | "shares" | "tokens" | "coins") => true,
                Some("a" | "an") => kind == SlotKind::Portion,
                _ => {
                    !is_literal(next)
                        && !SlotKind::Token.fill(std::slice::from_ref(next), self.vocabulary).is_empty()
                }
            })
        };
        let stands_alone = matches!(kind, SlotKind::Price | SlotKind::Change | SlotKind::Portion);
        let fillings = fillings.into_iter().filter(|(taken, _)| !(stands_alone && is_of_a_token(*taken)));
        fillings.filter_map(fill_with).collect()
    }
}

/// `None` when the sentence has already given the field another value, or has it already and may have it only `once`.
fn fill(mut reading: Reading, field: &'static str, value: &str) -> Option<Reading> {
    if value == "once" && reading.contains_key(field) {
        return None;
    }
    (reading.entry(field).or_insert_with(|| value.to_owned()) == value).then_some(reading)
}
