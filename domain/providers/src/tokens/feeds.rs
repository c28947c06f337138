//! Chainlink price feeds.

use alloy::primitives::U256;
use countersign_rules::{address::Address, amount::Amount, refusal::Refusal, text::clean, usd::Price};

use crate::{
    Chain,
    abi::{Aggregator, Multicall3},
    node::multicall::{Answer, Read, decode, read},
    tokens::stocks::stock_reads,
};

const GRACE_SECONDS: u64 = 60 * 60;

#[derive(Clone, Debug)]
pub struct Reading {
    pub price: Price,
    /// Unix time.
    pub updated_at: u64,
    /// By the chain's own clock.
    pub age_seconds: u64,
}

/// The uptime feed answers 0 while the sequencer is up, and `startedAt` is when that last changed. A price that was
/// published since has caught up with the market, so an order need not wait out the whole grace period.
fn lets_price_count(uptime: &Answer, published_at: U256, now: U256) -> bool {
    decode::<Aggregator::latestRoundDataCall>(uptime).is_some_and(|status| {
        let is_long_back = now.saturating_sub(status.startedAt) > U256::from(GRACE_SECONDS);
        status.answer.is_zero()
            && !status.startedAt.is_zero()
            && (is_long_back || published_at > status.startedAt)
    })
}

impl Chain {
    /// `None` when the feed is silent or not positive, or when a sequencer's outage may have left it behind the market.
    pub async fn read_feed(&self, feed: Address) -> Result<Option<Reading>, Refusal> {
        let answers = self.read_all(self.feed_reads(feed).collect()).await?;
        let reading = || {
            let round = decode::<Aggregator::latestRoundDataCall>(&answers[0])?;
            let price = Price::from_feed(
                Amount(round.answer.try_into().ok()?),
                decode::<Aggregator::decimalsCall>(&answers[1])?,
            )?;
            let now = decode::<Multicall3::getCurrentBlockTimestampCall>(&answers[2])?;
            if answers.get(3).is_some_and(|uptime| !lets_price_count(uptime, round.updatedAt, now)) {
                return None;
            }
            let age = now.saturating_sub(round.updatedAt);
            Some(Reading {
                price,
                updated_at: round.updatedAt.saturating_to(),
                age_seconds: age.saturating_to(),
            })
        };
        Ok(reading())
    }

    /// Asks for them all together, so that at this block none of them costs a request of its own.
    pub async fn read_feeds_early(&self, feeds: &[Address], stocks: &[Address]) -> Result<(), Refusal> {
        let feeds = feeds.iter().flat_map(|feed| self.feed_reads(*feed));
        let reads = feeds.chain(stocks.iter().copied().flat_map(stock_reads)).collect();
        self.read_all(reads).await.map(drop)
    }

    fn feed_reads(&self, feed: Address) -> impl Iterator<Item = Read> + use<> {
        let uptime = self.info.sequencer_feed.map(|uptime| read(uptime, &Aggregator::latestRoundDataCall {}));
        [
            read(feed, &Aggregator::latestRoundDataCall {}),
            read(feed, &Aggregator::decimalsCall {}),
            read(self.info.multicall3, &Multicall3::getCurrentBlockTimestampCall {}),
        ]
        .into_iter()
        .chain(uptime)
    }

    /// `None` if the chain has no feed that says so, or that is silent.
    pub async fn is_sequencer_up(&self) -> Result<Option<bool>, Refusal> {
        let Some(uptime) = self.info.sequencer_feed else { return Ok(None) };
        Ok(self.call(uptime, &Aggregator::latestRoundDataCall {}).await?.map(|round| round.answer.is_zero()))
    }

    /// Such as "ETH / USD".
    pub async fn feed_description(&self, feed: Address) -> Result<Option<String>, Refusal> {
        Ok(self.call(feed, &Aggregator::descriptionCall {}).await?.map(|description| clean(&description, 64)))
    }
}
