//! Follows funds from an address through transfers, in time order.
//!
//! Traced funds are taken to leave an address before any others, so a transfer carries its whole amount or all that
//! is left of them, and no more is ever traced out of an address than into it. Backward is the same with time reversed.

#[cfg(test)]
mod tests;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
    ops::RangeInclusive,
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    address::{Address, Hash},
    amount::Amount,
    asset::Asset,
};

pub const MAX_FIRST_TRANSFERS: usize = 50;
pub const MAX_PER_ADDRESS: usize = 25;
pub const MAX_EDGES: usize = 150;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Way {
    Forward,
    Backward,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Movement {
    pub asset: Asset,
    pub from: Address,
    pub to: Address,
    pub amount: Amount,
    pub block: u64,
    /// Of its block, in seconds, if the node gave that with it.
    pub time: Option<u64>,
    /// Orders the movements of one block.
    pub place: Vec<u64>,
    pub transaction: Hash,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub movement: Movement,
    pub traced: Amount,
    pub hop: u8,
}

/// Why traced funds go no further.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// No transfer moves them on.
    Rest,
    /// They are back at the address that the trace is about.
    Returned,
    /// At an address that the caller named.
    Stop,
    HopLimit,
    /// There were more transfers than are followed.
    TooMany,
    /// This block of the address's transfers is the next that must be read.
    Unread(u64),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct End {
    pub address: Address,
    pub asset: Asset,
    pub amount: Amount,
    pub hop: u8,
    pub why: Ending,
}

/// All that was traced is in its ends, once.
#[derive(Debug, Default)]
pub struct Flow {
    pub edges: Vec<Edge>,
    pub ends: Vec<End>,
}

/// What has been read so far.
pub struct Search {
    pub root: Address,
    pub way: Way,
    pub head: u64,
    max_hops: u8,
    /// The most telling first.
    seeds: Vec<Movement>,
    movements: BTreeMap<(u64, Vec<u64>), Movement>,
    read: HashMap<Address, Vec<RangeInclusive<u64>>>,
    stops: HashSet<Address>,
    overflowing: HashSet<Address>,
}

#[derive(Default)]
struct Holding {
    amount: Amount,
    hop: u8,
    /// The block from which its transfers matter.
    since: u64,
    followed: usize,
    is_cut: bool,
}

impl Way {
    /// The side that the trace comes from, and the side that it goes on to.
    pub fn sides(self, movement: &Movement) -> (Address, Address) {
        match self {
            Self::Forward => (movement.from, movement.to),
            Self::Backward => (movement.to, movement.from),
        }
    }
}

impl Movement {
    /// Anyone can make most tokens log a transfer of nothing between any two addresses.
    pub fn moves_something(&self) -> bool {
        !self.amount.is_zero() && self.from != self.to
    }
}

impl Search {
    pub fn new(root: Address, way: Way, max_hops: u8, head: u64) -> Self {
        let (seeds, movements, read, stops, overflowing) = Default::default();
        Self { root, way, head, max_hops, seeds, movements, read, stops, overflowing }
    }

    /// Starts from the root's own transfers: by `rank`, the least first, and within one the largest of each asset in
    /// turn. Gives how many were left out.
    pub fn start<Rank: Ord>(&mut self, mut own: Vec<Movement>, rank: impl Fn(&Movement) -> Rank) -> usize {
        own.retain(|movement| movement.moves_something() && self.way.sides(movement).0 == self.root);
        own.sort_by_key(|movement| Reverse((movement.amount, movement.block)));
        let mut larger = HashMap::<Asset, usize>::new();
        let mut turns: Vec<_> = own
            .into_iter()
            .map(|movement| {
                (
                    (
                        rank(&movement),
                        *larger.entry(movement.asset).and_modify(|count| *count += 1).or_default(),
                    ),
                    movement,
                )
            })
            .collect();
        turns.sort_by(|one, other| one.0.cmp(&other.0));
        let left_out = turns.len().saturating_sub(MAX_FIRST_TRANSFERS);
        self.seeds = turns.into_iter().take(MAX_FIRST_TRANSFERS).map(|(_, movement)| movement).collect();
        left_out
    }

    /// `movements` are all that those addresses made, or received, in those blocks.
    pub fn learn(&mut self, addresses: &[Address], blocks: RangeInclusive<u64>, movements: Vec<Movement>) {
        let assets: HashSet<Asset> = self.seeds.iter().map(|seed| seed.asset).collect();
        let telling =
            movements.into_iter().filter(|one| one.moves_something() && assets.contains(&one.asset));
        self.movements.extend(telling.map(|one| ((one.block, one.place.clone()), one)));
        for address in addresses {
            self.read.entry(*address).or_default().push(blocks.clone());
        }
    }

    pub fn kept(&self) -> usize {
        self.movements.len()
    }

    pub fn stop_at(&mut self, address: Address) {
        self.stops.insert(address);
    }

    /// Even one block of its transfers cannot be read.
    pub fn give_up_on(&mut self, address: Address) {
        self.overflowing.insert(address);
    }

    pub fn flow(&self) -> Flow {
        let (mut flow, mut done, mut room) = (Flow::default(), HashSet::new(), MAX_EDGES - self.seeds.len());
        for asset in self.seeds.iter().map(|seed| seed.asset).filter(|asset| done.insert(*asset)) {
            self.follow(asset, &mut room, &mut flow);
        }
        flow
    }

    fn follow(&self, asset: Asset, room: &mut usize, flow: &mut Flow) {
        let others = self.movements.values().filter(|one| self.way.sides(one).0 != self.root);
        let mut movements: Vec<&Movement> =
            self.seeds.iter().chain(others).filter(|one| one.asset == asset).collect();
        movements.sort_by_key(|one| (one.block, &one.place));
        if self.way == Way::Backward {
            movements.reverse();
        }
        let mut holdings = BTreeMap::from([(self.root, Holding::default())]);
        for movement in movements {
            let (near, far) = self.way.sides(movement);
            let Some(holding) = holdings.get_mut(&near) else { continue };
            let mut traced = movement.amount;
            if near != self.root {
                if holding.amount.is_zero() || self.obstacle(near, holding, movement.block).is_some() {
                    continue;
                }
                if holding.followed == MAX_PER_ADDRESS || *room == 0 {
                    holding.is_cut = true;
                    continue;
                }
                (holding.followed, *room, traced) =
                    (holding.followed + 1, *room - 1, traced.min(holding.amount));
            }
            holding.amount = holding.amount.saturating_sub(traced);
            let hop = holding.hop + 1;
            let next = holdings.entry(far).or_insert(Holding { hop, ..Holding::default() });
            // What lay there at the last hop may have left unseen, so a shorter way to the address does not revive it.
            if next.hop >= self.max_hops
                && hop < next.hop
                && !next.amount.is_zero()
                && !self.stops.contains(&far)
            {
                let amount = std::mem::take(&mut next.amount);
                flow.ends.push(End { address: far, asset, amount, hop: next.hop, why: Ending::HopLimit });
            }
            if next.amount.is_zero() {
                next.since = movement.block;
            }
            (next.amount, next.hop) = (next.amount.saturating_add(traced), next.hop.min(hop));
            flow.edges.push(Edge { movement: movement.clone(), traced, hop });
        }
        let last = if self.way == Way::Forward { self.head } else { 0 };
        for (address, holding) in holdings.into_iter().filter(|(_, holding)| !holding.amount.is_zero()) {
            let why = match self.obstacle(address, &holding, last).unwrap_or(Ending::Rest) {
                Ending::Unread(_) if *room == 0 || self.overflowing.contains(&address) => Ending::TooMany,
                why => why,
            };
            flow.ends.push(End { address, asset, amount: holding.amount, hop: holding.hop, why });
        }
    }

    /// What keeps the holding from being followed as far as that block.
    fn obstacle(&self, address: Address, holding: &Holding, block: u64) -> Option<Ending> {
        match () {
            () if address == self.root => Some(Ending::Returned),
            () if self.stops.contains(&address) => Some(Ending::Stop),
            () if holding.hop >= self.max_hops => Some(Ending::HopLimit),
            () if holding.is_cut => Some(Ending::TooMany),
            () => self.first_unread(address, holding.since, block).map(Ending::Unread),
        }
    }

    fn first_unread(&self, address: Address, mut block: u64, last: u64) -> Option<u64> {
        let ranges = self.read.get(&address).map_or(&[][..], Vec::as_slice);
        while let Some(range) = ranges.iter().find(|range| range.contains(&block)) {
            if range.contains(&last) {
                return None;
            }
            block = if self.way == Way::Forward { range.end() + 1 } else { range.start().checked_sub(1)? };
        }
        Some(block)
    }
}
