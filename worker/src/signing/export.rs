//! Encrypts an embedded wallet's key to its owner's browser, once the wait is over. The API sees only the ciphertext.

use std::time::Duration;

use countersign_providers::signatures::is_signed_by_key;
use countersign_rules::{
    key_export,
    notice::{ExportStage, Notice},
    origin::Actor,
    refusal::Refusal,
};
use countersign_store::{
    Tx,
    accounts::{
        customers,
        key_exports::{self, KeyExport},
        sealed_keys,
    },
    notices,
    operating::audit::{self, Subject},
};
use secrecy::zeroize::Zeroizing;
use serde_json::json;

use super::Keyring;
use crate::{Worker, lead_rounds};

const PAUSE: Duration = Duration::from_secs(10);

pub async fn export_forever(worker: &Worker) {
    let round = async || {
        if let Err(refusal) = export_due(worker).await {
            tracing::warn!(error = %refusal.error, "keys could not be exported");
        }
    };
    lead_rounds(worker, "key exports", PAUSE, round).await;
}

async fn export_due(worker: &Worker) -> Result<(), Refusal> {
    let mut tx = worker.services.pool.begin().await?;
    let tell = |export: &KeyExport, stage| Notice::key_export(export.customer_id, export.wallet, stage);
    let mut told = Vec::from_iter(
        key_exports::take_reminders(&mut tx).await?.iter().map(|one| tell(one, ExportStage::Near)),
    );
    for export in key_exports::lock_due(&mut tx).await? {
        let (event, stage) = if !is_signed_by_owner(&mut tx, &export).await? {
            key_exports::remove(&mut *tx, export.customer_id).await?;
            ("key_export_cancelled", ExportStage::Cancelled)
        } else if let Some(sealed) = worker.settings.keyring.seal_for_browser(&mut tx, &export).await? {
            key_exports::complete(&mut tx, &export, &sealed).await?;
            ("key_exported", ExportStage::Done)
        } else {
            continue;
        };
        let (subject, detail) = (Subject::Customer(export.customer_id), json!({ "wallet": export.wallet }));
        audit::record(&mut *tx, subject, Actor::Worker, event, detail).await?;
        told.push(tell(&export, stage));
    }
    notices::post(&mut *tx, &told).await?;
    key_exports::prune(&mut *tx).await?;
    Ok(tx.commit().await?)
}

/// By a wallet that is still linked, and for this very browser key.
async fn is_signed_by_owner(tx: &mut Tx, export: &KeyExport) -> Result<bool, Refusal> {
    let lines = key_export::lines(export.wallet, &export.browser_key.clone().into()).join("\n");
    let owners = customers::plain_wallets(&mut **tx, export.customer_id).await?;
    // Other changes quote text that a client chose, so the lines must be the whole of what was asked.
    Ok(export.message.split("\n\n").nth(1) == Some(&lines)
        && owners.into_iter().any(|owner| is_signed_by_key(owner, &export.message, &export.signature)))
}

impl Keyring {
    /// `None` if this worker cannot open the key, which has been logged.
    async fn seal_for_browser(&self, tx: &mut Tx, export: &KeyExport) -> Result<Option<Vec<u8>>, Refusal> {
        let stored =
            sealed_keys::of(&mut **tx, export.customer_id).await?.filter(|key| key.address == export.wallet);
        let secret =
            stored.and_then(|stored| self.open(&stored).ok()).map(|key| Zeroizing::new(key.to_bytes().0));
        Ok(secret.and_then(|secret| key_exports::seal(&export.browser_key, export.wallet, &*secret)))
    }
}
