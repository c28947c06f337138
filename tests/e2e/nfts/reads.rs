//! The reads, on the sandbox's own collections. No test trades those on the shared sandbox.

use serde_json::{Value, json};

use crate::harness::{nfts::*, *};

fn cats(more: Value) -> Value {
    with(json!({ "collection_slug": "sandbox-cats" }), more)
}

async fn get(client: &Client, path: &str) -> Reply {
    Reply::to(
        http().get(client.url.replace("/mcp", &format!("/v1/nft-market/{path}"))).bearer_auth(&client.token),
    )
    .await
}

/// Every page's rows.
async fn all_pages(client: &Client, tool: &str, arguments: Value, rows: &str) -> Value {
    let (mut all, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let mut page = client.read(tool, with(arguments.clone(), json!({ "cursor": cursor }))).await;
        all.append(page[rows].as_array_mut().unwrap());
        cursor = page["next_cursor"].take();
        if cursor.is_null() {
            return all.into();
        }
    }
}

#[tokio::test]
async fn each_read_tells_what_the_sandbox_holds() {
    let client = World::shared().customer().await.client;
    let detail = client
        .until_read("nft_collection_detail", cats(json!({})), |detail| detail["ranked_items"] == 40)
        .await;
    let figures = [
        "floor_eth",
        "best_offer_eth",
        "last_sale_eth",
        "listings",
        "offers",
        "items",
        "holders",
        "sales_24h",
        "volume_24h_eth",
    ];
    assert_eq!(
        json!(figures.map(|name| &detail["stats"][name])),
        json!(["0.01", "0.0095", "0.0105", 10, 3, "40", 3, 8, "0.0775"])
    );
    assert!(text(&detail["summary"]).ends_with("The book holds only orders signed on this server."));
    assert_eq!(client.read("nft_market_snapshot", cats(json!({}))).await["stats"], detail["stats"]);

    let listings = all_pages(&client, "nft_orderbook", cats(json!({ "limit": 3 })), "listings").await;
    assert_eq!(column(&listings, "token_id"), ["1", "2", "3", "4", "5", "6", "7", "8", "9", "10"]);
    let traits = all_pages(&client, "nft_traits", cats(json!({ "limit": 4 })), "traits").await;
    assert!(
        traits
            .as_array()
            .unwrap()
            .contains(&json!({ "trait_type": "Fur", "value": "Gold", "items": 2, "share_percent": "5" }))
    );
    assert_eq!(
        column(
            &all_pages(&client, "nft_holders", cats(json!({ "limit": 2 })), "holders").await,
            "share_percent"
        ),
        ["80", "10", "10"]
    );

    let minutes =
        all_pages(&client, "nft_price_history", cats(json!({ "interval": "1m", "limit": 1 })), "candles")
            .await;
    let sales = ["0.0105", "0.0096", "0.0104", "0.0112", "0.01", "0.0086", "0.0092", "0.008"];
    assert_eq!(column(&minutes, "close_eth"), sales);
    for interval in ["15m", "30m", "1h"] {
        let candles = client
            .read("nft_price_history", cats(json!({ "interval": interval, "window": "7d" })))
            .await["candles"]
            .take();
        let sum: alloy::primitives::U256 =
            column(&candles, "volume_eth").iter().map(|volume| units(volume, 18)).sum();
        assert_eq!(
            (sum, column(&candles, "open_eth")[0], column(&candles, "close_eth").pop()),
            (units("0.0775", 18), "0.008", Some("0.0105"))
        );
    }
    let activity = all_pages(&client, "nft_activity", cats(json!({ "limit": 7 })), "events").await;
    let count = |kind| column(&activity, "event_type").iter().filter(|own| **own == kind).count();
    assert_eq!(["mint", "transfer", "sale", "listing", "offer", "cancel"].map(count), [40, 8, 8, 10, 3, 0]);
    assert_eq!(
        column(
            &client.read("nft_activity", cats(json!({ "event_types": ["SALE"], "window": "7 days" }))).await
                ["events"],
            "price_eth"
        ),
        sales
    );

    let drop =
        client.read("nft_drops", json!({ "collection_slug": "sandbox-drop" })).await["collections"][0].take();
    assert_eq!(
        (&drop["drop"]["lifecycle"], &drop["drop"]["price_eth"]),
        (&json!("minting"), &json!("0.001"))
    );
    assert_eq!(
        client.read("nft_drops", json!({ "collection_slug": "sandbox-drop", "lifecycle": "ended" })).await["collections"],
        json!([])
    );
    let hidden = client.read("nft_traits", json!({ "name": "sandbox drop" })).await;
    assert_eq!((&hidden["revealed"], &hidden["rarest"]), (&json!(false), &json!([])));
    for (tool, arguments, has_cats) in [
        ("nft_trending", json!({ "window": "24h" }), true),
        ("nft_trending", json!({ "window": "24h", "lifecycle": "minting" }), false),
        ("nft_discovery", json!({ "mode": "trending" }), true),
        ("nft_discovery", json!({ "mode": "top" }), true),
        ("nft_discovery", json!({ "mode": "new" }), true),
    ] {
        let collections = all_pages(&client, tool, arguments.clone(), "collections").await;
        assert_eq!(column(&collections, "slug").contains(&"sandbox-cats"), has_cats, "{arguments}");
    }
    let house = client.until_read("nft_trover", json!({}), |house| house["token"].is_object()).await;
    assert!(house["token"]["symbol"] == "MEME" && house["token"]["market_cap_usd"].is_string(), "{house}");
}

#[tokio::test]
async fn a_name_means_the_verified_collection_or_is_asked_about() {
    let customer = World::shared().customer().await;
    let (client, mut twins) = (&customer.client, Vec::new());
    for name in ["Sandbox Cats", "Zwïlling \u{202e}\"Owls\"", "ZWILLING \"owls\"", "Lonely Herons"] {
        twins.push(Cats::named(&customer, name, true, &[(customer.wallet, 1)]).await.contract);
        assert_eq!(
            client.read("nft_search", json!({ "query": twins.last() })).await["collections"][0]["verified"],
            false
        );
    }
    let found = async |arguments| client.read("nft_collection_detail", arguments).await["collection"].take();
    for arguments in [
        json!({ "name": " SÁNDBOX  cats" }),
        json!({ "collection_slug": "Sandbox_Cats " }),
        cats(json!({ "contract_address": twins[0] })),
    ] {
        assert_eq!(found(arguments).await["verified"], true);
    }
    let imitation = found(json!({ "contract_address": twins[0] })).await;
    assert_eq!(imitation["slug"], format!("sandbox-cats-{}", &format!("{:#x}", twins[0])[..10]));
    assert_eq!(found(json!({ "collection_slug": imitation["slug"] })).await, imitation);
    assert_eq!(found(json!({ "name": "heron" })).await["name"], "Lonely Herons");
    assert_eq!(
        column(
            &client.read("nft_search", json!({ "query": "cats sandbox", "limit": 1 })).await["collections"],
            "slug"
        ),
        ["sandbox-cats"]
    );

    let unclear = client.try_call("nft_holders", json!({ "name": "zwilling \"owls\"" })).await.refusal();
    assert_eq!(
        (text(&unclear["error"]), column(&unclear["candidates"], "name")),
        ("needs_clarification", vec!["Zwïlling \"Owls\"", "ZWILLING \"owls\""])
    );
    for (tool, arguments, error) in [
        ("nft_holders", json!({}), "invalid_input"),
        ("nft_holders", json!({ "name": "%" }), "not_found"),
        ("nft_holders", json!({ "collection_slug": "'" }), "not_found"),
        ("nft_holders", cats(json!({ "cursor": "-1" })), "invalid_input"),
        ("nft_holders", cats(json!({ "chain": "bnb" })), "not_found"),
        ("nft_activity", cats(json!({ "window": "8d" })), "invalid_input"),
        ("nft_activity", cats(json!({ "cursor": format!("{}.0.0", i64::MAX) })), "invalid_input"),
        ("nft_trending", json!({ "window": "25h" }), "invalid_input"),
        ("nft_trending", json!({ "limit": 41 }), "invalid_input"),
        ("nft_search", json!({ "query": "x".repeat(241) }), "invalid_input"),
    ] {
        assert_eq!(client.try_call(tool, arguments.clone()).await.refusal()["error"], error, "{arguments}");
    }
}

#[tokio::test]
async fn an_indexed_read_is_the_same_over_rest_and_asks_no_chain() {
    let (world, index) = (
        World::shared(),
        [
            ("INDEX_REQUESTS_PER_SECOND", "200"),
            ("ROBINHOOD_INDEX_START_BLOCK", "0"),
            ("NFT_READ_CACHE_MS", "0"),
        ],
    );
    let cats = text(&world.manifest["chains"]["robinhood"]["collections"]["sandbox-cats"]);
    let mut rig = Rig::start(&[&index[..], &[("ROBINHOOD_HOUSE_COLLECTION", cats)]].concat()).await;
    let client = rig.trader.client.clone();
    assert!(
        rig.deployment
            .operate(&["admin", "collections", "add", "robinhood", cats])
            .await
            .contains("as sandbox-cats")
    );
    assert!(rig.deployment.operate(&["admin", "collections", "list"]).await.contains(cats));
    let is_whole =
        |detail: &Value| detail["ranked_items"] == 40 && detail["freshness"]["backfillBlocksLeft"] == 0;
    client.until_read("nft_collection_detail", json!({ "name": "sandbox cats" }), is_whole).await;
    rig.kill_worker();
    rig.proxy.set(|_, _| Fault::Drop);

    let named = "collection_slug=sandbox-cats";
    let routes = [
        format!("collection-detail?{named}"),
        format!("orderbook?{named}"),
        format!("traits?{named}&limit=3"),
        format!("holders?contract_address={cats}"),
        format!("price-history?{named}&interval=15m&window=7d"),
        format!("activity?{named}&event_types=sale,mint"),
        "drops?lifecycle=minting".to_owned(),
        "trending?window=24h&limit=40".to_owned(),
        "discovery?mode=top".to_owned(),
        format!("snipe-status?{named}"),
        "trover?chain=robinhood".to_owned(),
    ];
    for route in &routes {
        let (name, query) = route.split_once('?').unwrap();
        let value = |value: &str| {
            if value.contains(',') { json!(value.split(',').collect::<Vec<_>>()) } else { json!(value) }
        };
        let arguments: Value = query
            .split('&')
            .map(|pair| pair.split_once('=').unwrap())
            .map(|(field, given)| (field, value(given)))
            .collect();
        let mut both = [
            client.read(&format!("nft_{}", name.replace('-', "_")), arguments).await,
            get(&client, route).await.ok()["data"].take(),
        ];
        for answer in &mut both {
            assert!(
                answer["freshness"].as_object_mut().unwrap().shift_remove("servedAt").is_some()
                    && answer.to_string().len() < 12_000
            );
        }
        assert_eq!(both[0].to_string(), both[1].to_string(), "{route}");
    }
    assert_eq!(get(&client, &format!("holders?{named}&{named}")).await.error(), (400, "invalid_input"));
    assert_eq!(get(&client, "buy").await.error(), (404, "not_found"));
    assert_eq!(get(&Client::new(&rig.deployment.world.server, "none"), "drops").await.status, 401);

    rig.deployment.operate(&["admin", "collections", "remove", "robinhood", cats]).await;
    assert_eq!(get(&client, &format!("holders?{named}")).await.error(), (404, "not_found"));
}
