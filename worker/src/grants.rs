//! Notices what becomes of grants on the chain, such as a revocation that was sent from the wallet itself.

use std::time::Duration;

use countersign_providers::Chain;
use countersign_rules::refusal::Refusal;
use countersign_store::accounts::grants;

use crate::{Worker, lead_rounds};

/// No trade waits for it, since each reads its wallet's grants afresh.
const PAUSE: Duration = Duration::from_secs(15);
const READ_AT_ONCE: usize = 1_000;

pub async fn watch_forever(worker: &Worker, chain: &Chain) {
    let round = async || {
        if let Err(refusal) = review(worker, chain).await {
            tracing::warn!(chain = %chain.key(), error = %refusal.error, "a review of grants failed");
        }
    };
    lead_rounds(worker, &format!("grants:{}", chain.key()), PAUSE, round).await;
}

async fn review(worker: &Worker, chain: &Chain) -> Result<(), Refusal> {
    for some in grants::on(&worker.services.pool, chain.key()).await?.chunks(READ_AT_ONCE) {
        worker.services.review_grants(chain, some).await?;
    }
    Ok(())
}
