//! Candles and trades, against a calculation from the chain's own logs.

#![expect(
    clippy::float_arithmetic,
    reason = "The check is a calculation of another kind than the server makes."
)]

use std::collections::BTreeMap;

use alloy::primitives::{Address, Bytes, I256, U256, keccak256};
use serde_json::{Value, json};

use crate::harness::{
    nfts::column,
    tokens::{V3, V4, Venue},
    *,
};

struct Swap {
    hash: String,
    minute: i64,
    is_buy: bool,
    tokens: U256,
    dollars: f64,
    price_after: f64,
}

/// Of a token's one pool against USDG, by its `Swap` logs and, for V2, its `Sync` logs.
async fn logged(node: &Node, pool: &str, venue: Venue, is_first: bool) -> Vec<Swap> {
    let filter = match venue {
        Venue::V4 { .. } => {
            json!({ "topics": [keccak256("Swap(bytes32,address,int128,int128,uint160,uint128,int24,uint24)"), pool], "fromBlock": "0x0" })
        }
        _ => json!({ "address": pool, "fromBlock": "0x0" }),
    };
    let (mut swaps, mut reserves) = (Vec::new(), Vec::new());
    for log in node.rpc("eth_getLogs", json!([filter])).await.as_array().unwrap() {
        let words = Vec::from_iter(
            parse::<Bytes>(&log["data"]).chunks(32).map(|word| I256::from_raw(U256::from_be_slice(word))),
        );
        let number = |word: I256| f64::from(word.unsigned_abs());
        let (gains, second_per_first) = match (venue, words.len()) {
            (Venue::V2, 2) => {
                reserves = words;
                continue;
            }
            (Venue::V2, 4) => {
                ([words[0] - words[2], words[1] - words[3]], number(reserves[1]) / number(reserves[0]))
            }
            (Venue::V3 { .. }, 5) => ([words[0], words[1]], (number(words[2]) / 2f64.powi(96)).powi(2)),
            (Venue::V4 { .. }, 6) => ([-words[0], -words[1]], (number(words[2]) / 2f64.powi(96)).powi(2)),
            _ => continue,
        };
        let (own, other) = if is_first { (gains[0], gains[1]) } else { (gains[1], gains[0]) };
        let block = node.rpc("eth_getBlockByNumber", json!([log["blockNumber"], false])).await;
        swaps.push(Swap {
            hash: text(&log["transactionHash"]).to_owned(),
            minute: parse::<U256>(&block["timestamp"]).to::<i64>() / 60 * 60,
            is_buy: own.is_negative(),
            tokens: own.unsigned_abs(),
            dollars: number(other) / 1e6,
            price_after: 1e12 * if is_first { second_per_first } else { 1.0 / second_per_first },
        });
    }
    swaps
}

async fn assert_indexed(client: &Client, token: Address, trader: Address, swaps: &[Swap]) {
    let hashes = Vec::from_iter(swaps.iter().rev().map(|swap| &*swap.hash));
    let trades = client
        .until_read("token_trades", json!({ "token": token }), |found| {
            column(&found["trades"], "hash") == hashes
        })
        .await;
    let near = |told: &Value, wanted: f64, by: f64| {
        assert!((parse::<f64>(told) - wanted).abs() <= by, "{told} against {wanted}")
    };
    for (told, swap) in trades["trades"].as_array().unwrap().iter().rev().zip(swaps) {
        assert_eq!(
            (told["side"] == "buy", units(text(&told["amount"]), 18), parse(&told["trader"])),
            (swap.is_buy, swap.tokens, trader)
        );
        near(&told["usd_value"], swap.dollars, 0.0051);
    }
    // Each pool was opened at a dollar.
    let (mut minutes, mut price) = (BTreeMap::<i64, (Vec<f64>, f64)>::new(), 1.0);
    for swap in swaps {
        let (prices, volume) = minutes.entry(swap.minute).or_insert((vec![price], 0.0));
        price = *prices.push_mut(swap.price_after);
        *volume += swap.dollars;
    }
    let history = client.read("token_price_history", json!({ "token": token, "interval": "1m" })).await;
    assert_eq!(history["candles"].as_array().unwrap().len(), minutes.len(), "{history}");
    for (candle, (start, (prices, volume))) in history["candles"].as_array().unwrap().iter().zip(minutes) {
        assert_eq!(
            (parse::<chrono::DateTime<chrono::Utc>>(&candle["start"]).timestamp(), &candle["swaps"]),
            (start, &json!(prices.len() - 1))
        );
        let (high, low) =
            (prices.iter().copied().fold(0.0, f64::max), prices.iter().copied().fold(f64::MAX, f64::min));
        for (field, wanted) in
            [("open", prices[0]), ("high", high), ("low", low), ("close", prices[prices.len() - 1])]
        {
            near(&candle[field], wanted, 1e-6);
        }
        near(&candle["volume_usd"], volume, 0.0051);
    }
    near(&history["change_percent"], (price - 1.0) * 100.0, 0.0051);
}

#[tokio::test]
async fn candles_and_trades_are_what_the_logs_say_on_each_venue_and_after_a_reorg() {
    let sandbox = PrivateSandbox::start_with(&["--port", "0"]).await;
    let (world, node) = (&sandbox.world, &sandbox.world.robinhood());
    let (customer, mut pools) = (world.customer().await, Vec::new());
    node.mine_only_for_transactions().await;
    for venue in [Venue::V2, V3, V4] {
        let token = world.new_token("MEME").await;
        world.open_pool(venue, token, "USDG", 3_000).await;
        let pool =
            customer.client.query("swap_quote", format!("1 USDG to {token}")).await["route"][0]["pool"]
                .take();
        pools.push((token, pool, venue));
    }
    for (token, ..) in &pools {
        customer.carry_out("token_buy", format!("buy {token} with 200 USDG")).await;
    }
    node.rpc("evm_increaseTime", json!([61])).await;
    for (token, ..) in &pools {
        customer.carry_out("token_sell", format!("sell 40 {token} for USDG")).await;
    }
    let fork = node.head().await;
    for (token, ..) in &pools {
        customer.carry_out("token_sell", format!("sell 120 {token} for USDG")).await;
    }
    for count in [3, 2] {
        for (token, pool, venue) in &pools {
            let swaps = logged(node, text(pool), *venue, *token < world.token("USDG")).await;
            assert_eq!(swaps.len(), count);
            assert_indexed(&customer.client, *token, customer.wallet, &swaps).await;
        }
        node.rpc("anvil_rollback", json!([node.head().await - fork])).await;
        node.mine(20).await;
    }
}
