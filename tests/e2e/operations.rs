//! The production commands: their defaults, flags, limits and crashes.

use alloy::primitives::U256;
use nix::sys::signal::Signal;
use serde_json::json;

use crate::harness::{oauth::App, *};

#[tokio::test]
async fn production_refuses_everything_until_each_flag_is_turned_on() {
    let mut deployment = Deployment::start(&[]).await;
    deployment.add_worker().await;
    let (customer, app) = (deployment.world.customer().await, App::register(&deployment.world).await);
    let transfer =
        async || customer.client.ask("token_transfer", format!("send 1 USDG to {}", new_address())).await;
    assert_eq!(customer.client.request("tools/list", json!({})).await.error(), (503, "mcp_disabled"));
    assert!(text(&app.authorize(&[]).await.body).contains("turned off"));
    assert_eq!(Reply::to(http().get(format!("{}/readyz", deployment.world.server.url))).await.status, 200);

    deployment
        .operate(&["flags", "set", "ENABLE_CUSTOMER_MCP", "off", "--allow", &customer.wallet.to_string()])
        .await;
    eventually("the flag", async || {
        (customer.client.request("tools/list", json!({})).await.status == 200).then_some(())
    })
    .await;
    let outsider = deployment.world.customer().await;
    assert_eq!(outsider.client.request("tools/list", json!({})).await.error(), (503, "mcp_disabled"));
    let consent = app.authorize(&[]).await.header("location").rsplit('/').next().unwrap().to_owned();
    let approval =
        outsider.owner.post(&format!("consent/{consent}"), outsider.owner.consent_to(&["read"])).await;
    assert_eq!(approval.error(), (503, "mcp_disabled"));
    let rejected = transfer().await;
    assert_eq!((text(&rejected["status"]), text(&rejected["error"])), ("rejected", "handoff_disabled"));

    deployment.operate(&["flags", "set", "enable_signing_handoffs", "on"]).await;
    let (released, waiting) = (transfer().await, transfer().await);
    let link = customer.owner.open(&waiting).await;
    let payload = customer.owner.open(&released).await.claim().await.ok();
    deployment.operate(&["flags", "set", "ENABLE_SIGNING_HANDOFFS", "off"]).await;
    deployment.world.robinhood().transact(&customer.key, Sending::payload(&payload)).await;
    customer.client.until(&released, "completed").await;
    assert_eq!(link.claim().await.error(), (503, "handoff_disabled"));
}

#[tokio::test]
async fn a_flag_keeps_its_allow_list_unless_another_is_given() {
    let deployment = Deployment::start(&[]).await;
    let admin = crate::console::operator(&deployment, "admin").await;
    let wallet = deployment.world.customer().await.wallet.to_string();
    let stored = async || admin.get("operator/flags").await.ok()[0]["stored"].take();
    let set = async |rest: &[&str]| {
        deployment.operate(&[&["flags", "set", "ENABLE_CUSTOMER_MCP"], rest].concat()).await
    };

    set(&["off", "--allow", &wallet]).await;
    assert!(set(&["10%"]).await.contains("10%  (stored, and on for 1 allowed)"));
    let change = json!({ "name": "ENABLE_CUSTOMER_MCP", "rollout": "20%", "reason": "a test", "replaces": stored().await["changed_at"] });
    admin.post("operator/flags", change).await.ok();
    let kept = stored().await;
    assert_eq!(json!([kept["rollout"], kept["allowed"][0]["wallets"]]), json!(["20%", [wallet]]));
    set(&["off", "--allow", "none"]).await;
    assert_eq!(stored().await["allowed"], json!([]));
}

#[tokio::test]
async fn a_variable_set_to_off_wins_over_the_stored_flag() {
    let deployment = Deployment::start(&[("ENABLE_CUSTOMER_MCP", "false")]).await;
    let listing = deployment.operate(&["flags", "set", "ENABLE_CUSTOMER_MCP", "on"]).await;
    assert_eq!(
        listing.lines().next().unwrap().split_whitespace().collect::<Vec<_>>(),
        ["ENABLE_CUSTOMER_MCP", "off", "(environment)"]
    );
    assert_eq!(
        deployment.world.customer().await.client.request("tools/list", json!({})).await.error(),
        (503, "mcp_disabled")
    );
}

#[tokio::test]
async fn an_operator_makes_lists_and_revokes_a_scoped_key() {
    let deployment = Deployment::start(&[Deployment::FLAGS_ON[0], ("MCP_SCOPE_PREFIX", "acme")]).await;
    let wallet = new_address().to_string();
    let key = deployment
        .operate(&["admin", "create-key", &wallet, "--name", "Nightly report", "--scopes", "read,profile"])
        .await;
    let client = Client::new(&deployment.world.server, key.trim());
    assert_eq!(
        client.read("get_connected_account", json!({})).await["scopes"],
        json!(["acme:read", "acme:profile"])
    );

    let listing = deployment.operate(&["admin", "connections", &wallet]).await;
    assert!(listing.ends_with("read,profile\tNightly report\n"));
    deployment.operate(&["admin", "revoke", listing.split('\t').next().unwrap()]).await;
    eventually("the key to stop", async || {
        (client.request("tools/list", json!({})).await.status == 401).then_some(())
    })
    .await;
    assert!(sqlx::query("delete from audit_events").execute(&deployment.world.db).await.is_err());
}

#[tokio::test]
async fn writes_are_limited_per_account_and_reads_go_on() {
    let deployment =
        Deployment::start(&[Deployment::FLAGS_ON[0], ("RATE_LIMIT_WRITES_PER_MINUTE", "1")]).await;
    let customer = deployment.world.customer().await;
    let add = |alias: &str| json!({ "operation": "add", "alias": alias, "address": new_address(), "client_request_id": alias });
    let run = customer.client.call("address_book_manage", add("one")).await;
    assert_eq!(json!([run["status"], run["terminal"], run["retry_after_ms"]]), json!(["queued", false, 750]));

    let refused = customer
        .client_with(countersign_rules::scope::Scope::Profile)
        .await
        .try_call("address_book_manage", add("two"))
        .await;
    assert_eq!(refused.refusal()["error"], "rate_limited");
    assert!((1..=60).contains(&refused.header("retry-after").parse::<u32>().unwrap()));
    assert_eq!(customer.queued().await, 1);
    customer.client.read("get_address_book", json!({})).await;
    deployment.world.customer().await.client.call("address_book_manage", add("one")).await;
}

#[tokio::test]
async fn a_chain_that_is_missing_down_or_found_to_be_another_is_said_to_be_so() {
    let robinhood = World::shared().robinhood().url;
    let first_url_is_down = format!("http://127.0.0.1:1/secret-key, {robinhood}");
    let mut deployment =
        Deployment::start(&[Deployment::FLAGS_ON[0], ("ROBINHOOD_RPC_URL", &first_url_is_down)]).await;
    let customer = deployment.world.customer().await;
    assert_eq!(
        customer.client.read("wallet_balances", json!({ "token": "ETH" })).await["balances"][0]["amount"],
        "10"
    );
    assert_eq!(
        customer.client.try_call("wallet_balances", json!({ "chain": "bnb" })).await.refusal()["error"],
        "not_configured"
    );
    let on_bnb = format!("send 1 BNB to {}", new_address());
    assert_eq!(customer.client.ask_in_vain("token_transfer", on_bnb).await["error"], "not_configured");

    let another = RpcProxy::before(&robinhood).await;
    for url in ["http://127.0.0.1:1/secret-key", &another.url] {
        deployment.set("BNB_RPC_URL", url);
        // It is down for the check at the start.
        another.set(|_, _| Fault::Drop);
        let client = Client::new(&deployment.add_api().await, &customer.client.token);
        another.behave();
        let refusal = client.try_call("wallet_balances", json!({ "chain": "bnb" })).await.refusal();
        assert_eq!(
            (text(&refusal["error"]), text(&refusal["stage"])),
            ("provider_read_failed", "provider_read")
        );
        let logged = deployment.processes.last().unwrap().output();
        assert!(
            logged.contains("RPC request failed") && !format!("{logged}{refusal}").contains("secret-key")
        );
    }
}

#[tokio::test]
async fn a_transaction_sent_while_no_worker_lives_is_found_by_the_next_one() {
    let mut deployment = Deployment::start(&Deployment::FLAGS_ON).await;
    deployment.add_worker().await;
    let (customer, node, friend) =
        (deployment.world.customer().await, deployment.world.robinhood(), new_address());
    let action = customer.client.ask("token_transfer", format!("send 1 ETH to {friend}")).await;
    let payload = customer.owner.open(&action).await.claim().await.ok();
    deployment.processes[1].end(Signal::SIGKILL);
    node.transact(&customer.key, Sending::coins(new_address(), U256::ONE)).await;
    node.transact(&customer.key, Sending::payload(&payload)).await;
    assert_eq!(customer.client.status(&action).await["status"], "signing");

    deployment.add_worker().await;
    customer.client.until(&action, "completed").await;
    assert_eq!(node.coins(friend).await, units("1", 18));
    assert!(deployment.processes[2].end(Signal::SIGTERM) && deployment.processes[0].end(Signal::SIGTERM));
}

#[tokio::test]
async fn a_worker_that_is_stopped_with_many_jobs_in_hand_ends_and_the_next_one_finishes_them() {
    let mut rig = Rig::start(&[]).await;
    rig.proxy.on("eth_estimateGas", Fault::HoldAfter);
    let mut actions = Vec::new();
    for _ in 0..12 {
        actions.push(rig.trader.start("token_transfer", "send 1 USDG to savings").await);
    }
    let untaken = "select from apalis.jobs where status = 'Pending'";
    eventually("every job's being taken", async || {
        sqlx::query(untaken).fetch_optional(&rig.deployment.world.db).await.unwrap().is_none().then_some(())
    })
    .await;
    rig.deployment.processes[1].signal(Signal::SIGTERM);
    rig.proxy.behave();
    rig.proxy.release();
    assert!(rig.deployment.processes[1].finish().await);

    rig.deployment.add_worker().await;
    for action in &actions {
        rig.trader.client.until(action, "completed").await;
    }
    assert_eq!(rig.trader.saved().await, units("12", 6));
}

#[tokio::test]
async fn a_process_that_cannot_work_says_why_and_production_has_no_sandbox_wallet() {
    let mut deployment = Deployment::prepare(&[]).await;
    let complaint = async |command: std::process::Command| {
        let output = run(command).await;
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(complaint(deployment.command(&["worker"])).await.contains("countersign migrate"));
    for (name, value) in [
        ("MCP_RESOURCE_URL", "http://trade.example/mcp"),
        ("ENABLE_CUSTOMER_MCP", "maybe"),
        ("DATABASE_URL", ""),
    ] {
        let mut command = deployment.command(&["api"]);
        command.env(name, value);
        assert!(complaint(command).await.contains(name));
    }

    deployment.operate(&["migrate"]).await;
    deployment.operate(&["migrate"]).await;
    let url = deployment.add_api().await.url;
    assert_eq!(Reply::to(http().get(format!("{url}/sandbox/wallet.js"))).await.status, 404);
    assert!(!text(&Reply::to(http().get(url)).await.ok()).contains("sandbox"));
}

#[tokio::test]
async fn a_worker_prunes_finished_jobs_and_expired_secrets() {
    let mut deployment = Deployment::start(&Deployment::FLAGS_ON).await;
    deployment.add_worker().await;
    let (customer, app) = (deployment.world.customer().await, App::register(&deployment.world).await);
    let db = deployment.world.db.clone();
    app.connect(&customer.owner, &["read"]).await;
    App::register(&deployment.world).await.authorize(&[]).await;
    customer.owner.challenge(1).await;
    customer
        .owner
        .post("account/change", json!({ "kind": "default_wallet", "wallet": customer.wallet }))
        .await
        .ok();
    customer.client.run("profile_manage", "turn on safe mode").await;
    eventually("the job's end", async || {
        sqlx::query("select from apalis.jobs where status = 'Done'").fetch_optional(&db).await.unwrap()
    })
    .await;
    let a_year_passes = "
        update credentials set expires_at = expires_at - interval '1 year';
        update sessions set expires_at = expires_at - interval '1 year';
        update sign_in_challenges set expires_at = expires_at - interval '1 year';
        update consent_requests set expires_at = expires_at - interval '1 year';
        update pending_changes set expires_at = expires_at - interval '1 year';
        update oauth_clients set created_at = created_at - interval '1 year'";
    sqlx::raw_sql(a_year_passes).execute(&db).await.unwrap();

    // A worker prunes as it starts, and then every minute. The API key and the connected client stay.
    deployment.add_worker().await;
    let counts = "select array[
        (select count(*) from apalis.jobs), (select count(*) from sessions), (select count(*) from sign_in_challenges),
        (select count(*) from consent_requests), (select count(*) from pending_changes),
        (select count(*) from credentials), (select count(*) from oauth_clients)]";
    let is_pruned = async || {
        (sqlx::query_scalar::<_, Vec<i64>>(counts).fetch_one(&db).await.unwrap() == [0, 0, 0, 0, 0, 1, 1])
            .then_some(())
    };
    eventually("the pruning", is_pruned).await;
}
