//! Reads a chain as it will be once a sender's transactions in flight are mined.
//!
//! A plan that comes behind others has to see what they do: the allowance that they use up, the balance that they
//! spend and the price that they move. So its reads become simulations that run those transactions first.

use std::sync::Arc;

use countersign_rules::{address::Address, amount::Amount, asset::ChainKey, plan::Call};
use futures::{
    FutureExt,
    future::{BoxFuture, Shared, ready},
};
use serde_json::Value;
use tokio::sync::oneshot;

use super::simulation::request;
use crate::Chain;

tokio::task_local! {
    static CURRENT: Option<(ChainKey, Ahead)>;
}

/// The calls that a sender makes first. They need not be known until something is read, so plans that read nothing
/// can all be made at once.
#[derive(Clone)]
pub struct Ahead {
    sender: Address,
    calls: Shared<BoxFuture<'static, Arc<[Call]>>>,
}

impl Ahead {
    pub fn nothing(sender: Address) -> Self {
        Self { sender, calls: ready(Arc::default()).boxed().shared() }
    }

    /// These, and then whatever is sent through the channel. If that is dropped, these alone.
    pub fn and_then(&self) -> (oneshot::Sender<Vec<Call>>, Self) {
        let ((tell, told), first) = (oneshot::channel::<Vec<Call>>(), self.calls.clone());
        let calls = async move {
            let (first, then) = (first.await, told.await.unwrap_or_default());
            first.iter().cloned().chain(then).collect()
        };
        (tell, Self { sender: self.sender, calls: calls.boxed().shared() })
    }

    pub async fn calls(&self) -> Arc<[Call]> {
        self.calls.clone().await
    }
}

/// For what is kept for others, and so must be of the chain as it is.
pub fn as_mined<F: Future>(work: F) -> impl Future<Output = F::Output> {
    CURRENT.scope(None, work)
}

impl Chain {
    pub fn on_top_of<F: Future>(&self, ahead: Ahead, work: F) -> impl Future<Output = F::Output> + use<F> {
        CURRENT.scope(Some((self.key().clone(), ahead)), work)
    }

    /// Also on top of these calls, which the same action makes first.
    pub async fn after_calls<F: Future>(&self, sender: Address, calls: Vec<Call>, work: F) -> F::Output {
        let first =
            self.ahead().filter(|ahead| ahead.sender == sender).unwrap_or_else(|| Ahead::nothing(sender));
        let (tell, ahead) = first.and_then();
        let _ = tell.send(calls);
        self.on_top_of(ahead, work).await
    }

    /// A node cannot estimate gas on top of other calls.
    pub async fn is_read_on_top(&self) -> bool {
        !self.requests_ahead().await.is_empty()
    }

    /// Whether a call ahead goes to the contract, or has its address in its data.
    pub async fn is_named_ahead(&self, contract: Address) -> bool {
        let Some(ahead) = self.ahead() else { return false };
        let bytes = contract.0.as_slice();
        let names =
            |call: &Call| call.to == contract || call.data.windows(bytes.len()).any(|part| part == bytes);
        ahead.calls().await.iter().any(names)
    }

    pub async fn has_calls_ahead(&self) -> bool {
        match self.ahead() {
            Some(ahead) => !ahead.calls().await.is_empty(),
            None => false,
        }
    }

    pub(crate) async fn coins_sent_ahead(&self) -> Amount {
        let Some(ahead) = self.ahead() else { return Amount::ZERO };
        ahead.calls().await.iter().map(|call| call.value).sum()
    }

    fn ahead(&self) -> Option<Ahead> {
        CURRENT.try_get().ok().flatten().filter(|(chain, _)| chain == self.key()).map(|(_, ahead)| ahead)
    }

    pub(crate) async fn requests_ahead(&self) -> Vec<Value> {
        let Some(ahead) = self.ahead() else { return Vec::new() };
        ahead.calls().await.iter().map(|call| request(ahead.sender, call)).collect()
    }
}
