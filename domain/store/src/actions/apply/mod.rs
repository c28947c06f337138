//! Writes what the lifecycle decided, for any number of actions at once.

mod holdings;
mod rare;
mod rows;

use std::collections::BTreeSet;

use countersign_rules::{action_state::ActionState, lifecycle::Changes};

use self::rows::Rows;
use crate::{
    Error, Json, PROGRESS, Result, Tx,
    notices::insert_notices,
    queue::jobs::{self, Job},
};

/// Each of `all` is of another action, which the transaction has locked. It fails unless every one is still at the
/// revision that was read.
pub async fn apply(tx: &mut Tx, all: &[&Changes]) -> Result<()> {
    let all: Vec<&Changes> = all.iter().copied().filter(|changes| !changes.is_empty()).collect();
    if all.is_empty() {
        return Ok(());
    }
    let mut rows = Rows::default();
    all.iter().for_each(|changes| rows.add(changes));
    if usize::try_from(write(tx, rows).await?) != Ok(all.len()) {
        return Err(Error::InvalidArgument("an action has changed since it was read".to_owned()));
    }
    for changes in &all {
        rare::write_claims(tx, changes).await?;
        rare::write_crossing(tx, changes).await?;
    }
    holdings::write(tx, &all).await?;
    jobs::enqueue_all(tx, jobs_for(&all)).await?;
    all.iter().for_each(|changes| log(changes));
    Ok(())
}

/// Gives how many actions it changed.
async fn write(tx: &mut Tx, rows: Rows) -> Result<i64> {
    sqlx::query_scalar(concat!(
        "with changed as (
             update actions a set revision = n.revision, state = n.state, state_since = n.state_since, steps_done = n.steps_done,
                 is_halted = n.is_halted, custody = n.custody, chain = n.chain, sender = n.sender, quote_id = n.quote_id,
                 left_because = n.left_because,
                 intent = coalesce(a.intent, n.intent), countersignature = n.countersignature, failure = n.failure,
                 locator = n.locator, link_expires_at = n.link_expires_at,
                 obstacle = case when n.sets_obstacle then n.obstacle else a.obstacle end,
                 outcome = case when n.sets_outcome then n.outcome else a.outcome end,
                 decided_at = coalesce(a.decided_at, case when n.has_moved then now() end),
                 completed_at = coalesce(a.completed_at, case when n.has_completed then now() end)
             from jsonb_to_recordset($1) n (
                 id uuid, seen_revision integer, revision integer, state text, state_since timestamptz, steps_done integer,
                 is_halted boolean, custody text, chain text, sender text, quote_id uuid, intent jsonb, countersignature jsonb,
                 left_because jsonb, failure jsonb, locator text, link_expires_at timestamptz, sets_obstacle boolean, obstacle jsonb,
                 sets_outcome boolean, outcome jsonb, has_moved boolean, has_completed boolean
             ) where a.id = n.id and a.revision = n.seen_revision returning a.id
         ), quoted as (
             insert into quotes select * from jsonb_populate_recordset(null::quotes, $2)
         ), taken as (
             insert into steps select * from jsonb_populate_recordset(null::steps, $3)
         ), followed as (
             update steps s set state = n.state, state_since = n.state_since, nonce = n.nonce, holds_wallet = n.holds_wallet,
                 delivered_at = n.delivered_at, cancel_requested = n.cancel_requested, parked = n.parked, abandoned = n.abandoned,
                 was_shown_again = n.was_shown_again,
                 reported_hash = n.reported_hash, tx_hash = n.tx_hash, block_number = n.block_number, block_hash = n.block_hash,
                 effects = n.effects, fee = n.fee, refusal = n.refusal, repeat_hashes = n.repeat_hashes, ends_action = n.ends_action,
                 was_orphaned = n.was_orphaned, finalized = n.finalized, is_last_step = n.is_last_step, quote_id = n.quote_id,
                 planned = coalesce(s.planned, n.planned), search_start = coalesce(s.search_start, n.search_start),
                 search = coalesce(n.search, s.search), logs_searched_block = case when n.search is null then s.logs_searched_block end
             from jsonb_populate_recordset(null::steps, $4) n where s.id = n.id
         ), signed as (
             insert into attempts select * from jsonb_populate_recordset(null::attempts, $5)
         ), reserved as (
             insert into reservations select * from jsonb_populate_recordset(null::reservations, $6)
             on conflict (action_id) do update set worst_case = excluded.worst_case, micros = excluded.micros,
                 crossed_micros = excluded.crossed_micros,
                 settled_at = case when excluded.settled_at is not null then coalesce(reservations.settled_at, excluded.settled_at) end
         ), recorded as (
             insert into audit_events (customer_id, action_id, actor, event, detail)
             select * from jsonb_to_recordset($7) n (customer_id uuid, action_id uuid, actor text, event text, detail jsonb)
         ), noticed as (
             ",
        insert_notices!("$8"),
        "
         ), paid as (
             insert into paid_recipients (customer_id, ends, address)
             select * from jsonb_to_recordset($9) n (customer_id uuid, ends text, address text) on conflict do nothing
         )
         select (select count(*) from changed), (select count(pg_notify('countersign', topic)) from unnest($10::text[]) topic)",
    ))
    .bind(Json(rows.actions))
    .bind(Json(rows.quotes))
    .bind(Json(rows.new_steps))
    .bind(Json(rows.changed_steps))
    .bind(Json(rows.attempts))
    .bind(Json(rows.reservations))
    .bind(Json(rows.trail))
    .bind(Json(rows.notices))
    .bind(Json(rows.paid))
    .bind(Vec::from_iter(rows.topics))
    .fetch_one(&mut **tx)
    .await
}

fn jobs_for(all: &[&Changes]) -> Vec<Job> {
    let to_plan = all
        .iter()
        .filter(|changes| changes.wakes_sender && changes.after.action.state == ActionState::Queued);
    let senders: BTreeSet<_> = to_plan.map(|changes| changes.after.action.sender()).collect();
    let clicks = all.iter().flat_map(|changes| {
        let new = changes.after.claims.iter().filter(|claim| changes.before.claim(claim.id).is_none());
        new.map(|claim| Job::Release(changes.after.action.id, claim.id))
    });
    clicks.chain(Job::waking(senders)).collect()
}

fn log(changes: &Changes) {
    let _within = changes.after.action.span().entered();
    for (was, step) in changes.changed_steps() {
        if let (Some(hash), Some(block), None) =
            (step.tx_hash, step.block_number, was.and_then(|was| was.block_number))
        {
            tracing::info!(target: PROGRESS, %hash, block, state = %step.state, "a step has its receipt");
        }
        if let Some(hash) = step.repeat_hashes.get(was.map_or(0, |was| was.repeat_hashes.len())) {
            tracing::error!(%hash, "a wallet sent one payload twice");
        }
    }
    for moved in &changes.moves {
        let error = moved.error.map(tracing::field::display);
        tracing::info!(target: PROGRESS, from = %moved.from, to = %moved.to, error, "the action moves on");
    }
}
