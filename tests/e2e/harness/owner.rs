//! A person in a browser, as the pages' endpoints see one.

use alloy::{
    primitives::{Address, B256},
    signers::{SignerSync, local::PrivateKeySigner},
};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Reply, Server, http, text};

#[derive(Clone)]
pub struct Owner {
    pub server: Server,
    pub wallet: Address,
    pub cookie: String,
}

/// One tab at a signing link, about to click on the quote that it was opened with.
#[derive(Clone)]
pub struct Link {
    pub owner: Owner,
    pub path: String,
    pub claim: Value,
}

impl Owner {
    pub fn signed_out(server: &Server, wallet: Address) -> Self {
        Self { server: server.clone(), wallet, cookie: String::new() }
    }

    pub async fn sign_in(server: &Server, key: &PrivateKeySigner) -> Self {
        let mut owner = Self::signed_out(server, key.address());
        let message = owner.challenge(1).await;
        owner.present(&message, &key.sign_message_sync(message.as_bytes()).unwrap().to_string()).await.ok();
        owner
    }

    pub async fn challenge(&self, chain_id: u64) -> String {
        let challenge = self
            .post("session/challenge", json!({ "address": self.wallet, "chain_id": chain_id }))
            .await
            .ok();
        text(&challenge["message"]).to_owned()
    }

    pub async fn present(&mut self, message: &str, signature: &str) -> Reply {
        let reply = self.post("session", json!({ "message": message, "signature": signature })).await;
        if reply.status == 200 {
            self.cookie = reply.header("set-cookie").split(';').next().unwrap().to_owned();
        }
        reply
    }

    /// With the cookie and no `Origin`.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        http().request(method, format!("{}/api/{path}", self.server.url)).header("cookie", &self.cookie)
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::POST, path).header("origin", &self.server.origin).json(&body)).await
    }

    /// The account's first channel of that medium, or null.
    pub async fn channel(&self, medium: &str) -> Value {
        let all = self.get("account/channels").await.ok()["channels"].take();
        all.as_array()
            .unwrap()
            .iter()
            .find(|channel| channel["medium"] == medium)
            .cloned()
            .unwrap_or_default()
    }

    pub async fn send_test(&self, channel: &Value) -> Reply {
        self.post("account/channels/test", json!({ "channel": channel["id"] })).await
    }

    /// What the consent page sends for Allow.
    pub fn consent_to(&self, scopes: &[&str]) -> Value {
        json!({ "approve": true, "scopes": scopes, "wallet": self.wallet })
    }

    /// Answers the consent page at that URL, and gives the URL that the browser is sent to.
    pub async fn allow(&self, consent_url: &str, scopes: &[&str]) -> String {
        let path = consent_url.strip_prefix(&format!("{}/", self.server.origin)).expect(consent_url);
        text(
            &self
                .post(path, json!({ "approve": !scopes.is_empty(), "scopes": scopes, "wallet": self.wallet }))
                .await
                .ok()["redirect_url"],
        )
        .to_owned()
    }

    pub async fn open(&self, action: &Value) -> Link {
        assert_eq!(action["status"], "awaiting_wallet", "{action}");
        let path = text(&action["signing_url"])
            .strip_prefix(&format!("{}/", self.server.origin))
            .unwrap()
            .to_owned();
        let quote = self.get(&path).await.ok()["quote"]["id"].take();
        let chain_id = match action["chain"].as_str() {
            Some("bnb") => 31338,
            Some("base") => 31339,
            Some("ethereum") => 31340,
            _ => 31337,
        };
        let claim = json!({ "claim_id": Uuid::new_v4(), "quote_id": quote, "wallet": self.wallet, "chain_id": chain_id });
        Link { owner: self.clone(), path, claim }
    }
}

impl Link {
    pub async fn post(&self, verb: &str, body: Value) -> Reply {
        self.owner.post(&format!("{}/{verb}", self.path), body).await
    }

    pub async fn view(&self) -> Reply {
        self.owner.get(&self.path).await
    }

    pub async fn claim(&self) -> Reply {
        self.post("claim", self.claim.clone()).await
    }

    pub async fn report(&self, hash: B256) -> Reply {
        self.post("report", json!({ "claim_id": self.claim["claim_id"], "hash": hash })).await
    }

    pub async fn decline(&self) -> Reply {
        self.post("decline", json!({ "claim_id": self.claim["claim_id"] })).await
    }

    /// The same page in another tab, or a second click in this one.
    pub fn anew(&self) -> Self {
        self.claiming("claim_id", json!(Uuid::new_v4()))
    }

    pub fn claiming(&self, field: &str, value: Value) -> Self {
        let mut link = self.clone();
        link.claim[field] = value;
        link
    }
}
