//! `countersign admin league`

use anyhow::{Context, Result, bail};
use countersign_app::finding;
use countersign_rules::{ids::CustomerId, origin::Actor, sought::Sought, text::folded};
use countersign_store::{
    Pool,
    paper::{self, LeagueName},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the public and the hidden names, each with its owner
    List {
        /// Only names that have this, private ones included
        #[arg(long, default_value = "")]
        find: String,
    },
    /// Take an agent off the leaderboard, whatever it is named later
    Hide(Change),
    /// Undo `hide`
    Restore(Change),
}

#[derive(clap::Args)]
pub struct Change {
    /// The agent's whole name, or its owner's wallet or id
    agent: String,
    /// Why, for the audit trail
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    reason: String,
}

pub async fn run(pool: &Pool, command: Command) -> Result<()> {
    let (Change { agent, reason }, hidden) = match command {
        Command::Hide(change) => (change, true),
        Command::Restore(change) => (change, false),
        Command::List { find } => {
            paper::names(pool, &find).await?.iter().for_each(|found| println!("{}", line(found)));
            return Ok(());
        }
    };
    let owner = owner_of(pool, &agent).await?;
    let name = paper::set_hidden(pool, owner, hidden, &reason, Actor::Operator).await?;
    let name = name.with_context(|| format!("{owner} has no paper agent"))?;
    println!("{} {name:?}, the agent of {owner}.", if hidden { "Hid" } else { "Restored" });
    Ok(())
}

fn line(found: &LeagueName) -> String {
    let standing = match &found.hidden_because {
        Some(why) => format!("hidden: {why}"),
        None if found.is_owner_suspended => "its owner is suspended".to_owned(),
        None if found.is_public => "public".to_owned(),
        None => "private".to_owned(),
    };
    format!(
        "{}\t{}\t{}\t{standing}",
        found.name,
        found.customer_id,
        found.wallet.as_deref().unwrap_or_default()
    )
}

/// An agent can be named after another customer's id or wallet, so those never count as names.
async fn owner_of(pool: &Pool, agent: &str) -> Result<CustomerId> {
    if matches!(agent.parse(), Ok(Sought::Address(_) | Sought::Customer(_))) {
        return Ok(finding::customer(pool, agent).await?);
    }
    let mut named = paper::names(pool, agent).await?;
    named.retain(|found| folded(&found.name) == folded(agent));
    match &named[..] {
        [only] => Ok(only.customer_id),
        [] => bail!("no agent has that name; `admin league list --find` takes part of one"),
        several => bail!(
            "several agents have that name, so give its owner's id:\n{}",
            Vec::from_iter(several.iter().map(line)).join("\n")
        ),
    }
}
