//! Compiles the sandbox's own contracts, once for each version of their source.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use alloy::{hex, primitives::Bytes};
use anyhow::{Context, Result};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::{files, packages::Package, program, progress};

const SOURCES: [(&str, &str); 10] = [
    ("SandboxNames", include_str!("../contracts/SandboxNames.sol")),
    ("SandboxCollection", include_str!("../contracts/SandboxCollection.sol")),
    ("SandboxEditions", include_str!("../contracts/SandboxEditions.sol")),
    ("SandboxSeaDrop", include_str!("../contracts/SandboxSeaDrop.sol")),
    ("SandboxZone", include_str!("../contracts/SandboxZone.sol")),
    ("SandboxFeed", include_str!("../contracts/SandboxFeed.sol")),
    ("SandboxPoolDeployer", include_str!("../contracts/SandboxPoolDeployer.sol")),
    ("SandboxStock", include_str!("../contracts/SandboxStock.sol")),
    ("SandboxTrap", include_str!("../contracts/SandboxTrap.sol")),
    ("SandboxToken", include_str!("../contracts/SandboxToken.sol")),
];

/// Creation code by contract name.
pub async fn compile(cache_dir: &Path) -> Result<HashMap<String, Bytes>> {
    compile_sources(cache_dir, &SOURCES).await
}

/// The same, of the contracts that only tests deploy.
pub async fn compile_odd_tokens(cache_dir: &Path) -> Result<HashMap<String, Bytes>> {
    compile_sources(cache_dir, &[("OddToken", include_str!("../contracts/OddToken.sol"))]).await
}

async fn compile_sources(cache_dir: &Path, sources: &[(&str, &str)]) -> Result<HashMap<String, Bytes>> {
    let solc = Package::pinned("solc")?;
    let input = compiler_input(sources).to_string();
    let folder = cache_dir.join("contracts");
    let cached =
        folder.join(format!("{}.json", hex::encode(Sha256::digest(solc.integrity.clone() + &input))));
    if let Some(text) = files::read_if_present(&cached)? {
        return serde_json::from_str(&text)
            .with_context(|| format!("delete the damaged {}", cached.display()));
    }

    let mut node = program::from_node_js("node")?;
    let soljson = solc.fetch(cache_dir).await?.join("soljson.js");
    let _step = progress::step("Compiling the sandbox's contracts".to_owned());
    files::create_folder(&folder)?;
    let scratch = tempfile::tempdir_in(&folder)?;
    // A package.json anywhere above the cache could make node read a plain `.js` file as an ES module.
    let [script, compiler, input_file] =
        ["compile.cjs", "soljson.cjs", "input.json"].map(|name| scratch.path().join(name));
    fs::write(&script, include_str!("../contracts/compile.cjs"))?;
    fs::copy(soljson, &compiler)?;
    fs::write(&input_file, input)?;
    let output = program::run(node.args([script, compiler, input_file])).await?;

    let contracts = creation_code(&serde_json::from_slice(&output)?)?;
    files::write_atomically(&cached, &serde_json::to_vec(&contracts)?)?;
    Ok(contracts)
}

fn compiler_input(sources: &[(&str, &str)]) -> Value {
    let sources: Map<_, _> =
        sources.iter().map(|(name, source)| (format!("{name}.sol"), json!({ "content": source }))).collect();
    json!({
        "language": "Solidity",
        "sources": sources,
        "settings": {
            "evmVersion": "cancun",
            "optimizer": { "enabled": true, "runs": 200 },
            "outputSelection": { "*": { "*": ["evm.bytecode.object"] } },
        },
    })
}

fn creation_code(output: &Value) -> Result<HashMap<String, Bytes>> {
    let sources = output["contracts"].as_object();
    let sources =
        sources.with_context(|| format!("the contracts did not compile: {:#}", output["errors"]))?;
    sources
        .values()
        .filter_map(Value::as_object)
        .flatten()
        .map(|(name, contract)| {
            let code = contract["evm"]["bytecode"]["object"].as_str();
            let code = code.with_context(|| format!("{name} did not compile: {:#}", output["errors"]))?;
            Ok((name.clone(), code.parse()?))
        })
        .collect()
}
