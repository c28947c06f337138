//! Has a worker make a key, since only a worker can.

use std::time::Duration;

use countersign_app::request::request_id;
use countersign_rules::{
    address::Address,
    ids::{CustomerId, RunId},
    refusal::{ErrorCode, Refusal},
    requester::Requester,
};
use countersign_store::{
    accounts::connections,
    events::Topic,
    queue::{
        jobs::{self, Job},
        runs::{self, NewRun, Run},
    },
};
use serde_json::Value;
use uuid::Uuid;

use crate::App;

const PATIENCE: Duration = Duration::from_secs(15);

/// Gives the key's address. Asking again gives the same one.
pub async fn make(
    app: &App,
    customer: CustomerId,
    tool: &'static str,
    input: Value,
) -> Result<Address, Refusal> {
    let pool = &app.services.pool;
    let (id, connection) =
        (RunId(Uuid::now_v7()), connections::without_credential(pool, customer, &Requester::owner()).await?);
    let run = NewRun {
        id,
        request: request_id(),
        customer,
        connection,
        tool,
        client_request_id: None,
        fingerprint: &[],
        input: &input,
    };
    let mut tx = pool.begin().await?;
    runs::insert(&mut *tx, &run).await?;
    jobs::enqueue(&mut tx, Job::Run(id)).await?;
    tx.commit().await?;

    let is_done = |run: &Option<Run>| run.as_ref().is_some_and(|run| run.has_ended());
    let run =
        app.services.events.wait_for(Topic::Run(id), PATIENCE, || runs::find(pool, id), is_done).await?;
    match run.filter(|run| run.has_ended()) {
        None => Err(ErrorCode::Timeout.because("The server is slow to answer. Try again in a moment.")),
        Some(Run { failure: Some(refusal), .. }) => Err(refusal.0),
        Some(Run { result, .. }) => {
            app.callers.forget_all();
            serde_json::from_value(result.unwrap_or_default()["wallet"].take()).map_err(Refusal::internal)
        }
    }
}
