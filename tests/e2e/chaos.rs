//! Many wallets trade while processes, Postgres, the RPC and the chain all fail, and the chain is the judge.
//!
//! `CHAOS_ACTIONS` and `CHAOS_SEED` change the run. The seed fixes the actions and the order of the faults, but not
//! how they interleave.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use alloy::{
    primitives::{Address, B256, Bytes, U256},
    sol_types::SolValue,
};
use countersign_sandbox::RoughNetwork;
use futures::{StreamExt, future::join_all, stream};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::SliceRandom};
use serde_json::{Value, json};

use crate::harness::{grants::Kind, *};

const WALLETS: usize = 20;
const DOLLARS_PER_COIN: u64 = 3_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Mishap {
    WorkerKilled,
    ApiKilled,
    PostgresCrashed,
    Reorg,
    /// It removes a sale's approval as soon as that is seen mined, with its swap if that is mined too.
    ReorgBetweenSteps,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Network {
    Smooth,
    /// The faults come on top of those of `--network rough`.
    Rough,
}

/// A swap can revert when a reorg has put it ahead of, or behind, other trades.
const ALLOWED_ENDINGS: [&str; 3] = ["completed ", "awaiting_wallet over_daily_limit", "failed reverted"];

/// Each moves about a dollar, and an amount that no other does, so the chain shows how often it was executed.
struct Order {
    trader: usize,
    tool: &'static str,
    sentence: String,
    amount: U256,
}

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn order(number: usize, random: &mut StdRng) -> Order {
    let (usdg, coin) = (format!("1.{number:06}"), format!("0.000333{number:06}"));
    let (tool, sentence, amount) = match random.random_range(0..10) {
        0..4 => ("token_transfer", format!("send {usdg} USDG to savings"), units(&usdg, 6)),
        4..7 => ("token_transfer", format!("send {coin} ETH to savings"), units(&coin, 18)),
        7..9 => ("token_buy", format!("buy {coin} ETH of MEME"), units(&coin, 18)),
        _ => ("token_sell", format!("sell {usdg} USDG for ETH"), units(&usdg, 6)),
    };
    Order { trader: number % WALLETS, tool, sentence, amount }
}

/// Keeps calling under one id, as a client does when it gets no answer.
async fn insist(apis: &Mutex<[Server; 2]>, api: usize, token: &str, tool: &str, arguments: &Value) -> Value {
    let message = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": tool, "arguments": arguments } });
    let call = async || {
        let request = Client::new(&apis.lock().unwrap()[api], token).post().json(&message);
        let answer: Value = request.send().await.ok()?.json().await.ok()?;
        assert!(!answer.to_string().contains("idempotency_conflict"));
        Some(answer["result"]["structuredContent"].clone()).filter(Value::is_object)
    };
    eventually("an answer", call).await
}

async fn strike(mishap: Mishap, rig: &mut Rig, apis: &Mutex<[Server; 2]>, random: &mut StdRng) {
    // The processes are two workers and two APIs, at places 1, 2, 0 and 3.
    let which = random.random_range(0..2);
    match mishap {
        Mishap::WorkerKilled => {
            rig.deployment.processes[1 + which].end(Signal::SIGKILL);
            rig.deployment.add_worker().await;
            drop(rig.deployment.processes.swap_remove(1 + which));
        }
        Mishap::ApiKilled => {
            rig.deployment.processes[3 * which].end(Signal::SIGKILL);
            let api = rig.deployment.add_api().await;
            apis.lock().unwrap()[which] = api;
            drop(rig.deployment.processes.swap_remove(3 * which));
        }
        // When one backend is killed, Postgres ends them all and restarts through crash recovery.
        Mishap::PostgresCrashed => {
            let db = &rig.deployment.world.db;
            let mut connection = db.acquire().await.unwrap().detach();
            let backend: i32 =
                sqlx::query_scalar("select pg_backend_pid()").fetch_one(&mut connection).await.unwrap();
            let count_canaries = "select count(*) from canary";
            // An unlogged table is emptied by crash recovery and by nothing else, which shows that it took place.
            sqlx::raw_sql("create unlogged table if not exists canary (); insert into canary default values")
                .execute(&mut connection)
                .await
                .unwrap();
            kill(Pid::from_raw(backend), Signal::SIGKILL).unwrap();
            eventually("recovery", async || {
                sqlx::query_scalar::<_, i64>(count_canaries)
                    .fetch_one(db)
                    .await
                    .ok()
                    .filter(|count| *count == 0)
            })
            .await;
        }
        Mishap::Reorg | Mishap::ReorgBetweenSteps => {
            let (node, depth) = (&rig.node, random.random_range(1..=4u64));
            // A transfer of its own, so that there are fresh blocks worth removing however far the others have got.
            let bystander = &rig.trader;
            let amount = format!("0.{:06}", random.random_range(100_000..999_999));
            let arguments =
                |command: String| json!({ "command": command, "client_request_id": uuid::Uuid::new_v4() });
            let reorganise = async |block: u64| {
                // anvil may have blocks queued for transactions that a gap in the nonces had held back.
                let mined_by_itself = node.rpc("anvil_getAutomine", json!([])).await;
                node.rpc("evm_setAutomine", json!([false])).await;
                let is_still = async || {
                    let before = node.head().await;
                    node.rpc("evm_mine", json!([])).await;
                    Some(node.head().await).filter(|head| *head == before + 1)
                };
                let head: u64 = eventually("the miner to stop", is_still).await;
                // No deeper than finality, which is 16 blocks.
                node.rpc("anvil_reorg", json!([(head + 1 - block).clamp(depth, 10), []])).await;
                node.rpc("evm_setAutomine", json!([mined_by_itself])).await
            };
            if mishap == Mishap::Reorg {
                let arguments = arguments(format!("send {amount} USDG to savings"));
                let mined = async || {
                    insist(apis, 0, &bystander.client.token, "token_transfer", &arguments).await["transactions"]
                        [0]["block_number"]
                        .as_u64()
                };
                rig.proxy.paused(reorganise(eventually("a completed step", mined).await)).await;
                return;
            }
            let (db, arguments) =
                (&rig.deployment.world.db, arguments(format!("sell {amount} USDG for ETH")));
            let approved = "select c.block_number from steps c join actions a on a.id = c.action_id join runs r on r.id = a.run_id
                            where r.client_request_id = $1 and c.ordinal = 0 and c.block_number is not null";
            let undo_approval = async {
                // Not `eventually`, whose pauses are longer than the planning of a step.
                let block: i64 = loop {
                    let asking = sqlx::query_scalar(approved).bind(text(&arguments["client_request_id"]));
                    if let Ok(Some(block)) = asking.fetch_optional(db).await {
                        break block;
                    }
                    tokio::time::sleep(Duration::from_millis(5)).await;
                };
                rig.proxy.paused(reorganise(block.unsigned_abs())).await
            };
            let sell = async || {
                let sale = insist(apis, 0, &bystander.client.token, "token_sell", &arguments).await;
                Some(sale).filter(|sale| sale["terminal"] == true)
            };
            let (sale, _) =
                tokio::join!(eventually("the sale", sell), tokio::time::timeout(PATIENCE, undo_approval));
            assert!(ALLOWED_ENDINGS.contains(&&*ending(&sale)), "{sale}");
        }
    }
}

fn ending(action: &Value) -> String {
    let cause = action["error"].as_str().or(action["reasons"][0]["code"].as_str());
    format!("{} {}", text(&action["status"]), cause.unwrap_or_default())
}

/// What a spender's batch has its wallet pay of the coin. Its first call is the pull.
fn coins_pulled(batch: &Bytes) -> U256 {
    let Some(arguments) = batch.get(4..) else { return U256::ZERO };
    let (_, calls) = <(B256, Bytes)>::abi_decode_params(arguments).unwrap();
    let (_, _, pull) = Vec::<(Address, U256, Bytes)>::abi_decode(&calls).unwrap().remove(0);
    let (_, _, executions) = <(Vec<Bytes>, Vec<B256>, Vec<Bytes>)>::abi_decode_params(&pull[4..]).unwrap();
    U256::from_be_slice(&executions[0][20..52])
}

/// By wallet: how often each amount left it, and what that and its fees came to, in millionths of a dollar.
async fn read_chain(
    world: &World,
    traders: &[Trader],
    first_block: u64,
) -> HashMap<Address, (HashMap<U256, usize>, U256)> {
    let (node, usdg) = (world.robinhood(), world.token("USDG"));
    let dollars = |wei: U256| wei * U256::from(DOLLARS_PER_COIN) / units("1", 12);
    let mut wallets: HashMap<Address, (HashMap<U256, usize>, U256)> = HashMap::new();
    for number in first_block..=node.head().await {
        for transaction in
            node.rpc("eth_getBlockByNumber", json!([format!("{number:#x}"), true])).await["transactions"]
                .as_array()
                .unwrap()
        {
            let sender: Address = parse(&transaction["from"]);
            let (from, value) = match traders.iter().find(|trader| trader.spender == Some(sender)) {
                Some(permitted) => (permitted.wallet, coins_pulled(&parse(&transaction["input"]))),
                None => (sender, parse(&transaction["value"])),
            };
            let receipt = node.rpc("eth_getTransactionReceipt", json!([transaction["hash"]])).await;
            let (outflows, spent) = wallets.entry(from).or_default();
            *spent +=
                dollars(parse::<U256>(&receipt["gasUsed"]) * parse::<U256>(&receipt["effectiveGasPrice"]));
            let is_payment = |log: &&Value| {
                parse::<Address>(&log["address"]) == usdg
                    && text(&log["topics"][0]).starts_with("0xddf252ad")
                    && log["topics"][1] == json!(from.into_word())
            };
            let tokens = receipt["logs"]
                .as_array()
                .unwrap()
                .iter()
                .filter(is_payment)
                .map(|log| parse::<U256>(&log["data"]))
                .map(|amount| (amount, amount));
            let coins = (receipt["status"] == "0x1" && !value.is_zero()).then(|| (value, dollars(value)));
            for (amount, worth) in tokens.chain(coins) {
                *outflows.entry(amount).or_default() += 1;
                *spent += worth;
            }
        }
    }
    wallets
}

#[tokio::test(flavor = "multi_thread")]
async fn on_the_smooth_network_nothing_is_paid_twice_lost_or_overspent() {
    trade_under_every_fault(Network::Smooth).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn on_the_rough_network_nothing_is_paid_twice_lost_or_overspent() {
    trade_under_every_fault(Network::Rough).await;
}

async fn trade_under_every_fault(network: Network) {
    let is_rough = network == Network::Rough;
    let (count, seed) = (setting("CHAOS_ACTIONS", 200), setting("CHAOS_SEED", 4663) as u64);
    // A Postgres of its own, to crash.
    let sandbox = PrivateSandbox::launch(
        copy_of_chains().await,
        &["--port", "0"],
        &[("INDEX_REQUESTS_PER_SECOND", "0")],
    )
    .await;
    let settings = [("RATE_LIMIT_WRITES_PER_MINUTE", "100000"), ("RATE_LIMIT_READS_PER_MINUTE", "100000")];
    let mut rig = Rig::on(sandbox.world.clone(), &settings).await;
    rig.deployment.add_worker().await;
    let apis = Mutex::new([rig.deployment.world.server.clone(), rig.deployment.add_api().await]);
    let trader = async |number: usize| match number % 5 {
        4 => rig.deployment.world.permitted(Kind::Periodic, &[("USDG", "1000"), ("ETH", "1")]).await,
        _ => rig.deployment.world.trader().await,
    };
    let mut traders = join_all((0..WALLETS).map(trader)).await;
    // The first wallet's limit covers about half of what it will ask for.
    let limit_of =
        |trader: usize| if trader == 0 { count / WALLETS / 2 + 3 } else { count / WALLETS * 5 + 500 };
    for (number, trader) in traders.iter().enumerate() {
        trader.adjust(json!({ "daily_limit_usd": limit_of(number).to_string() })).await;
    }
    // Puts the funding out of a reorg's reach.
    rig.node.finalise().await;
    let first_block = rig.node.head().await;

    // anvil leaves a hole in its chain if it mines during a reorg, so idle blocks come through the proxy, which pauses.
    rig.node.rpc("evm_setIntervalMining", json!([0])).await;
    rig.node.rpc("evm_setAutomine", json!([!is_rough])).await;
    let idle_block = http()
        .post(&rig.proxy.url)
        .json(&json!({ "jsonrpc": "2.0", "id": 1, "method": "evm_mine", "params": [] }));
    tokio::spawn(async move {
        while idle_block.try_clone().unwrap().send().await.is_ok() {
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    });

    let mut random = StdRng::seed_from_u64(seed);
    let orders: Vec<Order> = (0..count).map(|number| order(number, &mut random)).collect();
    let mut rpc_random = StdRng::seed_from_u64(seed + 1);
    rig.proxy.set(move |method, _| match (method, rpc_random.random_range(0..100)) {
        (SEND, 0..15) | (_, 0) => Fault::LoseReply,
        (SEND, 15..25) => Fault::Drop,
        (SEND, 25..28) => Fault::Swallowed,
        // Behind the one URL stand nodes that have got to different blocks.
        (_, 30..40) => Fault::StateLags(1),
        (_, 40..45) => Fault::NodeLags(2),
        _ if is_rough => RoughNetwork::fault_for(method),
        _ => Fault::None,
    });
    if is_rough {
        rig.proxy.delay(RoughNetwork::LATENCY);
    }

    let (began, asked) = (Instant::now(), AtomicUsize::new(0));
    let place = async |(number, order): (usize, &Order)| {
        asked.fetch_add(1, Relaxed);
        let (token, arguments) = (
            &traders[order.trader].client.token,
            json!({ "command": order.sentence, "client_request_id": number.to_string() }),
        );
        let (one, other) = tokio::join!(
            insist(&apis, 0, token, order.tool, &arguments),
            insist(&apis, 1, token, order.tool, &arguments)
        );
        assert_eq!(one["action_id"], other["action_id"]);
        let (mut action, poll) = (one, json!({ "action_id": other["action_id"], "wait_ms": 5_000 }));
        while action["terminal"] == false {
            action = insist(&apis, number % 2, token, "get_action_status", &poll).await;
        }
        (number, action)
    };
    let placing =
        stream::iter(orders.iter().enumerate()).map(place).buffer_unordered(30).collect::<BTreeMap<_, _>>();
    let striking = async {
        let mut mishaps = [
            Mishap::WorkerKilled,
            Mishap::ApiKilled,
            Mishap::PostgresCrashed,
            Mishap::Reorg,
            Mishap::ReorgBetweenSteps,
        ]
        .repeat((count / 500).max(2));
        mishaps.shuffle(&mut random);
        for (at, mishap) in mishaps.iter().enumerate() {
            while asked.load(Relaxed) < 30 + (count - 60) * at / mishaps.len() {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            strike(*mishap, &mut rig, &apis, &mut random).await;
        }
        mishaps
    };
    let (actions, mishaps) = tokio::join!(placing, striking);
    let elapsed = began.elapsed();
    let lost_replies = rig.proxy.times_fired(SEND, &Fault::LoseReply);
    assert!(lost_replies > 0 && rig.proxy.times_fired(SEND, &Fault::Drop) > 0);

    let lagged: usize = ["eth_call", "eth_simulateV1", "eth_estimateGas", "eth_getTransactionCount"]
        .iter()
        .flat_map(|method| {
            [Fault::StateLags(1), Fault::NodeLags(2)].map(|lag| rig.proxy.times_fired(method, &lag))
        })
        .sum();

    if is_rough {
        // Nothing has become final yet, and the books are not closed until it does.
        rig.proxy.set(|_, _| Fault::None);
        rig.proxy.delay(Duration::ZERO);
    }
    let api = apis.lock().unwrap()[0].clone();
    for trader in &mut traders {
        trader.customer.client = Client::new(&api, &trader.client.token);
    }
    let mut endings: BTreeMap<String, usize> = BTreeMap::new();
    let (mut statuses, mut strays) = (Vec::new(), Vec::new());
    for (order, action) in orders.iter().zip(actions.values()) {
        let is_settled = |action: &Value| {
            action["finalized"] == true
                || (action["terminal"] == true && action["transactions"] == json!([]))
                || ["awaiting_wallet", "failed", "expired"].contains(&text(&action["status"]))
        };
        let last = traders[order.trader].client.until_it(action, "its end", is_settled).await;
        *endings.entry(ending(&last)).or_default() += 1;
        strays.extend((!ALLOWED_ENDINGS.contains(&&*ending(&last))).then(|| last.clone()));
        statuses.push(last["status"].clone());
    }
    let reopened: i64 = sqlx::query_scalar("select count(*) from audit_events where event = 'reorged'")
        .fetch_one(&rig.deployment.world.db)
        .await
        .unwrap();
    let fired = mishaps.iter().fold(BTreeMap::new(), |mut fired, mishap| {
        *fired.entry(mishap).or_insert(0) += 1;
        fired
    });
    println!("{network:?}: {count} actions in {elapsed:.0?}, seed {seed}: {endings:?}");
    println!(
        "{fired:?}; {lost_replies} replies to a broadcast lost; {reopened} mined steps reopened by a reorg"
    );

    println!("{lagged} reads of state met a node that lagged");

    assert!(strays.is_empty(), "{} ended as they should not, such as {}", strays.len(), strays[0]);
    assert!(lagged > 0, "no node lagged");
    assert!(reopened > 0, "no reorg removed a mined step");
    let chain = read_chain(&rig.deployment.world, &traders, first_block).await;
    let times_executed = |order: &Order| {
        chain
            .get(&traders[order.trader].wallet)
            .and_then(|(outflows, _)| outflows.get(&order.amount))
            .map_or(0, |times| *times)
    };
    let repeated: Vec<&str> =
        orders.iter().filter(|order| times_executed(order) > 1).map(|order| &*order.sentence).collect();
    assert!(repeated.is_empty(), "{} were executed twice, such as {:?}", repeated.len(), repeated[0]);
    for (order, status) in orders.iter().zip(&statuses) {
        assert_eq!(
            times_executed(order),
            usize::from(status == "completed"),
            "{} is {status}",
            order.sentence
        );
    }
    for (number, trader) in traders.iter().enumerate() {
        assert!(
            chain[&trader.wallet].1 <= units(&limit_of(number).to_string(), 6),
            "wallet {number} passed its limit"
        );
        trader.check_books().await;
    }
    assert!(endings.contains_key("awaiting_wallet over_daily_limit"), "no limit was reached");
    assert!(statuses.iter().filter(|status| *status == "completed").count() * 10 >= count * 9);
}
