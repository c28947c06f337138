//! Production processes behind a faulty RPC, with one customer who trades unattended.

use countersign_sandbox::RoughNetwork;
use nix::sys::signal::Signal;
use serde_json::json;

use super::{Deployment, Node, PrivateChain, RpcProxy, Trader, World};

pub struct Rig {
    pub deployment: Deployment,
    pub proxy: RpcProxy,
    /// Asked directly, not through the proxy.
    pub node: Node,
    pub trader: Trader,
    _chain: Option<PrivateChain>,
}

impl Rig {
    pub async fn start(settings: &[(&str, &str)]) -> Self {
        Self::on(World::shared(), settings).await
    }

    /// For tests that stop mining, reorganise or move prices.
    pub async fn with_own_chain(settings: &[(&str, &str)]) -> Self {
        let chain = PrivateChain::start().await;
        let rig = Self::on(chain.world.clone(), settings).await;
        Self { _chain: Some(chain), ..rig }
    }

    /// With that world's Postgres and chains.
    pub async fn on(base: World, settings: &[(&str, &str)]) -> Self {
        let (node, proxy) = (base.robinhood(), RpcProxy::before(&base.robinhood().url).await);
        let own = [
            ("ROBINHOOD_RPC_URL", &*proxy.url),
            ("MCP_DELEGATED_TRADING_ENABLED", "true"),
            ("WALLET_ENCRYPTION_KEYS", Deployment::WALLET_KEY),
            // So that a fault meets the sender's requests. The indexer's own tests turn it on.
            ("INDEX_REQUESTS_PER_SECOND", "0"),
        ];
        let mut deployment =
            Deployment::start_on(base, &[&Deployment::FLAGS_ON[..], &own, settings].concat()).await;
        deployment.add_worker().await;
        Self { trader: deployment.world.trader().await, deployment, proxy, node, _chain: None }
    }

    /// As `--network rough`, on a chain of the test's own.
    pub async fn roughen(&self) {
        self.node.rpc("evm_setAutomine", json!([false])).await;
        self.node.rpc("evm_setIntervalMining", json!([1])).await;
        self.proxy.delay(RoughNetwork::LATENCY);
        self.proxy.set(|method, _| RoughNetwork::fault_for(method));
    }

    /// Of the worker that was started last.
    pub fn kill_worker(&mut self) {
        self.deployment.processes.pop().unwrap().end(Signal::SIGKILL);
    }

    /// As if the time after which a job counts as lost had passed.
    pub async fn hurry_the_sweeper(&self) {
        let hurry = "update runs set driven_at = now() - interval '1 minute'";
        sqlx::query(hurry).execute(&self.deployment.world.db).await.unwrap();
    }
}
