//! The whole product on `--network rough`, judged by the bare node's balances.

use alloy::{primitives::U256, sol_types::SolValue};
use serde_json::json;

use crate::harness::*;

const ROUGH: [&str; 4] = ["--port", "0", "--network", "rough"];

#[tokio::test]
async fn the_demo_completes_a_trade() {
    let (folder, database) = (copy_of_chains().await, Template::Seeded.copy().await);
    let mut demo = countersign(folder.path(), &["demo", "--auto", "--data-dir", "data"]);
    demo.args(ROUGH).env("DATABASE_URL", database.as_str());
    let output = run(demo).await;
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{printed}{}", String::from_utf8_lossy(&output.stderr));
    let (_, afterwards) = printed.split_once("[completed] Buy MEME").unwrap();
    assert!(afterwards.contains("\n  MEME  249"), "{afterwards}");
}

#[tokio::test]
async fn a_sale_a_swap_by_link_an_nft_purchase_and_a_bridge_each_complete() {
    let sandbox = PrivateSandbox::start_with(&ROUGH).await;
    let (world, node) = (&sandbox.world, sandbox.world.robinhood());
    let (seller, collector, traveller, customer) =
        tokio::join!(world.trader(), world.trader(), world.trader(), world.customer());
    // The server's node is a block behind what the wallets were just given.
    let funded = node.head().await;
    eventually("the next block", async || (node.head().await > funded).then_some(())).await;
    let (meme, usdg) = (world.token("MEME"), world.token("USDG"));

    let sale = async {
        let bought = seller.client.act("token_buy", "buy $40 of MEME").await;
        let sold = seller.client.act("token_sell", "sell all my MEME").await;
        assert_eq!(
            (&sold["status"], moved(&sold, "out")),
            (&json!("completed"), moved(&bought, "in")),
            "{sold}"
        );
        assert_eq!(node.tokens(meme, seller.wallet).await, U256::ZERO);
        seller.check_books().await;
    };
    let swap = async {
        let done = customer.carry_out("token_swap", "swap 30 USDG for MEME").await;
        assert_eq!(done["transactions"].as_array().unwrap().len(), 2, "{done}");
        assert_eq!(
            (node.tokens(usdg, customer.wallet).await, node.tokens(meme, customer.wallet).await),
            (units("970", 6), moved(&done, "in"))
        );
    };
    let purchase = async {
        let cats = parse(&world.manifest["chains"]["robinhood"]["collections"]["sandbox-cats"]);
        let item = json!({ "contract_address": cats, "token_id": "1", "max_price_eth": "0.01" });
        let done = collector.client.act("nft_buy", item).await;
        assert_eq!(done["status"], "completed", "{done}");
        let owner = node.read(cats, "ownerOf(uint256)", &U256::ONE.abi_encode()).await;
        assert_eq!(owner, U256::from_be_slice(collector.wallet.as_slice()));
        assert_eq!(node.coins(collector.wallet).await, units("9.99", 18) - fee(&done));
    };
    let bridge = async {
        let done = traveller.client.act("token_bridge", "bridge 0.05 ETH to bnb").await;
        assert!(done["status"] == "completed" && done["bridge"]["hash"].is_string(), "{done}");
        assert_eq!(
            world.node("bnb").tokens(world.token("ETH"), traveller.wallet).await,
            units("0.04995", 18)
        );
        assert_eq!(node.coins(traveller.wallet).await, units("9.95", 18) - fee(&done));
        assert_eq!(done["finalized"], false);
    };
    tokio::join!(sale, swap, purchase, bridge);
}
