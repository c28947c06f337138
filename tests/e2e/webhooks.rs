//! A customer's webhook, checked with the Standard Webhooks library.

use serde_json::{Value, json};
use standardwebhooks::Webhook;

use crate::harness::*;

async fn set(customer: &Customer, url: &str) -> Webhook {
    let account = customer.change(json!({ "kind": "set_webhook", "url": format!(" {url} ") })).await.ok();
    Webhook::new(text(&account["new_secret"])).unwrap()
}

/// The id and the body of the nth that arrived, counting from 1. Finality comes when it likes, so it is not counted.
async fn message(site: &Publisher, verifier: &Webhook, nth: usize) -> (String, Value) {
    let counted = || site.received().into_iter().filter(|(_, body)| !body.contains("action.finalized"));
    let (headers, body) = eventually("a message", async || counted().nth(nth - 1)).await;
    verifier.verify(body.as_bytes(), &headers).unwrap();
    (headers["webhook-id"].to_str().unwrap().to_owned(), serde_json::from_str(&body).unwrap())
}

async fn latest_after(customer: &Customer, tries: u64) -> Value {
    let latest = async || customer.owner.channel("webhook").await["messages"][0].take();
    eventually("the try's record", async || Some(latest().await).filter(|message| message["tries"] == tries))
        .await
}

#[tokio::test]
async fn links_fills_and_failures_are_announced_once_to_their_own_customer() {
    let site = Publisher::start().await;
    let mut deployment = site.deploy(&[]).await;
    deployment.add_worker().await;
    deployment.add_worker().await;
    let (customer, other) = (deployment.world.customer().await, deployment.world.customer().await);
    let with_password = site.origin.replace("://", "://me:secret@");
    let refused = customer.change(json!({ "kind": "set_webhook", "url": with_password })).await;
    assert_eq!((refused.error(), &refused.body["field"]), ((400, "invalid_input"), &json!("url")));
    let verifier = set(&customer, &site.serve("/secret-path", 204, "")).await;
    other.client.act("token_buy", "buy $1 of MEME").await;

    let action = customer.client.act("token_buy", "buy $5 of MEME").await;
    let (_, waiting) = message(&site, &verifier, 1).await;
    assert_eq!(
        (text(&waiting["type"]), &waiting["data"]["signing_url"]),
        ("action.awaiting_wallet", &action["signing_url"])
    );
    customer.complete(&action).await;
    let (_, filled) = message(&site, &verifier, 2).await;
    let held = deployment.world.robinhood().tokens(deployment.world.token("MEME"), customer.wallet).await;
    assert_eq!((text(&filled["type"]), moved(&filled["data"], "in")), ("action.completed", held));
    customer.adjust(json!({ "safe_mode": true })).await;
    customer.client.act("token_buy", "buy $1 of MEME").await;
    let (_, failed) = message(&site, &verifier, 3).await;
    assert_eq!((text(&failed["type"]), text(&failed["data"]["error"])), ("action.failed", "safe_mode"));

    customer.owner.send_test(&customer.owner.channel("webhook").await).await.ok();
    assert_eq!(message(&site, &verifier, 4).await.1["type"], "test");
    assert_eq!(other.owner.channel("webhook").await, Value::Null);
    let shown = customer.owner.channel("webhook").await.to_string();
    let trail = deployment.operate(&["admin", "audit"]).await;
    let logs: String = deployment.processes.iter().map(Process::output).collect();
    assert!(
        [shown, trail, logs].iter().all(|said| !said.contains("secret-path") && !said.contains("whsec_"))
    );
}

#[tokio::test]
async fn a_webhook_hears_of_more_than_actions_only_on_request() {
    let site = Publisher::start().await;
    let mut deployment = site.deploy(&[]).await;
    deployment.add_worker().await;
    let customer = deployment.world.customer().await;
    let verifier = set(&customer, &site.serve("/hook", 204, "")).await;
    customer.adjust(json!({ "daily_limit_usd": "2000" })).await;
    let webhook = customer.owner.channel("webhook").await;
    assert_eq!(webhook["messages"], json!([]));

    let choice =
        json!({ "kind": "choose_notices", "channel": webhook["id"], "on": ["account.loosened"], "off": [] });
    assert!(customer.owner.post("account/change", choice.clone()).await.ok()["message_to_sign"].is_string());
    assert_eq!(customer.owner.channel("webhook").await["kinds"], webhook["kinds"]);
    customer.change(choice).await.ok();
    assert_eq!(
        customer.owner.get("account/inbox").await.ok()["entries"][0]["title"],
        "Notices were turned on"
    );
    customer.adjust(json!({ "daily_limit_usd": "3000" })).await;
    let (_, told) = message(&site, &verifier, 1).await;
    assert_eq!(
        json!([told["type"], told["data"]]),
        json!(["account.loosened", { "changes": ["Unattended limit per 24 hours: $3000.00"] }])
    );
    assert_eq!(site.received()[0].0["content-type"], "application/json");
}

#[tokio::test]
async fn a_message_is_tried_again_unchanged_and_follows_no_redirect() {
    let site = Publisher::start().await;
    let mut deployment = site.deploy(&[]).await;
    deployment.add_worker().await;
    let customer = deployment.world.customer().await;
    let verifier = set(&customer, &site.serve("/hook", 307, "")).await;
    site.serve("/moved.json", 200, "");
    let hurry = async || {
        sqlx::query("update notices set due_at = now() where due_at is not null")
            .execute(&deployment.world.db)
            .await
            .unwrap()
    };

    let action = customer.client.act("token_buy", "buy $1 of MEME").await;
    let first = message(&site, &verifier, 1).await;
    eventually("the failure", async || {
        let message = customer.owner.channel("webhook").await["messages"][0].take();
        (message["problem"] == "It answered with HTTP 307." && message["due_at"].is_string()).then_some(())
    })
    .await;
    customer.owner.open(&action).await.claim().await.ok();
    site.serve("/hook", 200, "");
    hurry().await;
    assert_eq!(message(&site, &verifier, 2).await, first);
    eventually("the delivery", async || {
        customer.owner.channel("webhook").await["messages"][0]["problem"].is_null().then_some(())
    })
    .await;

    site.serve("/hook", 410, "");
    customer.client.act("token_buy", "buy $2 of MEME").await;
    let gone = latest_after(&customer, 1).await;
    assert!(gone["due_at"].is_null() && gone["problem"].is_string(), "{gone}");
    let unsigned = customer.owner.post("account/change", json!({ "kind": "remove_webhook" })).await.ok();
    assert!(unsigned["message_to_sign"].is_string() && customer.owner.channel("webhook").await.is_object());
    let webhook = customer.owner.channel("webhook").await;
    customer.change(json!({ "kind": "remove_webhook" })).await.ok();
    assert_eq!(customer.owner.send_test(&webhook).await.error(), (404, "not_found"));
}

#[tokio::test]
async fn every_signature_a_reorg_and_finality_are_announced() {
    let (site, chains) = (Publisher::start().await, PrivateChain::start().await);
    let mut deployment = site.deploy_on(chains.world.clone(), &[]).await;
    deployment.add_worker().await;
    let (customer, node) = (deployment.world.customer().await, deployment.world.robinhood());
    node.rpc("evm_setIntervalMining", json!([0])).await;
    node.rpc("evm_setAutomine", json!([true])).await;
    let verifier = set(&customer, &site.serve("/hook", 204, "")).await;

    let action = customer.client.act("token_buy", "buy MEME with 5 USDG").await;
    customer.sign(&action).await;
    let second =
        customer.client.until_it(&action, "the second step", |action| action["terminal"] == true).await;
    let hash = customer.sign(&second).await;
    customer.client.until(&action, "completed").await;
    let raw = node.rpc("eth_getRawTransactionByHash", json!([hash])).await;
    node.rpc("anvil_reorg", json!([1, []])).await;
    message(&site, &verifier, 4).await;
    node.rpc("eth_sendRawTransaction", json!([raw])).await;
    customer.client.until(&action, "completed").await;
    node.finalise().await;

    let told = eventually("six messages", async || Some(site.received()).filter(|all| all.len() >= 6)).await;
    let types: Vec<Value> =
        told.iter().map(|(_, body)| serde_json::from_str::<Value>(body).unwrap()["type"].take()).collect();
    let expected = ["awaiting_wallet", "awaiting_wallet", "completed", "reorged", "completed", "finalized"];
    assert_eq!(types, expected.map(|event| format!("action.{event}")));
}

#[tokio::test]
async fn no_dump_shows_a_url_or_a_secret_and_messages_go_on_through_every_change_of_key() {
    let site = Publisher::start().await;
    let mut deployment = site.deploy(&[]).await;
    let world = deployment.world.clone();
    let (early, late) = (world.customer().await, world.customer().await);
    let (early_url, early_secret) =
        (site.serve("/early-path", 204, ""), format!("whsec_{}", "c2VjcmV0".repeat(4)));
    sqlx::query("insert into channels (customer_id, label, origin, url, secret, medium, kinds) values ($1, $2, $2, $3, $4, 'webhook', '{}')")
        .bind(early.id)
        .bind(&site.origin)
        .bind(&early_url)
        .bind(&early_secret)
        .execute(&world.db)
        .await
        .unwrap();
    deployment.add_worker().await;
    let change = json!({ "kind": "set_webhook", "url": site.serve("/late-path", 204, "") });
    late.owner.post("account/change", change.clone()).await.ok();
    let late_secret = text(&late.change(change).await.ok()["new_secret"]).to_owned();
    let hidden = ["early-path", "late-path", &early_secret[6..], &late_secret[6..]];
    let send_tests = async || {
        sqlx::query("delete from notices").execute(&world.db).await.unwrap();
        for (customer, secret) in [(&early, &early_secret), (&late, &late_secret)] {
            let nth = site.received().len() + 1;
            customer.owner.send_test(&customer.owner.channel("webhook").await).await.ok();
            message(&site, &Webhook::new(secret).unwrap(), nth).await;
            latest_after(customer, 1).await;
        }
        let dump = world.dump().await;
        assert!(hidden.iter().all(|text| !dump.contains(text) && !dump.contains(&alloy::hex::encode(text))));
    };
    // Under the key that the worker made for itself.
    send_tests().await;

    let (old, new) = (Deployment::WALLET_KEY, "02".repeat(32));
    deployment.processes.pop();
    deployment.set("WALLET_ENCRYPTION_KEYS", old);
    deployment.add_worker().await;
    deployment.processes.pop();
    let elsewhere = tempfile::tempdir().unwrap();
    deployment.set("XDG_STATE_HOME", elsewhere.path().to_str().unwrap());
    deployment.set("WALLET_ENCRYPTION_KEYS", &format!("{new},{old}"));
    deployment.operate(&["admin", "rotate-wallet-keys"]).await;
    deployment.set("WALLET_ENCRYPTION_KEYS", &new);
    deployment.add_worker().await;
    send_tests().await;

    deployment.processes.pop();
    deployment.set("WALLET_ENCRYPTION_KEYS", &"03".repeat(32));
    deployment.add_worker().await;
    let overdue =
        "update notices set tries = 0, due_at = now() - interval '2 minutes' where channel_id is not null";
    sqlx::query(overdue).execute(&world.db).await.unwrap();
    assert!(text(&latest_after(&late, 1).await["problem"]).ends_with("Set the webhook again."));
}

#[tokio::test]
async fn a_url_that_the_operator_has_not_vouched_for_is_refused_before_anything_is_sent() {
    let (site, customer) = (Publisher::start().await, World::shared().customer().await);
    for url in [site.serve("/hook", 200, ""), site.origin.replace("https", "http"), "hook".to_owned()] {
        assert_eq!(
            customer.change(json!({ "kind": "set_webhook", "url": url })).await.error(),
            (400, "invalid_input")
        );
    }
    assert_eq!(site.connections(), 0);
}
