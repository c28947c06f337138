//! What an unattended action holds of the customer's limits, and what it finally costs.

use serde::{Deserialize, Serialize};

use crate::{amount::Amount, asset::Asset, usd::Usd};

/// An amount with what it was worth when it was judged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Valued {
    pub amount: Amount,
    #[serde(with = "crate::usd::micros")]
    pub usd: Usd,
}

impl Valued {
    /// At the same price, rounded up.
    pub fn worth_of(self, amount: Amount) -> Usd {
        self.usd.scaled(amount, self.amount)
    }

    /// A holding at its average cost, after some of it has left.
    pub fn less(self, sold: Amount) -> Self {
        let amount = self.amount.saturating_sub(sold);
        Self { amount, usd: self.worth_of(amount) }
    }

    pub fn plus(self, bought: Self) -> Self {
        Self {
            amount: self.amount.saturating_add(bought.amount),
            usd: [self.usd, bought.usd].into_iter().sum(),
        }
    }
}

/// The worst case of an action: the most that may leave, and the most that its fees may come to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reservation {
    pub spends: Vec<(Asset, Valued)>,
    pub fee: Valued,
}

impl Reservation {
    pub fn principal(&self) -> Usd {
        self.spends.iter().map(|(_, valued)| valued.usd).sum()
    }

    pub fn total(&self) -> Usd {
        [self.principal(), self.fee.usd].into_iter().sum()
    }

    /// The fee that was paid and, if anything was spent, the principal less what is `unspent`, as Seaport shows or as parts were not made. What a
    /// token's logs say of the amount plays no part: its maker writes those, and could make a trade look free.
    pub fn settle(&self, has_spent: bool, unspent: &[(Asset, Amount)], fee: Amount) -> Usd {
        let spent = self.spends.iter().filter(|_| has_spent).map(|(asset, valued)| {
            valued.less(unspent.iter().filter(|(kept, _)| kept == asset).map(|(_, amount)| *amount).sum()).usd
        });
        spent.chain([self.fee.worth_of(fee)]).sum()
    }
}

/// Open reservations of any age, and what was settled in the last 24 hours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Used {
    pub by_account: Usd,
    pub by_connection: Usd,
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_action_within_its_bounds_settles_within_its_reservation(
            most in 1..u128::MAX,
            (most_fee, fee) in (1..u128::from(u64::MAX)).prop_flat_map(|most| (Just(most), 0..=most)),
            micros in 1..1_000_000_000_000u128,
        ) {
            let valued = |amount: u128| Valued { amount: amount.into(), usd: Usd(micros) };
            let reservation = Reservation { spends: vec![(Asset::Native, valued(most))], fee: valued(most_fee) };
            prop_assert!((reservation.principal()..=reservation.total()).contains(&reservation.settle(true, &[], fee.into())));
            prop_assert_eq!(reservation.settle(true, &[], most_fee.into()), reservation.total());
            prop_assert_eq!(reservation.settle(true, &[(Asset::Native, most.into())], Amount::ZERO), Usd(0));
            prop_assert!(reservation.settle(false, &[], fee.into()) <= Usd(micros));
            prop_assert_eq!(reservation.settle(false, &[], fee.into()) == Usd(0), fee == 0);
        }
    }
}
