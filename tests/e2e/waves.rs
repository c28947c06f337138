//! How often the server waits for a node, and how much it asks.

use std::time::Duration;

use alloy::{
    primitives::{Address, B256, keccak256},
    sol_types::SolValue,
};
use serde_json::{Value, json};

use crate::harness::{gate::*, grants::Kind, tokens::*, *};

/// Longer than the server keeps a price, a fee or a wallet's snapshot.
const FORGETTING: Duration = Duration::from_millis(3_100);
/// The watcher's own rounds, or a busy machine, can add a wave to any one of them.
const TRIES: usize = 8;

/// Each try begins with nothing at hand that a block could change.
async fn within<T>(gate: &Gate, what: &str, round_trips: usize, work: impl AsyncFn() -> T) -> (T, Waves) {
    for _ in 0..TRIES {
        tokio::time::sleep(FORGETTING).await;
        let (outcome, waves) = gate.count(work()).await;
        eprintln!("{what}: {waves}");
        if waves.round_trips() <= round_trips {
            return (outcome, waves);
        }
    }
    panic!("{what} never took as few as {round_trips} round trips");
}

#[tokio::test]
async fn a_transfer_takes_four_round_trips_and_a_buy_or_a_sale_five() {
    let (chain, gate) = (PrivateChain::start().await, Gate::new(Duration::from_millis(150)));
    let (here, there) =
        (gate.before(chain.world.robinhood()).await, gate.before(chain.world.node("bnb")).await);
    let settings = [
        ("ROBINHOOD_RPC_URL", &*here),
        ("BNB_RPC_URL", &*there),
        ("BNB_CHAIN_ID", "31338"),
        ("WORKER_PAUSE_PERCENT", "100"),
    ];
    let rig = Rig::on(chain.world.clone(), &settings).await;
    for (tool, sentence, round_trips) in [
        ("token_transfer", "send 5 USDG to savings", 4),
        ("token_buy", "buy $25 of MEME", 5),
        ("token_sell", "sell 100 MEME", 5),
    ] {
        let act = async || {
            let action = rig.trader.client.act(tool, sentence).await;
            assert_eq!(action["status"], "completed", "{action}");
            assert!(
                action["effects"].as_array().unwrap().iter().all(|effect| effect["usd_value"].is_string())
            );
        };
        eprintln!("{sentence}, the first time: {}", gate.count(act()).await.1);
        within(&gate, sentence, round_trips, act).await;
    }
    rig.trader.check_books().await;

    let permitted = rig.deployment.world.permitted(Kind::Periodic, &[("ETH", "1")]).await;
    let buy = async || drop(permitted.unattended("token_buy", "buy $25 of MEME").await);
    buy().await;
    within(&gate, "a permitted buy", 5 + 2, buy).await;
}

/// A server with no worker, and a customer who has been sent 300 tokens. Three of them have a pool.
struct LargeWallet {
    gate: Gate,
    deployment: Deployment,
    customer: Customer,
    tokens: Vec<Address>,
    _chain: PrivateChain,
}

impl LargeWallet {
    async fn start() -> Self {
        let (chain, gate) = (PrivateChain::start().await, Gate::new(Duration::from_millis(300)));
        let (node, url) = (chain.world.robinhood(), gate.before(chain.world.robinhood()).await);
        let settings = [&Deployment::FLAGS_ON[..], &[("ROBINHOOD_RPC_URL", &*url)]].concat();
        let deployment = Deployment::start_on(chain.world.clone(), &settings).await;
        let (world, mut tokens) = (&deployment.world, Vec::new());
        let customer = world.customer().await;
        // A copy of a token keeps its balances in the mapping at slot 3.
        let (code, slot) =
            (node.code(world.token("MEME")).await, keccak256((customer.wallet, 3).abi_encode()));
        for _ in 0..300 {
            let token = node.place(&code).await;
            node.rpc("anvil_setStorageAt", json!([token, slot, B256::from(units("2", 18))])).await;
            tokens.push(token);
        }
        for (token, (venue, other)) in tokens.iter().zip([(Venue::V2, "USDG"), (V3, "WETH"), (V4, "ETH")]) {
            world.open_pool(venue, *token, other, 30_000).await;
        }
        customer.client.read("wallet_balances", json!({})).await;
        let airdrop = "insert into wallet_tokens (chain, wallet, token, received_at)
                       select 'robinhood', $1, token, now() - at * interval '1 second'
                       from unnest($2::text[]) with ordinality as t(token, at)";
        let names: Vec<String> = tokens.iter().map(Address::to_string).collect();
        sqlx::query(airdrop).bind(customer.wallet.to_string()).bind(names).execute(&world.db).await.unwrap();
        Self { gate, deployment, customer, tokens, _chain: chain }
    }

    async fn page(&self) -> Value {
        self.customer.owner.get("account/portfolio").await.ok()["holdings"][0]["balances"].take()
    }

    async fn check_reads(&self, tool: &str) {
        tokio::time::sleep(FORGETTING).await;
        let (_, at_first) = self.gate.count(self.page()).await;
        eprintln!("the account page, the first time: {at_first}");
        let (balances, on_page) = within(&self.gate, "the account page", 3, async || self.page().await).await;
        let (_, by_tool) =
            within(&self.gate, tool, 3, async || self.customer.client.read(tool, json!({})).await).await;
        assert!([at_first, on_page, by_tool].iter().all(|waves| waves.requests() <= 10));
        self.check_rows(&balances, &self.tokens);
    }

    fn check_rows(&self, balances: &Value, tokens: &[Address]) {
        for token in tokens {
            let held = entry(balances, "token", *token).unwrap();
            let worth = self.tokens[..3].contains(token).then_some("2.00");
            assert_eq!((&held["amount"], &held["usd_value"]), (&json!("2"), &json!(worth)), "{held}");
        }
    }
}

#[tokio::test]
async fn three_hundred_unverified_tokens_are_read_in_three_round_trips_and_gas_burners_hide_none() {
    let wallet = LargeWallet::start().await;
    wallet.check_reads("wallet_balances").await;

    let (node, mut honest) = (wallet.deployment.world.robinhood(), wallet.tokens.clone());
    let burners = [299, 150, 11, 10].map(|at| honest.remove(at));
    for burner in burners {
        node.rpc("anvil_setCode", json!([burner, "0xfe"])).await;
    }
    node.mine(1).await;
    let balances = wallet.page().await;
    wallet.check_rows(&balances, &honest);
    assert!(burners.iter().all(|burner| entry(&balances, "token", *burner).is_none()));
    let (again, _) =
        within(&wallet.gate, "once the burners are known", 3, async || wallet.page().await).await;
    wallet.check_rows(&again, &honest);
}

#[tokio::test]
async fn three_hundred_verified_tokens_are_read_in_three_round_trips() {
    let wallet = LargeWallet::start().await;
    for (at, token) in wallet.tokens.iter().enumerate() {
        wallet.deployment.world.verify(*token, &format!("T{at}")).await;
    }
    wallet.check_reads("get_wallet_snapshot").await;
}
