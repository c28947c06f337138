//! NFTs: which collection is meant, the order book, what an item is worth, and the steps that trade one.

mod book;
mod collections;
pub mod currencies;
mod fills;
mod opensea;
mod own_orders;
mod prices;
pub mod steps;

pub use collections::{Naming, Reach, candidate};
pub use prices::Purpose;
