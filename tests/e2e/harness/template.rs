//! What takes long to make is made once in a run, by whichever test needs it first, and then copied.

use std::path::{Path, PathBuf};

use aws_lc_rs::hmac;
use base64::{Engine, engine::general_purpose::STANDARD};
use nix::sys::signal::Signal;
use sha2::{Digest, Sha256};
use sqlx::AssertSqlSafe;
use tempfile::TempDir;
use url::Url;

use super::{Process, World, countersign, run, text};

/// A database that others are copied from.
#[derive(Clone, Copy)]
pub enum Template {
    Empty,
    Migrated,
    /// As `dev` leaves it. It belongs with the chains of [`copy_of_chains`].
    Seeded,
}

impl Template {
    /// A new database in the shared sandbox's Postgres.
    pub async fn copy(self) -> Url {
        self.copy_in(&World::shared()).await
    }

    pub async fn copy_in(self, world: &World) -> Url {
        let name = format!("test_{}", uuid::Uuid::new_v4().simple());
        self.make_once(world).await;
        execute(world, format!("create database {name} template {}", self.name())).await;
        url_of(world, &name)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Empty => "template0",
            Self::Migrated => "migrated",
            Self::Seeded => "seeded",
        }
    }

    async fn make_once(self, shared: &World) {
        let mut turn = shared.db.begin().await.unwrap();
        let name = self.name();
        sqlx::query("select pg_advisory_xact_lock(hashtext($1))")
            .bind(name)
            .execute(&mut *turn)
            .await
            .unwrap();
        let found = sqlx::query("select from pg_database where datname = $1").bind(name);
        if found.fetch_optional(&mut *turn).await.unwrap().is_some() {
            return;
        }
        spare_effort(shared).await;

        // Under another name, so that one which was left half made is never copied.
        let draft = format!("draft_{}", uuid::Uuid::new_v4().simple());
        execute(shared, format!("create database {draft}")).await;
        let command = |arguments: &[&str]| {
            let mut command = countersign(&run_folder(), arguments);
            command.env("DATABASE_URL", url_of(shared, &draft).as_str());
            command
        };
        if let Self::Seeded = self {
            let _ = std::fs::remove_dir_all(run_folder().join(name));
            let mut sandbox = Process::start(command(&["dev", "--data-dir", name, "--port", "0"]));
            sandbox.says("The sandbox is running").await;
            assert!(sandbox.end(Signal::SIGTERM));
        } else {
            assert!(run(command(&["migrate"])).await.status.success());
        }
        execute(shared, format!("alter database {draft} rename to {name}")).await;
    }
}

/// None of this changes what Postgres keeps when it crashes, as long as the machine does not.
async fn spare_effort(world: &World) {
    for setting in ["fsync", "full_page_writes", "autovacuum"] {
        execute(world, format!("alter system set {setting} = off")).await;
    }
    execute(world, "select pg_reload_conf()".to_owned()).await;

    // The same password, hashed once and not 4,096 times at each of the run's thousands of logins.
    let url = url_of(world, "");
    let mac = |key: &[u8], data: &[u8]| hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), data);
    let salted = mac(url.password().unwrap().as_bytes(), b"salt\0\0\0\x01");
    let stored_key = Sha256::digest(mac(salted.as_ref(), b"Client Key"));
    let [salt, stored_key, server_key] =
        [b"salt".as_slice(), &stored_key, mac(salted.as_ref(), b"Server Key").as_ref()]
            .map(|part| STANDARD.encode(part));
    let secret = format!("SCRAM-SHA-256$1:{salt}${stored_key}:{server_key}");
    let mut turn = world.db.begin().await.unwrap();
    let change =
        format!("lock pg_authid in share row exclusive mode; alter role current_user password '{secret}'");
    sqlx::raw_sql(AssertSqlSafe(change)).execute(&mut *turn).await.unwrap();
    turn.commit().await.unwrap();
}

/// A folder whose `data` has the sandbox's chains as they are when it has just started.
pub async fn copy_of_chains() -> TempDir {
    Template::Seeded.make_once(&World::shared()).await;
    let folder = tempfile::tempdir().unwrap();
    copy_folder(&run_folder().join(Template::Seeded.name()), &folder.path().join("data"));
    folder
}

/// Without the ports, for which the copies would race.
fn copy_folder(from: &Path, to: &Path) {
    std::fs::create_dir(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (source, target) = (entry.path(), to.join(entry.file_name()));
        if source.is_dir() {
            copy_folder(&source, &target);
        } else if entry.file_name() != "port" {
            std::fs::copy(source, target).unwrap();
        }
    }
}

/// It is deleted with the shared sandbox.
fn run_folder() -> PathBuf {
    World::shared_manifest().parent().unwrap().to_owned()
}

fn url_of(shared: &World, database: &str) -> Url {
    let mut url: Url = text(&shared.manifest["database_url"]).parse().unwrap();
    url.set_path(database);
    url
}

async fn execute(shared: &World, statement: String) {
    sqlx::query(AssertSqlSafe(statement)).execute(&shared.db).await.unwrap();
}
