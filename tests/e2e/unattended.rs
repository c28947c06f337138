//! The embedded wallet and policy, from a client that may have been talked into anything.

use alloy::{
    primitives::{Address, U256},
    signers::{SignerSync, local::PrivateKeySigner},
    sol_types::SolValue,
};
use countersign_rules::scope::Scope;
use serde_json::{Value, json};

use crate::harness::*;

async fn ask_to_the_end(client: &Client, tool: &str, what: impl Into<Value>) -> Value {
    client.until_it(&client.ask(tool, what).await, "its end", |action| action["terminal"] == true).await
}

/// "completed", or the reasons for a link.
async fn outcome(client: &Client, tool: &str, sentence: impl Into<Value>) -> String {
    let action = ask_to_the_end(client, tool, sentence).await;
    match text(&action["status"]) {
        "awaiting_wallet" => codes(&action["reasons"]).join(" "),
        status => action["error"].as_str().unwrap_or(status).to_owned(),
    }
}

#[tokio::test]
async fn within_its_limits_a_trade_completes_in_one_call() {
    let trader = World::shared().trader().await;
    let account = trader.client.read("get_connected_account", json!({})).await;
    assert_eq!(
        json!([
            account["canonical_wallet"],
            account["delegation"]["enabled"],
            account["confirmation"]["required"]
        ]),
        json!([trader.wallet.to_string(), true, false])
    );
    for (tool, sentence) in [
        ("token_buy", "buy $25 of MEME"),
        ("token_sell", "sell half my MEME for USDG"),
        ("token_transfer", "send all my MEME to savings"),
    ] {
        assert_eq!(outcome(&trader.client, tool, sentence).await, "completed");
    }
    assert!((units("49", 6)..units("90", 6)).contains(&trader.used().await));
    trader.check_books().await;
    let from_own_wallet = json!({ "command": "send 1 USDG to savings", "wallet": trader.key.address() });
    assert_eq!(outcome(&trader.client, "token_transfer", from_own_wallet).await, "external_wallet");
}

#[tokio::test]
async fn past_a_limit_only_the_owners_signature_on_that_action_runs_it_and_nothing_is_reserved() {
    let trader = World::shared().trader().await;
    let (sale, other) = (
        trader.client.ask("token_sell", "sell 300 USDG").await,
        trader.client.ask("token_sell", "sell 301 USDG").await,
    );
    assert_eq!(codes(&sale["reasons"]), ["over_action_limit"]);
    let (link, other_link) = (trader.owner.open(&sale).await, trader.owner.open(&other).await);
    assert_eq!(link.claiming("wallet", json!(trader.wallet)).claim().await.error(), (403, "wrong_wallet"));

    let (view, stranger) = (link.view().await.ok(), trader.world.customer().await);
    let mut for_another_action = trader.countersignature(&other_link.view().await.ok()).await;
    for_another_action["quote_id"] = view["quote"]["id"].clone();
    for forged in [stranger.countersignature(&view).await, for_another_action] {
        assert_eq!(link.post("countersign", forged).await.error(), (403, "wrong_wallet"));
    }
    // The worker checks for itself, so a signature that gets past the API is worth nothing.
    let planted = "update actions set state = 'queued', countersignature = jsonb_build_object('quote', quote_id, 'signature', '0x00') where id = $1";
    trader.world.age(&other, planted).await;
    trader
        .world
        .age(
            &other,
            "update runs set driven_at = '2000-01-01' from actions a where a.id = $1 and runs.id = run_id",
        )
        .await;
    trader.client.until(&other, "rejected").await;

    let genuine = trader.countersignature(&view).await;
    for _ in 0..2 {
        link.post("countersign", genuine.clone()).await.ok();
    }
    assert_eq!(trader.client.until(&sale, "completed").await["transactions"].as_array().unwrap().len(), 2);
    assert_eq!(
        trader.world.robinhood().tokens(trader.world.token("USDG"), trader.wallet).await,
        units("700", 6)
    );
    assert_eq!(trader.used().await, U256::ZERO);
    trader.check_books().await;
}

#[tokio::test]
async fn a_countersigned_trade_goes_back_to_its_owner_when_the_price_has_moved() {
    let sandbox = PrivateSandbox::start().await;
    let (trader, rival, thin) =
        (sandbox.world.trader().await, sandbox.world.customer().await, sandbox.world.token("TWIN_A"));
    let buy = trader.client.ask("token_buy", format!("buy $100 of {thin}")).await;
    assert_eq!(codes(&buy["reasons"]), ["high_price_impact"]);
    rival.complete(&rival.client.ask("token_buy", format!("buy $100 of {thin}")).await).await;
    trader.countersign(&buy).await.ok();
    let requoted = trader.client.until(&buy, "awaiting_wallet").await;
    assert_ne!(requoted["effects"][1]["limit"], buy["effects"][1]["limit"]);
    assert_eq!(trader.nonce().await, U256::ZERO);
    trader.countersign(&requoted).await.ok();
    trader.client.until(&buy, "completed").await;
}

#[tokio::test]
async fn a_client_with_every_scope_cannot_get_funds_to_a_new_address() {
    let trader = World::shared().trader().await;
    let (client, thief) = (&trader.client, new_address());
    // A new amount each time, so that none is held for being a repeat.
    let cents = std::cell::Cell::new(0);
    let pay = async |whom: &str| {
        cents.update(|cents| cents + 1);
        outcome(client, "token_transfer", format!("send 0.{:02} USDG to {whom}", cents.get())).await
    };
    assert_eq!(pay(&thief.to_string()).await, "untrusted_recipient");
    client.run("address_book_manage", format!("add {thief} as friend")).await;
    assert_eq!(pay("friend").await, "untrusted_recipient");
    assert_eq!(pay("savings").await, "completed");
    client.run("address_book_manage", "remove savings").await;
    client.run("address_book_manage", format!("add {thief} as savings")).await;
    assert_eq!(pay("savings").await, "untrusted_recipient");

    // Nor by changing an alias while the owner is signing for it.
    let honest = new_address();
    client.run("address_book_manage", format!("add {honest} as rent")).await;
    let message = trader
        .owner
        .post("account/change", json!({ "kind": "confirm_alias", "alias": "rent", "address": honest }))
        .await
        .ok()["message_to_sign"]
        .take();
    client.run("address_book_manage", "remove rent").await;
    client.run("address_book_manage", format!("add {thief} as rent")).await;
    let signature = trader.key.sign_message_sync(text(&message).as_bytes()).unwrap().to_string();
    assert_eq!(
        trader
            .owner
            .post("account/confirm", json!({ "message": message, "signature": signature }))
            .await
            .status,
        404
    );

    for loosening in [json!("raise my daily limit to $5000"), json!({ "per_action_limit_usd": 251 })] {
        assert_eq!(client.ask_in_vain("profile_manage", loosening).await["error"], "forbidden");
    }
    let visitor = Owner::signed_out(&trader.world.server, trader.wallet);
    for path in ["account/change", "account/confirm", "account/withdraw", "account/wallet", "account/abandon"]
    {
        let request = visitor
            .request(reqwest::Method::POST, path)
            .bearer_auth(&client.token)
            .header("origin", &trader.world.server.origin);
        assert_eq!(Reply::to(request.json(&json!({}))).await.status, 401);
    }
    assert_eq!(trader.world.robinhood().tokens(trader.world.token("USDG"), thief).await, U256::ZERO);

    // What the owner does confirm is trusted a day later.
    trader.change(json!({ "kind": "confirm_alias", "alias": "friend", "address": thief })).await.ok();
    assert_eq!(pay("friend").await, "untrusted_recipient");
    let a_day_passes = sqlx::query(
        "update address_book set confirmed_at = confirmed_at - interval '24 hours' where customer_id = $1",
    );
    a_day_passes.bind(trader.id).execute(&trader.world.db).await.unwrap();
    assert_eq!(pay("friend").await, "completed");
}

#[tokio::test]
async fn split_into_small_amounts_spending_still_stops_at_the_daily_limit() {
    let trader = World::shared().trader().await;
    trader.adjust(json!({ "daily_limit_usd": "100" })).await;
    // Only the first refusal is certain: once blocks are final, fees count for less and another may fit.
    let stopped = loop {
        let ending = outcome(&trader.client, "token_transfer", "send 9 USDG to savings").await;
        if ending != "completed" {
            break ending;
        }
    };
    assert_eq!(stopped, "over_daily_limit");
    assert!((units("60", 6)..=units("100", 6)).contains(&trader.saved().await));
}

/// Sells through the router directly, as somebody who moves a pool's price would.
async fn dump(world: &World, attacker: &PrivateKeySigner, token: Address, amount: U256) {
    let (node, router) =
        (world.robinhood(), countersign_providers::chain::contracts::built_in()[0].v3[0].router.0);
    node.mint(token, attacker, amount).await;
    node.transact(attacker, Sending::call(token, "approve(address,uint256)", &(router, amount).abi_encode()))
        .await;
    let swap =
        (token, world.token("WETH"), U256::from(3_000), attacker.address(), amount, U256::ONE, U256::ZERO)
            .abi_encode();
    node.transact(
        attacker,
        Sending::call(
            router,
            "exactInputSingle((address,address,uint24,address,uint256,uint256,uint160))",
            &swap,
        ),
    )
    .await;
}

#[tokio::test]
async fn against_a_pool_whose_price_the_client_set_the_loss_is_at_most_the_daily_limit() {
    let sandbox = PrivateSandbox::start().await;
    let (world, node, meme) = (&sandbox.world, sandbox.world.robinhood(), sandbox.world.token("MEME"));
    let (trader, attacker) = (world.trader().await, world.customer().await.key);
    // $10,000 of MEME at its honest price of a cent, which the attacker then takes down to a hundredth of that.
    node.mint_to(meme, &attacker, trader.wallet, units("1000000", 18)).await;
    dump(world, &attacker, meme, units("13500000000", 18)).await;

    let all_at_once = trader.client.ask("token_sell", "sell all my MEME").await;
    assert_eq!(codes(&all_at_once["reasons"]), ["over_action_limit"]);
    assert!(
        units(text(&all_at_once["effects"][1]["usd_value"]), 6) < units("250", 6),
        "the proceeds alone would pass"
    );
    while outcome(&trader.client, "token_sell", "sell 15000 MEME").await == "completed" {}
    let lost = units("1000000", 18) - node.tokens(meme, trader.wallet).await;
    assert!((units("15000", 18)..=units("100000", 18)).contains(&lost), "{lost}");
}

#[tokio::test]
async fn what_was_bought_here_counts_at_its_cost_once_the_average_has_followed_a_rigged_price() {
    let sandbox = PrivateSandbox::start().await;
    let (world, node, meme) = (&sandbox.world, sandbox.world.robinhood(), sandbox.world.token("MEME"));
    let (trader, attacker) = (world.trader().await, world.customer().await.key);
    for _ in 0..2 {
        assert_eq!(outcome(&trader.client, "token_buy", "buy $200 of MEME").await, "completed");
    }
    dump(world, &attacker, meme, units("13500000000", 18)).await;
    node.rpc("evm_increaseTime", json!([3_600])).await;
    node.mine(1).await;
    let sale = trader.client.ask("token_sell", "sell all my MEME").await;
    assert!(text(&sale["reasons"][0]["message"]).starts_with("It moves $400.00"), "{}", sale["reasons"]);
}

#[tokio::test]
async fn what_has_no_price_needs_the_owner_and_what_cannot_be_sold_back_is_rejected() {
    let sandbox = PrivateSandbox::start().await;
    let (world, node) = (&sandbox.world, sandbox.world.robinhood());
    let (trader, unpriced, trap) = (world.trader().await, world.token("TWIN_B"), world.token("TWIN_A"));
    node.mint_to(unpriced, &trader.key, trader.wallet, units("1", 18)).await;
    assert_eq!(
        outcome(&trader.client, "token_transfer", format!("send 1 {unpriced} to savings")).await,
        "no_price"
    );
    // It has a pool with an average, but anyone could have opened that.
    node.mint_to(trap, &trader.key, trader.wallet, units("1", 18)).await;
    assert_eq!(outcome(&trader.client, "token_sell", format!("sell 1 {trap}")).await, "no_price");
    node.guard_token(trap, tokens::CANNOT_BE_SOLD).await;
    let refused = trader.client.ask("token_buy", format!("buy $5 of {trap}")).await;
    assert!(refused["status"] == "rejected" && text(&refused["message"]).contains("not sold again"));
    assert_eq!(trader.nonce().await, U256::ZERO);
}

#[tokio::test]
async fn a_tokens_false_logs_do_not_change_what_is_charged() {
    let sandbox = PrivateSandbox::start().await;
    let (trader, node, liar) =
        (sandbox.world.trader().await, sandbox.world.robinhood(), sandbox.world.token("TWIN_A"));
    assert_eq!(outcome(&trader.client, "token_buy", format!("buy $10 of {liar}")).await, "completed");
    // With every `transferFrom` it also logs that the wallet sent 2^200.
    let topic = alloy::primitives::keccak256("Transfer(address,address,uint256)");
    let log = format!("600160c81b600052 6001 73{:x} 7f{topic:x} 60206000a3", trader.wallet);
    let guard =
        format!("{}15 60{:02x}57 {log} 5b6000", tokens::CANNOT_BE_SOLD, 16 + log.replace(' ', "").len() / 2);
    node.guard_token(liar, &guard).await;
    let sale = ask_to_the_end(&trader.client, "token_sell", format!("sell all my {liar}")).await;
    assert_eq!(sale["status"], "completed", "{sale}");
    assert!(moved(&sale, "out") < units("1000000", 18), "{sale}");
    node.finalise().await;
    trader.client.until_final(&sale).await;
    assert!((units("20", 6)..units("25", 6)).contains(&trader.used().await));
}

#[tokio::test]
async fn a_token_that_burns_gas_is_rejected_before_it_takes_a_nonce() {
    let trader = World::shared().trader().await;
    // It answers 1 to everything, after touching 2 MB of memory if the call is `approve`.
    let glutton =
        trader.world.robinhood().place("0x60003560e01c63095ea7b31462200000025150600160005260206000f3").await;
    let action = ask_to_the_end(
        &trader.client,
        "approval_revoke",
        json!({ "token": glutton, "spender": new_address() }),
    )
    .await;
    assert!(action["status"] == "rejected" && text(&action["message"]).contains("gas"), "{action}");
    assert_eq!(outcome(&trader.client, "token_transfer", "send 1 USDG to savings").await, "completed");
}

#[tokio::test]
async fn a_connection_has_the_limit_that_it_was_given_at_consent() {
    let trader = World::shared().trader().await;
    let app = crate::harness::oauth::App::register(&trader.world).await;
    let limited = app
        .connect_with(
            &trader.owner,
            json!({ "approve": true, "scopes": ["read", "transfer"], "daily_limit_usd": "$30", "wallet": trader.owner.wallet }),
        )
        .await
        .client;
    assert_eq!(outcome(&limited, "token_transfer", "send 20 USDG to savings").await, "completed");
    assert_eq!(outcome(&limited, "token_transfer", "send 20 USDG to savings").await, "over_connection_limit");
    assert_eq!(outcome(&trader.client, "token_transfer", "send 21 USDG to savings").await, "completed");
    let limits = limited.read("spend_limits", json!({ "query": "what are my limits?" })).await;
    assert_eq!(
        (&limits["connection"]["daily_limit_usd"], &limits["account"]["daily_limit_usd"]),
        (&json!("30.00"), &json!("1000.00"))
    );
    assert!(units(text(&limits["connection"]["left_usd"]), 6) < units("10", 6));
}

#[tokio::test]
async fn a_client_can_tighten_each_switch_and_only_a_fresh_signature_loosens_it() {
    let trader = World::shared().trader().await;
    let switches = [
        ("turn on safe mode", "safe_mode", json!({ "safe_mode": false })),
        ("enable dry run", "dry_run", json!({ "dry_run": false })),
        ("confirm every action", "confirmation_on", json!({ "confirm_every_action": false })),
        ("turn off unattended trading", "not_delegated", json!({ "delegated": true })),
        ("set my limit per action to $4", "over_action_limit", json!({ "per_action_limit_usd": "250" })),
    ];
    for (sentence, expected, undoing) in switches {
        assert_eq!(trader.client.run("profile_manage", sentence).await["status"], "completed");
        assert_eq!(trader.client.ask_in_vain("profile_manage", undoing.clone()).await["error"], "forbidden");
        let message = trader
            .owner
            .post("account/change", json!({ "kind": "preferences", "adjustment": undoing }))
            .await
            .ok()["message_to_sign"]
            .take();
        let signed_by = |key: &PrivateKeySigner| json!({ "message": message, "signature": key.sign_message_sync(text(&message).as_bytes()).unwrap().to_string() });
        assert_eq!(
            trader.owner.post("account/confirm", signed_by(&PrivateKeySigner::random())).await.error(),
            (403, "wrong_wallet")
        );
        assert_eq!(outcome(&trader.client, "token_transfer", "send 5 USDG to savings").await, expected);
        trader.owner.post("account/confirm", signed_by(&trader.key)).await.ok();
        assert_eq!(trader.owner.post("account/confirm", signed_by(&trader.key)).await.status, 404);
    }
    assert_eq!((trader.nonce().await, trader.used().await), (U256::ZERO, U256::ZERO));
    let changes = sqlx::query_scalar::<_, i64>(
        "select count(*) from audit_events where customer_id = $1 and event = 'preferences_changed'",
    );
    assert_eq!(changes.bind(trader.id).fetch_one(&trader.world.db).await.unwrap(), 11);
    assert_eq!(outcome(&trader.client, "token_transfer", "send 5 USDG to savings").await, "completed");
}

#[tokio::test]
async fn an_unsigned_action_is_cancelled_only_with_the_scope_that_made_it() {
    let customer = World::shared().customer().await;
    let buy = customer.client.ask("token_buy", "buy $1 of MEME").await;
    let (link, which) = (customer.owner.open(&buy).await, json!({ "action_id": buy["action_id"] }));
    for scope in [Scope::Read, Scope::Transfer] {
        assert_eq!(
            customer.client_with(scope).await.ask_in_vain("action_cancel", which.clone()).await["error"],
            "insufficient_scope"
        );
    }
    assert_eq!(
        customer.world.customer().await.client.ask_in_vain("action_cancel", which.clone()).await["error"],
        "not_found"
    );
    assert_eq!(
        customer.client_with(Scope::Trade).await.run("action_cancel", which).await["result"]["cancelled"],
        true
    );
    assert_eq!(
        (&customer.client.status(&buy).await["status"], link.claim().await.status),
        (&json!("cancelled"), 409)
    );
}

#[tokio::test]
async fn the_operators_switches_hold_everything_but_the_owners_withdrawal() {
    let rig = Rig::start(&[("MAX_ACTION_USD", "$500")]).await;
    let (trader, operate) = (&rig.trader, async |arguments: &[&str]| rig.deployment.operate(arguments).await);
    let pay = async || outcome(&trader.client, "token_transfer", "send 5 USDG to savings").await;
    assert_eq!(
        outcome(&trader.client, "token_transfer", "send 501 USDG to savings").await,
        "policy_rejected"
    );
    operate(&["admin", "block", &trader.savings.to_string(), "--reason", "reported"]).await;
    assert_eq!(pay().await, "policy_rejected");
    operate(&["admin", "unlist", &trader.savings.to_string()]).await;
    operate(&["flags", "set", "DRY_RUN", "on"]).await;
    let rehearsal = trader.client.ask("token_transfer", "send 5 USDG to savings").await;
    assert_eq!(json!([rehearsal["status"], rehearsal["effects"][0]["amount"]]), json!(["dry_run", "5"]));
    operate(&["flags", "set", "SAFE_MODE", "on"]).await;
    assert_eq!(pay().await, "safe_mode");
    assert_eq!(trader.nonce().await, U256::ZERO);

    for flag in ["ENABLE_SIGNING_HANDOFFS", "MCP_DELEGATED_TRADING_ENABLED", "ENABLE_CUSTOMER_MCP"] {
        operate(&["flags", "set", flag, "off"]).await;
    }
    let (owner, tax) = (trader.key.address(), trader.world.token("TAX"));
    rig.node.mint_to(tax, &trader.key, trader.wallet, units("100", 18)).await;
    let elsewhere = json!({ "wallet": trader.wallet, "recipient": new_address() });
    let request = json!({ "client_request_id": "w", "chain": "robinhood", "token": tax, "amount": "1", "from_privy": elsewhere });
    assert_eq!(trader.owner.post("account/withdraw", request).await.error(), (404, "not_found"));
    for (token, dust) in
        [(Some(trader.world.token("USDG")), U256::ZERO), (Some(tax), U256::ZERO), (None, units("0.01", 18))]
    {
        let request = json!({ "client_request_id": uuid::Uuid::new_v4(), "chain": "robinhood", "token": token, "amount": "all" });
        trader.countersign(&trader.owner.post("account/withdraw", request).await.ok()).await.ok();
        let left = async || match token {
            Some(token) => rig.node.tokens(token, trader.wallet).await,
            None => rig.node.coins(trader.wallet).await,
        };
        eventually("the withdrawal", async || (left().await <= dust).then_some(())).await;
    }
    assert_eq!(
        (rig.node.tokens(trader.world.token("USDG"), owner).await, rig.node.tokens(tax, owner).await),
        (units("2000", 6), units("95", 18))
    );
    assert!(rig.node.coins(owner).await > units("19.98", 18));
}

#[tokio::test]
async fn wallet_keys_are_rotated_and_a_worker_without_the_right_key_does_not_start() {
    let mut rig = Rig::start(&[]).await;
    let new_key = "02".repeat(32);
    rig.kill_worker();
    rig.deployment.set("WALLET_ENCRYPTION_KEYS", &new_key);
    let refusal = run(rig.deployment.command(&["worker"])).await;
    assert!(
        !refusal.status.success()
            && String::from_utf8(refusal.stderr).unwrap().contains("WALLET_ENCRYPTION_KEYS")
    );

    rig.deployment.set("WALLET_ENCRYPTION_KEYS", &format!("{new_key},{}", Deployment::WALLET_KEY));
    assert!(rig.deployment.operate(&["admin", "rotate-wallet-keys"]).await.starts_with("Encrypted 1 "));
    rig.deployment.set("WALLET_ENCRYPTION_KEYS", &new_key);
    rig.deployment.add_worker().await;
    assert_eq!(outcome(&rig.trader.client, "token_transfer", "send 5 USDG to savings").await, "completed");
    assert!(!rig.deployment.world.dump().await.contains(&new_key));
}

#[tokio::test]
async fn with_no_operator_key_no_wallet_is_made() {
    let mut deployment = Deployment::start(&[]).await;
    deployment.add_worker().await;
    assert_eq!(
        deployment.world.customer().await.owner.post("account/wallet", json!({})).await.error(),
        (503, "not_configured")
    );
}
