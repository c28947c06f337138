//! The names in the paper league.

use axum::{Json, extract::State};
use countersign_rules::{ids::CustomerId, refusal::ErrorCode};
use countersign_store::paper::{self, LeagueName};
use serde::Deserialize;
use ts_rs::TS;

use super::{Admin, Lookup, Operator, reason};
use crate::{
    Shared,
    browser::{Answer, Body, Params},
};

#[derive(Deserialize, TS)]
pub struct LeagueNameChange {
    customer: CustomerId,
    hidden: bool,
    reason: String,
}

pub async fn names(
    State(app): Shared,
    _: Operator,
    Params(lookup): Params<Lookup>,
) -> Answer<Vec<LeagueName>> {
    Ok(Json(paper::names(&app.services.pool, &lookup.text()).await?))
}

pub async fn hide(
    State(app): Shared,
    Admin(actor): Admin,
    Body(change): Body<LeagueNameChange>,
) -> Answer<()> {
    paper::set_hidden(&app.services.pool, change.customer, change.hidden, &reason(&change.reason)?, actor)
        .await?
        .ok_or_else(|| ErrorCode::NotFound.because("That customer has no paper agent."))?;
    Ok(Json(()))
}
