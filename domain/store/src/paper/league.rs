//! Agents, and how they have done.

use chrono::{DateTime, Utc};
use countersign_rules::{
    amount::Amount,
    asset::Token,
    ids::{CustomerId, PaperOrderId},
    paper::STARTING_CASH,
    text::folded,
};

use super::Micros;
use crate::{Db, Json, Result, Tx, nfts::Slice};

#[derive(sqlx::FromRow)]
pub struct Agent {
    pub name: String,
    pub is_public: bool,
    /// By an operator.
    pub is_hidden: bool,
    pub cash: Micros,
    pub equity: Micros,
    /// In millionths.
    pub deepest: i32,
    /// Among the agents on the leaderboard. Equals share one.
    pub rank: i64,
    pub trades: i64,
    pub created_at: DateTime<Utc>,
}

#[derive(sqlx::FromRow)]
pub struct Position {
    pub token: Json<Token>,
    pub quantity: Amount,
    pub cost: Micros,
    pub price: Micros,
    pub read_at: DateTime<Utc>,
}

#[derive(sqlx::FromRow)]
pub struct PaperOrder {
    pub id: PaperOrderId,
    pub token: Json<Token>,
    pub is_buy: bool,
    pub quantity: Amount,
    pub limit_price: Option<Micros>,
    pub fill_price: Option<Micros>,
    pub has_expired: bool,
    pub is_cancelled: bool,
    pub created_at: DateTime<Utc>,
}

/// False if it would be public under a name that is taken.
pub async fn configure(tx: &mut Tx, customer: CustomerId, name: &str, is_public: bool) -> Result<bool> {
    let saved = sqlx::query(
        "insert into paper_agents (customer_id, name, folded_name, is_public, cash, peak) values ($1, $2, $3, $4, $5::numeric, $5::numeric)
         on conflict (customer_id) do update set name = $2, folded_name = $3, is_public = $4",
    );
    match saved
        .bind(customer)
        .bind(name)
        .bind(folded(name))
        .bind(is_public)
        .bind(Micros::from(STARTING_CASH))
        .execute(&mut **tx)
        .await
    {
        Err(sqlx::Error::Database(error)) if error.is_unique_violation() => Ok(false),
        outcome => outcome.map(|_| true),
    }
}

macro_rules! select_agent {
    ($rank:literal, $rest:literal) => {
        concat!(
            "select name, is_public, cash::text, equity::text, deepest, created_at,
                 (select hidden_because is not null from paper_agents where customer_id = e.customer_id) as is_hidden, ",
            $rank,
            " as rank, (select count(fill_price) from paper_orders where customer_id = e.customer_id) as trades from paper_equities e ",
            $rest
        )
    };
}

pub async fn agent(db: impl Db<'_>, customer: CustomerId) -> Result<Option<Agent>> {
    sqlx::query_as(select_agent!(
        "(select 1 + count(*) from paper_equities join listed_paper_agents using (customer_id) where equity > e.equity)",
        "where customer_id = $1"
    ))
    .bind(customer)
    .fetch_optional(db)
    .await
}

/// The public agents, without the hidden and those of suspended customers.
/// All start with the same cash, so this is by return; of equals, the one that fell least is first.
pub async fn ranked(db: impl Db<'_>, slice: Slice) -> Result<Vec<Agent>> {
    sqlx::query_as(select_agent!(
        "rank() over (order by e.equity desc)",
        "join listed_paper_agents using (customer_id) order by e.equity desc, deepest, created_at offset $1 limit $2"
    ))
    .bind(i64::from(slice.offset))
    .bind(i64::from(slice.limit) + 1)
    .fetch_all(db)
    .await
}

pub async fn positions(db: impl Db<'_>, customer: CustomerId) -> Result<Vec<Position>> {
    sqlx::query_as(
        "select token, quantity::text, cost::text, price::text, read_at from paper_positions p join paper_prices using (stock)
         where customer_id = $1 and p.quantity > 0 order by token ->> 'symbol'",
    )
    .bind(customer)
    .fetch_all(db)
    .await
}

/// The open ones first, and then the newest.
pub async fn orders(
    db: impl Db<'_>,
    customer: CustomerId,
    only: Option<PaperOrderId>,
) -> Result<Vec<PaperOrder>> {
    sqlx::query_as(
        "select id, token, is_buy, quantity::text, limit_price::text, fill_price::text, expires_at <= now() as has_expired,
             cancelled_at is not null as is_cancelled, created_at
         from paper_orders join paper_prices using (stock) where customer_id = $1 and id = coalesce($2, id)
         order by fill_price is null and cancelled_at is null and expires_at > now() desc, id desc limit 20",
    )
    .bind(customer)
    .bind(only)
    .fetch_all(db)
    .await
}

/// When the stalest price that a position is valued at was read.
pub async fn priced_at(db: impl Db<'_>) -> Result<Option<DateTime<Utc>>> {
    sqlx::query_scalar("select min(read_at) from paper_prices where stock in (select stock from paper_positions where quantity > 0)")
        .fetch_one(db)
        .await
}
