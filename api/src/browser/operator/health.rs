//! The queue, the chains, and what has become of actions.

use axum::{Json, extract::State};
use chrono::TimeDelta;
use countersign_capabilities::overview::ChainHealth;
use countersign_store::operating::{
    actions::{self, ActionEntry},
    operations::{self, Backlog, ErrorCount, Period, Window},
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Operator;
use crate::{
    Shared,
    browser::{Answer, Params},
};

#[derive(Serialize, TS)]
pub struct Health {
    backlog: Backlog,
    chains: Vec<ChainHealth>,
    troubled: Vec<ActionEntry>,
}

#[derive(Deserialize, TS)]
pub struct OutcomesQuery {
    range: OutcomesRange,
}

/// In periods of five minutes, an hour and a UTC day.
#[derive(Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum OutcomesRange {
    Hour,
    Day,
    Month,
}

impl OutcomesRange {
    pub(super) fn window(self) -> Window {
        match self {
            Self::Hour => Window { period: TimeDelta::minutes(5), periods: 12 },
            Self::Day => Window { period: TimeDelta::hours(1), periods: 24 },
            Self::Month => Window { period: TimeDelta::days(1), periods: 30 },
        }
    }
}

#[derive(Serialize, TS)]
pub struct Outcomes {
    live: Series,
    dry_run: Series,
}

#[derive(Serialize, TS)]
pub struct Series {
    periods: Vec<Period>,
    errors: Vec<ErrorCount>,
}

pub async fn show(State(app): Shared, _: Operator) -> Answer<Health> {
    let pool = &app.services.pool;
    Ok(Json(Health {
        backlog: operations::backlog(pool).await?,
        chains: ChainHealth::of_all(pool, &app.services.market.chains).await?,
        troubled: actions::troubled(pool).await?,
    }))
}

pub async fn outcomes(
    State(app): Shared,
    _: Operator,
    Params(query): Params<OutcomesQuery>,
) -> Answer<Outcomes> {
    let pool = &app.services.pool;
    let window = query.range.window();
    let series = |dry_run| async move {
        let periods = operations::periods(pool, window, dry_run).await?;
        operations::errors(pool, window, dry_run).await.map(|errors| Series { periods, errors })
    };
    Ok(Json(Outcomes { live: series(false).await?, dry_run: series(true).await? }))
}
