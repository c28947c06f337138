use std::cmp::Ordering;

use chrono::{TimeDelta, Utc};
use countersign_rules::{
    asset::Token,
    refusal::{Candidate, Refusal},
    scope::Scope,
    sentence::Forms,
    usd::{Change, Usd},
};
use countersign_store::index::{candles, volume::Traded};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Call,
    paging::Paging,
    tool::{Group, Mode, Read, Requirement, Risk, Spec, Tool},
    views::Freshness,
};

pub struct MarketTrending;

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
enum Window {
    #[serde(rename = "15m")]
    QuarterHour,
    #[serde(rename = "1h")]
    Hour,
    #[serde(rename = "6h")]
    SixHours,
    #[serde(rename = "24h")]
    Day,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Sort {
    Volume,
    Gainers,
    Losers,
}

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// Default 24h.
    window: Option<Window>,
    /// Default volume. Gainers and losers are among the 200 most traded.
    sort: Option<Sort>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    window: Window,
    tokens: Vec<Trending>,
    freshness: Freshness,
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Trending {
    #[serde(flatten)]
    token: Candidate,
    volume_usd: Usd,
    buys: i64,
    sells: i64,
    /// From before the window's first swap to after its last.
    price_change_percent: Option<String>,
}

impl Tool for MarketTrending {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "market_trending",
        title: "Trending tokens",
        description: "The most traded tokens, or the gainers or losers, from this server's index of swaps. Volume can be faked, and says nothing of safety.",
        group: Group::Tokens,
        scope: Scope::Read,
        risk: Risk::ReadOnly,
        requirements: &[Requirement::SwapVenue],
        takes_chain: true,
        forms: Some(Forms {
            verbs: &[],
            patterns: &[
                "[<whats>] [the] [top] [{limit:count}] (trending|hot|hottest|top|[most] popular|most (traded|active)) [tokens|coins|memecoins]",
                "(what|which) (tokens|coins) are (trending|hot|popular)",
                "[the] top {limit:count} (tokens|coins)",
            ],
            clauses: &[
                "<show>",
                "by volume",
                "[in|over|for|of] [the] [last|past|this] ((15m|15 (min|minutes)) {window=15m}|(hour|1 (h|hour)) {window=1h}|6 (h|hours) {window=6h}|(day|today|24 (h|hours)) {window=24h})",
            ],
            examples: &["top 5 tokens in the last hour"],
        }),
    };
}

impl Read for MarketTrending {
    type Output = Output;
    const MODE: Mode = Mode::Direct;

    async fn read(call: &Call<'_>, input: Input) -> Result<Output, Refusal> {
        let (chain, window) = (call.chain, input.window.unwrap_or(Window::Day));
        chain.require_configured()?;
        let freshness = Freshness::required(call.pool(), chain).await?;
        let (minutes, words) = match window {
            Window::QuarterHour => (15, "15 minutes"),
            Window::Hour => (60, "hour"),
            Window::SixHours => (360, "6 hours"),
            Window::Day => (1_440, "24 hours"),
        };
        let length = TimeDelta::minutes(minutes);
        let traded = call.market().trending(chain, length).await?;
        let tokens = Vec::from_iter(traded.iter().map(|(_, traded)| traded.token));
        let moves = candles::moves(call.pool(), chain.key(), &tokens, Utc::now() - length).await?;
        let mut all = Vec::from_iter(traded.into_iter().map(|(token, traded)| {
            let change = moves.get(&traded.token).map(|moved| moved.open.change_to(&moved.close));
            (token, traded, change)
        }));
        let (kind, direction) = match input.sort.unwrap_or(Sort::Volume) {
            Sort::Volume => ("most traded tokens", None),
            Sort::Gainers => ("tokens that rose most", Some(Ordering::Greater)),
            Sort::Losers => ("tokens that fell most", Some(Ordering::Less)),
        };
        if let Some(direction) = direction {
            all.retain(|(.., change)| change.as_ref().is_some_and(|change| change.direction() == direction));
            all.sort_by(
                |(.., one), (.., other)| if direction.is_lt() { one.cmp(other) } else { other.cmp(one) },
            );
        }
        let (page, next_cursor) = input.paging.ranked(all, 15)?;
        let describe = |(token, traded, change): (Token, Traded, Option<Change>)| Trending {
            token: token.candidate(),
            volume_usd: traded.volume(),
            buys: traded.buys,
            sells: traded.sells,
            price_change_percent: change.map(|change| change.to_string()),
        };
        let summary = format!("The {kind} on {} in the last {words}.", chain.info.name);
        Ok(Output {
            summary,
            window,
            tokens: page.into_iter().map(describe).collect(),
            freshness,
            next_cursor,
        })
    }
}
