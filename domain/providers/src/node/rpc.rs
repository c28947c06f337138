//! JSON-RPC to one chain. An RPC URL often holds a key, so no error or log line may carry it.

use std::{
    collections::VecDeque,
    sync::{
        Mutex, OnceLock, PoisonError,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    time::Duration,
};

use alloy::primitives::{Bytes, U64};
use alloy::{
    rpc::{
        client::RpcClient,
        json_rpc::{Response, ResponsePayload, RpcRecv},
    },
    transports::{RpcError, TransportError, TransportErrorKind},
};
use serde_json::{Value, json};
use tokio::{sync::watch, time::Instant};
use url::Url;

use crate::{node::pace::Pace, services::json_api};

const TIMEOUT: Duration = Duration::from_secs(4);
/// How long a request waits for a rate limit to let it through.
const BUSY_PATIENCE: Duration = Duration::from_secs(12);

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The node understood, and said no.
    #[error("the node answered {code}: {message}")]
    Answered { code: i64, message: String, data: Option<Bytes> },
    /// It has not reached the block that was named, or no longer keeps its state.
    #[error("it lacks the block")]
    LacksBlock,
    #[error("{0}")]
    Unreachable(String),
    #[error("it is over its rate limit")]
    Busy,
    #[error("it serves chain {found}, not {wanted}")]
    WrongChain { found: u64, wanted: u64 },
}

/// The methods that name a block whose state they read.
const STATE_READS: [&str; 7] = [
    "eth_call",
    "eth_estimateGas",
    "eth_getBalance",
    "eth_getCode",
    "eth_getStorageAt",
    "eth_getTransactionCount",
    "eth_simulateV1",
];

/// How the EVMs of geth, reth, Nethermind and Besu say that a call failed, without spaces or capitals.
const EXECUTION_ERRORS: [&str; 14] = [
    "revert",
    "outofgas",
    "opcode",
    "invalidjump",
    "badjump",
    "badinstruction",
    "stackunderflow",
    "stackoverflow",
    "stacklimit",
    "calldepth",
    "writeprotection",
    "returndataoutofbounds",
    "gasrequiredexceeds",
    "evmerror",
];

/// Nodes word their errors differently and add details, so only fragments are matched.
pub(crate) fn says(message: &str, fragments: &[&str]) -> bool {
    let message = message.to_ascii_lowercase().replace([' ', '_'], "");
    fragments.iter().any(|fragment| message.contains(fragment))
}

pub(crate) fn says_no_funds(message: &str) -> bool {
    says(message, &["insufficientfunds", "insufficientsenderbalance", "upfrontcostexceeds", "outoffund"])
}

impl Failure {
    pub fn is_an_answer(&self) -> bool {
        matches!(self, Self::Answered { .. } | Self::LacksBlock)
    }

    /// The call failed, as opposed to the node. Nodes agree on code 3 only for a revert with data.
    pub fn is_execution_error(&self) -> bool {
        let Self::Answered { code, message, .. } = self else { return false };
        *code == 3 || says(message, &EXECUTION_ERRORS) || says_no_funds(message)
    }

    /// The sender lacks the coin that the call sends. A contract's own words do not count.
    pub fn is_lack_of_funds(&self) -> bool {
        matches!(self, Self::Answered { message, .. } if says_no_funds(message) && !says(message, &["revert"]))
    }
}

pub struct Rpc {
    chain_id: u64,
    endpoints: Vec<Endpoint>,
    /// The last one that answered. It is asked first, so that a dead one costs one time-out and not one each time.
    preferred: AtomicUsize,
    in_flight: watch::Sender<usize>,
    last_answer: Mutex<Instant>,
    /// No URL answered when they were last asked.
    is_down: AtomicBool,
}

struct InFlight<'a>(&'a watch::Sender<usize>);

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}

/// How much of an answer is read.
#[derive(Clone, Copy)]
pub enum Length {
    Any,
    /// For questions that a customer can aim at anything. A longer answer counts as the node's refusal.
    Capped,
}

struct Endpoint {
    http: reqwest::Client,
    url: Url,
    client: RpcClient,
    is_right_chain: OnceLock<()>,
    pace: Pace,
}

impl Rpc {
    pub fn new(chain_id: u64, urls: Vec<Url>) -> reqwest::Result<Self> {
        let http = crate::services::http::builder().timeout(TIMEOUT).build()?;
        Ok(Self::of(chain_id, &http, urls))
    }

    /// For sending. Such a URL may serve no other method, and signed bytes name their chain themselves, so it is not
    /// asked for its id.
    pub fn unchecked(&self) -> &Self {
        self.endpoints.iter().for_each(|endpoint| _ = endpoint.is_right_chain.set(()));
        self
    }

    fn of(chain_id: u64, http: &reqwest::Client, urls: Vec<Url>) -> Self {
        let endpoint = |url: Url| Endpoint {
            client: RpcClient::new_http_with_client(http.clone(), url.clone()),
            http: http.clone(),
            url,
            is_right_chain: OnceLock::new(),
            pace: Pace::new(Instant::now()),
        };
        Self {
            chain_id,
            endpoints: urls.into_iter().map(endpoint).collect(),
            preferred: AtomicUsize::new(0),
            in_flight: watch::Sender::default(),
            last_answer: Mutex::new(Instant::now()),
            is_down: AtomicBool::new(false),
        }
    }

    pub async fn request<T: RpcRecv>(&self, method: &'static str, params: Value) -> Result<T, Failure> {
        self.request_up_to(Length::Any, method, params).await
    }

    /// Asks each URL in turn until one answers, and goes round again for as long as one only says to slow down.
    pub async fn request_up_to<T: RpcRecv>(
        &self,
        length: Length,
        method: &'static str,
        params: Value,
    ) -> Result<T, Failure> {
        self.in_flight.send_modify(|count| *count += 1);
        let (_counted, deadline) = (InFlight(&self.in_flight), Instant::now() + BUSY_PATIENCE);
        let in_turn = (0..self.endpoints.len()).cycle().skip(self.preferred.load(Ordering::Relaxed));
        let (mut queue, mut last): (VecDeque<usize>, _) =
            (in_turn.take(self.endpoints.len()).collect(), Failure::Busy);
        while let Some(at) = queue.pop_front() {
            let (endpoint, queued_at) = (&self.endpoints[at], Instant::now());
            let Some(turn) = endpoint.pace.take_turn(queued_at, deadline) else { continue };
            if turn > queued_at {
                tokio::time::sleep_until(turn).await;
            }
            match endpoint.request(self.chain_id, length, method, params.clone()).await {
                outcome @ (Ok(_) | Err(Failure::Answered { .. })) => {
                    endpoint.pace.served();
                    self.preferred.store(at, Ordering::Relaxed);
                    self.note_answer();
                    return outcome;
                }
                // Another URL may have it. This one is in good health, and stays the first to be asked.
                Err(Failure::LacksBlock) => {
                    self.note_answer();
                    last = Failure::LacksBlock;
                    continue;
                }
                Err(Failure::Busy) => {
                    endpoint.pace.refused(queued_at, Instant::now());
                    queue.push_back(at);
                }
                Err(_) if last.is_an_answer() => {}
                Err(failure) => last = failure,
            }
            // The caller may give up before the next one answers, and the following caller must not start here again.
            let _ = self.preferred.compare_exchange(
                at,
                (at + 1) % self.endpoints.len(),
                Ordering::Relaxed,
                Ordering::Relaxed,
            );
        }
        self.is_down
            .store(matches!(last, Failure::Unreachable(_) | Failure::WrongChain { .. }), Ordering::Relaxed);
        Err(last)
    }

    pub fn is_down(&self) -> bool {
        self.is_down.load(Ordering::Relaxed)
    }

    fn note_answer(&self) {
        self.is_down.store(false, Ordering::Relaxed);
        *self.last_answer.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
    }

    /// Each URL by itself.
    pub fn apart(&self) -> Vec<Self> {
        let alone = |endpoint: &Endpoint| Self::of(self.chain_id, &endpoint.http, vec![endpoint.url.clone()]);
        self.endpoints.iter().map(alone).collect()
    }

    /// Above zero while the URL in use is limiting our rate.
    pub fn spacing(&self) -> Duration {
        self.endpoints[self.preferred.load(Ordering::Relaxed)].pace.spacing()
    }

    pub async fn idle(&self) {
        let _ = self.in_flight.subscribe().wait_for(|count| *count == 0).await;
    }

    /// Returns once, counting from now, nothing has been answered for that long and something is asked. A caller that
    /// waits for the database asks nothing, and the node is not to blame.
    pub async fn silent_for(&self, patience: Duration) {
        let mut since = Instant::now();
        loop {
            tokio::time::sleep_until(since + patience).await;
            let last = *self.last_answer.lock().unwrap_or_else(PoisonError::into_inner);
            since = match *self.in_flight.borrow() {
                0 => Instant::now(),
                _ if last <= since => return self.is_down.store(true, Ordering::Relaxed),
                _ => last,
            };
        }
    }
}

impl Endpoint {
    async fn request<T: RpcRecv>(
        &self,
        chain_id: u64,
        length: Length,
        method: &'static str,
        params: Value,
    ) -> Result<T, Failure> {
        // One chain's data must never stand in for another's, whatever the operator pasted.
        let check = || async {
            match self.client.request::<_, U64>("eth_chainId", json!([])).await {
                Ok(found) if found == U64::from(chain_id) => Ok(()),
                Ok(found) => Err(Failure::WrongChain { found: found.to(), wanted: chain_id }),
                Err(error) => Err(match classify(error) {
                    Failure::Busy => Failure::Busy,
                    other => Failure::Unreachable(other.to_string()),
                }),
            }
        };
        // Each caller checks for itself until one succeeds: queueing behind a dead node would add up time-outs.
        if self.is_right_chain.get().is_none() {
            check().await?;
            let _ = self.is_right_chain.set(());
        }
        match length {
            Length::Any => self.client.request(method, params).await.map_err(|error| match error {
                RpcError::ErrorResp(answer)
                    if STATE_READS.contains(&method) && lacks_block(answer.code, &answer.message) =>
                {
                    Failure::LacksBlock
                }
                error => classify(error),
            }),
            Length::Capped => self.request_capped(method, params).await,
        }
    }

    /// alloy's client reads a body whole, however long.
    async fn request_capped<T: RpcRecv>(&self, method: &str, params: Value) -> Result<T, Failure> {
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let response = self.http.post(self.url.clone()).json(&request).send().await;
        let response = response.map_err(|_| Failure::Unreachable("no answer".to_owned()))?;
        if response.status() == reqwest::StatusCode::TOO_MANY_REQUESTS {
            return Err(Failure::Busy);
        }
        match json_api::body::<Response<T>>(response).await.map(|response| response.payload) {
            Ok(ResponsePayload::Success(result)) => Ok(result),
            Ok(ResponsePayload::Failure(error)) => Err(classify(RpcError::ErrorResp(error))),
            Err(json_api::TOO_LONG) => {
                Err(Failure::Answered { code: 0, message: json_api::TOO_LONG.to_owned(), data: None })
            }
            Err(why) => Err(Failure::Unreachable(format!("it {why}"))),
        }
    }
}

/// No two nodes say it alike, but they all name what is missing.
fn lacks_block(code: i64, message: &str) -> bool {
    code != 3
        && says(message, &["header", "block", "state", "trienode", "height", "unfinalized"])
        && !says(message, &["gas", "basefee", "timestamp", "limit", "override", "argument", "json"])
        && !says(message, &EXECUTION_ERRORS)
}

fn classify(error: TransportError) -> Failure {
    // Not by its code: nodes give the same one for a range of logs that is too wide, and waiting would not help that.
    let is_rate_limit = |message: &str| {
        ["rate limit", "too many requests", "per second"]
            .iter()
            .any(|words| message.to_ascii_lowercase().contains(words))
    };
    match error {
        RpcError::ErrorResp(answer)
            if answer.code == 429
                || (is_rate_limit(&answer.message) && !answer.message.contains("revert")) =>
        {
            Failure::Busy
        }
        RpcError::Transport(TransportErrorKind::HttpError(http)) if http.is_rate_limit_err() => Failure::Busy,
        RpcError::ErrorResp(answer) if answer.is_retry_err() && !answer.message.contains("revert") => {
            Failure::Unreachable(format!("busy, code {}", answer.code))
        }
        RpcError::ErrorResp(answer) => Failure::Answered {
            data: answer.as_revert_data(),
            code: answer.code,
            message: answer.message.into_owned(),
        },
        RpcError::Transport(TransportErrorKind::HttpError(http)) => {
            Failure::Unreachable(format!("HTTP {}", http.status))
        }
        RpcError::DeserError { .. } | RpcError::NullResp => {
            Failure::Unreachable("an unreadable answer".to_owned())
        }
        _ => Failure::Unreachable("no answer".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_block_a_failed_call_and_a_failed_node_are_told_apart() {
        let answered =
            |message: &str| Failure::Answered { code: -32000, message: message.into(), data: None };
        for message in [
            "header not found",
            "Unknown block",
            "historical state 9fee31 is not available",
            "block not found: 0x1b4",
            "missing trie node 5e3a (path ) state 0x5e3a is not available",
            "historical state 5e3a is not available",
            "BlockOutOfRangeError: block height is 7 but requested was 8",
            "cannot query unfinalized data",
            "No state available for block 0x5e3a",
        ] {
            assert!(lacks_block(-32000, message) && !answered(message).is_execution_error(), "{message}");
        }
        for message in [
            "execution reverted: wait one block",
            "invalid jump destination",
            "gas required exceeds allowance (50000000)",
            "insufficient funds for transfer",
            "stack underflow (0 <=> 1)",
            "invalid opcode: INVALID",
            "EVM error: StateChangeDuringStaticCall",
        ] {
            assert!(!lacks_block(-32000, message) && answered(message).is_execution_error(), "{message}");
        }
        for message in ["internal error", "exceeds block gas limit", "block timestamps must be in order"] {
            assert!(!lacks_block(-32000, message) && !answered(message).is_execution_error(), "{message}");
        }
        assert!(answered("insufficient funds for gas * price + value").is_lack_of_funds());
        assert!(!answered("execution reverted: insufficient funds").is_lack_of_funds());
    }

    #[tokio::test]
    async fn a_node_that_is_asked_nothing_is_not_silent() {
        let (rpc, patience) = (Rpc::new(1, Vec::new()).unwrap(), Duration::from_millis(5));
        assert!(tokio::time::timeout(patience * 10, rpc.silent_for(patience)).await.is_err());
        rpc.in_flight.send_replace(1);
        rpc.silent_for(patience).await;
    }
}
