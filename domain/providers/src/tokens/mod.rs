//! Fungible tokens: their calls, balances, logs, price feeds and launches.

pub mod erc20;
pub mod events;
pub mod feeds;
pub mod launchpad;
pub mod logs;
pub(crate) mod movements;
pub mod permit2;
pub mod probe;
pub mod stocks;
pub mod swaps;
