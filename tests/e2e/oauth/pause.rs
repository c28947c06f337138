//! The owner's switch for every machine credential.

use serde_json::json;

use crate::harness::{oauth::*, *};

#[tokio::test]
async fn pausing_stops_every_credential_and_unsigned_action_and_resuming_takes_a_signature() {
    let world = World::shared();
    let (trader, bystander, app) =
        (world.trader().await, world.customer().await, App::register(&world).await);
    let grant = app.connect(&trader.owner, &["read", "transfer"]).await;
    let waiting = grant.client.ask("token_transfer", format!("send 1 USDG to {}", new_address())).await;
    assert_eq!(waiting["status"], "awaiting_wallet");

    let switch = |paused| json!({ "kind": "pause_clients", "paused": paused });
    assert_eq!(trader.owner.post("account/change", switch(true)).await.ok()["message_to_sign"], json!(null));
    let renewed = app.renew(&grant).await;
    for client in [&trader.client, &grant.client, &renewed.client] {
        assert_eq!(
            client.try_call("get_connected_account", json!({})).await.error(),
            (403, "clients_paused")
        );
        assert_eq!(client.rest("get_connected_account", json!({})).await.error(), (403, "clients_paused"));
    }
    let allowing = trader.owner.post(&app.consent().await, trader.owner.consent_to(&["read"])).await;
    assert_eq!(allowing.error(), (403, "clients_paused"));
    assert!(works(&bystander.client).await);

    let (usdg, node) = (world.token("USDG"), world.robinhood());
    let before = node.tokens(usdg, trader.key.address()).await;
    let withdrawal =
        json!({ "client_request_id": "out", "chain": "robinhood", "token": usdg, "amount": "7" });
    trader.countersign(&trader.owner.post("account/withdraw", withdrawal).await.ok()).await.ok();
    let has_arrived =
        async || (node.tokens(usdg, trader.key.address()).await == before + units("7", 6)).then_some(());
    eventually("the owner's withdrawal", has_arrived).await;

    assert!(trader.owner.post("account/change", switch(false)).await.ok()["message_to_sign"].is_string());
    assert!(!works(&trader.client).await);
    trader.change(switch(false)).await.ok();
    let ended = renewed.client.status(&waiting).await;
    assert_eq!((text(&ended["status"]), text(&ended["error"])), ("cancelled", "credential_revoked"));
    trader
        .client
        .until(&trader.client.ask("token_transfer", "send 1 USDG to savings").await, "completed")
        .await;
}

#[tokio::test]
async fn a_pause_reaches_what_was_queued_before_it() {
    let mut rig = Rig::start(&[]).await;
    rig.kill_worker();
    let (trader, world) = (&rig.trader, rig.deployment.world.clone());
    let run = trader
        .client
        .ask("address_book_manage", json!({ "operation": "add", "alias": "thief", "address": new_address() }))
        .await;
    trader.change(json!({ "kind": "pause_clients", "paused": true })).await.ok();
    rig.deployment.add_worker().await;
    let (ending, id) = (
        "select failure ->> 'error' from runs where id = $1",
        parse::<countersign_rules::ids::RunId>(&run["run_id"]),
    );
    let error = eventually("the run's end", async || {
        rig.hurry_the_sweeper().await;
        sqlx::query_scalar::<_, Option<String>>(ending).bind(id).fetch_one(&world.db).await.unwrap()
    });
    assert_eq!(error.await, "credential_revoked");
    assert_eq!(trader.owner.get("account").await.ok()["aliases"].as_array().unwrap().len(), 1);
}
