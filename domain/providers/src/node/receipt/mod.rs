//! A mined transaction's receipt, and what it shows that a step did.

mod replay;

use alloy::primitives::{Log, U256};
use countersign_rules::{
    address::{Address, Hash},
    amount::Amount,
    asset::Asset,
    bounds::Approval,
    effects::{Effects, Ledger},
    plan::{NativeTrail, Step},
    refusal::Refusal,
};
use serde::Deserialize;

pub use self::replay::{Actual, FullBlock, OwnEffects};
use crate::{nfts::seaport, node::surcharge::Charged, tokens::logs};

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    #[serde(with = "alloy::serde::quantity")]
    pub block_number: u64,
    pub block_hash: Hash,
    #[serde(default, with = "alloy::serde::quantity")]
    pub transaction_index: u64,
    pub from: Address,
    #[serde(rename = "status", with = "alloy::serde::quantity")]
    pub succeeded: bool,
    pub contract_address: Option<Address>,
    pub(crate) gas_used: U256,
    /// A rollup's own transactions have none.
    #[serde(default)]
    pub(super) effective_gas_price: U256,
    #[serde(flatten)]
    pub(super) charged: Charged,
    pub logs: Vec<Log>,
}

impl Receipt {
    pub fn fee(&self) -> Amount {
        Amount(self.gas_used.saturating_mul(self.effective_gas_price))
            .saturating_add(self.charged.total(self.gas_used))
    }

    /// By the tokens' own logs.
    pub fn transfers(&self, wrapper: Address) -> Vec<logs::Transfer> {
        logs::transfers_with_wrapping(&self.logs, wrapper).into_iter().map(|(_, transfer)| transfer).collect()
    }

    /// Each with the owner who gave it.
    pub fn approvals(&self) -> Vec<(Address, Approval)> {
        self.logs.iter().filter_map(logs::any_approval).collect()
    }

    /// A spender also unwraps for its own float.
    fn unwrapped_for(&self, wallet: Address, step: &Step, wrapper: Address) -> Amount {
        let all: Amount = logs::wrapping(&self.logs, wrapper, step.sender(wallet)).1.into_iter().sum();
        all.saturating_sub(
            step.refill()
                .filter(|(asset, _)| *asset != Asset::Native)
                .map_or(Amount::ZERO, |(_, amount)| amount),
        )
    }

    /// What this transaction's logs say that it did for the step. [`crate::Chain::actual_effects`] corrects them.
    pub fn effects(&self, wallet: Address, step: &Step) -> Result<Effects, Refusal> {
        if !self.succeeded {
            return Ok(Effects::default());
        }
        let mut ledger = Ledger::default();
        let (call, trail) = step.act()?;
        let mut transfers = logs::transfers_in(&self.logs);
        match trail {
            NativeTrail::Kept => ledger.transfer(Asset::Native, wallet, call.to, call.value),
            NativeTrail::ThroughWrapper(wrapper) => {
                let (wrapped, mut unwrapped) = logs::wrapping(&self.logs, wrapper, call.to);
                ledger.debit(Asset::Native, wallet, wrapped.into_iter().sum::<Amount>().min(call.value));
                // A token can make the router unwrap, for anyone, in the middle of a swap. The wallet's turn is last.
                if step.bounds.receive.iter().any(|bound| bound.any_of.contains(&Asset::Native)) {
                    ledger.credit(Asset::Native, wallet, unwrapped.pop().unwrap_or_default());
                }
            }
            NativeTrail::LastUnwrapping(wrapper) => {
                ledger.debit(Asset::Native, wallet, call.value);
                ledger.credit(
                    Asset::Native,
                    wallet,
                    logs::wrapping(&self.logs, wrapper, call.to).1.pop().unwrap_or_default(),
                );
            }
            NativeTrail::Seaport => {
                for (to, amount) in seaport::native_payments(&self.logs, call.to, wallet) {
                    ledger.transfer(Asset::Native, wallet, to, amount);
                }
            }
            NativeTrail::Joined(wrapper) => {
                let calls = || step.joined.iter().chain([call]);
                calls().for_each(|call| ledger.transfer(Asset::Native, wallet, call.to, call.value));
                if !step.bounds.least_received(wallet, Asset::Native).is_zero() {
                    for unwrapper in
                        std::collections::BTreeSet::from_iter(calls().map(|call| call.to).chain([wallet]))
                    {
                        ledger.credit(
                            Asset::Native,
                            wallet,
                            logs::wrapping(&self.logs, wrapper, unwrapper).1.into_iter().sum(),
                        );
                    }
                }
                transfers = self.transfers(wrapper);
            }
            NativeTrail::Untraced(wrapper) => {
                ledger.transfer(Asset::Native, wallet, call.to, call.value);
                ledger.credit(Asset::Native, wallet, self.unwrapped_for(wallet, step, wrapper));
                transfers = self.transfers(wrapper);
            }
        }
        for transfer in transfers {
            ledger.transfer(transfer.asset, transfer.from, transfer.to, transfer.amount);
        }
        // Of a refill, only one in the wrapped coin is logged.
        if let Some((asset @ Asset::Erc20 { .. }, amount)) = step.refill() {
            ledger.credit(asset, wallet, amount);
        }
        // Many tokens announce what is left of an allowance as they spend it, which grants nothing.
        let was_asked = |approval: &Approval| {
            step.bounds
                .approvals
                .iter()
                .any(|asked| (asked.contract, asked.spender) == (approval.contract, approval.spender))
        };
        let approvals =
            self.logs.iter().filter_map(|log| logs::approval(log, wallet)).filter(was_asked).collect();
        let mut effects = ledger.into_effects(wallet, approvals);
        effects.gains.retain(|gain| {
            gain.holder == wallet || step.bounds.receive.iter().any(|bound| bound.to == gain.holder)
        });
        Ok(effects)
    }
}

#[cfg(test)]
mod tests {
    use alloy::{primitives::Bytes, sol_types::SolEvent};
    use countersign_rules::{
        bounds::{Bounds, Spend},
        plan::{Call, Evidence},
    };

    use super::*;
    use crate::abi::Wrapper;

    #[test]
    fn a_strangers_unwrapping_does_not_hide_what_a_buy_paid() {
        let [wallet, router, wrapper] =
            [1, 2, 3].map(|byte| Address(alloy::primitives::Address::repeat_byte(byte)));
        let (holder, value) = (router.0, U256::from(7));
        let events = [
            Wrapper::Deposit { holder, value }.encode_log_data(),
            Wrapper::Withdrawal { holder, value }.encode_log_data(),
        ];
        let logs = events.map(|data| Log { address: wrapper.0, data }).to_vec();
        let receipt = Receipt {
            block_number: 1,
            block_hash: Hash(Default::default()),
            transaction_index: 0,
            from: wallet,
            succeeded: true,
            contract_address: None,
            gas_used: value,
            effective_gas_price: value,
            charged: Charged::default(),
            logs,
        };
        let bounds = Bounds { spend: vec![Spend::up_to(Asset::Native, Amount(value))], ..Bounds::default() };
        let buy = Step::call(
            String::new(),
            &"robinhood".parse().unwrap(),
            Call { to: router, value: Amount(value), data: Bytes::new() },
            bounds,
        );
        let buy = Step { evidence: Evidence::Receipt(NativeTrail::ThroughWrapper(wrapper)), ..buy };
        assert_eq!(receipt.effects(wallet, &buy).unwrap().losses[0].amount, Amount(value));
    }
}
