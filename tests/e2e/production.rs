//! Going live: the checks at the start, `doctor`, a rate-limited RPC, and a restore from a backup.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use alloy::primitives::U256;
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::harness::*;

async fn fails_saying(deployment: &Deployment, command: &str, settings: &[(&str, &str)]) -> String {
    let mut command = deployment.command(&[command]);
    command.envs(settings.iter().copied());
    let mut process = Process::start(command);
    assert!(!process.finish().await);
    process.output()
}

#[tokio::test]
async fn a_process_refuses_to_start_on_another_chain_play_secrets_or_plain_http() {
    let (deployment, shared) = (Deployment::start(&[]).await, World::shared());
    let (two_urls, a_real_chain) = (
        format!("http://127.0.0.1:1,{}/?secret-key", shared.robinhood().url),
        ("BNB_RPC_URL", "http://127.0.0.1:1"),
    );
    for command in ["api", "worker"] {
        for (settings, words) in [
            (
                &[("BNB_RPC_URL", &*two_urls)][..],
                "BNB_RPC_URL is not valid: URL 2 is of another chain; it serves chain 31337, not 56",
            ),
            (
                &[a_real_chain, ("DATABASE_URL", text(&shared.manifest["database_url"]))],
                "DATABASE_URL is a sandbox's",
            ),
            (
                &[a_real_chain, ("WALLET_ENCRYPTION_KEYS", Deployment::WALLET_KEY)],
                "its first key is not random",
            ),
            (
                &[a_real_chain, ("WALLET_ENCRYPTION_KEYS", &"0123456789abcdef".repeat(4))],
                "its first key is not random",
            ),
            (
                &[("MCP_RESOURCE_URL", "http://trade.example/mcp")],
                "MCP_RESOURCE_URL is not valid: it must be https",
            ),
        ] {
            let said = fails_saying(&deployment, command, settings).await;
            assert!(said.contains(words) && !said.contains("secret-key"), "{command}: {said}");
        }
    }
}

#[tokio::test]
async fn doctor_passes_a_sound_setup_and_names_every_fault_of_another() {
    let (shared, random_key) = (World::shared(), alloy::primitives::keccak256("a key").to_string());
    let (bnb, proxy) = (shared.node("bnb").url, RpcProxy::before(&shared.robinhood().url).await);
    let deployment = Deployment::start(&[
        ("BNB_RPC_URL", &bnb),
        ("BNB_CHAIN_ID", "31338"),
        ("WALLET_ENCRYPTION_KEYS", &random_key),
    ])
    .await;
    let sound = deployment.operate(&["doctor"]).await;
    assert!(!sound.contains("FAIL") && sound.contains("ok    bnb: PancakeSwap V3 quotes about"), "{sound}");

    proxy.on("eth_simulateV1", Fault::Refuse("no such method at ?secret-key"));
    let urls = format!("{},{bnb},http://127.0.0.1:1/secret-key", proxy.url);
    let faults = [
        ("ROBINHOOD_RPC_URL", &*urls),
        ("BNB_RPC_URL", &shared.robinhood().url),
        ("BNB_CHAIN_ID", "31337"),
        ("MAX_ACTION_USD", "lots"),
    ];
    let said = fails_saying(&deployment, "doctor", &faults).await;
    for words in [
        "MAX_ACTION_USD is not valid",
        "URL 1: eth_simulateV1: it does not",
        "URL 2: its chain id: it serves chain 31338",
        "URL 3: its chain id: no answer",
        "FAIL  bnb: PancakeSwap V2 factory",
        "FAIL  bnb: USDT",
        "FAIL  bnb: the feed of BNB",
    ] {
        assert!(said.contains(words), "{words}: {said}");
    }
    assert!(!said.contains("secret-key") && !said.contains("FAIL  robinhood"), "{said}");
}

#[tokio::test]
async fn a_trade_completes_behind_an_rpc_that_allows_three_requests_a_second() {
    let rig = Rig::start(&[("INDEX_REQUESTS_PER_SECOND", "10")]).await;
    let mut served: VecDeque<Instant> = VecDeque::new();
    rig.proxy.set(move |_, _| {
        served.retain(|at| at.elapsed() < Duration::from_secs(1));
        if served.len() >= 3 {
            return Fault::Throttle;
        }
        served.push_back(Instant::now());
        Fault::None
    });
    let (client, meme) = (&rig.trader.client, rig.deployment.world.token("MEME"));
    let bought = client.act("token_buy", "buy $25 of MEME").await;
    assert_eq!(
        (text(&bought["status"]), moved(&bought, "in")),
        ("completed", rig.node.tokens(meme, rig.trader.wallet).await)
    );
    // The worker may use up the three while a read waits, which is then told to try again.
    let read = async || {
        let mut answer = client.try_call("wallet_balances", json!({ "token": "USDG" })).await.ok();
        Some(answer["result"]["structuredContent"]["result"]["balances"][0]["amount"].take())
            .filter(Value::is_string)
    };
    assert_eq!(eventually("a balance", read).await, "1000");
    assert!(rig.proxy.times_fired("eth_call", &Fault::Throttle) > 0);
}

#[tokio::test]
async fn a_restored_backup_carries_on_and_repeats_nothing_that_ran_after_it() {
    let mut rig = Rig::start(&[]).await;
    let world = rig.deployment.world.clone();
    let (halfway, idle, confirming) = (world.trader().await, world.trader().await, world.customer().await);
    let link = confirming.client.act("token_transfer", format!("send 3 USDG to {}", new_address())).await;
    // So that it is in a block, and stays short of final.
    rig.proxy.set(|_, _| Fault::FinalAfter(u32::MAX.into()));
    assert_eq!(idle.client.act("token_transfer", "send 2 USDG to savings").await["status"], "completed");
    rig.proxy.set(|method, _| if method == SEND { Fault::Drop } else { Fault::FinalAfter(u32::MAX.into()) });
    // With too little gas money for both steps at once, only the approval is signed.
    let price: U256 = parse(&rig.node.rpc("eth_gasPrice", json!([])).await);
    rig.node.rpc("anvil_setBalance", json!([halfway.wallet, price * U256::from(400_000)])).await;
    let two_steps = halfway.start("token_buy", "buy MEME with 7 USDG").await;
    halfway.client.until(&two_steps, "submitted").await;
    rig.kill_worker();
    let queued = rig.trader.start("token_transfer", "send 5 USDG to savings").await;
    let dump = rig.deployment.dump().await;

    rig.node.rpc("anvil_setBalance", json!([halfway.wallet, units("10", 18)])).await;
    rig.proxy.behave();
    rig.deployment.add_worker().await;
    rig.trader.client.until(&queued, "completed").await;
    halfway.client.until(&two_steps, "completed").await;
    confirming.complete(&link).await;
    rig.deployment.processes.drain(..).for_each(|mut process| _ = process.end(Signal::SIGKILL));

    let mut restored = rig.deployment.restored_from(&dump).await;
    let printed = restored.operate(&["admin", "reconcile"]).await;
    assert!(
        printed.contains("Unsigned actions failed: 2") && printed.contains("suspended for 2 of"),
        "{printed}"
    );
    assert!(restored.operate(&["admin", "reconcile"]).await.contains("suspended for 0 of"));
    // A reorg could yet take it back to the queue.
    let halted = sqlx::query_scalar::<_, bool>("select is_halted from actions where state = 'included'");
    assert_eq!(halted.fetch_all(&restored.world.db).await.unwrap(), [true]);
    // Before anything runs, so that nothing below is owed to safe mode.
    restored.operate(&["flags", "set", "SAFE_MODE", "off"]).await;
    let server = restored.add_api().await;
    restored.add_worker().await;
    let client = |customer: &Customer| Client::new(&server, &customer.client.token);

    for (customer, action) in [(&*rig.trader, &queued), (&halfway, &two_steps), (&confirming, &link)] {
        let ended = client(customer).until(action, "failed").await;
        assert!(
            ended["error"] == "restored" && text(&ended["summary"]).ends_with("may have been carried out."),
            "{ended}"
        );
    }
    let again = client(&rig.trader).act("token_transfer", "send 5 USDG to savings").await;
    // The payment that the restore ended did run, so asking again is a repeat.
    assert_eq!(codes(&again["reasons"]), ["not_delegated", "similar_recent_action"]);
    assert_eq!(client(&idle).act("token_transfer", "send 1 USDG to savings").await["status"], "completed");
    assert_eq!([rig.trader.saved().await, idle.saved().await], [units("5", 6), units("3", 6)]);
    assert_eq!(
        (halfway.nonce().await, rig.node.tokens(world.token("USDG"), halfway.wallet).await),
        (U256::from(2), units("993", 6))
    );
}
