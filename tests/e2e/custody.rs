//! Embedded wallets and their withdrawals, through restores and unlinked wallets.

use alloy::{
    primitives::{Address, U256},
    signers::{SignerSync, local::PrivateKeySigner},
};
use serde_json::{Value, json};

use crate::harness::*;

/// The customer, signed in at that server with that key.
async fn signed_in(customer: &Customer, server: &Server, key: &PrivateKeySigner) -> Customer {
    Customer {
        world: customer.world.clone(),
        id: customer.id,
        key: key.clone(),
        wallet: customer.wallet,
        client: Client::new(server, &customer.client.token),
        owner: Owner::sign_in(server, key).await,
    }
}

async fn link_a_wallet(customer: &Customer) -> PrivateKeySigner {
    let key = PrivateKeySigner::random();
    let change = json!({ "kind": "link_wallet", "wallet": key.address() });
    let message = customer.owner.post("account/change", change).await.ok()["message_to_sign"].take();
    let [own, its] = [&customer.key, &key]
        .map(|key| key.sign_message_sync(text(&message).as_bytes()).unwrap().to_string());
    let confirmation = json!({ "message": message, "signature": own, "linked_wallet_signature": its });
    customer.owner.post("account/confirm", confirmation).await.ok();
    key
}

async fn unlink(customer: &Customer, wallet: Address) {
    customer.change(json!({ "kind": "unlink_wallet", "wallet": wallet })).await.ok();
}

#[tokio::test]
async fn a_grant_does_not_keep_a_wallet_linked_and_is_no_longer_drawn_on() {
    let world = World::shared();
    let trader = world.permitted(grants::Kind::Allowance, &[("USDG", "50")]).await;
    let owner = signed_in(&trader, &world.server, &link_a_wallet(&trader).await).await;
    let change = json!({ "kind": "unlink_wallet", "wallet": trader.wallet });
    let message = owner.owner.post("account/change", change).await.ok()["message_to_sign"].take();
    assert!(text(&message).contains("stays on the chain"), "{message}");
    unlink(&owner, trader.wallet).await;
    assert_eq!(owner.owner.get("account/grants").await.ok(), json!([]));
    let sent = owner.client.act("token_transfer", "send 1 USDG to savings").await;
    owner.client.until(&sent, "failed").await;
    assert_eq!(trader.saved().await, U256::ZERO);
}

async fn create_wallet(owner: &Owner) -> Address {
    parse(&owner.post("account/wallet", json!({})).await.ok()["embedded_wallet"])
}

async fn withdraw(customer: &Customer, usdg: &str) -> Reply {
    let token = customer.world.token("USDG");
    let request = json!({ "client_request_id": uuid::Uuid::new_v4(), "chain": "robinhood", "token": token, "amount": usdg });
    customer.owner.post("account/withdraw", request).await
}

#[tokio::test]
async fn wallets_made_after_the_backup_return_to_their_own_owners_and_withdrawals_wait_for_the_operator() {
    let mut rig = Rig::start(&[]).await;
    let (world, usdg) = (rig.deployment.world.clone(), rig.deployment.world.token("USDG"));
    let fund =
        async |wallet| countersign_sandbox::fund_wallet(&rig.node.url, "robinhood", wallet).await.unwrap();
    let (known, sharing) = (world.customer().await, world.customer().await);
    let (stolen, leaver) = (link_a_wallet(&rig.trader).await, link_a_wallet(&sharing).await);
    let sole = world.customer().await;
    let dump = rig.deployment.dump().await;

    let heir = link_a_wallet(&sole).await;
    unlink(&signed_in(&sole, &world.server, &heir).await, sole.wallet).await;
    unlink(&rig.trader, stolen.address()).await;
    unlink(&sharing, leaver.address()).await;
    let (newcomer, unfunded) = (world.customer().await, world.customer().await);
    let left = Owner::sign_in(&world.server, &leaver).await;
    let mut made = Vec::new();
    for owner in [&known.owner, &newcomer.owner, &left] {
        made.push(create_wallet(owner).await);
        fund(made[made.len() - 1]).await;
    }
    let empty = create_wallet(&unfunded.owner).await;
    let robbed = world.customer().await;
    let coveted = create_wallet(&robbed.owner).await;
    fund(coveted).await;
    rig.deployment.processes.clear();

    // The key is being rotated, so a wallet that is only made again would be another.
    let mut restored = rig.deployment.restored_from(&dump).await;
    restored.set("WALLET_ENCRYPTION_KEYS", &format!("{},{}", "02".repeat(32), Deployment::WALLET_KEY));
    let printed = restored.operate(&["admin", "reconcile"]).await;
    let found =
        format!("{} was made after the backup, and is back in the account of {}.", made[0], known.wallet);
    assert!(printed.contains(&found) && printed.matches("made after the backup").count() == 1, "{printed}");
    let server = restored.add_api().await;
    restored.add_worker().await;

    let stranger = create_wallet(&Owner::sign_in(&server, &PrivateKeySigner::random()).await).await;
    assert!(!made.contains(&stranger) && stranger != empty);
    let returned = signed_in(&newcomer, &server, &newcomer.key).await;
    assert_eq!(create_wallet(&returned.owner).await, made[1]);
    let owner = Owner::sign_in(&server, &unfunded.key).await;
    let recover = |owner: Address| {
        restored.command(&["admin", "recover-wallet", &empty.to_string(), "--owner", &owner.to_string()])
    };
    assert!(!run(recover(sharing.wallet)).await.status.success());
    assert!(run(recover(unfunded.wallet)).await.status.success());
    assert_eq!(owner.get("account").await.ok()["embedded_wallet"], empty.to_string());

    let thief = signed_in(&rig.trader, &server, &stolen).await;
    for customer in [&thief, &returned] {
        assert_eq!(withdraw(customer, "all").await.error(), (422, "safe_mode"));
        assert_eq!(customer.owner.get("account").await.ok()["withdrawals_held"], true);
    }
    for wallet in [stolen.address(), leaver.address(), robbed.wallet] {
        restored.operate(&["admin", "unlink", &wallet.to_string()]).await;
    }
    assert_ne!(create_wallet(&Owner::sign_in(&server, &robbed.key).await).await, coveted);
    assert_eq!(create_wallet(&Owner::sign_in(&server, &leaver).await).await, made[2]);
    let (only, kept) = (sole.wallet.to_string(), heir.address().to_string());
    assert!(!run(restored.command(&["admin", "unlink", &only])).await.status.success());
    let printed = restored.operate(&["admin", "unlink", &only, "--successor", &kept]).await;
    assert!(printed.contains(&format!("Unlinked {only} from the account of {kept}.")), "{printed}");
    // A later safe mode is an ordinary one, which holds no withdrawal.
    for value in ["off", "on"] {
        restored.operate(&["flags", "set", "SAFE_MODE", value]).await;
    }
    assert_eq!(withdraw(&thief, "all").await.error(), (401, "unauthorized"));
    for customer in [&returned, &signed_in(&known, &server, &known.key).await] {
        customer.countersign(&withdraw(customer, "all").await.ok()).await.ok();
        let has_it =
            async || (rig.node.tokens(usdg, customer.wallet).await == units("2000", 6)).then_some(());
        eventually("the withdrawal", has_it).await;
    }
}

#[tokio::test]
async fn unlinking_a_wallet_cancels_what_is_on_its_way_to_it_and_nothing_else() {
    let rig = Rig::start(&[]).await;
    let (trader, usdg) = (&rig.trader, rig.trader.world.token("USDG"));
    let stolen = link_a_wallet(trader).await;
    let thief = signed_in(trader, &trader.world.server, &stolen).await;
    let (waiting, approved) = (withdraw(&thief, "1").await.ok(), withdraw(&thief, "2").await.ok());
    let own = withdraw(trader, "3").await.ok();
    rig.proxy.on(SEND, Fault::Drop);
    let sent = trader.start("token_transfer", &format!("send 4 USDG to {}", stolen.address())).await;
    trader.client.until(&sent, "submitted").await;
    thief.countersign(&approved).await.ok();

    unlink(trader, stolen.address()).await;
    let status = async |action: &Value| trader.client.status(action).await["status"].take();
    assert_eq!(
        [status(&waiting).await, status(&approved).await, status(&own).await],
        ["cancelled", "cancelled", "awaiting_wallet"]
    );
    let outbidding = "select from attempts where is_cancel";
    eventually("the cancellation", async || {
        sqlx::query(outbidding).fetch_optional(&trader.world.db).await.unwrap()
    })
    .await;
    rig.proxy.behave();
    trader.client.until(&sent, "cancelled").await;
    trader.countersign(&own).await.ok();
    trader.client.until(&own, "completed").await;
    assert_eq!(
        (rig.node.tokens(usdg, stolen.address()).await, rig.node.tokens(usdg, trader.wallet).await),
        (U256::ZERO, units("997", 6))
    );
}
