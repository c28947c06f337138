//! How far a collection's orders at OpenSea have been read, and what was left out of them.

use chrono::{DateTime, Utc};
use countersign_rules::nft::{Omission, Side};

use super::CollectionId;
use crate::{Db, Result};

/// The rest of a collection's offers, whose first page was read at `started_at`.
#[derive(sqlx::FromRow)]
pub struct Bookmark {
    pub next_page: String,
    pub started_at: DateTime<Utc>,
}

/// It is gone once taken, so a reading that fails begins again from the first page.
pub async fn take_bookmark(db: impl Db<'_>, collection: CollectionId) -> Result<Option<Bookmark>> {
    sqlx::query_as("delete from nft_offer_bookmarks where collection_id = $1 returning next_page, started_at")
        .bind(collection)
        .fetch_optional(db)
        .await
}

/// The collection waits for its next turn behind those that are due already.
pub async fn leave_bookmark(db: impl Db<'_>, collection: CollectionId, bookmark: &Bookmark) -> Result<()> {
    sqlx::query(
        "with due as (update nft_collections set opensea_due_at = now() where id = $1)
         insert into nft_offer_bookmarks values ($1, $2, $3) on conflict do nothing",
    )
    .bind(collection)
    .bind(&bookmark.next_page)
    .bind(bookmark.started_at)
    .execute(db)
    .await
    .map(drop)
}

pub async fn note_omission(
    db: impl Db<'_>,
    collection: CollectionId,
    side: Side,
    omission: Omission,
) -> Result<()> {
    sqlx::query(
        "insert into nft_omissions values ($1, $2, $3) on conflict (collection_id, side, omission) do update set seen_at = now()",
    )
    .bind(collection)
    .bind(side)
    .bind(omission)
    .execute(db)
    .await
    .map(drop)
}

/// OpenSea's orders of that side which it has not listed since then, by the database's clock. What was left out
/// before then is forgotten too.
pub async fn delist_unseen(
    db: impl Db<'_>,
    collection: CollectionId,
    side: Side,
    since: DateTime<Utc>,
) -> Result<()> {
    sqlx::query(
        "with forgotten as (delete from nft_omissions where collection_id = $1 and side = $2 and seen_at < $3)
         update nft_orders set state = 'delisted'
         where collection_id = $1 and side = $2 and not is_final and state in ('open', 'unbacked') and source = 'opensea' and seen_at < $3",
    )
    .bind(collection)
    .bind(side)
    .bind(since)
    .execute(db)
    .await
    .map(drop)
}
