//! Our launch contract on Uniswap V3's own bytecode.

use alloy::{
    primitives::{Address, U256},
    sol_types::SolValue,
};
use countersign_providers::{chain::contracts, tokens::launchpad::Launchpad};
use serde_json::{Value, json};

use crate::harness::*;

fn launchpad() -> Address {
    Launchpad::of(&contracts::built_in()[0]).unwrap().address.0
}

fn v3() -> contracts::V3 {
    contracts::built_in().remove(0).v3.remove(0)
}

/// Tokens' fees are claimed there. Another address would strand them.
#[test]
fn the_contract_keeps_its_address() {
    assert_eq!(launchpad().to_string(), "0x03099aE7B179ca1244f3cd7967F2a1e0fDDeaCdd");
}

#[tokio::test]
async fn a_token_is_launched_and_bought_its_fees_are_claimed_to_the_wei_and_its_liquidity_stays() {
    let world = World::shared();
    let (creator, buyer, node, weth) =
        (world.customer().await, world.customer().await, world.robinhood(), world.token("WETH"));
    let launched = creator
        .carry_out(
            "token_launch",
            "launch a token called \"Night Owl\" with ticker OWL at a $300k market cap",
        )
        .await;
    let token: Address = parse(&launched["launched_token"]);
    assert_eq!(node.read(token, "totalSupply()", &[]).await, units("1000000000", 18));
    assert_eq!(
        [node.tokens(token, creator.wallet).await, node.tokens(token, launchpad()).await],
        [U256::ZERO; 2]
    );
    assert_eq!(creator.client.act("fee_claim", "claim my fees for OWL").await["error"], "insufficient_funds");

    let bought = buyer.carry_out("token_buy", format!("buy 0.1 ETH of {token}")).await;
    // A thousandth of the market cap, less the fee and a tick's spacing.
    assert!(
        (units("965000", 18)..units("990000", 18)).contains(&node.tokens(token, buyer.wallet).await),
        "{bought}"
    );
    buyer.carry_out("token_sell", format!("sell 1000 {token}")).await;
    let owed =
        creator.client.query("claimable_fees", "what fees can I claim").await["launches"][0]["claimable"]
            .take();
    let [coins, tokens] = ["coins", "tokens"].map(|side| units(text(&owed[side]), 18));
    // The pool rounds down.
    assert!(units("0.001", 18) - coins <= U256::ONE && units("10", 18) - tokens <= U256::ONE, "{owed}");
    assert_eq!(buyer.client.ask_in_vain("fee_claim", json!({ "token": token })).await["error"], "not_found");
    creator.carry_out("fee_claim", "claim my fees for OWL").await;
    assert_eq!(
        [node.tokens(weth, creator.wallet).await, node.tokens(token, creator.wallet).await],
        [coins, tokens]
    );
    let analysis = creator.client.report("fee_analysis", "how much have I earned in fees").await;
    assert_eq!((&analysis["creator_fees_usd"], &analysis["launches"][0]["claimed"]), (&json!("3.00"), &owed));
    assert_eq!(units(text(&analysis["gas_by_tool"][0]["amount"]), 18), fee(&launched));

    let manager = v3().position_manager.0;
    let call = async |from: Address, to: Address, signature: &str, arguments: Vec<u8>| {
        let call = json!({ "from": from, "to": to, "data": Sending::call(to, signature, &arguments).0.input.input() });
        node.rpc("eth_simulateV1", json!([{ "blockStateCalls": [{ "calls": [call] }] }, "latest"])).await[0]["calls"][0].take()
    };
    let record = call(buyer.wallet, launchpad(), "launches(address)", token.abi_encode()).await;
    let (_, position) =
        <(Address, U256)>::abi_decode(&parse::<alloy::primitives::Bytes>(&record["returnData"])).unwrap();
    let ways_out = [
        (
            "decreaseLiquidity((uint256,uint128,uint256,uint256,uint256))",
            (position, U256::ONE, U256::ZERO, U256::ZERO, U256::MAX).abi_encode(),
        ),
        ("transferFrom(address,address,uint256)", (launchpad(), creator.wallet, position).abi_encode()),
        ("approve(address,uint256)", (creator.wallet, position).abi_encode()),
    ];
    for (signature, arguments) in ways_out {
        assert_eq!(
            call(launchpad(), manager, signature, arguments.clone()).await["status"],
            "0x1",
            "only its owner could"
        );
        for (from, to) in [(creator.wallet, manager), (buyer.wallet, manager), (creator.wallet, launchpad())]
        {
            assert_eq!(call(from, to, signature, arguments.clone()).await["status"], "0x0", "{signature}");
        }
    }
    assert_eq!(call(buyer.wallet, launchpad(), "claim(address)", token.abi_encode()).await["status"], "0x0");
}

#[tokio::test]
async fn a_pool_that_somebody_opens_first_spoils_nothing() {
    let world = World::shared();
    let (creator, spoiler, node) = (world.customer().await, world.customer().await, world.robinhood());
    let action = creator
        .client
        .act("token_launch", json!({ "name": "Owl", "symbol": "owl", "initial_buy": "0.01" }))
        .await;
    assert_eq!(effect(&action, "in")["symbol"], "OWL");
    let payload = creator.owner.open(&action).await.claim().await.ok();
    let foreseen: Address = parse(&effect(&action, "in")["token"]);
    let arguments = (world.token("WETH"), foreseen, U256::from(10_000), U256::ONE << 96_usize).abi_encode();
    let Sending(mut opening) = Sending::call(
        v3().position_manager.0,
        "createAndInitializePoolIfNecessary(address,address,uint24,uint160)",
        &arguments,
    );
    opening.gas = Some(6_000_000);
    node.transact(&spoiler.key, Sending(opening)).await;

    node.transact(&creator.key, Sending::payload(&payload)).await;
    let token: Address = parse(&creator.client.until(&action, "completed").await["launched_token"]);
    assert_ne!(token, foreseen);
    assert_eq!(node.tokens(token, creator.wallet).await, moved(&action, "in"));
}

#[tokio::test]
async fn it_runs_unattended_only_once_allowed_and_never_takes_a_verified_symbol() {
    let trader = World::shared().trader().await;
    let launch = |more: Value| nfts::with(json!({ "name": "Owl", "symbol": "OWL" }), more);
    for (more, words) in [
        (json!({ "symbol": "usdg" }), "verified"),
        (json!({ "symbol": "ETH" }), "verified"),
        (json!({ "symbol": "$Cake" }), "verified"),
        (json!({ "symbol": "\u{410}APL" }), "letters"),
        (json!({ "supply": "999" }), "from 1,000"),
        (json!({ "starting_market_cap_usd": "$5" }), "from 100"),
    ] {
        let refusal = trader.client.ask_in_vain("token_launch", launch(more)).await;
        assert!(
            refusal["error"] == "invalid_input" && text(&refusal["message"]).contains(words),
            "{refusal}"
        );
    }
    assert_eq!(
        codes(&trader.client.act("token_launch", launch(json!({}))).await["reasons"]),
        ["needs_permission"]
    );
    trader.change(json!({ "kind": "allow_launching" })).await.ok();
    for (supply, cap) in [("1,000", "1,000,000,000"), ("1,000,000,000,000,000", "100")] {
        let done = trader
            .client
            .act(
                "token_launch",
                launch(json!({ "supply": supply, "starting_market_cap_usd": cap, "initial_buy": "$10" })),
            )
            .await;
        assert_eq!(
            trader.world.robinhood().tokens(parse(&done["launched_token"]), trader.wallet).await,
            moved(&done, "in")
        );
    }
    assert_eq!(
        trader.client.ask_in_vain("fee_claim", "claim my fees for OWL").await["candidates"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[tokio::test]
async fn it_is_not_configured_until_the_operator_deploys_the_contract() {
    // With another router in the address book, the contract has another address.
    let mut books: Value = serde_json::from_str(include_str!("../../domain/providers/chains.json")).unwrap();
    books[0]["v3"]["router"] = json!(new_address());
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, books.to_string()).unwrap();
    let mut deployment =
        Deployment::start(&[Deployment::FLAGS_ON[0], ("CHAINS_FILE", file.path().to_str().unwrap())]).await;
    let customer = deployment.world.customer().await;
    let is_available = async || {
        let catalog = customer.client.read("get_capability_catalog", json!({})).await;
        catalog["capabilities"]
            .as_array()
            .unwrap()
            .iter()
            .any(|tool| tool["id"] == "claimable_fees" && tool["available"] == true)
    };
    assert_eq!(
        customer.client.ask_in_vain("token_launch", json!({ "name": "Owl", "symbol": "OWL" })).await["error"],
        "not_configured"
    );
    assert!(!is_available().await);

    deployment.set("DEPLOYER_PRIVATE_KEY", &customer.key.to_bytes().to_string());
    assert!(deployment.operate(&["admin", "deploy-launchpad", "robinhood"]).await.starts_with("Sent 0x"));
    assert!(
        deployment
            .operate(&["admin", "deploy-launchpad", "robinhood"])
            .await
            .starts_with("The launch contract is at")
    );
    assert!(is_available().await);
}
