use chrono::{DateTime, Utc};
use countersign_market::prices::PriceSource;
use countersign_rules::{
    asset::TokenName,
    refusal::{Candidate, ErrorCode, Refusal},
    report::Warning,
    scope::Scope,
    sentence::Forms,
};
use futures::future::try_join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::subject::{self, identity_warnings};
use crate::{
    Call,
    tool::{Group, Mode, Read, Requirement, Risk, Spec, Tool},
};

const MOST_TOKENS: usize = 20;

pub struct TokenPrice;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// Symbol or address.
    token: Option<TokenName>,
    /// In place of token: up to 20.
    tokens: Option<Vec<TokenName>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    #[serde(flatten)]
    only: Option<Quoted>,
    /// One for each of `tokens`.
    #[serde(skip_serializing_if = "Option::is_none")]
    prices: Option<Vec<Quoted>>,
    as_of: DateTime<Utc>,
}

#[derive(Serialize, JsonSchema)]
struct Quoted {
    #[serde(flatten)]
    token: Candidate,
    /// Of one token, or of one share of a stock. Null if it has no price.
    price_usd: Option<String>,
    /// "feed", "paused_feed", "pool" or "peg".
    price_source: Option<PriceSource>,
    /// When a feed last gave it.
    updated_at: Option<DateTime<Utc>>,
    warnings: Vec<Warning>,
}

impl Tool for TokenPrice {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "token_price",
        title: "Token price",
        description: "The dollar price of one token or several, from its feed or else its deepest pool.",
        group: Group::Tokens,
        scope: Scope::Read,
        risk: Risk::ReadOnly,
        requirements: &[Requirement::Chain],
        takes_chain: true,
        forms: Some(Forms {
            verbs: &[],
            patterns: &[
                "[<whats>] [the] [current|latest|live|spot] [usd|dollar|market|token] (price|value) [of|for] [1|one] <token>",
                "[<whats>] [the] [current|latest|live] <token> [current|usd] [price]",
                "(how much (is|does)|what does|<whats>) [1|one|a] <token> [currently] (worth|cost|[trading] at|going for)",
                "how much is [1|one|a] <token>",
            ],
            clauses: &["<show>", "in (usd|dollars)", "today"],
            examples: &["price of MEME"],
        }),
    };
}

impl Read for TokenPrice {
    type Output = Output;
    const MODE: Mode = Mode::ProviderRead;

    async fn read(call: &Call<'_>, input: Input) -> Result<Output, Refusal> {
        let as_of = Utc::now();
        match (input.token, input.tokens) {
            (Some(name), None) => {
                let (summary, only) = quote(call, &name).await?;
                Ok(Output { summary, only: Some(only), prices: None, as_of })
            }
            (None, Some(names)) if (1..=MOST_TOKENS).contains(&names.len()) => {
                let all = try_join_all(Vec::from_iter(names.iter().map(|name| quote(call, name)))).await?;
                let (sentences, prices): (Vec<_>, _) = all.into_iter().unzip();
                Ok(Output { summary: sentences.join(" "), only: None, prices: Some(prices), as_of })
            }
            _ => {
                Err(ErrorCode::InvalidInput
                    .because(format!("Give either token, or 1 to {MOST_TOKENS} tokens.")))
            }
        }
    }
}

/// With its sentence.
async fn quote(call: &Call<'_>, name: &TokenName) -> Result<(String, Quoted), Refusal> {
    let token = subject::resolve(call, name).await?;
    let priced = call.market().seek_price(call.chain, &token).await?;
    let price_usd = priced.as_ref().map(|priced| token.unit_price(&priced.price).to_string());
    let (one, chain) = (token.describe_units(1), &call.chain.info.name);
    let summary = match (&price_usd, priced.as_ref().map(|priced| priced.source)) {
        (Some(price), Some(PriceSource::PausedFeed)) => {
            format!("{one} on {chain} was ${price} when its feed paused.")
        }
        (Some(price), _) => format!("{one} on {chain} is ${price}."),
        (None, _) => format!(
            "{} on {chain} has no price: it has no fresh feed, nor a pool of any depth.",
            token.label()
        ),
    };
    let quoted = Quoted {
        price_usd,
        price_source: priced.as_ref().map(|priced| priced.source),
        updated_at: priced.and_then(|priced| priced.updated_at),
        warnings: identity_warnings(call.market(), call.chain, &token).await?,
        token: token.candidate(),
    };
    Ok((summary, quoted))
}
