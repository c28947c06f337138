//! Blocks, transactions and receipts. Only the fields that we use are read, since rollups add transaction
//! types that Ethereum's own decoders refuse.

use std::ops::RangeInclusive;

use alloy::{
    primitives::{Bytes, U256},
    sol_types::{SolCall, SolEvent},
};
use countersign_rules::{
    address::{Address, Hash},
    plan::{Call, Step},
    refusal::Refusal,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    Chain,
    abi::Erc20,
    node::{carried::holds, receipt::Receipt},
};

/// Arbitrum's types begin here. The OP stack's deposits are 0x7e, and Polygon's state syncs 0x7f.
const FIRST_FOREIGN_TYPE: u64 = 0x64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Block {
    #[serde(with = "alloy::serde::quantity")]
    pub number: u64,
    pub hash: Hash,
    pub parent_hash: Hash,
    #[serde(with = "alloy::serde::quantity")]
    pub timestamp: u64,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Transaction {
    pub hash: Hash,
    #[serde(default, rename = "type", with = "alloy::serde::quantity::opt")]
    pub kind: Option<u64>,
    pub from: Address,
    #[serde(default, deserialize_with = "quantity_or_none")]
    pub nonce: u64,
    pub to: Option<Address>,
    #[serde(default)]
    pub value: U256,
    #[serde(default, with = "alloy::serde::quantity")]
    pub gas: u64,
    pub input: Bytes,
}

/// A chain's own transactions may have no nonce.
fn quantity_or_none<'de, D: serde::Deserializer<'de>>(json: D) -> Result<u64, D::Error> {
    alloy::serde::quantity::opt::deserialize(json).map(Option::unwrap_or_default)
}

impl Transaction {
    /// Made by the chain itself, or passed down from its parent. Nobody signed it here, and it cannot be run as a call.
    pub fn is_the_chains_own(&self) -> bool {
        self.kind.is_some_and(|kind| kind >= FIRST_FOREIGN_TYPE)
    }

    pub fn makes(&self, call: &Call) -> bool {
        self.to == Some(call.to) && self.value == call.value.0 && self.input == call.data
    }

    /// The call, if it is an approval, with any amount: wallets let people edit that.
    pub fn approves_like(&self, call: &Call) -> bool {
        let spender =
            |data: &[u8]| Erc20::approveCall::abi_decode(data).ok().map(|approval| approval.spender);
        self.to == Some(call.to)
            && spender(&call.data).is_some_and(|asked| spender(&self.input) == Some(asked))
    }

    /// Whether it carries the call inside another, as a relayed or batched transaction does.
    pub fn wraps(&self, call: &Call) -> bool {
        !call.data.is_empty()
            && self.to != Some(call.to)
            && self.input.windows(call.data.len()).any(|part| part == &call.data[..])
    }

    /// An account that has taken on code (EIP-7702) makes several calls by sending them to itself.
    pub fn makes_or_batches(&self, call: &Call) -> bool {
        self.makes(call) || (self.to == Some(self.from) && holds(&self.input, call))
    }

    /// What wallets send to cancel: nothing, to themselves.
    pub fn does_nothing(&self) -> bool {
        self.to == Some(self.from) && self.input.is_empty()
    }
}

pub(crate) fn quantity(number: u64) -> String {
    format!("{number:#x}")
}

impl Chain {
    pub(crate) async fn newest_block(&self) -> Result<Block, Refusal> {
        self.request("eth_getBlockByNumber", json!(["latest", false])).await
    }

    pub async fn finalized_head(&self) -> Result<Option<Block>, Refusal> {
        self.request("eth_getBlockByNumber", json!(["finalized", false])).await
    }

    pub async fn block(&self, number: u64) -> Result<Option<Block>, Refusal> {
        self.request("eth_getBlockByNumber", json!([quantity(number), false])).await
    }

    pub async fn transactions_in(&self, block: u64) -> Result<Vec<Transaction>, Refusal> {
        #[derive(Debug, Deserialize)]
        struct FullBlock {
            transactions: Vec<Transaction>,
        }
        let block: FullBlock = self.request("eth_getBlockByNumber", json!([quantity(block), true])).await?;
        Ok(block.transactions)
    }

    /// Counts what waits in the node's pool too.
    pub async fn pending_nonce(&self, wallet: Address) -> Result<u64, Refusal> {
        Ok(self
            .request::<alloy::primitives::U64>("eth_getTransactionCount", json!([wallet, "pending"]))
            .await?
            .to())
    }

    pub async fn transaction(&self, hash: Hash) -> Result<Option<Transaction>, Refusal> {
        self.request("eth_getTransactionByHash", json!([hash])).await
    }

    /// The transactions in which a token of the step left or reached the wallet, or was approved by it. A step that
    /// moves only the native coin leaves no such trace.
    pub async fn transactions_touching(
        &self,
        wallet: Address,
        step: &Step,
        blocks: RangeInclusive<u64>,
    ) -> Result<Vec<Hash>, Refusal> {
        let (bounds, wallet) = (&step.bounds, wallet.0.into_word());
        let given = bounds
            .spend
            .iter()
            .filter_map(|bound| bound.asset.contract())
            .chain(bounds.approvals.iter().map(|approval| approval.contract));
        let (token, topics) = match (
            given.min(),
            bounds.receive.iter().flat_map(|bound| &bound.any_of).find_map(|asset| asset.contract()),
        ) {
            (Some(token), _) => {
                (token, json!([[Erc20::Transfer::SIGNATURE_HASH, Erc20::Approval::SIGNATURE_HASH], wallet]))
            }
            (None, Some(token)) => (token, json!([Erc20::Transfer::SIGNATURE_HASH, null, wallet])),
            (None, None) => return Ok(Vec::new()),
        };
        self.transactions_logging(json!({ "address": token, "topics": topics }), blocks).await
    }

    pub(super) async fn transactions_logging(
        &self,
        filter: Value,
        blocks: RangeInclusive<u64>,
    ) -> Result<Vec<Hash>, Refusal> {
        #[derive(Debug, Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Entry {
            transaction_hash: Hash,
        }
        let entries: Vec<Entry> = self.request_logs(filter, blocks).await?;
        let mut hashes: Vec<Hash> = entries.into_iter().map(|entry| entry.transaction_hash).collect();
        hashes.dedup();
        Ok(hashes)
    }

    pub async fn receipt(&self, hash: Hash) -> Result<Option<Receipt>, Refusal> {
        self.request("eth_getTransactionReceipt", json!([hash])).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_read_whatever_types_its_chain_has_added() {
        let (hash, from) = (alloy::primitives::B256::ZERO, Address::DEAD);
        let all = json!([
            { "type": "0x7e", "hash": hash, "from": from, "to": from, "nonce": null, "gas": "0xf4240", "value": "0x0", "input": "0x44", "mint": "0x0", "sourceHash": hash },
            { "type": "0x6a", "hash": hash, "from": from, "to": from, "nonce": "0x0", "gas": "0x0", "value": "0x0", "input": "0x6b" },
            { "type": "0x7f", "hash": hash, "from": from, "to": null, "input": "0x" },
            { "type": "0x4", "hash": hash, "from": from, "to": from, "nonce": "0x9", "gas": "0x5208", "value": "0x1", "input": "0x" },
        ]);
        let read: Vec<Transaction> = serde_json::from_value(all).unwrap();
        let told = Vec::from_iter(read.iter().map(|one| (one.is_the_chains_own(), one.nonce)));
        assert_eq!(told, [(true, 0), (true, 0), (true, 0), (false, 9)]);
    }
}
