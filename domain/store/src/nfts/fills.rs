//! The transactions in which others took the orders that actions signed.

use chrono::{DateTime, Utc};
use countersign_rules::{address::Hash, asset::ChainKey, ids::ActionId, nft::Order, report::Effect};

use crate::{Db, Json, Result, bigint};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Fill {
    pub action_id: ActionId,
    pub chain: ChainKey,
    pub order_hash: Hash,
    pub tx_hash: Hash,
    #[sqlx(try_from = "i64")]
    pub block_number: u64,
    pub filled_at: DateTime<Utc>,
    pub effects: Json<Vec<Effect>>,
}

/// A filled order whose transaction is still to be found, or to be checked now that the order is final.
#[derive(sqlx::FromRow)]
pub struct Sought {
    pub action_id: ActionId,
    pub order_hash: Hash,
    #[sqlx(rename = "components")]
    pub order: Json<Order>,
    /// Once the transaction is found, its block.
    #[sqlx(try_from = "i64")]
    pub search_from: u64,
    pub tx_hash: Option<Hash>,
}

/// It is put off meanwhile, in case the search fails.
pub async fn take_due(db: impl Db<'_>, chain: &ChainKey) -> Result<Option<Sought>> {
    sqlx::query_as(
        "update order_fills f set due_at = now() + least(interval '1 second' + (now() - f.created_at) / 2, '10 minutes')
         from nft_orders o where f.chain = $1 and (o.chain, o.hash) = (f.chain, f.order_hash) and f.order_hash = (
             select d.order_hash from order_fills d join nft_orders n on (n.chain, n.hash) = (d.chain, d.order_hash)
             where d.chain = $1 and d.due_at <= now() and (d.tx_hash is null or n.is_final) order by d.due_at limit 1
         ) returning f.action_id, f.order_hash, o.components, f.search_from, f.tx_hash",
    )
    .bind(chain)
    .fetch_optional(db)
    .await
}

pub async fn note_found(db: impl Db<'_>, fill: &Fill) -> Result<()> {
    sqlx::query(
        "update order_fills set tx_hash = $3, block_number = $4, search_from = $4, filled_at = $5, effects = $6
         where chain = $1 and order_hash = $2",
    )
    .bind(&fill.chain)
    .bind(fill.order_hash)
    .bind(fill.tx_hash)
    .bind(bigint(fill.block_number)?)
    .bind(fill.filled_at)
    .bind(&fill.effects)
    .execute(db)
    .await
    .map(drop)
}

/// Forgets any transaction that was found. Unless `is_urgent`, the search waits for as long again as it has lasted.
pub async fn search_from(
    db: impl Db<'_>,
    chain: &ChainKey,
    order: Hash,
    block: u64,
    is_urgent: bool,
) -> Result<()> {
    sqlx::query(
        "update order_fills set search_from = $3, tx_hash = null, block_number = null, filled_at = null, effects = null,
             due_at = case when $4 then now() else now() + (now() - created_at) end
         where chain = $1 and order_hash = $2",
    )
    .bind(chain)
    .bind(order)
    .bind(bigint(block)?)
    .bind(is_urgent)
    .execute(db)
    .await
    .map(drop)
}

pub async fn note_final(db: impl Db<'_>, chain: &ChainKey, order: Hash) -> Result<()> {
    let noting = sqlx::query("update order_fills set due_at = null where chain = $1 and order_hash = $2");
    noting.bind(chain).bind(order).execute(db).await.map(drop)
}

/// The oldest first.
pub async fn of_actions(db: impl Db<'_>, actions: &[ActionId]) -> Result<Vec<Fill>> {
    sqlx::query_as(
        "select action_id, chain, order_hash, tx_hash, block_number, filled_at, effects from order_fills
         where action_id = any($1) and tx_hash is not null order by block_number, order_hash",
    )
    .bind(actions)
    .fetch_all(db)
    .await
}
