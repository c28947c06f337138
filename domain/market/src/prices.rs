//! Dollar prices, by address and never by symbol. A price is that of one whole token, which for a stock is not a share.

use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use countersign_providers::{Chain, node::ahead::as_mined, tokens::feeds::Reading};
use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::{Asset, Token},
    refusal::Refusal,
    usd::{Price, Usd},
};

use crate::{Market, cached};

/// From an action's planning to its receipt.
const RECENT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum PriceSource {
    Feed,
    /// A stock's last price before its feed stopped. It is only ever shown.
    PausedFeed,
    /// A pool's current price, which whoever trades in it can move.
    Pool,
    /// A stablecoin, taken to be a dollar for want of a feed.
    Peg,
}

#[derive(Clone, Debug)]
pub struct Priced {
    pub price: Price,
    pub source: PriceSource,
    /// Of a feed.
    pub updated_at: Option<DateTime<Utc>>,
}

/// The wrapped coin or the stablecoin, with a price that no pool can move.
pub struct Anchor {
    pub price: Price,
    pub decimals: u8,
}

pub(crate) enum FeedPrice {
    Absent,
    Stale,
    Paused(Reading),
    Fresh(Reading),
}

impl Priced {
    pub(crate) fn by_pool(price: Price) -> Self {
        Self { price, source: PriceSource::Pool, updated_at: None }
    }
}

/// The wrapped coin has the native one's feed.
fn fed_as(chain: &Chain, asset: Asset) -> Asset {
    if asset.contract() == Some(chain.info.wrapped_native) { Asset::Native } else { asset }
}

fn is_pegged(chain: &Chain, asset: Asset) -> bool {
    asset.contract().is_some_and(|contract| chain.info.is_stablecoin(contract))
}

impl Anchor {
    pub fn value_of(&self, amount: Amount) -> Usd {
        self.price.value_of(amount, self.decimals)
    }
}

impl Market {
    /// A token that has a feed is priced by it alone: a stale feed gives no price, not a pool's.
    pub async fn price(&self, chain: &Chain, token: &Token) -> Result<Option<Priced>, Refusal> {
        let by_feed = |reading: Reading, source| Priced {
            price: reading.price,
            source,
            updated_at: reading.updated_at.try_into().ok().and_then(DateTime::from_timestamp_secs),
        };
        let load = || async {
            let priced = match self.feed_price(chain, token.asset).await? {
                FeedPrice::Absent if is_pegged(chain, token.asset) => {
                    Some(Priced { price: Price::one_dollar(), source: PriceSource::Peg, updated_at: None })
                }
                FeedPrice::Absent => self.pool_price(chain, token).await?.map(Priced::by_pool),
                FeedPrice::Stale => None,
                FeedPrice::Paused(reading) => Some(by_feed(reading, PriceSource::PausedFeed)),
                FeedPrice::Fresh(reading) => Some(by_feed(reading, PriceSource::Feed)),
            };
            self.note_price(chain, token.asset, priced.clone()).await;
            Ok(priced)
        };
        cached(&self.prices, (chain.key().clone(), token.asset), load).await
    }

    pub(crate) async fn note_price(&self, chain: &Chain, asset: Asset, priced: Option<Priced>) {
        self.last_prices.insert((chain.key().clone(), asset), (Instant::now(), priced)).await;
    }

    /// For display. A price that cannot be read is shown as none and stops nothing.
    pub async fn value(&self, chain: &Chain, token: &Token, amount: Amount) -> Option<Usd> {
        Some(self.price(chain, token).await.ok()??.price.value_of(amount, token.decimals))
    }

    /// The same, without waiting for a new price if there is a recent one.
    pub(crate) async fn recent_value(&self, chain: &Chain, token: &Token, amount: Amount) -> Option<Usd> {
        Some(self.recent_price(chain, token).await?.value_of(amount, token.decimals))
    }

    pub(crate) async fn recent_price(&self, chain: &Chain, token: &Token) -> Option<Price> {
        let priced = match self.last_prices.get(&(chain.key().clone(), token.asset)).await {
            Some((read_at, priced)) if read_at.elapsed() < RECENT => priced,
            _ => self.price(chain, token).await.ok()?,
        };
        Some(priced?.price)
    }

    /// Reads their feeds and stock states in one request, unless all are at hand. What fails is left to whoever needs it.
    pub(crate) async fn load_feeds(&self, chain: &Chain, assets: &[Asset]) {
        let (mut feeds, mut stocks) = (Vec::new(), Vec::new());
        for asset in assets {
            if let Ok(Some(known)) = self.verified(chain, fed_as(chain, *asset)).await {
                feeds.extend(known.feed.map(|feed| feed.address));
                stocks.extend(asset.contract().filter(|_| known.is_stock));
            }
        }
        if feeds.is_empty() && stocks.is_empty() {
            return;
        }
        let key = |contract: &Address| (chain.key().clone(), *contract);
        let are_at_hand =
            feeds.iter().all(|feed| self.feeds.contains_key(&key(feed)) || chain.has_steady_feed(*feed))
                && stocks.iter().all(|stock| self.stocks.contains_key(&key(stock)));
        let loading = async {
            if are_at_hand || chain.read_feeds_early(&feeds, &stocks).await.is_ok() {
                for asset in assets {
                    let _ = self.feed_price(chain, *asset).await;
                }
            }
        };
        as_mined(chain.at_some_block(Box::pin(loading))).await;
    }

    pub async fn forget_prices(&self, chain: &Chain, assets: Vec<Asset>) {
        for asset in assets {
            let key = (chain.key().clone(), asset);
            self.prices.invalidate(&key).await;
            self.last_prices.invalidate(&key).await;
        }
    }

    pub(crate) async fn forget_feeds(&self, chain: &Chain, assets: &[Asset]) -> Result<(), Refusal> {
        for asset in assets {
            if let Some(feed) =
                self.verified(chain, fed_as(chain, *asset)).await?.and_then(|known| known.feed)
            {
                self.feeds.invalidate(&(chain.key().clone(), feed.address)).await;
            }
        }
        Ok(())
    }

    pub(crate) async fn feed_price(&self, chain: &Chain, asset: Asset) -> Result<FeedPrice, Refusal> {
        let asset = fed_as(chain, asset);
        let Some(feed) = self.verified(chain, asset).await?.and_then(|known| known.feed) else {
            return Ok(FeedPrice::Absent);
        };
        let reading =
            cached(&self.feeds, (chain.key().clone(), feed.address), || chain.read_feed(feed.address));
        let Some(reading) = chain.steady_feed(feed.address, reading).await? else {
            return Ok(FeedPrice::Stale);
        };
        let is_late = reading.age_seconds > feed.max_age_seconds.into();
        Ok(match self.stock(chain, asset).await? {
            Some(stock) if is_late || stock.is_feed_paused => FeedPrice::Paused(reading),
            _ if is_late => FeedPrice::Stale,
            _ => FeedPrice::Fresh(reading),
        })
    }

    /// A fresh feed's. A stablecoin, if it has no feed, counts as a dollar.
    pub async fn firm_price(&self, chain: &Chain, asset: Asset) -> Result<Option<Price>, Refusal> {
        Ok(match self.feed_price(chain, asset).await? {
            FeedPrice::Fresh(reading) => Some(reading.price),
            FeedPrice::Absent if is_pegged(chain, asset) => Some(Price::one_dollar()),
            _ => None,
        })
    }

    pub async fn anchor(&self, chain: &Chain, contract: Address) -> Result<Option<Anchor>, Refusal> {
        let asset = Asset::Erc20 { contract };
        let (known, price) = (self.verified(chain, asset).await?, self.firm_price(chain, asset).await?);
        Ok(known.zip(price).map(|(known, price)| Anchor { price, decimals: known.token.decimals }))
    }
}
