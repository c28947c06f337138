//! What keeps an order from firing, and how its owner learns of that.

use alloy::primitives::U256;
use countersign_store::secret::SecretHash;
use futures::future::join_all;
use serde_json::{Value, json};

use super::{order::*, pool::Pool};
use crate::harness::{nfts::column, oauth::App, *};

async fn new_key(trader: &Trader) -> Client {
    let key =
        json!({ "kind": "create_key", "key": { "name": "Bot", "scopes": ["read", "trade"], "days": 1 } });
    Client::new(&trader.world.server, text(&trader.change(key).await.ok()["new_secret"]))
}

/// A stop for 10 tokens, and a countersigned one for 20.
async fn two_stops<'a>(pool: &Pool, client: &Client, trader: &'a Trader) -> [Order<'a>; 2] {
    let plain = pool.order_by(client, trader, stop_loss("10", "0.9")).await;
    let signed = pool.order_by(client, trader, stop_loss("20", "0.9")).await;
    signed.by_owner("countersign_order").await;
    [plain, signed]
}

#[tokio::test]
async fn an_order_is_held_when_its_credential_is_lost_unless_it_is_the_owners() {
    let world = World::shared();
    let (pool, reusing, expiring, revoking) =
        tokio::join!(Pool::open(&world), world.trader(), world.trader(), world.trader());
    let held = join_all([&reusing, &expiring, &revoking].map(|trader| pool.sell_to(trader, 100))).await;

    let by_reuse = async {
        let app = App::register(&world).await;
        let grant = app.connect(&reusing.owner, &["read", "trade"]).await;
        let stops = two_stops(&pool, &grant.client, &reusing).await;
        app.renew(&grant).await;
        let a_minute_passes =
            "update credentials set used_at = used_at - interval '61 seconds' where secret_hash = $1";
        sqlx::query(a_minute_passes)
            .bind(SecretHash::of(&grant.refresh_token))
            .execute(&world.db)
            .await
            .unwrap();
        assert_eq!(app.refresh(&grant.refresh_token, &[]).await.error(), (400, "invalid_grant"));
        stops
    };
    let by_expiry = async {
        let key = new_key(&expiring).await;
        let stops = two_stops(&pool, &key, &expiring).await;
        let a_day_passes = "update credentials set expires_at = now() where secret_hash = $1";
        sqlx::query(a_day_passes).bind(SecretHash::of(&key.token)).execute(&world.db).await.unwrap();
        stops
    };
    let by_owner = async {
        let [kept, dropped] = two_stops(&pool, &new_key(&revoking).await, &revoking).await;
        let connection = &kept.made["order"]["connection_id"];
        revoking
            .change(json!({ "kind": "revoke_connection", "connection": connection, "keep": [kept.id()] }))
            .await
            .ok();
        [kept, dropped]
    };
    let (reused, expired, [kept, dropped]) = tokio::join!(by_reuse, by_expiry, by_owner);
    pool.move_to("0.88").await;

    let outlives =
        async |trader: &Trader, [plain, signed]: &[Order<'_>; 2], held: U256, code: &str, words: &str| {
            signed.only_trade().await;
            assert_eq!(plain.assert_unfired("held").await["hold"]["code"], code);
            assert_eq!(until_told(trader, "mandate.held", words).await["path"], plain.path());
            assert_eq!(pool.held_by(trader).await, held - units("20", 18));

            plain.by_owner("resume_order").await;
            plain.only_trade().await;
            let order = plain.now().await;
            assert_eq!(json!([order["belongs_to_owner"], order["countersigned"]]), json!([true, false]));
            assert_eq!(pool.held_by(trader).await, held - units("30", 18));
        };
    tokio::join!(
        outlives(&reusing, &reused, held[0], "credential_revoked", "was revoked"),
        outlives(&expiring, &expired, held[1], "credential_expired", "has expired"),
        kept.only_trade(),
    );
    dropped.assert_unfired("cancelled").await;
    assert_eq!(pool.held_by(&revoking).await, held[2] - units("10", 18));
}

#[tokio::test]
async fn safe_mode_and_dry_run_hold_orders_but_a_clients_dry_run_spares_those_that_exist() {
    let world = World::shared();
    let (pool, previewing, rehearsing, careful) =
        tokio::join!(Pool::open(&world), world.trader(), world.trader(), world.trader());
    let (held, _) = tokio::join!(pool.sell_to(&previewing, 100), pool.sell_to(&rehearsing, 100));
    let (older, rehearsed, bought, too_low) = tokio::join!(
        pool.order(&previewing, stop_loss("10", "0.9")),
        pool.order(&rehearsing, stop_loss("all", "0.9")),
        pool.order(&careful, limit("buy", "90", "$0.90")),
        pool.order(&careful, limit("buy", "90", "0.5")),
    );
    assert_eq!(
        (&bought.made["fires_unattended"], codes(&bought.made["warnings"])),
        (&json!(true), vec!["unverified_token"])
    );
    result_of(&previewing.client, "profile_manage", json!({ "dry_run": true })).await;
    rehearsing.adjust(json!({ "dry_run": true })).await;
    careful.adjust(json!({ "safe_mode": true })).await;
    let newer = pool.order(&previewing, stop_loss("20", "0.9")).await;
    assert_eq!(
        (&newer.made["fires_unattended"], codes(&newer.made["warnings"])),
        (&json!(false), vec!["dry_run"])
    );

    pool.move_to("0.88").await;
    assert_eq!(older.only_trade().await["status"], "completed");
    assert_eq!(pool.held_by(&previewing).await, held - units("10", 18));
    for (order, code) in [(&newer, "dry_run"), (&rehearsed, "dry_run"), (&bought, "safe_mode")] {
        assert_eq!(order.assert_unfired("held").await["hold"]["code"], code);
    }
    until_told(&rehearsing, "mandate.held", "dry run").await;

    previewing.adjust(json!({ "dry_run": false })).await;
    rehearsing.adjust(json!({ "dry_run": false })).await;
    careful.adjust(json!({ "safe_mode": false })).await;
    let (.., purchase) = tokio::join!(newer.only_trade(), rehearsed.only_trade(), bought.only_trade());
    for (trader, left, actions) in [(&previewing, held - units("30", 18), 3), (&rehearsing, U256::ZERO, 2)] {
        let history = trader.client.read("action_history", json!({})).await;
        assert_eq!(
            (pool.held_by(trader).await, column(&history["actions"], "status")),
            (left, vec!["completed"; actions])
        );
    }
    assert_eq!(
        (pool.held_by(&careful).await, dollars_of(&careful).await),
        (moved(&purchase, "in"), units("910", 6))
    );
    too_low.assert_unfired("open").await;
    cancel_all(&careful).await;
}

#[tokio::test]
async fn an_order_that_cannot_be_paid_says_why_wherever_the_client_looks_and_fires_once_it_can() {
    let trader = World::shared().trader().await;
    let (node, usdg) = (trader.world.robinhood(), trader.world.token("USDG"));
    trader.adjust(json!({ "per_action_limit_usd": "2000", "daily_limit_usd": "5000" })).await;
    let paying = Order::schedule(&trader, json!({ "amount": "1001", "times": 2 })).await;
    assert_eq!(codes(&paying.made["warnings"]), ["unfunded"]);
    let hold = paying.until("held").await["hold"].take();
    assert_eq!(json!([hold["code"], hold["url"]]), json!(["unfunded", paying.url()]));
    assert_says(&hold["message"], "it needs 1,001 USDG");
    assert_eq!(trader.owner.get("account/orders").await.ok()[0]["hold"], hold);
    assert_eq!(until_told(&trader, "mandate.held", "cannot pay").await["path"], paying.path());
    let attention = async |tool| trader.client.read(tool, json!({})).await["attention"].take();
    for tool in
        ["order_status", "get_connected_account", "get_wallet_snapshot", "wallet_balances", "spend_limits"]
    {
        let concerns = attention(tool).await;
        assert_eq!(
            (column(&concerns, "id"), column(&concerns, "url")),
            (vec![paying.id()], vec![&*paying.url()]),
            "{tool}"
        );
    }
    paying.assert_unfired("held").await;

    node.mint_to(usdg, &trader.key, trader.wallet, units("1", 6)).await;
    paying.only_trade().await;
    assert_eq!((trader.saved().await, attention("order_status").await), (units("1001", 6), Value::Null));
}
