//! The NFT index under reorgs and crashes, against the chain and against a fresh index.

use std::collections::BTreeMap;

use alloy::{
    primitives::{Address, B256, U256},
    sol_types::SolValue,
};
use countersign_providers::nfts::seaport;
use countersign_rules::{
    address,
    amount::Bps,
    nft::{Fee, coins},
};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::harness::{nfts::*, *};

const SETTINGS: [(&str, &str); 3] =
    [("INDEX_REQUESTS_PER_SECOND", "200"), ("ROBINHOOD_INDEX_START_BLOCK", "0"), ("NFT_READ_CACHE_MS", "0")];

/// Its transaction, item, seller, buyer and price.
type Sold = (B256, u64, Address, Address, String);

struct Bazaar {
    cats: Cats,
    people: Vec<Collector>,
    random: StdRng,
    sales: Vec<Sold>,
}

impl Bazaar {
    async fn supply(&self) -> u64 {
        self.cats.node.read(self.cats.contract, "totalSupply()", &[]).await.to()
    }

    async fn trade(&mut self, times: usize) {
        for _ in 0..times {
            let supply = self.supply().await;
            let (id, price) =
                (self.random.random_range(1..=supply), eth("0.0001").times(self.random.random_range(1..200)));
            let owner = self.cats.owner_of(id).await;
            let at = self.people.iter().position(|person| person.wallet == owner).unwrap();
            let (seller, buyer) = (&self.people[at], &self.people[(at + self.random.random_range(1..3)) % 3]);
            let (item, fees) = (
                self.cats.item(id),
                vec![Fee { recipient: address::Address(new_address()), share: Bps(250) }],
            );
            let hash = match self.random.random_range(0..5) {
                0 => {
                    self.cats
                        .call("mint(address,uint256)", &(buyer.wallet, U256::from(2)).abi_encode())
                        .await;
                    continue;
                }
                1 => {
                    let arguments = (seller.wallet, buyer.wallet, U256::from(id)).abi_encode();
                    self.cats
                        .node
                        .transact(
                            &seller.key,
                            Sending::call(
                                self.cats.contract,
                                "transferFrom(address,address,uint256)",
                                &arguments,
                            ),
                        )
                        .await;
                    continue;
                }
                2 => {
                    let draft = countersign_rules::nft::Draft { fees, ..buyer.draft().await };
                    let offer = buyer.sign(draft.offer(&self.cats.collection(), None, wrapper(), price));
                    seller
                        .make(seaport::accept(
                            &venue(),
                            address::Address(seller.wallet),
                            &offer,
                            item,
                            u32::MAX.into(),
                        ))
                        .await
                }
                _ => {
                    buyer
                        .buy(&[seller.sign(
                            countersign_rules::nft::Draft { fees, ..seller.draft().await }
                                .listing(item, price),
                        )])
                        .await
                }
            };
            assert_eq!(self.cats.owner_of(id).await, buyer.wallet);
            self.sales.push((hash, id, seller.wallet, buyer.wallet, coins(price)));
        }
    }
}

async fn until_indexed(client: &Client, node: &Node) {
    let head = node.head().await;
    let has_all = |read: &Value| {
        read["freshness"]["indexedBlock"].as_u64() >= Some(head)
            && read["freshness"]["backfillBlocksLeft"] == 0
    };
    client.until_read("nft_drops", json!({}), has_all).await;
}

async fn indexed(client: &Client, cats: &Cats) -> [Value; 6] {
    let read = async |tool, more, part: &str| client.read(tool, cats.at(more)).await[part].take();
    [
        read("nft_holders", json!({}), "holders").await,
        read("nft_activity", json!({ "event_types": ["sale"], "limit": 50 }), "events").await,
        read("nft_activity", json!({ "event_types": ["mint", "transfer"], "limit": 50 }), "events").await,
        read("nft_collection_detail", json!({}), "stats").await,
        read("nft_price_history", json!({ "interval": "1m" }), "candles").await,
        read("nft_price_history", json!({}), "candles").await,
    ]
}

#[tokio::test]
async fn after_random_trading_with_reorgs_and_a_kill_holders_and_sales_are_the_chains_and_a_fresh_indexs() {
    let mut rig = Rig::with_own_chain(&SETTINGS).await;
    let (node, client, mut people) = (rig.node.clone(), rig.trader.client.clone(), Vec::new());
    node.mine_only_for_transactions().await;
    for _ in 0..3 {
        people.push(Collector::new(&node).await);
    }
    let cats = Cats::new(&rig.trader, &[(people[0].wallet, 5), (people[1].wallet, 3)]).await;
    for person in &people {
        person.get_ready(&cats).await;
    }
    let mut bazaar =
        Bazaar { cats: cats.clone(), people, random: StdRng::seed_from_u64(4663), sales: Vec::new() };
    for is_killed in [false, true] {
        bazaar.trade(8).await;
        let fork = node.head().await;
        bazaar.trade(6).await;
        until_indexed(&client, &node).await;
        if is_killed {
            rig.proxy.on("eth_getLogs", Fault::HoldAfter);
            bazaar.trade(2).await;
            rig.proxy.until_fired(1, "eth_getLogs", &Fault::HoldAfter).await;
            rig.kill_worker();
            rig.proxy.behave();
        }
        let depth = node.head().await - fork;
        rig.proxy.paused(node.rpc("anvil_rollback", json!([depth]))).await;
        bazaar.trade(5).await;
        node.mine(depth).await;
        if is_killed {
            rig.deployment.add_worker().await;
        }
    }
    until_indexed(&client, &node).await;

    let (mut holders, mut sales) = (BTreeMap::<Address, u64>::new(), Vec::new());
    for id in 1..=bazaar.supply().await {
        *holders.entry(cats.owner_of(id).await).or_default() += 1;
    }
    for sale in bazaar.sales.iter().rev() {
        sales.extend(
            node.rpc("eth_getTransactionReceipt", json!([sale.0])).await.is_object().then(|| sale.clone()),
        );
    }
    assert!(sales.len() > 8 && bazaar.sales.len() > sales.len() + 3, "sales were made, and some undone");
    let kept = indexed(&client, &cats).await;
    let rows = |at: usize| kept[at].as_array().unwrap().iter();
    assert_eq!(
        rows(0).map(|row| (parse(&row["address"]), parse(&row["items"]))).collect::<BTreeMap<_, _>>(),
        holders
    );
    let sold = |row: &Value| {
        (
            parse(&row["transaction_hash"]),
            parse(&row["token_id"]),
            parse(&row["from"]),
            parse(&row["to"]),
            parse(&row["price_eth"]),
        )
    };
    assert_eq!(rows(1).map(sold).collect::<Vec<Sold>>(), sales);
    assert_eq!(
        units(text(&kept[3]["volume_24h_eth"]), 18),
        sales.iter().map(|sale| units(&sale.4, 18)).sum::<U256>()
    );

    let url = [("ROBINHOOD_RPC_URL", &*node.url)];
    let mut fresh = Deployment::start_on(
        rig.deployment.world.clone(),
        &[&Deployment::FLAGS_ON[..], &SETTINGS, &url].concat(),
    )
    .await;
    fresh.add_worker().await;
    let client = fresh.world.customer().await.client;
    until_indexed(&client, &node).await;
    assert_eq!(indexed(&client, &cats).await, kept);
}

#[tokio::test]
async fn the_book_follows_what_makers_do_outside_and_what_a_reorg_undoes() {
    let sandbox = PrivateSandbox::start().await;
    let (world, node, friend) = (&sandbox.world, sandbox.world.robinhood(), new_address());
    let seller = world.customer().await;
    let cats = Cats::new(&seller, &[(seller.wallet, 3)]).await;
    let orders = cats.list(&seller, &[1, 2, 3], "0.01").await;
    let until_listed = async |ids: &[&str]| {
        let has_them = |book: &Value| {
            let mut listed = column(&book["listings"], "token_id");
            listed.sort();
            listed == ids
        };
        seller.client.until_read("nft_orderbook", cats.at(json!({})), has_them).await;
    };
    seller.carry_out("nft_cancel_order", naming(&orders[0])).await;
    let cancels = cats.at(json!({ "event_types": ["cancel"] }));
    seller
        .client
        .until_read("nft_activity", cancels, |read| column(&read["events"], "token_id") == ["1"])
        .await;

    let fork = node.head().await;
    cats.call("transferFrom(address,address,uint256)", &(seller.wallet, friend, U256::from(2)).abi_encode())
        .await;
    until_listed(&["3"]).await;
    node.transact(&seller.key, Sending::call(venue().seaport.0, "incrementCounter()", &[])).await;
    until_listed(&[]).await;
    let depth = node.head().await - fork;
    node.rpc("anvil_rollback", json!([depth])).await;
    node.mine(depth).await;
    until_listed(&["2", "3"]).await;
}
