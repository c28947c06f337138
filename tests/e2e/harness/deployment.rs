//! The production commands as separate processes, on a database of their own and a sandbox's chains.

use std::process::Command;

use tempfile::TempDir;
use url::Url;

use super::{Process, SHORT_PAUSES, Server, Template, World, countersign, run, text, world::pool};

/// As behind a proxy: no process listens here.
const ORIGIN: &str = "http://localhost:1";

pub struct Deployment {
    pub world: World,
    pub processes: Vec<Process>,
    settings: Vec<(String, String)>,
    folder: TempDir,
}

impl Deployment {
    pub const FLAGS_ON: [(&str, &str); 2] =
        [("ENABLE_CUSTOMER_MCP", "true"), ("ENABLE_SIGNING_HANDOFFS", "true")];

    pub const WALLET_KEY: &str = "0101010101010101010101010101010101010101010101010101010101010101";

    /// An empty database, and nothing running.
    pub async fn prepare(extra: &[(&str, &str)]) -> Self {
        Self::prepare_on(World::shared(), extra).await
    }

    pub async fn prepare_on(base: World, extra: &[(&str, &str)]) -> Self {
        let database = Template::Empty.copy_in(&base).await;
        Self::on_database(base, database, extra)
    }

    fn on_database(shared: World, url: Url, extra: &[(&str, &str)]) -> Self {
        let (node, resource) = (shared.robinhood(), format!("{ORIGIN}/mcp"));
        let base = [
            ("DATABASE_URL", url.as_str()),
            ("DATABASE_MAX_CONNECTIONS", "8"),
            ("MCP_RESOURCE_URL", &resource),
            ("LISTEN_ADDRESS", "127.0.0.1:0"),
            ("METRICS_ADDRESS", "127.0.0.1:0"),
            ("ROBINHOOD_RPC_URL", &node.url),
            ("ROBINHOOD_CHAIN_ID", "31337"),
            SHORT_PAUSES,
            ("ACROSS_API_URL", text(&shared.manifest["across_url"])),
        ];
        let settings =
            base.iter().chain(extra).map(|(name, value)| (name.to_string(), value.to_string())).collect();
        Self {
            world: World { db: pool(url.as_str()), ..shared },
            processes: Vec::new(),
            settings,
            folder: tempfile::tempdir().unwrap(),
        }
    }

    /// Migrated, with one API process and no worker.
    pub async fn start(extra: &[(&str, &str)]) -> Self {
        Self::start_on(World::shared(), extra).await
    }

    /// With that sandbox's Postgres, chains and verified tokens.
    pub async fn start_on(base: World, extra: &[(&str, &str)]) -> Self {
        let tokens =
            countersign_store::tokens::verified(&base.db, &"robinhood".parse().unwrap()).await.unwrap();
        let database = Template::Migrated.copy_in(&base).await;
        let mut deployment = Self::on_database(base, database, extra);
        for token in &tokens {
            countersign_store::tokens::list(&deployment.world.db, token).await.unwrap();
        }
        deployment.world.server = deployment.add_api().await;
        deployment
    }

    /// As `pg_dump` writes it.
    pub async fn dump(&self) -> Vec<u8> {
        self.postgres_tool("pg_dump", &["--format=custom"]).await
    }

    /// A new deployment with the same settings and nothing running, on a new database that holds the dump.
    pub async fn restored_from(&self, dump: &[u8]) -> Self {
        let mut restored = Self::prepare_on(self.world.clone(), &[]).await;
        restored.settings.splice(1.., self.settings[1..].iter().cloned());
        std::fs::write(restored.folder.path().join("dump"), dump).unwrap();
        restored.postgres_tool("pg_restore", &["--exit-on-error", "dump"]).await;
        restored
    }

    /// The server's own, since an older one would refuse it.
    async fn postgres_tool(&self, name: &str, arguments: &[&str]) -> Vec<u8> {
        let folder: String = sqlx::query_scalar("select setting from pg_config where name = 'BINDIR'")
            .fetch_one(&self.world.db)
            .await
            .unwrap();
        let mut command = Command::new(format!("{folder}/{name}"));
        command
            .current_dir(self.folder.path())
            .arg("--dbname")
            .arg(self.database_url().as_str())
            .args(arguments);
        let output = run(command).await;
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    pub fn database_url(&self) -> Url {
        self.settings[0].1.parse().unwrap()
    }

    /// For the processes that start from now on.
    pub fn set(&mut self, name: &str, value: &str) {
        self.settings.push((name.to_owned(), value.to_owned()));
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = countersign(self.folder.path(), arguments);
        command.envs(self.settings.iter().cloned());
        command
    }

    /// Runs an operator's command, which must succeed, and gives what it printed.
    pub async fn operate(&self, arguments: &[&str]) -> String {
        let output = run(self.command(arguments)).await;
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub async fn add_api(&mut self) -> Server {
        let mut process = Process::start(self.command(&["api"]));
        let address = process.address_after("the API is listening").await;
        self.processes.push(process);
        Server { url: format!("http://{address}"), origin: ORIGIN.to_owned() }
    }

    pub async fn add_worker(&mut self) {
        let mut process = Process::start(self.command(&["worker"]));
        process.says("the worker is running").await;
        self.processes.push(process);
    }
}

impl Drop for Deployment {
    /// A process that drains could wait on a proxy that the test no longer runs.
    fn drop(&mut self) {
        for process in &mut self.processes {
            process.end(nix::sys::signal::Signal::SIGKILL);
        }
    }
}
