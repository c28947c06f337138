//! The rules of Countersign as pure functions and types. Nothing here does I/O or reads a clock.

pub mod absent;
pub mod action_state;
pub mod address;
pub mod alias_file;
pub mod amount;
pub mod asset;
pub mod bounds;
pub mod budget;
pub mod custody;
pub mod effects;
pub mod fees;
pub mod flags;
pub mod grant;
pub mod ids;
pub mod key_export;
pub mod launch;
pub mod lifecycle;
pub mod lookalike;
pub mod mandate;
pub mod memo;
pub mod names;
pub mod nft;
pub mod notice;
pub mod number;
pub mod origin;
pub mod paper;
pub mod particulars;
pub mod payment_file;
pub mod permission;
pub mod plan;
pub mod policy;
pub mod portfolio;
pub mod preferences;
pub mod reader;
pub mod rebalance;
pub mod recipient;
pub mod refusal;
pub mod report;
pub mod requester;
pub mod scope;
pub mod screening;
pub mod sentence;
pub mod sought;
pub mod spender;
pub mod split;
mod table;
pub mod tax;
pub mod text;
mod text_form;
pub mod trace;
pub mod typed;
pub mod usd;
pub mod wallet_search;
pub mod x;

/// The same cases on every run, so that a failure can be repeated.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(4663),
        failure_persistence: None,
        ..Default::default()
    }
}
