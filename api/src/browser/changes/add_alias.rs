use countersign_rules::{
    recipient::Contact,
    refusal::{ErrorCode, Refusal},
    typed,
};
use countersign_store::{Tx, accounts::sessions::Session, secret::Secret};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Change, Need};
use crate::{App, browser::aliases};

/// With no `chain_id`, it is for any chain. It needs no signature, since it is not trusted until it is confirmed.
#[derive(Deserialize, Serialize, TS)]
pub struct AddAlias {
    alias: String,
    address: String,
    #[ts(optional)]
    chain_id: Option<u64>,
}

impl Change for AddAlias {
    async fn need(&self, _: &App, _: &mut Tx, _: Session) -> Result<Need, Refusal> {
        Ok(Need::Nothing)
    }

    async fn apply(self, tx: &mut Tx, owner: Session) -> Result<Option<Secret>, Refusal> {
        let chain_id = self.chain_id.map(|id| id.to_string().parse()).transpose()?;
        let (alias, address) = (typed::read("alias", &self.alias)?, typed::read("address", &self.address)?);
        let contact = Contact { alias, address, chain_id };
        if !aliases::lock(tx, owner.customer_id).await?.admit(&contact)? {
            let message = format!("The book already has \"{}\", with this address.", contact.alias);
            return Err(ErrorCode::InvalidInput.because(message).at("alias"));
        }
        aliases::add(tx, owner.customer_id, &[contact]).await?;
        Ok(None)
    }
}
