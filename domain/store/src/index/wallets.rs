//! Customers' token movements and approvals.

use countersign_rules::{address::Address, amount::Amount, asset::ChainKey, portfolio::Movement, usd::Usd};
use serde::Serialize;

use crate::{Db, Json, Result, Tx};

pub const MAX_MOVEMENTS: u16 = 20_000;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct MovementRow {
    pub wallet: Address,
    pub token: Address,
    pub block: u64,
    pub position: u64,
    pub is_gain: bool,
    pub amount: Amount,
    pub micros: Option<i64>,
    pub time: chrono::DateTime<chrono::Utc>,
    pub tx_hash: countersign_rules::address::Hash,
    pub is_trade: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, sqlx::FromRow)]
pub struct Allowance {
    pub token: Address,
    pub spender: Address,
    pub via_permit2: bool,
    /// The token is an NFT collection, and the spender may take every item.
    pub of_collection: bool,
}

impl Allowance {
    pub fn of_token(token: Address, spender: Address, via_permit2: bool) -> Self {
        Self { token, spender, via_permit2, of_collection: false }
    }

    pub fn of_collection(token: Address, spender: Address) -> Self {
        Self { token, spender, via_permit2: false, of_collection: true }
    }
}

#[derive(Serialize)]
pub struct ApprovalRow {
    pub wallet: Address,
    #[serde(flatten)]
    pub allowance: Allowance,
    pub block: u64,
}

pub async fn add(
    tx: &mut Tx,
    chain: &ChainKey,
    movements: &[MovementRow],
    approvals: &[ApprovalRow],
) -> Result<()> {
    sqlx::query(
        "with movements as (
             insert into wallet_movements select $1, * from jsonb_to_recordset($2)
                 as m(wallet text, token text, block bigint, position bigint, is_gain boolean, amount numeric, micros bigint,
                 time timestamptz, tx_hash text, is_trade boolean)
             on conflict do nothing
         )
         insert into wallet_approvals
         select $1, wallet, token, spender, via_permit2, max(block), bool_or(of_collection)
         from jsonb_to_recordset($3) as a(wallet text, token text, spender text, via_permit2 boolean, block bigint, of_collection boolean)
         group by 2, 3, 4, 5
         on conflict (chain, wallet, token, spender, via_permit2) do update set block = greatest(wallet_approvals.block, excluded.block)",
    )
    .bind(chain)
    .bind(Json(movements))
    .bind(Json(approvals))
    .execute(&mut **tx)
    .await
    .map(drop)
}

/// The latest first, except that what the wallet paid for goes before what it was merely sent.
pub async fn tokens_gained(
    db: impl Db<'_>,
    chain: &ChainKey,
    wallet: Address,
    limit: u16,
) -> Result<Vec<Address>> {
    sqlx::query_scalar(
        "select token from wallet_movements where chain = $1 and wallet = $2 and is_gain
         group by token order by bool_or(micros is not null) desc, max(block) desc limit $3",
    )
    .bind(chain)
    .bind(wallet)
    .bind(i32::from(limit))
    .fetch_all(db)
    .await
}

/// The latest [`MAX_MOVEMENTS`] of those tokens, the oldest first.
pub async fn movements(
    db: impl Db<'_>,
    chain: &ChainKey,
    wallet: Address,
    tokens: &[Address],
) -> Result<Vec<(Address, Movement)>> {
    let rows: Vec<(Address, bool, Json<Amount>, Option<i64>)> = sqlx::query_as(
        "select token, is_gain, to_jsonb(amount::text), micros from wallet_movements
         where chain = $1 and wallet = $2 and token = any($3) order by block desc, position desc limit $4",
    )
    .bind(chain)
    .bind(wallet)
    .bind(tokens)
    .bind(i32::from(MAX_MOVEMENTS))
    .fetch_all(db)
    .await?;
    let usd = |micros: i64| Usd(micros.unsigned_abs().into());
    Ok(rows
        .into_iter()
        .rev()
        .map(|(token, is_gain, Json(amount), micros)| {
            (token, Movement { is_gain, amount, usd: micros.map(usd) })
        })
        .collect())
}

/// Any contract can announce an approval, so those of `trusted` tokens come first, and then the latest.
pub async fn allowances(
    db: impl Db<'_>,
    chain: &ChainKey,
    wallet: Address,
    trusted: &[Address],
    limit: u16,
) -> Result<Vec<Allowance>> {
    sqlx::query_as(
        "select token, spender, via_permit2, of_collection from wallet_approvals where chain = $1 and wallet = $2
         order by token = any($3) desc, block desc limit $4",
    )
    .bind(chain)
    .bind(wallet)
    .bind(trusted)
    .bind(i32::from(limit))
    .fetch_all(db)
    .await
}
