//! One look at a sender's queued actions. Those that the server may sign are planned as a line, each on top of the
//! last, and signed at consecutive nonces. Those that can only go to a link need no order.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use countersign_providers::Chain;
use countersign_rules::{
    custody::{Custody, Sender},
    flags::Flag,
    ids::ActionId,
    lifecycle::{self, Event, Halt, MOST_IN_FLIGHT, Planned, Proposal, Snapshot},
    refusal::{ErrorCode, Refusal},
};
use countersign_store::{
    actions::snapshots::{Queued, Surroundings},
    queue::runs,
};
use futures::{StreamExt, TryStreamExt, stream};
use tokio::time::Instant;

use super::{
    commit::{Observed, Proposed},
    planning,
    sweeper::JOB_PATIENCE,
};
use crate::{Worker, age, jobs::Party, signing};

/// How many queued actions one round looks at.
pub const PAGE: usize = MOST_IN_FLIGHT;
const LINKS_AT_ONCE: usize = 4;
/// Pauses between quick tries at a failing provider. After these, the sweeper brings the action back.
const RETRIES: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(1)];
/// While actions wait for a block, in case its notification is lost. It doubles.
const SHORTEST_WAIT: Duration = Duration::from_millis(100);
const LONGEST_WAIT: Duration = Duration::from_secs(2);

pub enum Next {
    Round,
    /// Until a step is settled, or for so long.
    Wait(Duration),
    Sleep,
}

pub struct Turn<'a> {
    worker: &'a Worker,
    chain: &'a Chain,
    /// How many are planned as one line. A plan that is turned down wastes all those on top of it, so it shrinks then.
    window: usize,
    /// Those that wait until nothing is in flight.
    behind: HashSet<ActionId>,
    /// Of those whose provider is failing: how many quick tries they have had, and when the next is due.
    failing: HashMap<ActionId, (usize, Instant)>,
    wait: Duration,
}

/// An action, and what its planning came to.
type Attempted = (Snapshot, Planned);

impl<'a> Turn<'a> {
    pub fn new(worker: &'a Worker, sender: &Sender) -> Result<Self, Refusal> {
        let chain = worker.services.market.chains.get(&sender.chain)?;
        Ok(Self {
            worker,
            chain,
            window: PAGE,
            behind: HashSet::new(),
            failing: HashMap::new(),
            wait: SHORTEST_WAIT,
        })
    }

    pub async fn round(&mut self, mut queued: Vec<Queued>) -> Result<Next, Refusal> {
        let (worker, count) = (self.worker, queued.len());
        let Some((customer, surroundings)) = queued
            .first_mut()
            .and_then(|first| Some((first.snapshot.action.customer_id, first.surroundings.take()?)))
        else {
            return Ok(Next::Sleep);
        };
        let ids: Vec<ActionId> = queued.iter().map(|one| one.snapshot.action.id).collect();
        self.failing.retain(|id, _| ids.contains(id));
        // A wallet can pass to another account. Its actions have the next round.
        queued.retain(|one| one.snapshot.action.customer_id == customer);
        let mut done = self.end_overdue(&mut queued).await?;

        let party = Party { chain: self.chain.key().to_string(), customer, is_action: true };
        let Some(_share) =
            worker.stop.run_until_cancelled(worker.shares.take(party, surroundings.crowd)).await
        else {
            return Ok(Next::Round);
        };
        let (mut line, mut links): (Vec<_>, Vec<_>) =
            queued.into_iter().partition(|one| self.may_sign(one, &surroundings));
        links.retain(|one| !self.is_resting(one));
        line.truncate(self.room_in_line(&line, &surroundings));
        let (signed, linked) = futures::join!(
            self.advance_line(line, &surroundings),
            stream::iter(links)
                .map(|one| self.advance_to_link(one, &surroundings))
                .buffer_unordered(LINKS_AT_ONCE)
                .try_collect::<Vec<_>>()
        );
        let signed = signed?;
        if signed.planned > 0 {
            self.window =
                (if signed.taken < signed.planned { signed.taken } else { self.window } * 2).clamp(1, PAGE);
        }
        for Advanced { taken, halted, .. } in linked?.into_iter().chain([signed]) {
            done += taken;
            for (snapshot, halt) in halted {
                done += usize::from(self.follow_up(snapshot, halt).await?);
            }
        }
        Ok(self.next(count, done))
    }

    fn next(&mut self, count: usize, done: usize) -> Next {
        let retries =
            self.failing.values().filter(|(tries, _)| *tries > 0).map(|(_, due)| *due - Instant::now()).min();
        let resting =
            self.failing.values().filter(|(tries, due)| *tries == 0 && *due > Instant::now()).count();
        if done + resting >= count && (count < PAGE || done == 0) {
            return Next::Sleep;
        }
        if done > 0 {
            self.wait = SHORTEST_WAIT;
            return Next::Round;
        }
        self.wait = (self.wait * 2).min(LONGEST_WAIT);
        Next::Wait(
            retries
                .unwrap_or(Duration::MAX)
                .min(self.worker.settings.pause(self.wait))
                .max(SHORTEST_WAIT / 4),
        )
    }

    /// Takes those out that are not worth planning, and gives how many they were.
    async fn end_overdue(&self, queued: &mut Vec<Queued>) -> Result<usize, Refusal> {
        let event = || Event::TimePassed { is_connected: true, timing: self.worker.settings.timing };
        let is_overdue = |one: &mut Queued| {
            lifecycle::step(&one.snapshot, event()).is_ok_and(|changes| !changes.moves.is_empty())
        };
        let observe = |Queued { snapshot, .. }| Observed {
            action: snapshot.action.id,
            read: Some(snapshot),
            event: event(),
        };
        let overdue: Vec<_> = queued.extract_if(.., is_overdue).map(observe).collect();
        let count = overdue.len();
        self.worker.observe(overdue).await.map(|()| count)
    }

    fn may_sign(&self, Queued { snapshot, .. }: &Queued, surroundings: &Surroundings) -> bool {
        let action = &snapshot.action;
        if !action.custody.is_signed_here() || action.waits_for_owner() || action.is_by_owner() {
            return action.countersignature.is_some() || action.returns_float();
        }
        let flags = surroundings.flags.under(&self.worker.services.settings.flags);
        surroundings.profile.preferences.allow_unattended()
            && !surroundings.profile.is_exported(action.wallet)
            && flags.is_on(Flag::McpDelegatedTradingEnabled, action.customer_id)
    }

    /// Its provider has failed, and the next try is not due.
    fn is_resting(&self, one: &Queued) -> bool {
        self.failing.get(&one.snapshot.action.id).is_some_and(|(_, due)| *due > Instant::now())
    }

    /// Nobody passes an action that has to wait.
    fn room_in_line(&mut self, line: &[Queued], surroundings: &Surroundings) -> usize {
        let Some(first) = line.first() else { return 0 };
        if surroundings.line.in_flight().next().is_none() {
            self.behind.clear();
        }
        let waits = |one: &Queued| self.behind.contains(&one.snapshot.action.id) || self.is_resting(one);
        let ready = line.iter().take_while(|one| !waits(one)).count();
        // A spender has one transaction in flight.
        let window = if first.snapshot.action.custody == Custody::Permitted { 1 } else { self.window };
        ready
            .min(window)
            .min(surroundings.line.room(first.snapshot.now, self.worker.settings.timing_on(self.chain)))
    }

    async fn advance_line(
        &self,
        line: Vec<Queued>,
        surroundings: &Surroundings,
    ) -> Result<Advanced, Refusal> {
        let Some(first) = line.first() else { return Ok(Advanced::default()) };
        let Surroundings { profile, sealed_key, .. } = surroundings;
        let signer = match signing::signer_of(
            &self.worker.settings,
            first.snapshot.action.customer_id,
            first.snapshot.action.sender,
            &profile.wallets,
            sealed_key.as_ref(),
        ) {
            Ok(signer) => signer,
            Err(refusal) => {
                let halted =
                    line.into_iter().map(|one| (one.snapshot, Halt::Refused(refusal.clone()))).collect();
                return Ok(Advanced { halted, ..Advanced::default() });
            }
        };
        let plans = planning::in_line(self.worker, self.chain, &line, surroundings).await;
        self.advance(line.into_iter().map(|one| one.snapshot).zip(plans).collect(), Some(signer)).await
    }

    async fn advance_to_link(&self, one: Queued, surroundings: &Surroundings) -> Result<Advanced, Refusal> {
        let planned = planning::alone(self.worker, self.chain, &one, surroundings).await;
        self.advance(vec![(one.snapshot, planned)], None).await
    }

    async fn advance(
        &self,
        attempted: Vec<Attempted>,
        signer: Option<std::sync::Arc<dyn signing::Signer>>,
    ) -> Result<Advanced, Refusal> {
        let (mut halted, mut proposals) = (Vec::new(), Vec::new());
        for (snapshot, planned) in attempted {
            match planned.outcome {
                Err(refusal) if refusal.error.is_transient() => {
                    halted.push((snapshot, Halt::Refused(refusal)))
                }
                // It was asked for after the one that failed, and may mean something else without it.
                _ if !halted.is_empty() => {}
                _ => proposals.push(Proposed::new(snapshot, Proposal::Advance(planned))),
            }
        }
        let snapshots: Vec<_> = proposals.iter().map(|one| one.read.clone()).collect();
        let (planned, (taken, halt)) = (proposals.len(), self.worker.propose(proposals, signer).await?);
        halted.extend(snapshots.into_iter().nth(taken).zip(halt));
        Ok(Advanced { planned, taken, halted })
    }

    /// True if that has moved the action on.
    async fn follow_up(&mut self, snapshot: Snapshot, halt: Halt) -> Result<bool, Refusal> {
        let (id, settings) = (snapshot.action.id, &self.worker.settings);
        let refusal = match halt {
            Halt::Refused(refusal) => refusal,
            Halt::Behind => {
                self.behind.insert(id);
                return Ok(false);
            }
            Halt::Replan | Halt::Unsigned(_) => return Ok(false),
        };
        if refusal.error.is_transient() {
            let tries = self.failing.get(&id).map_or(0, |(tries, _)| *tries);
            let (tries, pause) =
                RETRIES.get(tries).map_or((0, settings.pause(JOB_PATIENCE) / 2), |pause| (tries + 1, *pause));
            self.failing.insert(id, (tries, Instant::now() + pause));
            if tries > 0 {
                return Ok(false);
            }
            if !self.gives_up(&snapshot, &refusal).await? {
                snapshot
                    .action
                    .span()
                    .in_scope(|| tracing::warn!(error = %refusal.error, "job left unfinished"));
                return Ok(false);
            }
            self.failing.remove(&id);
        }
        let planned = planning::planned(&snapshot, None, Err(refusal));
        Ok(self.worker.propose(vec![Proposed::new(snapshot, Proposal::Advance(planned))], None).await?.0 > 0)
    }

    /// A request that has done nothing yet fails soon on a provider that is down, so that its client hears of it. One
    /// that is half done, one that the owner signed for, and one that only waits for a block, go on waiting.
    async fn gives_up(
        &self,
        Snapshot { action, now, .. }: &Snapshot,
        refusal: &Refusal,
    ) -> Result<bool, Refusal> {
        let (services, settings) = (&self.worker.services, &self.worker.settings);
        let is_behind = services.market.chains.iter().any(|chain| chain.is_behind() == *refusal);
        let only_delays = refusal.error == ErrorCode::ProviderReadFailed
            && (is_behind || action.steps_done > 0 || action.countersignature.is_some());
        // By its age too, since each new request of the wallet brings it another try.
        Ok(!only_delays
            && runs::count_failure(&services.pool, action.run_id).await? >= settings.tries
            && age(action.state_since, *now) >= settings.pause(JOB_PATIENCE) * 2)
    }
}

#[derive(Default)]
struct Advanced {
    /// How many plans were proposed, and how many of them were taken.
    planned: usize,
    taken: usize,
    halted: Vec<(Snapshot, Halt)>,
}
