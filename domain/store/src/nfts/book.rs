//! The order book, as it is shown and chosen from.

use chrono::{DateTime, Utc};
use countersign_rules::{
    address::{Address, Hash},
    amount::Amount,
    asset::ChainKey,
    nft::{Collection, OrderState, Side, StatedPrice, TokenId},
};

use super::{CollectionId, Slice};
use crate::{Db, Json, Result};

#[derive(Clone, Debug, serde::Deserialize, sqlx::FromRow)]
pub struct Entry {
    pub hash: Hash,
    pub side: Side,
    pub token_id: Option<TokenId>,
    pub item_name: Option<String>,
    pub rank: Option<i32>,
    pub maker: Address,
    /// In the native coin.
    pub price: Amount,
    /// Of an order in the stablecoin.
    pub stated_price: Option<Json<StatedPrice>>,
    pub ends_at: DateTime<Utc>,
    pub source: String,
    pub state: OrderState,
    pub posting: Option<String>,
}

#[derive(sqlx::FromRow)]
pub struct Made {
    #[sqlx(flatten)]
    pub entry: Entry,
    #[sqlx(flatten)]
    pub collection: Collection,
}

/// Of `nft_orders o left join nft_items i`.
macro_rules! entry_columns {
    () => {
        "o.hash, o.side, o.token_id::text, i.name as item_name, i.rank, o.maker, o.price::text, o.stated_price, o.ends_at, o.source, o.state, o.posting"
    };
}
pub(crate) use entry_columns;

macro_rules! select_open {
    ($rest:literal) => {
        concat!(
            "select ",
            entry_columns!(),
            " from nft_orders o left join nft_items i using (collection_id, token_id)
             where collection_id = $1 and state = 'open' and ends_at > now() ",
            $rest
        )
    };
}

/// The best first.
pub async fn side(db: impl Db<'_>, collection: CollectionId, side: Side, slice: Slice) -> Result<Vec<Entry>> {
    let (offset, limit) = slice.bounds();
    sqlx::query_as(match side {
        Side::Listing => select_open!("and side = 'listing' order by o.price, o.id offset $2 limit $3"),
        Side::Offer => select_open!("and side = 'offer' order by o.price desc, o.id desc offset $2 limit $3"),
    })
    .bind(collection)
    .bind(offset)
    .bind(limit)
    .fetch_all(db)
    .await
}

/// Listings up to a price that are not `buyer`'s own, the cheapest first.
pub async fn cheapest(
    db: impl Db<'_>,
    collection: CollectionId,
    only: Option<TokenId>,
    buyer: Address,
    at_most: Option<Amount>,
    with_stablecoin: bool,
    limit: u16,
) -> Result<Vec<Entry>> {
    sqlx::query_as(select_open!(
        "and side = 'listing' and token_id = coalesce($2::numeric, token_id) and maker <> $3 and price <= coalesce($4::numeric, price)
         and ($6 or stated_price is null) order by o.price, o.id limit $5"
    ))
    .bind(collection)
    .bind(only)
    .bind(buyer)
    .bind(at_most)
    .bind(i64::from(limit))
    .bind(with_stablecoin)
    .fetch_all(db)
    .await
}

/// Offers above a price that the item could be sold to and that are not `seller`'s own, the highest first.
pub async fn offers_above(
    db: impl Db<'_>,
    collection: CollectionId,
    id: TokenId,
    seller: Address,
    price: Amount,
) -> Result<Vec<Entry>> {
    sqlx::query_as(select_open!(
        "and side = 'offer' and coalesce(token_id, $2::numeric) = $2::numeric and maker <> $3 and price > $4::numeric
         order by o.price desc, o.id desc limit 8"
    ))
    .bind(collection)
    .bind(id)
    .bind(seller)
    .bind(price)
    .fetch_all(db)
    .await
}

/// The wallet's orders that could still be filled, the newest first.
pub async fn made_by(db: impl Db<'_>, chain: &ChainKey, maker: Address, slice: Slice) -> Result<Vec<Made>> {
    let (offset, limit) = slice.bounds();
    sqlx::query_as(concat!(
        "select ",
        entry_columns!(),
        ", c.slug, c.name, c.contract, c.standard, c.verified
         from nft_orders o join nft_collections c on c.id = collection_id left join nft_items i using (collection_id, token_id)
         where o.chain = $1 and maker = $2 and not is_final and closed_block is null and ends_at > now()
         and (state <> 'unsigned' or exists (select from actions where id = action_id and state in ('released', 'unresolved')))
         order by o.id desc offset $3 limit $4"
    ))
    .bind(chain)
    .bind(maker)
    .bind(offset)
    .bind(limit)
    .fetch_all(db)
    .await
}

/// What the wallet's signed offers would take of a token if each were filled once.
pub async fn offered_by(db: impl Db<'_>, chain: &ChainKey, maker: Address, token: Address) -> Result<Amount> {
    sqlx::query_scalar(
        "select coalesce(sum(div((components #>> '{offer,0,startAmount}')::numeric, (components #>> '{consideration,0,startAmount}')::numeric)), 0)::text
         from nft_orders where chain = $1 and maker = $2 and not is_final and side = 'offer' and state = 'open' and ends_at > now()
         and components #>> '{offer,0,token}' = $3",
    )
    .bind(chain)
    .bind(maker)
    .bind(token)
    .fetch_one(db)
    .await
}

/// Which of the items the wallet has listed already. Such a listing can be filled whenever the wallet holds the item.
pub async fn listed_by(
    db: impl Db<'_>,
    chain: &ChainKey,
    maker: Address,
    contract: Address,
    ids: &[TokenId],
) -> Result<Vec<TokenId>> {
    sqlx::query_scalar(
        "select distinct token_id::text from nft_orders o join nft_collections c on c.id = collection_id
         where o.chain = $1 and maker = $2 and not is_final and contract = $3 and side = 'listing'
         and state in ('open', 'unbacked', 'delisted') and ends_at > now() and token_id = any($4::text[]::numeric[])",
    )
    .bind(chain)
    .bind(maker)
    .bind(contract)
    .bind(ids)
    .fetch_all(db)
    .await
}
