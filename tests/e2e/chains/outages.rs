//! A chain that is down, or that is not set up.

use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn once_a_chain_is_known_to_be_down_nothing_of_another_waits_for_it() {
    let bnb = RpcProxy::before(&World::shared().node("bnb").url).await;
    let rig = Rig::start(&[("BNB_RPC_URL", &bnb.url), ("BNB_CHAIN_ID", "31338")]).await;
    let balances = async || {
        let portfolio = rig.trader.owner.get("account/portfolio").await.ok();
        let holdings = portfolio["holdings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|held| held["wallet"] == json!(rig.trader.wallet.to_string()));
        Vec::from_iter(holdings.map(|held| held["balances"].is_array()))
    };
    assert_eq!(balances().await, [true, true]);
    bnb.always(Fault::HoldBefore);
    eventually("the outage", async || (balances().await == [true, false]).then_some(())).await;

    // It is now only asked whether it is back, which nobody waits long for.
    let asked = || bnb.times_fired("eth_getBlockByNumber", &Fault::HoldBefore);
    let before = asked();
    assert_eq!((balances().await, asked()), (vec![true, false], before));
    assert_eq!(rig.trader.client.act("token_buy", "buy $5 of MEME").await["status"], "completed");

    bnb.behave();
    eventually("its return", async || (balances().await == [true, true]).then_some(())).await;
}

#[tokio::test]
async fn a_built_in_chain_that_is_not_set_up_says_so_and_is_in_no_schema() {
    let client = World::shared().customer().await.client;
    for asked in [
        json!("send 1 ETH to 0x000000000000000000000000000000000000dEaD on Base"),
        json!({ "token": "ETH", "amount": "1", "recipient": new_address(), "chain": "Polygon" }),
    ] {
        assert_eq!(client.ask_in_vain("token_transfer", asked).await["error"], "not_configured");
    }
    let transfer = client.tools().await.into_iter().find(|tool| tool["name"] == "token_transfer").unwrap();
    assert_eq!(transfer["inputSchema"]["properties"]["chain"]["enum"], json!(["robinhood", "bnb"]));
}
