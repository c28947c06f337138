use chrono::{DateTime, Utc};
use countersign_providers::foreign::{Power, Proxy};
use countersign_rules::{
    address::Address,
    refusal::{Candidate, Refusal},
    report::Warning,
    scope::Scope,
    sentence::Forms,
};
use countersign_store::Tx;
use schemars::JsonSchema;
use serde::Serialize;

use super::subject::{Subject, identity_warnings};
use crate::{
    Call,
    tool::{Group, Requirement, Risk, Spec, Task, Tool},
};

use super::trial::{Trial, try_out};

pub struct TokenSafety;

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    #[serde(flatten)]
    token: Candidate,
    #[serde(flatten)]
    trial: Trial,
    /// The zero address if it was given up; null if the contract names none.
    owner: Option<Address>,
    proxy: Option<Proxy>,
    /// Null if they are unknown.
    owner_powers: Option<Vec<Power>>,
    warnings: Vec<Warning>,
    as_of: DateTime<Utc>,
}

impl Tool for TokenSafety {
    type Input = Subject;
    const SPEC: Spec = Spec {
        id: "token_safety",
        title: "Token safety check",
        description: "Simulates a buy and a sale, and reports taxes and what the token's owner can do. It never proves a token safe.",
        group: Group::Tokens,
        scope: Scope::Read,
        risk: Risk::ReadOnly,
        requirements: &[Requirement::Chain],
        takes_chain: true,
        forms: Some(Forms {
            verbs: &[],
            patterns: &[
                "(is|whether|if) <token> [is] (safe [to (buy|sell|trade)]|legit|sellable|a (honeypot|scam|rug [pull]))",
                "[run|do] [a] [the] (safety|security|honeypot|risk) [check|report|scan] [on|of|for] <token>",
                "[audit|scan|vet] <token> [[for] (safety|risks|taxes|[a] honeypot) [check]]",
                "(can i sell|how safe is|is it safe to (buy|sell|trade)|is this token safe) <token>",
                "does <token> have [a|any] [buy|sell|transfer] (taxes|fee|fees)",
            ],
            clauses: &["<show>"],
            examples: &["is MEME safe"],
        }),
    };
}

impl Task for TokenSafety {
    type Prepared = Output;
    type Output = Output;

    async fn check(call: &Call<'_>, input: &Subject) -> Result<(), Refusal> {
        call.chain.require_configured()?;
        input.contract(call).await.map(drop)
    }

    async fn commit(_: &Call<'_>, _: &mut Tx, output: Output) -> Result<Output, Refusal> {
        Ok(output)
    }

    async fn prepare(call: &Call<'_>, input: Subject) -> Result<Output, Refusal> {
        let ((token, contract), chain, as_of) = (input.contract(call).await?, call.chain, Utc::now());
        let (inspection, (trial, finding)) =
            futures::try_join!(chain.inspect(contract), try_out(call, &token))?;
        let mut warnings = identity_warnings(call.market(), chain, &token).await?;
        warnings.extend(trial.warning(&token, &finding));
        warnings.extend(inspection.unknown_powers());
        if inspection.powers.as_ref().is_some_and(|powers| !powers.is_empty()) {
            warnings.push(Warning::new("owner_powers", "Its code has functions with which somebody may change what holders have or can do; see owner_powers."));
        }
        warnings.push(Warning::new("not_a_guarantee", "A token can act otherwise later, for another wallet or for another amount, and its liquidity can be withdrawn."));
        let powers = match inspection.powers.as_deref() {
            Some(powers @ [_, ..]) => {
                let named = Vec::from_iter(
                    powers
                        .iter()
                        .filter_map(|power| Some(serde_json::json!(power).as_str()?.replace('_', " "))),
                );
                format!(" Its code may let somebody do more: {}.", named.join(", "))
            }
            _ => String::new(),
        };
        Ok(Output {
            summary: format!("On {}, {} {finding}{powers}", chain.info.name, token.label()),
            token: token.candidate(),
            trial,
            owner: inspection.owner,
            proxy: inspection.proxy,
            owner_powers: inspection.powers,
            warnings,
            as_of,
        })
    }
}
