//! The account's history: what it lists, what its search finds, and whether its file adds up to what the chain shows.

use std::collections::{BTreeMap, HashMap};

use alloy::primitives::{Address, I256, U256};
use countersign_providers::nfts::seaport;
use countersign_rules::{nft::Order, scope::Scopes};
use countersign_store::{oauth::credentials, secret::Secret};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{nfts::*, *};

async fn titles(owner: &Owner, filters: &str) -> Vec<String> {
    let history = owner.get(&format!("account/history?{filters}")).await.ok();
    history["entries"].as_array().unwrap().iter().map(|entry| text(&entry["title"]).to_owned()).collect()
}

async fn exported(owner: &Owner, filters: &str) -> Vec<HashMap<String, String>> {
    let file = owner
        .request(Method::GET, &format!("account/history.csv?{filters}"))
        .send()
        .await
        .unwrap()
        .bytes()
        .await
        .unwrap();
    csv::Reader::from_reader(&file[..]).into_deserialize().map(Result::unwrap).collect()
}

#[tokio::test]
async fn history_its_file_and_the_spending_chart_agree_with_the_chain() {
    let world = World::shared();
    let (trader, node, key) = (world.trader().await, world.robinhood(), Secret::generate("cs_key_"));
    credentials::add_api_key(&world.db, &key, trader.id, "=1+1,\";@A1", Scopes::all()).await.unwrap();
    let bought = Client::new(&world.server, key.expose()).act("token_buy", "buy $30 of MEME").await;
    let signed = trader.client.act("token_transfer", "send 400 USDG to savings").await;
    trader.countersign(&signed).await.ok();
    trader.client.until(&signed, "completed").await;
    trader.client.act("token_transfer", "send 300 USDG to savings").await;

    let owner = &trader.owner;
    assert_eq!(titles(owner, "").await.len(), 3);
    assert_eq!(titles(owner, "status=completed&words=uSdG").await, titles(owner, "words=400").await);
    for nothing in [
        "chain=bnb",
        "words=%25",
        "words=%00zz",
        "until=2020-01-01T00:00:00Z",
        "from=2999-01-01T00:00:00%2B02:00",
    ] {
        assert_eq!(titles(owner, nothing).await, [""; 0], "{nothing}");
    }
    assert_eq!(owner.get("account/history?status=done").await.error(), (400, "invalid_input"));
    let timeline = owner.get(&format!("account/history/{}", text(&bought["action_id"]))).await.ok();
    let moments: Vec<_> = timeline
        .as_array()
        .unwrap()
        .iter()
        .map(|moment| (text(&moment["event"]), text(&moment["by"])))
        .collect();
    assert_eq!(moments[..3], [("queued", "client"), ("submitted", "server"), ("included", "server")]);

    let rows = exported(owner, "").await;
    let sum = |symbol: &str, column: &str, decimals| -> U256 {
        let of_it = rows
            .iter()
            .filter(|row| (column == "network_fee" || row["symbol"] == symbol) && !row[column].is_empty());
        of_it.map(|row| units(&row[column], decimals)).sum()
    };
    assert_eq!(
        sum("ETH", "amount", 18) + sum("ETH", "network_fee", 18),
        units("10", 18) - node.coins(trader.wallet).await
    );
    assert_eq!(sum("MEME", "amount", 18), node.tokens(world.token("MEME"), trader.wallet).await);
    assert_eq!((sum("USDG", "amount", 6), rows.len()), (trader.saved().await, 4));
    assert_eq!(rows[3]["asked_by"], "'=1+1,\";'@A1");
    assert_eq!(exported(owner, "status=awaiting_wallet").await.len(), 1);

    let days = owner.get("account/spending").await.ok();
    let dollars = |kind: &str| {
        days.as_array().unwrap().iter().map(|day| units(text(&day[kind]), 6)).sum::<U256>() / units("1", 6)
    };
    assert_eq!([dollars("unattended_usd"), dollars("signed_usd")], [30, 400].map(U256::from));
    let portfolio = owner.get("account/portfolio").await.ok();
    let held = entry(&portfolio["holdings"], "wallet", trader.wallet).unwrap();
    assert_eq!(entry(&held["balances"], "token", world.token("USDG")).unwrap()["amount"], "600");
}

#[tokio::test]
async fn a_long_history_is_paged_and_exported_whole() {
    let customer = World::shared().customer().await;
    let first = customer.client.act("token_buy", "buy $1 of MEME").await;
    let copies = "with made as (
            insert into runs (id, request_id, customer_id, connection_id, tool, fingerprint, input, status)
            select gen_random_uuid(), r.request_id, r.customer_id, connection_id, tool, '', input, 'completed'
            from runs r join actions a on a.run_id = r.id, generate_series(1, 1000) where a.id = $1 returning id
        ) insert into actions (id, run_id, customer_id, chain, wallet, sender, custody, origin, asked_in_dry_run, state, title)
        select made.id, made.id, customer_id, chain, wallet, sender, custody, origin, true, 'dry_run', made.id::text from made, actions a where a.id = $1";
    customer.world.age(&first, copies).await;
    let (mut listed, mut cursor) = (Vec::new(), Some(String::new()));
    while let Some(query) = cursor {
        let page = customer.owner.get(&format!("account/history?{query}")).await.ok();
        listed.extend(
            page["entries"]
                .as_array()
                .unwrap()
                .iter()
                .map(|entry| text(&entry["action"]["action_id"]).to_owned()),
        );
        cursor = page["next_cursor"].as_str().map(|cursor| format!("cursor={cursor}"));
    }
    let in_file: Vec<String> =
        exported(&customer.owner, "").await.iter().map(|row| row["action_id"].clone()).collect();
    assert_eq!((listed.len(), &in_file), (1_001, &listed));
}

/// By chain, token and item. The native coin has no token, and only an NFT has an item.
type Changes = BTreeMap<(String, Option<Address>, Option<u64>), I256>;

/// What the rows say that the wallet gained or lost, with no knowledge but each token's decimals.
fn added_up(rows: &[HashMap<String, String>]) -> Changes {
    let mut changes = Changes::new();
    for row in rows {
        let (chain, item) = (&row["chain"], row["token_id"].parse().ok());
        let mut enter = |token, item, amount: &str, decimals, is_gain| {
            let amount = I256::from_raw(units(amount, decimals));
            *changes.entry((chain.clone(), token, item)).or_default() +=
                if is_gain { amount } else { -amount };
        };
        if !row["network_fee"].is_empty() {
            enter(None, None, &row["network_fee"], 18, false);
        }
        if !row["amount"].is_empty() {
            let decimals = if item.is_some() {
                0
            } else if row["symbol"] == "USDG" {
                6
            } else {
                18
            };
            enter(row["token"].parse().ok(), item, &row["amount"], decimals, row["direction"] == "in");
        }
    }
    changes.retain(|_, change| !change.is_zero());
    changes
}

/// Of every token of both chains, and of the collection's items.
async fn balances(world: &World, wallet: Address, cats: &Cats, items: u64) -> Changes {
    let mut held = Changes::new();
    for (chain, described) in world.manifest["chains"].as_object().unwrap() {
        let node = world.node(chain);
        held.insert((chain.clone(), None, None), I256::from_raw(node.coins(wallet).await));
        for token in described["tokens"].as_object().unwrap().values().map(parse::<Address>) {
            held.insert((chain.clone(), Some(token), None), I256::from_raw(node.tokens(token, wallet).await));
        }
    }
    for id in 1..=items {
        let count = if cats.owner_of(id).await == wallet { I256::ONE } else { I256::ZERO };
        held.insert(("robinhood".to_owned(), Some(cats.contract), Some(id)), count);
    }
    held
}

async fn spent(owner: &Owner) -> U256 {
    let days = owner.get("account/spending").await.ok();
    let of_day = |day: &Value| units(text(&day["unattended_usd"]), 6) + units(text(&day["signed_usd"]), 6);
    days.as_array().unwrap().iter().map(of_day).sum()
}

/// An order of the action's, as anybody who has its signature can fill it.
async fn signed_order(world: &World, action: &Value) -> seaport::Fillable {
    let reading = sqlx::query_as("select components, signature from nft_orders where hash = $1");
    let (order, signature): (sqlx::types::Json<Order>, Vec<u8>) =
        reading.bind(text(&action["orders"][0]["order_hash"])).fetch_one(&world.db).await.unwrap();
    fillable(order.0, signature.into())
}

#[tokio::test]
async fn the_export_adds_up_to_the_wallets_balances_after_swaps_a_bridge_and_filled_orders() {
    let world = World::shared();
    let (trader, other) = (world.trader().await, world.customer().await);
    let (stranger, owner) = (Collector::new(&world.robinhood()).await, &trader.owner);
    let cats = Cats::new(&other, &[(trader.wallet, 2), (stranger.wallet, 1), (other.wallet, 1)]).await;
    stranger.get_ready(&cats).await;
    let before = balances(&world, trader.wallet, &cats, 4).await;
    let act = async |tool: &str, what: Value| {
        let action = trader.client.act(tool, what).await;
        if action["status"] == "awaiting_wallet" {
            trader.countersign(&action).await.ok();
        }
        trader.client.until(&action, "completed").await
    };
    let until_filled = async |count: usize| {
        let has_them = async || {
            let rows = exported(owner, "").await;
            (rows.iter().filter(|row| !row["filled_at"].is_empty()).count() == 2 * count).then_some(rows)
        };
        eventually("the fill", has_them).await
    };

    act("token_buy", json!("buy $30 of MEME")).await;
    act("token_swap", json!("swap 20 USDG for MEME")).await;
    act("token_sell", json!("sell half of my MEME")).await;
    act("token_bridge", json!("bridge 100 USDG to bnb")).await;
    let listed = act("nft_list", cats.listing(&[1], "0.021")).await;
    let sale = stranger.buy(&[signed_order(&world, &listed).await]).await;
    let theirs = other.carry_out("nft_offer", cats.slug(json!({ "price_eth": "0.02" }))).await;
    act("nft_accept_offer", with(naming(&theirs["orders"][0]), cats.at(json!({ "token_id": 2 })))).await;
    until_filled(1).await;

    // The wallet has 0.02 WETH, and wraps the rest.
    let spent_before = spent(owner).await;
    let offered = act("nft_offer", cats.slug(json!({ "price_eth": "0.025" }))).await;
    let offer = signed_order(&world, &offered).await;
    let seller = countersign_rules::address::Address(stranger.wallet);
    stranger.make(seaport::accept(&venue(), seller, &offer, cats.item(3), u32::MAX.into())).await;
    let rows = until_filled(2).await;

    let mut changes = balances(&world, trader.wallet, &cats, 4).await;
    changes.iter_mut().for_each(|(asset, now)| *now -= before[asset]);
    changes.retain(|_, change| !change.is_zero());
    assert_eq!(added_up(&rows), changes);
    assert_eq!(changes.len(), 7, "ETH, USDG, MEME, USDT and three items: {changes:?}");
    let fee = units(text(&offered["network_fee"]["usd_value"]), 6);
    assert!((spent(owner).await - spent_before).abs_diff(units("75", 6) + fee) <= units("0.01", 6));

    let of_sale = exported(owner, &format!("words={sale}")).await;
    let of_sale = of_sale.iter().filter(|row| row["transaction_hashes"] == sale.to_string());
    assert_eq!(
        Vec::from_iter(of_sale.map(|row| [&*row["direction"], &*row["amount"]])),
        [["out", "1"], ["in", "0.021"]]
    );
    assert_eq!(titles(owner, "chain=bnb").await.len(), 1);

    // A listing of last year's that is filled now is in this year's file, and its approval's fee in last year's.
    world.age(&listed, "update actions set created_at = '2020-06-01' where id = $1").await;
    let [earlier, later] = ["until", "from"].map(|end| format!("{end}=2021-01-01T00:00:00Z"));
    let (earlier, later) = (exported(owner, &earlier).await, exported(owner, &later).await);
    assert_eq!((earlier.len(), &*earlier[0]["amount"]), (1, ""));
    assert_eq!(added_up(&[earlier, later].concat()), changes);
}

#[tokio::test]
async fn a_fill_follows_a_reorg_with_the_index_off() {
    let rig = Rig::with_own_chain(&[]).await;
    let (world, node) = (&rig.deployment.world, &rig.node);
    let (seller, buyer) = (world.customer().await, Collector::new(node).await);
    let cats = Cats::new(&seller, &[(seller.wallet, 1)]).await;
    let listed = seller.carry_out("nft_list", cats.listing(&[1], "0.021")).await;
    let listing = [signed_order(world, &listed).await];
    let until_fill = async |hash: Value| {
        let is_it = async || {
            world.hurry_the_book().await;
            (seller.owner.get("account/history").await.body["entries"][0]["fills"][0]["hash"] == hash)
                .then_some(())
        };
        eventually("the fill", is_it).await;
    };
    let earlier = node.rpc("evm_snapshot", json!([])).await;
    until_fill(json!(buyer.buy(&listing).await)).await;
    node.rpc("evm_revert", json!([earlier])).await;
    let second = Collector::new(node).await.buy(&listing).await;
    node.finalise().await;
    node.finalise().await;
    until_fill(json!(second)).await;
}

#[tokio::test]
async fn the_search_finds_a_recipient_a_token_a_hash_and_a_revoked_client() {
    let world = World::shared();
    let (trader, key) = (world.trader().await, Secret::generate("cs_key_"));
    credentials::add_api_key(&world.db, &key, trader.id, "Old bot", Scopes::all()).await.unwrap();
    let (owner, savings) = (&trader.owner, trader.savings);
    let bought = Client::new(&world.server, key.expose()).act("token_buy", "buy $5 of MEME").await;
    let by_name = trader.client.act("token_transfer", "send 1 USDG to savings").await;
    let by_address = trader.client.act("token_transfer", format!("send 2 USDG to {savings}")).await;
    let waiting = trader.client.act("token_transfer", "send 400 USDG to savings").await;
    let askers = owner.get("account/history/askers").await.ok();
    let bot = askers.as_array().unwrap().iter().find(|asker| asker["name"] == "Old bot").unwrap();
    trader.change(json!({ "kind": "revoke_connection", "connection": bot["id"] })).await.ok();

    let (hash, payments) = (text(&by_name["transactions"][0]["hash"]), [&waiting, &by_address, &by_name]);
    for (query, found) in [
        ("words=Savings".to_owned(), &payments[..]),
        (format!("words=%20{savings:#x}"), &payments),
        (format!("words={}", &savings.to_string()[..10]), &payments),
        (format!("words={}", world.token("MEME")), &[&bought]),
        (format!("words={}", hash.to_uppercase().replace('X', "x")), &[&by_name]),
        (format!("words=https://explorer.example/tx/{hash}"), &[&by_name]),
        (format!("words={}", text(&waiting["action_id"])), &[&waiting]),
        ("words=old%20bot".to_owned(), &[&bought]),
        (format!("connection={}", text(&bot["id"])), &[&bought]),
        ("words=null".to_owned(), &[]),
    ] {
        let ids = Vec::from_iter(found.iter().map(|action| text(&action["action_id"])));
        let page = owner.get(&format!("account/history?{query}")).await.ok();
        let listed =
            page["entries"].as_array().unwrap().iter().map(|entry| text(&entry["action"]["action_id"]));
        assert_eq!(Vec::from_iter(listed), ids, "{query}");
        let mut in_file =
            Vec::from_iter(exported(owner, &query).await.iter().map(|row| row["action_id"].clone()));
        in_file.dedup();
        assert_eq!(in_file, ids, "{query}");
    }
    assert_eq!(titles(&world.customer().await.owner, &format!("words={hash}")).await, [""; 0]);

    let past = trader.client.read("action_history", json!({})).await;
    assert_eq!(
        (&past["actions"][0]["reasons"], &past["actions"][1]["reasons"]),
        (&waiting["reasons"], &Value::Null)
    );
}
