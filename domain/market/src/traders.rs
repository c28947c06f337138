//! Who bought or sold in a swap. A pool's log names only the router, so it is read from the receipt, once.

use std::{
    collections::{BTreeSet, HashMap},
    time::Duration,
};

use countersign_providers::{Chain, node::receipt::Receipt};
use countersign_rules::{address::Address, asset::Asset, effects::Ledger, refusal::Refusal};
use countersign_store::index::swaps::{self, Swap};
use futures::future::join_all;

use crate::Market;

/// The swaps are shown without their traders sooner than late.
const PATIENCE: Duration = Duration::from_secs(3);

impl Market {
    pub async fn name_traders(&self, chain: &Chain, token: Address, all: &mut [Swap]) -> Result<(), Refusal> {
        let hashes =
            BTreeSet::from_iter(all.iter().filter(|swap| swap.trader.is_none()).map(|swap| swap.tx_hash));
        let read =
            async |hash| Some((hash, tokio::time::timeout(PATIENCE, chain.receipt(hash)).await.ok()?.ok()??));
        let receipts = HashMap::<_, _>::from_iter(
            join_all(Vec::from_iter(hashes.into_iter().map(read))).await.into_iter().flatten(),
        );
        let mut found = Vec::new();
        for swap in all {
            if let Some(receipt) = receipts.get(&swap.tx_hash) {
                found.push((
                    swap.place,
                    swap.tx_hash,
                    *swap.trader.insert(trader(chain, receipt, token, swap.is_buy)),
                ));
            }
        }
        if !found.is_empty() {
            swaps::note_traders(&self.pool, chain.key(), token, &found).await?;
        }
        Ok(())
    }
}

/// Whoever ended with the most of the token, or gave the most up. Where it only passed through, or is the coin, which
/// moves with no log, it is the sender.
fn trader(chain: &Chain, receipt: &Receipt, token: Address, is_buy: bool) -> Address {
    let (asset, wrapper, mut ledger) =
        (Asset::Erc20 { contract: token }, chain.info.wrapped_native, Ledger::default());
    for one in receipt.transfers(wrapper).into_iter().filter(|one| one.asset == asset) {
        let (from, to) = if is_buy { (one.from, one.to) } else { (one.to, one.from) };
        ledger.transfer(asset, from, to, one.amount);
    }
    let is_pool = |holder: Address| {
        receipt.logs.iter().any(|log| log.address == holder.0 && chain.swapped(log, None).is_some())
    };
    let gains = ledger.into_effects(Address::ZERO, Vec::new()).gains.into_iter();
    let most = gains
        .filter(|gain| gain.holder != Address::ZERO && !is_pool(gain.holder))
        .max_by_key(|gain| gain.amount);
    most.map_or(receipt.from, |gain| gain.holder)
}
