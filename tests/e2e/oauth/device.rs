//! Connecting from a machine with no browser.

use futures::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{oauth::*, *};

const GRANT: &str = "urn:ietf:params:oauth:grant-type:device_code";

async fn device_app(world: &World) -> App {
    let metadata = json!({ "grant_types": [GRANT, "refresh_token"], "token_endpoint_auth_method": "none" });
    let registered = register(world, metadata).await.ok();
    assert_eq!(registered["grant_types"], json!(["refresh_token", GRANT]));
    App::named(world, text(&registered["client_id"]))
}

async fn poll(app: &App, codes: &Value) -> Reply {
    app.post("token", &[("grant_type", GRANT), ("device_code", text(&codes["device_code"]))], &[]).await
}

/// Each test enters its codes from an address of its own, since entries are limited by address.
async fn enter(owner: &Owner, from: &str, code: &str) -> Reply {
    let request = owner
        .request(Method::POST, "device")
        .header("origin", &owner.server.origin)
        .header("x-forwarded-for", from);
    Reply::to(request.json(&json!({ "user_code": code }))).await
}

async fn consent_path(owner: &Owner, from: &str, code: &str) -> String {
    format!("consent/{}", text(&enter(owner, from, code).await.ok()["request"]))
}

async fn change(app: &App, statement: &'static str) {
    sqlx::query(statement).bind(&app.id).execute(&app.world.db).await.unwrap();
}

#[tokio::test]
async fn a_device_code_waits_for_the_owners_consent_and_works_once() {
    let (world, from) = (World::shared(), "198.51.100.71");
    let (customer, app) = (world.customer().await, device_app(&world).await);
    let codes = app.post("device", &[("scope", "trover:read trover:trade")], &[]).await.ok();
    let (code, owner) = (text(&codes["user_code"]), &customer.owner);
    assert_eq!(
        codes["verification_uri_complete"],
        format!("{}/device?user_code={code}", world.server.origin)
    );
    assert_eq!(poll(&app, &codes).await.error(), (400, "authorization_pending"));
    assert_eq!(poll(&app, &codes).await.error(), (400, "slow_down"));
    change(&app, "update device_requests set polled_at = now() - interval '5 seconds' where client_id = $1")
        .await;
    assert_eq!(poll(&app, &codes).await.error(), (400, "slow_down"));
    change(&app, "update device_requests set polled_at = now() - interval '15 seconds' where client_id = $1")
        .await;
    assert_eq!(poll(&app, &codes).await.error(), (400, "authorization_pending"));

    let path = consent_path(owner, from, &code.to_lowercase().replace('-', " ")).await;
    let other_tab = consent_path(owner, from, code).await;
    assert_eq!(owner.get(&path).await.ok()["user_code"], code);
    assert_eq!(owner.get(&path.replace(code, "BBBBB-BBBBB")).await.status, 404);
    let rows = "select concat((select array_agg(d) from device_requests d), (select array_agg(c) from consent_requests c))";
    let rows: String = sqlx::query_scalar(rows).fetch_one(&world.db).await.unwrap();
    assert!(rows.contains(&app.id));
    for secret in [code, &code.replace('-', ""), text(&codes["device_code"])] {
        assert!(!rows.contains(secret) && !rows.contains(&alloy::hex::encode(secret)));
    }

    let visitor = Owner::signed_out(&world.server, customer.wallet);
    assert_eq!(visitor.post(&path, owner.consent_to(&["read"])).await.error(), (401, "unauthorized"));
    assert_eq!(owner.post(&path, owner.consent_to(&[])).await.error(), (400, "invalid_input"));
    assert_eq!(owner.post(&path, owner.consent_to(&["read"])).await.ok(), json!({ "redirect_url": null }));
    assert_eq!(owner.get(&other_tab).await.status, 404);
    assert_eq!(owner.post(&other_tab, owner.consent_to(&["trade"])).await.status, 404);
    assert_eq!(enter(owner, from, code).await.status, 404);

    assert_eq!(poll(&device_app(&world).await, &codes).await.error(), (400, "invalid_grant"));
    assert!(!works(&Client::new(&world.server, text(&codes["device_code"]))).await);
    let tokens = poll(&app, &codes).await;
    assert_eq!(tokens.body["scope"], "trover:read");
    let grant = app.renew(&app.grant(tokens)).await;
    assert!(works(&grant.client).await);
    assert_eq!(poll(&app, &codes).await.error(), (400, "invalid_grant"));
    assert!(!works(&grant.client).await);
}

#[tokio::test]
async fn a_device_request_can_be_denied_or_expire_and_its_code_cannot_be_guessed_at_speed() {
    let (world, from) = (World::shared(), "198.51.100.72");
    let (app, visitor) = (device_app(&world).await, Owner::signed_out(&world.server, new_address()));
    let unlisted = App::register(&world).await.post("device", &[], &[]).await;
    assert_eq!(unlisted.error(), (400, "unauthorized_client"));
    let start = async || app.post("device", &[], &[]).await.ok();
    let (denied, late) = (start().await, start().await);
    let path = consent_path(&visitor, from, text(&denied["user_code"])).await;
    visitor.post(&path, json!({ "approve": false, "scopes": [] })).await.ok();
    assert_eq!(poll(&app, &denied).await.error(), (400, "access_denied"));

    let guesser = "198.51.100.73";
    let guesses = join_all((0..10).map(|_| enter(&visitor, guesser, "BBBBB-BBBBB"))).await;
    assert!(guesses.iter().all(|guess| guess.status == 404));
    assert_eq!(enter(&visitor, guesser, text(&late["user_code"])).await.error(), (429, "rate_limited"));

    change(&app, "update device_requests set expires_at = now() where client_id = $1").await;
    assert_eq!(enter(&visitor, from, text(&late["user_code"])).await.error(), (404, "not_found"));
    assert_eq!(poll(&app, &late).await.error(), (400, "expired_token"));
}

#[tokio::test]
async fn a_clients_document_does_not_vouch_for_a_machine_that_polls_under_its_id() {
    let site = Publisher::start().await;
    let deployment = site.deploy(&[]).await;
    let app = App::named(&deployment.world, &site.publish("/c", json!({ "grant_types": [GRANT] })));
    let codes = app.post("device", &[], &[]).await.ok();
    let visitor = Owner::signed_out(&deployment.world.server, new_address());
    let path = consent_path(&visitor, "198.51.100.74", text(&codes["user_code"])).await;
    let client = &visitor.get(&path).await.ok()["client"];
    assert!(client["host"].is_string() && client["host_is_checked"] == false, "{client}");
}
