//! The words that have one meaning in every tool's sentences.

use super::lexer::Word;
use crate::asset::ChainKey;

pub const NEGATIONS: &[&str] = &[
    "not",
    "no",
    "never",
    "don't",
    "dont",
    "cannot",
    "can't",
    "won't",
    "shouldn't",
    "except",
    "without",
    "nothing",
    "nobody",
    "none",
    "doesn't",
    "wouldn't",
    "avoid",
    "instead",
];

pub const CONDITIONS: &[&str] = &[
    "if",
    "when",
    "whenever",
    "unless",
    "until",
    "once",
    "after",
    "before",
    "while",
    "provided",
    "above",
    "below",
    "every",
    "daily",
    "weekly",
    "monthly",
    "hourly",
    "tomorrow",
    "tonight",
    "later",
    "next",
    "soon",
    "temporarily",
    "till",
];

#[rustfmt::skip]
pub const FUNCTION_WORDS: &[&str] = &[
    "a", "account", "address", "again", "all", "an", "and", "any", "as", "at", "balance", "balances",
    "billion", "both", "cents", "maybe", "bps", "bucks", "but", "by", "chain", "coin", "coins", "dollar", "dollars", "each",
    "entire", "everything", "for", "from", "full", "half", "her", "him", "how", "hundred", "i", "in",
    "into", "is", "it", "kindly", "me", "million", "more", "my", "myself", "network", "now", "of", "on",
    "or", "over", "percent", "please", "pls", "quarter", "rest", "right", "share", "shares", "slippage",
    "should", "some", "stock", "thank", "thanks", "that", "the", "them", "then", "this", "thousand", "to", "token",
    "tokens", "twice", "usd", "unlimited", "using", "verified", "wallet", "what", "which", "who", "whole", "why", "with", "worth",
    "you",
];

#[derive(Clone, Debug)]
pub struct ChainWords {
    pub key: ChainKey,
    /// In lower case; a name may be several words.
    pub names: Vec<String>,
    /// Its names are everyday words, which elsewhere in a sentence are still a token's or a recipient's. Nor does its
    /// coin choose it.
    pub only_after_on: bool,
    /// Customers are told of it.
    pub is_offered: bool,
    /// What its NFTs are priced in.
    pub nft_unit: String,
    /// The symbols of its native coin and of that coin's wrapped form, in upper case.
    pub coin: String,
    pub wrapper: String,
}

#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    pub chains: Vec<ChainWords>,
    /// Each verb with the tool that it asks for.
    pub verbs: Vec<(&'static str, &'static str)>,
}

impl Vocabulary {
    pub fn chain_named(&self, name: &str) -> Option<&ChainKey> {
        let is_named = |chain: &&ChainWords| chain.names.iter().any(|own| own.eq_ignore_ascii_case(name));
        self.chains.iter().find(is_named).map(|chain| &chain.key)
    }

    pub fn offered_chains(&self) -> Vec<&str> {
        self.chains.iter().filter(|chain| chain.is_offered).map(|chain| chain.key.as_str()).collect()
    }

    /// The one that the word means wherever it stands.
    pub(super) fn chain_implied_by(&self, word: &str) -> Option<&ChainKey> {
        self.chain_named(word).filter(|key| !self.needs_on(key.as_str()))
    }

    pub(super) fn needs_on(&self, chain: &str) -> bool {
        self.chains.iter().any(|own| own.key.as_str() == chain && own.only_after_on)
    }

    /// Those that the words from `at` on choose.
    pub(super) fn chains_chosen_at(&self, words: &[Word], at: usize) -> Vec<(usize, String)> {
        let before = words[..at].iter().rev().map(Word::plain).find(|word| *word != Some("the")).flatten();
        let mut found = self.chains_starting(&words[at..]);
        found.retain(|(_, key)| !self.needs_on(key) || matches!(before, Some("on" | "over" | "via")));
        found
    }

    pub(super) fn chains_starting(&self, words: &[Word]) -> Vec<(usize, String)> {
        let mut found = Vec::new();
        for chain in &self.chains {
            for name in &chain.names {
                let length = name.split(' ').count();
                if words.iter().take(length).map(Word::plain).eq(name.split(' ').map(Some)) {
                    found.push((length, chain.key.to_string()));
                }
            }
        }
        found
    }

    pub(super) fn coin_of(&self, chain: &str, is_wrapped: bool) -> Option<&str> {
        let chain = self.chains.iter().find(|own| own.key.as_str() == chain)?;
        Some(if is_wrapped { &chain.wrapper } else { &chain.coin })
    }

    pub(super) fn chains_with_coin(&self, symbol: &str, is_wrapped: bool) -> Vec<(usize, String)> {
        let keys = self.chains.iter().map(|chain| chain.key.to_string());
        keys.filter(|key| self.coin_of(key, is_wrapped) == Some(symbol)).map(|key| (1, key)).collect()
    }

    pub(super) fn tool_for(&self, verb: &str) -> Option<&'static str> {
        self.verbs.iter().find(|(own, _)| *own == verb).map(|(_, tool)| *tool)
    }

    pub(super) fn is_coin(&self, word: &str) -> bool {
        self.chains.iter().any(|chain| chain.coin.eq_ignore_ascii_case(word))
    }

    pub(super) fn may_be_symbol(&self, word: &str) -> bool {
        self.is_coin(word)
            || (!word.is_empty()
                && self.may_be_name(word)
                && word.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'.'))
    }

    /// Unlike a name, it may be one of the tools' verbs.
    pub(super) fn may_be_function(&self, word: &str) -> bool {
        self.tool_for(word).is_some() || self.may_be_name(word)
    }

    pub(super) fn may_be_name(&self, word: &str) -> bool {
        ![NEGATIONS, CONDITIONS, FUNCTION_WORDS].iter().any(|words| words.contains(&word))
            && self.tool_for(word).is_none()
            && self.chain_implied_by(word).is_none()
    }
}
