//! A wallet's NFTs and open orders, for its AI clients and for the account page.

use std::collections::{HashMap, hash_map::Entry};

use countersign_market::nfts::Purpose;
use countersign_providers::{Chain, tokens::probe::Probe};
use countersign_rules::{
    address::Address,
    nft::{Standard, coins},
    refusal::Refusal,
};
use countersign_store::nfts::{Slice, book, holdings};

use crate::{
    Toolbox, paging,
    views::nft::{HeldItem, OrderView, OwnOrder},
};

impl Toolbox {
    /// With the next page's cursor. The index says where to look, and the chain what is held.
    pub async fn held_items(
        &self,
        chain: &Chain,
        wallet: Address,
        is_own: bool,
        slice: Slice,
    ) -> Result<(Vec<HeldItem>, Option<String>), Refusal> {
        let mut seen = holdings::of_wallet(&self.pool, chain.key(), wallet, is_own, slice).await?;
        let next_cursor = paging::cut(&mut seen, slice);
        let probes: Vec<_> = seen
            .iter()
            .map(|held| Probe::Balance { holder: wallet, asset: held.collection.item(held.token_id) })
            .collect();
        let (mut items, mut prices) = (Vec::new(), HashMap::new());
        for (held, quantity) in seen.into_iter().zip(chain.probe_untrusted(&probes).await?) {
            let Some(quantity) = quantity.filter(|quantity| !quantity.is_zero()) else { continue };
            let (mut collection, token_id) = (held.collection, held.token_id);
            // Nothing else reads a collection's name on a chain that has no NFT market.
            if chain.info.nfts.is_none()
                && let Some(known) = self.market.collection_at(chain, collection.contract_address).await?
            {
                collection = known.collection;
            }
            let priced = if collection.standard == Standard::Erc1155 {
                collection.item(token_id)
            } else {
                collection.any_item()
            };
            let price = match prices.entry(priced) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(unknown) => {
                    *unknown.insert(self.market.going_price(chain, wallet, priced, Purpose::Showing).await?)
                }
            };
            let (name, image_url, rank) = (held.item_name, held.image_url, held.rank);
            items.push(HeldItem {
                collection,
                token_id,
                quantity,
                name,
                image_url,
                rank,
                value_eth: price.map(coins),
            });
        }
        Ok((items, next_cursor))
    }

    /// The newest first, with the slice's extra row.
    pub async fn own_orders(
        &self,
        chain: &Chain,
        wallet: Address,
        slice: Slice,
    ) -> Result<Vec<OwnOrder>, Refusal> {
        let Some(venue) = &chain.info.nfts else { return Ok(Vec::new()) };
        let made = book::made_by(&self.pool, chain.key(), wallet, slice).await?.into_iter();
        Ok(made
            .map(|made| OwnOrder {
                collection: made.collection,
                order: OrderView::new(chain, made.entry, venue),
            })
            .collect())
    }
}
