//! The paper league, as AI clients and the leaderboard page both see it.

use chrono::{DateTime, Utc};
use countersign_rules::{
    amount::Amount,
    asset::Token,
    ids::PaperOrderId,
    mandate::TradeSide,
    paper::{PaperPrice, STARTING_CASH},
    usd::{Price, Usd},
};
use countersign_store::paper::{Agent, Micros, PaperOrder, Position};
use schemars::JsonSchema;
use serde::Serialize;
use ts_rs::TS;

#[derive(Serialize, JsonSchema, TS)]
pub struct League {
    /// Of the agents that chose to be public, by return.
    pub standings: Vec<PaperStanding>,
    /// When the stalest price in use was read. A paused feed keeps its last.
    pub priced_at: Option<DateTime<Utc>>,
    pub next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema, TS)]
pub struct PaperStanding {
    /// For a private agent, where it would stand.
    pub rank: i64,
    /// Chosen by its owner.
    pub name: String,
    pub equity_usd: Usd,
    /// Cut to four decimals.
    pub return_percent: String,
    /// Its deepest fall from a peak, likewise.
    max_drawdown_percent: String,
    trades: i64,
    since: DateTime<Utc>,
}

#[derive(Serialize, JsonSchema)]
pub struct PaperPortfolio {
    #[serde(flatten)]
    pub standing: PaperStanding,
    pub public: bool,
    /// With what open orders keep for themselves.
    pub cash_usd: Usd,
    pub positions: Vec<PositionView>,
    /// The open ones, and then the latest: 20 in all.
    pub orders: Vec<PaperOrderView>,
}

#[derive(Serialize, JsonSchema)]
pub struct PositionView {
    symbol: String,
    shares: String,
    price_usd: String,
    value_usd: Usd,
    cost_usd: Usd,
    priced_at: DateTime<Utc>,
}

#[derive(Serialize, JsonSchema)]
pub struct PaperOrderView {
    order_id: PaperOrderId,
    /// "filled", "open", "cancelled" or "expired".
    pub status: &'static str,
    symbol: String,
    side: TradeSide,
    shares: String,
    limit_price_usd: Option<String>,
    pub fill_price_usd: Option<String>,
    total_usd: Option<Usd>,
    created_at: DateTime<Utc>,
}

/// For the end of a summary, so that an owner is not left wondering where their public agent went.
pub(crate) fn hiding_note(agent: &Agent) -> &'static str {
    if agent.is_hidden { " The operator has hidden it from the leaderboard." } else { "" }
}

fn percent(millionths: u128) -> String {
    Amount::from(millionths).display(4)
}

fn per_share(stock: &Token, price: Micros) -> String {
    Price::from_feed(price.usd().0.into(), 6)
        .map(|price| stock.unit_price(&price).to_string())
        .unwrap_or_default()
}

fn total(stock: &Token, price: Micros, side: TradeSide, quantity: Amount) -> Usd {
    PaperPrice { usd: price.usd(), decimals: stock.decimals }.total(side, quantity)
}

impl From<&Agent> for PaperStanding {
    fn from(agent: &Agent) -> Self {
        let equity_usd = agent.equity.usd();
        let change = equity_usd.0.abs_diff(STARTING_CASH.0).saturating_mul(1_000_000) / STARTING_CASH.0;
        Self {
            rank: agent.rank,
            name: agent.name.clone(),
            equity_usd,
            return_percent: format!(
                "{}{}",
                if equity_usd < STARTING_CASH && change > 0 { "-" } else { "" },
                percent(change)
            ),
            max_drawdown_percent: percent(agent.deepest.unsigned_abs().into()),
            trades: agent.trades,
            since: agent.created_at,
        }
    }
}

impl From<Position> for PositionView {
    fn from(Position { token, quantity, cost, price, read_at }: Position) -> Self {
        Self {
            shares: token.display(quantity),
            price_usd: per_share(&token, price),
            value_usd: total(&token, price, TradeSide::Sell, quantity),
            cost_usd: cost.usd(),
            priced_at: read_at,
            symbol: token.0.symbol,
        }
    }
}

impl From<PaperOrder> for PaperOrderView {
    fn from(order: PaperOrder) -> Self {
        let (stock, side) = (order.token.0, if order.is_buy { TradeSide::Buy } else { TradeSide::Sell });
        Self {
            order_id: order.id,
            status: match (order.fill_price, order.has_expired) {
                (Some(_), _) => "filled",
                (None, _) if order.is_cancelled => "cancelled",
                (None, false) => "open",
                (None, true) => "expired",
            },
            side,
            shares: stock.display(order.quantity),
            limit_price_usd: order.limit_price.map(|price| per_share(&stock, price)),
            fill_price_usd: order.fill_price.map(|price| per_share(&stock, price)),
            total_usd: order.fill_price.map(|price| total(&stock, price, side, order.quantity)),
            created_at: order.created_at,
            symbol: stock.symbol,
        }
    }
}
