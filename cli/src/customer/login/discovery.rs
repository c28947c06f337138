//! Finds an endpoint's authorisation server, and what a login keeps of it.

use anyhow::{Context, Result, anyhow};
use rmcp::transport::auth::{AuthorizationManager, AuthorizationMetadata};
use serde::Serialize;
use serde_json::json;
use url::Url;

use crate::customer::{endpoint::Endpoint, logins::Login};

pub const CLIENT_NAME: &str = "Countersign CLI";

pub struct Server {
    pub metadata: AuthorizationMetadata,
    pub token_endpoint: Url,
    revocation_endpoint: Url,
}

pub async fn discover(endpoint: &Endpoint) -> Result<(AuthorizationManager, Server)> {
    let mut manager = AuthorizationManager::new(endpoint.url().clone()).await?;
    // Its own client would send loopback requests through a proxy.
    manager.with_client(endpoint.client()?)?;
    let found = manager.resolve_metadata().await.ok().filter(|found| found.source.is_discovered());
    let metadata = found
        .with_context(|| format!("{endpoint} does not answer, or is not a Countersign endpoint"))?
        .metadata;
    safe(Some(&metadata.authorization_endpoint))?;
    let token_endpoint = safe(Some(&metadata.token_endpoint))?;
    let revocation_endpoint =
        safe(metadata.additional_fields.get("revocation_endpoint").and_then(|url| url.as_str()))?;
    manager.set_metadata(metadata.clone());
    Ok((manager, Server { metadata, token_endpoint, revocation_endpoint }))
}

/// A URL of the server's, held to the same rules as the endpoint.
pub fn safe(url: Option<&str>) -> Result<Url> {
    let checked = url.unwrap_or_default().parse::<Endpoint>();
    checked
        .map(|checked| checked.url().clone())
        .map_err(|why| anyhow!("one of the server's OAuth URLs is not valid: {why}"))
}

impl Server {
    pub fn into_login(self, client_id: String, tokens: impl Serialize) -> Result<Login> {
        let tokens =
            serde_json::from_value(json!(tokens)).ok().context("the server gave no refresh token")?;
        let Self { token_endpoint, revocation_endpoint, .. } = self;
        Ok(Login { client_id, token_endpoint, revocation_endpoint, tokens })
    }
}
