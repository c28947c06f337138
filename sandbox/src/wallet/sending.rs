//! The wallet's transactions: one call, several in one (EIP-5792), and the upgrade that allows several (EIP-7702).

use alloy::consensus::{SignableTransaction, TxEip1559, TxEip7702, TxEnvelope};
use alloy::eips::{Encodable2718, eip7702::Authorization};
use alloy::primitives::{Address, B256, Bytes, U64, U128, U256};
use alloy::signers::SignerSync;
use alloy::sol_types::SolValue;
use anyhow::{Result, ensure};
use countersign_providers::delegation::{DELEGATE, code_after_upgrade};
use serde::Deserialize;
use serde_json::{Value, json};

use super::SandboxWallet;
use crate::{rpc::Rpc, world::calldata};

const MOST_CALLS: usize = 10;
const AUTHORISATION_GAS: u64 = 25_000;

#[derive(Deserialize)]
pub struct WalletCall {
    pub to: Address,
    #[serde(default)]
    pub value: U256,
    #[serde(default)]
    pub data: Bytes,
}

impl SandboxWallet {
    /// Returns once the chain has accepted the transaction. One that would revert is not sent.
    pub async fn send_transaction(&self, chain_id: u64, from: Address, call: WalletCall) -> Result<B256> {
        self.require_outward(&call)?;
        self.send(chain_id, from, call, false).await
    }

    /// All of them or none. An account that is not a smart account becomes one, which is all that no calls do.
    pub async fn send_calls(&self, chain_id: u64, from: Address, calls: Vec<WalletCall>) -> Result<B256> {
        ensure!(calls.len() <= MOST_CALLS, "a batch has at most {MOST_CALLS} calls");
        calls.iter().try_for_each(|call| self.require_outward(call))?;
        let calls = Bytes::from(
            Vec::from_iter(calls.into_iter().map(|call| (call.to, call.value, call.data))).abi_encode(),
        );
        let data =
            calldata("execute(bytes32,bytes)", &(B256::right_padding_from(&[1]), calls).abi_encode_params());
        let upgrades = !self.is_upgraded(chain_id, from).await?;
        self.send(chain_id, from, WalletCall { to: from, value: U256::ZERO, data }, upgrades).await
    }

    pub async fn is_upgraded(&self, chain_id: u64, account: Address) -> Result<bool> {
        let code: Bytes =
            Rpc::new(self.rpc_url(chain_id)?)?.request("eth_getCode", json!([account, "latest"])).await?;
        Ok(code == code_after_upgrade(DELEGATE))
    }

    pub async fn read(&self, chain_id: u64, WalletCall { to, data, .. }: WalletCall) -> Result<Value> {
        Rpc::new(self.rpc_url(chain_id)?)?
            .request("eth_call", json!([{ "to": to, "data": data }, "latest"]))
            .await
    }

    /// Null until a block has the transaction.
    pub async fn receipt(&self, chain_id: u64, hash: B256) -> Result<Value> {
        Rpc::new(self.rpc_url(chain_id)?)?.request("eth_getTransactionReceipt", json!([hash])).await
    }

    fn require_outward(&self, call: &WalletCall) -> Result<()> {
        ensure!(
            call.data.is_empty() || self.account(call.to).is_err(),
            "a page cannot send data to one of the wallet's own accounts"
        );
        Ok(())
    }

    async fn send(
        &self,
        chain_id: u64,
        from: Address,
        WalletCall { to, value, data: input }: WalletCall,
        upgrades: bool,
    ) -> Result<B256> {
        let (rpc, (account, turn)) = (Rpc::new(self.rpc_url(chain_id)?)?, self.account(from)?);
        let _turn = turn.lock().await;
        let call = json!({ "from": from, "to": to, "value": value, "data": input });
        let overrides = if upgrades {
            json!({ from.to_string(): { "code": code_after_upgrade(DELEGATE) } })
        } else {
            json!({})
        };
        let (nonce, gas, gas_price, tip) = tokio::try_join!(
            rpc.request::<U64>("eth_getTransactionCount", json!([from, "pending"])),
            rpc.request::<U64>("eth_estimateGas", json!([call, "pending", overrides])),
            rpc.request::<U128>("eth_gasPrice", json!([])),
            rpc.request::<U128>("eth_maxPriorityFeePerGas", json!([])),
        )?;
        // The state may change before the block, and with it the cost.
        let (nonce, gas_limit): (u64, _) = (nonce.to(), gas.to::<u64>() * 5 / 4);
        let (max_fee_per_gas, max_priority_fee_per_gas) = (gas_price.max(tip).to::<u128>() * 2, tip.to());
        let sign = |hash| account.signer.sign_hash_sync(&hash);
        let signed = if upgrades {
            let authorisation =
                Authorization { chain_id: U256::from(chain_id), address: DELEGATE.0, nonce: nonce + 1 };
            let signature = sign(authorisation.signature_hash())?;
            let transaction = TxEip7702 {
                chain_id,
                nonce,
                gas_limit: gas_limit + AUTHORISATION_GAS,
                max_fee_per_gas,
                max_priority_fee_per_gas,
                to,
                value,
                input,
                authorization_list: vec![authorisation.into_signed(signature)],
                access_list: Default::default(),
            };
            let signature = sign(transaction.signature_hash())?;
            TxEnvelope::from(transaction.into_signed(signature))
        } else {
            let transaction = TxEip1559 {
                chain_id,
                nonce,
                gas_limit,
                max_fee_per_gas,
                max_priority_fee_per_gas,
                to: to.into(),
                value,
                input,
                access_list: Default::default(),
            };
            let signature = sign(transaction.signature_hash())?;
            TxEnvelope::from(transaction.into_signed(signature))
        };
        rpc.request("eth_sendRawTransaction", json!([Bytes::from(signed.encoded_2718())])).await
    }
}
