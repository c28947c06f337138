//! Hands committed bytes to the node, and knows when to offer them again.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use countersign_providers::Chain;
use countersign_rules::{
    address::Hash,
    lifecycle::{Attempt, Reception},
};
use futures::{StreamExt, stream::FuturesUnordered};
use tokio::time::Instant;

use crate::Settings;

/// A transaction's start on the next. Waiting for each answer would cost a round trip each, and a sequencer that is
/// given a later nonce first keeps it only for a moment, or refuses it, and then it is sent again.
const HEAD_START: Duration = Duration::from_millis(3);
/// For bytes that a node has taken, and might have dropped since.
const AFTER_ACCEPTANCE: Duration = Duration::from_secs(1);
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// Another worker is probably sending bytes that are newer than this.
const NEWNESS: Duration = Duration::from_millis(300);

pub async fn send_in_order(resends: &Resends, chain: &Chain, attempts: &[Attempt]) {
    let mut sending = FuturesUnordered::new();
    for attempt in attempts {
        // Until the node says otherwise, so that the watcher does not send it too.
        resends.note(chain, attempt.hash, Reception::Accepted);
        sending.push(async { resends.note(chain, attempt.hash, chain.broadcast(&attempt.raw).await) });
        let _ = tokio::time::timeout(HEAD_START, sending.by_ref().count()).await;
    }
    sending.count().await;
}

pub struct Resends {
    /// By attempt: when it is next due, and the pause after its last refusal.
    due: Mutex<HashMap<Hash, (Instant, Duration)>>,
    after_acceptance: Duration,
}

impl Resends {
    pub fn new(settings: &Settings) -> Self {
        Self { due: Mutex::default(), after_acceptance: settings.pause(AFTER_ACCEPTANCE) }
    }

    fn all(&self) -> MutexGuard<'_, HashMap<Hash, (Instant, Duration)>> {
        self.due.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_due(&self, attempt: Hash, age: Duration) -> bool {
        self.all().get(&attempt).map_or(age >= NEWNESS, |(due, _)| *due <= Instant::now())
    }

    /// Bytes that a node has taken are not offered again before a block could have had them.
    pub fn note(&self, chain: &Chain, attempt: Hash, reception: Reception) {
        self.note_with(self.after_acceptance.max(chain.info.block_time()), attempt, reception);
    }

    fn note_with(&self, after_acceptance: Duration, attempt: Hash, reception: Reception) {
        let (mut all, now) = (self.all(), Instant::now());
        let last = all.remove(&attempt).map_or(Duration::ZERO, |(_, pause)| pause);
        if all.len() == all.capacity() {
            // What has long been due has been mined or replaced.
            all.retain(|_, (due, _)| *due + LONGEST_PAUSE > now);
        }
        let pause = (last * 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        let is_accepted = reception == Reception::Accepted;
        all.insert(
            attempt,
            if is_accepted { (now + after_acceptance, Duration::ZERO) } else { (now + pause, pause) },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_refusal_doubles_the_pause_and_an_acceptance_ends_that() {
        let (resends, attempt) = (Resends::new(&Settings::default()), Hash(Default::default()));
        let pause_after = |reception| {
            resends.note_with(AFTER_ACCEPTANCE, attempt, reception);
            resends.all()[&attempt].1.as_millis()
        };
        assert_eq!(
            [Reception::Unclear; 8].map(pause_after),
            [100, 200, 400, 800, 1_600, 3_200, 5_000, 5_000]
        );
        assert_eq!([Reception::Accepted, Reception::Unclear].map(pause_after), [0, 100]);
    }
}
