use countersign_rules::{
    launch::Name,
    refusal::{ErrorCode, Refusal},
    scope::Scope,
    text::quoted,
    usd::Usd,
};
use countersign_store::{Tx, paper};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Call,
    tool::{Group, Risk, Spec, Task, Tool},
    views::paper::hiding_note,
};

pub struct ConfigurePaperAgent;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// Needed the first time.
    name: Option<Name>,
    /// Whether the leaderboard shows its name and results; at first, false.
    public: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    name: String,
    public: bool,
    cash_usd: Usd,
}

impl Tool for ConfigurePaperAgent {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "configure_paper_agent",
        title: "Set up a paper agent",
        description: "Joins the paper league with $100,000 of paper money, or renames or hides this account's agent. It never resets results.",
        group: Group::Paper,
        scope: Scope::Trade,
        risk: Risk::ChangesAccount,
        requirements: &[],
        takes_chain: false,
        forms: None,
    };
}

impl Task for ConfigurePaperAgent {
    type Prepared = Input;
    type Output = Output;

    async fn prepare(_: &Call<'_>, input: Input) -> Result<Input, Refusal> {
        Ok(input)
    }

    async fn commit(call: &Call<'_>, tx: &mut Tx, input: Input) -> Result<Output, Refusal> {
        let customer = call.caller.customer;
        let earlier = paper::agent(&mut **tx, customer).await?;
        let name =
            input.name.map(|name| name.to_string()).or(earlier.as_ref().map(|agent| agent.name.clone()));
        let name = name.ok_or_else(|| ErrorCode::InvalidInput.because("name: A new agent needs one."))?;
        let public = input.public.unwrap_or(earlier.as_ref().is_some_and(|agent| agent.is_public));
        if !paper::configure(tx, customer, &name, public).await? {
            return Err(ErrorCode::InvalidInput.because("name: Another public agent has it. Choose another."));
        }
        let note = earlier.as_ref().map_or("", hiding_note);
        let cash_usd = earlier.map_or(countersign_rules::paper::STARTING_CASH, |agent| agent.cash.usd());
        let summary = format!(
            "The paper agent {} is {}, and has ${cash_usd} in cash.{note}",
            quoted(&name),
            if public { "public" } else { "private" }
        );
        Ok(Output { summary, name, public, cash_usd })
    }
}
