use countersign_rules::{
    ids::ReportId,
    origin::Actor,
    refusal::{ErrorCode, Refusal},
    scope::Scope,
    screening::Screened,
    sentence::Forms,
    text::clean,
};
use countersign_store::{
    Tx,
    accounts::customers,
    screening::asset_reports::{self, ReportState},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Call,
    tool::{Group, Risk, Spec, Task, Tool},
};

const MOST_PENDING: i64 = 50;
const MAX_REASON_CHARS: usize = 1_000;

pub struct AssetReport;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// An address, a domain or a URL.
    asset: Screened,
    /// What happened, for the operator. Up to 1,000 characters.
    reason: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: &'static str,
    report_id: ReportId,
    asset: Screened,
    state: ReportState,
}

impl Tool for AssetReport {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "asset_report",
        title: "Report a scam",
        description: "Reports an address or a site to the operator. Nothing is blocked unless they accept it.",
        group: Group::Risk,
        scope: Scope::Profile,
        risk: Risk::ChangesAccount,
        requirements: &[],
        takes_chain: false,
        forms: Some(Forms {
            verbs: &[],
            patterns: &[
                "(report|flag) [the|this] [address|token|site|website|link|url|domain] {asset:screened} (as|for|because) {reason:rest}",
            ],
            clauses: &[],
            examples: &["report claim-rewards.example for phishing"],
        }),
    };
}

impl Task for AssetReport {
    type Prepared = Input;
    type Output = Output;

    async fn check(_: &Call<'_>, input: &Input) -> Result<(), Refusal> {
        if !(1..=MAX_REASON_CHARS).contains(&clean(&input.reason, usize::MAX).chars().count()) {
            return Err(ErrorCode::InvalidInput
                .because(format!("reason must have 1 to {MAX_REASON_CHARS} characters.")));
        }
        Ok(())
    }

    async fn prepare(_: &Call<'_>, input: Input) -> Result<Input, Refusal> {
        Ok(input)
    }

    async fn commit(call: &Call<'_>, tx: &mut Tx, Input { asset, reason }: Input) -> Result<Output, Refusal> {
        let (customer, reason, state) =
            (call.caller.customer, clean(&reason, MAX_REASON_CHARS), ReportState::Pending);
        customers::lock(tx, customer).await?;
        let earlier = asset_reports::latest(&mut **tx, customer, &asset).await?;
        if let Some(earlier) = earlier.filter(|earlier| earlier.state == state && earlier.reason == reason) {
            return Ok(Output {
                summary: "The same report already waits for the operator.",
                report_id: earlier.id,
                asset,
                state,
            });
        }
        if asset_reports::count_pending(&mut **tx, Some(customer)).await? >= MOST_PENDING {
            return Err(ErrorCode::RateLimited.because(format!(
                "This account has {MOST_PENDING} reports that the operator has not reviewed yet."
            )));
        }
        let report_id =
            asset_reports::file(tx, customer, &asset, &reason, Actor::Client(call.caller.connection)).await?;
        Ok(Output {
            summary: "The report waits for the operator. Nothing is blocked unless they accept it.",
            report_id,
            asset,
            state,
        })
    }
}
