//! What has happened: the actions behind a count or an id, and the audit trail.

use axum::{Json, extract::State};
use chrono::{DateTime, Utc};
use countersign_app::finding;
use countersign_rules::{ids::ActionId, text::clean};
use countersign_store::operating::{
    actions::{self, ActionEntry, ActionFilter},
    audit::{self, AuditEvent},
    outcomes::Outcome,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Lookup, Operator, cut_page, health::OutcomesRange};
use crate::{
    Shared,
    browser::{Answer, Params},
};

const ACTIONS_PAGE: u16 = 25;
const AUDIT_PAGE: u16 = 50;

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct ActionsQuery {
    find: Option<String>,
    outcome: Option<Outcome>,
    error: Option<String>,
    dry_run: Option<bool>,
    range: Option<OutcomesRange>,
    /// The start of one of that range's periods.
    period: Option<DateTime<Utc>>,
    cursor: Option<ActionId>,
}

#[derive(Serialize, TS)]
pub struct ActionsPage {
    actions: Vec<ActionEntry>,
    next_cursor: Option<ActionId>,
}

#[derive(Serialize, TS)]
pub struct AuditPage {
    events: Vec<AuditEvent>,
    next_cursor: Option<i64>,
}

pub async fn list_actions(
    State(app): Shared,
    _: Operator,
    Params(query): Params<ActionsQuery>,
) -> Answer<ActionsPage> {
    let pool = &app.services.pool;
    let now = countersign_store::now(pool).await?;
    let filter = ActionFilter {
        among: finding::actions_of(pool, &query.find.unwrap_or_default().parse()?).await?,
        outcome: query.outcome,
        error: query.error.map(|code| clean(&code, 100)),
        dry_run: query.dry_run,
        asked: query.range.map(OutcomesRange::window).map(|window| match query.period {
            Some(start) => window.period_from(start),
            None => window.span_at(now),
        }),
        before: query.cursor,
        limit: ACTIONS_PAGE + 1,
    };
    let mut actions = actions::list(pool, &filter).await?;
    let next_cursor = cut_page(&mut actions, ACTIONS_PAGE).map(|last| last.action_id);
    Ok(Json(ActionsPage { actions, next_cursor }))
}

pub async fn audit_trail(
    State(app): Shared,
    _: Operator,
    Params(lookup): Params<Lookup>,
) -> Answer<AuditPage> {
    let mut events =
        audit::list(&app.services.pool, &lookup.text().parse()?, lookup.cursor, AUDIT_PAGE + 1).await?;
    let next_cursor = cut_page(&mut events, AUDIT_PAGE).map(|last| last.id);
    Ok(Json(AuditPage { events, next_cursor }))
}
