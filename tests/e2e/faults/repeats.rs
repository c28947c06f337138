//! The same request under a new id.

use alloy::primitives::U256;
use countersign_rules::scope::Scope;
use futures::future::join_all;
use serde_json::{Value, json};

use crate::harness::*;

const PAY: &str = "send 20 USDG to savings";
const SIX_MINUTES_PASS: &str = "update actions set created_at = created_at - interval '6 minutes',
    completed_at = completed_at - interval '6 minutes' where id = $1";

async fn retry(client: &Client, tool: &str, what: impl Into<Value>) -> Value {
    let action = client.ask_unawares(tool, what).await;
    client.until_it(&action, "its end", |action| action["terminal"] == true).await
}

#[track_caller]
fn assert_held_as_a_repeat_of(action: &Value, earlier: &Value) {
    assert_eq!(
        (text(&action["status"]), codes(&action["reasons"])),
        ("awaiting_wallet", vec!["similar_recent_action"]),
        "{action}"
    );
    assert!(text(&action["reasons"][0]["message"]).contains(text(&earlier["action_id"])), "{action}");
}

#[tokio::test(flavor = "multi_thread")]
async fn r4_of_simultaneous_retries_under_new_ids_and_in_any_spelling_one_is_paid() {
    let trader = World::shared().trader().await;
    let (other_key, usdg) = (trader.client_with(Scope::Transfer).await, trader.world.token("USDG"));
    let spellings = [
        json!(PAY),
        json!(PAY),
        json!("Pay my Savings account 20.00 usdg"),
        json!({ "token": usdg, "amount": 20, "recipient": format!("{:#x}", trader.savings) }),
        json!({ "token": "USDG", "amount": "$20", "recipient": "SAVINGS", "chain": "robinhood", "wallet": trader.wallet }),
    ];
    let clients = [&trader.client, &other_key].into_iter().cycle();
    let retries = clients.zip(spellings).map(|(client, what)| retry(client, "token_transfer", what));
    let held: Vec<Value> =
        join_all(retries).await.into_iter().filter(|one| one["status"] != "completed").collect();
    assert_eq!((held.len(), trader.saved().await), (4, units("20", 6)));
    assert!(held.iter().all(|action| codes(&action["reasons"]) == ["similar_recent_action"]), "{held:?}");

    trader.countersign(&held[0]).await.ok();
    trader.client.until(&held[0], "completed").await;
    assert_eq!(trader.saved().await, units("40", 6));

    let buy = retry(&trader.client, "token_buy", "buy $5 of MEME").await;
    let swap = json!({ "from_token": "eth", "to_token": trader.world.token("MEME"), "amount": "$5", "slippage_bps": 100 });
    assert_held_as_a_repeat_of(&retry(&trader.client, "token_swap", swap).await, &buy);
    trader.check_books().await;
}

#[tokio::test]
async fn a_repeat_runs_if_it_names_the_latest_action_or_that_is_long_over() {
    let trader = World::shared().trader().await;
    let client = &trader.client;
    let repeat = async |of: &Value| {
        retry(client, "token_transfer", json!({ "command": PAY, "repeat_of": of["action_id"] })).await
    };
    let first = retry(client, "token_transfer", PAY).await;
    let second = repeat(&first).await;
    assert_eq!((codes(&second["warnings"]), trader.saved().await), (vec![], units("40", 6)));

    let stale = repeat(&first).await;
    assert_held_as_a_repeat_of(&stale, &second);
    let unlike = retry(client, "token_transfer", "send 1 USDG to savings").await;
    let mistaken = repeat(&unlike).await;
    assert_held_as_a_repeat_of(&mistaken, &stale);
    let new = json!({ "command": "send 2 USDG to savings", "repeat_of": first["action_id"] });
    assert_eq!(client.ask_in_vain("token_transfer", new).await["error"], "invalid_input");
    assert_eq!(trader.saved().await, units("41", 6));

    // A link that is still open counts at any age.
    for action in [&first, &second, &stale, &mistaken] {
        trader.world.age(action, SIX_MINUTES_PASS).await;
    }
    let late = retry(client, "token_transfer", PAY).await;
    assert_held_as_a_repeat_of(&late, &mistaken);
    for link in [&stale, &mistaken, &late] {
        client.run("action_cancel", json!({ "action_id": link["action_id"] })).await;
    }
    assert_eq!(retry(client, "token_transfer", PAY).await["status"], "completed");
    assert_eq!(trader.saved().await, units("61", 6));
}

#[tokio::test]
async fn a_retry_is_held_for_a_slow_action_that_ends_meanwhile_and_not_for_one_that_moved_nothing() {
    let rig = Rig::start(&[]).await;
    let (trader, client) = (&rig.trader, &rig.trader.client);
    trader.adjust(json!({ "dry_run": true })).await;
    assert_eq!(retry(client, "token_transfer", PAY).await["status"], "dry_run");
    trader.adjust(json!({ "dry_run": false, "safe_mode": true })).await;
    assert_eq!(retry(client, "token_transfer", PAY).await["status"], "rejected");
    trader.adjust(json!({ "safe_mode": false })).await;

    rig.proxy.on(SEND, Fault::Drop);
    let slow = client.until(&trader.start_unawares("token_transfer", PAY).await, "submitted").await;
    trader.world.age(&slow, SIX_MINUTES_PASS).await;
    let impatient = trader.start_unawares("token_transfer", PAY).await;
    rig.proxy.behave();
    client.until(&slow, "completed").await;
    assert_held_as_a_repeat_of(&client.until(&impatient, "awaiting_wallet").await, &slow);
    assert_eq!((trader.saved().await, trader.nonce().await), (units("20", 6), U256::ONE));
}
