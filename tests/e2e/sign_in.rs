//! Signing in with a wallet.

use alloy::{
    primitives::Address,
    signers::{SignerSync, local::PrivateKeySigner},
};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::*;

#[tokio::test]
async fn only_the_wallets_own_signature_of_a_fresh_message_of_ours_signs_in() {
    let server = World::shared().server;
    let key = PrivateKeySigner::random();
    let sign = |key: &PrivateKeySigner, message: &str| {
        key.sign_message_sync(message.as_bytes()).unwrap().to_string()
    };
    let mut owner = Owner::signed_out(&server, key.address());

    let message = owner.challenge(31337).await;
    let opening = format!(
        "{} wants you to sign in with your Ethereum account:\n{}\n\n",
        &server.origin["http://".len()..],
        key.address()
    );
    assert!(message.starts_with(&opening), "{message}");
    let for_another_site = message.replace("localhost", "elsewhere.example");
    assert_eq!(owner.present(&for_another_site, &sign(&key, &for_another_site)).await.status, 401);
    assert_eq!(owner.present(&message, &sign(&PrivateKeySigner::random(), &message)).await.status, 401);

    let message = owner.challenge(1).await;
    let welcome = owner.present(&message, &sign(&key, &message)).await;
    assert!(welcome.header("set-cookie").contains("HttpOnly; SameSite=Lax"));
    assert_eq!(owner.get("session").await.ok()["wallet"], key.address().to_string());
    assert_eq!(owner.clone().present(&message, &sign(&key, &message)).await.status, 401);

    Reply::to(owner.request(Method::DELETE, "session").header("origin", &server.origin)).await.ok();
    assert_eq!(owner.get("session").await.ok()["wallet"], Value::Null);
}

#[tokio::test]
async fn a_contract_wallet_signs_in_only_on_a_chain_where_it_says_yes() {
    let world = World::shared();
    let node = world.robinhood();
    let says_yes = node.place("0x631626ba7e60e01b60005260206000f3").await;
    let says_no = node.place("0x60206000f3").await;
    let echoes = Address::with_last_byte(4);
    for (wallet, chain_id, status) in [
        (says_yes, 31337, 200),
        (says_yes, 31338, 401),
        (says_yes, 1, 401),
        (says_no, 31337, 401),
        (echoes, 31337, 401),
    ] {
        let mut owner = Owner::signed_out(&world.server, wallet);
        let message = owner.challenge(chain_id).await;
        assert_eq!(owner.present(&message, "0x01").await.status, status, "{wallet} on {chain_id}");
    }

    let mut owner = Owner::signed_out(&world.server, says_yes);
    owner.present(&owner.challenge(31337).await, "0x01").await.ok();
    let client =
        crate::harness::oauth::App::register(&world).await.connect(&owner, &["read", "trade"]).await.client;
    assert_eq!(
        client.read("get_connected_account", json!({})).await["linked_wallets"][0]["chain"],
        "robinhood"
    );
    assert_eq!(client.ask_in_vain("token_buy", "buy $1 of MEME on bnb").await["error"], "unsupported");
}

#[tokio::test]
async fn a_malformed_signature_of_a_wallet_that_is_not_deployed_is_refused() {
    let mut owner = Owner::signed_out(&World::shared().server, new_address());
    let refusal = owner.present(&owner.challenge(31337).await, &format!("0x01{}", "6492".repeat(16))).await;
    assert!(
        refusal.status == 401 && text(&refusal.body["message"]).contains("not this wallet's"),
        "{refusal:?}"
    );
}

#[tokio::test]
async fn an_old_sign_in_cannot_connect_even_a_client_that_only_reads() {
    let world = World::shared();
    let (customer, app) = (world.customer().await, crate::harness::oauth::App::register(&world).await);
    let age = "update sessions set created_at = now() - interval '16 minutes' where customer_id = $1";
    sqlx::query(age).bind(customer.id).execute(&world.db).await.unwrap();
    let request = app.authorize(&[]).await.header("location").rsplit('/').next().unwrap().to_owned();
    let allow =
        async |owner: &Owner| owner.post(&format!("consent/{request}"), owner.consent_to(&["read"])).await;
    assert_eq!(allow(&customer.owner).await.error(), (401, "unauthorized"));
    allow(&Owner::sign_in(&world.server, &customer.key).await).await.ok();
}
