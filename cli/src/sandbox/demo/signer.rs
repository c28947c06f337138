//! Does at a signing link what the page and the sandbox wallet do together, through the same endpoints.

use anyhow::{Context, Result, ensure};
use countersign_rules::{address::Address, amount::Amount};
use countersign_sandbox::{SandboxWallet, WalletCall};
use reqwest::{
    RequestBuilder,
    header::{COOKIE, ORIGIN, SET_COOKIE},
};
use serde_json::{Value, json};
use uuid::Uuid;

use super::text;
use crate::sandbox::Running;

pub struct Signer {
    http: reqwest::Client,
    web_url: String,
    wallet: SandboxWallet,
    account: Address,
    chain_id: u64,
}

impl Signer {
    pub fn new(running: &Running) -> Result<Self> {
        Ok(Self {
            http: reqwest::Client::builder().no_proxy().build()?,
            web_url: running.web_url.clone(),
            wallet: running.sandbox.wallet(),
            account: Address(running.sandbox.wallets().first().context("the sandbox has no wallet")?.address),
            chain_id: running.sandbox.chains().first().context("the sandbox has no chain")?.chain_id,
        })
    }

    pub async fn sign(&self, signing_url: &str) -> Result<()> {
        let cookie = self.sign_in().await?;
        let locator = signing_url.rsplit('/').next().unwrap_or_default();
        let at_link = |verb: &str, body: Value| {
            answer(self.post(&format!("sign/{locator}/{verb}"), &body).header(COOKIE, &cookie))
        };

        let (quote_id, claim_id) = (at_link("quote", json!({})).await?["quote"]["id"].take(), Uuid::new_v4());
        let claim = json!({ "claim_id": claim_id, "quote_id": quote_id, "wallet": self.account, "chain_id": self.chain_id });
        let payload = at_link("claim", claim).await?;
        let (to, value): (Address, Amount) =
            (text(&payload["to"]).parse()?, text(&payload["value"]).parse()?);
        let call = WalletCall { to: to.0, value: value.0, data: text(&payload["data"]).parse()? };
        let hash = self.wallet.send_transaction(self.chain_id, self.account.0, call).await?;
        at_link("report", json!({ "claim_id": claim_id, "hash": hash })).await.map(drop)
    }

    /// Gives the session's cookie.
    async fn sign_in(&self) -> Result<String> {
        let challenge = answer(
            self.post("session/challenge", &json!({ "address": self.account, "chain_id": self.chain_id })),
        )
        .await?;
        let message = text(&challenge["message"]);
        let signature = self.wallet.personal_sign(self.account.0, message.as_bytes()).await?;
        let response = self
            .post("session", &json!({ "message": message, "signature": signature }))
            .send()
            .await?
            .error_for_status()?;
        let cookie = response.headers().get(SET_COOKIE).context("signing in gave no cookie")?.to_str()?;
        Ok(cookie.split(';').next().unwrap_or_default().to_owned())
    }

    fn post(&self, path: &str, body: &Value) -> RequestBuilder {
        self.http.post(format!("{}/api/{path}", self.web_url)).header(ORIGIN, &self.web_url).json(body)
    }
}

async fn answer(request: RequestBuilder) -> Result<Value> {
    let response = request.send().await?;
    let is_success = response.status().is_success();
    let body: Value = response.json().await?;
    ensure!(is_success, "{}", text(&body["message"]));
    Ok(body)
}
