use chrono::{DateTime, Utc};
use countersign_rules::{
    refusal::{ErrorCode, Refusal},
    scope::Scope,
    sentence::Forms,
    usd::Usd,
};
use countersign_store::{Tx, actions};
use schemars::JsonSchema;
use serde::Serialize;

use super::earnings::{self, EarningsView};
use crate::{
    Call,
    tool::{Group, NoInput, Requirement, Risk, Spec, Task, Tool},
};

pub struct FeeAnalysis;

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    /// Claimed or not, of the wrapped coin alone, at today's price.
    creator_fees_usd: Option<Usd>,
    launches: Vec<EarningsView>,
    /// The wallet has older launches than its last 50.
    partial: bool,
    /// Of this server's actions, as valued then.
    gas_usd: Usd,
    gas_by_tool: Vec<GasView>,
    as_of: DateTime<Utc>,
}

#[derive(Serialize, JsonSchema)]
struct GasView {
    tool: String,
    actions: i64,
    amount: String,
    usd_value: Usd,
}

impl Tool for FeeAnalysis {
    type Input = NoInput;
    const SPEC: Spec = Spec {
        id: "fee_analysis",
        title: "Fees earned and paid",
        description: "The creator fees that the wallet has earned, and the gas that its actions here have cost.",
        group: Group::Launch,
        scope: Scope::Read,
        risk: Risk::ReadOnly,
        requirements: &[Requirement::Chain],
        takes_chain: true,
        forms: Some(Forms {
            verbs: &[],
            patterns: &[
                "(analyze|analyse|break down|summarize|summarise) my [creator] (fees|gas) [and (gas|fees)]",
                "[my|a] (fee|fees|gas) (analysis|report|summary)",
                "how much (gas have i (paid|spent)|have i (paid|spent) (in|on) (gas|fees)|have i (earned|made) (in|from) [creator] fees)",
            ],
            clauses: &["<show>", "so far"],
            examples: &["how much have I earned in fees"],
        }),
    };
}

impl Task for FeeAnalysis {
    type Prepared = Output;
    type Output = Output;

    async fn check(call: &Call<'_>, _: &NoInput) -> Result<(), Refusal> {
        call.chain.require_configured()
    }

    async fn prepare(call: &Call<'_>, _: NoInput) -> Result<Output, Refusal> {
        let (launches, is_all) = match earnings::launches(call).await {
            Err(refusal) if refusal.error == ErrorCode::NotConfigured => (Vec::new(), true),
            Err(refusal) => return Err(refusal),
            Ok((tokens, is_all)) => (earnings::earnings(call, &tokens).await?, is_all),
        };
        let earned: Option<Usd> =
            launches.iter().flat_map(|own| [own.claimable.coins_usd, own.claimed.coins_usd]).sum();
        let paid =
            actions::gas_paid(call.pool(), call.caller.customer, call.chain.key(), call.wallet.address)
                .await?;
        let gas_by_tool: Vec<GasView> = paid
            .into_iter()
            .map(|paid| GasView {
                tool: paid.tool,
                actions: paid.actions,
                amount: paid.amount,
                usd_value: Usd(paid.micros.unsigned_abs().into()),
            })
            .collect();
        let gas_usd = gas_by_tool.iter().map(|paid| paid.usd_value).sum();
        let earned_words = earned.map_or_else(
            || "fees that have no price just now".to_owned(),
            |earned| format!("${earned} in creator fees"),
        );
        Ok(Output {
            summary: format!(
                "On {}, the wallet has earned {earned_words}, and paid ${gas_usd} in gas.",
                call.chain.info.name
            ),
            creator_fees_usd: earned,
            launches,
            partial: !is_all,
            gas_usd,
            gas_by_tool,
            as_of: Utc::now(),
        })
    }

    async fn commit(_: &Call<'_>, _: &mut Tx, output: Output) -> Result<Output, Refusal> {
        Ok(output)
    }
}
