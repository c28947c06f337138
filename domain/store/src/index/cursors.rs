//! How far each chain has been read.

use chrono::{DateTime, Utc};
use countersign_rules::{address::Hash, asset::ChainKey};

use crate::{Db, Result, Tx, bigint};

/// About ten minutes of rounds. A reorg that is deeper makes the index start over.
const CHECKPOINTS_KEPT: i64 = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::FromRow)]
pub struct Checkpoint {
    #[sqlx(try_from = "i64")]
    pub number: u64,
    pub hash: Hash,
    pub time: DateTime<Utc>,
}

#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct Progress {
    pub revision: i64,
    #[sqlx(try_from = "i64")]
    pub start_block: u64,
    #[sqlx(flatten)]
    pub cursor: Checkpoint,
    #[sqlx(try_from = "i64")]
    pub head_block: u64,
    pub indexed_at: DateTime<Utc>,
    /// The indexer is running, and within a minute of the head.
    pub is_current: bool,
    /// Every subject has been read from this block to the cursor.
    #[sqlx(try_from = "i64")]
    pub complete_from: u64,
}

pub async fn progress(db: impl Db<'_>, chain: &ChainKey) -> Result<Option<Progress>> {
    sqlx::query_as(
        "select revision, start_block, number, hash, time, head_block, indexed_at,
             (now() - indexed_at) + (head_time - time) < interval '1 minute' as is_current,
             greatest(start_block, (select max(unread_below) from index_backlog where chain = $1)) as complete_from
         from index_cursors join index_checkpoints using (chain) where chain = $1 order by number desc limit 1",
    )
    .bind(chain)
    .fetch_optional(db)
    .await
}

/// Fails if the chain has a cursor.
pub async fn begin(tx: &mut Tx, chain: &ChainKey, start: u64, head: Checkpoint) -> Result<()> {
    sqlx::query(
        "insert into index_cursors (chain, start_block, head_block, head_time) values ($1, $2, $3, $4)",
    )
    .bind(chain)
    .bind(bigint(start)?)
    .bind(bigint(head.number)?)
    .bind(head.time)
    .execute(&mut **tx)
    .await?;
    advance(tx, chain, head, head).await
}

/// The first statement of every write. Fails if somebody else has written since `seen`.
pub async fn claim(tx: &mut Tx, chain: &ChainKey, seen: &Progress) -> Result<()> {
    sqlx::query(
        "update index_cursors set revision = revision + 1 where chain = $1 and revision = $2 returning 1",
    )
    .bind(chain)
    .bind(seen.revision)
    .fetch_one(&mut **tx)
    .await
    .map(drop)
}

pub async fn set_start(db: impl Db<'_>, chain: &ChainKey, start: u64) -> Result<()> {
    sqlx::query("update index_cursors set start_block = $2 where chain = $1")
        .bind(chain)
        .bind(bigint(start)?)
        .execute(db)
        .await
        .map(drop)
}

pub async fn advance(tx: &mut Tx, chain: &ChainKey, to: Checkpoint, head: Checkpoint) -> Result<()> {
    sqlx::query(
        "with checkpoint as (insert into index_checkpoints values ($1, $2, $3, $4) on conflict do nothing)
         update index_cursors set head_block = $5, head_time = $6, indexed_at = now() where chain = $1",
    )
    .bind(chain)
    .bind(bigint(to.number)?)
    .bind(to.hash)
    .bind(to.time)
    .bind(bigint(head.number)?)
    .bind(head.time)
    .execute(&mut **tx)
    .await
    .map(drop)
}

/// The oldest first.
pub async fn checkpoints(db: impl Db<'_>, chain: &ChainKey) -> Result<Vec<Checkpoint>> {
    sqlx::query_as("select number, hash, time from index_checkpoints where chain = $1 order by number")
        .bind(chain)
        .fetch_all(db)
        .await
}

/// Undoes all that was read from later blocks. `block` is a checkpoint's.
pub async fn rewind(tx: &mut Tx, chain: &ChainKey, block: u64) -> Result<()> {
    crate::nfts::events::rewind(tx, chain, block).await?;
    sqlx::query(
        "with movements as (delete from wallet_movements where chain = $1 and block > $2),
              volume as (delete from token_volume where chain = $1 and block > 0 and block > $2),
         swaps as (delete from token_swaps where chain = $1 and block > $2),
              backlog as (update index_backlog set unread_below = $2 + 1 where chain = $1 and unread_below > $2 + 1)
         delete from index_checkpoints where chain = $1 and number > $2",
    )
    .bind(chain)
    .bind(bigint(block)?)
    .execute(&mut **tx)
    .await
    .map(drop)
}

/// With every row that depends on a block.
pub async fn forget(tx: &mut Tx, chain: &ChainKey) -> Result<()> {
    sqlx::query("delete from index_cursors where chain = $1").bind(chain).execute(&mut **tx).await.map(drop)
}

/// Drops old checkpoints, and gives the oldest block that a rewind can still go to.
pub async fn prune(tx: &mut Tx, chain: &ChainKey) -> Result<i64> {
    sqlx::query_scalar(
        "with oldest as (select min(number) as kept from (select number from index_checkpoints where chain = $1 order by number desc limit $2) recent),
              dropped as (delete from index_checkpoints using oldest where chain = $1 and number < kept)
         select kept from oldest",
    )
    .bind(chain)
    .bind(CHECKPOINTS_KEPT)
    .fetch_one(&mut **tx)
    .await
}
