//! What the chains need from the cache, fetched only when asked for, and once for them all.

use std::collections::HashMap;
use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};

use alloy::primitives::Bytes;
use anyhow::{Context, Result, bail};
use futures::future::try_join_all;
use serde::Deserialize;
use tokio::sync::OnceCell;

use crate::{packages::Package, solidity};

/// Every file pinned for these packages is a compiled contract. It is known by its maker and its name, such as
/// `uniswap/QuoterV2`.
const CONTRACT_PACKAGES: [&str; 12] = [
    "@across-protocol/contracts",
    "@metamask/delegation-abis",
    "@opensea/seaport-js",
    "@pancakeswap/v3-core",
    "@pancakeswap/v3-periphery",
    "@uniswap/universal-router",
    "@uniswap/v2-core",
    "@uniswap/v4-periphery",
    "@uniswap/swap-router-contracts",
    "@uniswap/v2-periphery",
    "@uniswap/v3-core",
    "@uniswap/v3-periphery",
];

pub struct Toolbox<'a> {
    cache_dir: &'a Path,
    anvil: OnceCell<PathBuf>,
    contracts: OnceCell<Contracts>,
}

impl<'a> Toolbox<'a> {
    pub fn new(cache_dir: &'a Path) -> Self {
        Self { cache_dir, anvil: OnceCell::new(), contracts: OnceCell::new() }
    }

    pub async fn anvil(&self) -> Result<&PathBuf> {
        let fetch = || async { Ok(anvil_package(OS, ARCH)?.fetch(self.cache_dir).await?.join("bin/anvil")) };
        self.anvil.get_or_try_init(fetch).await
    }

    /// Only one chain needs them, and their package is large.
    pub async fn op_stack_contracts(&self) -> Result<Contracts> {
        Contracts::of("@eth-optimism/contracts-bedrock", self.cache_dir).await
    }

    pub async fn contracts(&self) -> Result<&Contracts> {
        let gather = || async {
            let makers = try_join_all(CONTRACT_PACKAGES.map(|name| makers_contracts(name, self.cache_dir)));
            let (mut contracts, makers) = tokio::try_join!(solidity::compile(self.cache_dir), makers)?;
            contracts.extend(makers.into_iter().flatten());
            Ok(Contracts(contracts))
        };
        self.contracts.get_or_try_init(gather).await
    }
}

pub struct Contracts(HashMap<String, Bytes>);

impl Contracts {
    /// Those of one pinned package.
    pub async fn of(package: &str, cache_dir: &Path) -> Result<Self> {
        Ok(Self(makers_contracts(package, cache_dir).await?.into_iter().collect()))
    }

    /// Its creation code, unless its package has only the deployed code.
    pub fn code(&self, name: &str) -> Result<&Bytes> {
        self.0.get(name).with_context(|| format!("no pinned package has a contract called {name}"))
    }
}

fn anvil_package(os: &str, arch: &str) -> Result<Package> {
    let platform = match (os, arch) {
        ("linux", "x86_64") => "linux-amd64",
        ("linux", "aarch64") => "linux-arm64",
        ("macos", "x86_64") => "darwin-amd64",
        ("macos", "aarch64") => "darwin-arm64",
        _ => bail!("the sandbox runs on Linux and macOS, on x86-64 or ARM64; this is {os} on {arch}"),
    };
    Package::pinned(&format!("@foundry-rs/anvil-{platform}"))
}

#[derive(Deserialize)]
struct Artifact {
    bytecode: Bytecode,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Bytecode {
    Hardhat(Bytes),
    Foundry { object: Bytes },
}

async fn makers_contracts(name: &str, cache_dir: &Path) -> Result<Vec<(String, Bytes)>> {
    let (package, maker) = (Package::pinned(name)?, name.split(['@', '/']).nth(1).unwrap_or_default());
    let folder = package.fetch(cache_dir).await?;
    let read = |file: &String| {
        let path = folder.join(file);
        let text = fs::read_to_string(&path)?;
        // Permit2 ships as a literal in a test's source, and MetaMask's contracts as literals in scripts.
        let opening =
            [(".sol", "hex\""), (".mjs", "\"")].into_iter().find(|(ending, _)| file.ends_with(ending));
        let code = if let Some((_, opening)) = opening {
            text.split_once(opening)
                .and_then(|(_, rest)| rest.split_once('"'))
                .context("it holds no code")?
                .0
                .parse()?
        } else {
            let (Bytecode::Hardhat(code) | Bytecode::Foundry { object: code }) =
                serde_json::from_str::<Artifact>(&text)?.bytecode;
            code
        };
        anyhow::Ok((format!("{maker}/{}", path.file_prefix().unwrap_or_default().display()), code))
    };
    let contracts: Result<_> = package.files.iter().map(read).collect();
    contracts.with_context(|| format!("delete the damaged {}", folder.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn anvil_is_pinned_for_every_supported_platform() {
        for os in ["linux", "macos"] {
            for arch in ["x86_64", "aarch64"] {
                assert_eq!(anvil_package(os, arch).unwrap().files, ["bin/anvil"]);
            }
        }
        assert!(anvil_package("freebsd", "x86_64").is_err());
    }
}
