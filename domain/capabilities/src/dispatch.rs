//! The one door to every tool, for every kind of client.

use std::time::Instant;

use countersign_app::{Caller, usage::Bucket};
use countersign_rules::{
    action_state::RunStatus,
    ids::{RequestId, RunId},
    refusal::Refusal,
};
use countersign_store::queue::runs;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    Call, Toolbox,
    arguments::Object,
    registry::{Entry, Handler},
    submit::{self, submit},
    tool::{Access, Mode},
    views::{ActionView, ReadView, RunView},
};

/// Serialises as its content alone, which is REST's `data`.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    Read(Value),
    /// A run or an action that was asked about, or previewed.
    Status(Value),
    Queued(Queued),
}

/// What a call handed to the worker, as it stands.
pub enum Queued {
    Run(Box<RunView>),
    Action(Box<ActionView>),
}

impl Serialize for Queued {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let whole = match self {
            Self::Run(run) => json!(run),
            Self::Action(action) => json!(action),
        };
        crate::cap::applied(whole).serialize(serializer)
    }
}

impl Toolbox {
    pub async fn call_tool(
        &self,
        caller: &Caller,
        entry: &Entry,
        arguments: Object,
    ) -> Result<Answer, Refusal> {
        let (started, tool) = (Instant::now(), entry.spec.id);
        let mut answer = self.answer(caller, entry, arguments).await;
        match &mut answer {
            // A read is still answered if this cannot be looked up.
            Ok(Answer::Read(result)) if entry.shows_attention => {
                if let Some(concerns) =
                    self.attention(caller.customer).await.ok().filter(|concerns| !concerns.is_empty())
                {
                    result["attention"] = json!(&concerns[..]);
                }
            }
            Ok(Answer::Queued(_) | Answer::Status(_)) => self.forget_attention(caller.customer).await,
            _ => {}
        }
        if let Ok(Answer::Read(result) | Answer::Status(result)) = &mut answer {
            *result = crate::cap::applied(result.take());
        }
        let outcome = answer.as_ref().map_or_else(|refusal| refusal.error.into(), |_| "answered");
        metrics::counter!("countersign_tool_calls_total", "tool" => tool, "outcome" => outcome).increment(1);
        metrics::histogram!("countersign_tool_call_seconds", "tool" => tool).record(started.elapsed());
        answer
    }

    async fn answer(&self, caller: &Caller, entry: &Entry, arguments: Object) -> Result<Answer, Refusal> {
        if !self.registry.permits(entry, caller.scopes) {
            return Err(self.missing_scope(entry.spec.scope));
        }
        let (input, client_request_id) = self.registry.parse(entry, arguments)?;
        let call = Call::new(self, caller, input.chain.as_ref(), input.wallet)?;
        if input.is_preview {
            return crate::preview::of(&call, entry, input).await.map(Answer::Status);
        }
        if let (Handler::Task(handler), Mode::Direct, Some(request)) =
            (&entry.handler, entry.mode, &client_request_id)
        {
            return Box::pin(submit::at_once(&call, entry.spec.id, handler, input.fields, request))
                .await
                .map(Answer::Read);
        }
        // Boxed, here and on the way here: a future is as large as its largest branch, and every read would copy it.
        let Handler::Read(read) = entry.handler else {
            return Box::pin(submit(&call, entry, input.fields, input.repeat_of, client_request_id.as_ref()))
                .await
                .map(Answer::Queued);
        };
        if entry.is_shared {
            let asked = (entry.spec.id, call.chain.key().clone(), input.fields.to_string());
            return Box::pin(self.shared_reads.answer(asked, call.at_one_block(read(&call, input.fields))))
                .await
                .map(Answer::Read);
        }
        if entry.reads_other_chains {
            return read(&call, input.fields).await.map(Answer::Read);
        }
        let reading = call.at_one_block(read(&call, input.fields));
        let result = if entry.mode == Mode::ProviderRead {
            call.chain.unless_silent(reading).await?
        } else {
            reading.await?
        };
        Ok(if entry.access == Access::ScopeOrMaker { Answer::Status(result) } else { Answer::Read(result) })
    }

    /// What `call_tool` would answer if this request was made before. It makes nothing new.
    pub async fn repeat_only(&self, caller: &Caller, entry: &Entry, arguments: Object) -> Option<Answer> {
        let (input, request) = self.registry.parse(entry, arguments.clone()).ok()?;
        let request = request.filter(|_| !input.is_preview)?;
        runs::find_by_request(&self.pool, caller.customer, entry.spec.id, &request).await.ok()??;
        self.call_tool(caller, entry, arguments).await.ok()
    }
}

impl Entry {
    /// Whatever the worker does is a write, but for a cancellation, which must work when the writes are used up.
    pub fn bucket(&self, caller: &Caller) -> Bucket {
        match (&self.handler, self.access) {
            (Handler::Read(_), _) | (_, Access::Maker) => Bucket::Reads(caller.customer),
            _ => Bucket::Writes(caller.customer),
        }
    }
}

impl Answer {
    /// In the shape of the tool's output schema.
    pub fn into_result(self, request_id: RequestId) -> Value {
        match self {
            Self::Read(result) => {
                // `json!` would copy the result.
                let mut view =
                    json!(ReadView { request_id, status: RunStatus::Completed, terminal: true, result: () });
                view["result"] = result;
                view
            }
            Self::Status(result) => result,
            Self::Queued(queued) => json!(queued),
        }
    }
}

impl Queued {
    pub fn run_id(&self) -> RunId {
        match self {
            Self::Run(run) => run.run_id,
            Self::Action(action) => action.run_id,
        }
    }

    pub fn is_terminal(&self) -> bool {
        match self {
            Self::Run(run) => run.terminal,
            Self::Action(action) => action.terminal,
        }
    }

    pub fn is_replay(&self) -> bool {
        match self {
            Self::Run(run) => run.replayed,
            Self::Action(action) => action.replayed,
        }
    }

    pub fn summary(&self) -> &str {
        match self {
            Self::Run(run) => &run.summary,
            Self::Action(action) => &action.summary,
        }
    }

    pub fn signing_url(&self) -> Option<&str> {
        match self {
            Self::Run(_) => None,
            Self::Action(action) => action.signing_url.as_deref(),
        }
    }

    pub fn into_replay(self) -> Self {
        match self {
            Self::Run(run) => Self::Run(run.into_replay().into()),
            Self::Action(action) => Self::Action(action.into_replay().into()),
        }
    }
}
