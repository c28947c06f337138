//! The rate at which prices in the stablecoin are compared with those in the native coin.

use countersign_rules::{amount::Amount, asset::ChainKey, nft::Rate};

use super::CollectionId;
use crate::{Db, Result};

pub async fn last(db: impl Db<'_>, chain: &ChainKey) -> Result<Option<Rate>> {
    let reading = sqlx::query_scalar::<_, Amount>("select rate::text from nft_rates where chain = $1");
    Ok(reading.bind(chain).fetch_optional(db).await?.map(Rate))
}

pub async fn note(db: impl Db<'_>, chain: &ChainKey, Rate(rate): Rate) -> Result<()> {
    sqlx::query(
        "insert into nft_rates select $1, $2::numeric where not exists (select from nft_rates where chain = $1 and rate = $2::numeric)
         on conflict (chain) do update set rate = excluded.rate",
    )
    .bind(chain)
    .bind(rate)
    .execute(db)
    .await
    .map(drop)
}

/// Whether any order's price depends on the rate. With no collection, any of the chain's.
pub async fn is_in_use(db: impl Db<'_>, chain: &ChainKey, only: Option<CollectionId>) -> Result<bool> {
    sqlx::query_scalar(
        "select exists (
             select from nft_orders where chain = $1 and collection_id = coalesce($2, collection_id)
             and stated_price is not null and closed_block is null
         )",
    )
    .bind(chain)
    .bind(only)
    .fetch_one(db)
    .await
}

/// It passes over an order that is being written, since waiting for it could deadlock. The next call takes that one.
pub async fn reprice(db: impl Db<'_>, chain: &ChainKey, only: Option<CollectionId>) -> Result<()> {
    sqlx::query(
        "update nft_orders set price = nft_in_coin($1, stated_price) where chain = $1 and hash = any(array(
             select hash from nft_orders where chain = $1 and collection_id = coalesce($2, collection_id)
             and stated_price is not null and closed_block is null and price <> nft_in_coin($1, stated_price)
             for no key update skip locked
         ))",
    )
    .bind(chain)
    .bind(only)
    .execute(db)
    .await
    .map(drop)
}
