//! What runs with no link, judged by the customer's balances.

use alloy::primitives::{Address, U256};
use countersign_providers::chain::contracts;
use serde_json::json;

use crate::{
    harness::{
        grants::Kind,
        nfts::Cats,
        tokens::{V3, Venue},
        *,
    },
    orders::{order::*, pool::Pool},
};

/// Neither the spender nor a router has any of those tokens, and no router has any coin.
async fn assert_nothing_is_kept(trader: &Trader, tokens: &[Address]) {
    let (node, info) = (trader.world.robinhood(), &contracts::built_in()[0]);
    let router = info.v4.as_ref().unwrap().router.0;
    for token in tokens.iter().chain(&[trader.world.token("USDG"), trader.world.token("WETH")]) {
        assert_eq!(
            [node.tokens(*token, trader.spender.unwrap()).await, node.tokens(*token, router).await],
            [U256::ZERO; 2]
        );
    }
    assert_eq!(node.coins(router).await, U256::ZERO);
}

async fn on_the_rough_network(kind: Kind) {
    let rig = Rig::with_own_chain(&[("INDEX_REQUESTS_PER_SECOND", "50")]).await;
    let (world, node) = (&rig.deployment.world, &rig.node);
    let (pool, seller) = tokio::join!(Pool::open(world), world.customer());
    let cats = Cats::new(&seller, &[(seller.wallet, 3)]).await;
    cats.sold_earlier(world, "0.01").await;
    cats.list(&seller, &[1], "0.01").await;
    cats.list(&seller, &[2], "30 USDG").await;
    let (token, usdg) = (pool.token.to_string(), world.token("USDG"));
    let trader = world.permitted(kind, &[("USDG", "300"), (&token, "90")]).await;
    // An allowance cannot cover the coin.
    if kind == Kind::Periodic {
        trader.grant(kind, "ETH", "0.05").await;
    }
    let (coins, own_nonce) = (
        node.coins(trader.wallet).await,
        node.rpc("eth_getTransactionCount", json!([trader.wallet, "latest"])).await,
    );
    rig.roughen().await;

    trader.unattended("token_transfer", "send 5 USDG to savings").await;
    assert_eq!((trader.saved().await, dollars_of(&trader).await), (units("5", 6), units("995", 6)));

    let bought = trader.unattended("token_buy", format!("buy {token} with 80 USDG")).await;
    let held = pool.held_by(&trader).await;
    assert_eq!((held, dollars_of(&trader).await), (moved(&bought, "in"), units("915", 6)));

    let sold = trader.unattended("token_sell", format!("sell 20 {token} for USDG")).await;
    assert_eq!(
        (held - pool.held_by(&trader).await, dollars_of(&trader).await),
        (units("20", 18), units("915", 6) + moved(&sold, "in"))
    );

    let (held, dollars) = (pool.held_by(&trader).await, dollars_of(&trader).await);
    let exact = trader
        .unattended("token_swap", json!({ "from_token": "USDG", "to_token": token, "receive_amount": "10" }))
        .await;
    let paid = dollars - dollars_of(&trader).await;
    assert_eq!((pool.held_by(&trader).await - held, paid), (units("10", 18), moved(&exact, "out")));
    assert!(paid < units("10.1", 6), "the change of {paid} did not come back");

    let dollars = dollars_of(&trader).await;
    trader.unattended("nft_buy", cats.buying(2, "0.0101")).await;
    assert_eq!(
        (cats.owner_of(2).await, dollars - dollars_of(&trader).await),
        (trader.wallet, units("30", 6))
    );

    let mut spent = U256::ZERO;
    if kind == Kind::Periodic {
        spent = moved(&trader.unattended("nft_buy", cats.buying(1, "0.01")).await, "out");
        assert_eq!((cats.owner_of(1).await, spent), (trader.wallet, units("0.01", 18)));
    }

    let (stop, held, dollars) = (
        pool.order(&trader, stop_loss("30", "0.9")).await,
        pool.held_by(&trader).await,
        dollars_of(&trader).await,
    );
    assert_eq!(stop.made["fires_unattended"], true, "{}", stop.made);
    pool.move_to("0.89").await;
    let stopped = stop.only_trade().await;
    assert_eq!(
        (held - pool.held_by(&trader).await, dollars_of(&trader).await - dollars),
        (units("30", 18), moved(&stopped, "in"))
    );

    // The wallet itself has sent nothing, and paid no fee.
    assert_eq!(node.rpc("eth_getTransactionCount", json!([trader.wallet, "latest"])).await, own_nonce);
    assert_eq!(coins - node.coins(trader.wallet).await, spent);
    assert_eq!(node.allowance(usdg, trader.wallet, contracts::PERMIT2.0).await, U256::ZERO);
    assert_nothing_is_kept(&trader, &[pool.token]).await;
}

#[tokio::test]
async fn under_periodic_grants_every_kind_of_trade_runs_on_the_rough_network() {
    on_the_rough_network(Kind::Periodic).await;
}

#[tokio::test]
async fn under_allowances_every_kind_of_trade_runs_on_the_rough_network() {
    on_the_rough_network(Kind::Allowance).await;
}

#[tokio::test]
async fn each_venue_swaps_either_way_with_either_side_exact_and_the_books_add_up() {
    let world = World::shared();
    let mut trader =
        world.permitted(Kind::Periodic, &[("USDG", "500"), ("ETH", "0.2"), ("WETH", "0.1")]).await;
    let mut tokens = Vec::new();
    for (venue, other) in [(Venue::V2, "WETH"), (V3, "WETH"), (tokens::V4, "ETH"), (tokens::V4, "USDG")] {
        let token = world.new_token("MEME").await;
        world.open_pool(venue, token, other, 100_000).await;
        trader.grant(Kind::Periodic, &token.to_string(), "100").await;
        tokens.push((token, if other == "USDG" { ("USDG", "1") } else { ("ETH", "0.0003") }));
    }
    trader.open_books().await;
    for (token, (money, little)) in &tokens {
        let swap = |from: &str, to: &str, field: &str, amount: &str| json!({ "from_token": from, "to_token": to, field: amount });
        let (name, held) =
            (token.to_string(), async || world.robinhood().tokens(*token, trader.wallet).await);
        trader.unattended("token_swap", swap(money, &name, "receive_amount", "5")).await;
        // A V2 pair pays out what the rounded-up input buys.
        let first = held().await;
        assert!((units("5", 18)..units("5.000001", 18)).contains(&first), "{first}");
        let bought = trader.unattended("token_swap", swap(money, &name, "amount", little)).await;
        trader.unattended("token_swap", swap(&name, money, "amount", "2")).await;
        let sold = trader.unattended("token_swap", swap(&name, money, "receive_amount", little)).await;
        assert_eq!(held().await, first - units("2", 18) + moved(&bought, "in") - moved(&sold, "out"));
    }
    trader.unattended("token_swap", "swap 0.01 ETH for WETH").await;
    trader.unattended("token_swap", "swap 0.004 WETH for ETH").await;
    trader.unattended("token_transfer", "send 0.002 ETH to savings").await;
    assert_eq!(world.robinhood().tokens(world.token("WETH"), trader.wallet).await, units("0.006", 18));
    assert_eq!(world.robinhood().coins(trader.savings).await, units("0.002", 18));
    for (token, _) in tokens {
        assert_eq!(world.robinhood().tokens(token, trader.spender.unwrap()).await, U256::ZERO);
    }
    trader.check_books().await;
}

#[tokio::test]
async fn a_sweep_and_a_bridge_deliver_to_the_wallet() {
    let world = World::shared();
    let (trader, seller) =
        tokio::join!(world.permitted(Kind::Periodic, &[("ETH", "0.05"), ("USDG", "50")]), world.customer());
    let cats = Cats::new(&seller, &[(seller.wallet, 4)]).await;
    cats.sold_earlier(&world, "0.005").await;
    cats.list(&seller, &[1, 2, 3], "0.005").await;
    trader
        .unattended("nft_sweep", cats.slug(json!({ "max_items": 2, "max_price_per_item_eth": "0.005" })))
        .await;
    assert_eq!(cats.held_by(trader.wallet).await, 2);

    let bridge = trader.client.ask("token_bridge", "bridge 20 USDG from robinhood to bnb").await;
    let bridged = trader.client.until(&bridge, "completed").await;
    assert_eq!(world.node("bnb").tokens(world.token("USDT"), trader.wallet).await, moved(&bridged, "in"));
    assert_eq!((dollars_of(&trader).await, &bridged["signing_url"]), (units("980", 6), &json!(null)));
}

#[tokio::test]
async fn what_no_grant_covers_goes_to_a_link_with_the_reason_and_the_wallet_sends_it() {
    let world = World::shared();
    let trader = world.permitted(Kind::Periodic, &[("USDG", "30")]).await;
    trader.unattended("token_transfer", "send 20 USDG to savings").await;
    let over = trader
        .left_to_owner(
            "token_transfer",
            "send 11 USDG to savings",
            "It needs 11 USDG, and the grant has 10 USDG left.",
        )
        .await;
    assert_eq!(codes(&over["reasons"]), ["not_granted"]);
    trader.left_to_owner("token_buy", "buy $5 of MEME", "no grant for ETH").await;
    trader.left_to_owner("token_burn", "burn 1 USDG", "this kind of action").await;

    // Policy comes first, and its reason outlasts a new quote.
    let stranger = trader
        .left_to_owner(
            "token_transfer",
            format!("send 1 USDG to {}", new_address()),
            "not a trusted recipient",
        )
        .await;
    let requoted = trader.owner.open(&stranger).await.post("quote", json!({})).await.ok();
    assert_eq!(
        (codes(&requoted["action"]["reasons"]), &requoted["embedded"]),
        (vec!["untrusted_recipient"], &json!(false))
    );

    trader.complete(&over).await;
    assert_eq!(trader.saved().await, units("31", 6));
    let limits = trader.client.read("spend_limits", json!({})).await;
    let grant = &limits["grants"][0];
    assert_eq!(
        json!([limits["unattended"], grant["cap"], grant["left"], grant["period_seconds"]]),
        json!([true, "30", "10", 86_400])
    );
    assert_eq!(trader.client.read("get_connected_account", json!({})).await["grants"], limits["grants"]);
    trader.check_books().await;
}

#[tokio::test]
async fn the_sandboxs_permitted_customer_trades_under_the_grants_that_it_describes() {
    let world = World::shared();
    let (described, node) = (&world.manifest["customers"]["permitted"][0], world.robinhood());
    let client = Client::new(&world.server, text(&described["api_key"]));
    let symbols = Vec::from_iter(described["permission_contexts"].as_object().unwrap().keys());
    assert_eq!(
        (symbols.len(), &described["delegation_manager"]),
        (2, &json!(countersign_providers::delegation::MANAGER))
    );
    for sentence in ["send 7 USDG to savings", "send 0.01 ETH to savings"] {
        assert_eq!(client.act("token_transfer", sentence).await["status"], "completed");
    }
    let savings = parse(&described["address_book"]["savings"]);
    assert_eq!(
        (node.tokens(world.token("USDG"), savings).await, node.coins(savings).await),
        (units("7", 6), units("0.01", 18))
    );
    assert_eq!(node.coins(parse(&described["wallet"])).await, units("9.99", 18));
}
