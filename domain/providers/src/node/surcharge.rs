//! What a chain of the OP stack takes on top of gas, as its oracle estimates it and as a receipt shows it.

use std::sync::Arc;

use alloy::{
    primitives::{Bytes, U256, address},
    sol_types::SolCall,
};
use countersign_rules::{address::Address, amount::Amount, fees::Surcharge, refusal::Refusal};
use serde::Deserialize;
use serde_json::json;

use crate::{
    Chain,
    abi::{GasPriceOracle, Multicall3},
    node::{
        gas::incompressible,
        multicall::{decode, read},
    },
};

pub const ORACLE: Address = Address(address!("0x420000000000000000000000000000000000000F"));

/// Of an unsigned transaction with no data. The oracle adds the signature itself.
const ENVELOPE_BYTES: usize = 64;

/// The fields that such a chain adds to a receipt.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Charged {
    l1_fee: Option<U256>,
    operator_fee_scalar: Option<U256>,
    operator_fee_constant: Option<U256>,
    /// It came with the Jovian upgrade, which also changed the unit of the operator's scalar.
    da_footprint_gas_scalar: Option<U256>,
}

impl Charged {
    pub(crate) fn total(&self, gas_used: U256) -> Amount {
        let [data, scalar, constant] = [self.l1_fee, self.operator_fee_scalar, self.operator_fee_constant]
            .map(|fee| Amount(fee.unwrap_or_default()));
        let by_gas = match self.da_footprint_gas_scalar {
            Some(_) => scalar.saturating_mul(Amount(gas_used)).times(100),
            None => scalar.scaled(Amount(gas_used), 1_000_000.into()),
        };
        [data, by_gas, constant].into_iter().sum()
    }
}

impl Chain {
    /// Shared for as long as the rates are. Any other chain is not asked.
    pub async fn surcharge(&self) -> Result<Surcharge, Refusal> {
        if !self.info.op_stack {
            return Ok(Surcharge::default());
        }
        Box::pin(self.surcharges.try_get_with((), self.current_surcharge()))
            .await
            .map_err(Arc::unwrap_or_clone)
    }

    /// Like the gas price, it is of no named block.
    async fn current_surcharge(&self) -> Result<Surcharge, Refusal> {
        let of_data = [ENVELOPE_BYTES, ENVELOPE_BYTES + 1_000]
            .map(|length| read(ORACLE, &GasPriceOracle::getL1FeeCall { data: incompressible(length) }));
        let of_gas = [0, 1_000_000]
            .map(|gas| read(ORACLE, &GasPriceOracle::getOperatorFeeCall { gas: U256::from(gas) }));
        let data = Bytes::from(Multicall3::aggregate3Call { calls: [of_data, of_gas].concat() }.abi_encode());
        let output: Bytes =
            self.request("eth_call", json!([{ "to": self.info.multicall3, "data": data }, "latest"])).await?;
        let answers = Multicall3::aggregate3Call::abi_decode_returns(&output).unwrap_or_default();
        let fee = |at: usize| Some(Amount(decode::<GasPriceOracle::getL1FeeCall>(answers.get(at)?)?));
        let (empty, long) =
            fee(0).zip(fee(1)).ok_or_else(|| self.read_failed("eth_call", &"the fee oracle gave no fee"))?;
        // Before the Isthmus upgrade there is no operator's fee, and no function for it.
        let [constant, with_gas] = [2, 3].map(|at| fee(at).unwrap_or_default());
        Ok(Surcharge {
            fixed: empty.saturating_add(constant),
            per_thousand_bytes: long.saturating_sub(empty),
            per_million_gas: with_gas.saturating_sub(constant),
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::node::receipt::Receipt;

    fn fee_with(fields: Value) -> Amount {
        let (hash, address) = (alloy::primitives::B256::ZERO, Address::ZERO);
        let mut receipt = json!({
            "blockNumber": "0x1", "blockHash": hash, "from": address, "status": "0x1", "logs": [],
            "gasUsed": "0x186a0", "effectiveGasPrice": "0xa",
        });
        receipt.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        serde_json::from_value::<Receipt>(receipt).unwrap().fee()
    }

    #[test]
    fn a_receipts_fee_has_the_data_fee_and_the_operators_by_the_formula_of_its_upgrade() {
        let isthmus = json!({ "l1Fee": "0x7", "operatorFeeScalar": "0x14", "operatorFeeConstant": "0x3" });
        let mut jovian = isthmus.clone();
        jovian["daFootprintGasScalar"] = "0x190".into();
        assert_eq!(
            [json!({}), json!({ "l1Fee": null }), json!({ "l1Fee": "0x7" }), isthmus, jovian].map(fee_with),
            [1_000_000, 1_000_000, 1_000_007, 1_000_012, 201_000_010].map(Amount::from)
        );
    }
}
