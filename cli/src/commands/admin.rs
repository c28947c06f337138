//! `countersign admin`

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use countersign_app::finding;
use countersign_market::Market;
use countersign_rules::{address::Address, asset::ChainKey, ids::ConnectionId, origin::Actor, scope::Scope};
use countersign_store::{
    accounts::{connections, customers},
    index::cursors,
    oauth::{
        clients,
        credentials::{self, Kind},
    },
    secret::Secret,
};

use super::{
    collections, console, keys, launchpad, league, migrated_database, reconcile, records, screening, tokens,
};
use crate::{environment::Environment, text_file};

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    Console(console::Command),
    #[command(flatten)]
    Records(records::Command),
    /// Find and hide names in the paper league
    #[command(subcommand)]
    League(league::Command),
    /// Make an API key for a wallet's account, and print it once
    CreateKey {
        wallet: Address,
        /// Shown on the signing page as who asked
        #[arg(long)]
        name: String,
        /// Of read, profile, trade, bridge, transfer and launch
        #[arg(long, value_delimiter = ',', default_value = "read")]
        scopes: Vec<Scope>,
    },
    /// List the API keys and OAuth connections of a wallet's account
    Connections { wallet: Address },
    /// End a connection or a key, and cancel its unsigned actions
    Revoke { connection: ConnectionId },
    #[command(flatten)]
    Screening(screening::Command),
    /// Use this copy of a client's metadata document, and never fetch it
    PinClient { file: PathBuf },
    /// Undo `pin-client`
    UnpinClient { client_id: String },
    /// List the pinned clients
    PinnedClients,
    /// Manage the verified tokens and their price feeds
    #[command(subcommand)]
    Tokens(tokens::Command),
    /// Manage the verified NFT collections and their slugs
    #[command(subcommand)]
    Collections(collections::Command),
    /// Deploy the contract that token_launch needs, paid for by the key in DEPLOYER_PRIVATE_KEY
    DeployLaunchpad { chain: ChainKey },
    /// Show how far each chain has been indexed
    Index,
    #[command(flatten)]
    Restore(reconcile::Command),
    /// Encrypt every embedded wallet and channel for notices under the first of WALLET_ENCRYPTION_KEYS
    RotateWalletKeys,
}

pub async fn run(environment: &Environment, command: Command) -> Result<()> {
    let pool = migrated_database(environment).await?;
    match command {
        Command::Console(command) => console::run(environment, &pool, command).await?,
        Command::Records(command) => records::run(&pool, command).await?,
        Command::League(command) => league::run(&pool, command).await?,
        Command::CreateKey { wallet, name, scopes } => {
            let customer = customers::find_or_create(&pool, wallet, None).await?;
            let key = Secret::generate(Kind::ApiKey.prefix());
            let connection = credentials::add_api_key(&pool, &key, customer, &name, scopes.into()).await?;
            eprintln!("Made {connection}. The key is shown only now:");
            println!("{}", key.expose());
        }
        Command::Connections { wallet } => {
            for connection in connections::list_live(&pool, finding::owner_of(&pool, wallet).await?).await? {
                let scopes: Vec<String> = connection.scopes.iter().map(|scope| scope.to_string()).collect();
                println!(
                    "{}\t{}\t{}\t{}",
                    connection.id,
                    connection.created_at.date_naive(),
                    scopes.join(","),
                    connection.requester.name
                );
            }
        }
        Command::Screening(command) => screening::run(&pool, command).await?,
        Command::PinClient { file } => {
            let text = text_file::read(&file)?.with_context(|| format!("there is no {}", file.display()))?;
            let client = countersign_api::read_document(text.as_bytes(), &environment.app_schemes()?)
                .map_err(|why| anyhow!("{} cannot be pinned. {why}", file.display()))?;
            clients::pin(&pool, &client).await?;
            println!(
                "Pinned {} ({}), with the callbacks {}",
                client.id,
                client.name,
                client.redirect_uris.join(" ")
            );
        }
        Command::UnpinClient { client_id } => {
            ensure!(clients::unpin(&pool, client_id.trim()).await?, "{client_id} is not pinned");
        }
        Command::PinnedClients => clients::pinned(&pool).await?.iter().for_each(|id| println!("{id}")),
        Command::Tokens(command) => tokens::run(environment, pool, command).await?,
        Command::Collections(command) => {
            collections::run(Market::new(pool.clone(), environment.chains()?), &pool, command).await?
        }
        Command::DeployLaunchpad { chain } => launchpad::deploy(environment, &chain).await?,
        Command::Restore(command) => reconcile::run(environment, &pool, command).await?,
        Command::Index => {
            for book in environment.address_books()? {
                let Some(progress) = cursors::progress(&pool, &book.key).await? else {
                    println!("{}: not indexed", book.key);
                    continue;
                };
                let (block, left) = (progress.cursor.number, progress.complete_from - progress.start_block);
                println!(
                    "{}: at block {block}, {} behind the head, as of {}; {left} blocks of history left, back to block {}",
                    book.key,
                    progress.head_block.saturating_sub(block),
                    progress.indexed_at.format("%F %T UTC"),
                    progress.start_block
                );
            }
        }
        Command::RotateWalletKeys => keys::rotate(environment, &pool).await?,
        Command::Revoke { connection } => {
            let mut tx = pool.begin().await?;
            ensure!(
                connections::revoke(&mut tx, connection, Actor::Operator, connections::Revocation::Asked)
                    .await?,
                "there is no live connection {connection}"
            );
            tx.commit().await?;
            println!("Revoked {connection}.");
        }
    }
    Ok(())
}
