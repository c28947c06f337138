//! History as CSV: a row for each asset that moved, or one for an action that moved none.

use std::sync::Arc;

use axum::{
    body::Body,
    extract::State,
    http::header::{CONTENT_DISPOSITION, CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use chrono::{DateTime, SecondsFormat, Utc};
use countersign_app::usage::Bucket;
use countersign_capabilities::views::happened;
use countersign_rules::{
    address::Hash,
    asset::ChainKey,
    ids::CustomerId,
    refusal::Refusal,
    report::{Direction, Effect, NetworkFee, Report},
    text::spreadsheet_text,
};
use countersign_store::actions::history::{HistoryFilter, Period, history};
use futures::{StreamExt, stream};

use super::{HistoryEntry, HistoryQuery, Owner, Params};
use crate::{App, Shared, failure::Failure};

const BATCH: u16 = 500;
/// The byte order mark makes Excel read it as UTF-8.
const HEADINGS: &str = "\u{feff}created_at,action_id,asked_by,tool,title,status,error,chain,wallet,direction,amount,symbol,token,token_id,usd_value,recipient,network_fee,network_fee_symbol,network_fee_usd,transaction_hashes,filled_at,memo\n";

/// A failure midway breaks the download off, so that a part is never taken for the whole.
pub async fn export(
    State(app): Shared,
    Owner(owner): Owner,
    Params(query): Params<HistoryQuery>,
) -> Result<Response, Failure> {
    app.count(Bucket::Owner(owner.customer_id))?;
    let filter = query.filter(&app.services, owner.customer_id, BATCH).await?;
    let batches =
        stream::try_unfold(filter, move |filter| next_batch(app.clone(), owner.customer_id, filter));
    let headers = [
        (CONTENT_TYPE, "text/csv; charset=utf-8"),
        (CONTENT_DISPOSITION, r#"attachment; filename="countersign-history.csv""#),
    ];
    Ok((headers, Body::from_stream(stream::iter([Ok(HEADINGS.as_bytes().to_vec())]).chain(batches)))
        .into_response())
}

async fn next_batch(
    app: Arc<App>,
    customer: CustomerId,
    filter: HistoryFilter,
) -> Result<Option<(Vec<u8>, HistoryFilter)>, Refusal> {
    let records = history(&app.services.pool, customer, &filter).await?;
    let Some(last) = records.last().map(|last| last.action.id) else { return Ok(None) };
    let mut file = csv::Writer::from_writer(Vec::new());
    for (entry, record) in HistoryEntry::with_fills(&records, &app.services).await?.iter().zip(&records) {
        for row in rows(entry, &happened(record), filter.period) {
            file.write_record(row.cells(entry).map(spreadsheet_text)).map_err(Refusal::internal)?;
        }
    }
    Ok(Some((file.into_inner().map_err(Refusal::internal)?, HistoryFilter { before: Some(last), ..filter })))
}

struct Row<'a> {
    chain: &'a ChainKey,
    effect: Option<&'a Effect>,
    fee: Option<&'a NetworkFee>,
    hashes: Vec<Hash>,
    filled_at: Option<DateTime<Utc>>,
}

/// Only what blocks show is listed, and each thing once, so that columns can be summed. That holds over the files of
/// several periods too: a fill is in the period of its block, and all else in that of the request.
fn rows<'a>(entry: &'a HistoryEntry, happened: &'a Report, period: Period) -> Vec<Row<'a>> {
    let mut rows =
        if period.contains(entry.action.created_at) { own_rows(entry, happened) } else { Vec::new() };
    for fill in entry.fills.iter().filter(|fill| period.contains(fill.filled_at)) {
        rows.retain(|row| row.effect.is_some() || !row.hashes.is_empty());
        rows.extend(fill.effects.iter().map(|effect| Row {
            chain: &effect.chain,
            effect: Some(effect),
            fee: None,
            hashes: vec![fill.hash],
            filled_at: Some(fill.filled_at),
        }));
    }
    rows
}

/// Of the action's own transactions. Its fee stands on the first row of the chain on which it was paid.
fn own_rows<'a>(HistoryEntry { action, .. }: &'a HistoryEntry, happened: &'a Report) -> Vec<Row<'a>> {
    let delivery = action.bridge.as_ref().and_then(|bridge| bridge.hash);
    let hashes = Vec::from_iter(action.transactions.iter().filter_map(|step| step.hash).chain(delivery));
    let row = |chain, effect| Row { chain, effect, fee: None, hashes: hashes.clone(), filled_at: None };
    let mut rows = Vec::from_iter(happened.effects.iter().map(|effect| row(&effect.chain, Some(effect))));
    let last_mined = action.transactions.iter().rfind(|step| step.block_number.is_some());
    let (chain, fee) = (last_mined.map_or(&action.chain, |step| &step.chain), happened.network_fee.as_ref());
    match rows.iter().position(|row| row.chain == chain) {
        Some(first) => rows[first].fee = fee,
        None => rows.push(Row { fee, ..row(chain, None) }),
    }
    rows
}

impl Row<'_> {
    fn cells(&self, entry: &HistoryEntry) -> [String; 22] {
        fn text(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        let time = |time: DateTime<Utc>| time.to_rfc3339_opts(SecondsFormat::Secs, true);
        let (action, effect, fee) = (&entry.action, self.effect, self.fee);
        let own_parts = action.parts.iter().flatten().filter(|part| {
            effect.is_some_and(|effect| effect.recipient == part.recipient && part.token == effect.token)
        });
        let memos = Vec::from_iter(own_parts.filter_map(|part| Some(part.memo.as_ref()?.to_string())));
        [
            time(action.created_at),
            action.action_id.to_string(),
            entry.asked_by.clone(),
            action.tool.clone(),
            entry.title.clone(),
            action.status.to_string(),
            text(action.error),
            self.chain.to_string(),
            action.wallet.to_string(),
            text(effect.map(|effect| if effect.direction == Direction::Out { "out" } else { "in" })),
            text(effect.map(|effect| &effect.amount)),
            text(effect.map(|effect| &effect.symbol)),
            text(effect.and_then(|effect| effect.token)),
            text(effect.and_then(|effect| effect.token_id.as_ref())),
            text(effect.and_then(|effect| effect.usd_value)),
            text(effect.and_then(|effect| effect.recipient)),
            text(fee.map(|fee| &fee.amount)),
            text(fee.map(|fee| &fee.symbol)),
            text(fee.and_then(|fee| fee.usd_value)),
            self.hashes.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "),
            text(self.filled_at.map(time)),
            if memos.is_empty() { text(action.memo.as_ref()) } else { memos.join(" / ") },
        ]
    }
}
