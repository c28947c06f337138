//! Only an allowance keeps a retry and a reverted firing from both going through, and the native coin has none. So an
//! order that fires once wraps the coin, approves exactly that, and swaps the wrapped coin, all in one block.

use super::{Mandate, Order};
use crate::{amount::Amount, asset::Asset};

/// What a wallet can spend on a mandate.
#[derive(Clone, Copy, Debug, Default)]
pub struct Purse {
    /// Of the token that is paid.
    pub balance: Amount,
    /// Of the wrapped coin. It matters only to a mandate that wraps.
    pub wrapped: Amount,
}

impl Mandate {
    /// A recurring order can spend its next turn's room on a retry, and so needs no allowance.
    pub fn wraps(&self) -> bool {
        self.terms.order().is_some_and(|order| order.pay.asset == Asset::Native && order.schedule.is_none())
    }

    /// What its failed firings have wrapped and not spent.
    pub fn left_wrapped(&self) -> Amount {
        if self.wraps() { self.tally().prepared } else { Amount::ZERO }
    }

    /// A stop also reaches what another order has left wrapped, which would otherwise be out of its protection.
    pub(super) fn funds_in(&self, purse: Purse) -> Amount {
        let is_stop = |order: &Order| order.stop.is_some();
        let reach = match self.wraps() && self.terms.order().is_some_and(is_stop) {
            true => purse.wrapped,
            false => purse.wrapped.min(self.left_wrapped()),
        };
        purse.balance.saturating_add(reach)
    }

    /// How much of `amount` is not wrapped anew: what it has left wrapped, or what the coin falls short by.
    pub(super) fn wrapped_part(&self, amount: Amount, purse: Purse) -> Amount {
        purse.wrapped.min(self.left_wrapped()).max(amount.saturating_sub(purse.balance)).min(amount)
    }

    /// For an owner who would otherwise miss it among the coin.
    pub fn word_of_wrapped(&self) -> Option<String> {
        let (coin, _) = self.terms.spending().filter(|_| !self.left_wrapped().is_zero())?;
        Some(format!(
            "A firing that failed has left {} wrapped in the wallet. A swap for {} unwraps it, one for one.",
            coin.describe(self.left_wrapped()),
            coin.label()
        ))
    }
}
