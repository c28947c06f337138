//! What each source says of an address or a site.

use std::collections::HashMap;

use countersign_rules::{
    address::Address,
    origin::Actor,
    screening::{Dossier, Listing, Mark, OPERATOR, Screened},
};
use serde_json::json;

use crate::{
    Db, Pool, Result, Tx,
    operating::audit::{self, Subject},
};

async fn of(db: impl Db<'_>, assets: &[Screened]) -> Result<Vec<Listing>> {
    sqlx::query_as("select * from blocklist where asset = any($1)").bind(assets).fetch_all(db).await
}

pub async fn dossier(db: impl Db<'_>, asset: &Screened) -> Result<Dossier> {
    // An apostrophe is the character after "&".
    let found: Vec<Listing> = sqlx::query_as(
        "select * from blocklist where asset = any($1 || $2)
         union all select blocklist.* from unnest($2) opening join blocklist on asset > opening || '&' and asset < opening || ''''",
    )
    .bind(asset.with_parents())
    .bind(asset.with_each_parameter())
    .fetch_all(db)
    .await?;
    Ok(Dossier::of(asset, &found))
}

/// Without the addresses that nobody lists.
pub async fn dossiers(db: impl Db<'_>, addresses: &[Address]) -> Result<HashMap<Address, Dossier>> {
    let mut dossiers = HashMap::<Address, Dossier>::new();
    for listing in of(db, &addresses.iter().copied().map(Screened::Address).collect::<Vec<_>>()).await? {
        if let Some(address) = listing.asset.address() {
            dossiers.entry(address).or_default().0.push(listing);
        }
    }
    Ok(dossiers)
}

/// Each with by whom and why.
pub async fn blocked_among(db: impl Db<'_>, addresses: &[Address]) -> Result<Vec<(Address, String)>> {
    let dossiers = dossiers(db, addresses).await?;
    Ok(addresses
        .iter()
        .filter_map(|address| Some((*address, dossiers.get(address)?.block()?.describe())))
        .collect())
}

pub async fn has_blocked_page(db: impl Db<'_>, site: &Screened) -> Result<bool> {
    // "0" is the character after "/", and "@" the one after "?".
    sqlx::query_scalar(
        "select exists (select from blocklist where status = 'blocked'
             and ((asset > $1 || '/' and asset < $1 || '0') or (asset > $1 || '?' and asset < $1 || '@')))",
    )
    .bind(site)
    .fetch_one(db)
    .await
}

/// A block and leave replace each other, and a service's label stands beside either.
pub async fn put(
    tx: &mut Tx,
    asset: &Screened,
    source: &str,
    status: Mark,
    reason: Option<&str>,
) -> Result<()> {
    sqlx::query(
        "with replaced as (
             delete from blocklist where (asset, source) = ($1, $2) and 'service' not in (status, $3) and status <> $3
         )
         insert into blocklist (asset, source, status, reason) values ($1, $2, $3, $4)
         on conflict (asset, source, status) do update set reason = $4, listed_at = now()",
    )
    .bind(asset)
    .bind(source)
    .bind(status)
    .bind(reason)
    .execute(&mut **tx)
    .await
    .map(drop)
}

/// False if the source said nothing of it.
pub async fn remove(db: impl Db<'_>, asset: &Screened, source: &str) -> Result<bool> {
    let removal =
        sqlx::query("delete from blocklist where (asset, source) = ($1, $2)").bind(asset).bind(source);
    Ok(removal.execute(db).await?.rows_affected() > 0)
}

/// The operator's own word.
pub async fn set(pool: &Pool, asset: &Screened, status: Mark, reason: &str, actor: Actor) -> Result<()> {
    let mut tx = pool.begin().await?;
    put(&mut tx, asset, OPERATOR, status, Some(reason)).await?;
    let detail = json!({ "asset": asset, "status": status, "reason": reason });
    audit::record(&mut *tx, Subject::Server, actor, "asset_listed", detail).await?;
    tx.commit().await
}

/// Removes that one of the operator's entries, and leaves any other. False if there was none.
pub async fn take_back(
    pool: &Pool,
    asset: &Screened,
    status: Mark,
    reason: Option<&str>,
    actor: Actor,
) -> Result<bool> {
    let mut tx = pool.begin().await?;
    let removal = sqlx::query_scalar(
        "delete from blocklist where (asset, source, status) = ($1, $2, $3) returning reason",
    );
    let removed: Option<Option<String>> =
        removal.bind(asset).bind(OPERATOR).bind(status).fetch_optional(&mut *tx).await?;
    let Some(said) = removed else { return Ok(false) };
    let detail = json!({ "asset": asset, "status": status, "entry_said": said, "reason": reason });
    audit::record(&mut *tx, Subject::Server, actor, "asset_unlisted", detail).await?;
    tx.commit().await.map(|()| true)
}

/// A page of what one source says, in order, after that asset.
pub async fn by_source(
    db: impl Db<'_>,
    source: &str,
    after: Option<&Listing>,
    limit: u16,
) -> Result<Vec<Listing>> {
    sqlx::query_as("select * from blocklist where source = $1 and (asset, status) > ($2, $3) order by asset, status limit $4")
        .bind(source)
        .bind(after.map(|last| last.asset.to_string()).unwrap_or_default())
        .bind(after.map(|last| last.status.to_string()).unwrap_or_default())
        .bind(i32::from(limit))
        .fetch_all(db)
        .await
}
