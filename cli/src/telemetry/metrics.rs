//! Prometheus metrics, on a listener of their own that customers never reach.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use axum::{
    Router,
    extract::State,
    http::{StatusCode, header::CONTENT_TYPE},
    response::IntoResponse,
    routing::get,
};
use chrono::TimeDelta;
use countersign_capabilities::{Toolbox, overview::ChainHealth};
use countersign_rules::{flags::Flag, refusal::ErrorCode};
use countersign_store::{
    self as store,
    operating::operations::{self, Window},
};
use metrics::gauge;
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use strum::IntoEnumIterator;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::{environment::Environment, serving};

/// Endings that a customer does not bring about by asking for the impossible.
const FAULTS: [ErrorCode; 4] = [
    ErrorCode::InternalError,
    ErrorCode::ProviderReadFailed,
    ErrorCode::Reverted,
    ErrorCode::UnexpectedOutcome,
];
const SECONDS: [f64; 10] = [0.002, 0.01, 0.025, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 15.0];
/// Observations pile up until they are sorted into buckets, whether or not anybody scrapes.
const UPKEEP: Duration = Duration::from_secs(5);

type Shared = State<(PrometheusHandle, Arc<Toolbox>)>;

/// Only an address that the operator chose has to be free: several processes may share a machine.
pub async fn serve(environment: &Environment, default_port: u16, services: Arc<Toolbox>) -> Result<()> {
    let chosen = environment.metrics_address()?;
    let address = chosen.unwrap_or(([127, 0, 0, 1], default_port).into());
    let listener = match TcpListener::bind(address).await {
        Err(error) if chosen.is_none() => {
            tracing::warn!(%address, %error, "no metrics are served; set METRICS_ADDRESS to a free address");
            return Ok(());
        }
        bound => bound.with_context(|| format!("cannot listen on {address} (METRICS_ADDRESS)"))?,
    };
    tracing::info!(address = %listener.local_addr()?, "metrics are served");
    let handle = PrometheusBuilder::new().set_buckets(&SECONDS)?.install_recorder()?;
    let router = Router::new()
        .route("/metrics", get(scrape))
        .route("/readyz", get(ready))
        .with_state((handle.clone(), services));
    // It goes on answering while the process finishes its work.
    tokio::spawn(serving::serve(listener, router, CancellationToken::new(), Duration::ZERO));
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(UPKEEP).await;
            handle.run_upkeep();
        }
    });
    Ok(())
}

async fn ready(State((_, services)): Shared) -> StatusCode {
    store::ping(&services.pool).await.map_or(StatusCode::SERVICE_UNAVAILABLE, |()| StatusCode::OK)
}

async fn scrape(State((handle, services)): Shared) -> impl IntoResponse {
    let measured = tokio::time::timeout(Duration::from_secs(8), measure(&services)).await;
    gauge!("countersign_database_up").set(u8::from(matches!(measured, Ok(Ok(())))));
    ([(CONTENT_TYPE, "text/plain; version=0.0.4")], handle.render())
}

/// These are of the whole deployment, and every process gives the same.
async fn measure(services: &Toolbox) -> store::Result<()> {
    let pool = &services.pool;
    let backlog = operations::backlog(pool).await?;
    for (name, value) in [
        ("countersign_queued_runs", backlog.queued),
        ("countersign_oldest_queued_seconds", backlog.oldest_queued_seconds),
        ("countersign_workers", backlog.workers),
        ("countersign_stuck_actions", backlog.stuck),
        ("countersign_slow_bridges", backlog.slow_bridges),
        ("countersign_unresolved_actions", backlog.unresolved),
        ("countersign_due_webhook_messages", backlog.webhooks_due),
    ] {
        gauge!(name).set(value as f64);
    }
    for (medium, due) in
        [("webhook", backlog.webhooks_due), ("push", backlog.push_due), ("telegram", backlog.telegram_due)]
    {
        gauge!("countersign_due_notices", "medium" => medium).set(due as f64);
    }
    let window = Window { period: TimeDelta::minutes(1), periods: 15 };
    let completed: i64 =
        operations::periods(pool, window, false).await?.iter().map(|one| one.unattended + one.by_link).sum();
    let errors = operations::errors(pool, window, false).await?.into_iter();
    let faults: i64 = errors
        .filter(|one| FAULTS.iter().any(|code| code.to_string() == one.error))
        .map(|one| one.count)
        .sum();
    gauge!("countersign_recent_completions").set(completed as f64);
    gauge!("countersign_recent_faults").set(faults as f64);
    let flags = store::operating::flags::load(pool, &services.settings.flags).await?;
    for flag in Flag::iter() {
        gauge!("countersign_flag_on", "flag" => flag.to_string()).set(u8::from(flags.is_on_for_anyone(flag)));
    }
    for health in ChainHealth::of_all(pool, &services.market.chains)
        .await?
        .into_iter()
        .filter(|health| health.configured)
    {
        let chain = [("chain", health.chain.to_string())];
        gauge!("countersign_rpc_up", &chain).set(u8::from(health.rpc.is_some()));
        if let Some(rpc) = health.rpc {
            gauge!("countersign_head_age_seconds", &chain).set(rpc.head_age_seconds as f64);
        }
        if let Some(index) = health.index {
            gauge!("countersign_index_lag_seconds", &chain).set(index.lag_seconds as f64);
        }
    }
    Ok(())
}
