//! Starts one anvil and brings its world up to date.

mod compaction;
mod op_node;
mod state;

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use alloy::primitives::U64;
use anyhow::{Context, Result, ensure};
use nix::sys::signal::Signal;
use serde_json::json;
use tokio::task::JoinSet;

use self::state::SavedState;
use crate::{
    LocalChain, SandboxAccount,
    folder::StateFolder,
    port,
    rpc::Rpc,
    service::Service,
    toolbox::Toolbox,
    world::{Stamp, World},
};

/// A new world is built this far in the past, so that its pools can give a time-weighted price at once.
const NEW_WORLD_AGE: Duration = Duration::from_secs(3600);

pub struct RunningChain {
    pub description: LocalChain,
    pub service: Service,
    pub rpc: Rpc,
    pub state: SavedState,
    /// What stands in front of anvil, if anything does.
    pub front: JoinSet<()>,
}

pub async fn start(
    folder: &StateFolder,
    toolbox: &Toolbox<'_>,
    world: &World,
    accounts: &[SandboxAccount],
) -> Result<RunningChain> {
    let home = folder.private_subfolder(&format!("chains/{}", world.key()))?;
    let state = SavedState::new(&home);
    let restored = state.restore().await?;
    if restored.is_none() {
        // A first start needs both, and they download side by side.
        tokio::try_join!(toolbox.anvil(), toolbox.contracts())?;
    }

    let mut anvil = Service::command(toolbox.anvil().await?, Signal::SIGTERM);
    let anvils_home = if world.is_op_stack() {
        folder.private_subfolder(&format!("chains/{}/anvil", world.key()))?
    } else {
        home.clone()
    };
    let port = port::choose(&anvils_home.join("port"))?;
    anvil.args(world.is_op_stack().then_some("--network=optimism"));
    anvil.args(["--quiet", "--accounts", "0", "--host", "127.0.0.1", "--port", &port.to_string()]);
    anvil.args(["--chain-id", &world.chain_id.to_string()]);
    // Left to its defaults, an idle anvil never finalises a block, and a busy one fills the disk with history.
    anvil.args(["--block-time", "1", "--mixed-mining", "--slots-in-an-epoch", "8", "--prune-history", "128"]);
    // Checkpoints take the place of anvil's periodic dump, so its interval is one that never comes.
    anvil.arg("--dump-state").arg(state.exit_dump()).args(["--state-interval", "1000000000"]);
    match &restored {
        Some(file) => anvil.arg("--load-state").arg(file),
        None => anvil.args(["--timestamp", &unix_seconds(SystemTime::now() - NEW_WORLD_AGE)?.to_string()]),
    };
    let mut service = Service::spawn(&format!("anvil-{}", world.key()), anvil, folder)?;

    let mut rpc_url = format!("http://127.0.0.1:{port}");
    let rpc = Rpc::new(&rpc_url)?;
    let chain_id: U64 = service.ready(|| rpc.request("eth_chainId", json!([]))).await?;
    ensure!(
        chain_id == U64::from(world.chain_id),
        "another program took port {port}. Start the sandbox again"
    );

    let stamp = Stamp::read(&rpc).await?;
    if stamp.is_behind(accounts.len())? {
        state.begin_change()?;
        let updated = world.update(&rpc, toolbox, stamp, accounts).await;
        updated.with_context(|| format!("cannot set up the {} chain", world.key()))?;
        if restored.is_none() {
            rpc.execute("evm_setTime", json!([unix_seconds(SystemTime::now())?])).await?;
            rpc.execute("evm_mine", json!([])).await?;
        }
        state.commit_change(&rpc).await?;
    }
    // Until a block is mined, the head bears the time at which the last run ended.
    rpc.execute("evm_mine", json!([])).await?;
    let mut front = JoinSet::new();
    if world.is_op_stack() {
        let port = port::choose(&home.join("port"))?;
        op_node::serve(&rpc_url, port, &mut front).await?;
        rpc_url = format!("http://127.0.0.1:{port}");
    }
    Ok(RunningChain { description: world.describe(rpc_url), service, rpc, state, front })
}

fn unix_seconds(time: SystemTime) -> Result<u64> {
    Ok(time.duration_since(UNIX_EPOCH)?.as_secs())
}
