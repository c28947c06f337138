//! Plans as they were shown to the customer.

use countersign_rules::{
    asset::ChainKey,
    ids::{ActionId, QuoteId},
    plan::Plan,
    report::{ApprovalEffect, Effect},
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Db, Json, Result};

/// The plan of one of the action's quotes, with the step that it was made for.
pub async fn find(db: impl Db<'_>, id: QuoteId, action: ActionId) -> Result<Option<(Plan, i32)>> {
    let finding = sqlx::query_as("select plan, step from quotes where id = $1 and action_id = $2");
    let found: Option<(Json<Plan>, i32)> = finding.bind(id).bind(action).fetch_optional(db).await?;
    Ok(found.map(|(plan, step)| (plan.0, step)))
}

/// What the first quote for one of an action's steps promised. The very first is the one that the client was given.
#[derive(Deserialize, Serialize, TS)]
pub struct FirstQuote {
    pub chain: ChainKey,
    /// How many steps were done when it was made.
    pub step: i32,
    pub effects: Vec<Effect>,
    pub approvals: Vec<ApprovalEffect>,
}

/// In the order of the steps.
pub async fn first_of_each_step(db: impl Db<'_>, action: ActionId) -> Result<Vec<FirstQuote>> {
    let found: Vec<Json<FirstQuote>> = sqlx::query_scalar(
        "select distinct on (step) report || jsonb_build_object('step', step, 'chain', plan #> '{steps,0,chain}')
         from quotes where action_id = $1 order by step, created_at, id",
    )
    .bind(action)
    .fetch_all(db)
    .await?;
    Ok(found.into_iter().map(|Json(quote)| quote).collect())
}
