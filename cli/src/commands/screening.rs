//! `countersign admin block`, `allow`, `label`, `unlist`, `check` and `lists`

use std::{fs::File, io::Read, path::PathBuf};

use anyhow::{Context, Result, ensure};
use countersign_providers::services::download::download;
use countersign_rules::{
    origin::Actor,
    screening::{
        CHAINPATROL, ListName, MAX_REASON_CHARS, Mark, OPERATOR, Screened,
        list_file::{self, digest},
    },
    text::{clean, spreadsheet_text},
};
use countersign_store::{
    Pool,
    screening::{
        blocklist,
        lists::{self, Origin},
    },
};
use indicatif::ProgressBar;
use url::Url;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Let nobody pay or approve an address, or buy its token; or mark a site as a scam
    Block(Entry),
    /// Overrule a list that blocks an address or a site
    Allow(Entry),
    /// Name an exchange or another service, at which traces stop
    Label { asset: Screened, name: String },
    /// Undo `block`, `allow` or `label`
    Unlist(Removal),
    /// Show what every source says of an address or a site
    Check { asset: Screened },
    /// Manage the imported lists of addresses and sites
    #[command(subcommand)]
    Lists(Lists),
}

#[derive(clap::Args)]
pub struct Entry {
    /// An address, a domain or a URL
    asset: Screened,
    /// Customers see it
    #[arg(long)]
    reason: String,
}

#[derive(clap::Args)]
pub struct Removal {
    asset: Screened,
    /// Take back the block. Which entry to take back must be said only if there are two
    #[arg(long)]
    block: bool,
    /// Take back the entry that allows it
    #[arg(long)]
    allow: bool,
    /// Take back the label
    #[arg(long)]
    label: bool,
    /// Why, for the audit trail
    #[arg(long)]
    reason: Option<String>,
}

#[derive(clap::Subcommand)]
pub enum Lists {
    /// Read a CSV, JSON or text file, in place of any list of that name
    Import {
        #[command(flatten)]
        list: Target,
        file: PathBuf,
    },
    /// Import from a URL, now and then every hour
    Subscribe {
        #[command(flatten)]
        list: Target,
        url: Url,
    },
    /// Remove a list with its entries
    Remove { name: ListName },
    /// Show the lists
    List,
    /// Print as CSV what a list, `operator` or `chainpatrol` says
    Export { source: String },
}

#[derive(clap::Args)]
pub struct Target {
    name: ListName,
    /// Of entries that state none: blocked, allowed or service
    #[arg(long = "as", default_value = "blocked")]
    status: Mark,
}

pub async fn run(pool: &Pool, command: Command) -> Result<()> {
    let asset = match command {
        Command::Lists(command) => return manage(pool, command).await,
        Command::Block(Entry { asset, reason }) => mark(pool, asset, Mark::Blocked, &reason).await?,
        Command::Allow(Entry { asset, reason }) => mark(pool, asset, Mark::Allowed, &reason).await?,
        Command::Label { asset, name } => mark(pool, asset, Mark::Service, &name).await?,
        Command::Unlist(removal) => take_back(pool, removal).await?,
        Command::Check { asset } => asset,
    };
    let dossier = blocklist::dossier(pool, &asset).await?;
    println!(
        "{asset} is {}.",
        dossier.deciding().map_or_else(|| "unknown".to_owned(), |listing| listing.describe())
    );
    for listing in dossier.0 {
        println!(
            "{}\t{}\t{}\t{}",
            listing.asset,
            listing.status,
            listing.source,
            listing.reason.unwrap_or_default()
        );
    }
    Ok(())
}

async fn mark(pool: &Pool, asset: Screened, status: Mark, reason: &str) -> Result<Screened> {
    let reason = clean(reason, MAX_REASON_CHARS);
    ensure!(!reason.is_empty(), "the reason or name is empty");
    blocklist::set(pool, &asset, status, &reason, Actor::Operator).await?;
    Ok(asset)
}

async fn take_back(pool: &Pool, Removal { asset, block, allow, label, reason }: Removal) -> Result<Screened> {
    let options = [
        (Mark::Blocked, block, "--block"),
        (Mark::Allowed, allow, "--allow"),
        (Mark::Service, label, "--label"),
    ];
    let (is_named, dossier) = (block || allow || label, blocklist::dossier(pool, &asset).await?);
    let stands = |status| {
        dossier.0.iter().any(|one| one.asset == asset && one.source == OPERATOR && one.status == status)
    };
    let meant = Vec::from_iter(
        options.into_iter().filter(|(status, given, _)| stands(*status) && (*given || !is_named)),
    );
    ensure!(
        is_named || meant.len() < 2,
        "{asset} has two entries of yours, so nothing was taken back; add {}, or both",
        Vec::from_iter(meant.iter().map(|(.., option)| *option)).join(" or ")
    );
    if meant.is_empty() {
        eprintln!("You have no such entry for {asset}, so nothing was taken back.");
    }
    let reason = reason.map(|reason| clean(&reason, MAX_REASON_CHARS));
    for (status, ..) in meant {
        blocklist::take_back(pool, &asset, status, reason.as_deref(), Actor::Operator).await?;
    }
    Ok(asset)
}

async fn manage(pool: &Pool, command: Lists) -> Result<()> {
    match command {
        Lists::Import { list, file } => {
            let mut bytes = Vec::new();
            let reading = File::open(&file)
                .and_then(|file| file.take(list_file::MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
            reading.with_context(|| format!("{} cannot be read", file.display()))?;
            import(pool, list, None, &bytes).await?
        }
        Lists::Subscribe { list, url } => {
            import(pool, list, Some(&url), &download(&url, list_file::MAX_BYTES).await?).await?
        }
        Lists::Remove { name } => ensure!(lists::remove(pool, &name).await?, "there is no list {name}"),
        Lists::List => {
            for list in lists::all(pool).await? {
                let (origin, problem) =
                    (list.host.as_deref().unwrap_or("a file"), list.problem.unwrap_or_default());
                println!(
                    "{}\t{} entries\tfrom {origin}\t{}\t{problem}",
                    list.name,
                    list.entries,
                    list.imported_at.format("%F %R UTC")
                );
            }
        }
        Lists::Export { source } => export(pool, &source.trim().to_lowercase()).await?,
    }
    Ok(())
}

async fn import(pool: &Pool, Target { name, status }: Target, url: Option<&Url>, file: &[u8]) -> Result<()> {
    ensure!(name.to_string() != CHAINPATROL, "that name is kept for ChainPatrol's answers");
    eprintln!("Reading {} KiB", file.len().div_ceil(1024));
    let list = list_file::read(file, status)?;
    let (total, origin) =
        (list.entries.len(), Origin { name, url: url.map(Url::to_string), status, digest: digest(file) });
    let bar = ProgressBar::new(total as u64);
    let progress = |done: usize| match bar.is_hidden() {
        true => eprintln!("Stored {done} of {total}"),
        false => bar.set_position(done as u64),
    };
    lists::replace(pool, &origin, &list.entries, Actor::Operator, progress)
        .await
        .context("nothing was imported")?;
    bar.finish_and_clear();
    let count = |status| list.entries.iter().filter(|entry| entry.status == status).count();
    let [blocked, allowed, services] = [Mark::Blocked, Mark::Allowed, Mark::Service].map(count);
    println!("{}: {blocked} blocked, {allowed} allowed, {services} services.", origin.name);
    match list.foreign {
        0 => {}
        1 => println!("Left out 1 address of another chain, which is not an EVM chain."),
        many => println!("Left out {many} addresses of other chains, which are not EVM chains."),
    }
    if list.skipped > 0 {
        println!("Left out {} names that have no dot, and so are no sites.", list.skipped);
    }
    Ok(())
}

async fn export(pool: &Pool, source: &str) -> Result<()> {
    let (mut file, mut last) = (csv::Writer::from_writer(std::io::stdout()), None);
    file.write_record(["asset", "status", "reason"])?;
    loop {
        let mut page = blocklist::by_source(pool, source, last.as_ref(), 10_000).await?;
        for listing in &page {
            let reason = spreadsheet_text(listing.reason.clone().unwrap_or_default());
            file.write_record([
                spreadsheet_text(listing.asset.to_string()),
                listing.status.to_string(),
                reason,
            ])?;
        }
        last = page.pop();
        if last.is_none() {
            return Ok(file.flush()?);
        }
    }
}
