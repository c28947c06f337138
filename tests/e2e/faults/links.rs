//! A signing link: who may use it, how often, and what happens when the browser goes quiet.

use alloy::{
    primitives::{Address, B256, U256},
    sol_types::SolValue,
};
use chrono::{DateTime, Utc};
use futures::future::join_all;
use nix::sys::signal::Signal;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::*;

pub const LINK_EXPIRES: &str =
    "update actions set link_expires_at = link_expires_at - interval '15 minutes' where id = $1";
pub const FIVE_MINUTES_PASS: &str =
    "update steps set state_since = state_since - interval '5 minutes' where action_id = $1";

/// A link to send 5 USDG, opened by its owner.
pub struct Offered {
    pub customer: Customer,
    friend: Address,
    pub action: Value,
    pub link: Link,
}

impl Offered {
    pub async fn new() -> Self {
        Self::on(&World::shared()).await
    }

    pub async fn on(world: &World) -> Self {
        let (customer, friend) = (world.customer().await, new_address());
        let action = customer.client.ask("token_transfer", format!("send 5 USDG to {friend}")).await;
        Self { link: customer.owner.open(&action).await, customer, friend, action }
    }

    /// The same transfer, asked for under a new id.
    pub async fn twin(&self) -> (Value, Link) {
        let action = self
            .customer
            .client
            .ask_unawares("token_transfer", format!("send 5 USDG to {}", self.friend))
            .await;
        let link = self.customer.owner.open(&action).await;
        (action, link)
    }

    pub async fn send(&self, payload: &Value) -> B256 {
        self.customer.world.robinhood().transact(&self.customer.key, Sending::payload(payload)).await
    }

    pub async fn times_paid(&self) -> U256 {
        let world = &self.customer.world;
        world.robinhood().tokens(world.token("USDG"), self.friend).await / units("5", 6)
    }

    pub async fn until(&self, status: &str) -> Value {
        self.customer.client.until(&self.action, status).await
    }

    pub async fn until_searched(&self, block: u64) {
        let searched = "select max((search ->> 'block')::bigint) from steps where wallet = $1";
        let has_looked = async || {
            let query = sqlx::query_scalar::<_, i64>(searched).bind(self.customer.wallet.to_string());
            (query.fetch_one(&self.customer.world.db).await.unwrap().unsigned_abs() >= block).then_some(())
        };
        eventually("the watcher's next round", has_looked).await;
    }

    pub async fn status(&self) -> Value {
        self.customer.client.status(&self.action).await["status"].take()
    }
}

#[tokio::test]
async fn h15_a_link_gives_nothing_to_a_visitor_another_customer_or_a_machine() {
    let offered = Offered::new().await;
    let (world, link) = (&offered.customer.world, &offered.link);
    let visitor = Owner::signed_out(&world.server, offered.customer.wallet);
    let stranger = world.customer().await.owner;
    for (owner, refusal) in [(&visitor, (401, "unauthorized")), (&stranger, (404, "not_found"))] {
        let theirs = Link { owner: owner.clone(), ..link.clone() };
        let (quote, reject) = (theirs.post("quote", json!({})).await, theirs.post("reject", json!({})).await);
        for reply in [
            theirs.view().await,
            theirs.claim().await,
            theirs.report(B256::ZERO).await,
            theirs.decline().await,
            quote,
            reject,
        ] {
            assert_eq!(reply.error(), refusal);
            assert!(!reply.body.to_string().contains("0x"));
        }
    }
    assert_eq!(stranger.get("sign/00").await.body["message"], stranger.get(&link.path).await.body["message"]);

    let claim =
        |owner: &Owner| owner.request(Method::POST, &format!("{}/claim", link.path)).json(&link.claim);
    let by_machine =
        claim(&visitor).bearer_auth(&offered.customer.client.token).header("origin", &world.server.origin);
    assert_eq!(Reply::to(by_machine).await.error(), (401, "unauthorized"));
    assert_eq!(
        Reply::to(claim(&link.owner).header("origin", "https://elsewhere.example")).await.error(),
        (403, "forbidden")
    );
    assert_eq!(Reply::to(claim(&link.owner)).await.error(), (403, "forbidden"));

    let page = Reply::to(http().get(text(&offered.action["signing_url"]))).await;
    assert!(page.header("content-security-policy").contains("frame-ancestors 'none'"));
    assert!(!text(&page.body).contains("USDG"));
    assert_eq!(offered.status().await, "awaiting_wallet");
}

#[tokio::test]
async fn h15_the_owner_gets_no_calldata_before_the_click_nor_with_another_wallet_chain_or_quote() {
    let offered = Offered::new().await;
    let link = &offered.link;
    let view = link.view().await.ok();
    assert_eq!(view["requester"]["name"], "Test client");
    assert!(!view.to_string().contains("a9059cbb"));

    assert_eq!(link.claiming("wallet", json!(new_address())).claim().await.error(), (403, "wrong_wallet"));
    assert_eq!(link.claiming("chain_id", json!(31338)).claim().await.error(), (409, "wrong_chain"));
    let others_quote = offered.twin().await.1.claim["quote_id"].take();
    assert_eq!(link.claiming("quote_id", others_quote).claim().await.error(), (409, "price_moved"));
    assert_eq!(offered.status().await, "awaiting_wallet");
    assert!(text(&link.claim().await.ok()["data"]).starts_with("0xa9059cbb"));
}

#[tokio::test]
async fn a_link_lives_fifteen_minutes() {
    let offered = Offered::new().await;
    let life = parse::<DateTime<Utc>>(&offered.action["expires_at"])
        - parse::<DateTime<Utc>>(&offered.action["created_at"]);
    assert_eq!(life.num_minutes(), 15);
    offered.customer.world.age(&offered.action, LINK_EXPIRES).await;
    assert_eq!(offered.link.claim().await.error(), (410, "link_expired"));
    let expired = offered.until("expired").await;
    assert_eq!((&expired["signing_url"], &expired["effects"]), (&Value::Null, &json!([])));
    assert_eq!(offered.link.anew().claim().await.error(), (410, "link_expired"));
}

#[tokio::test(flavor = "multi_thread")]
async fn h1_h2_of_many_tabs_one_gets_the_payload_and_only_it_can_ask_again() {
    let offered = Offered::new().await;
    let tabs: Vec<Link> = (0..8).map(|_| offered.link.anew()).collect();
    let replies = join_all(tabs.iter().map(Link::claim)).await;
    let (won, lost): (Vec<_>, Vec<_>) = tabs.iter().zip(replies).partition(|(_, reply)| reply.status == 200);
    assert_eq!(won.len(), 1);
    let (winner, payload) = (won[0].0, &won[0].1.body);
    for (tab, reply) in &lost {
        assert_eq!(reply.error(), (409, "already_claimed"));
        assert_eq!(tab.decline().await.ok()["action"]["status"], "signing");
    }
    assert_eq!(offered.link.post("reject", json!({})).await.error(), (409, "already_claimed"));
    assert_eq!(winner.claim().await.ok(), *payload, "the winner may ask again after a lost reply");

    winner.report(offered.send(payload).await).await.ok();
    assert_eq!(winner.claim().await.error(), (409, "already_claimed"));
    winner.decline().await.ok();
    offered.until("completed").await;
    assert_eq!(offered.link.anew().claim().await.error(), (409, "already_claimed"));
    assert_eq!(offered.times_paid().await, U256::ONE);
}

#[tokio::test]
async fn h3_h10_a_tab_closed_after_sending_completes_though_another_transaction_took_the_floor_nonce() {
    let offered = Offered::new().await;
    let payload = offered.link.claim().await.ok();
    // Something unrelated takes the nonce that was next at the release.
    offered
        .customer
        .world
        .robinhood()
        .transact(&offered.customer.key, Sending::coins(new_address(), U256::ONE))
        .await;
    let hash = offered.send(&payload).await;
    assert_eq!(offered.until("completed").await["transactions"][0]["hash"], hash.to_string());
}

#[tokio::test]
async fn h5_a_no_in_the_wallet_reopens_the_link_and_reject_ends_it() {
    let offered = Offered::new().await;
    offered.link.claim().await.ok();
    assert_eq!(offered.link.decline().await.ok()["action"]["status"], "awaiting_wallet");
    assert_eq!(offered.link.claim().await.error(), (409, "already_claimed"));
    let again = offered.link.anew();
    again.claim().await.ok();
    again.decline().await.ok();

    assert_eq!(offered.link.post("reject", json!({})).await.ok()["action"]["error"], "declined");
    assert_eq!(offered.status().await, "cancelled");
    assert_eq!(offered.link.anew().claim().await.error(), (409, "already_claimed"));
}

#[tokio::test]
async fn h4_h14_an_old_or_unrelated_hash_settles_nothing_and_silence_is_unresolved_until_the_chain_speaks() {
    let offered = Offered::new().await;
    let (customer, node) = (&offered.customer, offered.customer.world.robinhood());
    let same_call = Sending::call(
        customer.world.token("USDG"),
        "transfer(address,uint256)",
        &(offered.friend, units("5", 6)).abi_encode(),
    );
    let older = node.transact(&customer.key, same_call).await;
    let payload = offered.link.claim().await.ok();
    let someone_elses = node.transact(&customer.world.customer().await.key, Sending::payload(&payload)).await;
    let unrelated = node.transact(&customer.key, Sending::coins(new_address(), U256::ONE)).await;
    for hash in [older, someone_elses, unrelated, B256::repeat_byte(7)] {
        offered.link.report(hash).await.ok();
        // The search moves on only after the hint has been looked at.
        offered.until_searched(node.head().await + 1).await;
        assert_eq!(offered.status().await, "signing");
    }

    customer.world.age(&offered.action, FIVE_MINUTES_PASS).await;
    customer.world.age(&offered.action, LINK_EXPIRES).await;
    assert_eq!(offered.until("unresolved").await["error"], "wallet_silent");
    let hash = offered.send(&payload).await;
    let done = offered.until("completed").await;
    assert_eq!((&done["transactions"][0]["hash"], done.get("error")), (&json!(hash), None));
}

#[tokio::test]
async fn h18_a_wallet_has_one_payload_at_a_time_and_an_unresolved_one_blocks_only_its_twin() {
    let offered = Offered::new().await;
    let customer = &offered.customer;
    let (twin, twin_link) = offered.twin().await;
    let other = customer.client.ask("token_transfer", format!("send 1 USDG to {}", new_address())).await;
    let payload = offered.link.claim().await.ok();
    assert_eq!(customer.owner.open(&other).await.claim().await.error(), (409, "wallet_busy"));

    customer.world.age(&offered.action, FIVE_MINUTES_PASS).await;
    offered.until("unresolved").await;
    assert_eq!(twin_link.claim().await.error(), (409, "wallet_busy"));
    customer.complete(&other).await;

    let first_hash = offered.send(&payload).await;
    offered.until("completed").await;
    let twin_link = twin_link.anew();
    let payload = twin_link.claim().await.ok();
    twin_link.report(first_hash).await.ok();
    let second_hash = offered.send(&payload).await;
    assert_eq!(
        customer.client.until(&twin, "completed").await["transactions"][0]["hash"],
        second_hash.to_string()
    );
    assert_eq!(offered.times_paid().await, U256::from(2));
}

#[tokio::test]
async fn a_claim_simulates_again_and_a_mined_revert_is_a_failure() {
    let offered = Offered::new().await;
    let (customer, node, usdg) =
        (&offered.customer, offered.customer.world.robinhood(), offered.customer.world.token("USDG"));
    let drain = async || {
        let everything = (new_address(), node.tokens(usdg, customer.wallet).await).abi_encode();
        node.transact(&customer.key, Sending::call(usdg, "transfer(address,uint256)", &everything)).await
    };
    drain().await;
    assert_eq!(offered.link.claim().await.error(), (422, "insufficient_funds"));
    customer.world.age(&offered.action, "update runs set driven_at = now() - interval '30 seconds' from actions a where a.id = $1 and runs.id = run_id").await;
    assert!(
        text(&offered.link.post("quote", json!({})).await.ok()["quote"]["obstacle"]["message"])
            .contains("the wallet has 0 USDG")
    );

    node.mint(usdg, &customer.key, units("5", 6)).await;
    let payload = offered.link.anew().claim().await.ok();
    drain().await;
    let hash = offered.send(&payload).await;
    let failed = offered.until("failed").await;
    assert_eq!((&failed["error"], &failed["effects"]), (&json!("reverted"), &json!([])));
    assert_eq!(units(text(&failed["network_fee"]["amount"]), 18), node.fee_of(hash).await);
}

#[tokio::test]
async fn h2_a_payload_that_never_left_the_server_reopens_its_link() {
    let mut deployment = Deployment::start(&Deployment::FLAGS_ON).await;
    let second_api = deployment.add_api().await;
    deployment.add_worker().await;
    let mut customer = deployment.world.customer().await;
    let action = customer.client.ask("token_transfer", format!("send 1 ETH to {}", new_address())).await;
    let link = customer.owner.open(&action).await;
    deployment.processes[2].end(Signal::SIGKILL);

    // The API process dies between taking the click and answering it.
    let click = link
        .owner
        .request(reqwest::Method::POST, &format!("{}/claim", link.path))
        .header("origin", &second_api.origin);
    let click = tokio::spawn(click.json(&link.claim).send());
    eventually("the claim", async || {
        sqlx::query("select from steps").fetch_optional(&deployment.world.db).await.unwrap()
    })
    .await;
    deployment.processes[0].end(Signal::SIGKILL);
    assert!(click.await.unwrap().is_err());
    (customer.client, customer.owner.server) = (Client::new(&second_api, &customer.client.token), second_api);
    deployment.add_worker().await;
    customer.client.until(&action, "signing").await;

    deployment
        .world
        .age(&action, "update steps set state_since = now() - interval '1 minute' where action_id = $1")
        .await;
    let reopened = customer.client.until(&action, "awaiting_wallet").await;
    assert_eq!(
        Link { owner: customer.owner.clone(), ..link }.claim().await.error(),
        (409, "already_claimed")
    );
    customer.complete(&reopened).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn h12_of_a_claim_and_a_rejection_or_the_expiry_exactly_one_wins() {
    let customer = World::shared().customer().await;
    for (round, lead) in (0..16).zip([0, 10, 25, 60].into_iter().cycle()) {
        let action = customer.client.ask("token_transfer", format!("send 1 USDG to {}", new_address())).await;
        let link = customer.owner.open(&action).await;
        let rival = async {
            // Not a wait for anything: it moves the rival through the stages of the claim.
            tokio::time::sleep(std::time::Duration::from_millis(lead)).await;
            if round < 8 {
                drop(link.post("reject", json!({})).await)
            } else {
                customer.world.age(&action, LINK_EXPIRES).await
            }
        };
        let (claim, ()) = tokio::join!(link.claim(), rival);
        let now = customer
            .client
            .until_it(&action, "a winner", |action| action["status"] != "awaiting_wallet")
            .await;
        let loser_is = if round < 8 { "cancelled" } else { "expired" };
        assert_eq!(now["status"], if claim.status == 200 { "signing" } else { loser_is });
        link.decline().await.ok();
    }
}

#[tokio::test]
async fn an_abandoned_action_no_longer_holds_back_its_twin_which_is_warned() {
    let offered = Offered::new().await;
    let customer = &offered.customer;
    let (payload, which) =
        (offered.link.claim().await.ok(), json!({ "action_id": offered.action["action_id"] }));
    customer.world.age(&offered.action, FIVE_MINUTES_PASS).await;
    offered.until("unresolved").await;
    assert_eq!(
        customer.world.customer().await.owner.post("account/abandon", which.clone()).await.status,
        404
    );
    assert_eq!(customer.owner.get("account").await.ok()["unresolved"][0]["action_id"], which["action_id"]);
    assert_eq!(customer.owner.post("account/abandon", which).await.ok()["unresolved"], json!([]));

    let (twin, _) = offered.twin().await;
    assert!(codes(&twin["warnings"]).contains(&"similar_recent_action"));
    customer.complete(&twin).await;
    assert_eq!(offered.status().await, "unresolved");
    offered.send(&payload).await;
    offered.until("completed").await;
}

#[tokio::test]
async fn h19_a_payment_is_never_shown_again_and_its_owner_can_stop_waiting_at_once() {
    let offered = Offered::new().await;
    let (customer, link) = (&offered.customer, &offered.link);
    let other = customer.client.ask("token_transfer", format!("send 1 USDG to {}", new_address())).await;
    let (other_link, (_, twin_link)) = (customer.owner.open(&other).await, offered.twin().await);
    assert_eq!(link.post("abandon", json!({})).await.ok()["action"]["status"], "awaiting_wallet");
    let payload = link.claim().await.ok();
    assert_eq!(link.post("again", json!({})).await.error(), (409, "already_claimed"));
    let blocker = other_link.view().await.ok()["blocker"].take();
    assert!(link.path.ends_with(text(&blocker["locator"])) && blocker["until"].is_string(), "{blocker}");
    assert_eq!(twin_link.view().await.ok()["blocker"]["is_identical"], true);

    assert_eq!(link.post("abandon", json!({})).await.ok()["action"]["status"], "unresolved");
    assert_eq!(link.anew().claim().await.error(), (409, "already_claimed"));
    assert_eq!(other_link.view().await.ok()["blocker"], Value::Null);
    customer.complete(&other).await;
    offered.send(&payload).await;
    offered.until("completed").await;
    assert_eq!(offered.times_paid().await, U256::ONE);
}

#[tokio::test]
async fn h19_an_approval_is_shown_again_and_a_no_to_one_prompt_reopens_nothing() {
    let customer = World::shared().customer().await;
    let action = customer.client.ask("token_swap", "swap 5 USDG for ETH").await;
    let link = customer.owner.open(&action).await;
    let payload = link.claim().await.ok();
    assert_eq!(link.post("again", json!({})).await.ok()["released"], payload);
    assert_eq!(link.decline().await.ok()["action"]["status"], "signing");

    let safe_mode =
        "update customers set preferences = jsonb_set(preferences, '{safe_mode}', 'true') where id = $1";
    sqlx::query(safe_mode).bind(customer.id).execute(&customer.world.db).await.unwrap();
    assert_eq!(link.post("again", json!({})).await.error(), (422, "policy_rejected"));

    // The approval comes after its owner has stopped waiting, so the swap is never offered.
    link.post("abandon", json!({})).await.ok();
    customer.world.robinhood().transact(&customer.key, Sending::payload(&payload)).await;
    let ended = customer.client.until(&action, "cancelled").await;
    assert_eq!(codes(&ended["warnings"]), ["approval_left"]);
    assert!(text(&ended["warnings"][0]["message"]).contains("approval_revoke"));
    assert!(!format!("{ended}{}", link.view().await.ok()).contains("for_people"));
    assert!(!link.view().await.ok().to_string().contains("approval_revoke"));
}
