//! All that is ever signed for a customer: a step that policy allowed, that step again with a higher fee, and an empty
//! transaction in its place. Only the lifecycle can make an [`Unsigned`] or a [`ToSign`], and a signer takes nothing else.

use alloy_primitives::Bytes;
use chrono::{DateTime, Utc};

use super::{Attempt, Halt};
use crate::{
    address::{Address, Hash},
    amount::Amount,
    fees::Offer,
    nft::Order,
    plan::Call,
};

/// It has no key and no code.
const NOBODY: Address = Address(alloy_primitives::address!("0x000000000000000000000000000000000000dEaD"));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gas {
    pub limit: u64,
    pub offer: Offer,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unsigned {
    pub sender: Address,
    pub call: Call,
    pub nonce: u64,
    pub gas: Gas,
    pub is_cancel: bool,
    /// The sender also takes on this contract's code, which uses the next nonce too (EIP-7702).
    pub upgrade: Option<Address>,
}

#[derive(Clone, Debug)]
pub struct Signed {
    pub unsigned: Unsigned,
    pub hash: Hash,
    pub raw: Bytes,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToSign {
    pub transactions: Vec<Unsigned>,
    pub orders: Vec<Order>,
}

/// What a signer made of a [`ToSign`]. Bytes that are never stored are never sent, so any of this can be thrown away.
#[derive(Clone, Debug, Default)]
pub struct Signatures {
    pub transactions: Vec<Signed>,
    /// One for each order.
    pub orders: Vec<Bytes>,
}

impl Gas {
    pub fn most_fee(self) -> Amount {
        self.offer.most_fee(self.limit)
    }
}

impl Unsigned {
    pub fn nothing(sender: Address) -> Call {
        Call { to: sender, value: Amount::ZERO, data: Bytes::new() }
    }

    /// A private service may take an empty call to oneself as a request to forget the transaction, as Flashbots Protect
    /// does. It then mines neither, and the nonce would never be used.
    pub fn cancellation(sender: Address, is_private: bool) -> Call {
        Self::nothing(if is_private { NOBODY } else { sender })
    }
}

impl Signatures {
    /// The attempts, if these are signatures of exactly what is `wanted`.
    pub(super) fn attempts(
        &self,
        wanted: Vec<Unsigned>,
        ordinal: i32,
        now: DateTime<Utc>,
    ) -> Result<Vec<Attempt>, Halt> {
        if !self.transactions.iter().map(|signed| &signed.unsigned).eq(&wanted) {
            return Err(Halt::Unsigned(ToSign { transactions: wanted, orders: Vec::new() }));
        }
        let attempt = |Signed { unsigned, hash, raw }: &Signed| Attempt {
            hash: *hash,
            ordinal,
            raw: raw.clone(),
            gas_limit: unsigned.gas.limit,
            offer: unsigned.gas.offer,
            is_cancel: unsigned.is_cancel,
            created_at: now,
        };
        Ok(self.transactions.iter().map(attempt).collect())
    }

    pub(super) fn of_orders(&self, wanted: &[Order]) -> Result<Vec<Bytes>, Halt> {
        if self.orders.len() != wanted.len() {
            return Err(Halt::Unsigned(ToSign { transactions: Vec::new(), orders: wanted.to_vec() }));
        }
        Ok(self.orders.clone())
    }
}
