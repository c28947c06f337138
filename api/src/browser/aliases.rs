//! The address book as the owner sees and edits it. What is added is not trusted until it is confirmed with a signature.

use axum::{
    Json,
    extract::State,
    http::header::{CONTENT_DISPOSITION, CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use chrono::{DateTime, Utc};
use countersign_rules::{
    address::Address,
    alias_file,
    ids::CustomerId,
    origin::Actor,
    recipient::{Alias, Book, ChainId, Contact},
    refusal::{ErrorCode, Refusal},
};
use countersign_store::{
    Pool, Tx,
    accounts::{
        address_book::{self, Entry},
        alias_edits::{self, AliasEdit},
    },
    operating::audit::{self, Subject},
};
use serde::Serialize;
use serde_json::json;
use ts_rs::TS;

use super::{Answer, session::Owner};
use crate::{Shared, failure::Failure};

const RECENT_EDITS: u16 = 20;

#[derive(Serialize, TS)]
pub struct AliasView {
    alias: Alias,
    address: Address,
    /// Set if the address is good on that chain alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(as = "Option<u64>", optional)]
    chain_id: Option<ChainId>,
    trusted: bool,
    /// Null until it is confirmed.
    trusted_from: Option<DateTime<Utc>>,
    /// Set unless the owner added it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    added_by: Option<ClientAddition>,
}

#[derive(Serialize, TS)]
pub struct ClientAddition {
    client: String,
    at: DateTime<Utc>,
    /// What the name stood for until a client removed it.
    former_addresses: Vec<Address>,
}

#[derive(Serialize, TS)]
pub struct Imported {
    added: usize,
    /// Those that the book had already.
    unchanged: usize,
}

pub async fn list(pool: &Pool, customer: CustomerId) -> Result<Vec<AliasView>, Refusal> {
    // The book first, so that no entry of a client's is read without its addition.
    let (entries, additions) =
        (address_book::list(pool, customer).await?, alias_edits::additions(pool, customer).await?);
    let view = |Entry { alias, address, chain_id, created_at, trusted, trusted_from }| {
        let addition = additions.iter().find(|one| (&one.edit.alias, one.edit.at) == (&alias, created_at));
        let added_by = addition.map(|addition| ClientAddition {
            client: addition.edit.client.clone(),
            at: created_at,
            former_addresses: addition.former_addresses.clone(),
        });
        AliasView { alias, address, chain_id, trusted, trusted_from, added_by }
    };
    Ok(entries.into_iter().map(view).collect())
}

pub async fn edits(State(app): Shared, Owner(owner): Owner) -> Answer<Vec<AliasEdit>> {
    Ok(Json(alias_edits::recent(&app.services.pool, owner.customer_id, RECENT_EDITS).await?))
}

/// The body is the file itself.
pub async fn import(State(app): Shared, Owner(owner): Owner, body: axum::body::Body) -> Answer<Imported> {
    let file = axum::body::to_bytes(body, alias_file::MAX_BYTES).await.map_err(|_| {
        ErrorCode::PayloadTooLarge.because(format!("The file is over {} KiB.", alias_file::MAX_BYTES / 1024))
    })?;
    let mut tx = app.services.pool.begin().await?;
    let book = lock(&mut tx, owner.customer_id).await?;
    let import = alias_file::read(&file, book, &|name| {
        let mut books = app.services.market.chains.iter().map(|chain| &chain.info);
        let is_it = |own: &String| own.eq_ignore_ascii_case(name);
        books.find(|book| is_it(&book.name) || book.spoken_names.iter().any(is_it)).map(|book| book.chain_id)
    })?;
    add(&mut tx, owner.customer_id, &import.new).await?;
    tx.commit().await?;
    Ok(Json(Imported { added: import.new.len(), unchanged: import.unchanged }))
}

pub async fn export(State(app): Shared, Owner(owner): Owner) -> Result<Response, Failure> {
    let entries = address_book::list(&app.services.pool, owner.customer_id).await?;
    let headers = [
        (CONTENT_TYPE, "text/csv; charset=utf-8"),
        (CONTENT_DISPOSITION, r#"attachment; filename="countersign-address-book.csv""#),
    ];
    Ok((headers, alias_file::write(entries.iter().map(Entry::contact))?).into_response())
}

pub async fn lock(tx: &mut Tx, customer: CustomerId) -> Result<Book, Refusal> {
    Ok(address_book::lock(tx, customer).await?.iter().map(Entry::contact).collect())
}

/// For those that the locked book has admitted.
pub async fn add(tx: &mut Tx, customer: CustomerId, new: &[Contact]) -> Result<(), Refusal> {
    for contact in new {
        address_book::add_contact(&mut **tx, customer, contact, None).await?;
    }
    if !new.is_empty() {
        let detail = json!({ "aliases": new });
        audit::record(&mut **tx, Subject::Customer(customer), Actor::Owner, "aliases_added", detail).await?;
    }
    Ok(())
}
