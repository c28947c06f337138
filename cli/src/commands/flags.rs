//! `countersign flags`

use anyhow::Result;
use countersign_app::finding;
use countersign_rules::{
    flags::{Flag, Rollout},
    origin::Actor,
};
use countersign_store::operating::flags;
use strum::IntoEnumIterator;

use super::migrated_database;
use crate::environment::Environment;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show each flag's value, and where it comes from
    List,
    /// Store a flag's value; every process follows within a second
    Set {
        #[arg(value_parser = parse_flag)]
        name: Flag,
        /// on, off, or a percentage of customers such as 10%
        value: Rollout,
        /// Wallets or ids of customers who have it on whatever the value, or `none`. Without it, the flag keeps its list
        #[arg(long, value_delimiter = ',')]
        allow: Option<Vec<String>>,
        /// Why, for the audit trail
        #[arg(long)]
        reason: Option<String>,
    },
}

fn parse_flag(name: &str) -> Result<Flag, String> {
    name.parse().map_err(|_| {
        format!("the flags are {}", Flag::iter().map(|flag| flag.to_string()).collect::<Vec<_>>().join(", "))
    })
}

pub async fn run(environment: &Environment, command: Command) -> Result<()> {
    let from_environment = environment.flags()?;
    let pool = migrated_database(environment).await?;
    if let Command::Set { name, value, allow, reason } = command {
        let named = allow.iter().flatten().filter(|name| !name.trim().eq_ignore_ascii_case("none"));
        let allowed = finding::allow_list(&pool, &Vec::from_iter(named.cloned())).await?;
        let (allowed, reason) = (allow.is_some().then_some(allowed.as_slice()), reason.as_deref());
        flags::set(&pool, name, value, allowed, flags::Replacing::Any, Actor::Operator, reason).await?;
    }
    let all = flags::load(&pool, &from_environment).await?;
    for flag in Flag::iter() {
        let (rollout, allowed, source) = all.setting(flag);
        let also = if allowed.is_empty() {
            String::new()
        } else {
            format!(", and on for {} allowed", allowed.len())
        };
        println!("{flag:<30} {:<4} ({source}{also})", rollout.to_string());
        if let Some(stored) = flags::record(&pool, flag).await? {
            let (when, why) =
                (stored.changed_at.format("%F %T UTC"), stored.reason.map(|why| format!(": {why}")));
            println!(
                "    {} stored {} at {when}{}",
                stored.changed_by,
                stored.rollout,
                why.unwrap_or_default()
            );
            for customer in stored.allowed {
                println!("    allowed: {}, with the wallets {}", customer.id, customer.wallets.join(", "));
            }
        }
    }
    Ok(())
}
