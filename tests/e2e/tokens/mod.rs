//! The token tools, against the makers' bytecode on both chains.

mod forwarding;
mod odd;
pub mod odd_token;
mod reads;
mod registry;
mod rigging;
mod routing;
mod splits;
mod stocks;
mod vices;
