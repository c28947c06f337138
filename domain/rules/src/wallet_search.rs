//! Which blocks to read to see every transaction of one wallet, without reading them all.
//!
//! Blocks are skipped while the wallet's nonce stands still. A node can report a nonce a little ahead of or
//! behind the block that was asked for, so a nonce counts as used only once its transaction has been seen. One
//! that stays unexplained is given up on, since an EIP-7702 authorisation uses a nonce with no transaction.

use serde::{Deserialize, Serialize};

/// How many blocks to look back, and to wait, for an unexplained nonce.
const MARGIN: u64 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Search {
    /// The last block that needs no reading.
    pub block: u64,
    /// The wallet's first nonce whose transaction has not been seen.
    pub nonce: u64,
    /// The block of the last transaction seen.
    last_seen_in: u64,
    /// The head at which the nonce was first found to be ahead of what the blocks showed.
    unexplained_since: Option<u64>,
}

impl Search {
    pub fn starting_at(block: u64, nonce: u64) -> Self {
        Self { block, nonce, last_seen_in: 0, unexplained_since: None }
    }

    /// Takes the next block, in which the wallet used these nonces.
    pub fn pass_block(&mut self, nonces: impl IntoIterator<Item = u64>) {
        self.block += 1;
        for nonce in nonces {
            if nonce == self.nonce {
                self.nonce += 1;
                self.last_seen_in = self.block;
            }
        }
    }

    /// Keeps only what was learnt from blocks up to `finalized`. It never goes back past `floor`, where it began:
    /// finality can be many thousands of blocks before that.
    pub fn rewound(self, floor: Self, finalized: u64) -> Self {
        if self.last_seen_in > finalized || finalized <= floor.block {
            return floor;
        }
        Self { block: self.block.min(finalized), unexplained_since: None, ..self }
    }

    /// Ends a round that began at `start`, in which the node gave `nonce` for block `head`.
    pub fn conclude(self, start: Self, head: u64, nonce: u64) -> Self {
        match self.unexplained_since {
            _ if self.nonce >= nonce => Self { block: head, unexplained_since: None, ..self },
            _ if self.block < head => self,
            None => Self { block: start.block.saturating_sub(MARGIN), unexplained_since: Some(head), ..self },
            // Only that one nonce: the search goes back for the transactions after it.
            Some(since) if head > since + MARGIN => Self {
                last_seen_in: since,
                ..Self::starting_at(since.saturating_sub(MARGIN), self.nonce + 1)
            },
            Some(_) => self,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    #[derive(Clone, Copy, Debug, PartialEq)]
    enum Activity {
        Idle,
        Transaction,
        Authorisation,
    }

    /// Runs a round at every third block, and gives each block that was read, as often as it was.
    fn blocks_read(chain: &[Activity], skews: &[i64]) -> Vec<u64> {
        let nonce_at = |block: u64| {
            chain.iter().take(block as usize).filter(|was| **was != Activity::Idle).count() as u64
        };
        let (mut search, mut read) = (Search::starting_at(0, 0), Vec::new());
        for (head, skew) in (3..3_000).step_by(3).zip(skews.iter().cycle()) {
            let (start, nonce) = (search, nonce_at(u64::saturating_add_signed(head, *skew)));
            while search.nonce < nonce && search.block < head {
                let block = search.block + 1;
                read.push(block);
                search.pass_block(
                    (chain.get(block as usize - 1) == Some(&Activity::Transaction))
                        .then(|| nonce_at(block - 1)),
                );
            }
            search = search.conclude(start, head, nonce);
        }
        read
    }

    #[test]
    fn an_idle_wallet_costs_no_blocks() {
        assert_eq!(blocks_read(&[], &[0]), [0; 0]);
        let mut chain = vec![Activity::Idle; 500];
        chain.push(Activity::Transaction);
        assert_eq!(blocks_read(&chain, &[0]), [499, 500, 501]);
    }

    #[test]
    fn a_reorg_takes_a_search_back_no_further_than_it_must() {
        let floor = Search::starting_at(10, 0);
        let mut search = floor;
        search.pass_block([0]);
        let search = search.conclude(floor, 900, 1);
        assert_eq!((search.rewound(floor, 800).block, search.rewound(floor, 800).nonce), (800, 1));
        assert_eq!(search.rewound(floor, 10), floor);
        let late = Search::starting_at(20_000, 0);
        assert_eq!(late.conclude(late, 20_050, 0).rewound(late, 8_000), late);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_transaction_is_seen_and_the_reading_ends(
            chain in prop::collection::vec(
                prop_oneof![30 => Just(Activity::Idle), 3 => Just(Activity::Transaction), 1 => Just(Activity::Authorisation)],
                0..150,
            ),
            skews in prop::collection::vec(-4..=4i64, 1..9),
        ) {
            let read: BTreeSet<u64> = blocks_read(&chain, &skews).into_iter().collect();
            for (block, was) in (1..).zip(&chain) {
                prop_assert!(*was != Activity::Transaction || read.contains(&block), "block {block} was skipped");
            }
            prop_assert!(read.last().is_none_or(|last| *last < 2_000));
        }
    }
}
