//! Puts the sandbox's tokens and customers in the database, and describes them in `sandbox.json`.

use std::{collections::BTreeMap, io::Write, path::Path, time::Duration};

use anyhow::{Context, Result};
use countersign_capabilities::Toolbox;
use countersign_providers::nfts::seaport;
use countersign_rules::{
    address::Address,
    origin::Actor,
    preferences::Preferences,
    scope::{Scope, Scopes},
};
use countersign_sandbox::{LocalChain, Sandbox, SandboxAccount};
use countersign_store::{
    Pool,
    accounts::{address_book, customers, sealed_keys},
    nfts::{collections, orders},
    oauth::credentials::{self, Kind},
    operating::operators::{self, Role},
    secret::Secret,
    tokens::{self, TokenRow},
};
use countersign_worker::Keyring;
use serde::Serialize;
use serde_json::{Value, json};

use super::permitted::{self, Permitted};

const FEED_MAX_AGE_SECONDS: i32 = 3_600;
const SAVINGS_CONFIRMED_AGO: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(Serialize)]
pub struct Manifest {
    mcp_url: String,
    web_url: String,
    database_url: String,
    across_url: String,
    chains: BTreeMap<String, Value>,
    customers: Customers,
}

#[derive(Serialize)]
struct Customers {
    confirming: Vec<Customer>,
    unattended: Vec<Customer>,
    permitted: Vec<PermittedCustomer>,
}

#[derive(Serialize)]
struct PermittedCustomer {
    #[serde(flatten)]
    customer: Customer,
    #[serde(flatten)]
    grants: Permitted,
}

#[derive(Serialize)]
struct Customer {
    wallet: Address,
    sign_in_key: String,
    api_key: String,
    read_only_api_key: String,
    address_book: BTreeMap<&'static str, Address>,
}

/// Safe to repeat: it keeps what is there.
pub async fn seed(
    pool: &Pool,
    sandbox: &Sandbox,
    keyring: &Keyring,
    mcp_url: &str,
    web_url: &str,
) -> Result<Manifest> {
    let mut chains = BTreeMap::new();
    for chain in sandbox.chains() {
        chains.insert(chain.key.clone(), seed_chain(pool, chain).await?);
    }
    let (mut confirming, mut unattended) = (Vec::new(), Vec::new());
    // The kinds alternate, so that asking for more customers changes none of the earlier ones.
    for [first, second] in sandbox.wallets().as_chunks().0 {
        confirming.push(seed_customer(pool, first).await?);
        unattended.push(seed_customer(pool, second).await?);
    }
    embed(pool, sandbox, keyring, &mut unattended).await?;
    let mut permitted = Vec::new();
    for (account, grants) in
        sandbox.permitted_wallets().iter().zip(permitted::seed(pool, sandbox, keyring).await?)
    {
        permitted.push(PermittedCustomer { customer: seed_customer(pool, account).await?, grants });
    }
    if operators::list(pool).await?.is_empty()
        && let Some(first) = confirming.first()
    {
        operators::grant(pool, first.wallet, Role::Admin).await?;
    }
    let (mcp_url, web_url, database_url) =
        (mcp_url.to_owned(), web_url.to_owned(), sandbox.database_url().to_owned());
    Ok(Manifest {
        mcp_url,
        web_url,
        database_url,
        across_url: sandbox.across_url().to_owned(),
        chains,
        customers: Customers { confirming, unattended, permitted },
    })
}

/// Derived from a wallet's key, so that it lives and dies with the data folder.
pub fn keyring(sandbox: &Sandbox) -> Result<Keyring> {
    let seed = sandbox.wallets().first().context("the sandbox has no wallet")?.private_key();
    alloy_primitives::keccak256([b"wallet encryption".as_slice(), seed.as_slice()].concat())
        .to_string()
        .parse()
        .map_err(anyhow::Error::msg)
}

/// Gives each customer a funded embedded wallet that trades unattended, the first time only, as their `wallet`.
async fn embed(pool: &Pool, sandbox: &Sandbox, keyring: &Keyring, unattended: &mut [Customer]) -> Result<()> {
    let mut tx = pool.begin().await?;
    for Customer { wallet, .. } in &mut *unattended {
        let customer = customers::find_or_create(pool, *wallet, None).await?;
        if let Some(existing) = sealed_keys::of(pool, customer).await? {
            *wallet = existing.address;
            continue;
        }
        *wallet = keyring.create_wallet(&mut tx, customer).await?;
        let before = Preferences::default();
        let after = Preferences { delegated: true, confirm_every_action: false, ..before };
        customers::set_preferences(&mut tx, customer, before, after, Actor::Operator).await?;
        customers::set_canonical(&mut tx, customer, *wallet, Actor::Operator).await?;
    }
    sandbox.fund_empty(&Vec::from_iter(unattended.iter().map(|customer| customer.wallet.0))).await?;
    Ok(tx.commit().await?)
}

async fn seed_chain(pool: &Pool, chain: &LocalChain) -> Result<Value> {
    for token in &chain.tokens {
        let row = TokenRow {
            chain: chain.key.parse()?,
            address: Address(token.address),
            symbol: token.symbol.clone(),
            name: token.name.clone(),
            decimals: token.decimals,
            verified: token.verified,
            is_stock: token.is_stock,
            source: None,
            feed: token.feed.map(Address),
            feed_max_age_seconds: token.feed.map(|_| FEED_MAX_AGE_SECONDS),
        };
        tokens::list(pool, &row).await?;
    }
    let tokens: BTreeMap<_, _> =
        chain.tokens.iter().map(|token| (&token.label, Address(token.address))).collect();
    let collections: BTreeMap<_, _> =
        chain.collections.iter().map(|(slug, contract)| (slug, Address(*contract))).collect();
    Ok(
        json!({ "chain_id": chain.chain_id, "rpc_url": chain.rpc_url, "tokens": tokens, "collections": collections }),
    )
}

/// Names the sandbox's collections, and puts its collectors' orders in the book. Safe to repeat.
pub async fn seed_nfts(services: &Toolbox, sandbox: &Sandbox) -> Result<()> {
    for local in sandbox.chains().iter().filter(|local| !local.collections.is_empty()) {
        let chain = services.market.chains.get(&local.info.key)?;
        for (slug, contract) in &local.collections {
            let known = services.market.collection_at(chain, Address(*contract)).await?;
            collections::give_slug(&services.pool, known.context("a collection is missing")?.id, Some(slug))
                .await?;
        }
        let signed = countersign_sandbox::collectors_orders(&local.info)?;
        let new = signed.iter().filter_map(|(order, signature)| {
            Some(orders::New::of(seaport::hash(order), order, order.terms()?, Some(signature.clone())))
        });
        let mut tx = services.pool.begin().await?;
        orders::add_own(&mut tx, chain.key(), &new.collect::<Vec<_>>(), None, false).await?;
        tx.commit().await?;
    }
    Ok(())
}

async fn seed_customer(pool: &Pool, account: &SandboxAccount) -> Result<Customer> {
    let (wallet, savings, sign_in_key) =
        (Address(account.address), Address(account.savings), account.private_key().to_string());
    let customer = customers::find_or_create(pool, wallet, None).await?;
    address_book::add(pool, customer, &"savings".parse()?, savings, Some(SAVINGS_CONFIRMED_AGO)).await?;
    // Derived from the wallet's key, so that they outlive a restart though the database keeps only their hashes.
    let key = async |name: &str, scopes: Scopes| {
        let key = Secret::derive(Kind::ApiKey.prefix(), &sign_in_key, name.as_bytes());
        if !credentials::exists(pool, &key.hash()).await? {
            credentials::add_api_key(pool, &key, customer, name, scopes).await?;
        }
        anyhow::Ok(key.expose().to_owned())
    };
    let api_key = key("Sandbox client", Scopes::all()).await?;
    let read_only_api_key = key("Sandbox read-only client", Scopes::default().with(Scope::Read)).await?;
    Ok(Customer {
        wallet,
        sign_in_key,
        api_key,
        read_only_api_key,
        address_book: BTreeMap::from([("savings", savings)]),
    })
}

/// The file says that the sandbox is ready, so one from an earlier start must not stay.
pub fn withdraw_manifest(path: &Path) -> Result<()> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
            Err(error).with_context(|| format!("cannot remove {}", path.display()))
        }
        _ => Ok(()),
    }
}

impl Manifest {
    /// Atomically, and readable by its owner alone.
    pub fn publish(&self, path: &Path) -> Result<()> {
        let mut file =
            tempfile::NamedTempFile::new_in(path.parent().context("the data folder has no path")?)?;
        writeln!(file, "{}", serde_json::to_string_pretty(self)?)?;
        file.persist(path)?;
        Ok(())
    }

    pub fn first_api_key(&self) -> String {
        self.customers.confirming.first().map(|customer| customer.api_key.clone()).unwrap_or_default()
    }
}
