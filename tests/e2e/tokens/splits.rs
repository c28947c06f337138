//! Trades through several pools at once, through three in a row, and on a chain with two venues of a version.

use alloy::primitives::{Address, U256};
use countersign_providers::chain::contracts;
use countersign_sandbox::open_pool_in;
use serde_json::json;

use super::routing::{swap, venues};
use crate::harness::{grants::Kind, tokens::*, *};

/// A token at a dollar, with a pool of $3,000 a side for each entry.
async fn thinly_pooled(world: &World, like: &str, pools: &[(Venue, &str)]) -> Address {
    let token = world.new_token(like).await;
    for (venue, other) in pools {
        world.open_pool(*venue, token, other, 3_000).await;
    }
    token
}

async fn assert_routers_are_empty(node: &Node, token: Address) {
    for router in contracts::built_in()[0].spenders() {
        assert_eq!(node.tokens(token, router.0).await, U256::ZERO);
    }
}

/// One of those pools alone would give 4.8% less than the price.
async fn is_split_every_way(pools: &[(Venue, &str)]) {
    let world = World::shared();
    let (customer, node, token) =
        (world.customer().await, world.robinhood(), thinly_pooled(&world, "MEME", pools).await);
    customer.carry_out("token_swap", "wrap 1 ETH").await;
    for (symbol, money) in [("ETH", Address::ZERO), ("WETH", world.token("WETH"))] {
        let buy = format!("swap $150 of {symbol} for {token}");
        let quote = customer.client.query("swap_quote", &*buy).await;
        let bought = moved(&swap(&customer, &node, buy, [money, token]).await, "in");
        let promised: U256 = parse(&quote["receive"]["raw_amount"]);
        assert!(
            bought > units("145.5", 18) && bought.abs_diff(promised) < promised / U256::from(1_000),
            "{bought} for {quote}"
        );
        let sale = format!("swap all my {token} for {symbol}");
        assert!(venues(&customer.client, &*sale).await.len() >= pools.len());
        swap(&customer, &node, sale, [token, money]).await;
    }
    assert_routers_are_empty(&node, token).await;
}

#[tokio::test]
async fn a_trade_is_split_over_every_version_and_both_forms_of_the_coin() {
    is_split_every_way(&[(V4, "ETH"), (Venue::V2, "WETH"), (V4, "WETH"), (V3, "USDG")]).await;
}

#[tokio::test]
async fn a_trade_is_split_within_v3_by_its_own_router() {
    is_split_every_way(&[(V3, "WETH"), (Venue::V3 { fee: 500 }, "WETH")]).await;
}

#[tokio::test]
async fn a_spender_splits_what_it_pulls() {
    let world = World::shared();
    let trader = world.permitted(Kind::Periodic, &[("ETH", "0.05"), ("WETH", "0.05")]).await;
    trader.unattended("token_swap", "wrap 0.02 ETH").await;
    let node = world.robinhood();
    for symbol in ["ETH", "WETH"] {
        let token = thinly_pooled(&world, "MEME", &[(V4, "ETH"), (Venue::V2, "WETH"), (V3, "WETH")]).await;
        let (before, buy) =
            (node.tokens(token, trader.wallet).await, format!("swap 0.02 {symbol} for {token}"));
        assert!(venues(&trader.client, &*buy).await.len() > 1);
        let bought = trader.unattended("token_swap", buy).await;
        assert_eq!(node.tokens(token, trader.wallet).await - before, moved(&bought, "in"));
        assert_routers_are_empty(&node, token).await;
    }
    assert_eq!(node.tokens(world.token("WETH"), trader.wallet).await, U256::ZERO);
}

#[tokio::test]
async fn a_small_trade_and_a_token_with_a_fee_keep_to_one_pool() {
    let world = World::shared();
    let (client, pools) = (world.customer().await.client, [(Venue::V2, "WETH"), (Venue::V2, "USDG")]);
    let (plain, taxed) = (thinly_pooled(&world, "MEME", &pools).await, world.token("TAX"));
    let shares = async |query: String| {
        let quote = client.query("swap_quote", query).await;
        Vec::from_iter(
            quote["route"].as_array().unwrap().iter().map(|leg| leg["share_bps"].as_u64().unwrap()),
        )
    };
    assert_eq!(shares(format!("$1 of ETH for {plain}")).await, [10_000]);
    assert!(
        matches!(shares(format!("$150 of ETH for {plain}")).await[..], [one, other, same] if one + other.max(same) == 10_000 || one + same == 10_000)
    );

    let node = world.robinhood();
    let copy = node.place(&node.code(taxed).await).await;
    for slot in 0..8 {
        let value = node.rpc("eth_getStorageAt", json!([taxed, U256::from(slot), "latest"])).await;
        node.rpc("anvil_setStorageAt", json!([copy, U256::from(slot), value])).await;
    }
    for (venue, other) in pools {
        world.open_pool(venue, copy, other, 3_000).await;
    }
    let quote = client.query("swap_quote", format!("$150 of ETH for {copy}")).await;
    assert_eq!(json!([quote["token_fee_bps"], quote["route"][0]["share_bps"]]), json!([500, 10_000]));
}

#[tokio::test]
async fn a_token_of_the_coins_pool_is_traded_for_one_of_the_stablecoins() {
    let world = World::shared();
    let (customer, node, [meme, stock]) =
        (world.customer().await, world.robinhood(), ["MEME", "AAPL"].map(|label| world.token(label)));
    node.mint(meme, &customer.key, units("2000", 18)).await;
    assert_eq!(venues(&customer.client, "1000 MEME to AAPL").await.len(), 3);
    swap(&customer, &node, "swap 1000 MEME for AAPL".to_owned(), [meme, stock]).await;
    swap(&customer, &node, "swap AAPL for exactly 500 MEME".to_owned(), [stock, meme]).await;
}

#[tokio::test]
async fn on_bnb_chain_the_better_of_pancakeswap_and_uniswap_wins() {
    let world = World::shared();
    let customer = world.customer().await;
    let node = customer.on_bnb().await;
    let token = node.place(&node.code(world.token("CAKE")).await).await;
    let (mut book, buy) = (contracts::built_in().remove(1), format!("swap 1 BNB for {token}"));
    for (venue, coins, best) in [
        (Venue::V2, "50", "PancakeSwap V2"),
        (Venue::V2, "100", "Uniswap V2"),
        (Venue::V3 { fee: 500 }, "9000", "PancakeSwap V3"),
        (Venue::V3 { fee: 500 }, "90000", "Uniswap V3"),
    ] {
        let sides = [(token, units(coins, 18) * U256::from(600)), (world.token("WBNB"), units(coins, 18))];
        open_pool_in(&node.url, &book, venue, sides).await.unwrap();
        book.v2.reverse();
        book.v3.reverse();
        assert_eq!(venues(&customer.client, &*buy).await, [best]);
        swap(&customer, &node, format!("swap 0.01 BNB for {token}"), [Address::ZERO, token]).await;
    }
}
