//! A token's price over time. Prices are its pools' own, before and after swaps, in dollars for its smallest unit.

use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, DurationRound, TimeDelta, Utc};
use countersign_rules::{
    address::Address,
    asset::ChainKey,
    usd::{Price, Usd},
};

use super::swaps::MINUTES_KEPT;
use crate::{Db, Result};

/// Less in an hour says nothing of the coin's price.
pub const LEAST_TELLING_VOLUME: Usd = Usd::dollars(100);

/// Those with a twentieth or more of the token's volume since `$3`, by rows of `$4` minutes. Anyone can open a pool at any
/// price, and one that is left with dust swings wildly.
macro_rules! telling_pools {
    ($token:literal) => {
        concat!(
            "array(select pool from (
                 select pool, sum(micros) as own, sum(sum(micros)) over () as whole from token_volume
                 where chain = $1 and token = ",
            $token,
            " and minutes = $4 and minute >= date_bin($4 * interval '1 minute', $3, 'epoch')
                   and open is not null group by pool
             ) shares where own * 20 >= whole)"
        )
    };
}

#[derive(sqlx::FromRow)]
pub struct Candle {
    pub start: DateTime<Utc>,
    pub open: Price,
    pub high: Price,
    pub low: Price,
    pub close: Price,
    pub micros: i64,
    pub swaps: i64,
}

/// From before the first swap of some time to after its last.
#[derive(sqlx::FromRow)]
pub struct Move {
    pub open: Price,
    pub close: Price,
}

pub struct Series<'a> {
    pub chain: &'a ChainKey,
    pub token: Address,
    pub interval: TimeDelta,
    pub since: DateTime<Utc>,
    /// The start of the oldest candle that has been read.
    pub until: Option<DateTime<Utc>>,
    pub limit: u16,
}

pub fn hour_of(time: DateTime<Utc>) -> DateTime<Utc> {
    time.duration_trunc(TimeDelta::hours(1)).unwrap_or(time)
}

/// The minutes of the rows that say which pools count, and of those that say where the time began.
fn spans(since: DateTime<Utc>) -> (i32, i32) {
    let age = Utc::now() - since;
    (if age > TimeDelta::hours(2) { 60 } else { 1 }, if age > MINUTES_KEPT { 60 } else { 1 })
}

/// The newest first. The oldest is whole, and so may begin before `since`.
pub async fn read(
    db: impl Db<'_>,
    Series { chain, token, interval, since, until, limit }: Series<'_>,
) -> Result<Vec<Candle>> {
    sqlx::query_as(concat!(
        "select date_bin($5 * interval '1 minute', minute, 'epoch') as start,
                (array_agg(open order by first_place) filter (where counts))[1]::text as open,
                (max(high) filter (where counts))::text as high, (min(low) filter (where counts))::text as low,
                (array_agg(close order by last_place desc) filter (where counts))[1]::text as close,
                least(sum(micros), 9e18)::bigint as micros, sum(buys + sells)::bigint as swaps
         from (
             select *, open is not null and pool = any((select ", telling_pools!("$2"), ")::text[]) as counts from token_volume
             where chain = $1 and token = $2 and minutes = case when $5 < 60 then 1 else 60 end
               and minute >= date_bin($5 * interval '1 minute', $3, 'epoch') and minute < coalesce($6, 'infinity') offset 0
         ) rows group by 1 having bool_or(counts) order by 1 desc limit $7"
    ))
    .bind(chain)
    .bind(token)
    .bind(since)
    .bind(spans(since).0)
    .bind(i32::try_from(interval.num_minutes()).unwrap_or(i32::MAX))
    .bind(until)
    .bind(i32::from(limit))
    .fetch_all(db)
    .await
}

/// Of those that were swapped since then.
pub async fn moves(
    db: impl Db<'_>,
    chain: &ChainKey,
    tokens: &[Address],
    since: DateTime<Utc>,
) -> Result<HashMap<Address, Move>> {
    let (of_pools, of_prices) = spans(since);
    let rows: Vec<(Address, Price, Price)> = sqlx::query_as(concat!(
        "select asked, open::text, close::text from unnest($2::text[]) asked, lateral (select ", telling_pools!("asked"), " as pools offset 0) telling, lateral (
             select open from token_volume where chain = $1 and token = asked and minutes = $5 and pool = any(pools) and open is not null
               and minute >= date_bin($5 * interval '1 minute', $3, 'epoch') order by minute, first_place limit 1
         ) first, lateral (
             select close from token_volume where chain = $1 and token = asked and minutes = $5 and pool = any(pools) and close is not null
             order by minute desc, last_place desc limit 1
         ) last"
    ))
    .bind(chain)
    .bind(tokens)
    .bind(since)
    .bind(of_pools)
    .bind(of_prices)
    .fetch_all(db)
    .await?;
    Ok(rows.into_iter().map(|(token, open, close)| (token, Move { open, close })).collect())
}

/// The hour of the chain's first swap that has a price.
pub async fn first_hour(db: impl Db<'_>, chain: &ChainKey) -> Result<Option<DateTime<Utc>>> {
    sqlx::query_scalar("select min(minute) from token_volume where chain = $1 and minutes = 60")
        .bind(chain)
        .fetch_one(db)
        .await
}

/// Of one whole coin: what it was swapped for on average in each of those hours, or else in the nearest within two.
pub async fn coin_prices(
    db: impl Db<'_>,
    chain: &ChainKey,
    coin: Address,
    hours: &[DateTime<Utc>],
) -> Result<BTreeMap<DateTime<Utc>, Price>> {
    let rows: Vec<(DateTime<Utc>, Price)> = sqlx::query_as(
        "select asked, price::text from unnest($3::timestamptz[]) asked, lateral (
             select round(sum(micros) * 1e12 / sum(amount), 12) as price from token_volume
             where chain = $1 and token = $2 and minutes = 60 and minute between asked - interval '2 hours' and asked + interval '2 hours'
             group by minute having sum(micros) >= $4 order by abs(extract(epoch from minute - asked)) limit 1
         ) nearest where price > 0",
    )
    .bind(chain)
    .bind(coin)
    .bind(hours)
    .bind(i64::try_from(LEAST_TELLING_VOLUME.0).unwrap_or(i64::MAX))
    .fetch_all(db)
    .await?;
    Ok(rows.into_iter().collect())
}
