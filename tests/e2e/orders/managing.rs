//! Pausing, editing and ending an order.

use alloy::{primitives::U256, signers::SignerSync};
use serde_json::{Value, json};

use super::{order::*, pool::Pool};
use crate::harness::{nfts::with, *};

#[tokio::test]
async fn a_paused_order_fires_once_resumed_and_a_take_profit_ends_with_the_position() {
    let world = World::shared();
    let (pool, trader) = tokio::join!(Pool::open(&world), world.trader());
    let held = pool.sell_to(&trader, 100).await;
    let (stop, target, witness) = tokio::join!(
        pool.order(&trader, stop_loss("all", "0.9")),
        pool.order(&trader, json!({ "kind": "limit", "amount": "all", "take_profit_percent": "50" })),
        pool.alert(&trader, "below_usd", "0.9"),
    );
    assert_eq!(stop.by_client("pause").await["order"]["status"], "paused");
    assert_eq!(stop.by_client("resume").await["order"]["status"], "open");
    stop.by_client("pause").await;
    stop.by_owner("pause_order").await;
    let refused = trader.client.run("order_manage", stop.arguments("resume")).await;
    assert_eq!(refused["error"], "forbidden", "{refused}");

    pool.move_to("0.88").await;
    witness.until("completed").await;
    stop.assert_unfired("paused").await;
    target.assert_unfired("open").await;
    assert_eq!(pool.held_by(&trader).await, held);

    stop.by_owner("resume_order").await;
    stop.only_trade().await;
    assert_eq!(pool.held_by(&trader).await, U256::ZERO);
    assert_eq!(until_told(&trader, "mandate.ended", "has sold the position").await["path"], target.path());
    target.assert_unfired("cancelled").await;
}

#[tokio::test]
async fn an_edit_does_not_trade_at_once_and_the_next_turn_follows_it() {
    let trader = World::shared().trader().await;
    let fields = with(daily_buy("10", 2), json!({ "token": "AAPL", "against": "USDG" }));
    let order = Order::create(&trader, "order_manage", fields).await;
    let next_at = order.until_fills(1).await["next_at"].take();
    let edited = order.edit(json!({ "amount": "15" })).await["order"].take();
    assert_eq!(json!([edited["amount"], edited["next_at"], edited["fills"]]), json!(["15", next_at, 1]));
    Order::schedule(&trader, json!({ "amount": "1", "times": 1 })).await.until("completed").await;
    order.only_trade().await;

    order.fall_due(0).await;
    order.until("completed").await;
    assert_eq!(dollars_of(&trader).await, units("974", 6));
}

#[tokio::test]
async fn loosening_a_countersigned_order_takes_a_signature_for_just_those_terms() {
    let trader = World::shared().trader().await;
    let fields = with(limit("buy", "300", "100"), json!({ "token": "AAPL", "against": "USDG" }));
    let order = Order::create(&trader, "order_manage", fields).await;
    let ask_to_sign = async || {
        let change = json!({ "kind": "countersign_order", "order": order.id() });
        trader.owner.post("account/change", change).await.ok()["message_to_sign"].take()
    };
    let sign = async |message: &Value| {
        let signature = trader.key.sign_message_sync(text(message).as_bytes()).unwrap().to_string();
        trader.owner.post("account/confirm", json!({ "message": message, "signature": signature })).await
    };
    let standing = async || {
        let order = order.now().await;
        json!([order["amount"], order["countersigned"], order["proposed_edit"].is_string()])
    };

    let message = ask_to_sign().await;
    order.edit(json!({ "amount": "400" })).await;
    assert_eq!(sign(&message).await.error().1, "stale_request");
    assert_eq!(standing().await, json!(["400", false, false]));

    order.by_owner("countersign_order").await;
    order.edit(json!({ "amount": "350" })).await;
    assert_eq!(standing().await, json!(["350", true, false]));

    let proposed = order.edit(json!({ "amount": "500" })).await;
    assert!(text(&proposed["summary"]).starts_with("An edit is not in force"), "{proposed}");
    until_told(&trader, "mandate.held", "would loosen it").await;
    let message = ask_to_sign().await;
    assert_says(&message, "500 USDG");
    order.edit(json!({ "amount": "900" })).await;
    assert_eq!(sign(&message).await.error().1, "stale_request");
    assert_eq!(standing().await, json!(["350", true, true]));

    order.by_owner("countersign_order").await;
    assert_eq!(standing().await, json!(["900", true, false]));
    cancel_all(&trader).await;
}

#[tokio::test]
async fn what_is_missing_is_named_and_an_order_ends_with_its_cancellation_or_its_connection() {
    let world = World::shared();
    let (trader, customer) = tokio::join!(world.trader(), world.customer());
    let buy = |more| {
        with(with(limit("buy", "$5", "0.0001"), json!({ "operation": "create", "token": "MEME" })), more)
    };
    let refusal = customer.client.ask_in_vain("order_manage", buy(json!({}))).await;
    assert_eq!(refusal["error"], "forbidden");
    assert_says(&refusal["message"], "embedded wallet");
    for (more, words) in [
        (json!({ "limit_price_usd": null }), "needs limit_price_usd"),
        (json!({ "kind": "stop_loss" }), "stop_price_usd"),
        (json!({ "every": "day" }), "every and budget"),
        (json!({ "kind": "recurring", "every": "day", "budget": "$4" }), "could never fire"),
        (json!({ "against": "TAX" }), "firm price"),
    ] {
        assert_says(&trader.client.ask_in_vain("order_manage", buy(more)).await["message"], words);
    }
    assert_says(
        &trader.client.ask_in_vain("token_buy", "buy $25 of MEME if it drops to $0.009").await["message"],
        "order_manage",
    );
    assert_says(
        &trader.client.ask_in_vain("order_manage", "sell 1 MEME if it drops below $5").await["message"],
        "at once",
    );

    let first = Order::create(&trader, "order_manage", buy(json!({}))).await;
    let second = Order::create(&trader, "order_manage", buy(json!({ "amount": "$300" }))).await;
    assert_eq!(codes(&second.made["warnings"]), ["may_need_link"]);
    assert_eq!(first.by_client("cancel").await["order"]["status"], "cancelled");
    let connection = &second.made["order"]["connection_id"];
    trader.change(json!({ "kind": "revoke_connection", "connection": connection })).await.ok();
    assert_eq!(nfts::column(&trader.owner.get("account/orders").await.ok(), "status"), ["cancelled"; 2]);
}
