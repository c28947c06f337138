//! Puts a chain's mandates through `mandate::step` whenever a price, a mandate or the time has moved.
//!
//! They are kept in memory, where a look at one costs no request and no statement. Only those that the look would
//! change are locked, read again and decided for good.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use chrono::{DateTime, Utc};
use countersign_capabilities::mandates::firing::request;
use countersign_providers::Chain;
use countersign_rules::{
    amount::Amount,
    asset::{Asset, Token},
    flags::Flags,
    ids::MandateId,
    mandate::{self, Event, Fate, Intent, Mandate, Sight, Surroundings},
    origin::Actor,
    refusal::Refusal,
};
use countersign_store::{
    events::Topic,
    mandates::{self, Place, Situated, Version, place_of},
};
use tokio::sync::watch;

use super::{
    balances::{Balances, Holding},
    errands::Errands,
    firing,
    line::{Line, Stirred},
    prices::{Levels, Wanted},
};
use crate::Worker;

const PAUSE: Duration = Duration::from_secs(1);
/// Mandates in one commit.
const BATCH: usize = 250;
const READ_AT_ONCE: usize = 2_000;
const POSITION_SOLD: &str = "Another order has sold the position that it was for.";

pub struct Review<'a> {
    worker: &'a Worker,
    chain: &'a Chain,
    errands: &'a Errands<'a>,
    wanted: watch::Sender<Wanted>,
    levels: watch::Receiver<Levels>,
    known: HashMap<MandateId, (Version, Mandate)>,
    balances: Balances,
}

/// What one round goes by.
struct Round {
    now: DateTime<Utc>,
    flags: Flags,
    levels: Levels,
    surroundings: HashMap<Place, Surroundings>,
    line: Line,
    /// Those of the round's look before, if it has had one.
    earlier_levels: Option<Levels>,
}

impl Round {
    /// A further look can find nothing new in one that has been stirred, or whose prices are as they were.
    fn has_to_look_at(&self, mandate: &Mandate) -> bool {
        self.earlier_levels.as_ref().is_none_or(|earlier| {
            let has_moved = |token: &&Token| earlier.get(&token.asset) != self.levels.get(&token.asset);
            !self.line.has_had(mandate.id) && mandate.terms.subject().filter(has_moved).is_some()
        })
    }
}

impl<'a> Review<'a> {
    pub fn new(
        worker: &'a Worker,
        chain: &'a Chain,
        errands: &'a Errands<'a>,
        wanted: watch::Sender<Wanted>,
        levels: watch::Receiver<Levels>,
    ) -> Self {
        Self { worker, chain, errands, wanted, levels, known: HashMap::new(), balances: Balances::new(chain) }
    }

    pub async fn run(mut self) {
        let mut news = self.worker.services.events.subscribe(Topic::Mandates(self.chain.key()));
        loop {
            if let Err(refusal) = Box::pin(self.round()).await {
                tracing::warn!(chain = %self.chain.key(), error = %refusal.error, "a review of mandates failed");
            }
            // While prices are followed, they set the pace.
            let pause = if self.wanted.borrow().is_empty() { PAUSE } else { PAUSE * 2 };
            tokio::select! {
                () = news.changed_within(self.worker.settings.pause(pause)) => {}
                _ = self.levels.changed() => {}
                () = self.errands.news.notified() => {}
            }
        }
    }

    async fn round(&mut self) -> Result<(), Refusal> {
        self.reload().await?;
        let (services, pool) = (&self.worker.services, &self.worker.services.pool);
        if self.known.is_empty() {
            self.want_prices(Utc::now());
            return Ok(());
        }
        let places = self.mandates().map(place_of).collect();
        let (surroundings, flags, now) = futures::try_join!(
            async { Ok(mandates::surroundings_of(&services.keyed_pool, places).await?) },
            services.current_flags(),
            async { Ok(countersign_store::now(pool).await?) }
        )?;
        let mut round = Round {
            now,
            flags,
            levels: Levels::default(),
            surroundings,
            line: Line::default(),
            earlier_levels: None,
        };
        self.want_prices(now);
        self.cancel_leftovers(now).await?;
        self.look(&mut round).await;
        while !round.line.is_empty() {
            let batch = round.line.take(BATCH);
            self.commit_each(&batch, &round).await;
            // Thousands of firings take seconds, and a stop whose price comes meanwhile does not wait for them all.
            if !round.line.is_empty() && self.levels.has_changed().unwrap_or(false) {
                self.look(&mut round).await;
            }
        }
        Ok(())
    }

    /// At the newest prices.
    async fn look(&mut self, round: &mut Round) {
        round.levels = self.levels.borrow_and_update().clone();
        self.read_balances(round).await;
        let stirred = self.stirred(round);
        round.line.join(stirred);
        round.earlier_levels = Some(round.levels.clone());
    }

    async fn commit_each(&self, batch: &[Stirred], round: &Round) {
        let today = self.tokens_today(batch).await;
        if self.commit(batch, round, &today).await.is_err() {
            // One bad row stops only itself.
            for one in batch.chunks(1) {
                if let Err(refusal) = self.commit(one, round, &today).await {
                    tracing::warn!(mandate = %one[0].id, error = %refusal.error, "a mandate was left for later");
                }
            }
        }
    }

    fn mandates(&self) -> impl Iterator<Item = &Mandate> {
        self.known.values().map(|(_, mandate)| mandate)
    }

    /// One that changes between the two statements is only read once more.
    async fn reload(&mut self) -> Result<(), Refusal> {
        let services = &self.worker.services;
        let versions: HashMap<_, _> = mandates::versions(&services.pool, self.chain.key())
            .await?
            .into_iter()
            .map(|version| (version.id, version))
            .collect();
        self.known.extract_if(|id, _| !versions.contains_key(id)).for_each(|(id, _)| self.errands.forget(id));
        let is_stale =
            |version: &&Version| self.known.get(&version.id).is_none_or(|(known, _)| known != *version);
        let stale = Vec::from_iter(versions.values().filter(is_stale).map(|version| version.id));
        self.balances.forget_old(self.worker);
        for some in stale.chunks(READ_AT_ONCE) {
            for mandate in mandates::by_ids(&services.keyed_pool, some).await? {
                let earlier = self.known.get(&mandate.id).map(|(_, earlier)| earlier);
                // A firing has begun or ended, so what was read for it no longer holds.
                if earlier.is_none_or(|earlier| earlier.open != mandate.open) {
                    self.balances.forget(&mandate);
                    self.errands.forget(mandate.id);
                }
                self.known.insert(mandate.id, (versions[&mandate.id], mandate));
            }
        }
        Ok(())
    }

    fn want_prices(&self, now: DateTime<Utc>) {
        let mut amounts = HashMap::<Asset, Vec<Amount>>::new();
        for mandate in self.mandates() {
            for token in mandate.watched(now) {
                let paid = mandate.terms.spending().filter(|(paid, _)| paid.asset == token.asset);
                amounts.entry(token.asset).or_default().extend(paid.map(|(_, size)| size.amount));
            }
        }
        let median = |mut amounts: Vec<Amount>| {
            amounts.sort_unstable();
            amounts.get(amounts.len() / 2).copied().unwrap_or_default()
        };
        let all: Wanted = amounts.into_iter().map(|(asset, amounts)| (asset, median(amounts))).collect();
        // Only a new token is worth a look out of turn.
        self.wanted.send_if_modified(|wanted| {
            let has_new = all.keys().any(|asset| !wanted.contains_key(asset));
            *wanted = all;
            has_new
        });
    }

    async fn cancel_leftovers(&self, now: DateTime<Utc>) -> Result<(), Refusal> {
        let has_sold_all = |mandate: &&Mandate| {
            mandate.terms.order().is_some_and(|order| order.is_whole_position)
                && mandate.firings_that_are(Fate::Filled).next().is_some()
        };
        let mut sellers = HashMap::<_, Vec<_>>::new();
        self.mandates()
            .filter(has_sold_all)
            .for_each(|seller| sellers.entry(seller.wallet).or_default().push(seller));
        let is_left_over = |mandate: &&Mandate| {
            sellers
                .get(&mandate.wallet)
                .is_some_and(|sellers| sellers.iter().any(|seller| mandate.is_left_over_by(seller)))
                && mandate.ending(now).is_none()
        };
        let leftovers = Vec::from_iter(self.mandates().filter(is_left_over).map(|mandate| mandate.id));
        if !leftovers.is_empty() {
            let mut tx = self.worker.services.pool.begin().await?;
            mandates::cancel(&mut tx, &leftovers, Some(POSITION_SOLD), Actor::Worker).await?;
            tx.commit().await?;
        }
        Ok(())
    }

    fn sight<'r>(&self, mandate: &Mandate, round: &'r Round) -> Sight<'r> {
        Sight {
            flags: &round.flags,
            levels: &round.levels,
            purse: self.balances.purse_of(mandate),
            quote: self.errands.fresh_quote(mandate),
        }
    }

    fn situated<'r>(&'r self, round: &'r Round) -> impl Iterator<Item = (&'r Mandate, &'r Surroundings)> {
        let due = self.mandates().filter(move |mandate| round.has_to_look_at(mandate));
        due.filter_map(|mandate| Some((mandate, round.surroundings.get(&place_of(mandate))?)))
    }

    async fn read_balances(&mut self, round: &Round) {
        let mut wanted = HashMap::<Holding, Amount>::new();
        for (mandate, around) in self.situated(round) {
            if let Some((_, size)) = mandate.terms.spending()
                && mandate.intent(around, &self.sight(mandate, round), round.now) == Intent::NeedsBalance
            {
                for holding in self.balances.holdings_of(mandate) {
                    let most = wanted.entry(holding).or_default();
                    *most = size.amount.max(*most);
                }
            }
        }
        if !wanted.is_empty() {
            // A failure has been logged, and the next round asks again.
            let _ = self.balances.read(self.worker, self.chain, wanted).await;
        }
    }

    fn stirred(&self, round: &Round) -> Vec<Stirred> {
        let (mut stirred, mut quotes) = (Vec::new(), Vec::new());
        for (mandate, around) in self.situated(round) {
            let sight = self.sight(mandate, round);
            let Ok(changes) = mandate::step(mandate, around, Event::Looked(sight), round.now) else {
                continue;
            };
            if let Some((amount, least)) = changes.wants_quote {
                quotes.push((mandate, amount, least));
            }
            if mandate.wants_forecast(round.now) {
                self.errands.want_forecast(mandate);
            }
            if !changes.is_empty {
                let leg = changes.fired.map(|firing| firing.leg);
                stirred.push(Stirred {
                    id: mandate.id,
                    connection: mandate.acting_connection_id,
                    customer: mandate.customer_id,
                    subject: mandate.terms.subject().map(|token| token.asset),
                    leg,
                });
            }
        }
        quotes.sort_by_key(|(mandate, ..)| mandate.id);
        for (mandate, amount, least) in quotes {
            if let Some(level) =
                mandate.terms.order().and_then(|order| round.levels.get(&order.priced().asset))
            {
                self.errands.want_quote(mandate, amount, least, &level.spot);
            }
        }
        stirred
    }

    /// Of the stocks that are about to be traded, whose shares may have split. One that cannot be read is left out.
    async fn tokens_today(&self, stirred: &[Stirred]) -> HashMap<Asset, Token> {
        let fired = stirred.iter().filter(|one| one.leg.is_some()).filter_map(|one| self.known.get(&one.id));
        let tokens = fired.flat_map(|(_, mandate)| {
            [mandate.terms.spending().map(|(token, _)| token), mandate.terms.subject()]
        });
        let stocks: HashSet<Asset> =
            tokens.flatten().filter(|token| token.multiplier.is_some()).map(|token| token.asset).collect();
        let reading = stocks.into_iter().map(|asset| self.worker.services.market.token(self.chain, asset));
        let read = futures::future::join_all(Vec::from_iter(reading)).await;
        read.into_iter().filter_map(|token| token.ok()?).map(|token| (token.asset, token)).collect()
    }

    async fn commit(
        &self,
        batch: &[Stirred],
        round: &Round,
        today: &HashMap<Asset, Token>,
    ) -> Result<(), Refusal> {
        let (ids, connections): (Vec<_>, Vec<_>) = batch.iter().map(|one| (one.id, one.connection)).unzip();
        let mut tx = self.worker.services.keyed_pool.begin().await?;
        let ((mut locked, now), mut decided) =
            (mandates::lock(&mut tx, &connections, &ids).await?, Vec::new());
        locked.retain(|one| connections.contains(&one.mandate.acting_connection_id));
        locked.sort_by_key(|one| ids.iter().position(|id| *id == one.mandate.id));
        for Situated { mandate, around } in &locked {
            let changes = mandate::step(mandate, around, Event::Looked(self.sight(mandate, round)), now)?;
            let fired = changes
                .fired
                .as_ref()
                .map(|firing| request(mandate, around, firing, today, false))
                .transpose()?;
            decided.push((changes, fired));
        }
        firing::write(&mut tx, &decided).await?;
        Ok(tx.commit().await?)
    }
}
