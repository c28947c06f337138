use countersign_rules::{refusal::Refusal, scope::Scope, text::quoted};
use countersign_store::paper;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Call,
    tool::{Group, Mode, Read, Risk, Spec, Tool},
    views::paper::{League, PaperPortfolio, hiding_note},
};

pub struct GetPaperAgentLeague;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    #[schemars(range(min = 1, max = 100))]
    limit: Option<u16>,
    /// The previous page's next_cursor.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    /// The caller's own; null until configure_paper_agent.
    portfolio: Option<PaperPortfolio>,
    #[serde(flatten)]
    league: League,
    leaderboard_url: String,
}

impl Tool for GetPaperAgentLeague {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "get_paper_agent_league",
        title: "Paper league",
        description: "The paper trading league's standings, and this account's own paper portfolio. No real money.",
        group: Group::Paper,
        scope: Scope::Read,
        risk: Risk::ReadOnly,
        requirements: &[],
        takes_chain: false,
        forms: None,
    };
}

impl Read for GetPaperAgentLeague {
    type Output = Output;
    const MODE: Mode = Mode::Direct;

    async fn read(call: &Call<'_>, input: Input) -> Result<Output, Refusal> {
        let (pool, customer) = (call.pool(), call.caller.customer);
        let (agent, positions, orders) = futures::try_join!(
            paper::agent(pool, customer),
            paper::positions(pool, customer),
            paper::orders(pool, customer, None)
        )?;
        let note = agent.as_ref().map_or("", hiding_note);
        let portfolio = agent.map(|agent| PaperPortfolio {
            standing: (&agent).into(),
            public: agent.is_public,
            cash_usd: agent.cash.usd(),
            positions: positions.into_iter().map(Into::into).collect(),
            orders: orders.into_iter().map(Into::into).collect(),
        });
        let summary = match portfolio.as_ref().map(|own| &own.standing) {
            Some(own) => format!("{} has ${} of paper money, a return of {}%, and ranks {}.{note}", quoted(&own.name), own.equity_usd, own.return_percent, own.rank),
            None => "This account has no paper agent. configure_paper_agent makes one, with $100,000 of paper money.".to_owned(),
        };
        Ok(Output {
            summary,
            portfolio,
            league: call.services.league(input.cursor.as_deref(), input.limit.unwrap_or(20)).await?,
            leaderboard_url: format!("{}/league", call.services.settings.web_origin),
        })
    }
}
