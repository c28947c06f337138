//! Grants, each with what the chain last said of it.

use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::ChainKey,
    grant::{Grant, GrantState, Standing},
    ids::CustomerId,
};
use serde::Deserialize;

use crate::{Db, Json, Result, bigint};

#[derive(Clone, Debug, Deserialize)]
pub struct StoredGrant {
    pub customer_id: CustomerId,
    #[serde(flatten)]
    pub grant: Grant,
    #[serde(flatten)]
    pub standing: Standing,
    pub seen_block: u64,
}

/// Those in force, and for a day those that are not: a reorg can undo a revocation, and a wallet can be slow to send
/// an allowance.
macro_rules! select_watched {
    ($condition:literal) => {
        concat!(
            "select to_json(g) from (select *, amount_left as left from grants
             where (idle_since is null or idle_since > now() - interval '1 day') and ",
            $condition,
            " order by created_at, id) g"
        )
    };
}

fn unwrapped(rows: Vec<Json<StoredGrant>>) -> Vec<StoredGrant> {
    rows.into_iter().map(|Json(stored)| stored).collect()
}

pub async fn of(db: impl Db<'_>, customer: CustomerId) -> Result<Vec<StoredGrant>> {
    sqlx::query_scalar(select_watched!("customer_id = $1")).bind(customer).fetch_all(db).await.map(unwrapped)
}

pub async fn on(db: impl Db<'_>, chain: &ChainKey) -> Result<Vec<StoredGrant>> {
    sqlx::query_scalar(select_watched!("chain = $1")).bind(chain).fetch_all(db).await.map(unwrapped)
}

/// Notes a grant that the chain has not been asked about. False if it is known, unless it is an allowance that has ended.
pub async fn offer(db: impl Db<'_>, customer: CustomerId, grant: &Grant) -> Result<bool> {
    let offering = sqlx::query(
        "insert into grants (id, chain, customer_id, wallet, spender, asset, periodic, state, amount_left, idle_since)
         values ($1, $2, $3, $4, $5, $6, $7, $8, $9, now())
         on conflict (chain, id) do update set state = $8, idle_since = now()
             where grants.idle_since is not null and (grants.periodic is null or grants.state = $8)",
    );
    let offering =
        offering.bind(grant.id).bind(&grant.chain).bind(customer).bind(grant.wallet).bind(grant.spender);
    let offering = offering.bind(Json(grant.asset)).bind(grant.periodic.as_ref().map(Json));
    Ok(offering.bind(GrantState::Offered).bind(Amount::ZERO).execute(db).await?.rows_affected() > 0)
}

/// False if somebody else has noted a change since `was` was read.
pub async fn note(db: impl Db<'_>, was: &StoredGrant, now: Standing, block: u64) -> Result<bool> {
    let noting = sqlx::query(
        "update grants set state = $4, amount_left = $5, seen_block = $6,
             idle_since = case when not $7 then coalesce(idle_since, now()) end
         where chain = $1 and id = $2 and state = $3 and seen_block <= $6",
    );
    let noting = noting.bind(&was.grant.chain).bind(was.grant.id).bind(was.standing.state);
    let noting = noting.bind(now.state).bind(now.left).bind(bigint(block)?).bind(now.state.is_in_force());
    Ok(noting.execute(db).await?.rows_affected() > 0)
}

pub async fn any_in_force(
    db: impl Db<'_>,
    chain: &ChainKey,
    customer: CustomerId,
    wallet: Address,
) -> Result<bool> {
    let asking = sqlx::query_scalar(
        "select exists (select from grants where customer_id = $1 and wallet = $2 and chain = $3 and idle_since is null)",
    );
    asking.bind(customer).bind(wallet).bind(chain).fetch_one(db).await
}
