//! Collections in order of some figure.

use chrono::{DateTime, Utc};
use countersign_rules::{amount::Amount, asset::ChainKey, nft::StatedPrice};

use super::{
    CollectionId, Slice,
    collections::{Known, known_columns},
    stats::{candle_starts, stretches},
};
use crate::{Db, Json, Result};

#[derive(sqlx::FromRow)]
pub struct Placed {
    #[sqlx(flatten)]
    pub known: Known,
    pub floor: Option<Amount>,
    pub stated_floor: Option<Json<StatedPrice>>,
    pub sales: i64,
    pub volume: Amount,
    /// Null in a ranking over all time.
    pub mints: Option<i64>,
}

/// `page` gives a `collection_id` with its `sales`, `volume` and `mints`, in order.
macro_rules! placed {
    ($($page:expr),+) => {
        concat!(
            "select ",
            known_columns!(),
            ", coalesce(sales, 0)::bigint as sales, coalesce(volume, 0)::text as volume, mints::bigint,
             floor, stated_floor
             from (select *, row_number() over () as place from (",
            $($page,)+
            ") ordered) page join nft_collections c on c.id = page.collection_id left join lateral (
                 select price::text as floor, stated_price as stated_floor from nft_orders o
                 where collection_id = c.id and side = 'listing' and state = 'open' and ends_at > now() order by o.price, o.id limit 1
             ) cheapest on true order by place"
        )
    };
}

/// By what was paid in sales and mints since then, and then by their number. Mints alone place only a drop: every
/// liquidity position and every piece of spam is a mint too.
pub async fn trending(
    db: impl Db<'_>,
    chain: &ChainKey,
    since: DateTime<Utc>,
    lifecycle: Option<&str>,
    slice: Slice,
) -> Result<Vec<Placed>> {
    let (offset, limit) = slice.bounds();
    sqlx::query_as(placed!(
        "select collection_id, sum(sales) as sales, sum(volume) as volume, sum(mints) as mints from ",
        stretches!(),
        ", lateral (
             select collection_id, sales, volume, mints, mint_volume from nft_candles
             where chain = $1 and minutes = width and start >= since and start < until offset 0
         ) candles
         group by collection_id
         having case when $3::text is not null then (select nft_lifecycle(c) from nft_collections c where id = collection_id) = $3
             else sum(sales) > 0 or (select mint_starts_at is not null from nft_collections where id = collection_id) end
         order by sum(volume) + sum(mint_volume) desc, sum(sales) + sum(mints) desc, collection_id offset $4 limit $5"
    ))
    .bind(chain)
    .bind(candle_starts(since))
    .bind(lifecycle)
    .bind(offset)
    .bind(limit)
    .fetch_all(db)
    .await
}

/// By the volume of all indexed sales.
pub async fn top(db: impl Db<'_>, chain: &ChainKey, slice: Slice) -> Result<Vec<Placed>> {
    let (offset, limit) = slice.bounds();
    sqlx::query_as(placed!(
        "select collection_id, sales, volume, null::bigint as mints from nft_totals join nft_collections on id = collection_id
         where chain = $1 and sales > 0 order by volume desc, collection_id offset $2 limit $3"
    ))
    .bind(chain)
    .bind(offset)
    .bind(limit)
    .fetch_all(db)
    .await
}

pub async fn newest(db: impl Db<'_>, chain: &ChainKey, slice: Slice) -> Result<Vec<Placed>> {
    let (offset, limit) = slice.bounds();
    sqlx::query_as(placed!(
        "select id as collection_id, sales, volume, null::bigint as mints from nft_collections left join nft_totals on id = collection_id
         where chain = $1 and is_described order by first_seen_at desc, id offset $2 limit $3"
    ))
    .bind(chain)
    .bind(offset)
    .bind(limit)
    .fetch_all(db)
    .await
}

/// Public mints at that point of their life: the soonest first if they are upcoming, and otherwise the latest.
pub async fn drops(
    db: impl Db<'_>,
    chain: &ChainKey,
    lifecycle: &str,
    only: Option<CollectionId>,
    slice: Slice,
) -> Result<Vec<Placed>> {
    let (offset, limit) = slice.bounds();
    sqlx::query_as(placed!(
        "select id as collection_id, sales, volume, null::bigint as mints from nft_collections c left join nft_totals on id = collection_id
         where chain = $1 and mint_starts_at is not null and nft_lifecycle(c) = $2 and id = coalesce($3, id)
         order by case when $2 = 'upcoming' then mint_starts_at end, mint_starts_at desc, id offset $4 limit $5"
    ))
    .bind(chain)
    .bind(lifecycle)
    .bind(only)
    .bind(offset)
    .bind(limit)
    .fetch_all(db)
    .await
}

/// In the order given.
pub async fn of(db: impl Db<'_>, collections: &[CollectionId]) -> Result<Vec<Placed>> {
    sqlx::query_as(placed!(
        "select collection_id, sales, volume, null::bigint as mints
         from unnest($1::bigint[]) with ordinality as given (collection_id, at) left join nft_totals using (collection_id) order by at"
    ))
    .bind(collections.iter().map(|id| id.0).collect::<Vec<_>>())
    .fetch_all(db)
    .await
}
