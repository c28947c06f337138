//! Plans actions on a named block, which has all that the wallet has done so far.

use countersign_capabilities::{
    StoredCall,
    assessment::{Subject, assess, handler},
};
use countersign_providers::{Chain, node::ahead::Ahead};
use countersign_rules::{
    bounds::Bounds,
    lifecycle::{Assessment, Footing, Fresh, LastMined, Planned, Snapshot},
    plan::Call,
    refusal::{ErrorCode, Refusal},
};
use countersign_store::{
    accounts::address_book,
    actions::{
        last_steps,
        snapshots::{Queued, Surroundings},
    },
    secret::random_bytes,
};
use futures::{FutureExt, future::join_all};
use tokio::sync::oneshot;
use tracing::Instrument;
use uuid::Uuid;

use crate::Worker;

type Outcome = Result<Box<Assessment>, Refusal>;

pub fn planned(snapshot: &Snapshot, footing: Option<Footing>, outcome: Outcome) -> Planned {
    let fresh = Fresh { id: Uuid::now_v7(), locator: alloy::hex::encode(random_bytes::<16>()) };
    Planned { revision: snapshot.action.revision, footing, outcome, fresh }
}

/// Each on top of the sender's transactions in flight, and of the plans before it. They are all begun at once: one
/// waits for those before it only when it first reads the chain, and only until they know their calls.
pub async fn in_line(
    worker: &Worker,
    chain: &Chain,
    line: &[Queued],
    surroundings: &Surroundings,
) -> Vec<Planned> {
    let Some(sender) = line.first().map(|first| first.snapshot.action.sender) else { return Vec::new() };
    let (tell_in_flight, mut ahead) = Ahead::nothing(sender).and_then();
    // Which of them the block has already is known only from the nonce, so with none, nobody waits for that.
    let tell_in_flight = surroundings.line.in_flight().next().map(|_| tell_in_flight);
    let counting = async {
        let count = chain.nonce(sender).await?;
        let in_flight = surroundings
            .line
            .runnable_on(count.nonce)
            .filter_map(|step| Some(step.planned.transaction().ok()?.0.clone()));
        let _ = tell_in_flight.map(|tell| tell.send(in_flight.collect()));
        Ok::<_, Refusal>(count)
    };
    let mut plans = Vec::new();
    for one in line {
        let (tell, next) = ahead.and_then();
        let own = std::mem::replace(&mut ahead, next);
        plans.push(async move {
            let outcome = chain.on_top_of(own.clone(), plan(worker, one, surroundings, Some(tell))).await;
            (outcome, own.calls().await)
        });
    }
    let planning = futures::future::join(counting, join_all(plans));
    let (count, plans) = chain.at_one_block(surroundings.last_mined.oldest_readable, planning).await;
    let concluding = line.iter().zip(plans).map(|(Queued { snapshot, .. }, (outcome, ahead))| {
        let count = count.clone();
        async move {
            let count = match count {
                Ok(count) => count,
                Err(refusal) => return planned(snapshot, None, Err(refusal)),
            };
            let stored = surroundings.line.runnable_on(count.nonce).count();
            let footing =
                Footing { block: count.block, nonce: Some(count.nonce), ahead: ahead.to_vec(), stored };
            planned(
                snapshot,
                Some(footing),
                unless_undone(chain, snapshot, surroundings.last_mined, outcome).await,
            )
        }
    });
    join_all(concluding).await
}

/// For an action that can only be shown.
pub async fn alone(worker: &Worker, chain: &Chain, one: &Queued, surroundings: &Surroundings) -> Planned {
    on_mined(chain, &one.snapshot, surroundings.last_mined, plan(worker, one, surroundings, None)).await
}

/// `approved` are the bounds that the owner clicked on.
pub async fn at_link(
    worker: &Worker,
    snapshot: &Snapshot,
    approved: Option<&Bounds>,
) -> Result<Planned, Refusal> {
    let (action, pool) = (&snapshot.action, &worker.services.keyed_pool);
    let (chain, wallets) = (worker.services.market.chains.get(&action.chain)?, [action.wallet]);
    let (last_mined, address_book) = futures::try_join!(
        last_steps::of(pool, &action.chain, &wallets),
        address_book::list(pool, action.customer_id)
    )?;
    let intent =
        action.intent.clone().ok_or_else(|| Refusal::internal("an action at its link has no intent"))?;
    let subject = Subject { snapshot, intent, approved, address_book: &address_book };
    Ok(on_mined(chain, snapshot, last_mined, assess(&worker.services, subject, None).boxed()).await)
}

async fn on_mined(
    chain: &Chain,
    snapshot: &Snapshot,
    last: LastMined,
    planning: impl Future<Output = Outcome>,
) -> Planned {
    let (outcome, block) =
        chain.at_one_block(last.oldest_readable, async { (planning.await, chain.block_read()) }).await;
    let footing = block.map(|block| Footing { block, nonce: None, ahead: Vec::new(), stored: 0 });
    planned(snapshot, footing, unless_undone(chain, snapshot, last, outcome).await)
}

/// A node that has lost the wallet's last step to a reorg would make an approval look forgotten or a purchase unpaid,
/// and so end the action. It is asked afterwards, so that a reorg in the middle of the planning is noticed too.
async fn unless_undone(chain: &Chain, snapshot: &Snapshot, last: LastMined, outcome: Outcome) -> Outcome {
    let rests_on_it = match &outcome {
        Ok(_) => snapshot.action.steps_done > 0,
        Err(refusal) => !refusal.error.is_transient(),
    };
    if let Some(hash) = last.unfinalized_hash.filter(|_| rests_on_it)
        && chain.block(last.block_number).await?.is_none_or(|block| block.hash != hash)
    {
        return Err(chain.is_behind());
    }
    outcome
}

/// `tell` is given the calls that would be signed, as soon as they are known.
fn plan<'a>(
    worker: &'a Worker,
    Queued { snapshot, input, .. }: &'a Queued,
    Surroundings { profile, .. }: &'a Surroundings,
    tell: Option<oneshot::Sender<Vec<Call>>>,
) -> impl Future<Output = Outcome> + Send {
    let (services, action, address_book) = (&worker.services, &snapshot.action, &profile.address_book[..]);
    let planning = async move {
        let intent = match &action.intent {
            Some(frozen) => frozen.clone(),
            None => {
                let stored = StoredCall::of_action(action, profile, input.clone().unwrap_or_default())?;
                let mut call = stored.call(services)?;
                call.address_book = Some(address_book);
                (handler(services, action)?.resolve)(&call, stored.fields()).await?
            }
        };
        let approved = match &action.countersignature {
            Some(signed) => {
                Some(services.countersigned_bounds(snapshot, signed).await?.ok_or_else(|| {
                    ErrorCode::PolicyRejected.because("The approval was not signed by this account's owner.")
                })?)
            }
            None => None,
        };
        assess(
            &worker.services,
            Subject { snapshot, intent, approved: approved.as_ref(), address_book },
            tell,
        )
        .await
    };
    planning.instrument(tracing::info_span!("job", request_id = %action.request_id)).boxed()
}
