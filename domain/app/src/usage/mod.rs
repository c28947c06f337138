//! Rate limits. A request is judged in memory, and processes tell each other their counts through Postgres.

mod buckets;

use std::time::Duration;

pub use buckets::{Bucket, Buckets, RateLimits};
use countersign_rules::refusal::{ErrorCode, Refusal};
use countersign_store::events;
use serde::{Deserialize, Serialize};
use tokio::sync::broadcast::error::RecvError;
use uuid::Uuid;

use crate::Services;

const REPORT_EVERY: Duration = Duration::from_millis(100);
/// A count is at most 70 bytes, and a notification under 8,000.
const COUNTS_PER_REPORT: usize = 100;

#[derive(Serialize, Deserialize)]
struct Report {
    from: Uuid,
    counts: Vec<(Bucket, u32)>,
}

#[derive(Clone, Copy, Debug)]
pub struct TooFast {
    pub wait_seconds: u64,
}

impl From<TooFast> for Refusal {
    fn from(TooFast { wait_seconds }: TooFast) -> Self {
        ErrorCode::RateLimited
            .because(format!("Too many requests, so this one was not run. Repeat it in {wait_seconds} s, with the same client_request_id if it had one."))
.or_to_people(format!("Too many requests. Try again in {wait_seconds} s."))
    }
}

impl Services {
    pub fn count(&self, bucket: Bucket) -> Result<(), TooFast> {
        self.buckets.take(bucket).map_err(|wait| TooFast { wait_seconds: wait.as_secs() + 1 })?;
        if self.buckets.is_urgent(bucket) {
            self.urgent_usage.notify_one();
        }
        Ok(())
    }

    /// Runs for ever. A report that is lost only makes the others a little more generous.
    pub async fn share_usage(&self) {
        let process = Uuid::new_v4();
        tokio::join!(self.report_usage(process), self.follow_usage(process));
    }

    async fn report_usage(&self, from: Uuid) {
        loop {
            let _ = tokio::time::timeout(REPORT_EVERY, self.urgent_usage.notified()).await;
            for counts in self.buckets.drain_unreported().chunks(COUNTS_PER_REPORT) {
                let report = serde_json::json!(Report { from, counts: counts.to_vec() }).to_string();
                if let Err(error) = events::announce_usage(&self.pool, &report).await {
                    tracing::warn!(%error, "could not share rate-limit counts");
                    break;
                }
            }
        }
    }

    async fn follow_usage(&self, own: Uuid) {
        let mut reports = self.events.usage_reports();
        loop {
            let report = match reports.recv().await {
                Ok(text) => serde_json::from_str::<Report>(&text).ok(),
                Err(RecvError::Lagged(_)) => None,
                Err(RecvError::Closed) => return,
            };
            for (bucket, count) in
                report.into_iter().filter(|report| report.from != own).flat_map(|report| report.counts)
            {
                self.buckets.charge(bucket, count);
            }
        }
    }
}
