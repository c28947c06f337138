//! Makes a customer's embedded wallet, or the spender of one of their own.

use countersign_rules::refusal::Refusal;
use countersign_store::{
    operating::restore,
    queue::runs::{self, Run},
};
use serde_json::json;

use crate::Worker;

pub async fn create(worker: &Worker, run: &Run) -> Result<(), Refusal> {
    let (services, keyring) = (&worker.services, &worker.settings.keyring);
    let is_spender = run.tool == runs::CREATE_SPENDER;
    if !is_spender && restore::has_happened(&services.pool).await? {
        keyring.recover_funded_wallet(&services.pool, &services.market, run.customer_id).await?;
    }
    let mut tx = services.pool.begin().await?;
    let made = if is_spender {
        let wallet = serde_json::from_value(run.input["wallet"].clone()).map_err(Refusal::internal)?;
        keyring.create_spender(&mut tx, run.customer_id, wallet).await
    } else {
        keyring.create_wallet(&mut tx, run.customer_id).await
    };
    match made {
        Ok(wallet) => runs::finish(&mut *tx, run.id, Ok(&json!({ "wallet": wallet }))).await?,
        Err(refusal) if refusal.error.is_transient() => return Err(refusal),
        Err(refusal) => runs::finish(&mut *tx, run.id, Err(&refusal)).await?,
    }
    Ok(tx.commit().await?)
}
