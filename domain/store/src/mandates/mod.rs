//! Mandates. They are read whole, changed by `rules::mandate::step`, and written by [`apply`] alone.

mod apply;
mod connections;
mod reading;
pub mod snipes;
mod surroundings;

pub use apply::{apply, insert};
use chrono::{DateTime, Utc};
pub use connections::{hand_over, heir_of};
use countersign_rules::{
    ids::{ConnectionId, CustomerId, MandateId},
    mandate::{self, Changes, Event},
    origin::Actor,
    refusal::{ErrorCode, Refusal},
};
pub use reading::*;
pub use surroundings::{Place, Situated, place_of, situate, surroundings_of};

use crate::{Db, Error, Result, Tx};

pub fn not_found() -> Refusal {
    ErrorCode::NotFound
        .because("This account has no such order. order_status and nft_snipe_status list them.")
}

/// Nobody else changes them, or revokes those connections, until the transaction ends. Gives them as they then are,
/// with the time. Take it before any action's lock.
pub async fn lock(
    tx: &mut Tx,
    connections: &[ConnectionId],
    ids: &[MandateId],
) -> Result<(Vec<Situated>, DateTime<Utc>)> {
    let (.., now): (i64, i64, _) = sqlx::query_as(
        "select (select count(*) from (select from connections where id = any($1) order by id for share) held),
             (select count(*) from (select from mandates where id = any($2) order by id for no key update) held),
             clock_timestamp()",
    )
    .bind(connections)
    .bind(ids)
    .fetch_one(&mut **tx)
    .await?;
    // A statement of its own, to see what was committed during the wait.
    let mandates = by_ids(&mut **tx, ids).await?;
    Ok((situate(&mut **tx, mandates).await?, now))
}

/// Another customer's is as absent as one that never was.
pub async fn change(
    tx: &mut Tx,
    customer: CustomerId,
    id: MandateId,
    event: Event<'_>,
    actor: Actor,
) -> Result<Changes, Refusal> {
    let (mut locked, now) = lock(tx, &[], &[id]).await?;
    let own = locked.pop().filter(|own| own.mandate.customer_id == customer).ok_or_else(not_found)?;
    let changes = mandate::step(&own.mandate, &own.around, event, now)?;
    apply(tx, &[&changes], &[], actor).await?;
    if let Some(custody) = own.around.custody {
        let release = countersign_rules::lifecycle::Event::Mandated { custody, spender: own.around.spender };
        crate::actions::change_all(tx, &changes.released, release).await?;
    }
    Ok(changes)
}

/// `because` is what their owners are told, unless they asked for it.
pub async fn cancel(tx: &mut Tx, ids: &[MandateId], because: Option<&str>, actor: Actor) -> Result<()> {
    if ids.is_empty() {
        return Ok(());
    }
    let (locked, now) = lock(tx, &[], ids).await?;
    let event = Event::Cancelled(because.map(str::to_owned));
    let all = locked.iter().map(|one| mandate::step(&one.mandate, &one.around, event.clone(), now));
    let all: Vec<_> =
        all.collect::<Result<_, _>>().map_err(|refusal| Error::InvalidArgument(refusal.message))?;
    apply(tx, &Vec::from_iter(&all), &[], actor).await
}

pub(crate) async fn acting_under(db: impl Db<'_>, connection: ConnectionId) -> Result<Vec<MandateId>> {
    sqlx::query_scalar(
        "select id from mandates
         where customer_id = (select customer_id from connections where id = $1) and not is_closed and acting_connection_id = $1",
    )
    .bind(connection)
    .fetch_all(db)
    .await
}

/// Those with a budget or a count, of which they may have used more since the backup.
pub(crate) async fn to_cancel_on_restore(db: impl Db<'_>) -> Result<Vec<MandateId>> {
    sqlx::query_scalar(
        "select id from mandates where not is_closed and terms ->> 'kind' not in ('alert', 'replies')",
    )
    .fetch_all(db)
    .await
}
