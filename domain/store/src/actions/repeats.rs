//! Actions that ask for the same thing under different ids.

use countersign_rules::ids::{ActionId, CustomerId};

use crate::{Db, Result, Tx};

/// Same requests take turns until their transactions end, so that each sees all those before it.
pub(super) async fn take_turn(tx: &mut Tx, customer: CustomerId, essence: &[u8]) -> Result<()> {
    sqlx::query("select pg_advisory_xact_lock(hashtextextended($1::text || encode($2, 'hex'), 0))")
        .bind(customer)
        .bind(essence)
        .execute(&mut **tx)
        .await
        .map(drop)
}

/// The customer's earlier actions that asked for the same as `own`. One that is stored with no essence is known
/// by its wording. A firing has its run's id for an essence, and repeats nothing.
macro_rules! earlier_twins {
    () => {
        "with own as (
             select a.customer_id, a.essence, a.repeat_of, a.created_at, r.tool, r.fingerprint
             from actions a join runs r on r.id = a.run_id where a.id = $1 and a.essence <> uuid_send(r.id)
         ), twins as not materialized (
             select a.* from own join actions a using (customer_id, essence) where a.created_at < own.created_at
             union all
             select a.* from own join runs r using (customer_id, tool, fingerprint) join actions a on a.run_id = r.id
             where a.essence is null
         ) "
    };
}

/// The latest action that this one would do again without meaning to: one that was recent or unfinished when this
/// was asked for, and that came after any which this one names. What ended with nothing moved does not count.
pub async fn repeated_by(db: impl Db<'_>, action: ActionId) -> Result<Option<ActionId>> {
    sqlx::query_scalar(concat!(
        earlier_twins!(),
        "select t.id from own, twins t
         where t.created_at > coalesce((select created_at from twins where id = own.repeat_of), '-infinity')
         and case
             when t.state in ('included', 'finalized') then greatest(t.created_at + interval '5 minutes', t.completed_at) > own.created_at
             when t.state in ('dry_run', 'rejected', 'failed_in_block', 'failed', 'cancelled_in_block', 'cancelled', 'expired')
                 then (t.outcome -> 'effects' <> '[]' or t.failure ->> 'error' in ('unexpected_outcome', 'restored'))
                     and greatest(t.created_at + interval '5 minutes', t.state_since) > own.created_at
             else true
         end
         order by t.created_at desc limit 1"
    ))
    .bind(action)
    .fetch_optional(db)
    .await
}

/// Whether the action's `repeat_of` asked for the same as it does.
pub async fn names_its_twin(db: impl Db<'_>, action: ActionId) -> Result<bool> {
    sqlx::query_scalar(concat!(
        earlier_twins!(),
        "select exists (select from own join twins on twins.id = own.repeat_of)"
    ))
    .bind(action)
    .fetch_one(db)
    .await
}
