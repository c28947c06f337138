//! The server signs and sends, and is killed, lied to and outbid while it does.

use alloy::{
    consensus::{Transaction, TxEnvelope},
    eips::Decodable2718,
    network::TransactionBuilder,
    primitives::{Bytes, U256},
    signers::local::PrivateKeySigner,
};
use chacha20poly1305::{
    KeyInit, XChaCha20Poly1305,
    aead::{Aead, Payload},
};
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::harness::*;

pub const PAY: &str = "send 5 USDG to savings";
const GWEI: u128 = 1_000_000_000;

pub fn decode(raw: &Value) -> TxEnvelope {
    TxEnvelope::decode_2718_exact(&parse::<Bytes>(raw)).unwrap()
}

pub async fn assert_paid_once(rig: &Rig, action: &Value) -> Value {
    let done = rig.trader.client.until(action, "completed").await;
    assert_eq!((rig.trader.saved().await, rig.trader.nonce().await), (units("5", 6), U256::ONE));
    rig.trader.check_books().await;
    done
}

pub async fn until_parked(rig: &Rig, action: &Value) -> Value {
    rig.trader.client.until_it(action, "parked", |action| codes(&action["warnings"]) == ["parked"]).await
}

pub async fn set_base_fee(node: &Node, gwei: u128) {
    node.rpc("anvil_setNextBlockBaseFeePerGas", json!([U256::from(gwei * GWEI)])).await;
}

#[tokio::test]
async fn d1_a_crash_before_the_decision_or_after_signing_executes_once() {
    // The first is read for the decision, and the second is written after the signature.
    for lock in ["lock paid_recipients", "lock attempts in share mode"] {
        let mut rig = Rig::start(&[]).await;
        let db = rig.deployment.world.db.clone();
        let mut obstacle = db.begin().await.unwrap();
        sqlx::query(lock).execute(&mut *obstacle).await.unwrap();
        let action = rig.trader.start("token_transfer", PAY).await;
        let blocked =
            "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
        eventually("the worker to get there", async || {
            sqlx::query(blocked).fetch_optional(&db).await.unwrap()
        })
        .await;
        rig.kill_worker();
        obstacle.rollback().await.unwrap();
        assert_eq!(rig.proxy.sent(), [Value::Null; 0]);

        rig.hurry_the_sweeper().await;
        rig.deployment.add_worker().await;
        assert_paid_once(&rig, &action).await;
    }
}

#[tokio::test]
async fn d1_a_crash_after_saving_or_after_sending_executes_once() {
    for fault in [Fault::HoldBefore, Fault::HoldAfter] {
        let mut rig = Rig::start(&[]).await;
        rig.proxy.set({
            let fault = fault.clone();
            // Or the watcher might finish the action before the crash.
            move |method, _| match method {
                SEND => fault.clone(),
                "eth_getTransactionReceipt" => Fault::Answer(Value::Null),
                _ => Fault::None,
            }
        });
        let action = rig.trader.start("token_transfer", PAY).await;
        rig.proxy.until_fired(1, SEND, &fault).await;
        rig.kill_worker();
        assert_eq!(rig.trader.client.status(&action).await["status"], "submitted");
        rig.proxy.behave();
        rig.deployment.add_worker().await;
        assert_paid_once(&rig, &action).await;
        assert_eq!(rig.proxy.sent().len(), 1);
    }
}

#[tokio::test]
async fn d2_when_the_nodes_reply_is_lost_the_same_bytes_are_sent_again() {
    let rig = Rig::with_own_chain(&[]).await;
    rig.node.stop_mining().await;
    rig.proxy.on(SEND, Fault::LoseReply);
    let action = rig.trader.start("token_transfer", PAY).await;
    rig.proxy.until_fired(3, SEND, &Fault::LoseReply).await;
    rig.node.mine(1).await;
    assert_paid_once(&rig, &action).await;
    assert_eq!(rig.proxy.sent().len(), 1);
}

#[tokio::test]
async fn d3_a_paused_worker_that_wakes_after_a_takeover_signs_nothing() {
    let mut rig = Rig::start(&[]).await;
    rig.proxy.on("eth_estimateGas", Fault::HoldAfter);
    let action = rig.trader.start("token_transfer", PAY).await;
    rig.proxy.until_fired(1, "eth_estimateGas", &Fault::HoldAfter).await;
    rig.deployment.processes[1].signal(Signal::SIGSTOP);
    rig.proxy.behave();
    rig.proxy.release();

    // The paused worker still leads the chain's watcher, until the database ends its idle connection.
    rig.deployment.add_worker().await;
    rig.hurry_the_sweeper().await;
    assert_paid_once(&rig, &action).await;
    rig.deployment.processes[1].signal(Signal::SIGCONT);
    // It finishes the job in hand before it exits.
    let mut woken = rig.deployment.processes.remove(1);
    assert!(tokio::task::spawn_blocking(move || woken.end(Signal::SIGTERM)).await.unwrap());
    assert_paid_once(&rig, &action).await;
    assert_eq!(rig.proxy.sent().len(), 1);
}

#[tokio::test]
async fn d4_nonce_too_low_while_receipts_lag_never_takes_a_new_nonce() {
    let rig = Rig::start(&[("FEE_BUMP_AFTER_SECONDS", "0")]).await;
    let (hidden, mut has_sent) = (Fault::Answer(Value::Null), false);
    rig.proxy.set(move |method, _| match method {
        SEND if std::mem::replace(&mut has_sent, true) => Fault::Refuse("nonce too low"),
        SEND => Fault::LoseReply,
        "eth_getTransactionReceipt" => Fault::Answer(Value::Null),
        // The same lagging node has not seen the nonce move.
        "eth_getTransactionCount" => Fault::Answer(json!("0x0")),
        _ => Fault::None,
    });
    let action = rig.trader.start("token_transfer", PAY).await;
    rig.proxy.until_fired(3, SEND, &Fault::Refuse("nonce too low")).await;
    rig.proxy.on("eth_getTransactionReceipt", hidden.clone());
    rig.proxy
        .until_fired(
            rig.proxy.times_fired("eth_getTransactionReceipt", &hidden) + 6,
            "eth_getTransactionReceipt",
            &hidden,
        )
        .await;
    assert_eq!(rig.trader.client.status(&action).await["status"], "submitted");
    rig.proxy.behave();
    assert_paid_once(&rig, &action).await;
    assert_eq!(rig.proxy.sent().len(), 1);
}

/// Opens the stored key as docs/safety.md says that it is sealed.
async fn embedded_key(trader: &Trader) -> PrivateKeySigner {
    let sealed: Vec<u8> =
        sqlx::query_scalar("select sealed from sealed_keys").fetch_one(&trader.world.db).await.unwrap();
    let (nonce, msg) = sealed.split_first_chunk::<24>().unwrap();
    let binding = format!("countersign wallet v1 {} {}", trader.id, trader.wallet);
    let secret = XChaCha20Poly1305::new(&[1; 32].into())
        .decrypt(&(*nonce).into(), Payload { msg, aad: binding.as_bytes() });
    PrivateKeySigner::from_slice(&secret.unwrap()).unwrap()
}

#[tokio::test]
async fn d5_when_an_outsider_takes_the_nonce_the_action_is_replaced_at_finality_and_not_resent() {
    let rig = Rig::with_own_chain(&[]).await;
    let trader = &rig.trader;
    rig.node.rpc("evm_setIntervalMining", json!([0])).await;
    rig.proxy.on(SEND, Fault::Drop);
    let action = trader.start("token_transfer", PAY).await;
    rig.proxy.until_fired(1, SEND, &Fault::Drop).await;
    rig.node.rpc("evm_setAutomine", json!([true])).await;
    rig.node
        .transact(
            &embedded_key(trader).await,
            Sending(Sending::coins(new_address(), U256::ONE).0.with_nonce(0)),
        )
        .await;
    rig.proxy.behave();
    rig.proxy.until_slow_rounds(2).await;
    assert_eq!(trader.client.status(&action).await["status"], "submitted");

    rig.node.finalise().await;
    let replaced = trader.client.until_final(&action).await;
    assert_eq!(
        json!([replaced["status"], replaced["error"], replaced["effects"]]),
        json!(["failed", "replaced", []])
    );
    assert_eq!((trader.saved().await, trader.used().await), (U256::ZERO, U256::ZERO));
    trader.client.until(&trader.start("token_transfer", "send 1 USDG to savings").await, "completed").await;
    assert_eq!((trader.saved().await, trader.nonce().await), (units("1", 6), U256::from(2)));
}

#[tokio::test]
async fn d6_a_dropped_transaction_is_sent_again() {
    let rig = Rig::with_own_chain(&[]).await;
    rig.node.stop_mining().await;
    let action = rig.trader.start("token_transfer", PAY).await;
    rig.node.until_pending(1).await;
    rig.node.rpc("anvil_dropAllTransactions", json!([])).await;
    rig.node.until_pending(1).await;
    rig.node.mine(1).await;
    assert_paid_once(&rig, &action).await;
}

#[tokio::test]
async fn d6_when_fees_spike_the_offer_rises_to_its_cap_and_the_action_is_parked() {
    let rig = Rig::with_own_chain(&[]).await;
    rig.node.stop_mining().await;
    let price: U256 = parse(&rig.node.rpc("eth_gasPrice", json!([])).await);
    rig.proxy.on(SEND, Fault::Drop);
    let action = rig.trader.start("token_transfer", PAY).await;
    rig.proxy.until_fired(1, SEND, &Fault::Drop).await;
    set_base_fee(&rig.node, 100).await;
    rig.proxy.behave();
    assert!(text(&until_parked(&rig, &action).await["warnings"][0]["message"]).contains("fees"));
    let offers: Vec<TxEnvelope> = rig.proxy.sent().iter().map(decode).collect();
    assert!(offers.len() > 1 && offers.iter().all(|offer| offer.nonce() == 0));
    assert_eq!(U256::from(offers.last().unwrap().max_fee_per_gas()), price * U256::from(5));

    set_base_fee(&rig.node, 3).await;
    rig.node.until_pending(1).await;
    rig.node.mine(1).await;
    assert_eq!(assert_paid_once(&rig, &action).await["warnings"], json!([]));
}

#[tokio::test]
async fn d6_an_offer_above_the_market_that_is_not_mined_is_not_blamed_on_fees() {
    let rig = Rig::with_own_chain(&[("FEE_BUMP_AFTER_SECONDS", "0")]).await;
    rig.node.stop_mining().await;
    // The worker hears that the node has its bytes, so that blocks can be made without them.
    rig.proxy.on(SEND, Fault::Refuse("already known"));
    let action = rig.trader.start("token_transfer", PAY).await;
    let until_told = async |words: &str| {
        let is_told =
            |action: &Value| action["warnings"][0]["message"].as_str().is_some_and(|why| why.contains(words));
        rig.trader.client.until_it(&action, words, is_told).await
    };
    until_told("no new block since").await;
    rig.node.rpc("evm_increaseTime", json!([5])).await;
    rig.node.mine(1).await;
    until_told("more than the going fee").await;

    rig.proxy.behave();
    rig.node.until_pending(1).await;
    rig.node.mine(1).await;
    assert_eq!(assert_paid_once(&rig, &action).await["warnings"], json!([]));
}

#[tokio::test]
async fn d6_a_transaction_that_no_block_takes_is_cancelled_in_the_end() {
    let rig = Rig::with_own_chain(&[("CANCEL_AFTER_SECONDS", "3")]).await;
    rig.proxy.set(|method, params| {
        if method == SEND && !decode(&params[0]).input().is_empty() {
            Fault::Refuse("txpool is full")
        } else {
            Fault::None
        }
    });
    let action = rig.trader.start("token_transfer", PAY).await;
    eventually("the signature", async || rig.proxy.sent().first().map(drop)).await;
    // Or the wallet would stay blocked, for its owner too.
    rig.trader.adjust(json!({ "safe_mode": true })).await;
    assert_eq!(rig.trader.client.until(&action, "cancelled").await["transactions"][0]["status"], "replaced");
    rig.node.finalise().await;
    rig.trader.client.until_final(&action).await;
    assert_eq!(rig.trader.saved().await, U256::ZERO);
    assert!((U256::ONE..units("1", 6)).contains(&rig.trader.used().await), "only the fee is charged");
    rig.trader.check_books().await;
}

#[tokio::test]
async fn d7_an_old_attempt_that_beats_its_bump_and_its_cancellation_is_a_success() {
    let rig = Rig::with_own_chain(&[("FEE_BUMP_AFTER_SECONDS", "0")]).await;
    rig.node.stop_mining().await;
    let mut first = None;
    rig.proxy.set(move |method, params| {
        if method == SEND && *first.get_or_insert(params.clone()) != *params {
            Fault::Drop
        } else {
            Fault::None
        }
    });
    let action = rig.trader.start("token_transfer", PAY).await;
    rig.proxy.until_fired(1, SEND, &Fault::Drop).await;
    assert_eq!(rig.trader.client.run("action_cancel", action.clone()).await["result"]["cancelled"], false);
    eventually("the cancellation", async || {
        rig.proxy.sent().iter().any(|raw| decode(raw).input().is_empty()).then_some(())
    })
    .await;
    rig.node.mine(1).await;
    let done = assert_paid_once(&rig, &action).await;
    assert_eq!(done["transactions"][0]["hash"], decode(&rig.proxy.sent()[0]).tx_hash().to_string());
}

#[tokio::test]
async fn d7_a_cancellation_that_is_mined_first_cancels() {
    let rig = Rig::with_own_chain(&[]).await;
    rig.node.stop_mining().await;
    let action = rig.trader.start("token_transfer", PAY).await;
    rig.node.until_pending(1).await;
    rig.trader.client.run("action_cancel", action.clone()).await;
    let is_in_the_pool = async || {
        rig.node
            .rpc("eth_getTransactionByHash", json!([decode(rig.proxy.sent().get(1)?).tx_hash()]))
            .await
            .as_object()
            .map(drop)
    };
    eventually("the cancellation", is_in_the_pool).await;
    rig.node.mine(1).await;
    assert_eq!(rig.trader.client.until(&action, "cancelled").await["error"], "cancelled");
    assert_eq!(rig.trader.saved().await, U256::ZERO);
    rig.trader.check_books().await;
}

#[tokio::test]
async fn d8_out_of_gas_money_it_is_parked_with_its_nonce_and_its_reservation() {
    let rig = Rig::start(&[]).await;
    let trader = &rig.trader;
    rig.proxy.on(SEND, Fault::Drop);
    let action = trader.start("token_transfer", PAY).await;
    rig.proxy.until_fired(1, SEND, &Fault::Drop).await;
    rig.node.rpc("anvil_setBalance", json!([trader.wallet, "0x0"])).await;
    rig.proxy.behave();
    assert!(text(&until_parked(&rig, &action).await["warnings"][0]["message"]).contains("topped up"));
    assert!(trader.used().await > units("5", 6));

    rig.node.rpc("anvil_setBalance", json!([trader.wallet, units("10", 18)])).await;
    assert_paid_once(&rig, &action).await;
    assert_eq!(rig.proxy.sent().len(), 1);
}

#[tokio::test]
async fn d9_a_kill_switch_in_mid_flight_stops_new_signatures_and_not_the_tracking() {
    let switches =
        [("SAFE_MODE", "on", "rejected"), ("MCP_DELEGATED_TRADING_ENABLED", "off", "awaiting_wallet")];
    for (flag, value, waiting_becomes) in switches {
        let rig = Rig::start(&[("FEE_BUMP_AFTER_SECONDS", "0")]).await;
        let (trader, accepted) = (&rig.trader, Fault::Answer(json!("0x00")));
        rig.proxy.on(SEND, Fault::Drop);
        let sale = trader.start("token_sell", "sell 10 USDG").await;
        rig.proxy.until_fired(1, SEND, &Fault::Drop).await;
        let waiting = trader.start("token_transfer", PAY).await;
        rig.deployment.operate(&["flags", "set", flag, value]).await;
        // A node that takes it and never mines it would otherwise bring a higher fee.
        rig.proxy.on(SEND, accepted.clone());
        rig.proxy.until_fired(3, SEND, &accepted).await;
        rig.proxy.behave();

        // Its swap was signed with its approval.
        trader.client.until(&sale, "completed").await;
        trader.client.until(&waiting, waiting_becomes).await;
        assert_eq!((rig.proxy.sent().len(), trader.nonce().await), (2, U256::from(2)));
    }
}

#[tokio::test]
async fn d10_an_action_whose_job_is_lost_is_resumed_unless_it_has_gone_stale() {
    let mut rig = Rig::start(&[]).await;
    rig.kill_worker();
    let stale = rig.trader.start("token_transfer", "send 7 USDG to savings").await;
    let lost = rig.trader.start("token_transfer", PAY).await;
    sqlx::query("delete from apalis.jobs").execute(&rig.deployment.world.db).await.unwrap();
    rig.deployment
        .world
        .age(&stale, "update actions set state_since = now() - interval '5 minutes' where id = $1")
        .await;
    rig.hurry_the_sweeper().await;
    rig.deployment.add_worker().await;
    assert_eq!(rig.trader.client.until(&stale, "expired").await["error"], "stale_request");
    assert_paid_once(&rig, &lost).await;
}

#[tokio::test]
async fn sending_fails_over_to_the_next_rpc_url() {
    let mut rig = Rig::start(&[]).await;
    rig.kill_worker();
    rig.deployment.set("ROBINHOOD_RPC_URL", &format!("{},{}", rig.proxy.url, rig.node.url));
    rig.deployment.add_worker().await;
    rig.proxy.on(SEND, Fault::Drop);
    assert_paid_once(&rig, &rig.trader.start("token_transfer", PAY).await).await;
    assert!(rig.proxy.times_fired(SEND, &Fault::Drop) > 0);
}
