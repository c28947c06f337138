//! Takes jobs from the queue.

mod shares;
mod task;
mod wallet;

use std::{convert::Infallible, sync::Arc, time::Duration};

use apalis::prelude::*;
use apalis_postgres::{Config, PostgresStorage};
use countersign_rules::{ids::RequestId, refusal::Refusal};
use countersign_store::queue::{
    jobs::{self, Job, QUEUE},
    runs,
};
use shares::MOST_IN_HAND;
pub use shares::{Party, Shares};
use tracing::Instrument;
use uuid::Uuid;

use crate::{
    Backoff, Worker,
    engine::{links, senders},
};

/// Ends when `stop` has come and the jobs in hand are done.
pub async fn serve(worker: Arc<Worker>) {
    worker.in_hand.close();
    // A stopping apalis no longer reads its own small channel of results, so with several jobs in hand it never ends.
    let drained = async {
        worker.stop.cancelled().await;
        worker.in_hand.wait().await;
        tokio::time::sleep(Duration::from_millis(500)).await;
    };
    tokio::select! { () = take_jobs(&worker) => {}, () = drained => {} }
    worker.in_hand.wait().await;
}

/// apalis stops on any database error, so it is started again until `stop`.
async fn take_jobs(worker: &Arc<Worker>) {
    let (mut backoff, stop, pool) =
        (Backoff::default(), &worker.stop, countersign_store::job_pool(&worker.services.pool));
    while !stop.is_cancelled() {
        // With a larger batch, apalis sends no heartbeat while fetched jobs wait, and they run twice.
        let config = Config::default().queue(QUEUE).batch_size(1).heartbeat_interval(Duration::from_secs(10));
        // A fetched job is this worker's already, and marking it as running would cost a commit.
        let config = config.lock_tasks(false);
        let backend = PostgresStorage::<serde_json::Value>::new(&pool)
            .with_config(config)
            .with_pubsub()
            .poll_with_interval(Duration::from_millis(500));
        // A name that is used again would keep the jobs of its dead namesake.
        let queue = WorkerBuilder::new(format!("worker-{}", Uuid::now_v7()))
            .backend(backend)
            .concurrency(MOST_IN_HAND)
            .data(worker.clone())
            .build(handle);
        let stopped = stop.clone();
        let signal = async move {
            stopped.cancelled().await;
            Ok::<_, std::io::Error>(())
        };
        if let Err(error) = queue.run_until(signal).await {
            tracing::warn!(%error, "the job queue stopped; starting it again");
            stop.run_until_cancelled(backoff.wait()).await;
        }
    }
}

/// Decodes the job itself, because one payload that apalis cannot decode stops the whole queue. A job never
/// fails for apalis: what it left undone is still in our tables, and the sweeper queues it again.
async fn handle(payload: serde_json::Value, worker: Data<Arc<Worker>>) -> Result<(), Infallible> {
    let Ok(job) = serde_json::from_value::<Job>(payload) else {
        tracing::warn!("dropped a job of an unknown kind");
        return Ok(());
    };
    if let Job::Senders(all) = job {
        all.into_iter().for_each(|sender| senders::wake(&worker, sender));
        return Ok(());
    }
    let (own, span) =
        ((*worker).clone(), tracing::info_span!("job", ?job, request_id = tracing::field::Empty));
    let work = {
        let job = job.clone();
        async move { perform_in_turn(&own, job).await }.instrument(span)
    };
    // On a task of its own, a job runs on any core and its panic stays its own.
    match worker.in_hand.spawn(work).await {
        Ok(Ok(())) => {}
        Ok(Err(refusal)) => tracing::warn!(?job, error = %refusal.error, "job left unfinished"),
        Err(error) => tracing::error!(?job, %error, "job panicked"),
    }
    Ok(())
}

async fn perform_in_turn(worker: &Worker, job: Job) -> Result<(), Refusal> {
    let Some((chain, customer)) = jobs::party(&worker.services.keyed_pool, &job).await? else {
        return Ok(());
    };
    let party = Party { chain, customer, is_action: !matches!(job, Job::Run(_)) };
    match worker.stop.run_until_cancelled(worker.shares.wait(job.clone(), party)).await {
        // Boxed, so that a job is small while it waits.
        Some(Some(_share)) => Box::pin(perform(worker, job)).await,
        Some(None) => Ok(()),
        None => hand_back(worker, job).await,
    }
}

/// For a worker that stops. Another takes the job now, and not when the sweeper misses it.
pub async fn hand_back(worker: &Worker, job: Job) -> Result<(), Refusal> {
    let mut tx = worker.services.pool.begin().await?;
    jobs::enqueue(&mut tx, job).await?;
    Ok(tx.commit().await?)
}

async fn perform(worker: &Worker, job: Job) -> Result<(), Refusal> {
    match job {
        Job::Run(id) => {
            let Some(run) = runs::find(&worker.services.pool, id).await? else { return Ok(()) };
            belongs_to(run.request_id);
            if [runs::CREATE_WALLET, runs::CREATE_SPENDER].contains(&&*run.tool) {
                wallet::create(worker, &run).await
            } else {
                task::perform(worker, &run).await
            }
        }
        Job::Requote(action) => links::requote(worker, action).await,
        Job::Release(action, claim) => links::release(worker, action, claim).await,
        Job::Senders(_) => Ok(()),
    }
}

/// Ties what the job logs to the call that it serves.
pub fn belongs_to(request: RequestId) {
    tracing::Span::current().record("request_id", tracing::field::display(request));
}
