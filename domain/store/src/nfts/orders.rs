//! Orders as they enter the book, change with the chain, and are posted to OpenSea.

use alloy_primitives::Bytes;
use chrono::{DateTime, Utc};
use countersign_rules::{
    address::{Address, Hash},
    amount::Amount,
    asset::ChainKey,
    ids::ActionId,
    nft::{Order, OrderState, Side, StatedPrice, Terms, TokenId},
};
use serde::Serialize;

use super::{CollectionId, time_of};
use crate::{Db, Json, Result, Tx, bigint};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Stored {
    pub hash: Hash,
    pub collection_id: CollectionId,
    #[sqlx(rename = "components")]
    pub order: Json<Order>,
    pub signature: Option<Vec<u8>>,
    pub action_id: Option<ActionId>,
    pub state: OrderState,
    pub is_validated: bool,
    closed_block: Option<i64>,
    pub is_final: bool,
    due_at: Option<DateTime<Utc>>,
    now: DateTime<Utc>,
}

impl Stored {
    pub fn closed_block(&self) -> Option<u64> {
        self.closed_block.map(i64::unsigned_abs)
    }
}

#[derive(Serialize)]
pub struct New<'a> {
    hash: Hash,
    contract: Address,
    side: Side,
    token_id: Option<TokenId>,
    maker: Address,
    price: Option<Amount>,
    stated_price: Option<StatedPrice>,
    ends_at: DateTime<Utc>,
    components: &'a Order,
    signature: Option<Bytes>,
}

impl<'a> New<'a> {
    pub fn of(hash: Hash, order: &'a Order, terms: Terms, signature: Option<Bytes>) -> Self {
        let Terms { contract, side, token_id, price, .. } = terms;
        Self {
            hash,
            contract,
            side,
            token_id,
            maker: order.offerer,
            price: Some(price),
            stated_price: None,
            ends_at: time_of(order.ends_at()),
            components: order,
            signature,
        }
    }

    /// Its price in the native coin is then worked out from the chain's rate, which must have been noted.
    pub fn in_stablecoin(self, stated_price: StatedPrice) -> Self {
        Self { price: None, stated_price: Some(stated_price), ..self }
    }
}

macro_rules! select_stored {
    ($rest:literal) => {
        concat!(
            "select hash, collection_id, components, signature, action_id, state, is_validated, closed_block, is_final, due_at,
                 clock_timestamp() as now from nft_orders o where chain = $1 ",
            $rest
        )
    };
}

/// The rows of $2, as `n`, with their collection's `id`.
macro_rules! given {
    () => {
        " from jsonb_to_recordset($2) as n (
             hash text, contract text, side text, token_id numeric, maker text, price numeric, ends_at timestamptz, components jsonb, signature text,
             stated_price jsonb
         ) join nft_collections c on c.chain = $1 and c.contract = n.contract order by hash "
    };
}

/// Orders of this server's. Without a signature they are only watched; given again with one, they open.
pub async fn add_own(
    tx: &mut Tx,
    chain: &ChainKey,
    orders: &[New<'_>],
    action: Option<ActionId>,
    is_for_opensea: bool,
) -> Result<()> {
    let added = sqlx::query(concat!(
        "insert into nft_orders as o (chain, hash, collection_id, side, token_id, maker, price, stated_price, ends_at, components,
             signature, source, action_id, state, listed_at, due_at, posting)
         select $1, hash, c.id, side, token_id, maker, coalesce(price, nft_in_coin($1, stated_price)), stated_price, ends_at, components,
             decode(substr(signature, 3), 'hex'), 'server', $3,
             case when signature is null then 'unsigned' else 'open' end, case when signature is not null then now() end, now(),
             case when $4 and signature is not null and opensea_slug is not null then 'pending' end",
        given!(),
        "on conflict (chain, hash) do update set source = 'server', action_id = coalesce(o.action_id, $3), signature = coalesce(o.signature, excluded.signature),
             state = case when o.state = 'unsigned' then excluded.state else o.state end, listed_at = coalesce(o.listed_at, excluded.listed_at),
             posting = coalesce(o.posting, excluded.posting), due_at = case when not o.is_final then clock_timestamp() end"
    ))
    .bind(chain)
    .bind(Json(orders))
    .bind(action)
    .bind(is_for_opensea)
    .execute(&mut **tx)
    .await?;
    (added.rows_affected() == orders.len() as u64).then_some(()).ok_or(sqlx::Error::RowNotFound)
}

/// Orders that OpenSea lists, each once. What it says changes nothing of an order of this server's.
pub async fn add_openseas(db: impl Db<'_>, chain: &ChainKey, orders: &[New<'_>]) -> Result<()> {
    sqlx::query(concat!(
        "insert into nft_orders as o (chain, hash, collection_id, side, token_id, maker, price, stated_price, ends_at, components, source, state, listed_at, due_at)
         select $1, hash, c.id, side, token_id, maker, coalesce(price, nft_in_coin($1, stated_price)), stated_price, ends_at, components, 'opensea', 'open',
             least(now(), to_timestamp((components ->> 'startTime')::bigint)), now()",
        given!(),
        "on conflict (chain, hash) do update set seen_at = now(), state = case when o.state = 'delisted' then 'open' else o.state end,
             due_at = case when o.state in ('delisted', 'unbacked') then clock_timestamp() else o.due_at end
         where o.source = 'opensea'"
    ))
    .bind(chain)
    .bind(Json(orders))
    .execute(db)
    .await
    .map(drop)
}

/// In the order given, without those that the book lacks.
pub async fn find(db: impl Db<'_>, chain: &ChainKey, hashes: &[Hash]) -> Result<Vec<Stored>> {
    let finding = sqlx::query_as(select_stored!("and hash = any($2) order by array_position($2, hash)"));
    finding.bind(chain).bind(hashes).fetch_all(db).await
}

/// The maker's orders that lack their backing and offer something of one of those contracts, the newest first.
pub async fn unbacked(
    db: impl Db<'_>,
    chain: &ChainKey,
    maker: Address,
    contracts: &[Address],
    limit: u16,
) -> Result<Vec<Stored>> {
    let finding = sqlx::query_as(select_stored!(
        "and maker = $2 and not is_final and state = 'unbacked' and ends_at > now() and components #>> '{offer,0,token}' = any($3)
         order by id desc limit $4"
    ));
    finding.bind(chain).bind(maker).bind(contracts).bind(i64::from(limit)).fetch_all(db).await
}

/// This server's own come first: budgets wait on them.
pub async fn due(db: impl Db<'_>, chain: &ChainKey, limit: u16) -> Result<Vec<Stored>> {
    let finding = sqlx::query_as(select_stored!(
        "and due_at <= now() order by source = 'opensea' and due_at > now() - interval '1 minute', due_at limit $2"
    ));
    finding.bind(chain).bind(i64::from(limit)).fetch_all(db).await
}

/// Makes due the orders with those hashes, of those makers, or for those items, and gives their hashes.
pub async fn make_due(
    db: impl Db<'_>,
    chain: &ChainKey,
    hashes: &[Hash],
    makers: &[Address],
    items: &[(Address, TokenId)],
) -> Result<Vec<Hash>> {
    let (contracts, ids): (Vec<Address>, Vec<TokenId>) = items.iter().copied().unzip();
    sqlx::query_scalar(
        "update nft_orders set due_at = clock_timestamp() where chain = $1 and not is_final and hash = any(array(
             select unnest($2::text[])
             union all select hash from nft_orders where chain = $1 and maker = any($3) and not is_final
             union all select found.hash from unnest($4::text[], $5::text[]) as item (contract, id), lateral (
                 select hash from nft_collections c join nft_orders o on o.collection_id = c.id
                 where c.chain = $1 and c.contract = item.contract and o.token_id = item.id::numeric and not is_final offset 0
             ) found
         )) returning hash",
    )
    .bind(chain)
    .bind(hashes)
    .bind(makers)
    .bind(contracts)
    .bind(ids)
    .fetch_all(db)
    .await
}

/// What the chain showed of an order, at a block no later than `block`.
pub struct Review {
    pub state: OrderState,
    pub is_validated: bool,
    pub block: u64,
    pub is_final: bool,
}

/// A reading that began before the last one is dropped. Our own orders are looked at every 15 seconds, since no log that
/// we read tells of a balance; OpenSea's, when a log or their end says so.
pub async fn note_review(db: impl Db<'_>, chain: &ChainKey, order: &Stored, review: &Review) -> Result<()> {
    sqlx::query(
        "with reviewed as (update nft_orders set reviewed_at = $3, is_validated = $9, is_final = $8,
             state = case when $6 then $5 when source = 'server' and signature is null then 'unsigned' when state = 'delisted' then state else $5 end,
             closed_block = case when $6 and state = $5 then closed_block when $6 then $7 end,
             due_at = case
                 when $8 then null
                 when due_at is distinct from $4 then due_at
                 when source = 'server' then now() + case when $6 then interval '3 seconds' else interval '15 seconds' end
                 when $6 then now() + interval '20 minutes'
                 else greatest(ends_at, now() + interval '1 minute') end
         where chain = $1 and hash = $2 and reviewed_at <= $3 and not is_final returning action_id, state, closed_block),
         undone as (delete from order_fills using reviewed where chain = $1 and order_hash = $2 and state <> 'filled')
         insert into order_fills (chain, order_hash, action_id, search_from)
         select $1, $2, action_id, closed_block from reviewed where state = 'filled' and action_id is not null on conflict do nothing",
    )
    .bind(chain)
    .bind(order.hash)
    .bind(order.now)
    .bind(order.due_at)
    .bind(review.state)
    .bind(review.state.is_closed())
    .bind(bigint(review.block)?)
    .bind(review.is_final)
    .bind(review.is_validated)
    .execute(db)
    .await
    .map(drop)
}

pub async fn of_action(db: impl Db<'_>, chain: &ChainKey, action: ActionId) -> Result<Vec<Stored>> {
    sqlx::query_as(select_stored!("and action_id = $2 order by id"))
        .bind(chain)
        .bind(action)
        .fetch_all(db)
        .await
}

/// The next open order to post, which is put off meanwhile in case the posting fails.
pub async fn take_for_posting(db: impl Db<'_>, chain: &ChainKey) -> Result<Option<Hash>> {
    sqlx::query_scalar(
        "update nft_orders set post_due_at = now() + least(interval '1 second' + (now() - listed_at) / 2, '10 minutes')
         where chain = $1 and hash = (
             select hash from nft_orders where chain = $1 and posting = 'pending' and post_due_at <= now() and state = 'open' order by post_due_at limit 1
         ) returning hash",
    )
    .bind(chain)
    .fetch_optional(db)
    .await
}

pub async fn note_posted(db: impl Db<'_>, chain: &ChainKey, hash: Hash, is_taken: bool) -> Result<()> {
    sqlx::query("update nft_orders set posting = case when $3 then 'posted' else 'refused' end where chain = $1 and hash = $2")
        .bind(chain)
        .bind(hash)
        .bind(is_taken)
        .execute(db)
        .await
        .map(drop)
}

/// OpenSea's orders that are over, and older than any window of activity.
pub async fn prune(db: impl Db<'_>) -> Result<()> {
    sqlx::query("delete from nft_orders where source = 'opensea' and state <> 'open' and seen_at < now() - interval '8 days'")
        .execute(db)
        .await
        .map(drop)
}
