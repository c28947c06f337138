//! A new, funded customer with an AI client and a browser.

use alloy::{
    dyn_abi::TypedData,
    primitives::{Address, B256},
    signers::{SignerSync, local::PrivateKeySigner},
};
use countersign_rules::{
    ids::CustomerId,
    scope::{Scope, Scopes},
};
use countersign_store::{accounts::customers, oauth::credentials, secret::Secret};
use serde_json::{Value, json};

use super::{Client, Link, Node, Owner, Sending, World, text};

pub struct Customer {
    pub world: World,
    pub id: CustomerId,
    pub key: PrivateKeySigner,
    pub wallet: Address,
    /// With every scope.
    pub client: Client,
    pub owner: Owner,
}

impl World {
    pub async fn customer(&self) -> Customer {
        let key = PrivateKeySigner::random();
        let wallet = key.address();
        countersign_sandbox::fund_wallet(&self.robinhood().url, "robinhood", wallet).await.unwrap();
        let owner = Owner::sign_in(&self.server, &key).await;
        let id = customers::find(&self.db, countersign_rules::address::Address(wallet), None)
            .await
            .unwrap()
            .unwrap();
        Customer { world: self.clone(), id, client: self.client(id, Scopes::all()).await, key, wallet, owner }
    }

    pub async fn client(&self, customer: CustomerId, scopes: Scopes) -> Client {
        let key = Secret::generate(credentials::Kind::ApiKey.prefix());
        credentials::add_api_key(&self.db, &key, customer, "Test client", scopes).await.unwrap();
        Client::new(&self.server, key.expose())
    }
}

impl Customer {
    pub async fn client_with(&self, scope: Scope) -> Client {
        self.world.client(self.id, Scopes::default().with(scope)).await
    }

    /// Signs the action's next step as the page does. Orders have no hash.
    pub async fn sign(&self, action: &Value) -> B256 {
        let link = self.owner.open(action).await;
        let payload = link.claim().await.ok();
        let node = self.world.node(text(&action["chain"]));
        assert_eq!(payload["chain_id"], node.chain_id);
        if payload["kind"] == "typed_data" {
            link.post("signature", self.order_signature(&link, &payload)).await.ok();
            return B256::ZERO;
        }
        let hash = node.transact(&self.key, Sending::payload(&payload)).await;
        link.report(hash).await.ok();
        hash
    }

    /// The body with which the page would return the signature on released orders.
    pub fn order_signature(&self, link: &Link, released: &Value) -> Value {
        let document: TypedData = serde_json::from_str(text(&released["document"])).unwrap();
        let signature = self.key.sign_hash_sync(&document.eip712_signing_hash().unwrap()).unwrap();
        json!({ "claim_id": link.claim["claim_id"], "signature": signature.to_string() })
    }

    /// Signs every step, and gives the completed action.
    pub async fn complete(&self, action: &Value) -> Value {
        let mut action = action.clone();
        while action["status"] != "completed" {
            self.sign(&action).await;
            action =
                self.client.until_it(&action, "the step's end", |action| action["terminal"] == true).await;
        }
        action
    }

    /// Asks, and signs every step.
    pub async fn carry_out(&self, tool: &str, what: impl Into<Value>) -> Value {
        self.complete(&self.client.act(tool, what).await).await
    }

    /// Gives the wallet that chain's play money too.
    pub async fn on_bnb(&self) -> Node {
        let node = self.world.node("bnb");
        countersign_sandbox::fund_wallet(&node.url, "bnb", self.wallet).await.unwrap();
        node
    }

    /// How many runs and actions this customer has. A job is only ever made with one.
    pub async fn queued(&self) -> i64 {
        let count = "select (select count(*) from runs where customer_id = $1) + (select count(*) from actions where customer_id = $1)";
        sqlx::query_scalar(count).bind(self.id).fetch_one(&self.world.db).await.unwrap()
    }
}
