//! The life of an action. [`step`] is the only thing that changes one, and the store writes what it gives.
//!
//! Any event may come twice, late, or from two workers at once. One that no longer applies changes nothing.

mod bridging;
mod budgeting;
mod changes;
mod deciding;
mod ending;
mod line;
mod linking;
mod pushing;
mod settling;
mod signing;
mod silence;
mod snapshot;
pub mod why;

use std::time::Duration;

use alloy_primitives::Bytes;
pub use bridging::BridgeNews;
pub use changes::{Changes, Holdings, Move, PositionChange, Quote, TrailEntry};
use chrono::{DateTime, Utc};
pub use deciding::{Assessment, Footing, Fresh, Planned};
pub use line::{LastMined, Line, MOST_IN_FLIGHT};
pub use linking::DELIVERY_WINDOW;
pub use pushing::{FeeMarket, Reception, Unmined};
pub use settling::{Mined, Sent};
pub use signing::{Gas, Signatures, Signed, ToSign, Unsigned};
pub use silence::Obstruction;
pub use snapshot::{
    Action, Attempt, Claim, Countersignature, CrossingProgress, CrossingState, Held, OwnOrder, Snapshot,
    TakenStep,
};

use crate::{
    address::{Address, Hash},
    amount::Amount,
    custody::Custody,
    effects::Effects,
    ids::{QuoteId, StepId},
    origin::Actor,
    policy::Controls,
    refusal::Refusal,
    report::Report,
};

/// How long the lifecycle waits for things.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub link_lifetime: Duration,
    /// An intent that could not be planned in this time is no longer what the customer wants.
    pub queued_lifetime: Duration,
    /// How long a wallet may hold a payload in silence before the action is `unresolved`.
    pub wallet_patience: Duration,
    /// How long one of our own transactions waits for a block before its fee is raised.
    pub bump_after: Duration,
    /// How long before it is cancelled.
    pub cancel_after: Duration,
}

impl Timing {
    /// Where blocks are slow, a transaction that has missed one is not yet stuck.
    pub fn with_blocks_of(self, block_time: Duration) -> Self {
        let (bump_after, cancel_after) =
            (self.bump_after.max(block_time * 3), self.cancel_after.max(block_time * 10));
        Self { bump_after, cancel_after, ..self }
    }
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            link_lifetime: Duration::from_mins(15),
            queued_lifetime: Duration::from_mins(5),
            wallet_patience: silence::WALLET_PATIENCE,
            bump_after: Duration::from_secs(15),
            cancel_after: Duration::from_mins(5),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Event<'a> {
    /// The worker would sign, release or show something.
    Proposed(&'a Proposal, &'a UnderLock, &'a Signatures),
    /// Ends whatever has run out of time, or has lost its connection.
    TimePassed {
        is_connected: bool,
        timing: Timing,
    },
    /// Cancels the action if nothing of it is signed, and otherwise changes nothing.
    CalledOff {
        why: Refusal,
        actor: Actor,
    },
    /// The same, and what the server has sent is outbid.
    CancelAsked {
        why: Refusal,
        actor: Actor,
    },
    /// The database is a restored backup.
    Restored,

    /// `quoted_step` is the step that the quote was made for, if it is this action's.
    Countersigned {
        signed: Countersignature,
        quoted_step: Option<i32>,
    },
    /// The owner has countersigned the mandate that made it. `custody` is that of the wallet's new actions.
    Mandated {
        custody: Custody,
        spender: Option<Address>,
    },
    /// The owner clicked on a quote.
    Claimed {
        claim: StepId,
        quote: QuoteId,
        quoted_step: Option<i32>,
        takes_batch: bool,
    },
    /// The tab that clicked fetches its payload.
    Delivered {
        step: StepId,
    },
    /// The page says what the wallet sent.
    Reported {
        step: StepId,
        hash: Hash,
    },
    /// One for each order, checked against the wallet.
    OrdersSigned {
        step: StepId,
        signatures: Vec<Bytes>,
    },
    /// The wallet said no, or the page gave up.
    Declined {
        step: StepId,
    },
    /// The owner wants the wallet asked once more. `is_stopped` says that a switch would now stop a release.
    ShownAgain {
        is_stopped: bool,
    },
    /// The owner has stopped waiting for a payload that the wallet has not answered for.
    Abandoned,

    /// The node has the wallet's transaction, and no block does.
    Pending {
        step: StepId,
        hash: Hash,
        nonce: u64,
    },
    Mined(Box<Mined>),
    /// The wallet sent the payload once more. `effects` and `fee` are the step's with that added.
    Repeated {
        step: StepId,
        block_hash: Hash,
        hash: Hash,
        effects: Effects,
        fee: Amount,
        outcome: Option<Report>,
    },
    /// A final block is past the payload's deadline, and nothing up to it carried the payload out.
    Lapsed {
        step: StepId,
    },
    /// The step's block is gone. `outcome` is what the other mined steps did.
    Orphaned {
        step: StepId,
        block_hash: Hash,
        outcome: Option<Report>,
    },
    Final {
        step: StepId,
        block_hash: Hash,
    },
    /// The book has read the state of the action's orders.
    OrdersReviewed,
    /// `deposited_at` and `was` are of the crossing as it was read.
    Bridged {
        deposited_at: DateTime<Utc>,
        was: CrossingState,
        news: BridgeNews,
    },
}

#[derive(Clone, Debug)]
pub enum Proposal {
    /// The next step of a queued action.
    Advance(Planned),
    /// A fresh quote for a link.
    Requote(Planned),
    /// The answer to a click.
    Release(StepId, Planned),
    /// A higher fee or a cancellation, for a step that no block has taken.
    Push(Unmined),
}

/// Read under the customer's lock, in the transaction that stores what comes of a [`Proposal`].
#[derive(Clone, Debug)]
pub struct UnderLock {
    pub controls: Controls,
    pub line: Line,
    /// The connection that asked is not revoked, paused or suspended.
    pub is_connected: bool,
    pub timing: Timing,
}

/// Why an event changed nothing, where its sender has to know.
#[derive(Clone, Debug)]
pub enum Halt {
    /// In words for whoever asked.
    Refused(Refusal),
    /// Propose the same again with these signed.
    Unsigned(ToSign),
    /// The plan was made on a state that is not the one it would meet.
    Replan,
    /// Plan it again when the sender has nothing in flight.
    Behind,
}

impl From<Refusal> for Halt {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

pub fn step(snapshot: &Snapshot, event: Event<'_>) -> Result<Changes, Halt> {
    let mut changes = Changes::none(snapshot);
    match event {
        Event::Proposed(proposal, lock, signatures) => match proposal {
            Proposal::Advance(planned) => changes.advance(planned, lock, signatures),
            Proposal::Requote(planned) => changes.requote(planned, lock),
            Proposal::Release(claim, planned) => changes.release(*claim, planned, lock),
            Proposal::Push(unmined) => changes.push(unmined, lock, signatures),
        },
        Event::TimePassed { is_connected, timing } => changes.pass_time(is_connected, timing),
        Event::CalledOff { why, actor } => changes.call_off(why, actor),
        Event::CancelAsked { why, actor } => changes.ask_to_cancel(why, actor),
        Event::Restored => changes.halt(),
        Event::Countersigned { signed, quoted_step } => changes.countersign(signed, quoted_step),
        Event::Mandated { custody, spender } => changes.leave_link(custody, spender),
        Event::Claimed { claim, quote, quoted_step, takes_batch } => {
            changes.claim(claim, quote, quoted_step, takes_batch)
        }
        Event::Delivered { step } => changes.deliver(step),
        Event::Reported { step, hash } => changes.note_report(step, hash),
        Event::OrdersSigned { step, signatures } => changes.take_signatures(step, signatures),
        Event::Declined { step } => changes.decline(step),
        Event::ShownAgain { is_stopped } => changes.show_again(is_stopped),
        Event::Abandoned => changes.abandon(),
        Event::Pending { step, hash, nonce } => changes.note_pending(step, hash, nonce),
        Event::Mined(mined) => changes.settle(*mined),
        Event::Repeated { step, block_hash, hash, effects, fee, outcome } => {
            changes.add_repeat((step, block_hash), hash, effects, fee, outcome)
        }
        Event::Lapsed { step } => changes.lapse(step),
        Event::Orphaned { step, block_hash, outcome } => changes.reopen((step, block_hash), outcome),
        Event::Final { step, block_hash } => changes.make_final((step, block_hash)),
        Event::OrdersReviewed => changes.follow_orders(),
        Event::Bridged { deposited_at, was, news } => changes.follow_bridge(deposited_at, was, news),
    }?;
    // Here, so that no way back to the queue, and no way of ending, can forget them.
    changes.stop_at_dead_end()?;
    changes.keep_sending_across_bridge();
    changes.settle_budget();
    if !changes.is_empty() {
        changes.after.action.revision += 1;
    }
    Ok(changes)
}

fn age(since: DateTime<Utc>, now: DateTime<Utc>) -> Duration {
    (now - since).to_std().unwrap_or_default()
}
