//! Flags that operators have stored.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use countersign_rules::{
    flags::{Flag, Flags, Rollout, StoredFlag},
    ids::CustomerId,
    origin::Actor,
};
use serde::Serialize;
use serde_json::json;
use ts_rs::TS;

use crate::{
    Db, Json, Pool, Result,
    accounts::withdrawals,
    operating::audit::{self, Subject},
};

/// The table, as a part of a larger statement.
macro_rules! flags_json {
    () => {
        "(select coalesce(json_agg(json_build_array(name, rollout, allowed_customers)), '[]') from flags)"
    };
}
pub(crate) use flags_json;

#[derive(serde::Deserialize)]
pub struct StoredFlags(Vec<(String, String, Vec<CustomerId>)>);

impl StoredFlags {
    pub fn under(&self, environment: &HashMap<Flag, bool>) -> Flags {
        // During a rolling upgrade the table may hold flags that only newer processes know.
        let stored = self.0.iter().filter_map(|(name, rollout, allowed)| {
            Some((
                name.parse().ok()?,
                StoredFlag { rollout: rollout.parse().ok()?, allowed: allowed.clone() },
            ))
        });
        Flags { environment: environment.clone(), stored: stored.collect() }
    }
}

pub async fn load(db: impl Db<'_>, environment: &HashMap<Flag, bool>) -> Result<Flags> {
    let stored: Json<StoredFlags> =
        sqlx::query_scalar(concat!("select ", flags_json!())).fetch_one(db).await?;
    Ok(stored.under(environment))
}

/// Which stored value a change may replace.
#[derive(Clone, Copy)]
pub enum Replacing {
    Any,
    /// Only the one that was stored then; `None` if there was none.
    Seen(Option<DateTime<Utc>>),
}

/// Gives whether it was stored. Without `allowed`, the flag keeps its allow-list.
pub async fn set(
    pool: &Pool,
    flag: Flag,
    rollout: Rollout,
    allowed: Option<&[CustomerId]>,
    replacing: Replacing,
    actor: Actor,
    reason: Option<&str>,
) -> Result<bool> {
    let (replaces_any, seen) = match replacing {
        Replacing::Any => (true, None),
        Replacing::Seen(changed_at) => (false, changed_at),
    };
    let mut tx = pool.begin().await?;
    let stored: Option<Vec<CustomerId>> = sqlx::query_scalar(
        "insert into flags (name, rollout, allowed_customers, changed_by, reason) values ($1, $2, coalesce($3, '{}'::uuid[]), $4, $5)
         on conflict (name) do update set rollout = $2, allowed_customers = coalesce($3, flags.allowed_customers),
             changed_by = $4, reason = $5, changed_at = now()
         where $6 or flags.changed_at = $7 returning allowed_customers",
    )
    .bind(flag.to_string())
    .bind(rollout)
    .bind(allowed)
    .bind(actor.to_string())
    .bind(reason)
    .bind(replaces_any)
    .bind(seen)
    .fetch_optional(&mut *tx)
    .await?;
    let Some(allowed) = stored else { return Ok(false) };
    let detail = json!({ "flag": flag.to_string(), "rollout": rollout.to_string(), "allowed": allowed, "reason": reason });
    audit::record(&mut *tx, Subject::Server, actor, "flag_set", detail).await?;
    // Ending the safe mode that a restore began is how the operator says that the accounts are in order.
    if flag == Flag::SafeMode && rollout == Rollout::OFF {
        withdrawals::resume(&mut tx, actor).await?;
    }
    tx.commit().await?;
    Ok(true)
}

/// A stored value, which the environment may overrule.
#[derive(Debug, Serialize, TS, sqlx::FromRow)]
pub struct FlagRecord {
    pub rollout: String,
    #[sqlx(json)]
    pub allowed: Vec<AllowedCustomer>,
    pub changed_by: String,
    pub changed_at: DateTime<Utc>,
    pub reason: Option<String>,
}

/// An allow-list holds customers, so it counts for all their wallets, whichever one was typed.
#[derive(Debug, Serialize, serde::Deserialize, TS)]
pub struct AllowedCustomer {
    pub id: CustomerId,
    /// The first linked comes first.
    pub wallets: Vec<String>,
}

pub async fn record(db: impl Db<'_>, flag: Flag) -> Result<Option<FlagRecord>> {
    sqlx::query_as(
        "select rollout, changed_by, changed_at, reason, to_jsonb(array(
             select jsonb_build_object('id', c.id, 'wallets', array(select address from wallets where customer_id = c.id order by linked_at))
             from customers c where c.id = any(allowed_customers) order by array_position(allowed_customers, c.id)
         )) as allowed
         from flags where name = $1",
    )
    .bind(flag.to_string())
    .fetch_optional(db)
    .await
}
