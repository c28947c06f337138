//! Questions that cost many requests for one mandate: a limit order's quote, and a held order's forecast. They run
//! beside the reviews, a few at a time, and are asked again only when the answer could differ.

use std::{
    collections::{HashMap, HashSet},
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use countersign_app::Caller;
use countersign_capabilities::{Call, mandates::forecast};
use countersign_market::swaps::{Ask, Exact};
use countersign_providers::Chain;
use countersign_rules::{
    amount::{Amount, Bps},
    ids::MandateId,
    mandate::{Event, Mandate, Spot, TradeSide},
    origin::Actor,
    refusal::Refusal,
    scope::Scopes,
    usd::Price,
};
use countersign_store::mandates;
use futures::{StreamExt, channel::mpsc};
use tokio::sync::Notify;

use crate::Worker;

const AT_ONCE: usize = 8;
/// The limit is in the calldata, so an old quote costs no more than a firing that fails.
const QUOTE_LIFETIME: Duration = Duration::from_secs(10);
/// Before a quote is asked for again: after one that met its limit or failed; after two that fell short, if the pools
/// have moved; and if they have not.
const PAUSES: [Duration; 3] = [Duration::from_secs(2), Duration::from_secs(60), Duration::from_secs(600)];
/// For an order whose limit is met, and which something else holds.
const HELD_PAUSE: Duration = Duration::from_secs(30);
const FORECAST_PAUSE: Duration = Duration::from_secs(120);

pub enum Errand {
    Quote { mandate: Box<Mandate>, amount: Amount, least: Amount, spot: Box<Spot> },
    Forecast(Box<Mandate>),
}

struct Quoted {
    at: Instant,
    edition: i32,
    amount: Amount,
    /// `None` if the node failed.
    out: Option<Amount>,
    shortfall: Bps,
    fell_short_before: bool,
    spot: Spot,
}

#[derive(Default)]
struct Memory {
    in_hand: HashSet<MandateId>,
    quotes: HashMap<MandateId, Quoted>,
    forecasts: HashMap<MandateId, Instant>,
}

pub struct Errands<'a> {
    worker: &'a Worker,
    chain: &'a Chain,
    queue: mpsc::UnboundedSender<Errand>,
    memory: Mutex<Memory>,
    /// A quote has met its limit.
    pub news: Notify,
}

impl<'a> Errands<'a> {
    pub fn new(worker: &'a Worker, chain: &'a Chain) -> (Self, mpsc::UnboundedReceiver<Errand>) {
        let (queue, queued) = mpsc::unbounded();
        (Self { worker, chain, queue, memory: Mutex::default(), news: Notify::new() }, queued)
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn forget(&self, id: MandateId) {
        let mut memory = self.memory();
        memory.quotes.remove(&id);
        memory.forecasts.remove(&id);
    }

    /// An amount and what it gets, if that was asked just now and nothing has been fired on it.
    pub fn fresh_quote(&self, mandate: &Mandate) -> Option<(Amount, Amount)> {
        let memory = self.memory();
        let quoted = memory.quotes.get(&mandate.id).filter(|quoted| quoted.at.elapsed() < QUOTE_LIFETIME)?;
        Some((
            quoted.amount,
            quoted.out.filter(|_| quoted.edition == mandate.edition && quoted.shortfall == Bps(0))?,
        ))
    }

    pub fn want_quote(&self, mandate: &Mandate, amount: Amount, least: Amount, spot: &Spot) {
        let mut memory = self.memory();
        let is_worth_asking = memory.quotes.get(&mandate.id).is_none_or(|last| {
            let pause = match last.shortfall {
                Bps(0) if mandate.obstacle.is_some() => HELD_PAUSE,
                Bps(0) => PAUSES[0],
                // One wrong answer from a node must not silence an order for minutes.
                _ if !last.fell_short_before => PAUSES[0],
                _ if last.spot != *spot => PAUSES[1],
                _ => PAUSES[2],
            };
            let side = mandate.terms.order().map_or(TradeSide::Sell, |order| order.side);
            last.edition != mandate.edition
                || last.at.elapsed() > self.worker.settings.pause(pause)
                || (last.shortfall > Bps(0) && has_improved(side, &last.spot, spot, last.shortfall))
        });
        if is_worth_asking && memory.in_hand.insert(mandate.id) {
            let _ = self.queue.unbounded_send(Errand::Quote {
                mandate: mandate.clone().into(),
                amount,
                least,
                spot: spot.clone().into(),
            });
        }
    }

    /// What held it when it was made may have passed: a pool has deepened, or a recipient has become trusted.
    pub fn want_forecast(&self, mandate: &Mandate) {
        let mut memory = self.memory();
        let last = *memory.forecasts.entry(mandate.id).or_insert_with(Instant::now);
        if last.elapsed() > self.worker.settings.pause(FORECAST_PAUSE) && memory.in_hand.insert(mandate.id) {
            memory.forecasts.insert(mandate.id, Instant::now());
            let _ = self.queue.unbounded_send(Errand::Forecast(mandate.clone().into()));
        }
    }

    pub async fn run(&self, queued: mpsc::UnboundedReceiver<Errand>) {
        queued.for_each_concurrent(AT_ONCE, |errand| self.run_one(errand)).await;
    }

    async fn run_one(&self, errand: Errand) {
        let id = match errand {
            Errand::Quote { mandate, amount, least, spot } => {
                // A provider's failure has been logged. Any other refusal means that no route gives anything.
                let out = self
                    .quote(&mandate, amount)
                    .await
                    .map_or_else(|refusal| (!refusal.error.is_transient()).then_some(Amount::ZERO), Some);
                let shortfall = out
                    .filter(|out| *out <= least)
                    .map_or(Bps(0), |out| out.shortfall_from(least).max(Bps(1)));
                let fell_short_before =
                    self.memory().quotes.get(&mandate.id).is_some_and(|last| last.shortfall > Bps(0));
                let quoted = Quoted {
                    fell_short_before,
                    at: Instant::now(),
                    edition: mandate.edition,
                    amount,
                    out,
                    shortfall,
                    spot: *spot,
                };
                self.memory().quotes.insert(mandate.id, quoted);
                if out > Some(least) {
                    self.news.notify_one();
                }
                mandate.id
            }
            Errand::Forecast(mandate) => {
                let _ = Box::pin(self.foresee(&mandate)).await;
                mandate.id
            }
        };
        self.memory().in_hand.remove(&id);
    }

    async fn quote(&self, mandate: &Mandate, amount: Amount) -> Result<Amount, Refusal> {
        let (services, chain, wallet) = (&self.worker.services, self.chain, mandate.wallet);
        let order = mandate.terms.order().ok_or_else(|| Refusal::internal("only an order is quoted"))?;
        let ask = Ask {
            chain,
            wallet,
            pay: &order.pay,
            receive: &order.receive,
            exact: Exact::Input,
            amount,
            spender: None,
        };
        Ok(services.read_wallet(chain, wallet, Box::pin(services.market.route(ask))).await?.amount_out)
    }

    async fn foresee(&self, mandate: &Mandate) -> Result<(), Refusal> {
        let services = &self.worker.services;
        let caller = Caller::load(
            &services.pool,
            mandate.customer_id,
            mandate.acting_connection_id,
            Scopes::default(),
        )
        .await?;
        let call = Call::new(services, &caller, Some(&mandate.chain), Some(mandate.wallet))?;
        let forecast = services
            .read_wallet(self.chain, mandate.wallet, Box::pin(forecast(&call, &mandate.terms)))
            .await?;
        let mut tx = services.pool.begin().await?;
        let event = Event::Foreseen { edition: mandate.edition, forecast };
        mandates::change(&mut tx, mandate.customer_id, mandate.id, event, Actor::Worker).await?;
        Ok(tx.commit().await?)
    }
}

/// Whether the price, or that of the best pool, has come most of the way that a quote was short by.
fn has_improved(side: TradeSide, then: &Spot, now: &Spot, shortfall: Bps) -> bool {
    let best =
        |spot: &Spot| spot.pools.clone().map(|(low, high)| if side == TradeSide::Buy { low } else { high });
    let needed = Bps((shortfall.0 * 3 / 4).max(1));
    let is_better = |then: Option<Price>, now: Option<Price>| {
        then.zip(now).is_some_and(|(then, now)| {
            if side == TradeSide::Buy { now <= then.less(needed) } else { now >= then.plus(needed) }
        })
    };
    is_better(then.price.clone(), now.price.clone()) || is_better(best(then), best(now))
}
