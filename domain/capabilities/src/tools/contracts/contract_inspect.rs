use chrono::{DateTime, Utc};
use countersign_providers::foreign::{Power, Proxy};
use countersign_rules::{
    address::Address,
    asset::{Asset, ChainKey},
    refusal::{Candidate, Refusal},
    report::Warning,
    scope::Scope,
    sentence::Forms,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Call,
    tool::{Group, Mode, Read, Requirement, Risk, Spec, Tool},
    tools::tokens::subject::identity_warnings,
};

pub struct ContractInspect;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    address: Address,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    address: Address,
    chain: ChainKey,
    is_contract: bool,
    code_bytes: usize,
    /// Set for one of this server's venues.
    known_as: Option<String>,
    token: Option<Candidate>,
    standards: Vec<&'static str>,
    proxy: Option<Proxy>,
    /// The zero address if it was given up; null if the contract names none.
    owner: Option<Address>,
    /// Told from the names of its functions, so finding none proves nothing. Null if they are unknown.
    owner_powers: Option<Vec<Power>>,
    warnings: Vec<Warning>,
    as_of: DateTime<Utc>,
}

impl Tool for ContractInspect {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "contract_inspect",
        title: "Inspect a contract",
        description: "What is at an address: the standards it follows, whether it is a proxy, its owner and their powers.",
        group: Group::Contracts,
        scope: Scope::Read,
        risk: Risk::ReadOnly,
        requirements: &[Requirement::Chain],
        takes_chain: true,
        forms: Some(Forms {
            verbs: &[],
            patterns: &[
                "[inspect|analyze|analyse|examine|describe|about|<whats> [at]|who (owns|is the owner of)] <contract> {address:address}",
                "is <contract> {address:address} (a (proxy|contract|token)|an (erc20|erc721|nft)|upgradeable|upgradable)",
                "(what|which) standards does <contract> {address:address} (support|implement|follow)",
            ],
            clauses: &["<show>"],
            examples: &["inspect 0x…"],
        }),
    };
}

impl Read for ContractInspect {
    type Output = Output;
    const MODE: Mode = Mode::ProviderRead;

    async fn read(call: &Call<'_>, input: Input) -> Result<Output, Refusal> {
        let (chain, Input { address }, as_of) = (call.chain, input, Utc::now());
        let (found, token) = futures::try_join!(
            chain.inspect(address),
            call.market().token(chain, Asset::Erc20 { contract: address })
        )?;
        // A price feed states its decimals too.
        let token = token.filter(|_| found.standards.contains(&"ERC-20"));
        let is_delegated = found.proxy.is_some_and(|proxy| proxy.kind == "eip7702");
        let venue = chain
            .info
            .name_of(address)
            .map_or("a contract".to_owned(), |name| format!("a contract of {name}"));
        let what = match (&token, found.proxy) {
            _ if found.code_bytes == 0 => "no contract: it has no code".to_owned(),
            (_, Some(proxy)) if is_delegated => {
                format!("a wallet that runs the code of {}", proxy.implementation)
            }
            (token, proxy) => {
                let kind = token.as_ref().map_or(venue, |token| format!("the token {}", token.label()));
                kind + &proxy
                    .map(|proxy| format!(", as a proxy for {}", proxy.implementation))
                    .unwrap_or_default()
            }
        };
        let mut warnings = match &token {
            Some(token) => identity_warnings(call.market(), chain, token).await?,
            None => Vec::new(),
        };
        warnings.extend(found.unknown_powers());
        Ok(Output {
            warnings,
            summary: format!("{address} on {} is {what}.", chain.info.name),
            address,
            chain: chain.key().clone(),
            is_contract: found.code_bytes > 0 && !is_delegated,
            code_bytes: found.code_bytes,
            known_as: chain.info.name_of(address).map(str::to_owned),
            token: token.map(|token| token.candidate()),
            standards: found.standards,
            proxy: found.proxy,
            owner: found.owner,
            owner_powers: found.powers,
            as_of,
        })
    }
}
