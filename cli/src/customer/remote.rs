//! Sends JSON-RPC messages to the endpoint as they are, with the credential and the headers that they call for.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use countersign_rules::text::clean;
use futures::TryStreamExt;
use reqwest::{
    Response, StatusCode,
    header::{ACCEPT, CONTENT_TYPE},
};
use serde_json::{Value, json};
use sse_stream::SseStream;

use super::{
    config::Config,
    endpoint::Endpoint,
    logins::{Logins, Saved},
    tool_cache::ToolCache,
};

const MODERN: &str = "2026-07-28";
const REVISION_KEY: &str = "io.modelcontextprotocol/protocolVersion";

pub struct Remote {
    endpoint: Endpoint,
    /// The endpoint knows the tools and groups, so it does the narrowing.
    tools: String,
    http: reqwest::Client,
    api_key: Option<String>,
    /// Read for each request, so that a long-running proxy follows a new login.
    logins: Logins,
    cache_folder: PathBuf,
}

/// A message, and its text as the client wrote it: parsing would round a long number that the server must see to refuse.
pub struct Outgoing {
    pub message: Value,
    pub text: String,
    /// The one agreed in `initialize`, for a message that names none itself.
    pub agreed_revision: Option<String>,
}

impl Outgoing {
    fn revision(&self) -> Option<&str> {
        self.message["params"]["_meta"][REVISION_KEY].as_str().or(self.agreed_revision.as_deref())
    }
}

impl Remote {
    pub fn new(config: &Config<'_>, tools: &str) -> Result<Self> {
        let endpoint = config.endpoint()?;
        Ok(Self {
            tools: tools.trim().to_owned(),
            http: endpoint.client()?,
            api_key: config.api_key().map(str::to_owned),
            logins: Logins::new(config, &endpoint),
            cache_folder: config.cache_folder.clone(),
            endpoint,
        })
    }

    /// With that secret, whatever is saved or set.
    pub fn presenting(config: &Config<'_>, secret: &str) -> Result<Self> {
        Ok(Self { api_key: Some(secret.to_owned()), ..Self::new(config, "")? })
    }

    /// Gives the response; `None` for a notification that was taken.
    pub async fn send(&self, outgoing: &Outgoing) -> Result<Option<Value>> {
        let (message, revision) = (&outgoing.message, outgoing.revision().unwrap_or_default());
        let is_list = message["method"] == "tools/list" && message["params"]["cursor"].is_null();
        let cache = self.cache()?;
        if is_list && let Some(list) = cache.get(revision, &self.tools) {
            return Ok(Some(json!({ "jsonrpc": "2.0", "id": message["id"], "result": list })));
        }
        let Some(mut answer) = read_answer(self.post_with_credential(outgoing).await?).await? else {
            return Ok(None);
        };
        // What is refused before it is read is answered with no id.
        answer["id"] = message["id"].clone();
        if is_list && answer["result"]["tools"].is_array() {
            cache.keep(revision, &self.tools, &answer["result"]);
        } else if message["method"] == "tools/call" && answer["error"].is_object() {
            // The tool may be gone, or the credential.
            cache.forget();
        }
        Ok(Some(answer))
    }

    /// For our own commands. Gives the result.
    pub async fn request(&self, method: &str, mut params: Value) -> Result<Value> {
        params["_meta"] = json!({ REVISION_KEY: MODERN, "io.modelcontextprotocol/clientCapabilities": {} });
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let answer =
            self.send(&Outgoing { text: message.to_string(), message, agreed_revision: None }).await?;
        let mut answer = answer.context("the endpoint gave no answer")?;
        match answer["error"]["message"].as_str() {
            Some(why) => bail!("{}", clean(why, 500)),
            None => Ok(answer["result"].take()),
        }
    }

    pub async fn tools(&self) -> Result<Vec<Value>> {
        serde_json::from_value(self.request("tools/list", json!({})).await?["tools"].take())
            .context("the endpoint gave no tool list")
    }

    pub fn forget_tools(&self) {
        self.cache().iter().for_each(ToolCache::forget);
    }

    fn cache(&self) -> Result<ToolCache> {
        let credential = match &self.api_key {
            Some(key) => key.clone(),
            None => match self.logins.require()? {
                Saved::Login(login) => login.client_id,
                Saved::Key { api_key } => api_key,
            },
        };
        Ok(ToolCache::new(&self.cache_folder, &self.endpoint, &credential))
    }

    async fn post_with_credential(&self, outgoing: &Outgoing) -> Result<Response> {
        if let Some(key) = &self.api_key {
            return self.post(outgoing, key).await;
        }
        let token = match self.logins.require()? {
            Saved::Login(login) => login.tokens.access_token,
            Saved::Key { api_key } => {
                let response = self.post(outgoing, &api_key).await?;
                ensure!(
                    response.status() != StatusCode::UNAUTHORIZED,
                    "the saved API key for {} has expired or was revoked. Run `countersign login --with-api-key` with a new one",
                    self.endpoint
                );
                return Ok(response);
            }
        };
        let response = self.post(outgoing, &token).await?;
        // A request that was refused for its token has done nothing, so it is safe to repeat.
        match response.status() {
            StatusCode::UNAUTHORIZED => {
                self.post(outgoing, &self.logins.renew(&self.http, &token).await?).await
            }
            _ => Ok(response),
        }
    }

    async fn post(&self, outgoing: &Outgoing, secret: &str) -> Result<Response> {
        let mut request =
            self.http.post(self.endpoint.url().clone()).bearer_auth(secret).body(outgoing.text.clone());
        request = request
            .header(CONTENT_TYPE, "application/json")
            .header(ACCEPT, "application/json, text/event-stream");
        if !self.tools.is_empty() {
            request = request.query(&[("tools", &self.tools)]);
        }
        let (message, params) = (&outgoing.message, &outgoing.message["params"]);
        let name = ["name", "uri", "taskId"].iter().find_map(|field| params[field].as_str());
        for (header, value) in [
            ("mcp-protocol-version", outgoing.revision()),
            ("mcp-method", message["method"].as_str()),
            ("mcp-name", name),
        ] {
            if let Some(value) = value {
                request = request.header(header, header_safe(value));
            }
        }
        request
            .send()
            .await
            .map_err(reqwest::Error::without_url)
            .with_context(|| format!("{} did not answer", self.endpoint))
    }
}

fn header_safe(value: &str) -> String {
    let is_plain = value.bytes().all(|byte| byte.is_ascii_graphic()) && !value.starts_with("=?");
    if is_plain { value.to_owned() } else { format!("=?base64?{}?=", STANDARD.encode(value)) }
}

/// MCP lets a server answer with JSON or with a stream of events, as it likes.
async fn read_answer(response: Response) -> Result<Option<Value>> {
    let status = response.status();
    if status == StatusCode::ACCEPTED {
        return Ok(None);
    }
    let as_answer = |json: &[u8]| {
        serde_json::from_slice::<Value>(json)
            .ok()
            .filter(|answer| answer["result"].is_object() || answer["error"].is_object())
    };
    let mut answer = None;
    if response
        .headers()
        .get(CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"))
    {
        let mut events = std::pin::pin!(SseStream::from_bytes_stream(response.bytes_stream()));
        while answer.is_none()
            && let Some(event) = events.try_next().await?
        {
            answer = as_answer(event.data.unwrap_or_default().as_bytes());
        }
    } else {
        answer = as_answer(&response.bytes().await?);
    }
    answer.map(Some).with_context(|| format!("the endpoint answered with HTTP {status}, and not with MCP"))
}
