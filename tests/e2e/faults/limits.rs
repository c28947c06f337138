//! The budget holds under concurrency, time and failure.

use alloy::primitives::U256;
use futures::future::join_all;
use serde_json::json;

use crate::harness::*;

#[tokio::test(flavor = "multi_thread")]
async fn l1_with_budget_for_five_of_twenty_simultaneous_actions_five_run_and_fifteen_get_links() {
    let mut rig = Rig::start(&[]).await;
    rig.deployment.add_worker().await;
    let clients =
        [rig.trader.client.clone(), Client::new(&rig.deployment.add_api().await, &rig.trader.client.token)];
    // A wei apart, so that none repeats another.
    let ask = async |(wei, client): (usize, &Client)| {
        let action = client.ask("token_transfer", format!("send 0.06{wei:016} ETH to savings")).await;
        client.until_it(&action, "its end", |action| action["terminal"] == true).await
    };
    let (run, linked): (Vec<_>, Vec<_>) = join_all(clients.iter().cycle().take(20).enumerate().map(ask))
        .await
        .into_iter()
        .partition(|action| action["status"] == "completed");
    assert_eq!(run.len(), 5);
    assert!((units("0.3", 18)..units("0.300001", 18)).contains(&rig.node.coins(rig.trader.savings).await));
    assert!(
        linked.iter().all(|action| action["status"] == "awaiting_wallet"
            && codes(&action["reasons"]) == ["over_daily_limit"])
    );
    rig.trader.check_books().await;
}

#[tokio::test]
async fn l2_when_the_window_rolls_a_live_payload_still_counts() {
    let rig = Rig::with_own_chain(&[]).await;
    let trader = &rig.trader;
    let settled = trader
        .client
        .until(&trader.start("token_transfer", "send 100 USDG to savings").await, "completed")
        .await;
    rig.node.finalise().await;
    trader.client.until_final(&settled).await;
    rig.proxy.on(SEND, Fault::Drop);
    trader.client.until(&trader.start("token_transfer", "send 200 USDG to savings").await, "submitted").await;
    assert!((units("300", 6)..units("310", 6)).contains(&trader.used().await));

    for a_day_passes in [
        "update reservations set settled_at = settled_at - interval '24 hours'",
        "update actions set created_at = created_at - interval '24 hours'",
    ] {
        sqlx::query(a_day_passes).execute(&trader.world.db).await.unwrap();
    }
    assert!((units("200", 6)..units("210", 6)).contains(&trader.used().await));
}

#[tokio::test]
async fn l3_a_revert_is_charged_its_gas_and_its_principal_is_freed_at_finality() {
    let rig = Rig::with_own_chain(&[]).await;
    let trader = &rig.trader;
    rig.node.stop_mining().await;
    let action = trader.start("token_transfer", "send 0.05 ETH to savings").await;
    rig.node.until_pending(1).await;
    rig.node.rpc("anvil_setCode", json!([trader.savings, "0x60006000fd"])).await;
    rig.node.mine(1).await;
    let failed = trader.client.until(&action, "failed").await;
    assert_eq!(failed["error"], "reverted");
    assert!(trader.used().await > units("150", 6));

    rig.node.finalise().await;
    trader.client.until_final(&action).await;
    let fee =
        rig.node.fee_of(parse(&failed["transactions"][0]["hash"])).await * U256::from(3_000) / units("1", 12);
    assert!(trader.used().await.abs_diff(fee) <= units("0.01", 6));
    trader.check_books().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn two_hundred_simultaneous_transfers_and_twenty_simultaneous_sales_each_complete_once() {
    let mut rig =
        Rig::start(&[("RATE_LIMIT_WRITES_PER_MINUTE", "10000"), ("RATE_LIMIT_READS_PER_MINUTE", "100000")])
            .await;
    rig.deployment.add_worker().await;
    let (meme, node) = (rig.trader.world.token("MEME"), &rig.node);
    node.mint_to(meme, &rig.trader.key, rig.trader.wallet, units("2000", 18)).await;
    rig.trader.open_books().await;
    let trader = &rig.trader;
    let complete = async |tool: &str, sentence: String| {
        let mut action = trader.client.ask(tool, sentence).await;
        while action["terminal"] == false {
            action = trader
                .client
                .call("get_action_status", json!({ "action_id": action["action_id"], "wait_ms": 20_000 }))
                .await;
        }
        assert_eq!(action["status"], "completed", "{action}");
    };
    join_all((1..=200).map(|n| complete("token_transfer", format!("send 0.{n:03} USDG to savings")))).await;
    assert_eq!((trader.saved().await, trader.nonce().await), (units("20.1", 6), U256::from(200)));

    join_all((81..120).step_by(2).map(|n| complete("token_sell", format!("sell {n} MEME")))).await;
    assert_eq!((node.tokens(meme, trader.wallet).await, trader.nonce().await), (U256::ZERO, U256::from(240)));
    trader.check_books().await;
}
