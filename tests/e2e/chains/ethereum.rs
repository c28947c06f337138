//! ENS names and other forms of a recipient, and the logs of the coin itself.

use alloy::{
    primitives::{Address, Bytes, U256, address},
    sol_types::SolValue,
};
use countersign_providers::{chain::contracts, ens::in_dns_form};
use serde_json::{Value, json};

use super::sandbox_with;
use crate::harness::*;

const ETHEREUM: u64 = 60;

fn resolver() -> Address {
    contracts::built_in()[3].ens_resolver.unwrap().0
}

async fn point(node: &Node, by: &Customer, name: &str, coin_type: u64, to: Address) {
    let record = (in_dns_form(name), coin_type, to).abi_encode_params();
    node.transact(&by.key, Sending::call(resolver(), "setAddress(bytes,uint256,address)", &record)).await;
}

fn paying(recipient: impl ToString, chain: &str) -> Value {
    json!({ "token": "ETH", "amount": "0.01", "recipient": recipient.to_string(), "chain": chain })
}

#[tokio::test]
async fn a_name_is_resolved_once_for_the_paying_chain_and_only_its_address_is_trusted() {
    let (sandbox, node, trader) = sandbox_with("ethereum", &[]).await;
    let (world, client, cent) = (&sandbox.world, &trader.client, units("0.01", 18));
    countersign_sandbox::fund_wallet(&node.url, "ethereum", trader.key.address()).await.unwrap();

    let first = &world.manifest["customers"]["unattended"][0];
    let (savings, own) =
        (parse(&first["address_book"]["savings"]), Client::new(&world.server, text(&first["api_key"])));
    let paid = own.act("token_transfer", "send 0.01 ETH to Savings.ETH on Ethereum").await;
    assert_eq!((&paid["status"], node.coins(savings).await), (&json!("completed"), cent));
    assert!(text(&paid["summary"]).contains(&format!("savings.eth ({savings})")), "{paid}");

    let (friend, thief) = (new_address(), new_address());
    point(&node, &trader, "friend.eth", ETHEREUM, friend).await;
    let request = nfts::with(paying("friend.eth", "ethereum"), json!({ "client_request_id": "once" }));
    let asked = client.until(&client.call("token_transfer", request.clone()).await, "awaiting_wallet").await;
    assert_eq!(codes(&asked["reasons"]), ["untrusted_recipient"]);
    point(&node, &trader, "friend.eth", ETHEREUM, thief).await;
    assert_eq!(client.call("token_transfer", request).await["action_id"], asked["action_id"]);
    trader.countersign(&asked).await.ok();
    client.until(&asked, "completed").await;
    assert_eq!([node.coins(friend).await, node.coins(thief).await], [cent, U256::ZERO]);

    point(&node, &trader, "friend.eth", 0x8000_0000 | 31337, trader.savings).await;
    assert_eq!(client.act("token_transfer", "send 5 USDG to friend.eth").await["status"], "completed");
    assert_eq!(trader.saved().await, units("5", 6));

    let usdc = &world.manifest["chains"]["ethereum"]["tokens"]["USDC"];
    for (recipient, chain, cause) in [
        ("s\u{430}vings.eth".to_owned(), "ethereum", "imitates another"),
        ("sav1ngs.eth".to_owned(), "ethereum", "has no address for Ethereum"),
        ("savings.eth".to_owned(), "robinhood", "has no address for Robinhood Chain"),
        (format!("savings.eth ({thief})"), "ethereum", "and not for"),
        (format!("eth:{friend}"), "robinhood", "is on Ethereum"),
        (format!("eip155:31337:{friend}"), "ethereum", "is on Robinhood Chain"),
        (format!("ethereum:{friend}"), "robinhood", "names no chain"),
        (format!("ethereum:{friend}@324"), "ethereum", "is on chain 324"),
        (format!("ethereum:{friend}?value=2e16"), "ethereum", "asks for 0.02 ETH"),
        (format!("ethereum:{}/transfer?address={friend}", text(usdc)), "ethereum", "asks for the token"),
    ] {
        let refusal = client.ask_in_vain("token_transfer", paying(&recipient, chain)).await;
        assert!(text(&refusal["message"]).contains(cause), "{recipient}: {refusal}");
    }
    let to = trader.savings;
    for recipient in
        [format!("eth:{to}"), format!("eip155:31340:{to}"), format!("ethereum:{to}@31340?value=1e16")]
    {
        let (before, last) =
            (node.coins(to).await, client.read("action_history", json!({ "limit": 1 })).await);
        let repeat = json!({ "repeat_of": (!before.is_zero()).then(|| &last["actions"][0]["action_id"]) });
        let paid = client.act("token_transfer", nfts::with(paying(&recipient, "ethereum"), repeat)).await;
        assert_eq!((&paid["status"], node.coins(to).await - before), (&json!("completed"), cent), "{paid}");
    }

    // As under EIP-7708: it logs a transfer of what it is sent, from its caller to the address in its data.
    let logger = address!("0xfffffffffffffffffffffffffffffffffffffffe");
    let code =
        "0x34600052600035337fddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef60206000a3";
    node.rpc("anvil_setCode", json!([logger, code])).await;
    let mut logging = Sending::coins(logger, cent);
    logging.0.input = Bytes::from(trader.wallet.abi_encode()).into();
    node.transact(&trader.key, logging).await;
    node.mint_to(parse(usdc), &trader.key, trader.wallet, U256::from(7)).await;
    let tokens = "select token from wallet_movements where chain = 'ethereum' and wallet = $1 order by block";
    let indexed = eventually("the index", async || {
        let read = sqlx::query_scalar::<_, String>(tokens).bind(trader.wallet.to_string());
        Some(read.fetch_all(&world.db).await.unwrap()).filter(|tokens| tokens.len() >= 2)
    });
    assert_eq!(indexed.await, [text(usdc), text(usdc)]);

    let publisher = Publisher::start().await;
    let settings = [("ETHEREUM_RPC_URL", &*node.url), ("ETHEREUM_CHAIN_ID", "31340")];
    let mut deployment = publisher.deploy_on(world.clone(), &settings).await;
    deployment.add_worker().await;
    let customer = deployment.world.customer().await;
    countersign_sandbox::fund_wallet(&node.url, "ethereum", customer.wallet).await.unwrap();
    let kept = new_address();
    for (name, url, outcome) in [
        ("kept.eth", publisher.serve("/kept", 200, json!({ "data": Bytes::from(kept.abi_encode()) })), None),
        ("gone.eth", publisher.serve("/gone", 404, ""), Some("needs_clarification")),
        ("down.eth", publisher.serve("/down", 503, ""), Some("provider_read_failed")),
        (
            "plain.eth",
            publisher.serve("/plain", 200, "").replace("https:", "http:"),
            Some("provider_read_failed"),
        ),
    ] {
        let gateway = (in_dns_form(name), url).abi_encode_params();
        node.transact(&trader.key, Sending::call(resolver(), "setGateway(bytes,string)", &gateway)).await;
        match outcome {
            None => drop(customer.carry_out("token_transfer", paying(name, "ethereum")).await),
            Some(error) => assert_eq!(
                customer.client.ask_in_vain("token_transfer", paying(name, "ethereum")).await["error"],
                error
            ),
        }
    }
    assert_eq!((node.coins(kept).await, publisher.received().len()), (cent, 3));

    let report = deployment.operate(&["doctor"]).await;
    for venue in ["V2", "V3", "V4"] {
        assert!(report.contains(&format!("ok    ethereum: Uniswap {venue} quotes about 29.9")), "{report}");
    }
    let quoter = contracts::built_in()[3].v4.as_ref().unwrap().quoter;
    node.rpc("anvil_setCode", json!([quoter, "0x60006000fd"])).await;
    node.mine(1).await;
    let report = String::from_utf8(run(deployment.command(&["doctor"])).await.stdout).unwrap();
    assert!(report.contains("FAIL  ethereum: a quote from Uniswap V4"), "{report}");
}
