//! NFT markets whose prices are not in ether, or not in the native coin.

use alloy::{primitives::U256, sol_types::SolValue};
use serde_json::{Value, json};

use super::sending::book_with;
use crate::harness::{nfts::*, *};

#[tokio::test]
async fn on_bnb_chain_an_item_is_listed_and_bought_in_bnb() {
    let world = World::shared();
    let (seller, buyer) = tokio::join!(world.customer(), world.customer());
    let (node, _) = tokio::join!(seller.on_bnb(), buyer.on_bnb());
    let code = world
        .robinhood()
        .code(parse(&world.manifest["chains"]["robinhood"]["collections"]["sandbox-cats"]))
        .await;
    let contract = node.place(&code).await;
    let set_up = ("Cakes".to_owned(), true, U256::from(9)).abi_encode_params();
    node.transact(&seller.key, Sending::call(contract, "setUp(string,bool,uint256)", &set_up)).await;
    node.mint(contract, &seller.key, U256::ONE).await;

    let at = |more| with(json!({ "chain": "bnb", "contract_address": contract }), more);
    let listed = seller.carry_out("nft_list", at(json!({ "token_ids": [1], "price_eth": "0.05 BNB" }))).await;
    assert_eq!(listed["orders"][0]["price"], json!({ "amount": "0.05", "currency": "BNB" }));
    let before = node.coins(seller.wallet).await;
    let bought = buyer.carry_out("nft_buy", at(json!({ "token_id": 1, "max_price_eth": "0.05" }))).await;
    assert!(text(&bought["summary"]).contains("for at most 0.05 BNB"), "{bought}");
    assert_eq!(
        (node.coins(seller.wallet).await - before, node.tokens(contract, buyer.wallet).await),
        (units("0.05", 18), U256::ONE)
    );
}

/// As on Polygon. Here the token is worth a dollar, as the stablecoin is.
#[tokio::test]
async fn where_a_token_is_the_markets_unit_listings_offers_sales_and_snipes_are_all_in_it() {
    let shared = World::shared();
    let (node, token) = (shared.robinhood(), shared.new_token("MEME").await);
    let books: Value = serde_json::from_str(include_str!("../../../domain/providers/chains.json")).unwrap();
    let (mut tokens, mut market) = (books[0]["tokens"].clone(), books[0]["nfts"].clone());
    let verified =
        countersign_store::tokens::verified(&shared.db, &"robinhood".parse().unwrap()).await.unwrap();
    let feed = json!({ "address": verified.iter().find(|row| row.symbol == "USDG").unwrap().feed, "max_age_seconds": 3600 });
    tokens
        .as_array_mut()
        .unwrap()
        .push(json!({ "address": token, "symbol": "XETH", "name": "Bridged", "decimals": 18, "feed": feed }));
    (market["currency"], market["seadrop"]) = (json!(token), Value::Null);
    let book = book_with(json!({ "tokens": tokens, "nfts": market }));
    let rig = Rig::start(&[
        ("CHAINS_FILE", book.path().to_str().unwrap()),
        ("INDEX_REQUESTS_PER_SECOND", "200"),
        ("NFT_READ_CACHE_MS", "0"),
    ])
    .await;
    let (buyer, seller) = (&rig.trader, rig.deployment.world.customer().await);
    node.mint_to(token, &seller.key, buyer.wallet, units("100", 18)).await;
    buyer
        .client
        .until_read("meta_network_capabilities", json!({}), |read| {
            read["indexes"][0]["nftPriceUnit"] == "XETH"
        })
        .await;
    let cats = Cats::new(&seller, &[(seller.wallet, 4)]).await;
    let (earned, coins) = (async || node.tokens(token, seller.wallet).await, node.coins(buyer.wallet).await);

    let listed = cats.list(&seller, &[1, 2], "10").await;
    assert_eq!(listed[0]["price"], json!({ "amount": "10", "currency": "XETH" }));
    let bought = buyer.client.act("nft_buy", cats.buying(1, "10")).await;
    let bought = if bought["status"] == "completed" { bought } else { carried_out(buyer, &bought).await };
    assert_eq!((cats.owner_of(1).await, earned().await), (buyer.wallet, units("10", 18)));
    assert_eq!(coins - node.coins(buyer.wallet).await, fee(&bought));
    let sales = cats.at(json!({ "event_types": ["sale"] }));
    let sold = buyer.client.until_read("nft_activity", sales, |read| read["events"][0].is_object()).await;
    assert_eq!(
        json!([sold["events"][0]["price_eth"], sold["events"][0]["price"]["currency"]]),
        json!(["10", "XETH"])
    );

    let offered = buyer.client.act("nft_offer", cats.slug(json!({ "token_id": 3, "price_eth": "9" }))).await;
    let offered = if offered["status"] == "completed" { offered } else { carried_out(buyer, &offered).await };
    let accepting = with(naming(&offered["orders"][0]), cats.at(json!({ "token_id": 3 })));
    seller.carry_out("nft_accept_offer", accepting).await;
    assert_eq!((cats.owner_of(3).await, earned().await), (buyer.wallet, units("19", 18)));

    let snipe = cats
        .slug(json!({ "operation": "create", "trigger": "on_listing", "max_rank": 100, "budget_eth": "10" }));
    let armed = buyer.client.run("nft_snipe_manage", snipe).await;
    assert!(armed.to_string().contains("at most 10 XETH each"), "{armed}");
    eventually("the snipe", async || (cats.owner_of(2).await == buyer.wallet).then_some(())).await;
    assert_eq!(earned().await, units("29", 18));
    assert_eq!(
        buyer.client.ask_in_vain("nft_mint", cats.slug(json!({ "quantity": 1 }))).await["error"],
        "unsupported"
    );
}

async fn carried_out(trader: &Trader, action: &Value) -> Value {
    trader.countersign(action).await.ok();
    trader.client.until(action, "completed").await
}
