//! `countersign admin actions` and `admin audit`

use anyhow::Result;
use chrono::TimeDelta;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use countersign_app::finding;
use countersign_rules::{address::Address, ids::ActionId, refusal::ErrorCode, sought::Sought};
use countersign_store::{
    Pool,
    operating::{
        actions::{self, ActionFilter},
        audit,
        operations::Window,
        outcomes::Outcome,
    },
};
use serde::Serialize;
use strum::{IntoEnumIterator, VariantNames};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print actions as JSON lines, newest first, each with what it was and why it ended
    Actions {
        /// A customer's wallet, a transaction's hash, or the id of a customer, client, connection, action or request
        #[arg(long, default_value = "")]
        find: Sought,
        #[arg(long, value_parser = PossibleValuesParser::new(Outcome::VARIANTS).try_map(|name| name.parse::<Outcome>()))]
        outcome: Option<Outcome>,
        /// Only those that ended with this code, such as policy_rejected
        #[arg(long, value_parser = parse_error)]
        error: Option<ErrorCode>,
        /// Only those that `admin outcomes` counts for this many hours
        #[arg(long, value_parser = clap::value_parser!(i32).range(1..=744))]
        hours: Option<i32>,
        /// Only dry runs
        #[arg(long, conflicts_with = "live")]
        dry_run: bool,
        /// No dry runs
        #[arg(long)]
        live: bool,
        /// Only those that are older than this action
        #[arg(long)]
        before: Option<ActionId>,
        #[arg(long, default_value_t = 50)]
        limit: u16,
    },
    /// Print the audit trail as JSON lines, newest first; by default, all but the steps of actions
    Audit {
        /// An address, a site, a flag, any id, or `operator` for every operator's changes
        #[arg(long, conflicts_with_all = ["wallet", "action"])]
        find: Option<Sought>,
        /// Everything of this wallet's account
        #[arg(long, conflicts_with = "action")]
        wallet: Option<Address>,
        #[arg(long)]
        action: Option<ActionId>,
        /// Only what is older than the event with this id
        #[arg(long)]
        before: Option<i64>,
        #[arg(long, default_value_t = 50)]
        limit: u16,
    },
}

fn parse_error(name: &str) -> Result<ErrorCode, &'static str> {
    ErrorCode::iter()
        .find(|code| code.to_string().eq_ignore_ascii_case(name.trim()))
        .ok_or("there is no such code; `admin outcomes` lists those that have occurred")
}

pub async fn run(pool: &Pool, command: Command) -> Result<()> {
    match command {
        Command::Actions { find, outcome, error, hours, dry_run, live, before, limit } => {
            let now = countersign_store::now(pool).await?;
            let filter = ActionFilter {
                among: finding::actions_of(pool, &find).await?,
                outcome,
                error: error.map(|code| code.to_string()),
                dry_run: (dry_run || live).then_some(dry_run),
                asked: hours.map(|periods| Window { period: TimeDelta::hours(1), periods }.span_at(now)),
                before,
                limit,
            };
            print_lines(&actions::list(pool, &filter).await?)
        }
        Command::Audit { find, wallet, action, before, limit } => {
            let sought = match wallet {
                Some(wallet) => Sought::Customer(finding::owner_of(pool, wallet).await?),
                None => action.map(Sought::Action).or(find).unwrap_or(Sought::Anything),
            };
            print_lines(&audit::list(pool, &sought, before, limit).await?)
        }
    }
}

fn print_lines(rows: &[impl Serialize]) -> Result<()> {
    for row in rows {
        println!("{}", serde_json::to_string(row)?);
    }
    Ok(())
}
