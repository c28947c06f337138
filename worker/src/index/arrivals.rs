//! Decodes the NFTs that reach customers' wallets on a chain with no NFT market, where no collection is followed whole.

use std::collections::{BTreeMap, HashSet};

use countersign_providers::tokens::{events::Emitted, logs};
use countersign_rules::{address::Address, asset::ChainKey, nft::Standard};
use countersign_store::{
    Result, Tx,
    nfts::{
        collections::{self, Sighting},
        holdings::{self, Arrival},
    },
};

use super::batch::Context;

#[derive(Default)]
pub struct Rows {
    sightings: BTreeMap<Address, Sighting>,
    arrivals: Vec<Arrival>,
}

pub fn decode(context: &Context<'_>, logs: &[Emitted], followed: &HashSet<Address>) -> Rows {
    let mut rows = Rows::default();
    for emitted in logs.iter().filter(|_| context.chain.info.nfts.is_none()) {
        for transfer in logs::transfers(&emitted.log).into_iter().filter(|one| followed.contains(&one.to)) {
            let item = transfer.asset;
            if let (Some(contract), Some(token_id), Some(standard)) =
                (item.contract(), item.token_id(), Standard::of(item))
            {
                let time = context.span.time_of(emitted);
                rows.sightings.entry(contract).or_insert(Sighting { contract, standard, time });
                rows.arrivals.push(Arrival { wallet: transfer.to, contract, token_id });
            }
        }
    }
    rows
}

impl Rows {
    pub async fn write(self, tx: &mut Tx, chain: &ChainKey) -> Result<()> {
        if self.arrivals.is_empty() {
            return Ok(());
        }
        collections::note_seen(tx, chain, &Vec::from_iter(self.sightings.into_values())).await?;
        holdings::note_arrivals(&mut **tx, chain, &self.arrivals).await
    }
}
