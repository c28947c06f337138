//! Checks that a wallet signed a message with `personal_sign`.

use alloy::{
    primitives::{Bytes, Signature, eip191_hash_message, hex},
    sol_types::{SolCall, SolValue},
};
use countersign_rules::{address::Address, amount::Amount, plan::Call, refusal::Refusal};
use serde_json::json;

use crate::{
    Chain,
    abi::Erc1271,
    node::{rehearsal::STRANGER, simulation::request},
};

/// ERC-6492: how the signature of a contract wallet that may not be deployed yet ends.
const UNDEPLOYED_SUFFIX: [u8; 32] = hex!("6492649264926492649264926492649264926492649264926492649264926492");

pub fn is_signed_by_key(wallet: Address, message: &str, signature: &[u8]) -> bool {
    Signature::from_raw(signature).and_then(|signature| signature.recover_address_from_msg(message)).ok()
        == Some(wallet.0)
}

impl Chain {
    /// EIP-1271, and ERC-6492 for a wallet that is not deployed yet. The answer holds on this chain only.
    pub async fn is_signed_by_contract(
        &self,
        wallet: Address,
        message: &str,
        signature: &[u8],
    ) -> Result<bool, Refusal> {
        // The identity precompile echoes its input, whose first four bytes are the very value that means yes.
        if wallet.0[..18] == [0; 18] {
            return Ok(false);
        }
        let asking = |signature: Bytes| Erc1271::isValidSignatureCall {
            hash: eip191_hash_message(message),
            signature,
        };
        let yes = Some(Erc1271::isValidSignatureCall::SELECTOR.into());
        let Some(wrapped) = signature.strip_suffix(&UNDEPLOYED_SUFFIX) else {
            return Ok(self.call(wallet, &asking(signature.to_vec().into())).await? == yes);
        };
        let Ok((factory, deployment, signature)) = <(_, Bytes, Bytes)>::abi_decode_params(wrapped) else {
            return Ok(false);
        };
        // The signer chose the factory's call, so it is simulated as from somebody with no rights.
        let simulated = |to, data| request(STRANGER, &Call { to, value: Amount::ZERO, data });
        let check = simulated(wallet, asking(signature).abi_encode().into());
        let outcomes = self
            .run_calls(vec![check.clone(), simulated(Address(factory), deployment), check], json!({}))
            .await?;
        Ok(outcomes.iter().step_by(2).any(|check| {
            check.succeeded()
                && Erc1271::isValidSignatureCall::abi_decode_returns(&check.return_data).ok() == yes
        }))
    }
}
