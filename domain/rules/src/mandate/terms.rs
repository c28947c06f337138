//! What a mandate is for, and how much of that it may do.

use std::fmt;

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Order, Schedule, Size};
use crate::{
    address::Address,
    amount::Amount,
    asset::Token,
    nft::Unit,
    nft::{Collection, TraitCriteria, Trigger, coins},
    number::Number,
    usd::Price,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Terms {
    Order(Box<Order>),
    Transfer(Box<Transfer>),
    Alert(Box<Alert>),
    Snipe(Box<Snipe>),
    /// Each of the owner's replies on X asks for a buy of its own.
    Replies,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "MandateKind")]
pub enum Kind {
    Limit,
    StopLoss,
    TrailingStop,
    Bracket,
    Recurring,
    TransferSchedule,
    Alert,
    Snipe,
    Replies,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transfer {
    pub token: Token,
    pub size: Size,
    /// Fixed when it is made, whatever becomes of its name.
    pub to: Address,
    /// The alias or the handle that it was asked for by.
    pub name: Option<String>,
    pub schedule: Schedule,
}

/// It has one threshold or both, in dollars for one token or share.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Alert {
    pub token: Token,
    pub above: Option<Number>,
    pub below: Option<Number>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snipe {
    /// As it is now, since the store reads it afresh.
    pub collection: Collection,
    pub trigger: Trigger,
    pub max_rank: Option<i32>,
    pub traits: TraitCriteria,
    /// Of its amounts.
    #[serde(default)]
    pub unit: Unit,
    pub max_price: Amount,
    pub budget: Amount,
    pub max_items: u8,
}

impl Kind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Limit => "limit order",
            Self::StopLoss => "stop-loss",
            Self::TrailingStop => "trailing stop",
            Self::Bracket => "bracket",
            Self::Recurring => "recurring order",
            Self::TransferSchedule => "recurring transfer",
            Self::Alert => "price alert",
            Self::Snipe => "snipe",
            Self::Replies => "buy from X",
        }
    }
}

impl Alert {
    /// `low` and `high` are the least and the most that a whole token has cost of late.
    pub fn is_met(&self, low: &Price, high: &Price) -> bool {
        self.above.as_ref().is_some_and(|above| *low >= self.token.whole_price(above))
            || self.below.as_ref().is_some_and(|below| *high <= self.token.whole_price(below))
    }
}

impl Terms {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Order(order) => order.kind(),
            Self::Transfer(_) => Kind::TransferSchedule,
            Self::Alert(_) => Kind::Alert,
            Self::Snipe(_) => Kind::Snipe,
            Self::Replies => Kind::Replies,
        }
    }

    pub fn order(&self) -> Option<&Order> {
        if let Self::Order(order) = self { Some(order) } else { None }
    }

    pub fn schedule(&self) -> Option<&Schedule> {
        match self {
            Self::Order(order) => order.schedule.as_ref(),
            Self::Transfer(transfer) => Some(&transfer.schedule),
            _ => None,
        }
    }

    pub fn schedule_mut(&mut self) -> Option<&mut Schedule> {
        match self {
            Self::Order(order) => order.schedule.as_mut(),
            Self::Transfer(transfer) => Some(&mut transfer.schedule),
            _ => None,
        }
    }

    /// What each firing spends, if all spend the same.
    pub fn spending(&self) -> Option<(&Token, &Size)> {
        match self {
            Self::Order(order) => Some((&order.pay, &order.size)),
            Self::Transfer(transfer) => Some((&transfer.token, &transfer.size)),
            _ => None,
        }
    }

    /// The token by which a person would name it.
    pub fn subject(&self) -> Option<&Token> {
        match self {
            Self::Order(order) => Some(order.priced()),
            Self::Transfer(transfer) => Some(&transfer.token),
            Self::Alert(alert) => Some(&alert.token),
            Self::Snipe(_) | Self::Replies => None,
        }
    }

    pub(super) fn least_cost(&self) -> Amount {
        self.spending().map_or(Amount::ONE, |(_, size)| size.cost())
    }

    /// Whether one more firing at that cost would keep within the count and the budget.
    pub fn has_room(&self, fills: u32, spent: Amount, cost: Amount) -> bool {
        let (most_fills, budget) = match (self, self.schedule()) {
            (_, Some(schedule)) => (schedule.times, schedule.budget),
            (Self::Snipe(snipe), _) => (Some(snipe.max_items.into()), Some(snipe.budget)),
            (Self::Replies, _) => (None, None),
            _ => (Some(1), None),
        };
        most_fills.is_none_or(|most| fills < most)
            && budget.is_none_or(|budget| spent.saturating_add(cost) <= budget)
    }

    pub fn firings_left(&self, fills: u32, spent: Amount) -> u32 {
        match (self.schedule(), self.spending()) {
            (Some(schedule), Some((_, size))) => schedule.firings_left(size, fills, spent),
            _ => self.has_room(fills, spent, Amount::ZERO).into(),
        }
    }

    pub fn lasts_for_budget(&self) -> bool {
        self.schedule().is_some_and(|schedule| schedule.lasts_for_budget)
    }

    /// Whether they permit anything that `other` does not.
    pub fn is_looser_than(&self, other: &Self) -> bool {
        let is_looser = match (self, other) {
            (Self::Order(own), Self::Order(theirs)) => {
                (own.pay.asset, own.receive.asset) != (theirs.pay.asset, theirs.receive.asset)
                    || own.is_looser_than(theirs)
            }
            (Self::Transfer(own), Self::Transfer(theirs)) => {
                (own.token.asset, own.to) != (theirs.token.asset, theirs.to)
                    || own.size.is_looser_than(&theirs.size)
            }
            _ => self != other,
        };
        is_looser
            || self.schedule().zip(other.schedule()).is_some_and(|(own, theirs)| own.is_looser_than(theirs))
    }

    pub fn in_words_until(&self, end: DateTime<Utc>) -> String {
        match self.lasts_for_budget() {
            true => self.to_string(),
            false => format!("{self}, until {}", end.format("%Y-%m-%d %H:%M UTC")),
        }
    }
}

impl fmt::Display for Terms {
    /// As an imperative, in lower case.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Order(order) => order.fmt(f),
            Self::Transfer(transfer) => {
                let Transfer { token, size, to, name, schedule } = &**transfer;
                let to = name.as_ref().map_or_else(|| to.to_string(), |name| format!("{name} ({to})"));
                write!(f, "send {} to {to}{}", size.describe(token), schedule.in_words(size, token))
            }
            Self::Alert(alert) => {
                let above = alert.above.as_ref().map(|price| format!("rises to ${price}"));
                let below = alert.below.as_ref().map(|price| format!("falls to ${price}"));
                write!(
                    f,
                    "tell the owner if {} {}",
                    alert.token.label(),
                    Vec::from_iter(above.into_iter().chain(below)).join(" or ")
                )
            }
            Self::Snipe(snipe) => {
                let rank = snipe.max_rank.map(|rank| format!("rank {rank} or better"));
                write!(
                    f,
                    "buy up to {} of {} with {}, for at most {} {unit} each and {} {unit} in all",
                    snipe.max_items,
                    snipe.collection.label(),
                    Vec::from_iter(rank.into_iter().chain(snipe.traits.in_words())).join(" and "),
                    coins(snipe.max_price),
                    coins(snipe.budget),
                    unit = snipe.unit.symbol,
                )
            }
            Self::Replies => f.write_str("buy what a reply on X asks for"),
        }
    }
}
