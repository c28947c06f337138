//! Postgres, as plain functions in folders by subject.
//!
//! A function that takes a [`Tx`] runs several statements or holds a lock, and the caller commits.

pub mod accounts;
pub mod actions;
pub mod batches;
pub mod books;
pub mod events;
pub mod index;
pub mod leadership;
pub mod mandates;
pub mod nfts;
pub mod notices;
pub mod oauth;
pub mod operating;
pub mod paper;
pub mod queue;
pub mod schema;
pub mod screening;
pub mod secret;
pub mod tokens;

use std::time::Duration;

pub use actions::apply;
use secrecy::{ExposeSecret, SecretString};
use sqlx::Executor;
pub use sqlx::{Error, PgConnection as Connection, PgExecutor as Db, PgPool as Pool, Result, types::Json};

/// The log target of what follows a request from its call to its receipt.
pub const PROGRESS: &str = "countersign::progress";

pub type Tx = sqlx::PgTransaction<'static>;

#[derive(Clone, Debug)]
pub struct Settings {
    pub url: SecretString,
    pub max_connections: u32,
}

pub async fn connect(settings: &Settings) -> Result<Pool> {
    sqlx::postgres::PgPoolOptions::new()
        .max_connections(settings.max_connections)
        .acquire_timeout(Duration::from_secs(10))
        // A connection that has just answered need not be tried again.
        .test_before_acquire(false)
        .before_acquire(|connection, about| {
            Box::pin(async move {
                if about.idle_for > Duration::from_millis(100) {
                    sqlx::Connection::ping(connection).await?;
                }
                Ok(true)
            })
        })
        // A process that freezes in a transaction must not keep its locks from the others.
        .after_connect(|connection, _| {
            Box::pin(async {
                sqlx::query("set idle_in_transaction_session_timeout = '15s'")
                    .execute(connection)
                    .await
                    .map(drop)
            })
        })
        .connect(settings.url.expose_secret())
        .await
}

/// Half as many connections again, opened when they are first needed, for the statements that every request or action
/// makes. Those find their rows by key. Each is planned once, and never so as to read a table that was small at the time.
pub fn keyed_pool(pool: &Pool) -> Pool {
    side_pool(
        pool,
        pool.options().get_max_connections().div_ceil(2),
        "set idle_in_transaction_session_timeout = '15s'; set plan_cache_mode = force_generic_plan; set jit = off;
         set enable_seqscan = off; set enable_bitmapscan = off; set enable_hashjoin = off; set enable_mergejoin = off",
    )
}

/// For taking jobs. Which worker has one need not outlast a crash, so that is not waited for.
pub fn job_pool(pool: &Pool) -> Pool {
    side_pool(pool, 3, "set synchronous_commit = off")
}

fn side_pool(pool: &Pool, connections: u32, settings: &'static str) -> Pool {
    let options = pool.options().clone().max_connections(connections);
    options
        .after_connect(move |connection, _| {
            Box::pin(async move { connection.execute(settings).await.map(drop) })
        })
        .connect_lazy_with((*pool.connect_options()).clone())
}

pub async fn ping(db: impl Db<'_>) -> Result<()> {
    sqlx::query("select 1").execute(db).await.map(drop)
}

pub async fn now(db: impl Db<'_>) -> Result<chrono::DateTime<chrono::Utc>> {
    sqlx::query_scalar("select now()").fetch_one(db).await
}

/// Block numbers, nonces and chain ids are far below the limit of Postgres's signed `bigint`.
fn bigint(number: u64) -> Result<i64> {
    number.try_into().map_err(|error| Error::Encode(Box::new(error)))
}

/// For every duration that is bound. An `interval` holds microseconds, and sqlx refuses anything finer.
fn micros(time: Duration) -> Duration {
    Duration::new(time.as_secs(), time.subsec_micros() * 1_000)
}

#[cfg(test)]
mod tests {
    use sqlx::postgres::types::PgInterval;

    use super::*;

    #[test]
    fn a_measured_duration_can_be_bound() {
        let bound = PgInterval::try_from(micros(Duration::new(2, 3_999))).unwrap();
        assert_eq!(bound.microseconds, 2_000_003);
    }
}
