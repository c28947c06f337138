//! A customer whose own wallet trades unattended under grants, set up as the account page would.

use alloy::{
    network::TransactionBuilder,
    primitives::{Address, B256, Bytes, U256},
    rpc::types::TransactionRequest,
};
use countersign_providers::delegation::{DELEGATE, code_after_upgrade};
use serde_json::{Value, json};

use super::{Customer, Reply, Sending, Trader, World, eventually, parse, text, units};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Periodic,
    Allowance,
}

pub fn cache() -> std::path::PathBuf {
    dirs::cache_dir().unwrap().join("countersign")
}

impl Sending {
    /// A call that the server made for the wallet.
    pub fn asked(call: &Value) -> Self {
        let request =
            TransactionRequest::default().with_to(parse(&call["to"])).with_value(parse(&call["value"]));
        Self(request.with_input(parse::<Bytes>(&call["data"])).with_gas_limit(400_000))
    }
}

impl World {
    /// With so large a float that nothing refills it.
    pub async fn permitted(&self, kind: Kind, grants: &[(&str, &str)]) -> Trader {
        let mut trader = self.trader_with(self.customer().await).await;
        for (token, amount) in grants {
            trader.spender = Some(trader.grant(kind, token, amount).await);
        }
        self.robinhood().rpc("anvil_setBalance", json!([trader.spender, units("1", 18)])).await;
        trader.review_grants().await;
        trader.open_books().await;
        trader
    }
}

impl Customer {
    pub fn place(&self) -> Value {
        json!({ "wallet": self.wallet, "chain": "robinhood" })
    }

    /// For a day, over 30 days.
    pub async fn offer(&self, kind: Kind, token: &str, amount: &str) -> Reply {
        let (kind, wallet) = (format!("{kind:?}").to_lowercase(), self.wallet);
        let request = json!({
            "wallet": wallet, "chain": "robinhood", "kind": kind, "token": token, "amount": amount, "period_seconds": 86_400, "days": 30,
        });
        self.owner.post("account/grants/offer", request).await
    }

    /// The context with which MetaMask's packages answer that request.
    pub async fn sign_permission(&self, request: Value) -> Bytes {
        let url = self.world.robinhood().url;
        parse(
            &countersign_sandbox::grant_permissions(&cache(), &url, &[(&self.key, request)]).await.unwrap()
                [0]["context"],
        )
    }

    pub async fn hand_in(&self, context: &Bytes) -> Reply {
        self.owner
            .post(
                "account/grants",
                json!({ "wallet": self.wallet, "chain": "robinhood", "context": context }),
            )
            .await
    }

    pub async fn set_code(&self, code: Bytes) {
        let node = self.world.robinhood();
        node.rpc("anvil_setCode", json!([self.wallet, code])).await;
        node.mine(2).await;
    }

    /// Gives the spender, once the grant is live.
    pub async fn grant(&self, kind: Kind, token: &str, amount: &str) -> Address {
        let (offer, node, before) =
            (self.offer(kind, token, amount).await.ok(), self.world.robinhood(), self.live_grants().await);
        match kind {
            Kind::Allowance => drop(node.transact(&self.key, Sending::asked(&offer["approval"])).await),
            Kind::Periodic => {
                self.set_code(code_after_upgrade(DELEGATE)).await;
                let request = serde_json::from_str(text(&offer["permission"])).unwrap();
                self.hand_in(&self.sign_permission(request).await).await.ok();
            }
        }
        if offer["float"].is_object() {
            node.transact(&self.key, Sending::asked(&offer["float"])).await;
        }
        eventually("the grant", async || (self.live_grants().await > before).then_some(())).await;
        parse(&offer["spender"])
    }

    async fn live_grants(&self) -> usize {
        let spender = self.review_grants().await;
        spender["grants"].as_array().into_iter().flatten().filter(|grant| grant["state"] == "live").count()
    }

    /// Gives the wallet's spender on Robinhood Chain as the page shows it, or null.
    pub async fn review_grants(&self) -> Value {
        let mut spenders = self.owner.post("account/grants/review", self.place()).await.ok();
        spenders.get_mut(0).map(Value::take).unwrap_or_default()
    }

    pub async fn grant_of(&self, symbol: &str) -> Value {
        let spender = self.review_grants().await;
        spender["grants"].as_array().unwrap().iter().rfind(|grant| grant["symbol"] == symbol).unwrap().clone()
    }

    /// From the wallet itself. The server is told nothing.
    pub async fn revoke(&self, symbol: &str) -> B256 {
        let revocation = Sending::asked(&self.grant_of(symbol).await["revocation"]);
        self.world.robinhood().transact(&self.key, revocation).await
    }
}

impl Trader {
    pub async fn float(&self) -> U256 {
        self.world.robinhood().coins(self.spender.unwrap()).await
    }

    /// It completes with no link.
    pub async fn unattended(&self, tool: &str, what: impl Into<Value>) -> Value {
        let action = self.client.act(tool, what).await;
        assert!(action["status"] == "completed" && action["signing_url"].is_null(), "{action}");
        action
    }

    /// It goes to a link, with words of why, and nothing is sent for it.
    pub async fn left_to_owner(&self, tool: &str, what: impl Into<Value>, why: &str) -> Value {
        let (before, action) = (self.nonce().await, self.client.act(tool, what).await);
        assert!(
            action["status"] == "awaiting_wallet" && action["reasons"].to_string().contains(why),
            "{action}"
        );
        assert_eq!(self.nonce().await, before);
        action
    }
}
