//! Changes as the rows that one statement writes.

use std::collections::BTreeSet;

use alloy_primitives::hex;
use countersign_rules::{
    action_state::ActionState,
    lifecycle::{Changes, TakenStep},
    lookalike::ends,
    usd::Usd,
};
use serde_json::{Value, json};

use crate::events::Topic;

#[derive(Default)]
pub struct Rows {
    pub actions: Vec<Value>,
    pub quotes: Vec<Value>,
    pub new_steps: Vec<Value>,
    pub changed_steps: Vec<Value>,
    pub attempts: Vec<Value>,
    pub reservations: Vec<Value>,
    pub trail: Vec<Value>,
    pub notices: Vec<Value>,
    pub paid: Vec<Value>,
    /// Who is woken.
    pub topics: BTreeSet<String>,
}

fn micros(usd: Usd) -> i64 {
    usd.0.try_into().unwrap_or(i64::MAX)
}

impl Rows {
    pub fn add(&mut self, changes: &Changes) {
        let (action, now) = (&changes.after.action, changes.after.now);
        let (id, customer) = (action.id.0, action.customer_id.0);
        self.actions.push(action_row(changes));
        self.topics.insert(Topic::Run(action.run_id).with_state(action.state));
        self.quotes.extend(changes.quotes.iter().map(|quote| {
            json!({
                "id": quote.id.0, "action_id": id, "step": quote.step, "plan": quote.plan, "report": quote.report,
                "warnings": quote.warnings, "reasons": quote.reasons, "created_at": now,
            })
        }));
        for (was, step) in changes.changed_steps() {
            let is_new = was.is_none() && changes.before.claim(step.id).is_none();
            if is_new { &mut self.new_steps } else { &mut self.changed_steps }.push(step_row(was, step));
            self.topics.extend(topic_of(was, step).map(|topic| topic.to_string()));
        }
        self.attempts.extend(changes.new_attempts().map(|(step, attempt)| {
            json!({
                "hash": attempt.hash, "step_id": step.id.0, "ordinal": attempt.ordinal,
                "raw": format!("\\x{}", hex::encode(&attempt.raw)), "gas_limit": attempt.gas_limit, "offer": attempt.offer,
                "is_cancel": attempt.is_cancel, "created_at": attempt.created_at,
            })
        }));
        let held = changes
            .after
            .reservation
            .as_ref()
            .filter(|_| changes.after.reservation != changes.before.reservation);
        self.reservations.extend(held.map(|held| {
            json!({
                "action_id": id, "customer_id": customer, "connection_id": action.connection_id.0, "worst_case": held.worst_case,
                "micros": micros(held.counted), "crossed_micros": micros(held.crossed), "settled_at": held.is_settled.then_some(now),
            })
        }));
        self.trail.extend(changes.trail.iter().map(|entry| {
            json!({ "customer_id": customer, "action_id": id, "actor": entry.actor.to_string(), "event": entry.event, "detail": entry.detail })
        }));
        let kinds = changes.moves.iter().filter_map(|moved| moved.from.notice(moved.to));
        self.notices.extend(kinds.map(|kind| kind.for_origin(action.origin)).map(|kind| {
            json!({ "customer_id": customer, "action_id": id, "kind": kind, "is_default": kind.is_default_for_people() })
        }));
        let paid = changes.holdings.paid.iter();
        self.paid.extend(paid.map(|to| json!({ "customer_id": customer, "ends": ends(*to), "address": to })));
    }
}

fn action_row(changes: &Changes) -> Value {
    let (before, action) = (&changes.before.action, &changes.after.action);
    json!({
        "id": action.id.0, "seen_revision": before.revision, "revision": action.revision, "state": action.state,
        "state_since": action.state_since, "steps_done": action.steps_done, "is_halted": action.is_halted,
        "custody": action.custody, "chain": action.chain, "sender": action.sender, "left_because": action.left_because,
        "quote_id": action.quote_id.map(|quote| quote.0),
        "intent": action.intent.as_ref().filter(|_| before.intent.is_none()),
        "countersignature": action.countersignature, "failure": action.failure, "locator": action.locator,
        "link_expires_at": action.link_expires_at,
        "sets_obstacle": changes.obstacle.is_some(), "obstacle": changes.obstacle,
        "sets_outcome": changes.outcome.is_some(), "outcome": changes.outcome,
        "has_moved": !changes.moves.is_empty(),
        "has_completed": changes.moves.iter().any(|moved| moved.to == ActionState::Included),
    })
}

fn step_row(was: Option<&TakenStep>, step: &TakenStep) -> Value {
    let mut row = json!({
        "id": step.id.0, "quote_id": step.quote_id.0, "state": step.state, "state_since": step.state_since, "nonce": step.nonce,
        "holds_wallet": step.holds_wallet, "delivered_at": step.delivered_at, "cancel_requested": step.cancel_requested,
        "parked": step.parked, "abandoned": step.abandoned, "reported_hash": step.reported_hash, "tx_hash": step.tx_hash,
        "block_number": step.block_number, "block_hash": step.block_hash, "effects": step.effects, "fee": step.fee,
        "refusal": step.mishap, "repeat_hashes": step.repeat_hashes, "ends_action": step.ends_action,
        "was_orphaned": step.was_orphaned, "finalized": step.finalized, "is_last_step": step.is_last_step,
        "was_shown_again": step.was_shown_again,
    });
    // Otherwise the watcher's own cursors are newer than the snapshot's.
    if was.is_none_or(|was| was.block_hash.is_some() && step.block_hash.is_none()) {
        row["search"] = json!(step.search);
    }
    if was.is_none() {
        let fixed = [
            ("action_id", json!(step.action_id.0)),
            ("ordinal", json!(step.ordinal)),
            ("chain", json!(step.planned.chain)),
            ("wallet", json!(step.wallet)),
            ("sender", json!(step.sender)),
            ("custody", json!(step.custody)),
            ("planned", json!(step.planned)),
            ("search_start", json!(step.search_start)),
            ("created_at", json!(step.state_since)),
        ];
        fixed.into_iter().for_each(|(column, value)| row[column] = value);
    }
    row
}

fn topic_of<'a>(was: Option<&TakenStep>, step: &'a TakenStep) -> Option<Topic<'a>> {
    let news = |step: &TakenStep| (step.state, step.reported_hash, step.cancel_requested);
    match was {
        _ if step.state.is_open() => {
            (was.map(news) != Some(news(step))).then_some(Topic::Chain(&step.planned.chain))
        }
        Some(was) if was.state.is_open() => Some(Topic::Settled(&step.planned.chain)),
        _ => None,
    }
}
