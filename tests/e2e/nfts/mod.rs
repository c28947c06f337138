//! The NFT tools, on Seaport's own bytecode.

mod index;
mod metadata;
mod opensea;
mod policy;
mod reads;
mod signatures;
mod snipes;
mod stablecoin;
mod stored;
mod trading;
