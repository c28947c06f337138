//! A person's ordinary jobs, as an AI client does them on its first try. The client's calls fail the test if one is refused.

use alloy::primitives::{Address, U256};
use serde_json::{Value, json};

use crate::{
    harness::{nfts::*, tokens::V3, *},
    orders::{order::*, pool::Pool},
};

fn cents(usd: &Value) -> U256 {
    units(text(usd), 6) / U256::from(10_000)
}

#[track_caller]
fn assert_near(found: U256, wanted: U256, per_mille: u64) {
    assert!(
        found.abs_diff(wanted) * U256::from(1_000) <= wanted * U256::from(per_mille),
        "{found} against {wanted}"
    );
}

async fn done(client: &Client, tool: &str, what: impl Into<Value>) -> Value {
    let action = client.act(tool, what).await;
    assert_eq!(action["status"], "completed", "{action}");
    action
}

/// In cents, by the chain and the sandbox's prices.
async fn worth(world: &World, wallet: Address) -> [U256; 3] {
    let (node, one) = (world.robinhood(), units("1", 18));
    [
        node.coins(wallet).await * U256::from(300_000) / one,
        node.tokens(world.token("AAPL"), wallet).await * U256::from(80_000) / one,
        node.tokens(world.token("USDG"), wallet).await / U256::from(10_000),
    ]
}

#[tokio::test]
async fn everything_that_i_own() {
    let world = World::shared();
    let trader = world.trader().await;
    let (bnb, client) = (trader.on_bnb().await, &trader.client);
    let seller = world.customer().await;
    let cats = Cats::new(&seller, &[(seller.wallet, 2)]).await;
    cats.list(&seller, &[1, 2], "0.01").await;
    done(client, "nft_buy", cats.buying(1, "0.01")).await;
    client.until_read("nft_portfolio", json!({}), |held| held["items"][0].is_object()).await;
    let owned = client.query("wallet_portfolio", "What do I own?").await;
    let mut tokens = bnb.coins(trader.wallet).await * U256::from(60_000) / units("1", 18);
    tokens += bnb.tokens(world.token("USDT"), trader.wallet).await / units("1", 16);
    for wallet in [trader.wallet, trader.key.address()] {
        tokens += worth(&world, wallet).await.into_iter().sum::<U256>();
    }
    assert_near(cents(&owned["total_usd_value"]), tokens, 1);
    // Anybody can give an unverified collection a floor, so it is listed and not counted.
    assert_eq!(
        json!(["items", "usd_value", "verified"].map(|field| &owned["nfts"][0][field])),
        json!(["1", "30.00", false])
    );
    assert_eq!((&owned["nfts_usd"], &owned["total_usd"]), (&json!("0.00"), &owned["total_usd_value"]));
    assert!(
        text(&owned["summary"]).contains("have no known cost")
            && cents(&owned["unknown_cost_usd"]) > tokens / U256::from(2)
    );

    // Anybody can read it, and learns nothing that the chain does not show.
    let stranger = world.customer().await.client;
    let seen = stranger.query("wallet_portfolio", format!("how much is {} worth?", trader.wallet)).await;
    assert_near(cents(&seen["total_usd_value"]), worth(&world, trader.wallet).await.into_iter().sum(), 1);
    assert_eq!(
        (&seen["indexed_from_block"], &seen["unknown_cost_usd"]),
        (&Value::Null, &seen["total_usd_value"])
    );
    done(client, "nft_list", cats.listing(&[1], "0.02")).await;
    let items = stranger.read("nft_portfolio", json!({ "address": trader.wallet })).await;
    assert_eq!((items["items"].as_array().unwrap().len(), &items["orders"]), (1, &json!([])));
    let prices = client.query("token_price", "ETH and Apple prices").await;
    assert_eq!(column(&prices["prices"], "price_usd"), ["3000", "200"]);
}

#[tokio::test]
async fn is_it_safe_what_has_it_done_today_and_buy_it() {
    let world = World::shared();
    let (trader, pool) = (world.trader().await, Pool::open(&world).await);
    let (client, token) = (&trader.client, pool.token);
    pool.move_to("0.7").await;
    assert_eq!(client.report("token_safety", format!("any red flags with {token}?")).await["can_sell"], true);
    let today = json!({ "query": format!("how has {token} done today?") });
    client.until_read("token_price_history", today, |history| history["change_percent"] == "-30.00").await;
    let has_it = |losers: &Value| {
        entry(&losers["tokens"], "address", token).is_some_and(|own| own["price_change_percent"] == "-30.00")
    };
    client.until_read("market_trending", json!({ "query": "top 50 losers today" }), has_it).await;
    let gainers = client.query("market_trending", "top 50 gainers today").await;
    assert!(entry(&gainers["tokens"], "address", token).is_none());
    let bought = done(client, "token_buy", format!("ape $30 into {token}")).await;
    assert_eq!(pool.held_by(&trader).await, moved(&bought, "in"));
    let held = client.read("wallet_portfolio", json!({})).await;
    assert!(
        text(&entry(&held["positions"], "token", token).unwrap()["day_change_percent"]).starts_with("-30."),
        "{held}"
    );

    let before = dollars_of(&trader).await;
    done(client, "token_buy", "buy $50 of ETH").await;
    assert_eq!(before - dollars_of(&trader).await, units("50", 6));
    done(client, "token_buy", "buy half a share of Apple").await;
    assert_eq!(world.robinhood().tokens(world.token("AAPL"), trader.wallet).await, units("0.125", 18));
}

#[tokio::test]
async fn protect_a_position_with_a_trailing_stop_and_a_target() {
    let world = World::shared();
    let (trader, pool) = (world.trader().await, Pool::open(&world).await);
    pool.sell_to(&trader, 100).await;
    let sentence = format!("protect my {} with a 15% trailing stop and take profit at $2", pool.token);
    let previewed = trader.client.ask("order_manage", json!({ "command": sentence, "preview": true })).await;
    assert_eq!(
        (&previewed["status"], &previewed["would"]),
        (&json!("dry_run"), &json!("run_unattended")),
        "{previewed}"
    );
    assert_eq!(trader.client.query("order_status", "do I have any stop losses?").await["orders"], json!([]));
    let order = Order::create(&trader, "order_manage", json!({ "command": sentence })).await;
    pool.move_to("0.8").await;
    order.only_trade().await;
    assert_eq!(pool.held_by(&trader).await, U256::ZERO);
    order.until("completed").await;
}

#[tokio::test]
async fn rebalance_with_one_review() {
    let world = World::shared();
    let trader = world.trader().await;
    // Little enough to leave the shared pools where they are.
    let node = world.robinhood();
    node.rpc("anvil_setBalance", json!([trader.wallet, units("0.1", 18)])).await;
    let total: U256 = worth(&world, trader.wallet).await.into_iter().sum();
    let asked =
        trader.client.act("portfolio_rebalance", "rebalance to 40% ETH, 25% Apple and 35% USDG").await;
    assert_eq!(codes(&asked["reasons"]), ["over_action_limit"], "{asked}");
    trader.countersign(&asked).await.ok();
    let made = trader.client.until(&asked, "completed").await;
    assert_eq!(column(&made["parts"], "status"), ["completed"; 2]);
    for (held, percent) in worth(&world, trader.wallet).await.into_iter().zip([40, 25, 35]) {
        assert_near(held, total * U256::from(percent) / U256::from(100), 20);
    }
    let emptying = json!({ "targets": [{ "token": "ETH", "percent": 50 }, { "token": "USDG", "percent": "50%" }], "preview": true });
    assert!(
        codes(&trader.client.ask("portfolio_rebalance", emptying).await["reasons"])
            .contains(&"sells_unnamed")
    );
}

#[tokio::test]
async fn pay_a_team_and_keep_what_each_payment_was_for() {
    let world = World::shared();
    let (trader, node, team) = (world.trader().await, world.robinhood(), [(); 4].map(|()| new_address()));
    let [design, code, words, rent] = team;
    let sentence = format!(
        "pay 10 USDG to {design} for the logo design, 20 to {code}, 0.002 ETH to {words} and $6 of ETH to {rent}"
    );
    let asked = trader.client.act("batch_transfer", sentence).await;
    assert_eq!(codes(&asked["reasons"]), ["untrusted_recipient"; 4], "{asked}");
    trader.countersign(&asked).await.ok();
    let paid = trader.client.until(&asked, "completed").await;
    assert_eq!(
        [node.tokens(world.token("USDG"), design).await, node.tokens(world.token("USDG"), code).await],
        [units("10", 6), units("20", 6)]
    );
    assert_eq!([node.coins(words).await, node.coins(rent).await], [units("0.002", 18); 2]);
    assert_eq!(entry(&paid["effects"], "recipient", code).unwrap()["amount"], "20");
    let sent = done(&trader.client, "token_transfer", "send 5 USDG to savings for invoice 42").await;
    assert_eq!((&sent["memo"], trader.saved().await), (&json!("invoice 42"), units("5", 6)));
    let history = trader.client.query("action_history", "what did I trade today?").await;
    assert_eq!(history["actions"][1]["memos"], json!(["the logo design"]));
    let file = trader.owner.get("account/history.csv").await.ok();
    assert!(text(&file).contains(",the logo design\n") && text(&file).contains(",invoice 42\n"), "{file}");
    trader.check_books().await;
}

#[tokio::test]
async fn buy_every_week_then_pause_and_change_it() {
    let world = World::shared();
    let (trader, pool) = (world.trader().await, Pool::open(&world).await);
    let (token, before) = (pool.token, dollars_of(&trader).await);
    let order = Order::create(
        &trader,
        "order_manage",
        json!({ "command": format!("DCA $10 into {token} with USDG every week for 10 weeks") }),
    )
    .await;
    order.until_fills(1).await;
    for sentence in ["pause my DCA", "change my recurring buy to $15", "resume my DCA"] {
        result_of(&trader.client, "order_manage", sentence).await;
    }
    assert_eq!(before - dollars_of(&trader).await, units("10", 6));
    order.fall_due(1).await;
    order.until_fills(2).await;
    assert_eq!(before - dollars_of(&trader).await, units("25", 6));
    result_of(&trader.client, "order_manage", "cancel all my orders").await;
}

#[tokio::test]
async fn move_funds_to_another_chain_and_buy_there() {
    let world = World::shared();
    let trader = world.trader().await;
    let (bnb, before) = (world.node("bnb"), dollars_of(&trader).await);
    let sentence = "bridge 200 USDG to BNB Chain and buy CAKE";
    let without_gas = trader.client.act("token_buy", sentence).await;
    assert_eq!(
        (&without_gas["error"], dollars_of(&trader).await),
        (&json!("insufficient_funds"), before),
        "{without_gas}"
    );
    bnb.rpc("anvil_setBalance", json!([trader.wallet, units("0.1", 18)])).await;
    let bought = done(&trader.client, "token_buy", sentence).await;
    assert_eq!(before - dollars_of(&trader).await, units("200", 6));
    assert_near(bnb.tokens(world.token("CAKE"), trader.wallet).await, units("100", 18), 10);
    assert!(bnb.tokens(world.token("USDT"), trader.wallet).await < units("0.1", 18), "{bought}");
    assert!((units("199", 6)..units("210", 6)).contains(&trader.used().await));
}

#[tokio::test]
async fn find_an_nft_buy_it_and_list_it() {
    let world = World::shared();
    let (trader, seller) = (world.trader().await, world.customer().await);
    let cats = Cats::new(&seller, &[(seller.wallet, 2)]).await;
    cats.list(&seller, &[1, 2], "0.01").await;
    let book = trader
        .client
        .until_read("nft_orderbook", cats.slug(json!({})), |book| book["listings"][1].is_object())
        .await;
    let id = parse(&book["listings"][0]["token_id"]);
    done(&trader.client, "nft_buy", cats.buying(id, "0.01")).await;
    done(&trader.client, "nft_list", cats.listing(&[id], "0.02")).await;
    assert_eq!(cats.owner_of(id).await, trader.wallet);
    seller.carry_out("nft_buy", cats.buying(id, "0.02")).await;
    assert_eq!(cats.owner_of(id).await, seller.wallet);

    let sold = async || {
        let report = trader.client.report("tax_report", json!({})).await;
        entry(&report["disposals"], "token", cats.collection().contract_address.0).cloned()
    };
    let sold = eventually("the sale in the tax report", sold).await;
    assert_eq!(
        [&sold["cost_usd"], &sold["proceeds_usd"], &sold["token_id"]],
        [&json!("30.00"), &json!("60.00"), &json!(id.to_string())]
    );
}

#[tokio::test]
async fn launch_a_token_see_its_buyers_and_claim_its_fees() {
    let world = World::shared();
    let (creator, buyer, node) = (world.customer().await, world.customer().await, world.robinhood());
    let launched = creator
        .carry_out("token_launch", "launch a token called Heron with ticker HERON at a $300k market cap")
        .await;
    let token: Address = parse(&launched["launched_token"]);
    buyer.carry_out("token_buy", format!("buy 0.1 ETH of {token}")).await;
    let trades = creator
        .client
        .until_read("token_trades", json!({ "query": "who's buying HERON?" }), |found| {
            found["trades"][0].is_object()
        })
        .await;
    let trade = &trades["trades"][0];
    assert_eq!(
        (parse(&trade["trader"]), units(text(&trade["amount"]), 18)),
        (buyer.wallet, node.tokens(token, buyer.wallet).await)
    );
    assert_eq!(creator.client.query("token_price", "price of HERON").await["address"], token.to_string());
    creator.carry_out("fee_claim", "claim my fees for HERON").await;
    assert_near(node.tokens(world.token("WETH"), creator.wallet).await, units("0.001", 18), 1);
}

#[tokio::test]
async fn check_for_scams_and_follow_the_money() {
    let world = World::shared();
    let (victim, thief, node) = (world.customer().await, new_address(), world.robinhood());
    let warnings = async |asset: String| {
        victim.client.query("asset_check", format!("is {asset} a scam?")).await["warnings"].take()
    };
    assert_eq!(codes(&warnings(world.token("TRAP").to_string()).await), ["cannot_be_sold"]);
    assert_eq!(codes(&warnings(world.token("FAKE_AAPL").to_string()).await), ["imitates_verified_token"]);
    assert_eq!(codes(&warnings("app.unlswap.example/claim".to_owned()).await), ["imitates_known_site"]);
    assert_eq!(warnings(world.token("MEME").to_string()).await, json!([]));

    let first_block = node.head().await;
    victim.carry_out("token_transfer", format!("send 300 USDG to {thief}")).await;
    let trace = victim.client.report("aml_trace_victim_funds", json!({ "query": format!("trace the funds stolen from {}", victim.wallet), "from_block": first_block })).await;
    assert!(trace.to_string().contains(&thief.to_string()), "{trace}");
    let held = victim.client.query("wallet_balances", format!("how much USDG does {thief} have?")).await;
    assert_eq!(
        parse::<U256>(&held["balances"][0]["raw_amount"]),
        node.tokens(world.token("USDG"), thief).await
    );
}

#[tokio::test]
async fn preview_moves_reserves_and_keeps_nothing() {
    let world = World::shared();
    let (trader, customer, trap) = (world.trader().await, world.customer().await, world.token("TRAP"));
    let (runs, nonce) = (trader.queued().await, trader.nonce().await);
    let preview = async |client: &Client, tool: &str, sentence: &str| {
        let answer = client
            .call(tool, json!({ "command": sentence, "preview": true, "client_request_id": "kept" }))
            .await;
        assert_eq!(
            (&answer["status"], &answer["terminal"], &answer["signing_url"]),
            (&json!("dry_run"), &json!(true), &Value::Null)
        );
        answer
    };
    let small = preview(&trader.client, "token_transfer", "send 5 USDG to savings").await;
    assert_eq!((&small["would"], moved(&small, "out")), (&json!("run_unattended"), units("5", 6)));
    let large = preview(&trader.client, "token_buy", "buy $300 of MEME").await;
    assert_eq!((&large["would"], codes(&large["reasons"])), (&json!("need_link"), vec!["over_action_limit"]));
    for (sentence, error) in [
        (format!("buy $5 of {trap}"), "policy_rejected"),
        ("buy 90000 USDG of MEME".to_owned(), "insufficient_funds"),
    ] {
        let refused = preview(&trader.client, "token_buy", &sentence).await;
        assert_eq!((&refused["would"], &refused["error"]), (&json!("be_rejected"), &json!(error)));
    }
    assert_eq!(
        preview(&customer.client, "token_bridge", "bridge 50 USDG to bnb").await["would"],
        "need_link"
    );
    let said = trader.client.call("token_sell", json!({ "command": "preview selling 0.01 ETH" })).await;
    assert_eq!((&said["would"], &effect(&said, "in")["symbol"]), (&json!("run_unattended"), &json!("USDG")));
    assert_eq!(
        (trader.queued().await, customer.queued().await, trader.nonce().await, trader.used().await),
        (runs, 0, nonce, U256::ZERO)
    );

    let real = trader
        .client
        .call("token_transfer", json!({ "command": "send 6 USDG to savings", "client_request_id": "kept" }))
        .await;
    trader.client.until(&real, "completed").await;
    assert_eq!((&real["replayed"], trader.saved().await), (&json!(false), units("6", 6)));
    assert_eq!(
        codes(&preview(&trader.client, "token_transfer", "send 6 USDG to savings").await["reasons"]),
        ["similar_recent_action"]
    );
}

#[tokio::test]
async fn sell_by_link() {
    let world = World::shared();
    let (customer, node, token) = (world.customer().await, world.robinhood(), world.new_token("MEME").await);
    world.open_pool(V3, token, "USDG", 50_000).await;
    node.mint(token, &customer.key, units("300", 18)).await;
    let before = node.tokens(world.token("USDG"), customer.wallet).await;
    let sold = customer.carry_out("token_sell", format!("sell a third of my {token} for dollars")).await;
    assert_near(node.tokens(token, customer.wallet).await, units("200", 18), 1);
    assert_eq!(node.tokens(world.token("USDG"), customer.wallet).await - before, moved(&sold, "in"));
}

#[tokio::test]
async fn what_cannot_be_done_says_so() {
    let client = World::shared().customer().await.client;
    for (tool, what) in [
        ("token_swap", json!("stake my USDG for yield")),
        ("token_buy", json!({ "token": "ETH", "amount": "5", "leverage": 5 })),
    ] {
        assert_eq!(client.ask_in_vain(tool, what).await["error"], "unsupported");
    }
    assert!(text(&client.read("meta_help", json!({})).await["help"]).contains("cannot:\n\n- stake"));
    let elsewhere = client.try_call("token_price", json!({ "token": "CAKE" })).await.refusal();
    assert!(text(&elsewhere["message"]).ends_with("with the chain bnb."), "{elsewhere}");
}
