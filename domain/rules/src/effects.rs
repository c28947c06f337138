//! What a step did, or would do, to balances and approvals. Network fees are not part of it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{address::Address, amount::Amount, asset::Asset, bounds::Approval};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effects {
    /// What the acting wallet lost, net.
    pub losses: Vec<Change>,
    /// What anyone gained, net.
    pub gains: Vec<Change>,
    /// What the acting wallet newly allowed others to take.
    pub approvals: Vec<Approval>,
    /// The token that it launched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub launched: Option<Address>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub holder: Address,
    pub asset: Asset,
    pub amount: Amount,
}

impl Effects {
    pub fn gained(&self, holder: Address, asset: Asset) -> Amount {
        self.gains
            .iter()
            .filter(|gain| gain.holder == holder && asset.covers(gain.asset))
            .map(|gain| gain.amount)
            .sum()
    }

    pub fn lost(&self, asset: Asset) -> Amount {
        self.losses.iter().filter(|loss| loss.asset == asset).map(|loss| loss.amount).sum()
    }

    /// What the holder gained of it and lost, of which at least one is nothing.
    pub fn change(&self, holder: Address, asset: Asset) -> (Amount, Amount) {
        let lost = self.losses.iter().filter(|loss| (loss.holder, loss.asset) == (holder, asset));
        (self.gained(holder, asset), lost.map(|loss| loss.amount).sum())
    }

    /// The net effect of several steps.
    pub fn combined<'a>(wallet: Address, steps: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut ledger = Ledger::default();
        let (mut approvals, mut launched) = (Vec::new(), None);
        for step in steps {
            launched = launched.or(step.launched);
            ledger.enter(step);
            approvals.extend(&step.approvals);
        }
        Self { launched, ..ledger.into_effects(wallet, approvals) }
    }
}

/// Adds up movements into net effects.
#[derive(Default)]
pub struct Ledger(BTreeMap<(Asset, Address), Totals>);

#[derive(Default)]
struct Totals {
    credits: Amount,
    debits: Amount,
}

impl Ledger {
    pub fn credit(&mut self, asset: Asset, holder: Address, amount: Amount) {
        let totals = self.0.entry((asset, holder)).or_default();
        totals.credits = totals.credits.saturating_add(amount);
    }

    pub fn debit(&mut self, asset: Asset, holder: Address, amount: Amount) {
        let totals = self.0.entry((asset, holder)).or_default();
        totals.debits = totals.debits.saturating_add(amount);
    }

    pub fn transfer(&mut self, asset: Asset, from: Address, to: Address, amount: Amount) {
        self.debit(asset, from, amount);
        self.credit(asset, to, amount);
    }

    /// In place of whatever was entered for that holder and asset.
    pub fn measure(&mut self, asset: Asset, holder: Address, before: Amount, after: Amount) {
        self.0.insert((asset, holder), Totals { credits: after, debits: before });
    }

    pub fn enter(&mut self, effects: &Effects) {
        effects.losses.iter().for_each(|loss| self.debit(loss.asset, loss.holder, loss.amount));
        effects.gains.iter().for_each(|gain| self.credit(gain.asset, gain.holder, gain.amount));
    }

    pub fn into_effects(self, wallet: Address, approvals: Vec<Approval>) -> Effects {
        let mut effects = Effects { approvals, ..Effects::default() };
        for ((asset, holder), Totals { credits, debits }) in self.0 {
            if credits > debits {
                effects.gains.push(Change { holder, asset, amount: credits.saturating_sub(debits) });
            } else if debits > credits && holder == wallet {
                effects.losses.push(Change { holder, asset, amount: debits.saturating_sub(credits) });
            }
        }
        effects
    }
}
