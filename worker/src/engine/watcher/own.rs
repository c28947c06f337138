//! Finds what became of the steps that we signed.

use std::collections::{HashMap, HashSet};

use countersign_providers::{Chain, node::receipt::Receipt};
use countersign_rules::{
    address::{Address, Hash},
    ids::StepId,
    lifecycle::{Mined, Sent},
    refusal::Refusal,
};
use countersign_store::actions::steps;
use futures::{StreamExt, future::join_all, stream};
use tokio::task::{Id, JoinSet};

use super::{
    pushing,
    round::{AT_ONCE, Followed, Round},
};
use crate::age;

/// So few steps are asked about at every round, alongside the head. More are asked about again only after a new block.
const ALWAYS_ASKED: usize = 4;

#[derive(Default)]
pub struct Memory {
    /// Each is checked against the round's chain before it counts.
    receipts: HashMap<Hash, Receipt>,
    /// Attempts that had no receipt, and whether that was found in this round.
    missing: HashMap<Hash, bool>,
    /// Their nonce is used, so their transaction is sought in the blocks.
    overtaken: HashSet<StepId>,
    /// In tasks of their own, so that a slow one delays no receipt.
    pushes: JoinSet<Vec<StepId>>,
    pushed: HashMap<Id, Address>,
}

/// What the chain shows of a step.
enum Found {
    Mined(Box<Mined>),
    /// Somebody else has used its nonce, in a block that is not final.
    Displaced,
    /// Its nonce is free after all.
    Unused,
    Nothing,
}

fn hashes<'a>(steps: &'a [Followed<'a>]) -> impl Iterator<Item = Hash> {
    steps.iter().flat_map(|step| &step.step.attempts).map(|attempt| attempt.hash)
}

impl Memory {
    async fn ask(&mut self, chain: &Chain, hashes: Vec<Hash>) {
        let asking = stream::iter(hashes).map(|hash| async move { (hash, chain.receipt(hash).await) });
        for (hash, receipt) in asking.buffer_unordered(AT_ONCE).collect::<Vec<_>>().await {
            match receipt {
                Ok(Some(receipt)) => drop(self.receipts.insert(hash, receipt)),
                Ok(None) => drop(self.missing.insert(hash, true)),
                // It has been logged.
                Err(_) => drop(self.missing.remove(&hash)),
            }
        }
    }

    /// Before the head is known.
    pub async fn ask_early(&mut self, chain: &Chain, open: &[Followed<'_>]) {
        let wanted: HashSet<Hash> = hashes(open).collect();
        self.receipts.retain(|hash, _| wanted.contains(hash));
        self.missing.retain(|hash, is_fresh| (*is_fresh = false, wanted.contains(hash)).1);
        let is_worth_asking = |hash: &Hash| open.len() <= ALWAYS_ASKED || !self.missing.contains_key(hash);
        let unknown = hashes(open).filter(|hash| !self.receipts.contains_key(hash) && is_worth_asking(hash));
        self.ask(chain, unknown.collect()).await;
    }

    /// True if the next round should not wait.
    pub async fn follow(&mut self, round: &Round<'_>, open: &[Followed<'_>], may_have_changed: bool) -> bool {
        // An answer that raced the head may be from just before its block.
        let has_raced = may_have_changed && self.missing.values().any(|is_fresh| *is_fresh);
        let is_stale =
            |hash: &Hash| !self.receipts.contains_key(hash) && self.missing.get(hash) == Some(&false);
        self.ask(round.chain, hashes(open).filter(|hash| may_have_changed && is_stale(hash)).collect()).await;
        if has_raced {
            self.missing.retain(|_, is_fresh| !*is_fresh);
        }
        self.collect_pushes(open);

        let mut senders = Followed::by_sender(open.iter().copied());
        senders.iter_mut().for_each(|line| line.sort_by_key(|step| step.nonce));
        let following = Vec::from_iter(senders.into_iter().map(|line| self.follow_line(round, line)));
        let lines: Vec<_> = stream::iter(following).buffer_unordered(AT_ONCE).collect().await;
        // One that the head has not reached is kept for the next round. The others have counted, or never will.
        self.receipts.retain(|_, receipt| receipt.block_number > round.head.number);
        for unmined in lines {
            self.overtaken.retain(|id| !unmined.iter().any(|(step, is_unused)| step.id == *id && *is_unused));
            self.push(round, unmined.into_iter().map(|(step, _)| step));
        }
        !self.receipts.is_empty()
    }

    fn collect_pushes(&mut self, open: &[Followed<'_>]) {
        while let Some(ended) = self.pushes.try_join_next_with_id() {
            let (task, overtaken) = ended.unwrap_or_else(|panic| (panic.id(), Vec::new()));
            self.pushed.remove(&task);
            self.overtaken.extend(overtaken);
        }
        self.overtaken.retain(|id| open.iter().any(|step| step.id == *id));
    }

    /// Settles a sender's steps in the order of their nonces. Gives those that no block shows, each with whether its
    /// nonce was found to be free.
    async fn follow_line<'a>(&self, round: &Round<'_>, line: Vec<Followed<'a>>) -> Vec<(Followed<'a>, bool)> {
        let found = join_all(line.iter().map(|step| self.find(round, *step))).await;
        let (mut mined, mut unmined, mut has_gap) = (Vec::new(), Vec::new(), false);
        for (step, found) in line.into_iter().zip(found) {
            match found.inspect_err(|refusal| step.log(refusal)) {
                // Receipts can lag one by one. What a wallet holds is worked out in the order of its transactions.
                Ok(Found::Mined(facts)) if unmined.is_empty() && !has_gap => mined.push((step, *facts)),
                Ok(Found::Mined(_) | Found::Displaced) => {}
                Err(_) => has_gap = true,
                Ok(found) => unmined.push((step, matches!(found, Found::Unused))),
            }
        }
        round.settle(mined).await;
        unmined
    }

    async fn find(&self, round: &Round<'_>, step: Followed<'_>) -> Result<Found, Refusal> {
        for attempt in &step.attempts {
            let Some(receipt) = self.receipts.get(&attempt.hash) else { continue };
            if receipt.block_number > round.head.number {
                continue;
            }
            let sent = if attempt.is_cancel { Sent::Cancellation } else { Sent::AsPlanned };
            let (counts, facts) =
                futures::join!(round.counts(receipt), round.facts(step, attempt.hash, receipt, sent));
            if counts? {
                return Ok(Found::Mined(facts?.into()));
            }
        }
        if self.overtaken.contains(&step.id) {
            Box::pin(round.find_user_of_nonce(step)).await
        } else {
            Ok(Found::Nothing)
        }
    }

    fn push<'a>(&mut self, round: &Round<'_>, unmined: impl Iterator<Item = Followed<'a>>) {
        let is_due = |step: &Followed<'_>| {
            step.attempts.first().is_some_and(|latest| {
                let waited = age(latest.created_at, step.watched.snapshot.now);
                (step.cancel_requested && !latest.is_cancel)
                    || round.worker.engine.resends.is_due(latest.hash, waited)
            })
        };
        let is_waiting = |step: &Followed<'_>| {
            !self.overtaken.contains(&step.id)
                && !step.attempts.iter().any(|attempt| self.receipts.contains_key(&attempt.hash))
        };
        let due: Vec<_> = unmined
            .filter(is_waiting)
            .filter(is_due)
            .map(|step| (step.action_id, step.id, step.sender, step.nonce))
            .collect();
        let Some(&(_, _, sender, _)) = due.first() else { return };
        if !self.pushed.values().any(|pushed| *pushed == sender) {
            let due = due
                .into_iter()
                .map(|(action, step, _, nonce)| pushing::Due { action, step, nonce })
                .collect();
            let pushing =
                pushing::push_line(round.worker.clone(), round.chain.clone(), round.head, sender, due);
            self.pushed.insert(self.pushes.spawn(pushing).id(), sender);
        }
    }
}

impl Round<'_> {
    /// A missing receipt proves nothing; only finding another transaction with the nonce does.
    async fn find_user_of_nonce(&self, step: Followed<'_>) -> Result<Found, Refusal> {
        let count = self.chain.nonce_up_to(step.sender, self.head).await?;
        if step.nonce.is_some_and(|own| count.nonce <= own) {
            return Ok(Found::Unused);
        }
        let user = self.scan(&step, count, |transaction| step.nonce == Some(transaction.nonce)).await?;
        let Some(user) = user.filter(|user| step.attempts.iter().all(|attempt| attempt.hash != user.hash))
        else {
            return Ok(Found::Nothing);
        };
        let Some(receipt) = self.canonical_receipt(user.hash).await? else { return Ok(Found::Nothing) };
        let sent = match user.makes(step.planned.transaction()?.0) {
            true if !steps::has_settled_a_step(&self.services.pool, &step, user.hash).await? => {
                Some(Sent::AsPlanned)
            }
            _ => self.displacement(&step, &user, &receipt).await?,
        };
        let Some(sent) = sent else { return Ok(Found::Displaced) };
        Ok(Found::Mined(self.facts(step, user.hash, &receipt, sent).await?.into()))
    }
}
