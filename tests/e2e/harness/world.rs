//! A running Countersign, with its database and chains.

use std::path::{Path, PathBuf};

use alloy::primitives::Address;
use countersign_sandbox::LoneChain;
use serde_json::Value;
use sqlx::{AssertSqlSafe, PgPool, postgres::PgPoolOptions};
use tempfile::TempDir;

use super::{Node, Process, SHORT_PAUSES, Template, copy_of_chains, countersign, parse, text};

#[derive(Clone)]
pub struct Server {
    /// Where it listens.
    pub url: String,
    /// Where it believes that it is.
    pub origin: String,
}

#[derive(Clone)]
pub struct World {
    pub server: Server,
    pub manifest: Value,
    pub db: PgPool,
}

impl World {
    /// For tests that leave flags, prices and mining alone.
    pub fn shared() -> Self {
        Self::described_by(&Self::shared_manifest())
    }

    pub fn shared_manifest() -> PathBuf {
        std::env::var("SANDBOX_JSON").expect("start the tests with tests/run").into()
    }

    pub fn described_by(path: &Path) -> Self {
        let manifest: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let url = text(&manifest["web_url"]).to_owned();
        Self {
            server: Server { origin: url.clone(), url },
            db: pool(text(&manifest["database_url"])),
            manifest,
        }
    }

    pub fn node(&self, chain: &str) -> Node {
        let chain = &self.manifest["chains"][chain];
        Node { url: text(&chain["rpc_url"]).to_owned(), chain_id: chain["chain_id"].as_u64().unwrap() }
    }

    pub fn robinhood(&self) -> Node {
        self.node("robinhood")
    }

    pub fn token(&self, label: &str) -> Address {
        let chains = self.manifest["chains"].as_object().unwrap();
        parse(chains.values().find_map(|chain| chain["tokens"].get(label)).unwrap())
    }

    /// As the operator would.
    pub async fn list(&self, asset: impl ToString, status: &str, reason: &str) {
        let (asset, by) = (asset.to_string().parse().unwrap(), countersign_rules::origin::Actor::Operator);
        countersign_store::screening::blocklist::set(&self.db, &asset, status.parse().unwrap(), reason, by)
            .await
            .unwrap();
    }

    /// Moves a stored time into the past, as if that long had gone by for this action. `$1` is its id.
    pub async fn age(&self, action: &Value, statement: &'static str) {
        let id: countersign_rules::ids::ActionId = parse(&action["action_id"]);
        assert!(sqlx::query(statement).bind(id).execute(&self.db).await.unwrap().rows_affected() > 0);
    }

    /// Every row of every table, as text.
    pub async fn dump(&self) -> String {
        let list =
            "select schemaname || '.' || tablename from pg_tables where schemaname in ('public', 'apalis')";
        let mut dump = String::new();
        for table in sqlx::query_scalar::<_, String>(list).fetch_all(&self.db).await.unwrap() {
            let rows =
                sqlx::query_scalar::<_, String>(AssertSqlSafe(format!("select t::text from {table} t")));
            dump.extend(rows.fetch_all(&self.db).await.unwrap());
        }
        dump
    }
}

pub(super) fn pool(url: &str) -> PgPool {
    PgPoolOptions::new().max_connections(2).connect_lazy(url).unwrap()
}

/// A sandbox of the test's own, for tests that disturb the chain.
pub struct PrivateSandbox {
    pub world: World,
    pub process: Process,
    _folder: TempDir,
}

impl PrivateSandbox {
    pub async fn start() -> Self {
        Self::start_with(&["--port", "0"]).await
    }

    /// A copy of one that was built before, on the shared Postgres.
    pub async fn start_with(options: &[&str]) -> Self {
        let (folder, database) = (copy_of_chains().await, Template::Seeded.copy().await);
        Self::launch(folder, options, &[("DATABASE_URL", database.as_str())]).await
    }

    /// With a Postgres of its own. In an empty folder, it builds everything from nothing.
    pub async fn start_in(folder: TempDir, options: &[&str]) -> Self {
        Self::launch(folder, options, &[]).await
    }

    pub async fn launch(folder: TempDir, options: &[&str], settings: &[(&str, &str)]) -> Self {
        let mut command = countersign(folder.path(), &["dev", "--data-dir", "data"]);
        command.args(options).envs(settings.iter().copied().chain([SHORT_PAUSES]));
        let mut process = Process::start(command);
        process.says("The sandbox is running").await;
        Self {
            world: World::described_by(&folder.path().join("data/sandbox.json")),
            process,
            _folder: folder,
        }
    }
}

/// A Robinhood Chain of the test's own, with no server on it.
pub struct PrivateChain {
    /// The shared world, but for that chain.
    pub world: World,
    _chain: LoneChain,
    _folder: TempDir,
}

impl PrivateChain {
    pub async fn start() -> Self {
        let (folder, mut world) = (copy_of_chains().await, World::shared());
        let cache = dirs::cache_dir().unwrap().join("countersign");
        let chain = LoneChain::start(&folder.path().join("data"), &cache, "robinhood").await.unwrap();
        world.manifest["chains"]["robinhood"]["rpc_url"] = chain.rpc_url.clone().into();
        Self { world, _chain: chain, _folder: folder }
    }
}
