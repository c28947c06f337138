//! `countersign doctor`

use std::fmt::Display;

use anyhow::{Result, ensure};
use countersign_market::bridging::{carried_symbol, is_served};
use countersign_providers::{Chain, Chains, services::across::Pairing};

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
            if !keyring.channel_keys().is_empty() {
                report.note(
                    "the keys of stored channels for notices",
                    keys::require_channel_keys(&keyring, &pool).await,
                );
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
    if let Some(chains) = &chains {
        check_bridges(&mut report, environment, chains).await?;
    }
    ensure!(report.faults == 0, "{} of the checks failed", report.faults);
    Ok(())
}

async fn check_chain(report: &mut Report, chain: &Chain, index_budget: u32) {
    let variable = preflight::rpc_variable(chain);
    if !chain.is_configured() {
        return println!("--    {variable} is not set, so {} is off", chain.info.name);
    }
    let mut is_reachable = false;
    for (place, findings) in (1..).zip(chain.check_urls(index_budget).await) {
        is_reachable |= findings.len() > 1;
        for (what, outcome) in findings {
            report.note(format!("{variable}, URL {place}: {what}"), outcome);
        }
    }
    let sending = preflight::send_variable(chain);
    let send_urls = chain.check_send_urls().await;
    if send_urls.is_empty() && chain.info.pending_is_public {
        println!(
            "--    {sending} is not set, so swaps on {} are public before they are mined",
            chain.info.name
        );
    }
    for (place, outcome) in (1..).zip(send_urls) {
        report.note(format!("{sending}, URL {place}"), outcome);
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

async fn check_bridges(report: &mut Report, environment: &Environment, chains: &Chains) -> Result<()> {
    // Across's own API knows no test network.
    let is_own_api = environment.get("ACROSS_API_URL").is_none();
    let mut bridged: Vec<&Chain> = Vec::new();
    for (chain, book) in chains.iter().zip(environment.address_books()?) {
        match chain.bridge() {
            Ok(_) if is_own_api && chain.info.chain_id != book.chain_id => {
                println!("--    Across was not asked about {}, which is no real chain", chain.info.name)
            }
            Ok(_) => bridged.push(chain),
            Err(_) => {}
        }
    }
    for variable in ["ACROSS_API_KEY", "ACROSS_INTEGRATOR_ID"] {
        if is_own_api && bridged.len() > 1 && environment.get(variable).is_none() {
            println!("--    {variable} is not set, so Across may limit or refuse this server's quotes");
        }
    }
    for from in &bridged {
        for to in bridged.iter().filter(|to| to.key() != from.key()) {
            check_routes(report, from, to).await;
        }
    }
    Ok(())
}

async fn check_routes(report: &mut Report, from: &Chain, to: &Chain) {
    let pairings = Pairing::all(&from.info, &to.info);
    let answers = futures::future::join_all(pairings.iter().map(|pairing| is_served(from, *pairing))).await;
    let answered = || pairings.iter().zip(&answers);
    for (pairing, answer) in answered() {
        let (leaves, arrives) = (carried_symbol(from, pairing.leaves), carried_symbol(to, pairing.arrives));
        let route = format!("Across: {leaves} on {} to {arrives} on {}", from.key(), to.key());
        let has_another_way =
            answered().any(|(other, answer)| other.is_alternative_to(pairing) && *answer == Ok(true));
        match answer {
            Ok(false) if has_another_way => {
                println!("--    {route} is not served, and another route stands in")
            }
            Ok(false) => _ = report.note(route, Err::<(), _>("it does not serve this route")),
            Ok(true) | Err(_) => _ = report.note(route, answer.as_ref()),
        }
    }
}
