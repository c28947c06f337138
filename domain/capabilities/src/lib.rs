//! The tools, their registry, and the one way to call them.

pub mod arguments;
pub mod assessment;
mod attention;
pub mod by_owner;
pub mod cap;
mod context;
mod dispatch;
pub mod examples;
mod following;
pub mod grants;
pub mod guides;
pub mod mandates;
pub mod nft_holdings;
pub mod overview;
mod paging;
mod paper_league;
mod portfolio;
mod preview;
pub mod prompts;
pub mod reference;
pub mod registry;
pub mod schema;
pub mod selection;
mod shared_reads;
pub mod submit;
pub mod tax;
pub mod tool;
mod tools;
pub mod trace;
pub mod views;

pub use context::{Call, StoredCall, Toolbox};
pub use dispatch::{Answer, Queued};
pub use tools::{essence, price_history};
