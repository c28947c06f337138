//! Matches what was disposed of with the lots in which it was acquired. An unknown cost is never a cost of nothing.

use std::{cmp::Reverse, collections::BTreeMap};

use alloy_primitives::U256;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{amount::Amount, asset::Asset, bounds::rounding, portfolio::Profit, usd::Usd};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ts_rs::TS, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[ts(rename = "TaxMethod")]
pub enum Method {
    /// The oldest lot first.
    #[default]
    Fifo,
    /// The dearest lot first, and those of unknown cost last.
    Hifo,
    Average,
}

/// What one transaction did to one asset.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub kind: Kind,
    pub amount: Amount,
    /// What was paid or got for it.
    pub value: Option<Usd>,
    /// Its share of the network fee.
    pub fee: Usd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Acquired,
    Sold,
    /// To somebody else. Only the owner knows whether that was a payment, a gift or a move to an account elsewhere.
    Sent,
    /// On network and bridge fees. It uses up lots, and is not listed.
    Spent,
}

/// Of one lot. Entries are given by their places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Disposal {
    pub entry: usize,
    /// `None` for an average, and for what was held before the first entry.
    pub acquired_in: Option<usize>,
    pub amount: Amount,
    pub proceeds: Option<Usd>,
    pub cost: Option<Usd>,
    /// Of acquiring it and of disposing of it.
    pub fees: Usd,
}

#[derive(Clone, Copy, Default)]
struct Lot {
    entry: Option<usize>,
    amount: Amount,
    value: Option<Usd>,
    fee: Usd,
}

impl Disposal {
    pub fn gain(&self) -> Option<Profit> {
        Some(Profit { proceeds: self.proceeds?, cost: [self.cost?, self.fees].into_iter().sum() })
    }
}

impl Lot {
    /// The last part has all that is left, so rounding loses nothing.
    fn take(&mut self, amount: Amount) -> Self {
        let whole = self.amount;
        let split = |usd: &mut Usd| {
            let part = usd.scaled(amount, whole);
            usd.0 -= part.0;
            part
        };
        self.amount = whole.saturating_sub(amount);
        Self { entry: self.entry, amount, value: self.value.as_mut().map(split), fee: split(&mut self.fee) }
    }

    fn merge(&mut self, other: Self) {
        self.amount = self.amount.saturating_add(other.amount);
        self.value = other.value.map(|value| [value, self.value.unwrap_or_default()].into_iter().sum());
        self.fee = [self.fee, other.fee].into_iter().sum();
    }
}

/// In the order in which they are used. An average has two: all that has a cost, and all that has none.
struct Lots {
    method: Method,
    open: BTreeMap<(Reverse<Option<Amount>>, Option<usize>), Lot>,
}

impl Lots {
    fn add(&mut self, lot: Lot) {
        let unit_cost =
            lot.value.map(|cost| Amount::from(cost.0).scaled(Amount(U256::ONE << 160), lot.amount));
        let key = match self.method {
            _ if lot.amount.is_zero() => return,
            Method::Fifo => (Reverse(None), lot.entry),
            Method::Hifo => (Reverse(unit_cost), lot.entry),
            Method::Average => (Reverse(unit_cost.map(|_| Amount::ZERO)), None),
        };
        self.open.entry(key).or_insert(Lot { entry: key.1, ..Lot::default() }).merge(lot);
    }

    fn take(&mut self, mut wanted: Amount) -> Vec<Lot> {
        let mut held = if self.method == Method::Average {
            self.open.values().map(|lot| lot.amount).sum()
        } else {
            Amount::ZERO
        };
        let (mut taken, mut emptied) = (Vec::new(), Vec::new());
        for (key, lot) in &mut self.open {
            if wanted.is_zero() {
                break;
            }
            let share = if self.method == Method::Average { wanted.scaled(lot.amount, held) } else { wanted }
                .min(lot.amount);
            (wanted, held) = (wanted.saturating_sub(share), held.saturating_sub(lot.amount));
            taken.extend((!share.is_zero()).then(|| lot.take(share)));
            emptied.extend(lot.amount.is_zero().then_some(*key));
        }
        for key in emptied {
            self.open.remove(&key);
        }
        taken
    }
}

/// `entries` are of one asset, the oldest first. What they do not explain of their own disposals, or of today's
/// `balance`, was there from the start, at an unknown cost.
pub fn disposals(asset: Asset, entries: &[Entry], balance: Amount, method: Method) -> Vec<Disposal> {
    let (mut gained, mut lost, mut lacking) = (Amount::ZERO, Amount::ZERO, Amount::ZERO);
    for entry in entries {
        let total = if entry.kind == Kind::Acquired { &mut gained } else { &mut lost };
        *total = total.saturating_add(entry.amount);
        lacking = lacking.max(lost.saturating_sub(gained));
    }
    let unexplained = Some(balance.saturating_add(lost).saturating_sub(gained))
        .filter(|more| *more > rounding(asset, gained));
    let (mut lots, mut disposals) = (Lots { method, open: BTreeMap::new() }, Vec::new());
    lots.add(Lot { amount: lacking.max(unexplained.unwrap_or_default()), ..Lot::default() });
    for (at, &Entry { kind, amount, value, fee }) in entries.iter().enumerate() {
        let mut whole = Lot { entry: Some(at), amount, value, fee };
        if kind == Kind::Acquired {
            lots.add(whole);
            continue;
        }
        for lot in lots.take(amount).into_iter().filter(|_| kind != Kind::Spent) {
            let part = whole.take(lot.amount);
            let fees = [lot.fee, part.fee].into_iter().sum();
            disposals.push(Disposal {
                entry: at,
                acquired_in: lot.entry,
                amount: lot.amount,
                proceeds: part.value,
                cost: lot.value,
                fees,
            });
        }
    }
    disposals
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const METHODS: [Method; 3] = [Method::Fifo, Method::Hifo, Method::Average];

    fn entry(kind: Kind, amount: u128, dollars: Option<u128>, fee: u128) -> Entry {
        Entry { kind, amount: amount.into(), value: dollars.map(Usd::dollars), fee: Usd::dollars(fee) }
    }

    /// Each as its lot, amount, proceeds, cost, fees and gain.
    fn told(entries: &[Entry], balance: u128, method: Method) -> Vec<String> {
        let or_unknown = |value: Option<String>| value.unwrap_or("?".to_owned());
        let row = |one: Disposal| {
            let [proceeds, cost] =
                [one.proceeds, one.cost].map(|usd| or_unknown(usd.map(|usd| usd.to_string())));
            let (lot, gain) = (
                or_unknown(one.acquired_in.map(|at| at.to_string())),
                or_unknown(one.gain().map(|gain| gain.to_string())),
            );
            format!("{lot} {} {proceeds} {cost} {} {gain}", one.amount, one.fees)
        };
        disposals(Asset::Native, entries, balance.into(), method).into_iter().map(row).collect()
    }

    #[test]
    fn each_method_gives_the_worked_example_of_the_manual() {
        let entries = [
            entry(Kind::Acquired, 10, Some(100), 2),
            entry(Kind::Acquired, 10, Some(300), 2),
            entry(Kind::Acquired, 10, Some(200), 2),
            entry(Kind::Sold, 15, Some(375), 3),
        ];
        assert_eq!(
            told(&entries, 15, Method::Fifo),
            ["0 10 250.00 100.00 4.00 146.00", "1 5 125.00 150.00 2.00 -27.00"]
        );
        assert_eq!(
            told(&entries, 15, Method::Hifo),
            ["1 10 250.00 300.00 4.00 -54.00", "2 5 125.00 100.00 2.00 23.00"]
        );
        assert_eq!(told(&entries, 15, Method::Average), ["? 15 375.00 300.00 6.00 69.00"]);
    }

    #[test]
    fn what_was_there_before_has_no_cost_and_so_no_gain() {
        let entries = [
            entry(Kind::Acquired, 10, Some(100), 0),
            entry(Kind::Spent, 2, None, 0),
            entry(Kind::Sold, 12, Some(240), 0),
        ];
        assert_eq!(told(&entries, 6, Method::Fifo), ["? 8 160.00 ? 0.00 ?", "0 4 80.00 40.00 0.00 40.00"]);
        assert_eq!(told(&entries, 6, Method::Hifo), ["0 8 160.00 80.00 0.00 80.00", "? 4 80.00 ? 0.00 ?"]);
        assert_eq!(
            told(&entries, 6, Method::Average),
            ["? 6 120.00 60.00 0.00 60.00", "? 6 120.00 ? 0.00 ?"]
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn once_all_is_sold_every_unit_and_every_dollar_is_counted_once(
            rows in prop::collection::vec((any::<bool>(), 1..1_000u128, 0..1_000u128, 0..9u128), 1..30),
            method in prop::sample::select(&METHODS[..]),
        ) {
            let kind = |is_buy| if is_buy { Kind::Acquired } else { Kind::Sold };
            let mut entries = Vec::from_iter(rows.iter().map(|&(is_buy, amount, usd, fee)| entry(kind(is_buy), amount, Some(usd), fee)));
            entries.push(entry(Kind::Sold, 30_000, Some(1), 0));
            let all = disposals(Asset::Native, &entries, Amount::ZERO, method);
            let of = |kind| entries.iter().filter(move |entry| entry.kind == kind);
            let total = |kind| of(kind).filter_map(|entry| entry.value).sum::<Usd>();
            prop_assert_eq!(all.iter().map(|one| one.amount).sum::<Amount>(), of(Kind::Sold).map(|entry| entry.amount).sum());
            prop_assert_eq!(all.iter().filter_map(|one| one.proceeds).sum::<Usd>(), total(Kind::Sold));
            prop_assert_eq!(all.iter().filter_map(|one| one.cost).sum::<Usd>(), total(Kind::Acquired));
            prop_assert_eq!(all.iter().map(|one| one.fees).sum::<Usd>(), entries.iter().map(|entry| entry.fee).sum());
            prop_assert!(all.iter().all(|one| one.acquired_in < Some(one.entry)));
        }
    }
}
