//! The log indexer, in production processes behind a node that misbehaves.

use std::sync::{Arc, Mutex};

use alloy::primitives::{Address, U256};
use serde_json::{Value, json};

use crate::harness::{tokens::*, *};

const ON: (&str, &str) = ("INDEX_REQUESTS_PER_SECOND", "200");

async fn freshness(client: &Client) -> Value {
    client.read("meta_network_capabilities", json!({ "chain": "robinhood" })).await["indexes"][0].clone()
}

async fn until_indexed(rig: &Rig) {
    let head = rig.node.head().await;
    let has_all =
        |index: &Value| index["indexedBlock"].as_u64() >= Some(head) && index["backfillBlocksLeft"] == 0;
    eventually("the index", async || Some(freshness(&rig.trader.client).await).filter(has_all)).await;
}

async fn holding(client: &Client, token: Address) -> Option<Value> {
    entry(&client.read("wallet_portfolio", json!({})).await["positions"], "token", token).cloned()
}

async fn until_buys(client: &Client, token: Address, count: u64) {
    let buys = async || {
        entry(&client.read("market_trending", json!({ "limit": 50 })).await["tokens"], "address", token)
            .map_or(0, |token| token["buys"].as_u64().unwrap())
    };
    eventually("the count of buys", async || (buys().await == count).then_some(())).await;
}

fn width(params: &Value) -> u64 {
    (parse::<U256>(&params[0]["toBlock"]) - parse::<U256>(&params[0]["fromBlock"])).to::<u64>() + 1
}

#[tokio::test]
async fn history_is_read_in_ranges_that_the_node_allows_and_never_by_the_block() {
    let mut rig = Rig::with_own_chain(&[]).await;
    let (world, client) = (rig.deployment.world.clone(), rig.trader.client.clone());
    let (early, late) = (world.new_token("MEME").await, world.new_token("MEME").await);
    world.open_pool(Venue::V3 { fee: 500 }, early, "USDG", 50_000).await;
    client.act("token_buy", format!("buy {early} with 40 USDG")).await;
    rig.node.mine(600).await;
    assert_eq!(client.try_call("market_trending", json!({})).await.refusal()["error"], "not_configured");

    let served = Arc::new(Mutex::new(Vec::new()));
    let noted = served.clone();
    rig.proxy.set(move |method, params| {
        if method == GET_LOGS && width(params) > 100 {
            return Fault::Refuse("query exceeds max block range 100");
        }
        noted.lock().unwrap().extend((method == GET_LOGS).then(|| width(params)));
        Fault::None
    });
    rig.deployment.set(ON.0, ON.1);
    rig.deployment.set("ROBINHOOD_INDEX_START_BLOCK", "0");
    rig.deployment.add_worker().await;
    until_indexed(&rig).await;
    assert_eq!(holding(&client, early).await.unwrap()["cost_basis_usd"], "40.00");
    until_buys(&client, early, 1).await;

    rig.node.mine(600).await;
    rig.node.mint_to(late, &rig.trader.key, rig.trader.wallet, units("1", 18)).await;
    until_indexed(&rig).await;
    assert!(holding(&client, late).await.is_some());
    let wide: u64 = served.lock().unwrap().iter().filter(|width| **width > 30).sum();
    assert!(wide > 3 * 1_000, "each of three filters read most of the 1,200 blocks in wide ranges: {wide}");
    assert!(
        rig.deployment
            .operate(&["admin", "index"])
            .await
            .contains("0 blocks of history left, back to block 0")
    );
}

#[tokio::test]
async fn a_wallet_that_signs_in_later_gets_its_history_back_to_the_start() {
    let rig = Rig::start(&[ON]).await;
    until_indexed(&rig).await;
    let (token, wallet) = (rig.deployment.world.new_token("MEME").await, new_address());
    rig.node.mint_to(token, &rig.trader.key, wallet, units("9", 18)).await;
    until_indexed(&rig).await;

    let key = rig.deployment.operate(&["admin", "create-key", &wallet.to_string(), "--name", "Late"]).await;
    let client = Client::new(&rig.deployment.world.server, key.trim());
    assert_eq!(eventually("its history", async || holding(&client, token).await).await["amount"], "9");
    let (portfolio, index) = (client.read("wallet_portfolio", json!({})).await, freshness(&client).await);
    assert!(index["startBlock"].as_u64() > Some(0), "with no start block, it begins at the head");
    assert!(portfolio["indexed_from_block"].as_u64() >= index["startBlock"].as_u64());
}

#[tokio::test]
async fn a_reorg_takes_back_what_was_indexed() {
    let rig = Rig::with_own_chain(&[ON]).await;
    let (world, node) = (&rig.deployment.world, &rig.node);
    let (token, gift) = (world.new_token("MEME").await, world.new_token("MEME").await);
    world.open_pool(Venue::V2, token, "WETH", 50_000).await;
    let (customer, router) =
        (world.customer().await, countersign_providers::chain::contracts::built_in()[0].v2[0].router.0);
    // Straight from the wallet, so that no server sends it again.
    let buy = async || {
        let arguments = alloy::sol_types::SolValue::abi_encode_params(&(
            U256::ZERO,
            vec![world.token("WETH"), token],
            customer.wallet,
            U256::MAX,
        ));
        let Sending(request) =
            Sending::call(router, "swapExactETHForTokens(uint256,address[],address,uint256)", &arguments);
        node.transact(&customer.key, Sending(request.value(units("0.01", 18)))).await;
    };
    until_indexed(&rig).await;
    buy().await;
    until_indexed(&rig).await;
    node.stop_mining().await;
    node.rpc("evm_setAutomine", json!([true])).await;
    let fork = node.head().await;
    buy().await;
    until_indexed(&rig).await;
    assert_eq!(holding(&customer.client, token).await.unwrap()["cost_basis_usd"], "60.00");
    until_buys(&customer.client, token, 2).await;

    // The new branch has another transfer in a block that the index has passed.
    node.rpc("anvil_rollback", json!([node.head().await - fork])).await;
    node.mint(gift, &customer.key, units("1", 18)).await;
    node.mine(3).await;
    until_buys(&customer.client, token, 1).await;
    until_indexed(&rig).await;
    assert_eq!(holding(&customer.client, token).await.unwrap()["cost_basis_usd"], "30.00");
    assert!(holding(&customer.client, gift).await.is_some());
}

#[tokio::test]
async fn workers_that_die_and_take_over_count_every_swap_once() {
    let mut rig = Rig::start(&[ON]).await;
    let world = rig.deployment.world.clone();
    let token = world.new_token("MEME").await;
    world.open_pool(V3, token, "WETH", 500_000).await;
    until_indexed(&rig).await;
    for fault in [Fault::HoldAfter, Fault::LoseReply, Fault::Refuse("too many requests")] {
        let fired = rig.proxy.times_fired(GET_LOGS, &fault);
        rig.proxy.on(GET_LOGS, fault.clone());
        assert_eq!(
            rig.trader.client.act("token_buy", format!("buy $200 of {token}")).await["status"],
            "completed"
        );
        rig.proxy.until_fired(fired + 1, GET_LOGS, &fault).await;
        rig.kill_worker();
        rig.proxy.behave();
        rig.deployment.add_worker().await;
    }
    rig.deployment.add_worker().await;
    until_indexed(&rig).await;
    until_buys(&rig.trader.client, token, 3).await;
    assert_eq!(holding(&rig.trader.client, token).await.unwrap()["cost_basis_usd"], "600.00");
}

#[tokio::test]
async fn a_contract_that_imitates_a_pool_adds_no_volume() {
    let rig = Rig::start(&[ON]).await;
    let (world, node, token) =
        (&rig.deployment.world, &rig.node, rig.deployment.world.new_token("MEME").await);
    world.open_pool(Venue::V2, token, "USDG", 50_000).await;
    until_indexed(&rig).await;
    let pair: Address =
        parse(&rig.trader.client.query("swap_quote", format!("1 USDG to {token}")).await["route"][0]["pool"]);
    // It emits a swap when called with no data, and otherwise answers as the real pair does.
    let topic = alloy::primitives::keccak256("Swap(address,uint256,uint256,uint256,uint256,address)");
    let emit = format!("64ffffffffff 80 600052 606052 33 33 7f{topic:x} 6080 6000 a3 00").replace(' ', "");
    let relay = format!("5b 36600060003760206000366000 73{pair:x} 5afa 602002 6000f3").replace(' ', "");
    let impostor = node.place(&format!("0x3660{:02x}57{emit}{relay}", 4 + emit.len() / 2)).await;
    let hash = node.transact(&rig.trader.key, Sending::coins(impostor, U256::ZERO)).await;
    assert_eq!(
        node.rpc("eth_getTransactionReceipt", json!([hash])).await["logs"][0]["topics"][0],
        json!(topic)
    );

    rig.trader.client.act("token_buy", format!("buy {token} with 200 USDG")).await;
    until_indexed(&rig).await;
    let read = async || {
        entry(
            &rig.trader.client.read("market_trending", json!({ "limit": 50 })).await["tokens"],
            "address",
            token,
        )
        .cloned()
    };
    assert_eq!(eventually("the volume", read).await["volume_usd"], "200.00");
}

#[tokio::test]
async fn merging_old_candles_changes_no_figure_and_a_pool_of_dust_sets_no_price() {
    use countersign_store::index::{candles, cursors, swaps, volume};
    let deployment = Deployment::start(&[]).await;
    let (db, chain, now) = (&deployment.world.db, "robinhood".parse().unwrap(), chrono::Utc::now());
    let (token, hash) = (
        countersign_rules::address::Address(new_address()),
        countersign_rules::address::Hash(Default::default()),
    );
    let row = |minutes_ago, block, before: &str, after: &str| swaps::SwapRow {
        token,
        place: swaps::place(block, 0),
        block,
        time: now - chrono::TimeDelta::minutes(minutes_ago),
        tx_hash: hash,
        pool: "main".to_owned(),
        is_buy: block % 2 == 0,
        amount: 1.into(),
        micros: 600,
        rate: None,
        price_before: before.parse().ok(),
        price_after: after.parse().ok(),
    };
    let checkpoint = |number| cursors::Checkpoint { number, hash, time: now };
    let mut tx = db.begin().await.unwrap();
    cursors::begin(&mut tx, &chain, 0, checkpoint(1)).await.unwrap();
    for number in 2..=600 {
        cursors::advance(&mut tx, &chain, checkpoint(number), checkpoint(number)).await.unwrap();
    }
    let dust = swaps::SwapRow { pool: "dust".to_owned(), micros: 1, ..row(1, 591, "900", "1000") };
    // The backfill brings older blocks later.
    for row in [
        row(9, 3, "25", "10"),
        row(1, 590, "10", "30"),
        dust,
        row(9, 2, "20", "25"),
        row(26 * 60, 1, "5", "20"),
    ] {
        swaps::add(&mut tx, &chain, &[row]).await.unwrap();
        let settled = cursors::prune(&mut tx, &chain).await.unwrap();
        swaps::compact(&mut tx, &chain, countersign_rules::address::Address::ZERO, settled).await.unwrap();
    }
    let since = now - chrono::TimeDelta::days(1);
    let [traded] = &volume::most_traded(&mut *tx, &chain, since).await.unwrap()[..] else { panic!() };
    assert_eq!((traded.buys, traded.sells, traded.micros), (2, 2, 1_801));
    let series = candles::Series {
        chain: &chain,
        token,
        interval: chrono::TimeDelta::minutes(1),
        since,
        until: None,
        limit: 9,
    };
    let told =
        |one: &candles::Candle| format!("{} {} {} {} {}", one.open, one.high, one.low, one.close, one.swaps);
    assert_eq!(
        Vec::from_iter(candles::read(&mut *tx, series).await.unwrap().iter().map(told)),
        ["10 30 10 30 2", "20 25 10 10 2"]
    );
    for (days, change) in [(1, "50.00"), (7, "500.00")] {
        let moved = &candles::moves(&mut *tx, &chain, &[token], now - chrono::TimeDelta::days(days))
            .await
            .unwrap()[&token];
        assert_eq!(moved.open.change_to(&moved.close).to_string(), change);
    }
}
