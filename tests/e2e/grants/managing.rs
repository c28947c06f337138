//! Making and ending grants, the gas float, and orders that rest on them.

use alloy::primitives::U256;
use serde_json::json;

use crate::{
    harness::{grants::Kind, *},
    orders::{order::*, pool::Pool},
};

#[tokio::test]
async fn a_grant_turns_unattended_trading_on_only_when_it_is_new_and_says_nothing_of_an_embedded_wallet() {
    let world = World::shared();
    let is_on = async |customer: &Customer| {
        customer.owner.get("account").await.ok()["preferences"]["delegated"] == true
    };
    let customer = world.customer().await;
    let offer = customer.offer(Kind::Periodic, " usdg ", "1,000.50").await.ok();
    assert_says(
        &offer["risk"],
        "1,000.5 USDG at once, and then 1,000.5 USDG a day until you revoke it. That is at most 30,015 USDG",
    );
    assert!(offer["switches_on"] == true && !is_on(&customer).await);
    let context = customer.sign_permission(serde_json::from_str(text(&offer["permission"])).unwrap()).await;
    customer.hand_in(&context).await.ok();
    assert!(is_on(&customer).await);
    until_told(&customer, "account.loosened", "lets its spender take 1,000.5 USDG a day").await;

    // Whoever has stolen the sign-in can read the context on the chain.
    customer.adjust(json!({ "delegated": false })).await;
    customer.hand_in(&context).await.ok();
    assert!(!is_on(&customer).await);

    // They can also name a token of their own, which claims an allowance.
    customer.grant(Kind::Allowance, &world.new_token("MEME").await.to_string(), "5").await;
    assert!(!is_on(&customer).await);

    let with_embedded = world.customer().await;
    with_embedded.owner.post("account/wallet", json!({})).await.ok();
    with_embedded.grant(Kind::Allowance, "USDG", "5").await;
    assert!(!is_on(&with_embedded).await);
    assert_eq!(with_embedded.offer(Kind::Allowance, "ETH", "1").await.body["field"], "token");
    assert_eq!(with_embedded.offer(Kind::Allowance, "USDG", "a lot").await.body["field"], "amount");
}

#[tokio::test]
async fn a_revocation_from_elsewhere_is_noticed_and_the_last_one_brings_the_float_back() {
    let world = World::shared();
    let (trader, node) = (world.permitted(Kind::Allowance, &[("USDG", "50")]).await, world.robinhood());
    trader.grant(Kind::Periodic, "ETH", "0.01").await;
    trader.unattended("token_transfer", "send 1 USDG to savings").await;
    let schedule = Order::schedule(&trader, json!({ "amount": "2", "times": 3 })).await;
    schedule.until_fills(1).await;

    let last = Sending::asked(&trader.grant_of("ETH").await["revocation"]);
    trader.revoke("USDG").await;
    until_told(&trader, "grant.stopped", "The grant for USDG").await;
    assert_says(&schedule.until_hold("needs_grant").await["hold"]["message"], "revoked or used up");
    let (float, used) = (trader.float().await, trader.used().await);
    assert!(float > units("0.99", 18));

    let before = node.coins(trader.wallet).await;
    let hash = node.transact(&trader.key, last).await;
    eventually("the float", async || (trader.float().await < float / U256::from(1_000)).then_some(())).await;
    assert!(
        node.coins(trader.wallet).await
            > before + float * U256::from(998) / U256::from(1_000) - node.fee_of(hash).await
    );
    assert!(trader.used().await <= used);
    schedule.until_hold("no_signer").await;
    let action = trader.client.act("token_transfer", "send 3 USDG to savings").await;
    assert_eq!(codes(&action["reasons"]), ["external_wallet"]);
}

#[tokio::test]
async fn the_float_is_refilled_under_a_grant_of_the_coin_or_its_wrapped_form_and_that_is_no_spending() {
    let world = World::shared();
    let node = world.robinhood();
    for (kind, coin) in [(Kind::Periodic, "ETH"), (Kind::Allowance, "WETH")] {
        let trader = world.permitted(kind, &[("USDG", "50"), (coin, "0.05")]).await;
        let wrapping = json!({ "to": world.token("WETH"), "value": units("0.05", 18).to_string(), "data": "0xd0e30db0" });
        node.transact(&trader.key, Sending::asked(&wrapping)).await;
        trader.unattended("token_transfer", "send 1 USDG to savings").await;
        let low = parse::<U256>(&node.rpc("eth_gasPrice", json!([])).await) * U256::from(1_800_000);
        node.rpc("anvil_setBalance", json!([trader.spender, low])).await;
        node.mine(2).await;
        let all_coins = async || {
            node.coins(trader.wallet).await
                + node.tokens(world.token("WETH"), trader.wallet).await
                + trader.float().await
        };
        let before = all_coins().await;

        // A token that is neither coin nor stablecoin has its effects measured, and not read from logs.
        let bought = trader.unattended("token_buy", "buy MEME with 2 USDG").await;
        assert!(trader.float().await > low * U256::from(2), "{kind:?}");
        assert_eq!(
            (before - all_coins().await, bought["effects"].as_array().unwrap().len()),
            (fee(&bought), 2),
            "{bought}"
        );
        // The fees come to less than the low float, and the refill to more.
        node.finalise().await;
        let most = units("3", 6) + low * U256::from(3_000) / units("1", 12);
        eventually("the settled fees", async || (trader.used().await < most).then_some(())).await;
    }
}

#[tokio::test]
async fn a_refill_leaves_what_an_order_needs() {
    let world = World::shared();
    let (trader, node) =
        (world.permitted(Kind::Periodic, &[("USDG", "50"), ("ETH", "0.02")]).await, world.robinhood());
    trader.unattended("token_transfer", "send 1 USDG to savings").await;
    trader.client.run("order_manage", "sell 0.02 ETH if it drops 50%").await;
    let low = parse::<U256>(&node.rpc("eth_gasPrice", json!([])).await) * U256::from(1_800_000);
    node.rpc("anvil_setBalance", json!([trader.spender, low])).await;
    node.mine(2).await;
    trader.unattended("token_transfer", "send 2 USDG to savings").await;
    assert!(trader.float().await < low);
    assert_eq!(trader.grant_of("ETH").await["left"], "0.02");
}

#[tokio::test]
async fn an_empty_float_is_told_and_sends_nothing() {
    let world = World::shared();
    let trader = world.permitted(Kind::Periodic, &[("USDG", "50")]).await;
    world.robinhood().rpc("anvil_setBalance", json!([trader.spender, U256::from(1_000)])).await;
    world.robinhood().mine(2).await;
    trader.left_to_owner("token_transfer", "send 1 USDG to savings", "gas float").await;
    until_told(&trader, "grant.stopped", "until the gas float is topped up").await;
    world.robinhood().transact(&trader.key, Sending::asked(&trader.review_grants().await["top_up"])).await;
    trader.unattended("token_transfer", "send 2 USDG to savings").await;
}

#[tokio::test]
async fn a_stop_loss_asks_for_the_grant_that_its_sale_needs_and_waits_for_it() {
    let world = World::shared();
    let (trader, pool) =
        tokio::join!(world.permitted(Kind::Periodic, &[("USDG", "100")]), Pool::open(&world));
    let held = pool.sell_to(&trader, 50).await;
    let stop = pool.order(&trader, stop_loss("30", "0.9")).await;
    assert_eq!(stop.made["fires_unattended"], false);
    assert_says(&stop.made["summary"], "no grant for");
    pool.move_to("0.89").await;
    stop.until_hold("needs_grant").await;

    let needed = trader.owner.get(&stop.path()[1..]).await.ok()["grant_needed"].take();
    assert_eq!(
        json!([needed["token"], needed["amount"], needed["period_seconds"]]),
        json!([pool.token.to_string(), "30", 365 * 86_400])
    );
    stop.assert_unfired("open").await;
    trader.grant(Kind::Periodic, text(&needed["token"]), text(&needed["amount"])).await;
    stop.only_trade().await;
    assert_eq!(pool.held_by(&trader).await, held - units("30", 18));
}
