//! What is refused, what needs the owner, and the owner's ways out.

use alloy::{primitives::U256, sol_types::SolValue};
use countersign_rules::scope::Scope;
use serde_json::{Value, json};

use crate::harness::{nfts::*, *};

#[tokio::test]
async fn a_price_far_from_the_floor_or_with_none_goes_to_the_owner() {
    let world = World::shared();
    let (trader, other) = (world.trader().await, world.customer().await);
    let cats = Cats::new(&other, &[(other.wallet, 2), (trader.wallet, 12)]).await;
    let reasons =
        async |tool, arguments| codes(&trader.client.act(tool, arguments).await["reasons"]).join(" ");
    assert_eq!(reasons("nft_list", cats.listing(&[3], "1")).await, "no_price no_floor");
    assert_eq!(reasons("nft_offer", cats.slug(json!({ "price_eth": "0.01" }))).await, "no_floor");

    cats.list(&other, &[1], "0.01").await;
    cats.list(&other, &[2], "0.0301").await;
    assert_eq!(
        reasons("nft_list", cats.listing(&[3], "0.01")).await,
        "no_price",
        "anyone can list at any price"
    );
    cats.sold_earlier(&world, "0.01").await;
    assert_eq!(reasons("nft_buy", cats.buying(2, "1")).await, "far_from_floor");
    assert_eq!(reasons("nft_offer", cats.slug(json!({ "price_eth": "0.0301" }))).await, "far_from_floor");
    assert_eq!(reasons("nft_list", cats.listing(&[3], "0.0079")).await, "far_from_floor");
    assert_eq!(reasons("nft_list", cats.listing(&[3], "0.008")).await, "");
    assert_eq!(
        reasons("nft_list", cats.listing(&[4], "0.0079")).await,
        "far_from_floor",
        "its own listing lowers no floor"
    );
    assert_eq!(
        reasons("nft_list", cats.listing(&[4, 5, 6, 7, 8, 9, 10, 11, 12], "0.008")).await,
        "over_action_limit",
        "valued at the floor"
    );
    assert_eq!(
        reasons("nft_transfer", cats.at(json!({ "token_ids": [4], "recipient": new_address() }))).await,
        "untrusted_recipient"
    );
    let dust = other.carry_out("nft_offer", cats.slug(json!({ "price_eth": "0.0001" }))).await;
    assert_eq!(
        reasons("nft_accept_offer", with(naming(&dust["orders"][0]), cats.at(json!({ "token_id": 4 }))))
            .await,
        "far_from_floor"
    );
    assert_eq!(cats.held_by(trader.wallet).await, 12);

    let again = trader.client.act("nft_list", cats.listing(&[3], "0.02")).await;
    assert_eq!(codes(&again["warnings"]), ["server_book_only", "earlier_listing"]);
    let before = trader.used().await;
    let sent = trader
        .client
        .act("nft_transfer", cats.at(json!({ "token_ids": [5, 6, 7], "recipient": "savings" })))
        .await;
    assert_eq!(sent["status"], "completed");
    assert!(
        trader.used().await - before > units("90", 6),
        "the last step's reservation still has the first two items"
    );

    world.list(other.wallet, "blocked", "a test").await;
    assert_eq!(trader.client.act("nft_buy", cats.buying(1, "0.01")).await["error"], "policy_rejected");
}

#[tokio::test]
async fn a_rigged_floor_makes_no_item_look_worthless_and_no_price_look_fair() {
    let world = World::shared();
    let (trader, other, rigger) =
        (world.trader().await, world.customer().await, Collector::new(&world.robinhood()).await);
    let cats = Cats::new(&other, &[(other.wallet, 2), (trader.wallet, 1), (rigger.wallet, 9)]).await;
    let reasons =
        async |tool, arguments| codes(&trader.client.act(tool, arguments).await["reasons"]).join(" ");
    cats.list(&other, &[1], "0.08").await;
    assert_eq!(reasons("nft_buy", cats.buying(1, "1")).await, "");
    cats.sold_earlier(&world, "0.1").await;

    rigger.get_ready(&cats).await;
    let mut dust = Vec::new();
    for id in 4..=12 {
        dust.push(rigger.sign(rigger.draft().await.listing(cats.item(id), eth("0.000001"))));
    }
    Collector::new(&cats.node).await.buy(&dust).await;
    let is_indexed = |read: &Value| read["events"].as_array().unwrap().len() >= 11;
    trader
        .client
        .until_read("nft_activity", cats.at(json!({ "event_types": ["sale"], "window": "7d" })), is_indexed)
        .await;
    assert_eq!(reasons("nft_list", cats.listing(&[3], "0.000001")).await, "over_action_limit");

    cats.list(&other, &[2], "0.01").await;
    assert_eq!(
        reasons("nft_buy", cats.buying(2, "1")).await,
        "far_from_floor",
        "the only listing is no floor for itself"
    );

    sqlx::query("delete from nft_events where block = 0 and sender = $1")
        .bind(cats.contract.to_string())
        .execute(&world.db)
        .await
        .unwrap();
    let before = trader.used().await;
    let send = |id| cats.at(json!({ "token_ids": [id], "recipient": "savings" }));
    assert_eq!(
        [reasons("nft_transfer", send(3)).await, reasons("nft_transfer", send(1)).await],
        ["no_price", ""]
    );
    assert!(trader.used().await - before > units("239", 6), "what it cost");
}

#[tokio::test]
async fn a_collection_that_forgets_its_approval_is_approved_once() {
    let world = World::shared();
    let (trader, other) = (world.trader().await, world.customer().await);
    let cats = Cats::new(&other, &[(trader.wallet, 2)]).await;
    // With another selector in its place, `isApprovedForAll` is never answered.
    let code = cats.node.code(cats.contract).await.replace("e985e9c5", "e985e9c6");
    cats.node.rpc("anvil_setCode", json!([cats.contract, code])).await;

    let action = trader.client.act("nft_list", cats.listing(&[1, 2], "0.01")).await;
    trader.countersign(&action).await.ok();
    let failed = trader.client.until(&action, "failed").await;
    assert_eq!((&failed["error"], trader.nonce().await), (&json!("unexpected_effects"), U256::ONE));
}

#[tokio::test]
async fn bad_input_is_refused_by_name_and_queues_nothing() {
    let world = World::shared();
    let (customer, other) = (world.customer().await, world.customer().await);
    let cats = Cats::new(&other, &[(other.wallet, 2), (customer.wallet, 1)]).await;
    let order = cats.list(&other, &[1], "0.01").await.remove(0);
    let drop = |more| with(json!({ "collection_slug": "sandbox-drop" }), more);
    let buying = |more| with(cats.buying(1, "0.01"), more);
    for (tool, arguments, error, words) in [
        ("nft_buy", cats.buying(1, "0.009"), "price_moved", "is 0.01 ETH, over the limit of 0.009"),
        ("nft_buy", cats.buying(2, "1"), "not_found", "only orders signed on this server"),
        ("nft_buy", cats.buying(1, "0"), "invalid_input", "max_price_eth"),
        (
            "nft_buy",
            buying(json!({ "source_chain": "BSC", "payment_token": "CAKE" })),
            "no_route",
            "It carries USDT as USDG, USDC as USDG, ETH as ETH",
        ),
        ("nft_buy", buying(json!({ "source_chain": "solana" })), "invalid_input", "source_chain"),
        ("nft_buy", buying(json!({ "chain": "bnb" })), "not_found", "on BNB Chain"),
        (
            "nft_buy",
            buying(json!({ "collection_slug": "sandbox-cats" })),
            "needs_clarification",
            "and not at",
        ),
        (
            "nft_buy",
            buying(json!({ "contract_address": world.token("USDG") })),
            "not_found",
            "no NFT collection",
        ),
        (
            "nft_sweep",
            cats.slug(json!({ "max_items": 51, "max_price_per_item_eth": "1" })),
            "invalid_input",
            "from 1 to 50",
        ),
        (
            "nft_sweep",
            json!({ "collection_slug": "test-cats", "max_items": 1, "max_price_per_item_eth": "1" }),
            "not_found",
            "nft_search",
        ),
        ("nft_mint", drop(json!({ "quantity": 21 })), "invalid_input", "from 1 to 20"),
        ("nft_mint", drop(json!({ "quantity": 2, "max_total_eth": 0 })), "price_moved", "costs 0.002 ETH"),
        ("nft_mint", cats.slug(json!({ "quantity": 1 })), "unsupported", "no public mint"),
        ("nft_list", cats.listing(&[3, 2], "1"), "insufficient_funds", "#2"),
        ("nft_list", cats.listing(&[3, 3], "1"), "invalid_input", "once"),
        ("nft_list", cats.listing(&(0..51).collect::<Vec<_>>(), "1"), "invalid_input", "1 to 50"),
        (
            "nft_list",
            with(cats.listing(&[3], "1"), json!({ "expiry_seconds": 59 })),
            "invalid_input",
            "expiry_seconds",
        ),
        ("nft_cancel_order", naming(&order), "not_found", "no such order"),
        (
            "nft_cancel_order",
            with(naming(&order), json!({ "protocol_address": new_address() })),
            "unsupported",
            "Seaport 1.6",
        ),
        (
            "nft_accept_offer",
            with(naming(&order), cats.at(json!({ "token_id": 3 }))),
            "invalid_input",
            "no offer",
        ),
        (
            "nft_transfer",
            cats.at(json!({ "token_ids": [3], "recipient": cats.contract })),
            "invalid_input",
            "own contract",
        ),
        (
            "nft_transfer",
            cats.at(json!({ "token_ids": [3], "recipient": venue().conduit })),
            "invalid_input",
            "would be lost",
        ),
    ] {
        let refusal = customer.client.ask_in_vain(tool, arguments).await;
        assert!(refusal["error"] == error && text(&refusal["message"]).contains(words), "{tool}: {refusal}");
    }
    let trading = customer.client_with(Scope::Trade).await;
    for (tool, arguments) in [
        ("nft_buy", buying(json!({ "source_chain": "bnb" }))),
        ("nft_transfer", cats.at(json!({ "token_ids": [3], "recipient": new_address() }))),
    ] {
        assert_eq!(
            trading.rest(tool, with(arguments, json!({ "client_request_id": "1" }))).await.error(),
            (403, "insufficient_scope")
        );
    }
    assert_eq!(customer.queued().await, 0);

    let stage = |start: u32| {
        (
            venue().seadrop.unwrap().0,
            new_address(),
            U256::ZERO,
            U256::from(start),
            U256::from(u32::MAX),
            U256::from(2),
        )
            .abi_encode()
    };
    for (start, words) in [(u32::MAX, "starts at 2106"), (1, "this one has 1 left")] {
        cats.call("openDrop(address,address,uint80,uint48,uint48,uint16)", &stage(start)).await;
        let refusal = customer.client.ask_in_vain("nft_mint", cats.slug(json!({ "quantity": 2 }))).await;
        assert!(text(&refusal["message"]).contains(words), "{refusal}");
    }
    customer.carry_out("nft_mint", cats.slug(json!({ "quantity": 1, "max_total_eth": "0" }))).await;
    assert_eq!(cats.held_by(customer.wallet).await, 2);

    let request = with(cats.listing(&[3, 4], "0.50"), json!({ "client_request_id": "same" }));
    let first = customer.client.call("nft_list", request.clone()).await;
    let again = customer
        .client
        .call("nft_list", with(request, json!({ "token_ids": ["#4", "0x3"], "price_eth": ".5 ETH" })))
        .await;
    assert_eq!((&again["action_id"], &again["replayed"]), (&first["action_id"], &json!(true)));
}

#[tokio::test]
async fn in_safe_mode_orders_can_be_cancelled_and_the_owner_can_withdraw_an_item() {
    let world = World::shared();
    let (trader, other) = (world.trader().await, world.customer().await);
    let cats = Cats::new(&other, &[(other.wallet, 2), (trader.wallet, 2)]).await;
    cats.list(&other, &[1, 2], "0.01").await;
    cats.sold_earlier(&world, "0.01").await;
    trader.client.act("nft_buy", cats.buying(1, "0.01")).await;
    let orders = trader.client.act("nft_list", cats.listing(&[3, 4], "0.01")).await["orders"].take();

    trader.adjust(json!({ "dry_run": true })).await;
    let rehearsed = trader.client.act("nft_list", cats.listing(&[1], "0.01")).await;
    assert_eq!((&rehearsed["status"], &rehearsed["orders"]), (&json!("dry_run"), &Value::Null));
    trader.adjust(json!({ "dry_run": false, "safe_mode": true })).await;
    assert_eq!(trader.client.act("nft_list", cats.listing(&[1], "0.01")).await["error"], "safe_mode");
    assert_eq!(trader.client.act("nft_cancel_order", naming(&orders[0])).await["status"], "completed");

    trader.change(json!({ "kind": "pause_clients", "paused": true })).await.ok();
    let held = trader.owner.get("account/nfts").await.ok()[0].take();
    assert_eq!(
        (column(&held["items"], "token_id")[0], column(&held["orders"], "token_id")),
        ("1", vec!["4"])
    );
    let place = json!({ "client_request_id": "out", "chain": "robinhood", "wallet": trader.wallet });
    let cancelling = with(place.clone(), naming(&orders[1]));
    assert_eq!(other.owner.post("account/nfts/cancel", cancelling.clone()).await.error(), (404, "not_found"));
    for (path, request) in
        [("cancel", cancelling), ("withdraw", with(place, cats.at(json!({ "token_id": "1" }))))]
    {
        trader
            .countersign(&trader.owner.post(&format!("account/nfts/{path}"), request).await.ok())
            .await
            .ok();
    }
    eventually("the withdrawal", async || (cats.owner_of(1).await == trader.key.address()).then_some(()))
        .await;
    let status = cats.node.rpc("eth_call", json!([{ "to": venue().seaport, "data": format!("0x46423aa7{}", &text(&orders[1]["order_hash"])[2..]) }, "latest"])).await;
    assert!(
        <(bool, bool)>::abi_decode(&parse::<alloy::primitives::Bytes>(&status)).unwrap().1,
        "Seaport has it as cancelled"
    );
}

#[tokio::test]
async fn an_action_that_would_bring_an_old_order_back_to_life_needs_the_owner() {
    let world = World::shared();
    let (trader, other) = (world.trader().await, world.customer().await);
    let cats = Cats::new(&other, &[(trader.wallet, 4)]).await;
    cats.sold_earlier(&world, "0.01").await;
    let done = async |tool, arguments: Value| {
        let action = trader.client.act(tool, arguments).await;
        assert_eq!(action["status"], "completed", "{action}");
        action
    };
    let until_unbacked = async |action: &Value, at: usize| {
        let is_unbacked = async || {
            world.hurry_the_book().await;
            let orders = trader.client.status(action).await["orders"].take();
            (orders[at]["status"] == "unbacked").then_some(())
        };
        eventually("the order's review", is_unbacked).await;
    };
    let reasons =
        async |tool, arguments| codes(&trader.client.act(tool, arguments).await["reasons"]).join(" ");

    let listed = done("nft_list", cats.listing(&[1, 2], "0.01")).await;
    let offer = other.carry_out("nft_offer", cats.slug(json!({ "price_eth": "0.01" }))).await;
    done("nft_accept_offer", with(naming(&offer["orders"][0]), cats.at(json!({ "token_id": 1 })))).await;
    until_unbacked(&listed, 0).await;
    cats.list(&other, &[1], "0.025").await;
    assert!(reasons("nft_buy", cats.buying(1, "0.025")).await.contains("revives_order"));

    done("approval_revoke", json!({ "token": cats.contract, "spender": venue().conduit })).await;
    until_unbacked(&listed, 1).await;
    assert_eq!(reasons("nft_list", cats.listing(&[3, 4], "0.03")).await, "revives_order");
    done("nft_list", cats.listing(&[3], "0.03")).await;

    let bid = done("nft_offer", cats.slug(json!({ "price_eth": "25 USDG" }))).await;
    done("approval_revoke", json!({ "token": "USDG", "spender": venue().conduit })).await;
    until_unbacked(&bid, 0).await;
    assert_eq!(reasons("nft_offer", cats.slug(json!({ "price_eth": "26 USDG" }))).await, "revives_order");
}
