//! One range of logs, through every decoder and into one commit.

use std::{collections::HashSet, ops::RangeInclusive};

use chrono::{DateTime, TimeDelta, Utc};
use countersign_market::Market;
use countersign_providers::{
    Chain,
    tokens::events::{Emitted, Filter},
};
use countersign_rules::{address::Address, asset::ChainKey, refusal::Refusal};
use countersign_store::{Pool, Tx};

use super::{arrivals, nfts, pools, reader::Reader, wallets};

/// Nodes cap the length of a topic's list. Past this, everybody's transfers are read and ours picked out.
const MAX_WALLETS_IN_FILTER: usize = 500;

pub struct Span {
    pub blocks: RangeInclusive<u64>,
    pub times: RangeInclusive<DateTime<Utc>>,
}

pub struct Wanted<'a> {
    pub wallets: &'a HashSet<Address>,
    pub openings: bool,
    pub nfts: bool,
    /// Swaps in later blocks have been counted.
    pub swaps_below: u64,
}

pub struct Context<'a> {
    pub market: &'a Market,
    pub pool: &'a Pool,
    pub chain: &'a Chain,
    pub reader: &'a Reader<'a>,
    pub span: &'a Span,
}

pub struct Batch {
    arrivals: arrivals::Rows,
    nfts: nfts::Rows,
    pools: pools::Rows,
    wallets: wallets::Rows,
}

impl Span {
    /// The log's own time if the node gives one, and otherwise its place between the range's ends.
    pub fn time_of(&self, emitted: &Emitted) -> DateTime<Utc> {
        let given = emitted
            .block_timestamp
            .filter(|seconds| *seconds > 0)
            .and_then(|seconds| DateTime::from_timestamp(seconds.try_into().ok()?, 0));
        given.unwrap_or_else(|| {
            let seconds = (*self.times.end() - *self.times.start()).num_seconds().max(0).unsigned_abs();
            let (after, length) =
                (self.blocks.end() - emitted.block_number, self.blocks.end() - self.blocks.start() + 1);
            *self.times.end() - TimeDelta::seconds((seconds * after / length).cast_signed())
        })
    }
}

impl Wanted<'_> {
    pub fn filters(&self, chain: &Chain) -> Vec<Filter> {
        let mut filters = Vec::new();
        if !self.wallets.is_empty() {
            let fit = self.wallets.len() <= MAX_WALLETS_IN_FILTER;
            let named = Vec::from_iter(self.wallets.iter().copied().filter(|_| fit));
            filters.extend(Filter::for_wallets(&named));
            filters.extend(chain.info.nfts.is_none().then(|| Filter::for_editions_sent_to(&named)));
        }
        let pools = match self.swaps_below > 0 && chain.info.can_swap() {
            true => Some(Filter::for_pools()),
            false => (self.openings && chain.info.v4.is_some()).then(Filter::for_openings),
        };
        let has_nfts = self.nfts && chain.info.nfts.is_some();
        filters.extend(pools.into_iter().chain(has_nfts.then(Filter::for_nft_market)).reduce(Filter::or));
        filters.extend(has_nfts.then(Filter::for_item_transfers));
        filters
    }

    pub async fn decode(
        &self,
        market: &Market,
        pool: &Pool,
        chain: &Chain,
        reader: &Reader<'_>,
        span: &Span,
        logs: &[Emitted],
    ) -> Result<Batch, Refusal> {
        let context = Context { market, pool, chain, reader, span };
        let decoding = async {
            let (pools, trades) = pools::decode(&context, logs, self.swaps_below).await?;
            let nfts = if self.nfts { nfts::decode(&context, logs).await? } else { nfts::Rows::default() };
            let arrivals = arrivals::decode(&context, logs, self.wallets);
            Ok(Batch {
                arrivals,
                nfts,
                pools,
                wallets: wallets::decode(&context, logs, self.wallets, &trades).await?,
            })
        };
        // At an older block, a pool that these logs name would be remembered as no pool.
        chain.at_one_block(*span.blocks.end(), decoding).await
    }
}

impl Batch {
    pub async fn write(self, tx: &mut Tx, chain: &ChainKey) -> countersign_store::Result<()> {
        self.pools.write(tx, chain).await?;
        self.nfts.write(tx, chain).await?;
        self.arrivals.write(tx, chain).await?;
        self.wallets.write(tx, chain).await
    }
}
