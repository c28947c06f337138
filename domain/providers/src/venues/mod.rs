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
    split,
};
pub use quotes::{Quote, V2_GAS};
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
    /// Which of the chain's venues of that version has the pool.
    pub venue: usize,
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

/// A share of a swap, and the pools that it passes through.
#[derive(Clone, Debug)]
pub struct Part {
    pub share: Bps,
    pub path: Vec<Hop>,
}

/// A contract that makes swaps. The first two kinds are by their venue's place in the address book.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Router {
    V2(usize),
    V3(usize),
    Universal,
}

#[derive(Clone, Copy)]
pub struct Swap<'a> {
    /// Only an exact input can have several. Their shares make a whole.
    pub parts: &'a [Part],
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
            Pool::V2(_) => info.v2.get(self.venue).map(|venue| &venue.name),
            Pool::V3(_) => info.v3.get(self.venue).map(|venue| &venue.name),
            Pool::V4(_) => info.v4.as_ref().map(|venue| &venue.name),
        };
        name.map_or("", String::as_str)
    }

    /// That of its own venue.
    pub fn router(&self) -> Router {
        match self.pool {
            Pool::V2(_) => Router::V2(self.venue),
            Pool::V3(_) => Router::V3(self.venue),
            Pool::V4(_) => Router::Universal,
        }
    }

    pub fn is_reached_by(&self, router: Router, info: &ChainInfo) -> bool {
        let is_known = match self.router() {
            Router::V2(at) => info.v2.get(at).is_some_and(|venue| venue.universal_router),
            Router::V3(at) => info.v3.get(at).is_some_and(|venue| venue.universal_router),
            Router::Universal => true,
        };
        router == self.router() || (router == Router::Universal && info.v4.is_some() && is_known)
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

impl Part {
    pub fn whole(path: Vec<Hop>) -> Self {
        Self { share: Bps::WHOLE, path }
    }

    pub fn reversed(&self) -> Self {
        Self { share: self.share, path: self.path.iter().rev().map(|hop| hop.reversed()).collect() }
    }
}

impl<'a> Swap<'a> {
    /// The pools of all its parts, one part after another.
    pub fn hops(&self) -> impl DoubleEndedIterator<Item = &'a Hop> + use<'a> {
        self.parts.iter().flat_map(|part| &part.path)
    }

    /// `None` if it is split.
    fn only_path(&self) -> Option<&'a [Hop]> {
        if let [only] = self.parts { Some(&only.path) } else { None }
    }

    /// Each path with what goes into it.
    fn portions(&self) -> impl Iterator<Item = (&'a [Hop], Amount)> + use<'a> {
        let amounts = split::portions(self.most_in, self.parts.iter().map(|part| part.share));
        self.parts.iter().map(|part| &part.path[..]).zip(amounts)
    }

    fn is_reached_by(&self, router: Router, info: &ChainInfo) -> bool {
        self.hops().all(|hop| hop.is_reached_by(router, info))
    }

    /// A venue's own router needs one approval less than the Universal Router. `None` if no router can make it.
    pub fn execution(&self, info: &ChainInfo) -> Option<Execution> {
        let own = Some(self.hops().next()?.router()).filter(|own| self.is_reached_by(*own, info));
        let (router, data) = match (own, self.only_path()) {
            (Some(Router::V2(at)), Some(path)) => (info.v2.get(at)?.router, v2_router::calldata(self, path)),
            (Some(Router::V3(at)), _) => info
                .v3
                .get(at)
                .and_then(|venue| Some((venue.router, v3_router::calldata(self, venue.router_kind)?)))?,
            _ => {
                let venue = info.v4.as_ref().filter(|_| self.is_reached_by(Router::Universal, info))?;
                return universal_router::execution(self, venue, info.wrapped_native);
            }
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
