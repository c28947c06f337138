//! Drives every action, whichever tool it came from: read, decide, write, act.
//!
//! The parts here only read the database and the chain, and say what they found as an event. `rules::lifecycle::step`
//! decides, [`commit`] writes, and only then is anything sent.

mod commit;

pub mod crossings;
pub mod links;
mod planning;
pub mod senders;
mod sending;
pub mod sweeper;
mod turn;
pub mod watcher;

use std::sync::Arc;

use countersign_capabilities::Toolbox;

use crate::Settings;

/// What the engine keeps in memory. Losing any of it costs only time.
pub struct Engine {
    committer: commit::Committer,
    senders: senders::Senders,
    resends: sending::Resends,
}

impl Engine {
    pub fn new(services: &Arc<Toolbox>, settings: &Settings) -> Self {
        Self {
            committer: commit::Committer::new(services.clone(), settings.clone()),
            senders: senders::Senders::new(&services.keyed_pool),
            resends: sending::Resends::new(settings),
        }
    }
}
