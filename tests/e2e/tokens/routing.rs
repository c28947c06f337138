use alloy::primitives::{Address, U256};
use countersign_providers::chain::contracts::{self, PERMIT2};
use futures::future::join_all;
use serde_json::{Value, json};

use crate::harness::{tokens::*, *};

pub async fn venues(client: &Client, query: impl Into<Value>) -> Vec<String> {
    let quote = client.query("swap_quote", query).await;
    quote["route"].as_array().unwrap().iter().map(|leg| text(&leg["venue"]).to_owned()).collect()
}

/// Carries the swap out, and checks what it reports against the chain. The zero address is the native coin.
pub async fn swap(customer: &Customer, node: &Node, sentence: String, [paid, got]: [Address; 2]) -> Value {
    let held = async |token: Address| {
        if token.is_zero() {
            node.coins(customer.wallet).await
        } else {
            node.tokens(token, customer.wallet).await
        }
    };
    let before = [held(paid).await, held(got).await];
    let done = customer.carry_out("token_swap", sentence.clone()).await;
    let fee_in = |token: Address| if token.is_zero() { fee(&done) } else { U256::ZERO };
    let expected =
        [before[0] - moved(&done, "out") - fee_in(paid), before[1] + moved(&done, "in") - fee_in(got)];
    assert_eq!([held(paid).await, held(got).await], expected, "{sentence}");
    assert_eq!(done["effects"].as_array().unwrap().len(), 2, "{done}");
    done
}

/// In and out of a new token whose only pool is that one, from and to each kind of money.
async fn trades_every_way(venue: Venue, paired_with: &str, exact_outputs: &[&str]) {
    let world = World::shared();
    let (customer, node, token) = (world.customer().await, world.robinhood(), world.new_token("MEME").await);
    world.open_pool(venue, token, paired_with, 300_000).await;
    customer.carry_out("token_swap", "wrap 1 ETH").await;
    for (symbol, money) in
        [("ETH", Address::ZERO), ("WETH", world.token("WETH")), ("USDG", world.token("USDG"))]
    {
        let bought =
            swap(&customer, &node, format!("swap $30 of {symbol} for {token}"), [money, token]).await;
        assert!((units("29", 18)..units("31", 18)).contains(&moved(&bought, "in")), "{bought}");
        if exact_outputs.contains(&symbol) {
            let exact =
                swap(&customer, &node, format!("swap {symbol} for exactly 7 {token}"), [money, token]).await;
            assert_eq!(moved(&exact, "in"), units("7", 18));
        }
        swap(&customer, &node, format!("swap all my {token} for {symbol}"), [token, money]).await;
    }
    for spender in contracts::built_in()[0].spenders() {
        assert_eq!(
            (node.allowance(token, customer.wallet, spender.0).await, node.tokens(token, spender.0).await),
            (U256::ZERO, U256::ZERO)
        );
    }
}

#[tokio::test]
async fn a_v2_pool_is_traded_every_way() {
    trades_every_way(Venue::V2, "WETH", &["ETH", "WETH"]).await;
}

#[tokio::test]
async fn a_v4_pool_of_the_native_coin_is_traded_every_way() {
    trades_every_way(V4, "ETH", &["ETH"]).await;
}

#[tokio::test]
async fn a_v4_pool_of_the_wrapped_coin_is_traded_every_way() {
    trades_every_way(V4, "WETH", &["ETH", "WETH"]).await;
}

#[tokio::test]
async fn the_best_pool_wins_whatever_its_protocol() {
    let world = World::shared();
    let (client, token) = (world.customer().await.client, world.new_token("MEME").await);
    let buy = format!("$3000 of ETH for {token}");
    let refusal = client.try_call("swap_quote", json!({ "query": buy })).await.refusal();
    assert_eq!(refusal["error"], "no_route");
    assert!(text(&refusal["message"]).contains("No pool trades ETH for"), "{refusal}");
    for (venue, other, dollars, best) in [
        (V3, "WETH", 20_000, &["Uniswap V3"][..]),
        (Venue::V2, "WETH", 50_000, &["Uniswap V2"]),
        (V4, "ETH", 150_000, &["Uniswap V4"]),
        (Venue::V2, "USDG", 5_000_000, &["Uniswap V3", "Uniswap V2"]),
    ] {
        world.open_pool(venue, token, other, dollars).await;
        let quote = client.query("swap_quote", &*buy).await;
        let legs = quote["route"].as_array().unwrap().iter();
        let of_most = legs.filter(|leg| leg["share_bps"].as_u64().unwrap() > 5_000);
        assert_eq!(Vec::from_iter(of_most.map(|leg| text(&leg["venue"]))), best, "{quote}");
    }
}

#[tokio::test]
async fn a_better_price_loses_when_its_gas_costs_more() {
    let rig = Rig::start(&[]).await;
    let (world, client) = (&rig.deployment.world, &rig.trader.client);
    let token = world.new_token("MEME").await;
    world.open_pool(Venue::V3 { fee: 10_000 }, token, "WETH", 300_000).await;
    world.open_pool(Venue::V3 { fee: 500 }, token, "USDG", 300_000).await;
    for (wei, hops) in [(1u64, 2), (50_000_000_000, 1)] {
        rig.proxy.on("eth_gasPrice", Fault::Answer(json!(U256::from(wei))));
        assert_eq!(venues(client, format!("$30 of ETH for {token}")).await.len(), hops);
    }
}

async fn new_launchpad(node: &Node) -> Venue {
    // The last bits of a hook's address say when it runs: here, after each swap. It answers with the call's selector.
    let mut hooks = new_address();
    hooks[18..].copy_from_slice(&[0x00, 0x40]);
    node.rpc("anvil_setCode", json!([hooks, "0x60003560e01c60e01b60005260406000f3"])).await;
    Venue::V4 { fee: 7_000, tick_spacing: 140, hooks }
}

#[tokio::test]
async fn a_token_that_is_quoted_in_a_stock_is_priced_and_traded_for_the_coin() {
    let world = World::shared();
    let (customer, node, token) = (world.customer().await, world.robinhood(), world.new_token("MEME").await);
    let sides = [(token, units("400000", 18)), (world.token("AAPL"), units("500", 18))];
    countersign_sandbox::open_pool(&node.url, "robinhood", V3, sides).await.unwrap();
    let price = customer.client.query("token_price", format!("price of {token}")).await;
    assert!(
        (units("0.99", 18)..units("1.01", 18)).contains(&units(text(&price["price_usd"]), 18)),
        "{price}"
    );
    assert_eq!(venues(&customer.client, format!("$30 of ETH for {token}")).await.len(), 3);
    let bought = swap(&customer, &node, format!("swap $30 of ETH for {token}"), [Address::ZERO, token]).await;
    assert!((units("29", 18)..units("31", 18)).contains(&moved(&bought, "in")), "{bought}");
    let exact =
        swap(&customer, &node, format!("swap ETH for exactly 7 {token}"), [Address::ZERO, token]).await;
    assert_eq!(moved(&exact, "in"), units("7", 18));
    swap(&customer, &node, format!("swap all my {token} for ETH"), [token, Address::ZERO]).await;
    assert_eq!(node.tokens(token, customer.wallet).await, U256::ZERO);
}

#[tokio::test]
async fn hooked_pools_that_no_index_has_are_found_under_a_cap_on_logs_and_remembered() {
    // The sandbox's Universal Router is an older one than production's.
    let books = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&books, include_str!("../../../domain/providers/chains.json").replace("2.1.2", "2.1.0"))
        .unwrap();
    let rig = Rig::start(&[("CHAINS_FILE", books.path().to_str().unwrap())]).await;
    let (world, client, node) = (&rig.deployment.world, &rig.trader.client, &rig.node);
    let [first, sibling, child, poolless] = join_all(["MEME"; 4].map(|like| world.new_token(like))).await[..]
    else {
        unreachable!()
    };
    let launchpad = new_launchpad(node).await;
    world.open_pool(launchpad, first, "ETH", 100_000).await;
    // It is shallow, and must not hide the real one.
    world.open_pool(Venue::V2, first, "WETH", 30).await;
    let sides = [first, child].map(|token| (token, units("100000", 18)));
    countersign_sandbox::open_pool(&node.url, "robinhood", new_launchpad(node).await, sides).await.unwrap();
    rig.proxy.on(GET_LOGS, Fault::LogsCapped(10));
    let quote = |token: Address| json!({ "to_token": token, "amount": "$20" });
    assert_eq!(client.try_call("swap_quote", quote(poolless)).await.refusal()["error"], "no_route");
    assert!((1..=120).contains(&rig.proxy.times_fired(GET_LOGS, &Fault::LogsCapped(10))));
    eventually("the pool", async || {
        let quoted = client.try_call("swap_quote", quote(first)).await;
        (quoted.body["result"]["structuredContent"]["result"]["route"][0]["venue"] == "Uniswap V4")
            .then_some(())
    })
    .await;

    world.open_pool(launchpad, sibling, "ETH", 100_000).await;
    rig.proxy.on(GET_LOGS, Fault::Refuse("logs are not served"));
    assert_eq!(
        venues(client, format!("$20 of ETH for {sibling}")).await,
        ["Uniswap V4"],
        "by its sibling's terms"
    );
    // The search for its partner's pools has found this one too.
    let bought = client.act("token_buy", format!("buy $20 of {child}")).await;
    assert_eq!(bought["status"], "completed", "{bought}");
    assert!((units("19", 18)..units("20", 18)).contains(&node.tokens(child, rig.trader.wallet).await));
}

#[tokio::test]
async fn a_launchpads_hooked_pool_is_found_from_its_log_and_traded_unattended() {
    let world = World::shared();
    let (trader, node, token) = (world.trader().await, world.robinhood(), world.new_token("MEME").await);
    world.open_pool(new_launchpad(&node).await, token, "ETH", 100_000).await;
    let quote = json!({ "to_token": token, "amount": "$20" });
    eventually("the pool", async || {
        (trader.client.try_call("swap_quote", quote.clone()).await.body["result"]["isError"] == false)
            .then_some(())
    })
    .await;

    let bought = trader.client.act("token_buy", format!("buy $20 of {token}")).await;
    assert_eq!(
        (text(&bought["status"]), codes(&bought["warnings"])),
        ("completed", vec!["unverified_token", "pool_hook"])
    );
    assert_eq!(node.tokens(token, trader.wallet).await, moved(&bought, "in"));

    let sold = trader.client.act("token_sell", format!("sell all my {token}")).await;
    assert_eq!(sold["status"], "completed", "{sold}");
    let labels: Vec<&str> =
        sold["transactions"].as_array().unwrap().iter().map(|step| text(&step["label"])).collect();
    assert!(labels.len() == 3 && labels[1].ends_with("in Permit2"), "{labels:?}");
    assert_eq!(
        (node.tokens(token, trader.wallet).await, node.allowance(token, trader.wallet, PERMIT2.0).await),
        (U256::ZERO, U256::ZERO)
    );
}

#[tokio::test]
async fn the_coin_is_wrapped_and_unwrapped_one_for_one_on_both_chains() {
    let world = World::shared();
    let customer = world.customer().await;
    for (node, coin, wrapped) in
        [(world.robinhood(), "ETH", "WETH"), (customer.on_bnb().await, "BNB", "WBNB")]
    {
        let done =
            swap(&customer, &node, format!("wrap 1.5 {coin}"), [Address::ZERO, world.token(wrapped)]).await;
        assert!(text(&done["summary"]).starts_with(&format!("Wrap 1.5 {coin} into {wrapped}")));
        assert_eq!(text(&done["summary"]).contains(", on BNB Chain"), coin == "BNB");
        let done = swap(
            &customer,
            &node,
            format!("unwrap half my {wrapped}"),
            [world.token(wrapped), Address::ZERO],
        )
        .await;
        assert_eq!([moved(&done, "out"), moved(&done, "in")], [units("0.75", 18); 2]);
    }
}

#[tokio::test]
async fn bnb_chain_trades_through_pancakeswap_v3_and_v2() {
    let world = World::shared();
    let customer = world.customer().await;
    let (node, bnb, [usdt, eth, cake]) =
        (customer.on_bnb().await, Address::ZERO, ["USDT", "ETH", "CAKE"].map(|label| world.token(label)));
    for (what, sides, route) in [
        ("0.5 BNB for CAKE", [bnb, cake], &["PancakeSwap V2"][..]),
        ("0.5 BNB for USDT", [bnb, usdt], &["PancakeSwap V3"]),
        ("100 USDT for ETH", [usdt, eth], &["PancakeSwap V3"; 2]),
        ("all my ETH for BNB", [eth, bnb], &["PancakeSwap V3"]),
        ("all my CAKE for USDT", [cake, usdt], &["PancakeSwap V2"; 2]),
    ] {
        assert_eq!(venues(&customer.client, format!("{what} on bnb")).await, route, "{what}");
        swap(&customer, &node, format!("swap {what} on bnb"), sides).await;
    }
    let exact = swap(&customer, &node, "swap BNB for exactly 25 USDT".to_owned(), [bnb, usdt]).await;
    assert_eq!(moved(&exact, "in"), units("25", 18));
}

#[tokio::test]
async fn one_wallet_and_one_budget_serve_both_chains() {
    let world = World::shared();
    let trader = world.trader().await;
    let node = trader.on_bnb().await;
    trader.adjust(json!({ "daily_limit_usd": "150" })).await;
    let bought = trader.client.act("token_buy", "buy $100 of CAKE on bsc").await;
    assert_eq!(node.tokens(world.token("CAKE"), trader.wallet).await, moved(&bought, "in"));
    assert_eq!(
        codes(&trader.client.act("token_buy", "buy $100 of MEME").await["reasons"]),
        ["over_daily_limit"]
    );
}

#[tokio::test]
async fn a_quote_is_what_the_swap_then_gives_and_moves_nothing() {
    let world = World::shared();
    let (customer, token) = (world.customer().await, world.new_token("MEME").await);
    world.open_pool(V3, token, "USDG", 10_000).await;
    let quote =
        customer.client.query("swap_quote", format!("how much {token} would I get for 100 USDG")).await;
    assert_eq!(
        (&quote["price_impact_bps"], &quote["route"][0]["fee_bps"], customer.queued().await),
        (&json!(98), &json!(30), 0)
    );
    let too_large = customer.client.query("swap_quote", format!("9000 USDG to {token}")).await;
    assert!(codes(&too_large["warnings"]).ends_with(&["would_be_rejected", "high_price_impact"]));
    customer.carry_out("token_swap", format!("swap 100 USDG for {token}")).await;
    assert_eq!(
        world.robinhood().tokens(token, customer.wallet).await,
        parse::<U256>(&quote["receive"]["raw_amount"])
    );
}
