//! The NFT index and order book. Amounts and token ids are `numeric`, and travel as text.

pub mod activity;
pub mod book;
pub mod collections;
pub mod events;
pub mod fills;
pub mod holdings;
pub mod items;
pub mod orders;
pub mod rankings;
pub mod rates;
pub mod stats;
pub mod syncing;

use chrono::{DateTime, Utc};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize, sqlx::Type)]
#[sqlx(transparent)]
pub struct CollectionId(i64);

/// A slice of a ranking. One more row than `limit` is read, to tell whether there is a next page.
#[derive(Clone, Copy)]
pub struct Slice {
    pub offset: u32,
    pub limit: u16,
}

impl Slice {
    fn bounds(self) -> (i64, i64) {
        (self.offset.into(), i64::from(self.limit) + 1)
    }
}

/// Contracts spell "never" as a time that no calendar has.
pub fn time_of(unix_seconds: u64) -> DateTime<Utc> {
    const END_OF_9999: u64 = 253_402_300_799;
    DateTime::from_timestamp_secs(unix_seconds.min(END_OF_9999).cast_signed()).unwrap_or_default()
}
