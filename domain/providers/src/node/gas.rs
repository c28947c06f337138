//! What gas costs, and how much of it a call needs.

use alloy::primitives::{Bytes, U64, U256, keccak256};
use countersign_rules::{
    address::Address,
    amount::Amount,
    fees::{Estimate, Rates},
    plan::Call,
    refusal::{ErrorCode, Refusal},
};
use serde_json::json;

use crate::{
    Chain,
    node::{receipt::Receipt, rehearsal::STRANGER, rpc::Failure, simulation::request},
};

const ESTIMATE: &str = "eth_estimateGas";

/// Each contract keeps back a 64th of its gas from the one that it calls, so a call that starves leaves a little.
const STARVED_PERCENT: u64 = 95;

pub(super) fn incompressible(length: usize) -> Bytes {
    (0u64..).flat_map(|at| keccak256(at.to_be_bytes()).0).take(length).collect()
}

impl Chain {
    /// Up to half a second old. A first offer has room for more than fees rise in that time.
    pub async fn rates(&self) -> Result<Rates, Refusal> {
        Box::pin(self.rates.try_get_with((), self.current_rates()))
            .await
            .map_err(std::sync::Arc::unwrap_or_clone)
    }

    pub async fn current_rates(&self) -> Result<Rates, Refusal> {
        let (price, tip, surcharge) = futures::try_join!(
            self.request::<U256>("eth_gasPrice", json!([])),
            self.request::<U256>("eth_maxPriorityFeePerGas", json!([])),
            self.surcharge()
        )?;
        // The node's price has the node's tip in it.
        let lacking = self.least_tip().saturating_sub(Amount(tip));
        Ok(Rates {
            price: Amount(price).saturating_add(lacking),
            tip: Amount(tip).saturating_add(lacking),
            surcharge,
        })
    }

    /// What a unit of an ordinary swap's gas comes to, with its share of any surcharge. For estimates, and never for an offer.
    pub async fn gas_price(&self) -> Result<Amount, Refusal> {
        let (price, surcharge) =
            futures::try_join!(self.request::<U256>("eth_gasPrice", json!([])), self.surcharge())?;
        Ok(Amount(price).max(self.least_tip()).saturating_add(surcharge.per_gas()))
    }

    fn least_tip(&self) -> Amount {
        u128::from(self.info.least_tip_wei).into()
    }

    /// More than the gas that a simulation uses, since it includes what is refunded, and a rollup's charge for data.
    pub async fn estimate_gas(&self, from: Address, call: &Call) -> Result<Estimate, Refusal> {
        match self.try_read_state::<U64>(ESTIMATE, vec![request(from, call)]).await? {
            Ok(gas) => Ok(Estimate(gas.to())),
            Err(failure) => {
                Err(self.stopped_by(&failure).unwrap_or_else(|| self.read_failed(ESTIMATE, &failure)))
            }
        }
    }

    /// What it takes to carry as much data as the call's to nobody. On a rollup that has the charge for data, which no
    /// simulation shows. It is shared for as long as the rates are, and so is asked with data that cannot be compressed.
    pub async fn estimate_carriage(&self, from: Address, call: &Call) -> Result<Estimate, Refusal> {
        let length = call.data.len();
        let asking = async {
            let data = incompressible(length);
            self.estimate_gas(from, &Call { to: STRANGER, value: Amount::ZERO, data }).await
        };
        match self.carriages.get(&length).await {
            Some(shared) => Ok(shared),
            None => Box::pin(self.carriages.try_get_with(length, asking))
                .await
                .map_err(std::sync::Arc::unwrap_or_clone),
        }
    }

    /// A node estimates within the block that is named, and simulates on top of it. So a call that only the next block
    /// allows, such as a sale just after its purchase, passes simulation and has to be estimated a block later.
    pub async fn estimate_gas_later(&self, from: Address, call: &Call) -> Result<Estimate, Refusal> {
        let later = self.later_block().await?;
        self.at_one_block(later, self.estimate_gas(from, call)).await
    }

    /// `None` if the fault is the node's, so that trying again may help.
    pub(crate) fn stopped_by(&self, failure: &Failure) -> Option<Refusal> {
        if failure.is_lack_of_funds() {
            let (coin, chain) = (&self.info.native.symbol, &self.info.name);
            let message = format!("The wallet has too little {coin} on {chain}. Add funds or ask for less.");
            return Some(ErrorCode::InsufficientFunds.because(message));
        }
        failure.is_execution_error().then(|| {
            ErrorCode::SimulationFailed.because("Stopped before signing: the node expects it to fail.")
        })
    }
}

impl Receipt {
    pub fn ran_out_of(&self, gas_limit: u64) -> bool {
        !self.succeeded
            && gas_limit > 0
            && self.gas_used.saturating_to::<u64>() >= gas_limit / 100 * STARVED_PERCENT
    }
}
