//! Nodes that lag, cap their logs, filter or drop what they are sent, or finalise at once.

use std::sync::{Arc, Mutex};

use alloy::{consensus::Transaction, primitives::U256};
use countersign_sandbox::fault_proxy::block_parameter;
use countersign_store::leadership::Leaderships;
use serde_json::{Value, json};

use super::{
    links::FIVE_MINUTES_PASS,
    sending::{PAY, assert_paid_once, decode},
};
use crate::harness::*;

#[tokio::test]
async fn c3_a_node_that_lags_only_delays_a_sale_and_is_never_asked_for_its_latest_state() {
    let rig = Rig::with_own_chain(&[]).await;
    let (trader, meme) = (&rig.trader, rig.deployment.world.token("MEME"));
    let unnamed = Arc::new(Mutex::new(Vec::new()));
    for (lag, dollars) in [(Fault::StateLags(1), 20), (Fault::NodeLags(2), 30)] {
        let noted = unnamed.clone();
        rig.proxy.set(move |method, params| {
            let is_named = |at: usize| params[at].as_str().is_some_and(|block| block.starts_with("0x"));
            noted
                .lock()
                .unwrap()
                .extend(block_parameter(method).filter(|at| !is_named(*at)).map(|_| method.to_owned()));
            lag.clone()
        });
        // So that even the lagging node has seen the wallet funded.
        rig.node.mine(2).await;
        let bought = trader.client.act("token_buy", format!("buy ${dollars} of MEME")).await;
        let balances = trader.client.read("wallet_balances", json!({})).await;
        let held = entry(&balances["balances"], "token", meme).expect("what was just bought");
        assert_eq!(units(text(&held["amount"]), 18), moved(&bought, "in"));

        let sold = trader.client.act("token_sell", "sell all my MEME").await;
        assert_eq!(
            (&sold["status"], moved(&sold, "out")),
            (&json!("completed"), moved(&bought, "in")),
            "{sold}"
        );
        assert_eq!(rig.node.tokens(meme, trader.wallet).await, U256::ZERO);
    }
    assert_eq!(*unnamed.lock().unwrap(), [""; 0]);

    // The next request reaches another node, which has not seen what the first reported as completed.
    rig.proxy.behave();
    trader.client.act("token_transfer", PAY).await;
    rig.proxy.always(Fault::NodeLags(2));
    let balances = trader.client.read("wallet_balances", json!({})).await;
    assert_eq!(entry(&balances["balances"], "token", trader.world.token("USDG")).unwrap()["amount"], "995");
    trader.check_books().await;
}

#[tokio::test]
async fn c3_a_reorg_of_the_last_step_that_the_watcher_has_not_seen_only_delays_the_next() {
    let mut rig = Rig::with_own_chain(&[]).await;
    rig.node.stop_mining().await;
    let buy = rig.trader.start("token_buy", "buy $20 of MEME").await;
    rig.node.until_pending(1).await;
    rig.node.mine(1).await;
    let bought = rig.trader.client.until(&buy, "completed").await;
    rig.kill_worker();
    rig.node.rpc("anvil_reorg", json!([1, []])).await;
    // While somebody else leads the watcher, the new worker learns of no reorg.
    let lead = Leaderships::new(rig.deployment.world.db.clone()).acquire("watch:robinhood").await.unwrap();
    rig.deployment.add_worker().await;
    let sale = rig.trader.start("token_sell", "sell all my MEME").await;
    rig.deployment.processes[1].says("job left unfinished").await;

    drop(lead);
    rig.node.rpc("evm_setAutomine", json!([true])).await;
    assert_eq!(moved(&rig.trader.client.until(&sale, "completed").await, "out"), moved(&bought, "in"));
    assert_eq!(rig.trader.nonce().await, U256::from(3));
    rig.trader.check_books().await;
}

#[tokio::test]
async fn h11_an_unsent_swap_expires_under_a_log_cap_after_a_restart_and_where_finality_takes_two_blocks() {
    let mut rig = Rig::with_own_chain(&[]).await;
    let (world, node) = (rig.deployment.world.clone(), rig.node.clone());
    let customer = world.customer().await;
    let capped = |finality: u64| {
        move |method: &str, _: &Value| {
            if method == GET_LOGS { Fault::LogsCapped(10) } else { Fault::FinalAfter(finality) }
        }
    };
    node.mine(2_100).await;
    rig.proxy.set(capped(2_100));
    let action = customer.client.ask("token_buy", "buy $25 of MEME").await;
    customer.owner.open(&action).await.claim().await.ok();
    world.age(&action, FIVE_MINUTES_PASS).await;
    customer.client.until(&action, "unresolved").await;
    // A new watcher trusts nothing after the finalized block, which is long before the claim.
    rig.kill_worker();
    node.mine(150).await;
    rig.deployment.add_worker().await;
    rig.proxy.until_slow_rounds(1).await;

    rig.proxy.set(capped(2));
    node.rpc("evm_increaseTime", json!([400])).await;
    let expired = eventually("its expiry", async || {
        node.mine(5).await;
        Some(customer.client.status(&action).await).filter(|action| action["status"] != "unresolved")
    });
    assert_eq!(expired.await["status"], "expired");
}

#[tokio::test]
async fn d6_a_transaction_that_is_accepted_and_then_dropped_is_sent_again() {
    let rig = Rig::start(&[]).await;
    rig.proxy.on(SEND, Fault::Swallowed);
    let action = rig.trader.start("token_transfer", PAY).await;
    rig.proxy.until_fired(2, SEND, &Fault::Swallowed).await;
    rig.proxy.behave();
    assert_paid_once(&rig, &action).await;
}

#[tokio::test]
async fn d11_what_the_chains_compliance_filter_rejects_is_named_and_cancelled_at_once() {
    let rig = Rig::start(&[]).await;
    let trader = &rig.trader;
    // At first the sender itself is filtered, so the cancellation is too.
    rig.proxy.on(SEND, Fault::Filtered);
    let action = trader.start("token_transfer", PAY).await;
    let parked = trader
        .client
        .until_it(&action, "the reason", |action| codes(&action["warnings"]) == ["parked"])
        .await;
    assert!(text(&parked["warnings"][0]["message"]).contains("compliance filter"), "{parked}");

    let is_payment = |params: &Value| !decode(&params[0]).input().is_empty();
    rig.proxy.set(
        move |method, params| {
            if method == SEND && is_payment(params) { Fault::Filtered } else { Fault::None }
        },
    );
    let cancelled = trader.client.until(&action, "cancelled").await;
    assert!(text(&cancelled["message"]).contains("compliance filter"), "{cancelled}");
    assert_eq!((trader.saved().await, rig.proxy.sent().len()), (U256::ZERO, 2));
    trader.check_books().await;
}

#[tokio::test]
async fn an_error_of_the_call_is_not_blamed_on_the_node() {
    let rig = Rig::start(&[]).await;
    let read = json!({ "address": rig.deployment.world.token("USDG"), "function": "totalSupply()" });
    rig.proxy.on("eth_call", Fault::Refuse("invalid jump destination"));
    assert_eq!(
        rig.trader.client.try_call("contract_read", read).await.refusal()["error"],
        "simulation_failed"
    );
    for (words, error) in [
        ("gas required exceeds allowance (50000000)", "simulation_failed"),
        ("insufficient funds for transfer", "insufficient_funds"),
    ] {
        rig.proxy.on("eth_estimateGas", Fault::Refuse(words));
        assert_eq!(rig.trader.client.act("token_transfer", PAY).await["error"], error);
    }
}

#[tokio::test]
async fn a_simulation_names_the_present_time_where_geth_would_add_twelve_seconds() {
    let rig = Rig::start(&[]).await;
    let times = Arc::new(Mutex::new(Vec::new()));
    let noted = times.clone();
    rig.proxy.set(move |method, params| {
        let time = &params[0]["blockStateCalls"][0]["blockOverrides"]["time"];
        noted.lock().unwrap().extend((method == "eth_simulateV1").then(|| time.clone()));
        Fault::None
    });
    let done = rig.trader.client.act("token_transfer", PAY).await;
    let block = json!([U256::from(done["transactions"][0]["block_number"].as_u64().unwrap()), false]);
    let mined_at: U256 = parse(&rig.node.rpc("eth_getBlockByNumber", block).await["timestamp"]);
    assert!(parse::<U256>(&times.lock().unwrap()[0]) <= mined_at + U256::from(2));
}

#[tokio::test]
async fn under_a_cap_of_ten_blocks_the_index_keeps_within_its_budget_and_doctor_refuses_a_cap_of_five() {
    let mut rig = Rig::with_own_chain(&[]).await;
    rig.node.stop_mining().await;
    rig.proxy.always(Fault::LogsCapped(10));
    rig.deployment.set("INDEX_REQUESTS_PER_SECOND", "200");
    rig.deployment.add_worker().await;
    let indexed = async || {
        let network =
            rig.trader.client.read("meta_network_capabilities", json!({ "chain": "robinhood" })).await;
        network["indexes"][0]["indexedBlock"].as_u64()
    };
    eventually("the index", indexed).await;

    // A minute of a chain that makes ten blocks a second.
    let (asked, before) = (Arc::new(Mutex::new(0)), rig.node.head().await);
    let counted = asked.clone();
    rig.proxy.set(move |method, params| {
        // Only what is asked about these blocks. Looks at the head and at older blocks go by the clock.
        let block = if method == GET_LOGS { &params[0]["fromBlock"] } else { &params[0] };
        let number = block.as_str().and_then(|block| u64::from_str_radix(block.strip_prefix("0x")?, 16).ok());
        *counted.lock().unwrap() += usize::from(number > Some(before));
        Fault::LogsCapped(10)
    });
    rig.node.rpc("anvil_mine", json!([600, 0])).await;
    let head = rig.node.head().await;
    eventually("the index to catch up", async || indexed().await.filter(|block| *block >= head)).await;
    let requests = *asked.lock().unwrap();
    assert!(
        (60..60 * 7).contains(&requests),
        "{requests} requests, where the default budget for a minute is 600"
    );

    rig.deployment.set("INDEX_REQUESTS_PER_SECOND", "10");
    let newest = rig.node.rpc("eth_getBlockByNumber", json!(["latest", false])).await;
    for (cap, verdict) in
        [(10, "ok    ROBINHOOD_RPC_URL, URL 1: ranges of logs"), (5, "a plan that serves at least 10 blocks")]
    {
        let newest = newest.clone();
        rig.proxy.set(move |method, params| match (method, params[0].as_str()) {
            ("eth_getBlockByNumber", Some(number)) if number.starts_with("0x") => {
                let seconds = (parse::<U256>(&newest["number"]) - parse::<U256>(&params[0])) / U256::from(10);
                let time = parse::<U256>(&newest["timestamp"]) - seconds;
                Fault::Answer(json!({ "number": number, "hash": newest["hash"], "parentHash": newest["parentHash"], "timestamp": time }))
            }
            _ => Fault::LogsCapped(cap),
        });
        let output = run(rig.deployment.command(&["doctor"])).await;
        let said = String::from_utf8(output.stdout).unwrap();
        assert!(said.contains(verdict) && output.status.success() == (cap == 10), "{said}");
    }
}
