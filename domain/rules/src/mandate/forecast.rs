//! Whether a firing would be signed unattended, as far as can be told beforehand. Policy has the last word.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::{Hold, HoldCode, Mandate, Surroundings, Terms};
use crate::{
    amount::Amount, asset::Token, flags::Flags, grant::Cover, refusal::ErrorCode, report::Warning, usd::Usd,
};

/// What was found out on the chain about one firing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Forecast {
    /// As the limits would count it.
    pub value: Option<Usd>,
    /// It is a sale at a price that a feed gives, so it counts at that price and has no other value.
    pub is_by_feed: bool,
    /// Reasons for a link that a countersignature lifts.
    pub cautions: Vec<Warning>,
    /// Reasons for a link or a rejection that it does not.
    pub objections: Vec<Warning>,
}

impl Mandate {
    /// It waits for a signature that it may no longer need, or was made before there were forecasts.
    pub fn wants_forecast(&self, now: DateTime<Utc>) -> bool {
        let waits = self.obstacle.as_ref().is_some_and(|hold| hold.code == HoldCode::NeedsCountersignature);
        let has_none = self.forecast == Forecast::default() && !self.is_countersigned;
        self.terms.spending().is_some() && (waits || has_none) && self.ending(now).is_none()
    }

    /// Of one firing, at the highest price at which it is meant to fire.
    pub fn value(&self) -> Option<Usd> {
        let by_price = self.terms.order().and_then(|order| {
            // Without a feed a sale counts at its recent average too, which a trailing stop's peak has raised.
            let high = if self.forecast.is_by_feed {
                order.stop_price(self.peak.as_ref())
            } else {
                self.peak.clone()
            };
            order.value_at_best(high.as_ref())
        });
        self.terms.spending().and_then(|(_, size)| size.usd()).or(by_price.max(self.forecast.value))
    }

    /// What one firing takes from the wallet at the most.
    pub fn draw(&self) -> Option<(Token, Amount)> {
        if let Terms::Snipe(snipe) = &self.terms {
            let coin = snipe.unit.token(&self.chain);
            return Some((coin, snipe.max_price));
        }
        self.terms.spending().map(|(token, size)| (token.clone(), size.amount))
    }

    /// Why the grants of a wallet that trades by them would not cover a firing, of `amount` if that is known.
    pub fn lack_of_grant(&self, around: &Surroundings, amount: Option<Amount>) -> Option<Hold> {
        around.spender?;
        let ((token, most), recurs) = (self.draw()?, amount.is_none() && self.terms.schedule().is_some());
        let amount = amount.unwrap_or(most);
        let lack = Cover::check(&around.grants, &token, amount, recurs).err()?.in_words(&token, amount);
        Some(
            HoldCode::NeedsGrant.because(format!("{lack} A firing needs the owner until a grant covers it.")),
        )
    }

    /// Why a firing of that value would need the owner. Each is a sentence.
    pub(super) fn reasons_for_link(
        &self,
        around: &Surroundings,
        value: Option<Usd>,
        now: DateTime<Utc>,
    ) -> Vec<String> {
        if self.is_countersigned {
            return Vec::new();
        }
        let (limits, mut reasons) = (around.preferences, Vec::new());
        // What is used now says nothing of a later turn.
        let is_next = self.terms.schedule().is_none() || self.is_due(now);
        let left = |limit: Usd, used: Usd| Usd(limit.0.saturating_sub(if is_next { used.0 } else { 0 }));
        let own = around.connection_limit.map(|limit| left(limit.usd(), around.used.by_connection));
        let left =
            left(limits.daily_limit_usd.usd(), around.used.by_account).min(own.unwrap_or(Usd(u128::MAX)));
        match value {
            Some(value) if value > limits.per_action_limit_usd.usd() => reasons.push(format!(
                "A firing counts as ${value}, over the limit of ${} for one action.",
                limits.per_action_limit_usd
            )),
            Some(value) if value >= left => {
                reasons.push(format!(
                    "A firing counts as ${value} and its fee, and ${left} of the daily limit is left."
                ));
            }
            _ => {}
        }
        // A snipe's are of its dearest item, and hold no cheaper one back.
        let cautions = self.forecast.cautions.iter().filter(|_| self.terms.spending().is_some());
        reasons.extend(cautions.map(|caution| caution.message.clone()));
        reasons
    }

    /// Policy's own, from the last firing.
    pub(super) fn refusal_to_sign(&self) -> Option<String> {
        let miss = self.standing_miss().filter(|miss| miss.why.error == ErrorCode::NeedsCountersignature);
        miss.filter(|_| !self.may_link()).map(|miss| miss.why.message)
    }

    /// All that stands between it and firing with nobody there. Empty if it fires unattended.
    pub fn doubts(&self, around: &Surroundings, flags: &Flags, now: DateTime<Utc>) -> Vec<Warning> {
        let switches = self.switches(around, flags).into_iter();
        let mut doubts = Vec::from_iter(switches.map(|hold| Warning::new(hold.code.into(), hold.message)));
        doubts.extend(
            self.lack_of_grant(around, None).map(|lack| Warning::new(lack.code.into(), lack.message)),
        );
        let mut reasons = self.reasons_for_link(around, self.value(), now);
        if reasons.is_empty() {
            reasons.extend(self.refusal_to_sign().or_else(|| self.outruns_daily_limit(around)));
        }
        // The cautions are among the reasons, and keep their own codes.
        let cautions = if self.is_countersigned { &[][..] } else { &self.forecast.cautions };
        reasons.retain(|reason| cautions.iter().all(|caution| caution.message != *reason));
        doubts.extend(cautions.iter().chain(&self.forecast.objections).cloned());
        doubts.extend(reasons.into_iter().map(|reason| Warning::new("may_need_link", reason)));
        doubts
    }

    /// Its first firings fit, and a later one of the same day would not.
    fn outruns_daily_limit(&self, around: &Surroundings) -> Option<String> {
        let (tally, each) = (self.tally(), self.value().filter(|_| !self.is_countersigned)?);
        let in_a_day = match (&self.terms, self.terms.schedule()) {
            (Terms::Snipe(snipe), _) => {
                each.scaled(snipe.budget.min(snipe.max_price.times(snipe.max_items.into())), snipe.max_price)
            }
            (terms, Some(schedule)) => {
                let minutes = |span: TimeDelta| span.num_minutes().unsigned_abs();
                let turns = minutes(TimeDelta::days(1)).div_ceil(minutes(schedule.every.length()));
                each.scaled(
                    Amount::ONE.times(turns.min(terms.firings_left(tally.fills, tally.spent).into())),
                    Amount::ONE,
                )
            }
            _ => return None,
        };
        let limit = around.connection_limit.into_iter().chain([around.preferences.daily_limit_usd]).min()?;
        (in_a_day > limit.usd())
            .then(|| format!("A day of it counts as ${in_a_day}, over the daily limit of ${limit}."))
    }
}
