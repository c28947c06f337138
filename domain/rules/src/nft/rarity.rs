//! Ranks by the OpenRarity method.
//!
//! An item's score there is the information in its traits: the sum of −log p over every trait of the collection, where
//! lacking a trait is a value too, and so is the number of traits. That orders items as the product of the counts
//! does, in reverse, so whole numbers give the ranks exactly. Where an item has several values of one trait, each adds
//! its own information.

use std::{cmp::Reverse, collections::HashMap};

use bigdecimal::num_bigint::BigUint;

use super::Traits;

/// No folded name has a capital letter, so none is this.
const TRAIT_COUNT: &str = "Count";
/// Past this many names, the work for each item is no longer small.
const MOST_NAMES: usize = 256;

/// Takes items one at a time, and keeps only a number for each of their traits.
#[derive(Default)]
pub struct Census {
    names: HashMap<String, usize>,
    values: HashMap<(usize, String), u32>,
    /// For each trait, how many items have any value of it.
    bearers: Vec<u64>,
    /// For each value: its trait, and how many items have it.
    counts: Vec<(usize, u64)>,
    items: Vec<Box<[u32]>>,
}

impl Census {
    /// The traits are folded.
    pub fn add(&mut self, mut traits: Traits) {
        let count = traits.values().flatten().filter(|value| *value != "none").count();
        traits.insert(TRAIT_COUNT.to_owned(), [count.to_string()].into());
        let mut item = Vec::new();
        for (name, values) in traits {
            let name = *self.names.entry(name).or_insert_with(|| {
                self.bearers.push(0);
                self.bearers.len() - 1
            });
            self.bearers[name] += u64::from(!values.is_empty());
            for value in values {
                let value = *self.values.entry((name, value)).or_insert_with(|| {
                    self.counts.push((name, 0));
                    self.counts.len() as u32 - 1
                });
                self.counts[value as usize].1 += 1;
                item.push(value);
            }
        }
        self.items.push(item.into());
    }

    pub fn is_too_varied(&self) -> bool {
        self.names.len() > MOST_NAMES || self.counts.len() > 200_000
    }

    /// Placeholders are all alike, so a collection is hidden while over half of its items are.
    pub fn is_revealed(&self) -> bool {
        let mut alike: HashMap<&[u32], usize> = HashMap::new();
        self.items.iter().for_each(|item| *alike.entry(item).or_default() += 1);
        alike.values().max().is_some_and(|most| most * 2 <= self.items.len())
    }

    /// In the order of `add`. 1 is the rarest; items with more one-of-a-kind traits come first; equals share a rank.
    pub fn ranks(&self) -> Vec<u32> {
        let all = self.items.len() as u64;
        let counts_of = |item: &[u32]| {
            let mut lacking: Vec<_> = self.bearers.iter().map(|bearers| Some(all - bearers)).collect();
            let own = item.iter().map(|value| self.counts[*value as usize]);
            own.clone().for_each(|(name, _)| lacking[name] = None);
            own.map(|(_, count)| count).chain(lacking.into_iter().flatten()).collect::<Vec<u64>>()
        };
        let most = self.items.iter().map(|item| counts_of(item).len()).max().unwrap_or_default();
        let rarity = |item: &[u32]| {
            let mut counts = counts_of(item);
            let unique = counts[..item.len()].iter().filter(|count| **count == 1).count();
            // Products compare only if they have as many factors. A value that all items have carries no information.
            counts.resize(most, all);
            (Reverse(unique), counts.into_iter().product::<BigUint>())
        };
        let mut sorted: Vec<_> = self.items.iter().enumerate().map(|(at, item)| (rarity(item), at)).collect();
        sorted.sort();
        let (mut ranks, mut rank) = (vec![0; sorted.len()], 1);
        for equals in sorted.chunk_by(|one, other| one.0.1 == other.0.1) {
            equals.iter().for_each(|(_, at)| ranks[*at] = rank);
            rank += equals.len() as u32;
        }
        ranks
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// A letter is a value, its place the trait, and a dot the lack of one. After a plus come second values.
    fn census<'a>(items: impl IntoIterator<Item = &'a str>) -> Census {
        let mut census = Census::default();
        for item in items {
            let mut traits = Traits::new();
            for values in item.split('+') {
                for (name, value) in values.char_indices().filter(|(_, value)| *value != '.') {
                    traits.entry(name.to_string()).or_default().insert(value.to_string());
                }
            }
            census.add(traits);
        }
        census
    }

    #[test]
    fn a_one_of_a_kind_trait_outranks_a_higher_score_and_equals_share() {
        let items = ["aaa", "aaa", "aaa", "aaa", "aaz", "bb.", "bb.", "ab.", "baa"];
        assert_eq!(census(items).ranks(), [6, 6, 6, 6, 1, 2, 2, 4, 5]);
    }

    #[test]
    fn a_second_value_of_a_trait_makes_an_item_rarer() {
        assert_eq!(census(["ea", "ea", "ea+c", "ea", "ea", "ea"]).ranks(), [2, 2, 1, 2, 2, 2]);
        let items = ["a+b", "a+b", "a+c", "a+c", "b", "b", "a", "a", "."];
        assert_eq!(census(items).ranks(), [4, 4, 2, 2, 6, 6, 8, 8, 1]);
    }

    #[test]
    fn placeholders_are_not_a_reveal() {
        for (items, is_revealed) in
            [("", false), ("a", false), (". . .", false), ("a a a b", false), ("a a b c", true)]
        {
            assert_eq!(census(items.split_whitespace()).is_revealed(), is_revealed, "{items}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_rank_does_not_depend_on_the_order_of_items(items in prop::collection::vec("[ab.][abc][a.](\\+[bc])?", 1..30)) {
            let ranks = census(items.iter().map(String::as_str)).ranks();
            let mut backwards = census(items.iter().rev().map(String::as_str)).ranks();
            backwards.reverse();
            prop_assert_eq!(&ranks, &backwards);
            for rank in &ranks {
                prop_assert_eq!(ranks.iter().filter(|other| *other < rank).count() + 1, *rank as usize);
            }
        }
    }
}
