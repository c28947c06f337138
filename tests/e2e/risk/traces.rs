//! Fund traces, over transfers that the test lays down on the chain.

use std::collections::BTreeMap;

use alloy::{
    primitives::{Address, B256, U256, keccak256},
    sol_types::SolValue,
};
use serde_json::{Value, json};

use crate::harness::{tokens::V3, *};

/// No test passes or fails by being quick.
const AMPLE: [(&str, &str); 2] = [("TRACE_SECONDS_PER_DAY", "3600"), ("TRACE_SECONDS_PER_RUN", "30")];

/// Addresses by name, which send without keys.
struct Cast {
    node: Node,
    token: Address,
    names: BTreeMap<String, Address>,
    first_block: u64,
}

impl Cast {
    async fn new(world: &World, token: Address) -> Self {
        let node = world.robinhood();
        Self {
            first_block: node.head().await,
            node,
            token,
            names: BTreeMap::from([("zero".to_owned(), Address::ZERO)]),
        }
    }

    async fn party(&mut self, name: &str) -> Address {
        if !self.names.contains_key(name) {
            let address = *self.names.entry(name.to_owned()).or_insert_with(new_address);
            self.node.rpc("anvil_setBalance", json!([address, units("100", 18)])).await;
            self.node.rpc("anvil_impersonateAccount", json!([address])).await;
        }
        self.names[name]
    }

    async fn send(&mut self, from: &str, Sending(request): Sending) -> B256 {
        let mut request = json!(request);
        request["from"] = json!(self.party(from).await);
        let hash = parse(&self.node.rpc("eth_sendTransaction", json!([request])).await);
        self.node.fee_of(hash).await;
        hash
    }

    /// Each is `from>to:amount`, of a token with six decimals, and from `zero` a mint. Gives the last one's hash.
    async fn play(&mut self, transfers: &str) -> B256 {
        let mut hash = B256::ZERO;
        for transfer in transfers.split_whitespace() {
            let [from, to, amount] = transfer.split(['>', ':']).collect::<Vec<_>>()[..] else { panic!() };
            let arguments = (self.party(to).await, units(amount, 6)).abi_encode();
            let (by, function) = if from == "zero" {
                (to, "mint(address,uint256)")
            } else {
                (from, "transfer(address,uint256)")
            };
            hash = self.send(by, Sending::call(self.token, function, &arguments)).await;
        }
        hash
    }

    fn name(&self, address: &Value) -> &str {
        self.names
            .iter()
            .find(|(_, known)| **known == parse::<Address>(address))
            .map_or("stranger", |(name, _)| name)
    }

    /// With every page.
    async fn trace(&self, client: &Client, tool: &str, name: &str, more: Value) -> Value {
        let from = if more.get("transaction").is_some() { Value::Null } else { json!(self.first_block) };
        let mut trace = client
            .report(tool, nfts::with(json!({ "address": self.names[name], "from_block": from }), more))
            .await;
        assert!(trace.to_string().len() < 14_000);
        while trace["next_cursor"].is_string() {
            let next = json!({ "run_id": trace["run_id"], "cursor": trace["next_cursor"] });
            let mut page = client.call("get_run_status", next).await["result"].take();
            for list in ["edges", "facts", "nodes"] {
                trace[list].as_array_mut().unwrap().append(page[list].as_array_mut().unwrap());
            }
            trace["next_cursor"] = page["next_cursor"].take();
        }
        trace
    }

    fn edges(&self, trace: &Value) -> String {
        let edge = |edge: &Value| {
            format!("{}>{}:{}", self.name(&edge["from"]), self.name(&edge["to"]), text(&edge["amount"]))
        };
        trace["edges"].as_array().unwrap().iter().map(edge).collect::<Vec<_>>().join(" ")
    }

    fn facts(&self, trace: &Value) -> String {
        let fact = |fact: &Value| {
            format!("{}@{}:{}", text(&fact["kind"]), self.name(&fact["address"]), text(&fact["amount"]))
        };
        trace["facts"].as_array().unwrap().iter().map(fact).collect::<Vec<_>>().join(" ")
    }
}

#[tokio::test]
async fn each_trace_of_a_theft_gives_exactly_its_paths_and_amounts() {
    let rig = Rig::start(&AMPLE).await;
    let (world, client) = (&rig.deployment.world, &rig.trader.client);
    let mut cast = Cast::new(world, world.token("USDG")).await;
    cast.play("zero>victim:1010 zero>thief:50 zero>a:70 victim>shop:10 thief>earlier:50 a>earlier:20").await;
    let theft = cast.play("victim>thief:1000").await;
    // A split, a merge in which a adds 50 of its own, a cycle back to a, and on to an exchange and past it.
    cast.play("thief>a:600 thief>b:400 a>c:650 b>c:300 c>a:100 a>d:100 c>d:750").await;
    let deposit = cast.play("d>exchange:825").await;
    cast.play("exchange>customer:825 b>victim:40 victim>shop:5 b>lure:0 zero>d:9").await;
    rig.deployment
        .operate(&["admin", "label", &cast.names["exchange"].to_string(), "Sandbox Exchange"])
        .await;
    world.list(cast.names["thief"], "blocked", "a drainer").await;

    let stolen =
        cast.trace(client, "aml_trace_victim_funds", "victim", json!({ "transaction": theft })).await;
    let onward = "thief>a:600 thief>b:400 a>c:600 b>c:300 a>d:100 b>victim:40 c>a:100 c>d:750 d>exchange:825";
    assert_eq!(cast.edges(&stolen), format!("victim>thief:1000 {onward}"));
    assert_eq!(cast.facts(&stolen), "service@exchange:825 held@b:60 held@c:50 held@d:25 returned@victim:40");
    assert_eq!(
        (&stolen["edges"][3]["transferred"], &stolen["cut"], codes(&stolen["not_covered"])),
        (&json!("650"), &json!(false), vec!["method"])
    );
    assert!(
        text(&stolen["summary"])
            .contains("$825.00 went to \"Sandbox Exchange\". $135.00 has not moved on from 3 addresses."),
        "{stolen}"
    );

    let near = cast.trace(client, "aml_trace_victim_funds", "victim", json!({ "max_hops": 2 })).await;
    assert_eq!(cast.edges(&near), "victim>shop:10 victim>thief:1000 victim>shop:5 thief>a:600 thief>b:400");
    assert_eq!(cast.facts(&near), "held@shop:15 hop_limit@a:600 hop_limit@b:400");

    let spent = cast.trace(client, "aml_trace_suspect_funds", "thief", json!({})).await;
    assert_eq!(cast.edges(&spent), format!("thief>earlier:50 {onward} victim>shop:5"));
    assert_eq!((&spent["verdict"], &spent["kind"]), (&json!("blocked"), &json!("suspect_funds")));

    let sources = cast
        .trace(
            client,
            "aml_trace_deposit_sources",
            "exchange",
            json!({ "transaction": deposit, "max_hops": 6 }),
        )
        .await;
    assert_eq!(
        cast.edges(&sources),
        "d>exchange:825 a>d:75 c>d:750 thief>a:525 a>c:525 b>c:300 c>a:75 victim>thief:825 thief>b:300 zero>victim:825"
    );
    assert_eq!(cast.facts(&sources), "minted@zero:825");

    let risk = async |name| cast.trace(client, "aml_address_risk", name, json!({})).await;
    assert!(cast.facts(&risk("b").await).starts_with("direct_exposure@thief:400 "));
    let (exposed, clean) = (risk("c").await, risk("customer").await);
    assert!(cast.facts(&exposed).starts_with("indirect_exposure@thief:900 "), "{}", cast.facts(&exposed));
    assert!(
        text(&exposed["summary"]).contains("$900.00 came from 1 blocked address through others."),
        "{exposed}"
    );
    assert_eq!(cast.facts(&clean), "service@exchange:825");
    assert!(text(&clean["summary"]).contains("does not show that it is safe"));

    let (owner, path) = (&rig.trader.owner, format!("account/traces/{}", text(&stolen["run_id"])));
    assert_eq!(owner.get(&format!("{path}/graph.json")).await.ok()["edges"], stolen["edges"]);
    assert_eq!(owner.get("account/traces").await.ok().as_array().unwrap().len(), 7);
}

#[tokio::test]
async fn the_coin_is_followed_where_the_node_traces_and_a_pool_ends_the_way() {
    let rig = Rig::start(&AMPLE).await;
    let (world, client) = (&rig.deployment.world, &rig.trader.client);
    let mut cast = Cast::new(world, world.token("USDG")).await;
    let (thief, mule, decoy) =
        (cast.party("thief").await, cast.party("mule").await, cast.party("decoy").await);
    // Each passes its value on. The second then reverts, which the inner call does not show.
    let forwards = |to: Address, then: &str| format!("0x60006000600060003473{to:x}5af1{then}");
    let (relay, undone) =
        (rig.node.place(&forwards(mule, "00")).await, rig.node.place(&forwards(decoy, "60006000fd")).await);
    cast.names.insert("relay".to_owned(), relay);
    let coins = |to, amount| Sending(Sending::coins(to, units(amount, 18)).0.gas_limit(100_000));
    cast.send("victim", coins(thief, "3")).await;
    cast.send("thief", coins(undone, "1")).await;
    cast.send("thief", coins(relay, "2")).await;

    let token = world.new_token("MEME").await;
    world.open_pool(V3, token, "USDG", 1_000).await;
    let topics = json!([keccak256("Transfer(address,address,uint256)")]);
    let funded = rig
        .node
        .rpc(
            "eth_getLogs",
            json!([{ "address": token, "topics": topics, "fromBlock": U256::from(cast.first_block) }]),
        )
        .await;
    cast.names.insert(
        "pool".to_owned(),
        Address::from_word(parse(&funded.as_array().unwrap().last().unwrap()["topics"][2])),
    );
    cast.play("zero>victim:7 victim>pool:7").await;

    let trace = cast.trace(client, "aml_trace_victim_funds", "victim", json!({})).await;
    assert_eq!(cast.edges(&trace), "victim>thief:3 victim>pool:7 thief>relay:2 relay>mule:2");
    for edge in trace["edges"].as_array().unwrap() {
        let number = U256::from(edge["block"].as_u64().unwrap());
        let mined: U256 =
            parse(&rig.node.rpc("eth_getBlockByNumber", json!([number, false])).await["timestamp"]);
        assert_eq!(edge["time"], json!(countersign_store::nfts::time_of(mined.to())));
    }
    assert_eq!(
        (cast.facts(&trace), &trace["facts"][1]["usd_value"]),
        ("pool@pool:7 held@mule:2 held@thief:1".to_owned(), &json!("6000.00"))
    );
    assert_eq!(cast.edges(&cast.trace(client, "aml_trace_deposit_sources", "decoy", json!({})).await), "");

    let (weth, two) = (world.token("WETH"), units("2", 18));
    cast.names.insert("wrapper".to_owned(), weth);
    cast.send("holder", Sending(Sending::call(weth, "deposit()", &[]).0.value(two))).await;
    cast.send("holder", Sending::call(weth, "transfer(address,uint256)", &(decoy, two).abi_encode())).await;
    let unwrapping = cast.send("decoy", Sending::call(weth, "withdraw(uint256)", &two.abi_encode())).await;
    let unwrapped =
        cast.trace(client, "aml_trace_victim_funds", "decoy", json!({ "transaction": unwrapping })).await;
    assert_eq!(cast.facts(&unwrapped), "service@wrapper:2");
    let sources = cast.trace(client, "aml_trace_deposit_sources", "decoy", json!({})).await;
    assert_eq!(cast.edges(&sources), "holder>decoy:2 wrapper>decoy:2 wrapper>holder:2");

    rig.proxy.on("trace_filter", Fault::Refuse("the method trace_filter does not exist"));
    let blind = cast.trace(client, "aml_trace_victim_funds", "victim", json!({})).await;
    assert_eq!(
        (cast.edges(&blind), codes(&blind["not_covered"])),
        ("victim>pool:7".to_owned(), vec!["native_not_traced", "method"])
    );
}

/// On a chain of its own, whose logs would slow every other test's indexer.
#[tokio::test]
async fn a_hub_with_50_000_transfers_is_cut_within_the_bounds_and_the_days_time_runs_out() {
    let mut rig = Rig::with_own_chain(&AMPLE).await;
    let (world, client) = (&rig.deployment.world.clone(), &rig.trader.client);
    let (mut cast, token) = (Cast::new(world, world.token("USDG")).await, world.token("USDG"));
    let hub = cast.party("hub").await;
    cast.play("zero>victim:1000 victim>hub:1000").await;
    let (code, event) = (rig.node.code(token).await, keccak256("Transfer(address,address,uint256)"));
    // Logs 2,500 transfers of one unit from its caller, each to another address.
    let spray = format!("0x6001600052 6109c4 5b 804360101b01 33 7f{event:x} 60206000a3 60019003 80600857 00");
    rig.node.rpc("anvil_setCode", json!([token, spray.replace(' ', "")])).await;
    for _ in 0..20 {
        let hash = cast.send("hub", Sending(Sending::coins(token, U256::ZERO).0.gas_limit(8_000_000))).await;
        assert_eq!(
            rig.node.rpc("eth_getTransactionReceipt", json!([hash])).await["logs"].as_array().unwrap().len(),
            2_500
        );
    }
    rig.node.rpc("anvil_setCode", json!([token, code])).await;

    for (tool, name, most) in
        [("aml_trace_victim_funds", "victim", 26), ("aml_trace_suspect_funds", "hub", 50)]
    {
        let trace = cast.trace(client, tool, name, json!({})).await;
        assert_eq!(
            (&trace["cut"], trace["edges"].as_array().unwrap().len()),
            (&json!(true), most),
            "{}",
            trace["not_covered"]
        );
        assert!(
            codes(&trace["not_covered"]).contains(&"too_many_transfers")
                && text(&trace["summary"]).contains("cut short")
        );
    }

    let used = client.read("meta_usage_status", json!({})).await["tracing"].take();
    let [spent, left] = ["seconds_used", "seconds_remaining"].map(|field| units(text(&used[field]), 3));
    assert!(spent > U256::ZERO && spent + left == units("3600", 3), "{used}");
    sqlx::query("update traces set created_at = now() - interval '1 day'").execute(&world.db).await.unwrap();
    rig.kill_worker();
    rig.deployment.set("TRACE_SECONDS_PER_DAY", "2");
    rig.deployment.set("TRACE_SECONDS_PER_RUN", "1");
    rig.deployment.add_worker().await;
    rig.proxy.on("eth_getLogs", Fault::HoldBefore);
    let client = &rig.trader.client;
    let stalled = async |_| {
        client
            .until_run_ends(
                client
                    .call("aml_address_risk", json!({ "address": hub, "from_block": cast.first_block }))
                    .await,
            )
            .await
    };
    let mut runs = Vec::new();
    while runs.iter().all(|run: &Value| run["error"] != "rate_limited") {
        assert!(runs.len() < 40, "the allowance never ran out");
        runs.extend(futures::future::join_all((0..4).map(stalled)).await);
    }
    assert!(
        runs.iter().all(|run| run["error"] == "rate_limited"
            || codes(&run["result"]["not_covered"]).contains(&"not_read"))
    );
    let used = client.read("meta_usage_status", json!({})).await["tracing"]["seconds_used"].take();
    assert!((U256::ONE..=units("2", 3)).contains(&units(text(&used), 3)), "{used}");
}

#[tokio::test]
async fn a_slow_trace_is_not_failed_by_the_jobs_that_find_it_running() {
    let mut rig = Rig::start(&AMPLE).await;
    rig.kill_worker();
    let (db, asked) = (
        rig.deployment.world.db.clone(),
        json!({ "address": new_address(), "from_block": rig.node.head().await }),
    );
    let run = rig.trader.client.call("aml_address_risk", asked).await;
    let hold = "insert into traces (run_id, customer_id, millis, held_until)
                select id, customer_id, 1000, now() + interval '1 hour' from runs where tool = 'aml_address_risk'";
    assert_eq!(sqlx::query(hold).execute(&db).await.unwrap().rows_affected(), 1);
    rig.deployment.add_worker().await;
    // More times than a run may fail.
    let has_come_often = async || {
        rig.hurry_the_sweeper().await;
        let jobs = sqlx::query_scalar::<_, i64>("select count(*) from apalis.jobs where status = 'Done'");
        let has_ended =
            sqlx::query("select from runs where tool = 'aml_address_risk' and status <> 'queued'");
        assert!(has_ended.fetch_optional(&db).await.unwrap().is_none());
        (jobs.fetch_one(&db).await.unwrap() > 8).then_some(())
    };
    eventually("the sweeper's jobs", has_come_often).await;
    sqlx::query("update traces set held_until = null").execute(&db).await.unwrap();
    assert_eq!(rig.trader.client.until_run_ends(run).await["status"], "completed");
}
