use countersign_capabilities::arguments::Object;
use countersign_rules::{
    ids::MandateId,
    mandate::{Edit, Event},
    origin::Actor,
    refusal::Refusal,
    typed,
};
use countersign_store::{Tx, accounts::sessions::Session, mandates, secret::Secret};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{
    Change, Need,
    countersign_order::{countersignature, particulars},
};
use crate::{App, browser::orders::own_mandate};

#[derive(Deserialize, Serialize, TS)]
pub struct EditOrder {
    order: MandateId,
    /// What changes, as `order_manage` or `transfer_schedule_manage` takes it.
    #[ts(type = "Record<string, string>")]
    fields: Object,
    #[serde(default)]
    #[ts(skip)]
    drafted: Option<Drafted>,
}

#[derive(Deserialize, Serialize)]
struct Drafted {
    edit: Box<Edit>,
    /// The message says so, or its signature would lift limits that the owner was not asked about.
    is_countersigned: bool,
}

impl Change for EditOrder {
    async fn prepare(&mut self, app: &App, owner: Session) -> Result<(), Refusal> {
        let mandate = own_mandate(&app.services.pool, owner.customer_id, self.order).await?;
        mandate.require_live(chrono::Utc::now())?;
        let mut fields = self.fields.clone();
        for value in fields.values_mut() {
            if let Value::String(text) = value {
                *text = typed::fine_amount(text)?;
            }
        }
        let edit = app.services.draft_edit(owner.customer_id, &mandate, fields).await?;
        self.drafted = Some(Drafted { edit: edit.into(), is_countersigned: mandate.is_countersigned });
        Ok(())
    }

    async fn need(&self, _: &App, tx: &mut Tx, owner: Session) -> Result<Need, Refusal> {
        let mandate = own_mandate(&mut **tx, owner.customer_id, self.order).await?;
        let Drafted { edit, is_countersigned } = self.drafted.as_ref().ok_or_else(mandates::not_found)?;
        if !mandate.is_loosened_by(edit) {
            return Ok(Need::Nothing);
        }
        if *is_countersigned {
            return countersignature(&mandate, edit);
        }
        let (noun, terms) = (mandate.terms.kind().noun(), edit.terms.in_words_until(edit.expires_at));
        Ok(Need::Signature(vec![
            format!("Change the {noun} {}, within my limits: {terms}.", mandate.name()),
            particulars(&mandate),
        ]))
    }

    async fn apply(self, tx: &mut Tx, owner: Session) -> Result<Option<Secret>, Refusal> {
        let Drafted { edit, is_countersigned } = self.drafted.ok_or_else(mandates::not_found)?;
        let event = Event::EditedByOwner { edit, is_countersigned };
        mandates::change(tx, owner.customer_id, self.order, event, Actor::Owner).await?;
        Ok(None)
    }
}
