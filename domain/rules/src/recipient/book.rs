//! What an address book may hold.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The EIP-155 id of any chain, whether this server has it or not.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema, ts_rs::TS, sqlx::Type,
)]
#[sqlx(transparent)]
pub struct ChainId(#[ts(type = "number")] i64);

impl ChainId {
    pub fn is(self, chain_id: u64) -> bool {
        u64::try_from(self.0) == Ok(chain_id)
    }
}

impl fmt::Display for ChainId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
