use chrono::{DateTime, TimeDelta, Utc};
use countersign_market::swaps::pooled;
use countersign_rules::{
    asset::TokenName,
    refusal::{Candidate, ErrorCode, Refusal},
    scope::Scope,
    sentence::Forms,
    usd::{Price, Usd},
};
use countersign_store::index::candles::{self, Candle, Series};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::subject;
use crate::{
    Call,
    paging::bad_cursor,
    tool::{Group, Mode, Read, Requirement, Risk, Spec, Tool},
    views::Freshness,
};

/// An hour's minutes, with the one that has just begun.
const DEFAULT_CANDLES: u16 = 61;

pub struct TokenPriceHistory;

/// In minutes.
#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema, TS)]
#[ts(rename = "PriceInterval")]
pub enum Interval {
    #[serde(rename = "1m")]
    Minute = 1,
    #[serde(rename = "5m")]
    FiveMinutes = 5,
    #[serde(rename = "15m")]
    QuarterHour = 15,
    #[serde(rename = "30m")]
    HalfHour = 30,
    #[serde(rename = "1h")]
    Hour = 60,
    #[serde(rename = "4h")]
    FourHours = 240,
    #[serde(rename = "1d")]
    Day = 1_440,
}

/// In hours.
#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema, TS)]
#[ts(rename = "PriceWindow")]
pub enum Window {
    #[serde(rename = "1h")]
    Hour = 1,
    #[serde(rename = "6h")]
    SixHours = 6,
    #[serde(rename = "12h")]
    HalfDay = 12,
    #[serde(rename = "24h")]
    Day = 24,
    #[serde(rename = "7d")]
    Week = 168,
    #[serde(rename = "30d")]
    Month = 720,
}

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    token: TokenName,
    /// Default: one that suits the window.
    interval: Option<Interval>,
    /// Default 24h.
    window: Option<Window>,
    #[schemars(range(min = 1, max = 400))]
    limit: Option<u16>,
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema, TS)]
pub struct PriceHistory {
    summary: String,
    token: Candidate,
    interval: Interval,
    window: Window,
    /// From before the window's first swap to after its last. Null if it has none.
    change_percent: Option<String>,
    /// The oldest first. An interval with no swap has none.
    candles: Vec<PriceCandle>,
    freshness: Freshness,
    next_cursor: Option<String>,
}

/// In dollars for one token, or for one share of a stock.
#[derive(Serialize, JsonSchema, TS)]
pub struct PriceCandle {
    start: DateTime<Utc>,
    open: Price,
    high: Price,
    low: Price,
    close: Price,
    volume_usd: Usd,
    swaps: i64,
}

impl Window {
    fn usual_interval_and_name(self) -> (Interval, &'static str) {
        match self {
            Self::Hour => (Interval::Minute, "hour"),
            Self::SixHours => (Interval::QuarterHour, "6 hours"),
            Self::HalfDay => (Interval::HalfHour, "12 hours"),
            Self::Day => (Interval::Hour, "24 hours"),
            Self::Week => (Interval::FourHours, "7 days"),
            Self::Month => (Interval::Day, "30 days"),
        }
    }
}

impl Tool for TokenPriceHistory {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "token_price_history",
        title: "Price history",
        description: "A token's dollar candles and change, from indexed swaps. Pages run back in time.",
        group: Group::Tokens,
        scope: Scope::Read,
        risk: Risk::ReadOnly,
        requirements: &[Requirement::SwapVenue],
        takes_chain: true,
        forms: Some(Forms::of_phrasebook(&["MEME chart for the last 24 hours"])),
    };
}

impl Read for TokenPriceHistory {
    type Output = PriceHistory;
    const MODE: Mode = Mode::Direct;

    async fn read(call: &Call<'_>, input: Input) -> Result<PriceHistory, Refusal> {
        let (chain, pool, window) = (call.chain, call.pool(), input.window.unwrap_or(Window::Day));
        let (usual, name) = window.usual_interval_and_name();
        let interval = input.interval.unwrap_or(usual);
        if (interval as i64) < 60 && (window as i64) > 24 {
            return Err(ErrorCode::InvalidInput.because("interval: A window of over 24h needs 1h or more."));
        }
        chain.require_configured()?;
        let (freshness, token) =
            futures::try_join!(Freshness::required(pool, chain), subject::resolve(call, &input.token))?;
        let time = |cursor: String| DateTime::from_timestamp_secs(cursor.trim().parse::<u32>().ok()?.into());
        let until = input.cursor.map(|cursor| time(cursor).ok_or_else(bad_cursor)).transpose()?;
        let (contract, limit) = ([pooled(chain, &token)], input.limit.unwrap_or(DEFAULT_CANDLES));
        let since = Utc::now() - TimeDelta::hours(window as i64);
        let series = Series {
            chain: chain.key(),
            token: contract[0],
            interval: TimeDelta::minutes(interval as i64),
            since,
            until,
            limit: limit + 1,
        };
        let (mut found, moves, first_hour) = futures::try_join!(
            candles::read(pool, series),
            candles::moves(pool, chain.key(), &contract, since),
            candles::first_hour(pool, chain.key())
        )?;
        let has_more = found.len() > limit.into();
        found.truncate(limit.into());
        let shown = |price: &Price| token.unit_price(&price.of_whole(token.decimals));
        let moved = moves.get(&contract[0]).map(|moved| (moved, moved.open.change_to(&moved.close)));
        let (label, place) = (token.label(), &chain.info.name);
        let mut summary = match &moved {
            Some((moved, change)) => format!(
                "In the last {name} on {place}, {label} went from ${} to ${} ({change}%).",
                shown(&moved.open).rounded(),
                shown(&moved.close).rounded()
            ),
            None => format!(
                "The index has no swap of {label} on {place} in the last {name}. token_price has its price now."
            ),
        };
        if let Some(first) = first_hour.filter(|first| *first > since) {
            summary +=
                &format!(" The index has no swaps from before {} UTC.", first.format("%Y-%m-%d %H:%M"));
        }
        let view = |candle: &Candle| PriceCandle {
            start: candle.start,
            open: shown(&candle.open),
            high: shown(&candle.high),
            low: shown(&candle.low),
            close: shown(&candle.close),
            volume_usd: Usd(candle.micros.unsigned_abs().into()),
            swaps: candle.swaps,
        };
        Ok(PriceHistory {
            summary,
            interval,
            window,
            freshness,
            token: token.candidate(),
            change_percent: moved.map(|(_, change)| change.to_string()),
            next_cursor: found.last().filter(|_| has_more).map(|oldest| oldest.start.timestamp().to_string()),
            candles: found.iter().rev().map(view).collect(),
        })
    }
}
