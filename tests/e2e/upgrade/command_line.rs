//! A customer's home folder, as the release's commands left it.

use std::path::Path;

use alloy::primitives::hex;
use countersign_capabilities::trace::Trace;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Upgraded, fixture};
use crate::harness::*;

pub async fn assert_its_files_work(upgraded: &Upgraded) {
    let (home, fixture) = (tempfile::tempdir().unwrap(), &upgraded.fixture);
    let endpoint = format!("{}/mcp", upgraded.world().server.url);
    let place = |file: &str, at: &str| {
        let at = home.path().join(at);
        std::fs::create_dir_all(at.parent().unwrap()).unwrap();
        std::fs::write(at, fixture.read(&format!("home/{file}"))).unwrap();
    };
    place("config.json", ".config/countersign/config.json");
    place("credentials.json", ".config/countersign/credentials.json");
    let login = fixture.read("home/credentials.json").parse::<Value>().unwrap()[&endpoint].take();
    // The release names a kept list by the endpoint, which is another in each run.
    let [folder, file] = [format!("{endpoint}\n{}", text(&login["client_id"])), "2026-07-28\n".to_owned()]
        .map(|name| hex::encode(Sha256::digest(name)));
    place("tool-list.json", &format!(".cache/countersign/tool-lists/{folder}/{file}.json"));

    assert_eq!(printed(home.path(), &["config", "get"]).await.trim(), endpoint);
    let tools: Value = printed(home.path(), &["tools", "--json"]).await.parse().unwrap();
    assert_eq!(tools, fixture::read_json("home/tool-list.json")["tools"]);

    let wallet = async || {
        let account: Value = printed(home.path(), &["call", "get_connected_account"]).await.parse().unwrap();
        parse::<alloy::primitives::Address>(&account["result"]["canonical_wallet"])
    };
    assert_eq!(wallet().await, upgraded.wallet("signer"));
    // An access token that the server refuses is replaced with the stored refresh token.
    let credentials = home.path().join(".config/countersign/credentials.json");
    let stored = std::fs::read_to_string(&credentials).unwrap();
    std::fs::write(credentials, stored.replace(text(&login["access_token"]), "lapsed")).unwrap();
    assert_eq!(wallet().await, upgraded.wallet("signer"));

    let saved = fixture::read_json("home/report.graph.json");
    let report: Trace = serde_json::from_value(saved).unwrap();
    let served = upgraded.owner("signer").get(&format!("account/traces/{}", report.run_id)).await.ok();
    assert!(!report.edges.is_empty());
    assert_eq!(json!(report.edges), served["edges"]);
}

async fn printed(home: &Path, arguments: &[&str]) -> String {
    let mut command = countersign(home, arguments);
    command.env("HOME", home).env_remove("XDG_CACHE_HOME");
    let output = run(command).await;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
