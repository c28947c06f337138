//! Reads a plain sentence into a tool's typed fields.
//!
//! A tool states its usual sentences as whole patterns (see `pattern`). One that fits none of those may still be made of
//! the phrases in the tool's `phrasebook`. Either way, a sentence is taken only when every one of its words has a place,
//! or is in one of its `remarks`, and there is exactly one way to read it.

mod diagnosis;
mod lexer;
mod lists;
mod matcher;
mod memo;
mod pattern;
mod phrasebook;
mod quantity;
mod remarks;
mod respelling;
mod slot;
mod vocabulary;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use lexer::Dialect;
use pattern::{Element, Pattern};
use slot::SlotKind;
pub use vocabulary::{ChainWords, Vocabulary};

use crate::refusal::{ErrorCode, Refusal};

/// Field names and their values, spelled as the typed fields take them.
pub type Reading = BTreeMap<&'static str, String>;

/// The sentences that one tool takes.
#[derive(Clone, Copy, Debug)]
pub struct Forms {
    /// Words that ask for this tool. They never stand for a token or a name, in any tool's sentence.
    pub verbs: &'static [&'static str],
    pub patterns: &'static [&'static str],
    /// Phrases that may stand before or after a pattern, in any order.
    pub clauses: &'static [&'static str],
    /// Shown in the tool's schema and in refusals.
    pub examples: &'static [&'static str],
}

impl Forms {
    /// For a tool whose sentences are all made from its phrasebook.
    pub const fn of_phrasebook(examples: &'static [&'static str]) -> Self {
        Self { verbs: &[], patterns: &[], clauses: &[], examples }
    }
}

const COURTESIES: &str = "(please|pls|plz|kindly|thanks|thx|thank you|hey|hi|hello|ok|okay|just|for me|now|right now|right away|immediately|asap|\
    (can|could|will) you|would you (please|kindly)|yes|go ahead and|i (want|need|would like) [you] to|i'd like [you] to|i wanna|let's|lets|help me)";
const CHAIN_CLAUSE: &str = "[on|in|over|over on|via] [the] {chain:chain} [chain|network|mainnet]";

pub struct Grammar {
    forms: Forms,
    patterns: Vec<Pattern>,
    clauses: Vec<Pattern>,
    /// The words that the patterns spell out. Unquoted, they never stand for a token or a name.
    literals: HashSet<&'static str>,
    dialect: Dialect,
    takes_chain: bool,
    phrasebook: Option<phrasebook::Phrasebook>,
}

impl Grammar {
    /// Fails on a malformed pattern, which is a programming error.
    pub fn compile(tool: &'static str, forms: Forms, takes_chain: bool) -> Result<Self, String> {
        let clauses =
            forms.clauses.iter().copied().chain([COURTESIES]).chain(takes_chain.then_some(CHAIN_CLAUSE));
        let clauses: Vec<Pattern> = clauses.map(pattern::parse).collect::<Result<_, _>>()?;
        let patterns: Vec<Pattern> =
            forms.patterns.iter().copied().map(pattern::parse).collect::<Result<_, _>>()?;
        let (mut literals, mut dialect) = (HashSet::new(), Dialect::Everyday);
        for leaf in patterns.iter().chain(&clauses).flat_map(pattern::leaves) {
            match leaf {
                Element::Word(word) => drop(literals.insert(*word)),
                Element::Slot { kind: SlotKind::Hex | SlotKind::Function, .. } => dialect = Dialect::Solidity,
                _ => {}
            }
        }
        Ok(Self {
            forms,
            patterns,
            clauses,
            literals,
            dialect,
            takes_chain,
            phrasebook: phrasebook::Phrasebook::of(tool, takes_chain),
        })
    }

    /// `chain` is the key of the one that the call names outside the sentence.
    pub fn read(
        &self,
        sentence: &str,
        vocabulary: &Vocabulary,
        chain: Option<&str>,
    ) -> Result<Reading, Refusal> {
        let words = lexer::split(sentence, self.dialect)?;
        let rules = matcher::Rules {
            patterns: &self.patterns,
            clauses: &self.clauses,
            literals: &self.literals,
            takes_chain: self.takes_chain,
            is_free: false,
        };
        let matcher::Outcome { readings, mut furthest } = matcher::run(&rules, &words, vocabulary, chain);
        let usual = self.only(readings, &words, vocabulary)?;
        let book = self
            .phrasebook
            .as_ref()
            .filter(|book| usual.as_ref().is_none_or(|reading| book.doubts(reading, &words)));
        let (mut words, mut missing) = (words, None);
        if let Some(book) = book {
            let free = book.read(&words, vocabulary, chain)?;
            match (self.only(free.readings, &free.words, vocabulary), &usual) {
                (Ok(Some(reading)), _) => return Ok(reading),
                (Err(refusal), None) => return Err(refusal),
                _ => {}
            }
            missing = free.missing;
            if self.patterns.is_empty() || (free.furthest > furthest && free.furthest < free.words.len()) {
                (words, furthest) = (free.words, free.furthest);
            }
        }
        usual.ok_or_else(|| {
            crate::absent::refusal(
                words.iter().filter(|word| !word.is_shouted()).filter_map(lexer::Word::plain),
            )
            .unwrap_or_else(|| self.refuse(&diagnosis::explain(&words, furthest, missing, self, vocabulary)))
        })
    }

    /// Whether it has a phrasebook, and so knows enough wordings to be asked about another tool's sentence.
    pub fn has_phrasebook(&self) -> bool {
        self.phrasebook.is_some()
    }

    fn only(
        &self,
        mut readings: BTreeSet<Reading>,
        words: &[lexer::Word],
        vocabulary: &Vocabulary,
    ) -> Result<Option<Reading>, Refusal> {
        // "bnb" may be the coin, which implies its chain, or only the chain: the fuller reading says both.
        let all = readings.clone();
        readings.retain(|own| {
            !all.iter()
                .any(|other| other.len() > own.len() && own.iter().all(|(k, v)| other.get(k) == Some(v)))
        });
        self.settle_token_or_chain(&mut readings, words, vocabulary)?;
        match readings.len() {
            0 | 1 => Ok(readings.pop_first()),
            _ => Err(self.refuse("The sentence can be read in more than one way.")),
        }
    }

    /// "My stop on OP" is of a token, and "my stop on base" may be of a token or of a chain.
    fn settle_token_or_chain(
        &self,
        readings: &mut BTreeSet<Reading>,
        words: &[lexer::Word],
        vocabulary: &Vocabulary,
    ) -> Result<(), Refusal> {
        let chosen = |reading: &Reading| reading.get("chain").filter(|key| vocabulary.needs_on(key)).cloned();
        let Some(key) = readings.iter().find_map(chosen) else { return Ok(()) };
        if readings.iter().all(|reading| chosen(reading).is_some()) {
            return Ok(());
        }
        let names_it = |word: &&lexer::Word| {
            word.plain().and_then(|word| vocabulary.chain_named(word)).is_some_and(|own| own.as_str() == key)
        };
        let unclear = words.iter().filter(names_it).find(|word| word.written != word.written.to_uppercase());
        if let Some(word) = unclear.filter(|_| vocabulary.offered_chains().contains(&key.as_str())) {
            let (written, symbol) = (&word.written, word.written.to_uppercase());
            return Err(self.refuse(&format!(
                "\"{written}\" may be a chain or a token. Write \"on {written} network\" for the chain, or {symbol} for the token."
            )));
        }
        readings.retain(|reading| chosen(reading).is_none());
        Ok(())
    }

    fn refuse(&self, cause: &str) -> Refusal {
        let examples: Vec<String> =
            self.forms.examples.iter().map(|example| format!("\"{example}\"")).collect();
        ErrorCode::NeedsClarification.because(format!(
            "{cause} Nothing was done. Write it like {}, or use the typed fields.",
            examples.join(" or ")
        ))
    }
}
