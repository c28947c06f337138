//! Takes requests in, many at once. A request's run, action, audit row and job commit together.

use std::collections::BTreeSet;

use alloy_primitives::hex;
use countersign_rules::{
    address::Address,
    custody::{Custody, Sender},
    ids::{ActionId, ClientRequestId, ConnectionId, CustomerId, RequestId, RunId},
    origin::{Actor, Origin},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::jobs::{self, Job};
use crate::{
    Db, Json, Result, Tx,
    accounts::address_book::{Entry, address_book_json},
    operating::flags::{StoredFlags, flags_json},
};

pub struct NewRequest {
    pub run: RunId,
    pub request: RequestId,
    pub customer: CustomerId,
    pub connection: ConnectionId,
    pub tool: &'static str,
    pub client_request_id: Option<ClientRequestId>,
    pub fingerprint: Vec<u8>,
    pub input: Value,
    pub action: Option<NewAction>,
}

pub struct NewAction {
    pub id: ActionId,
    pub origin: Origin,
    pub custody: Custody,
    pub wallet: Address,
    pub sender: Sender,
    pub is_dry_run: bool,
    pub title: String,
    /// What it shares with every action that asks for the same.
    pub essence: Vec<u8>,
    pub repeat_of: Option<ActionId>,
    /// If it needs no resolving.
    pub intent: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum Acceptance {
    Queued,
    /// Its `client_request_id` has a run already.
    Known,
    /// Its connection is revoked, paused or suspended.
    Barred,
}

/// A request, before it is understood.
pub struct Arrival {
    pub customer: CustomerId,
    pub tool: &'static str,
    pub client_request_id: Option<ClientRequestId>,
    pub repeat_of: Option<ActionId>,
}

/// What is stored that bears on it.
#[derive(Deserialize)]
pub struct Background {
    pub is_replay: bool,
    pub address_book: Vec<Entry>,
    /// Of the action that it names, in hexadecimal.
    pub repeated_essence: Option<String>,
    pub flags: StoredFlags,
}

/// One for each.
pub async fn backgrounds(db: impl Db<'_>, arrivals: &[&Arrival]) -> Result<Vec<Background>> {
    let row = |arrival: &&Arrival| {
        json!({
            "customer": arrival.customer.0, "tool": arrival.tool, "client_request_id": arrival.client_request_id,
            "repeat_of": arrival.repeat_of.map(|action| action.0),
        })
    };
    let found: Vec<Json<Background>> = sqlx::query_scalar(concat!(
        "select json_build_object('address_book', ", address_book_json!("n.customer"), ", 'flags', ", flags_json!(), ",
             'is_replay', (select true from runs where customer_id = n.customer and tool = n.tool and client_request_id = n.client_request_id) is not null,
             'repeated_essence', (select case when customer_id = n.customer then encode(essence, 'hex') end from actions where id = n.repeat_of))
         from jsonb_to_recordset($1) n (customer uuid, tool text, client_request_id text, repeat_of uuid)"
    ))
    .bind(Json(Vec::from_iter(arrivals.iter().map(row))))
    .fetch_all(db)
    .await?;
    Ok(found.into_iter().map(|Json(background)| background).collect())
}

fn row(request: &&NewRequest) -> Value {
    let bytea = |bytes: &[u8]| format!("\\x{}", hex::encode(bytes));
    let mut row = json!({
        "run": request.run.0, "request": request.request.0, "customer": request.customer.0, "connection": request.connection.0,
        "tool": request.tool, "client_request_id": request.client_request_id, "fingerprint": bytea(&request.fingerprint),
        "input": request.input, "actor": Actor::Client(request.connection).to_string(),
    });
    if let Some(action) = &request.action {
        let own = [
            ("action", json!(action.id.0)),
            ("origin", json!(action.origin)),
            ("custody", json!(action.custody)),
            ("chain", json!(action.sender.chain)),
            ("wallet", json!(action.wallet)),
            ("sender", json!(action.sender.address)),
            ("is_dry_run", json!(action.is_dry_run)),
            ("title", json!(action.title)),
            ("essence", json!(bytea(&action.essence))),
            ("repeat_of", json!(action.repeat_of.map(|action| action.0))),
            ("intent", json!(action.intent)),
        ];
        own.into_iter().for_each(|(column, value)| row[column] = value);
    }
    row
}

/// One for each.
pub async fn accept(tx: &mut Tx, requests: &[&NewRequest]) -> Result<Vec<Acceptance>> {
    // A revocation or a pause then sees what is queued here, and same requests take turns, so that each sees all
    // those before it. Only the next statement sees what was committed while this one waited.
    let essences = requests.iter().filter_map(|request| {
        Some([request.customer.0.as_bytes(), &request.action.as_ref()?.essence[..]].concat())
    });
    sqlx::query(
        "select (select count(*) from (select from connections where id = any($1) order by id for share) held),
             (select count(pg_advisory_xact_lock(hashtextextended(encode(essence, 'hex'), 0))) from unnest($2::bytea[]) essence)",
    )
    .bind(Vec::from_iter(requests.iter().map(|request| request.connection)))
    .bind(Vec::from_iter(BTreeSet::from_iter(essences)))
    .execute(&mut **tx)
    .await?;
    // An action is dated after every twin, even one whose transaction began later than this. A request that finds its
    // own run is no replay: it is being tried again after a commit whose answer was lost.
    let outcomes: Vec<Acceptance> = sqlx::query_scalar(
        "with asked as materialized (
             select *, (select true from working_connections where id = connection) is not null as is_let_in
             from rows from (jsonb_to_recordset($1) as (
                 run uuid, request uuid, customer uuid, connection uuid, tool text, client_request_id text, fingerprint bytea,
                 input jsonb, actor text, action uuid, origin text, custody text, chain text, wallet text, sender text,
                 is_dry_run boolean, title text, essence bytea, repeat_of uuid, intent jsonb
             )) with ordinality
         ), new as (
             insert into runs (id, request_id, customer_id, connection_id, tool, client_request_id, fingerprint, input, status)
             select run, request, customer, connection, tool, client_request_id, fingerprint, input, case when action is null then 'queued' end
             from asked where is_let_in on conflict on constraint one_run_per_request do nothing returning id
         ), acting as materialized (
             select * from asked where action is not null and run = any(array(select id from new))
         ), made as (
             insert into actions (id, run_id, customer_id, origin, custody, chain, wallet, sender, title, asked_in_dry_run, essence, intent,
                 is_contract_wallet, repeat_of, created_at)
             select action, run, customer, origin, custody, chain, wallet, sender, title, is_dry_run, essence, intent,
                 exists (select from wallets w where w.customer_id = n.customer and w.address = n.wallet and w.chain is not null),
                 (select case when customer_id = n.customer then id end from actions where id = n.repeat_of),
                 greatest(now(), (select max(created_at) from actions where customer_id = n.customer and essence = n.essence))
                     + ordinality * interval '1 microsecond'
             from acting n
         ), recorded as (
             insert into audit_events (customer_id, action_id, actor, event, detail) select customer, action, actor, 'queued', '{}' from acting
         )
         select case
             when run = any(array(select id from new)) or (select true from runs where id = run) then 'queued'
             when is_let_in then 'known' else 'barred' end
         from asked order by ordinality",
    )
    .bind(Json(Vec::from_iter(requests.iter().map(row))))
    .fetch_all(&mut **tx)
    .await?;
    let (mut senders, mut tasks) = (BTreeSet::new(), Vec::new());
    for (request, _) in requests.iter().zip(&outcomes).filter(|(_, outcome)| **outcome == Acceptance::Queued)
    {
        match &request.action {
            Some(action) => drop(senders.insert(action.sender.clone())),
            None => tasks.push(Job::Run(request.run)),
        }
    }
    jobs::enqueue_all(tx, tasks.into_iter().chain(Job::waking(senders)).collect()).await?;
    Ok(outcomes)
}
