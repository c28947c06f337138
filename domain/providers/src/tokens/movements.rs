//! What some addresses sent or received in a range of blocks. `None` asks for a narrower range, though the node may
//! also be unable to answer at all.

use std::{collections::HashSet, ops::RangeInclusive};

use alloy::{primitives::U256, rpc::json_rpc::RpcRecv, sol_types::SolEvent};
use countersign_rules::{
    address::{Address, Hash},
    amount::Amount,
    asset::Asset,
    trace::{Movement, Way},
};
use futures::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    Chain,
    abi::{Erc20, Wrapper},
    node::{ledger::quantity, rpc::Length},
    tokens::{events::Emitted, logs},
};

/// Each takes a request of its own.
const MOST_INNER_TRANSACTIONS: usize = 16;

/// A call, a creation or a self-destruction. A block's reward has no transaction.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    action: FrameAction,
    result: Option<Created>,
    error: Option<String>,
    block_number: u64,
    transaction_hash: Option<Hash>,
    transaction_position: Option<u64>,
    trace_address: Vec<u64>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct FrameAction {
    call_type: Option<String>,
    #[serde(alias = "address")]
    from: Option<Address>,
    #[serde(alias = "refundAddress")]
    to: Option<Address>,
    #[serde(alias = "balance")]
    value: Option<U256>,
}

#[derive(Debug, Deserialize)]
struct Created {
    address: Option<Address>,
}

impl Frame {
    fn movement(self) -> Option<Movement> {
        // A delegated call repeats its caller's value and moves none.
        let moves = self.error.is_none() && self.action.call_type.is_none_or(|kind| kind == "call");
        let movement = Movement {
            asset: Asset::Native,
            from: self.action.from?,
            to: self.action.to.or_else(|| self.result?.address)?,
            amount: Amount(self.action.value?),
            block: self.block_number,
            time: None,
            place: [self.transaction_position?].into_iter().chain(self.trace_address).collect(),
            transaction: self.transaction_hash?,
        };
        Some(movement).filter(|movement| moves && movement.moves_something())
    }
}

impl Chain {
    /// Of ERC-20 and ERC-721 tokens, from their logs. Unwrapping is a transfer to the wrapper, and wrapping one from it.
    pub async fn token_movements(
        &self,
        way: Way,
        addresses: &[Address],
        blocks: RangeInclusive<u64>,
    ) -> Option<Vec<Movement>> {
        let (wrapper, parties) =
            (self.info.wrapped_native, addresses.iter().map(|one| one.0.into_word()).collect::<Vec<_>>());
        let (transfers, wrappings) = match way {
            Way::Forward => {
                (json!([Erc20::Transfer::SIGNATURE_HASH, parties]), Wrapper::Withdrawal::SIGNATURE_HASH)
            }
            Way::Backward => {
                (json!([Erc20::Transfer::SIGNATURE_HASH, null, parties]), Wrapper::Deposit::SIGNATURE_HASH)
            }
        };
        let (from, to) = (quantity(*blocks.start()), quantity(*blocks.end()));
        let (transfers, wrappings): (Option<Vec<Emitted>>, Option<Vec<Emitted>>) = futures::join!(
            self.ask_capped("eth_getLogs", json!({ "topics": transfers, "fromBlock": from, "toBlock": to })),
            self.ask_capped("eth_getLogs", json!({ "address": wrapper, "topics": [wrappings, parties], "fromBlock": from, "toBlock": to }))
        );
        let movement = |emitted: Emitted| {
            let (_, logs::Transfer { asset, from, to, amount }) =
                logs::transfers_with_wrapping(std::slice::from_ref(&emitted.log), wrapper).pop()?;
            let [from, to] = [from, to].map(|side| {
                if (side, asset.contract()) == (Address::ZERO, Some(wrapper)) { wrapper } else { side }
            });
            let (block, transaction) = (emitted.block_number, emitted.transaction_hash);
            let time = emitted.block_timestamp.filter(|seconds| *seconds > 0);
            Some(Movement {
                asset,
                from,
                to,
                amount,
                block,
                time,
                place: vec![emitted.log_index],
                transaction,
            })
        };
        let mut movements: Vec<Movement> = transfers?.into_iter().filter_map(movement).collect();
        // Some wrappers log it both ways.
        let told: HashSet<_> =
            movements.iter().map(|one| (one.transaction, one.asset, one.from, one.to)).collect();
        let wrappings = wrappings?.into_iter().filter_map(movement);
        movements
            .extend(wrappings.filter(|one| !told.contains(&(one.transaction, one.asset, one.from, one.to))));
        Some(movements)
    }

    /// Of the native coin, from a node that has `trace_filter`.
    pub async fn coin_movements(
        &self,
        way: Way,
        addresses: &[Address],
        blocks: RangeInclusive<u64>,
    ) -> Option<Vec<Movement>> {
        let side = if way == Way::Forward { "fromAddress" } else { "toAddress" };
        let filter = json!({ side: addresses, "fromBlock": quantity(*blocks.start()), "toBlock": quantity(*blocks.end()) });
        let frames: Option<Vec<Frame>> = self.ask_capped("trace_filter", filter).await?;
        let mut movements: Vec<Movement> = frames.into_iter().flatten().filter_map(Frame::movement).collect();
        // An inner call shows no error when it is its caller that reverts.
        let inner: HashSet<Hash> =
            movements.iter().filter(|one| one.place.len() > 1).map(|one| one.transaction).collect();
        if inner.len() > MOST_INNER_TRANSACTIONS {
            return None;
        }
        for frames in
            join_all(inner.iter().map(|hash| self.ask_capped::<Vec<Frame>>("trace_transaction", json!(hash))))
                .await
        {
            for failed in frames?.iter().filter(|frame| frame.error.is_some()) {
                movements.retain(|one| {
                    Some(one.transaction) != failed.transaction_hash
                        || !one.place[1..].starts_with(&failed.trace_address)
                });
            }
        }
        Some(movements)
    }

    async fn ask_capped<T: RpcRecv>(&self, method: &'static str, parameter: Value) -> Option<T> {
        let outcome = self.rpc().ok()?.request_up_to(Length::Capped, method, json!([parameter])).await;
        outcome
            .inspect_err(
                |cause| tracing::debug!(chain = %self.key(), method, %cause, "a range was not served"),
            )
            .ok()
    }
}
