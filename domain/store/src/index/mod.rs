//! What the indexer has read from the chains' logs.

pub mod backlog;
pub mod cursors;
pub mod pool_searches;
pub mod pools;
pub mod volume;
pub mod wallets;
