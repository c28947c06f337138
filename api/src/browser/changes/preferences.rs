use countersign_capabilities::arguments::Object;
use countersign_rules::{
    address::Address,
    origin::Actor,
    preferences::{Adjustment, Limit},
    refusal::{ErrorCode, Refusal},
    typed,
};
use countersign_store::{
    Tx,
    accounts::{customers, sessions::Session},
    secret::Secret,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::{Change, Need, default_wallet::DefaultWallet};
use crate::App;

const LIMITS: [&str; 2] = ["per_action_limit_usd", "daily_limit_usd"];

#[derive(Deserialize, Serialize, TS)]
pub struct Preferences {
    /// Its limits are as they were typed.
    #[ts(as = "Adjustment")]
    adjustment: Object,
    /// Becomes the default with the same signature, since unattended trading does nothing for a wallet that the server cannot sign with.
    #[ts(optional)]
    default_wallet: Option<Address>,
}

impl Preferences {
    fn adjustment(&self) -> Result<Adjustment, Refusal> {
        let mut fields = self.adjustment.clone();
        for field in LIMITS {
            if let Some(value) = fields.get_mut(field)
                && let Some(text) = value.as_str()
            {
                *value = json!(typed::read::<Limit>(field, &typed::amount(text))?);
            }
        }
        serde_json::from_value(fields.into()).map_err(|_| {
            ErrorCode::InvalidInput.because("There is no such setting. Reload the page and try again.")
        })
    }

    fn default_wallet(&self) -> Option<DefaultWallet> {
        self.default_wallet.map(|wallet| DefaultWallet { wallet })
    }
}

impl Change for Preferences {
    async fn need(&self, _: &App, tx: &mut Tx, owner: Session) -> Result<Need, Refusal> {
        let (adjustment, current) = (self.adjustment()?, customers::lock(tx, owner.customer_id).await?);
        if self.default_wallet.is_none() && !current.adjusted(adjustment).are_looser_than(current) {
            return Ok(Need::Nothing);
        }
        let mut lines = adjustment.in_words();
        lines.extend(self.default_wallet().map(|change| change.in_words()));
        Ok(Need::Signature(lines))
    }

    async fn apply(self, tx: &mut Tx, owner: Session) -> Result<Option<Secret>, Refusal> {
        let customer = owner.customer_id;
        let current = customers::lock(tx, customer).await?;
        customers::set_preferences(tx, customer, current, current.adjusted(self.adjustment()?), Actor::Owner)
            .await?;
        match self.default_wallet() {
            Some(change) => change.apply(tx, owner).await,
            None => Ok(None),
        }
    }
}
