//! One `client_request_id` makes one action, for ever.

use alloy::primitives::U256;
use futures::future::join_all;
use serde_json::{Value, json};

use crate::harness::*;

#[tokio::test(flavor = "multi_thread")]
async fn r1_fifty_simultaneous_calls_across_two_api_processes_make_one_action() {
    let mut deployment = Deployment::start(&Deployment::FLAGS_ON).await;
    let second_api = deployment.add_api().await;
    deployment.add_worker().await;
    deployment.add_worker().await;
    let (world, friend) = (&deployment.world, new_address());
    let customer = world.customer().await;
    let clients = [customer.client.clone(), Client::new(&second_api, &customer.client.token)];
    let request = |amount: &str| json!({ "token": "USDG", "amount": amount, "recipient": friend, "client_request_id": "rent" });

    let answers =
        join_all(clients.iter().cycle().take(50).map(|client| client.call("token_transfer", request("5"))))
            .await;
    assert!(answers.iter().all(|answer| answer["action_id"] == answers[0]["action_id"]));
    assert_eq!(answers.iter().filter(|answer| answer["replayed"] == false).count(), 1);
    assert_eq!(customer.queued().await, 2, "one run and its action");

    for client in &clients {
        assert_eq!(
            client.try_call("token_transfer", request("6")).await.refusal()["error"],
            "idempotency_conflict"
        );
    }
    customer.complete(&customer.client.until(&answers[0], "awaiting_wallet").await).await;
    let replay = clients[1].call("token_transfer", request("5")).await;
    assert_eq!((&replay["status"], &replay["signing_url"]), (&json!("completed"), &Value::Null));
    assert_eq!(world.robinhood().tokens(world.token("USDG"), friend).await, U256::from(5_000_000));
}

#[tokio::test(flavor = "multi_thread")]
async fn r2_of_simultaneous_calls_with_different_arguments_exactly_one_is_taken() {
    let customer = World::shared().customer().await;
    let buy = |dollars| {
        customer.client.try_call(
            "token_buy",
            json!({ "command": format!("buy ${dollars} of MEME"), "client_request_id": "one" }),
        )
    };
    let (taken, refused): (Vec<_>, Vec<_>) = join_all((1..=20).map(buy))
        .await
        .into_iter()
        .partition(|reply| reply.body["result"]["isError"] == false);
    assert_eq!(taken.len(), 1);
    assert!(refused.iter().all(|reply| reply.refusal()["error"] == "idempotency_conflict"));
    assert_eq!(customer.queued().await, 2);
}

#[tokio::test]
async fn a_retry_in_other_words_or_from_another_key_is_a_replay_that_says_so() {
    let world = World::shared();
    let customer = world.customer().await;
    let first = customer
        .client
        .call("token_buy", json!({ "command": "buy $25 of MEME", "client_request_id": "7" }))
        .await;
    let typed = json!({ "amount": "$25.00", "token": "meme", "chain": "robinhood", "wallet": customer.wallet, "min_receive": null, "client_request_id": 7 });
    let replay = customer
        .client_with(countersign_rules::scope::Scope::Trade)
        .await
        .call("token_buy", typed.clone())
        .await;
    assert_eq!(
        (&replay["action_id"], &replay["signing_url"], &replay["replayed"]),
        (&first["action_id"], &first["signing_url"], &json!(true))
    );
    let opening = format!("First asked at {}Z, and nothing new was done", &text(&first["created_at"])[..19]);
    assert!(text(&replay["summary"]).starts_with(&opening), "{}", replay["summary"]);

    let by_another = world
        .customer()
        .await
        .client
        .call("token_buy", json!({ "command": "buy $25 of MEME", "client_request_id": "7" }))
        .await;
    let of_another_tool = customer
        .client
        .call("token_sell", json!({ "command": "sell 1 USDG", "client_request_id": "7" }))
        .await;
    assert_eq!((&by_another["replayed"], &of_another_tool["replayed"]), (&json!(false), &json!(false)));
}

#[tokio::test]
async fn a_replay_is_answered_even_when_the_request_would_now_be_refused() {
    let client = World::shared().customer().await.client;
    let add = json!({ "command": format!("add {} as rent", new_address()), "client_request_id": "add" });
    let run = client.call("address_book_manage", add.clone()).await;
    client.call("get_run_status", json!({ "run_id": run["run_id"], "wait_ms": 20_000 })).await;
    let pay = json!({ "command": "send 1 USDG to rent", "client_request_id": "pay" });
    let first = client.call("token_transfer", pay.clone()).await;
    client.run("address_book_manage", "remove rent").await;

    assert_eq!(client.call("token_transfer", pay).await["action_id"], first["action_id"]);
    let again = client.call("address_book_manage", add).await;
    assert_eq!(
        (&again["run_id"], &again["status"], &again["replayed"]),
        (&run["run_id"], &json!("completed"), &json!(true))
    );
    assert_eq!(client.read("get_address_book", json!({})).await["aliases"], json!([]));
}

#[tokio::test(flavor = "multi_thread")]
async fn r1_fifty_simultaneous_unattended_calls_pay_once_and_reserve_once() {
    let mut rig = Rig::start(&[]).await;
    rig.deployment.add_worker().await;
    let clients =
        [rig.trader.client.clone(), Client::new(&rig.deployment.add_api().await, &rig.trader.client.token)];
    let request = json!({ "command": "send 100 USDG to savings", "client_request_id": "rent" });
    let answers = join_all(
        clients.iter().cycle().take(50).map(|client| client.call("token_transfer", request.clone())),
    )
    .await;
    assert!(answers.iter().all(|answer| answer["action_id"] == answers[0]["action_id"]));
    clients[0].until(&answers[0], "completed").await;
    assert_eq!(rig.trader.saved().await, units("100", 6));
    assert!((units("100", 6)..units("110", 6)).contains(&rig.trader.used().await));
    rig.trader.check_books().await;
}

#[tokio::test]
async fn r3_a_retry_after_a_token_refresh_and_a_year_is_the_same_action() {
    let trader = World::shared().trader().await;
    let app = crate::harness::oauth::App::register(&trader.world).await;
    let grant = app.connect(&trader.owner, &["transfer"]).await;
    let request = json!({ "command": "send 5 USDG to savings", "client_request_id": "rent" });
    let first =
        grant.client.until(&grant.client.call("token_transfer", request.clone()).await, "completed").await;
    trader.world.age(&first, "update runs set created_at = now() - interval '1 year' from actions a where a.id = $1 and runs.id = run_id").await;
    let again = app.renew(&grant).await.client.call("token_transfer", request).await;
    assert_eq!(
        (&again["action_id"], &again["replayed"], trader.saved().await),
        (&first["action_id"], &json!(true), units("5", 6))
    );
}

#[tokio::test]
async fn r5_when_the_database_is_lost_around_the_commit_it_is_all_or_nothing() {
    let mut rig = Rig::start(&[]).await;
    let database = DatabaseProxy::before(&rig.deployment.database_url()).await;
    rig.deployment.set("DATABASE_URL", database.url.as_str());
    let client = Client::new(&rig.deployment.add_api().await, &rig.trader.client.token);
    for (cut, rows_left) in [(Cut::BeforeCommit, 0), (Cut::AfterCommit, 2)] {
        let (before, request) = (
            rig.trader.queued().await,
            json!({ "command": format!("send {} USDG to savings", 4 + rows_left), "client_request_id": format!("{cut:?}") }),
        );
        database.cut_next(cut);
        assert_eq!(
            client.try_call("token_transfer", request.clone()).await.refusal()["error"],
            "internal_error"
        );
        assert_eq!(rig.trader.queued().await - before, rows_left);
        let retry = client.call("token_transfer", request).await;
        assert_eq!(retry["replayed"], rows_left > 0);
        client.until(&retry, "completed").await;
    }
    assert_eq!(rig.trader.saved().await, units("10", 6));
    rig.trader.check_books().await;
}
