//! Settings from the environment and `.env`. An error names the variable and never repeats its value.

use std::{
    collections::HashMap, ffi::OsString, fmt::Display, net::SocketAddr, path::Path, str::FromStr,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use countersign_api::{AppSchemes, Origin};
use countersign_app::{Metering, usage::RateLimits};
use countersign_providers::{
    ChainSettings, Chains,
    chain::{
        House, chains_file,
        contracts::{self, ChainInfo},
    },
    nfts::opensea,
    services::{
        across::{Credentials, FeeApi},
        chainpatrol::ChainPatrol,
        fetcher::Fetcher,
        privy::Privy,
        telegram::Telegram,
        x::{self, X},
    },
};
use countersign_rules::{flags::Flag, lifecycle::Timing, preferences::Limit};
use strum::IntoEnumIterator;
use url::Url;

use crate::{
    serving,
    telemetry::{LogFormat, traces::Collector},
    text_file,
};

pub struct Environment(HashMap<String, String>);

impl Environment {
    /// The process's own variables win over those of `.env`.
    pub fn load() -> Result<Self> {
        let file = text_file::read(Path::new(".env"))?.unwrap_or_default();
        Ok(Self(parse_dotenv(&file)?.into_iter().chain(Self::of_process().0).collect()))
    }

    pub fn of_process() -> Self {
        let text =
            |(name, value): (OsString, OsString)| Some((name.into_string().ok()?, value.into_string().ok()?));
        Self(std::env::vars_os().filter_map(text).collect())
    }

    /// A blank variable counts as unset.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    pub fn set_default(&mut self, name: &str, value: String) {
        if self.get(name).is_none() {
            self.0.insert(name.to_owned(), value);
        }
    }

    fn read<T, E: Display>(&self, name: &str, parse: impl FnOnce(&str) -> Result<T, E>) -> Result<Option<T>> {
        self.get(name).map(parse).transpose().map_err(|error| anyhow!("{name} is not valid: {error}"))
    }

    fn parse_or<T: FromStr<Err: Display>>(&self, name: &str, default: &str) -> Result<T> {
        self.get(name).unwrap_or(default).parse().map_err(|error| anyhow!("{name} is not valid: {error}"))
    }

    fn list<T>(&self, name: &str, hint: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Vec<T>> {
        let items =
            self.get(name).unwrap_or_default().split(',').map(str::trim).filter(|item| !item.is_empty());
        items
            .map(parse)
            .collect::<Option<_>>()
            .with_context(|| format!("{name} is not valid: {hint}, separated by commas"))
    }

    pub fn database(&self) -> Result<countersign_store::Settings> {
        let url = self
            .get("DATABASE_URL")
            .context("DATABASE_URL is not set. To try Countersign without one, run `countersign dev`")?;
        self.database_at(url)
    }

    pub fn database_at(&self, url: &str) -> Result<countersign_store::Settings> {
        let max_connections = self.parse_or("DATABASE_MAX_CONNECTIONS", "16")?;
        if max_connections < 4 {
            bail!(
                "DATABASE_MAX_CONNECTIONS is not valid: it must be at least 4, as two only listen for changes"
            );
        }
        Ok(countersign_store::Settings { url: url.into(), max_connections })
    }

    pub fn resource(&self) -> Result<Option<Origin>> {
        self.read("MCP_RESOURCE_URL", Origin::of_resource_url)
    }

    pub fn api(&self) -> Result<countersign_api::Settings> {
        let resource = self.resource()?.context(
            "MCP_RESOURCE_URL is not set. It is the URL that clients use, such as https://trade.example/mcp",
        )?;
        Ok(countersign_api::Settings {
            issuer: self.read("MCP_ISSUER_URL", str::parse)?.unwrap_or_else(|| resource.clone()),
            resource,
            trusted_proxies: self.read("TRUSTED_PROXIES", str::parse)?.unwrap_or_default(),
            app_schemes: self.app_schemes()?,
            fetches_client_documents: self.read("OAUTH_CLIENT_DOCUMENTS", switch)?.unwrap_or(true),
            advertises_iss: self.read("OAUTH_ADVERTISE_ISS", switch)?.unwrap_or(true),
            app_domain: self.get("MCP_APP_DOMAIN").map(str::to_owned),
            walletconnect_project_id: self.read("WALLETCONNECT_PROJECT_ID", identifier)?,
            privy: self.privy()?,
            privy_signer_id: self.read("PRIVY_SIGNER_ID", identifier)?,
        })
    }

    fn privy(&self) -> Result<Option<Privy>> {
        let Some(app_id) = self.read("PRIVY_APP_ID", identifier)? else {
            let stray = ["PRIVY_APP_SECRET", "PRIVY_SIGNER_ID", "PRIVY_AUTHORIZATION_KEY"]
                .into_iter()
                .find(|name| self.get(name).is_some());
            return stray.map_or(Ok(None), |name| bail!("{name} is set, and PRIVY_APP_ID is not"));
        };
        let secret =
            self.get("PRIVY_APP_SECRET").context("PRIVY_APP_ID is set, and PRIVY_APP_SECRET is not")?;
        let base: Origin = self.parse_or("PRIVY_API_URL", "https://api.privy.io")?;
        Ok(Some(Privy::new(base.to_string().parse()?, app_id, secret.into())?))
    }

    pub fn app_schemes(&self) -> Result<AppSchemes> {
        Ok(self.read("OAUTH_APP_SCHEMES", str::parse)?.unwrap_or_default())
    }

    fn fetcher(&self) -> Result<Fetcher> {
        let https = |item: &str| item.parse::<Url>().ok().filter(|url| url.scheme() == "https");
        Ok(Fetcher::new(&self.list(
            "FETCH_PRIVATE_ORIGINS",
            "give origins such as https://apps.internal:8443",
            https,
        )?)?)
    }

    pub fn listen_address(&self) -> Result<SocketAddr> {
        self.parse_or("LISTEN_ADDRESS", "127.0.0.1:3001")
    }

    pub fn http_patience(&self) -> Result<Duration> {
        let seconds = self.read("HTTP_PATIENCE_SECONDS", str::parse::<std::num::NonZeroU16>)?;
        Ok(seconds.map_or(serving::PATIENCE, |seconds| Duration::from_secs(seconds.get().into())))
    }

    pub fn metrics_address(&self) -> Result<Option<SocketAddr>> {
        self.read("METRICS_ADDRESS", str::parse)
    }

    pub fn log_format(&self) -> Result<Option<LogFormat>> {
        self.read("LOG_FORMAT", |format| format.parse().map_err(|_| "use json or text"))
    }

    pub fn trace_collector(&self) -> Result<Option<Collector>> {
        let url =
            self.read("OTEL_EXPORTER_OTLP_ENDPOINT", |url| http_url(url).ok_or("give an http or https URL"))?;
        let header = |item: &str| {
            item.split_once('=').map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()))
        };
        let headers = self.list("OTEL_EXPORTER_OTLP_HEADERS", "give name=value pairs", header)?;
        Ok(url.map(|url| Collector { url, headers: headers.into_iter().collect() }))
    }

    pub fn web_origin(&self) -> Result<Origin> {
        self.read("WEB_APP_URL", str::parse)?.map_or_else(|| Ok(self.api()?.issuer), Ok)
    }

    pub fn services(&self) -> Result<countersign_app::Settings> {
        Ok(countersign_app::Settings {
            web_origin: self.web_origin()?.to_string(),
            scope_prefix: self.parse_or("MCP_SCOPE_PREFIX", "trover")?,
            flags: self.flags()?,
            x: self.x()?,
            chainpatrol: self.chainpatrol()?,
            fetcher: self.fetcher()?,
            tracing: self.tracing()?,
            ceiling: self.read("MAX_ACTION_USD", str::parse::<Limit>)?.map(Limit::usd),
            most_queued_runs: self.parse_or("MAX_QUEUED_RUNS", "1000")?,
            read_cache: Duration::from_millis(self.parse_or::<u16>("NFT_READ_CACHE_MS", "1000")?.into()),
            rate_limits: RateLimits {
                reads: self.parse_or("RATE_LIMIT_READS_PER_MINUTE", "1200")?,
                writes: self.parse_or("RATE_LIMIT_WRITES_PER_MINUTE", "120")?,
                anonymous: self.parse_or("RATE_LIMIT_ANONYMOUS_PER_MINUTE", "3000")?,
                new_clients: self.parse_or("RATE_LIMIT_NEW_CLIENTS_PER_MINUTE", "120")?,
            },
        })
    }

    fn chainpatrol(&self) -> Result<Option<ChainPatrol>> {
        let url = self.service_url("CHAINPATROL_API_URL", "https://app.chainpatrol.io/api/v2")?;
        Ok(self.get("CHAINPATROL_API_KEY").map(|key| ChainPatrol::new(url, key.into())).transpose()?)
    }

    fn tracing(&self) -> Result<Metering> {
        let (per_day, per_run): (u32, u32) =
            (self.parse_or("TRACE_SECONDS_PER_DAY", "10")?, self.parse_or("TRACE_SECONDS_PER_RUN", "5")?);
        // A run that takes much longer is given up as lost.
        if !(1..=30).contains(&per_run) {
            bail!("TRACE_SECONDS_PER_RUN is not valid: give 1 to 30");
        }
        Ok(Metering {
            per_day: Duration::from_secs(per_day.into()),
            per_run: Duration::from_secs(per_run.into()),
        })
    }

    pub fn worker(&self) -> Result<countersign_worker::Settings> {
        let defaults = countersign_worker::Settings::default();
        let seconds =
            |name, default| anyhow::Ok(self.read(name, str::parse)?.map_or(default, Duration::from_secs));
        Ok(countersign_worker::Settings {
            keyring: self.read("WALLET_ENCRYPTION_KEYS", str::parse)?.unwrap_or_default(),
            privy: self.privy()?.zip(self.read("PRIVY_AUTHORIZATION_KEY", str::parse)?),
            telegram: self.telegram()?,
            timing: Timing {
                bump_after: seconds("FEE_BUMP_AFTER_SECONDS", defaults.timing.bump_after)?,
                cancel_after: seconds("CANCEL_AFTER_SECONDS", defaults.timing.cancel_after)?,
                ..defaults.timing
            },
            index_requests_per_second: self
                .read("INDEX_REQUESTS_PER_SECOND", str::parse)?
                .unwrap_or(defaults.index_requests_per_second),
            pause_percent: self.read("WORKER_PAUSE_PERCENT", str::parse)?.unwrap_or(defaults.pause_percent),
            ipfs_gateway: match self.get("IPFS_GATEWAY_URL").unwrap_or("https://ipfs.io") {
                off if switch(off) == Ok(false) => None,
                url => Some(
                    http_url(url)
                        .filter(|url| url.scheme() == "https")
                        .context("IPFS_GATEWAY_URL is not valid: give an https URL, or off")?,
                ),
            },
            ..defaults
        })
    }

    fn telegram(&self) -> Result<Option<Telegram>> {
        let Some(token) = self.get("TELEGRAM_BOT_TOKEN") else { return Ok(None) };
        if !Telegram::is_token(token) {
            bail!(
                "TELEGRAM_BOT_TOKEN is not valid: give the token from BotFather, which is a number, a colon and letters"
            );
        }
        Ok(Some(Telegram::new(
            self.service_url("TELEGRAM_API_URL", "https://api.telegram.org")?,
            token.into(),
        )?))
    }

    pub fn flags(&self) -> Result<HashMap<Flag, bool>> {
        Flag::iter()
            .filter_map(|flag| self.read(&flag.to_string(), switch).transpose().map(|on| Ok((flag, on?))))
            .collect()
    }

    /// With their production chain ids.
    pub fn address_books(&self) -> Result<Vec<ChainInfo>> {
        let Some(path) = self.get("CHAINS_FILE") else { return Ok(contracts::built_in()) };
        let text =
            text_file::read(Path::new(path))?.context("CHAINS_FILE is not valid: there is no such file")?;
        let books =
            chains_file::extended_with(&text).map_err(|why| anyhow!("CHAINS_FILE is not valid: {why}"))?;
        for displaced in
            contracts::built_in().iter().filter(|built_in| books.iter().all(|book| book.key != built_in.key))
        {
            let (key, variable) =
                (&displaced.key, format!("{}_RPC_URL", displaced.key.as_str().to_ascii_uppercase()));
            if self.get(&variable).is_some() {
                bail!(
                    "{variable} is set, and a chain of CHAINS_FILE has the chain_id or a spoken name of {key}"
                );
            }
        }
        Ok(books)
    }

    fn opensea(&self) -> Result<Option<opensea::Settings>> {
        let Some(key) = self.get("OPENSEA_API_KEY") else { return Ok(None) };
        let url: Origin = self.parse_or("OPENSEA_API_URL", "https://api.opensea.io")?;
        let reads_per_hour = self.parse_or("OPENSEA_READS_PER_HOUR", "600")?;
        Ok(Some(opensea::Settings { url: url.to_string().parse()?, key: key.into(), reads_per_hour }))
    }

    fn service_url(&self, name: &str, default: &str) -> Result<Url> {
        let url = http_url(self.get(name).unwrap_or(default))
            .filter(|url| url.origin().ascii_serialization().parse::<Origin>().is_ok());
        url.with_context(|| format!("{name} is not valid: give an https URL"))
    }

    fn x(&self) -> Result<Option<X>> {
        let pair = |one: &str, other: &str| match (self.get(one), self.get(other)) {
            (Some(one), Some(other)) => Ok(Some((one.to_owned(), other.into()))),
            (None, None) => Ok(None),
            _ => Err(anyhow!("{one} and {other} go together, and only one is set")),
        };
        let client = pair("X_CLIENT_ID", "X_CLIENT_SECRET")?;
        let Some((bot_user_id, bearer_token)) = pair("X_BOT_USER_ID", "X_BEARER_TOKEN")? else {
            return client.map_or(Ok(None), |_| bail!("X_CLIENT_ID is set, and X_BEARER_TOKEN is not"));
        };
        bot_user_id
            .parse::<u64>()
            .context("X_BOT_USER_ID is not valid: give the account's number, not its handle")?;
        Ok(Some(X::new(x::Settings {
            api_url: self.service_url("X_API_URL", "https://api.x.com")?,
            web_url: self.service_url("X_WEB_URL", "https://x.com")?,
            bearer_token,
            bot_user_id,
            client,
            poll_pause: Duration::from_secs(
                self.parse_or::<std::num::NonZeroU8>("X_POLL_SECONDS", "10")?.get().into(),
            ),
        })?))
    }

    pub fn chains(&self) -> Result<Chains> {
        let url = self.service_url("ACROSS_API_URL", "https://app.across.to/api")?;
        let credentials = Credentials {
            key: self.get("ACROSS_API_KEY").map(Into::into),
            integrator: self.read("ACROSS_INTEGRATOR_ID", str::parse)?,
        };
        let (mut chains, bridge_fees) = (Vec::new(), FeeApi::new(url, credentials)?);
        for mut info in self.address_books()? {
            let prefix = info.key.as_str().to_ascii_uppercase();
            if let Some(chain_id) =
                self.read(&format!("{prefix}_CHAIN_ID"), str::parse)?.filter(|id| *id != info.chain_id)
            {
                info = info.on_test_network(chain_id, None);
            }
            chains.push(ChainSettings {
                info,
                rpc_urls: self.list(&format!("{prefix}_RPC_URL"), "give http or https URLs", http_url)?,
                send_urls: self.list(
                    &format!("{prefix}_SEND_RPC_URL"),
                    "give http or https URLs",
                    http_url,
                )?,
                blockscout_url: self.read(&format!("{prefix}_BLOCKSCOUT_URL"), |url| {
                    http_url(url).ok_or("give an http or https URL")
                })?,
                index_start: self.read(&format!("{prefix}_INDEX_START_BLOCK"), str::parse)?,
                opensea: self.opensea()?,
                bridge_fees: bridge_fees.clone(),
                house: House {
                    token: self.read(&format!("{prefix}_HOUSE_TOKEN"), str::parse)?,
                    collection: self.read(&format!("{prefix}_HOUSE_COLLECTION"), str::parse)?,
                },
            });
        }
        Ok(Chains::new(chains)?)
    }
}

fn http_url(text: &str) -> Option<Url> {
    text.parse::<Url>().ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

fn identifier(value: &str) -> Result<String, &'static str> {
    let is_plain = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    is_plain.then(|| value.to_owned()).ok_or("give the id alone, which is letters and digits")
}

fn switch(value: &str) -> Result<bool, &'static str> {
    match value.to_ascii_lowercase().as_str() {
        "true" | "on" | "yes" | "1" => Ok(true),
        "false" | "off" | "no" | "0" => Ok(false),
        _ => Err("use true or false"),
    }
}

fn parse_dotenv(text: &str) -> Result<Vec<(String, String)>> {
    dotenvy::from_read_iter(text.as_bytes()).collect::<Result<_, _>>().map_err(|error| {
        // The library's own message quotes the line, which may hold a secret.
        let at = match error {
            dotenvy::Error::LineParse(part, _) => text.lines().position(|line| part.lines().next().is_some_and(|part| line.contains(part))),
            _ => None,
        };
        let place = at.map(|at| format!(" at line {}", at + 1)).unwrap_or_default();
        anyhow!(".env cannot be read{place}. Write NAME=value, with single quotes around a value that has spaces or a $")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn environment(file: &str) -> Environment {
        let saved = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&saved, file).unwrap();
        Environment(
            parse_dotenv(&text_file::read(saved.path()).unwrap().unwrap()).unwrap().into_iter().collect(),
        )
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let environment = environment(
            "\u{feff}# flags\r\nENABLE_CUSTOMER_MCP = TRUE\r\n\r\nexport ENABLE_SIGNING_HANDOFFS=\"Off\"\r\n",
        );
        assert_eq!(
            environment.flags().unwrap(),
            HashMap::from([(Flag::EnableCustomerMcp, true), (Flag::EnableSigningHandoffs, false)])
        );
    }

    #[test]
    fn an_error_names_the_place_and_not_the_secret() {
        let unreadable =
            parse_dotenv("A=1\nDATABASE_URL=postgres://u:hunter 2@db/x\n").unwrap_err().to_string();
        assert!(unreadable.contains("line 2") && !unreadable.contains("hunter"), "{unreadable}");
        let invalid =
            environment("BNB_RPC_URL=wss://node.example/hunter2").chains().err().unwrap().to_string();
        assert!(invalid.starts_with("BNB_RPC_URL") && !invalid.contains("hunter"), "{invalid}");
    }

    #[test]
    fn the_sandbox_leaves_a_real_bot_alone() {
        let has_bot = |file| crate::sandbox::worker_settings(&environment(file)).unwrap().telegram.is_some();
        assert!(!has_bot("TELEGRAM_BOT_TOKEN=1:a"));
        assert!(has_bot("TELEGRAM_BOT_TOKEN=1:a\nTELEGRAM_API_URL=http://127.0.0.1:8081"));
    }

    #[test]
    fn the_pages_and_the_issuer_follow_the_resource_unless_set() {
        assert_eq!(
            environment("MCP_RESOURCE_URL=https://a.example/mcp").web_origin().unwrap().to_string(),
            "https://a.example"
        );
        let split = environment("MCP_RESOURCE_URL=https://a.example/mcp\nMCP_ISSUER_URL=https://b.example/");
        assert_eq!(split.web_origin().unwrap().to_string(), "https://b.example");
    }
}
