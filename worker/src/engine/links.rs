//! An action at its link: keeps the quote fresh, and answers the owner's click with one payload.

use countersign_providers::node::pin::NonceAt;
use countersign_rules::{
    action_state::ActionState,
    bounds::Bounds,
    ids::{ActionId, StepId},
    lifecycle::{Footing, Halt, Planned, Proposal, Snapshot},
    refusal::{ErrorCode, Refusal},
};
use countersign_store::actions::{quotes, snapshots};

use super::{commit::Proposed, planning};
use crate::{Worker, jobs};

async fn read(worker: &Worker, id: ActionId) -> Result<Snapshot, Refusal> {
    let snapshot = snapshots::get(&worker.services.keyed_pool, id).await?;
    jobs::belongs_to(snapshot.action.request_id);
    Ok(snapshot)
}

async fn propose(worker: &Worker, snapshot: Snapshot, proposal: Proposal) -> Result<(), Refusal> {
    match worker.propose(vec![Proposed::new(snapshot, proposal)], None).await? {
        (_, Some(Halt::Refused(refusal))) => Err(refusal),
        _ => Ok(()),
    }
}

pub async fn requote(worker: &Worker, id: ActionId) -> Result<(), Refusal> {
    let snapshot = read(worker, id).await?;
    if snapshot.action.state != ActionState::AwaitingWallet {
        return Ok(());
    }
    let planned = planning::at_link(worker, &snapshot, None).await?;
    propose(worker, snapshot, Proposal::Requote(planned)).await
}

pub async fn release(worker: &Worker, id: ActionId, claim: StepId) -> Result<(), Refusal> {
    let snapshot = read(worker, id).await?;
    let Some(clicked) = snapshot.claim(claim).filter(|claim| claim.refusal.is_none()) else { return Ok(()) };
    let planning = async {
        snapshot.require_claimable()?;
        let shown = quotes::find(&worker.services.pool, clicked.quote_id, id).await?;
        plan_release(
            worker,
            &snapshot,
            &shown.ok_or_else(|| Refusal::internal("a claim has no quote"))?.0.bounds(),
            clicked.takes_batch,
        )
        .await
    };
    let planned = planning.await.unwrap_or_else(|refusal| planning::planned(&snapshot, None, Err(refusal)));
    if planned.outcome.as_ref().is_err_and(|refusal| refusal.error == ErrorCode::PriceMoved) {
        requote(worker, id).await?;
    }
    propose(worker, snapshot, Proposal::Release(claim, planned)).await
}

async fn plan_release(
    worker: &Worker,
    snapshot: &Snapshot,
    approved: &Bounds,
    takes_batch: bool,
) -> Result<Planned, Refusal> {
    let mut planned = planning::at_link(worker, snapshot, Some(approved)).await?;
    let Ok(assessment) = &mut planned.outcome else { return Ok(planned) };
    let chain = worker.services.market.chains.get(&snapshot.action.chain)?;
    if takes_batch {
        assessment.simulated =
            assessment.simulated.clone().joined(snapshot.action.wallet, chain.info.wrapped_native);
    }
    // Where the chain stands now. Only what comes after can be the step's transaction.

    let planned_at = planned.footing.as_ref().map_or(0, |footing| footing.block);
    let NonceAt { block, nonce } =
        chain.at_one_block(planned_at, chain.nonce(snapshot.action.sender)).await?;
    Ok(Planned {
        footing: Some(Footing { block, nonce: Some(nonce), ahead: Vec::new(), stored: 0 }),
        ..planned
    })
}
