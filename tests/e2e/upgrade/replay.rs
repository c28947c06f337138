//! Gives a new sandbox chain the past that the fixture remembers, by mining its signed transactions again.

use alloy::primitives::U256;
use serde_json::{Value, json};

use crate::harness::*;

/// Afterwards the clock is at the present, and a block is mined only for a transaction or when asked for.
pub async fn replay(node: &Node, history: &Value) {
    let number = |value: &Value| value.as_u64().unwrap();
    node.stop_mining().await;
    node.rpc("anvil_setBalance", json!([history["faucet"], units("1000", 18)])).await;
    for block in history["blocks"].as_array().unwrap() {
        mine_up_to(node, number(&block["number"]) - 1).await;
        // At its first time, since a swap or a deposit is good for only so long.
        node.rpc("evm_setTime", json!([block["timestamp"]])).await;
        node.rpc("anvil_setNextBlockBaseFeePerGas", json!([U256::from(number(&block["base_fee"]))])).await;
        let mut sent = Vec::new();
        for transaction in block["transactions"].as_array().unwrap() {
            sent.push((node.rpc("eth_sendRawTransaction", json!([transaction["raw"]])).await, transaction));
        }
        node.mine(1).await;
        for (hash, transaction) in sent {
            let receipt = node.rpc("eth_getTransactionReceipt", json!([hash])).await;
            assert_eq!(receipt["status"], transaction["status"], "the sandbox has changed under {hash}");
        }
    }
    mine_up_to(node, number(&history["head"])).await;
    node.rpc("evm_setTime", json!([chrono::Utc::now().timestamp()])).await;
    node.rpc("evm_setAutomine", json!([true])).await;
    node.mine(1).await;
}

async fn mine_up_to(node: &Node, number: u64) {
    let missing = number.checked_sub(node.head().await).expect("a new sandbox is past the fixture's blocks");
    if missing > 0 {
        node.mine(missing).await;
    }
}
