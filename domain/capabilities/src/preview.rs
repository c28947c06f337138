//! Says what a request would do, and keeps nothing of it.
//!
//! Policy reads an action's row, so the request is stored in a transaction that is rolled back. The very code that
//! judges a real request therefore judges a preview. No transaction is open while the chain is read.

use chrono::Utc;
use countersign_rules::{
    action_state::{ActionState, ActionStatus},
    ids::ActionId,
    lifecycle::{self, Event, Fresh, Planned, Proposal, Signatures, Snapshot, Timing},
    refusal::{ErrorCode, Refusal},
    report::{Effect, Warning},
};
use countersign_store::{
    Json, Tx,
    actions::{self, ShownQuote, decisions, snapshots},
    queue::accepting::{self, Acceptance, Arrival, Background, NewRequest},
};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::{
    Call,
    arguments::Input,
    assessment::{self, Subject, controls},
    registry::{Entry, Handler, TaskHandler, write},
    submit,
    views::{ActionView, Would},
};

/// Boxed, since the whole assessment would otherwise be a part of every call's future.
pub(crate) fn of<'a>(
    call: &'a Call<'_>,
    entry: &'a Entry,
    input: Input,
) -> futures::future::BoxFuture<'a, Result<Value, Refusal>> {
    Box::pin(preview(call, entry, input))
}

async fn preview(call: &Call<'_>, entry: &Entry, input: Input) -> Result<Value, Refusal> {
    let Input { fields, repeat_of, .. } = input;
    let arrival =
        Arrival { customer: call.caller.customer, tool: entry.spec.id, client_request_id: None, repeat_of };
    let background = call.services.background(arrival).await?;
    let request = submit::understand(call, entry, &background, fields, repeat_of, None).await?;
    match (&entry.handler, &request.action) {
        (Handler::Task(handler), _) => of_order(call, handler, &request).await,
        (_, Some(action)) => write(of_action(call, &request, action.id, &background).await?),
        _ => Err(Refusal::internal("a read was previewed")),
    }
}

/// A transaction that has the request, and that nobody commits.
async fn pretend(call: &Call<'_>, request: &NewRequest) -> Result<Tx, Refusal> {
    let (mut tx, _) = call.services.admit(call.caller).await?;
    match accepting::accept(&mut tx, &[request]).await?[..] {
        [Acceptance::Queued] => Ok(tx),
        _ => Err(Refusal::internal("a preview was not accepted")),
    }
}

async fn of_action(
    call: &Call<'_>,
    request: &NewRequest,
    id: ActionId,
    background: &Background,
) -> Result<ActionView, Refusal> {
    let mut tx = pretend(call, request).await?;
    let mut snapshot = snapshots::get(&mut *tx, id).await?;
    tx.rollback().await?;
    // A second time if a spender cannot send it, for the wallet itself.
    for _ in 0..2 {
        let proposal = Proposal::Advance(plan(call, request, &snapshot, background).await?);
        let mut tx = pretend(call, request).await?;
        let question = controls::question([(&snapshot.action, &proposal)].into_iter());
        let answer = decisions::read(&mut tx, question.as_slice()).await?.pop();
        let record = actions::record(&mut *tx, request.customer, id).await?;
        tx.rollback().await?;
        let (answer, mut record) =
            answer.zip(record).ok_or_else(|| Refusal::internal("a preview is missing"))?;
        let mut lock =
            controls::under_lock(call.services, Timing::default(), &answer, &[], &snapshot, &proposal)?;
        let is_dry_run = lock.controls.is_dry_run();
        lock.controls.operator_dry_run = true;
        let changes = lifecycle::step(&snapshot, Event::Proposed(&proposal, &lock, &Signatures::default()))
            .map_err(|_| Refusal::internal("a preview was halted"))?;
        snapshot = changes.after;
        if snapshot.action.state != ActionState::Queued {
            record.quote = changes.quotes.into_iter().next().map(|quote| {
                Json(ShownQuote {
                    step: 0,
                    plan: quote.plan,
                    report: quote.report,
                    warnings: quote.warnings,
                    reasons: quote.reasons,
                    created_at: Utc::now(),
                })
            });
            record.action = snapshot.action;
            return Ok(told(ActionView::new(&record, call.services), &record.action.title, is_dry_run));
        }
    }
    Err(Refusal::internal("a preview came to no end"))
}

async fn plan(
    call: &Call<'_>,
    request: &NewRequest,
    snapshot: &Snapshot,
    background: &Background,
) -> Result<Planned, Refusal> {
    let (services, action, address_book) = (call.services, &snapshot.action, &background.address_book[..]);
    let (call, chain) =
        (&Call { address_book: Some(address_book), ..*call }, services.market.chains.get(&action.chain)?);
    let assessing = async {
        let intent =
            (assessment::handler(services, action)?.resolve)(call, request.input["fields"].clone()).await?;
        assessment::assess(services, Subject { snapshot, intent, approved: None, address_book }, None).await
    };
    match services.read_wallet(chain, action.wallet, Box::pin(assessing)).await {
        Err(refusal) if refusal.error.is_transient() => Err(refusal),
        outcome => {
            let fresh = Fresh { id: Uuid::now_v7(), locator: String::new() };
            Ok(Planned { revision: action.revision, footing: None, outcome, fresh })
        }
    }
}

fn told(mut view: ActionView, title: &str, is_dry_run: bool) -> ActionView {
    let effects = Effect::describe_all(&view.effects);
    let effects = if effects.is_empty() { effects } else { format!("; in simulation the wallet {effects}") };
    let (would, outlook) = match &view.message {
        Some(why) => (Would::BeRejected, format!("be rejected. {why}")),
        None if view.reasons.is_empty() => (Would::RunUnattended, format!("run unattended{effects}.")),
        None => (Would::NeedLink, format!("need a signing link{effects}.")),
    };
    let is_on = "Dry run is on, so the same request without preview would not be signed either.";
    view.warnings.extend(is_dry_run.then(|| Warning::new("dry_run_is_on", is_on)));
    let summary = format!("{title}: a preview, so nothing was done. It would {outlook}");
    ActionView { status: ActionStatus::DryRun, would: Some(would), summary, ..view }
}

async fn of_order(call: &Call<'_>, handler: &TaskHandler, request: &NewRequest) -> Result<Value, Refusal> {
    let fields = request.input["fields"].clone();
    if fields["operation"] != "create" {
        return Err(ErrorCode::InvalidInput
            .because("preview: Only the operation create takes it. Nothing was changed."));
    }
    let prepared = call.chain.unless_silent(call.at_one_block((handler.prepare)(call, fields))).await?;
    let (mut tx, _) = call.services.admit(call.caller).await?;
    let mut made = (handler.commit)(call, &mut tx, prepared).await?;
    tx.rollback().await?;
    let (would, outlook) = match made["fires_unattended"].as_bool() {
        Some(true) => (Would::RunUnattended, "fire unattended"),
        _ => (Would::NeedLink, "need the owner before it could fire"),
    };
    let mut order = made["order"].take();
    let terms = order["summary"].as_str().unwrap_or_default().trim_end_matches('.').to_owned();
    if let Some(fields) = order.as_object_mut() {
        fields
            .retain(|name, _| !["order_id", "url", "status", "summary", "firings"].contains(&name.as_str()));
    }
    if let Some(hold) = order["hold"].as_object_mut() {
        hold.shift_remove("url");
    }
    Ok(json!({
        "tool": request.tool, "status": ActionStatus::DryRun, "terminal": true, "would": would,
        "summary": format!("A preview, so nothing was kept: {terms}. It would {outlook}."),
        "chain": call.chain.key(), "wallet": call.wallet.address, "effects": [], "warnings": made["warnings"],
        "result": { "order": order },
    }))
}
