//! Asks a mandate about its firing, as `worker/src/engine/planning/warrant.rs` does.

use countersign_rules::{
    ids::ActionId,
    lifecycle::{Action, why},
    mandate::{Doubt, Funds, Warrant},
    plan::Plan,
    refusal::{ErrorCode, Refusal},
};

use super::Witness;
use crate::{
    chain::{Network, TOKEN, WRAPPER, Wallet, amount},
    world::{Number, World, time},
};

/// How a firing stood to the earlier ones when it was last planned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exclusion {
    ByAllowance,
    ByMark,
    Refused,
}

impl World {
    pub(super) fn warrant(&self, number: Number, action: &Action) -> Result<Warrant, Refusal> {
        let Some(fired) = self.requests[number].fired else { return Ok(Warrant::NONE) };
        let mandate = self.store.mandate(fired.mandate).ok_or_else(why::mandate_changed)?;
        mandate.warrant(action.id, None, WRAPPER, time(self.now))
    }

    /// With a bit for each action.
    pub(super) fn marks_of(&self, actions: &[ActionId]) -> u64 {
        let rows = self.store.rows.iter().filter(|row| actions.contains(&row.snapshot.action.id));
        rows.map(|row| 1 << row.number).sum()
    }

    /// Fails if the node's chain lacks the failures.
    pub(super) fn exclusion(&self, doubt: &Doubt, plan: &Plan, on: &Witness) -> Result<Exclusion, Refusal> {
        if on.ahead.is_empty() && plan.steps[0].by_spender.is_some() {
            let used = self.chain(Network::Home).account_at(on.block, Wallet::Permitted).marks;
            let excludes = doubt.are_all_guarded(&self.store.unfinalized(Network::Home, Wallet::Spender))
                && used & self.marks_of(&doubt.actions) == 0;
            return Ok(if excludes { Exclusion::ByMark } else { Exclusion::Refused });
        }
        if !on.ahead.is_empty() || doubt.asset.contract().is_none() {
            return Ok(Exclusion::Refused);
        }
        let (chain, wallet) = (self.chain(Network::Home), self.setup.wallet);
        let unfinalized = self.store.unfinalized(Network::Home, wallet);
        let mut blocks = doubt.steps(&unfinalized).filter_map(|step| step.block_number.zip(step.block_hash));
        if !blocks.all(|(number, hash)| number <= on.block && chain.has_block(number, hash)) {
            return Err(ErrorCode::ProviderReadFailed.because(""));
        }
        let account = chain.account_at(on.block, wallet);
        let allowance =
            if doubt.asset == TOKEN { account.router_allowance } else { account.wrapped_allowance };
        let funds = Funds { nonce: account.nonce, allowance: amount(allowance) };
        Ok(match doubt.is_excluded_by(plan, &unfinalized, funds) {
            true => Exclusion::ByAllowance,
            false => Exclusion::Refused,
        })
    }
}
