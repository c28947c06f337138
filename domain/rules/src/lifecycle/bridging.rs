//! Takes a bridge's deposit to a final fill on the other chain, or to its refund.

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde_json::json;

use super::{Changes, CrossingState, Halt};
use crate::{action_state::ActionState, address::Hash, origin::Actor, refusal::ErrorCode, report::Effect};

#[derive(Clone, Debug)]
pub enum BridgeNews {
    /// That block of the other chain has the fill.
    Filled {
        block: (u64, Hash),
        tx_hash: Option<Hash>,
        effect: Effect,
        link_lifetime: Duration,
    },
    /// The fill and the deposit are both final.
    FillIsFinal,
    /// A reorg has removed the fill.
    FillIsGone,
    /// The deposit is final, and a final block of the other chain is past its deadline.
    Unfilled {
        origin_name: String,
    },
    /// Final blocks up to this one have no refund.
    NoRefundUpTo(u64),
    Refunded {
        searched_to: u64,
        tx_hash: Hash,
        effect: Effect,
        origin_name: String,
    },
}

impl Changes {
    pub(super) fn follow_bridge(
        &mut self,
        deposited_at: DateTime<Utc>,
        was: CrossingState,
        news: BridgeNews,
    ) -> Result<(), Halt> {
        let snapshot = &mut self.after;
        let crossing =
            snapshot.crossing.as_mut().filter(|now| (now.created_at, now.state) == (deposited_at, was));
        let Some(crossing) = crossing.filter(|crossing| !crossing.is_settled) else { return Ok(()) };
        let Some(deposit) = snapshot.steps.iter().find(|step| step.id == crossing.step_id) else {
            return Ok(());
        };
        let goes_on = deposit.planned.crossing().is_some_and(|planned| planned.goes_on);
        let action = &mut snapshot.action;
        let is_bridging = action.state == ActionState::Bridging;
        let (to, why) = match news {
            BridgeNews::Filled { block: (number, hash), tx_hash, effect, link_lifetime } => {
                (crossing.state, crossing.effect) = (CrossingState::Filled, Some(effect));
                (crossing.seen_block, crossing.seen_hash) = (Some(number), Some(hash));
                crossing.tx_hash = tx_hash.or(crossing.tx_hash);
                if is_bridging && goes_on {
                    // What the owner signed was for the first chain.
                    (action.chain, action.countersignature) = (crossing.destination.clone(), None);
                    action.link_expires_at = action.locator.as_ref().map(|_| snapshot.now + link_lifetime);
                    snapshot
                        .reservation
                        .iter_mut()
                        .filter(|held| !held.is_settled)
                        .for_each(|held| held.crossed = held.counted);
                }
                (
                    is_bridging.then_some(if goes_on { ActionState::Queued } else { ActionState::Included }),
                    None,
                )
            }
            // Its block is kept, since what is planned next may not be read from an older one.
            BridgeNews::FillIsFinal => {
                crossing.is_settled = true;
                ((!goes_on).then_some(ActionState::Finalized), None)
            }
            BridgeNews::FillIsGone => {
                (crossing.state, crossing.tx_hash, crossing.effect) = (CrossingState::Deposited, None, None);
                (crossing.seen_block, crossing.seen_hash) = (None, None);
                ((!goes_on).then_some(ActionState::Bridging), None)
            }
            // The action went on, and reorgs then undid both the deposit and its fill. There is nothing to refund.
            BridgeNews::Unfilled { .. } if deposit.mishap.is_some() => {
                snapshot.crossing = None;
                (None, None)
            }
            BridgeNews::Unfilled { origin_name } => {
                (crossing.state, crossing.seen_block) = (CrossingState::RefundDue, deposit.block_number);
                let why = format!(
                    "No relayer delivered it in time. Across will refund it to the wallet on {origin_name}, which can take hours. Do not send it again unless the wallet has enough besides."
                );
                (is_bridging.then_some(ActionState::Failed), Some(ErrorCode::BridgeUnfilled.because(why)))
            }
            BridgeNews::NoRefundUpTo(block) => {
                crossing.seen_block = Some(block);
                (None, None)
            }
            BridgeNews::Refunded { searched_to, tx_hash, effect, origin_name } => {
                if action.state == ActionState::Failed {
                    action.failure = Some(ErrorCode::BridgeUnfilled.because(format!(
                        "No relayer delivered it in time, and Across has refunded {} {} to the wallet on {origin_name}.",
                        effect.amount, effect.symbol
                    )));
                }
                (crossing.state, crossing.seen_block) = (CrossingState::Refunded, Some(searched_to));
                (crossing.tx_hash, crossing.effect, crossing.is_settled) =
                    (Some(tx_hash), Some(effect), true);
                self.record(Actor::Worker, "refunded", json!({ "hash": tx_hash }));
                (None, None)
            }
        };
        to.map_or(Ok(()), |to| self.move_to(to, why, Actor::Worker))
    }
}
