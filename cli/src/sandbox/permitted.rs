//! Gives the sandbox's permitted customers their spenders and grants, as the account page would.

use std::collections::BTreeMap;

use alloy_primitives::{Bytes, U64, U256};
use anyhow::{Context, Result};
use countersign_providers::delegation;
use countersign_rules::{
    address::Address,
    asset::Asset,
    grant::{GrantState, Standing},
    origin::Actor,
    preferences::Preferences,
};
use countersign_sandbox::{LocalChain, Sandbox, SandboxAccount};
use countersign_store::{
    Pool,
    accounts::{customers, grants},
};
use countersign_worker::Keyring;
use serde::Serialize;
use serde_json::{Value, json};

const DAY: i64 = 86_400;
/// For each day, in the smallest units: 100 of the stablecoin, and 0.05 of the coin.
const STABLECOINS: u64 = 100_000_000;
const COINS: u64 = 50_000_000_000_000_000;
const FLOAT: u64 = 100_000_000_000_000_000;

#[derive(Serialize)]
pub struct Permitted {
    spender: Address,
    delegation_manager: Address,
    permission_contexts: BTreeMap<String, Bytes>,
}

/// On the default chain. Safe to repeat: only a wallet with no spender is given anything.
pub async fn seed(pool: &Pool, sandbox: &Sandbox, keyring: &Keyring) -> Result<Vec<Permitted>> {
    let chain = sandbox.chains().first().context("the sandbox has no chain")?;
    let (mut tx, mut all, mut new) = (pool.begin().await?, Vec::new(), Vec::new());
    for account in sandbox.permitted_wallets() {
        let wallet = Address(account.address);
        let customer = customers::find_or_create(pool, wallet, None).await?;
        let is_new = customers::wallets(pool, customer).await?.iter().all(|own| own.spender.is_none());
        let spender = keyring.create_spender(&mut tx, customer, wallet).await?;
        all.push((customer, spender));
        if is_new {
            let before = Preferences::default();
            let after = Preferences { delegated: true, confirm_every_action: false, ..before };
            customers::set_preferences(&mut tx, customer, before, after, Actor::Operator).await?;
            new.push((account, customer, spender));
        }
    }
    sandbox
        .fund_empty(&Vec::from_iter(sandbox.permitted_wallets().iter().map(|account| account.address)))
        .await?;
    if !new.is_empty() {
        let pairs = Vec::from_iter(new.iter().map(|(account, _, spender)| (account.address, spender.0)));
        sandbox.equip_permitted(chain, &pairs, U256::from(FLOAT)).await?;
        let asked =
            Vec::from_iter(new.iter().flat_map(|(account, _, spender)| requests(chain, account, *spender)));
        let granted = sandbox.wallet().grant_for_each(chain.chain_id, &asked).await?;
        for ((account, customer, spender), responses) in new.iter().zip(granted.chunks(2)) {
            for response in responses {
                let context: Bytes = serde_json::from_value(response["context"].clone())?;
                let grant =
                    delegation::periodic_grant(&chain.info, Address(account.address), *spender, &context)?;
                let left = grant.periodic.as_ref().context("a permission has no period")?.cap;
                grants::offer(&mut *tx, *customer, &grant).await?;
                let standing = Standing { state: GrantState::Offered, left };
                let offered = grants::StoredGrant { customer_id: *customer, grant, standing, seen_block: 0 };
                grants::note(&mut *tx, &offered, Standing { state: GrantState::Live, left }, 0).await?;
            }
        }
    }
    tx.commit().await?;

    let symbol = |asset: Asset| match asset.contract() {
        Some(contract) => Some(chain.tokens.iter().find(|token| token.address == contract.0)?.label.clone()),
        None => Some(chain.info.native.symbol.clone()),
    };
    let mut permitted = Vec::new();
    for (customer, spender) in all {
        let own = grants::of(pool, customer).await?.into_iter().map(|stored| stored.grant);
        let contexts = own
            .filter(|grant| grant.chain == chain.info.key)
            .filter_map(|grant| Some((symbol(grant.asset)?, grant.periodic?.context)));
        permitted.push(Permitted {
            spender,
            delegation_manager: delegation::MANAGER,
            permission_contexts: contexts.collect(),
        });
    }
    Ok(permitted)
}

fn requests(
    chain: &LocalChain,
    account: &SandboxAccount,
    spender: Address,
) -> [(alloy_primitives::Address, Value); 2] {
    // An hour ago, since the chain's newest block may be older than this moment.
    let start = chrono::Utc::now().timestamp() - 3_600;
    [("erc20-token-periodic", STABLECOINS), ("native-token-periodic", COINS)].map(|(kind, amount)| {
        let mut data =
            json!({ "periodAmount": U64::from(amount), "periodDuration": DAY, "startTime": start });
        if amount == STABLECOINS {
            data["tokenAddress"] = json!(chain.info.stablecoin);
        }
        let request = json!({
            "chainId": U64::from(chain.chain_id),
            "to": spender,
            "permission": { "type": kind, "isAdjustmentAllowed": false, "data": data },
            "rules": [{ "type": "expiry", "data": { "timestamp": start + 365 * DAY } }],
        });
        (account.address, request)
    })
}
