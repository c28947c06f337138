//! Finds the transaction that filled an order of ours. A stranger sends it, so no step of the action has it.

use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use countersign_providers::{Chain, nfts::seaport::Filling};
use countersign_rules::{
    address::Address,
    amount::Amount,
    bounds::Bounds,
    effects::Effects,
    refusal::Refusal,
    report::{Basis, Effect},
    trace::Way,
};
use countersign_store::{
    Json,
    nfts::{
        fills::{self, Fill, Sought},
        time_of,
    },
};

use crate::{Market, reports::Subject};

const REQUESTS_PER_TURN: usize = 18;
/// For this long, today's price stands for the price at the time.
const RECENT: TimeDelta = TimeDelta::hours(1);

impl Market {
    /// Takes one turn at one order. False if none is due. It reads the chain and not the index, which may be off.
    pub async fn follow_a_fill(&self, chain: &Chain) -> Result<bool, Refusal> {
        let Some(sought) = fills::take_due(&self.pool, chain.key()).await? else { return Ok(false) };
        chain.give_way(Duration::from_millis(100)).await;
        // A node says of a block that it lacks that it has no logs.
        if chain.block(sought.search_from).await?.is_none() {
            return Ok(true);
        }
        let (order, top) = (&sought.order.0, sought.search_from);
        let Some(found) = sought.tx_hash else { return self.seek_fill(chain, &sought).await.map(|()| true) };
        match chain.fillings(order, top..=top).await?.iter().any(|filling| filling.tx_hash == found) {
            true => fills::note_final(&self.pool, chain.key(), sought.order_hash).await?,
            // A reorg has put the fill in another block.
            false => self.seek_fill_again(chain, &sought, true).await?,
        }
        Ok(true)
    }

    async fn seek_fill(&self, chain: &Chain, sought: &Sought) -> Result<(), Refusal> {
        let order = &sought.order.0;
        let read = |blocks| chain.fillings(order, blocks);
        let mut found = chain.search_logs(Way::Backward, 0..=sought.search_from, 1, read).await;
        // A fill is nearly always in the newest blocks, and a longer search does not stop when it has found it.
        if !found.as_ref().is_ok_and(|found| !found.items.is_empty()) {
            found = chain.search_logs(Way::Backward, 0..=sought.search_from, REQUESTS_PER_TURN, read).await;
        }
        let mut found = found?;
        if let Some(filling) = found.items.pop() {
            return self.note_fill(chain, sought, filling).await;
        }
        let next = match found.unread {
            Some(unread) => chain.block(*unread.end()).await?,
            None => None,
        };
        match next.filter(|block| block.timestamp >= order.starts_at()) {
            Some(block) => {
                Ok(fills::search_from(&self.pool, chain.key(), sought.order_hash, block.number, true).await?)
            }
            None => self.seek_fill_again(chain, sought, false).await,
        }
    }

    async fn seek_fill_again(&self, chain: &Chain, sought: &Sought, is_urgent: bool) -> Result<(), Refusal> {
        let head = chain.head().await?.number;
        Ok(fills::search_from(&self.pool, chain.key(), sought.order_hash, head, is_urgent).await?)
    }

    async fn note_fill(&self, chain: &Chain, sought: &Sought, filling: Filling) -> Result<(), Refusal> {
        let Filling { tx_hash, block_number, effects } = filling;
        let Some(block) = chain.block(block_number).await? else { return Ok(()) };
        let filled_at = time_of(block.timestamp).min(Utc::now());
        let effects = Json(self.valued_at(chain, sought.order.offerer, &effects, filled_at).await?);
        let (action_id, order_hash) = (sought.action_id, sought.order_hash);
        let fill = Fill {
            action_id,
            chain: chain.key().clone(),
            order_hash,
            tx_hash,
            block_number,
            filled_at,
            effects,
        };
        Ok(fills::note_found(&self.pool, &fill).await?)
    }

    /// Of a fill that is found late, only the stablecoin has a value that is known.
    async fn valued_at(
        &self,
        chain: &Chain,
        wallet: Address,
        effects: &Effects,
        time: DateTime<Utc>,
    ) -> Result<Vec<Effect>, Refusal> {
        let subject = Subject {
            chain,
            wallet,
            effects,
            bounds: &Bounds::default(),
            fee: Amount::ZERO,
            basis: Basis::Actual,
            address_book: &[],
            unborn: None,
        };
        let mut effects = self.report(subject).await?.effects;
        let is_late = Utc::now() - time > RECENT;
        for effect in effects
            .iter_mut()
            .filter(|effect| is_late && effect.token.is_none_or(|token| !chain.info.is_stablecoin(token)))
        {
            effect.usd_value = None;
        }
        Ok(effects)
    }
}
