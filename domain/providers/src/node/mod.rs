//! What is asked of a chain's node, whatever the contract: blocks, state, simulations, receipts and sending.

pub mod ahead;
pub mod broadcast;
mod carried;
pub mod checkup;
pub mod gas;
pub mod ledger;
pub mod log_ranges;
pub(crate) mod memo;
pub(crate) mod multicall;
pub(crate) mod pace;
pub mod pin;
pub mod receipt;
pub mod rehearsal;
pub(crate) mod rpc;
pub mod simulation;
pub mod surcharge;
