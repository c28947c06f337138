//! Buying and selling through Uniswap V3's own bytecode.

use alloy::primitives::U256;
use serde_json::{Value, json};

use crate::harness::*;

#[tokio::test]
async fn a_buy_waits_for_the_owner_and_then_reports_what_the_chain_shows() {
    let world = World::shared();
    let (customer, node) = (world.customer().await, world.robinhood());
    let preview = customer.client.ask("token_buy", "buy $25 of MEME").await;
    let shape =
        ["status", "terminal", "stage", "retry_after_ms", "finalized"].map(|field| preview[field].clone());
    assert_eq!(json!(shape), json!(["awaiting_wallet", true, "awaiting_wallet", null, false]));
    assert_eq!(
        (moved(&preview, "out"), text(&effect(&preview, "out")["usd_value"])),
        (U256::from(8_333_333_333_333_333u64), "25.00")
    );
    let least = units(text(&effect(&preview, "in")["limit"]), 18);
    assert_eq!(
        least * U256::from(1_000) / moved(&preview, "in") / U256::from(5),
        U256::from(198),
        "1% below the quote"
    );

    // The status is held open from `awaiting_wallet` until the owner acts.
    let wait = customer
        .client
        .call("get_action_status", json!({ "action_id": preview["action_id"], "wait_ms": 20_000 }));
    let (woken, done) = tokio::join!(wait, customer.complete(&preview));
    assert_ne!(woken["status"], "awaiting_wallet");
    assert_eq!(node.tokens(world.token("MEME"), customer.wallet).await, moved(&done, "in"));
    assert!(moved(&done, "in") >= least);
    assert_eq!(fee(&done), node.fee_of(parse(&done["transactions"][0]["hash"])).await);
    assert_eq!(node.coins(customer.wallet).await, units("10", 18) - moved(&preview, "out") - fee(&done));
    assert_eq!(effect(&done, "in")["basis"], "actual");

    let trail = "select event from audit_events where customer_id = $1 and action_id is not null and event <> 'submitted' order by id limit 4";
    let trail: Vec<String> = sqlx::query_scalar(trail).bind(customer.id).fetch_all(&world.db).await.unwrap();
    assert_eq!(trail, ["queued", "awaiting_wallet", "released", "included"]);
}

#[tokio::test]
async fn a_sale_approves_exactly_what_it_sells_and_its_amount_is_frozen() {
    let world = World::shared();
    let (customer, node, meme) = (world.customer().await, world.robinhood(), world.token("MEME"));
    node.mint(meme, &customer.key, units("1000", 18)).await;
    let preview = customer.client.ask("token_sell", "sell half my MEME").await;
    node.mint(meme, &customer.key, units("1000", 18)).await;
    let (coins, router) = (node.coins(customer.wallet).await, parse(&preview["approvals"][0]["spender"]));
    assert_eq!(
        customer.owner.open(&preview).await.view().await.ok()["quote"]["steps"],
        json!(["Approve 500 MEME", "Swap MEME for ETH"])
    );

    customer.sign(&preview).await;
    let halfway = customer.client.until(&preview, "awaiting_wallet").await;
    assert_eq!(node.allowance(meme, customer.wallet, router).await, units("500", 18));
    assert_eq!(
        (&halfway["signing_url"], &halfway["expires_at"]),
        (&preview["signing_url"], &preview["expires_at"])
    );

    let done = customer.complete(&halfway).await;
    assert_eq!(done["transactions"].as_array().unwrap().len(), 2);
    assert_eq!(node.tokens(meme, customer.wallet).await, units("1500", 18));
    assert_eq!(node.allowance(meme, customer.wallet, router).await, U256::ZERO);
    assert_eq!(node.coins(customer.wallet).await, coins + moved(&done, "in") - fee(&done));
}

#[tokio::test]
async fn a_pair_with_no_pool_is_routed_through_the_wrapped_coin() {
    let world = World::shared();
    let (customer, node) = (world.customer().await, world.robinhood());
    let done = customer
        .complete(
            &customer
                .client
                .ask("token_buy", json!({ "token": "MEME", "amount": 50, "pay_with": "usdg" }))
                .await,
        )
        .await;
    assert_eq!(node.tokens(world.token("USDG"), customer.wallet).await, units("950", 6));
    assert_eq!(node.tokens(world.token("MEME"), customer.wallet).await, moved(&done, "in"));
    assert!((units("4900", 18)..units("5100", 18)).contains(&moved(&done, "in")));
    assert_eq!(node.tokens(world.token("WETH"), customer.wallet).await, U256::ZERO);
}

#[tokio::test]
async fn an_exact_output_arrives_to_the_unit_and_the_unspent_coin_comes_back() {
    let world = World::shared();
    let (customer, node) = (world.customer().await, world.robinhood());
    let preview = customer.client.ask("token_buy", "buy 1,500 MEME").await;
    let done = customer.complete(&preview).await;
    assert_eq!(node.tokens(world.token("MEME"), customer.wallet).await, units("1500", 18));
    assert!(moved(&done, "out") < units(text(&effect(&preview, "out")["limit"]), 18));
    assert_eq!(node.coins(customer.wallet).await, units("10", 18) - moved(&done, "out") - fee(&done));

    customer.complete(&customer.client.ask("token_buy", "buy 100 MEME with USDG").await).await;
    assert_eq!(node.tokens(world.token("MEME"), customer.wallet).await, units("1600", 18));
}

#[tokio::test]
async fn a_trade_that_should_not_be_signed_gets_no_link() {
    let world = World::shared();
    let client = world.customer().await.client;
    let thin = world.token("TWIN_A");
    let cases = [
        (json!("buy $25 of MEME with 10.5% slippage"), "rejected", "policy_rejected"),
        (json!(format!("buy $1000 of {thin}")), "rejected", "policy_rejected"),
        (json!("buy 11 ETH of MEME"), "failed", "insufficient_funds"),
        (json!("buy 10 ETH of MEME"), "failed", "insufficient_funds"),
        (json!(format!("buy $25 of {}", world.token("FAKE_AAPL"))), "failed", "no_route"),
        (json!({ "token": "MEME", "amount": "$25", "min_receive": "3000" }), "failed", "price_moved"),
    ];
    for (what, status, error) in cases {
        let action = client.ask("token_buy", what).await;
        assert_eq!((text(&action["status"]), text(&action["error"])), (status, error), "{action}");
        assert_eq!((&action["signing_url"], &action["effects"]), (&Value::Null, &json!([])));
    }
    let dressed_as_a_sale = client.ask("token_sell", format!("sell 1000 USDG for {thin}")).await;
    assert_eq!(dressed_as_a_sale["error"], "policy_rejected");
    assert_eq!(client.ask_in_vain("token_buy", "buy some ETH").await["error"], "needs_clarification");
}

#[tokio::test]
async fn an_unverified_token_carries_warnings_and_joins_the_balances_once_bought() {
    let world = World::shared();
    let (customer, thin) = (world.customer().await, world.token("TWIN_A"));
    let large = customer.client.ask("token_buy", format!("buy $150 of {thin}")).await;
    let codes: Vec<&str> =
        large["warnings"].as_array().unwrap().iter().map(|warning| text(&warning["code"])).collect();
    assert_eq!(codes, ["high_price_impact", "unverified_token"]);
    assert!(text(&large["summary"]).starts_with("Buy \"TWIN\" (0x"));

    customer.complete(&customer.client.ask("token_buy", format!("buy $1 of {thin}")).await).await;
    let balances = customer.client.read("wallet_balances", json!({})).await["balances"].take();
    let held =
        balances.as_array().unwrap().iter().find(|balance| balance["token"] == thin.to_string()).unwrap();
    assert_eq!(
        (parse::<U256>(&held["raw_amount"]), &held["verified"]),
        (world.robinhood().tokens(thin, customer.wallet).await, &json!(false))
    );
}
