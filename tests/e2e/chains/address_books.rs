//! Every built-in address, against its maker's package.

use std::{collections::BTreeSet, path::Path, process::Command};

use countersign_providers::{chain::contracts::PERMIT2, node::surcharge::ORACLE};
use countersign_sandbox::Package;
use futures::future::join_all;
use serde_json::{Map, Value, json};

use crate::harness::{grants::cache, *};

const PACKAGES: [&str; 10] = [
    "@aave-dao/aave-address-book",
    "@across-protocol/constants",
    "@opensea/sdk",
    "@pancakeswap/v3-sdk",
    "@uniswap/default-token-list",
    "@uniswap/permit2-sdk",
    "@uniswap/sdk-core",
    "@uniswap/smart-order-router",
    "@uniswap/universal-router-sdk",
    "viem",
];

/// The sandbox unpacks only their contracts.
const OTHER_FILES: [(&str, &str); 2] = [
    ("@across-protocol/contracts", "dist/broadcast/deployed-addresses.json"),
    ("@opensea/seaport-js", "lib/constants.js"),
];

/// What no package confirms, each with its source. Chainlink has no package, so its feeds are compared with Aave's.
const UNCONFIRMED: [(&str, &str, &str); 8] = [
    ("robinhood", "native.feed.address", "other projects' copies of Chainlink's directory"),
    ("robinhood", "tokens.AAPL.feed.address", "other projects' copies of Chainlink's directory"),
    (
        "robinhood bnb base ethereum arbitrum optimism",
        "nfts.seadrop",
        "SeaDrop's README, which names it for Ethereum and Polygon",
    ),
    (
        "bnb",
        "nfts.seaport",
        "the address that it has on every other chain, and another project's list of its deployments",
    ),
    ("bnb", "nfts.conduit nfts.conduit_key", "OpenSea's SDK, as its default on other chains"),
    (
        "bnb",
        "v2.PancakeSwap V2.factory",
        "@pancakeswap/v2-sdk, which states no licence and so is not fetched",
    ),
    (
        "bnb",
        "v2.PancakeSwap V2.router v3.PancakeSwap V3.quoter",
        "@pancakeswap/smart-router, which states no licence and so is not fetched",
    ),
    ("bnb", "v3.PancakeSwap V3.router", "other projects' repositories"),
];

/// Each address in a book, with its path. An entry of a list goes by its symbol or its name.
fn addresses(path: &str, value: &Value, found: &mut Vec<(String, String)>) {
    let named =
        |entry: &Value| entry.get("symbol").or(entry.get("name")).and_then(Value::as_str).map(str::to_owned);
    match value {
        Value::String(text) if text.starts_with("0x") => {
            found.push((path[1..].to_owned(), text.to_lowercase()))
        }
        Value::Array(entries) => entries.iter().for_each(|entry| addresses(path, entry, found)),
        Value::Object(fields) => {
            let path = named(value)
                .filter(|_| !["", ".native"].contains(&path))
                .map_or(path.to_owned(), |name| format!("{path}.{name}"));
            fields.iter().for_each(|(field, value)| addresses(&format!("{path}.{field}"), value, found));
        }
        _ => {}
    }
}

async fn makers_addresses() -> Value {
    let others = OTHER_FILES.map(|(name, file)| {
        let mut package = Package::pinned(name).unwrap();
        package.files = vec![file.to_owned()];
        (name, package)
    });
    let packages = PACKAGES.map(|name| (name, Package::pinned(name).unwrap())).into_iter().chain(others);
    let fetching = packages
        .map(async |(name, package)| (name.to_owned(), json!(package.fetch(&cache()).await.unwrap())));
    let folders: Map<_, _> = join_all(fetching).await.into_iter().collect();
    let mut node = Command::new("node");
    node.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("e2e/chains/makers.cjs"))
        .arg(json!(folders).to_string());
    let output = run(node).await;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[tokio::test]
async fn each_built_in_address_is_its_makers_or_is_listed_as_unconfirmed() {
    let makers = makers_addresses().await;
    let books: Vec<Value> =
        serde_json::from_str(include_str!("../../../domain/providers/chains.json")).unwrap();
    let mut used = BTreeSet::new();
    for book in &books {
        let (key, mut found) =
            (text(&book["key"]), vec![("permit2".to_owned(), PERMIT2.to_string().to_lowercase())]);
        found.extend(
            (book["op_stack"] == true).then(|| ("fee_oracle".to_owned(), ORACLE.to_string().to_lowercase())),
        );
        addresses("", book, &mut found);
        assert!(makers[key]["chain_id"] == book["chain_id"] && found.len() > 20, "{key}");
        assert_eq!(makers[key]["fee_oracle"].is_string(), book["op_stack"] == true, "{key}");
        assert_eq!(makers[key]["sequencer_feed"].is_string(), book["sequencer_feed"].is_string(), "{key}");
        for (path, address) in found {
            let listed = UNCONFIRMED.iter().position(|(chains, paths, _)| {
                chains.split(' ').any(|chain| chain == key)
                    && format!(" {paths} ").contains(&format!(" {path} "))
            });
            let expected = listed.is_none().then_some(address);
            assert_eq!(makers[key][&path].as_str().map(str::to_lowercase), expected, "{path} on {key}");
            used.extend(listed);
        }
    }
    assert_eq!(used.len(), UNCONFIRMED.len());
}
