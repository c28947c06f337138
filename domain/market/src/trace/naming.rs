//! The times of a trace's transfers and the collections of its NFTs. A trace stands without them, so what the node
//! does not give in time is left out.

use std::{
    collections::{BTreeSet, HashMap},
    time::Duration,
};

use countersign_providers::Chain;
use countersign_rules::{address::Address, asset::Asset, trace::Movement};
use countersign_store::nfts::collections;
use futures::{StreamExt, stream};

use crate::Market;

const PATIENCE: Duration = Duration::from_secs(5);
const AT_ONCE: usize = 8;

/// In seconds, by block. Only blocks whose logs did not give their time are asked for, in the order of `movements`.
pub async fn block_times(chain: &Chain, movements: &[&Movement]) -> HashMap<u64, u64> {
    let mut times: HashMap<u64, u64> =
        movements.iter().filter_map(|one| Some((one.block, one.time?))).collect();
    let mut seen = BTreeSet::from_iter(times.keys().copied());
    let missing = Vec::from_iter(movements.iter().map(|one| one.block).filter(|block| seen.insert(*block)));
    let blocks = in_time(missing, |number| async move { chain.block(number).await.ok().flatten() }).await;
    times.extend(blocks.into_iter().map(|block| (block.number, block.timestamp)));
    times
}

impl Market {
    /// Each with its name, and whether it is verified. One that is new is not stored, or it would be shown as newly launched.
    pub async fn collections_among(
        &self,
        chain: &Chain,
        assets: &[Asset],
    ) -> HashMap<Address, (String, bool)> {
        let contracts = BTreeSet::from_iter(
            assets.iter().filter(|asset| asset.is_nft()).filter_map(|asset| asset.contract()),
        );
        let find = |contract| async move {
            let stored = collections::at(&self.pool, chain.key(), contract).await.ok()?;
            let named = match stored.filter(|known| known.is_described) {
                Some(known) => (known.collection.name, known.collection.verified),
                None => (chain.nft_profiles(&[contract]).await.ok()?.pop()?.name, false),
            };
            Some((contract, named))
        };
        in_time(Vec::from_iter(contracts), find).await.into_iter().collect()
    }
}

async fn in_time<Key, Found, Finding: Future<Output = Option<Found>>>(
    keys: Vec<Key>,
    find: impl Fn(Key) -> Finding,
) -> Vec<Found> {
    let answers =
        stream::iter(keys).map(find).buffer_unordered(AT_ONCE).take_until(tokio::time::sleep(PATIENCE));
    answers.collect::<Vec<_>>().await.into_iter().flatten().collect()
}
