//! Sends a sender's unmined transactions again, and reads what the lifecycle needs to raise or cancel them.

use std::sync::Arc;

use countersign_providers::{Chain, node::ledger::Block, tokens::probe::Probe};
use countersign_rules::{
    address::Address,
    asset::Asset,
    fees::Purpose,
    ids::{ActionId, StepId},
    lifecycle::{Attempt, FeeMarket, Halt, Proposal, Reception, Unmined, Unsigned},
    refusal::Refusal,
};
use countersign_store::{
    accounts::{customers, sealed_keys},
    actions::{snapshots, steps},
    nfts::time_of,
};

use crate::{Worker, engine::commit::Proposed, signing};

pub struct Due {
    pub action: ActionId,
    pub step: StepId,
    pub nonce: Option<u64>,
}

/// In the order of their nonces. Gives those whose nonce is used, which no more sending can help.
pub async fn push_line(
    worker: Arc<Worker>,
    chain: Arc<Chain>,
    head: Block,
    sender: Address,
    line: Vec<Due>,
) -> Vec<StepId> {
    // A failure has been logged.
    let Ok(count) = chain.nonce_up_to(sender, head).await else { return Vec::new() };
    let (overtaken, waiting): (Vec<_>, Vec<_>) =
        line.into_iter().partition(|due| due.nonce < Some(count.nonce));
    for due in waiting {
        if let Err(refusal) = push(&worker, &chain, head, &due).await {
            tracing::warn!(action = %due.action, error = %refusal.error, "could not follow a step");
        }
    }
    overtaken.into_iter().map(|due| due.step).collect()
}

async fn push(worker: &Worker, chain: &Chain, head: Block, due: &Due) -> Result<(), Refusal> {
    let (pool, timing) = (&worker.services.keyed_pool, worker.settings.timing_on(chain));
    // Afresh: cancelling the step before it asks for this one to be cancelled too.
    let snapshot = snapshots::get(pool, due.action).await?;
    let Some(step) = snapshot.step(due.step).filter(|step| step.state.is_open()) else { return Ok(()) };
    let latest = step.attempts.first().ok_or_else(|| Refusal::internal("a step of ours has no attempt"))?;
    let resending = async {
        if step.cancel_requested && !latest.is_cancel {
            return Reception::Unclear;
        }
        let reception = send_affordable(chain, &step.attempts).await;
        worker.engine.resends.note(chain, latest.hash, reception);
        reception
    };
    let sender = snapshot.action.sender();
    let (reception, rates, owner_waits) =
        futures::join!(resending, chain.rates(), steps::owner_waits(pool, &sender));
    let price = rates.map(|rates| rates.price).unwrap_or_default();
    let mut unmined = Unmined {
        step: step.id,
        attempt: latest.ordinal,
        reception,
        price,
        head_at: time_of(head.timestamp),
        owner_waits: owner_waits?,
        market: None,
    };
    if !unmined.is_news(&snapshot, timing) {
        return Ok(());
    }
    let mut signer = None;
    if let Some(purpose) = unmined.calls_for(&snapshot, timing) {
        let (action, pool) = (&snapshot.action, &worker.services.pool);
        let (wallets, key) =
            (customers::wallets(pool, action.customer_id).await?, sealed_keys::at(pool, step.sender).await?);
        signer = Some(signing::signer_of(
            &worker.settings,
            action.customer_id,
            step.sender,
            &wallets,
            key.as_ref(),
        )?);
        unmined.market = Some(chain.at_one_block(0, fee_market(chain, step.sender, purpose)).await?);
    }
    match worker.propose(vec![Proposed::new(snapshot, Proposal::Push(unmined))], signer).await? {
        (_, Some(Halt::Refused(refusal))) => Err(refusal),
        _ => Ok(()),
    }
}

/// The newest attempt, or an older and cheaper one of its kind if the sender cannot afford that.
async fn send_affordable(chain: &Chain, attempts: &[Attempt]) -> Reception {
    for attempt in attempts.iter().take_while(|attempt| attempt.is_cancel == attempts[0].is_cancel) {
        match chain.broadcast(&attempt.raw).await {
            Reception::NoFunds => {}
            reception => return reception,
        }
    }
    Reception::NoFunds
}

async fn fee_market(chain: &Chain, sender: Address, purpose: Purpose) -> Result<FeeMarket, Refusal> {
    let is_private = chain.sends_privately();
    let estimating = async {
        let nothing =
            (purpose == Purpose::Cancellation).then(|| Unsigned::cancellation(sender, is_private))?;
        Some(chain.estimate_gas(sender, &nothing).await.ok()?.least_limit())
    };
    let (rates, coins, gas_to_cancel) = futures::join!(
        chain.current_rates(),
        chain.probe(Probe::Balance { holder: sender, asset: Asset::Native }),
        estimating
    );
    Ok(FeeMarket { rates: rates?, coins: coins?, gas_to_cancel, is_private })
}
