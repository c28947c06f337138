//! How far the logs have been searched for one token's pools.

use std::ops::Range;

use countersign_rules::{address::Address, asset::ChainKey};

use crate::{Db, Result, bigint};

#[derive(sqlx::FromRow)]
pub struct PoolSearch {
    #[sqlx(try_from = "i64")]
    pub first_block: u64,
    #[sqlx(try_from = "i64")]
    pub end_block: u64,
    pub attempts: i32,
    /// The last attempt was within ten minutes.
    pub is_recent: bool,
}

pub async fn of(db: impl Db<'_>, chain: &ChainKey, token: Address) -> Result<Option<PoolSearch>> {
    sqlx::query_as(
        "select first_block, end_block, attempts, searched_at > now() - interval '10 minutes' as is_recent
         from pool_searches where chain = $1 and token = $2",
    )
    .bind(chain)
    .bind(token)
    .fetch_optional(db)
    .await
}

/// Attempts are counted anew after a rest.
pub async fn note(db: impl Db<'_>, chain: &ChainKey, token: Address, searched: &Range<u64>) -> Result<()> {
    sqlx::query(
        "insert into pool_searches as earlier (chain, token, first_block, end_block) values ($1, $2, $3, $4)
         on conflict (chain, token) do update
         set first_block = least(earlier.first_block, $3), end_block = greatest(earlier.end_block, $4), searched_at = now(),
             attempts = case when earlier.searched_at > now() - interval '10 minutes' then earlier.attempts + 1 else 1 end",
    )
    .bind(chain)
    .bind(token)
    .bind(bigint(searched.start)?)
    .bind(bigint(searched.end)?)
    .execute(db)
    .await
    .map(drop)
}
