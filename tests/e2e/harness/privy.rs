//! A stand-in for Privy's API. Every request that it takes, and every reply that it gives, must fit Privy's own
//! OpenAPI file, which has no entry for the key set.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock, Mutex, MutexGuard},
};

use alloy::{
    consensus::{SignableTransaction, TxEip1559, TxEnvelope},
    eips::Encodable2718,
    primitives::{Address, U256, hex},
    signers::{SignerSync, local::PrivateKeySigner},
};
use aws_lc_rs::signature::{ECDSA_P256_SHA256_ASN1, UnparsedPublicKey};
use axum::{
    Json, Router,
    extract::{Path, State},
    http::{HeaderMap, StatusCode},
    routing::{get, post},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;

use super::{Deployment, SigningKey, parse, text};

pub const APP_ID: &str = "app1";
pub const APP_SECRET: &str = "privy-app-secret";

static OPENAPI: LazyLock<Value> = LazyLock::new(|| {
    let file = std::fs::read(std::env::var("PRIVY_OPENAPI").expect("tests/run sets PRIVY_OPENAPI")).unwrap();
    assert_eq!(
        hex::encode(Sha256::digest(&file)),
        "19e93105e1173f9a4f2d5bd32cf1af3ca1a7bd0f488b2f720bf6a316a528c283"
    );
    // Its schema for a custom OAuth account takes any `type`, so no X account could match exactly one.
    serde_json::from_str(&String::from_utf8(file).unwrap().replace(r#""oneOf""#, r#""anyOf""#)).unwrap()
});

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Conduct {
    #[default]
    Honest,
    IsDown,
    Answers(u16),
    SignsAnotherValue,
    SignsWithAnotherKey,
}

#[derive(Default)]
pub struct Books {
    pub conduct: Conduct,
    /// Each user's linked accounts.
    pub users: HashMap<String, Vec<Value>>,
    pub signing_requests: usize,
    wallets: HashMap<String, PrivateKeySigner>,
    misfits: Vec<String>,
}

pub struct Privy {
    url: String,
    pub token_key: SigningKey,
    authorization_key: rcgen::KeyPair,
    books: Mutex<Books>,
}

type Shared = State<Arc<Privy>>;

impl Privy {
    pub async fn start() -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let privy = Arc::new(Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            token_key: SigningKey::es256("privy-1"),
            authorization_key: rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap(),
            books: Mutex::default(),
        });
        let keys = async |State(privy): Shared| Json(json!({ "keys": [privy.token_key.public()] }));
        let router = Router::new()
            .route(&format!("/v1/apps/{APP_ID}/jwks.json"), get(keys))
            .route("/v1/users/{id}", get(user))
            .route("/v1/wallets/{id}/rpc", post(sign));
        tokio::spawn(axum::serve(listener, router.with_state(privy.clone())).into_future());
        privy
    }

    pub async fn deploy(&self) -> Deployment {
        let key = format!("wallet-auth:{}", STANDARD.encode(self.authorization_key.serialize_der()));
        let own = [
            ("PRIVY_APP_ID", APP_ID),
            ("PRIVY_APP_SECRET", APP_SECRET),
            ("PRIVY_API_URL", &self.url),
            ("PRIVY_AUTHORIZATION_KEY", &key),
            ("MCP_DELEGATED_TRADING_ENABLED", "true"),
            ("INDEX_REQUESTS_PER_SECOND", "0"),
        ];
        Deployment::start(&[&Deployment::FLAGS_ON[..], &own].concat()).await
    }

    pub fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap()
    }

    pub fn claims(user: &str) -> Value {
        let now = jsonwebtoken::get_current_timestamp();
        json!({ "iss": "privy.io", "aud": APP_ID, "sub": user, "sid": "s1", "iat": now, "exp": now + 3_600 })
    }

    /// As a linked account.
    pub fn embedded_wallet(&self, key: &PrivateKeySigner, delegated: bool) -> Value {
        let id = hex::encode(key.address());
        self.books().wallets.insert(id.clone(), key.clone());
        json!({
            "type": "wallet", "id": id, "address": key.address().to_string(), "delegated": delegated, "imported": false,
            "wallet_index": 0, "chain_id": "eip155:1", "chain_type": "ethereum", "wallet_client": "privy",
            "wallet_client_type": "privy", "connector_type": "embedded", "recovery_method": "privy-v2", "verified_at": 1,
        })
    }

    pub fn external_wallet(address: Address) -> Value {
        json!({ "type": "wallet", "address": address.to_string(), "chain_type": "ethereum", "wallet_client": "unknown", "verified_at": 1 })
    }

    pub fn assert_all_fitted(&self) {
        assert_eq!(self.books().misfits, [""; 0]);
    }

    fn check(&self, operation: &str, part: &str, body: &Value) {
        let schema = OPENAPI["paths"]
            .pointer(&format!("/{operation}/{part}/content/application~1json/schema"))
            .unwrap();
        let schema = json!({ "allOf": [schema], "components": OPENAPI["components"] });
        let validator = jsonschema::draft4::new(&schema).unwrap();
        self.books()
            .misfits
            .extend(validator.iter_errors(body).map(|error| format!("{operation} {part}: {error}")));
        assert!(!validator.is_valid(&json!({})));
    }
}

fn authenticate(headers: &HeaderMap) -> Result<(), StatusCode> {
    let basic = format!("Basic {}", STANDARD.encode(format!("{APP_ID}:{APP_SECRET}")));
    (headers["authorization"] == basic && headers["privy-app-id"] == APP_ID)
        .then_some(())
        .ok_or(StatusCode::UNAUTHORIZED)
}

async fn user(
    State(privy): Shared,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Result<Json<Value>, StatusCode> {
    authenticate(&headers)?;
    if privy.books().conduct == Conduct::IsDown {
        return Err(StatusCode::SERVICE_UNAVAILABLE);
    }
    let linked = privy.books().users.get(&id).cloned().ok_or(StatusCode::NOT_FOUND)?;
    let user = json!({ "id": id, "linked_accounts": linked, "mfa_methods": [], "created_at": 1, "has_accepted_terms": true, "is_guest": false });
    privy.check("~1v1~1users~1{user_id}/get", "responses/200", &user);
    Ok(Json(user))
}

async fn sign(
    State(privy): Shared,
    Path(id): Path<String>,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Result<Json<Value>, StatusCode> {
    const OPERATION: &str = "~1v1~1wallets~1{wallet_id}~1rpc/post";
    authenticate(&headers)?;
    privy.check(OPERATION, "requestBody", &body);
    let signed_headers = json!({ "privy-app-id": APP_ID, "privy-request-expiry": headers["privy-request-expiry"].to_str().unwrap() });
    let url = format!("{}/v1/wallets/{id}/rpc", privy.url);
    let mut payload =
        json!({ "version": 1, "method": "POST", "url": url, "body": body, "headers": signed_headers });
    payload.sort_all_objects();
    UnparsedPublicKey::new(&ECDSA_P256_SHA256_ASN1, privy.authorization_key.public_key_raw())
        .verify(
            payload.to_string().as_bytes(),
            &STANDARD.decode(&headers["privy-authorization-signature"]).unwrap(),
        )
        .map_err(|_| StatusCode::UNAUTHORIZED)?;

    if body["method"] == "eth_signTypedData_v4" {
        let mut document = body["params"]["typed_data"].clone();
        document["primaryType"] = document["primary_type"].take();
        let digest = serde_json::from_value::<alloy::dyn_abi::TypedData>(document)
            .unwrap()
            .eip712_signing_hash()
            .unwrap();
        let signature = privy.books().wallets[&id].sign_hash_sync(&digest).unwrap().to_string();
        let reply = json!({ "method": "eth_signTypedData_v4", "data": { "signature": signature, "encoding": "hex" } });
        privy.check(OPERATION, "responses/200", &reply);
        return Ok(Json(reply));
    }
    assert_eq!(text(&body["method"]), "eth_signTransaction");
    let fields = &body["params"]["transaction"];
    let number = |name: &str| parse::<U256>(&fields[name]);
    let mut transaction = TxEip1559 {
        chain_id: fields["chain_id"].as_u64().unwrap(),
        nonce: number("nonce").to(),
        gas_limit: number("gas_limit").to(),
        max_fee_per_gas: number("max_fee_per_gas").to(),
        max_priority_fee_per_gas: number("max_priority_fee_per_gas").to(),
        to: parse::<Address>(&fields["to"]).into(),
        value: number("value"),
        input: parse(&fields["data"]),
        access_list: Default::default(),
    };
    let (conduct, mut key) = {
        let mut books = privy.books();
        books.signing_requests += 1;
        (books.conduct, books.wallets[&id].clone())
    };
    match conduct {
        Conduct::Honest => {}
        Conduct::IsDown => return Err(StatusCode::SERVICE_UNAVAILABLE),
        Conduct::Answers(status) => return Err(status.try_into().unwrap()),
        Conduct::SignsAnotherValue => transaction.value += U256::from(1),
        Conduct::SignsWithAnotherKey => key = PrivateKeySigner::random(),
    }
    let signature = key.sign_hash_sync(&transaction.signature_hash()).unwrap();
    let raw = hex::encode_prefixed(TxEnvelope::from(transaction.into_signed(signature)).encoded_2718());
    let reply =
        json!({ "method": "eth_signTransaction", "data": { "signed_transaction": raw, "encoding": "rlp" } });
    privy.check(OPERATION, "responses/200", &reply);
    Ok(Json(reply))
}
