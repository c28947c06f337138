//! A wallet that Privy keeps, and whose owner has added this server as a signer. Privy only signs; we send.

use std::{str::FromStr, sync::Arc};

use alloy::{
    consensus::{TxEip1559, TxEnvelope},
    eips::Decodable2718,
    primitives::{Bytes, Signature, U256},
    transports::http::reqwest::Method,
};
use aws_lc_rs::{
    rand::SystemRandom,
    signature::{ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use chrono::{TimeDelta, Utc};
use countersign_providers::{
    nfts::seaport::Document,
    services::privy::{self, Privy},
};
use countersign_rules::refusal::Refusal;
use futures::future::BoxFuture;
use secrecy::zeroize::Zeroizing;
use serde_json::{Value, json};

use super::Signer;

/// After this, Privy refuses a request that somebody has copied.
const REQUEST_LIFETIME: TimeDelta = TimeDelta::minutes(2);

/// The private half of the signer that customers add to their wallets.
#[derive(Clone)]
pub struct AuthorizationKey(Arc<EcdsaKeyPair>);

impl FromStr for AuthorizationKey {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let pkcs8 = STANDARD.decode(text.trim_start_matches("wallet-auth:")).map(Zeroizing::new).ok();
        let key =
            pkcs8.and_then(|pkcs8| EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_ASN1_SIGNING, &pkcs8).ok());
        Ok(Self(Arc::new(key.ok_or("give the P-256 key as Privy shows it, wallet-auth: and then base64")?)))
    }
}

pub struct PrivySigner {
    pub privy: Privy,
    pub key: AuthorizationKey,
    pub wallet_id: String,
}

impl PrivySigner {
    /// With no idempotency key: signing twice is harmless, and Privy would answer a failure again for a day.
    async fn ask(&self, body: Value) -> Result<Value, Refusal> {
        let url = self.privy.url(&["wallets", &self.wallet_id, "rpc"]);
        let expiry = (Utc::now() + REQUEST_LIFETIME).timestamp_millis().to_string();
        let headers = json!({ "privy-app-id": self.privy.app_id, "privy-request-expiry": expiry });
        let payload =
            json!({ "version": 1, "method": "POST", "url": url.as_str(), "body": body, "headers": headers });
        let payload = serde_json_canonicalizer::to_vec(&payload).map_err(Refusal::internal)?;
        let authorization = self.key.0.sign(&SystemRandom::new(), &payload).map_err(Refusal::internal)?;
        let request =
            self.privy.request(Method::POST, url).json(&body).header("privy-request-expiry", expiry);
        privy::answer(request.header("privy-authorization-signature", STANDARD.encode(authorization))).await
    }
}

impl Signer for PrivySigner {
    fn own_key(&self) -> Option<&alloy::signers::local::PrivateKeySigner> {
        None
    }

    fn sign_orders<'a>(&'a self, document: &'a Document) -> BoxFuture<'a, Result<Signature, Refusal>> {
        Box::pin(async {
            let json = &document.json;
            let typed_data = json!({ "domain": json["domain"], "types": json["types"], "message": json["message"], "primary_type": json["primaryType"] });
            let reply = self
                .ask(json!({ "method": "eth_signTypedData_v4", "params": { "typed_data": typed_data } }))
                .await?;
            let signature = reply["data"]["signature"].as_str().and_then(|signature| signature.parse().ok());
            signature.ok_or_else(|| Refusal::internal("Privy's answer holds no signature"))
        })
    }

    /// Only the signature is kept, and it is checked against the transaction that we built.
    fn sign<'a>(&'a self, transaction: &'a TxEip1559) -> BoxFuture<'a, Result<Signature, Refusal>> {
        Box::pin(async {
            let fields = json!({
                "type": 2,
                "chain_id": transaction.chain_id,
                "nonce": U256::from(transaction.nonce),
                "to": transaction.to,
                "value": transaction.value,
                "data": transaction.input,
                "gas_limit": U256::from(transaction.gas_limit),
                "max_fee_per_gas": U256::from(transaction.max_fee_per_gas),
                "max_priority_fee_per_gas": U256::from(transaction.max_priority_fee_per_gas),
            });
            let reply = self
                .ask(json!({ "method": "eth_signTransaction", "params": { "transaction": fields } }))
                .await?;
            let raw = reply["data"]["signed_transaction"].as_str().and_then(|raw| raw.parse::<Bytes>().ok());
            let signed = raw.and_then(|raw| TxEnvelope::decode_2718_exact(&raw).ok());
            Ok(*signed.ok_or_else(|| Refusal::internal("Privy's answer holds no transaction"))?.signature())
        })
    }
}
