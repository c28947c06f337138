//! The review queue, the lists, and the operator's own entries.

use axum::{Json, extract::State};
use countersign_rules::{
    ids::ReportId,
    refusal::ErrorCode,
    screening::{Listing, MAX_REASON_CHARS, Mark, Screened, Verdict},
    text::clean,
};
use countersign_store::screening::{
    asset_reports::{self, AssetReport, ReportState},
    blocklist,
    lists::{self, ListRecord},
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Admin, Operator, cut_page, reason};
use crate::{
    Shared,
    browser::{Answer, Body, Params},
};

const PAGE: u16 = 25;

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct ReportsQuery {
    state: ReportState,
    cursor: Option<ReportId>,
}

#[derive(Serialize, TS)]
pub struct ReportsPage {
    reports: Vec<ReportView>,
    next_cursor: Option<ReportId>,
    pending: i64,
}

#[derive(Serialize, TS)]
pub struct ReportView {
    #[serde(flatten)]
    report: AssetReport,
    known: AssetStanding,
}

#[derive(Deserialize, TS)]
pub struct ReportDecision {
    report: ReportId,
    /// `pending` undoes a decision.
    state: ReportState,
    /// Of an acceptance, every customer sees it.
    reason: String,
}

#[derive(Deserialize, TS)]
pub struct AssetQuery {
    asset: String,
}

#[derive(Serialize, TS)]
pub struct AssetStanding {
    asset: Screened,
    verdict: Verdict,
    listings: Vec<Listing>,
    /// Set for a venue or a verified token, which a block would take from every customer.
    built_in: Option<String>,
}

#[derive(Deserialize, TS)]
pub struct ListingChange {
    asset: String,
    status: Mark,
    /// Removes the operator's entry that has this status, and no other.
    #[ts(optional)]
    take_back: Option<bool>,
    /// For a service, its name.
    reason: String,
}

async fn dossier_view(app: &crate::App, asset: Screened) -> Result<AssetStanding, crate::failure::Failure> {
    let (market, dossier) = (&app.services.market, blocklist::dossier(&app.services.pool, &asset).await?);
    let built_in = market.built_in_name_anywhere(&asset).await?;
    Ok(AssetStanding { asset, verdict: dossier.verdict(), listings: dossier.0, built_in })
}

pub async fn reports(
    State(app): Shared,
    _: Operator,
    Params(query): Params<ReportsQuery>,
) -> Answer<ReportsPage> {
    let mut found = asset_reports::list(&app.services.pool, query.state, query.cursor, PAGE + 1).await?;
    let (next_cursor, mut reports) = (cut_page(&mut found, PAGE).map(|last| last.id), Vec::new());
    for report in found {
        reports.push(ReportView { known: dossier_view(&app, report.asset.clone()).await?, report });
    }
    Ok(Json(ReportsPage {
        reports,
        next_cursor,
        pending: asset_reports::count_pending(&app.services.pool, None).await?,
    }))
}

pub async fn decide(
    State(app): Shared,
    Admin(actor): Admin,
    Body(decision): Body<ReportDecision>,
) -> Answer<()> {
    let why = clean(&reason(&decision.reason)?, MAX_REASON_CHARS);
    if !asset_reports::decide(&app.services.pool, decision.report, decision.state, &why, actor).await? {
        return Err(ErrorCode::StaleRequest
            .because("Somebody has changed this report meanwhile. Look at it again.")
            .into());
    }
    Ok(Json(()))
}

pub async fn lists(State(app): Shared, _: Operator) -> Answer<Vec<ListRecord>> {
    Ok(Json(lists::all(&app.services.pool).await?))
}

pub async fn look_up(
    State(app): Shared,
    _: Operator,
    Params(query): Params<AssetQuery>,
) -> Answer<AssetStanding> {
    Ok(Json(dossier_view(&app, query.asset.parse()?).await?))
}

pub async fn list(
    State(app): Shared,
    Admin(actor): Admin,
    Body(change): Body<ListingChange>,
) -> Answer<AssetStanding> {
    let (asset, why) = (change.asset.parse()?, clean(&reason(&change.reason)?, MAX_REASON_CHARS));
    let pool = &app.services.pool;
    if change.take_back != Some(true) {
        blocklist::set(pool, &asset, change.status, &why, actor).await?;
    } else if !blocklist::take_back(pool, &asset, change.status, Some(&why), actor).await? {
        return Err(ErrorCode::StaleRequest
            .because("That entry is gone already. Cancel, and look at what is left.")
            .into());
    }
    Ok(Json(dossier_view(&app, asset).await?))
}
