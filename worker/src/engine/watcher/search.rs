//! Reads a sender's transactions from the blocks in which its nonce moved.

use countersign_providers::node::{ledger::Transaction, pin::NonceAt};
use countersign_rules::{lifecycle::TakenStep, refusal::Refusal};
use countersign_store::actions::steps;
use futures::{StreamExt, TryStreamExt, stream};

use super::round::Round;

/// So that one wallet's long gap does not hold up the others.
const MAX_BLOCKS_PER_ROUND: u64 = 128;

impl Round<'_> {
    /// The wallet's next transaction that `is_sought` and that has settled no step. The search stops before its
    /// block, so it is found again until it is dealt with.
    pub async fn scan(
        &self,
        step: &TakenStep,
        NonceAt { block: head, nonce }: NonceAt,
        is_sought: impl Fn(&Transaction) -> bool,
    ) -> Result<Option<Transaction>, Refusal> {
        let (start, mut search, mut found) = (step.search, step.search, None);
        // Behind what has been searched already, the nonce says nothing.
        if head < start.block {
            return Ok(None);
        }
        let last = head.min(start.block + MAX_BLOCKS_PER_ROUND);
        let mut blocks =
            stream::iter(start.block + 1..=last).map(|number| self.chain.transactions_in(number)).buffered(4);
        'blocks: while search.nonce < nonce
            && let Some(mut transactions) = blocks.try_next().await?
        {
            transactions.retain(|transaction| transaction.from == step.sender);
            for transaction in transactions.iter().filter(|transaction| is_sought(transaction)) {
                if !self.has_settled_a_step(step, transaction).await? {
                    found = Some(transaction.clone());
                    break 'blocks;
                }
            }
            search.pass_block(transactions.iter().map(|transaction| transaction.nonce));
        }
        let search = if found.is_some() { search } else { search.conclude(start, head, nonce) };
        if search != start {
            steps::note_searched(&self.services.pool, step.id, search).await?;
        }
        Ok(found)
    }

    /// One that took the step's nonce while settling another step has still replaced this one.
    async fn has_settled_a_step(&self, step: &TakenStep, transaction: &Transaction) -> Result<bool, Refusal> {
        let displaces = step.state.is_open()
            && step.nonce == Some(transaction.nonce)
            && (step.is_own() || !transaction.makes_or_batches(step.planned.transaction()?.0));
        Ok(!displaces && steps::has_settled_a_step(&self.services.pool, step, transaction.hash).await?)
    }
}
