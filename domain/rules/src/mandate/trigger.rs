//! Whether a mandate's time or price has come, and what it then fires.

use std::collections::HashMap;

use chrono::{DateTime, TimeDelta, Utc};

use super::{
    Fate, Firing, Hold, HoldCode, Leg, Level, Mandate, Order, Purse, Surroundings, Terms, TradeSide,
    order::DIP_PATIENCE,
};
use crate::{
    action_state::ActionState,
    amount::{Amount, Bps},
    asset::{Asset, Token},
    custody::Custody,
    flags::Flags,
    ids::ActionId,
    lifecycle::why,
    refusal::{ErrorCode, Refusal},
    usd::Price,
};

/// Times the number of misses after the first, up to the longest.
const RETRY_PAUSE: TimeDelta = TimeDelta::seconds(5);
const LONGEST_PAUSE: TimeDelta = TimeDelta::minutes(5);
/// A stop that the price keeps running away from has to be quick.
const LONGEST_STOP_PAUSE: TimeDelta = TimeDelta::seconds(10);
/// After policy has refused a firing. It doubles, up to an hour.
const REFUSED_PAUSE: TimeDelta = TimeDelta::seconds(30);
/// After a person has turned a firing down, or left its link to expire.
const UNWANTED_PAUSE: TimeDelta = TimeDelta::minutes(15);
/// A route through another pair can beat every pool's own price by as much as a feed lags.
const POOL_TOLERANCE: Bps = Bps(50);

/// What a worker has seen of the chain. It reads a balance or a quote only when an [`Intent`] asks for one.
#[derive(Clone, Copy)]
pub struct Sight<'a> {
    pub flags: &'a Flags,
    pub levels: &'a HashMap<Asset, Level>,
    pub purse: Option<Purse>,
    /// An amount, and what the best route gives for it.
    pub quote: Option<(Amount, Amount)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    /// With what stands in its way, if anything does.
    Rest(Option<Hold>),
    NeedsBalance,
    /// It fires if a route gives more than `least` for `amount`.
    NeedsQuote {
        amount: Amount,
        least: Amount,
    },
    Fire(Box<Firing>),
    /// An alert's price has come.
    Ring(Price),
}

/// A trigger that is met.
struct Met {
    leg: Leg,
    /// The worst price that the firing may take.
    worst: Option<Price>,
}

impl Sight<'_> {
    pub(super) fn level(&self, token: &Token) -> Option<&Level> {
        self.levels.get(&token.asset)
    }
}

impl Mandate {
    /// The tokens whose prices it needs now.
    pub fn watched(&self, now: DateTime<Utc>) -> Vec<&Token> {
        match &self.terms {
            _ if self.ending(now).is_some() || (self.terms.schedule().is_some() && !self.is_due(now)) => {
                Vec::new()
            }
            Terms::Order(order) => vec![&order.pay, &order.receive],
            Terms::Transfer(transfer) => vec![&transfer.token],
            Terms::Alert(alert) => vec![&alert.token],
            Terms::Snipe(_) | Terms::Replies => Vec::new(),
        }
    }

    /// A schedule has a turn to take, or to try again.
    pub(super) fn is_due(&self, now: DateTime<Utc>) -> bool {
        let tally = self.tally();
        let was_turned_down = tally
            .last_miss
            .is_some_and(|miss| miss.why.error == ErrorCode::Declined || miss.why == why::cancelled());
        let has_begun = self.terms.schedule().is_some_and(|schedule| schedule.starts_at <= now);
        self.due_at <= now || (tally.is_owed && has_begun && !was_turned_down)
    }

    /// It does not fire again before then.
    pub(super) fn rests_until(&self) -> Option<DateTime<Utc>> {
        let (miss, later_misses) = (self.standing_miss()?, self.tally().misses.saturating_sub(1));
        let is_stop = self.terms.order().is_some_and(|order| order.stop.is_some());
        let steady = RETRY_PAUSE * i32::try_from(later_misses.min(100)).unwrap_or_default();
        let pause = match miss.why.error {
            ErrorCode::Declined => UNWANTED_PAUSE,
            ErrorCode::LinkExpired if !is_stop => UNWANTED_PAUSE,
            ErrorCode::NeedsCountersignature | ErrorCode::PolicyRejected | ErrorCode::HandoffDisabled => {
                (REFUSED_PAUSE * (1 << later_misses.min(7))).min(TimeDelta::hours(1))
            }
            ErrorCode::PriceMoved | ErrorCode::Reverted if is_stop && later_misses < 20 => {
                steady.min(LONGEST_STOP_PAUSE)
            }
            _ => steady.min(LONGEST_PAUSE),
        };
        Some(miss.at + self.terms.schedule().map_or(pause, |schedule| pause.min(schedule.every.length() / 4)))
    }

    pub fn intent(&self, around: &Surroundings, sight: &Sight<'_>, now: DateTime<Utc>) -> Intent {
        let is_busy = || self.firings_that_are(Fate::UnderWay).next().is_some();
        if self.ending(now).is_some() || is_busy() || !self.switches(around, sight.flags).is_empty() {
            return Intent::Rest(None);
        }
        let blindness = || self.blindness(sight, now);
        let met = match &self.terms {
            Terms::Alert(alert) => {
                let level = sight.level(&alert.token);
                let is_met =
                    |level: &&Level| level.held.as_ref().is_some_and(|(low, high)| alert.is_met(low, high));
                let price = level.filter(is_met).and_then(|level| level.spot.price.clone());
                return price.map_or_else(|| Intent::Rest(blindness()), Intent::Ring);
            }
            Terms::Snipe(_) | Terms::Replies => return Intent::Rest(None),
            Terms::Transfer(_) => Ok(self.turn(now).map(|leg| Met { leg, worst: None })),
            Terms::Order(order) => self.price_met(order, sight, now),
        };
        match met {
            Ok(Some(met)) => self.aim(&met, around, sight, now).unwrap_or_else(|| Intent::Rest(blindness())),
            Ok(None) => Intent::Rest(blindness()),
            Err(hold) => Intent::Rest(Some(hold)),
        }
    }

    fn turn(&self, now: DateTime<Utc>) -> Option<Leg> {
        self.is_due(now).then_some(if self.due_at <= now { Leg::Turn } else { Leg::Retry })
    }

    fn blindness(&self, sight: &Sight<'_>, now: DateTime<Utc>) -> Option<Hold> {
        self.watched(now).into_iter().find_map(|token| match sight.level(token)? {
            level if level.spot.is_closed => Some(HoldCode::MarketClosed.because(format!(
                "The market for {} is closed, and its price sets nothing off until it opens.",
                token.label()
            ))),
            level if level.is_blind => Some(HoldCode::NoPrice.because(format!(
                "The server has no current price of {}, and it cannot fire without one.",
                token.label()
            ))),
            _ => None,
        })
    }

    fn price_met(&self, order: &Order, sight: &Sight<'_>, now: DateTime<Utc>) -> Result<Option<Met>, Hold> {
        let level = sight.level(order.priced());
        let reached = |limit: Option<Price>| {
            limit.filter(|limit| level.is_some_and(|level| is_in_reach(order.side, limit, level)))
        };
        if order.schedule.is_some() {
            let worst = reached(order.limit_price());
            return Ok(self
                .turn(now)
                .filter(|_| worst.is_some() == order.limit.is_some())
                .map(|leg| Met { leg, worst }));
        }
        let stop = order.stop_price(self.peak.as_ref()).zip(level);
        let Some((stop, level)) =
            stop.filter(|(stop, level)| level.held.as_ref().is_some_and(|(_, high)| high <= stop))
        else {
            let limit = if order.stop.is_some() { order.target_price() } else { order.limit_price() };
            return Ok(reached(limit).map(|limit| Met { leg: Leg::Limit, worst: Some(limit) }));
        };
        if let Some(limit) = order.limit_price() {
            return match level.spot.price.as_ref().is_some_and(|price| *price >= limit.less(POOL_TOLERANCE)) {
                true => Ok(Some(Met { leg: Leg::Stop, worst: Some(limit) })),
                false => Err(HoldCode::BelowLimit.because("The price has fallen through its stop and its limit, so it does not sell until the price is back at the limit.")),
            };
        }
        if level.lasting_high.as_ref().is_some_and(|high| *high <= stop) {
            return Ok(Some(Met { leg: Leg::Stop, worst: None }));
        }
        let floor = Order::dip_floor(&stop);
        match level.spot.price.as_ref().is_some_and(|price| *price > floor) {
            true => Ok(Some(Met { leg: Leg::Stop, worst: Some(floor) })),
            false => Err(HoldCode::Dip.because(format!(
                "The price is far under its stop. It sells at the market's price if that lasts for {} seconds.",
                DIP_PATIENCE.num_seconds()
            ))),
        }
    }

    /// `None` while a price that it needs is missing.
    fn aim(&self, met: &Met, around: &Surroundings, sight: &Sight<'_>, now: DateTime<Utc>) -> Option<Intent> {
        let (token, size) = self.terms.spending()?;
        let price = sight.level(token).and_then(|level| level.spot.sound_price());
        let whole = size.at(token, price)?;
        let Some(purse) = sight.purse else { return Some(Intent::NeedsBalance) };
        // A spender pulls the coin itself, and its own guard excludes a retry.
        let is_permitted = around.custody == Some(Custody::Permitted);
        let purse = if is_permitted { Purse { wrapped: Amount::ZERO, ..purse } } else { purse };
        let balance = self.funds_in(purse);
        // What has a stop sells what is left of the position, and its retry no more than the allowance that guards it.
        let sells_the_rest = self.terms.order().is_some_and(|order| order.stop.is_some());
        let in_doubt = self.firings_that_are(Fate::InDoubt).filter(|firing| firing.edition == self.edition);
        let rest = in_doubt.map(|firing| firing.amount).fold(balance, Amount::min);
        let amount = if sells_the_rest { whole.min(rest) } else { whole };
        if amount.is_zero() || balance < amount {
            let message = format!(
                "The wallet cannot pay for it: it needs {}. It fires once the wallet can.",
                size.describe(token)
            );
            return Some(Intent::Rest(Some(HoldCode::Unfunded.because(message))));
        }
        // A new turn starts afresh, and what became of a bracket's target says nothing of its stop.
        let starts_afresh = met.leg == Leg::Turn
            || (met.leg == Leg::Stop && self.tally().last_miss.is_some_and(|miss| miss.leg != Leg::Stop));
        if !starts_afresh && self.rests_until().is_some_and(|until| now < until) {
            return Some(Intent::Rest(self.trouble().filter(|trouble| trouble.code != HoldCode::Failing)));
        }
        let least = match (self.terms.order(), &met.worst) {
            (Some(order), Some(worst)) => {
                let other = &sight.level(order.other())?.spot;
                // A limit is a promise, and a dip's floor is better than none.
                let is_floor = met.leg == Leg::Stop && order.limit.is_none();
                Some(order.least_for(
                    amount,
                    worst,
                    other.price.as_ref().filter(|_| other.is_firm || is_floor)?,
                )?)
            }
            _ => None,
        };
        // A stop goes without a quote, so that a crash costs no request for each order.
        if let Some(least) = least.filter(|_| met.leg != Leg::Stop) {
            match sight.quote.filter(|(quoted, _)| *quoted == amount) {
                None => return Some(Intent::NeedsQuote { amount, least }),
                Some((_, out)) if out <= least => return Some(Intent::Rest(None)),
                Some(_) => {}
            }
        }
        if !self.may_link() {
            if let Some(lack) = self.lack_of_grant(around, Some(amount)) {
                return Some(Intent::Rest(Some(lack)));
            }
            let foreseen = self.value().map(|value| value.scaled(amount, whole));
            let present = price.map(|price| price.value_of(amount, token.decimals));
            // A bracket's stop is not held back by what its target would be worth.
            let value = if met.leg == Leg::Stop {
                self.forecast.value.map(|value| value.scaled(amount, whole))
            } else {
                foreseen
            };
            let reasons = self.reasons_for_link(around, value.max(present), now);
            if !reasons.is_empty() {
                return Some(Intent::Rest(Some(Hold::wanting_signature(&reasons, true))));
            }
        }
        let wrapped = self.wrapped_part(amount, purse);
        let firing = Firing { amount, wrapped, cost: size.cost(), least, ..self.next_firing(met.leg) };
        Some(match self.cannot_be_guarded(&firing, is_permitted) {
            true => Intent::Rest(Some(HoldCode::AwaitingFinality.because(
                "A firing failed in a block that is not final yet. A reorg could let both it and another through, so the next waits until that block is final.",
            ))),
            false => Intent::Fire(firing.into()),
        })
    }

    pub(super) fn next_firing(&self, leg: Leg) -> Firing {
        Firing {
            ordinal: self.open.last().map_or(self.settled.tries, |last| last.ordinal) + 1,
            edition: self.edition,
            leg,
            amount: Amount::ZERO,
            wrapped: Amount::ZERO,
            cost: Amount::ZERO,
            least: None,
            order_hash: None,
            token_id: None,
            action: None,
        }
    }

    /// A stop's link is of no use once the price has come back, and a target's must not keep its stop waiting.
    pub(super) fn overtaken_link(&self, sight: &Sight<'_>) -> Option<(ActionId, Refusal)> {
        let order = self.terms.order()?;
        let (stop, (low, high)) =
            (order.stop_price(self.peak.as_ref())?, sight.level(&order.pay)?.held.as_ref()?);
        self.open.iter().find_map(|firing| {
            let why = match firing.leg {
                Leg::Stop if *low > stop => "The price is back above the stop, so the sale was called off.",
                Leg::Limit if *high <= stop => {
                    "The price has fallen to the stop, so the take-profit was called off."
                }
                _ => return None,
            };
            Some((firing.action_in(&[ActionState::AwaitingWallet])?.id, ErrorCode::Cancelled.because(why)))
        })
    }

    /// Both were to sell all of one position, and `other` has. What the wallet buys later is a new position.
    pub fn is_left_over_by(&self, other: &Self) -> bool {
        let whole = |mandate: &Self| {
            let order = mandate.terms.order().filter(|order| order.is_whole_position)?;
            Some(((mandate.wallet, order.pay.asset), order.size.amount))
        };
        let Some(((position, amount), (sold, _))) = whole(self).zip(whole(other)) else { return false };
        let has_sold_it = |firing: &Firing| {
            firing.amount >= amount
                && firing
                    .action
                    .as_ref()
                    .is_some_and(|action| action.created_at > self.authorised_at.max(self.amended_at))
        };
        self.id != other.id && position == sold && other.firings_that_are(Fate::Filled).any(has_sold_it)
    }
}

/// Whether a route could meet the limit. A quote costs many requests, and this costs none.
fn is_in_reach(side: TradeSide, limit: &Price, Level { spot, offered, .. }: &Level) -> bool {
    // A price that lasts for one block is gone when the trade arrives, which then pays its fee for nothing.
    let (Some(price), Some((dearest, cheapest))) = (&spot.price, offered) else { return false };
    // A pool far from its token's feed is no market.
    let is_near = (side == TradeSide::Buy) == (price <= limit) || price.gap_to(limit) <= Bps(200);
    is_near
        && match side {
            TradeSide::Buy => *cheapest <= limit.plus(POOL_TOLERANCE),
            TradeSide::Sell => *dearest >= limit.less(POOL_TOLERANCE),
        }
}
