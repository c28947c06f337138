//! The worker: it runs queued jobs, watches and indexes chains, and sweeps up whatever was left unfinished.

mod book;
mod engine;
mod grants;
mod index;
mod jobs;
mod lists;
mod mandates;
mod notices;
mod paper;
mod signing;

use std::{num::NonZeroU16, sync::Arc, time::Duration};

use countersign_capabilities::Toolbox;
use countersign_providers::services::{privy::Privy, telegram::Telegram};
use countersign_rules::lifecycle::Timing;
use countersign_store::leadership::Leaderships;
use futures::future::{join, join_all, join3, join4, join5};
pub use signing::{AuthorizationKey, Keyring, send_once};
use tokio::task::JoinSet;
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use url::Url;

#[derive(Clone)]
pub struct Settings {
    pub keyring: Keyring,
    pub privy: Option<(Privy, AuthorizationKey)>,
    pub telegram: Option<Telegram>,
    pub timing: Timing,
    /// How many of a run's jobs may meet a failing provider before the run fails.
    pub tries: i32,
    /// The most that the indexer asks of each chain in a second. With none, there is no index.
    pub index_requests_per_second: u32,
    /// Without one, metadata on IPFS is not read.
    pub ipfs_gateway: Option<Url>,
    /// Scales the pauses between the rounds of every duty that polls.
    pub pause_percent: NonZeroU16,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            keyring: Keyring::default(),
            privy: None,
            telegram: None,
            timing: Timing::default(),
            index_requests_per_second: 10,
            ipfs_gateway: None,
            pause_percent: const { NonZeroU16::new(100).unwrap() },
            tries: 4,
        }
    }
}

impl Settings {
    fn timing_on(&self, chain: &countersign_providers::Chain) -> Timing {
        self.timing.with_blocks_of(chain.info.block_time())
    }

    fn pause(&self, usual: Duration) -> Duration {
        usual * self.pause_percent.get().into() / 100
    }
}

struct Worker {
    services: Arc<Toolbox>,
    settings: Settings,
    engine: engine::Engine,
    shares: jobs::Shares,
    leaderships: Leaderships,
    stop: CancellationToken,
    /// What a worker that stops waits for.
    in_hand: TaskTracker,
}

/// Runs until `stop`, and lets the jobs in hand finish. Every other duty can be cut off at any point.
pub async fn run(services: Arc<Toolbox>, settings: Settings, stop: CancellationToken) {
    let (engine, shares, in_hand) =
        (engine::Engine::new(&services, &settings), jobs::Shares::default(), TaskTracker::new());
    let leaderships = Leaderships::new(services.pool.clone());
    let worker =
        Arc::new(Worker { services, settings, engine, shares, leaderships, stop: stop.clone(), in_hand });
    let chains = || worker.services.market.chains.iter().filter(|chain| chain.is_configured());
    let watchers = join_all(chains().map(|chain| engine::watcher::lead(&worker, chain)));
    // Tasks of their own, so that decoding a wide range or reviewing many mandates holds up no action.
    let mut apart = JoinSet::new();
    chains().for_each(|chain| drop(apart.spawn(mandates::lead(worker.clone(), chain.clone()))));
    for chain in chains().filter(|_| worker.settings.index_requests_per_second > 0) {
        apart.spawn(index::lead(worker.clone(), chain.clone()));
    }
    let duties = stop.run_until_cancelled(join5(
        join4(
            mandates::snipes::fire_forever(&worker),
            engine::crossings::follow_forever(&worker),
            paper::mark_forever(&worker),
            mandates::mentions::read_forever(&worker),
        ),
        join(watchers, join_all(chains().map(|chain| grants::watch_forever(&worker, chain)))),
        join3(notices::serve(&worker), lists::refresh_forever(&worker), signing::export_forever(&worker)),
        engine::sweeper::sweep_forever(&worker),
        apart.join_all(),
    ));
    tokio::join!(jobs::serve(worker.clone()), duties);
}

/// Does a round, pauses and repeats, on one worker at a time. That only saves requests: every round is safe if two do it.
async fn lead_rounds<Round: Future>(worker: &Worker, duty: &str, pause: Duration, round: impl Fn() -> Round) {
    let mut backoff = Backoff::default();
    loop {
        let leading = async {
            let leadership = worker.leaderships.acquire(duty).await?;
            loop {
                // However long a round takes, the lock is kept only by a process that shows signs of life.
                let mut rest = std::pin::pin!(async {
                    round().await;
                    tokio::time::sleep(worker.settings.pause(pause)).await;
                });
                while tokio::time::timeout(Duration::from_secs(3), &mut rest).await.is_err() {
                    leadership.confirm().await?;
                }
                leadership.confirm().await?;
            }
        };
        let Err(error): countersign_store::Result<std::convert::Infallible> = leading.await;
        tracing::warn!(duty, %error, "a duty lost the database; starting it again");
        backoff.wait().await;
    }
}

fn age(since: chrono::DateTime<chrono::Utc>, now: chrono::DateTime<chrono::Utc>) -> Duration {
    (now - since).to_std().unwrap_or_default()
}

/// Pauses between restarts of a duty: doubling while it keeps failing, and short again once it has run for a while.
#[derive(Default)]
struct Backoff {
    pause: Duration,
    resumed: Option<std::time::Instant>,
}

impl Backoff {
    const SHORTEST: Duration = Duration::from_millis(250);
    const LONGEST: Duration = Duration::from_secs(8);

    async fn wait(&mut self) {
        let has_recovered = self.resumed.is_none_or(|resumed| resumed.elapsed() > Self::LONGEST * 2);
        self.pause = if has_recovered { Self::SHORTEST } else { (self.pause * 2).min(Self::LONGEST) };
        tokio::time::sleep(self.pause).await;
        self.resumed = Some(std::time::Instant::now());
    }
}
