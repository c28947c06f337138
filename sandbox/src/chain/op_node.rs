//! Makes anvil answer as a node of the OP stack does. anvil takes the data fee, but it leaves that out of receipts, and
//! takes it of simulated calls too.

use std::{net::Ipv4Addr, sync::Arc};

use alloy::{
    primitives::{Bytes, U256},
    sol_types::SolValue,
};
use anyhow::Result;
use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, State},
    http::StatusCode,
    routing::post,
    serve::ListenerExt,
};
use countersign_providers::node::surcharge::ORACLE;
use futures::future::try_join_all;
use serde_json::{Value, json};
use tokio::{net::TcpListener, task::JoinSet};

use crate::{
    rpc::{Rpc, loopback_client},
    world::{L1_BLOCK, calldata},
};

/// Fjord's formula, in millionths of a byte: the least size that is charged for, and what the oracle adds for a signature.
const LEAST_SIZE: u64 = 100_000_000;
const SIGNATURE_SIZE: u64 = 68 * 836_500;

struct Anvil {
    url: String,
    http: reqwest::Client,
    rpc: Rpc,
}

/// It serves for as long as `tasks` lives.
pub async fn serve(anvil_url: &str, port: u16, tasks: &mut JoinSet<()>) -> Result<()> {
    let anvil = Anvil { url: anvil_url.to_owned(), http: loopback_client()?, rpc: Rpc::new(anvil_url)? };
    let listener =
        TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?.tap_io(|stream| drop(stream.set_nodelay(true)));
    let router =
        Router::new().route("/", post(relay)).layer(DefaultBodyLimit::disable()).with_state(Arc::new(anvil));
    tasks.spawn(async { drop(axum::serve(listener, router).await) });
    Ok(())
}

async fn relay(
    State(anvil): State<Arc<Anvil>>,
    Json(request): Json<Value>,
) -> Result<Json<Value>, StatusCode> {
    let answer = match request {
        Value::Array(batch) => {
            try_join_all(batch.into_iter().map(|one| anvil.answer(one))).await.map(Value::Array)
        }
        one => anvil.answer(one).await,
    };
    answer.map(Json).map_err(|_| StatusCode::BAD_GATEWAY)
}

/// With no prices in `L1Block`, the fee is nothing.
fn waive_fee(overrides: &mut Value) {
    if overrides.is_null() || overrides.is_object() {
        overrides[L1_BLOCK.to_string()] = json!({ "state": {} });
    }
}

impl Anvil {
    async fn answer(&self, mut request: Value) -> Result<Value> {
        let method = request["method"].as_str().unwrap_or_default().to_owned();
        match (&*method, request.get_mut("params")) {
            ("eth_call" | "eth_estimateGas", Some(Value::Array(params)))
                if params.first().is_some_and(|call| call["from"].is_string()) =>
            {
                params.resize(params.len().max(2), "latest".into());
                params.resize(params.len().max(3), Value::Null);
                waive_fee(&mut params[2]);
            }
            ("eth_simulateV1", Some(params)) => {
                if let Some(first) =
                    params.pointer_mut("/0/blockStateCalls/0").filter(|block| block.is_object())
                {
                    waive_fee(&mut first["stateOverrides"]);
                }
            }
            _ => {}
        }
        let mut response: Value = self.http.post(&self.url).json(&request).send().await?.json().await?;
        if method == "eth_getTransactionReceipt"
            && let Some(receipt) = response.get_mut("result").filter(|receipt| receipt.is_object())
            && let Ok(fee) = self.data_fee(receipt).await
        {
            receipt["l1Fee"] = json!(fee);
        }
        Ok(response)
    }

    /// The oracle prices unsigned bytes, so what it adds for a signature is taken off again.
    async fn data_fee(&self, receipt: &Value) -> Result<U256> {
        let raw: Bytes =
            self.rpc.request("eth_getRawTransactionByHash", json!([receipt["transactionHash"]])).await?;
        let fee_of = async |bytes: Bytes| {
            let call =
                json!({ "to": ORACLE, "data": calldata("getL1Fee(bytes)", &(bytes,).abi_encode_params()) });
            match self.rpc.request::<U256>("eth_call", json!([call, receipt["blockNumber"]])).await {
                // The state of an old block is gone.
                Err(_) => self.rpc.request("eth_call", json!([call, "latest"])).await,
                fee => fee,
            }
        };
        let (least, with_signature) = tokio::try_join!(fee_of(Bytes::new()), fee_of(raw))?;
        Ok(with_signature
            .saturating_sub(least * U256::from(SIGNATURE_SIZE) / U256::from(LEAST_SIZE))
            .max(least))
    }
}
