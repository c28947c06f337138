//! Puts events through the lifecycle, and writes what comes of them.

use std::rc::Rc;

use countersign_rules::{
    lifecycle::{self, Changes, Event, Halt, Proposal, Signatures, Snapshot, Timing, UnderLock},
    refusal::ErrorCode,
};

use super::{Job, Observed, Proposed, Witness};
use crate::{
    chain::{Network, Wallet},
    faults::Fault,
    promises::Promise,
    store::ONE_STEP_PER_TRANSACTION,
    tally::Sight,
    world::{Number, World},
};

fn name_of(event: &Event<'_>) -> String {
    let text = match event {
        Event::Proposed(proposal, ..) => format!("{proposal:?}"),
        Event::Bridged { news, .. } => format!("{news:?}"),
        _ => format!("{event:?}"),
    };
    text.chars().take_while(char::is_ascii_alphabetic).collect()
}

fn describe(outcome: &Result<Changes, Halt>) -> String {
    let changes = match outcome {
        Ok(changes) if changes.is_empty() => return "nothing".to_owned(),
        Ok(changes) => changes,
        Err(Halt::Refused(refusal)) => return format!("refused as {}", refusal.error),
        Err(Halt::Unsigned(_)) => return "to be signed".to_owned(),
        Err(halt) => return format!("{halt:?}"),
    };
    let action = &changes.after.action;
    let mut parts = vec![action.state.to_string()];
    parts.extend(action.failure.as_ref().map(|why| why.error.to_string()));
    parts.extend(changes.changed_steps().map(|(_, step)| format!("step {} {}", step.ordinal, step.state)));
    parts.join(", ")
}

impl World {
    /// As a page or a client does, under the action's lock.
    pub fn tell(&mut self, action: Number, event: Event<'_>) -> Result<(), Halt> {
        let changes = self.decide(action, None, event)?;
        self.write(action, changes, None);
        Ok(())
    }

    pub(super) fn observe(&mut self, Observed { action, read, event }: Observed) {
        let orphaned = if let Event::Orphaned { block_hash, step, .. } = event {
            Some((step, block_hash))
        } else {
            None
        };
        if let Ok(changes) = self.decide(action, read.as_ref(), event) {
            self.write(action, changes, None);
        }
        if let Some((step, block_hash)) = orphaned {
            self.check_taken_back(action, step, block_hash);
        }
    }

    /// In one transaction, in which the first proposal that halts is the last.
    pub(super) fn propose(&mut self, mut proposals: Vec<Proposed>) {
        let first = &proposals[0].read.action;
        let (network, wallet) = (Network::of(&first.chain), Wallet::at(first.sender));
        let (mut line, mut stored, mut unsigned) = (self.store.line(network, wallet), Vec::new(), None);
        for (at, proposed) in proposals.iter().enumerate() {
            let Proposed { action, read, proposal, signatures, witness } = proposed;
            let lock = UnderLock {
                controls: self
                    .switches
                    .controls(self.store.used_besides(Some(*action)), self.mandate_behind(*action)),
                line,
                is_connected: self.switches.is_connected(&read.action),
                timing: Timing::default(),
            };
            let decide = |world: &mut Self, signatures: &Signatures| {
                world.decide(*action, Some(read), Event::Proposed(proposal, &lock, signatures))
            };
            let mut outcome = decide(self, signatures);
            if let (Err(Halt::Unsigned(wanted)), Wallet::Embedded | Wallet::Spender) = (&outcome, wallet) {
                let signatures = self.sign(network, wanted);
                outcome = decide(self, &signatures);
            }
            if !signatures.transactions.is_empty() {
                let is_used = outcome.as_ref().is_ok_and(|changes| changes.new_attempts().next().is_some());
                self.count(if is_used { Sight::SignedRemotely } else { Sight::SignatureCameTooLate }, true);
            }
            line = lock.line;
            match outcome {
                Ok(changes) => {
                    line.take_in(&changes);
                    let is_for_owner = matches!(proposal, Proposal::Push(unmined) if unmined.owner_waits)
                        && changes.new_attempts().any(|(_, attempt)| attempt.is_cancel);
                    self.count(Sight::OutbidForTheOwner, is_for_owner);
                    self.requests[*action].has_given_way |= is_for_owner;
                    stored.extend(changes.new_attempts().map(|(_, attempt)| attempt.hash));
                    self.write(*action, changes, witness.as_ref());
                    continue;
                }
                Err(Halt::Unsigned(wanted)) => unsigned = Some((at, wanted)),
                Err(Halt::Replan) => self.count(Sight::PlanWasStale, true),
                Err(Halt::Behind) => self.count(Sight::PlanHadToWait, true),
                Err(Halt::Refused(_)) => {}
            }
            break;
        }
        if !stored.is_empty() && self.strikes(Fault::CommitIsUnanswered, 4) {
            return;
        }
        self.start(Job::Send(stored));
        if let Some((at, wanted)) = unsigned {
            self.start(Job::Sign(proposals.split_off(at), wanted));
        }
    }

    /// What was `read` is used again if the action is still at its revision.
    fn decide(
        &mut self,
        action: Number,
        read: Option<&Rc<Snapshot>>,
        event: Event<'_>,
    ) -> Result<Changes, Halt> {
        let row =
            self.store.row(action).ok_or_else(|| ErrorCode::NotFound.because("It is not in the backup."))?;
        let (stored, name) = (&row.snapshot, self.story.is_some().then(|| name_of(&event)));
        let outcome = match read
            .filter(|read| !Rc::ptr_eq(read, stored) && read.action.revision == stored.action.revision)
        {
            Some(read) => lifecycle::step(&Snapshot { now: stored.now, ..Snapshot::clone(read) }, event),
            None => lifecycle::step(stored, event),
        };
        self.count(Sight::Event, true);
        self.narrate(|| format!("   action {action}, {}: {}", name.unwrap_or_default(), describe(&outcome)));
        let is_lost =
            matches!(&outcome, Err(Halt::Refused(refusal)) if refusal.error == ErrorCode::InternalError);
        self.require(!is_lost, Promise::EveryEventIsHandled, || {
            "the lifecycle gave an internal error".to_owned()
        });
        outcome
    }

    fn write(&mut self, action: Number, changes: Changes, witness: Option<&Witness>) {
        if changes.is_empty() {
            return;
        }
        let violation = self.store.violation(action, &changes);
        // Two rounds may each give a wallet's transaction to another action, which only this index can know.
        if violation == Some(ONE_STEP_PER_TRANSACTION)
            && changes
                .changed_steps()
                .all(|(_, step)| step.attempts.iter().all(|own| Some(own.hash) != step.tx_hash))
        {
            return self
                .narrate(|| "   rolled back, since the transaction has settled another step".to_owned());
        }
        self.check_changes(action, &changes, witness);
        self.require(violation.is_none(), Promise::StoreTakesIt, || violation.unwrap_or_default().to_owned());
        self.issue(action, &changes);
        self.count_sights(&changes);
        self.store.apply(action, changes);
        self.check_budget(action);
    }
}
