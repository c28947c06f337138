//! What AI clients have done to a customer's address book, read from the audit trail, which they cannot erase.

use chrono::{DateTime, Utc};
use countersign_rules::{address::Address, ids::CustomerId, recipient::Alias};
use serde::Serialize;
use ts_rs::TS;

use crate::{Db, Result};

#[derive(Serialize, TS, sqlx::FromRow)]
pub struct AliasEdit {
    pub at: DateTime<Utc>,
    /// The name of the client or key.
    pub client: String,
    pub is_removal: bool,
    pub alias: Alias,
    pub address: Address,
}

/// The edit by which a client added an entry that the book still has.
#[derive(sqlx::FromRow)]
pub struct Addition {
    #[sqlx(flatten)]
    pub edit: AliasEdit,
    /// Other addresses that clients have removed from under that name, the earliest first.
    pub former_addresses: Vec<Address>,
}

macro_rules! edits {
    () => {
        "with edits as not materialized (
             select id, at, detail ->> 'operation' = 'remove' as is_removal, detail ->> 'alias' as alias, detail ->> 'address' as address,
                 (select requester ->> 'name' from connections n where n.id = substr(actor, length('conn_') + 1)::uuid) as client
             from audit_events where customer_id = $1 and event = 'address_book_changed'
         ) "
    };
}

/// Of the last 30 days, the newest first.
pub async fn recent(db: impl Db<'_>, customer: CustomerId, limit: u16) -> Result<Vec<AliasEdit>> {
    let reading = sqlx::query_as(concat!(
        edits!(),
        "select * from edits where at > now() - interval '30 days' order by at desc, id desc limit $2"
    ));
    reading.bind(customer).bind(i32::from(limit)).fetch_all(db).await
}

/// An entry and its audit row are written in one transaction, and so have one time.
pub async fn additions(db: impl Db<'_>, customer: CustomerId) -> Result<Vec<Addition>> {
    sqlx::query_as(concat!(
        edits!(),
        "select e.*, array(
             select address from edits where alias = b.alias and is_removal and address <> b.address
             group by address order by min(id) limit 3
         ) as former_addresses
         from address_book b join edits e on (e.alias, e.address, e.at) = (b.alias, b.address, b.created_at) and not e.is_removal
         where b.customer_id = $1"
    ))
    .bind(customer)
    .fetch_all(db)
    .await
}
