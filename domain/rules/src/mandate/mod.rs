//! A mandate is a standing authority: an order, a schedule of transfers, an alert, a snipe, or buys from X.
//!
//! Each trade that it makes is a **firing**, which is an ordinary action. [`step`] is the only thing that changes a
//! mandate, and the store writes what it gives.

mod amending;
mod changes;
mod forecast;
mod holds;
mod looking;
mod order;
mod retry;
mod schedule;
mod tally;
mod tape;
mod telling;
mod terms;
#[cfg(test)]
mod tests;
mod trigger;
mod warrant;
mod wrapping;

pub use changes::{Changes, Edit, Event, Listed, Telling, step};
use chrono::{DateTime, Utc};
pub use forecast::Forecast;
pub use holds::{Access, Hold, HoldCode, Surroundings};
pub use order::{Order, Stop, TradeSide};
pub use retry::{Doubt, Funds};
pub use schedule::{Interval, Schedule, Size, Start};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use tally::{Fate, FiredAction, Firing, Leg, Miss, Tally};
pub use tape::{Level, Spot, Tape};
pub use telling::notices;
pub use terms::{Alert, Kind, Snipe, Terms, Transfer};
pub use trigger::{Intent, Sight};
use ts_rs::TS;
pub use warrant::Warrant;
pub use wrapping::Purse;

use crate::{
    address::Address,
    asset::ChainKey,
    ids::{ConnectionId, CustomerId, MandateId, OrderId, SnipeId},
    nft::Trigger,
    refusal::{ErrorCode, Refusal},
    usd::Price,
};

/// So many firings in a row that cost a network fee and did nothing end an order.
const MOST_PAID_MISSES: u32 = 10;
/// Each try of a snipe can cost a network fee, and anyone can list and withdraw.
const SPARE_SNIPE_TRIES: u32 = 25;

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Mandate {
    pub id: MandateId,
    pub customer_id: CustomerId,
    /// Made it.
    pub connection_id: ConnectionId,
    /// Its firings are asked for in this one's name. Once it is the owner's, that is one with no credential.
    pub acting_connection_id: ConnectionId,
    pub chain: ChainKey,
    pub wallet: Address,
    pub terms: Terms,
    /// Counts the edits. A firing is good only for the terms that it was made under.
    pub edition: i32,
    /// A client's edit that would loosen what the owner signed. The terms stand until the owner signs it.
    pub proposal: Option<Edit>,
    pub forecast: Forecast,
    pub is_countersigned: bool,
    /// The owner would rather sign each firing that needs it at a link.
    pub is_declined: bool,
    pub paused_by: Option<Party>,
    /// What kept it from firing when its trigger was last met.
    pub obstacle: Option<Hold>,
    /// The hold that the owner was last told of, and when.
    pub told: Option<(HoldCode, DateTime<Utc>)>,
    /// For a trailing stop: the highest price of a whole token that has held.
    pub peak: Option<Price>,
    /// Of the firings that can no longer change.
    pub settled: Tally,
    /// The rest, in order.
    pub open: Vec<Firing>,
    /// A schedule's next turn.
    pub due_at: DateTime<Utc>,
    pub created_at: DateTime<Utc>,
    /// When it was made, or a client last loosened it.
    pub authorised_at: DateTime<Utc>,
    /// When somebody last changed it. A miss from before then holds nothing back.
    pub amended_at: DateTime<Utc>,
    pub expires_at: DateTime<Utc>,
    pub cancelled_at: Option<DateTime<Utc>>,
    /// What the owner is told, unless they cancelled it themselves.
    pub cancelled_because: Option<String>,
    pub is_end_told: bool,
    /// It has ended and all its firings are settled, so no worker looks at it again.
    pub is_closed: bool,
    pub revision: i32,
    /// Of a snipe's collection.
    pub revealed_at: Option<DateTime<Utc>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Party {
    Client,
    Owner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, TS, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[ts(rename = "MandateStatus")]
pub enum Status {
    Open,
    /// A snipe's word for open.
    Armed,
    AwaitingReveal,
    Firing,
    Paused,
    Held,
    Completed,
    Cancelled,
    Expired,
    Exhausted,
}

/// Who makes a mandate, and where.
pub struct Maker {
    pub customer: CustomerId,
    pub connection: ConnectionId,
    pub chain: ChainKey,
    pub wallet: Address,
}

impl Mandate {
    pub fn new(id: MandateId, maker: Maker, edit: Edit, now: DateTime<Utc>) -> Self {
        Self {
            id,
            customer_id: maker.customer,
            connection_id: maker.connection,
            acting_connection_id: maker.connection,
            chain: maker.chain,
            wallet: maker.wallet,
            due_at: edit.terms.schedule().map_or(now, |schedule| schedule.starts_at),
            terms: edit.terms,
            edition: 0,
            proposal: None,
            forecast: edit.forecast,
            is_countersigned: false,
            is_declined: false,
            paused_by: None,
            obstacle: None,
            told: None,
            peak: edit.peak,
            settled: Tally::default(),
            open: Vec::new(),
            created_at: now,
            authorised_at: now,
            amended_at: now,
            expires_at: edit.expires_at,
            cancelled_at: None,
            cancelled_because: None,
            is_end_told: false,
            is_closed: false,
            revision: 0,
            revealed_at: None,
        }
    }

    /// Its id as clients spell it.
    pub fn name(&self) -> String {
        match self.terms {
            Terms::Snipe(_) => SnipeId(self.id.0).to_string(),
            _ => OrderId(self.id.0).to_string(),
        }
    }

    /// Of the page for it alone.
    pub fn path(&self) -> String {
        format!("/account/orders/{}", self.name())
    }

    /// It no longer depends on the credential that made it.
    pub fn is_owners(&self) -> bool {
        self.acting_connection_id != self.connection_id
    }

    /// A firing that policy will not sign may wait at a link.
    pub fn may_link(&self) -> bool {
        self.is_countersigned || self.is_declined || self.terms == Terms::Replies
    }

    /// How it has ended, if it has. A reorg can undo `Completed`.
    pub fn ending(&self, now: DateTime<Utc>) -> Option<Status> {
        let tally = self.tally();
        let is_busy = self.open.iter().any(|firing| firing.fate() == Fate::UnderWay);
        let endings = [
            (!self.terms.has_room(tally.fills, tally.spent, self.terms.least_cost()), Status::Completed),
            (self.cancelled_at.is_some(), Status::Cancelled),
            (self.expires_at <= now, Status::Expired),
            (self.has_tried_enough() && !is_busy, Status::Exhausted),
        ];
        endings.into_iter().find_map(|(applies, ending)| applies.then_some(ending))
    }

    pub fn require_live(&self, now: DateTime<Utc>) -> Result<(), Refusal> {
        let noun = self.terms.kind().noun();
        self.ending(now).map_or(Ok(()), |ending| {
            Err(ErrorCode::InvalidInput
                .because(format!("This {noun} is {ending}, so it cannot be changed. Make a new one.")))
        })
    }

    fn has_tried_enough(&self) -> bool {
        let tally = self.tally();
        match &self.terms {
            Terms::Snipe(snipe) => {
                tally.tries - tally.unsigned >= u32::from(snipe.max_items) + SPARE_SNIPE_TRIES
            }
            Terms::Replies => false,
            _ => tally.paid_misses >= MOST_PAID_MISSES,
        }
    }

    /// `hold` is what [`Mandate::hold`] gives.
    pub fn status(&self, hold: Option<&Hold>, now: DateTime<Utc>) -> Status {
        let is_met = |hold: &Hold| self.obstacle.as_ref().is_some_and(|obstacle| obstacle.code == hold.code);
        match (self.ending(now), hold, &self.terms) {
            (Some(ending), ..) => ending,
            _ if self.paused_by.is_some() => Status::Paused,
            (_, Some(hold), _)
                if hold.code.is_a_switch() || (is_met(hold) && hold.code.is_worth_telling()) =>
            {
                Status::Held
            }
            (.., Terms::Snipe(_)) if self.awaits_reveal() => Status::AwaitingReveal,
            (.., Terms::Snipe(_)) => Status::Armed,
            _ if self.open.iter().any(|firing| firing.fate() == Fate::UnderWay) => Status::Firing,
            _ => Status::Open,
        }
    }

    fn awaits_reveal(&self) -> bool {
        matches!(&self.terms, Terms::Snipe(snipe) if snipe.trigger == Trigger::OnReveal)
            && self.revealed_at.is_none_or(|revealed_at| revealed_at < self.created_at)
    }

    /// Its terms and its end, as an imperative in lower case.
    pub fn in_words(&self) -> String {
        self.terms.in_words_until(self.expires_at)
    }
}
