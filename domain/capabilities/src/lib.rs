//! The tools, their registry, and the one way to call them.

pub mod arguments;
pub mod by_owner;
mod context;
mod countersigning;
mod dispatch;
mod firing;
mod following;
pub mod guides;
pub mod lists;
pub mod nft_holdings;
pub mod overview;
mod paging;
mod paper_league;
pub mod prompts;
mod reading;
pub mod reference;
pub mod registry;
pub mod request;
mod schema;
pub mod selection;
mod shared_reads;
mod sniping;
mod submit;
pub mod tool;
mod tools;
pub mod trace;
pub mod usage;
pub mod views;
mod x_buys;

pub use context::{Call, Caller, Services, Settings, StoredCall, barred, mcp_disabled, overloaded};
pub use dispatch::{Answer, Queued};
