//! The account page's mandates. They ask no chain, so that one can be cancelled while its chain is down.

use axum::{
    Json,
    extract::{Path, State},
};
use countersign_capabilities::{
    grants::GrantNeeded,
    views::{mandates::Shown, snipe::SnipeView, standing_order::StandingOrderView},
};
use countersign_rules::{
    ids::{CustomerId, MandateId},
    mandate::{Mandate, Terms},
    refusal::Refusal,
    report::Warning,
};
use countersign_store::{
    Db,
    mandates::{self, Among},
    nfts::Slice,
};
use serde::Serialize;
use ts_rs::TS;

use super::{Answer, session::Owner};
use crate::{App, Shared};

/// It has every live one, since those come first.
const ALL_LIVE: Slice = Slice { offset: 0, limit: 79 };

/// It has an order or a snipe.
#[derive(Serialize, TS)]
pub struct OneOrder {
    order: Option<StandingOrderView>,
    snipe: Option<SnipeView>,
    /// Why it would not fire unattended.
    warnings: Vec<Warning>,
    grant_needed: Option<GrantNeeded>,
}

async fn shown(app: &App, customer: CustomerId, among: Among<'_>) -> Result<Vec<Shown>, Refusal> {
    Shown::read(&app.services, mandates::list(&app.services.pool, customer, among, ALL_LIVE).await?).await
}

pub async fn list(State(app): Shared, Owner(owner): Owner) -> Answer<Vec<StandingOrderView>> {
    Ok(Json(shown(&app, owner.customer_id, Among::Orders).await?.iter().map(Into::into).collect()))
}

pub async fn snipes(State(app): Shared, Owner(owner): Owner) -> Answer<Vec<SnipeView>> {
    Ok(Json(
        shown(&app, owner.customer_id, Among::Snipes(None, None))
            .await?
            .iter()
            .filter_map(SnipeView::of)
            .collect(),
    ))
}

pub async fn show(State(app): Shared, Owner(owner): Owner, Path(id): Path<String>) -> Answer<OneOrder> {
    let id = id.parse().map_err(|_: Refusal| mandates::not_found())?;
    let own = own_mandate(&app.services.pool, owner.customer_id, id).await?;
    let shown = Shown::read(&app.services, vec![own]).await?.pop().ok_or_else(mandates::not_found)?;
    let snipe = SnipeView::of(&shown);
    let order = snipe.is_none().then(|| (&shown).into());
    Ok(Json(OneOrder { order, snipe, warnings: shown.doubts, grant_needed: shown.grant_needed }))
}

/// Buys from X have their own part of the page.
pub async fn own_mandate(db: impl Db<'_>, customer: CustomerId, id: MandateId) -> Result<Mandate, Refusal> {
    mandates::find(db, customer, id)
        .await?
        .filter(|mandate| mandate.terms != Terms::Replies)
        .ok_or_else(mandates::not_found)
}
