//! The tokens, prices and pools of each sandbox chain.

use alloy::primitives::Address;

use super::pools::Venue;

pub struct ChainPlan {
    pub key: &'static str,
    /// Never a real chain's id, so that a signature made here is worthless elsewhere.
    pub chain_id: u64,
    /// Tokens of the production address book, by symbol, with the price in cents that their feed reports.
    pub listed: &'static [(&'static str, u64)],
    pub invented: &'static [InventedToken],
    pub pools: &'static [PoolPlan],
}

/// A token that exists only in the sandbox. It has 18 decimals and no feed.
pub struct InventedToken {
    pub label: &'static str,
    pub symbol: &'static str,
    pub name: &'static str,
    pub verified: bool,
    pub cents: u64,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Plain,
    Taxed { bps: u16 },
    Trap,
    Stock,
}

/// A pool with liquidity at every price. In V4 the wrapped coin stands for the native one.
#[derive(Clone, Copy)]
pub struct PoolPlan {
    pub labels: [&'static str; 2],
    pub venue: Venue,
    pub dollars_a_side: u64,
}

/// Ether against USDC on each version of Uniswap.
const ETHER_POOLS: [PoolPlan; 3] = [
    PoolPlan { labels: ["USDC", "WETH"], venue: Venue::V3 { fee: 500 }, dollars_a_side: 30_000_000 },
    PoolPlan { labels: ["USDC", "WETH"], venue: Venue::V2, dollars_a_side: 5_000_000 },
    PoolPlan {
        labels: ["USDC", "WETH"],
        venue: Venue::V4 { fee: 3000, tick_spacing: 60, hooks: Address::ZERO },
        dollars_a_side: 10_000_000,
    },
];

pub const CHAIN_KEYS: [&str; 4] = [CHAINS[0].key, CHAINS[1].key, CHAINS[2].key, CHAINS[3].key];

pub static CHAINS: [ChainPlan; 4] = [
    ChainPlan {
        key: "robinhood",
        chain_id: 31337,
        // A stock's price is that of a whole token, here four shares.
        listed: &[("WETH", 300_000), ("USDG", 100), ("AAPL", 80_000)],
        invented: &[
            InventedToken {
                label: "MEME",
                symbol: "MEME",
                name: "Sandbox Meme",
                verified: true,
                cents: 1,
                kind: Kind::Plain,
            },
            InventedToken {
                label: "TAX",
                symbol: "TAX",
                name: "Sandbox Tax",
                verified: true,
                cents: 100,
                kind: Kind::Taxed { bps: 500 },
            },
            InventedToken {
                label: "FAKE_AAPL",
                symbol: "AAPL",
                name: "Apple",
                verified: false,
                cents: 100,
                kind: Kind::Plain,
            },
            InventedToken {
                label: "TWIN_A",
                symbol: "TWIN",
                name: "Twin A",
                verified: false,
                cents: 100,
                kind: Kind::Plain,
            },
            InventedToken {
                label: "TWIN_B",
                symbol: "TWIN",
                name: "Twin B",
                verified: false,
                cents: 100,
                kind: Kind::Plain,
            },
            InventedToken {
                label: "TRAP",
                symbol: "TRAP",
                name: "Sandbox Trap",
                verified: false,
                cents: 100,
                kind: Kind::Trap,
            },
        ],
        pools: &[
            PoolPlan { labels: ["USDG", "WETH"], venue: Venue::V3 { fee: 500 }, dollars_a_side: 30_000_000 },
            PoolPlan { labels: ["MEME", "WETH"], venue: Venue::V3 { fee: 3000 }, dollars_a_side: 15_000_000 },
            PoolPlan { labels: ["AAPL", "USDG"], venue: Venue::V3 { fee: 3000 }, dollars_a_side: 5_000_000 },
            PoolPlan { labels: ["TAX", "WETH"], venue: Venue::V2, dollars_a_side: 1_000_000 },
            PoolPlan { labels: ["TRAP", "WETH"], venue: Venue::V2, dollars_a_side: 100_000 },
            PoolPlan {
                labels: ["TWIN_B", "WETH"],
                venue: Venue::V4 { fee: 3000, tick_spacing: 60, hooks: Address::ZERO },
                dollars_a_side: 500_000,
            },
            // Thin enough for a small trade to move the price.
            PoolPlan { labels: ["TWIN_A", "WETH"], venue: Venue::V3 { fee: 3000 }, dollars_a_side: 2_000 },
        ],
    },
    ChainPlan {
        key: "bnb",
        chain_id: 31338,
        listed: &[("WBNB", 60_000), ("USDT", 100), ("ETH", 300_000), ("CAKE", 200), ("USDC", 100)],
        invented: &[],
        pools: &[
            PoolPlan { labels: ["USDT", "WBNB"], venue: Venue::V3 { fee: 500 }, dollars_a_side: 30_000_000 },
            PoolPlan { labels: ["ETH", "WBNB"], venue: Venue::V3 { fee: 2500 }, dollars_a_side: 5_000_000 },
            PoolPlan { labels: ["CAKE", "WBNB"], venue: Venue::V3 { fee: 10000 }, dollars_a_side: 1_000_000 },
            PoolPlan { labels: ["CAKE", "WBNB"], venue: Venue::V2, dollars_a_side: 5_000_000 },
            PoolPlan { labels: ["USDT", "WBNB"], venue: Venue::V2, dollars_a_side: 1_000_000 },
        ],
    },
    ChainPlan {
        key: "base",
        chain_id: 31339,
        listed: &[("WETH", 300_000), ("USDC", 100)],
        invented: &[],
        pools: &ETHER_POOLS,
    },
    ChainPlan {
        key: "ethereum",
        chain_id: 31340,
        listed: &[("WETH", 300_000), ("USDC", 100), ("USDT", 100)],
        invented: &[],
        pools: &[
            ETHER_POOLS[0],
            ETHER_POOLS[1],
            ETHER_POOLS[2],
            PoolPlan { labels: ["USDT", "USDC"], venue: Venue::V3 { fee: 500 }, dollars_a_side: 50_000_000 },
        ],
    },
];
