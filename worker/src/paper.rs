//! Keeps the paper league's prices up with their feeds.

use std::time::Duration;

use countersign_rules::refusal::Refusal;
use countersign_store::paper;

use crate::Worker;

const PAUSE: Duration = Duration::from_secs(2);
/// So that many stocks cost the RPC no more than a few do.
const PAUSE_PER_STOCK: Duration = Duration::from_secs(1);

pub async fn mark_forever(worker: &Worker) {
    crate::lead_rounds(worker, "paper", PAUSE, || mark(worker)).await;
}

async fn mark(worker: &Worker) -> Result<(), Refusal> {
    for stock in paper::stocks_in_play(&worker.services.pool).await? {
        // A failure has been logged, and holds no other stock up.
        let _ = worker.services.mark_paper_stock(&stock).await;
        tokio::time::sleep(worker.settings.pause(PAUSE_PER_STOCK)).await;
    }
    Ok(())
}
