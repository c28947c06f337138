//! Makes the bytes of a transaction that the lifecycle has asked for.

use alloy::{
    consensus::{SignableTransaction, TxEip1559, TxEip7702, TxEnvelope},
    eips::{Encodable2718, eip7702::Authorization},
    primitives::U256,
    signers::{SignerSync, local::PrivateKeySigner},
};
use countersign_providers::Chain;
use countersign_rules::{
    address::{Address, Hash},
    lifecycle::{Signed, Unsigned},
    refusal::Refusal,
};

use super::{Signer, wrong_signature};

pub async fn sign(signer: &dyn Signer, chain: &Chain, unsigned: &Unsigned) -> Result<Signed, Refusal> {
    let Unsigned { sender, call, nonce, gas, .. } = unsigned;
    let transaction = TxEip1559 {
        chain_id: chain.info.chain_id,
        nonce: *nonce,
        gas_limit: gas.limit,
        max_fee_per_gas: gas.offer.max_fee.0.saturating_to(),
        max_priority_fee_per_gas: gas.offer.tip.0.saturating_to(),
        to: call.to.0.into(),
        value: call.value.0,
        input: call.data.clone(),
        access_list: Default::default(),
    };
    let signed = match (unsigned.upgrade, signer.own_key()) {
        (_, Some(key)) if key.address() != sender.0 => return Err(wrong_signature()),
        (Some(delegate), Some(key)) => {
            with_upgrade(key, transaction, call.to, delegate).map_err(Refusal::internal)?
        }
        (Some(_), None) => return Err(Refusal::internal("a remote signer was asked for an upgrade")),
        (None, own_key) => {
            let signature = signer.sign(&transaction).await?;
            let recover = || signature.recover_address_from_prehash(&transaction.signature_hash()).ok();
            if own_key.is_none() && recover() != Some(sender.0) {
                return Err(wrong_signature());
            }
            TxEnvelope::from(transaction.into_signed(signature))
        }
    };
    Ok(Signed {
        unsigned: unsigned.clone(),
        hash: Hash(*signed.tx_hash()),
        raw: signed.encoded_2718().into(),
    })
}

/// The sender's nonce has been raised by the time that its own authorisation is read, so that has the next one.
fn with_upgrade(
    key: &PrivateKeySigner,
    plain: TxEip1559,
    to: Address,
    delegate: Address,
) -> alloy::signers::Result<TxEnvelope> {
    let TxEip1559 {
        chain_id,
        nonce,
        gas_limit,
        max_fee_per_gas,
        max_priority_fee_per_gas,
        value,
        input,
        access_list,
        ..
    } = plain;
    let authorisation =
        Authorization { chain_id: U256::from(chain_id), address: delegate.0, nonce: nonce + 1 };
    let signature = key.sign_hash_sync(&authorisation.signature_hash())?;
    let (to, authorization_list) = (to.0, vec![authorisation.into_signed(signature)]);
    let transaction = TxEip7702 {
        chain_id,
        nonce,
        gas_limit,
        max_fee_per_gas,
        max_priority_fee_per_gas,
        to,
        value,
        input,
        access_list,
        authorization_list,
    };
    let signature = key.sign_hash_sync(&transaction.signature_hash())?;
    Ok(transaction.into_signed(signature).into())
}
