//! Each token's latest swaps, and the candles that they are added into.

use chrono::{DateTime, TimeDelta, Utc};
use countersign_rules::{
    address::{Address, Hash},
    amount::Amount,
    asset::ChainKey,
    usd::Price,
};
use serde::Serialize;

use crate::{Db, Json, Result, Tx, bigint};

/// For how long candles of a minute are kept, and how far back swaps are read when an index begins.
pub const MINUTES_KEPT: TimeDelta = TimeDelta::hours(25);
/// For swaps, and for candles of an hour. The wrapped coin's candles stay, since old trades are valued by them.
const KEPT: TimeDelta = TimeDelta::days(31);
const MOST_OF_A_TOKEN: i64 = 1_000;

/// Prices are of the token's smallest unit.
#[derive(Clone, Serialize)]
pub struct SwapRow {
    pub token: Address,
    pub place: u64,
    pub block: u64,
    pub time: DateTime<Utc>,
    pub tx_hash: Hash,
    pub pool: String,
    pub is_buy: bool,
    pub amount: Amount,
    pub micros: i64,
    /// The pool's price afterwards, in what it is quoted in.
    pub rate: Option<Price>,
    pub price_before: Option<Price>,
    pub price_after: Option<Price>,
}

#[derive(sqlx::FromRow)]
pub struct Swap {
    pub place: i64,
    pub time: DateTime<Utc>,
    pub tx_hash: Hash,
    pub pool: String,
    pub is_buy: bool,
    pub amount: Amount,
    pub micros: i64,
    pub trader: Option<Address>,
}

/// Orders the logs of a chain.
pub fn place(block: u64, log_index: u64) -> u64 {
    block << 20 | log_index
}

/// The candles of one call have its last block, by which a reorg removes them.
pub async fn add(tx: &mut Tx, chain: &ChainKey, rows: &[SwapRow]) -> Result<()> {
    sqlx::query(
        "with new as materialized (
             select * from jsonb_to_recordset($2) as s(token text, place bigint, block bigint, time timestamptz, tx_hash text, pool text,
                 is_buy boolean, amount numeric, micros bigint, rate numeric, price_before numeric, price_after numeric)
         ), kept as (
             insert into token_swaps select $1, token, place, block, time, tx_hash, pool, is_buy, amount, micros, rate
             from (select *, row_number() over (partition by token order by place desc) as age from new) aged where age <= $3
         )
         insert into token_volume (chain, minutes, minute, token, pool, block, buys, sells, amount, micros, first_place, last_place, open, high, low, close)
         select $1, minutes, date_bin(minutes * interval '1 minute', time, 'epoch'), token, pool, max(block),
                count(*) filter (where is_buy), count(*) filter (where not is_buy), sum(amount), sum(micros), min(place), max(place),
                (array_agg(price_before order by place) filter (where price_after is not null))[1],
                max(greatest(price_before, price_after)), min(least(price_before, price_after)),
                (array_agg(price_after order by place desc) filter (where price_after is not null))[1]
         from new, (values (1), (60)) spans (minutes) group by 2, 3, 4, 5",
    )
    .bind(chain)
    .bind(Json(rows))
    .bind(MOST_OF_A_TOKEN)
    .execute(&mut **tx)
    .await
    .map(drop)
}

/// Merges the candles up to that block under block 0, and drops what is too old or too much.
pub async fn compact(tx: &mut Tx, chain: &ChainKey, coin: Address, settled_block: i64) -> Result<()> {
    sqlx::query(
        "with settled as (delete from token_volume where chain = $1 and block > 0 and block <= $2 returning *),
         surplus as (
             delete from token_swaps s using (select distinct token from settled) t, lateral (
                 select place from token_swaps where chain = $1 and token = t.token order by place desc offset $3 limit 1
             ) last where s.chain = $1 and s.token = t.token and s.place <= last.place
         )
         insert into token_volume as v (chain, minutes, minute, token, pool, block, buys, sells, amount, micros, first_place, last_place, open, high, low, close)
         select chain, minutes, minute, token, pool, 0, sum(buys), sum(sells), sum(amount), sum(micros), min(first_place), max(last_place),
                (array_agg(open order by first_place) filter (where open is not null))[1], max(high), min(low),
                (array_agg(close order by last_place desc) filter (where close is not null))[1]
         from settled group by 1, 2, 3, 4, 5
         on conflict (chain, minutes, minute, token, pool, block) do update
         set buys = v.buys + excluded.buys, sells = v.sells + excluded.sells, amount = v.amount + excluded.amount, micros = v.micros + excluded.micros,
             first_place = least(v.first_place, excluded.first_place), last_place = greatest(v.last_place, excluded.last_place),
             open = coalesce(case when excluded.first_place < v.first_place then excluded.open end, v.open, excluded.open),
             close = coalesce(case when excluded.last_place > v.last_place then excluded.close end, v.close, excluded.close),
             high = greatest(v.high, excluded.high), low = least(v.low, excluded.low)",
    )
    .bind(chain)
    .bind(settled_block)
    .bind(MOST_OF_A_TOKEN)
    .execute(&mut **tx)
    .await?;
    sqlx::query(
        "with by_minute as (delete from token_volume where chain = $1 and minutes = 1 and minute < $2),
         by_hour as (delete from token_volume where chain = $1 and minutes = 60 and minute < $3 and token <> $4)
         delete from token_swaps where chain = $1
           and block < coalesce((select block from token_swaps where chain = $1 and time >= $3 order by block limit 1), $5)",
    )
    .bind(chain)
    .bind(Utc::now() - MINUTES_KEPT)
    .bind(Utc::now() - KEPT)
    .bind(coin)
    .bind(settled_block)
    .execute(&mut **tx)
    .await
    .map(drop)
}

/// Of each pool, after its last swap before that block.
pub async fn last_rates(
    db: impl Db<'_>,
    chain: &ChainKey,
    pools: Vec<(Address, String)>,
    block: u64,
) -> Result<Vec<(String, Price)>> {
    let (tokens, pools): (Vec<Address>, Vec<String>) = pools.into_iter().unzip();
    sqlx::query_as(
        "select p.pool, rate::text from unnest($2::text[], $3::text[]) p (token, pool), lateral (
             select rate from token_swaps where chain = $1 and token = p.token and pool = p.pool and place < $4 order by place desc limit 1
         ) last where rate is not null",
    )
    .bind(chain)
    .bind(tokens)
    .bind(pools)
    .bind(bigint(place(block, 0))?)
    .fetch_all(db)
    .await
}

/// The newest first.
pub async fn latest(
    db: impl Db<'_>,
    chain: &ChainKey,
    token: Address,
    is_buy: Option<bool>,
    before: Option<i64>,
    limit: u16,
) -> Result<Vec<Swap>> {
    sqlx::query_as(
        "select place, time, tx_hash, pool, is_buy, amount::text, micros, trader from token_swaps
         where chain = $1 and token = $2 and is_buy = coalesce($3, is_buy) and place < $4 order by place desc limit $5",
    )
    .bind(chain)
    .bind(token)
    .bind(is_buy)
    .bind(before.unwrap_or(i64::MAX))
    .bind(i32::from(limit))
    .fetch_all(db)
    .await
}

/// By transaction too, in case a reorg has put another swap in that place.
pub async fn note_traders(
    db: impl Db<'_>,
    chain: &ChainKey,
    token: Address,
    traders: &[(i64, Hash, Address)],
) -> Result<()> {
    sqlx::query(
        "update token_swaps set trader = found ->> 2 from jsonb_array_elements($3) found
         where chain = $1 and token = $2 and place = (found ->> 0)::bigint and tx_hash = found ->> 1",
    )
    .bind(chain)
    .bind(token)
    .bind(Json(traders))
    .execute(db)
    .await
    .map(drop)
}
