//! Actions that ask for the same thing under different ids.

use countersign_rules::ids::ActionId;

use crate::{Db, Result};

/// What the twins of the action `a` with the run `r` have for an essence: its own, or its wording if they are older than essences.
macro_rules! essences {
    () => {
        "array[a.essence, sha256(convert_to(r.tool, 'UTF8') || r.fingerprint)]"
    };
}

/// The latest action that `a` would do again without meaning to: one that was recent or unfinished when `a` was asked
/// for, and that came after any which `a` names. What ended with nothing moved does not count, and an action whose essence is its own run, as an order's firing, repeats nothing.
/// A batch that ended partway counts for a week, since whoever tries it again means only the rest.
macro_rules! repeated_action {
    () => {
        concat!(
            "(select t.id from unnest(", crate::actions::repeats::essences!(), ") same (essence), lateral (
                 select t.id, t.created_at from actions t
                 where t.customer_id = a.customer_id and t.essence = same.essence and t.created_at < a.created_at
                 and t.created_at > coalesce((
                     select created_at from actions named where id = a.repeat_of and named.essence = any(",
            crate::actions::repeats::essences!(),
            ")), '-infinity')
                 and case
                     when t.state in ('included', 'finalized') then greatest(t.created_at + interval '5 minutes', t.completed_at) > a.created_at
                     when t.state in ('dry_run', 'rejected', 'failed_in_block', 'failed', 'cancelled_in_block', 'cancelled', 'expired')
                         then (t.outcome -> 'effects' <> '[]' or t.failure ->> 'error' in ('unexpected_outcome', 'restored'))
                                                          and greatest(t.created_at + interval '5 minutes', t.state_since + case
                                 when exists (select from steps where action_id = t.id and planned -> 'parts' <> '[]') then interval '7 days'
                                 else '0'
                             end) > a.created_at
                     else true
                 end
                 order by t.created_at desc limit 1
             ) t where a.essence <> uuid_send(a.run_id) order by t.created_at desc limit 1)"
        )
    };
}
pub(crate) use {essences, repeated_action};

/// Whether the action's `repeat_of` asked for the same as it does, or it repeats another action all the same.
pub async fn has_a_twin(db: impl Db<'_>, action: ActionId) -> Result<bool> {
    sqlx::query_scalar(concat!(
        "select exists (select from actions named where id = a.repeat_of and named.essence = any(",
        essences!(),
        ")) or ",
        repeated_action!(),
        " is not null from actions a join runs r on r.id = a.run_id where a.id = $1"
    ))
    .bind(action)
    .fetch_one(db)
    .await
}
