//! How the server is doing, for the console, the command line and the metrics alike.

use std::ops::Range;

use chrono::{DateTime, DurationRound, TimeDelta, Utc};
use countersign_rules::lifecycle::why;
use serde::Serialize;
use ts_rs::TS;

use super::outcomes::is;
use crate::{Db, Result, actions::first_id_since};

#[derive(Debug, Serialize, TS, sqlx::FromRow)]
pub struct Backlog {
    /// Runs that wait for a worker, or for their wallet's turn.
    pub queued: i64,
    pub oldest_queued_seconds: i64,
    /// Those that were heard from in the last 30 seconds.
    pub workers: i64,
    /// No action is in more than one of these four counts.
    pub stuck: i64,
    pub unfunded: i64,
    pub slow_bridges: i64,
    pub unresolved: i64,
    pub webhooks_due: i64,
    pub push_due: i64,
    pub telegram_due: i64,
}

/// What became of the actions that were asked for in one period.
#[derive(Debug, Serialize, TS, sqlx::FromRow)]
pub struct Period {
    pub start: DateTime<Utc>,
    /// Completed with no link; in a dry run, would have been signed with none.
    pub unattended: i64,
    /// Completed through a link; in a dry run, would have gone to one.
    pub by_link: i64,
    pub rejected: i64,
    pub failed: i64,
    /// Cancelled or expired.
    pub dropped: i64,
    pub open: i64,
    /// From the call to the first link, signature or refusal.
    pub decision_p50_ms: Option<i64>,
    pub decision_p95_ms: Option<i64>,
    /// From the call to the block, of unattended actions.
    pub completion_p50_ms: Option<i64>,
    pub completion_p95_ms: Option<i64>,
}

#[derive(Debug, Serialize, TS, sqlx::FromRow)]
pub struct ErrorCount {
    pub error: String,
    pub count: i64,
}

#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub period: TimeDelta,
    pub periods: i32,
}

impl Window {
    /// From the start of its first period to the end of the present one.
    pub fn span_at(self, now: DateTime<Utc>) -> Range<DateTime<Utc>> {
        let end = now.duration_trunc(self.period).unwrap_or(now) + self.period;
        end - self.period * self.periods..end
    }

    pub fn period_from(self, start: DateTime<Utc>) -> Range<DateTime<Utc>> {
        // Postgres has no room for the earliest and the latest times that can be typed.
        let start = start.clamp(DateTime::UNIX_EPOCH, Utc::now() + self.period);
        start..start + self.period
    }
}

macro_rules! in_window {
    () => {
        concat!(
            "from actions a where a.id >= $3 and a.created_at >= date_bin($1, now(), 'epoch') - $1 * ($2 - 1) and ",
            is!(dry_run),
            " = $4"
        )
    };
}

pub async fn backlog(db: impl Db<'_>) -> Result<Backlog> {
    sqlx::query_as(concat!(
        "with due as (select medium from notices join channels c on c.id = channel_id where due_at <= now())
         select count(*) as queued,
             coalesce(extract(epoch from now() - min(since)), 0)::bigint as oldest_queued_seconds,
             (select count(*) from apalis.workers where last_seen > now() - interval '30 seconds') as workers,
             (select count(*) from due where medium = 'webhook') as webhooks_due,
             (select count(*) from due where medium = 'push') as push_due,
             (select count(*) from due where medium = 'telegram') as telegram_due,
             (select count(*) from actions a where ",
        is!(stuck),
        ") as stuck, (select count(*) from actions a where ",
        is!(unfunded),
        ") as unfunded, (select count(*) from actions a where ",
        is!(slow_bridge),
        ") as slow_bridges, (select count(*) from actions a where ",
        is!(unresolved),
        ") as unresolved from (
             select created_at as since from runs where status = 'queued' union all select state_since from actions where state = 'queued'
         ) queued"
    ))
    .bind(why::NO_FUNDS)
    .fetch_one(db)
    .await
}

/// Oldest first, and the last is the present one. Dry runs and live actions are never counted together.
pub async fn periods(db: impl Db<'_>, window: Window, dry_run: bool) -> Result<Vec<Period>> {
    sqlx::query_as(concat!(
        "with asked as (
             select date_bin($1, a.created_at, 'epoch') as start, a.state, a.failure, ",
        is!(linked),
        " as has_link, (1000 * extract(epoch from a.decided_at - a.created_at))::bigint as decision,
                 (1000 * extract(epoch from a.completed_at - a.created_at))::bigint as completion ",
        in_window!(),
        ") select start, count(*) filter (where not has_link and ",
        is!(completed),
        ") as unattended, count(*) filter (where has_link and ",
        is!(completed),
        ") as by_link, count(*) filter (where ",
        is!(rejected),
        ") as rejected, count(*) filter (where ",
        is!(failed),
        ") as failed, count(*) filter (where ",
        is!(dropped),
        ") as dropped, count(*) filter (where ",
        is!(open),
        ") as open,
             percentile_disc(0.5) within group (order by decision) as decision_p50_ms,
             percentile_disc(0.95) within group (order by decision) as decision_p95_ms,
             percentile_disc(0.5) within group (order by completion) filter (where not has_link) as completion_p50_ms,
             percentile_disc(0.95) within group (order by completion) filter (where not has_link) as completion_p95_ms
         from (select date_bin($1, now(), 'epoch') - $1 * ago as start from generate_series(0, $2 - 1) ago) periods
         left join asked a using (start) group by start order by start"
    ))
    .bind(window.period)
    .bind(window.periods)
    .bind(first_id_since(window.period * window.periods))
    .bind(dry_run)
    .fetch_all(db)
    .await
}

/// The commonest first.
pub async fn errors(db: impl Db<'_>, window: Window, dry_run: bool) -> Result<Vec<ErrorCount>> {
    sqlx::query_as(concat!(
        "select a.failure ->> 'error' as error, count(*) ",
        in_window!(),
        " and a.failure is not null group by 1 order by 2 desc, 1"
    ))
    .bind(window.period)
    .bind(window.periods)
    .bind(first_id_since(window.period * window.periods))
    .bind(dry_run)
    .fetch_all(db)
    .await
}
