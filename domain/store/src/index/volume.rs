//! How much of each token was swapped, in the last day at most.

use chrono::{DateTime, Utc};
use countersign_rules::{address::Address, asset::ChainKey, usd::Usd};

use crate::{Db, Result};

#[derive(Clone, sqlx::FromRow)]
pub struct Traded {
    pub token: Address,
    pub buys: i64,
    pub sells: i64,
    pub micros: i64,
}

impl Traded {
    pub fn volume(&self) -> Usd {
        Usd(self.micros.unsigned_abs().into())
    }
}

/// The 200 tokens with the most dollars swapped since then.
pub async fn most_traded(db: impl Db<'_>, chain: &ChainKey, since: DateTime<Utc>) -> Result<Vec<Traded>> {
    sqlx::query_as(
        "select token, sum(buys)::bigint buys, sum(sells)::bigint sells, least(sum(micros), 9e18)::bigint micros
         from token_volume where chain = $1 and minutes = 1 and minute >= date_trunc('minute', $2)
         group by token order by 4 desc, token limit 200",
    )
    .bind(chain)
    .bind(since)
    .fetch_all(db)
    .await
}

pub async fn of_token(
    db: impl Db<'_>,
    chain: &ChainKey,
    token: Address,
    since: DateTime<Utc>,
) -> Result<Traded> {
    sqlx::query_as(
        "select $2 as token, coalesce(sum(buys), 0)::bigint buys, coalesce(sum(sells), 0)::bigint sells,
             least(coalesce(sum(micros), 0), 9e18)::bigint micros
         from token_volume where chain = $1 and token = $2 and minutes = 1 and minute >= date_trunc('minute', $3)",
    )
    .bind(chain)
    .bind(token)
    .bind(since)
    .fetch_one(db)
    .await
}
