//! An operator's way from a count, an error or an id to what happened, in the console and at the command line.

use serde_json::{Value, json};

use crate::{
    console::operator,
    harness::{nfts::*, oauth::App, *},
};

async fn found(admin: &Owner, path: &str, find: impl ToString) -> Reply {
    let query =
        url::form_urlencoded::Serializer::new(String::new()).append_pair("find", &find.to_string()).finish();
    admin.get(&format!("operator/{path}?{query}")).await
}

async fn events(admin: &Owner, find: impl ToString) -> String {
    let trail = found(admin, "audit", find).await.ok();
    trail["events"]
        .as_array()
        .unwrap()
        .iter()
        .map(|event| text(&event["event"]))
        .collect::<Vec<_>>()
        .join(" ")
}

fn ids(page: &Value) -> Vec<&str> {
    page["actions"].as_array().unwrap().iter().map(|action| text(&action["action_id"])).collect()
}

fn lines(printed: &str) -> Vec<Value> {
    printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

async fn refusal(deployment: &Deployment, arguments: &[&str]) -> String {
    let output = run(deployment.command(arguments)).await;
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[tokio::test]
async fn every_count_and_id_leads_to_its_actions_and_each_says_why_it_ended() {
    let rig = Rig::start(&[]).await;
    let (deployment, trader, thief) = (&rig.deployment, &rig.trader, new_address());
    let (admin, app) = (operator(deployment, "viewer").await, App::register(&deployment.world).await);
    let grant = app.connect(&trader.owner, &["read", "transfer"]).await;
    deployment.world.list(thief, "blocked", "a drainer").await;
    let paid = trader.client.act("token_transfer", "send 1 USDG to savings").await;
    let blocked = grant.client.act("token_transfer", format!("send 2 USDG to {thief}")).await;
    let link = trader.client.act("token_transfer", "send 300 USDG to savings").await;
    deployment.operate(&["flags", "set", "DRY_RUN", "on"]).await;
    let rehearsed = trader.client.act("token_transfer", "send 301 USDG to savings").await;
    let [paid_id, blocked_id, link_id, rehearsed_id] =
        [&paid, &blocked, &link, &rehearsed].map(|one| text(&one["action_id"]));

    let outcomes = admin.get("operator/outcomes?range=hour").await.ok();
    for (series, dry_run) in [("live", false), ("dry_run", true)] {
        let periods = outcomes[series]["periods"].as_array().unwrap();
        for period in &periods[periods.len() - 3..] {
            for outcome in ["unattended", "by_link", "rejected", "failed", "dropped", "open"] {
                let query = format!(
                    "range=hour&dry_run={dry_run}&outcome={outcome}&period={}",
                    text(&period["start"])
                );
                let page = admin.get(&format!("operator/actions?{query}")).await.ok();
                assert_eq!(json!(ids(&page).len()), period[outcome], "{query}");
            }
        }
    }
    for (query, expected) in [
        ("range=month&outcome=completed".to_owned(), vec![rehearsed_id, paid_id]),
        ("outcome=open".to_owned(), vec![link_id]),
        ("outcome=stuck".to_owned(), vec![]),
        ("error=policy_rejected".to_owned(), vec![blocked_id]),
        (format!("cursor={link_id}"), vec![blocked_id, paid_id]),
    ] {
        assert_eq!(ids(&admin.get(&format!("operator/actions?{query}")).await.ok()), expected, "{query}");
    }

    let all = found(&admin, "actions", trader.wallet).await.ok();
    let [_, waiting, refused, _] = &all["actions"].as_array().unwrap()[..] else { panic!("{all}") };
    assert_eq!(
        json!([refused["tool"], refused["title"], refused["message"], waiting["reasons"]]),
        json!(["token_transfer", format!("Send 2 USDG to {thief}"), blocked["message"], link["reasons"]])
    );
    assert!(!all.to_string().contains(text(&link["signing_url"]).rsplit('/').next().unwrap()));
    for find in [app.id.as_str(), text(&refused["connection_id"]), text(&refused["request_id"]), blocked_id] {
        assert_eq!(ids(&found(&admin, "actions", find).await.ok()), [blocked_id], "{find}");
    }
    let hash = text(&paid["transactions"][0]["hash"]);
    assert_eq!(ids(&found(&admin, "actions", hash).await.ok()), [paid_id]);
    assert_eq!(found(&admin, "actions", "no such client").await.error(), (400, "invalid_input"));

    let trail = found(&admin, "audit", text(&refused["request_id"])).await.ok();
    let told = trail["events"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| json!([one["event"], one["title"], one["message"]]));
    assert_eq!(
        Vec::from_iter(told),
        [
            json!(["rejected", refused["title"], blocked["message"]]),
            json!(["queued", refused["title"], null])
        ]
    );
    let printed =
        deployment.operate(&["admin", "actions", "--outcome", "rejected", "--hours", "2", "--live"]).await;
    assert_eq!(lines(&printed), std::slice::from_ref(refused));
}

#[tokio::test]
async fn a_label_is_taken_back_without_its_block_and_the_trail_is_found_by_who_and_what() {
    let deployment = Deployment::start(&[]).await;
    let (admin, customer) = (operator(&deployment, "admin").await, deployment.world.customer().await);
    let thief = new_address().to_string();
    let entry = |asset: &str, status: &str, take_back: bool| json!({ "asset": asset, "status": status, "take_back": take_back, "reason": "a test" });
    admin.post("operator/listing", entry(&thief, "blocked", false)).await.ok();
    admin.post("operator/listing", entry(&thief, "service", false)).await.ok();
    let left = admin.post("operator/listing", entry(&thief, "service", true)).await.ok();
    assert_eq!(column(&left["listings"], "status"), ["blocked"]);
    assert_eq!(
        admin.post("operator/listing", entry(&thief, "service", true)).await.error(),
        (410, "stale_request")
    );

    deployment.operate(&["admin", "label", &thief, "Exchnage"]).await;
    assert!(refusal(&deployment, &["admin", "unlist", &thief]).await.contains("add --block or --label"));
    assert!(deployment.operate(&["admin", "unlist", &thief, "--label"]).await.contains("is blocked"));
    let printed = lines(&deployment.operate(&["admin", "audit", "--find", &thief.to_lowercase()]).await);
    assert_eq!(
        json!([
            printed.len(),
            printed[0]["event"],
            printed[0]["detail"]["status"],
            printed[0]["detail"]["entry_said"]
        ]),
        json!([5, "asset_unlisted", "service", "Exchnage"])
    );

    admin.post("operator/listing", entry("claim.example", "blocked", false)).await.ok();
    let (id, wallet) = (customer.id.to_string(), customer.wallet.to_string());
    let listed =
        deployment.operate(&["flags", "set", "DRY_RUN", "off", "--allow", &format!("{id},{wallet}")]).await;
    assert!(
        listed.contains("on for 1 allowed")
            && listed.contains(&format!("allowed: {id}, with the wallets {wallet}")),
        "{listed}"
    );
    assert!(
        refusal(&deployment, &["flags", "set", "DRY_RUN", "on", "--allow", &thief])
            .await
            .contains("Sign in with it once")
    );

    let by_admin = "asset_listed asset_unlisted asset_listed asset_listed";
    assert_eq!(events(&admin, format!("operator {}", admin.wallet)).await, by_admin);
    let as_wallet = events(&admin, admin.wallet).await;
    assert!(as_wallet.starts_with(by_admin) && as_wallet.contains("role_granted"), "{as_wallet}");
    assert!(
        events(&admin, "operator")
            .await
            .starts_with("flag_set asset_listed asset_unlisted asset_listed asset_unlisted")
    );
    assert_eq!(events(&admin, "dry_run").await, "flag_set");
    assert_eq!(events(&admin, "https://www.Claim.example/").await, "asset_listed");
    assert!(events(&admin, &id).await.starts_with("flag_set"));
    assert_eq!(events(&admin, new_address()).await, "");
    assert_eq!(found(&admin, "audit", "req_01a2").await.error(), (400, "invalid_input"));
}

#[tokio::test]
async fn a_hidden_name_and_a_suspended_owners_leave_the_leaderboard() {
    let mut deployment = Deployment::start(&Deployment::FLAGS_ON).await;
    deployment.add_worker().await;
    let (scammer, other) = (deployment.world.customer().await, deployment.world.customer().await);
    let name = async |customer: &Customer, name: &str| {
        customer.client.ask("configure_paper_agent", json!({ "name": name, "public": true })).await
    };
    let listed = async || other.client.read("get_paper_agent_league", json!({})).await["standings"].take();
    name(&scammer, "Claim at drain.example").await;
    name(&other, "Steady").await;

    let owners = deployment.operate(&["admin", "league", "list", "--find", "DRAIN"]).await;
    assert_eq!(owners, format!("Claim at drain.example\t{}\t{}\tpublic\n", scammer.id, scammer.wallet));
    assert!(
        refusal(&deployment, &["admin", "league", "hide", "drain", "--reason", "a scam"])
            .await
            .contains("no agent")
    );
    deployment.operate(&["admin", "league", "hide", "claim at drain.example", "--reason", "a scam"]).await;
    let renamed = name(&scammer, "Claim at drain2.example").await;
    assert!(text(&renamed["result"]["summary"]).ends_with("hidden it from the leaderboard."), "{renamed}");
    assert_eq!(column(&listed().await, "name"), ["Steady"]);

    let id = scammer.id.to_string();
    deployment.operate(&["admin", "league", "restore", &id, "--reason", "an appeal"]).await;
    assert_eq!(column(&listed().await, "name"), ["Claim at drain2.example", "Steady"]);
    deployment.operate(&["admin", "suspend", &id, "--reason", "a scam"]).await;
    assert_eq!(column(&listed().await, "name"), ["Steady"]);
}
