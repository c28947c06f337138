//! Firings that revert in a block that is far from final.

use alloy::{primitives::U256, sol_types::SolValue};
use serde_json::{Value, json};

use super::{order::*, pool::Pool};
use crate::harness::{grants::Kind, nfts::with, *};

const NOTHING_IS_FINAL: Fault = Fault::FinalAfter(u64::MAX);

/// What is signed from now on reaches no node.
fn lose_transactions(rig: &Rig) {
    rig.proxy.set(|method, _| if method == SEND { Fault::Drop } else { NOTHING_IS_FINAL });
}

/// With two workers.
async fn on_own_chain() -> Rig {
    let mut rig = Rig::with_own_chain(&[]).await;
    rig.proxy.always(NOTHING_IS_FINAL);
    rig.deployment.add_worker().await;
    rig
}

/// The order fires at the first price, and the second makes that revert. A reorg then takes the second price out, so
/// that the first firing goes through under the feet of its retry. Gives both firings, once they are final.
async fn revive_first_firing(rig: &Rig, pool: &Pool, order: &Order<'_>, prices: [&str; 2]) -> [Value; 2] {
    let (trader, node) = (&rig.trader, &rig.node);
    // anvil leaves a hole in its chain if it mines during a reorg.
    node.rpc("evm_setIntervalMining", json!([0])).await;
    node.rpc("evm_setAutomine", json!([true])).await;

    lose_transactions(rig);
    pool.move_to(prices[0]).await;
    let has_fired = async || {
        node.mine(1).await;
        order.now().await["firings"].as_array().unwrap().first().cloned()
    };
    let first = trader.client.until(&eventually("the firing", has_fired).await, "submitted").await;
    let slipped_at = pool.move_to(prices[1]).await;
    rig.proxy.always(NOTHING_IS_FINAL);
    let has_filled = async || {
        node.mine(1).await;
        Some(order.now().await["firings"][0].take()).filter(|firing| firing["status"] == "completed")
    };
    let second = eventually("the retry", has_filled).await;
    let reverted = trader.client.status(&first).await;
    assert_eq!(json!([reverted["error"], reverted["finalized"]]), json!(["reverted", false]));

    let depth = node.head().await + 1 - slipped_at;
    rig.proxy.paused(node.rpc("anvil_reorg", json!([depth, []]))).await;
    trader.client.until(&first, "completed").await;
    assert_eq!(trader.client.until(&second, "failed").await["error"], "reverted");
    rig.proxy.behave();
    node.finalise().await;
    let both = [trader.client.until_final(&first).await, trader.client.until_final(&second).await];
    let order = order.until("completed").await;
    assert_eq!((&order["fills"], order["firings"].as_array().unwrap().len()), (&json!(1), 2));
    both
}

#[tokio::test]
async fn a_permitted_wallets_stop_is_retried_at_once_and_a_reorg_does_not_sell_twice_though_its_grant_covers_both()
 {
    let mut rig = on_own_chain().await;
    let pool = Pool::open(&rig.deployment.world).await;
    rig.trader = rig
        .deployment
        .world
        .permitted(Kind::Periodic, &[("USDG", "100"), (&pool.token.to_string(), "100")])
        .await;
    let left = pool.sell_to(&rig.trader, 100).await - units("30", 18);
    let stop = pool.order(&rig.trader, stop_loss("30", "0.9")).await;
    revive_first_firing(&rig, &pool, &stop, ["0.89", "0.875"]).await;
    assert_eq!(pool.held_by(&rig.trader).await, left);
    rig.trader.check_books().await;
}

async fn wrapped_of(trader: &Trader) -> U256 {
    trader.world.robinhood().tokens(trader.world.token("WETH"), trader.wallet).await
}

#[tokio::test]
async fn a_reverted_stop_is_retried_at_once_and_a_reorg_that_lets_it_through_does_not_sell_twice() {
    let rig = on_own_chain().await;
    let (trader, pool) = (&rig.trader, Pool::open(&rig.deployment.world).await);
    let left = pool.sell_to(trader, 100).await - units("30", 18);
    let stop = pool.order(trader, stop_loss("30", "0.9")).await;
    let [sale, _] = revive_first_firing(&rig, &pool, &stop, ["0.88", "0.85"]).await;
    assert_eq!(
        (pool.held_by(trader).await, dollars_of(trader).await),
        (left, units("900", 6) + moved(&sale, "in"))
    );
}

#[tokio::test]
async fn so_is_an_order_that_pays_in_the_coin_although_the_wallet_could_pay_twice_in_either_form() {
    let rig = on_own_chain().await;
    let (trader, pool) = (&rig.trader, Pool::open(&rig.deployment.world).await);
    let wrapping = trader.client.act("token_swap", "swap 0.02 ETH for WETH").await;
    let buy = pool.order(trader, with(limit("buy", "0.01", "0.9"), json!({ "against": "ETH" }))).await;
    let [bought, retry] = revive_first_firing(&rig, &pool, &buy, ["0.8", "0.85"]).await;
    let fees = fee(&wrapping) + fee(&bought) + fee(&retry);
    assert_eq!(
        [rig.node.coins(trader.wallet).await, wrapped_of(trader).await, pool.held_by(trader).await],
        [units("9.97", 18) - fees, units("0.02", 18), moved(&bought, "in")]
    );
    let effects = bought["effects"].as_array().unwrap();
    assert_eq!((effects.len(), &effect(&bought, "out")["symbol"]), (2, &json!("ETH")), "{bought}");
}

#[tokio::test]
async fn what_a_failed_firing_leaves_wrapped_is_told_costs_no_budget_and_is_still_sold_by_a_stop() {
    let rig = Rig::with_own_chain(&[]).await;
    let (trader, node, pool) = (&rig.trader, &rig.node, Pool::open(&rig.deployment.world).await);
    lose_transactions(&rig);
    let buy = pool.order(trader, with(limit("buy", "0.01", "1.02"), json!({ "against": "ETH" }))).await;
    let first = buy.until_firing("submitted").await;
    pool.move_to("1.1").await;
    rig.proxy.always(Fault::FinalAfter(0));
    assert_eq!(trader.client.until_final(&first).await["error"], "reverted");
    assert_says(&buy.by_client("cancel").await["summary"], "has left 0.01 ETH wrapped");
    assert_eq!(wrapped_of(trader).await, units("0.01", 18));
    assert!(trader.used().await < units("5", 6));

    let stop = with(stop_loss("0.01", "2950"), json!({ "token": "ETH", "against": "USDG" }));
    let stop = Order::create(trader, "order_manage", stop).await;
    // Less than it keeps for fees.
    node.rpc("anvil_setBalance", json!([trader.wallet, units("0.0009", 18)])).await;
    let feed = countersign_providers::chain::contracts::built_in()[0].native.feed.address.0;
    node.transact(&trader.key, Sending::call(feed, "setAnswer(int256)", &units("2900", 8).abi_encode()))
        .await;
    let sale = stop.only_trade().await;
    assert_eq!(
        (wrapped_of(trader).await, dollars_of(trader).await),
        (U256::ZERO, units("1000", 6) + moved(&sale, "in"))
    );
}

#[tokio::test]
async fn a_recurring_trade_is_retried_within_its_interval_and_what_cannot_be_guarded_awaits_finality() {
    let rig = Rig::start(&[]).await;
    lose_transactions(&rig);
    let (world, saver) = (&rig.deployment.world, &rig.trader);
    let (pool, buyer) = tokio::join!(Pool::open(world), world.trader());
    let in_coins = with(daily_buy("0.01", 1), json!({ "against": "ETH" }));
    let (recurring, last_turn) =
        tokio::join!(pool.order(saver, daily_buy("10", 3)), pool.order(&buyer, in_coins));
    let (turn, first) =
        tokio::join!(recurring.until_firing("submitted"), last_turn.until_firing("submitted"));
    pool.move_to("1.03").await;
    rig.proxy.always(NOTHING_IS_FINAL);

    let retried = recurring.until_fills(1).await;
    let reverted = saver.client.status(&turn).await;
    assert_eq!(json!([reverted["error"], reverted["finalized"]]), json!(["reverted", false]));
    assert!(
        parse::<chrono::DateTime<chrono::Utc>>(&retried["next_at"])
            > chrono::Utc::now() + chrono::TimeDelta::hours(23)
    );
    assert_eq!(dollars_of(saver).await, units("990", 6));

    let reverted = buyer.client.until(&first, "failed").await;
    assert_eq!(reverted["error"], "reverted");
    pool.move_to("1").await;
    let held = last_turn.until_hold("awaiting_finality").await;
    assert_eq!((&held["fills"], buyer.nonce().await), (&json!(0), U256::ONE));
    assert_eq!(rig.node.coins(buyer.wallet).await, units("10", 18) - fee(&reverted));

    rig.proxy.always(Fault::FinalAfter(0));
    let bought = last_turn.until_firing("completed").await;
    assert_eq!((pool.held_by(&buyer).await, buyer.nonce().await), (moved(&bought, "in"), U256::from(2)));
    assert_eq!(dollars_of(saver).await, units("990", 6));
}
