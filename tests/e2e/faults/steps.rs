//! Actions of several steps that do not go as planned.

use alloy::{
    primitives::{Address, U256},
    sol_types::SolValue,
};
use serde_json::json;

use super::links::LINK_EXPIRES;
use crate::harness::*;

#[tokio::test]
async fn m1_when_the_swap_is_abandoned_the_approval_is_shown_and_can_be_revoked() {
    let customer = World::shared().customer().await;
    let (node, usdg) = (customer.world.robinhood(), customer.world.token("USDG"));
    let sale = customer.client.ask("token_sell", "sell 10 USDG").await;
    customer.sign(&sale).await;
    customer.client.until(&sale, "awaiting_wallet").await;
    customer.world.age(&sale, LINK_EXPIRES).await;
    let expired = customer.client.until(&sale, "expired").await;
    assert_eq!(
        json!([expired["approvals"][0]["amount"], expired["approvals"][0]["basis"], expired["effects"]]),
        json!(["10", "actual", []])
    );
    assert!(
        text(&expired["summary"]).ends_with("the approval for Uniswap V3 to spend 10 \"USDG\" still stands.")
    );
    assert_eq!(codes(&expired["warnings"]), ["approval_left"]);

    let router: Address = parse(&expired["approvals"][0]["spender"]);
    assert_eq!(node.allowance(usdg, customer.wallet, router).await, units("10", 6));
    customer.adjust(json!({ "safe_mode": true })).await;
    customer
        .complete(
            &customer.client.ask("approval_revoke", format!("revoke my USDG approval for {router}")).await,
        )
        .await;
    assert_eq!(node.allowance(usdg, customer.wallet, router).await, U256::ZERO);
}

#[tokio::test]
async fn m2_an_edited_approval_is_read_from_the_chain_and_goes_on_only_if_it_is_enough() {
    let customer = World::shared().customer().await;
    let (node, usdg) = (customer.world.robinhood(), customer.world.token("USDG"));
    let mut sale = customer.client.ask("token_sell", "sell 10 USDG").await;
    let router: Address = parse(&sale["approvals"][0]["spender"]);
    for (edited_to, next_step) in [("4", "Approve 10 USDG"), ("500", "Swap USDG for ETH")] {
        customer.owner.open(&sale).await.claim().await.ok();
        node.transact(
            &customer.key,
            Sending::call(usdg, "approve(address,uint256)", &(router, units(edited_to, 6)).abi_encode()),
        )
        .await;
        sale = customer.client.until(&sale, "awaiting_wallet").await;
        assert_eq!(customer.owner.open(&sale).await.view().await.ok()["quote"]["steps"][0], next_step);
    }
    assert_eq!(customer.complete(&sale).await["approvals"][1]["amount"], "500");
    assert_eq!(node.tokens(usdg, customer.wallet).await, units("990", 6));
}

#[tokio::test]
async fn m3_a_token_that_needs_its_allowance_reset_gets_an_extra_step() {
    let sandbox = PrivateSandbox::start().await;
    let (customer, node, meme) =
        (sandbox.world.customer().await, sandbox.world.robinhood(), sandbox.world.token("MEME"));
    node.guard_token(meme, tokens::NEEDS_A_RESET).await;
    node.mint(meme, &customer.key, units("100", 18)).await;
    let router = countersign_providers::chain::contracts::built_in()[0].v3[0].router.0;
    node.transact(
        &customer.key,
        Sending::call(meme, "approve(address,uint256)", &(router, U256::ONE).abi_encode()),
    )
    .await;

    let done = customer.complete(&customer.client.ask("token_sell", "sell all my MEME").await).await;
    let labels: Vec<&str> =
        done["transactions"].as_array().unwrap().iter().map(|step| text(&step["label"])).collect();
    assert_eq!(labels, ["Clear the approval of MEME", "Approve 100 MEME", "Swap MEME for ETH"]);
    assert_eq!(node.tokens(meme, customer.wallet).await, U256::ZERO);
}
