//! Finds what became of a step that we signed.

use std::time::Duration;

use countersign_rules::refusal::Refusal;
use countersign_store::{
    attempts,
    claims::{self, Watched},
};

use super::{Round, settle::Sent};
use crate::age;

/// For so long after it is signed, a step that is in no block is no cause for asking why.
const NEWNESS: Duration = Duration::from_millis(300);

impl Round<'_> {
    pub async fn follow_own(&self, claim: &Watched) -> Result<(), Refusal> {
        let attempts = attempts::committed(&self.services.pool, claim.id).await?;
        let first = attempts
            .first()
            .filter(|latest| latest.ordinal == 0 && !claim.cancel_requested && !claim.was_orphaned);
        let is_new = first.filter(|first| age(first.created_at, first.now) < NEWNESS);
        // It cannot be in this round's head, and its sender wakes us when the node has it.
        if is_new
            .is_some_and(|first| first.accepted_at.is_none_or(|at| age(at, first.now) < self.began.elapsed()))
        {
            return Ok(());
        }
        for attempt in &attempts {
            if let Some(receipt) = self.canonical_receipt(attempt.hash).await? {
                let sent = if attempt.is_cancel { Sent::Cancellation } else { Sent::AsPlanned };
                return self.settle(claim, attempt.hash, None, &receipt, sent).await;
            }
        }
        if is_new.is_some() {
            return Ok(());
        }
        let count = self.chain.nonce_up_to(claim.wallet, self.head).await?;
        if claim.nonce().is_some_and(|own| count.nonce <= own) {
            return self.push(claim, &attempts).await;
        }
        // The nonce is used. A missing receipt proves nothing; only finding another transaction with it does.
        let Some(user) =
            self.scan(claim, count, |transaction| claim.nonce() == Some(transaction.nonce)).await?
        else {
            return Ok(());
        };
        match self.canonical_receipt(user.hash).await? {
            Some(receipt) if attempts.iter().all(|attempt| attempt.hash != user.hash) => {
                if user.makes(claim.released_step.transaction()?.0)
                    && !claims::has_settled_a_step(&self.services.pool, self.chain.key(), user.hash).await?
                {
                    self.settle(claim, user.hash, None, &receipt, Sent::AsPlanned).await
                } else {
                    self.settle_if_displaced_for_good(claim, &user, &receipt).await
                }
            }
            _ => Ok(()),
        }
    }
}
