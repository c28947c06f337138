//! A collection's events and new orders, as one list.

use chrono::{DateTime, Utc};
use countersign_rules::{
    address::{Address, Hash},
    amount::Amount,
    nft::{StatedPrice, TokenId},
};

use super::CollectionId;
use crate::{Db, Json, Result};

/// A place in the list, which runs from the highest down.
#[derive(Clone, Copy, sqlx::FromRow)]
pub struct Mark {
    pub time: DateTime<Utc>,
    /// 0 for an order, which is in no block.
    pub block: i64,
    pub position: i64,
}

#[derive(sqlx::FromRow)]
pub struct Happening {
    #[sqlx(flatten)]
    pub mark: Mark,
    pub kind: String,
    pub token_id: Option<TokenId>,
    pub quantity: Amount,
    pub sender: Address,
    pub receiver: Option<Address>,
    pub price: Option<Amount>,
    pub stated_price: Option<Json<StatedPrice>>,
    pub order_hash: Option<Hash>,
    pub tx_hash: Option<Hash>,
}

/// Each kind is read from its own end of an index, so a rare one costs no more than a common one.
pub async fn list(
    db: impl Db<'_>,
    collection: CollectionId,
    kinds: &[String],
    since: DateTime<Utc>,
    before: Option<Mark>,
    limit: u16,
) -> Result<Vec<Happening>> {
    let before = before.unwrap_or(Mark { time: super::time_of(u64::MAX), block: 0, position: 0 });
    sqlx::query_as(
        "select time, block, position, kind, token_id::text, quantity::text, sender, receiver, price::text, stated_price, order_hash, tx_hash
         from unnest($2) as wanted (kind), lateral (
             (select time, block, position, token_id, quantity, sender, receiver, price, stated_price, order_hash, tx_hash from nft_events e
              where collection_id = $1 and e.kind = wanted.kind and time >= $3 and (time, block, position) < ($4, $5, $6)
              order by time desc, block desc, position desc limit $7)
             union all
             (select listed_at, 0, id, token_id, 1, maker, null, price, stated_price, hash, null from nft_orders
              where collection_id = $1 and side = wanted.kind and listed_at >= $3 and listed_at <= $4 and (listed_at, 0, id) < ($4, $5, $6)
              order by listed_at desc, id desc limit $7)
         ) found order by time desc, block desc, position desc limit $7",
    )
    .bind(collection)
    .bind(kinds)
    .bind(since)
    .bind(before.time)
    .bind(before.block)
    .bind(before.position)
    .bind(i64::from(limit))
    .fetch_all(db)
    .await
}
