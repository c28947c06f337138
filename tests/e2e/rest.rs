//! REST and its OpenAPI description.

use countersign_rules::scope::Scope;
use serde_json::{Value, json};

use crate::harness::*;

async fn description(world: &World) -> Value {
    Reply::to(http().get(format!("{}/v1/openapi.json", world.server.url))).await.ok()
}

/// The answer must fit what the description says of that tool and status.
fn check(description: &Value, tool: &str, reply: &Reply) {
    let status = if reply.status == 200 { "200".to_owned() } else { format!("{}XX", reply.status / 100) };
    let responses = &description["paths"][format!("/v1/tools/{tool}")]["post"]["responses"];
    let mut schema = responses[status]["content"]["application/json"]["schema"].as_object().unwrap().clone();
    schema.insert("components".to_owned(), description["components"].clone());
    jsonschema::validate(&schema.into(), &reply.body).unwrap_or_else(|error| panic!("{tool}: {error}"));
}

#[tokio::test]
async fn every_tool_has_its_rest_twin_and_its_entry_in_the_reference() {
    let world = World::shared();
    let (client, description) = (world.customer().await.client, description(&world).await);
    let (tools, reference) = (client.tools().await, include_str!("../../docs/tools.md"));
    assert_eq!(
        description["paths"]
            .as_object()
            .unwrap()
            .keys()
            .filter(|path| path.starts_with("/v1/tools/"))
            .count(),
        tools.len()
    );
    for tool in &tools {
        let name = text(&tool["name"]);
        assert!(reference.contains(&format!("\n## `{name}`\n")), "{name} is not in docs/tools.md");
        let operation = &description["paths"][format!("/v1/tools/{name}")]["post"];
        assert_eq!(
            json!(countersign_capabilities::schema::listed_input(
                operation["requestBody"]["content"]["application/json"]["schema"]
                    .as_object()
                    .unwrap()
                    .clone()
            )),
            tool["inputSchema"],
            "{name}"
        );

        // With no arguments a tool either answers or is refused, and it does the same both ways.
        let (rest, mcp) = (client.rest(name, json!({})).await, client.try_call(name, json!({})).await);
        check(&description, name, &rest);
        match mcp.body["result"]["isError"] == true {
            true => assert_eq!(rest.body["message"], mcp.refusal()["message"], "{name}"),
            false => assert_eq!((rest.status, text(&rest.body["meta"]["tool"])), (200, name)),
        }
    }
}

#[tokio::test]
async fn data_is_a_reads_result_byte_for_byte() {
    let client = World::shared().customer().await.client;
    for tool in ["get_connected_account", "get_capability_catalog", "spend_limits", "action_history"] {
        let response = client.rest_post(tool).send().await.unwrap();
        let meta = format!(
            r#"{{"request_id":"{}","tool":"{tool}","mode":"direct"}}"#,
            response.headers()["x-request-id"].to_str().unwrap()
        );
        let mcp = client.try_call(tool, json!({})).await.ok();
        let result = text(&mcp["result"]["content"][0]["text"])
            .split_once(r#""result":"#)
            .unwrap()
            .1
            .strip_suffix('}')
            .unwrap();
        assert_eq!(response.text().await.unwrap(), format!(r#"{{"data":{result},"meta":{meta}}}"#));
    }
}

#[tokio::test]
async fn one_request_id_is_one_action_over_rest_and_mcp() {
    let world = World::shared();
    let (trader, description) = (world.trader().await, description(&world).await);
    let arguments = json!({ "command": "send 4 USDG to savings", "client_request_id": "both" });
    let (rest, mcp) = tokio::join!(
        trader.client.rest("token_transfer", arguments.clone()),
        trader.client.call("token_transfer", arguments)
    );
    check(&description, "token_transfer", &rest);
    assert_eq!(rest.body["data"]["action_id"], mcp["action_id"]);
    trader.client.until(&mcp, "completed").await;
    let status = trader.client.rest("get_action_status", json!({ "action_id": mcp["action_id"] })).await;
    check(&description, "get_action_status", &status);
    assert_eq!(status.body["data"]["status"], "completed");
    assert_eq!(world.robinhood().tokens(world.token("USDG"), trader.savings).await, units("4", 6));

    let other = json!({ "command": "send 5 USDG to savings", "client_request_id": "both" });
    assert_eq!(trader.client.rest("token_transfer", other).await.error(), (409, "idempotency_conflict"));
}

#[tokio::test]
async fn a_refusal_has_the_matching_status_and_queues_nothing() {
    let customer = World::shared().customer().await;
    let (client, reader) = (&customer.client, customer.client_with(Scope::Read).await);
    let send = |amount: &str| {
        format!(
            r#"{{"token":"USDG","amount":{amount},"recipient":"{}","client_request_id":"1"}}"#,
            new_address()
        )
    };
    let post = |body: String| client.rest_post("token_transfer").body(body);
    let cases = [
        (post("{".to_owned()), (400, "invalid_input")),
        (post("[]".to_owned()), (400, "invalid_input")),
        (post(send("1.00000000000000000001")), (400, "invalid_input")),
        (post(send(r#""1","amount":"4""#)), (400, "invalid_input")),
        (post(send("1").replace("USDG", "TWIN")), (400, "needs_clarification")),
        (post(" ".repeat(256 * 1024) + &send("1")), (413, "payload_too_large")),
        (post(send("1")).header("origin", "https://elsewhere.example"), (403, "forbidden")),
        (reader.rest_post("token_transfer").body(send("1")), (403, "insufficient_scope")),
        (Client::new(&customer.world.server, "nothing").rest_post("token_transfer"), (401, "unauthorized")),
        (client.rest_post("token_teleport"), (404, "not_found")),
        (client.rest_post("token_transfer/more"), (404, "not_found")),
    ];
    for (request, expected) in cases {
        let reply = Reply::to(request).await;
        assert_eq!(reply.error(), expected);
        assert_eq!(reply.body["request_id"], reply.header("x-request-id"));
    }
    assert_eq!(customer.queued().await, 0);

    let off = Deployment::start(&[]).await;
    assert_eq!(
        Client::new(&off.world.server, "any").rest("spend_limits", json!({})).await.error(),
        (503, "mcp_disabled")
    );
}
