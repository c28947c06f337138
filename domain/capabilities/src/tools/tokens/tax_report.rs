use countersign_rules::{refusal::Refusal, scope::Scope, sentence::Forms, tax::Method};
use countersign_store::Tx;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Call,
    paging::Paging,
    tax,
    tool::{Group, Requirement, Risk, Spec, Task, Tool},
};

pub struct TaxReport;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// In UTC, or "last". Default: this one.
    year: Option<String>,
    /// Default fifo.
    method: Option<Method>,
    #[serde(flatten)]
    paging: Paging,
}

impl Input {
    fn year(&self) -> Result<i32, Refusal> {
        match self.year.as_deref().map(str::trim) {
            Some(word) if word.eq_ignore_ascii_case("last") => Ok(tax::year(None)? - 1),
            digits => tax::year(digits.map(|digits| digits.parse().unwrap_or_default())),
        }
    }
}

impl Tool for TaxReport {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "tax_report",
        title: "Tax report",
        description: "The whole account's disposals in a year, by lot, with proceeds, cost, fees and gain. A null cost is unknown. The account page has it as CSV.",
        group: Group::Tokens,
        scope: Scope::Read,
        risk: Risk::ReadOnly,
        requirements: &[Requirement::Chain],
        takes_chain: false,
        forms: Some(Forms::of_phrasebook(&["my tax report by hifo"])),
    };
}

impl Task for TaxReport {
    type Prepared = tax::TaxReport;
    type Output = tax::TaxReport;

    async fn check(_: &Call<'_>, input: &Input) -> Result<(), Refusal> {
        input.paging.ranked(Vec::<()>::new(), 1)?;
        input.year().map(drop)
    }

    async fn prepare(call: &Call<'_>, input: Input) -> Result<tax::TaxReport, Refusal> {
        let (caller, year) = (call.caller, input.year()?);
        let report = call
            .services
            .tax_report(caller.customer, &caller.wallets, year, input.method.unwrap_or_default())
            .await?;
        let (disposals, next_cursor) = input.paging.ranked(report.disposals, 20)?;
        Ok(tax::TaxReport { disposals, next_cursor, ..report })
    }

    async fn commit(_: &Call<'_>, _: &mut Tx, report: tax::TaxReport) -> Result<tax::TaxReport, Refusal> {
        Ok(report)
    }
}
