//! A model of the tables, with their revision guard and their constraints.

use std::rc::Rc;

use chrono::{DateTime, TimeDelta, Utc};
use countersign_rules::{
    action_state::{ActionState, StepState},
    address::Hash,
    bounds::Bounds,
    custody::Custody,
    ids::{MandateId, QuoteId},
    lifecycle::{Changes, CrossingState, LastMined, Line, OwnOrder, Snapshot, TakenStep},
    mandate::{FiredAction, Mandate},
    nft::OrderState,
    usd::Usd,
};
use strum::VariantArray;

use crate::{
    chain::{Network, Wallet},
    world::Number,
};

pub const ONE_STEP_PER_TRANSACTION: &str = "one_step_per_transaction";

#[derive(Clone, Default)]
pub struct Store {
    pub rows: Vec<Row>,
    /// Their firings' actions are as they were at the last write. [`Store::mandate`] reads those afresh.
    pub mandates: Vec<Mandate>,
    /// By network and wallet, from a restore.
    pub least_nonces: [[u64; Wallet::VARIANTS.len()]; 2],
    /// How many times an action or a step has changed its state, or been quoted.
    pub progress: usize,
}

#[derive(Clone)]
pub struct Row {
    pub number: Number,
    pub snapshot: Rc<Snapshot>,
    pub quotes: Vec<StoredQuote>,
    pub settled_at: Option<DateTime<Utc>>,
}

#[derive(Clone)]
pub struct StoredQuote {
    pub id: QuoteId,
    pub step: i32,
    pub bounds: Rc<Bounds>,
}

pub fn is_final(state: ActionState) -> bool {
    use ActionState::*;
    matches!(state, Finalized | DryRun | Rejected | Failed | Cancelled | Expired)
}

pub fn network_of(step: &TakenStep) -> Network {
    Network::of(&step.planned.chain)
}

fn has_run(step: &TakenStep) -> bool {
    matches!(step.state, StepState::Confirmed | StepState::Reverted)
}

pub fn fired_action(snapshot: &Snapshot) -> FiredAction {
    let action = &snapshot.action;
    FiredAction {
        id: action.id,
        state: action.state,
        state_since: action.state_since,
        created_at: action.created_at,
        failure: action.failure.clone(),
        has_paid: snapshot.mined().next().is_some(),
        has_begun: action.steps_done > 0,
        locator: action.locator.clone(),
        known_cost: None,
    }
}

impl Row {
    /// No worker has anything more to do for it.
    pub fn is_at_rest(&self) -> bool {
        let Snapshot { action, steps, crossing, orders, .. } = &*self.snapshot;
        is_final(action.state)
            && steps.iter().all(|step| !step.state.is_open() && (step.finalized || step.block_hash.is_none()))
            && crossing.as_ref().is_none_or(|crossing| crossing.is_settled)
            && orders.iter().all(|order| order.is_final)
    }

    pub fn quote(&self, id: QuoteId) -> Option<&StoredQuote> {
        self.quotes.iter().find(|quote| quote.id == id)
    }
}

impl Store {
    /// `None` for an action that is newer than the backup which was restored.
    pub fn row(&self, number: Number) -> Option<&Row> {
        self.rows.iter().find(|row| row.number == number)
    }

    pub fn row_mut(&mut self, number: Number) -> &mut Row {
        self.rows.iter_mut().find(|row| row.number == number).expect("it has just been read")
    }

    pub fn mandate(&self, id: MandateId) -> Option<Mandate> {
        let mut mandate = self.mandates.iter().find(|mandate| mandate.id == id)?.clone();
        for action in mandate.open.iter_mut().filter_map(|firing| firing.action.as_mut()) {
            *action =
                fired_action(&self.rows.iter().find(|row| row.snapshot.action.id == action.id)?.snapshot);
        }
        Some(mandate)
    }

    pub fn set_clock(&mut self, now: DateTime<Utc>) {
        self.rows.iter_mut().for_each(|row| Rc::make_mut(&mut row.snapshot).now = now);
    }

    pub fn steps(&self) -> impl Iterator<Item = &TakenStep> {
        self.rows.iter().flat_map(|row| &row.snapshot.steps)
    }

    pub fn steps_of(&self, network: Network, wallet: Wallet) -> impl Iterator<Item = &TakenStep> {
        self.steps().filter(move |step| Wallet::at(step.sender) == wallet && network_of(step) == network)
    }

    /// By their nonces.
    pub fn unfinalized(&self, network: Network, wallet: Wallet) -> Vec<TakenStep> {
        let is_unfinalized =
            |step: &&TakenStep| step.state.is_open() || (step.block_hash.is_some() && !step.finalized);
        let mut steps = Vec::from_iter(self.steps_of(network, wallet).filter(is_unfinalized).cloned());
        steps.sort_by_key(|step| step.nonce.unwrap_or(u64::MAX));
        steps
    }

    pub fn line(&self, network: Network, wallet: Wallet) -> Line {
        let mut line =
            Line { next_nonce: self.least_nonces[network as usize][wallet as usize], open: Vec::new() };
        for step in self.steps_of(network, wallet) {
            line.next_nonce =
                line.next_nonce.max(step.nonce.filter(|_| step.is_own()).map_or(0, |nonce| nonce + 1));
            line.open.extend(step.state.is_open().then(|| step.clone()));
        }
        line.open.sort_by_key(|step| step.nonce.unwrap_or(u64::MAX));
        line
    }

    pub fn last_mined(&self, network: Network, wallet: Wallet) -> LastMined {
        let is_its =
            |step: &&TakenStep| Wallet::at(step.wallet) == wallet.owner() && network_of(step) == network;
        let last = self.steps().filter(is_its).max_by_key(|step| step.block_number);
        let block_number = last.and_then(|step| step.block_number).unwrap_or_default();
        let crossings = self.rows.iter().filter_map(|row| row.snapshot.crossing.as_ref());
        let fills =
            crossings.filter(|crossing| network == Network::Away && crossing.state == CrossingState::Filled);
        LastMined {
            oldest_readable: fills.filter_map(|fill| fill.seen_block).fold(block_number, u64::max),
            block_number,
            unfinalized_hash: last.filter(|step| !step.finalized).and_then(|step| step.block_hash),
        }
    }

    pub fn has_settled_a_step(&self, hash: Hash) -> bool {
        self.steps()
            .any(|step| (has_run(step) && step.tx_hash == Some(hash)) || step.repeat_hashes.contains(&hash))
            || self.has_attempt(hash)
    }

    pub fn has_attempt(&self, hash: Hash) -> bool {
        self.steps().flat_map(|step| &step.attempts).any(|attempt| attempt.hash == hash)
    }

    /// Open reservations of any age, and what was settled in the last 24 hours.
    pub fn used_besides(&self, number: Option<Number>) -> Usd {
        let counts = |row: &&Row| {
            Some(row.number) != number
                && row.settled_at.is_none_or(|at| row.snapshot.now - at < TimeDelta::days(1))
        };
        self.rows
            .iter()
            .filter(counts)
            .filter_map(|row| Some(row.snapshot.reservation.as_ref()?.counted))
            .sum()
    }

    /// The name of what the database would refuse these changes for.
    pub fn violation(&self, number: Number, changes: &Changes) -> Option<&'static str> {
        let (before, after, action) = (&changes.before, &changes.after, &changes.after.action);
        let is_live = |step: &TakenStep| step.state != StepState::Returned;
        let pending = || after.claims.iter().filter(|claim| claim.refusal.is_none());
        let has_failed = action.state.status().is_over()
            && !matches!(action.state, ActionState::Included | ActionState::Finalized | ActionState::DryRun);
        let is_shown = action.locator.is_some() && action.intent.is_some() && action.quote_id.is_some();
        let mut rules = vec![
            ("the revision guard", self.row(number)?.snapshot.action.revision != before.action.revision),
            ("a change counts as a revision", action.revision <= before.action.revision),
            ("a link has an expiry", action.locator.is_some() != action.link_expires_at.is_some()),
            ("a link has a quote", action.state == ActionState::AwaitingWallet && !is_shown),
            ("a failure has a reason", has_failed && action.failure.is_none()),
            (
                "only our wallets are countersigned",
                action.custody == Custody::External && action.countersignature.is_some(),
            ),
            (
                "one_execution_per_step",
                pending().count() > 1
                    || pending().any(|claim| {
                        after.steps.iter().any(|step| is_live(step) && step.ordinal == claim.ordinal)
                    }),
            ),
        ];
        for (_, step) in changes.changed_steps() {
            let is_mined = has_run(step) || step.state == StepState::Replaced;
            rules.push((
                "a mined step has a block",
                is_mined != (step.block_hash.is_some() && step.tx_hash.is_some()),
            ));
            rules.push((
                "our steps have a nonce",
                step.is_own() && step.nonce.is_none() && step.state != StepState::Signed,
            ));
            let others = self.steps().filter(|other| other.action_id != action.id).chain(&after.steps);
            for other in others.filter(|other| other.id != step.id) {
                let both = |are: &dyn Fn(&TakenStep) -> bool| are(step) && are(other);
                let shares_sender = other.sender == step.sender && other.planned.chain == step.planned.chain;
                let clash = if other.action_id == action.id && other.ordinal == step.ordinal && both(&is_live)
                {
                    "one_execution_per_step"
                } else if shares_sender
                    && other.nonce == step.nonce
                    && both(&|one| one.is_own() && one.nonce.is_some())
                {
                    "one_step_per_nonce"
                } else if shares_sender && both(&|one| one.holds_wallet) {
                    "one_release_per_wallet"
                } else if other.tx_hash == step.tx_hash && both(&has_run) {
                    ONE_STEP_PER_TRANSACTION
                } else {
                    continue;
                };
                return Some(clash);
            }
        }
        rules.into_iter().find(|(_, is_broken)| *is_broken).map(|(name, _)| name)
    }

    pub fn apply(&mut self, number: Number, changes: Changes) {
        let moved_steps =
            changes.changed_steps().filter(|(was, step)| was.is_none_or(|was| was.state != step.state));
        self.progress += changes.moves.len() + moved_steps.count() + changes.quotes.len();
        let (row, mut after) = (self.row_mut(number), changes.after);
        // The book has the orders, and may know more of them than the snapshot that was read.
        after.orders.clone_from(&row.snapshot.orders);
        if let Some((orders, signatures)) = changes.orders.filter(|_| after.orders.is_empty()) {
            let state = if signatures.is_empty() { OrderState::Unsigned } else { OrderState::Open };
            after.orders.extend(orders.into_iter().map(|order| OwnOrder { order, state, is_final: false }));
        }
        if after.reservation.as_ref().is_some_and(|held| held.is_settled) {
            row.settled_at.get_or_insert(after.now);
        } else {
            row.settled_at = None;
        }
        let quotes = changes.quotes.iter();
        row.quotes.extend(quotes.map(|quote| StoredQuote {
            id: quote.id,
            step: quote.step,
            bounds: quote.plan.bounds().into(),
        }));
        row.snapshot = after.into();
    }
}
