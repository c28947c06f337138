//! Pools of Uniswap V2, V3 and V4 and their forks: finding them, quoting them, and the calls that swap through them.

mod by_spender;
mod discovery;
mod quotes;
mod seen;
mod universal_router;
mod v2_router;
mod v3_router;

use alloy::{
    primitives::{
        Bytes,
        aliases::{I24, U24},
        keccak256,
    },
    sol_types::SolValue,
};
use countersign_rules::{
    address::{Address, Hash},
    amount::{Amount, Bps},
    plan::{Call, NativeTrail},
};
pub use quotes::Quote;
pub(crate) use seen::SeenPools;
use serde::{Deserialize, Serialize};

use crate::{abi::V4, chain::contracts::ChainInfo};

const FEE_UNIT: u32 = 1_000_000;

pub type Pair = (Address, Address);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Protocol {
    V2,
    V3,
    V4,
}

/// What a V4 pool is known by. The native coin is the zero address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PoolKey {
    pub currency0: Address,
    pub currency1: Address,
    pub fee: u32,
    pub tick_spacing: i32,
    pub hooks: Address,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pool {
    V2(Address),
    V3(Address),
    V4(PoolKey),
}

/// A pool, seen in one direction. The wrapped coin stands for the native one too.
#[derive(Clone, Copy, Debug)]
pub struct Hop {
    pub from: Address,
    pub to: Address,
    pub pool: Pool,
    /// In millionths.
    pub fee: u32,
    /// What a constant-product pool of the same price and liquidity would hold.
    pub from_depth: Amount,
    pub to_depth: Amount,
    /// The current price, as an amount of `from` and what that is worth in `to`. It is known even with no depth.
    pub rate: (Amount, Amount),
}

/// Which side of a swap is exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exact {
    Input,
    Output,
}

#[derive(Clone, Copy)]
pub struct Swap<'a> {
    pub path: &'a [Hop],
    pub exact: Exact,
    pub most_in: Amount,
    pub least_out: Amount,
    pub pays_native: bool,
    pub receives_native: bool,
    pub wallet: Address,
    /// Unix time after which the router refuses the swap.
    pub deadline: u64,
}

/// A swap as a transaction.
pub struct Execution {
    pub call: Call,
    pub trail: NativeTrail,
    /// The router takes tokens through Permit2, and not with an allowance of its own.
    pub uses_permit2: bool,
}

impl PoolKey {
    pub fn id(&self) -> Hash {
        Hash(keccak256(self.to_abi().abi_encode()))
    }

    fn to_abi(self) -> V4::PoolKey {
        V4::PoolKey {
            currency0: self.currency0.0,
            currency1: self.currency1.0,
            fee: U24::saturating_from(self.fee),
            tickSpacing: I24::try_from(self.tick_spacing).unwrap_or_default(),
            hooks: self.hooks.0,
        }
    }
}

impl Hop {
    /// The pool's own, or a V4 pool's hook.
    pub fn contract(&self) -> Option<Address> {
        match self.pool {
            Pool::V2(pool) | Pool::V3(pool) => Some(pool),
            Pool::V4(_) => self.hook(),
        }
    }

    pub fn reversed(self) -> Self {
        let rate = (self.rate.1, self.rate.0);
        Self {
            from: self.to,
            to: self.from,
            from_depth: self.to_depth,
            to_depth: self.from_depth,
            rate,
            ..self
        }
    }

    pub fn protocol(&self) -> Protocol {
        match self.pool {
            Pool::V2(_) => Protocol::V2,
            Pool::V3(_) => Protocol::V3,
            Pool::V4(_) => Protocol::V4,
        }
    }

    pub fn venue<'a>(&self, info: &'a ChainInfo) -> &'a str {
        let name = match self.pool {
            Pool::V2(_) => info.v2.as_ref().map(|venue| &venue.name),
            Pool::V3(_) => info.v3.as_ref().map(|venue| &venue.name),
            Pool::V4(_) => info.v4.as_ref().map(|venue| &venue.name),
        };
        name.map_or("", String::as_str)
    }

    /// Its address, or for V4 its id.
    pub fn pool_name(&self) -> String {
        match self.pool {
            Pool::V2(address) | Pool::V3(address) => address.to_string(),
            Pool::V4(key) => key.id().to_string(),
        }
    }

    /// A contract that anyone may have written, and that runs inside each of the pool's swaps.
    pub fn hook(&self) -> Option<Address> {
        match self.pool {
            Pool::V4(key) if key.hooks != Address::ZERO => Some(key.hooks),
            _ => None,
        }
    }

    pub fn fee(&self) -> Bps {
        Bps(self.fee / 100)
    }

    /// What `amount` would fetch at the current price, less the pool's fee. Whoever opens a V4 pool chooses that, so
    /// no more than a real pool's is excused, and the rest shows as price impact.
    pub fn at_current_price(&self, amount: Amount) -> Amount {
        let [kept, whole] =
            [FEE_UNIT - self.fee.min(10_000), FEE_UNIT].map(|part| Amount::from(u128::from(part)));
        amount.scaled(self.rate.1, self.rate.0).scaled(kept, whole)
    }

    /// What the pool really takes and pays. Only a V4 pool can hold the native coin, as the zero address.
    fn currencies(&self) -> (Address, Address) {
        let Pool::V4(key) = self.pool else { return (self.from, self.to) };
        let own = |token| if [key.currency0, key.currency1].contains(&token) { token } else { Address::ZERO };
        (own(self.from), own(self.to))
    }
}

impl Swap<'_> {
    /// `None` if no router of the chain can make it.
    pub fn execution(&self, info: &ChainInfo) -> Option<Execution> {
        let is_all = |protocol| self.path.iter().all(|hop| hop.protocol() == protocol);
        let (router, data) = if is_all(Protocol::V2) {
            (info.v2.as_ref()?.router, v2_router::calldata(self))
        } else if is_all(Protocol::V3) {
            info.v3.as_ref().map(|venue| (venue.router, v3_router::calldata(self, venue.router_kind)))?
        } else {
            return universal_router::execution(self, info.v4.as_ref()?, info.wrapped_native);
        };
        let moves_native = self.pays_native || self.receives_native;
        let trail =
            if moves_native { NativeTrail::ThroughWrapper(info.wrapped_native) } else { NativeTrail::Kept };
        Some(Execution { call: self.call(router, data), trail, uses_permit2: false })
    }

    fn call(&self, router: Address, data: Vec<u8>) -> Call {
        Call {
            to: router,
            value: if self.pays_native { self.most_in } else { Amount::ZERO },
            data: data.into(),
        }
    }
}

fn v2_path(path: &[Hop]) -> Vec<alloy::primitives::Address> {
    path.iter().take(1).map(|hop| hop.from.0).chain(path.iter().map(|hop| hop.to.0)).collect()
}

/// Token, fee, token, and so on. An exact output is found by walking the path backwards.
fn v3_path(path: &[Hop], exact: Exact) -> Bytes {
    let mut parts: Vec<Vec<u8>> = path.iter().take(1).map(|hop| hop.from.0.to_vec()).collect();
    for hop in path {
        parts.extend([hop.fee.to_be_bytes()[1..].to_vec(), hop.to.0.to_vec()]);
    }
    if exact == Exact::Output {
        parts.reverse();
    }
    parts.concat().into()
}
