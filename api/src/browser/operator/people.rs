//! Customers and clients: finding them and suspending them.

use axum::{Json, extract::State};
use countersign_app::finding;
use countersign_rules::{ids::CustomerId, refusal::ErrorCode, text::clean};
use countersign_store::operating::suspensions::{self, ClientStanding, CustomerStanding};
use serde::Deserialize;
use ts_rs::TS;

use super::{Admin, Lookup, Operator, reason};
use crate::{
    Shared,
    browser::{Answer, Body, Params},
};

#[derive(Deserialize, TS)]
pub struct SuspensionChange {
    subject: Suspendable,
    suspended: bool,
    reason: String,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Suspendable {
    Customer(CustomerId),
    Client(String),
}

/// By wallet or id; with neither, the suspended.
pub async fn customers(
    State(app): Shared,
    _: Operator,
    Params(lookup): Params<Lookup>,
) -> Answer<Vec<CustomerStanding>> {
    let (pool, text) = (&app.services.pool, lookup.text());
    let only = if text.is_empty() { None } else { Some(finding::customer(pool, &text).await?) };
    Ok(Json(suspensions::customers(pool, only).await?))
}

pub async fn clients(
    State(app): Shared,
    _: Operator,
    Params(lookup): Params<Lookup>,
) -> Answer<Vec<ClientStanding>> {
    Ok(Json(suspensions::clients(&app.services.pool, &lookup.text()).await?))
}

pub async fn suspend(
    State(app): Shared,
    Admin(actor): Admin,
    Body(change): Body<SuspensionChange>,
) -> Answer<()> {
    let (pool, why) = (&app.services.pool, reason(&change.reason)?);
    let exists = match &change.subject {
        Suspendable::Customer(id) => {
            suspensions::set_for_customer(pool, *id, change.suspended, &why, actor).await?
        }
        Suspendable::Client(id) => {
            suspensions::set_for_client(pool, &clean(id, 2_000), change.suspended, &why, actor).await?
        }
    };
    app.callers.forget_all();
    Ok(Json(
        exists
            .then_some(())
            .ok_or_else(|| ErrorCode::NotFound.because("There is no such customer or client."))?,
    ))
}
