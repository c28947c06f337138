//! The sandbox's fault proxy, with a record of what it did.

use std::{
    ops::Deref,
    sync::{Arc, Mutex},
};

use countersign_sandbox::fault_proxy::FaultProxy;
pub use countersign_sandbox::fault_proxy::{Fault, GET_LOGS, SEND};
use serde_json::Value;

use super::eventually;

#[derive(Clone)]
pub struct RpcProxy {
    pub url: String,
    proxy: FaultProxy,
    /// Each request that met a fault, sent a transaction or asked for finality.
    log: Arc<Mutex<Vec<(String, Value, Fault)>>>,
}

impl Deref for RpcProxy {
    type Target = FaultProxy;

    fn deref(&self) -> &FaultProxy {
        &self.proxy
    }
}

impl RpcProxy {
    pub async fn before(node: &str) -> Self {
        let log = Arc::new(Mutex::new(Vec::new()));
        let noted = log.clone();
        let note = move |method: &str, params: &Value, fault: &Fault| {
            let is_kept_whole = method == SEND || params[0] == "finalized";
            if is_kept_whole || *fault != Fault::None {
                let params = if is_kept_whole { params.clone() } else { Value::Null };
                noted.lock().unwrap().push((method.to_owned(), params, fault.clone()));
            }
        };
        let proxy = FaultProxy::before(node, note).await.unwrap();
        Self { url: proxy.url.clone(), proxy, log }
    }

    pub fn on(&self, method: &'static str, fault: Fault) {
        self.set(move |asked, _| if asked == method { fault.clone() } else { Fault::None });
    }

    pub fn always(&self, fault: Fault) {
        self.set(move |_, _| fault.clone());
    }

    pub fn behave(&self) {
        self.always(Fault::None);
    }

    pub fn times_fired(&self, method: &str, fault: &Fault) -> usize {
        self.log.lock().unwrap().iter().filter(|(asked, _, met)| asked == method && met == fault).count()
    }

    pub async fn until_fired(&self, times: usize, method: &str, fault: &Fault) {
        eventually("the fault", async || (self.times_fired(method, fault) >= times).then_some(())).await;
    }

    /// Only the watcher's slow rounds ask for the finalized block, each as it begins.
    pub async fn until_slow_rounds(&self, rounds: usize) {
        let asked =
            || self.log.lock().unwrap().iter().filter(|(_, params, _)| params[0] == "finalized").count();
        let before = asked();
        eventually("the watcher's rounds", async || (asked() > before + rounds).then_some(())).await;
    }

    /// The different transactions that it was asked to send, in order.
    pub fn sent(&self) -> Vec<Value> {
        let mut sent = Vec::new();
        for (method, params, _) in self.log.lock().unwrap().iter() {
            if method == SEND && !sent.contains(&params[0]) {
                sent.push(params[0].clone());
            }
        }
        sent
    }
}
