//! The operator's console, and the commands that do the same.

use std::time::Duration;

use alloy::signers::local::PrivateKeySigner;
use serde_json::{Value, json};

use crate::harness::{
    oauth::{App, works},
    *,
};

/// What is promised. A test waits that long and then asks once.
const A_SECOND: Duration = Duration::from_secs(1);

pub async fn operator(deployment: &Deployment, role: &str) -> Owner {
    let key = PrivateKeySigner::random();
    deployment.operate(&["admin", "grant", &key.address().to_string(), role]).await;
    Owner::sign_in(&deployment.world.server, &key).await
}

async fn set_flag(admin: &Owner, name: &str, rollout: &str, allowed: &[String]) -> Reply {
    let flags = admin.get("operator/flags").await.ok();
    set_flag_as_seen(admin, &flags, name, rollout, allowed).await
}

async fn set_flag_as_seen(
    admin: &Owner,
    seen: &Value,
    name: &str,
    rollout: &str,
    allowed: &[String],
) -> Reply {
    let replaces = &named(seen, name)["stored"]["changed_at"];
    let change = json!({ "name": name, "rollout": rollout, "allowed": allowed, "reason": "a test", "replaces": replaces });
    admin.post("operator/flags", change).await
}

fn named<'a>(flags: &'a Value, name: &str) -> &'a Value {
    flags.as_array().unwrap().iter().find(|flag| flag["name"] == name).unwrap()
}

#[tokio::test]
async fn a_flag_set_in_the_console_rules_two_api_processes_and_a_worker_within_a_second() {
    let mut rig = Rig::start(&[]).await;
    let second = rig.deployment.add_api().await;
    let (admin, clients) = (
        operator(&rig.deployment, "admin").await,
        [rig.trader.client.clone(), Client::new(&second, &rig.trader.client.token)],
    );
    let wallet = [rig.trader.owner.wallet.to_string().to_lowercase()];
    for (rollout, allowed, is_on) in [("on", &[][..], true), ("off", &[], false), ("off", &wallet, true)] {
        set_flag(&admin, "ENABLE_CUSTOMER_MCP", rollout, allowed).await.ok();
        tokio::time::sleep(A_SECOND).await;
        assert_eq!([works(&clients[0]).await, works(&clients[1]).await], [is_on; 2]);
    }
    set_flag(&admin, "SAFE_MODE", "on", &[]).await.ok();
    assert_eq!(clients[1].act("token_transfer", "send 1 USDG to savings").await["error"], "safe_mode");
    let flags = set_flag(&admin, "SAFE_MODE", "off", &[]).await.ok();
    clients[1].act("token_transfer", "send 2 USDG to savings").await;
    assert_eq!(rig.trader.saved().await, units("2", 6));

    let stored = &named(&flags, "ENABLE_CUSTOMER_MCP")["stored"];
    let by = format!("operator {}", admin.wallet);
    assert_eq!(
        json!([stored["changed_by"], stored["reason"], stored["allowed"][0]["wallets"]]),
        json!([by, "a test", [rig.trader.owner.wallet.to_string(), rig.trader.wallet.to_string()]])
    );
    assert!(rig.deployment.operate(&["flags", "list"]).await.contains(&format!("{by} stored off")));
    let trail = admin.get("operator/audit").await.ok();
    assert_eq!(
        json!([trail["events"][0]["actor"], trail["events"][0]["detail"]["flag"]]),
        json!([by, "SAFE_MODE"])
    );
}

#[tokio::test]
async fn a_form_that_is_out_of_date_can_make_a_stop_but_not_undo_one() {
    let deployment = Deployment::start(&[]).await;
    let admin = operator(&deployment, "admin").await;
    for (name, stop, go) in [("SAFE_MODE", "on", "off"), ("ENABLE_SIGNING_HANDOFFS", "off", "on")] {
        let before_any = admin.get("operator/flags").await.ok();
        let before_the_stop = set_flag(&admin, name, "10%", &[]).await.ok();
        set_flag_as_seen(&admin, &before_any, name, stop, &[]).await.ok();
        for seen in [&before_any, &before_the_stop] {
            assert_eq!(set_flag_as_seen(&admin, seen, name, go, &[]).await.error(), (410, "stale_request"));
        }
        assert_eq!(named(&admin.get("operator/flags").await.ok(), name)["rollout"], stop);
        assert_eq!(named(&set_flag(&admin, name, go, &[]).await.ok(), name)["rollout"], go);
    }
}

#[tokio::test]
async fn a_rollout_of_a_tenth_picks_the_same_customers_in_every_process_and_keeps_them_as_it_widens() {
    let mut deployment = Deployment::start(&[]).await;
    let (admin, mut keys) = (operator(&deployment, "admin").await, Vec::new());
    for n in 0..100 {
        // Fixed ids, so that the count below cannot vary.
        let (id, key) = (
            countersign_rules::ids::CustomerId(uuid::Uuid::from_u128(n)),
            countersign_store::secret::Secret::generate("cs_key_"),
        );
        sqlx::query("insert into customers (id) values ($1)")
            .bind(id)
            .execute(&deployment.world.db)
            .await
            .unwrap();
        let scopes = countersign_rules::scope::Scopes::all();
        countersign_store::oauth::credentials::add_api_key(&deployment.world.db, &key, id, "Test", scopes)
            .await
            .unwrap();
        keys.push(key);
    }
    let admitted = async |server: &Server| {
        let mut admitted = Vec::new();
        for (n, key) in keys.iter().enumerate() {
            admitted.extend(
                (Client::new(server, key.expose()).rest("meta_usage_status", json!({})).await.status != 503)
                    .then_some(n),
            );
        }
        admitted
    };
    set_flag(&admin, "ENABLE_CUSTOMER_MCP", "10%", &[]).await.ok();
    let tenth = admitted(&admin.server).await;
    assert!((5..=15).contains(&tenth.len()), "{tenth:?}");
    assert_eq!(admitted(&deployment.add_api().await).await, tenth);
    set_flag(&admin, "ENABLE_CUSTOMER_MCP", "50%", &[]).await.ok();
    let half = admitted(&admin.server).await;
    assert!(half.len() > 35 && tenth.iter().all(|n| half.contains(n)));
}

#[tokio::test]
async fn no_stored_value_brings_back_unattended_trading_that_the_environment_turned_off() {
    let rig = Rig::start(&[("MCP_DELEGATED_TRADING_ENABLED", "false")]).await;
    let (admin, name) = (operator(&rig.deployment, "admin").await, "MCP_DELEGATED_TRADING_ENABLED");
    let flags = set_flag(&admin, name, "on", &[rig.trader.wallet.to_string()]).await.ok();
    let flag = named(&flags, name);
    assert_eq!(
        json!([flag["rollout"], flag["pinned"], flag["stored"]["rollout"]]),
        json!(["off", true, "on"])
    );
    assert_eq!(
        codes(&rig.trader.client.act("token_transfer", "send 1 USDG to savings").await["reasons"]),
        ["unattended_disabled"]
    );
    assert!(rig.trader.nonce().await.is_zero());
}

#[tokio::test]
async fn a_viewer_changes_nothing_and_a_role_needs_a_recent_sign_in() {
    let deployment = Deployment::start(&[]).await;
    let (viewer, admin) = (operator(&deployment, "Viewer").await, operator(&deployment, "admin").await);
    for path in
        ["flags", "health", "outcomes?range=month", "customers", "clients", "audit", "actions", "league"]
    {
        viewer.get(&format!("operator/{path}")).await.ok();
    }
    assert_eq!(set_flag(&viewer, "SAFE_MODE", "on", &[]).await.error(), (403, "forbidden"));
    for path in ["suspension", "league"] {
        assert_eq!(viewer.post(&format!("operator/{path}"), json!({})).await.error(), (403, "forbidden"));
    }
    let change =
        |reason: &str| json!({ "name": "SAFE_MODE", "rollout": "on", "allowed": [], "reason": reason });
    assert_eq!(admin.post("operator/flags", change(" \n")).await.error(), (400, "invalid_input"));
    let from_elsewhere =
        admin.request(reqwest::Method::POST, "operator/flags").header("origin", "https://other.example");
    assert_eq!(Reply::to(from_elsewhere.json(&change("forged"))).await.error(), (403, "forbidden"));
    assert_eq!(set_flag(&admin, "SAFE_MODE", "101%", &[]).await.error(), (400, "invalid_input"));
    assert_eq!(
        set_flag(&admin, "SAFE_MODE", "on", &[new_address().to_string()]).await.error(),
        (404, "not_found")
    );
    assert_eq!(named(&viewer.get("operator/flags").await.ok(), "SAFE_MODE")["source"], "default");

    deployment.operate(&["admin", "dismiss", &viewer.wallet.to_string()]).await;
    assert_eq!(viewer.get("operator").await.error(), (403, "forbidden"));
    assert_eq!(deployment.operate(&["admin", "operators"]).await, format!("{}\tadmin\n", admin.wallet));
    sqlx::query("update sessions set created_at = now() - interval '13 hours'")
        .execute(&deployment.world.db)
        .await
        .unwrap();
    assert_eq!(admin.get("operator").await.error(), (401, "unauthorized"));
    admin.get("account").await.ok();
}

#[tokio::test]
async fn a_suspension_stops_clients_and_their_links_and_never_a_withdrawal() {
    let rig = Rig::start(&[]).await;
    let (deployment, trader) = (&rig.deployment, &rig.trader);
    let (admin, app) = (operator(deployment, "admin").await, App::register(&deployment.world).await);
    let grant = app.connect(&trader.owner, &["read", "transfer"]).await;
    let link = grant.client.act("token_transfer", format!("send 1 USDG to {}", new_address())).await;
    let refusal = async |client: &Client| client.request("tools/list", json!({})).await;

    admin
        .post(
            "operator/suspension",
            json!({ "subject": { "client": app.id }, "suspended": true, "reason": "abuse" }),
        )
        .await
        .ok();
    assert_eq!(refusal(&grant.client).await.error(), (403, "suspended"));
    assert_eq!(trader.client.until(&link, "cancelled").await["error"], "credential_revoked");
    let consent = app.authorize(&[]).await.header("location").rsplit('/').next().unwrap().to_owned();
    let approval = trader.owner.post(&format!("consent/{consent}"), trader.owner.consent_to(&["read"])).await;
    assert_eq!(approval.error(), (403, "suspended"));
    assert!(
        deployment
            .operate(&["admin", "standing", "--find", "DESK"])
            .await
            .ends_with("1 connections\tsuspended: abuse\n")
    );
    deployment.operate(&["admin", "reinstate", &app.id, "--reason", "a mistake"]).await;
    eventually("the client", async || works(&grant.client).await.then_some(())).await;

    deployment.operate(&["admin", "suspend", &trader.wallet.to_string(), "--reason", "a complaint"]).await;
    tokio::time::sleep(A_SECOND).await;
    assert_eq!(refusal(&trader.client).await.error(), (403, "suspended"));
    assert_eq!(admin.get("operator/customers").await.ok()[0]["suspended_because"], "a complaint");
    trader.change(json!({ "kind": "pause_clients", "paused": false })).await.ok();
    assert_eq!(refusal(&grant.client).await.error(), (403, "suspended"));
    let usdg = deployment.world.token("USDG");
    let withdrawal =
        json!({ "client_request_id": "w", "chain": "robinhood", "token": usdg, "amount": "all" });
    trader.countersign(&trader.owner.post("account/withdraw", withdrawal).await.ok()).await.ok();
    eventually("the funds", async || {
        (rig.node.tokens(usdg, trader.owner.wallet).await == units("2000", 6)).then_some(())
    })
    .await;
}

#[tokio::test]
async fn outcomes_keep_dry_runs_apart_and_a_stuck_action_is_listed_without_its_link() {
    let mut rig = Rig::start(&[]).await;
    let (admin, client) = (operator(&rig.deployment, "admin").await, rig.trader.client.clone());
    for dry_run in ["on", "off"] {
        set_flag(&admin, "DRY_RUN", dry_run, &[]).await.ok();
        client.act("token_transfer", "send 1 USDG to savings").await;
    }
    let link = client.act("token_transfer", "send 300 USDG to savings").await;
    set_flag(&admin, "DRY_RUN", "on", &[]).await.ok();
    client.act("token_transfer", "send 301 USDG to savings").await;
    set_flag(&admin, "SAFE_MODE", "on", &[]).await.ok();
    client.act("token_transfer", "send 2 USDG to savings").await;

    let outcomes = admin.get("operator/outcomes?range=hour").await.ok();
    let periods = |series: &str| outcomes[series]["periods"].as_array().unwrap().iter();
    let totals = |series| {
        ["unattended", "by_link", "rejected", "open"]
            .map(|count| periods(series).map(|one| one[count].as_i64().unwrap()).sum::<i64>())
    };
    assert_eq!((totals("live"), totals("dry_run"), periods("live").len()), ([1, 0, 0, 1], [1, 1, 1, 0], 12));
    assert_eq!(
        json!([outcomes["live"]["errors"], outcomes["dry_run"]["errors"]]),
        json!([[], [{ "error": "safe_mode", "count": 1 }]])
    );
    assert_eq!(periods("live").filter(|one| one["completion_p50_ms"].as_i64() > Some(0)).count(), 1);
    assert!(rig.deployment.operate(&["admin", "outcomes"]).await.ends_with("safe_mode: 1\n"));

    assert_eq!(admin.get("operator/health").await.ok()["backlog"]["workers"], 1);
    rig.kill_worker();
    let stuck = rig.trader.start("token_transfer", "send 3 USDG to savings").await;
    rig.deployment
        .world
        .age(&stuck, "update actions set state_since = now() - interval '90 seconds' where id = $1")
        .await;
    let health = admin.get("operator/health").await.ok();
    assert_eq!(
        json!([health["backlog"]["queued"], health["backlog"]["stuck"], health["troubled"][0]["action_id"]]),
        json!([1, 1, stuck["action_id"]])
    );
    assert!(
        health["backlog"]["oldest_queued_seconds"].as_i64() >= Some(90)
            && health["chains"][0]["rpc"]["head_block"].is_u64()
    );
    assert_eq!(admin.get("operator/actions?outcome=stuck").await.ok()["actions"], health["troubled"]);
    assert!(rig.deployment.operate(&["admin", "status"]).await.contains(text(&stuck["action_id"])));
    let trail = admin.get(&format!("operator/audit?find={}", rig.trader.wallet)).await.ok().to_string();
    let locator = text(&link["signing_url"]).rsplit('/').next().unwrap();
    assert!(trail.contains(text(&link["action_id"])) && !trail.contains(locator));
}
