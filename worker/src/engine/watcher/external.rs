//! Finds what a customer's wallet made of a payload, whether or not a browser ever reports back.

use std::ops::RangeInclusive;

use countersign_providers::node::{ledger::Transaction, pin::LAG_BLOCKS, receipt::Receipt};
use countersign_rules::{
    action_state::StepState,
    address::Hash,
    effects::Effects,
    lifecycle::{self, Event, Mined, Sent, TakenStep},
    refusal::Refusal,
    trace::Way,
};
use countersign_store::actions::{
    snapshots,
    steps::{self, InBlock},
};
use futures::{StreamExt, future::OptionFuture, stream};

use super::round::{AT_ONCE, Followed, Round};

/// For one payload in one round. Under a cap of five blocks, that still gains on a chain of ten blocks a second.
const MOST_LOG_REQUESTS: usize = 12;
/// A node that lacks a block says that it has no logs. So blocks are read again until no node can lack them: until
/// they are `LAG_BLOCKS` deep, or this far below the finalized block.
const FINAL_MARGIN: u64 = 16;

/// Whether another sender's transaction has carried a step out.
#[derive(PartialEq, Eq)]
enum Carried {
    Settled,
    Unclear,
    No,
}

/// How the transaction carries out the step's payload, if it does. It cannot be older than the release.
fn recognise(step: &TakenStep, transaction: &Transaction) -> Option<Sent> {
    let (call, _) = step.planned.transaction().ok()?;
    if transaction.from != step.sender || transaction.nonce < step.search_start.nonce {
        None
    } else if transaction.makes_or_batches(call) && has_joined_payments(step, transaction) {
        Some(Sent::AsPlanned)
    } else {
        (!step.is_last_step && transaction.approves_like(call)).then_some(Sent::EditedApproval)
    }
}

fn has_joined_payments(step: &TakenStep, transaction: &Transaction) -> bool {
    step.planned.joined_payments().all(|payment| transaction.may_carry(payment))
}

impl Round<'_> {
    /// A wallet's steps are followed one after another, since a transaction can settle only one.
    pub async fn follow_external(&self, mut open: Vec<Followed<'_>>) {
        // Oldest first, but the abandoned last: a transaction that fits two steps belongs to the one still wanted.
        open.sort_by_key(|step| (step.abandoned, step.quote_id.0));
        let following =
            Vec::from_iter(Followed::by_sender(open).into_iter().map(|steps| self.follow_in_turn(steps)));
        stream::iter(following).buffer_unordered(AT_ONCE).count().await;
    }

    async fn follow_in_turn(&self, steps: Vec<Followed<'_>>) {
        for step in steps {
            let followed = match step.planned.orders() {
                Some(_) => self.follow_orders(step).await,
                None => Box::pin(self.follow_payload(step)).await,
            };
            followed.unwrap_or_else(|refusal| step.log(&refusal));
        }
    }

    /// By what the book's keeper has read.
    async fn follow_orders(&self, step: Followed<'_>) -> Result<(), Refusal> {
        if lifecycle::step(&step.watched.snapshot, Event::OrdersReviewed)
            .is_ok_and(|changes| changes.is_empty())
        {
            return Ok(());
        }
        self.observe(vec![step.had(Event::OrdersReviewed)]).await
    }

    async fn settle_as(
        &self,
        step: Followed<'_>,
        hash: Hash,
        nonce: Option<u64>,
        receipt: &Receipt,
        sent: Sent,
    ) -> Result<(), Refusal> {
        let facts = Mined { nonce, ..self.facts(step, hash, receipt, sent).await? };
        // Afresh, for an earlier step of the action that this round has settled.
        let watched = &snapshots::watched(&self.services.keyed_pool, step.action_id).await?;
        self.settle(vec![(Followed { watched, step: step.step }, facts)]).await;
        Ok(())
    }

    async fn follow_payload(&self, step: Followed<'_>) -> Result<(), Refusal> {
        let mut hints: Vec<Hash> = step.tx_hash.into_iter().chain(step.reported_hash).collect();
        hints.dedup();
        for hash in hints {
            let Some(transaction) = self.chain.transaction(hash).await? else { continue };
            if steps::has_settled_a_step(&self.services.pool, &step, hash).await? {
                continue;
            }
            let Some(sent) = recognise(&step, &transaction) else {
                match self.settle_if_carried(step, &transaction).await? {
                    Carried::Settled => return Ok(()),
                    Carried::Unclear | Carried::No => continue,
                }
            };
            match self.canonical_receipt(hash).await? {
                Some(receipt) => {
                    return self.settle_as(step, hash, Some(transaction.nonce), &receipt, sent).await;
                }
                None if step.tx_hash.is_none() => {
                    let event = Event::Pending { step: step.id, hash, nonce: transaction.nonce };
                    self.observe(vec![step.had(event)]).await?;
                }
                None => {}
            }
        }
        let count = self.chain.nonce_up_to(step.sender, self.head).await?;
        let is_sought = |transaction: &Transaction| {
            recognise(&step, transaction).is_some() || step.nonce == Some(transaction.nonce)
        };
        match self.scan(&step, count, is_sought).await? {
            Some(transaction) => {
                match (recognise(&step, &transaction), self.canonical_receipt(transaction.hash).await?) {
                    (Some(sent), Some(receipt)) => {
                        self.settle_as(step, transaction.hash, Some(transaction.nonce), &receipt, sent).await
                    }
                    (None, Some(receipt)) => match self.displacement(&step, &transaction, &receipt).await? {
                        Some(sent) => self.settle_as(step, transaction.hash, None, &receipt, sent).await,
                        None => Ok(()),
                    },
                    (_, None) => Ok(()),
                }
            }
            None if self.finalized.is_some() => self.search_logs(step, count.nonce).await,
            None => Ok(()),
        }
    }

    /// For a transaction that somebody else sent: a Safe's owner, a bundler or a relayer.
    async fn settle_if_carried(
        &self,
        step: Followed<'_>,
        transaction: &Transaction,
    ) -> Result<Carried, Refusal> {
        let (planned, hash) = (&step.step.planned, transaction.hash);
        let call = planned.transaction()?.0;
        if !(transaction.may_carry(call) && has_joined_payments(&step, transaction)) {
            return Ok(Carried::No);
        }
        let Some(receipt) = self.canonical_receipt(hash).await? else { return Ok(Carried::Unclear) };
        if receipt.block_number <= step.search_start.block {
            return Ok(Carried::No);
        }
        if let Some(own_part) = transaction.part_of(step.wallet, call, &receipt) {
            return self
                .settle_as(step, hash, None, &own_part, Sent::AsPlanned)
                .await
                .map(|()| Carried::Settled);
        }
        if !transaction.wraps(call) || !receipt.succeeded {
            return Ok(Carried::No);
        }
        // Anybody can send the bytes. Unless its logs show just what was approved, the step is neither done nor dead.
        if planned.bounds.are_fulfilled_by(&receipt.effects(step.wallet, planned)?)
            && receipt.has_moved_a_token_of(step.wallet)
        {
            self.settle_as(step, hash, None, &receipt, Sent::Wrapped).await.map(|()| Carried::Settled)
        } else {
            Ok(Carried::Unclear)
        }
    }

    /// A relayed or batched transaction need not come from the wallet, so only logs lead to it.
    async fn search_logs(&self, step: Followed<'_>, nonce: u64) -> Result<(), Refusal> {
        let (planned, pool, searched) = (&step.step.planned, &self.services.pool, step.logs_searched_block());
        let is_contract = step.watched.snapshot.action.is_contract_wallet;
        let read = |blocks: RangeInclusive<u64>| async move {
            let of_account = OptionFuture::from(
                is_contract.then(|| self.chain.transactions_for(step.wallet, blocks.clone())),
            );
            let (own, touching) = futures::join!(
                of_account,
                self.chain.transactions_touching(step.wallet, planned, blocks.clone())
            );
            Ok([own.transpose()?.unwrap_or_default(), touching?].concat())
        };
        let found = self
            .chain
            .search_logs(Way::Forward, searched + 1..=self.head.number, MOST_LOG_REQUESTS, read)
            .await?;
        let last = found.unread.map_or(self.head.number, |unread| unread.start() - 1);
        for hash in found.items {
            let is_taken = steps::has_settled_a_step(pool, &step, hash).await?;
            if is_taken && planned.deadline.is_none() {
                continue;
            }
            // The search stays before it until it is clear.
            let Some(transaction) = self.chain.transaction(hash).await? else { return Ok(()) };
            if is_taken {
                // One transaction settles one step of a wallet. Another that it carries has run, and must never lapse.
                if transaction.may_carry(planned.transaction()?.0) {
                    return Ok(());
                }
                continue;
            }
            if self.settle_if_carried(step, &transaction).await? != Carried::No {
                return Ok(());
            }
        }
        let finalized = self.finalized.map_or(0, |block| block.number);
        let everywhere =
            self.head.number.saturating_sub(LAG_BLOCKS).max(finalized.saturating_sub(FINAL_MARGIN));
        let searched = last.min(everywhere).max(searched);
        steps::note_logs_searched(pool, step.id, searched).await?;
        if self.can_no_longer_happen(&step, nonce, searched).await? {
            self.observe(vec![step.had(Event::Lapsed { step: step.id })]).await
        } else {
            Ok(())
        }
    }

    /// Whether a block past the payload's deadline is final, and both searches have been through it. It need not be the
    /// newest final block, which on a chain that finalises in a second is always ahead of them.
    async fn can_no_longer_happen(
        &self,
        step: &TakenStep,
        nonce: u64,
        logs_read_to: u64,
    ) -> Result<bool, Refusal> {
        let Some((finalized, deadline)) = self.finalized.zip(step.planned.deadline) else {
            return Ok(false);
        };
        if step.state != StepState::Unresolved || finalized.timestamp <= deadline {
            return Ok(false);
        }
        let search = steps::search(&self.services.pool, step.id).await?;
        let certain_to = finalized.number.min(search.block).min(logs_read_to);
        Ok(search.nonce >= nonce
            && self.block(certain_to).await?.is_some_and(|block| block.timestamp > deadline))
    }

    /// Gives whether the search for a second sending has caught up.
    pub async fn look_for_repeats(&self, mined: &InBlock) -> Result<bool, Refusal> {
        let pool = &self.services.pool;
        let watched = snapshots::watched(pool, mined.action_id).await?;
        let Some(step) = watched.snapshot.step(mined.id) else { return Ok(false) };
        let (call, _) = step.planned.transaction()?;
        let count = self.chain.nonce_up_to(step.sender, self.head).await?;
        let is_repeat = |transaction: &Transaction| {
            transaction.nonce >= step.search_start.nonce && transaction.makes_or_batches(call)
        };
        let Some(Transaction { hash, .. }) = self.scan(step, count, is_repeat).await? else {
            return Ok(steps::search(pool, step.id).await?.nonce >= count.nonce);
        };
        if !steps::has_open_twin(pool, step).await?
            && let Some(receipt) = self.canonical_receipt(hash).await?
        {
            let repeat = self.chain.actual_effects(step.wallet, &step.planned, hash, &receipt).await?;
            let effects = Effects::combined(step.wallet, step.effects.iter().chain([&repeat.effects]));
            let fee = step.fee_paid().saturating_add(receipt.fee());
            let outcome = self.outcome(&watched, vec![(step.id, Some((&effects, fee)))]).await?;
            let event =
                Event::Repeated { step: step.id, block_hash: mined.block_hash, hash, effects, fee, outcome };
            self.worker.tell(mined.action_id, event).await?;
        }
        Ok(false)
    }
}
