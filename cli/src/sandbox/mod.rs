//! `countersign dev`: the whole product in one process, on the sandbox's Postgres and chains.

pub mod demo;
mod listeners;
mod permitted;
mod seeding;

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, Result};
use countersign_api::{Pages, Resource};
use countersign_capabilities::Toolbox;
use countersign_providers::{
    Chain, ChainSettings, Chains,
    chain::{House, contracts},
    services::across::FeeApi,
};
use countersign_rules::{address::Address, flags::Flag};
use countersign_sandbox::{CHAIN_KEYS, LocalChain, RoughNetwork, Sandbox, WALLET_SCRIPT_PATH};
use countersign_store::{index::cursors, nfts::collections, schema};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::{environment::Environment, manual, serving, telemetry};

#[derive(clap::Args)]
pub struct Options {
    /// Where the sandbox keeps its database, its chains and sandbox.json [default: countersign in your data folder]
    #[arg(long)]
    data_dir: Option<PathBuf>,
    /// The port to listen on, unless MCP_RESOURCE_URL names one; 0 picks a free one [default: 3001]
    #[arg(long)]
    port: Option<u16>,
    /// How many funded customers of each kind to make
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1_000))]
    customers: u16,
    /// How the server meets its chains
    #[arg(long, value_enum, default_value_t = Network::Smooth)]
    network: Network,
    /// Which chains to start, separated by commas. The default chain, robinhood, always starts
    #[arg(long, value_delimiter = ',', default_value = "robinhood,bnb", value_parser = chain_key)]
    chains: Vec<String>,
}

fn chain_key(typed: &str) -> Result<String, String> {
    let key = typed.trim().to_lowercase();
    CHAIN_KEYS
        .contains(&&*key)
        .then_some(key)
        .ok_or_else(|| format!("the sandbox has {}", CHAIN_KEYS.join(", ")))
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Network {
    /// Directly, with a block for each transaction
    Smooth,
    /// As through a hosted node: a block a second, 100 ms on every request, state that lags, capped logs and slow finality
    Rough,
}

struct Running {
    sandbox: Sandbox,
    tasks: JoinSet<Result<()>>,
    stop: CancellationToken,
    mcp_url: String,
    web_url: String,
    manifest_path: PathBuf,
    /// Of the first customer, with every scope.
    api_key: String,
}

pub async fn dev(environment: Environment, options: Options) -> Result<()> {
    let Some(mut running) = Running::start(environment, options).await? else { return Ok(()) };
    running.print_how_to_connect();
    let outcome = running.until_stopped().await;
    running.shut_down().await.and(outcome)
}

impl Running {
    /// `None` if it was interrupted.
    async fn start(environment: Environment, options: Options) -> Result<Option<Self>> {
        let stop = serving::stop_signal()?;
        stop.run_until_cancelled(Self::launch(environment, options, stop.clone())).await.transpose()
    }

    async fn launch(mut environment: Environment, options: Options, stop: CancellationToken) -> Result<Self> {
        let listeners = listeners::bind(&mut environment, options.port).await?;
        for flag in [Flag::EnableCustomerMcp, Flag::EnableSigningHandoffs, Flag::McpDelegatedTradingEnabled] {
            environment.set_default(&flag.to_string(), "true".to_owned());
        }
        environment.set_default("INDEX_REQUESTS_PER_SECOND", "200".to_owned());
        let (api_settings, settings) = (environment.api()?, environment.services()?);
        let (mcp_url, web_url) = (api_settings.url_of(Resource::Full), settings.web_origin.clone());

        let own_folder = |base: Option<PathBuf>| {
            base.map(|base| base.join("countersign")).context("there is no home folder; set HOME")
        };
        let data_dir = options.data_dir.map_or_else(|| own_folder(dirs::data_local_dir()), Ok)?;
        let sandbox = Sandbox::start(countersign_sandbox::Options {
            data_dir: data_dir.clone(),
            cache_dir: own_folder(dirs::cache_dir())?,
            database_url: environment.get("DATABASE_URL").map(str::to_owned),
            customers: options.customers.into(),
            chains: options.chains,
        })
        .await?;
        let manifest_path = data_dir.join("sandbox.json");
        seeding::withdraw_manifest(&manifest_path)?;

        let pool = countersign_store::connect(&environment.database_at(sandbox.database_url())?).await?;
        schema::migrate(&pool).await?;
        // Never the environment's, which may be production's.
        let worker_settings = countersign_worker::Settings {
            keyring: seeding::keyring(&sandbox)?,
            ..worker_settings(&environment)?
        };
        countersign_store::notices::keys::seal_all(&pool, &worker_settings.keyring.channel_keys()).await?;
        let manifest = seeding::seed(&pool, &sandbox, &worker_settings.keyring, &mcp_url, &web_url).await?;
        let rough = match options.network {
            Network::Smooth => None,
            Network::Rough => Some(RoughNetwork::before(sandbox.chains()).await?),
        };
        let rpc_urls = match &rough {
            Some(rough) => rough.urls(),
            None => sandbox.chains().iter().map(|chain| chain.rpc_url.clone()).collect(),
        };
        let services = Toolbox::start(settings, pool, local_chains(&sandbox, rpc_urls)?).await?;
        seeding::seed_nfts(&services, &sandbox).await?;
        let pages = Pages {
            files: countersign_pages::files(),
            manual: manual::FILES,
            extra_script: Some(WALLET_SCRIPT_PATH),
        };
        let router = sandbox.wallet().router(&web_url).merge(countersign_api::router(
            services.clone(),
            api_settings,
            pages,
        ));

        let mut tasks = JoinSet::new();
        for listener in listeners {
            tasks.spawn(serving::serve(listener, router.clone(), stop.clone(), Duration::from_millis(500)));
        }
        let has_index = worker_settings.index_requests_per_second > 0;
        let worker = countersign_worker::run(services.clone(), worker_settings, stop.clone());
        tasks.spawn(async {
            worker.await;
            Ok(())
        });
        if has_index {
            until_indexing(&services).await;
        }
        if let Some(rough) = rough {
            rough.begin().await?;
        }
        manifest.publish(&manifest_path)?;
        Ok(Self { sandbox, tasks, stop, mcp_url, web_url, manifest_path, api_key: manifest.first_api_key() })
    }

    fn print_how_to_connect(&self) {
        println!("\nThe sandbox is running, with play money only. Stop it with Ctrl-C.");
        println!("  MCP endpoint  {}", self.mcp_url);
        println!("  Dashboard     {}/account", self.web_url);
        println!("  Console       {}/operator, as the first Confirming customer", self.web_url);
        println!("  Keys and RPC  {}", self.manifest_path.display());
        self.print_claude_code();
    }

    fn print_claude_code(&self) {
        println!("\nConnect Claude Code:\n  claude mcp add --transport http countersign {}", self.mcp_url);
        println!(
            "Then run /mcp in it, sign in with the Sandbox Wallet (an Unattended customer needs no link), tick \"Ask to trade\", and say: buy $25 of MEME"
        );
    }

    /// Fails if a part ends on its own.
    async fn until_stopped(&mut self) -> Result<()> {
        tokio::select! {
            biased;
            () = self.stop.cancelled() => Ok(()),
            error = self.sandbox.failed() => Err(error),
            Some(ended) = self.tasks.join_next() => ended?,
        }
    }

    async fn shut_down(mut self) -> Result<()> {
        self.stop.cancel();
        // With the database gone the worker cannot drain, and must not keep the rest from stopping.
        let _ = tokio::time::timeout(Duration::from_secs(5), async {
            while self.tasks.join_next().await.is_some() {}
        })
        .await;
        self.tasks.shutdown().await;
        telemetry::stop_logging();
        self.sandbox.stop().await
    }
}

/// Only a stand-in for Telegram is used, since asking for a real bot's updates would take them from production.
pub fn worker_settings(environment: &Environment) -> Result<countersign_worker::Settings> {
    let mut settings = environment.worker()?;
    settings.telegram.take_if(|bot| !bot.is_on_loopback());
    Ok(settings)
}

/// The production contracts on the sandbox's chain ids. The environment's RPC settings play no part.
fn local_chains(sandbox: &Sandbox, rpc_urls: Vec<String>) -> Result<Chains> {
    let bridge_fees = FeeApi::new(sandbox.across_url().parse()?, countersign_sandbox::across_credentials())?;
    let not_set_up = |info| ChainSettings {
        info,
        rpc_urls: Vec::new(),
        send_urls: Vec::new(),
        blockscout_url: None,
        index_start: Some(0),
        opensea: None,
        bridge_fees: bridge_fees.clone(),
        house: House::default(),
    };
    let running = |(local, rpc_url): (&LocalChain, String)| {
        let meme = local.tokens.iter().find(|token| token.label == "MEME");
        let house = House { token: meme.map(|token| Address(token.address)), collection: None };
        anyhow::Ok(ChainSettings {
            rpc_urls: vec![rpc_url.parse()?],
            house,
            ..not_set_up(local.info.clone())
        })
    };
    let mut chains: Vec<_> = sandbox.chains().iter().zip(rpc_urls).map(running).collect::<Result<_>>()?;
    let others = contracts::built_in()
        .into_iter()
        .filter(|info| sandbox.chains().iter().all(|local| local.info.key != info.key));
    chains.extend(others.map(not_set_up));
    Ok(Chains::new(chains)?)
}

/// So that the first read already has an index behind it. A worker that is slow to start holds nothing up for long.
async fn until_indexing(services: &Toolbox) {
    let begun = async {
        for chain in services.market.chains.offered() {
            while !has_history(services, chain).await.unwrap_or(true) {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        }
    };
    let _ = tokio::time::timeout(Duration::from_secs(5), begun).await;
}

/// The chain's past is read, and its own collections are ranked.
async fn has_history(services: &Toolbox, chain: &Chain) -> countersign_store::Result<bool> {
    let progress = cursors::progress(&services.pool, chain.key()).await?;
    let collections = collections::verified(&services.pool, chain.key()).await?;
    Ok(progress.is_some_and(|progress| progress.complete_from == progress.start_block)
        && collections.iter().all(|known| known.is_revealed.is_some()))
}
