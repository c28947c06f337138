//! The block at which a call reads its chain.

use std::{collections::HashMap, sync::Arc};

use countersign_providers::Chain;
use countersign_rules::{address::Address, asset::ChainKey, refusal::Refusal};
use countersign_store::{
    Pool,
    actions::last_steps,
    batches::{Batcher, Pace},
};

use crate::Services;

type Wallets = (ChainKey, Vec<Address>);

/// Finds the oldest block that a read for some wallets may be of. The reads of a batch share the latest of theirs.
pub(crate) fn oldest_blocks(pool: &Pool) -> Batcher<Wallets, u64> {
    Batcher::on(pool, Pace::Prompt, async |pool, reads: Vec<Arc<Wallets>>| {
        let mut by_chain = HashMap::<&ChainKey, (Vec<Address>, u64)>::new();
        reads.iter().for_each(|read| by_chain.entry(&read.0).or_default().0.extend(&read.1));
        for (chain, (wallets, oldest)) in &mut by_chain {
            *oldest = last_steps::of(&pool, chain, wallets).await?.oldest_readable;
        }
        Ok(reads.iter().map(|read| by_chain[&read.0].1).collect())
    })
}

impl Services {
    /// `reading` sees one block, and none from before what these wallets were last told is done.
    pub fn read_for<F: Future>(
        &self,
        chain: &Chain,
        wallets: Vec<Address>,
        reading: F,
    ) -> impl Future<Output = F::Output> + use<F> {
        let (oldest_blocks, key) = (self.oldest_blocks.clone(), chain.key().clone());
        chain.at_one_block_since(Box::pin(async move { oldest_blocks.ask((key, wallets)).await }), reading)
    }

    /// The same for one wallet, and given up if the node is down.
    pub async fn read_wallet<T>(
        &self,
        chain: &Chain,
        wallet: Address,
        reading: impl Future<Output = Result<T, Refusal>>,
    ) -> Result<T, Refusal> {
        chain.unless_down(self.read_for(chain, vec![wallet], reading)).await
    }
}
