//! The paper league. An agent's cash, positions and orders change only while its row is locked.

mod league;
mod moderation;
mod trading;

use countersign_rules::{amount::Amount, usd::Usd};
pub use league::*;
pub use moderation::*;
pub use trading::*;

/// Millionths of a dollar, as a `numeric` is read.
#[derive(Clone, Copy, Debug, sqlx::Type)]
#[sqlx(transparent)]
pub struct Micros(Amount);

impl Micros {
    pub fn usd(self) -> Usd {
        Usd(self.0.0.saturating_to())
    }
}

impl From<Usd> for Micros {
    fn from(usd: Usd) -> Self {
        Self(usd.0.into())
    }
}
