//! The OP stack's data fee, and its sequencer.

use alloy::{
    primitives::{Address, B256, U256},
    sol_types::SolValue,
};
use countersign_providers::chain::contracts;
use countersign_sandbox::L1_BLOCK;
use serde_json::{Value, json};

use super::sandbox_with;
use crate::harness::*;

/// Carries it out, and checks that the wallet lost just what the action reports, and more in fees than its gas cost.
async fn accounted(node: &Node, wallet: Address, action: impl Future<Output = Value>) -> Value {
    let before = node.coins(wallet).await;
    let done = action.await;
    let coins = |direction: &str| {
        let effects = done["effects"].as_array().unwrap().iter();
        let own = effects.filter(|effect| {
            effect["symbol"] == "ETH" && effect["direction"] == direction && effect["chain"] != "robinhood"
        });
        own.map(|effect| parse::<U256>(&effect["raw_amount"])).sum::<U256>()
    };
    assert_eq!(node.coins(wallet).await + coins("out") + fee(&done), before + coins("in"), "{done}");
    let mut for_gas = U256::ZERO;
    for transaction in done["transactions"].as_array().unwrap() {
        for_gas += node.fee_of(parse(&transaction["hash"])).await;
    }
    assert!(!for_gas.is_zero() && fee(&done) > for_gas, "{done}");
    done
}

#[tokio::test]
async fn on_base_the_reported_fees_are_the_wallets_loss_and_all_can_be_sent_however_dear_data_is() {
    let (sandbox, node, trader) = sandbox_with("base", &[]).await;
    let (world, client, wallet) = (&sandbox.world, &trader.client, trader.wallet);
    let act = async |tool, sentence: &str| client.until(&client.act(tool, sentence).await, "completed").await;
    let first = &world.manifest["customers"]["unattended"][0];
    assert_eq!((node.chain_id, node.coins(parse(&first["wallet"])).await), (31339, units("10", 18)));

    accounted(&node, wallet, act("token_swap", "swap 0.01 ETH for USDC on Base")).await;
    accounted(&node, wallet, act("token_swap", "swap 20 USDC for ETH on Base")).await;

    let before = node.coins(wallet).await;
    let bridged = act("token_bridge", "bridge 0.05 ETH from Robinhood Chain to Base").await;
    assert_eq!(node.coins(wallet).await - before, moved(&bridged, "in"));
    accounted(&node, wallet, act("token_bridge", "bridge 0.02 ETH from Base to Robinhood Chain")).await;

    let customer = world.customer().await;
    countersign_sandbox::fund_wallet(&node.url, "base", customer.wallet).await.unwrap();
    let asked = customer.client.act("token_swap", "swap 0.01 ETH for USDC on Base").await;
    let done = accounted(&node, customer.wallet, customer.complete(&asked)).await;
    assert!(fee(&asked) * U256::from(2) > fee(&done) && fee(&asked) < fee(&done) * U256::from(2), "{asked}");

    // A hundred times dearer, so that what is left for gas alone would not pay for the data.
    node.rpc("anvil_setStorageAt", json!([L1_BLOCK, "0x1", B256::from(units("2000", 9))])).await;
    node.rpc("anvil_setBalance", json!([wallet, units("0.07", 18)])).await;
    node.mine(1).await;
    let is_dear = async || {
        let quote = client.query("swap_quote", "0.01 ETH to USDC on Base").await;
        (units(text(&quote["network_fee"]["amount"]), 18) > units("0.005", 18)).then_some(())
    };
    eventually("the new fee", is_dear).await;
    let sent = accounted(&node, wallet, act("token_transfer", "send all my ETH to savings on Base")).await;
    assert_eq!(node.coins(trader.savings).await, moved(&sent, "out"));

    let withdrawal = json!({ "client_request_id": "all", "chain": "base", "amount": "all" });
    let withdrawal = trader.owner.post("account/withdraw", withdrawal).await.ok();
    let withdrawing = async {
        trader.countersign(&withdrawal).await.ok();
        client.until(&withdrawal, "completed").await
    };
    let withdrawn = accounted(&node, wallet, withdrawing).await;
    assert_eq!(trader.client.status(&withdrawal).await["status"], "completed");
    assert!(node.coins(wallet).await < fee(&withdrawn) * U256::from(10));

    let uptime = contracts::built_in()[2].sequencer_feed.unwrap().0;
    let price = async || {
        client.try_call("token_price", json!({ "token": "ETH", "chain": "base" })).await.body.to_string()
    };
    for (answer, has_price) in [(1_u64, false), (0, true)] {
        node.transact(&customer.key, Sending::call(uptime, "setAnswer(int256)", &answer.abi_encode())).await;
        eventually("the feed", async || (price().await.contains("\"3000") == has_price).then_some(())).await;
    }

    let built_in = node.place("0xef").await;
    let inspected = client.read("contract_inspect", json!({ "address": built_in, "chain": "base" })).await;
    assert_eq!(
        (&inspected["owner_powers"], codes(&inspected["warnings"])),
        (&Value::Null, vec!["powers_unknown"])
    );
}
