//! The tax report on the account page, and as CSV.

use axum::{
    Json,
    extract::State,
    http::header::{CONTENT_DISPOSITION, CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use chrono::{DateTime, SecondsFormat, Utc};
use countersign_app::usage::Bucket;
use countersign_capabilities::tax::{self, DisposalKind, DisposalView, TaxReport};
use countersign_rules::{ids::CustomerId, refusal::Refusal, tax::Method, text::spreadsheet_text};
use countersign_store::accounts::customers;
use serde::Deserialize;

use super::{Answer, Params, session::Owner};
use crate::{App, Shared, failure::Failure};

/// The page shows the latest, and the file has all.
const MOST_SHOWN: usize = 50;
const HEADINGS: [&str; 13] = [
    "kind",
    "chain",
    "symbol",
    "token",
    "token_id",
    "amount",
    "acquired_at",
    "disposed_at",
    "proceeds_usd",
    "cost_usd",
    "fees_usd",
    "gain_usd",
    "transaction_hash",
];

#[derive(Deserialize)]
pub struct TaxQuery {
    year: Option<i32>,
    method: Option<Method>,
}

async fn report(app: &App, customer: CustomerId, query: TaxQuery) -> Result<TaxReport, Failure> {
    app.count(Bucket::Owner(customer))?;
    let wallets = customers::wallets(&app.services.pool, customer).await?;
    Ok(app
        .services
        .tax_report(customer, &wallets, tax::year(query.year)?, query.method.unwrap_or_default())
        .await?)
}

pub async fn show(
    State(app): Shared,
    Owner(owner): Owner,
    Params(query): Params<TaxQuery>,
) -> Answer<TaxReport> {
    let mut report = report(&app, owner.customer_id, query).await?;
    report.disposals.drain(..report.disposals.len().saturating_sub(MOST_SHOWN));
    Ok(Json(report))
}

/// With a byte order mark, which makes Excel read it as UTF-8.
pub async fn export(
    State(app): Shared,
    Owner(owner): Owner,
    Params(query): Params<TaxQuery>,
) -> Result<Response, Failure> {
    let TaxReport { year, method, disposals, .. } = report(&app, owner.customer_id, query).await?;
    let mut file = csv::Writer::from_writer(Vec::from("\u{feff}"));
    for row in [HEADINGS.map(str::to_owned)].into_iter().chain(disposals.into_iter().map(cells)) {
        file.write_record(row).map_err(Refusal::internal)?;
    }
    let headers = [
        (CONTENT_TYPE, "text/csv; charset=utf-8".to_owned()),
        (CONTENT_DISPOSITION, format!(r#"attachment; filename="countersign-tax-{year}-{method}.csv""#)),
    ];
    Ok((headers, file.into_inner().map_err(Refusal::internal)?).into_response())
}

/// A spreadsheet would take an empty cell for zero, so what is not known says so.
fn cells(row: DisposalView) -> [String; 13] {
    fn text(value: Option<impl ToString>, otherwise: &str) -> String {
        value.map_or_else(|| otherwise.to_owned(), |value| value.to_string())
    }
    let time = |time: DateTime<Utc>| time.to_rfc3339_opts(SecondsFormat::Secs, true);
    let of_sale = if row.kind == DisposalKind::Sale { "unknown" } else { "" };
    [
        row.kind.to_string(),
        row.chain.to_string(),
        spreadsheet_text(row.symbol),
        text(row.token, ""),
        text(row.token_id, ""),
        row.amount,
        text(row.acquired_at.map(time), if row.cost_usd.is_some() { "various" } else { "unknown" }),
        time(row.disposed_at),
        text(row.proceeds_usd, of_sale),
        text(row.cost_usd, "unknown"),
        row.fees_usd.to_string(),
        text(row.gain_usd, of_sale),
        text(row.hash, ""),
    ]
}
