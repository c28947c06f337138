//! Follows each bridge deposit to a final fill on the other chain, or to its refund.

use std::time::Duration;

use chrono::Utc;
use countersign_providers::{Chain, node::ledger::Block, services::across::Deposit};
use countersign_rules::{
    address::Hash,
    asset::Asset,
    ids::ActionId,
    lifecycle::{BridgeNews, CrossingProgress, CrossingState, Event},
    plan::Crossing,
    refusal::Refusal,
    trace::Way,
};
use countersign_store::actions::{self, crossings, snapshots};
use futures::future::join_all;

use crate::{Worker, age};

const PAUSE: Duration = Duration::from_millis(500);
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
/// After this, what a worker took and never put back is taken by another.
const LEASE: Duration = Duration::from_secs(5);
/// For one crossing at one look.
const MOST_LOG_REQUESTS: usize = 12;
/// How far back the transaction of a fill is sought, the nearest blocks first.
const FILL_LOOK_BACKS: [u64; 2] = [30, 1_000];

struct Look<'a> {
    worker: &'a Worker,
    action: ActionId,
    row: &'a CrossingProgress,
    is_deposit_final: bool,
    deposit: Deposit,
    crossing: &'a Crossing,
    origin: &'a Chain,
    destination: &'a Chain,
}

pub async fn follow_forever(worker: &Worker) {
    loop {
        let due = crossings::take_due(&worker.services.pool, LEASE)
            .await
            .map_err(Refusal::from)
            .unwrap_or_default();
        // A failure has been logged, and concludes nothing.
        let pauses = join_all(due.into_iter().map(|action| follow(worker, action))).await;
        tokio::time::sleep(pauses.into_iter().flatten().fold(PAUSE, Duration::min)).await;
    }
}

/// Gives the time until it is worth another look.
async fn follow(worker: &Worker, action: ActionId) -> Result<Duration, Refusal> {
    let (chains, snapshot) =
        (&worker.services.market.chains, snapshots::get(&worker.services.keyed_pool, action).await?);
    let Some((row, step)) =
        snapshot.crossing.as_ref().and_then(|row| Some((row, snapshot.step(row.step_id)?)))
    else {
        return Ok(PAUSE);
    };
    let look = Look {
        worker,
        action,
        row,
        is_deposit_final: step.finalized,
        deposit: serde_json::from_value(row.deposit.clone()).map_err(Refusal::internal)?,
        crossing: step
            .planned
            .crossing()
            .ok_or_else(|| Refusal::internal("a crossing's step is no deposit"))?,
        origin: chains.get(&row.origin)?,
        destination: chains.get(&row.destination)?,
    };
    let mut is_behind = false;
    match row.state {
        CrossingState::Deposited => look.destination.unless_down(Box::pin(look.for_fill())).await?,
        CrossingState::Filled => look.destination.unless_down(Box::pin(look.for_finality())).await?,
        CrossingState::RefundDue | CrossingState::Refunded => {
            is_behind = look.origin.unless_down(Box::pin(look.for_refund())).await?
        }
    }
    // Most fills take seconds, and the longer one has taken the less it is expected.
    let pause = (age(row.created_at, Utc::now()) / 20).clamp(SHORTEST_PAUSE, Duration::from_secs(30));
    crossings::put_off(&worker.services.pool, action, if is_behind { Duration::ZERO } else { pause }).await?;
    // Only the wait for a fill keeps a customer waiting.
    Ok(if row.state == CrossingState::Deposited { pause } else { PAUSE })
}

impl Look<'_> {
    fn event(&self, news: BridgeNews) -> Event<'static> {
        Event::Bridged { deposited_at: self.row.created_at, was: self.row.state, news }
    }

    async fn tell(&self, news: BridgeNews) -> Result<(), Refusal> {
        self.worker.tell(self.action, self.event(news)).await
    }

    /// The destination's final block, and the newest whose state can be read. If that lags, it is final itself.
    async fn heads(&self) -> Result<(Option<Block>, Block), Refusal> {
        let (finalized, head) =
            futures::try_join!(self.destination.finalized_head(), self.destination.readable_head())?;
        Ok((finalized.map(|block| if block.number <= head.number { block } else { head }), head))
    }

    /// Only for show, so a fill that is further back goes without.
    async fn fill_up_to(&self, last: u64) -> Option<Hash> {
        let read =
            |blocks| async { Ok(Vec::from_iter(self.destination.fill_in(blocks, &self.deposit).await?)) };
        for look_back in FILL_LOOK_BACKS {
            let blocks = last.saturating_sub(look_back)..=last;
            let found =
                self.destination.search_logs(Way::Backward, blocks, MOST_LOG_REQUESTS, read).await.ok()?;
            if let Some(hash) = found.items.first() {
                return Some(*hash);
            }
        }
        None
    }

    async fn for_fill(&self) -> Result<(), Refusal> {
        let (finalized, head) = self.heads().await?;
        if self.destination.is_filled(&self.deposit, head.number).await? {
            return self.note_filled(head).await;
        }
        let is_too_late =
            finalized.is_some_and(|block| block.timestamp > self.deposit.transfer.fill_deadline.into());
        if !(is_too_late && self.is_deposit_final) {
            return Ok(());
        }
        self.tell(BridgeNews::Unfilled { origin_name: self.origin.info.name.clone() }).await
    }

    async fn note_filled(&self, head: Block) -> Result<(), Refusal> {
        let (asset, transfer) = (self.crossing.asset, &self.deposit.transfer);
        let (effect, tx_hash) = futures::join!(
            self.worker.services.market.arrival(
                self.destination,
                transfer.wallet,
                asset,
                transfer.output,
                None
            ),
            self.fill_up_to(head.number)
        );
        let (effect, link_lifetime) = (effect?, self.worker.settings.timing.link_lifetime);
        self.tell(BridgeNews::Filled { block: (head.number, head.hash), tx_hash, effect, link_lifetime })
            .await
    }

    async fn for_finality(&self) -> Result<(), Refusal> {
        let number = self.row.seen_block.unwrap_or_default();
        let (finalized, head) = self.heads().await?;
        // A node that lacks the block is behind, which proves nothing.
        let Some(Block { hash, .. }) = self.destination.block(number).await? else { return Ok(()) };
        let is_canonical = Some(hash) == self.row.seen_hash;
        if is_canonical && !(self.is_deposit_final && finalized.is_some_and(|block| block.number >= number)) {
            return Ok(());
        }
        // The status once more: a reorg between its first reading and the head's would have gone unseen.
        let is_filled = self.destination.is_filled(&self.deposit, head.number.max(number)).await?;
        if is_filled && !is_canonical {
            return self.note_filled(head).await;
        }
        self.tell(if is_filled { BridgeNews::FillIsFinal } else { BridgeNews::FillIsGone }).await
    }

    /// In final blocks alone. True if there are more to search at once.
    async fn for_refund(&self) -> Result<bool, Refusal> {
        let (transfer, first) = (&self.deposit.transfer, self.row.seen_block.unwrap_or_default() + 1);
        let Some(finalized) = self.origin.finalized_head().await?.filter(|block| block.number >= first)
        else {
            return Ok(false);
        };
        let read = |blocks| self.origin.refunds_in(blocks, transfer);
        let found =
            self.origin.search_logs(Way::Forward, first..=finalized.number, MOST_LOG_REQUESTS, read).await?;
        let last = found.unread.map_or(finalized.number, |unread| unread.start() - 1);
        let mut payments = Vec::new();
        for (block, hash, amount) in found.items {
            // One from before the deadline is another deposit's.
            let block = self
                .origin
                .block(block)
                .await?
                .ok_or_else(|| Refusal::internal("a final block is missing"))?;
            payments.extend((block.timestamp > transfer.fill_deadline.into()).then_some((hash, amount)));
        }
        let refunded = Asset::Erc20 { contract: transfer.input_token };
        let effect = self
            .worker
            .services
            .market
            .arrival(self.origin, transfer.wallet, refunded, transfer.input, None)
            .await?;

        let mut tx = self.worker.services.pool.begin().await?;
        let mut news = BridgeNews::NoRefundUpTo(last);
        for (tx_hash, amount) in payments {
            if crossings::refunded_by(&mut tx, tx_hash, &self.row.deposit)
                .await?
                .saturating_add(transfer.input)
                <= amount
            {
                news = BridgeNews::Refunded {
                    searched_to: last,
                    tx_hash,
                    effect,
                    origin_name: self.origin.info.name.clone(),
                };
                break;
            }
        }
        actions::change(&mut tx, self.action, self.event(news)).await?;
        tx.commit().await?;
        Ok(last < finalized.number)
    }
}
