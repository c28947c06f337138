//! The OpenAPI 3.1 description of REST, made from the registry.

use countersign_capabilities::{arguments::Object, examples::Example, registry::Entry, tool::Group};
use countersign_rules::{refusal::ErrorCode, scope::Scopes};
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use crate::{App, failure::status_of};

const INTRODUCTION: &str = "Every MCP tool is also a POST whose body is the tool's arguments. The indexed NFT reads are also GET routes under /v1/nft-market. An answer is { data, meta }. \
A call that changes something needs a client_request_id, and repeating it never runs it twice.";

pub fn document(app: &App) -> Value {
    let (issuer, prefix) = (&app.settings.issuer, &app.services.settings.scope_prefix);
    let path =
        |entry: &Entry| (format!("/v1/tools/{}", entry.spec.id), json!({ "post": operation(app, entry) }));
    let entries = app.services.registry.entries();
    let market = |entry: &Entry| {
        Some((super::market::path_of(entry)?, json!({ "get": as_get(operation(app, entry), entry) })))
    };
    let scopes: Object =
        Scopes::all().iter().map(|scope| (prefix.name(scope), scope.to_string().into())).collect();
    let code_flow = json!({
        "authorizationUrl": format!("{issuer}/oauth/authorize"),
        "tokenUrl": format!("{issuer}/oauth/token"),
        "scopes": scopes,
    });
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Countersign",
            "version": env!("CARGO_PKG_VERSION"),
            "description": INTRODUCTION,
            "license": { "name": "Apache-2.0", "identifier": "Apache-2.0" },
        },
        "servers": [{ "url": app.settings.resource.to_string() }],
        "tags": Group::iter().map(|group| json!({ "name": group })).collect::<Vec<_>>(),
        "paths": entries.iter().map(path).chain(entries.iter().filter_map(market)).collect::<Object>(),
        "components": {
            "schemas": { "Meta": meta(), "Refusal": refusal() },
            "securitySchemes": {
                "bearer": { "type": "http", "scheme": "bearer", "description": "An API key or an OAuth access token." },
                "apiKey": { "type": "apiKey", "in": "header", "name": "x-api-key" },
                "oauth": { "type": "oauth2", "flows": { "authorizationCode": code_flow } },
            },
        },
    })
}

fn operation(app: &App, entry: &Entry) -> Value {
    let (spec, scope) = (&entry.spec, app.services.settings.scope_prefix.name(entry.spec.scope));
    let Example { earlier, arguments } = app.services.registry.example(entry);
    let request = json!({ "schema": *entry.input_schema, "example": arguments, "x-earlier-calls": earlier });
    let answer = json!({
        "type": "object",
        "required": ["data", "meta"],
        "properties": { "data": entry.data_schema, "meta": { "$ref": "#/components/schemas/Meta" } },
    });
    let refused = |description: &str| json!({ "description": description, "content": { "application/json": { "schema": { "$ref": "#/components/schemas/Refusal" } } } });
    json!({
        "operationId": spec.id,
        "summary": spec.title,
        "description": spec.description,
        "tags": [spec.group],
        "x-scope": scope,
        "x-mode": entry.mode,
        "x-risk": spec.risk,
        "security": [{ "bearer": [] }, { "apiKey": [] }, { "oauth": [scope] }],
        "requestBody": { "required": entry.input_schema.contains_key("required"), "content": { "application/json": request } },
        "responses": {
            "200": { "description": "The answer.", "content": { "application/json": { "schema": answer } } },
            "4XX": refused("Refused, and nothing was done."),
            "5XX": refused("It could not be answered; the message says whether to retry. If so, keep the client_request_id."),
        },
    })
}

/// The same operation, with its fields in the query.
fn as_get(mut operation: Value, entry: &Entry) -> Value {
    let fields = entry.input_schema["properties"].as_object().into_iter().flatten();
    operation["parameters"] =
        fields.map(|(name, schema)| json!({ "name": name, "in": "query", "schema": schema })).collect();
    operation["operationId"] = format!("get_{}", entry.spec.id).into();
    operation.as_object_mut().and_then(|fields| fields.shift_remove("requestBody"));
    operation
}

fn meta() -> Value {
    let text = json!({ "type": "string" });
    json!({ "type": "object", "required": ["request_id", "tool", "mode"], "properties": { "request_id": text, "tool": text, "mode": text } })
}

fn refusal() -> Value {
    let text = json!({ "type": "string" });
    let explain = |code| json!({ "error": code, "status": status_of(code).as_u16(), "meaning": ErrorCode::meaning(code) });
    json!({
        "type": "object",
        "required": ["status", "stage", "error", "message", "request_id"],
        "properties": {
            "status": { "type": "string", "enum": ["failed"] },
            "stage": text,
            "error": { "type": "string", "enum": ErrorCode::iter().collect::<Vec<_>>() },
            "message": { "type": "string", "description": "What to do next." },
            "request_id": text,
            "candidates": { "type": "array", "items": { "type": "object" }, "description": "With needs_clarification: what a name could mean." },
        },
        "x-errors": ErrorCode::iter().map(explain).collect::<Vec<_>>(),
    })
}
