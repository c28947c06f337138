//! The names on the public leaderboard, which an operator can hide.

use chrono::{DateTime, Utc};
use countersign_rules::{ids::CustomerId, origin::Actor, text::folded};
use serde::Serialize;
use serde_json::json;
use ts_rs::TS;

use crate::{
    Db, Pool, Result,
    operating::audit::{self, Subject},
};

#[derive(Debug, Serialize, TS, sqlx::FromRow)]
pub struct LeagueName {
    pub customer_id: CustomerId,
    pub name: String,
    /// The first that its owner linked.
    pub wallet: Option<String>,
    /// Its owner's own choice.
    pub is_public: bool,
    pub hidden_because: Option<String>,
    pub is_owner_suspended: bool,
    pub created_at: DateTime<Utc>,
}

/// Up to 100 that have those letters or that owner, whatever their case and accents: exact names first, then the hidden,
/// then the newest. A private agent is found only by a search.
pub async fn names(db: impl Db<'_>, containing: &str) -> Result<Vec<LeagueName>> {
    sqlx::query_as(
        "select a.customer_id, a.name, a.is_public, a.hidden_because, c.suspended_because is not null as is_owner_suspended,
             a.created_at, (select address from wallets where customer_id = c.id order by linked_at limit 1) as wallet
         from paper_agents a join customers c on c.id = a.customer_id
         where case when $1 = '' then a.is_public or a.hidden_because is not null else strpos(a.folded_name, $1) > 0 or c.id = $2 end
         order by a.folded_name <> $1, a.hidden_because is null, a.created_at desc limit 100",
    )
    .bind(folded(containing))
    .bind(containing.parse::<CustomerId>().ok())
    .fetch_all(db)
    .await
}

/// It is the agent that is hidden, so a new name does not bring it back. Gives its name, or `None` if the customer has no agent.
pub async fn set_hidden(
    pool: &Pool,
    customer: CustomerId,
    hidden: bool,
    reason: &str,
    actor: Actor,
) -> Result<Option<String>> {
    let mut tx = pool.begin().await?;
    let setting = sqlx::query_scalar(
        "update paper_agents set hidden_because = $2 where customer_id = $1 returning name",
    );
    let name: Option<String> =
        setting.bind(customer).bind(hidden.then_some(reason)).fetch_optional(&mut *tx).await?;
    let Some(name) = name else { return Ok(None) };
    let event = if hidden { "league_name_hidden" } else { "league_name_restored" };
    audit::record(
        &mut *tx,
        Subject::Customer(customer),
        actor,
        event,
        json!({ "name": name, "reason": reason }),
    )
    .await?;
    tx.commit().await.map(|()| Some(name))
}
