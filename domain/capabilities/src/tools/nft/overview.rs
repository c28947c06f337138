//! All that is worth a glance about one collection.

use chrono::{TimeDelta, Utc};
use countersign_rules::{
    amount::Amount,
    nft::{Collection, Side},
    refusal::Refusal,
};
use countersign_store::nfts::{Slice, book, collections::Known, stats};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Call,
    views::nft::{BookView, CandleView, DropView, OrderView, StatsView, in_words},
};

const BEST_ORDERS: Slice = Slice { offset: 0, limit: 5 };

#[derive(Serialize, JsonSchema)]
pub struct Overview {
    pub summary: String,
    collection: Collection,
    stats: StatsView,
    total_supply: Option<Amount>,
    /// Null until its metadata has been read.
    revealed: Option<bool>,
    ranked_items: i32,
    drop: Option<DropView>,
    /// The last 24 hours' sales, by the hour.
    candles: Vec<CandleView>,
    /// The best five.
    listings: Vec<OrderView>,
    offers: Vec<OrderView>,
    book: BookView,
}

impl Overview {
    pub async fn of(call: &Call<'_>, known: Known) -> Result<Self, Refusal> {
        let (pool, venue) = (call.pool(), call.chain.nft_venue()?);
        let stats = stats::of(pool, known.id).await?;
        let candles = stats::candles(pool, known.id, 60, Utc::now() - TimeDelta::days(1), None, 25).await?;
        let best = async |side| {
            let orders = book::side(pool, known.id, side, BEST_ORDERS)
                .await?
                .into_iter()
                .take(BEST_ORDERS.limit.into());
            Ok::<_, Refusal>(orders.map(|order| OrderView::new(call.chain, order, venue)).collect())
        };
        let (listings, offers) = (best(Side::Listing).await?, best(Side::Offer).await?);
        let floor = stats.floor.map_or("no listing".to_owned(), |floor| {
            format!("a floor of {}", in_words(call.chain, floor, stats.stated_floor.as_deref()))
        });
        let book = BookView::new(call.chain, Some(&known));
        Ok(Self {
            summary: format!(
                "{} has {floor}. Sales in 24 hours: {}, for {}. {}",
                known.label(),
                stats.day_sales,
                in_words(call.chain, stats.day_volume, None),
                book.note
            ),
            stats: StatsView::new(call.chain, stats),
            total_supply: known.total_supply,
            revealed: known.is_revealed,
            ranked_items: known.ranked_items,
            drop: DropView::of(&known),
            candles: candles.into_iter().rev().map(Into::into).collect(),
            listings,
            offers,
            book,
            collection: known.collection,
        })
    }
}
