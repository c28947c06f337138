//! Runs a fund trace for any of the four tools.

mod graph;
mod metering;
mod report;
mod words;

use chrono::Utc;
use countersign_market::trace::Ask;
use countersign_rules::{
    address::{Address, Hash},
    refusal::{ErrorCode, Refusal},
    trace::Way,
};
use countersign_store::{Tx, screening::traces};
pub use graph::*;
pub use metering::TraceAllowance;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::{Call, paging::Paging};

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
pub struct Input {
    address: Address,
    #[schemars(range(min = 1, max = 10))]
    max_hops: Option<u8>,
    /// With to_block: where its own transfers are sought.
    from_block: Option<u64>,
    to_block: Option<u64>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct InputWithTransaction {
    #[serde(flatten)]
    input: Input,
    /// A hash: follow only what this transaction moved.
    transaction: Option<Hash>,
}

pub struct Request {
    kind: TraceKind,
    input: Input,
    transaction: Option<Hash>,
}

impl Input {
    pub fn request(self, kind: TraceKind) -> Request {
        Request { kind, input: self, transaction: None }
    }
}

impl InputWithTransaction {
    pub fn request(&self, kind: TraceKind) -> Request {
        Request { kind, input: self.input, transaction: self.transaction }
    }
}

impl Request {
    pub async fn check(&self, call: &Call<'_>) -> Result<(), Refusal> {
        metering::require_allowance(call).await?;
        self.ask(call).await.map(drop)
    }

    async fn ask<'a>(&self, call: &Call<'a>) -> Result<Ask<'a>, Refusal> {
        let (Input { address, max_hops, from_block, to_block }, chain) = (self.input, call.chain);
        let invalid = |why: String| Err(ErrorCode::InvalidInput.because(why));
        let head = chain.head().await?.number;
        let blocks = match self.transaction {
            Some(_) if from_block.or(to_block).is_some() => {
                return invalid("Give a transaction or a range of blocks, and not both.".to_owned());
            }
            Some(hash) => {
                let missing =
                    || ErrorCode::NotFound.because(format!("No block of {} has {hash}.", chain.info.name));
                let block = chain.receipt(hash).await?.ok_or_else(missing)?.block_number;
                block..=block
            }
            None => from_block.unwrap_or(0)..=to_block.unwrap_or(head).min(head),
        };
        if blocks.is_empty() {
            return invalid(format!("from_block is after to_block, or after the latest block, {head}."));
        }
        let (ways, usual_hops): (&[Way], _) = match self.kind {
            TraceKind::AddressRisk => (&[Way::Backward, Way::Forward], 3),
            TraceKind::VictimFunds | TraceKind::SuspectFunds => (&[Way::Forward], 5),
            TraceKind::DepositSources => (&[Way::Backward], 5),
        };
        Ok(Ask {
            chain,
            address,
            ways,
            max_hops: max_hops.unwrap_or(usual_hops),
            head: head.max(*blocks.end()),
            blocks,
            transaction: self.transaction,
            // Funds that pass through two blocked addresses are one exposure.
            stops_at_blocked: self.kind == TraceKind::AddressRisk,
        })
    }

    pub async fn run(&self, call: &Call<'_>) -> Result<Trace, Refusal> {
        let run = call.run.ok_or_else(|| Refusal::internal("a trace was made outside the worker"))?;
        let (ask, as_of) = (self.ask(call).await?, Utc::now());
        let (time, began) = (metering::reserve(call, run).await?, Instant::now());
        let followed = call.market().trace(&ask, time).await;
        let used = began.elapsed().min(time);
        traces::settle(call.pool(), run, used).await?;
        let about = report::About { kind: self.kind, run, as_of, used };
        // At a block of its own, since a trace can outlast the state that a node keeps.
        call.chain.at_one_block(ask.head, report::write(call, &ask, about, followed?)).await
    }
}

/// Gives its first page.
pub async fn keep(tx: &mut Tx, trace: Trace) -> Result<Trace, Refusal> {
    traces::keep(&mut **tx, trace.run_id, &trace).await?;
    trace.page(&Paging { limit: None, cursor: None })
}
