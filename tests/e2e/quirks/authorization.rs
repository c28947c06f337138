use serde_json::{Value, json};

use crate::harness::{oauth::*, *};

async fn setting() -> (Owner, App, String) {
    let world = World::shared();
    (world.customer().await.owner, App::register(&world).await, world.server.origin)
}

async fn discover(world: &World, document: &str) -> Value {
    Reply::to(http().get(format!("{}/.well-known/{document}", world.server.url))).await.ok()
}

async fn connects_and_refreshes(owner: &Owner, app: &App, changes: Pairs<'_>) {
    let grant = app.connect_asking(owner, changes).await;
    assert!(works(&app.grant(app.refresh(&grant.refresh_token, changes).await).client).await, "{changes:?}");
}

#[tokio::test]
async fn claude_code_adds_a_slash_to_the_resource_or_sends_the_bare_origin() {
    let (owner, app, origin) = setting().await;
    for resource in [format!("{origin}/mcp/"), origin] {
        connects_and_refreshes(&owner, &app, &[("resource", &resource)]).await;
    }
}

#[tokio::test]
async fn claude_loops_on_a_resource_that_parsing_gives_a_slash() {
    let metadata = discover(&World::shared(), "oauth-protected-resource").await;
    assert_eq!(parse::<url::Url>(&metadata["resource"]).as_str(), metadata["resource"]);
}

#[tokio::test]
async fn claude_code_keeps_the_query_in_the_resource() {
    let (owner, app, origin) = setting().await;
    connects_and_refreshes(&owner, &app, &[("resource", &format!("{origin}/mcp?tools=core"))]).await;
}

#[tokio::test]
async fn codex_drops_the_resource_on_refresh() {
    let (owner, app, origin) = setting().await;
    for path in ["", "/read-only"] {
        let grant = app.connect_asking(&owner, &[("resource", &format!("{origin}/mcp{path}"))]).await;
        assert!(works(&app.renew(&grant).await.client.at(path)).await);
    }
}

#[tokio::test]
async fn codex_omits_the_resource_at_authorize() {
    let (owner, app, origin) = setting().await;
    let code = app.code(&owner, &["read"]).await;
    assert!(
        works(&app.grant(app.redeem(&code, &[("resource", &format!("{origin}/mcp"))]).await).client).await
    );
}

#[tokio::test]
async fn codex_sends_the_resource_twice() {
    let (owner, app, origin) = setting().await;
    let (resource, grant) = (format!("{origin}/mcp"), app.connect(&owner, &["read"]).await);
    let ask = async |second: &str| {
        let twice = [("resource", &*resource), ("resource", second), ("client_id", &app.id)];
        let asking = [
            ("response_type", "code"),
            ("redirect_uri", CALLBACK),
            ("code_challenge_method", "S256"),
            ("code_challenge", &"a".repeat(43)),
        ];
        let authorize =
            Reply::to(http().get(format!("{origin}/oauth/authorize")).query(&twice).query(&asking)).await;
        let form = [&twice[..], &[("grant_type", "refresh_token"), ("refresh_token", &grant.refresh_token)]]
            .concat();
        (
            authorize.header("location").contains("/consent/"),
            Reply::to(http().post(format!("{origin}/oauth/token")).form(&form)).await.status,
        )
    };
    assert_eq!(ask(&format!("{resource}/read-only")).await, (false, 400));
    assert_eq!(ask(&resource).await, (true, 200));
}

#[tokio::test]
async fn gemini_cli_compares_the_metadata_with_the_url_that_was_typed() {
    let world = World::shared();
    assert_eq!(discover(&world, "oauth-protected-resource/mcp").await["resource"], world.manifest["mcp_url"]);
}

#[tokio::test]
async fn claude_code_declares_no_port_and_then_uses_any_on_localhost() {
    let site = Publisher::start().await;
    let deployment = site.deploy(&[]).await;
    let id = site.publish(
        "/c",
        json!({ "redirect_uris": ["http://localhost/callback", "http://127.0.0.1/callback"] }),
    );
    let (app, owner) = (App::named(&deployment.world, &id), deployment.world.customer().await.owner);
    connects_and_refreshes(&owner, &app, &[("redirect_uri", "http://localhost:54321/callback")]).await;
}

#[tokio::test]
async fn vs_code_registers_four_callbacks_and_changes_port_when_its_own_is_busy() {
    let (owner, app, _) = setting().await;
    let four = [
        "https://insiders.vscode.dev/redirect",
        "https://vscode.dev/redirect",
        "http://127.0.0.1/",
        "http://127.0.0.1:33418/",
    ];
    let app = App::registered_with(&app.world, &four).await;
    for callback in ["http://127.0.0.1:59656/", "http://127.0.0.1:33418", four[1]] {
        connects_and_refreshes(&owner, &app, &[("redirect_uri", callback)]).await;
    }
}

const CURSOR: &str = "cursor://anysphere.cursor-mcp/oauth/callback";

#[tokio::test]
async fn cursor_registers_its_own_scheme_as_a_web_app() {
    let (owner, app, _) = setting().await;
    let metadata =
        json!({ "redirect_uris": [CURSOR], "application_type": "web", "token_endpoint_auth_method": "none" });
    let app = App::named(&app.world, text(&register(&app.world, metadata).await.ok()["client_id"]));
    let consent = app.authorize(&[("redirect_uri", CURSOR)]).await;
    assert!(owner.allow(consent.header("location"), &["read"]).await.starts_with(&format!("{CURSOR}?code=")));
}

#[tokio::test]
async fn cursor_sends_three_callbacks_and_one_refusal_would_sink_them_all() {
    let deployment = Deployment::start(&[Deployment::FLAGS_ON[0], ("OAUTH_APP_SCHEMES", "zed")]).await;
    let three =
        [CURSOR, "https://www.cursor.com/agents/mcp/oauth/callback", "http://localhost:8787/callback"];
    let (app, owner) =
        (App::registered_with(&deployment.world, &three).await, deployment.world.customer().await.owner);
    connects_and_refreshes(&owner, &app, &[("redirect_uri", three[1])]).await;
    assert_eq!(app.authorize(&[("redirect_uri", CURSOR)]).await.status, 400);
}

#[tokio::test]
async fn chatgpt_declares_private_key_jwt_and_may_or_may_not_sign() {
    let (site, key) = (Publisher::start().await, SigningKey::rs256("2026"));
    let deployment = site.deploy(&[]).await;
    let document = json!({
        "token_endpoint_auth_method": "private_key_jwt",
        "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"],
        "token_endpoint_auth_signing_alg": "RS256",
        "jwks_uri": site.serve("/oauth/jwks.json", 200, json!({ "keys": [key.public()] })),
    });
    let app = App::named(&deployment.world, &site.publish("/oauth/client.json", document));
    let owner = deployment.world.customer().await.owner;
    connects_and_refreshes(&owner, &app, &[]).await;

    let code = app.code(&owner, &["read"]).await;
    let forged = SigningKey::es256("2026").assert(&app, json!({}));
    assert_eq!(app.redeem(&code, &forged.fields()).await.error(), (401, "invalid_client"));
    let grant = app.grant(app.redeem(&code, &key.assert(&app, json!({})).fields()).await);
    assert_eq!(
        app.refresh(&grant.refresh_token, &[]).await.error(),
        (401, "invalid_client"),
        "a signed grant stays signed"
    );
    app.refresh(&grant.refresh_token, &key.assert(&app, json!({})).fields()).await.ok();
}

#[tokio::test]
async fn claude_lists_a_grant_type_that_we_do_not_have() {
    let site = Publisher::start().await;
    let deployment = site.deploy(&[]).await;
    let grants = ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:jwt-bearer"];
    let app = App::named(
        &deployment.world,
        &site.publish("/c", json!({ "grant_types": grants, "unheard_of": [1] })),
    );
    connects_and_refreshes(&deployment.world.customer().await.owner, &app, &[]).await;
}

#[tokio::test]
async fn claudes_document_is_behind_a_bot_check_for_some_addresses() {
    let site = Publisher::start().await;
    let deployment = site.deploy(&[("OAUTH_CLIENT_DOCUMENTS", "off")]).await;
    let (world, file) = (&deployment.world, tempfile::NamedTempFile::new().unwrap());
    assert_eq!(
        discover(world, "oauth-authorization-server").await["client_id_metadata_document_supported"],
        false
    );
    let app = App::named(world, &site.serve("/c", 403, "Just a moment"));
    assert_eq!(app.authorize(&[]).await.status, 400);
    std::fs::write(&file, site.document("/c", json!({})).to_string()).unwrap();
    deployment.operate(&["admin", "pin-client", file.path().to_str().unwrap()]).await;
    connects_and_refreshes(&world.customer().await.owner, &app, &[]).await;
    assert_eq!(site.connections(), 0);
}

#[tokio::test]
async fn claude_uses_its_document_only_if_none_is_advertised_too() {
    let metadata = discover(&World::shared(), "oauth-authorization-server").await;
    assert_eq!(metadata["client_id_metadata_document_supported"], true);
    assert!(metadata["token_endpoint_auth_methods_supported"].as_array().unwrap().contains(&json!("none")));
}

#[tokio::test]
async fn codex_loses_iss_and_fails_wherever_it_is_advertised() {
    let advertised = async |world| {
        discover(world, "oauth-authorization-server").await["authorization_response_iss_parameter_supported"]
            .take()
    };
    let (deployment, shared) = (
        Deployment::start(&[Deployment::FLAGS_ON[0], ("OAUTH_ADVERTISE_ISS", "false")]).await,
        World::shared(),
    );
    let world = &deployment.world;
    assert_eq!((advertised(&shared).await, advertised(world).await), (json!(true), json!(false)));
    let consent = App::register(world).await.authorize(&[]).await;
    let callback = world.customer().await.owner.allow(consent.header("location"), &["read"]).await;
    assert_eq!(query_of(&callback)["iss"], world.server.origin);
}

#[tokio::test]
async fn codex_wants_iss_on_denials_and_errors_too() {
    let (owner, app, origin) = setting().await;
    let denial = owner.allow(app.authorize(&[]).await.header("location"), &[]).await;
    let error = app.authorize(&[("redirect_uri", "http://localhost:1/cb"), ("code_challenge", "")]).await;
    for answer in [query_of(&denial), query_of(error.header("location"))] {
        assert!(answer.contains_key("error") && answer["iss"] == origin, "{answer:?}");
    }
}

#[tokio::test]
async fn parallel_claude_code_windows_share_one_refresh_token() {
    let (owner, app, _) = setting().await;
    let first = app.connect(&owner, &["read"]).await;
    let (one, other) = (app.renew(&first).await, app.renew(&first).await);
    assert_eq!(one.refresh_token, other.refresh_token);
    assert!(works(&first.client).await && works(&app.renew(&other).await.client).await);
}

#[tokio::test]
async fn claude_code_cannot_step_up_so_the_first_consent_offers_every_scope() {
    let (owner, app, _) = setting().await;
    let code = app.code_asking(&owner, &[("scope", "trover:read")], &["read", "trade"]).await;
    assert_eq!(app.redeem(&code, &[]).await.ok()["scope"], "trover:read trover:trade");
}

#[tokio::test]
async fn chatgpt_steps_up_from_the_result_and_not_from_the_header() {
    let (owner, app, _) = setting().await;
    let client = app.connect(&owner, &["read"]).await.client;
    assert_eq!(
        client.tools().await[0]["_meta"]["securitySchemes"],
        json!([{ "type": "oauth2", "scopes": ["trover:read"] }])
    );
    let reply = client.try_call("token_buy", json!({})).await;
    let challenge = text(&reply.body["result"]["_meta"]["mcp/www_authenticate"][0]);
    assert!(challenge == reply.header("www-authenticate") && challenge.contains("error_description="));
    let wanted = challenge.split_once(r#" scope=""#).unwrap().1.trim_end_matches('"');
    let code = app.code_asking(&owner, &[("scope", wanted)], &["read", "trade"]).await;
    assert!(
        app.grant(app.redeem(&code, &[]).await).client.tool_names().await.contains(&"token_buy".to_owned())
    );
}

#[tokio::test]
async fn mcp_remote_asks_for_openid_scopes() {
    let (owner, app, origin) = setting().await;
    let asking = [("scope", "openid email profile")];
    let consent = owner.get(&app.authorize(&asking).await.header("location")[origin.len() + 1..]).await.ok();
    let ticked = consent["scopes"].as_array().unwrap().iter().filter(|scope| scope["ticked"] == true);
    assert_eq!(ticked.map(|scope| &scope["scope"]).collect::<Vec<_>>(), ["read"]);
    connects_and_refreshes(&owner, &app, &asking).await;
}

#[tokio::test]
async fn claude_code_asks_for_offline_access_unbidden() {
    let (owner, app, _) = setting().await;
    connects_and_refreshes(
        &owner,
        &app,
        &[("scope", "trover:read offline_access"), ("prompt", "consent"), ("state", "")],
    )
    .await;
}

#[tokio::test]
async fn claudes_callback_fails_on_a_redirect_that_keeps_the_method() {
    let (owner, app, origin) = setting().await;
    let consent = app.authorize(&[]).await;
    let error = app.authorize(&[("redirect_uri", "http://localhost:1/cb"), ("response_type", "token")]).await;
    // The page itself goes to the callback, with a GET.
    let answer =
        owner.post(&consent.header("location")[origin.len() + 1..], owner.consent_to(&["read"])).await;
    assert_eq!((consent.status, error.status, answer.status), (303, 303, 200));
}

#[tokio::test]
async fn inspector_in_a_browser_needs_cors_and_an_open_preflight() {
    let (origin, page) = (World::shared().server.origin, "http://localhost:6274");
    for path in [
        "/mcp",
        "/mcp/read-only",
        "/oauth/token",
        "/oauth/register",
        "/.well-known/oauth-authorization-server",
    ] {
        let preflight =
            http().request(reqwest::Method::OPTIONS, format!("{origin}{path}")).header("origin", page);
        let asked = "authorization,mcp-protocol-version,mcp-method";
        let reply = Reply::to(
            preflight
                .header("access-control-request-method", "POST")
                .header("access-control-request-headers", asked),
        )
        .await;
        assert_eq!((reply.status, reply.header("access-control-allow-headers")), (200, asked), "{path}");
    }
    let refused = Reply::to(http().post(format!("{origin}/mcp")).header("origin", page)).await;
    assert_eq!((refused.status, refused.header("access-control-allow-origin")), (401, page));
    assert!(refused.header("access-control-expose-headers").contains("www-authenticate"));
}
