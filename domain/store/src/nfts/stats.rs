//! One collection's figures, from the sums that the index keeps.

use chrono::{DateTime, DurationRound, TimeDelta, Utc};
use countersign_rules::{
    address::Address,
    amount::Amount,
    nft::{StatedPrice, TokenId},
};

use super::CollectionId;
use crate::{Db, Json, Result};

#[derive(sqlx::FromRow)]
pub struct Stats {
    pub floor: Option<Amount>,
    pub stated_floor: Option<Json<StatedPrice>>,
    pub best_offer: Option<Amount>,
    pub stated_best_offer: Option<Json<StatedPrice>>,
    pub last_sale: Option<Amount>,
    pub listings: i64,
    pub offers: i64,
    pub items: Amount,
    pub holders: i64,
    pub sales: i64,
    pub volume: Amount,
    pub day_sales: i64,
    pub day_volume: Amount,
    pub day_mints: i64,
}

#[derive(sqlx::FromRow)]
pub struct Candle {
    pub start: DateTime<Utc>,
    pub open: Amount,
    pub high: Amount,
    pub low: Amount,
    pub close: Amount,
    pub volume: Amount,
    pub sales: i64,
}

/// The time from the minute of `since` onwards is covered by minutes up to a quarter hour, quarters up to an hour, and
/// then hours. Gives where each begins.
pub(super) fn candle_starts(since: DateTime<Utc>) -> [DateTime<Utc>; 3] {
    let minute = since.duration_trunc(TimeDelta::minutes(1)).unwrap_or(since);
    [1, 15, 60].map(|width| minute.duration_round_up(TimeDelta::minutes(width)).unwrap_or(minute))
}

/// The three stretches of `candle_starts`, which is bound as $2.
macro_rules! stretches {
    () => {
        "(values (1, ($2::timestamptz[])[1], $2[2]), (15, $2[2], $2[3]), (60, $2[3], 'infinity')) stretch (width, since, until)"
    };
}
pub(super) use stretches;

pub async fn of(db: impl Db<'_>, collection: CollectionId) -> Result<Stats> {
    sqlx::query_as(concat!(
        "select book.*, day.*, coalesce(items, 0)::text as items, coalesce(holders, 0) as holders, coalesce(t.sales, 0) as sales,
             coalesce(t.volume, 0)::text as volume,
             (select close::text from nft_candles where collection_id = $1 and minutes = 60 and close is not null order by start desc limit 1) as last_sale,
             (select stated_price from nft_orders where collection_id = $1 and side = 'listing' and state = 'open' and ends_at > now()
              order by price, id limit 1) as stated_floor,
             (select stated_price from nft_orders where collection_id = $1 and side = 'offer' and state = 'open' and ends_at > now()
              order by price desc, id desc limit 1) as stated_best_offer
         from (
             select (min(price) filter (where side = 'listing'))::text as floor, (max(price) filter (where side = 'offer'))::text as best_offer,
                 count(*) filter (where side = 'listing') as listings, count(*) filter (where side = 'offer') as offers
             from nft_orders where collection_id = $1 and state = 'open' and ends_at > now()
         ) book cross join (
             select coalesce(sum(sales), 0)::bigint as day_sales, coalesce(sum(volume), 0)::text as day_volume, coalesce(sum(mints), 0)::bigint as day_mints
             from ",
        stretches!(),
        ", lateral (select * from nft_candles where collection_id = $1 and minutes = width and start >= since and start < until offset 0) candles
         ) day left join nft_totals t on t.collection_id = $1"
    ))
    .bind(collection)
    .bind(candle_starts(Utc::now() - TimeDelta::days(1)))
    .fetch_one(db)
    .await
}

/// Those with a sale that begin from `since` and before `until`, the newest first.
pub async fn candles(
    db: impl Db<'_>,
    collection: CollectionId,
    minutes: u8,
    since: DateTime<Utc>,
    until: Option<DateTime<Utc>>,
    limit: u16,
) -> Result<Vec<Candle>> {
    sqlx::query_as(
        "select start, open::text, high::text, low::text, close::text, volume::text, sales from nft_candles
         where collection_id = $1 and minutes = $2 and start >= date_bin($2 * interval '1 minute', $3, 'epoch')
         and start < coalesce($4, 'infinity') and open is not null order by start desc limit $5",
    )
    .bind(collection)
    .bind(i32::from(minutes))
    .bind(since)
    .bind(until)
    .bind(i64::from(limit))
    .fetch_all(db)
    .await
}

/// The lowest listing, and the median of the last nine sales within 30 days. The wallet's own listings and sales are left
/// out, or it could be led to walk its own floor down. `edition` narrows both to one ERC-1155 item.
pub async fn going_prices(
    db: impl Db<'_>,
    collection: CollectionId,
    edition: Option<TokenId>,
    wallet: Address,
) -> Result<(Option<Amount>, Option<Amount>)> {
    sqlx::query_as(
        "select (
             select price::text from nft_orders o where collection_id = $1 and side = 'listing' and state = 'open' and ends_at > now()
             and maker <> $3 and token_id = coalesce($2::numeric, token_id) order by o.price limit 1
         ), (
             select (percentile_disc(0.5) within group (order by unit))::text from (
                 select div(price, quantity) as unit from nft_events
                 where collection_id = $1 and kind = 'sale' and time > now() - interval '30 days' and price > 0 and quantity > 0
                 and sender <> $3 and token_id = coalesce($2::numeric, token_id) order by time desc, block desc, position desc limit 9
             ) recent
         )",
    )
    .bind(collection)
    .bind(edition)
    .bind(wallet)
    .fetch_one(db)
    .await
}

/// The highest of the last 30 days' median sale prices, and whether any of those sales is over a day old. It leaves out
/// the same sales as `going_prices`.
pub async fn best_day(
    db: impl Db<'_>,
    collection: CollectionId,
    edition: Option<TokenId>,
    wallet: Address,
) -> Result<(Option<Amount>, bool)> {
    sqlx::query_as(
        "select max(median)::text, coalesce(min(first) < now() - interval '1 day', false) from (
             select percentile_disc(0.5) within group (order by div(price, quantity)) as median, min(time) as first from nft_events
             where collection_id = $1 and kind = 'sale' and time > now() - interval '30 days' and price > 0 and quantity > 0
             and sender <> $3 and token_id = coalesce($2::numeric, token_id) group by date_bin('1 day', time, 'epoch')
         ) days",
    )
    .bind(collection)
    .bind(edition)
    .bind(wallet)
    .fetch_one(db)
    .await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_three_stretches_meet() {
        let starts =
            |since: &str| candle_starts(since.parse().unwrap()).map(|start| start.time().to_string());
        assert_eq!(starts("2027-01-01T10:07:59Z"), ["10:07:00", "10:15:00", "11:00:00"]);
        assert_eq!(starts("2027-01-01T10:00:30Z"), ["10:00:00"; 3]);
        assert_eq!(starts("2027-01-01T10:46:00Z"), ["10:46:00", "11:00:00", "11:00:00"]);
    }
}
