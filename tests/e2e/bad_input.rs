//! Bad input gets the contract's error, and queues nothing.

use alloy::primitives::Address;
use serde_json::{Value, json};

use crate::harness::*;

fn call_with(arguments: &str) -> String {
    format!(
        r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{"name":"token_buy","arguments":{arguments}}}}}"#
    )
}

#[tokio::test]
async fn a_malformed_or_oversized_body_is_refused() {
    let customer = World::shared().customer().await;
    let send = async |body: String| Reply::to(customer.client.post().body(body)).await;
    let good = call_with(r#"{"command":"buy $25 of MEME","client_request_id":"1"}"#);

    for body in [&good[..good.len() - 1], "", "buy $25 of MEME", &format!("{good}{good}")] {
        let reply = send(body.to_owned()).await;
        assert_eq!(
            (reply.error(), &reply.body["error"]["code"]),
            ((400, "invalid_input"), &json!(-32700)),
            "{body}"
        );
    }
    let deep = call_with(&format!(r#"{{"amount":{}{}}}"#, "[".repeat(10_000), "]".repeat(10_000)));
    for body in
        [format!("[{good}]"), "null".to_owned(), "{}".to_owned(), call_with(r#"{"amount":1e999}"#), deep]
    {
        let reply = send(body).await;
        assert_eq!(reply.error(), (400, "invalid_input"));
    }
    assert_eq!(send(call_with("[1]")).await.body["error"]["code"], -32602);
    assert_eq!(send(format!("{good}{}", " ".repeat(256 * 1024))).await.error(), (413, "payload_too_large"));
    assert_eq!(customer.queued().await, 0);
    assert_eq!(send(good).await.ok()["result"]["isError"], false);
}

#[tokio::test]
async fn a_bad_amount_is_refused_and_never_rounded() {
    let customer = World::shared().customer().await;
    let friend = new_address();
    let amounts = [
        json!("0"),
        json!(0),
        json!("-1"),
        json!(-0.5),
        json!("$0"),
        json!("0%"),
        json!("101%"),
        json!("1,5"),
        json!("1e3"),
        json!("NaN"),
        json!("0x10"),
        json!("five"),
        json!("0.0000001"),
        json!(1e-7),
        json!(0.30000000000000004),
        json!(1e300),
        json!("9".repeat(100)),
        json!(true),
        json!([1]),
        Value::Null,
    ];
    for amount in amounts {
        let requests = [
            ("token_transfer", json!({ "token": "USDG", "amount": amount, "recipient": friend })),
            ("token_sell", json!({ "token": "USDG", "amount": amount })),
            ("token_buy", json!({ "token": "MEME", "amount": amount, "pay_with": "USDG" })),
            ("token_buy", json!({ "token": "USDG", "receive_amount": amount })),
        ];
        for (tool, arguments) in requests {
            let refusal = customer.client.ask_in_vain(tool, arguments).await;
            assert_eq!(
                (text(&refusal["error"]), text(&refusal["stage"])),
                ("invalid_input", "input"),
                "{tool} {amount}"
            );
        }
    }
    for sentence in ["send 0 USDG", "send -5 USDG", "send 0.0000001 USDG", "send 150% of my USDG"] {
        assert_eq!(
            customer.client.ask_in_vain("token_transfer", format!("{sentence} to {friend}")).await["error"],
            "invalid_input"
        );
    }
    let no_floor = customer
        .client
        .ask_in_vain("token_buy", json!({ "token": "MEME", "amount": "$1", "min_receive": 0 }))
        .await;
    assert!(text(&no_floor["message"]).starts_with("min_receive: "));
    // As a double this is exactly 1.
    let too_precise =
        call_with(r#"{"token":"MEME","amount":1.00000000000000000001,"client_request_id":"1"}"#);
    let refusal = Reply::to(customer.client.post().body(too_precise)).await.refusal();
    assert!(text(&refusal["message"]).contains("15 significant digits"));
    assert_eq!(customer.queued().await, 0);
}

#[tokio::test]
async fn a_bad_token_recipient_chain_or_field_is_refused() {
    let world = World::shared();
    let customer = world.customer().await;
    let router = countersign_providers::chain::contracts::built_in()[0].v3[0].router;
    let good = json!({ "token": "USDG", "amount": "1", "recipient": new_address() });
    let cases = [
        ("recipient", json!(Address::ZERO), "invalid_input", "zero address"),
        ("recipient", json!(world.token("USDG")), "invalid_input", "own contract"),
        ("recipient", json!(router), "invalid_input", "exchange's contract"),
        ("recipient", json!(customer.wallet), "invalid_input", "sending wallet"),
        ("recipient", json!("0x70997970C51812dc3A010C7d01b50e0d17dc79C9"), "invalid_input", "checksum"),
        ("recipient", json!("landlord"), "needs_clarification", "no alias"),
        ("token", json!(new_address()), "invalid_input", "not a token"),
        ("token", json!("NOPE"), "needs_clarification", "contract address"),
        ("token", json!("US\u{0}DG"), "invalid_input", "token"),
        ("chain", json!("solana"), "invalid_input", "robinhood, bnb"),
        ("wallet", json!(new_address()), "not_found", "not linked"),
        ("to", json!("anyone"), "invalid_input", "\"to\" is not a field"),
        (
            "command",
            json!("send 1 USDG to savings and buy MEME"),
            "needs_clarification",
            "second instruction",
        ),
        ("command", json!("send ".repeat(200)), "invalid_input", "500 characters"),
    ];
    for (field, value, error, words) in cases {
        let mut arguments = good.clone();
        arguments[field] = value;
        let refusal = customer.client.ask_in_vain("token_transfer", arguments).await;
        assert!(refusal["error"] == error && text(&refusal["message"]).contains(words), "{field}: {refusal}");
    }
    assert_eq!(customer.queued().await, 0);
}

#[tokio::test]
async fn a_symbol_that_no_verified_token_has_returns_candidates() {
    let world = World::shared();
    let customer = world.customer().await;
    world.robinhood().mint(world.token("TWIN_A"), &customer.key, units("5", 18)).await;
    // What another customer looks up is never suggested.
    let planted = world.robinhood().place(&world.robinhood().code(world.token("MEME")).await).await;
    world.robinhood().set_symbol(planted, "TWIN").await;
    world.customer().await.client.read("wallet_balances", json!({ "token": planted })).await;
    let refusal = customer.client.ask_in_vain("token_buy", "buy $25 of TWIN").await;
    assert_eq!(refusal["error"], "needs_clarification");
    let mut offered: Vec<Address> = refusal["candidates"]
        .as_array()
        .unwrap()
        .iter()
        .map(|candidate| parse(&candidate["address"]))
        .collect();
    let mut twins = vec![world.token("TWIN_A"), world.token("TWIN_B")];
    offered.sort();
    twins.sort();
    assert_eq!(offered, twins);

    let elsewhere = customer.client.ask_in_vain("token_buy", "buy $25 of CAKE").await;
    assert_eq!(elsewhere["candidates"][0]["chain"], "bnb");
    assert_eq!(customer.queued().await, 0);
}
