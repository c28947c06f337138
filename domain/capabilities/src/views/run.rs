//! A queued run.

use chrono::{DateTime, Utc};
use countersign_rules::{
    action_state::RunStatus,
    ids::{ActionId, RunId},
    refusal::{Candidate, ErrorCode},
};
use countersign_store::queue::runs::Run;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::{ActionView, RETRY_AFTER_MS, replay_summary};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RunView {
    pub run_id: RunId,
    pub tool: String,
    pub status: RunStatus,
    /// Whether to stop polling.
    pub terminal: bool,
    pub retry_after_ms: Option<u32>,
    pub summary: String,
    pub created_at: DateTime<Utc>,
    pub replayed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action_id: Option<ActionId>,
    /// Its outcome, or the action that it made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub error: Option<ErrorCode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub candidates: Option<Vec<Candidate>>,
}

impl RunView {
    /// A run that made an action is told from that action alone, so that the two cannot disagree.
    pub fn new(run: &Run, action: Option<ActionView>) -> Self {
        let failure = run.failure.as_deref();
        let status = action
            .as_ref()
            .map_or(run.status.unwrap_or(RunStatus::Queued), |action| action.status.run_status());
        let mut result = run.result.clone();
        // It is said once, as the run's.
        let told = result.as_mut().and_then(|result| result.as_object_mut()?.shift_remove("summary"));
        let own = Self {
            run_id: run.id,
            tool: run.tool.clone(),
            status,
            terminal: status.is_terminal(),
            retry_after_ms: (!status.is_terminal()).then_some(RETRY_AFTER_MS),
            summary: told.as_ref().and_then(Value::as_str).map_or_else(|| untold(run, status), str::to_owned),
            created_at: run.created_at,
            replayed: false,
            action_id: run.action_id,
            result,
            error: failure.map(|failure| failure.error),
            message: failure.map(|failure| failure.message.clone()),
            candidates: failure
                .map(|failure| failure.candidates.clone())
                .filter(|candidates| !candidates.is_empty()),
        };
        let Some(action) = action else { return own };
        let result = Some(json!(action));
        let ActionView { terminal, retry_after_ms, summary, error, message, candidates, .. } = action;
        Self { terminal, retry_after_ms, summary, error, message, candidates, result, ..own }
    }

    pub fn into_replay(self) -> Self {
        Self { replayed: true, summary: replay_summary(self.created_at, &self.summary), ..self }
    }
}

/// The summary of a run that has no result to tell of.
fn untold(run: &Run, status: RunStatus) -> String {
    let told = format!("{}: {status}.", run.tool);
    match run.failure.as_deref() {
        Some(failure) => format!("{told} {}", failure.message),
        None if status.is_terminal() => told,
        None => format!("{told} Poll get_run_status for its outcome."),
    }
}
