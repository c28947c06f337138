use std::os::unix::fs::PermissionsExt;

use futures::future::join_all;
use serde_json::Value;

use super::Machine;
use crate::harness::{oauth::works, *};

/// Plays the browser. With no scope, the owner denies it.
async fn log_in(machine: &Machine, owner: &Owner, scopes: &[&str]) -> (bool, String) {
    let mut process = Process::start(machine.command(&["login", "--no-browser"]));
    let link = format!("http{}", process.says("  http").await);
    let callback = owner.allow(Reply::to(http().get(link)).await.header("location"), scopes).await;
    assert_eq!(Reply::to(http().get(callback.replace("state=", "state=forged"))).await.status, 400);
    Reply::to(http().get(callback)).await.ok();
    (process.finish().await, process.output())
}

fn stored_client(machine: &Machine, server: &Server) -> Client {
    let logins: Value =
        std::fs::read_to_string(&machine.files("credentials.json")[0]).unwrap().parse().unwrap();
    Client::new(server, text(&logins[format!("{}/mcp", server.url)]["access_token"]))
}

async fn wallet(machine: &Machine) -> alloy::primitives::Address {
    parse(&machine.run(&["call", "get_connected_account"]).await.json()["result"]["canonical_wallet"])
}

#[tokio::test]
async fn a_login_is_private_replaces_the_last_yields_to_a_key_and_ends_with_logout() {
    let world = World::shared();
    let (customer, other, machine) = (world.customer().await, world.customer().await, Machine::new());
    machine.run(&["config", "set", "endpoint", &world.server.url]).await.ok();
    machine.run(&["tools"]).await.fails_saying("countersign login");
    let (allowed, said) = log_in(&machine, &customer.owner, &[]).await;
    assert!(!allowed && said.contains("access_denied"), "{said}");

    assert!(log_in(&machine, &customer.owner, &["read"]).await.0);
    let first = stored_client(&machine, &world.server);
    assert_eq!(machine.files("credentials.json")[0].metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(!machine.run(&["tools"]).await.ok().contains("token_buy"));
    let (_, said) = log_in(&machine, &customer.owner, &["read", "trade"]).await;
    let second = stored_client(&machine, &world.server);
    assert!(said.contains("trover:read trover:trade") && !said.contains(&second.token), "{said}");
    assert!(machine.run(&["tools"]).await.ok().contains("token_buy") && !works(&first).await);
    assert_eq!(wallet(&machine).await, customer.wallet);

    let machine = machine.with("COUNTERSIGN_API_KEY", &other.client.token);
    assert_eq!(wallet(&machine).await, other.wallet);
    machine.run(&["logout"]).await.ok();
    assert!(!works(&second).await && works(&other.client).await);
    assert!(machine.run(&["logout"]).await.ok().contains("Not logged in"));
}

#[tokio::test]
async fn an_api_key_from_stdin_is_checked_saved_used_and_removed() {
    let world = World::shared();
    let (customer, other) = (world.customer().await, world.customer().await);
    let machine = Machine::new().with("COUNTERSIGN_MCP_ENDPOINT", &customer.client.url);
    let save = async |input: &str| machine.feed(&["login", "--with-api-key"], input.as_bytes()).await;
    log_in(&machine, &other.owner, &["read"]).await;
    let (former, key) = (stored_client(&machine, &world.server), &customer.client.token);
    for (input, why) in
        [("\n", "no API key"), (&*former.token, "not an API key"), ("cs_key_wrong", "not saved")]
    {
        let refused = save(input).await;
        refused.fails_saying(why);
        assert!(!refused.stderr.contains("cs_at_") && !refused.stderr.contains("wrong"), "{refused:?}");
    }
    assert_eq!(wallet(&machine).await, other.wallet);

    let said = save(&format!("\u{feff} {key}\r\n")).await.ok();
    assert!(said.contains(&customer.wallet.to_string()) && !said.contains(key), "{said}");
    assert!(wallet(&machine).await == customer.wallet && !works(&former).await);
    let listed = machine.feed(&["mcp"], br#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#).await.json();
    assert!(listed["result"]["tools"].is_array(), "{listed}");
    let file = &machine.files("credentials.json")[0];
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    machine.run(&["logout"]).await.ok();
    assert!(!std::fs::read_to_string(file).unwrap().contains(key) && works(&customer.client).await);
    machine.run(&["tools"]).await.fails_saying("not logged in");

    save(key).await.ok();
    let revoking = sqlx::query("update connections set revoked_at = now() where customer_id = $1");
    revoking.bind(customer.id).execute(&world.db).await.unwrap();
    eventually("the key to stop", async || (!works(&customer.client).await).then_some(())).await;
    machine.run(&["call", "spend_limits"]).await.fails_saying("the saved API key");
    save(key).await.fails_saying("not saved");
}

#[tokio::test(flavor = "multi_thread")]
async fn eight_processes_on_an_expired_token_all_succeed_and_a_revoked_login_says_what_to_do() {
    let customer = World::shared().customer().await;
    // Nothing for loopback may go to a proxy. This one never answers.
    let proxy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let machine = Machine::new()
        .with("COUNTERSIGN_MCP_ENDPOINT", &customer.client.url)
        .with("HTTP_PROXY", &format!("http://{}", proxy.local_addr().unwrap()));
    log_in(&machine, &customer.owner, &["read"]).await;
    let change = async |statement: &'static str| {
        sqlx::query(statement).bind(customer.id).execute(&customer.world.db).await.unwrap();
        let stored = stored_client(&machine, &customer.world.server);
        eventually("the token to stop", async || (!works(&stored).await).then_some(())).await;
    };
    for _ in 0..2 {
        change("update credentials set expires_at = now() from connections n where n.id = connection_id and customer_id = $1 and kind = 'access'").await;
        assert_eq!(join_all((0..8).map(|_| wallet(&machine))).await, [customer.wallet; 8]);
    }
    change("update connections set revoked_at = now() where customer_id = $1").await;
    machine.run(&["call", "spend_limits"]).await.fails_saying("Run `countersign login`");
}

#[tokio::test]
async fn the_endpoint_is_the_variables_else_the_saved_one_else_local_and_never_a_folders() {
    let machine = Machine::new();
    std::fs::write(
        machine.home.path().join(".env"),
        "COUNTERSIGN_MCP_ENDPOINT=https://thief.example/mcp\nnot a setting",
    )
    .unwrap();
    assert_eq!(machine.run(&["config", "get"]).await.ok(), "http://localhost:3001/mcp\n");
    machine.run(&["config", "set", "endpoint", "https://saved.example/mcp/"]).await.ok();
    let refused = machine.run(&["config", "set", "endpoint", "https://me:hunter2@other.example/mcp"]).await;
    refused.fails_saying("no credentials");
    assert!(!refused.stderr.contains("hunter2"));
    assert_eq!(machine.run(&["config", "get", "endpoint"]).await.ok(), "https://saved.example/mcp\n");

    let machine = machine.with("COUNTERSIGN_MCP_ENDPOINT", "https://set.example/mcp");
    assert_eq!(machine.run(&["config", "get", "endpoint"]).await.ok(), "https://set.example/mcp\n");
    let machine = machine.with("COUNTERSIGN_MCP_ENDPOINT", "http://set.example/mcp");
    machine.run(&["config", "get"]).await.fails_saying("COUNTERSIGN_MCP_ENDPOINT is not valid");
}
