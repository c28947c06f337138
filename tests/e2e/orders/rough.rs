//! On the rough network and with two workers, judged by the bare node's balances and nonces.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use alloy::primitives::U256;
use countersign_sandbox::RoughNetwork;
use futures::future::join_all;
use serde_json::{Value, json};

use super::{order::*, pool::Pool};
use crate::harness::*;

/// The network behaves until [`Rig::roughen`], so that wallets and pools are quickly made.
async fn with_two_workers() -> Rig {
    let mut rig = Rig::with_own_chain(&[]).await;
    rig.deployment.add_worker().await;
    rig
}

async fn until_block(rig: &Rig, number: u64) {
    eventually("the block", async || (rig.node.head().await >= number).then_some(())).await;
}

/// Each pool is at the first price for one block, and at the second from then on. The server's state is a block
/// behind, so the chain stands still until the server has read that one block again and again.
async fn for_one_block(rig: &Rig, moves: [(&Pool, &str, &str); 2]) {
    rig.node.stop_mining().await;
    for prices in [moves.map(|(pool, first, _)| (pool, first)), moves.map(|(pool, _, second)| (pool, second))]
    {
        join_all(prices.map(|(pool, price)| pool.send_move(price))).await;
        rig.node.until_pending(prices.len()).await;
        rig.node.mine(1).await;
    }
    let (reads, head) = (Arc::new(AtomicUsize::new(0)), json!(U256::from(rig.node.head().await)));
    let counted = reads.clone();
    rig.proxy.set(move |method, params| {
        counted.fetch_add((method == "eth_call" && params[1] != head).into(), Ordering::Relaxed);
        RoughNetwork::fault_for(method)
    });
    eventually("the server's reads", async || (reads.load(Ordering::Relaxed) >= 12).then_some(())).await;
    rig.roughen().await;
}

fn stop_of(order: &Value) -> U256 {
    units(text(&order["stop_price_usd"]), 18)
}

#[tokio::test]
async fn each_kind_fires_once_and_one_block_fires_nothing() {
    let rig = with_two_workers().await;
    let (world, saver) = (&rig.deployment.world, &rig.trader);
    let (falling, rising, spiking) = tokio::join!(Pool::open(world), Pool::open(world), Pool::open(world));
    let (buyer, stopper, trailer, loser, winner) =
        tokio::join!(world.trader(), world.trader(), world.trader(), world.trader(), world.trader());
    let holders = [(&stopper, &falling), (&trailer, &spiking), (&loser, &falling), (&winner, &rising)];
    let held = join_all(holders.map(|(trader, pool)| pool.sell_to(trader, 100))).await;

    // Each bracket's wallet has enough for both sides.
    let bracket =
        json!({ "kind": "bracket", "amount": "40", "stop_percent": "10", "take_profit_percent": "20" });
    let (by_price, by_percent, trailing, stopped, taken, alert) = tokio::join!(
        falling.order(&stopper, stop_loss("30", "0.9")),
        falling.order(&stopper, json!({ "kind": "stop_loss", "amount": "20", "stop_percent": "10" })),
        spiking.order(&trailer, json!({ "kind": "trailing_stop", "amount": "40", "trail_percent": "10" })),
        falling.order(&loser, bracket.clone()),
        rising.order(&winner, bracket),
        falling.alert(saver, "below_usd", "0.9"),
    );
    let bought = falling.order(&buyer, limit("buy", "50", "0.9")).await;
    let sales = [&by_price, &by_percent, &trailing, &stopped, &taken];
    for order in sales {
        assert_eq!(order.made["fires_unattended"], true, "{}", order.made);
        assert_says(&order.made["summary"], "for two blocks and 3 seconds");
    }
    rig.roughen().await;

    for_one_block(&rig, [(&falling, "0.85", "1"), (&spiking, "2", "1.1")]).await;
    let raised = trailing.until_it("a higher stop", |order| stop_of(order) > units("0.95", 18)).await;
    assert!(stop_of(&raised) < units("0.991", 18), "{raised}");
    for order in sales.into_iter().chain([&bought, &alert]) {
        order.assert_unfired("open").await;
    }

    // The trailing stop's token stays above where that stop began.
    let (recurring, paying) = tokio::join!(
        rising.order(saver, daily_buy("10", 3)),
        Order::schedule(saver, json!({ "amount": "7", "times": 3 })),
    );
    tokio::join!(recurring.until_fills(1), paying.until_fills(1));
    tokio::join!(falling.move_to("0.88"), rising.move_to("1.3"), spiking.move_to("0.97"));
    join_all(sales.into_iter().chain([&bought, &alert]).map(|order| order.until("completed"))).await;

    let (up, down) =
        tokio::join!(falling.alert(&loser, "above_usd", "1.25"), rising.alert(&winner, "below_usd", "0.89"));
    tokio::join!(falling.move_to("1.3"), rising.move_to("0.88"));
    tokio::join!(up.until("completed"), down.until("completed"));

    let proceeds = async |order: &Order<'_>| moved(&order.only_trade().await, "in");
    let sold = [
        ("50", proceeds(&by_price).await + proceeds(&by_percent).await, 6),
        ("40", proceeds(&trailing).await, 4),
        ("40", proceeds(&stopped).await, 4),
        ("40", proceeds(&taken).await, 4),
    ];
    for (((trader, pool), held), (tokens, dollars, nonce)) in holders.into_iter().zip(held).zip(sold) {
        assert_eq!(
            (pool.held_by(trader).await, dollars_of(trader).await, trader.nonce().await),
            (held - units(tokens, 18), units("900", 6) + dollars, U256::from(nonce))
        );
    }
    assert!(sold[2].1 < units("36", 6) && sold[3].1 > units("48", 6), "{sold:?}");
    assert_eq!(
        (falling.held_by(&buyer).await, dollars_of(&buyer).await, buyer.nonce().await),
        (proceeds(&bought).await, units("950", 6), U256::from(2))
    );
    paying.only_trade().await;
    assert_eq!(
        (rising.held_by(saver).await, saver.saved().await, dollars_of(saver).await, saver.nonce().await),
        (proceeds(&recurring).await, units("7", 6), units("983", 6), U256::from(3))
    );
    let rung = notices(saver, "alert.triggered").await;
    assert_eq!(Vec::from_iter(rung.iter().map(|notice| text(&notice["path"]))), [alert.path()]);
    assert_says(&rung[0]["title"], "is at $0.8");
}

#[tokio::test]
async fn a_dip_of_ten_blocks_sells_nothing_and_a_crash_sells_even_in_a_pool_too_thin_for_a_price() {
    let rig = with_two_workers().await;
    let (world, patient) = (&rig.deployment.world, &rig.trader);
    let (dipping, crashing, thinning, seller, whale) = tokio::join!(
        Pool::open(world),
        Pool::open(world),
        Pool::of_depth(world, 20_000),
        world.trader(),
        world.trader()
    );
    let (held, ..) = tokio::join!(
        dipping.sell_to(patient, 100),
        crashing.sell_to(&seller, 100),
        thinning.give(&whale, "1500")
    );
    let (spared, crashed, thinned, witness) = tokio::join!(
        dipping.order(patient, stop_loss("all", "0.8")),
        crashing.order(&seller, stop_loss("all", "0.8")),
        thinning.order(&whale, stop_loss("all", "0.5")),
        dipping.alert(patient, "below_usd", "0.11"),
    );
    // It is over the limit, and tokens that were given have no price that a limit could rely on.
    assert_eq!(
        (&thinned.made["fires_unattended"], codes(&thinned.made["warnings"])),
        (&json!(false), vec!["high_price_impact", "may_need_link", "may_need_link"])
    );
    thinned.by_owner("countersign_order").await;
    rig.roughen().await;

    let (fell_at, ..) =
        tokio::join!(dipping.move_to("0.1"), crashing.move_to("0.1"), thinning.move_to("0.0001"));
    tokio::join!(witness.until("completed"), until_block(&rig, fell_at + 9));
    dipping.move_to("1").await;
    let price = whale.client.rest("token_price", json!({ "token": thinning.token })).await.ok();
    assert_eq!(price["data"].get("price_usd"), Some(&Value::Null), "{price}");

    // Most of the wait, which is too long for one.
    until_block(&rig, fell_at + 35).await;
    let (sale, dregs) = tokio::join!(crashed.only_trade(), thinned.only_trade());
    assert_eq!(
        (crashing.held_by(&seller).await, dollars_of(&seller).await, seller.nonce().await),
        (U256::ZERO, units("900", 6) + moved(&sale, "in"), U256::from(4))
    );
    assert_eq!(
        (thinning.held_by(&whale).await, dollars_of(&whale).await, whale.nonce().await),
        (U256::ZERO, units("1000", 6) + moved(&dregs, "in"), U256::from(2))
    );
    assert_eq!(whale.used().await, U256::ZERO, "a countersigned order counts for nothing");
    assert_eq!(spared.assert_unfired("open").await["hold"], Value::Null);
    assert_eq!((dipping.held_by(patient).await, patient.nonce().await), (held, U256::from(2)));
}
