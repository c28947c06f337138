//! Keeps slow and idle connections from using up the process's files.

use std::{
    collections::HashMap,
    sync::{
        Arc, LazyLock, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tokio::{
    sync::{Notify, Semaphore, SemaphorePermit},
    time::{Instant, sleep_until, timeout},
};

/// Tried in turn: macOS refuses the first.
const WANTED_FILES: [u64; 2] = [65_536, 10_240];
const USUAL_FILES: u64 = 1_024;
/// How soon to look again for a connection to close, while the server is working for all of them.
const FULL_PAUSE: Duration = Duration::from_millis(50);

/// One for the process, since its listeners share the limit on files.
static OPEN: LazyLock<Open> = LazyLock::new(|| {
    // A quarter is left for the database, the nodes and other services.
    let most = raise_file_limit().min(WANTED_FILES[0]) / 4 * 3;
    Open { room: Semaphore::new(most as usize), peers: Mutex::default(), next_id: AtomicU64::new(0) }
});

struct Open {
    room: Semaphore,
    peers: Mutex<HashMap<u64, Arc<Peer>>>,
    next_id: AtomicU64,
}

/// The other end of a connection. Only the time in which the server waits for it counts against it, so a long poll
/// or a quiet stream lasts as long as the server likes.
pub struct Peer {
    awaited_since: Mutex<Option<Instant>>,
    displaced: Notify,
}

/// A connection's place among the open ones.
pub struct Place {
    pub peer: Arc<Peer>,
    id: u64,
    _room: SemaphorePermit<'static>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Gives the limit that is then in force.
fn raise_file_limit() -> u64 {
    let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE) else { return USUAL_FILES };
    let mut higher = WANTED_FILES.into_iter().map(|wanted| wanted.min(hard)).filter(|wanted| *wanted > soft);
    higher.find(|wanted| setrlimit(Resource::RLIMIT_NOFILE, *wanted, hard).is_ok()).unwrap_or(soft)
}

impl Place {
    /// When there is none, the peer that has kept the server waiting longest loses its own.
    pub async fn take() -> Self {
        let room = loop {
            if let Ok(room) = OPEN.room.try_acquire() {
                break room;
            }
            displace_slowest();
            if let Ok(Ok(room)) = timeout(FULL_PAUSE, OPEN.room.acquire()).await {
                break room;
            }
        };
        let peer =
            Arc::new(Peer { awaited_since: Mutex::new(Some(Instant::now())), displaced: Notify::new() });
        let id = OPEN.next_id.fetch_add(1, Ordering::Relaxed);
        lock(&OPEN.peers).insert(id, peer.clone());
        Self { peer, id, _room: room }
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        lock(&OPEN.peers).remove(&self.id);
    }
}

fn displace_slowest() {
    let peers = lock(&OPEN.peers);
    let awaited = peers.values().filter_map(|peer| Some((peer.awaited_since()?, peer)));
    // A peer that has only just connected or been answered is not slow: its bytes are on their way.
    if let Some((since, slowest)) = awaited.min_by_key(|(since, _)| *since)
        && since.elapsed() >= FULL_PAUSE
    {
        slowest.displaced.notify_one();
    }
}

impl Peer {
    pub fn awaited_since(&self) -> Option<Instant> {
        *lock(&self.awaited_since)
    }

    /// It is the peer's turn to send or to read.
    pub fn await_from(&self, since: Instant) {
        *lock(&self.awaited_since) = Some(since);
    }

    /// It is the server's turn.
    pub fn stop_awaiting(&self) {
        *lock(&self.awaited_since) = None;
    }

    /// Returns when its connection should be closed.
    pub async fn until_given_up(&self, patience: Duration) {
        let too_slow = async {
            while self.awaited_since().is_none_or(|since| since.elapsed() < patience) {
                sleep_until(self.awaited_since().unwrap_or_else(Instant::now) + patience).await;
            }
        };
        tokio::select! {
            () = too_slow => {}
            () = self.displaced.notified() => {}
        }
    }
}
