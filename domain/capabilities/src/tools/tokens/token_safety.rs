use chrono::{DateTime, Utc};
use countersign_market::{
    swaps::{Ask, Exact},
    tokens::native,
};
use countersign_providers::foreign::{Power, Proxy};
use countersign_rules::{
    address::Address,
    amount::{Amount, Bps},
    asset::Token,
    refusal::{Candidate, ErrorCode, Refusal},
    report::Warning,
    scope::Scope,
    sentence::Forms,
    usd::Usd,
};
use countersign_store::Tx;
use schemars::JsonSchema;
use serde::Serialize;

use super::subject::{Subject, identity_warnings};
use crate::{
    Call,
    tool::{Group, Requirement, Risk, Spec, Task, Tool},
};

const TRIAL_SIZE: Usd = Usd::dollars(20);
/// A hundredth of a coin.
const UNPRICED_TRIAL_SIZE: u128 = 10u128.pow(16);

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

/// Null is what could not be tried.
#[derive(Default, Serialize, JsonSchema)]
struct Trial {
    can_buy: Option<bool>,
    can_sell: Option<bool>,
    buy_tax_bps: Option<Bps>,
    sell_tax_bps: Option<Bps>,
    transfer_tax_bps: Option<Bps>,
}

impl Tool for TokenSafety {
    type Input = Subject;
    const SPEC: Spec = Spec {
        id: "token_safety",
        title: "Token safety check",
        description: "Simulates a buy and a sale, and reports taxes and what the token's owner can do; poll get_run_status. It never proves a token safe.",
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
        warnings.extend(
            (trial.can_sell == Some(false))
                .then(|| Warning::new("cannot_be_sold", format!("{} {finding}", token.label()))),
        );
        warnings.extend(inspection.unknown_powers());
        if inspection.powers.as_ref().is_some_and(|powers| !powers.is_empty()) {
            warnings.push(Warning::new("owner_powers", "Its code has functions with which somebody may change what holders have or can do; see owner_powers."));
        }
        warnings.push(Warning::new("not_a_guarantee", "A token can act otherwise later, for another wallet or for another amount, and its liquidity can be withdrawn."));
        Ok(Output {
            summary: format!("On {}, {} {finding}", chain.info.name, token.label()),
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

/// With the end of a sentence about the token.
async fn try_out(call: &Call<'_>, token: &Token) -> Result<(Trial, String), Refusal> {
    let (market, chain, coin, one_coin) =
        (call.market(), call.chain, native(call.chain), Amount::from(10u128.pow(18)));
    let worth = market.value(chain, &coin, one_coin).await;
    let amount = worth
        .map_or(UNPRICED_TRIAL_SIZE.into(), |worth| one_coin.scaled(TRIAL_SIZE.0.into(), worth.0.into()));
    let ask = Ask {
        chain,
        wallet: call.wallet.address,
        pay: &coin,
        receive: token,
        exact: Exact::Input,
        amount,
        spender: None,
    };
    let route = match market.route(ask).await {
        Ok(route) if route.only_wraps() => {
            return Ok((Trial::default(), "is the wrapped native coin, and needs no pool.".to_owned()));
        }
        Err(refusal) if refusal.error == ErrorCode::NoRoute => {
            return Ok((Trial::default(), "has no pool to be tried in.".to_owned()));
        }
        route => route?,
    };
    let Some(trip) = route.round_trip(ask).await? else {
        return Ok((
            Trial { can_buy: Some(false), ..Trial::default() },
            "could not be bought in simulation.".to_owned(),
        ));
    };
    let sale = trip.sale.map(|proceeds| (proceeds, route.fee_on_selling(proceeds)));
    let (can_sell, finding) = match &sale {
        Err(reason) => (false, format!("could be bought in simulation, but not sold again.{reason}")),
        Ok((proceeds, _)) if proceeds.times(2) < amount => {
            (false, "could be bought in simulation, but sold again only for less than half.".to_owned())
        }
        Ok((_, tax)) => (
            true,
            format!(
                "was bought and sold again in simulation, with a tax of {} on buying and {tax} on selling.",
                route.token_fee
            ),
        ),
    };
    let trial = Trial {
        can_buy: Some(true),
        can_sell: Some(can_sell),
        buy_tax_bps: Some(route.token_fee),
        sell_tax_bps: sale.ok().map(|(_, tax)| tax),
        transfer_tax_bps: trip.transfer.map(|delivered| route.fee_on_transfer(delivered)),
    };
    Ok((trial, finding))
}
