//! Finds what became of the open steps. Unlike the real watcher it does not wait for a reorg to be undone first, and
//! tells of a lost nonce before that is final: the lifecycle must need neither favour.

use std::rc::Rc;

use countersign_rules::{
    action_state::StepState,
    address::Hash,
    effects::Effects,
    lifecycle::{Event, Mined, Sent, Snapshot, TakenStep},
};

use super::{Job, Observed};
use crate::{
    chain::{Kind, Network, Op, Receipt, Transaction, Wallet, amount},
    faults::Fault,
    store::network_of,
    world::{Number, World},
};

/// One look at a chain.
struct Round {
    network: Network,
    height: u64,
    finalized: u64,
    /// Those that it has given to a step.
    taken: Vec<Hash>,
}

pub(super) fn effects_of(receipt: &Receipt) -> Effects {
    let transaction = &receipt.transaction;
    receipt
        .paid_out
        .map(|paid_out| transaction.op.effects(transaction.holder(), paid_out))
        .unwrap_or_default()
}

/// How the wallet's transaction carries out the step's payload, if it does.
fn recognise(step: &TakenStep, transaction: &Transaction) -> Option<Sent> {
    let op = Op::of_step(step);
    if transaction.wallet != Wallet::at(step.sender) || transaction.nonce < Some(step.search_start.nonce) {
        None
    } else if transaction.op == op {
        Some(Sent::AsPlanned)
    } else {
        (op.approval().is_some() && transaction.op.kind == op.kind).then_some(Sent::EditedApproval)
    }
}

impl Round {
    fn mined(&mut self, step: &TakenStep, receipt: &Receipt, sent: Sent) -> Event<'static> {
        let (transaction, has_run) = (&receipt.transaction, !sent.takes_its_place());
        self.taken.extend(has_run.then_some(transaction.hash));
        let effects = if has_run { effects_of(receipt) } else { Effects::default() };
        let has_deposited = has_run && receipt.succeeded() && transaction.op.kind == Kind::Deposit;
        Event::Mined(Box::new(Mined {
            step: step.id,
            hash: transaction.hash,
            block_number: receipt.block,
            block_hash: receipt.block_hash,
            is_final: receipt.block <= self.finalized,
            nonce: transaction.nonce.filter(|_| has_run && !step.is_own()),
            sent,
            succeeded: receipt.succeeded(),
            ran_out_of_gas: has_run && receipt.ran_out_of_gas,
            keeps_bounds: step.planned.is_kept_by(&effects),
            effects,
            fee: amount(if sent == Sent::Replacement { 0 } else { receipt.fee }),
            deposit: has_deposited.then_some(serde_json::Value::Null),
            outcome: None,
            counts_towards_cost: step.is_own(),
            cost: None,
        }))
    }
}

impl World {
    pub fn follow_steps(&mut self) {
        for &network in self.networks() {
            let is_followed = |step: &TakenStep| step.state.is_open() && network_of(step) == network;
            let reads = self.read(|read| read.steps.iter().any(is_followed));
            let Some(height) = reads.first().and_then(|_| self.ask_node(network, 0)) else { continue };
            let finalized = self.chain(network).finalized.min(height);
            let mut round = Round { network, height, finalized, taken: Vec::new() };
            let mut open: Vec<(Number, &Rc<Snapshot>, &TakenStep)> = Vec::new();
            for (action, read) in &reads {
                open.extend(
                    read.steps.iter().filter(|step| is_followed(step)).map(|step| (*action, read, step)),
                );
            }
            open.sort_by_key(|(.., step)| (step.abandoned, step.quote_id.0));
            let mut own = Vec::new();
            for (action, read, step) in open {
                let observed = |event| Observed { action, read: Some(read.clone()), event };
                if step.is_own() {
                    own.extend(self.find_own(&mut round, step).map(observed));
                } else if let Some(event) = self.find_external(&mut round, step) {
                    self.start(Job::Observe(vec![observed(event)]));
                }
            }
            self.start(Job::Observe(own));
        }
    }

    fn is_taken(&self, round: &Round, hash: Hash) -> bool {
        round.taken.contains(&hash) || self.store.has_settled_a_step(hash)
    }

    fn find_own(&mut self, round: &mut Round, step: &TakenStep) -> Option<Event<'static>> {
        let receipt = *self.chain(round.network).receipts_up_to(round.height).find(|receipt| {
            (receipt.transaction.wallet, receipt.transaction.nonce) == (Wallet::at(step.sender), step.nonce)
        })?;
        let Transaction { hash, op, .. } = receipt.transaction;
        let sent = match step.attempts.iter().find(|attempt| attempt.hash == hash) {
            _ if self.strikes(Fault::ReceiptLags, 3) => return None,
            Some(attempt) if attempt.is_cancel => Sent::Cancellation,
            Some(_) => Sent::AsPlanned,
            None if op == Op::of_step(step) && !self.is_taken(round, hash) => Sent::AsPlanned,
            None => Sent::Replacement,
        };
        Some(round.mined(step, &receipt, sent))
    }

    fn find_external(&self, round: &mut Round, step: &TakenStep) -> Option<Event<'static>> {
        if step.planned.orders().is_some() {
            return Some(Event::OrdersReviewed);
        }
        let (chain, op, wallet) = (self.chain(round.network), Op::of_step(step), Wallet::at(step.sender));
        let mut receipts =
            chain.receipts_up_to(round.height).filter(|receipt| receipt.transaction.wallet == wallet);
        let found = receipts.find_map(|receipt| {
            let (transaction, is_free) =
                (&receipt.transaction, || !self.is_taken(round, receipt.transaction.hash));
            let sent = match recognise(step, transaction) {
                Some(sent) if is_free() => sent,
                // The coin leaves no logs by which to find it.
                _ if transaction.nonce.is_none() => {
                    let has_logs = receipt.succeeded()
                        && !matches!(op.kind, Kind::PayFriend | Kind::PayStranger | Kind::CallContract);
                    (transaction.op == op && has_logs && is_free()).then_some(Sent::Wrapped)?
                }
                _ if transaction.nonce != step.nonce || transaction.op == op => return None,
                _ if transaction.op == Op::NOTHING => Sent::Cancellation,
                _ => Sent::Replacement,
            };
            Some((receipt, sent))
        });
        if let Some((receipt, sent)) = found {
            let is_in_doubt =
                sent == Sent::Wrapped && !step.planned.bounds.are_fulfilled_by(&effects_of(receipt));
            return (!is_in_doubt).then(|| round.mined(step, receipt, sent));
        }
        let hinted = chain
            .pool
            .iter()
            .find(|pooled| step.tx_hash.is_none() && step.reported_hash == Some(pooled.hash));
        if let Some(pooled) =
            hinted.filter(|pooled| recognise(step, pooled).is_some() && !self.is_taken(round, pooled.hash))
        {
            return Some(Event::Pending { step: step.id, hash: pooled.hash, nonce: pooled.nonce? });
        }
        let is_past = op.deadline.is_some_and(|deadline| chain.block(round.finalized).time > deadline);
        (is_past && step.state == StepState::Unresolved).then_some(Event::Lapsed { step: step.id })
    }
}
