//! The trades that take holdings to their target shares.

use std::{cmp::Reverse, fmt, str::FromStr};

use crate::{
    amount::{Amount, Bps, Percent},
    refusal::{ErrorCode, Refusal},
    text_form::json_text,
    usd::Usd,
};

/// Thirds and sevenths, given to two decimals, miss the whole by a little.
const ROUNDING: u32 = 10;
/// A smaller trade is not worth its network fee, unless it sells a holding out.
const LEAST_SHARE: Bps = Bps(10);
const LEAST_TRADE: Usd = Usd::dollars(1);

/// A [`Percent`] that may be nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share(pub Bps);

#[derive(Clone, Copy, Debug)]
pub struct Holding {
    pub amount: Amount,
    pub value: Usd,
    pub target: Bps,
}

/// `from` and `to` are places among the holdings. It spends only what the wallet has now, so it needs no other leg.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leg {
    pub from: usize,
    pub to: usize,
    pub amount: Amount,
}

impl FromStr for Share {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        if text.contains('0') && text.trim_matches(['0', '.', '%', ' ']).is_empty() {
            return Ok(Self(Bps(0)));
        }
        text.parse().map(|Percent(share)| Self(share))
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Percent(self.0).fmt(f)
    }
}

json_text!(Share);

pub fn require_whole(shares: impl Iterator<Item = Share>) -> Result<(), Refusal> {
    let total = Bps(shares.fold(0, |total, Share(share)| share.0.saturating_add(total)));
    if total.0.abs_diff(Bps::WHOLE.0) > ROUNDING {
        return Err(ErrorCode::InvalidInput
            .because(format!("targets: They add up to {total}, and must add up to 100%.")));
    }
    Ok(())
}

/// The largest surplus pays for the largest lack first, which makes fewer legs than there are holdings.
pub fn legs(holdings: &[Holding]) -> Vec<Leg> {
    let total = Amount::from(holdings.iter().map(|holding| holding.value).sum::<Usd>().0);
    let weight = |holding: &Holding| Amount::from(u128::from(holding.target.0));
    let whole: Amount = holdings.iter().map(weight).sum();
    let (mut surpluses, mut lacks) = (Vec::new(), Vec::new());
    for (at, holding) in holdings.iter().enumerate() {
        let (value, due) = (Amount::from(holding.value.0), total.scaled(weight(holding), whole));
        surpluses.extend((value > due).then(|| (at, value.saturating_sub(due))));
        lacks.extend((value < due).then(|| (at, due.saturating_sub(value))));
    }
    surpluses.sort_by_key(|(_, surplus)| Reverse(*surplus));
    lacks.sort_by_key(|(_, lack)| Reverse(*lack));
    let (least, mut legs) = (total.portion(LEAST_SHARE).max(LEAST_TRADE.0.into()), Vec::<Leg>::new());
    for (from, mut surplus) in surpluses {
        let (Holding { amount: held, value, target }, first) = (holdings[from], legs.len());
        let sells_out = target.0 == 0 && value >= LEAST_TRADE;
        for (to, lack) in &mut lacks {
            let worth = surplus.min(*lack);
            if worth >= least || (sells_out && legs.len() == first && !worth.is_zero()) {
                (surplus, *lack) = (surplus.saturating_sub(worth), lack.saturating_sub(worth));
                legs.push(Leg { from, to: *to, amount: held.scaled(worth, value.0.into()) });
            }
        }
        let own = &mut legs[first..];
        let left = held.saturating_sub(own.iter().map(|leg| leg.amount).sum());
        if let Some(leg) = own.first_mut().filter(|_| sells_out) {
            leg.amount = leg.amount.saturating_add(left);
        }
    }
    legs.retain(|leg| !leg.amount.is_zero());
    legs
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_legs_reach_the_targets_and_spend_only_what_is_held(
            rows in prop::collection::vec((0..50_000u128, 0..5u32), 2..8),
        ) {
            let whole: u32 = rows.iter().map(|(_, weight)| weight).sum();
            prop_assume!(whole > 0);
            // A unit of each is worth a millionth of a dollar.
            let holdings = Vec::from_iter(rows.iter().map(|&(dollars, weight)| {
                let value = Usd::dollars(dollars);
                Holding { amount: value.0.into(), value, target: Bps(weight * 10_000 / whole) }
            }));
            let legs = legs(&holdings);
            let total: u128 = holdings.iter().map(|holding| holding.value.0).sum();
            prop_assert!(legs.len() < holdings.len());
            for (at, holding) in holdings.iter().enumerate() {
                let moved = |pick: fn(&Leg) -> usize| -> u128 {
                    legs.iter().filter(|leg| pick(leg) == at).map(|leg| leg.amount.0.to::<u128>()).sum()
                };
                let (sold, bought) = (moved(|leg| leg.from), moved(|leg| leg.to));
                prop_assert!(sold <= holding.value.0 && (sold == 0 || bought == 0));
                let (after, due) = (holding.value.0 - sold + bought, total * u128::from(rows[at].1) / u128::from(whole));
                prop_assert!(after.abs_diff(due) <= total / 100 + 8_000_000, "{after} against {due}");
                prop_assert!(holding.target.0 > 0 || after == 0);
            }
        }
    }

    #[test]
    fn targets_add_up_to_the_whole_but_for_rounding() {
        let total = |shares: &[&str]| require_whole(shares.iter().map(|share| share.parse().unwrap()));
        assert!(total(&["33.33", "33.33 %", "33.33%", "0"]).is_ok());
        assert!(total(&["60", "30"]).unwrap_err().message.contains("90%"));
    }
}
