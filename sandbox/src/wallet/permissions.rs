//! Answers ERC-7715 requests. MetaMask's own packages make each delegation, and a key of the sandbox signs it.

use std::fs;
use std::path::{Path, PathBuf};

use alloy::hex;
use alloy::primitives::{Address, B256, Bytes, U256, keccak256};
use alloy::signers::{SignerSync, local::PrivateKeySigner};
use alloy::sol_types::SolValue;
use anyhow::{Context, Result, bail};
use countersign_providers::delegation::{MANAGER, NONCE};
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{files, program, progress, rpc::Rpc, world::calldata};

const SCRIPT: &str = "delegations.js";
const FILES: [(&str, &str); 3] = [
    (SCRIPT, include_str!("../../wallet/permissions/delegations.js")),
    ("package.json", include_str!("../../wallet/permissions/package.json")),
    ("package-lock.json", include_str!("../../wallet/permissions/package-lock.json")),
];

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Answer {
    Refusal(String),
    Delegations(Vec<Unsigned>),
}

#[derive(Deserialize)]
struct Unsigned {
    delegate: Address,
    delegator: Address,
    authority: B256,
    caveats: Vec<Caveat>,
    salt: U256,
    hash: B256,
    response: Value,
}

#[derive(Deserialize)]
struct Caveat {
    enforcer: Address,
    terms: Bytes,
    args: Bytes,
}

/// One response for each request, which that key's account grants on the chain at `rpc_url`.
pub async fn grant_permissions(
    cache_dir: &Path,
    rpc_url: &str,
    requests: &[(&PrivateKeySigner, Value)],
) -> Result<Vec<Value>> {
    let rpc = Rpc::new(rpc_url)?;
    let read =
        |to: Address, data| rpc.request::<B256>("eth_call", json!([{ "to": to, "data": data }, "latest"]));
    let (domain, mut entries) = (read(MANAGER.0, calldata("getDomainHash()", &[])).await?, Vec::new());
    for (key, request) in requests {
        let mut request = request.as_object().cloned().context("a request must be an object")?;
        request.insert("from".to_owned(), json!(key.address()));
        let asking = calldata("currentNonce(address,address)", &(MANAGER.0, key.address()).abi_encode());
        entries.push(json!({ "request": request, "nonce": read(NONCE.0, asking).await? }));
    }

    let (folder, input) = (install(cache_dir).await?, tempfile::NamedTempFile::new()?);
    fs::write(&input, serde_json::to_vec(&entries)?)?;
    let output =
        program::run(program::from_node_js("node")?.arg(folder.join(SCRIPT)).arg(input.path())).await?;
    let delegations = match serde_json::from_slice(&output)? {
        Answer::Refusal(why) => bail!("{why}"),
        Answer::Delegations(delegations) => delegations,
    };
    let sign = |((key, _), unsigned): (&(&PrivateKeySigner, Value), Unsigned)| {
        let Unsigned { delegate, delegator, authority, caveats, salt, hash, mut response } = unsigned;
        let signature = key.sign_hash_sync(&keccak256([&[0x19, 0x01], &domain[..], &hash[..]].concat()))?;
        let caveats = Vec::from_iter(caveats.into_iter().map(|one| (one.enforcer, one.terms, one.args)));
        let signed = (delegate, delegator, authority, caveats, salt, Bytes::from(signature.as_bytes()));
        response["context"] = hex::encode_prefixed(vec![signed].abi_encode()).into();
        Ok(response)
    };
    requests.iter().zip(delegations).map(sign).collect()
}

/// The lock file pins every package by its hash.
async fn install(cache_dir: &Path) -> Result<PathBuf> {
    let (packages, digest) =
        (cache_dir.join("packages"), Sha256::digest(FILES.map(|(_, text)| text).concat()));
    let destination = packages.join(format!("permissions-{}", hex::encode(&digest[..4])));
    if destination.exists() {
        return Ok(destination);
    }
    let mut npm = program::from_node_js("npm")?;
    let _step = progress::step("Downloading MetaMask's packages for permissions".to_owned());
    files::create_folder(&packages)?;
    let scratch = tempfile::tempdir_in(&packages)?;
    for (name, text) in FILES {
        fs::write(scratch.path().join(name), text)?;
    }
    npm.args(["ci", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error"]);
    program::run(npm.current_dir(scratch.path()))
        .await
        .context("cannot download MetaMask's packages. Check the network and npm's settings")?;
    match fs::rename(scratch.path(), &destination) {
        // If it exists after a failure, another sandbox put the same files there first.
        Err(error) if !destination.exists() => Err(error.into()),
        _ => Ok(destination),
    }
}
