//! The registry, as MCP tools.

use std::time::Duration;

use axum::http::{StatusCode, header::WWW_AUTHENTICATE};
use countersign_capabilities::{Answer, Queued, registry::Entry, schema, tool::Requirement};
use countersign_rules::{refusal::Refusal, text::quoted};
use rmcp::{
    ErrorData,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ClientCapabilities, ContentBlock,
        InputRequiredResult, MetaObject, Tool, ToolAnnotations,
    },
};
use serde_json::{Value, json};
use tokio::time::Instant;
use tracing::Instrument;

use super::{
    elicitation::{self, Reply},
    gate::Admitted,
    tasks,
};
use crate::{App, failure::Failure};

/// Some clients give a call up at 30 s.
const SIGNATURE_PATIENCE: Duration = Duration::from_secs(20);

fn meta(key: &str, value: Value) -> MetaObject {
    MetaObject([(key.to_owned(), value)].into_iter().collect())
}

pub fn describe(app: &App, entry: &Entry) -> Tool {
    let spec = entry.spec;
    let mut annotations = ToolAnnotations::new()
        .read_only(!entry.changes_something())
        .destructive(entry.changes_something())
        .open_world(spec.requirements.iter().any(|needs| *needs != Requirement::Signature));
    // A write is idempotent because it requires a client_request_id. The hint means nothing for a read.
    annotations.idempotent_hint = entry.changes_something().then_some(true);
    let scope = app.services.settings.scope_prefix.name(spec.scope);
    // ChatGPT offers to sign in again only for a tool that declares this.
    let mut meta = meta("securitySchemes", json!([{ "type": "oauth2", "scopes": [scope] }]));
    if entry.changes_something() {
        // So that a host lets no view call it.
        meta.0.insert("ui".to_owned(), json!({ "visibility": ["model"] }));
    }
    app.views.link(entry, &mut meta);
    Tool::new(spec.id, spec.description, schema::listed_input((*entry.input_schema).clone()))
        .with_title(spec.title)
        .with_raw_output_schema(schema::listed_output(&entry.output_schema).into())
        .with_annotations(annotations)
        .with_meta(meta)
}

pub fn is_listed(app: &App, admitted: &Admitted, entry: &Entry) -> bool {
    admitted.has(entry) && app.services.registry.permits(entry, admitted.caller.scopes)
}

pub async fn call(
    app: &App,
    admitted: &Admitted,
    declared: &ClientCapabilities,
    request: CallToolRequestParams,
) -> Result<CallToolResponse, ErrorData> {
    let Some(entry) = app.services.registry.get(&request.name).filter(|entry| admitted.has(entry)) else {
        return Err(ErrorData::invalid_params(
            format!("There is no tool {} here.", quoted(&request.name)),
            None,
        ));
    };
    admitted.is_counted.get_or_init(|| ());
    let (deadline, reply) =
        (Instant::now() + SIGNATURE_PATIENCE, request.input_responses.as_ref().and_then(Reply::among));
    let arguments = admitted.literal.clone().map(|()| request.arguments.unwrap_or_default());
    let answering = async {
        let queued = match app.call_tool(&admitted.caller, admitted.resource, entry, arguments).await? {
            Answer::Queued(queued) => queued,
            answer => return Ok(CallToolResult::structured(answer.into_result(admitted.request_id)).into()),
        };
        let offered = match reply {
            Some(reply) => Box::pin(after_reply(app, admitted, &queued, reply, deadline)).await,
            None => Box::pin(offer(app, declared, &queued)).await,
        };
        // The request is queued by now, so whatever else fails, the client must hear of that.
        Ok(offered.ok().flatten().unwrap_or_else(|| complete(&queued)))
    };
    let span = tracing::info_span!("tool", name = entry.spec.id, request_id = %admitted.request_id);
    // rmcp calls this on a task of its own.
    let answer = countersign_app::request::under(admitted.request_id, answering).instrument(span).await;
    Ok(match answer.unwrap_or_else(|failure| refused(admitted, failure).into()) {
        CallToolResponse::Complete(result) => app.views.linked(entry, result).into(),
        unfinished => unfinished,
    })
}

fn complete(queued: &Queued) -> CallToolResponse {
    CallToolResult::structured(json!(queued)).into()
}

/// A task or a prompt to open the link, for a client that can take one.
async fn offer(
    app: &App,
    declared: &ClientCapabilities,
    queued: &Queued,
) -> Result<Option<CallToolResponse>, Refusal> {
    // A replay gets the plain link: the person has been asked once, and must see that nothing new was done.
    let can_prompt = elicitation::is_declared(declared) && !queued.is_replay();
    let prompt = elicitation::request(queued).filter(|_| can_prompt);
    if declared.supports_tasks() && (!queued.is_terminal() || prompt.is_some()) {
        return Ok(Some(tasks::create(app, queued, can_prompt).await?.into()));
    }
    // It needs no `requestState`: the repeated call has the same client_request_id, and so finds the same action.
    Ok(prompt.map(|requests| InputRequiredResult::new(Some(requests), None).into()))
}

async fn after_reply(
    app: &App,
    admitted: &Admitted,
    queued: &Queued,
    reply: Reply,
    deadline: Instant,
) -> Result<Option<CallToolResponse>, Refusal> {
    let (services, caller, run) = (&app.services, &admitted.caller, queued.run_id());
    if reply == Reply::Decline {
        services.call_off(caller, run).await?;
    }
    let patience = if reply == Reply::Accept { deadline - Instant::now() } else { Duration::ZERO };
    Ok(Some(complete(&services.follow(caller, run, patience).await?)))
}

/// No structured part: some clients check it against the output schema and hide our message.
fn refused(admitted: &Admitted, Failure { refusal, header }: Failure) -> CallToolResult {
    let text = json!(refusal.answering(admitted.request_id)).to_string();
    let mut result = CallToolResult::error(vec![ContentBlock::text(text)]);
    if let Some((name, value)) = header.map(|header| *header) {
        // A rate limit stays a 200: clients show a tool's error to the model, but treat a 429 as a broken connection.
        let mut status = StatusCode::OK;
        if name == WWW_AUTHENTICATE {
            status = StatusCode::FORBIDDEN;
            result.meta = Some(meta("mcp/www_authenticate", json!([value.to_str().unwrap_or_default()])));
        }
        let _ = admitted.answer_with.set((status, (name, value)));
    }
    result
}
