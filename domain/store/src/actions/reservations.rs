//! The budget that unattended actions hold and have used.

use countersign_rules::{
    budget::Used,
    ids::{ConnectionId, CustomerId},
    usd::Usd,
};

use crate::{Db, Result};

/// Open reservations of any age, and what was settled in the last 24 hours.
macro_rules! in_window {
    () => {
        "coalesce(settled_at, 'infinity') > now() - interval '24 hours'"
    };
}
pub(crate) use in_window;

/// For showing. A decision reads it under the customer's lock.
pub async fn used(db: impl Db<'_>, customer: CustomerId, connection: Option<ConnectionId>) -> Result<Used> {
    let (by_account, by_connection): (i64, i64) = sqlx::query_as(concat!(
        "select coalesce(sum(micros), 0)::bigint, coalesce(sum(micros) filter (where connection_id = $2), 0)::bigint
         from reservations where customer_id = $1 and ",
        in_window!()
    ))
    .bind(customer)
    .bind(connection)
    .fetch_one(db)
    .await?;
    let usd = |micros: i64| Usd(micros.unsigned_abs().into());
    Ok(Used { by_account: usd(by_account), by_connection: usd(by_connection) })
}

/// The part of what is used that still counts at its worst case.
pub async fn unsettled(db: impl Db<'_>, customer: CustomerId) -> Result<Usd> {
    let micros: i64 = sqlx::query_scalar(
        "select coalesce(sum(micros), 0)::bigint from reservations
         where customer_id = $1 and coalesce(settled_at, 'infinity') = 'infinity'",
    )
    .bind(customer)
    .fetch_one(db)
    .await?;
    Ok(Usd(micros.unsigned_abs().into()))
}
