//! Dollar values and prices.

use std::fmt;

use alloy_primitives::U512;
use bigdecimal::{BigDecimal, RoundingMode, ToPrimitive, Zero};

use crate::{
    amount::{Amount, Bps, ten_to_the},
    number::Number,
    refusal::Refusal,
    text_form::json_text,
};

/// Millionths of a dollar.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Usd(pub u128);

impl std::iter::Sum for Usd {
    fn sum<I: Iterator<Item = Self>>(values: I) -> Self {
        Self(values.fold(0, |total, value| total.saturating_add(value.0)))
    }
}

impl fmt::Display for Usd {
    /// To the cent, except that a fraction of a cent keeps its digits instead of reading as free.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dollars = Amount::from(self.0);
        match self.0 {
            0 => f.write_str("0.00"),
            1..10_000 => f.write_str(&dollars.display(6)),
            _ => dollars.to_decimal(6).with_scale_round(2, RoundingMode::HalfUp).write_plain_string(f),
        }
    }
}

impl std::str::FromStr for Usd {
    type Err = bigdecimal::ParseBigDecimalError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(|dollars| Self::from_dollars(&dollars))
    }
}

/// Serialises a [`Usd`] exactly, where its text form would round it to cents.
pub(crate) mod micros {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    use super::Usd;

    pub fn serialize<S: Serializer>(usd: &Usd, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&usd.0)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Usd, D::Error> {
        String::deserialize(deserializer)?.parse().map(Usd).map_err(D::Error::custom)
    }
}

impl Usd {
    pub const fn dollars(dollars: u128) -> Self {
        Self(dollars * 1_000_000)
    }

    /// `part` in `whole` of this, rounded up; nothing if `whole` is nothing.
    pub fn scaled(self, part: Amount, whole: Amount) -> Self {
        if whole.is_zero() {
            return Self(0);
        }
        Self((U512::from(self.0) * U512::from(part.0)).div_ceil(U512::from(whole.0)).saturating_to())
    }

    fn from_dollars(dollars: &BigDecimal) -> Self {
        let micros = (dollars * ten_to_the(6)).with_scale_round(0, RoundingMode::HalfUp);
        Self(micros.to_u128().unwrap_or(u128::MAX))
    }
}

json_text!(Usd);

/// Dollars for one whole token. Always above zero.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Price(BigDecimal);

impl Price {
    pub fn one_dollar() -> Self {
        Self(1.into())
    }

    pub(crate) fn of(dollars: &Number) -> Self {
        Self(dollars.value().clone())
    }

    pub(crate) fn times(&self, factor: &BigDecimal) -> Self {
        Self(&self.0 * factor)
    }

    /// A share that would leave nothing leaves the least that there is.
    pub fn less(&self, share: Bps) -> Self {
        self.times(&BigDecimal::new(Bps::WHOLE.0.saturating_sub(share.0).max(1).into(), 4))
    }

    pub fn plus(&self, share: Bps) -> Self {
        self.times(&BigDecimal::new(Bps::WHOLE.0.saturating_add(share.0).into(), 4))
    }

    /// To six digits, as a person would give it.
    pub fn rounded(&self) -> Number {
        Number::of_positive(self.0.with_prec(6))
    }

    /// How much of a token priced at `other` that amount is worth, rounded up.
    pub fn exchanged(
        &self,
        amount: Amount,
        decimals: u8,
        other: &Self,
        other_decimals: u8,
    ) -> Result<Amount, Refusal> {
        let raw = amount.to_decimal(decimals) * &self.0 * ten_to_the(other_decimals) / &other.0;
        Amount::rounded_down(&raw.with_scale_round(0, RoundingMode::Up))
    }

    pub fn from_feed(answer: Amount, decimals: u8) -> Option<Self> {
        Self::positive(answer.to_decimal(decimals))
    }

    /// The price of a token of which `amount` trades for `other_amount` of one priced at `self`.
    pub fn implied(
        &self,
        other_amount: Amount,
        other_decimals: u8,
        amount: Amount,
        decimals: u8,
    ) -> Option<Self> {
        if amount.is_zero() {
            return None;
        }
        Self::positive(
            (&self.0 * other_amount.to_decimal(other_decimals) / amount.to_decimal(decimals)).with_prec(18),
        )
    }

    /// The price of a token whose smallest unit trades for 1.0001^`tick` smallest units of one priced at `self`.
    pub fn at_tick(&self, tick: i32, other_decimals: u8, decimals: u8) -> Option<Self> {
        let (mut power, mut ratio) = (BigDecimal::new(10_001.into(), 4), BigDecimal::from(1));
        for bit in 0..32 - tick.unsigned_abs().leading_zeros() {
            if (tick.unsigned_abs() >> bit) & 1 == 1 {
                ratio = (ratio * &power).with_prec(40);
            }
            power = power.square().with_prec(40);
        }
        let per_token = &self.0 * ten_to_the(decimals) / ten_to_the(other_decimals);
        Self::positive(if tick < 0 { per_token / ratio } else { per_token * ratio }.with_prec(18))
    }

    /// The price of something that is worth `self` of a token that is priced at `other`.
    pub fn quoted_in(&self, other: &Self) -> Self {
        Self((&self.0 * &other.0).with_prec(18))
    }

    /// A pool can be pushed to a price that takes more digits to write than a number may have.
    pub fn is_plausible(&self) -> bool {
        self.0.order_of_magnitude().abs() <= 60
    }

    /// Of one whole token, given that of its smallest unit.
    pub fn of_whole(&self, decimals: u8) -> Self {
        self.times(&ten_to_the(decimals))
    }

    pub fn change_to(&self, later: &Self) -> Change {
        Change(
            (&later.0 * BigDecimal::from(100) / &self.0 - BigDecimal::from(100))
                .with_scale_round(2, RoundingMode::HalfUp),
        )
    }

    fn positive(price: BigDecimal) -> Option<Self> {
        (!price.is_zero()).then_some(Self(price))
    }

    /// How far the lower of the two is below the higher.
    pub fn gap_to(&self, other: &Self) -> Bps {
        let (low, high) = (&self.min(other).0, &self.max(other).0);
        Bps(((high - low) * BigDecimal::from(Bps::WHOLE.0) / high).to_u32().unwrap_or(Bps::WHOLE.0))
    }

    pub fn value_of(&self, amount: Amount, decimals: u8) -> Usd {
        Usd::from_dollars(&(amount.to_decimal(decimals) * &self.0))
    }

    /// Rounded down, so that it is never worth more than was asked.
    pub fn amount_worth(&self, dollars: &Number, decimals: u8) -> Result<Amount, Refusal> {
        Amount::rounded_down(&(dollars.value() * ten_to_the(decimals) / &self.0))
    }
}

/// In percent, to two decimals.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Change(BigDecimal);

impl Change {
    pub fn direction(&self) -> std::cmp::Ordering {
        self.0.cmp(&BigDecimal::zero())
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_zero() { f.write_str("0.00") } else { self.0.write_plain_string(f) }
    }
}

impl std::str::FromStr for Price {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        text.parse().map(|dollars| Self::of(&dollars))
    }
}

json_text!(Price);
crate::text_form::sql_text!(Price);

impl fmt::Display for Price {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.with_prec(8).normalized().write_plain_string(f)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn dollars_convert_at_the_feeds_price() {
        let ether = Price::from_feed(300_000_000_000.into(), 8).unwrap();
        let amount = ether.amount_worth(&"25".parse().unwrap(), 18).unwrap();
        assert_eq!(amount, 8_333_333_333_333_333.into());
        assert_eq!(ether.value_of(amount, 18).to_string(), "25.00");
        assert_eq!(ether.value_of(1_000_000_000_000.into(), 18).to_string(), "0.003");
        let implied = ether.implied(10u128.pow(18).into(), 18, 300_000_000_000.into(), 6).unwrap();
        assert_eq!(implied.to_string(), "0.01");
    }

    #[test]
    fn a_tick_is_a_ten_thousandth_compounded() {
        let dollar = Price::from_feed(Amount::ONE, 0).unwrap();
        let price = |tick, other_decimals| dollar.at_tick(tick, other_decimals, 18).unwrap().to_string();
        assert_eq!(
            [price(0, 18), price(1, 18), price(10_000, 18), price(-196_256, 6)],
            ["1", "1.0001", "2.7181459", "3000.1043"]
        );
    }

    #[test]
    fn a_zero_answer_is_no_price() {
        assert_eq!(Price::from_feed(Amount::ZERO, 8), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_dollar_amount_never_buys_more_than_its_worth(answer in 1..u64::MAX, dollars in 1..1_000_000u64, decimals in 0..=24u8) {
            let price = Price::from_feed(u128::from(answer).into(), 8).unwrap();
            let amount = price.amount_worth(&dollars.to_string().parse().unwrap(), decimals).unwrap();
            let worth = |amount: Amount| amount.to_decimal(decimals) * &price.0;
            prop_assert!(worth(amount) <= dollars);
            prop_assert!(worth(amount.saturating_add(Amount::ONE)) > dollars);
        }
    }
}
