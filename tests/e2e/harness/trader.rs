//! A customer whose embedded wallet trades unattended, set up as a person would on the account page.

use std::{collections::HashMap, ops::Deref, time::Duration};

use alloy::{
    dyn_abi::TypedData,
    primitives::{Address, I256, U256},
    signers::SignerSync,
};
use countersign_rules::ids::ActionId;
use countersign_store::accounts::address_book;
use serde_json::{Value, json};

use super::{Customer, Reply, World, eventually, new_address, parse, text, units};

const TOKENS: [&str; 2] = ["USDG", "MEME"];

pub struct Trader {
    /// Its `wallet` is the embedded one; its `key` and `owner` are those of the wallet that signs in.
    pub customer: Customer,
    /// Trusted, under the alias "savings".
    pub savings: Address,
    /// Set if `wallet` is the customer's own, and trades under grants.
    pub spender: Option<Address>,
    opening_balances: HashMap<String, U256>,
}

impl Deref for Trader {
    type Target = Customer;

    fn deref(&self) -> &Customer {
        &self.customer
    }
}

impl World {
    pub async fn trader(&self) -> Trader {
        let mut customer = self.customer().await;
        customer.wallet =
            parse(&customer.owner.post("account/wallet", json!({})).await.ok()["embedded_wallet"]);
        countersign_sandbox::fund_wallet(&self.robinhood().url, "robinhood", customer.wallet).await.unwrap();
        customer.change(json!({ "kind": "default_wallet", "wallet": customer.wallet })).await.ok();
        customer.adjust(json!({ "delegated": true, "confirm_every_action": false })).await;
        self.trader_with(customer).await
    }

    pub(super) async fn trader_with(&self, customer: Customer) -> Trader {
        let savings = new_address();
        let (alias, two_days) = ("savings".parse().unwrap(), Some(Duration::from_secs(2 * 86_400)));
        address_book::add(
            &self.db,
            customer.id,
            &alias,
            countersign_rules::address::Address(savings),
            two_days,
        )
        .await
        .unwrap();
        let mut trader = Trader { customer, savings, spender: None, opening_balances: HashMap::new() };
        trader.open_books().await;
        trader
    }
}

impl Customer {
    /// Signs for it if that is asked.
    pub async fn change(&self, change: Value) -> Reply {
        let proposal = self.owner.post("account/change", change).await;
        let Some(message) = proposal.body["message_to_sign"].as_str() else { return proposal };
        let signature = self.key.sign_message_sync(message.as_bytes()).unwrap().to_string();
        self.owner.post("account/confirm", json!({ "message": message, "signature": signature })).await
    }

    pub async fn adjust(&self, adjustment: Value) {
        self.change(json!({ "kind": "preferences", "adjustment": adjustment })).await.ok();
    }

    /// The body with which the page would approve the quote on display.
    pub async fn countersignature(&self, view: &Value) -> Value {
        let document: TypedData = serde_json::from_str(text(&view["quote"]["countersignature"])).unwrap();
        let signature = self.key.sign_hash_sync(&document.eip712_signing_hash().unwrap()).unwrap();
        json!({ "quote_id": view["quote"]["id"], "signature": signature.to_string() })
    }

    pub async fn countersign(&self, action: &Value) -> Reply {
        let link = self.owner.open(action).await;
        link.post("countersign", self.countersignature(&link.view().await.ok()).await).await
    }
}

impl Trader {
    /// Asks, without waiting for the end, and gives the action as soon as it exists.
    pub async fn start(&self, tool: &'static str, sentence: &str) -> Value {
        let action = self.start_with(tool, self.client.on_purpose(tool, &sentence.into())).await;
        self.client.remember(tool, &sentence.into(), &action);
        action
    }

    /// The same, with no `repeat_of`.
    pub async fn start_unawares(&self, tool: &'static str, sentence: &str) -> Value {
        self.start_with(tool, super::client::with_new_id(sentence.into())).await
    }

    async fn start_with(&self, tool: &'static str, arguments: Value) -> Value {
        let (client, id) = (self.client.clone(), text(&arguments["client_request_id"]).to_owned());
        let call = tokio::spawn(async move { client.try_call(tool, arguments).await });
        let find = "select a.id from actions a join runs r on r.id = a.run_id where r.client_request_id = $1";
        let action: ActionId = eventually("the action", async || {
            sqlx::query_scalar(find).bind(&id).fetch_optional(&self.world.db).await.unwrap()
        })
        .await;
        call.abort();
        json!({ "action_id": action })
    }

    pub async fn saved(&self) -> U256 {
        self.world.robinhood().tokens(self.world.token("USDG"), self.savings).await
    }

    /// Of whoever sends for it unattended.
    pub async fn nonce(&self) -> U256 {
        let sender = self.spender.unwrap_or(self.wallet);
        parse(&self.world.robinhood().rpc("eth_getTransactionCount", json!([sender, "latest"])).await)
    }

    /// In millionths of a dollar.
    pub async fn used(&self) -> U256 {
        units(text(&self.client.read("spend_limits", json!({})).await["account"]["used_usd"]), 6)
    }

    /// Again after a test has given the wallet something.
    pub async fn open_books(&mut self) {
        self.opening_balances = self.balances().await;
    }

    async fn balances(&self) -> HashMap<String, U256> {
        let node = self.world.robinhood();
        let float = if self.spender.is_some() { self.float().await } else { U256::ZERO };
        let mut balances = HashMap::from([("ETH".to_owned(), node.coins(self.wallet).await + float)]);
        for symbol in TOKENS {
            balances.insert(symbol.to_owned(), node.tokens(self.world.token(symbol), self.wallet).await);
        }
        balances
    }

    /// By the chain: every transaction of the wallet is a stored attempt, no step has two, and what clients were
    /// told adds up to the change in its balances.
    pub async fn check_books(&self) {
        let (node, db) = (self.world.robinhood(), &self.world.db);
        let attempts =
            "select c.id::text, t.hash from attempts t join steps c on c.id = t.step_id where c.wallet = $1";
        let mut mined = HashMap::new();
        for (step, hash) in sqlx::query_as::<_, (String, String)>(attempts)
            .bind(self.wallet.to_string())
            .fetch_all(db)
            .await
            .unwrap()
        {
            if node.rpc("eth_getTransactionReceipt", json!([hash])).await.is_object() {
                assert_eq!(mined.insert(step, hash), None, "a step was executed twice");
            }
        }
        // A spender's upgrade takes a second nonce.
        let upgrades = usize::from(self.spender.is_some() && !mined.is_empty());
        assert_eq!(
            U256::from(mined.len() + upgrades),
            self.nonce().await,
            "the wallet sent something that was not stored"
        );

        let mut told: HashMap<String, I256> = self
            .opening_balances
            .iter()
            .map(|(symbol, amount)| (symbol.clone(), I256::from_raw(*amount)))
            .collect();
        let actions = sqlx::query_scalar::<_, ActionId>("select id from actions where wallet = $1")
            .bind(self.wallet.to_string());
        for id in actions.fetch_all(db).await.unwrap() {
            let action = self.client.status(&json!({ "action_id": id })).await;
            if action["network_fee"]["basis"] == "actual" {
                *told.get_mut("ETH").unwrap() -=
                    I256::from_raw(units(text(&action["network_fee"]["amount"]), 18));
            }
            for effect in
                action["effects"].as_array().unwrap().iter().filter(|effect| effect["basis"] == "actual")
            {
                let amount: I256 = parse(&effect["raw_amount"]);
                told.entry(text(&effect["symbol"]).to_owned())
                    .and_modify(|sum| *sum += if effect["direction"] == "in" { amount } else { -amount });
            }
        }
        assert_eq!(
            told,
            self.balances()
                .await
                .into_iter()
                .map(|(symbol, amount)| (symbol, I256::from_raw(amount)))
                .collect()
        );
    }
}
