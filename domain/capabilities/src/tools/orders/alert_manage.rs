use chrono::{TimeDelta, Utc};
use countersign_rules::{
    asset::TokenName,
    ids::OrderId,
    mandate::{Alert, Edit, Forecast, Terms},
    number::Dollars,
    refusal::{ErrorCode, Refusal},
    scope::Scope,
};
use countersign_store::Tx;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Call,
    mandates::{
        Amendment,
        managing::{self, Change, Family, Output, Prepared, Selector},
    },
    tool::{Group, Requirement, Risk, Spec, Task, Tool},
};

const LIFETIME: TimeDelta = TimeDelta::days(365);

pub struct AlertManage;

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Operation {
    Create,
    Cancel,
}

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    operation: Operation,
    /// To cancel. token can pick it too.
    order_id: Option<OrderId>,
    token: Option<TokenName>,
    above_usd: Option<Dollars>,
    below_usd: Option<Dollars>,
    /// In their place: on whichever side of the price now it is.
    price_usd: Option<Dollars>,
}

impl Tool for AlertManage {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "alert_manage",
        title: "Create or cancel a price alert",
        description: "Sends the person one notice when a token's price reaches a level. It trades nothing.",
        group: Group::Tokens,
        scope: Scope::Profile,
        risk: Risk::ChangesAccount,
        requirements: &[Requirement::Chain],
        takes_chain: true,
        forms: Some(super::sentences::ALERTS),
    };
}

impl Task for AlertManage {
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
        if let Operation::Cancel = self.operation {
            let selector = Selector {
                family: Family::Alerts,
                id: self.order_id,
                token: self.token.as_ref(),
                kind: None,
                side: None,
                recipient: None,
            };
            return selector.change(call, managing::Operation::Cancel, &Amendment::default()).await;
        }
        let token = self
            .token
            .as_ref()
            .filter(|_| (self.above_usd.is_some() || self.below_usd.is_some()) != self.price_usd.is_some());
        let token = token.ok_or_else(|| {
            ErrorCode::InvalidInput
                .because("An alert needs token, and above_usd or below_usd, or else price_usd.")
        })?;
        let token = call.market().resolve(call.chain, token).await?;
        let priced = call.market().seek_price(call.chain, &token).await?.ok_or_else(|| {
            ErrorCode::NoPrice
                .because(format!("{} has no dollar price to watch. token_price says more.", token.label()))
        })?;
        let threshold = |given: &Option<Dollars>| given.clone().map(|dollars| dollars.0);
        let (above, below) = match threshold(&self.price_usd) {
            Some(level) if token.whole_price(&level) > priced.price => (Some(level), None),
            Some(level) => (None, Some(level)),
            None => (threshold(&self.above_usd), threshold(&self.below_usd)),
        };
        let alert = Alert { token, above, below };
        if alert.is_met(&priced.price, &priced.price) {
            let price = alert.token.unit_price(&priced.price).rounded();
            return Err(ErrorCode::InvalidInput.because(format!(
                "The price is ${price}, so it is there already. Give a level that it has yet to reach."
            )));
        }
        let (terms, expires_at) = (Terms::Alert(alert.into()), Utc::now() + LIFETIME);
        Ok(Change::Create(
            Edit { edition: 0, terms, expires_at, forecast: Forecast::default(), peak: None }.into(),
        ))
    }
}
