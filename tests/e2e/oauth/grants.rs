//! From registration to revocation.

use countersign_store::secret::SecretHash;
use futures::future::join_all;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::harness::{oauth::*, *};

async fn setting() -> (Customer, App) {
    let world = World::shared();
    (world.customer().await, App::register(&world).await)
}

#[tokio::test]
async fn discovery_leads_from_the_resource_to_every_endpoint() {
    let origin = World::shared().server.origin;
    let get = async |path: &str| {
        Reply::to(http().get(format!("{origin}/.well-known/{path}")).header("origin", "https://a.example"))
            .await
    };
    let resource = get("oauth-protected-resource/mcp").await;
    assert_eq!(resource.header("access-control-allow-origin"), "*");
    assert_eq!(
        (&resource.body["resource"], &resource.body["authorization_servers"]),
        (&json!(format!("{origin}/mcp")), &json!([origin]))
    );
    assert_eq!(get("oauth-protected-resource").await.ok(), resource.body);

    let server = get("oauth-authorization-server").await.ok();
    assert_eq!(
        (&server["issuer"], &server["code_challenge_methods_supported"]),
        (&json!(origin), &json!(["S256"]))
    );
    for (endpoint, path) in [
        ("authorization", "authorize"),
        ("token", "token"),
        ("device_authorization", "device"),
        ("registration", "register"),
        ("revocation", "revoke"),
    ] {
        assert_eq!(server[format!("{endpoint}_endpoint")], format!("{origin}/oauth/{path}"));
    }
}

#[tokio::test]
async fn consent_shows_real_hosts_needs_the_owner_and_grants_only_what_was_ticked() {
    let (customer, app) = setting().await;
    let (path, visitor) = (app.consent().await, Owner::signed_out(&app.world.server, customer.wallet));
    let shown = visitor.get(&path).await.ok();
    let client = json!({ "kind": "oauth", "name": "Trading Desk", "host": "desk.example", "host_is_checked": false, "callback_host": "callback.example", "callback_is_local": false });
    assert_eq!(shown["client"], client);
    let with = |mark: &str| {
        shown["scopes"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|scope| scope[mark] == true)
            .map(|scope| text(&scope["scope"]))
            .collect::<Vec<_>>()
    };
    assert_eq!((with("requested"), with("ticked")), (vec!["read", "trade"], vec!["read"]));

    let approve = |scopes: &[&str]| customer.owner.consent_to(scopes);
    let for_nobody = json!({ "approve": true, "scopes": ["read"] });
    assert_eq!(customer.owner.post(&path, for_nobody).await.error(), (403, "wrong_wallet"));
    assert_eq!(visitor.post(&path, approve(&["read"])).await.error(), (401, "unauthorized"));
    assert_eq!(customer.owner.post(&path, approve(&[])).await.error(), (400, "invalid_input"));
    let denial = query_of(text(
        &visitor.post(&path, json!({ "approve": false, "scopes": [] })).await.ok()["redirect_url"],
    ));
    assert_eq!(
        (&*denial["error"], &denial["iss"], denial.get("code")),
        ("access_denied", &app.world.server.origin, None)
    );
    assert_eq!(customer.owner.post(&path, approve(&["read"])).await.error(), (404, "not_found"));

    let reader = app.connect(&customer.owner, &["read"]).await.client;
    assert!(reader.tools().await.iter().all(|tool| tool["annotations"]["readOnlyHint"] == true));
    assert_eq!(reader.ask_in_vain("token_buy", "buy $25 of MEME").await["error"], "insufficient_scope");
    assert_eq!(customer.queued().await, 0);

    let action =
        app.connect(&customer.owner, &["trade"]).await.client.ask("token_buy", "buy $25 of MEME").await;
    assert_eq!(customer.owner.open(&action).await.view().await.ok()["requester"], client);
}

#[tokio::test]
async fn a_bad_authorisation_request_is_sent_back_only_to_a_registered_callback() {
    let (customer, app) = setting().await;
    assert_eq!(app.authorize(&[("response_type", "")]).await.status, 400, "nobody has trusted this site yet");
    app.connect(&customer.owner, &["read"]).await;
    for change in [
        ("client_id", "client_unknown"),
        ("client_id", "a\0b"),
        ("redirect_uri", "https://elsewhere.example/cb"),
        ("redirect_uri", ""),
    ] {
        let reply = app.authorize(&[change]).await;
        assert_eq!((reply.status, reply.headers.get("location")), (400, None), "{change:?}");
    }
    let cases = [
        (("code_challenge", ""), "invalid_request"),
        (("code_challenge_method", "plain"), "invalid_request"),
        (("code_challenge_method", ""), "invalid_request"),
        (("response_type", "token"), "unsupported_response_type"),
        (("resource", "https://elsewhere.example/mcp"), "invalid_target"),
    ];
    for (change, error) in cases {
        let reply = app.authorize(&[change]).await;
        assert!(reply.status == 303 && reply.header("location").starts_with(CALLBACK));
        assert_eq!(query_of(reply.header("location"))["error"], error);
    }
    let origin = &app.world.server.origin;
    let spellings =
        [origin.clone(), format!("{origin}/mcp/"), format!("{}/mcp?tools=core", origin.to_uppercase())];
    for change in spellings
        .iter()
        .map(|resource| ("resource", resource.as_str()))
        .chain([("redirect_uri", "http://localhost:50123/cb")])
    {
        assert!(app.authorize(&[change]).await.header("location").contains("/consent/"), "{change:?}");
    }
    assert_eq!(
        register(&app.world, json!({ "redirect_uris": ["http://app.example/cb"] })).await.error(),
        (400, "invalid_redirect_uri")
    );
    assert_eq!(register(&app.world, json!("hello")).await.error(), (400, "invalid_client_metadata"));
}

#[tokio::test]
async fn a_code_works_once_for_its_own_client_verifier_callback_and_resource() {
    let (customer, app) = setting().await;
    let (code, other) = (app.code(&customer.owner, &["read"]).await, App::register(&app.world).await);
    assert!(!works(&Client::new(&app.world.server, &code)).await);
    let wrong_verifier = VERIFIER.replace('a', "b");
    for change in [
        ("code_verifier", &*wrong_verifier),
        ("client_id", &other.id),
        ("redirect_uri", "http://localhost/cb"),
    ] {
        assert_eq!(app.redeem(&code, &[change]).await.error(), (400, "invalid_grant"), "{change:?}");
    }
    assert_eq!(
        app.redeem(&code, &[("resource", "https://elsewhere.example/mcp")]).await.error(),
        (400, "invalid_target")
    );
    assert_eq!(app.refresh(&code, &[]).await.error(), (400, "invalid_grant"));

    let grant = app.grant(app.redeem(&code, &[]).await);
    assert!(
        works(&grant.client).await && !works(&Client::new(&app.world.server, &grant.refresh_token)).await
    );
    assert_eq!(app.redeem(&code, &[]).await.error(), (400, "invalid_grant"));
    eventually("the replay to end the grant", async || (!works(&grant.client).await).then_some(())).await;
}

#[tokio::test]
async fn an_expired_code_or_token_and_a_token_for_another_resource_are_refused() {
    let (customer, app) = setting().await;
    let change = async |statement: &'static str, secret: &str| {
        sqlx::query(statement).bind(SecretHash::of(secret)).execute(&app.world.db).await.unwrap()
    };
    let expire = "update credentials set expires_at = now() where secret_hash = $1";
    let code = app.code(&customer.owner, &["read"]).await;
    change(expire, &code).await;
    assert_eq!(app.redeem(&code, &[]).await.error(), (400, "invalid_grant"));

    let grant = app.connect(&customer.owner, &["read"]).await;
    change(expire, &grant.client.token).await;
    assert!(!works(&grant.client).await);
    let renewed = app.grant(app.refresh(&grant.refresh_token, &[]).await);
    let rebind = "update connections set resource = 'https://elsewhere.example/mcp' from credentials where secret_hash = $1 and id = connection_id";
    change(rebind, &renewed.client.token).await;
    assert!(!works(&renewed.client).await);
    assert_eq!(app.refresh(&renewed.refresh_token, &[]).await.error(), (400, "invalid_grant"));
}

#[tokio::test(flavor = "multi_thread")]
async fn refresh_rotates_repeats_its_answer_for_a_minute_and_then_treats_reuse_as_theft() {
    let (customer, app) = setting().await;
    let first = app.connect(&customer.owner, &["read", "trade"]).await;
    let racing: Vec<Grant> = join_all((0..8).map(|_| app.refresh(&first.refresh_token, &[])))
        .await
        .into_iter()
        .map(|reply| app.grant(reply))
        .collect();
    let second = &racing[0];
    assert!(
        racing.iter().all(|grant| (&grant.refresh_token, &grant.client.token)
            == (&second.refresh_token, &second.client.token))
    );
    assert_ne!(second.refresh_token, first.refresh_token);

    assert_eq!(
        app.refresh(&second.refresh_token, &[("scope", "trover:transfer")]).await.error(),
        (400, "invalid_scope")
    );
    let narrowed = app.refresh(&second.refresh_token, &[("scope", "trover:read trover:transfer")]).await;
    assert_eq!(narrowed.body["scope"], "trover:read");
    let third = app.grant(narrowed);
    assert_eq!(app.refresh(&first.refresh_token, &[]).await.error(), (400, "invalid_grant"));
    assert!(works(&third.client).await);

    let a_minute_passes = sqlx::query(
        "update credentials set used_at = used_at - interval '60 seconds' where secret_hash = $1",
    );
    a_minute_passes.bind(SecretHash::of(&first.refresh_token)).execute(&app.world.db).await.unwrap();
    assert_eq!(app.refresh(&first.refresh_token, &[]).await.error(), (400, "invalid_grant"));
    assert_eq!(app.refresh(&third.refresh_token, &[]).await.error(), (400, "invalid_grant"));
    eventually("the reuse to end the grant", async || (!works(&third.client).await).then_some(())).await;
}

#[tokio::test]
async fn revocation_ends_the_connection_and_its_links_but_not_what_is_with_the_wallet() {
    let (customer, app) = setting().await;
    let grant = app.connect(&customer.owner, &["read", "trade"]).await;
    let (waiting, signing) = (
        grant.client.ask("token_buy", "buy $1 of MEME").await,
        grant.client.ask("token_buy", "buy $2 of MEME").await,
    );
    let link = customer.owner.open(&waiting).await;
    let payload = customer.owner.open(&signing).await.claim().await.ok();

    App::register(&app.world).await.post("revoke", &[("token", &grant.refresh_token)], &[]).await.ok();
    app.post("revoke", &[("token", "unknown")], &[]).await.ok();
    assert!(works(&grant.client).await);
    app.post("revoke", &[("token", &grant.refresh_token)], &[]).await.ok();
    eventually("the token to stop", async || (!works(&grant.client).await).then_some(())).await;
    assert_eq!(customer.client.status(&waiting).await["error"], "credential_revoked");
    assert_eq!(link.claim().await.error(), (409, "already_claimed"));

    app.world.robinhood().transact(&customer.key, Sending::payload(&payload)).await;
    customer.client.until(&signing, "completed").await;
}

#[tokio::test]
async fn a_client_with_a_secret_must_present_it_and_no_secret_is_stored_or_logged() {
    let deployment = Deployment::start(&[Deployment::FLAGS_ON[0], ("RUST_LOG", "trace")]).await;
    let (world, customer) = (&deployment.world, deployment.world.customer().await);
    let registered = register(world, json!({ "redirect_uris": [CALLBACK] })).await.ok();
    let (app, secret) = (
        App { world: world.clone(), id: text(&registered["client_id"]).to_owned() },
        text(&registered["client_secret"]),
    );
    let (consent, code) = (app.consent().await, app.code(&customer.owner, &["read"]).await);
    for wrong in ["", "cs_secret_wrong"] {
        assert_eq!(app.redeem(&code, &[("client_secret", wrong)]).await.error(), (401, "invalid_client"));
    }
    let first = app.grant(app.redeem(&code, &[("client_secret", secret)]).await);
    let in_header =
        http().post(format!("{}/oauth/token", world.server.url)).basic_auth(&app.id, Some(secret));
    let second = app.grant(
        Reply::to(
            in_header.form(&[("grant_type", "refresh_token"), ("refresh_token", &first.refresh_token)]),
        )
        .await,
    );
    second.client.read("wallet_balances", json!({})).await;

    let (stored, logged) = (world.dump().await, deployment.processes[0].output());
    let (session, consent) =
        (customer.owner.cookie.split_once('=').unwrap().1, consent.split_once('/').unwrap().1);
    let tokens = [
        &first.client.token,
        &first.refresh_token,
        &second.client.token,
        &second.refresh_token,
        &customer.client.token,
        &code,
    ];
    for secret in tokens.map(String::as_str).into_iter().chain([secret, session, consent]) {
        assert!(
            !stored.contains(secret)
                && !stored.contains(&alloy::hex::encode(secret))
                && !logged.contains(secret),
            "{secret}"
        );
        assert!(stored.contains(&alloy::hex::encode(Sha256::digest(secret))), "{secret}");
    }
    assert!(!logged.contains(&world.robinhood().url["http://".len()..]));
}

#[tokio::test]
async fn a_revoked_credential_stops_in_every_process_even_one_that_hears_no_notification() {
    let mut deployment = Deployment::start(&Deployment::FLAGS_ON).await;
    let (other, world) = (deployment.add_api().await, &deployment.world);
    let (customer, app) = (world.customer().await, App::register(world).await);
    for silence in ["select", "alter table connections disable trigger announce"] {
        sqlx::query(silence).execute(&world.db).await.unwrap();
        let grant = app.connect(&customer.owner, &["read", "profile"]).await;
        let elsewhere = Client::new(&other, &grant.client.token);
        assert!(works(&grant.client).await && works(&elsewhere).await);
        app.post("revoke", &[("token", &grant.client.token)], &[]).await.ok();
        assert!(!works(&grant.client).await);
        // A write asks the database, so it has no grace at all.
        elsewhere.try_call("profile_manage", json!({ "safe_mode": true, "client_request_id": "1" })).await;
        assert_eq!(customer.queued().await, 0);
        // The promise itself, and no measure of speed: a slow machine only waits longer.
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        assert!(!works(&elsewhere).await);
    }
}
