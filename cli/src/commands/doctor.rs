//! `countersign doctor`

use std::fmt::Display;

use anyhow::{Result, ensure};
use countersign_providers::{Chain, Chains};

use super::{keys, migrated_database, preflight};
use crate::environment::Environment;

#[derive(Default)]
struct Report {
    faults: usize,
}

impl Report {
    fn note<T>(&mut self, what: impl Display, outcome: Result<T, impl Display>) -> Option<T> {
        match &outcome {
            Ok(_) => println!("ok    {what}"),
            Err(why) => println!("FAIL  {what}: {why:#}"),
        }
        self.faults += usize::from(outcome.is_err());
        outcome.ok()
    }
}

/// It changes nothing, and goes on past a fault so that one run shows them all.
pub async fn run(environment: &Environment) -> Result<()> {
    let mut report = Report::default();
    let api = (|| {
        anyhow::Ok((
            environment.api()?,
            environment.services()?,
            environment.fetcher()?,
            environment.listen_address()?,
            environment.http_patience()?,
            environment.metrics_address()?,
            environment.trace_collector()?,
        ))
    })();
    if let Some(privy) = report.note("the API's settings", api).and_then(|(settings, ..)| settings.privy) {
        report.note("Privy: the keys of PRIVY_APP_ID", privy.keys_for(None).await);
    }
    let keyring = report.note("the worker's settings", keys::keyring(environment));
    let index_budget = environment.worker().map_or(0, |worker| worker.index_requests_per_second);
    let chains = report.note("the chains' settings", environment.chains());
    if let Some(pool) = report.note("the database, and its migrations", migrated_database(environment).await)
    {
        if let Some(keyring) = keyring {
            if environment.get("WALLET_ENCRYPTION_KEYS").is_some() {
                report.note("the keys of stored wallets", preflight::require_keys(&keyring, &pool).await);
            } else {
                println!("--    WALLET_ENCRYPTION_KEYS is not set here, so it was not checked");
            }
            if !keyring.webhook_keys().is_empty() {
                report.note("the keys of stored webhooks", keys::require_webhook_keys(&keyring, &pool).await);
            }
        }
        if let Some(chains) = &chains {
            report.note(
                "no play secret guards a real chain",
                preflight::refuse_play_secrets(environment, &pool, chains).await,
            );
        }
    }
    for chain in chains.iter().flat_map(Chains::iter) {
        check_chain(&mut report, chain, index_budget).await;
    }
    ensure!(report.faults == 0, "{} of the checks failed", report.faults);
    Ok(())
}

async fn check_chain(report: &mut Report, chain: &Chain, index_budget: u32) {
    let variable = preflight::rpc_variable(chain);
    if !chain.is_configured() {
        return println!("--    {variable} is not set, so {} is off", chain.book.name);
    }
    let mut is_reachable = false;
    for (place, findings) in (1..).zip(chain.check_urls(index_budget).await) {
        is_reachable |= findings.len() > 1;
        for (what, outcome) in findings {
            report.note(format!("{variable}, URL {place}: {what}"), outcome);
        }
    }
    if is_reachable
        && let Some(findings) =
            report.note(format!("{}: reading its contracts", chain.key()), chain.check_contracts().await)
    {
        for (what, outcome) in findings {
            report.note(format!("{}: {what}", chain.key()), outcome);
        }
    }
}
