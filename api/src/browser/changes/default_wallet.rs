use countersign_rules::{
    address::Address,
    origin::Actor,
    refusal::{ErrorCode, Refusal},
};
use countersign_store::{
    Tx,
    accounts::{customers, sessions::Session},
    secret::Secret,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Change, Need};
use crate::App;

#[derive(Deserialize, Serialize, TS)]
pub struct DefaultWallet {
    pub(super) wallet: Address,
}

impl DefaultWallet {
    pub(super) fn in_words(&self) -> String {
        format!("AI clients use this wallet by default: {}", self.wallet)
    }
}

impl Change for DefaultWallet {
    async fn need(&self, _: &App, _: &mut Tx, _: Session) -> Result<Need, Refusal> {
        Ok(Need::signature(self.in_words()))
    }

    async fn apply(self, tx: &mut Tx, owner: Session) -> Result<Option<Secret>, Refusal> {
        let customer = owner.customer_id;
        customers::lock(tx, customer).await?;
        if customers::wallets(&mut **tx, customer).await?.iter().all(|own| own.address != self.wallet) {
            return Err(ErrorCode::NotFound.because("That wallet is not linked to this account."));
        }
        customers::set_canonical(tx, customer, self.wallet, Actor::Owner).await?;
        Ok(None)
    }
}
