//! Rate limits. They are set so low that a test ends long before a bucket gains anything.

use countersign_rules::scope::Scope;
use serde_json::json;

use crate::harness::{oauth::*, *};

fn retry_after(reply: &Reply) -> u64 {
    reply.header("retry-after").parse().unwrap()
}

#[tokio::test]
async fn an_accounts_writes_are_one_bucket_across_keys_connections_and_processes() {
    let mut deployment =
        Deployment::start(&[Deployment::FLAGS_ON[0], ("RATE_LIMIT_WRITES_PER_MINUTE", "2")]).await;
    let (other, world) = (deployment.add_api().await, &deployment.world);
    let (customer, neighbour) = (world.customer().await, world.customer().await);
    let connection = App::register(world).await.connect(&customer.owner, &["read", "profile"]).await.client;
    let elsewhere = Client::new(&other, &customer.client.token);
    let writes = async || elsewhere.read("meta_usage_status", json!({})).await["writes"].take();
    assert_eq!(writes().await, json!({ "limit_per_minute": 2, "remaining": 2 }));

    let first = json!({ "command": "turn on dry run", "client_request_id": "1" });
    connection.call("profile_manage", first.clone()).await;
    customer.client_with(Scope::Profile).await.ask("profile_manage", "turn on safe mode").await;
    eventually("the other process to hear", async || (writes().await["remaining"] == 0).then_some(())).await;
    let third = json!({ "command": "turn on safe mode", "client_request_id": "3" });
    let (mcp, rest) = (
        elsewhere.try_call("profile_manage", third.clone()).await,
        elsewhere.rest("profile_manage", third).await,
    );
    assert_eq!((text(&mcp.refusal()["error"]), rest.error()), ("rate_limited", (429, "rate_limited")));
    assert!([&mcp, &rest].iter().all(|reply| (1..=30).contains(&retry_after(reply))));
    assert_eq!(elsewhere.call("profile_manage", first).await["replayed"], true, "a repeat is only a read");
    assert_eq!(customer.queued().await, 2);
    neighbour.client.ask("profile_manage", "turn on safe mode").await;
}

#[tokio::test]
async fn every_other_request_is_a_read_and_using_them_up_does_not_lock_the_owner_out() {
    let mut deployment =
        Deployment::start(&[&Deployment::FLAGS_ON[..], &[("RATE_LIMIT_READS_PER_MINUTE", "4")]].concat())
            .await;
    deployment.add_worker().await;
    let customer = deployment.world.customer().await;
    let client = &customer.client;
    let transfer =
        json!({ "command": format!("send 1 USDG to {}", new_address()), "client_request_id": "1" });
    let planned = async || {
        Some(client.rest("token_transfer", transfer.clone()).await.ok()["data"].take())
            .filter(|action| action["terminal"] == true)
    };
    let action = eventually("the link", planned).await;

    client.request("tools/list", json!({})).await.ok();
    client.try_call("token_teleport", json!({})).await.ok();
    client.request("tools/call", json!({ "name": 5 })).await;
    assert_eq!(Reply::to(client.post().body("{")).await.status, 400);
    let list = client.request("tools/list", json!({})).await;
    assert_eq!((list.error(), retry_after(&list) <= 20), ((429, "rate_limited"), true));
    customer.owner.open(&action).await.claim().await.ok();
}

#[tokio::test]
async fn strangers_are_counted_by_address_and_only_a_trusted_proxy_may_name_it() {
    for (proxies, is_believed) in [("", true), ("10.0.0.0/8", false)] {
        let settings =
            [Deployment::FLAGS_ON[0], ("RATE_LIMIT_ANONYMOUS_PER_MINUTE", "3"), ("TRUSTED_PROXIES", proxies)];
        let deployment = Deployment::start(&settings).await;
        let post = async |path: &str, from: &str| {
            Reply::to(
                http().post(format!("{}{path}", deployment.world.server.url)).header("x-forwarded-for", from),
            )
            .await
        };
        let owner = deployment.world.customer().await.owner;
        // Each kind has a bucket of its own, or the first would leave nothing for the second.
        for (path, status) in [("/mcp", 401), ("/oauth/token", 400)] {
            for _ in 0..3 {
                assert_eq!(post(path, "198.51.100.1").await.status, status);
            }
        }
        while post("/api/session", "127.0.0.1").await.status != 429 {}
        for path in ["/mcp", "/v1/tools/spend_limits", "/oauth/token"] {
            let reply = post(path, "198.51.100.2, 198.51.100.1").await;
            assert!(reply.status == 429 && retry_after(&reply) <= 20, "{reply:?}");
        }
        owner.post("account/change", json!({ "kind": "pause_clients", "paused": true })).await.ok();
        assert_eq!(post("/mcp", "198.51.100.2").await.status, if is_believed { 401 } else { 429 });
    }
}

#[tokio::test]
async fn registrations_and_document_fetches_share_a_tighter_limit() {
    let site = Publisher::start().await;
    let deployment = site.deploy(&[("RATE_LIMIT_NEW_CLIENTS_PER_MINUTE", "2")]).await;
    let world = &deployment.world;
    let [known, unknown] =
        ["/a.json", "/b.json"].map(|path| App::named(world, &site.publish(path, json!({}))));
    App::register(world).await;
    assert_eq!(known.authorize(&[]).await.status, 303);
    for reply in [register(world, json!({ "redirect_uris": [CALLBACK] })).await, unknown.authorize(&[]).await]
    {
        assert!(reply.status == 429 && retry_after(&reply) <= 30, "{reply:?}");
    }
    assert_eq!((known.authorize(&[]).await.status, site.connections()), (303, 1));
}

#[tokio::test]
async fn a_full_queue_refuses_new_requests_and_still_answers_repeats_and_cancellations() {
    let deployment =
        Deployment::start(&[&Deployment::FLAGS_ON[..], &[("MAX_QUEUED_RUNS", "2")]].concat()).await;
    let client = deployment.world.customer().await.client;
    let request = |id: u32| json!({ "command": format!("add {} as a{id}", alloy::primitives::Address::repeat_byte(1)), "client_request_id": format!("r{id}") });
    let mut id = 0;
    let refused = eventually("a refusal", async || {
        id += 1;
        Some(client.rest("address_book_manage", request(id)).await).filter(|reply| reply.status == 429)
    })
    .await;
    assert!(id > 2 && text(&refused.body["message"]).contains("too much in hand"));
    assert_eq!(refused.header("retry-after"), "1");
    assert_eq!(client.call("address_book_manage", request(1)).await["replayed"], true);
    let unknown = json!({ "action_id": format!("act_{:032}", 1), "client_request_id": "c" });
    assert_eq!(client.rest("action_cancel", unknown).await.error(), (404, "not_found"));
}
