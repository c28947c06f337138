//! Follows every signed or released step on one chain, to a block and to finality.

mod external;
mod finality;
mod observing;
mod own;
mod pushing;
mod round;
mod search;

use std::{convert::Infallible, sync::Arc, time::Duration};

use countersign_providers::{Chain, node::ledger::Block};
use countersign_rules::{action_state::StepState, refusal::Refusal};
use countersign_store::{
    actions::{chain_heads, snapshots, steps},
    events::Topic,
};
use futures::FutureExt;
use tokio::{sync::watch, time::Instant};

use self::round::{Followed, Lineage, Round};
use crate::{Backoff, Worker, book};

/// The pause after news. It gives a transaction that was just committed time to reach the node before the question
/// about it does. It doubles while nothing happens.
const SHORTEST_PAUSE: Duration = Duration::from_millis(15);
/// While a transaction is expected at any moment.
const BUSY_PAUSE: Duration = Duration::from_millis(200);
/// Enough where blocks are slow.
const LOOKS_PER_BLOCK: u32 = 12;
/// For finality and for payloads that have long been silent.
const SLOW_PAUSE: Duration = Duration::from_secs(2);
/// For what only shows that the watcher is alive.
const SIGN_OF_LIFE: Duration = Duration::from_secs(1);

struct Watcher<'a> {
    worker: &'a Arc<Worker>,
    chain: &'a Arc<Chain>,
    /// Every receipt so far is in this block or before it. While it is canonical, so are they.
    checkpoint: Option<Block>,
    /// After a reorg, some step could not be checked or reopened. It is tried again, and holds up no other.
    has_unchecked_steps: bool,
    finalized: watch::Receiver<Option<Block>>,
    next_slow_round: Instant,
    head_noted_at: Option<Instant>,
    own: own::Memory,
}

/// One worker leads each chain, and keeps its order book. That only saves requests: every change is safe if two do.
pub async fn lead(worker: &Arc<Worker>, chain: &Arc<Chain>) {
    let mut backoff = Backoff::default();
    loop {
        let Err(error) = watch(worker, chain).await;
        tracing::warn!(chain = %chain.key(), %error, "the watcher lost the database; starting it again");
        backoff.wait().await;
    }
}

async fn watch(worker: &Arc<Worker>, chain: &Arc<Chain>) -> countersign_store::Result<Infallible> {
    let leadership = worker.leaderships.acquire(&format!("watch:{}", chain.key())).await?;
    let mut news = worker.services.events.subscribe(Topic::Chain(chain.key()));
    let (tell_finalized, finalized) = watch::channel(None);
    let mut watcher = Watcher {
        worker,
        chain,
        checkpoint: None,
        has_unchecked_steps: false,
        finalized,
        next_slow_round: Instant::now(),
        head_noted_at: None,
        own: own::Memory::default(),
    };
    let (mut pause, mut confirmed_at) = (SHORTEST_PAUSE, Instant::now());
    let watching = async {
        loop {
            if confirmed_at.elapsed() > SIGN_OF_LIFE {
                leadership.confirm().await?;
                confirmed_at = Instant::now();
            }
            // A failed round has been logged, and concludes nothing.
            let longest = watcher.look().boxed().await.unwrap_or(BUSY_PAUSE);
            pause = pause.min(worker.settings.pause(longest)).max(SHORTEST_PAUSE);
            if tokio::time::timeout(pause, news.changed()).await.is_ok() {
                pause = SHORTEST_PAUSE;
                tokio::time::sleep(pause).await;
            } else {
                pause *= 2;
            }
        }
    };
    tokio::select! {
        lost = watching => lost,
        never = finality::follow(worker, chain, tell_finalized) => Ok(never),
        never = book::keep(&worker.services, chain) => Ok(never),
    }
}

impl Watcher<'_> {
    /// Gives the longest to wait before the next round. With nothing to watch, it asks the chain nothing.
    async fn look(&mut self) -> Result<Duration, Refusal> {
        let (worker, chain, pool) = (self.worker, self.chain, &self.worker.services.keyed_pool);
        let is_slow = Instant::now() >= self.next_slow_round;
        let open = snapshots::open_on(pool, chain.key(), is_slow).await?;
        if is_slow {
            self.next_slow_round = Instant::now() + worker.settings.pause(SLOW_PAUSE);
        }
        if open.is_empty() && !(is_slow && steps::any_watched(pool, chain.key()).await?) {
            return Ok(SLOW_PAUSE);
        }
        let (own, external): (Vec<_>, Vec<_>) =
            Followed::open_on(chain, &open).partition(|step| step.is_own());
        // From before the head, so that it is no later.
        let finalized = self.finalized.borrow().filter(|_| is_slow);
        let (head, ()) = futures::join!(chain.head(), self.own.ask_early(chain, &own));
        let head = head?;
        // What happened before this watcher began is not known.
        if self.checkpoint.is_none() || (is_slow && self.has_unchecked_steps) {
            self.has_unchecked_steps =
                !finality::undo_reorg(&Round::new(worker, chain, head, None, None)).await;
        }
        let round = Round::new(worker, chain, head, finalized, self.checkpoint);
        let is_new_head = self.checkpoint != Some(head);
        let (lineage, has_news, ()) = futures::join!(
            round.lineage(),
            self.own.follow(&round, &own, is_new_head || is_slow),
            round.follow_external(external)
        );
        match lineage? {
            // A head from a node that lags must not take it back, or a reorg of the blocks between would go unseen.
            Lineage::Follows if self.checkpoint.is_some_and(|known| known.number > head.number) => {
                return Ok(BUSY_PAUSE);
            }
            Lineage::Follows => {}
            // The node is behind, which proves nothing. If the chain is really shorter, it will grow again.
            Lineage::Behind => return Ok(BUSY_PAUSE),
            Lineage::Forked => {
                self.has_unchecked_steps =
                    !finality::undo_reorg(&Round::new(worker, chain, head, None, None)).await;
            }
        }
        self.checkpoint = Some(head);
        if is_new_head && self.head_noted_at.is_none_or(|at| at.elapsed() > SIGN_OF_LIFE) {
            self.head_noted_at = Some(Instant::now());
            chain_heads::note(pool, chain.key(), head.number).await?;
        }
        let is_busy = Followed::open_on(chain, &open).any(|step| step.state != StepState::Unresolved);
        Ok(match (has_news, is_busy) {
            (true, _) => SHORTEST_PAUSE,
            (_, true) => BUSY_PAUSE.max(chain.info.block_time() / LOOKS_PER_BLOCK),
            _ => SLOW_PAUSE,
        })
    }
}
