use chrono::Utc;
use countersign_rules::{
    amount::AskedAmount,
    asset::TokenName,
    ids::OrderId,
    mandate::{Interval, Schedule, Size, Start, Transfer},
    recipient::Recipient,
    refusal::{ErrorCode, Refusal},
    scope::Scope,
};
use countersign_store::Tx;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Call,
    mandates::{
        Amendment, draft_transfer,
        managing::{self, Change, Family, Operation, Output, Prepared, Selector},
    },
    tool::{Group, Requirement, Risk, Spec, Task, Tool},
    tools::recipients,
};

pub struct TransferScheduleManage;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    operation: Operation,
    /// Which to change. token or recipient can pick it too.
    order_id: Option<OrderId>,
    token: Option<TokenName>,
    /// Of each transfer: "50" or "$25".
    amount: Option<AskedAmount>,
    /// An address or an alias, fixed from now on.
    recipient: Option<Recipient>,
    /// "day", "2 weeks", "month".
    every: Option<Interval>,
    /// The most in all, like amount.
    budget: Option<AskedAmount>,
    /// With budget, or in its place.
    #[schemars(range(min = 1))]
    times: Option<u32>,
    /// A date or a time; default: now.
    starts_at: Option<Start>,
    /// Default: as long as the budget needs.
    #[schemars(range(min = 1, max = 8_760))]
    expires_in_hours: Option<u16>,
}

impl Tool for TransferScheduleManage {
    type Input = Input;
    const TAKES_PREVIEW: bool = true;
    const SPEC: Spec = Spec {
        id: "transfer_schedule_manage",
        title: "Create or change a recurring transfer",
        description: "Sends a token again and again, from the embedded wallet. If fires_unattended is false, give the person countersign_url.",
        group: Group::Tokens,
        scope: Scope::Transfer,
        risk: Risk::MovesFunds,
        requirements: &[Requirement::Chain],
        takes_chain: true,
        forms: Some(super::sentences::SCHEDULES),
    };
}

impl Task for TransferScheduleManage {
    type Prepared = Prepared;
    type Output = Output;

    async fn check(call: &Call<'_>, input: &Input) -> Result<(), Refusal> {
        input.change(call).await.map(drop)
    }

    async fn prepare(call: &Call<'_>, input: Input) -> Result<Prepared, Refusal> {
        managing::prepare(call, input.change(call).await?).await
    }

    async fn commit(call: &Call<'_>, tx: &mut Tx, prepared: Prepared) -> Result<Output, Refusal> {
        managing::commit(call, tx, prepared).await
    }
}

impl Input {
    async fn change(&self, call: &Call<'_>) -> Result<Change, Refusal> {
        let amendment = Amendment::of(self)?;
        if self.operation == Operation::Create {
            let blank = self.blank(call).await?;
            return Ok(Change::Create(
                Box::pin(draft_transfer(call, &blank, None, &amendment)).await?.into(),
            ));
        }
        if self.recipient.is_some() && self.order_id.is_some() {
            return Err(ErrorCode::InvalidInput.because("recipient: It cannot be changed. To pay somebody else, cancel the schedule and make a new one."));
        }
        let recipient = match &self.recipient {
            Some(recipient) => Some(recipients::resolve(call, recipient, None).await?.0),
            None => None,
        };
        let selector = Selector {
            family: Family::Schedules,
            id: self.order_id,
            token: self.token.as_ref(),
            kind: None,
            side: None,
            recipient,
        };
        selector.change(call, self.operation, &amendment).await
    }

    async fn blank(&self, call: &Call<'_>) -> Result<Transfer, Refusal> {
        let missing = [
            (self.token.is_none(), "token"),
            (self.amount.is_none(), "amount"),
            (self.recipient.is_none(), "recipient"),
            (self.every.is_none(), "every"),
            (self.order_id.is_some(), "no order_id, unless the operation is edit"),
        ];
        managing::require_unattended(call, "A recurring transfer", &missing)?;
        let (Some(token), Some(recipient), Some(every)) = (&self.token, &self.recipient, self.every) else {
            return Err(Refusal::internal("a schedule lacks what was required"));
        };
        let token = call.market().resolve(call.chain, token).await?;
        recipients::require_fit(recipient, self.amount.as_ref().map(|amount| (&token, amount)))?;
        let (to, told) = recipients::resolve(call, recipient, token.asset.contract()).await?;
        let name = (!matches!(told, Recipient::Address(_))).then(|| told.to_string());
        let schedule =
            Schedule { every, budget: None, times: None, starts_at: Utc::now(), lasts_for_budget: true };
        Ok(Transfer { token, size: Size::default(), to, name, schedule })
    }
}
