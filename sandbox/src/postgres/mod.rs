//! A private Postgres cluster in the data folder.

mod binaries;
mod claim;
mod install;
mod user;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use nix::sys::signal::Signal;
use sqlx::{Connection, PgConnection};

pub use self::claim::claim;
use self::user::ServerUser;
use crate::{
    files,
    folder::{StateFolder, allow_passage},
    port, progress,
    service::Service,
};

const OLDEST_MAJOR: u32 = 15;

// Paths within the state folder.
const HOME: &str = "postgres";
const CLUSTER: &str = "postgres/cluster";
const UNFINISHED_CLUSTER: &str = "postgres/unfinished";
const PASSWORD: &str = "postgres/password";

/// Starts the server, making its cluster first if need be, and returns the database's URL.
pub async fn start(folder: &StateFolder, cache_dir: &Path) -> Result<(String, Service)> {
    let home = folder.private_subfolder(HOME)?;
    allow_passage(&home)?;
    let cluster = folder.path().join(CLUSTER);
    let user = ServerUser::for_cluster(&cluster)?;
    let major = cluster_major(&cluster)?;
    let bin = match binaries::find(major, &user, cache_dir).await {
        Some(bin) => bin,
        None => install::install(major, &user, cache_dir).await?,
    };
    let password = files::secret(&folder.path().join(PASSWORD))?;
    if major.is_none() {
        create_cluster(folder, &bin, &user).await?;
    }

    let port = port::choose(&home.join("port"))?;
    // SIGINT is the fast shutdown, which does not wait for clients to leave.
    let mut postgres = Service::command(&bin.join("postgres"), Signal::SIGINT);
    user.apply(&mut postgres).arg("-D").arg(user.view_of(folder).join(CLUSTER));
    postgres.args(["-p", &port.to_string()]);
    for setting in ["listen_addresses=127.0.0.1", "unix_socket_directories=", "max_connections=500"] {
        postgres.args(["-c", setting]);
    }
    let mut service = Service::spawn("postgres", postgres, folder)?;

    let url =
        |database| format!("postgres://countersign:{password:x}@127.0.0.1:{port}/{database}?sslmode=disable");
    let maintenance_url = url("postgres");
    let connection = service.ready(|| async { Ok(PgConnection::connect(&maintenance_url).await?) }).await?;
    create_database(connection).await.context("cannot create the sandbox's database")?;
    Ok((url("countersign"), service))
}

fn cluster_major(cluster: &Path) -> Result<Option<u32>> {
    let file = cluster.join("PG_VERSION");
    let major = files::read_if_present(&file)?.map(|text| text.trim().parse()).transpose();
    major.with_context(|| format!("{} is damaged. Delete the data folder to start afresh", file.display()))
}

/// Builds the cluster under another name, so that an interrupted `initdb` is never taken for a whole one.
async fn create_cluster(folder: &StateFolder, bin: &Path, user: &ServerUser) -> Result<()> {
    let _step = progress::step("Creating the sandbox's database".to_owned());
    files::remove_if_present(&folder.path().join(UNFINISHED_CLUSTER))?;
    let unfinished = folder.private_subfolder(UNFINISHED_CLUSTER)?;
    user.take_ownership(&unfinished)?;
    user.take_ownership(&folder.path().join(PASSWORD))?;

    let view = user.view_of(folder);
    let mut initdb = Service::command(&bin.join("initdb"), Signal::SIGTERM);
    user.apply(&mut initdb)
        .arg("-D")
        .arg(view.join(UNFINISHED_CLUSTER))
        .arg("--pwfile")
        .arg(view.join(PASSWORD));
    initdb.args(["--username=countersign", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"]);
    Service::spawn("initdb", initdb, folder)?.finish().await?;
    Ok(fs::rename(unfinished, folder.path().join(CLUSTER))?)
}

async fn create_database(mut connection: PgConnection) -> Result<()> {
    let exists: bool =
        sqlx::query_scalar("select exists (select from pg_database where datname = 'countersign')")
            .fetch_one(&mut connection)
            .await?;
    if !exists {
        sqlx::query("create database countersign").execute(&mut connection).await?;
    }
    Ok(connection.close().await?)
}
