//! The production commands.

pub mod admin;
mod collections;
mod console;
pub mod doctor;
pub mod flags;
mod keys;
mod launchpad;
mod league;
mod preflight;
mod reconcile;
mod records;
mod screening;
mod tokens;

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, ensure};
use countersign_api::Pages;
use countersign_capabilities::Toolbox;
use countersign_store::{Pool, schema};
use tokio::net::TcpListener;

use crate::{environment::Environment, manual, serving, telemetry::metrics};

/// Longer than the longest that a request is held open.
const GRACE: Duration = Duration::from_secs(25);

pub async fn api(environment: &Environment) -> Result<()> {
    let (settings, address, stop) =
        (environment.api()?, environment.listen_address()?, serving::stop_signal()?);
    let patience = environment.http_patience()?;
    let pages = Pages { files: countersign_pages::files(), manual: manual::FILES, extra_script: None };
    let services = services(environment).await?;
    metrics::serve(environment, 9464, services.clone()).await?;
    let router = countersign_api::router(services, settings, pages);
    let listener = TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address} (LISTEN_ADDRESS)"))?;
    tracing::info!(address = %listener.local_addr()?, "the API is listening");
    serving::serve_with_patience(listener, router, stop, GRACE, patience).await;
    Ok(())
}

pub async fn worker(environment: &Environment) -> Result<()> {
    let (mut settings, stop) = (environment.worker()?, serving::stop_signal()?);
    let services = services(environment).await?;
    settings.keyring = keys::for_worker(environment, &services.pool).await?;
    metrics::serve(environment, 9465, services.clone()).await?;
    tracing::info!("the worker is running");
    countersign_worker::run(services, settings, stop).await;
    Ok(())
}

pub async fn migrate(environment: &Environment) -> Result<()> {
    schema::migrate(&connect(environment).await?).await?;
    println!("The database is up to date.");
    Ok(())
}

async fn services(environment: &Environment) -> Result<Arc<Toolbox>> {
    let (settings, chains) = (environment.services()?, environment.chains()?);
    let pool = migrated_database(environment).await?;
    preflight::refuse_play_secrets(environment, &pool, &chains).await?;
    preflight::refuse_foreign_chains(&chains).await?;
    Ok(Toolbox::start(settings, pool, chains).await?)
}

async fn connect(environment: &Environment) -> Result<Pool> {
    countersign_store::connect(&environment.database()?).await.context("cannot connect to DATABASE_URL")
}

async fn migrated_database(environment: &Environment) -> Result<Pool> {
    let pool = connect(environment).await?;
    ensure!(schema::is_current(&pool).await?, "the database is not up to date; run `countersign migrate`");
    Ok(pool)
}
