//! Contracts that pass on what they are paid.

use alloy::{
    primitives::{Address, U256},
    sol_types::SolValue,
};
use serde_json::{Value, json};

use crate::harness::*;

async fn allow(trader: &Trader, contract: Address, function: &str) {
    let change =
        json!({ "kind": "allow_function", "chain": "robinhood", "contract": contract, "function": function });
    trader.change(change).await.ok();
}

async fn pay(customer: &Customer, contract: Address, function: &str, args: Value) -> Value {
    let call = json!({ "to": contract, "function": function, "args": args, "value": "0.01" });
    customer.client.act("contract_action", call).await
}

#[tokio::test]
async fn the_coin_cannot_reach_a_blocked_address_through_forwarders() {
    let world = World::shared();
    let (trader, customer, blocked) = (world.trader().await, world.customer().await, new_address());
    let inner = trader.deploy("Forwarder", &blocked.abi_encode()).await;
    let outer = trader.deploy("Forwarder", &inner.abi_encode()).await;
    allow(&trader, outer, "pay()").await;
    let waiting = pay(&trader, outer, "pay()", json!([])).await;
    assert_eq!(
        (codes(&waiting["reasons"]), parse(&effect(&waiting, "out")["recipient"])),
        (vec!["untrusted_recipient"], blocked)
    );
    let transfer = customer.client.act("token_transfer", format!("send 0.02 ETH to {outer}")).await;
    let warning =
        transfer["warnings"].as_array().unwrap().iter().find(|warning| warning["code"] == "passed_on");
    assert!(text(&warning.unwrap()["message"]).contains(&blocked.to_string()), "{transfer}");

    let cats = nfts::Cats::new(&customer, &[(customer.wallet, 1)]).await;
    let stage = (
        nfts::venue().seadrop.unwrap().0,
        outer,
        units("0.001", 18),
        U256::ONE,
        U256::from(u32::MAX),
        U256::from(8),
    );
    cats.call("openDrop(address,address,uint80,uint48,uint48,uint16)", &stage.abi_encode()).await;

    world.list(blocked, "blocked", "a drainer").await;
    trader.countersign(&waiting).await;
    for refused in [
        trader.client.until(&waiting, "rejected").await,
        pay(&trader, outer, "pay()", json!([])).await,
        pay(&customer, outer, "pay()", json!([])).await,
        trader.client.act("token_transfer", format!("send 0.01 ETH to {outer}")).await,
        trader.client.act("nft_mint", cats.slug(json!({ "quantity": 1 }))).await,
    ] {
        assert_eq!(refused["error"], "policy_rejected", "{refused}");
        assert!(text(&refused["message"]).contains(&blocked.to_string()), "{refused}");
    }
    assert_eq!(world.robinhood().coins(blocked).await, U256::ZERO);
}

#[tokio::test]
async fn an_allowed_function_pays_or_credits_only_trusted_recipients_and_its_change_is_reported() {
    let world = World::shared();
    let (trader, customer, node) = (world.trader().await, world.customer().await, world.robinhood());
    let (forwarder, stranger) =
        (trader.deploy("Forwarder", &trader.savings.abi_encode()).await, new_address());
    for function in ["pay()", "depositFor(address)", "refundHalf()"] {
        allow(&trader, forwarder, function).await;
    }
    assert_eq!(pay(&trader, forwarder, "pay()", json!([])).await["status"], "completed");
    assert_eq!(node.coins(trader.savings).await, units("0.01", 18));

    let deposit_for = async |to: Address| pay(&trader, forwarder, "depositFor(address)", json!([to])).await;
    assert_eq!(codes(&deposit_for(stranger).await["reasons"]), ["untrusted_recipient"]);
    assert_eq!(deposit_for(trader.wallet).await["status"], "completed");
    assert_eq!(moved(&pay(&trader, forwarder, "refundHalf()", json!([])).await, "out"), units("0.005", 18));
    trader.check_books().await;

    let (usdg, five) = (world.token("USDG"), units("5", 6));
    node.transact(
        &customer.key,
        Sending::call(usdg, "approve(address,uint256)", &(forwarder, five).abi_encode()),
    )
    .await;
    let pull =
        json!({ "to": forwarder, "function": "pull(address,uint256)", "args": [usdg, five.to_string()] });
    let pulled = customer.client.act("contract_action", pull).await;
    assert_eq!(parse::<Address>(&effect(&pulled, "out")["recipient"]), trader.savings);
    assert!(codes(&pulled["warnings"]).contains(&"untrusted_recipient"), "{pulled}");
}
