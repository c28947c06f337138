//! What the operator's console shows and does, at the command line. Only this grants its roles.

use anyhow::{Result, ensure};
use chrono::TimeDelta;
use countersign_app::finding;
use countersign_capabilities::overview::ChainHealth;
use countersign_rules::{address::Address, origin::Actor};
use countersign_store::{
    Pool,
    operating::{
        actions,
        operations::{self, Window},
        operators::{self, Role},
        suspensions,
    },
};

use crate::environment::Environment;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Let a wallet use the console at /operator
    Grant {
        wallet: Address,
        /// viewer or admin
        role: Role,
    },
    /// Undo `grant`
    Dismiss { wallet: Address },
    /// List who may use the console
    Operators,
    /// Show the queue, each chain's RPC and index, and stuck and unresolved actions
    Status,
    /// Count what became of recent actions, with dry runs apart
    Outcomes {
        #[arg(long, default_value_t = 24, value_parser = clap::value_parser!(i32).range(1..=744))]
        hours: i32,
    },
    /// Stop a customer's AI clients and keys, or one OAuth client for everybody
    Suspend(Suspension),
    /// Undo `suspend`
    Reinstate(Suspension),
    /// List the suspended customers, and the OAuth clients
    Standing {
        /// Only clients whose id, name or host has this
        #[arg(long, default_value = "")]
        find: String,
    },
}

#[derive(clap::Args)]
pub struct Suspension {
    /// A customer's wallet or id, or a client's id
    subject: String,
    /// Why, for the audit trail
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    reason: String,
}

pub async fn run(environment: &Environment, pool: &Pool, command: Command) -> Result<()> {
    match command {
        Command::Grant { wallet, role } => {
            operators::grant(pool, wallet, role).await?;
            println!("{wallet} can now sign in at /operator, as {role}.");
        }
        Command::Dismiss { wallet } => {
            ensure!(operators::dismiss(pool, wallet).await?, "{wallet} has no role")
        }
        Command::Operators => {
            operators::list(pool).await?.iter().for_each(|(wallet, role)| println!("{wallet}\t{role}"))
        }
        Command::Status => status(environment, pool).await?,
        Command::Outcomes { hours } => {
            outcomes(pool, Window { period: TimeDelta::hours(1), periods: hours }).await?
        }
        Command::Suspend(suspension) => suspension.set(pool, true).await?,
        Command::Reinstate(suspension) => suspension.set(pool, false).await?,
        Command::Standing { find } => {
            let suspended =
                |why: Option<String>| why.map(|why| format!("\tsuspended: {why}")).unwrap_or_default();
            for customer in suspensions::customers(pool, None).await? {
                println!(
                    "{}\t{}{}",
                    customer.id,
                    customer.wallets.join(","),
                    suspended(customer.suspended_because)
                );
            }
            for client in suspensions::clients(pool, find.trim()).await? {
                println!(
                    "{}\t{}\t{} connections{}",
                    client.id,
                    client.name,
                    client.connections,
                    suspended(client.suspended_because)
                );
            }
        }
    }
    Ok(())
}

impl Suspension {
    async fn set(&self, pool: &Pool, suspended: bool) -> Result<()> {
        let (subject, reason) = (self.subject.trim(), &self.reason);
        let exists = if Address::is_attempted(subject) || subject.to_lowercase().starts_with("cus_") {
            suspensions::set_for_customer(
                pool,
                finding::customer(pool, subject).await?,
                suspended,
                reason,
                Actor::Operator,
            )
            .await?
        } else {
            suspensions::set_for_client(pool, subject, suspended, reason, Actor::Operator).await?
        };
        ensure!(exists, "there is no client {subject}; `admin standing` lists them");
        println!("{} {subject}.", if suspended { "Suspended" } else { "Reinstated" });
        Ok(())
    }
}

async fn status(environment: &Environment, pool: &Pool) -> Result<()> {
    let backlog = operations::backlog(pool).await?;
    println!("workers: {}", backlog.workers);
    println!("queued: {}, the oldest for {} s", backlog.queued, backlog.oldest_queued_seconds);
    println!("webhook messages due: {}", backlog.webhooks_due);
    println!("push messages due: {}", backlog.push_due);
    println!("Telegram messages due: {}", backlog.telegram_due);
    for health in ChainHealth::of_all(pool, &environment.chains()?).await? {
        let rpc = match health.rpc {
            Some(rpc) => format!(
                "block {}, {} s old, in {} ms",
                rpc.head_block, rpc.head_age_seconds, rpc.answered_in_ms
            ),
            None if health.configured => "no answer".to_owned(),
            None => "not set here".to_owned(),
        };
        let index = health.index.map_or("none".to_owned(), |index| {
            format!(
                "block {}, {} blocks and {} s behind, {} blocks of history left",
                index.block, index.lag_blocks, index.lag_seconds, index.backfill_blocks
            )
        });
        println!("{} RPC: {rpc}\n{0} index: {index}", health.chain);
    }
    println!("stuck: {}\nunfunded: {}", backlog.stuck, backlog.unfunded);
    println!("slow bridges: {}\nunresolved: {}", backlog.slow_bridges, backlog.unresolved);
    for action in actions::troubled(pool).await? {
        let relayer = action.destination.map(|chain| format!("Deposited, waiting for a relayer on {chain}."));
        let (since, why) = (action.since.format("%F %T UTC"), action.parked.or(relayer).unwrap_or_default());
        println!(
            "{}\t{}\t{} since {since}\t{}\t{}\t{why}",
            action.action_id, action.request_id, action.state, action.wallet, action.title
        );
    }
    Ok(())
}

async fn outcomes(pool: &Pool, window: Window) -> Result<()> {
    let ms = |value: Option<i64>| value.map_or("-".to_owned(), |value| value.to_string());
    for (heading, dry_run) in [("Live", false), ("Dry run", true)] {
        println!(
            "{heading}\nhour (UTC)        unattended  by link  rejected  failed  dropped  open  decision p50/p95 ms  completion p50/p95 ms"
        );
        for hour in operations::periods(pool, window, dry_run).await? {
            let counts = [hour.unattended, hour.by_link, hour.rejected, hour.failed, hour.dropped, hour.open];
            let [unattended, by_link, rejected, failed, dropped, open] = counts;
            let decision = format!("{}/{}", ms(hour.decision_p50_ms), ms(hour.decision_p95_ms));
            let completion = format!("{}/{}", ms(hour.completion_p50_ms), ms(hour.completion_p95_ms));
            if counts != [0; 6] {
                println!(
                    "{}  {unattended:>10}  {by_link:>7}  {rejected:>8}  {failed:>6}  {dropped:>7}  {open:>4}  {decision:>19}  {completion:>21}",
                    hour.start.format("%F %R")
                );
            }
        }
        for error in operations::errors(pool, window, dry_run).await? {
            println!("{}: {}", error.error, error.count);
        }
    }
    Ok(())
}
