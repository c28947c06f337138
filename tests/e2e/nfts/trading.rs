//! Each action, by link and unattended. Who holds what is asked of the chain.

use alloy::{
    primitives::{Address, U256},
    sol_types::SolValue,
};
use serde_json::{Value, json};

use crate::harness::{nfts::*, *};

fn items<'a>(action: &'a Value, direction: &str) -> Vec<&'a str> {
    let effects = action["effects"].as_array().unwrap().iter();
    effects
        .filter(|effect| effect["direction"] == direction)
        .filter_map(|effect| effect["token_id"].as_str())
        .collect()
}

/// `act` carries one action out for the customer, whose counterparty always signs by link.
async fn trade(customer: &Customer, friend: Address, act: impl AsyncFn(&'static str, Value) -> Value) {
    let (world, node, other) = (&customer.world, customer.world.robinhood(), customer.world.customer().await);
    let (cats, weth) = (Cats::new(&other, &[(other.wallet, 6)]).await, world.token("WETH"));
    let stage = (
        venue().seadrop.unwrap().0,
        new_address(),
        units("0.001", 18),
        U256::ONE,
        U256::from(u32::MAX),
        U256::from(8),
    );
    cats.call("openDrop(address,address,uint80,uint48,uint48,uint16)", &stage.abi_encode()).await;
    let theirs = cats.list(&other, &[1, 2, 3, 4, 5], "0.01").await;

    let before = node.coins(customer.wallet).await;
    let minted = act("nft_mint", cats.slug(json!({ "quantity": 4, "max_total_eth": "0.004" }))).await;
    assert_eq!((items(&minted, "in"), cats.held_by(customer.wallet).await), (vec!["7", "8", "9", "10"], 4));
    assert_eq!(before - node.coins(customer.wallet).await, units("0.004", 18) + fee(&minted));

    let listed = act("nft_list", cats.listing(&[9, 7, 8], "0.012")).await;
    assert_eq!((column(&listed["orders"], "status"), &listed["effects"]), (vec!["open"; 3], &json!([])));
    let before = node.coins(customer.wallet).await;
    other.carry_out("nft_buy", cats.buying(9, "0.02")).await;
    assert_eq!(
        (cats.owner_of(9).await, node.coins(customer.wallet).await - before),
        (other.wallet, units("0.012", 18))
    );

    let cancelled = act("nft_cancel_order", naming(&listed["orders"][0])).await;
    assert!(text(&cancelled["summary"]).ends_with("completed; the order is cancelled."), "{cancelled}");
    assert_eq!(
        column(&customer.client.status(&listed).await["orders"], "status"),
        ["cancelled", "open", "filled"]
    );
    assert_eq!(other.client.ask_in_vain("nft_buy", cats.buying(7, "1")).await["error"], "not_found");

    other.carry_out("nft_cancel_order", naming(&theirs[1])).await;
    let before = node.coins(customer.wallet).await;
    let swept =
        act("nft_sweep", cats.slug(json!({ "max_items": 2, "max_price_per_item_eth": "0.01" }))).await;
    assert_eq!(
        (items(&swept, "in").len(), cats.owner_of(2).await, cats.held_by(customer.wallet).await),
        (2, other.wallet, 5)
    );
    assert_eq!(before - node.coins(customer.wallet).await, units("0.02", 18) + fee(&swept));

    let left = customer
        .client
        .until_read("nft_orderbook", cats.at(json!({})), |book| {
            column(&book["listings"], "token_id").len() == 3
        })
        .await;
    let (id, usdg) = (parse(&left["listings"][0]["token_id"]), world.token("USDG"));
    let (coins, dollars) = (node.coins(customer.wallet).await, node.tokens(usdg, customer.wallet).await);
    let bought = act("nft_buy", with(cats.buying(id, "0.01"), json!({ "payment_token": "usdg" }))).await;
    assert_eq!(
        (cats.owner_of(id).await, coins - node.coins(customer.wallet).await),
        (customer.wallet, fee(&bought))
    );
    assert_eq!(dollars - node.tokens(usdg, customer.wallet).await, moved(&bought, "out"));

    let offers = [
        act("nft_offer", cats.slug(json!({ "token_id": 6, "price_eth": "0.009" }))).await,
        act("nft_offer", cats.slug(json!({ "price_eth": "0.008" }))).await,
    ];
    assert_eq!(
        node.allowance(weth, customer.wallet, venue().conduit.0).await,
        units("0.017", 18),
        "just enough for both"
    );
    for (offer, id) in offers.iter().zip([6, 9]) {
        other
            .carry_out(
                "nft_accept_offer",
                with(naming(&offer["orders"][0]), cats.at(json!({ "token_id": id }))),
            )
            .await;
        assert_eq!(cats.owner_of(id).await, customer.wallet);
    }
    assert_eq!(
        [node.tokens(weth, customer.wallet).await, node.tokens(weth, other.wallet).await],
        [U256::ZERO, units("0.017", 18)]
    );

    let offer = other.carry_out("nft_offer", cats.slug(json!({ "price_eth": "0.011" }))).await;
    let sold =
        act("nft_accept_offer", with(naming(&offer["orders"][0]), cats.at(json!({ "token_id": "#10" }))))
            .await;
    assert_eq!((items(&sold, "out"), cats.owner_of(10).await), (vec!["10"], other.wallet));
    assert_eq!([moved(&sold, "in"), node.tokens(weth, customer.wallet).await], [units("0.011", 18); 2]);

    let sent = act("nft_transfer", cats.at(json!({ "token_ids": [7, 8], "recipient": friend }))).await;
    assert_eq!((items(&sent, "out"), cats.held_by(friend).await), (vec!["7", "8"], 2));
    // An item that somebody else's transaction brought is known only once the index has it.
    let held = cats.held_by(customer.wallet).await;
    let has_all = |read: &Value| column(&read["items"], "token_id").len() as u64 == held;
    let portfolio = customer.client.until_read("nft_portfolio", json!({}), has_all).await;
    assert_eq!(
        column(&portfolio["orders"], "status"),
        ["unbacked"],
        "the listing of an item that was sent away"
    );

    let is_listed = |read: &Value| column(&read["approvals"], "amount").contains(&"all");
    customer.client.until_read("token_approvals", json!({}), is_listed).await;
    act("approval_revoke", json!({ "token": cats.contract, "spender": venue().conduit })).await;
    let approval = (customer.wallet, venue().conduit.0).abi_encode();
    assert_eq!(node.read(cats.contract, "isApprovedForAll(address,address)", &approval).await, U256::ZERO);
    assert!(!is_listed(&customer.client.read("token_approvals", json!({})).await));
}

#[tokio::test]
async fn every_action_by_link() {
    let customer = World::shared().customer().await;
    trade(&customer, new_address(), async |tool, arguments| {
        let action = customer.client.act(tool, arguments).await;
        assert_eq!(action["status"], "awaiting_wallet", "{action}");
        customer.complete(&action).await
    })
    .await;
}

#[tokio::test]
async fn every_action_unattended() {
    let trader = World::shared().trader().await;
    trade(&trader, trader.savings, async |tool, arguments| {
        let action = trader.client.act(tool, arguments).await;
        assert_eq!(
            (&action["status"], &action["expires_at"]),
            (&json!("completed"), &Value::Null),
            "{action}"
        );
        action
    })
    .await;
}

#[tokio::test]
async fn one_countersignature_carries_every_step() {
    let world = World::shared();
    let (trader, other, stranger) = (world.trader().await, world.customer().await, new_address());
    let cats = Cats::new(&other, &[(other.wallet, 1), (trader.wallet, 3)]).await;
    cats.list(&other, &[1], "0.01").await;
    trader.adjust(json!({ "confirm_every_action": true })).await;
    let mut done = Vec::new();
    for (tool, arguments) in [
        ("nft_buy", with(cats.buying(1, "0.01"), json!({ "payment_token": "USDG" }))),
        ("nft_transfer", cats.at(json!({ "token_ids": [1, 2], "recipient": stranger }))),
        ("nft_list", cats.listing(&[3], "0.02")),
        ("nft_offer", cats.slug(json!({ "price_eth": "0.01" }))),
    ] {
        let action = trader.client.act(tool, arguments).await;
        trader.countersign(&action).await.ok();
        done.push(trader.client.until(&action, "completed").await["transactions"].as_array().unwrap().len());
    }
    assert_eq!((done, cats.held_by(stranger).await, trader.used().await), (vec![3, 2, 2, 3], 2, U256::ZERO));
    other.carry_out("nft_buy", cats.buying(3, "0.02")).await;
    let approval = (trader.wallet, venue().conduit.0).abi_encode();
    assert_eq!(
        cats.node.read(cats.contract, "isApprovedForAll(address,address)", &approval).await,
        U256::ZERO,
        "one item was approved alone"
    );
}

#[tokio::test]
async fn a_sweep_whose_order_is_cancelled_under_it_pays_for_what_it_gets_and_says_so() {
    let rig = Rig::start(&[]).await;
    let (trader, seller, buyer) =
        (&rig.trader, rig.deployment.world.customer().await, rig.deployment.world.customer().await);
    let cats = Cats::new(&seller, &[(seller.wallet, 6)]).await;
    let sweep = cats.slug(json!({ "max_items": 3, "max_price_per_item_eth": "0.01" }));
    let check = async |customer: &Customer, before: U256, action: &Value| {
        let done = customer.client.until(action, "completed").await;
        assert_eq!(
            (items(&done, "in").len(), cats.held_by(customer.wallet).await, moved(&done, "out")),
            (2, 2, units("0.02", 18))
        );
        assert_eq!(before - rig.node.coins(customer.wallet).await, units("0.02", 18) + fee(&done));
    };

    let (orders, before) = (cats.list(&seller, &[1, 2, 3], "0.01").await, rig.node.coins(buyer.wallet).await);
    let action = buyer.client.act("nft_sweep", sweep.clone()).await;
    let payload = buyer.owner.open(&action).await.claim().await.ok();
    assert_eq!(parse::<U256>(&payload["value"]), units("0.03", 18));
    seller.carry_out("nft_cancel_order", naming(&orders[1])).await;
    rig.node.transact(&buyer.key, Sending::payload(&payload)).await;
    check(&buyer, before, &action).await;

    let (orders, before) =
        (cats.list(&seller, &[4, 5, 6], "0.01").await, rig.node.coins(trader.wallet).await);
    rig.proxy.on(SEND, Fault::Drop);
    let (client, arguments) = (trader.client.clone(), sweep.clone());
    let asking = tokio::spawn(async move { client.ask("nft_sweep", arguments).await });
    rig.proxy.until_fired(1, SEND, &Fault::Drop).await;
    seller.carry_out("nft_cancel_order", naming(&orders[0])).await;
    rig.proxy.behave();
    let action = asking.await.unwrap();
    check(trader, before, &action).await;
    trader.client.until_final(&action).await;
    assert!((units("60", 6)..units("70", 6)).contains(&trader.used().await), "two items and the fee");
}

#[tokio::test]
async fn editions_are_traded_a_unit_at_a_time() {
    let world = World::shared();
    let (seller, buyer, node, friend) =
        (world.customer().await, world.customer().await, world.robinhood(), new_address());
    let contract = node.place(&node.code(countersign_sandbox::editions_template()).await).await;
    let minting =
        (seller.wallet, vec![U256::from(1), U256::from(2)], vec![U256::from(5); 2]).abi_encode_params();
    node.transact(&seller.key, Sending::call(contract, "mint(address,uint256[],uint256[])", &minting)).await;
    let at = |more| with(json!({ "contract_address": contract }), more);

    seller.carry_out("nft_list", at(json!({ "token_ids": [1], "price_eth": "0.01" }))).await;
    buyer.carry_out("nft_buy", at(json!({ "token_id": 1, "max_price_eth": "0.01" }))).await;
    let offer =
        buyer.carry_out("nft_offer", json!({ "collection_slug": contract, "price_eth": "0.01" })).await;
    seller
        .carry_out("nft_accept_offer", with(naming(&offer["orders"][0]), at(json!({ "token_id": 2 }))))
        .await;
    buyer.carry_out("nft_transfer", at(json!({ "token_ids": [2], "recipient": friend }))).await;
    for (holder, id, amount) in
        [(seller.wallet, 1, 4), (seller.wallet, 2, 4), (buyer.wallet, 1, 1), (friend, 2, 1)]
    {
        assert_eq!(
            node.read(contract, "balanceOf(address,uint256)", &(holder, U256::from(id)).abi_encode()).await,
            U256::from(amount)
        );
    }
    let holders =
        buyer.client.until_read("nft_holders", at(json!({})), |read| read["holder_count"] == 3).await;
    assert_eq!(column(&holders["holders"], "items"), ["8", "1", "1"]);
    let traits = buyer.client.until_read("nft_traits", at(json!({})), |read| read["ranked_items"] == 2).await;
    assert_eq!(column(&traits["traits"], "value")[0], format!("{:064x}", 1));
}

#[tokio::test]
async fn fifty_items_are_listed_with_one_signature_and_swept_in_one_transaction() {
    let world = World::shared();
    let (seller, buyer) = (world.customer().await, world.customer().await);
    let cats = Cats::new(&seller, &[(seller.wallet, 50)]).await;
    assert_eq!(cats.list(&seller, &(1..=50).collect::<Vec<_>>(), "0.001").await.len(), 50);
    let swept = buyer
        .carry_out("nft_sweep", cats.slug(json!({ "max_items": 50, "max_price_per_item_eth": "0.001" })))
        .await;
    assert_eq!((items(&swept, "in").len(), cats.held_by(buyer.wallet).await), (50, 50));
    assert!(text(&swept["summary"]).contains("received 50 items of \"Test Cats\""), "{}", swept["summary"]);
}
