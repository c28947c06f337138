//! The phrases of which a tool's sentence may be made, in any order. `phrasebook/notation.txt` says how they are written.

use std::{
    collections::{BTreeSet, HashSet},
    sync::OnceLock,
};

use super::{
    CHAIN_CLAUSE, COURTESIES, Reading, Vocabulary,
    lexer::Word,
    lists, matcher,
    pattern::{self, Element, Pattern},
    remarks, respelling,
};
use crate::refusal::Refusal;

const TEXT: [&str; 5] = [
    include_str!("phrasebook/notation.txt"),
    include_str!("phrasebook/trades.txt"),
    include_str!("phrasebook/payments.txt"),
    include_str!("phrasebook/orders.txt"),
    include_str!("phrasebook/questions.txt"),
];
const TOKEN_FIELDS: [&str; 5] = ["token", "from_token", "to_token", "pay_with", "receive_token"];

/// Most calls have no use for it, so it is compiled when it is first needed.
pub struct Phrasebook {
    tool: &'static str,
    takes_chain: bool,
    compiled: OnceLock<Result<Compiled, String>>,
}

#[derive(Default)]
struct Compiled {
    phrases: Vec<Pattern>,
    literals: HashSet<&'static str>,
    needs: Vec<Need>,
    /// Of each of these, a reading has at most one.
    rivals: Vec<&'static str>,
    is_question: bool,
}

struct Need {
    /// All of these.
    when: &'static str,
    any_of: &'static str,
    /// Ends "The sentence does not say". A need without it only rules out a reading.
    what: Option<&'static str>,
}

pub struct Read {
    pub words: Vec<Word>,
    pub readings: BTreeSet<Reading>,
    pub furthest: usize,
    pub missing: Option<&'static str>,
}

fn lines() -> impl Iterator<Item = &'static str> {
    TEXT.iter()
        .flat_map(|text| text.lines())
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// The lines of every section whose heading has that name, with those of the sections that it uses.
fn section(name: &str) -> Vec<&'static str> {
    let (mut is_in_it, mut own) = (false, Vec::new());
    for line in lines().filter(|line| !line.starts_with("let ")) {
        match (line.strip_prefix("== "), line.strip_prefix("use ")) {
            (Some(names), _) => is_in_it = names.split(' ').any(|own| own == name),
            (_, Some(others)) if is_in_it => own.extend(others.split(' ').flat_map(section)),
            _ => own.extend(is_in_it.then_some(line)),
        }
    }
    own
}

fn expand(line: &str) -> Result<String, String> {
    let Some((before, (name, after))) =
        line.split_once('<').and_then(|(before, rest)| Some((before, rest.split_once('>')?)))
    else {
        return Ok(line.to_owned());
    };
    let (name, field) = name.split_once(' ').unwrap_or((name, ""));
    let meaning = lines()
        .find_map(|line| line.strip_prefix("let ")?.strip_prefix(name)?.strip_prefix(" = "))
        .ok_or(format!("<{name}> has no meaning"))?;
    Ok(format!("{before}({}){}", expand(&meaning.replace('$', field))?, expand(after)?))
}

fn has(reading: &Reading, field: &str) -> bool {
    match field.split_once('=') {
        Some((field, value)) => reading.get(field).is_some_and(|own| own == value),
        None => reading.contains_key(field),
    }
}

impl Need {
    fn is_unmet_by(&self, reading: &Reading) -> bool {
        self.when.split_whitespace().all(|field| has(reading, field))
            && !self.any_of.split('|').any(|field| has(reading, field))
    }
}

impl Phrasebook {
    pub fn of(tool: &'static str, takes_chain: bool) -> Option<Self> {
        let has_section = lines()
            .filter_map(|line| line.strip_prefix("== "))
            .any(|names| names.split(' ').any(|name| name == tool));
        has_section.then(|| Self { tool, takes_chain, compiled: OnceLock::new() })
    }

    fn compile(&self) -> Result<Compiled, String> {
        let mut book = Compiled::default();
        let common = [COURTESIES].into_iter().chain(self.takes_chain.then_some(CHAIN_CLAUSE));
        for line in section(self.tool).into_iter().chain(common) {
            match line.split_once(' ') {
                Some(("words", words)) => {
                    book.phrases.extend(words.split(' ').map(|word| vec![Element::Word(word)]))
                }
                None if line == "question" => book.is_question = true,
                Some(("one", fields)) => book.rivals.push(fields),
                Some(("needs", need)) => {
                    let (need, what) =
                        need.split_once(": ").map_or((need, None), |(need, what)| (need, Some(what)));
                    let (any_of, when) = need.split_once(" if ").unwrap_or((need, ""));
                    book.needs.push(Need { when, any_of, what });
                }
                // It is kept for as long as the process runs, as the patterns in the source are.
                _ => book.phrases.push(pattern::parse(expand(line)?.leak())?),
            }
        }
        let words = book.phrases.iter().flat_map(pattern::leaves);
        book.literals = words
            .filter_map(|leaf| if let Element::Word(word) = leaf { Some(*word) } else { None })
            .collect();
        Ok(book)
    }

    fn compiled(&self) -> Result<&Compiled, Refusal> {
        self.compiled.get_or_init(|| self.compile()).as_ref().map_err(Refusal::internal)
    }

    /// Whether the reading takes one of its everyday words for a token, as in "sell all my bags".
    pub fn doubts(&self, reading: &Reading, words: &[Word]) -> bool {
        let is_a_token = |word: &str| {
            TOKEN_FIELDS
                .iter()
                .filter_map(|field| reading.get(field))
                .any(|token| token.eq_ignore_ascii_case(word))
        };
        let mut everyday = words
            .iter()
            .filter(|word| !word.is_shouted())
            .filter_map(Word::plain)
            .filter(|word| is_a_token(word));
        everyday.any(|word| self.compiled().is_ok_and(|book| book.literals.contains(word)))
    }

    pub fn read(
        &self,
        words: &[Word],
        vocabulary: &Vocabulary,
        chain: Option<&str>,
    ) -> Result<Read, Refusal> {
        let book = self.compiled()?;
        let words = respelling::respelt(words, &book.literals)?;
        let request = remarks::left_out(&words, book.is_question, vocabulary);
        let whole = self.read_as_it_is(book, words, vocabulary, chain);
        let shorter = request.filter(|_| whole.readings.is_empty() && whole.missing.is_none());
        let shorter = shorter.map(|words| self.read_as_it_is(book, words, vocabulary, chain));
        Ok(shorter.filter(|read| !read.readings.is_empty() || read.missing.is_some()).unwrap_or(whole))
    }

    fn read_as_it_is(
        &self,
        book: &Compiled,
        words: Vec<Word>,
        vocabulary: &Vocabulary,
        chain: Option<&str>,
    ) -> Read {
        let Compiled { phrases, literals, needs, rivals, .. } = book;
        let rules = matcher::Rules {
            patterns: &[],
            clauses: phrases,
            literals,
            takes_chain: self.takes_chain,
            is_free: true,
        };
        let matcher::Outcome { readings, furthest } = matcher::run(&rules, &words, vocabulary, chain);
        let is_consistent = |reading: &Reading| {
            rivals.iter().all(|fields| fields.split('|').filter(|field| has(reading, field)).count() < 2)
                && !needs.iter().any(|need| need.what.is_none() && need.is_unmet_by(reading))
        };
        let lacks = |reading: &Reading| {
            Vec::from_iter(needs.iter().filter(|need| need.is_unmet_by(reading)).filter_map(|need| need.what))
        };
        let (whole, partial): (Vec<_>, Vec<_>) = readings
            .into_iter()
            .filter_map(lists::finish)
            .filter(is_consistent)
            .partition(|reading| lacks(reading).is_empty());
        let missing = partial.iter().map(lacks).min_by_key(Vec::len).and_then(|lacks| lacks.first().copied());
        let unmarked =
            |reading: Reading| reading.into_iter().filter(|(field, _)| !field.starts_with('_')).collect();
        Read { words, readings: whole.into_iter().map(unmarked).collect(), furthest, missing }
    }
}
