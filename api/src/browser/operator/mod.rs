//! The operator's console. Nothing here makes an action, a credential or a sign-in, or shows a signing link.

pub mod flags;
pub mod health;
pub mod league;
pub mod people;
pub mod records;
pub mod screening;

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::FromRequestParts,
    http::request::Parts,
    routing::{get, post},
};
use axum_extra::extract::CookieJar;
use countersign_rules::{
    address::Address,
    origin::Actor,
    refusal::{ErrorCode, Refusal},
    text::clean,
};
use countersign_store::{
    accounts::sessions::Proof,
    operating::operators::{self, Role},
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::session::{self, Owner};
use crate::{App, failure::Failure};

/// A customer's sign-in lasts a month, which is too long for one that can turn safe mode off.
const SIGN_IN_LIFETIME: Duration = Duration::from_secs(12 * 60 * 60);

pub fn router() -> Router<Arc<App>> {
    Router::new()
        .route("/api/operator", get(async |operator: Operator| Json(operator)))
        .route("/api/operator/flags", get(flags::list).post(flags::set))
        .route("/api/operator/health", get(health::show))
        .route("/api/operator/outcomes", get(health::outcomes))
        .route("/api/operator/customers", get(people::customers))
        .route("/api/operator/clients", get(people::clients))
        .route("/api/operator/suspension", post(people::suspend))
        .route("/api/operator/reports", get(screening::reports).post(screening::decide))
        .route("/api/operator/lists", get(screening::lists))
        .route("/api/operator/listing", get(screening::look_up).post(screening::list))
        .route("/api/operator/league", get(league::names).post(league::hide))
        .route("/api/operator/actions", get(records::list_actions))
        .route("/api/operator/audit", get(records::audit_trail))
}

/// A viewer or an admin. A handler that takes this is closed to everyone else.
#[derive(Serialize, TS)]
pub struct Operator {
    wallet: Address,
    role: Role,
}

pub struct Admin(Actor);

impl FromRequestParts<Arc<App>> for Operator {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Failure> {
        let (pool, jar) = (&app.services.pool, CookieJar::from_headers(&parts.headers));
        let Owner(owner) = Owner::of(app, &jar).await?;
        let role = operators::role_of(pool, owner)
            .await?
            .ok_or_else(|| ErrorCode::Forbidden.because("This wallet is not an operator's."))?;
        match session::proof_within(app, &jar, SIGN_IN_LIFETIME).await? {
            Some(Proof::Signature) => Ok(Self { wallet: owner.wallet, role }),
            _ => Err(ErrorCode::Unauthorized
                .because("The console needs a sign-in with your wallet from the last 12 hours.")
                .into()),
        }
    }
}

impl FromRequestParts<Arc<App>> for Admin {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Failure> {
        match Operator::from_request_parts(parts, app).await? {
            Operator { wallet, role: Role::Admin } => Ok(Self(Actor::Admin(wallet))),
            _ => Err(ErrorCode::Forbidden.because("A viewer can change nothing. Ask an admin.").into()),
        }
    }
}

fn reason(text: &str) -> Result<String, Refusal> {
    Some(clean(text, 500))
        .filter(|reason| !reason.is_empty())
        .ok_or_else(|| ErrorCode::InvalidInput.because("Say why, for the audit trail."))
}

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct Lookup {
    find: Option<String>,
    /// For the audit trail: the last page's `next_cursor`.
    cursor: Option<i64>,
}

impl Lookup {
    fn text(&self) -> String {
        clean(self.find.as_deref().unwrap_or_default(), 2_000)
    }
}

/// For rows of which one more than a page was asked for. Gives the page's last, if there is a page after it.
fn cut_page<Row>(rows: &mut Vec<Row>, size: u16) -> Option<&Row> {
    let has_more = rows.len() > size.into();
    rows.truncate(size.into());
    rows.last().filter(|_| has_more)
}
