//! Who holds an action's funds, and who sends its transactions.
//!
//! The wallet that **owns** the funds has the bounds and the effects. The **sender** has the nonce and pays the fee.

use serde::{Deserialize, Serialize};

use crate::{address::Address, asset::ChainKey, text_form::sql_text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Custody {
    /// Only the customer has the key.
    External,
    /// Only the worker has it.
    Embedded,
    /// Privy has it, and signs for its owner in the browser as well as for the worker.
    Privy,
    /// Only the customer has it. Their spender, whose key the worker has, sends what their grants cover.
    Permitted,
}

sql_text!(Custody);

impl Custody {
    pub fn is_signed_here(self) -> bool {
        match self {
            Self::External => false,
            Self::Embedded | Self::Privy | Self::Permitted => true,
        }
    }

    /// Who sends what moves the funds of `owner`.
    pub fn sender_for(self, owner: Address, spender: Option<Address>) -> Address {
        spender.filter(|_| self == Self::Permitted).unwrap_or(owner)
    }
}

/// An account that sends on one chain. Its transactions have one order, so it is the worker's unit of work.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Sender {
    pub chain: ChainKey,
    pub address: Address,
}
