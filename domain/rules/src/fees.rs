//! How much gas our own transactions may use, what they offer for it, and how far that may rise.

use serde::{Deserialize, Serialize};

use crate::{
    amount::{Amount, Bps},
    refusal::{ErrorCode, Refusal},
};

/// Multiples of the gas price at the first signature. The last is what the budget reserves, and leaves room to cancel
/// a payload that is at its cap.
const FIRST_OFFER: u64 = 2;
const PAYLOAD_CAP: u64 = 5;
const RESERVED: u64 = 6;
/// Multiples of the gas price now, for what must get through a spike. They keep an offer from climbing for ever on a
/// chain that has halted.
const WITHDRAWAL_CAP: u64 = 3;
const CANCELLATION_CAP: u64 = 4;
/// Nodes take a replacement only if it offers a tenth more.
const BUMP: Bps = Bps(1_250);

/// The transaction before ours, or the clock, can make a call dearer by a fixed sum, as when a token reaches the
/// threshold at which it sells its tax. Gas that is not used is not paid for.
const CUSHION: u64 = 300_000;
/// Well under any chain's cap for one transaction. Bytes that no block can take would hold their nonce for good.
const MOST_GAS: u64 = 5_000_000;
/// What creating a Uniswap V3 pool costs by itself.
const POOL_GAS: u64 = 4_600_000;

/// Of an ordinary swap: its gas, and its data once compressed.
const SWAP_GAS: u64 = 150_000;
const SWAP_BYTES: u64 = 300;

/// All that a payment to an address with no code uses.
pub const PLAIN_TRANSFER_GAS: u64 = 21_000;

/// The gas that a node expects a call to need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Estimate(pub u64);

impl Estimate {
    pub fn require_honest(self, opens_pool: bool) -> Result<(), Refusal> {
        if self.0 > if opens_pool { MOST_GAS + POOL_GAS } else { MOST_GAS } {
            return Err(ErrorCode::SimulationFailed.because(
                "Stopped before signing: it would burn far more gas than any honest contract needs.",
            ));
        }
        Ok(())
    }

    /// Enough for a call that runs no code.
    pub fn least_limit(self) -> u64 {
        self.0.saturating_add(self.0 / 4)
    }

    /// A wallet must hold the price of the whole limit, so one that is short of it gets as much cushion as is `affordable`.
    pub fn cushioned_limit(self, affordable: u64) -> u64 {
        self.0.saturating_add(CUSHION).min(affordable).max(self.least_limit())
    }

    /// For a call that a node cannot estimate, since it needs others before it. A simulation reports what it `used`
    /// after refunds, and `carriage` is the estimate for the same data sent to nobody, which has a rollup's charge.
    pub fn from_simulation(used: u64, carriage: Self) -> Self {
        let run = used.saturating_sub(PLAIN_TRANSFER_GAS);
        Self(if run == 0 { carriage.0 } else { run.saturating_add(used / 3).saturating_add(carriage.0) })
    }

    /// The gas of all steps, from what each used in simulation, if this is the first one's estimate. A simulation
    /// leaves out a rollup's charge for data, which every step pays.
    pub fn with_later_steps(self, simulated: &[u64]) -> u64 {
        let surcharge = self.0.saturating_sub(simulated.first().copied().unwrap_or_default());
        simulated.iter().fold(0, |sum: u64, gas| sum.saturating_add(*gas).saturating_add(surcharge))
    }
}

/// The chain's going rates, per unit of gas.
#[derive(Clone, Copy, Debug)]
pub struct Rates {
    pub price: Amount,
    pub tip: Amount,
    pub surcharge: Surcharge,
}

/// What a chain of the OP stack takes from the sender on top of gas: for the transaction's data, and for its operator.
/// No field of a transaction caps it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Surcharge {
    /// For a transaction with no data.
    pub fixed: Amount,
    /// Of data that cannot be compressed.
    pub per_thousand_bytes: Amount,
    pub per_million_gas: Amount,
}

impl Surcharge {
    /// A zero counts as a quarter of a byte, which is about what compression leaves of one in a contract's arguments.
    pub fn on(self, data: &[u8], gas: u64) -> Amount {
        self.on_quarter_bytes(data.iter().map(|byte| if *byte == 0 { 1 } else { 4 }).sum(), gas)
    }

    /// An ordinary swap's, for each unit of its gas. With it, a gas price ranks routes and sizes reserves on any chain.
    pub fn per_gas(self) -> Amount {
        self.on_quarter_bytes(SWAP_BYTES * 4, SWAP_GAS).scaled(Amount::ONE, u128::from(SWAP_GAS).into())
    }

    fn on_quarter_bytes(self, quarters: u64, gas: u64) -> Amount {
        let data = self.per_thousand_bytes.scaled(u128::from(quarters).into(), 4_000.into());
        let operator = self.per_million_gas.scaled(u128::from(gas).into(), 1_000_000.into());
        [self.fixed, data, operator].into_iter().sum()
    }
}

/// What an offer is for, which decides how high it may go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Payload,
    /// Anything that the owner asked for on the account page. No budget bounds it.
    Withdrawal,
    Cancellation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offer {
    pub max_fee: Amount,
    pub tip: Amount,
    first_price: Amount,
    /// What the sender keeps in hand for the chain's [`Surcharge`].
    #[serde(default)]
    surcharge: Amount,
}

impl Offer {
    pub fn first(rates: Rates) -> Self {
        Self {
            max_fee: rates.price.times(FIRST_OFFER),
            tip: rates.tip.min(rates.price),
            first_price: rates.price,
            surcharge: Amount::ZERO,
        }
    }

    /// With room for the `expected` surcharge to rise as far as the gas price may.
    pub fn with_surcharge(self, expected: Amount) -> Self {
        Self { surcharge: expected.times(FIRST_OFFER), ..self }
    }

    /// What the sender must have for a node to take a transaction with that gas limit.
    pub fn most_fee(self, limit: u64) -> Amount {
        self.max_fee.times(limit).saturating_add(self.surcharge)
    }

    /// What the budget reserves for the surcharge.
    pub fn surcharge_ceiling(self) -> Amount {
        self.surcharge.times(RESERVED / FIRST_OFFER)
    }

    /// What the budget reserves for a unit of gas.
    pub fn ceiling(self) -> Amount {
        self.first_price.times(RESERVED)
    }

    pub fn gas_paid_by(self, coins: Amount) -> u64 {
        coins
            .saturating_sub(self.surcharge)
            .0
            .checked_div(self.max_fee.0)
            .map_or(u64::MAX, |gas| gas.saturating_to())
    }

    /// `None` once the cap leaves no room for an offer that nodes would take in place of this one.
    pub fn raised(self, rates: Rates, purpose: Purpose) -> Option<Self> {
        let cap = match purpose {
            Purpose::Payload => self.first_price.times(PAYLOAD_CAP),
            Purpose::Withdrawal => self.first_price.times(PAYLOAD_CAP).max(rates.price.times(WITHDRAWAL_CAP)),
            Purpose::Cancellation => self.ceiling().max(rates.price.times(CANCELLATION_CAP)),
        };
        let [least_fee, least_tip] = [self.max_fee, self.tip].map(least_above);
        let max_fee = least_fee.max(rates.price.times(FIRST_OFFER).min(cap));
        (max_fee <= cap).then(|| Self { max_fee, tip: least_tip.max(rates.tip).min(max_fee), ..self })
    }

    /// The least that nodes would take in place of this one.
    pub fn barely_raised(self) -> Self {
        Self { max_fee: least_above(self.max_fee), tip: least_above(self.tip), ..self }
    }

    /// No higher than `coins` pay for `gas`. `None` if nodes would not take that in place of `earlier`.
    pub fn lowered_to_fit(self, coins: Amount, gas: u64, earlier: Self) -> Option<Self> {
        let coins = coins.saturating_sub(self.surcharge);
        let max_fee = self.max_fee.min(coins.scaled(Amount::ONE, Amount::from(u128::from(gas))));
        (max_fee >= least_above(earlier.max_fee)).then(|| Self {
            max_fee,
            tip: self.tip.min(max_fee),
            ..self
        })
    }
}

fn least_above(offered: Amount) -> Amount {
    offered.plus(BUMP).saturating_add(Amount::ONE)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn replaces(new: Offer, old: Offer) -> bool {
        new.max_fee >= old.max_fee.plus(Bps(1_000))
            && new.tip >= old.tip.plus(Bps(1_000))
            && new.tip <= new.max_fee
    }

    fn rates() -> impl Strategy<Value = Rates> {
        (100..1_000_000u128, 0..1_000_000u128).prop_map(|(price, tip)| Rates {
            price: price.into(),
            tip: tip.into(),
            surcharge: Surcharge::default(),
        })
    }

    #[test]
    fn a_limit_has_a_fixed_cushion_as_far_as_the_wallet_can_pay_for_one() {
        let limits = [u64::MAX, 200_000, 0].map(|affordable| Estimate(152_000).cushioned_limit(affordable));
        assert_eq!(limits, [452_000, 200_000, 190_000]);
        assert_eq!(Estimate(4_000_000).cushioned_limit(u64::MAX), 5_000_000);
    }

    #[test]
    fn a_rollups_charge_for_data_is_expected_of_every_step() {
        assert_eq!(Estimate(46_000 + 9_000).with_later_steps(&[46_000, 120_000]), 166_000 + 2 * 9_000);
        assert_eq!(Estimate::default().with_later_steps(&[46_000, 120_000]), 166_000);
    }

    #[test]
    fn an_offer_in_a_spike_is_no_more_than_the_wallet_can_pay() {
        let at =
            |price: u128| Rates { price: price.into(), tip: price.into(), surcharge: Surcharge::default() };
        let first = Offer::first(at(100));
        let cancel = first.raised(at(10_000), Purpose::Cancellation).unwrap();
        let with = |coins: u128| cancel.lowered_to_fit(coins.into(), 1_000, first);
        assert_eq!((with(20_000_000), with(200_000)), (Some(cancel), None));
        let lowered = with(3_000_000).unwrap();
        assert!(lowered.max_fee == Amount::from(3_000u128) && replaces(lowered, first));
    }

    #[test]
    fn a_surcharge_is_kept_in_hand_on_top_of_the_gas_through_every_raise() {
        let surcharge =
            Surcharge { fixed: 500.into(), per_thousand_bytes: 4_000.into(), per_million_gas: 100.into() };
        let expected = surcharge.on(&[0, 0, 0, 0, 7, 7], 50_000);
        assert_eq!(expected, Amount::from(500 + 3 * 4 + 5));
        let rates = Rates { price: 10.into(), tip: 1.into(), surcharge };
        let first = Offer::first(rates).with_surcharge(expected);
        assert_eq!(first.most_fee(1_000), Amount::from(20_000 + 2 * 517));
        assert_eq!(first.gas_paid_by(first.most_fee(1_000)), 1_000);
        let cancel = first.raised(Rates { price: 1_000.into(), ..rates }, Purpose::Cancellation).unwrap();
        assert_eq!(
            cancel.lowered_to_fit(31_034.into(), 1_000, first).unwrap().most_fee(1_000),
            31_034.into()
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_payload_stays_under_its_cap_and_its_cancellation_outbids_any_spike(
            rates in prop::collection::vec(rates(), 12..13),
        ) {
            let mut offer = Offer::first(rates[0]);
            for now in &rates[1..] {
                if let Some(raised) = offer.raised(*now, Purpose::Payload) {
                    prop_assert!(replaces(raised, offer) && raised.max_fee < offer.ceiling());
                    offer = raised;
                }
            }
            prop_assert_eq!(offer.raised(rates[0], Purpose::Payload), None);
            let cancel = offer.raised(rates[1], Purpose::Cancellation).unwrap();
            prop_assert!(replaces(cancel, offer) && cancel.max_fee >= rates[1].price.times(2));
        }

        #[test]
        fn a_withdrawal_follows_the_market_and_stops_climbing_where_that_does(first in rates(), now in rates()) {
            let raise = |offer: &Offer| offer.raised(now, Purpose::Withdrawal);
            let last = std::iter::successors(Some(Offer::first(first)), raise).last().unwrap();
            prop_assert!(last.max_fee >= now.price.times(2));
            prop_assert!(last.max_fee <= first.price.times(5).max(now.price.times(3)));
            prop_assert!(last.raised(now, Purpose::Cancellation).is_some());
        }
    }
}
