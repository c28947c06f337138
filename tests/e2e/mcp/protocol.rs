//! The MCP endpoint: revisions, credentials and scopes.

use countersign_rules::scope::Scope;
use serde_json::{Value, json};

use crate::harness::*;

const TRANSACTIONS: [&str; 3] = ["token_buy", "token_sell", "token_transfer"];

fn names(tools: &[Value]) -> Vec<&str> {
    tools.iter().map(|tool| text(&tool["name"])).collect()
}

#[tokio::test]
async fn each_2025_revision_is_served_with_no_session() {
    let customer = World::shared().customer().await;
    for revision in ["2025-03-26", "2025-06-18", "2025-11-25"] {
        let send = async |method: &str, params: Value| {
            let message = json!({ "jsonrpc": "2.0", "id": 7, "method": method, "params": params });
            Reply::to(customer.client.post().header("mcp-protocol-version", revision).json(&message)).await
        };
        let hello = json!({ "protocolVersion": revision, "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
        let welcome = send("initialize", hello).await;
        assert!(!welcome.headers.contains_key("mcp-session-id"));
        assert_eq!(welcome.ok()["result"]["protocolVersion"], revision);
        let answer = send("tools/call", json!({ "name": "get_connected_account" })).await.ok();
        assert_eq!(
            answer["result"]["structuredContent"]["result"]["canonical_wallet"],
            customer.wallet.to_string()
        );
    }
}

#[tokio::test]
async fn the_2026_revision_is_discovered_and_its_tool_list_is_private() {
    let client = World::shared().customer().await.client;
    let found = client.request("server/discover", json!({})).await.ok();
    assert_eq!(
        found["result"]["supportedVersions"],
        json!(["2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"])
    );
    assert!(
        text(&found["result"]["instructions"])
            .contains("never replace an unavailable private result with a web search")
    );
    assert_eq!(client.request("tools/list", json!({})).await.ok()["result"]["cacheScope"], "private");
    assert_eq!(client.try_call("token_teleport", json!({})).await.body["error"]["code"], -32602);
}

#[tokio::test]
async fn a_request_needs_a_credential_and_is_told_where_to_get_one() {
    let customer = World::shared().customer().await;
    let (url, ping) = (&customer.client.url, json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" }));
    let anonymous = Reply::to(http().post(url).json(&ping)).await;
    assert_eq!(anonymous.error(), (401, "unauthorized"));
    assert!(text(&anonymous.body["error"]["message"]).contains("x-api-key"));
    let metadata = format!(
        r#"Bearer resource_metadata="{}/.well-known/oauth-protected-resource/mcp", scope="trover:read "#,
        customer.world.server.origin
    );
    assert!(anonymous.header("www-authenticate").starts_with(&metadata));

    let session = customer.owner.cookie.split_once('=').unwrap().1;
    for wrong in ["cs_key_nothing", session] {
        let reply = Reply::to(
            http().post(url).bearer_auth(wrong).header("cookie", &customer.owner.cookie).json(&ping),
        )
        .await;
        assert_eq!(reply.error(), (401, "unauthorized"));
        assert!(reply.header("www-authenticate").contains("invalid_token"));
    }
    assert_eq!(
        Reply::to(http().post(url).header("x-api-key", &customer.client.token).json(&ping)).await.ok()["result"],
        json!({})
    );
    assert_eq!(Reply::to(http().get(url)).await.status, 405);
    let from_elsewhere = customer.client.post().header("origin", "https://elsewhere.example").json(&ping);
    assert_eq!(Reply::to(from_elsewhere).await.error(), (403, "forbidden"));
}

#[tokio::test]
async fn a_read_only_key_neither_sees_nor_can_call_a_tool_that_changes_something() {
    let customer = World::shared().customer().await;
    let reader = customer.client_with(Scope::Read).await;
    let seen = reader.tools().await;
    assert!(seen.iter().all(|tool| tool["annotations"]["readOnlyHint"] == true));
    let all = customer.client.tools().await;
    let hidden: Vec<&str> = names(&all).into_iter().filter(|name| !names(&seen).contains(name)).collect();
    assert!(TRANSACTIONS.iter().all(|tool| hidden.contains(tool)));

    for tool in hidden {
        let reply =
            reader.try_call(tool, json!({ "command": "buy $25 of MEME", "client_request_id": "1" })).await;
        assert_eq!((reply.status, text(&reply.refusal()["error"])), (403, "insufficient_scope"), "{tool}");
        assert!(reply.header("www-authenticate").contains(r#"error="insufficient_scope""#));
    }
    // On the 2025 revisions nothing ties this header to the body, so it must decide nothing.
    let disguised = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "token_buy", "arguments": { "command": "buy $25 of MEME", "client_request_id": "1" } } });
    let reply = Reply::to(
        reader
            .post()
            .header("mcp-protocol-version", "2025-11-25")
            .header("mcp-name", "wallet_balances")
            .json(&disguised),
    )
    .await;
    assert_eq!(reply.status, 403);
    assert!(reply.header("www-authenticate").ends_with(r#"scope="trover:read trover:trade""#));
    assert_eq!(customer.queued().await, 0);
}

#[tokio::test]
async fn a_key_without_read_follows_only_what_its_own_scope_made() {
    let customer = World::shared().customer().await;
    let trader = customer.client_with(Scope::Trade).await;
    assert_eq!(
        names(&trader.tools().await).join(" "),
        "get_action_status get_run_status token_buy token_sell token_swap action_cancel order_manage nft_buy nft_list \
         nft_cancel_order configure_paper_agent place_paper_stock_order portfolio_rebalance nft_mint nft_sweep nft_offer nft_accept_offer nft_snipe_manage"
    );
    let buy = trader.ask("token_buy", "buy $1 of MEME").await;
    assert_eq!(trader.status(&buy).await["action_id"], buy["action_id"]);

    let transfer = customer.client.ask("token_transfer", format!("send 1 USDG to {}", new_address())).await;
    assert_eq!(
        trader.try_call("get_action_status", json!({ "action_id": transfer["action_id"] })).await.status,
        403
    );
    assert_eq!(trader.try_call("get_run_status", json!({ "run_id": transfer["run_id"] })).await.status, 403);
}

#[tokio::test]
async fn every_tool_that_changes_something_requires_a_request_id() {
    let client = World::shared().customer().await.client;
    let writes: Vec<Value> = client
        .tools()
        .await
        .into_iter()
        .filter(|tool| tool["annotations"]["readOnlyHint"] == false)
        .collect();
    assert!(TRANSACTIONS.iter().all(|tool| names(&writes).contains(tool)));
    for tool in writes {
        assert!(tool["inputSchema"]["required"].as_array().unwrap().contains(&json!("client_request_id")));
        for id in [Value::Null, json!(""), json!("x".repeat(129)), json!("a\u{0}b")] {
            let refusal =
                client.try_call(text(&tool["name"]), json!({ "client_request_id": id })).await.refusal();
            assert!(text(&refusal["message"]).starts_with("client_request_id"), "{refusal}");
        }
    }
}
