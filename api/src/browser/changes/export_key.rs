use alloy_primitives::{Bytes, hex};
use countersign_rules::{
    address::Address,
    custody::Custody,
    key_export,
    notice::{ExportStage, Notice},
    origin::Actor,
    refusal::{ErrorCode, Refusal},
};
use countersign_store::{
    Tx,
    accounts::{customers, key_exports, sessions::Session, withdrawals},
    notices,
    operating::audit::{self, Subject},
    secret::Secret,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::{Change, Confirmation, Need};
use crate::App;

#[derive(Deserialize, Serialize, TS)]
pub struct ExportKey {
    /// An uncompressed point of P-256, whose private half never leaves the browser.
    #[ts(type = "string")]
    browser_key: Bytes,
    /// The message and the owner's signature, which the worker checks for itself.
    #[serde(skip)]
    #[ts(skip)]
    signed: (String, Vec<u8>),
}

async fn exportable(tx: &mut Tx, owner: Session) -> Result<Address, Refusal> {
    if withdrawals::are_held(&mut **tx).await? {
        let why = "The server was restored from a backup, and exports wait until its operator has checked the accounts.";
        return Err(ErrorCode::SafeMode.because(why));
    }
    let wallets = customers::wallets(&mut **tx, owner.customer_id).await?;
    let embedded =
        wallets.iter().find(|wallet| wallet.custody == Custody::Embedded).map(|wallet| wallet.address);
    embedded.ok_or_else(|| ErrorCode::NotFound.because("This account has no embedded wallet."))
}

impl Change for ExportKey {
    async fn need(&self, _: &App, tx: &mut Tx, owner: Session) -> Result<Need, Refusal> {
        let wallet = exportable(tx, owner).await?;
        key_exports::seal(&self.browser_key, wallet, &[]).ok_or_else(|| {
            ErrorCode::InvalidInput
                .because("The browser's key could not be read. Reload the page and try again.")
        })?;
        Ok(Need::Signature(key_export::lines(wallet, &self.browser_key).into()))
    }

    fn take_confirmation(&mut self, Confirmation { signed, .. }: &Confirmation) -> Result<(), Refusal> {
        self.signed = (signed.message.clone(), hex::decode(&signed.signature).unwrap_or_default());
        Ok(())
    }

    async fn apply(self, tx: &mut Tx, owner: Session) -> Result<Option<Secret>, Refusal> {
        let (customer, wallet) = (owner.customer_id, exportable(tx, owner).await?);
        customers::lock(tx, customer).await?;
        key_exports::request(tx, customer, wallet, &self.browser_key, (&self.signed.0, &self.signed.1))
            .await?;
        notices::post(&mut **tx, &[Notice::key_export(customer, wallet, ExportStage::Asked)]).await?;
        audit::record(
            &mut **tx,
            Subject::Customer(customer),
            Actor::Owner,
            "key_export_asked",
            json!({ "wallet": wallet }),
        )
        .await?;
        Ok(None)
    }
}
