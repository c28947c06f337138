//! The export of an embedded wallet's key. The browser tests open it with the page's own code.

use alloy::{
    primitives::{Bytes, hex},
    signers::{SignerSync, local::PrivateKeySigner},
};
use serde_json::{Value, json};
use tokio_rustls::rustls::crypto::{
    aws_lc_rs::hpke::DH_KEM_P256_HKDF_SHA256_AES_256 as SUITE,
    hpke::{EncapsulatedSecret, Hpke, HpkePrivateKey},
};

use crate::{harness::*, orders::order::*};

async fn ask(trader: &Trader) -> HpkePrivateKey {
    let (public, private) = SUITE.generate_key_pair().unwrap();
    trader.change(json!({ "kind": "export_key", "browser_key": Bytes::from(public.0) })).await.ok();
    private
}

async fn export_of(trader: &Trader) -> Value {
    trader.owner.get("account").await.ok()["key_export"].take()
}

async fn alter(trader: &Trader, statement: &'static str) {
    assert_eq!(
        sqlx::query(statement).bind(trader.id).execute(&trader.world.db).await.unwrap().rows_affected(),
        1
    );
}

async fn let_time_pass(trader: &Trader) {
    alter(trader, "update key_exports set due_at = now() where customer_id = $1").await;
}

#[tokio::test]
async fn after_the_wait_only_the_named_browser_can_read_the_key_and_the_wallet_no_longer_trades_alone() {
    let trader = World::shared().trader().await;
    let schedule = Order::schedule(&trader, json!({ "amount": "2", "times": 3 })).await;
    schedule.until_fills(1).await;
    let browser = ask(&trader).await;
    until_told(&trader, "account.loosened", "will be exported in 24 hours").await;
    trader.unattended("token_transfer", "send 1 USDG to savings").await;

    // Even if no worker ran all day, the owner has an hour after the last call.
    let_time_pass(&trader).await;
    until_told(&trader, "account.loosened", "will be exported in an hour").await;
    assert!(export_of(&trader).await["sealed"].is_null());
    let_time_pass(&trader).await;
    until_told(&trader, "account.loosened", "can now be read").await;

    let sealed: Bytes = parse(&export_of(&trader).await["sealed"]);
    let (encapsulated, ciphertext) = sealed.split_at(65);
    let open = |key| {
        SUITE.open(
            &EncapsulatedSecret(encapsulated.to_vec()),
            b"countersign key export v1",
            trader.wallet.as_slice(),
            ciphertext,
            key,
        )
    };
    let (secret, other) = (open(&browser).unwrap(), SUITE.generate_key_pair().unwrap().1);
    let key = PrivateKeySigner::from_slice(&secret).unwrap();
    assert!(key.address() == trader.wallet && open(&other).is_err());
    let rows = sqlx::query_scalar::<_, String>("select e::text from key_exports e where customer_id = $1")
        .bind(trader.id);
    assert!(!rows.fetch_one(&trader.world.db).await.unwrap().contains(&hex::encode(&secret)));

    // The key sends by itself, and what the owner countersigns still follows it.
    trader.world.robinhood().transact(&key, Sending::coins(trader.savings, units("1", 18))).await;
    let action = trader.left_to_owner("token_transfer", "send 4 USDG to savings", "key_exported").await;
    trader.countersign(&action).await.ok();
    trader.client.until(&action, "completed").await;
    schedule.until_hold("no_signer").await;

    let mut holder = Owner::signed_out(&trader.world.server, trader.wallet);
    let message = holder.challenge(1).await;
    let signature = key.sign_message_sync(message.as_bytes()).unwrap().to_string();
    assert_eq!(holder.present(&message, &signature).await.error(), (401, "unauthorized"));
}

#[tokio::test]
async fn nothing_is_exported_once_it_is_cancelled_or_to_a_key_that_the_owner_did_not_sign_for() {
    let trader = World::shared().trader().await;
    let bad_key = trader.change(json!({ "kind": "export_key", "browser_key": "0x0401" })).await;
    assert_eq!(bad_key.error().1, "invalid_input");
    ask(&trader).await;
    let cancelled = trader.owner.post("account/change", json!({ "kind": "cancel_export" })).await.ok();
    assert!(cancelled["message_to_sign"].is_null() && export_of(&trader).await.is_null());

    ask(&trader).await;
    let swapping = sqlx::query(
        "update key_exports set browser_key = $2, is_reminded = true, due_at = now() where customer_id = $1",
    );
    swapping
        .bind(trader.id)
        .bind(SUITE.generate_key_pair().unwrap().0.0)
        .execute(&trader.world.db)
        .await
        .unwrap();
    eventually("the worker", async || export_of(&trader).await.is_null().then_some(())).await;
    assert_eq!(notices(&trader, "account.loosened").await[0]["title"], "A key export was cancelled");
    trader.unattended("token_transfer", "send 1 USDG to savings").await;
}
