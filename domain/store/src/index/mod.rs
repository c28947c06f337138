//! What the indexer has read from the chains' logs.

pub mod backlog;
pub mod candles;
pub mod cursors;
pub mod pool_searches;
pub mod pools;
pub mod swaps;
pub mod volume;
pub mod wallets;
