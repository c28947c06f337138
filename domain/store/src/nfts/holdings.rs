//! Who holds what.

use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::{Asset, ChainKey},
    nft::{Collection, TokenId},
    usd::Usd,
};

use super::{CollectionId, Slice};
use crate::{Db, Json, Result};

#[derive(sqlx::FromRow)]
pub struct Held {
    pub collection_id: CollectionId,
    #[sqlx(flatten)]
    pub collection: Collection,
    pub token_id: TokenId,
    pub item_name: Option<String>,
    pub image_url: Option<String>,
    pub rank: Option<i32>,
}

#[derive(serde::Serialize)]
pub struct Arrival {
    pub wallet: Address,
    pub contract: Address,
    pub token_id: TokenId,
}

/// The largest first.
pub async fn holders(
    db: impl Db<'_>,
    collection: CollectionId,
    slice: Slice,
) -> Result<Vec<(Address, Amount)>> {
    let (offset, limit) = slice.bounds();
    sqlx::query_as("select holder, amount::text from nft_holders h where collection_id = $1 order by h.amount desc, holder offset $2 limit $3")
        .bind(collection)
        .bind(offset)
        .bind(limit)
        .fetch_all(db)
        .await
}

/// What the wallet may hold, to be checked on the chain. What is verified or was bought here comes before gifts.
/// Collections take turns, so that a stranger's gift of thousands hides no other. What only customers' wallets
/// have on record counts if the wallet `is_own`, since it would tell a stranger whose it is.
pub async fn of_wallet(
    db: impl Db<'_>,
    chain: &ChainKey,
    wallet: Address,
    is_own: bool,
    slice: Slice,
) -> Result<Vec<Held>> {
    let (offset, limit) = slice.bounds();
    sqlx::query_as(
        "select collection_id, slug, c.name, contract, standard, verified, token_id::text, i.name as item_name, image_url, rank
         from (
             select collection_id, token_id, bool_or(is_ours) as is_ours from (
                 select collection_id, token_id, false as is_ours from nft_holdings where holder = $2 and amount > 0
                 union all
                 select id, token_id, true from nfts_received join nft_collections using (chain, contract) where chain = $1 and wallet = $2 and $5
             ) seen group by 1, 2
         ) h join nft_collections c on c.id = collection_id and chain = $1 left join nft_items i using (collection_id, token_id)
         order by (verified or is_ours) desc, (row_number() over (partition by collection_id order by h.token_id) - 1) / 48,
             collection_id, h.token_id offset $3 limit $4",
    )
    .bind(chain)
    .bind(wallet)
    .bind(offset)
    .bind(limit)
    .bind(is_own)
    .fetch_all(db)
    .await
}

pub async fn note_received(
    db: impl Db<'_>,
    chain: &ChainKey,
    wallet: Address,
    contract: Address,
    id: TokenId,
    cost: Option<Usd>,
) -> Result<()> {
    sqlx::query(
        "insert into nfts_received as r values ($1, $2, $3, $4::numeric, $5)
         on conflict (chain, wallet, contract, token_id) do update set cost_micros = greatest(r.cost_micros, excluded.cost_micros)",
    )
    .bind(chain)
    .bind(wallet)
    .bind(contract)
    .bind(id)
    .bind(cost.map(|cost| i64::try_from(cost.0).unwrap_or(i64::MAX)))
    .execute(db)
    .await
    .map(drop)
}

/// Items that the index saw arrive, on a chain where it follows only customers' wallets. Their collections must be known.
pub async fn note_arrivals(db: impl Db<'_>, chain: &ChainKey, arrivals: &[Arrival]) -> Result<()> {
    sqlx::query(
        "insert into nfts_received (chain, wallet, contract, token_id)
         select $1, * from jsonb_to_recordset($2) as n (wallet text, contract text, token_id numeric) on conflict do nothing",
    )
    .bind(chain)
    .bind(Json(arrivals))
    .execute(db)
    .await
    .map(drop)
}

pub async fn cost(db: impl Db<'_>, chain: &ChainKey, wallet: Address, item: Asset) -> Result<Option<Usd>> {
    let micros: Option<i64> = sqlx::query_scalar(
        "select max(cost_micros) from nfts_received where chain = $1 and wallet = $2 and contract = $3 and token_id = $4::numeric",
    )
    .bind(chain)
    .bind(wallet)
    .bind(item.contract())
    .bind(item.token_id())
    .fetch_one(db)
    .await?;
    Ok(micros.map(|micros| Usd(micros.unsigned_abs().into())))
}
