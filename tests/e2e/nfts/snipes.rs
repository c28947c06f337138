//! Snipes: their bounds, their triggers, and all that stops them.

use std::time::Duration;

use alloy::primitives::U256;
use serde_json::{Value, json};

use crate::harness::{nfts::*, *};

pub const INDEX: (&str, &str) = ("INDEX_REQUESTS_PER_SECOND", "200");

pub fn creation(cats: &Cats, more: Value) -> Value {
    with(cats.slug(json!({ "operation": "create", "trigger": "on_listing", "max_rank": 100, "budget_eth": "1", "max_price_per_item_eth": "0.01" })), more)
}

pub async fn arm(trader: &Trader, arguments: Value) -> Value {
    let mut run = trader.client.run("nft_snipe_manage", arguments).await;
    assert_eq!(run["status"], "completed", "{run}");
    run["result"].take()
}

pub async fn until_snipe(trader: &Trader, is_so: impl Fn(&Value) -> bool) -> Value {
    trader.client.until_read("nft_snipe_status", json!({}), |read| is_so(&read["snipes"][0])).await["snipes"]
        [0]
    .take()
}

pub async fn until_read(client: &Client, cats: &Cats, is_revealed: bool) {
    client.read("nft_market_snapshot", cats.slug(json!({}))).await;
    client.until_read("nft_traits", cats.at(json!({})), |read| read["revealed"] == is_revealed).await;
}

/// Every worker looks at least once in this time.
async fn let_the_workers_look() {
    tokio::time::sleep(Duration::from_millis(2_500)).await;
}

#[tokio::test]
async fn two_workers_and_ten_matching_listings_never_take_a_snipe_past_its_budget_or_its_count() {
    let mut rig = Rig::start(&[INDEX]).await;
    rig.deployment.add_worker().await;
    let world = &rig.deployment.world;
    let (counted, budgeted, seller) = (&rig.trader, world.trader().await, world.customer().await);
    let cats = Cats::new(&seller, &[(seller.wallet, 10)]).await;
    until_read(&seller.client, &cats, true).await;
    arm(counted, creation(&cats, json!({ "max_items": 3 }))).await;
    arm(&budgeted, creation(&cats, json!({ "max_items": 50, "budget_eth": "0.049" }))).await;
    let before = rig.node.coins(seller.wallet).await;
    let listed = seller.carry_out("nft_list", cats.listing(&(1..=10).collect::<Vec<_>>(), "0.01")).await;

    let first = until_snipe(counted, |snipe| snipe["status"] == "completed").await;
    let second = until_snipe(&budgeted, |snipe| snipe["items_bought"] == 4).await;
    let_the_workers_look().await;
    assert_eq!([cats.held_by(counted.wallet).await, cats.held_by(budgeted.wallet).await], [3, 4]);
    assert_eq!(
        [counted.nonce().await, budgeted.nonce().await],
        [U256::from(3), U256::from(4)],
        "neither went for the other's listing"
    );
    assert_eq!(rig.node.coins(seller.wallet).await + fee(&listed) - before, units("0.07", 18));
    assert_eq!([&first["spent_eth"], &second["spent_eth"]], ["0.03", "0.04"]);
    assert!(counted.used().await > units("90", 6), "its purchases count against the limits");

    let purchase = counted.client.status(&first["purchases"][0]).await;
    let order = listed["orders"]
        .as_array()
        .unwrap()
        .iter()
        .find(|order| order["token_id"] == first["purchases"][0]["token_id"])
        .unwrap();
    let id = format!("{}:{}", text(&first["snipe_id"]), text(&order["order_hash"]));
    let replay = counted
        .client
        .call(
            "nft_buy",
            with(cats.buying(parse(&order["token_id"]), "0.01"), json!({ "client_request_id": id })),
        )
        .await;
    assert_eq!((&replay["action_id"], &replay["replayed"]), (&purchase["action_id"], &json!(true)));
}

#[tokio::test]
async fn each_missing_precondition_is_refused_by_name() {
    let world = World::shared();
    let (trader, customer) = (world.trader().await, world.customer().await);
    let good = json!({ "operation": "create", "collection_slug": "sandbox-cats", "max_rank": 1, "budget_eth": "0.0001" });
    let needs = async |client: &Client, more: Value| {
        text(&client.ask_in_vain("nft_snipe_manage", with(good.clone(), more)).await["message"]).to_owned()
    };
    let all = needs(&customer.client, json!({})).await;
    assert!(
        ["embedded wallet", "delegated", "confirmation off"].iter().all(|words| all.contains(words)),
        "{all}"
    );
    for (more, words) in [
        (
            json!({ "wallet": trader.key.address() }),
            "A snipe needs a wallet with a grant or the embedded wallet, as the default wallet or given as wallet.",
        ),
        (json!({ "max_rank": null, "trait_criteria": {} }), "A snipe needs max_rank or trait_criteria."),
        (json!({ "budget_eth": null }), "A snipe needs a budget_eth that covers one item"),
        (json!({ "max_price_per_item_eth": "0.0002" }), "A snipe needs a budget_eth that covers one item"),
        (json!({ "collection_slug": null }), "A snipe needs collection_slug."),
        (json!({ "trait_criteria": { "Fur": [] } }), "trait_criteria: \"Fur\" needs a list"),
        (json!({ "expires_in_hours": 721 }), "expires_in_hours must be a whole number from 1 to 720."),
        (json!({ "operation": "cancel" }), "This account has no such snipe."),
    ] {
        let message = needs(&trader.client, more).await;
        assert!(message.starts_with(words), "{message}");
    }
    let armed = arm(&trader, with(good.clone(), json!({ "trait_criteria": { "Fur": "Plaid" } }))).await;
    assert_eq!(codes(&armed["warnings"]), ["already_revealed", "unknown_trait"]);
    let snipe = &armed["snipes"][0];
    let lifetime = parse::<chrono::DateTime<chrono::Utc>>(&snipe["expires_at"])
        - parse::<chrono::DateTime<chrono::Utc>>(&snipe["created_at"]);
    assert_eq!(
        (text(&snipe["trigger"]), &snipe["max_items"], lifetime.num_hours()),
        ("on_reveal", &json!(1), 72)
    );

    let cancel = json!({ "operation": "cancel", "snipe_id": armed["snipe_id"] });
    assert_eq!(customer.client.ask_in_vain("nft_snipe_manage", cancel.clone()).await["error"], "not_found");
    for kind in ["cancel_order", "countersign_order"] {
        assert_eq!(
            customer.change(json!({ "kind": kind, "order": armed["snipe_id"] })).await.error(),
            (404, "not_found")
        );
    }
    assert_eq!(customer.client.read("nft_snipe_status", json!({})).await["snipes"], json!([]));
    assert_eq!(arm(&trader, cancel).await["snipes"][0]["status"], "cancelled");

    trader.adjust(json!({ "confirm_every_action": true })).await;
    assert_eq!(
        needs(&trader.client, json!({})).await,
        "A snipe needs per-trade confirmation off, which the owner turns off."
    );
    trader.adjust(json!({ "confirm_every_action": false, "delegated": false })).await;
    assert_eq!(
        needs(&trader.client, json!({})).await,
        "A snipe needs unattended trading delegated, which the owner turns on."
    );
}

#[tokio::test]
async fn a_reveal_that_no_log_announces_fires_snipes_by_trait_and_by_rank() {
    let world = World::shared();
    let (by_trait, by_rank, seller) = (world.trader().await, world.trader().await, world.customer().await);
    let cats = Cats::named(&seller, "Hidden", false, &[(seller.wallet, 12)]).await;
    cats.list(&seller, &(1..=12).collect::<Vec<_>>(), "0.01").await;
    until_read(&seller.client, &cats, false).await;
    let on_reveal =
        |more| with(creation(&cats, json!({ "trigger": null, "max_items": 5, "max_rank": null })), more);
    arm(&by_trait, on_reveal(json!({ "trait_criteria": { "FUR": ["white", "Plaid"], "eyes": ["Blue"] } })))
        .await;
    assert_eq!(
        arm(&by_rank, on_reveal(json!({ "max_rank": 1 }))).await["snipes"][0]["status"],
        "awaiting_reveal"
    );

    cats.reveal("", false).await;
    for trader in [&by_trait, &by_rank] {
        until_snipe(trader, |snipe| snipe["items_bought"] == 1 && snipe["items_pending"] == 0).await;
    }
    // 5 alone is white with blue eyes; 4 alone has a crown, and is rarer than the gold 7 and the odd-eyed 11.
    assert_eq!([cats.owner_of(5).await, cats.owner_of(4).await], [by_trait.wallet, by_rank.wallet]);
    assert_eq!(cats.held_by(seller.wallet).await, 10);
}

#[tokio::test]
async fn limits_and_switches_apply_when_it_fires_and_the_owners_signature_lifts_only_the_limits() {
    let rig = Rig::start(&[INDEX]).await;
    let (world, trader, seller) = (&rig.deployment.world, &rig.trader, rig.deployment.world.customer().await);
    let cats = Cats::new(&seller, &[(seller.wallet, 6)]).await;
    until_read(&seller.client, &cats, true).await;
    let dear = creation(&cats, json!({ "max_price_per_item_eth": "0.2", "max_items": 2 }));
    let armed = arm(trader, dear.clone()).await;
    assert!(text(&armed["warnings"][0]["message"]).contains("over the limit of $250"), "{armed}");
    cats.list(&seller, &[1], "0.2").await;
    let held = until_snipe(trader, |snipe| snipe["status"] == "held").await;
    assert_eq!((text(&held["hold"]["code"]), &held["purchases"]), ("needs_countersignature", &json!([])));
    trader.change(json!({ "kind": "decline_order", "order": armed["snipe_id"] })).await.ok();
    let snipe = until_snipe(trader, |snipe| snipe["purchases"][0]["status"] == "awaiting_wallet").await;
    assert_eq!(codes(&trader.client.status(&snipe["purchases"][0]).await["reasons"]), ["over_action_limit"]);
    trader.change(json!({ "kind": "cancel_order", "order": armed["snipe_id"] })).await.ok();
    assert_eq!(trader.client.status(&snipe["purchases"][0]).await["status"], "cancelled");

    let switch = async |state| {
        drop(rig.deployment.operate(&["flags", "set", "MCP_DELEGATED_TRADING_ENABLED", state]).await)
    };
    switch("off").await;
    let armed = arm(trader, dear.clone()).await;
    assert_eq!(codes(&armed["warnings"])[0], "unattended_disabled");
    let signing = json!({ "kind": "countersign_order", "order": armed["snipe_id"] });
    let message = trader.owner.post("account/change", signing.clone()).await.ok()["message_to_sign"].take();
    assert!(
        text(&message).contains("up to 2 of")
            && text(&message).contains("at most 0.2 ETH each and 1 ETH in all"),
        "{message}"
    );
    trader.change(signing).await.ok();
    let_the_workers_look().await;
    assert_eq!(trader.owner.get("account/snipes").await.ok()[0]["purchases"], json!([]));
    switch("on").await;
    until_snipe(trader, |snipe| snipe["items_bought"] == 1).await;
    assert_eq!((cats.owner_of(1).await, trader.used().await), (trader.wallet, U256::ZERO));

    let expire = "update mandates set expires_at = now()";
    sqlx::query(expire).execute(&world.db).await.unwrap();
    arm(trader, creation(&cats, json!({ "max_rank": null, "trait_criteria": { "Fur": ["Black"] } }))).await;
    let connection = trader.owner.get("account").await.ok()["connections"][0]["id"].take();
    trader.change(json!({ "kind": "revoke_connection", "connection": connection })).await.ok();
    cats.list(&seller, &[2], "0.01").await;
    let_the_workers_look().await;
    assert_eq!(
        column(&trader.owner.get("account/snipes").await.ok(), "status"),
        ["cancelled", "expired", "cancelled"]
    );
    assert_eq!(trader.nonce().await, U256::ONE);
}

#[tokio::test]
async fn a_listing_that_policy_would_not_sign_for_is_bought_once_the_snipe_is_countersigned() {
    let world = World::shared();
    let (trader, seller) = (world.trader().await, world.customer().await);
    let cats = Cats::new(&seller, &[(seller.wallet, 6)]).await;
    until_read(&seller.client, &cats, true).await;
    cats.list(&seller, &[1, 2, 3], "0.001").await;
    cats.list(&seller, &[4], "0.01").await;
    let armed = arm(&trader, creation(&cats, json!({ "max_rank": 1 }))).await;
    let held = until_snipe(&trader, |snipe| snipe["purchases"][0]["status"] == "rejected").await;
    assert!(text(&held["hold"]["message"]).contains("of the collection's going price"), "{held}");
    assert_eq!(trader.nonce().await, U256::ZERO);

    trader.change(json!({ "kind": "countersign_order", "order": armed["snipe_id"] })).await.ok();
    let done = until_snipe(&trader, |snipe| snipe["status"] == "completed").await;
    assert_eq!(
        (column(&done["purchases"], "status"), cats.owner_of(4).await),
        (vec!["completed", "rejected"], trader.wallet)
    );
}
