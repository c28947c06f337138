//! Fetches a URL that a stranger chose, without letting them reach into the server's own network.

mod special_use;

use std::{net::SocketAddr, sync::Arc, time::Duration};

use chrono::{DateTime, Utc};
use reqwest::{
    Client, RequestBuilder, StatusCode,
    dns::{Addrs, Name, Resolve, Resolving},
    header::{ACCEPT, CACHE_CONTROL, RETRY_AFTER},
    redirect,
};
use special_use::is_public;
use url::{Host, Url};

const DEADLINE: Duration = Duration::from_secs(5);

#[derive(Clone, Debug)]
pub struct Fetcher {
    guarded: Client,
    unguarded: Client,
    private_origins: Arc<[url::Origin]>,
}

pub struct Fetched {
    pub body: Vec<u8>,
    /// How long the server lets it be kept, if it says.
    pub max_age: Option<Duration>,
}

pub struct Posted {
    pub status: u16,
    /// How long the server wants to be left alone, if it says.
    pub retry_after: Option<Duration>,
}

/// A name that leads to a private address is merely `Unreachable`, so that nobody can map the network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FetchError {
    #[error("it is not a public https URL on port 443")]
    NotPublic,
    #[error("it could not be fetched")]
    Unreachable,
    #[error("it was answered with HTTP {0}, and only 200 counts")]
    Status(u16),
    #[error("it is over {0} KiB")]
    TooLarge(usize),
}

impl Fetcher {
    /// The operator vouches for `private_origins`, wherever they are.
    pub fn new(private_origins: &[Url]) -> reqwest::Result<Self> {
        // A proxy would look the name up itself, and a redirect would lead somewhere that was never checked.
        let builder = || {
            crate::services::http::builder()
                .https_only(true)
                .no_proxy()
                .redirect(redirect::Policy::none())
                .timeout(DEADLINE)
                .pool_max_idle_per_host(2)
        };
        Ok(Self {
            guarded: builder().dns_resolver(PublicOnly).build()?,
            unguarded: builder().build()?,
            private_origins: private_origins.iter().map(Url::origin).collect(),
        })
    }

    /// As far as the URL alone can tell.
    pub fn check(&self, url: &Url) -> Result<(), FetchError> {
        self.client_for(url).map(drop)
    }

    fn client_for(&self, url: &Url) -> Result<&Client, FetchError> {
        match self.private_origins.contains(&url.origin()) {
            true => Ok(&self.unguarded),
            false if looks_public(url) => Ok(&self.guarded),
            false => Err(FetchError::NotPublic),
        }
    }

    /// Reads nothing of the answer's body.
    pub async fn post(
        &self,
        url: &Url,
        headers: &[(&str, &str)],
        body: Vec<u8>,
    ) -> Result<Posted, FetchError> {
        let request = self.client_for(url)?.post(url.clone()).body(body);
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let response = request.send().await.map_err(|error| unreachable(url, error))?;
        let retry_after = response
            .headers()
            .get(RETRY_AFTER)
            .and_then(|value| retry_after(value.to_str().ok()?, Utc::now()));
        Ok(Posted { status: response.status().as_u16(), retry_after })
    }

    pub async fn get_json(&self, url: &Url, max_bytes: usize) -> Result<Fetched, FetchError> {
        Self::read(url, self.client_for(url)?.get(url.clone()), max_bytes).await
    }

    pub async fn post_json(
        &self,
        url: &Url,
        body: &serde_json::Value,
        max_bytes: usize,
    ) -> Result<Fetched, FetchError> {
        Self::read(url, self.client_for(url)?.post(url.clone()).json(body), max_bytes).await
    }

    async fn read(url: &Url, request: RequestBuilder, max_bytes: usize) -> Result<Fetched, FetchError> {
        let unreachable = |error| unreachable(url, error);
        let mut response = request.header(ACCEPT, "application/json").send().await.map_err(unreachable)?;
        if response.status() != StatusCode::OK {
            return Err(FetchError::Status(response.status().as_u16()));
        }
        let max_age = response.headers().get(CACHE_CONTROL).and_then(|value| max_age(value.to_str().ok()?));
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
            if body.len() + chunk.len() > max_bytes {
                return Err(FetchError::TooLarge(max_bytes / 1024));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(Fetched { body, max_age })
    }
}

fn unreachable(url: &Url, error: reqwest::Error) -> FetchError {
    tracing::info!(host = url.host_str(), error = ?error.without_url(), "a fetch failed");
    FetchError::Unreachable
}

/// All that can be told before a name is looked up. An address in the URL is never looked up, so it is judged here.
fn looks_public(url: &Url) -> bool {
    let host_may_be_public = match url.host() {
        Some(Host::Domain(name)) => {
            name.trim_end_matches('.').rsplit_once('.').is_some_and(|(_, top)| top != "localhost")
        }
        Some(Host::Ipv4(address)) => is_public(address.into()),
        Some(Host::Ipv6(address)) => is_public(address.into()),
        None => false,
    };
    host_may_be_public
        && url.scheme() == "https"
        && url.port().is_none()
        && url.username().is_empty()
        && url.password().is_none()
}

fn max_age(cache_control: &str) -> Option<Duration> {
    let seconds = |directive: &str| match directive.trim().to_ascii_lowercase().as_str() {
        "no-store" | "no-cache" => Some(0),
        other => other.strip_prefix("max-age=")?.parse().ok(),
    };
    cache_control.split(',').filter_map(seconds).min().map(Duration::from_secs)
}

fn retry_after(header: &str, now: DateTime<Utc>) -> Option<Duration> {
    let until_date = || (DateTime::parse_from_rfc2822(header).ok()?.to_utc() - now).to_std().ok();
    header.parse().ok().map(Duration::from_secs).or_else(until_date)
}

/// The connection is made to the very addresses that were checked, so a second lookup cannot give others.
struct PublicOnly;

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move { Ok(all_public(tokio::net::lookup_host((name.as_str(), 0)).await?.collect())?) })
    }
}

fn all_public(addresses: Vec<SocketAddr>) -> Result<Addrs, &'static str> {
    if !addresses.iter().all(|address| is_public(address.ip())) {
        return Err("the name has a special-use address");
    }
    Ok(Box::new(addresses.into_iter()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_judged_by_the_address_that_it_spells() {
        let refused = "http://a.example/c https://a.example:8443/c https://u@a.example/c https://localhost/c https://a.localhost./c \
            https://intranet/c https://127.1/c https://2130706433/c https://0x7f.0.0.1/c https://0177.0.0.1/c https://[::1]/c \
            https://[::ffff:169.254.169.254]/c https://①⑨②.168.0.1/c file:///etc/hosts";
        for url in refused.split_whitespace() {
            assert!(!looks_public(&url.parse().unwrap()), "{url}");
        }
        assert!(looks_public(&"https://a.example:443/c".parse().unwrap()));
    }

    #[test]
    fn one_private_address_spoils_a_name() {
        let resolved =
            |addresses: &[&str]| all_public(addresses.iter().map(|text| text.parse().unwrap()).collect());
        assert_eq!(resolved(&["11.0.0.1:0", "[2a00::1]:0"]).unwrap().count(), 2);
        assert!(resolved(&["11.0.0.1:0", "10.0.0.1:0"]).is_err());
    }

    #[test]
    fn a_pause_is_given_in_seconds_or_by_a_date() {
        let seconds =
            |header| retry_after(header, "2026-03-10T11:30:00Z".parse().unwrap()).map(|wait| wait.as_secs());
        assert_eq!(["90", "Tue, 10 Mar 2026 11:32:00 GMT", "soon"].map(seconds), [Some(90), Some(120), None]);
    }

    #[test]
    fn the_shortest_stated_life_counts() {
        assert_eq!(max_age("public, Max-Age=600"), Some(Duration::from_secs(600)));
        assert_eq!(max_age("max-age=600, no-store"), Some(Duration::ZERO));
        assert_eq!(max_age("private"), None);
    }
}
