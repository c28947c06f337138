//! Reads each chain's logs into Postgres, by the range and never by the block.
//!
//! The live lane follows the head, and the backfill lane uses the time in between to read backwards towards the
//! start block. They take turns in one task, so neither sees the other half done. A decoder is a file that turns
//! logs into rows; `batch` says which there are.

mod arrivals;
mod backfill;
mod batch;
mod curator;
mod house;
mod live;
mod nfts;
mod pools;
mod reader;
mod trades;
mod wallets;

use std::{collections::HashSet, convert::Infallible, sync::Arc, time::Duration};

use chrono::{DateTime, Utc};
use countersign_market::Market;
use countersign_providers::{Chain, nfts::MetadataReader, node::log_ranges::Width};
use countersign_rules::{address::Address, refusal::Refusal};
use countersign_store::{
    Pool, Tx,
    index::{
        cursors::{self, Checkpoint, Progress},
        swaps,
    },
};
use curator::Curator;
use reader::{Reader, first_width};
use tokio::time::Instant;

use crate::{Backoff, Worker};

/// A round is six requests, so with the looks for reveals an idle chain is asked under five a second.
const ROUND: Duration = Duration::from_millis(1_500);
const ROUNDS_PER_PRUNING: u64 = 48;

struct Indexer<'a> {
    market: &'a Market,
    pool: &'a Pool,
    chain: &'a Chain,
    reader: Reader<'a>,
    round_length: Duration,
    followed: HashSet<Address>,
    follows_nfts: bool,
    wallets_asked_from: DateTime<Utc>,
    /// The head as the last round saw it.
    seen_head: Option<Checkpoint>,
    live_width: Width,
    backfill_width: Width,
    /// The backfill sweeps downwards from here, and wallets that are above it wait for the next sweep.
    sweep_top: Option<u64>,
}

/// One worker leads each chain.
pub async fn lead(worker: Arc<Worker>, chain: Arc<Chain>) {
    let mut backoff = Backoff::default();
    loop {
        let Err(error) = index(&worker, &chain).await;
        tracing::warn!(chain = %chain.key(), %error, "the indexer lost the database; starting it again");
        backoff.wait().await;
    }
}

async fn index(worker: &Worker, chain: &Chain) -> countersign_store::Result<Infallible> {
    let (market, pool) = (&worker.services.market, &worker.services.pool);
    let leadership = worker.leaderships.acquire(&format!("index:{}", chain.key())).await?;
    if let Some(start) = chain.index_start {
        cursors::set_start(pool, chain.key(), start).await?;
    }
    let reader = Reader::new(chain, worker.settings.index_requests_per_second);
    let metadata = MetadataReader {
        fetcher: worker.services.settings.fetcher.clone(),
        ipfs_gateway: worker.settings.ipfs_gateway.clone(),
    };
    let curator = Curator { market, pool, chain, reader: reader.clone(), metadata };
    let mut indexer = Indexer {
        market,
        pool,
        chain,
        reader: reader.clone(),
        round_length: worker.settings.pause(ROUND),
        followed: HashSet::new(),
        follows_nfts: false,
        wallets_asked_from: DateTime::UNIX_EPOCH,
        seen_head: None,
        live_width: first_width(),
        backfill_width: first_width(),
        sweep_top: None,
    };
    // A round can outlast the time for which an idle leader keeps its lock.
    let holding = async {
        loop {
            leadership.confirm().await?;
            tokio::time::sleep(Duration::from_secs(3)).await;
        }
    };
    tokio::select! {
        lost = holding => lost,
        never = indexer.run() => Ok(never),
        never = curator.run(), if chain.info.nfts.is_some() => Ok(never),
        never = house::follow(market, pool, chain, &reader) => Ok(never),
    }
}

impl Indexer<'_> {
    async fn run(&mut self) -> Infallible {
        let (mut backoff, mut rounds) = (Backoff::default(), 0u64);
        loop {
            rounds += 1;
            // A failure has been logged, and has written nothing.
            if self.round(rounds.is_multiple_of(ROUNDS_PER_PRUNING)).await.is_err() {
                backoff.wait().await;
            }
        }
    }

    async fn round(&mut self, should_prune: bool) -> Result<(), Refusal> {
        let next = Instant::now() + self.round_length;
        let is_behind = self.follow_head().await?;
        if should_prune {
            self.prune().await?;
        }
        if !is_behind {
            // At least once, however slow the node. History that it cannot serve must not hold up the live lane.
            while self.backfill().await.unwrap_or(false) && Instant::now() < next {}
            tokio::time::sleep_until(next).await;
        }
        Ok(())
    }

    async fn progress(&self) -> Result<Option<Progress>, Refusal> {
        Ok(cursors::progress(self.pool, self.chain.key()).await?)
    }

    /// Fails if the index is no longer as `seen`.
    async fn begin_writing(&self, seen: &Progress) -> Result<Tx, Refusal> {
        let mut tx = self.pool.begin().await?;
        cursors::claim(&mut tx, self.chain.key(), seen).await?;
        Ok(tx)
    }

    async fn prune(&self) -> Result<(), Refusal> {
        let Some(progress) = self.progress().await? else { return Ok(()) };
        let mut tx = self.begin_writing(&progress).await?;
        let settled = cursors::prune(&mut tx, self.chain.key()).await?;
        swaps::compact(&mut tx, self.chain.key(), self.chain.info.wrapped_native, settled).await?;
        Ok(tx.commit().await?)
    }
}
