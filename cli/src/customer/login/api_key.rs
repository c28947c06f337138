//! Takes an API key from stdin, where neither the process list nor the shell's history sees it.

use std::io::{self, IsTerminal, Read};

use anyhow::{Context, Result, ensure};
use console::Term;
use countersign_store::oauth::credentials::Kind;

use crate::customer::{config::Config, remote::Remote};

/// Far longer than any key.
const MAX_INPUT_BYTES: u64 = 1024;

pub async fn read_and_check(config: &Config<'_>) -> Result<String> {
    let input = tokio::task::spawn_blocking(read).await?.context("stdin cannot be read as text")?;
    let (key, prefix) = (input.trim_start_matches('\u{feff}').trim(), Kind::ApiKey.prefix());
    ensure!(!key.is_empty(), "no API key was given. Pipe it in, or paste it at the prompt");
    // Some other secret that was pasted by mistake, such as a wallet's key, must not leave this machine.
    ensure!(
        key.starts_with(prefix) && key.bytes().all(|byte| byte.is_ascii_graphic()),
        "that is not an API key, which is one word that begins with {prefix}"
    );
    let remote = Remote::presenting(config, key)?;
    // A kept list would vouch for a key that has since been revoked.
    remote.forget_tools();
    remote.tools().await.context("the API key was not saved")?;
    Ok(key.to_owned())
}

fn read() -> io::Result<String> {
    if !io::stdin().is_terminal() {
        return io::read_to_string(io::stdin().take(MAX_INPUT_BYTES));
    }
    eprint!("Paste the API key, which will not be shown, and press Enter: ");
    Term::stderr().read_secure_line()
}
