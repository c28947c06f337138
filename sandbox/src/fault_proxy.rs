//! Stands in front of a node and misbehaves to order, in the ways that hosted nodes do.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use alloy::primitives::{Bytes, U64, keccak256};
use anyhow::Result;
use axum::{Json, Router, extract::State, http::StatusCode, routing::post, serve::ListenerExt};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::{RwLock, watch};

use crate::rpc::loopback_client;

pub const SEND: &str = "eth_sendRawTransaction";
pub const GET_LOGS: &str = "eth_getLogs";

/// What happens to one request. A fault that has no bearing on the request's method lets it through.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    None,
    /// The node never hears of it.
    Drop,
    /// The node acts on it, and its answer is lost.
    LoseReply,
    /// This result, in the node's place.
    Answer(Value),
    Refuse(&'static str),
    /// HTTP 429.
    Throttle,
    /// Held until `release`, before the node hears of it or after it has answered.
    HoldBefore,
    HoldAfter,
    /// State is so many blocks behind the headers and receipts.
    StateLags(u64),
    /// Everything is so many blocks behind.
    NodeLags(u64),
    /// Logs are served for at most so many blocks at once.
    LogsCapped(u64),
    /// The finalized block is so many blocks behind the head.
    FinalAfter(u64),
    /// The sequencer's compliance filter rejects the transaction.
    Filtered,
    /// The transaction is accepted, and then dropped.
    Swallowed,
}

type Rule = Box<dyn FnMut(&str, &Value) -> Fault + Send>;
type Observer = Box<dyn Fn(&str, &Value, &Fault) + Send + Sync>;
/// A JSON-RPC response, or the HTTP status that takes its place.
type Outcome = Result<Value, StatusCode>;

struct Shared {
    node: String,
    http: reqwest::Client,
    rule: Mutex<Rule>,
    latency: Mutex<Duration>,
    observer: Observer,
    releases: watch::Sender<()>,
    traffic: RwLock<()>,
}

#[derive(Clone)]
pub struct FaultProxy {
    pub url: String,
    shared: Arc<Shared>,
}

impl FaultProxy {
    /// It behaves until it is given a rule. `observer` is told of each request once its fault has struck.
    pub async fn before(
        node: &str,
        observer: impl Fn(&str, &Value, &Fault) + Send + Sync + 'static,
    ) -> Result<Self> {
        let rule: Rule = Box::new(|_, _| Fault::None);
        let shared = Arc::new(Shared {
            node: node.to_owned(),
            http: loopback_client()?,
            rule: rule.into(),
            latency: Mutex::default(),
            observer: Box::new(observer),
            releases: watch::Sender::default(),
            traffic: RwLock::default(),
        });
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let url = format!("http://{}", listener.local_addr()?);
        let router = Router::new().route("/", post(relay)).with_state(shared.clone());
        tokio::spawn(
            axum::serve(listener.tap_io(|stream| drop(stream.set_nodelay(true))), router).into_future(),
        );
        Ok(Self { url, shared })
    }

    /// The rule is given each request's method and parameters.
    pub fn set(&self, rule: impl FnMut(&str, &Value) -> Fault + Send + 'static) {
        *self.shared.rule.lock().unwrap_or_else(PoisonError::into_inner) = Box::new(rule);
    }

    pub fn delay(&self, latency: Duration) {
        *self.shared.latency.lock().unwrap_or_else(PoisonError::into_inner) = latency;
    }

    pub fn release(&self) {
        self.shared.releases.send_replace(());
    }

    /// No request reaches the node meanwhile.
    pub async fn paused<T>(&self, work: impl Future<Output = T>) -> T {
        let _quiet = self.shared.traffic.write().await;
        work.await
    }
}

async fn relay(
    State(shared): State<Arc<Shared>>,
    Json(request): Json<Value>,
) -> Result<Json<Value>, StatusCode> {
    let (method, params) = (request["method"].as_str().unwrap_or_default(), &request["params"]);
    let latency = *shared.latency.lock().unwrap_or_else(PoisonError::into_inner);
    if !latency.is_zero() {
        tokio::time::sleep(latency).await;
    }
    let fault = shared.rule.lock().unwrap_or_else(PoisonError::into_inner)(method, params);
    let mut releases = shared.releases.subscribe();
    let early = match fault {
        Fault::LoseReply | Fault::HoldAfter => Some(shared.ask(method, params).await),
        _ => None,
    };
    (shared.observer)(method, params, &fault);
    if matches!(fault, Fault::HoldBefore | Fault::HoldAfter) {
        let _ = releases.changed().await;
    }
    let mut response = match (fault, early) {
        (Fault::Drop | Fault::LoseReply, _) => Err(StatusCode::BAD_GATEWAY),
        (_, Some(outcome)) => outcome,
        (fault, None) => shared.answer(fault, method, params).await,
    }?;
    (response["jsonrpc"], response["id"]) = ("2.0".into(), request["id"].clone());
    Ok(Json(response))
}

fn result(value: impl Into<Value>) -> Outcome {
    Ok(json!({ "result": value.into() }))
}

fn error(message: &str) -> Outcome {
    Ok(json!({ "error": { "code": -32000, "message": message } }))
}

fn number(quantity: &Value) -> Option<u64> {
    u64::from_str_radix(quantity.as_str()?.strip_prefix("0x")?, 16).ok()
}

fn quantity(number: u64) -> Value {
    json!(U64::from(number))
}

/// Which parameter names the block, for a method that reads state.
pub fn block_parameter(method: &str) -> Option<usize> {
    match method {
        "eth_call"
        | "eth_estimateGas"
        | "eth_getBalance"
        | "eth_getCode"
        | "eth_getTransactionCount"
        | "eth_simulateV1" => Some(1),
        "eth_getStorageAt" => Some(2),
        _ => None,
    }
}

impl Shared {
    async fn ask(&self, method: &str, params: &Value) -> Outcome {
        let _passing = self.traffic.read().await;
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let answer = async { self.http.post(&self.node).json(&request).send().await?.json().await };
        answer.await.map_err(|_: reqwest::Error| StatusCode::BAD_GATEWAY)
    }

    async fn head_less(&self, blocks: u64) -> Result<u64, StatusCode> {
        let head = number(&self.ask("eth_blockNumber", &json!([])).await?["result"]);
        Ok(head.ok_or(StatusCode::BAD_GATEWAY)?.saturating_sub(blocks))
    }

    async fn answer(&self, fault: Fault, method: &str, params: &Value) -> Outcome {
        let blocks = number(&params[0]["fromBlock"]).zip(number(&params[0]["toBlock"]));
        match (fault, method) {
            (Fault::Throttle, _) => Err(StatusCode::TOO_MANY_REQUESTS),
            (Fault::Answer(value), _) => result(value),
            (Fault::Refuse(message), _) => error(message),
            (Fault::Filtered, SEND) => error("Transaction rejected by chain policy"),
            (Fault::Swallowed, SEND) => {
                let raw: Bytes = serde_json::from_value(params[0].clone()).unwrap_or_default();
                result(keccak256(raw).to_string())
            }
            (Fault::LogsCapped(cap), GET_LOGS)
                if blocks.is_none_or(|(first, last)| last.saturating_sub(first) >= cap) =>
            {
                error(&format!("This plan serves logs for up to {cap} blocks at a time."))
            }
            (Fault::FinalAfter(blocks), "eth_getBlockByNumber") if params[0] == "finalized" => {
                self.ask(method, &json!([quantity(self.head_less(blocks).await?), params[1]])).await
            }
            (Fault::StateLags(blocks) | Fault::NodeLags(blocks), _)
                if let Some(at) = block_parameter(method) =>
            {
                self.answer_up_to(blocks, method, params, at, error("header not found")).await
            }
            (Fault::NodeLags(blocks), "eth_getBlockByNumber") if params[0] != "finalized" => {
                self.answer_up_to(blocks, method, params, 0, result(Value::Null)).await
            }
            (Fault::NodeLags(blocks), "eth_blockNumber") => result(quantity(self.head_less(blocks).await?)),
            (
                Fault::NodeLags(blocks),
                "eth_getTransactionReceipt" | "eth_getTransactionByHash" | GET_LOGS,
            ) => {
                let (head, mut response) = (self.head_less(blocks).await?, self.ask(method, params).await?);
                let is_known =
                    |entry: &Value| number(&entry["blockNumber"]).is_none_or(|block| block <= head);
                match response.get_mut("result") {
                    Some(Value::Array(logs)) => logs.retain(is_known),
                    Some(entry) if !is_known(entry) => *entry = Value::Null,
                    _ => {}
                }
                Ok(response)
            }
            _ => self.ask(method, params).await,
        }
    }

    /// As a node whose head is `lag` blocks behind. The parameter `at` names a block, and `unknown` is said of a later one.
    async fn answer_up_to(
        &self,
        lag: u64,
        method: &str,
        params: &Value,
        at: usize,
        unknown: Outcome,
    ) -> Outcome {
        let (head, mut params) = (self.head_less(lag).await?, params.as_array().cloned().unwrap_or_default());
        params.resize(params.len().max(at + 1), "latest".into());
        match number(&params[at]) {
            Some(block) if block > head => return unknown,
            None if params[at] == "latest" || params[at] == "pending" => params[at] = quantity(head),
            _ => {}
        }
        self.ask(method, &params.into()).await
    }
}
