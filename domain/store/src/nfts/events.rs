//! Mints, transfers, sales and cancellations. Writing or deleting one also changes every sum that has it.

use chrono::{DateTime, Utc};
use countersign_rules::{
    address::{Address, Hash},
    amount::Amount,
    asset::ChainKey,
    nft::{StatedPrice, TokenId},
};
use serde::Serialize;

use crate::{Db, Json, Result, Tx, bigint};

#[derive(Clone, Copy, Serialize)]
pub struct Place {
    pub block: u64,
    pub position: u64,
    pub time: DateTime<Utc>,
    pub tx_hash: Hash,
}

#[derive(Serialize)]
pub struct Event {
    #[serde(flatten)]
    pub place: Place,
    pub contract: Address,
    /// "mint", "transfer" or "sale".
    pub kind: &'static str,
    pub token_id: TokenId,
    pub quantity: Amount,
    pub sender: Address,
    pub receiver: Address,
    /// In the native coin. Without it, `stated_price` is in the stablecoin and is taken at the present rate.
    pub price: Option<Amount>,
    pub stated_price: Option<StatedPrice>,
    pub order_hash: Option<Hash>,
}

#[derive(Serialize)]
pub struct Cancellation {
    #[serde(flatten)]
    pub place: Place,
    pub order_hash: Hash,
}

/// One that is there already is left alone. Its collection must be known.
pub async fn add(tx: &mut Tx, chain: &ChainKey, events: &[Event]) -> Result<()> {
    sqlx::query(
        "insert into nft_events
         select $1, block, position, (select id from nft_collections c where c.chain = $1 and c.contract = e.contract),
             kind, time, token_id, quantity, sender, receiver, coalesce(price, nft_in_coin($1, stated_price)), order_hash, tx_hash, stated_price
         from jsonb_to_recordset($2) as e (
             block bigint, position bigint, contract text, kind text, time timestamptz, token_id numeric, quantity numeric,
             sender text, receiver text, price numeric, order_hash text, tx_hash text, stated_price jsonb
         ) on conflict do nothing",
    )
    .bind(chain)
    .bind(Json(events))
    .execute(&mut **tx)
    .await
    .map(drop)
}

/// The log has only a hash, so that of an order which the book never had says nothing.
pub async fn add_cancellations(tx: &mut Tx, chain: &ChainKey, cancellations: &[Cancellation]) -> Result<()> {
    sqlx::query(
        "insert into nft_events
         select $1, block, position, collection_id, 'cancel', time, token_id, 1, maker, null, price, hash, tx_hash, stated_price
         from jsonb_to_recordset($2) as e (block bigint, position bigint, time timestamptz, order_hash text, tx_hash text)
         join nft_orders o on o.chain = $1 and o.hash = e.order_hash and listed_at is not null on conflict do nothing",
    )
    .bind(chain)
    .bind(Json(cancellations))
    .execute(&mut **tx)
    .await
    .map(drop)
}

/// A transaction with a sale that was indexed with no price, and whose receipt has not been read since.
pub async fn next_unpriced(db: impl Db<'_>, chain: &ChainKey) -> Result<Option<Hash>> {
    let finding = sqlx::query_scalar(
        "select tx_hash from nft_unpriced_sales where chain = $1 order by block desc limit 1",
    );
    finding.bind(chain).fetch_optional(db).await
}

#[derive(Serialize)]
pub struct StablecoinSale {
    pub order_hash: Hash,
    pub token_id: Option<TokenId>,
    pub stated_price: StatedPrice,
}

/// Gives that transaction's sales their prices. Each is deleted and written again, since only that changes the sums.
pub async fn price_sales(
    tx: &mut Tx,
    chain: &ChainKey,
    tx_hash: Hash,
    sales: &[StablecoinSale],
) -> Result<()> {
    // The index holds this row while it writes, and two writers would each work out a candle without the other's sale.
    let waiting = sqlx::query("select from index_cursors where chain = $1 for no key update");
    waiting.bind(chain).execute(&mut **tx).await?;
    sqlx::query(
        "with read as (delete from nft_unpriced_sales where chain = $1 and tx_hash = $2 returning block),
         unpriced as (
             delete from nft_events e using jsonb_to_recordset($3) as s (order_hash text, token_id numeric, stated_price jsonb)
             where chain = $1 and block = any(array(select block from read)) and tx_hash = $2 and kind = 'sale' and price is null
             and (e.order_hash, e.token_id) = (s.order_hash, s.token_id) returning e.*, s.stated_price as paid
         )
         insert into nft_events
         select chain, block, position, collection_id, kind, time, token_id, quantity, sender, receiver, nft_in_coin($1, paid), order_hash, tx_hash, paid
         from unpriced",
    )
    .bind(chain)
    .bind(tx_hash)
    .bind(Json(sales))
    .execute(&mut **tx)
    .await
    .map(drop)
}

/// With the events of later blocks goes our knowledge of the orders and collections that those blocks touched.
pub(crate) async fn rewind(tx: &mut Tx, chain: &ChainKey, block: u64) -> Result<()> {
    sqlx::query(
        "with undone as (delete from nft_events where chain = $1 and block > $2 returning collection_id, token_id),
         collections as (
             update nft_collections set profile_due_at = clock_timestamp() where is_followed and id in (select collection_id from undone)
         )
         update nft_orders set due_at = clock_timestamp()
         where chain = $1 and not is_final and (closed_block > $2 or (collection_id, token_id) in (select * from undone))",
    )
    .bind(chain)
    .bind(bigint(block)?)
    .execute(&mut **tx)
    .await
    .map(drop)
}
