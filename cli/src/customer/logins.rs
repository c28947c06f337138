//! The stored login or API key of each endpoint. Several processes may share it.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    path::PathBuf,
};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{
    config::{Config, read_json},
    endpoint::Endpoint,
};
use crate::text_file;

/// Untagged, because files from before keys could be saved have no tag.
#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Saved {
    Login(Box<Login>),
    Key { api_key: String },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Login {
    /// Each login registers anew, so this also tells one from another across refreshes.
    pub client_id: String,
    pub token_endpoint: Url,
    pub revocation_endpoint: Url,
    #[serde(flatten)]
    pub tokens: Tokens,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Tokens {
    pub access_token: String,
    pub refresh_token: String,
    pub scope: String,
}

pub struct Logins {
    path: PathBuf,
    endpoint: Endpoint,
}

/// Until it is dropped, no other process changes the file.
struct Lock(#[expect(dead_code, reason = "closing it unlocks it")] File);

impl Logins {
    pub fn new(config: &Config<'_>, endpoint: &Endpoint) -> Self {
        Self { path: config.folder.join("credentials.json"), endpoint: endpoint.clone() }
    }

    pub fn find(&self) -> Result<Option<Saved>> {
        Ok(self.all()?.remove(&self.endpoint.to_string()))
    }

    pub fn require(&self) -> Result<Saved> {
        self.find()?.with_context(|| {
            format!("not logged in to {}. Run `countersign login`, or set COUNTERSIGN_API_KEY", self.endpoint)
        })
    }

    /// Gives the one that was there.
    pub async fn replace(&self, login: Option<Saved>) -> Result<Option<Saved>> {
        self.write(&self.lock().await?, login)
    }

    /// Gives an access token other than `refused`. Under the lock, so that a refresh token is never used after its
    /// successor, which the server would take for theft.
    pub async fn renew(&self, http: &reqwest::Client, refused: &str) -> Result<String> {
        let lock = self.lock().await?;
        let login = match self.require()? {
            Saved::Login(login) => *login,
            // It has taken the login's place since the request was sent.
            Saved::Key { api_key } => return Ok(api_key),
        };
        if login.tokens.access_token != refused {
            return Ok(login.tokens.access_token);
        }
        let form = [
            ("grant_type", "refresh_token"),
            ("client_id", &login.client_id),
            ("refresh_token", &login.tokens.refresh_token),
            ("resource", self.endpoint.url().as_str()),
        ];
        let asking =
            async { http.post(login.token_endpoint.clone()).form(&form).send().await?.json::<Value>().await };
        let answer = asking.await.context("the login could not be refreshed")?;
        if matches!(answer["error"].as_str(), Some("invalid_grant" | "invalid_client")) {
            self.write(&lock, None)?;
            bail!("the login to {} has expired or was revoked. Run `countersign login`", self.endpoint);
        }
        let tokens = Tokens::deserialize(answer)
            .ok()
            .context("the login could not be refreshed just now; try again")?;
        self.write(&lock, Some(Saved::Login(Box::new(Login { tokens: tokens.clone(), ..login }))))?;
        Ok(tokens.access_token)
    }

    fn all(&self) -> Result<BTreeMap<String, Saved>> {
        read_json(&self.path)
    }

    fn write(&self, _: &Lock, login: Option<Saved>) -> Result<Option<Saved>> {
        let (mut all, key) = (self.all()?, self.endpoint.to_string());
        let former = all.remove(&key);
        all.extend(login.map(|login| (key, login)));
        text_file::replace(&self.path, &serde_json::to_string_pretty(&all)?)?;
        Ok(former)
    }

    async fn lock(&self) -> Result<Lock> {
        let path = self.path.with_extension("lock");
        let locking = move || {
            path.parent().map(fs::create_dir_all).transpose()?;
            let file = File::create(&path)?;
            file.lock().map(|()| Lock(file))
        };
        tokio::task::spawn_blocking(locking)
            .await?
            .with_context(|| format!("{} cannot be locked", self.path.display()))
    }
}
