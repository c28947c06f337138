//! The outside world: chains and the venues on them. Nothing here can sign.

mod abi;
pub mod chain;
pub mod countersignature;
pub mod delegation;
pub mod ens;
pub mod foreign;
pub mod nfts;
pub mod node;
pub mod services;
pub mod signatures;
pub mod tokens;
pub mod venues;

pub use chain::{Chain, ChainSettings, Chains};
