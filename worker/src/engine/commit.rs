//! Puts events through the lifecycle and commits what comes of them. All that arrive together share one transaction.

use std::{collections::HashMap, sync::Arc};

use countersign_capabilities::{Toolbox, assessment::controls};
use countersign_rules::{
    ids::ActionId,
    lifecycle::{self, Attempt, Changes, Event, Halt, Proposal, Signatures, Snapshot},
    refusal::Refusal,
};
use countersign_store::{
    Tx,
    actions::{self, Locks, decisions, snapshots},
    batches::{Batcher, Pace},
};

use super::sending;
use crate::{
    Settings, Worker,
    signing::{self, Signer},
};

/// A remote signer's work is wasted if the nonce has moved meanwhile. After so many times, the plan is made again.
const MOST_SIGNINGS: usize = 3;

/// Something that has happened to an action.
pub struct Observed {
    pub action: ActionId,
    /// Spares a read, unless the action has changed since.
    pub read: Option<Snapshot>,
    pub event: Event<'static>,
}

#[derive(Clone)]
pub struct Proposed {
    pub read: Snapshot,
    pub proposal: Proposal,
    signatures: Signatures,
}

/// The events of one request are taken in order.
enum Request {
    Observe(Vec<Observed>),
    /// For one customer and one sender. Each was planned on top of those before it, so the first that halts is the last.
    Propose(Vec<Arc<Proposed>>, Option<Arc<dyn Signer>>),
}

/// For each event, the bytes that it has stored.
type Outcomes = Vec<Result<Vec<Attempt>, Halt>>;

pub struct Committer(Batcher<Request, Outcomes>);

impl Proposed {
    pub fn new(read: Snapshot, proposal: Proposal) -> Self {
        Self { read, proposal, signatures: Signatures::default() }
    }
}

impl Committer {
    pub fn new(services: Arc<Toolbox>, settings: Settings) -> Self {
        let shared = Arc::new((services, settings));
        Self(Batcher::new(Pace::Gathering, move |requests| {
            let shared = shared.clone();
            async move { commit(&shared.0, &shared.1, &requests).await }
        }))
    }
}

impl Worker {
    pub(super) async fn observe(&self, events: Vec<Observed>) -> Result<(), Refusal> {
        if events.is_empty() {
            return Ok(());
        }
        let outcomes = self.engine.committer.0.ask(Request::Observe(events)).await?;
        match outcomes.into_iter().find_map(Result::err) {
            Some(Halt::Refused(refusal)) => Err(refusal),
            _ => Ok(()),
        }
    }

    /// For an action that has not been read.
    pub(super) async fn tell(&self, action: ActionId, event: Event<'static>) -> Result<(), Refusal> {
        self.observe(vec![Observed { action, read: None, event }]).await
    }

    /// Commits the proposals and sends what they signed. Gives how many it took, and what halted the next.
    pub(super) async fn propose(
        &self,
        proposals: Vec<Proposed>,
        signer: Option<Arc<dyn Signer>>,
    ) -> Result<(usize, Option<Halt>), Refusal> {
        let Some(first) = proposals.first() else { return Ok((0, None)) };
        let chain = self.services.market.chains.get(&first.read.action.chain)?;
        let mut proposals: Vec<_> = proposals.into_iter().map(Arc::new).collect();
        let (mut taken, mut signings) = (0, 0);
        loop {
            let request = Request::Propose(proposals[taken..].to_vec(), signer.clone());
            let (mut stored, mut halt) = (Vec::new(), None);
            for outcome in self.engine.committer.0.ask(request).await? {
                match outcome {
                    Ok(attempts) => (taken, signings, ()) = (taken + 1, 0, stored.extend(attempts)),
                    Err(why) => halt = Some(why),
                }
            }
            sending::send_in_order(&self.engine.resends, chain, &stored).await;
            // A remote signer is asked here, where no transaction is open.
            let (Some(Halt::Unsigned(wanted)), Some(signer)) = (&halt, &signer) else {
                return Ok((taken, halt));
            };
            signings += 1;
            if signings > MOST_SIGNINGS {
                return Ok((taken, Some(Halt::Replan)));
            }
            let proposed = Arc::make_mut(&mut proposals[taken]);
            match signing::sign(&**signer, chain, proposed.read.action.wallet, wanted).await {
                Ok(signatures) => proposed.signatures = signatures,
                Err(refusal) => return Ok((taken, Some(Halt::Refused(refusal)))),
            }
        }
    }
}

/// The actions of one transaction.
struct Batch {
    /// As they were when they were locked.
    locked: HashMap<ActionId, Snapshot>,
    /// One for each action that has changed, in the order in which they first did.
    changed: Vec<Changes>,
}

async fn commit(
    services: &Toolbox,
    settings: &Settings,
    requests: &[Arc<Request>],
) -> Result<Vec<Outcomes>, Refusal> {
    let mut tx = services.keyed_pool.begin().await?;
    let mut batch = Batch::lock(&mut tx, requests).await?;
    let questions: Vec<_> = requests
        .iter()
        .filter_map(|request| match &**request {
            Request::Propose(all, _) => {
                controls::question(all.iter().map(|one| (&one.read.action, &one.proposal)))
            }
            Request::Observe(_) => None,
        })
        .collect();
    let answers =
        if questions.is_empty() { Vec::new() } else { decisions::read(&mut tx, &questions).await? };
    let (mut answers, mut outcomes) = (answers.iter(), Vec::new());
    for request in requests {
        outcomes.push(match &**request {
            Request::Observe(all) => {
                all.iter().map(|one| batch.step(one.action, one.event.clone())).collect()
            }
            Request::Propose(all, signer) => {
                let answer = answers.next().ok_or_else(|| Refusal::internal("a proposal has no controls"))?;
                batch.decide(services, settings, all, answer, signer.as_deref()).await?
            }
        });
    }
    countersign_store::apply(&mut tx, &Vec::from_iter(&batch.changed)).await?;
    for Changes { after, orders, .. } in &batch.changed {
        if let Some((orders, signatures)) = orders {
            services.market.store_orders(&mut tx, &after.action, orders, signatures).await?;
        }
    }
    tx.commit().await?;
    Ok(outcomes)
}

impl Batch {
    async fn lock(tx: &mut Tx, requests: &[Arc<Request>]) -> Result<Self, Refusal> {
        let (mut locks, mut read) = (Locks::default(), HashMap::new());
        for request in requests {
            match &**request {
                Request::Observe(all) => {
                    locks.actions.extend(all.iter().map(|one| one.action));
                    read.extend(all.iter().filter_map(|one| Some((one.action, one.read.as_ref()?))));
                }
                Request::Propose(all, _) => {
                    for snapshot @ Snapshot { action, .. } in all.iter().map(|one| &one.read) {
                        locks.connections.push(action.connection_id);
                        locks.actions.push(action.id);
                        locks.customers.push(action.customer_id);
                        read.insert(action.id, snapshot);
                    }
                }
            }
        }
        let (revisions, now) = actions::lock(tx, &locks).await?;
        let (mut locked, mut unread) = (HashMap::new(), Vec::new());
        for (id, revision) in revisions {
            match read.get(&id).filter(|snapshot| snapshot.action.revision == revision) {
                Some(&snapshot) => drop(locked.insert(id, Snapshot { now, ..snapshot.clone() })),
                None => unread.push(id),
            }
        }
        if !unread.is_empty() {
            let fresh = snapshots::of(&mut **tx, &unread).await?;
            locked.extend(fresh.into_iter().map(|snapshot| (snapshot.action.id, snapshot)));
        }
        Ok(Self { locked, changed: Vec::new() })
    }

    fn current(&self, id: ActionId) -> Result<&Snapshot, Refusal> {
        let changed = self.changed.iter().map(|changes| &changes.after).find(|after| after.action.id == id);
        changed.or(self.locked.get(&id)).ok_or_else(|| Refusal::internal(format!("{id} is missing")))
    }

    fn step(&mut self, id: ActionId, event: Event<'_>) -> Result<Vec<Attempt>, Halt> {
        let changes = lifecycle::step(self.current(id)?, event)?;
        let attempts = changes.new_attempts().map(|(_, attempt)| attempt.clone()).collect();
        match self.changed.iter_mut().find(|earlier| earlier.after.action.id == id) {
            _ if changes.is_empty() => {}
            Some(earlier) => earlier.follow_with(changes),
            None => self.changed.push(changes),
        }
        Ok(attempts)
    }

    async fn decide(
        &mut self,
        services: &Toolbox,
        settings: &Settings,
        proposals: &[Arc<Proposed>],
        answer: &decisions::Answer,
        signer: Option<&dyn Signer>,
    ) -> Result<Outcomes, Refusal> {
        let mut outcomes = Outcomes::new();
        for Proposed { read, proposal, signatures } in proposals.iter().map(Arc::as_ref) {
            let (action, chain) = (&read.action, services.market.chains.get(&read.action.chain)?);
            let lock = controls::under_lock(
                services,
                settings.timing_on(chain),
                answer,
                &self.changed,
                self.current(action.id)?,
                proposal,
            )?;
            let mut outcome = self.step(action.id, Event::Proposed(proposal, &lock, signatures));
            if let (Err(Halt::Unsigned(wanted)), Some(signer)) =
                (&outcome, signer.filter(|signer| signer.own_key().is_some()))
            {
                let signatures = signing::sign(signer, chain, action.wallet, wanted).await?;
                outcome = self.step(action.id, Event::Proposed(proposal, &lock, &signatures));
            }
            if outcomes.push_mut(outcome).is_err() {
                break;
            }
        }
        Ok(outcomes)
    }
}
