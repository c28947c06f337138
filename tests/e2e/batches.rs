//! Several payments as one action, judged by what each recipient holds.

use alloy::{
    primitives::{Address, U256},
    sol_types::SolValue,
};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{grants::Kind, nfts::column, *};

/// The first gets 1 of the token, the second 2, and so on.
fn paying(token: impl ToString, team: &[Address]) -> Value {
    let payment = |(amount, to): (u32, &Address)| json!({ "token": token.to_string(), "amount": amount, "recipient": to });
    json!({ "transfers": Vec::from_iter((1..).zip(team).map(payment)) })
}

async fn held(node: &Node, token: Address, team: &[Address], decimals: u8) -> Vec<u32> {
    let balances = futures::future::join_all(team.iter().map(|to| node.tokens(token, *to))).await;
    balances.into_iter().map(|raw| (raw / units("1", decimals)).to()).collect()
}

#[tokio::test]
async fn fifty_are_each_paid_once_through_killed_workers_and_one_blocked_stops_all() {
    let mut rig = Rig::with_own_chain(&[]).await;
    let (world, team) = (rig.deployment.world.clone(), [(); 50].map(|()| new_address()));
    let (usdg, client) = (world.token("USDG"), rig.trader.client.clone());
    rig.node.mint_to(usdg, &rig.trader.key, rig.trader.wallet, units("1275", 6)).await;
    rig.trader.open_books().await;
    let (mut with_thief, thief) = (team, new_address());
    with_thief[37] = thief;
    world.list(thief, "blocked", "theft").await;
    let stopped = client.act("batch_transfer", paying("USDG", &with_thief)).await;
    assert_eq!((&stopped["status"], rig.proxy.sent().len()), (&json!("rejected"), 0), "{stopped}");
    assert!(text(&stopped["message"]).contains(&thief.to_string()));

    let asked = client.act("batch_transfer", paying("USDG", &team)).await;
    assert!(codes(&asked["reasons"]).contains(&"over_action_limit"), "{asked}");
    // Once when the node has the 10th payment and the worker does not know, and once before the node has the 30th.
    let mut seen = Vec::new();
    rig.proxy.set(move |method, params| {
        let is_new = method == SEND && !seen.contains(&params[0]);
        seen.extend(is_new.then(|| params[0].clone()));
        match (is_new, seen.len()) {
            (true, 10) => Fault::HoldAfter,
            (true, 30) => Fault::HoldBefore,
            _ => Fault::None,
        }
    });
    rig.trader.countersign(&asked).await.ok();
    for fault in [Fault::HoldAfter, Fault::HoldBefore] {
        rig.proxy.until_fired(1, SEND, &fault).await;
        rig.kill_worker();
        rig.deployment.add_worker().await;
        rig.hurry_the_sweeper().await;
    }
    let paid = client.until(&asked, "completed").await;
    assert_eq!(held(&rig.node, usdg, &team, 6).await, Vec::from_iter(1..=50));
    assert_eq!(
        (column(&paid["parts"], "status"), rig.trader.nonce().await),
        (vec!["completed"; 50], U256::from(50))
    );
    assert!(
        text(&paid["summary"]).ends_with("completed; the wallet made 50 payments ($1275.00)."),
        "{}",
        paid["summary"]
    );
    rig.trader.check_books().await;
}

#[tokio::test]
async fn a_part_that_reverts_fails_the_action_and_each_part_says_what_became_of_it() {
    let rig = Rig::with_own_chain(&[]).await;
    let (world, node, client, team) =
        (&rig.deployment.world, &rig.node, &rig.trader.client, [(); 3].map(|()| new_address()));
    let token = world.new_token("MEME").await;
    node.mint_to(token, &rig.trader.key, rig.trader.wallet, units("6", 18)).await;
    let asked = client.act("batch_transfer", paying(token, &team)).await;
    node.stop_mining().await;
    rig.trader.countersign(&asked).await.ok();
    node.until_pending(3).await;
    node.guard_token(token, &format!("600035 60e01c 63a9059cbb 14 600435 73{:x} 14 16", team[1])).await;
    node.mine(1).await;
    let failed = client.until(&asked, "failed").await;
    assert_eq!(
        (held(node, token, &team, 18).await, column(&failed["parts"], "status")),
        (vec![1, 0, 3], vec!["completed", "failed", "completed"])
    );
    assert_eq!(
        (&failed["error"], column(&failed["effects"], "amount")),
        (&json!("reverted"), vec!["1", "3"])
    );
    assert!(
        text(&failed["summary"]).ends_with("2 went through, and must not be asked for again."),
        "{failed}"
    );

    let earlier = "update actions set created_at = created_at - interval '2 days', state_since = state_since - interval '2 days'";
    sqlx::query(earlier).execute(&world.db).await.unwrap();
    node.rpc("anvil_setCode", json!([token, node.code(world.token("MEME")).await])).await;
    node.mine_only_for_transactions().await;
    node.mint_to(token, &rig.trader.key, rig.trader.wallet, units("6", 18)).await;
    let again = client.ask_unawares("batch_transfer", paying(token, &team)).await;
    let again = client.until(&again, "awaiting_wallet").await;
    assert!(codes(&again["reasons"]).contains(&"similar_recent_action"), "{again}");
}

#[tokio::test]
async fn the_limits_count_the_total_and_a_batch_in_another_order_is_a_repeat() {
    let trader = World::shared().trader().await;
    let (client, own) = (&trader.client, trader.key.address());
    let both = |first: &str, second: &str| format!("send {first} USDG to savings and {second} USDG to {own}");
    assert_eq!(
        codes(&client.act("batch_transfer", both("200", "100")).await["reasons"]),
        ["over_action_limit"]
    );
    assert_eq!(client.act("batch_transfer", both("20", "10")).await["status"], "completed");
    assert_eq!(
        (trader.saved().await, trader.used().await / units("1", 6) >= U256::from(30)),
        (units("20", 6), true)
    );
    let again =
        client.ask_unawares("batch_transfer", format!("send 10 USDG to {own} and 20 USDG to savings")).await;
    assert_eq!(codes(&client.until(&again, "awaiting_wallet").await["reasons"]), ["similar_recent_action"]);
    assert_eq!(client.act("batch_transfer", both("600", "600")).await["error"], "insufficient_funds");
    for (sentence, cause) in [
        ("send 5 USDG to savings and 5 USDG to savings", "Payments 1 and 2"),
        ("send 5 USDG to savings and 6 to nobody2", "Payment 2:"),
    ] {
        assert!(
            text(&client.ask_in_vain("batch_transfer", sentence).await["message"]).starts_with(cause),
            "{sentence}"
        );
    }
}

#[tokio::test]
async fn a_spender_pays_each_under_its_grant() {
    let trader = World::shared().permitted(Kind::Periodic, &[("USDG", "100")]).await;
    trader.unattended("batch_transfer", "send 5 USDG to savings and 7 USDG to savings").await;
    assert_eq!(trader.saved().await, units("12", 6));
    let past_the_grant =
        json!({ "command": "send 50 USDG to savings and 60 USDG to savings", "preview": true });
    let previewed = trader.client.ask("batch_transfer", past_the_grant).await;
    assert_eq!(
        (&previewed["would"], codes(&previewed["reasons"])),
        (&json!("need_link"), vec!["not_granted"]),
        "{previewed}"
    );
}

/// As a wallet that has taken on code makes them: in one transaction to itself.
async fn sign_as_one(customer: &Customer, action: &Value) -> Value {
    let (node, link) =
        (customer.world.robinhood(), customer.owner.open(action).await.claiming("takes_batch", json!(true)));
    let released = link.claim().await.ok();
    let call = |call: &Value| {
        (
            parse::<Address>(&call["to"]),
            parse::<U256>(&call["value"]),
            parse::<alloy::primitives::Bytes>(&call["data"]),
        )
    };
    let calls = Vec::from_iter(released["calls"].as_array().unwrap().iter().map(call));
    node.rpc(
        "anvil_setCode",
        json!([customer.wallet, format!("0xef0100{:x}", countersign_providers::delegation::DELEGATE.0)]),
    )
    .await;
    let mode = alloy::primitives::B256::right_padding_from(&[1]);
    let data = calldata(
        "execute(bytes32,bytes)",
        &(mode, alloy::primitives::Bytes::from(calls.abi_encode())).abi_encode_params(),
    );
    let hash = node
        .transact(
            &customer.key,
            Sending::payload(&json!({ "to": customer.wallet, "value": "0", "data": data })),
        )
        .await;
    link.report(hash).await.ok();
    customer.client.until(action, "completed").await
}

#[tokio::test]
async fn a_wallet_that_batches_signs_once_and_any_other_once_for_each() {
    let world = World::shared();
    let (customer, node, usdg, team) =
        (world.customer().await, world.robinhood(), world.token("USDG"), [(); 3].map(|()| new_address()));
    let one_by_one = customer.carry_out("batch_transfer", paying("USDG", &team)).await;
    assert_eq!(
        (held(&node, usdg, &team, 6).await, column(&one_by_one["parts"], "status")),
        (vec![1, 2, 3], vec!["completed"; 3])
    );

    let [first, second, third] = team;
    let sentence = format!("send 0.01 ETH to {first}, 4 USDG to {second} and 0.02 ETH to {third}");
    let paid = sign_as_one(&customer, &customer.client.act("batch_transfer", sentence).await).await;
    assert_eq!(
        [node.coins(first).await, node.tokens(usdg, second).await, node.coins(third).await],
        [units("0.01", 18), units("6", 6), units("0.02", 18)]
    );
    assert_eq!(
        (column(&paid["effects"], "amount"), paid["transactions"].as_array().unwrap().len()),
        (vec!["0.01", "0.02", "4"], 1)
    );

    node.rpc("anvil_setBalance", json!([customer.wallet, units("0.05", 18)])).await;
    let rebalancing =
        customer.client.act("portfolio_rebalance", "rebalance to 30% ETH, 10% AAPL and 60% USDG").await;
    let (before, rebalanced) =
        (node.coins(customer.wallet).await, sign_as_one(&customer, &rebalancing).await);
    let told = |symbol: &str| {
        parse::<U256>(
            &rebalanced["effects"]
                .as_array()
                .unwrap()
                .iter()
                .find(|effect| effect["symbol"] == symbol)
                .unwrap()["raw_amount"],
        )
    };
    assert_eq!(
        (
            node.coins(customer.wallet).await + fee(&rebalanced) - before,
            node.tokens(world.token("AAPL"), customer.wallet).await
        ),
        (told("ETH"), told("AAPL"))
    );
}

#[tokio::test]
async fn the_owners_file_is_paid_only_once_signed_and_never_in_safe_mode() {
    let trader = World::shared().trader().await;
    let file = "Payroll\r\nRecipient;Amount;Note\r\nsavings;12,50;March\r\nTotal;12,50;\r\n";
    let reading =
        trader.owner.request(Method::POST, "account/payments/read?chain=robinhood&token=usdg").body(file);
    let transfers = Reply::to(reading.header("origin", &trader.world.server.origin)).await.ok();
    let pay = async |id: &str| {
        let request = json!({ "client_request_id": id, "chain": "robinhood", "wallet": trader.wallet, "transfers": transfers });
        trader
            .client
            .until_it(&trader.owner.post("account/payments", request).await.ok(), "its end", |action| {
                action["terminal"] == true
            })
            .await
    };
    let asked = pay("march").await;
    assert_eq!((&asked["status"], trader.saved().await), (&json!("awaiting_wallet"), U256::ZERO));
    trader.countersign(&asked).await.ok();
    trader.client.until(&asked, "completed").await;
    assert_eq!(
        (&pay("march").await["action_id"], trader.saved().await),
        (&asked["action_id"], units("12.5", 6))
    );
    trader.adjust(json!({ "safe_mode": true })).await;
    assert_eq!(pay("april").await["error"], "safe_mode");
}
