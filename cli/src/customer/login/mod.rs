//! `countersign login` and `logout`.

mod api_key;
mod browser;
mod device;
mod discovery;

use anyhow::{Context, Result};
use countersign_rules::text::clean;
use serde_json::json;

use super::{
    config::Config,
    endpoint::Endpoint,
    logins::{Login, Logins, Saved},
    remote::Remote,
};

#[derive(clap::Args)]
#[group(id = "way", multiple = false)]
pub struct Options {
    /// Only print the link, for a browser on this machine
    #[arg(long)]
    no_browser: bool,
    /// Print a code to enter in a browser on any other machine
    #[arg(long)]
    device: bool,
    /// Read an API key from stdin, check it and save it
    #[arg(long)]
    with_api_key: bool,
}

pub async fn login(config: &Config<'_>, options: &Options) -> Result<()> {
    let endpoint = config.endpoint()?;
    let logins = Logins::new(config, &endpoint);
    // A file that cannot be read is better found before the person has consented.
    logins.find()?;
    let saved = if options.with_api_key {
        Saved::Key { api_key: api_key::read_and_check(config).await? }
    } else if options.device {
        Saved::Login(Box::new(device::authorize(&endpoint).await?))
    } else {
        Saved::Login(Box::new(browser::authorize(&endpoint, !options.no_browser).await?))
    };
    if let Some(Saved::Login(former)) = logins.replace(Some(saved.clone())).await?
        && let Err(error) = revoke(&endpoint, &former).await
    {
        eprintln!("The former login could not be ended: {error:#}");
    }
    if config.api_key().is_some() {
        eprintln!("COUNTERSIGN_API_KEY is set, and wins over this login.");
    }
    let (secret, how) = match &saved {
        Saved::Login(login) => {
            (&login.tokens.access_token, format!("the scopes {}", clean(&login.tokens.scope, 300)))
        }
        Saved::Key { api_key } => (api_key, "an API key".to_owned()),
    };
    let whose =
        wallet_of(config, secret).await.map(|wallet| format!(" The account's default wallet is {wallet}."));
    super::print(&format!("Logged in to {endpoint}, with {how}.{}", whose.unwrap_or_default()))
}

pub async fn logout(config: &Config<'_>) -> Result<()> {
    let endpoint = config.endpoint()?;
    let outcome = match Logins::new(config, &endpoint).replace(None).await? {
        None => format!("Not logged in to {endpoint}."),
        // Other machines may use the same key.
        Some(Saved::Key { .. }) => format!(
            "Logged out of {endpoint}. The API key is gone from this machine, but works until you revoke it on your account page."
        ),
        Some(Saved::Login(login)) => {
            revoke(&endpoint, &login)
                .await
                .context("the login is gone from this machine, but the server could not be told")?;
            format!("Logged out of {endpoint}.")
        }
    };
    if config.api_key().is_some() {
        eprintln!("COUNTERSIGN_API_KEY is still set, and commands go on using it.");
    }
    super::print(&outcome)
}

/// Whoever sees a code can answer it with their own account, so the person is shown whose they got. It needs the read scope.
async fn wallet_of(config: &Config<'_>, secret: &str) -> Option<String> {
    let call = json!({ "name": "get_connected_account", "arguments": {} });
    let answer = Remote::presenting(config, secret).ok()?.request("tools/call", call).await.ok()?;
    Some(clean(answer["structuredContent"]["result"]["canonical_wallet"].as_str()?, 64))
}

async fn revoke(endpoint: &Endpoint, login: &Login) -> Result<()> {
    let form = [("client_id", &login.client_id), ("token", &login.tokens.refresh_token)];
    endpoint
        .client()?
        .post(login.revocation_endpoint.clone())
        .form(&form)
        .send()
        .await?
        .error_for_status()?;
    Ok(())
}
