//! Nobody reaches another customer's things, and no machine credential reaches the owner's pages.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::*;

/// Anyone may call these, or whoever holds the secret in the path.
const PUBLIC: [&str; 8] = [
    "league",
    "account/x/callback",
    "site",
    "session",
    "session/challenge",
    "session/privy",
    "consent/{request}",
    "device",
];

/// Read from the routers' source, so that a new route cannot be forgotten here.
fn owners_routes() -> Vec<(Method, &'static str)> {
    let sources =
        [include_str!("../../api/src/browser/mod.rs"), include_str!("../../api/src/browser/operator/mod.rs")];
    let routes = sources
        .into_iter()
        .flat_map(|source| source.split(".route(\"/api/").skip(1))
        .filter_map(|rest| rest.lines().next()?.split_once("\", "));
    let methods = |(path, handlers): (&'static str, &'static str)| {
        [(Method::GET, "get("), (Method::POST, "post(")]
            .into_iter()
            .filter(|(_, call)| handlers.contains(call))
            .map(move |(method, _)| (method, path))
    };
    routes.filter(|(path, _)| !PUBLIC.contains(path)).flat_map(methods).collect()
}

#[tokio::test]
async fn every_route_and_tool_gives_nothing_for_anothers_ids_or_a_machine_credential() {
    let world = World::shared();
    let (victim, other) = (world.customer().await, world.customer().await);
    let action = victim.client.act("token_transfer", format!("send 1 USDG to {}", new_address())).await;
    let (link, account) = (victim.owner.open(&action).await, victim.owner.get("account").await.ok());
    let trace = victim
        .client
        .report("aml_trace_suspect_funds", json!({ "address": new_address(), "to_block": 1 }))
        .await;
    let (locator, routes) = (link.path.trim_start_matches("sign/"), owners_routes());
    assert!(routes.len() >= 32);

    for (method, path) in routes {
        let path = path
            .replace("{locator}", locator)
            .replace("{action}", text(&action["action_id"]))
            .replace("{run}", text(&trace["run_id"]));
        let as_owner = |owner: &Owner| {
            owner.request(method.clone(), &path).header("origin", &world.server.origin).json(&link.claim)
        };
        let nobody = Owner::signed_out(&world.server, victim.wallet);
        let with_key =
            as_owner(&nobody).bearer_auth(&victim.client.token).header("x-api-key", &victim.client.token);
        let key_as_cookie = Owner {
            cookie: format!("{}={}", victim.owner.cookie.split('=').next().unwrap(), victim.client.token),
            ..nobody
        };
        for request in [with_key, as_owner(&key_as_cookie)] {
            assert_eq!(Reply::to(request).await.error(), (401, "unauthorized"), "{path}");
        }
        if path.starts_with("operator") {
            assert_eq!(Reply::to(as_owner(&other.owner)).await.error(), (403, "forbidden"), "{path}");
        }
        if path == "account/history/askers" {
            let askers = Reply::to(as_owner(&other.owner)).await.ok().to_string();
            assert!(!askers.contains(text(&account["connections"][0]["id"])));
        } else if ["sign/", "account/history/", "account/traces/"].iter().any(|start| path.starts_with(start))
        {
            assert_eq!(Reply::to(as_owner(&other.owner)).await.error(), (404, "not_found"), "{path}");
        }
    }
    let connection = &account["connections"][0]["id"];
    for change in [
        json!({ "kind": "revoke_connection", "connection": connection }),
        json!({ "kind": "connection_limit", "connection": connection, "daily_limit_usd": "0" }),
        json!({ "kind": "default_wallet", "wallet": victim.wallet }),
        json!({ "kind": "unlink_wallet", "wallet": victim.wallet }),
    ] {
        assert_eq!(other.change(change).await.error(), (404, "not_found"));
    }
    assert_eq!(
        other.owner.post("account/abandon", json!({ "action_id": action["action_id"] })).await.error(),
        (404, "not_found")
    );
    let revocation = json!({ "client_request_id": "r", "chain": "robinhood", "wallet": victim.wallet, "token": new_address(), "spender": new_address() });
    assert_eq!(other.owner.post("account/approvals/revoke", revocation).await.error(), (404, "not_found"));
    let embedded = victim.owner.post("account/wallet", json!({})).await.ok()["embedded_wallet"].clone();
    let funds = format!("account/withdrawable?wallet={}", text(&embedded));
    assert_eq!(victim.owner.get(&funds).await.ok()[0]["wallet"], embedded);
    assert_eq!(other.owner.get(&funds).await.error(), (404, "not_found"));
    for filter in [format!("wallet={}", victim.wallet), format!("connection={}", text(connection))] {
        let entries = async |owner: &Owner| {
            owner.get(&format!("account/history?{filter}")).await.ok()["entries"].as_array().unwrap().len()
        };
        assert_eq!((entries(&victim.owner).await, entries(&other.owner).await), (1, 0));
        let file =
            other.owner.request(Method::GET, &format!("account/history.csv?{filter}")).send().await.unwrap();
        assert_eq!(file.text().await.unwrap().lines().count(), 1);
    }

    let mut tried = 0;
    for tool in other.client.tools().await {
        let (name, fields) = (text(&tool["name"]), &tool["inputSchema"]["properties"]);
        let sentence = ["command", "query"]
            .into_iter()
            .find_map(|field| Some((field, text(fields[field].get("description")?).split('"').nth(1)?)));
        let hex = if name == "transaction_explain" {
            format!("0x{}", "1".repeat(64))
        } else {
            new_address().to_string()
        };
        let mut arguments: Value =
            sentence.into_iter().map(|(field, example)| (field, example.replace("0x…", &hex))).collect();
        let theirs = [
            ("action_id", action["action_id"].clone()),
            ("run_id", action["run_id"].clone()),
            ("wallet", json!(victim.wallet)),
        ];
        if name == "token_launch" {
            arguments = json!({ "name": "Owl", "symbol": "OWL" });
        } else if name.starts_with("nft_") || name == "place_paper_stock_order" {
            let required = tool["inputSchema"]["required"].as_array().into_iter().flatten().map(text);
            arguments = required.map(|field| (field, nfts::plausible(field))).collect();
        }
        let (field, value) = theirs.into_iter().find(|(field, _)| fields.get(field).is_some()).unwrap();
        arguments[field] = value;
        if fields.get("client_request_id").is_some() {
            arguments["client_request_id"] = name.into();
        }
        assert_eq!(
            other.client.try_call(name, arguments.clone()).await.refusal()["error"],
            "not_found",
            "{name}"
        );
        assert_eq!(other.client.rest(name, arguments).await.error(), (404, "not_found"), "{name}");
        tried += 1;
    }
    assert!(tried >= 75);
    assert_eq!(
        (victim.client.status(&action).await["status"].take(), other.queued().await),
        (json!("awaiting_wallet"), 0)
    );
}
