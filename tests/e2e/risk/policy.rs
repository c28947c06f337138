//! What the list and a customer's own history do to an action.

use std::sync::{Arc, Mutex};

use alloy::{
    primitives::{Address, U256},
    sol_types::SolValue,
};
use axum::{
    Json, Router,
    http::{HeaderMap, StatusCode},
    routing::post,
};
use serde_json::{Value, json};

use crate::harness::{tokens::V3, *};

#[tokio::test]
async fn an_address_blocked_after_its_link_was_issued_cannot_be_paid() {
    let world = World::shared();
    let (customer, trader, thief) = (world.customer().await, world.trader().await, new_address());
    let sentence = format!("send 5 USDG to {thief}");
    let link = customer.owner.open(&customer.client.act("token_transfer", &*sentence).await).await;
    let embedded = trader.client.act("token_transfer", &*sentence).await;
    assert_eq!(embedded["status"], "awaiting_wallet");
    world.list(thief, "blocked", "a drainer").await;

    let refused = link.claim().await;
    assert_eq!(refused.error(), (422, "policy_rejected"));
    assert_eq!(refused.body["message"], format!("{thief} is blocked by the operator: \"a drainer\"."));
    trader.countersign(&embedded).await;
    let has_failed = |action: &Value| action.to_string().contains("a drainer");
    trader.client.until_it(&embedded, "the refusal", has_failed).await;
    assert_eq!(customer.client.act("token_transfer", sentence).await["status"], "rejected");
    assert_eq!(world.robinhood().tokens(world.token("USDG"), thief).await, U256::ZERO);
}

#[tokio::test]
async fn a_blocked_token_cannot_be_bought_and_can_be_sold() {
    let world = World::shared();
    let (trader, token, node) = (world.trader().await, world.new_token("MEME").await, world.robinhood());
    world.open_pool(V3, token, "WETH", 100_000).await;
    let buy = async || trader.client.act("token_buy", format!("buy $10 of {token}")).await;
    assert_eq!(buy().await["status"], "completed");
    let held = node.tokens(token, trader.wallet).await;
    world.list(token, "blocked", "a rug pull").await;

    assert_eq!(
        (buy().await["error"].take(), node.tokens(token, trader.wallet).await),
        (json!("policy_rejected"), held)
    );
    let quote = trader.client.query("swap_quote", format!("buy $10 of {token}")).await;
    assert!(codes(&quote["warnings"]).contains(&"blocked_token"), "{quote}");
    let sale = trader.client.act("token_sell", format!("sell all my {token}")).await;
    assert_eq!(
        (&sale["status"], node.tokens(token, trader.wallet).await),
        (&json!("completed"), U256::ZERO),
        "{sale}"
    );
}

/// As if the owner had confirmed it two days ago.
async fn trust(trader: &Trader, alias: &str, address: Address, chain_id: Option<i64>) {
    let confirmed = "insert into address_book (customer_id, alias, address, chain_id, confirmed_at)
                     values ($1, $2, $3, $4, now() - interval '2 days')";
    let query = sqlx::query(confirmed).bind(trader.id).bind(alias).bind(address.to_string()).bind(chain_id);
    query.execute(&trader.world.db).await.unwrap();
}

#[tokio::test]
async fn a_trusted_recipient_that_exists_only_on_another_chain_goes_to_a_link() {
    let world = World::shared();
    let (trader, here, bnb) = (world.trader().await, world.robinhood(), world.node("bnb"));
    let (only_there, on_both) = (bnb.place("0x00").await, bnb.place("0x00").await);
    here.rpc("anvil_setCode", json!([on_both, "0x00"])).await;
    let delegated = bnb.place(&format!("0xef0100{on_both:x}")).await;
    for (alias, address, chain_id, reasons) in [
        ("only-there", only_there, None, &["recipient_on_other_chain"][..]),
        ("mainnet-safe", new_address(), Some(1), &["untrusted_recipient", "recipient_on_other_chain"]),
        ("on-both", on_both, None, &[]),
        ("delegated", delegated, None, &[]),
        ("local-safe", new_address(), Some(31_337), &[]),
    ] {
        trust(&trader, alias, address, chain_id).await;
        let action = trader.client.act("token_transfer", format!("send 1 USDG to {address}")).await;
        let paid = if reasons.is_empty() { units("1", 6) } else { U256::ZERO };
        assert_eq!(
            (&codes(&action["reasons"])[..], here.tokens(world.token("USDG"), address).await),
            (reasons, paid),
            "{alias}"
        );
    }
}

fn imitating(real: Address) -> Address {
    let mut fake = new_address();
    for at in [0, 1, 18, 19] {
        fake[at] = real[at];
    }
    fake
}

#[tokio::test]
async fn a_look_alike_of_a_used_address_goes_to_a_link_that_names_both() {
    let world = World::shared();
    let (trader, other, friend) = (world.trader().await, world.customer().await, new_address());
    let pay = async |customer: &Customer, to: Address| {
        customer.client.act("token_transfer", format!("send 1 USDG to {to}")).await
    };
    let doubt = |action: &Value| {
        let warnings = action["warnings"].as_array().unwrap();
        warnings
            .iter()
            .find(|warning| warning["code"] == "lookalike_recipient")
            .map(|warning| text(&warning["message"]).to_owned())
    };
    assert_eq!(doubt(&pay(&other, imitating(friend)).await), None);
    other.complete(&pay(&other, friend).await).await;
    assert_eq!(
        [doubt(&pay(&other, friend).await), doubt(&pay(&trader, imitating(friend)).await)],
        [None, None]
    );

    for (customer, real, which) in [
        (&other, friend, "paid before"),
        (&other, other.wallet, "own wallet"),
        (&trader, trader.savings, "savings"),
    ] {
        let fake = imitating(real);
        let action = pay(customer, fake).await;
        let message = doubt(&action).unwrap_or_else(|| panic!("{action}"));
        assert!(
            message.starts_with(&format!("{fake} begins and ends like {real}")) && message.contains(which),
            "{message}"
        );
        assert_eq!(action["status"], "awaiting_wallet");
    }

    // Even one that the owner was talked into confirming.
    let fake = imitating(trader.savings);
    trust(&trader, "rent", fake, None).await;
    assert_eq!(codes(&pay(&trader, fake).await["reasons"]), ["lookalike_recipient"]);
    assert_eq!(pay(&trader, trader.savings).await["status"], "completed");
}

const LAST_OF_A_CROWD: Address = Address::repeat_byte(0xf3);

#[tokio::test]
async fn chainpatrols_blocks_count_and_its_silence_needs_the_owner() {
    let (thief, unanswered, asked) = (new_address(), new_address(), Arc::new(Mutex::new(Vec::new())));
    let log = asked.clone();
    let check = async move |headers: HeaderMap, Json(body): Json<Value>| {
        log.lock().unwrap().push(text(&body["content"]).to_owned());
        match text(&body["content"]) {
            _ if headers["x-api-key"] != "a-key" => Err(StatusCode::UNAUTHORIZED),
            content
                if [thief, LAST_OF_A_CROWD].iter().any(|bad| content == bad.to_string())
                    || content == "https://drain.example/claim" =>
            {
                Ok(Json(json!({ "status": "BLOCKED", "source": "seal", "sources": [] })))
            }
            content => {
                let reason = if content == unanswered.to_string() { "source-error" } else { "not-found" };
                Ok(Json(
                    json!({ "status": "UNKNOWN", "source": "chainpatrol", "reason": reason, "sources": [] }),
                ))
            }
        }
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/api/v2", listener.local_addr().unwrap());
    tokio::spawn(
        axum::serve(listener, Router::new().route("/api/v2/asset/check", post(check))).into_future(),
    );
    let rig = Rig::start(&[("CHAINPATROL_API_URL", &url), ("CHAINPATROL_API_KEY", "a-key")]).await;
    let client = &rig.trader.client;

    let site = client.read("asset_check", json!({ "asset": "drain.example/claim?token=secret" })).await;
    assert_eq!(
        [&site["status"], &site["source"], &site["reason"]],
        ["blocked", "chainpatrol", "listed by seal"]
    );
    let silent = client.read("asset_check", json!({ "asset": unanswered })).await;
    assert_eq!(
        (&silent["status"], &silent["unavailable_sources"]),
        (&json!("unknown"), &json!(["chainpatrol"]))
    );
    let pay = async |to: Address| client.act("token_transfer", format!("send 1 USDG to {to}")).await;
    assert_eq!(pay(thief).await["error"], "policy_rejected");
    trust(&rig.trader, "landlord", unanswered, None).await;
    assert_eq!(codes(&pay(unanswered).await["reasons"]), ["screening_incomplete"]);
    assert_eq!(rig.node.tokens(rig.trader.world.token("USDG"), unanswered).await, U256::ZERO);
    rig.deployment.operate(&["admin", "allow", &thief.to_string(), "--reason", "a mistake"]).await;
    assert_eq!(pay(thief).await["status"], "awaiting_wallet");

    // A contract that pays a wei to each of 20 addresses, of which only the highest is blocked.
    let crowd: Vec<Address> = (0xe0..=0xf3).map(Address::repeat_byte).collect();
    let payouts: String = crowd.iter().map(|to| format!("6000600060006000600173{to:x}5af150")).collect();
    let named: String = crowd.iter().map(|to| format!("{:x}", to.into_word())).collect();
    let call = json!({ "to": rig.node.place(&format!("0x{payouts}")).await, "data": format!("0x12345678{named}"), "value": "0.001" });
    let action = client.act("contract_action", call).await;
    assert!(
        text(&action["message"]).starts_with(&format!("{LAST_OF_A_CROWD} is blocked by ChainPatrol")),
        "{action}"
    );

    asked.lock().unwrap().clear();
    assert_eq!(client.act("token_swap", "swap 5 USDG for ETH").await["status"], "completed");
    assert_eq!(*asked.lock().unwrap(), [""; 0], "it hears nothing of our own wallets and verified tokens");
}

#[tokio::test]
async fn nobody_blocked_is_paid_through_a_mint_an_offer_or_a_pool() {
    let world = World::shared();
    let (trader, thief, payout) = (world.trader().await, world.customer().await, new_address());
    let cats = nfts::Cats::new(&thief, &[(trader.wallet, 1)]).await;
    let stage = (
        nfts::venue().seadrop.unwrap().0,
        payout,
        units("0.001", 18),
        U256::ONE,
        U256::from(u32::MAX),
        U256::from(8),
    );
    cats.call("openDrop(address,address,uint80,uint48,uint48,uint16)", &stage.abi_encode()).await;
    let offer = thief.carry_out("nft_offer", cats.slug(json!({ "price_eth": "0.01" }))).await;
    let token = world.new_token("MEME").await;
    let first_block = U256::from(world.robinhood().head().await);
    world.open_pool(V3, token, "WETH", 100_000).await;
    let logs =
        world.robinhood().rpc("eth_getLogs", json!([{ "address": token, "fromBlock": first_block }])).await;
    let pool = Address::from_word(parse(&logs.as_array().unwrap().last().unwrap()["topics"][2]));

    let acceptance = nfts::with(nfts::naming(&offer["orders"][0]), cats.at(json!({ "token_id": 1 })));
    for (blocked, tool, arguments) in [
        (payout, "nft_mint", cats.slug(json!({ "quantity": 1 }))),
        (thief.wallet, "nft_accept_offer", acceptance),
        (pool, "token_buy", json!({ "token": token, "amount": "$5" })),
    ] {
        world.list(blocked, "blocked", "a test").await;
        let action = trader.client.act(tool, arguments).await;
        assert_eq!(
            action["message"],
            format!("{blocked} is blocked by the operator: \"a test\"."),
            "{action}"
        );
    }
}
