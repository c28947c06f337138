//! Fees that spike and stay high, and gas that runs out.

use alloy::{consensus::Transaction, network::TransactionBuilder, primitives::U256};
use serde_json::{Value, json};

use super::sending::{decode, set_base_fee, until_parked};
use crate::harness::*;

/// The base fee is multiplied as soon as the action is signed. No block is mined unless a test says so.
async fn caught_by_spike(rig: &Rig, tool: &'static str, sentence: &str, gwei: u128) -> Value {
    rig.node.stop_mining().await;
    rig.proxy.on(SEND, Fault::Drop);
    let action = rig.trader.start(tool, sentence).await;
    rig.trader.client.until(&action, "submitted").await;
    set_base_fee(&rig.node, gwei).await;
    rig.proxy.behave();
    until_parked(rig, &action).await
}

/// Mines the next transaction that the node takes, and keeps the base fee where it is.
async fn mine_next(rig: &Rig, gwei: u128) {
    rig.node.until_pending(1).await;
    rig.node.mine(1).await;
    set_base_fee(&rig.node, gwei).await;
}

async fn withdraw(trader: &Trader, amount: &str) -> Value {
    let token = trader.world.token("USDG");
    let request =
        json!({ "client_request_id": amount, "chain": "robinhood", "token": token, "amount": amount });
    let action = trader.owner.post("account/withdraw", request).await.ok();
    trader.countersign(&action).await.ok();
    action
}

#[tokio::test]
async fn d6_a_cancellation_outbids_a_spike_with_a_gas_limit_of_its_own() {
    let rig = Rig::with_own_chain(&[]).await;
    let trader = &rig.trader;
    for (tool, sentence, gwei) in
        [("token_buy", "buy $25 of MEME", 50), ("token_transfer", "send 0.01 ETH to savings", 2_000)]
    {
        let action = caught_by_spike(&rig, tool, sentence, gwei).await;
        trader.world.age(&action, super::links::FIVE_MINUTES_PASS).await;
        mine_next(&rig, gwei).await;
        let cancelled = trader.client.until(&action, "cancelled").await;
        assert!(text(&cancelled["message"]).starts_with("Network fees rose"), "{cancelled}");
        assert_eq!(decode(rig.proxy.sent().last().unwrap()).gas_limit(), 21_000 * 5 / 4);
    }
    assert_eq!(rig.node.coins(trader.savings).await, U256::ZERO);
    trader.check_books().await;
}

#[tokio::test]
async fn d6_a_cancellation_keeps_within_the_daily_limit_unless_the_owner_waits_and_a_withdrawal_gets_through()
{
    let rig = Rig::with_own_chain(&[]).await;
    let (trader, usdg) = (&rig.trader, rig.deployment.world.token("USDG"));
    let owned = async || rig.node.tokens(usdg, trader.key.address()).await;
    let before = owned().await;
    trader.adjust(json!({ "daily_limit_usd": "20" })).await;
    let payment = caught_by_spike(&rig, "token_transfer", "send 0.001 ETH to savings", 500).await;
    trader.client.run("action_cancel", json!({ "action_id": payment["action_id"] })).await;
    rig.proxy.until_slow_rounds(2).await;
    let is_cancellation = |raw: &Value| decode(raw).value().is_zero();
    assert!(!rig.proxy.sent().iter().any(is_cancellation), "it would cost a client $79 of its $20");

    let withdrawal = withdraw(trader, "7").await;
    rig.node.until_pending(1).await;
    let waiting = trader.client.status(&withdrawal).await;
    assert!(text(&waiting["summary"]).contains("earlier transaction"), "{waiting}");
    let an_hour_passes = "update actions set state_since = state_since - interval '1 hour' where id = $1";
    trader.world.age(&withdrawal, an_hour_passes).await;
    rig.proxy.on(SEND, Fault::Drop);
    mine_next(&rig, 500).await;
    trader.client.until(&payment, "cancelled").await;

    // A second spike meets the withdrawal itself.
    trader.client.until(&withdrawal, "submitted").await;
    set_base_fee(&rig.node, 5_000).await;
    rig.proxy.behave();
    mine_next(&rig, 5_000).await;
    trader.client.until(&withdrawal, "completed").await;
    assert_eq!(owned().await - before, units("7", 6));
    trader.check_books().await;
}

#[tokio::test]
async fn d6_an_offer_that_the_node_takes_in_silence_is_raised_as_soon_as_fees_pass_it() {
    let rig = Rig::with_own_chain(&[("FEE_BUMP_AFTER_SECONDS", "3600")]).await;
    rig.node.stop_mining().await;
    let mut first = None;
    rig.proxy.set(move |method, params| {
        if method == SEND && *first.get_or_insert(params.clone()) == *params {
            Fault::Swallowed
        } else {
            Fault::None
        }
    });
    let action = rig.trader.start("token_transfer", "send 5 USDG to savings").await;
    rig.proxy.until_fired(1, SEND, &Fault::Swallowed).await;
    set_base_fee(&rig.node, 3).await;
    mine_next(&rig, 3).await;
    rig.trader.client.until(&action, "completed").await;
    assert!(decode(&rig.proxy.sent()[0]).gas_limit() > 300_000 + 21_000);
    assert_eq!(rig.trader.saved().await, units("5", 6));
}

#[tokio::test]
async fn d6_a_cancellation_fits_a_nearly_empty_wallet_and_gets_more_gas_when_a_rollup_asks_for_it() {
    let rig = Rig::with_own_chain(&[]).await;
    let (trader, starved) = (&rig.trader, Fault::Refuse("intrinsic gas too low"));
    let coins = units("0.002", 18);
    rig.node.rpc("anvil_setBalance", json!([trader.wallet, coins])).await;
    let action = caught_by_spike(&rig, "token_transfer", "send 5 USDG to savings", 50).await;
    rig.proxy.on(SEND, starved.clone());
    trader.client.run("action_cancel", json!({ "action_id": action["action_id"] })).await;
    let signed = async || rig.proxy.sent().iter().map(decode).find(|sent| sent.input().is_empty());
    let first = eventually("the cancellation", signed).await;
    assert!(U256::from(first.max_fee_per_gas() * u128::from(first.gas_limit())) <= coins);

    set_base_fee(&rig.node, 1).await;
    rig.node.rpc("anvil_setBalance", json!([trader.wallet, units("1", 18)])).await;
    rig.proxy.set(move |method, params| match method {
        "eth_estimateGas" => Fault::Answer(json!(U256::from(40_000))),
        SEND if decode(&params[0]).gas_limit() < 40_000 => starved.clone(),
        _ => Fault::None,
    });
    mine_next(&rig, 1).await;
    trader.client.until(&action, "cancelled").await;
    assert_eq!(trader.saved().await, U256::ZERO);
}

#[tokio::test]
async fn running_out_of_gas_is_named_as_that() {
    let customer = World::shared().customer().await;
    let action = customer.client.ask("token_buy", "buy $25 of MEME").await;
    let payload = customer.owner.open(&action).await.claim().await.ok();
    let starved = Sending(Sending::payload(&payload).0.with_gas_limit(90_000));
    customer.world.robinhood().transact(&customer.key, starved).await;
    let failed = customer.client.until(&action, "failed").await;
    assert!(failed["error"] == "reverted" && text(&failed["message"]).contains("ran out of gas"), "{failed}");
}
