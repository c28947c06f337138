//! What has become of an action. Each count and the list behind it use the one condition here, so they agree.

use serde::Deserialize;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS, strum::EnumString, strum::VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    /// In a dry run, it would have run.
    Completed,
    Unattended,
    ByLink,
    Rejected,
    Failed,
    /// Cancelled or expired.
    Dropped,
    Open,
    Queued,
    Stuck,
    /// It would count as stuck, but only its customer can mend it, by adding funds.
    Unfunded,
    SlowBridge,
    Unresolved,
}

/// A condition on `actions a`. Some repeat the predicate of a partial index, which the planner needs in order to use it.
macro_rules! is {
    (completed) => {
        "(a.state in ('included', 'finalized', 'dry_run'))"
    };
    (linked) => {
        "(case when a.state = 'dry_run' then (select reasons <> '[]' from quotes where id = a.quote_id) else a.locator is not null end)"
    };
    (unattended) => {
        concat!("(", is!(completed), " and not ", is!(linked), ")")
    };
    (by_link) => {
        concat!("(", is!(completed), " and ", is!(linked), ")")
    };
    (rejected) => {
        "(a.state = 'rejected' and a.failure is not null)"
    };
    (failed) => {
        "(a.state in ('failed', 'failed_in_block') and a.failure is not null)"
    };
    (dropped) => {
        "(a.state in ('cancelled', 'cancelled_in_block', 'expired') and a.failure is not null)"
    };
    (open) => {
        "(a.state in ('queued', 'awaiting_wallet') or a.state in ('released', 'submitted', 'unresolved') or a.state = 'bridging')"
    };
    (queued) => {
        "(a.state = 'queued')"
    };
    (long_unmined) => {
        "(a.state = 'submitted' and a.state_since < now() - interval '2 minutes')"
    };
    // The statement names `rules::lifecycle::why::NO_FUNDS` as $1.
    (short_of_funds) => {
        "(select count(*) > 0 from steps where action_id = a.id and state = 'submitted' and parked = $1)"
    };
    (stuck) => {
        concat!(
            "((a.state = 'queued' and a.state_since < now() - interval '1 minute') or (",
            is!(long_unmined),
            " and not ",
            is!(short_of_funds),
            "))"
        )
    };
    (unfunded) => {
        concat!("(", is!(long_unmined), " and ", is!(short_of_funds), ")")
    };
    (slow_bridge) => {
        "(a.state = 'bridging' and a.state_since < now() - interval '2 minutes')"
    };
    (unresolved) => {
        "(a.state = 'unresolved' and not exists (select from steps where action_id = a.id and abandoned))"
    };
    (dry_run) => {
        "(a.asked_in_dry_run or a.state = 'dry_run')"
    };
}
pub(super) use is;

impl Outcome {
    pub(super) fn condition(self) -> &'static str {
        match self {
            Self::Completed => is!(completed),
            Self::Unattended => is!(unattended),
            Self::ByLink => is!(by_link),
            Self::Rejected => is!(rejected),
            Self::Failed => is!(failed),
            Self::Dropped => is!(dropped),
            Self::Open => is!(open),
            Self::Queued => is!(queued),
            Self::Stuck => is!(stuck),
            Self::Unfunded => is!(unfunded),
            Self::SlowBridge => is!(slow_bridge),
            Self::Unresolved => is!(unresolved),
        }
    }
}
