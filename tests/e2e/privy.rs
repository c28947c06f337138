//! Signing in through Privy, and its wallets as a signer.

use std::time::Duration;

use alloy::{
    primitives::{Address, U256},
    signers::local::PrivateKeySigner,
};
use countersign_rules::scope::Scopes;
use countersign_store::{
    accounts::{address_book, customers},
    oauth::credentials,
    secret::Secret,
};
use jsonwebtoken::{Algorithm, EncodingKey};
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::harness::{privy::*, *};

const USER: &str = "did:privy:first";

async fn present(world: &World, token: &str) -> Reply {
    Owner::signed_out(&world.server, Address::ZERO)
        .post("session/privy", json!({ "access_token": token }))
        .await
}

async fn sign_in(privy: &Privy, world: &World, user: &str, linked: Vec<Value>) -> Owner {
    privy.books().users.insert(user.to_owned(), linked);
    let reply = present(world, &privy.token_key.sign(Privy::claims(user), json!({}))).await;
    let cookie = reply.header("set-cookie").split(';').next().unwrap().to_owned();
    Owner { server: world.server.clone(), wallet: parse(&reply.ok()["wallet"]), cookie }
}

async fn customer(world: &World, owner: Owner, key: PrivateKeySigner) -> Customer {
    let wallet = key.address();
    let id =
        customers::find_any(&world.db, countersign_rules::address::Address(wallet)).await.unwrap().unwrap();
    let secret = Secret::generate(credentials::Kind::ApiKey.prefix());
    credentials::add_api_key(&world.db, &secret, id, "Test client", Scopes::all()).await.unwrap();
    Customer {
        world: world.clone(),
        id,
        key,
        wallet,
        client: Client::new(&world.server, secret.expose()),
        owner,
    }
}

#[tokio::test]
async fn only_an_access_token_of_this_app_signs_in() {
    let privy = Privy::start().await;
    let deployment = privy.deploy().await;
    privy.books().users.insert(USER.to_owned(), vec![Privy::external_wallet(new_address())]);
    let (own, world) = (&privy.token_key, &deployment.world);
    let shared_secret = SigningKey::new(
        "privy-1",
        Algorithm::HS256,
        EncodingKey::from_secret(APP_SECRET.as_bytes()).unwrap(),
    );
    for (key, changes) in [
        (own, json!({ "aud": "another-app" })),
        (own, json!({ "iss": "privy.example" })),
        (own, json!({ "exp": jsonwebtoken::get_current_timestamp() - 300 })),
        (own, json!({ "sid": null })),
        (&SigningKey::es256("privy-1"), json!({})),
        (&SigningKey::es256("privy-2"), json!({})),
        (&shared_secret, json!({})),
    ] {
        assert_eq!(
            present(world, &key.sign(Privy::claims(USER), changes.clone())).await.error(),
            (401, "unauthorized"),
            "{changes}"
        );
    }
    assert!(deployment.operate(&["doctor"]).await.contains("ok    Privy"));
    let token = own.sign(Privy::claims(USER), json!({}));
    present(world, &token).await.ok();
    assert_eq!(present(&World::shared(), &token).await.error(), (503, "not_configured"));
}

#[tokio::test]
async fn a_renewed_token_signs_in_but_only_a_fresh_login_connects_a_client() {
    let privy = Privy::start().await;
    let deployment = privy.deploy().await;
    let (world, now) = (&deployment.world, jsonwebtoken::get_current_timestamp());
    let (app, mut wallet) =
        (oauth::App::register(world).await, privy.embedded_wallet(&PrivateKeySigner::random(), false));
    wallet["latest_verified_at"] = json!(now);
    let earlier = now - 1_200;
    for (what, session, issued, last_login, status) in [
        ("a renewed token of an unseen login", "s1", now, earlier, 401),
        ("an old token", "s2", earlier, now, 401),
        ("its renewal, after a login elsewhere", "s2", now, now, 401),
        ("a fresh login", "s3", now, now, 200),
    ] {
        let email = json!({ "type": "email", "address": "user@example.com", "verified_at": 1, "latest_verified_at": last_login });
        privy.books().users.insert(USER.to_owned(), vec![wallet.clone(), email]);
        let token = privy.token_key.sign(Privy::claims(USER), json!({ "sid": session, "iat": issued }));
        let reply = present(world, &token).await;
        let cookie = reply.header("set-cookie").split(';').next().unwrap().to_owned();
        let owner = Owner { server: world.server.clone(), wallet: parse(&reply.ok()["wallet"]), cookie };
        let request = app.authorize(&[]).await.header("location").rsplit('/').next().unwrap().to_owned();
        let answer = owner.consent_to(&["read", "transfer"]);
        assert_eq!(owner.post(&format!("consent/{request}"), answer).await.status, status, "{what}");
    }
    privy.assert_all_fitted();
}

#[tokio::test]
async fn a_wallet_that_was_unlinked_at_privy_loses_its_say_before_the_user_signs_in_again() {
    let privy = Privy::start().await;
    let deployment = privy.deploy().await;
    let (world, [own, first, second]) = (&deployment.world, [(); 3].map(|()| PrivateKeySigner::random()));
    let mut linked = vec![privy.embedded_wallet(&own, false)];
    linked.extend([&first, &second].map(|key| Privy::external_wallet(key.address())));
    sign_in(&privy, world, USER, linked).await;
    let thief = Owner::sign_in(&world.server, &first).await;
    let pause =
        async || thief.post("account/change", json!({ "kind": "pause_clients", "paused": true })).await;
    let unlink_last = || privy.books().users.get_mut(USER).unwrap().pop();
    pause().await.ok();
    // While Privy cannot say whether the wallet is still linked, it can restrain the account and do nothing else.
    privy.books().conduct = Conduct::IsDown;
    pause().await.ok();
    assert_eq!(thief.post("account/wallet", json!({})).await.error().1, "provider_read_failed");
    privy.books().conduct = Conduct::Honest;

    unlink_last();
    let newcomer = Owner::sign_in(&world.server, &second).await.get("account").await.ok();
    assert_eq!(newcomer["default_wallet"], second.address().to_string());
    unlink_last();
    assert_eq!(pause().await.error(), (401, "unauthorized"));
}

#[tokio::test]
async fn an_account_follows_the_users_links_and_takes_no_other_accounts_wallet_or_role() {
    let privy = Privy::start().await;
    let deployment = privy.deploy().await;
    let (world, key, outside) = (&deployment.world, PrivateKeySigner::random(), PrivateKeySigner::random());
    let (earlier, embedded) = (world.customer().await, privy.embedded_wallet(&key, false));
    let linked = vec![
        Privy::external_wallet(earlier.wallet),
        Privy::external_wallet(outside.address()),
        embedded.clone(),
        json!({ "type": "twitter_oauth", "subject": "17", "username": "test_account", "verified_at": 1 }),
        json!({ "type": "wallet", "address": "11111111111111111111111111111111", "chain_type": "solana", "wallet_client": "unknown", "verified_at": 1 }),
        json!({ "type": "email", "address": "user@example.com", "verified_at": 1 }),
    ];
    let user = customer(world, sign_in(&privy, world, USER, linked).await, key).await;
    let told = async || {
        let account = user.client.read("get_connected_account", json!({})).await;
        let wallets: Vec<Address> = account["linked_wallets"]
            .as_array()
            .unwrap()
            .iter()
            .map(|wallet| parse(&wallet["address"]))
            .collect();
        (wallets, account["x_identity"].clone())
    };
    assert_eq!(
        (user.owner.wallet, told().await),
        (user.wallet, (vec![user.wallet, outside.address()], json!("test_account")))
    );
    let by_signature = Owner::sign_in(&world.server, &outside).await;
    assert_eq!(by_signature.get("account").await.ok()["default_wallet"], user.wallet.to_string());

    deployment.operate(&["admin", "grant", &user.wallet.to_string(), "admin"]).await;
    assert_eq!(user.owner.get("operator").await.error(), (401, "unauthorized"));

    let inbox = async || user.owner.get("account/inbox").await.ok()["entries"].take();
    assert!(!inbox().await.to_string().contains("account.loosened"));
    let added = new_address();
    sign_in(&privy, world, USER, vec![embedded.clone(), Privy::external_wallet(added)]).await;
    assert_eq!(
        inbox().await[0]["body"],
        format!(
            "This was done at Privy. The wallet {added} was linked, and can change this account. The wallet {} was unlinked.",
            outside.address()
        )
    );

    sign_in(&privy, world, USER, vec![embedded]).await;
    assert_eq!(told().await, (vec![user.wallet], Value::Null));
    assert_eq!(by_signature.get("account").await.error(), (401, "unauthorized"));
    privy.books().users.insert("did:privy:second".to_owned(), vec![Privy::external_wallet(earlier.wallet)]);
    let token = privy.token_key.sign(Privy::claims("did:privy:second"), json!({}));
    assert_eq!(present(world, &token).await.error(), (422, "unsupported"));
    privy.assert_all_fitted();
}

#[tokio::test]
async fn a_delegated_wallet_trades_unattended_and_signs_links_in_the_browser() {
    let privy = Privy::start().await;
    let mut deployment = privy.deploy().await;
    deployment.add_worker().await;
    let (world, key, outside) = (&deployment.world, PrivateKeySigner::random(), new_address());
    let (node, meme) = (world.robinhood(), world.token("MEME"));
    countersign_sandbox::fund_wallet(&node.url, "robinhood", key.address()).await.unwrap();
    let linked = |delegated| vec![privy.embedded_wallet(&key, delegated), Privy::external_wallet(outside)];
    let user = customer(world, sign_in(&privy, world, USER, linked(false)).await, key.clone()).await;
    user.adjust(json!({ "delegated": true, "confirm_every_action": false })).await;
    let buy = async |sentence: &str| user.client.act("token_buy", sentence).await;
    assert_eq!(codes(&buy("buy $1 of MEME").await["reasons"]), ["external_wallet"]);

    sign_in(&privy, world, USER, linked(true)).await;
    let two_steps = buy("buy MEME with 5 USDG").await;
    assert_eq!((text(&two_steps["status"]), privy.books().signing_requests), ("completed", 2));
    let over = buy("buy $300 of MEME").await;
    assert_eq!(codes(&over["reasons"]), ["over_action_limit"]);
    let mut bought = moved(&two_steps, "in") + moved(&user.complete(&over).await, "in");
    assert_eq!(
        codes(&user.client.act("token_transfer", format!("send 1 USDG to {outside}")).await["reasons"]),
        ["untrusted_recipient"]
    );

    privy.books().conduct = Conduct::Answers(401);
    bought += moved(&user.complete(&buy("buy $2 of MEME").await).await, "in");
    privy.books().conduct = Conduct::Honest;
    bought += moved(&buy("buy $3 of MEME").await, "in");
    assert_eq!((node.tokens(meme, user.wallet).await, privy.books().signing_requests), (bought, 4));
    privy.assert_all_fitted();
    assert!(deployment.processes.iter().all(|process| !process.output().contains(APP_SECRET)));
}

/// A funded user whose Privy wallet trades unattended.
async fn trader(privy: &Privy, world: &World) -> Customer {
    let key = PrivateKeySigner::random();
    countersign_sandbox::fund_wallet(&world.robinhood().url, "robinhood", key.address()).await.unwrap();
    let user =
        customer(world, sign_in(privy, world, USER, vec![privy.embedded_wallet(&key, true)]).await, key)
            .await;
    user.adjust(json!({ "delegated": true, "confirm_every_action": false })).await;
    user
}

#[tokio::test]
async fn its_owner_withdraws_in_safe_mode_to_any_address_that_is_not_blocked() {
    let privy = Privy::start().await;
    let mut deployment = privy.deploy().await;
    deployment.add_worker().await;
    let (world, to, blocked) = (&deployment.world, new_address(), new_address());
    let (user, usdg) = (trader(&privy, world).await, world.token("USDG"));
    deployment.operate(&["flags", "set", "SAFE_MODE", "on"]).await;
    deployment.operate(&["admin", "block", &blocked.to_string(), "--reason", "a test"]).await;
    let withdraw = async |wallet: Address, recipient: String| {
        let request = json!({
            "client_request_id": new_address(), "chain": "robinhood", "token": usdg, "amount": "7",
            "from_privy": { "wallet": wallet, "recipient": recipient },
        });
        user.owner.post("account/withdraw", request).await
    };
    assert_eq!(withdraw(new_address(), to.to_string()).await.error(), (404, "not_found"));
    let refused = withdraw(user.wallet, blocked.to_string()).await.ok();
    assert_eq!(user.client.until(&refused, "rejected").await["error"], "policy_rejected");
    assert_eq!(withdraw(user.wallet, "0x12".to_owned()).await.error(), (400, "invalid_input"));
    user.complete(&withdraw(user.wallet, format!(" {to:#x} ")).await.ok()).await;
    assert_eq!(
        (world.robinhood().tokens(usdg, to).await, privy.books().signing_requests),
        (units("7", 6), 0)
    );
}

#[tokio::test]
async fn a_link_and_the_server_never_claim_each_others_transaction() {
    let (privy, node) = (Privy::start().await, World::shared().robinhood());
    let (mut deployment, proxy) = (privy.deploy().await, RpcProxy::before(&node.url).await);
    deployment.set("ROBINHOOD_RPC_URL", &proxy.url);
    deployment.add_worker().await;
    let (world, to) = (deployment.world.clone(), new_address());
    let (user, usdg) = (trader(&privy, &world).await, world.token("USDG"));
    let send = |amount: u8| {
        let (client, sentence) = (user.client.clone(), format!("send {amount} USDG to {to}"));
        tokio::spawn(async move { client.ask("token_transfer", sentence).await })
    };
    let left_in_silence = async |amount| {
        let action = user.client.until(&send(amount).await.unwrap(), "awaiting_wallet").await;
        let payload = user.owner.open(&action).await.claim().await.ok();
        world
            .age(&action, "update steps set state_since = now() - interval '6 minutes' where action_id = $1")
            .await;
        (user.client.until(&action, "unresolved").await, payload)
    };
    let ((never_sent, _), (sent_late, payload)) = (left_in_silence(5).await, left_in_silence(6).await);
    let other_link = user.client.until(&send(7).await.unwrap(), "awaiting_wallet").await;
    let (alias, two_days) = ("savings".parse().unwrap(), Some(Duration::from_secs(2 * 86_400)));
    address_book::add(&world.db, user.id, &alias, countersign_rules::address::Address(to), two_days)
        .await
        .unwrap();

    // A new watcher's first round looks at the older claim first.
    proxy.on("eth_getTransactionReceipt", Fault::Drop);
    let twin = send(5);
    eventually("the transfer", async || (!node.tokens(usdg, to).await.is_zero()).then_some(())).await;
    deployment.processes.pop().unwrap().end(Signal::SIGKILL);
    proxy.behave();
    deployment.add_worker().await;
    user.client.until(&twin.await.unwrap(), "completed").await;
    assert_eq!(user.client.status(&never_sent).await["status"], "unresolved");

    proxy.on(SEND, Fault::Drop);
    let twin = send(6);
    proxy.until_fired(1, SEND, &Fault::Drop).await;
    assert_eq!(user.owner.open(&other_link).await.claim().await.error(), (409, "wallet_busy"));
    deployment.processes.pop().unwrap().end(Signal::SIGKILL);
    node.transact(&user.key, Sending::payload(&payload)).await;
    deployment.add_worker().await;
    user.client.until(&sent_late, "completed").await;
    assert_eq!(
        (&user.client.until(&twin.await.unwrap(), "failed").await["error"], node.tokens(usdg, to).await),
        (&json!("replaced"), units("11", 6))
    );
}

#[tokio::test]
async fn what_was_bought_by_link_counts_at_its_cost() {
    let privy = Privy::start().await;
    let mut deployment = privy.deploy().await;
    deployment.add_worker().await;
    let user = trader(&privy, &deployment.world).await;
    let bought = user.carry_out("token_buy", "buy $300 of MEME").await;
    let address = countersign_rules::address::Address;
    let meme = address(deployment.world.token("MEME"));
    let held = countersign_store::actions::positions::held(
        &deployment.world.db,
        &"robinhood".parse().unwrap(),
        address(user.wallet),
        meme,
    )
    .await
    .unwrap();
    assert_eq!((held.amount.0, held.usd.to_string()), (moved(&bought, "in"), "300.00".to_owned()));
    assert!(deployment.operate(&["admin", "reconcile"]).await.contains("suspended for 0 of"));
    assert_eq!(user.owner.get("account").await.error(), (401, "unauthorized"));
}

#[tokio::test]
async fn what_privy_signs_wrongly_or_not_at_all_is_never_stored_or_sent() {
    let privy = Privy::start().await;
    let mut deployment = privy.deploy().await;
    deployment.add_worker().await;
    let world = &deployment.world;
    let user = trader(&privy, world).await;

    privy.books().conduct = Conduct::SignsAnotherValue;
    let faults = async {
        for (failures, next) in
            [(1, Conduct::SignsWithAnotherKey), (2, Conduct::Answers(500)), (3, Conduct::Honest)]
        {
            let log = || deployment.processes[1].output();
            eventually("the job's failure", async || {
                (log().matches("job left unfinished").count() >= failures).then_some(())
            })
            .await;
            assert_eq!(
                sqlx::query_scalar::<_, i64>("select count(*) from attempts")
                    .fetch_one(&world.db)
                    .await
                    .unwrap(),
                0
            );
            privy.books().conduct = next;
            sqlx::query("update runs set driven_at = now() - interval '1 minute'")
                .execute(&world.db)
                .await
                .unwrap();
        }
    };
    let (bought, ()) = tokio::join!(user.client.act("token_buy", "buy $1 of MEME"), faults);
    let nonce: U256 =
        parse(&world.robinhood().rpc("eth_getTransactionCount", json!([user.wallet, "latest"])).await);
    assert_eq!(
        (moved(&bought, "in"), nonce),
        (world.robinhood().tokens(world.token("MEME"), user.wallet).await, U256::from(1))
    );
}

#[tokio::test]
async fn privy_signs_listings_that_seaport_fills() {
    let privy = Privy::start().await;
    let mut deployment = privy.deploy().await;
    deployment.add_worker().await;
    let world = &deployment.world;
    let (user, other) = (trader(&privy, world).await, world.customer().await);
    let cats = nfts::Cats::new(&other, &[(other.wallet, 3)]).await;
    cats.list(&other, &[1], "0.011").await;
    cats.list(&other, &[2, 3], "0.01").await;
    user.client
        .act("nft_sweep", cats.slug(json!({ "max_items": 2, "max_price_per_item_eth": "0.01" })))
        .await;
    let listed = user.client.act("nft_list", cats.listing(&[2, 3], "0.01")).await;
    assert_eq!((&listed["status"], &listed["signing_url"]), (&json!("completed"), &Value::Null), "{listed}");
    other.carry_out("nft_buy", cats.buying(3, "0.01")).await;
    assert_eq!(cats.owner_of(3).await, other.wallet);
    privy.assert_all_fitted();
}
