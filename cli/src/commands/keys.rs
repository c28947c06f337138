//! The keys that a worker has, and the commands that need them.

use std::{fs, io::Write, path::PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use countersign_store::{Pool, secret::random_bytes, webhooks};
use countersign_worker::Keyring;

use super::preflight;
use crate::{environment::Environment, text_file};

/// Where a worker with no `WALLET_ENCRYPTION_KEYS` keeps the key that it made for sealing webhooks.
fn webhook_key_file() -> Option<PathBuf> {
    dirs::state_dir().or_else(dirs::config_dir).map(|folder| folder.join("countersign/webhook.key"))
}

/// `WALLET_ENCRYPTION_KEYS`, and this machine's webhook key if it has one.
pub fn keyring(environment: &Environment) -> Result<Keyring> {
    let keyring = environment.worker()?.keyring;
    let Some(path) = webhook_key_file().filter(|path| path.exists()) else { return Ok(keyring) };
    let key = text_file::read(&path)?.unwrap_or_default();
    keyring.with_webhook_key(&key).ok_or_else(|| anyhow!("{} is not 64 hexadecimal digits", path.display()))
}

fn make_webhook_key() -> Result<()> {
    let path = webhook_key_file().context("there is no home folder")?;
    let folder = path.parent().context("the file has no folder")?;
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    // A temporary file is readable by its owner alone. Of two workers that start at once, one makes the key for both.
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(file, "{}", alloy_primitives::hex::encode(random_bytes::<32>()))?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(&path) {
        Err(error) if !path.exists() => Err(error.into()),
        _ => Ok(()),
    }
}

/// The keyring of a worker that is starting. Every stored webhook is sealed to it.
pub async fn for_worker(environment: &Environment, pool: &Pool) -> Result<Keyring> {
    let found = keyring(environment)?;
    preflight::require_keys(&found, pool).await?;
    if found.webhook_keys().is_empty()
        && let Err(error) = make_webhook_key()
    {
        tracing::warn!(%error, "webhooks cannot be sealed; set WALLET_ENCRYPTION_KEYS");
    }
    let keyring = keyring(environment)?;
    webhooks::seal_all(pool, &keyring.webhook_keys()).await?;
    if let Err(error) = require_webhook_keys(&keyring, pool).await {
        tracing::warn!(%error, "this worker cannot send every webhook's messages");
    }
    Ok(keyring)
}

pub async fn require_webhook_keys(keyring: &Keyring, pool: &Pool) -> Result<()> {
    let unreadable = webhooks::count_unreadable(pool, &keyring.webhook_keys()).await?;
    ensure!(
        unreadable == 0,
        "{unreadable} of the webhooks are sealed under a key that is neither in WALLET_ENCRYPTION_KEYS nor in this machine's webhook.key"
    );
    Ok(())
}

pub async fn rotate(environment: &Environment, pool: &Pool) -> Result<()> {
    let keyring = keyring(environment)?;
    preflight::require_keys(&keyring, pool).await?;
    let wallets = keyring.rotate(pool).await?;
    webhooks::seal_all(pool, &keyring.webhook_keys()).await?;
    require_webhook_keys(&keyring, pool)
        .await
        .context("every wallet is encrypted anew, but not every webhook")?;
    println!(
        "Encrypted {wallets} wallets anew, and every webhook. Only earlier backups still need the other keys."
    );
    Ok(())
}
