//! An AI client, on the bare wire so that statuses and headers can be seen. The browser tests use the official one.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, OnceLock},
};

use reqwest::{RequestBuilder, header::HeaderMap};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::{Server, eventually, http, text};

const MODERN: &str = "2026-07-28";

/// It is compiled at its first use.
type OutputSchema = (Value, OnceLock<jsonschema::Validator>);

#[derive(Clone)]
pub struct Client {
    pub url: String,
    pub token: String,
    /// What it declares on each request.
    capabilities: Value,
    output_schemas: Arc<OnceCell<HashMap<String, OutputSchema>>>,
    /// The id of the action that each request last made.
    latest_actions: Arc<Mutex<HashMap<String, Value>>>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    /// Text that is not JSON is kept as a string.
    pub body: Value,
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers, body) =
            (response.status().as_u16(), response.headers().clone(), response.text().await.unwrap());
        Self { status, headers, body: serde_json::from_str(&body).unwrap_or(Value::String(body)) }
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).unwrap_or_else(|| panic!("no {name} in {self:?}")).to_str().unwrap()
    }

    #[track_caller]
    pub fn ok(self) -> Value {
        assert!((200..300).contains(&self.status), "{self:?}");
        self.body
    }

    /// The status and the error's name.
    #[track_caller]
    pub fn error(&self) -> (u16, &str) {
        (self.status, text(self.body.pointer("/error/data/error").unwrap_or(&self.body["error"])))
    }

    /// The refusal of a tool call, which must have the contract's shape.
    #[track_caller]
    pub fn refusal(&self) -> Value {
        let result = &self.body["result"];
        assert_eq!((&result["isError"], result.get("structuredContent")), (&json!(true), None), "{self:?}");
        let refusal: Value = serde_json::from_str(text(&result["content"][0]["text"])).unwrap();
        assert_eq!(
            (text(&refusal["status"]), text(&refusal["request_id"])),
            ("failed", self.header("x-request-id"))
        );
        assert!(refusal["stage"].is_string() && refusal["message"].is_string());
        refusal
    }
}

impl Client {
    pub fn new(server: &Server, token: &str) -> Self {
        Self {
            url: format!("{}/mcp", server.url),
            token: token.to_owned(),
            capabilities: json!({}),
            output_schemas: Arc::default(),
            latest_actions: Arc::default(),
        }
    }

    /// With more of a path, or a query, after `/mcp`.
    pub fn at(&self, suffix: &str) -> Self {
        Self { url: format!("{}{suffix}", self.url), output_schemas: Arc::default(), ..self.clone() }
    }

    pub fn declaring(&self, capabilities: Value) -> Self {
        Self { capabilities, ..self.clone() }
    }

    pub fn rest_post(&self, tool: &str) -> RequestBuilder {
        http().post(self.url.replace("/mcp", &format!("/v1/tools/{tool}"))).bearer_auth(&self.token)
    }

    pub async fn rest(&self, tool: &str, arguments: Value) -> Reply {
        Reply::to(self.rest_post(tool).json(&arguments)).await
    }

    pub async fn tool_names(&self) -> Vec<String> {
        self.tools().await.iter().map(|tool| text(&tool["name"]).to_owned()).collect()
    }

    /// The result of a request that must have one.
    pub async fn result(&self, method: &str, params: Value) -> Value {
        let mut body = self.request(method, params).await.ok();
        assert!(body["result"].is_object(), "{body}");
        body["result"].take()
    }

    pub fn post(&self) -> RequestBuilder {
        http().post(&self.url).bearer_auth(&self.token).header("content-type", "application/json")
    }

    pub async fn request(&self, method: &str, mut params: Value) -> Reply {
        params["_meta"] = json!({ "io.modelcontextprotocol/protocolVersion": MODERN, "io.modelcontextprotocol/clientCapabilities": self.capabilities });
        let mut request = self.post().header("mcp-protocol-version", MODERN).header("mcp-method", method);
        if let Some(name) = ["name", "uri", "taskId"].iter().find_map(|field| params[field].as_str()) {
            request = request.header("mcp-name", name);
        }
        Reply::to(request.json(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })))
            .await
    }

    pub async fn tools(&self) -> Vec<Value> {
        self.request("tools/list", json!({})).await.ok()["result"]["tools"].as_array().unwrap().clone()
    }

    pub async fn try_call(&self, tool: &str, arguments: Value) -> Reply {
        self.request("tools/call", json!({ "name": tool, "arguments": arguments })).await
    }

    /// A call that must be answered, in both forms and within the tool's output schema.
    pub async fn call(&self, tool: &str, arguments: Value) -> Value {
        let mut body = self.try_call(tool, arguments).await.ok();
        assert_eq!(body["result"]["isError"], false, "{body}");
        let result = body["result"]["structuredContent"].take();
        assert_eq!(
            serde_json::from_str::<Value>(text(&body["result"]["content"][0]["text"])).unwrap(),
            result
        );
        let list = async || {
            self.tools()
                .await
                .into_iter()
                .map(|tool| (text(&tool["name"]).to_owned(), (tool["outputSchema"].clone(), OnceLock::new())))
                .collect()
        };
        let (schema, validator) = &self.output_schemas.get_or_init(list).await[tool];
        validator.get_or_init(|| jsonschema::validator_for(schema).unwrap()).validate(&result).unwrap();
        result
    }

    pub async fn read(&self, tool: &str, arguments: Value) -> Value {
        let mut answer = self.call(tool, arguments).await;
        assert_eq!((&answer["status"], &answer["terminal"]), (&json!("completed"), &json!(true)));
        answer["result"].take()
    }

    /// Asks under a new id, with a sentence or with typed fields. Asking for the same again is meant, and says so.
    pub async fn ask(&self, tool: &str, what: impl Into<Value>) -> Value {
        let what = what.into();
        let answer = self.call(tool, self.on_purpose(tool, &what)).await;
        if answer["reasons"].is_array() {
            self.remember(tool, &what, &answer);
        }
        answer
    }

    /// As a client that has lost its earlier answers.
    pub async fn ask_unawares(&self, tool: &str, what: impl Into<Value>) -> Value {
        self.call(tool, with_new_id(what.into())).await
    }

    pub(super) fn on_purpose(&self, tool: &str, what: &Value) -> Value {
        let mut arguments = with_new_id(what.clone());
        if let Some(latest) = self.latest_actions.lock().unwrap().get(&format!("{tool} {what}")) {
            arguments["repeat_of"] = latest.clone();
        }
        arguments
    }

    pub(super) fn remember(&self, tool: &str, what: &Value, action: &Value) {
        self.latest_actions.lock().unwrap().insert(format!("{tool} {what}"), action["action_id"].clone());
    }

    pub async fn ask_in_vain(&self, tool: &str, what: impl Into<Value>) -> Value {
        self.try_call(tool, with_new_id(what.into())).await.refusal()
    }

    pub async fn status(&self, action: &Value) -> Value {
        self.call("get_action_status", json!({ "action_id": action["action_id"] })).await
    }

    pub async fn until(&self, action: &Value, status: &str) -> Value {
        self.until_it(action, status, |action| action["status"] == status).await
    }

    pub async fn until_final(&self, action: &Value) -> Value {
        self.until_it(action, "finality", |action| action["finalized"] == true).await
    }

    pub async fn until_it(&self, action: &Value, what: &str, is_so: impl Fn(&Value) -> bool) -> Value {
        let mut last = Value::Null;
        let look = async || {
            let now = self.status(action).await;
            if now["status"] != last && !is_so(&now) {
                eprintln!("{} {}", now["summary"], now["message"]);
                last = now["status"].clone();
            }
            tokio::time::sleep(std::time::Duration::from_millis(if is_so(&now) { 0 } else { 50 })).await;
            Some(now).filter(&is_so)
        };
        eventually(what, look).await
    }

    /// Asks, and waits for the run to end.
    pub async fn run(&self, tool: &str, what: impl Into<Value>) -> Value {
        self.until_run_ends(self.ask(tool, what).await).await
    }

    /// The result of a read that the worker makes, with the run's summary.
    pub async fn report(&self, tool: &str, query: impl Into<Value>) -> Value {
        let query = query.into();
        let arguments = if query.is_string() { json!({ "query": query }) } else { query };
        let mut run = self.until_run_ends(self.call(tool, arguments).await).await;
        assert_eq!((&run["status"], run["result"].get("summary")), (&json!("completed"), None), "{run}");
        run["result"]["summary"] = run["summary"].take();
        run["result"].take()
    }

    pub async fn query(&self, tool: &str, query: impl Into<Value>) -> Value {
        self.read(tool, json!({ "query": query.into() })).await
    }

    /// Asks, and waits until there is nothing more to wait for.
    pub async fn act(&self, tool: &str, what: impl Into<Value>) -> Value {
        self.until_it(&self.ask(tool, what).await, "the action's end", |action| action["terminal"] == true)
            .await
    }

    pub async fn until_run_ends(&self, run: Value) -> Value {
        let status = json!({ "run_id": run["run_id"], "wait_ms": 5_000 });
        eventually("the run's end", async || {
            Some(self.call("get_run_status", status.clone()).await).filter(|run| run["terminal"] == true)
        })
        .await
    }
}

pub(super) fn with_new_id(what: Value) -> Value {
    let mut arguments = if what.is_string() { json!({ "command": what }) } else { what };
    arguments["client_request_id"] = uuid::Uuid::new_v4().to_string().into();
    arguments
}
