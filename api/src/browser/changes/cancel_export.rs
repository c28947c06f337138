use countersign_rules::{
    notice::{ExportStage, Notice},
    origin::Actor,
    refusal::Refusal,
};
use countersign_store::{
    Tx,
    accounts::{key_exports, sessions::Session},
    notices,
    operating::audit::{self, Subject},
    secret::Secret,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::{Change, Need};
use crate::App;

/// Stops an export that waits, or deletes the encrypted key of one that is done.
#[derive(Deserialize, Serialize, TS)]
pub struct CancelExport {}

impl Change for CancelExport {
    async fn need(&self, _: &App, _: &mut Tx, _: Session) -> Result<Need, Refusal> {
        Ok(Need::Nothing)
    }

    async fn apply(self, tx: &mut Tx, owner: Session) -> Result<Option<Secret>, Refusal> {
        let customer = owner.customer_id;
        if let Some(export) =
            key_exports::remove(&mut **tx, customer).await?.filter(|export| export.sealed.is_none())
        {
            notices::post(&mut **tx, &[Notice::key_export(customer, export.wallet, ExportStage::Cancelled)])
                .await?;
            let detail = json!({ "wallet": export.wallet });
            audit::record(
                &mut **tx,
                Subject::Customer(customer),
                Actor::Owner,
                "key_export_cancelled",
                detail,
            )
            .await?;
        }
        Ok(None)
    }
}
