//! What a step may do: the most that may leave, the least that must arrive, and which approvals.

use std::collections::BTreeMap;

use alloy_primitives::U256;
use serde::{Deserialize, Serialize};

use crate::{
    address::Address,
    amount::Amount,
    asset::{Asset, ChainKey},
    effects::Effects,
};

/// A token that keeps shares and not balances moves a few of its smallest units more or less than it was told to.
pub const MOST_ROUNDING: u128 = 10;
/// Where the smallest unit is a real part of the amount, it is no rounding.
const LEAST_AMOUNT_PER_UNIT: u128 = 1_000;

/// By how much a token may miss `amount`. The native coin and NFTs never do.
pub fn rounding(asset: Asset, amount: Amount) -> Amount {
    match asset {
        Asset::Erc20 { .. } => {
            amount.scaled(Amount::ONE, LEAST_AMOUNT_PER_UNIT.into()).min(MOST_ROUNDING.into())
        }
        _ => Amount::ZERO,
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bounds {
    pub spend: Vec<Spend>,
    pub receive: Vec<Receive>,
    pub approvals: Vec<Approval>,
    /// No simulation shows this: the bridge's contract enforces it, from the calldata.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arrival: Option<Arrival>,
    /// The other form of what is spent, which cannot but leave with it: a token's NFTs or its tally, or an NFT's token.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub linked: Vec<Asset>,
}

/// What reaches the same wallet on another chain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arrival {
    pub chain: ChainKey,
    pub asset: Asset,
    pub at_least: Amount,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spend {
    pub asset: Asset,
    pub at_most: Amount,
    /// For an order that may fill in part: the most to pay for each item that does arrive.
    pub per_item: Option<Amount>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receive {
    /// Amounts of these add up, so "at least one of these five NFTs" is one bound.
    pub any_of: Vec<Asset>,
    pub to: Address,
    pub at_least: Amount,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approval {
    pub contract: Address,
    pub spender: Address,
    #[serde(rename = "grant")]
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Extent {
    Allowance(Amount),
    /// The same, kept by Permit2, which in turn needs an allowance of its own.
    Permit2(Amount),
    Item(U256),
    WholeCollection,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Breach {
    #[error("more would leave the wallet than was asked")]
    Overspend { asset: Asset },
    #[error("less would arrive than was asked")]
    Shortfall { to: Address },
    #[error("it would grant an approval that was not asked for")]
    Approval(Approval),
}

impl Extent {
    pub fn amount(self) -> Option<Amount> {
        match self {
            Self::Allowance(amount) | Self::Permit2(amount) => Some(amount),
            Self::Item(_) | Self::WholeCollection => None,
        }
    }
}

impl Spend {
    pub fn up_to(asset: Asset, at_most: Amount) -> Self {
        Self { asset, at_most, per_item: None }
    }
}

impl Receive {
    pub fn at_least(asset: Asset, to: Address, at_least: Amount) -> Self {
        Self { any_of: vec![asset], to, at_least }
    }

    fn meets(&self, wanted: &Self) -> bool {
        let is_wanted = |asset: &Asset| wanted.any_of.iter().any(|one| one.covers(*asset));
        self.to == wanted.to && self.at_least >= wanted.at_least && self.any_of.iter().all(is_wanted)
    }

    fn arrived(&self, effects: &Effects) -> Amount {
        self.any_of.iter().map(|asset| effects.gained(self.to, *asset)).sum()
    }

    fn is_met_by(&self, effects: &Effects) -> bool {
        let rounding = self.any_of.iter().map(|asset| rounding(*asset, self.at_least)).min();
        self.arrived(effects).saturating_add(rounding.unwrap_or_default()) >= self.at_least
    }
}

impl Approval {
    fn covers(&self, other: &Self) -> bool {
        let extent_covers = match (self.extent, other.extent) {
            (Extent::Allowance(own), Extent::Allowance(others))
            | (Extent::Permit2(own), Extent::Permit2(others)) => others <= own,
            (own, others) => own == others,
        };
        self.contract == other.contract && self.spender == other.spender && extent_covers
    }
}

impl Bounds {
    pub fn of_all<'a>(steps: impl Iterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        for Self { spend, receive, approvals, arrival, linked } in steps.cloned() {
            all.arrival = arrival.or(all.arrival);
            all.spend.extend(spend);
            all.receive.extend(receive);
            all.approvals.extend(approvals);
            all.linked.extend(linked);
        }
        all
    }

    pub fn check(&self, effects: &Effects) -> Result<(), Breach> {
        let items: Amount = self.receive.iter().map(|bound| bound.arrived(effects)).sum();
        for loss in effects.losses.iter().filter(|loss| !self.is_linked(loss.asset)) {
            let allowed = |bound: &Spend| match bound.per_item {
                Some(price) => bound.at_most.min(price.saturating_mul(items)),
                None => bound.at_most,
            };
            let most: Amount = self.spends_of(loss.asset).map(allowed).sum();
            if loss.amount > most.saturating_add(rounding(loss.asset, most)) {
                return Err(Breach::Overspend { asset: loss.asset });
            }
        }
        if let Some(bound) = self.receive.iter().find(|bound| !bound.is_met_by(effects)) {
            return Err(Breach::Shortfall { to: bound.to });
        }
        match effects.approvals.iter().find(|approval| !self.allows(approval)) {
            Some(approval) => Err(Breach::Approval(*approval)),
            None => Ok(()),
        }
    }

    /// Within the bounds, and with each spend and approval really made. Anyone can make a transaction that keeps
    /// the bounds by doing nothing to the wallet.
    pub fn are_fulfilled_by(&self, effects: &Effects) -> bool {
        self.check(effects).is_ok()
            && self.spend.iter().all(|bound| effects.losses.iter().any(|loss| loss.asset == bound.asset))
            && self.approvals.iter().all(|approval| effects.approvals.contains(approval))
    }

    /// Whether these bounds permit nothing that `approved` forbids.
    pub fn are_within(&self, approved: &Self) -> bool {
        let spends_no_more = self.spend.iter().all(|own| {
            let price_holds =
                |theirs: &Spend| theirs.per_item.is_none_or(|most| own.per_item.is_some_and(|p| p <= most));
            self.most_spent(own.asset) <= approved.most_spent(own.asset)
                && approved.spends_of(own.asset).all(price_holds)
        });
        let receives_no_less =
            approved.receive.iter().all(|theirs| self.receive.iter().any(|own| own.meets(theirs)));
        let arrives_no_less = match (&self.arrival, &approved.arrival) {
            (Some(own), Some(theirs)) => {
                (&own.chain, own.asset) == (&theirs.chain, theirs.asset) && own.at_least >= theirs.at_least
            }
            (own, theirs) => own == theirs,
        };
        spends_no_more
            && receives_no_less
            && arrives_no_less
            && self.approvals.iter().all(|own| approved.allows(own))
    }

    /// What is left of these for later steps, once a step with the bounds `done` has gone through.
    pub fn after(mut self, done: &Self) -> Self {
        for spent in &done.spend {
            let mut left = spent.at_most;
            for bound in self.spend.iter_mut().filter(|bound| bound.asset == spent.asset) {
                (bound.at_most, left) =
                    (bound.at_most.saturating_sub(left), left.saturating_sub(bound.at_most));
            }
        }
        for arrived in &done.receive {
            if let Some(at) = self.receive.iter().position(|bound| arrived.meets(bound)) {
                self.receive.remove(at);
            }
        }
        self
    }

    /// The most that the steps can take of what the wallet had before them. What one step brings in and a later one
    /// spends is not counted again.
    pub fn outlay<'a>(wallet: Address, steps: impl Iterator<Item = &'a Self>) -> BTreeMap<Asset, Amount> {
        let (mut outlay, mut brought_in) =
            (BTreeMap::<Asset, Amount>::new(), BTreeMap::<Asset, Amount>::new());
        for step in steps {
            for bound in &step.spend {
                let at_hand = brought_in.entry(bound.asset).or_default();
                let short = bound.at_most.saturating_sub(*at_hand);
                *at_hand = at_hand.saturating_sub(bound.at_most);
                if !short.is_zero() {
                    let total = outlay.entry(bound.asset).or_default();
                    *total = total.saturating_add(short);
                }
            }
            for bound in step.receive.iter().filter(|bound| bound.to == wallet) {
                if let [asset] = bound.any_of[..] {
                    let at_hand = brought_in.entry(asset).or_default();
                    *at_hand = at_hand.saturating_add(bound.at_least);
                }
            }
        }
        outlay
    }

    /// Whether the asset leaves only as the other form of one that is spent.
    pub fn is_linked(&self, asset: Asset) -> bool {
        self.spends_of(asset).next().is_none() && self.linked.iter().any(|linked| linked.covers(asset))
    }

    /// Whether the asset is to leave or to arrive.
    pub fn name(&self, asset: Asset) -> bool {
        self.spends_of(asset).next().is_some()
            || self.receive.iter().flat_map(|bound| &bound.any_of).any(|wanted| wanted.covers(asset))
    }

    pub fn recipients(&self) -> std::collections::BTreeSet<Address> {
        self.receive.iter().map(|bound| bound.to).collect()
    }

    pub fn most_spent(&self, asset: Asset) -> Amount {
        self.spends_of(asset).map(|bound| bound.at_most).sum()
    }

    pub fn least_received(&self, to: Address, asset: Asset) -> Amount {
        self.receive
            .iter()
            .filter(|bound| bound.to == to && bound.any_of == [asset])
            .map(|bound| bound.at_least)
            .sum()
    }

    fn spends_of(&self, asset: Asset) -> impl Iterator<Item = &Spend> {
        self.spend.iter().filter(move |bound| bound.asset == asset)
    }

    fn allows(&self, approval: &Approval) -> bool {
        self.approvals.iter().any(|allowed| allowed.covers(approval))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::effects::Ledger;

    const fn address(byte: u8) -> Address {
        Address(alloy_primitives::Address::repeat_byte(byte))
    }

    const WALLET: Address = address(1);
    const POOL: Address = address(2);
    const TOKEN: Asset = Asset::Erc20 { contract: address(3) };

    fn allowance(amount: u128) -> Approval {
        Approval { contract: address(3), spender: POOL, extent: Extent::Allowance(amount.into()) }
    }

    fn swap_bounds(at_most: u128, at_least: u128, approval: u128) -> Bounds {
        Bounds {
            spend: vec![Spend::up_to(Asset::Native, at_most.into())],
            receive: vec![Receive::at_least(TOKEN, WALLET, at_least.into())],
            approvals: vec![allowance(approval)],
            ..Bounds::default()
        }
    }

    fn effects(paid: u128, received: &[(Asset, u128)], approvals: Vec<Approval>) -> Effects {
        let mut ledger = Ledger::default();
        ledger.transfer(Asset::Native, WALLET, POOL, paid.into());
        for (asset, amount) in received {
            ledger.transfer(*asset, POOL, WALLET, (*amount).into());
        }
        ledger.into_effects(WALLET, approvals)
    }

    #[test]
    fn each_kind_of_breach_is_caught_one_unit_past_its_bound() {
        let bounds = swap_bounds(10, 100, 5);
        assert_eq!(bounds.check(&effects(10, &[(TOKEN, 100)], vec![allowance(5)])), Ok(()));
        assert!(matches!(bounds.check(&effects(11, &[(TOKEN, 100)], vec![])), Err(Breach::Overspend { .. })));
        assert!(matches!(bounds.check(&effects(10, &[(TOKEN, 99)], vec![])), Err(Breach::Shortfall { .. })));
        assert!(matches!(
            bounds.check(&effects(10, &[(TOKEN, 100)], vec![allowance(6)])),
            Err(Breach::Approval(_))
        ));
    }

    #[test]
    fn an_asset_that_the_bounds_do_not_name_may_not_leave() {
        assert_eq!(
            Bounds::default().check(&effects(1, &[], vec![])),
            Err(Breach::Overspend { asset: Asset::Native })
        );
    }

    fn sending(asset: Asset, amount: u128) -> Bounds {
        Bounds {
            spend: vec![Spend::up_to(asset, amount.into())],
            receive: vec![Receive::at_least(asset, POOL, amount.into())],
            ..Bounds::default()
        }
    }

    fn sent(moves: &[(Asset, u128, u128)]) -> Effects {
        let mut ledger = Ledger::default();
        for (asset, left, arrived) in moves {
            ledger.debit(*asset, WALLET, (*left).into());
            ledger.credit(*asset, POOL, (*arrived).into());
        }
        ledger.into_effects(WALLET, Vec::new())
    }

    #[test]
    fn only_a_token_may_round_and_only_by_what_is_nothing_beside_the_amount() {
        let passes = |asset, amount, left, arrived| {
            sending(asset, amount).check(&sent(&[(asset, left, arrived)])).is_ok()
        };
        let whole = 10u128.pow(18);
        assert!(passes(TOKEN, whole, whole + 10, whole - 10));
        assert!(!passes(TOKEN, whole, whole + 11, whole) && !passes(TOKEN, whole, whole, whole - 11));
        assert!(passes(TOKEN, 1_000, 1_001, 999) && !passes(TOKEN, 999, 1_000, 999));
        assert!(!passes(Asset::Native, whole, whole + 1, whole));
        let other = Asset::Erc20 { contract: address(5) };
        assert!(sending(TOKEN, whole).check(&sent(&[(TOKEN, whole, whole), (other, 1, 0)])).is_err());
    }

    #[test]
    fn only_the_linked_collections_items_may_leave_with_a_token() {
        let bounds = Bounds { linked: vec![Asset::AnyItem { contract: address(4) }], ..sending(TOKEN, 5) };
        let with = |asset| bounds.check(&sent(&[(TOKEN, 5, 5), (asset, 1, 0)]));
        assert_eq!(with(Asset::Erc721 { contract: address(4), token_id: U256::ONE }), Ok(()));
        assert!(with(Asset::Erc721 { contract: address(5), token_id: U256::ONE }).is_err());
        assert!(with(Asset::Erc20 { contract: address(4) }).is_err());
    }

    #[test]
    fn what_a_stranger_could_do_fulfils_nothing() {
        let bounds = swap_bounds(10, 100, 5);
        assert!(bounds.are_fulfilled_by(&effects(10, &[(TOKEN, 100)], vec![allowance(5)])));
        assert!(!bounds.are_fulfilled_by(&effects(0, &[(TOKEN, 100)], vec![allowance(5)])));
        assert!(!bounds.are_fulfilled_by(&effects(10, &[(TOKEN, 100)], vec![])));
    }

    #[test]
    fn a_partial_fill_pays_only_for_what_arrived() {
        let item = |id: u8| Asset::Erc721 { contract: address(4), token_id: U256::from(id) };
        let sweep = Bounds {
            spend: vec![Spend { asset: Asset::Native, at_most: 30.into(), per_item: Some(10.into()) }],
            receive: vec![Receive {
                any_of: vec![item(1), item(2), item(3)],
                to: WALLET,
                at_least: Amount::ONE,
            }],
            ..Bounds::default()
        };
        let two_items = [(item(1), 1), (item(3), 1)];
        assert_eq!(sweep.check(&effects(20, &two_items, vec![])), Ok(()));
        assert!(sweep.check(&effects(21, &two_items, vec![])).is_err());
        assert!(sweep.check(&effects(10, &[(item(9), 1)], vec![])).is_err());
    }

    #[test]
    fn what_one_step_brings_in_for_the_next_is_counted_once_and_approved_once() {
        let step = |paid, at_most: u128, received, at_least: u128| Bounds {
            spend: vec![Spend::up_to(paid, at_most.into())],
            receive: vec![Receive::at_least(received, WALLET, at_least.into())],
            ..Bounds::default()
        };
        let item = Asset::Erc721 { contract: address(4), token_id: U256::ONE };
        let (swap, buy) = (step(TOKEN, 31, Asset::Native, 10), step(Asset::Native, 12, item, 1));
        assert_eq!(
            Bounds::outlay(WALLET, [&swap, &buy].into_iter()),
            BTreeMap::from([(Asset::Native, 2.into()), (TOKEN, 31.into())])
        );
        let both = Bounds::of_all([&swap, &buy].into_iter());
        let left = both.clone().after(&swap);
        assert!(buy.are_within(&left) && !both.are_within(&left));
    }

    #[test]
    fn any_item_is_met_only_by_its_own_collection() {
        let wanted = Asset::AnyItem { contract: address(4) };
        let mint = Bounds { receive: vec![Receive::at_least(wanted, WALLET, 2.into())], ..Bounds::default() };
        let item =
            |contract, id: u8| (Asset::Erc721 { contract: address(contract), token_id: U256::from(id) }, 1);
        assert_eq!(mint.check(&effects(0, &[item(4, 1), item(4, 2)], vec![])), Ok(()));
        assert!(mint.check(&effects(0, &[item(4, 1), item(5, 2)], vec![])).is_err());
        assert!(mint.check(&effects(0, &[(Asset::Erc20 { contract: address(4) }, 2)], vec![])).is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn bounds_are_within_others_exactly_when_their_worst_case_passes_them(
            own in (1..6u128, 1..6u128, 1..6u128),
            approved in (1..6u128, 1..6u128, 1..6u128),
        ) {
            let worst_case = effects(own.0, &[(TOKEN, own.1)], vec![allowance(own.2)]);
            let approved = swap_bounds(approved.0, approved.1, approved.2);
            prop_assert_eq!(swap_bounds(own.0, own.1, own.2).are_within(&approved), approved.check(&worst_case).is_ok());
        }
    }
}
