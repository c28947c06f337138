//! All that is stored of what an account's wallets have gained and lost, for its tax report.

use chrono::{DateTime, Utc};
use countersign_rules::{
    address::{Address, Hash},
    amount::Amount,
    asset::ChainKey,
    effects::Effects,
    ids::{ActionId, CustomerId},
    nft::{Standard, StatedPrice, TokenId},
    plan::Crossing,
    report::{Effect, Report},
};

use crate::{Db, Json, Result, bigint};

/// A step of one of its actions.
#[derive(sqlx::FromRow)]
pub struct MinedStep {
    pub action_id: ActionId,
    pub chain: ChainKey,
    #[sqlx(try_from = "i64")]
    pub block: u64,
    pub wallet: Address,
    /// `None` if another transaction took its nonce. Only the index knows what that one did.
    pub tx_hash: Option<Hash>,
    /// Of the wallet's further sendings of it, whose effects it has too.
    pub repeat_hashes: Vec<Hash>,
    /// Its block's, if the index has that. The server may have seen it much later.
    pub time: DateTime<Utc>,
    pub effects: Json<Effects>,
    pub fee: Json<Amount>,
    pub outcome: Json<Report>,
    /// If it is a bridge's deposit, with the transaction that delivered or refunded it.
    pub crossing: Option<Json<Crossing>>,
    pub arrived_in: Option<Hash>,
}

/// Somebody took one of its NFT orders.
#[derive(sqlx::FromRow)]
pub struct Filled {
    pub chain: ChainKey,
    #[sqlx(try_from = "i64")]
    pub block: u64,
    pub tx_hash: Hash,
    pub time: DateTime<Utc>,
    pub effects: Json<Vec<Effect>>,
}

/// A token's movement that the index saw. An earlier release kept no time, transaction or `is_trade`.
#[derive(sqlx::FromRow)]
pub struct Moved {
    pub chain: ChainKey,
    #[sqlx(try_from = "i64")]
    pub block: u64,
    pub tx_hash: Option<Hash>,
    pub time: Option<DateTime<Utc>>,
    pub token: Address,
    pub is_gain: bool,
    pub amount: Amount,
    pub micros: Option<i64>,
    pub is_trade: Option<bool>,
}

/// An NFT's sale that the index saw.
#[derive(sqlx::FromRow)]
pub struct ItemSold {
    pub chain: ChainKey,
    #[sqlx(try_from = "i64")]
    pub block: u64,
    pub tx_hash: Hash,
    pub time: DateTime<Utc>,
    pub contract: Address,
    pub standard: Standard,
    pub token_id: TokenId,
    pub quantity: Amount,
    pub is_gain: bool,
    /// In the market's unit, unless there is a stated price.
    pub price: Option<Amount>,
    pub stated_price: Option<Json<StatedPrice>>,
}

pub async fn steps(db: impl Db<'_>, customer: CustomerId) -> Result<Vec<MinedStep>> {
    sqlx::query_as(
        "select s.action_id, s.chain, s.block_number as block, s.wallet, case when s.state <> 'replaced' then s.tx_hash end as tx_hash,
                coalesce((select min(time) from wallet_movements where chain = s.chain and block = s.block_number), s.state_since) as time,
                s.repeat_hashes, s.effects, s.fee, a.outcome,
                s.planned #> '{evidence,fill}' as crossing, (select tx_hash from crossings where action_id = a.id and step_id = s.id) as arrived_in
         from actions a join steps s on s.action_id = a.id
         where a.customer_id = $1 and s.block_number is not null and s.effects is not null and s.fee is not null and a.outcome is not null
         order by s.chain, s.block_number, s.nonce",
    )
    .bind(customer)
    .fetch_all(db)
    .await
}

pub async fn fills(db: impl Db<'_>, customer: CustomerId) -> Result<Vec<Filled>> {
    sqlx::query_as(
        "select f.chain, block_number as block, tx_hash, effects,
                coalesce((select min(time) from wallet_movements where chain = f.chain and block = f.block_number), filled_at) as time
         from order_fills f join actions a on a.id = f.action_id
         where a.customer_id = $1 and tx_hash is not null",
    )
    .bind(customer)
    .fetch_all(db)
    .await
}

pub async fn movements(db: impl Db<'_>, chain: &ChainKey, wallets: &[Address]) -> Result<Vec<Moved>> {
    sqlx::query_as(
        "select chain, block, tx_hash, time, token, is_gain, amount::text, micros, is_trade from wallet_movements
         where chain = $1 and wallet = any($2) order by block, position",
    )
    .bind(chain)
    .bind(wallets)
    .fetch_all(db)
    .await
}

pub async fn note_time(db: impl Db<'_>, chain: &ChainKey, block: u64, time: DateTime<Utc>) -> Result<()> {
    let noting =
        sqlx::query("update wallet_movements set time = $3 where chain = $1 and block = $2 and time is null");
    noting.bind(chain).bind(bigint(block)?).bind(time).execute(db).await.map(drop)
}

/// Those between one of the wallets and somebody else.
pub async fn item_sales(db: impl Db<'_>, chain: &ChainKey, wallets: &[Address]) -> Result<Vec<ItemSold>> {
    sqlx::query_as(
        "select e.chain, block, tx_hash, time, contract, standard, token_id::text, quantity::text, receiver = any($2) as is_gain, price::text, stated_price
         from nft_events e join nft_collections c on c.id = e.collection_id
         where e.chain = $1 and kind = 'sale' and (sender = any($2) or receiver = any($2)) and (sender = any($2)) <> (receiver = any($2))
           and token_id is not null order by block, position",
    )
    .bind(chain)
    .bind(wallets)
    .fetch_all(db)
    .await
}
