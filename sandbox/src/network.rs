//! The local chains, with the relayer between them.

use std::path::Path;

use anyhow::Result;
use futures::future::try_join_all;
use tokio::task::JoinSet;

use crate::{
    LocalChain, SandboxAccount, chain, folder::StateFolder, relayer, service::Service, toolbox::Toolbox,
    world::World,
};

/// The chains stop when this is dropped.
pub struct Network {
    pub chains: Vec<LocalChain>,
    pub across_url: String,
    /// Checkpoints, the relayer, and what stands in front of a chain.
    pub(crate) chores: JoinSet<()>,
    pub(crate) services: Vec<Service>,
}

impl Network {
    pub(crate) async fn start(
        folder: &StateFolder,
        toolbox: &Toolbox<'_>,
        keys: &[String],
        accounts: &[SandboxAccount],
    ) -> Result<Self> {
        let worlds = World::chosen(keys)?;
        let starts = worlds.iter().map(|world| chain::start(folder, toolbox, world, accounts));
        let (mut chains, mut chores, mut services) = (Vec::new(), JoinSet::new(), Vec::new());
        for chain in try_join_all(starts).await? {
            chores.spawn(chain.state.keep_checkpoints(chain.rpc));
            chores.spawn(async { drop(chain.front.join_all().await) });
            services.push(chain.service);
            chains.push(chain.description);
        }
        let across_url = relayer::start(&chains, &mut chores).await?;
        Ok(Self { chains, across_url, chores, services })
    }
}

/// One chain of a data folder, with no database, server, relayer or checkpoints. It stops when this is dropped.
pub struct LoneChain {
    pub rpc_url: String,
    _service: Service,
    _front: JoinSet<()>,
}

impl LoneChain {
    pub async fn start(data_dir: &Path, cache_dir: &Path, key: &str) -> Result<Self> {
        let folder = StateFolder::lock(data_dir).await?;
        let chain = chain::start(&folder, &Toolbox::new(cache_dir), &World::named(key)?, &[]).await?;
        Ok(Self { rpc_url: chain.description.rpc_url, _service: chain.service, _front: chain.front })
    }
}
