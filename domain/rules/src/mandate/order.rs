//! An order to swap: what it may spend, and the prices at which it does.

use std::fmt;

use chrono::TimeDelta;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Kind, Schedule, Size, tape::CONFIRMATION};
use crate::{
    amount::{Amount, Bps},
    asset::Token,
    number::Number,
    usd::{Price, Usd},
};

/// For so long after the price falls to a stop that has no limit, it takes nothing far under that stop.
pub const DIP_PATIENCE: TimeDelta = TimeDelta::seconds(40);
const MOST_UNDER_STOP: Bps = Bps(1_000);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TradeSide {
    Buy,
    Sell,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    At(Number),
    /// So far under the highest price since it was made.
    Trailing(Bps),
}

/// Its tokens are as they were when it was made, so a stock's split changes neither its amounts nor its prices.
/// Each price is in dollars, for one token or share.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Order {
    pub side: TradeSide,
    pub pay: Token,
    pub receive: Token,
    pub size: Size,
    /// It sells all that the wallet had.
    pub is_whole_position: bool,
    pub stop: Option<Stop>,
    /// Beside a stop: it sells here instead, if the price gets here first.
    pub target: Option<Number>,
    /// The worst price that it takes, other than at its target.
    pub limit: Option<Number>,
    pub schedule: Option<Schedule>,
    pub slippage: Bps,
    /// Nobody chose its slippage, so a firing may take a tighter one.
    #[serde(default)]
    pub may_tighten: bool,
}

impl Order {
    pub fn kind(&self) -> Kind {
        match (&self.schedule, &self.stop, &self.target) {
            (Some(_), ..) => Kind::Recurring,
            (None, Some(_), Some(_)) => Kind::Bracket,
            (None, Some(Stop::At(_)), None) => Kind::StopLoss,
            (None, Some(Stop::Trailing(_)), None) => Kind::TrailingStop,
            (None, None, _) => Kind::Limit,
        }
    }

    /// The token that its prices are of.
    pub fn priced(&self) -> &Token {
        if self.side == TradeSide::Buy { &self.receive } else { &self.pay }
    }

    pub fn other(&self) -> &Token {
        if self.side == TradeSide::Buy { &self.pay } else { &self.receive }
    }

    /// Of a whole token, as are the prices that follow.
    pub fn stop_price(&self, peak: Option<&Price>) -> Option<Price> {
        match self.stop.as_ref()? {
            Stop::At(dollars) => Some(self.pay.whole_price(dollars)),
            Stop::Trailing(distance) => Some(peak?.less(*distance)),
        }
    }

    pub fn limit_price(&self) -> Option<Price> {
        self.limit.as_ref().map(|limit| self.priced().whole_price(limit))
    }

    pub fn target_price(&self) -> Option<Price> {
        self.target.as_ref().map(|target| self.pay.whole_price(target))
    }

    /// Of a sale, at the highest price at which it is meant to fire. For a trailing stop that is `trailing`.
    pub fn value_at_best(&self, trailing: Option<&Price>) -> Option<Usd> {
        let prices = [self.limit_price(), self.target_price(), self.stop_price(None), trailing.cloned()];
        let best = prices.into_iter().max().flatten().filter(|_| self.side == TradeSide::Sell)?;
        Some(best.value_of(self.size.amount, self.pay.decimals))
    }

    /// The least that a stop with no limit takes during a dip.
    pub(super) fn dip_floor(stop: &Price) -> Price {
        stop.less(MOST_UNDER_STOP)
    }

    /// What `amount` must bring to be traded at `price` or better, given the price of the other token.
    pub fn least_for(&self, amount: Amount, price: &Price, other: &Price) -> Option<Amount> {
        let (paid_at, received_at) =
            if self.side == TradeSide::Buy { (other, price) } else { (price, other) };
        paid_at.exchanged(amount, self.pay.decimals, received_at, self.receive.decimals).ok()
    }

    /// The same order, in today's shares.
    pub fn restated(&self, pay: Token, receive: Token) -> Self {
        let mut order = Self { pay, receive, ..self.clone() };
        let (then, today) = (self.priced(), order.priced().clone());
        if then.multiplier != today.multiplier {
            let stop = order
                .stop
                .as_mut()
                .and_then(|stop| if let Stop::At(price) = stop { Some(price) } else { None });
            for price in [stop, order.target.as_mut(), order.limit.as_mut()].into_iter().flatten() {
                *price = today.unit_price(&then.whole_price(price)).rounded();
            }
        }
        order
    }

    /// When a stop fires, and for how little.
    pub fn rule(&self) -> Option<String> {
        self.stop.as_ref()?;
        let seconds = CONFIRMATION.num_seconds();
        let fires = format!(
            "The stop fires once the price has stayed at or below it for two blocks and {seconds} seconds."
        );
        Some(match self.limit {
            Some(_) => {
                format!("{fires} It never sells under its limit, so a fast crash can leave it unsold.")
            }
            None => format!(
                "{fires} For the first {} seconds it takes no more than {MOST_UNDER_STOP} under the stop, and after that it sells at the market's price.",
                DIP_PATIENCE.num_seconds()
            ),
        })
    }

    /// Whether it may spend more than `other`, at a worse price or at another time.
    pub(super) fn is_looser_than(&self, other: &Self) -> bool {
        let is_worse = |own: Option<Price>, theirs: Option<Price>| match (own, theirs) {
            (Some(own), Some(theirs)) if self.side == TradeSide::Buy => own > theirs,
            (Some(own), Some(theirs)) => own < theirs,
            (own, theirs) => own.is_none() && theirs.is_some(),
        };
        // A lower stop takes a worse price, and a higher one can be put where it sells at once.
        let has_other_stop = match (&self.stop, &other.stop) {
            (Some(Stop::At(_)), Some(Stop::At(_))) => self.stop_price(None) != other.stop_price(None),
            (own, theirs) => own != theirs,
        };
        self.kind() != other.kind()
            || has_other_stop
            || self.size.is_looser_than(&other.size)
            || self.slippage > other.slippage
            || is_worse(self.limit_price(), other.limit_price())
            || is_worse(self.target_price(), other.target_price())
    }
}

impl fmt::Display for Order {
    /// As an imperative, in lower case.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (paid, received) = (self.size.describe(&self.pay), self.receive.label());
        let unit = if self.priced().multiplier.is_some() { "a share" } else { "each" };
        match self.side {
            TradeSide::Buy => write!(f, "buy {received} with {paid}")?,
            TradeSide::Sell => write!(f, "sell {paid} for {received}")?,
        }
        if let Some(schedule) = &self.schedule {
            f.write_str(&schedule.in_words(&self.size, &self.pay))?;
        }
        if let Some(target) = &self.target {
            write!(f, " at ${target} {unit} or more, or")?;
        }
        match &self.stop {
            Some(Stop::At(stop)) => write!(f, " if it falls to ${stop} {unit}")?,
            Some(Stop::Trailing(distance)) => write!(f, " if it falls {distance} from its highest price")?,
            None => {}
        }
        match (&self.limit, self.side) {
            (Some(limit), TradeSide::Buy) => write!(f, ", at ${limit} {unit} or less"),
            (Some(limit), TradeSide::Sell) => write!(f, ", at ${limit} {unit} or more"),
            (None, _) => write!(f, ", at the market's price with {} slippage", self.slippage),
        }
    }
}
