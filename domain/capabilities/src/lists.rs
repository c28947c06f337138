//! Imports a list, for the operator's command and for the worker that keeps subscriptions up to date.

use std::time::Duration;

use countersign_providers::download::download;
use countersign_rules::{refusal::Refusal, screening::list_file};
use countersign_store::{
    Pool,
    audit::Actor,
    lists::{self, Origin},
};
use sha2::{Digest, Sha256};

const REFRESH_EVERY: Duration = Duration::from_secs(60 * 60);

pub fn digest(file: &[u8]) -> Vec<u8> {
    Sha256::new_with_prefix([list_file::READER_VERSION]).chain_update(file).finalize().to_vec()
}

/// False if none was due. A list that cannot be had keeps its entries, and says why.
pub async fn refresh_one(pool: &Pool) -> Result<bool, Refusal> {
    let Some(origin) = lists::take_due(pool, REFRESH_EVERY).await? else { return Ok(false) };
    let name = origin.name.clone();
    let problem = refresh(pool, origin).await.err().map(|refusal| refusal.message);
    if let Some(problem) = &problem {
        tracing::warn!(list = %name, problem, "a list could not be refreshed");
    }
    lists::set_problem(pool, &name, problem.as_deref()).await?;
    Ok(true)
}

async fn refresh(pool: &Pool, origin: Origin) -> Result<(), Refusal> {
    let url = origin.url.as_deref().unwrap_or_default().parse().map_err(Refusal::internal)?;
    let (file, status) = (download(&url, list_file::MAX_BYTES).await?, origin.status);
    let origin = match digest(&file) {
        digest if digest == origin.digest => return Ok(()),
        digest => Origin { digest, ..origin },
    };
    let list = tokio::task::spawn_blocking(move || list_file::read(&file, status))
        .await
        .map_err(Refusal::internal)??;
    tracing::info!(list = %origin.name, entries = list.entries.len(), of_other_chains = list.foreign, "a list has changed");
    Ok(lists::replace(pool, &origin, &list.entries, Actor::Worker, drop).await?)
}
