mod client;
mod customer;
mod database_proxy;
mod deployment;
pub mod gate;
pub mod grants;
pub mod nfts;
mod node;
pub mod oauth;
pub mod opensea;
mod owner;
pub mod privy;
mod process;
mod publisher;
mod rig;
mod rpc_proxy;
pub mod telegram;
mod template;
pub mod tokens;
mod trader;
mod world;
pub mod x;

use std::time::Duration;

pub use client::{Client, Reply};
pub use customer::Customer;
pub use database_proxy::{Cut, DatabaseProxy};
pub use deployment::Deployment;
pub use node::{Node, Sending, calldata};
pub use owner::{Link, Owner};
pub use process::{Process, countersign, run};
pub use publisher::{Publisher, SigningKey};
pub use rig::Rig;
pub use rpc_proxy::{Fault, GET_LOGS, RpcProxy, SEND};
use serde_json::Value;
pub use template::{Template, copy_of_chains};
pub use trader::Trader;
pub use world::{PrivateChain, PrivateSandbox, Server, World};

/// Generous, since it only bounds a failure: no test passes or fails by being quick.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// For every worker that a test starts. A quarter of the usual pauses, so that finality and sweeps come sooner.
pub const SHORT_PAUSES: (&str, &str) = ("WORKER_PAUSE_PERCENT", "25");

pub async fn eventually<T>(what: &str, mut attempt: impl AsyncFnMut() -> Option<T>) -> T {
    let began = std::time::Instant::now();
    let poll = async {
        loop {
            if let Some(value) = attempt().await {
                return value;
            }
            // Ever less often, or the tests that wait would take the cores from those that work.
            let pause = (began.elapsed() / 4).clamp(Duration::from_millis(40), Duration::from_millis(400));
            tokio::time::sleep(pause).await;
        }
    };
    tokio::time::timeout(PATIENCE, poll).await.unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

pub fn parse<T: std::str::FromStr<Err: std::fmt::Debug>>(value: &Value) -> T {
    text(value).parse().unwrap()
}

/// The codes of an action's warnings or reasons.
pub fn codes(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|entry| text(&entry["code"])).collect()
}

pub fn effect<'a>(action: &'a Value, direction: &str) -> &'a Value {
    let effects = action["effects"].as_array().unwrap();
    effects.iter().find(|effect| effect["direction"] == direction).unwrap_or_else(|| panic!("{action}"))
}

pub fn moved(action: &Value, direction: &str) -> alloy::primitives::U256 {
    parse(&effect(action, direction)["raw_amount"])
}

pub fn fee(action: &Value) -> alloy::primitives::U256 {
    units(text(&action["network_fee"]["amount"]), 18)
}

/// The entry of a list whose `field` is that address.
pub fn entry<'a>(list: &'a Value, field: &str, address: alloy::primitives::Address) -> Option<&'a Value> {
    list.as_array().unwrap().iter().find(|entry| entry[field] == address.to_string())
}

/// `whole` tokens in their smallest unit.
pub fn units(whole: &str, decimals: u8) -> alloy::primitives::U256 {
    alloy::primitives::utils::parse_units(whole, decimals).unwrap().into()
}

pub fn new_address() -> alloy::primitives::Address {
    alloy::signers::local::PrivateKeySigner::random().address()
}

pub fn http() -> reqwest::Client {
    static CLIENT: std::sync::LazyLock<reqwest::Client> = std::sync::LazyLock::new(|| {
        // Idle connections belong to one test's runtime, and `cargo test` runs many in one process.
        let builder = reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0);
        builder.redirect(reqwest::redirect::Policy::none()).build().unwrap()
    });
    CLIENT.clone()
}
