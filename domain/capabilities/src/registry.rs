//! Every tool, with its types erased.

use std::{any::Any, collections::HashMap, sync::Arc};

use countersign_providers::chain::contracts::ChainInfo;
use countersign_rules::{
    asset::ChainKey,
    plan::Plan,
    refusal::{ErrorCode, Refusal},
    scope::{Scope, Scopes},
    sentence::{ChainWords, Grammar, Vocabulary},
};
use countersign_store::Tx;
use futures::future::BoxFuture;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    Call,
    arguments::Object,
    attention::Attended,
    schema,
    tool::{Access, Mode, Planning, Read, Risk, Spec, Task, Tool, Transaction},
    views::{ActionView, Immediate, ReadView, RunView},
};

type Outcome<'a, T> = BoxFuture<'a, Result<T, Refusal>>;
type Prepared = Box<dyn Any + Send>;

pub struct Registry {
    entries: Vec<Entry>,
    by_id: HashMap<&'static str, usize>,
    pub(crate) vocabulary: Vocabulary,
}

pub struct Entry {
    pub spec: Spec,
    pub mode: Mode,
    pub access: Access,
    pub input_schema: Arc<Object>,
    pub output_schema: Arc<Object>,
    /// Of the answer without its envelope, as REST gives it.
    pub data_schema: Object,
    pub handler: Handler,
    pub(crate) takes_preview: bool,
    pub(crate) is_shared: bool,
    pub(crate) shows_attention: bool,
    pub(crate) reads_other_chains: bool,
    pub(crate) grammar: Option<Grammar>,
    /// Parses the tool's own fields and writes them back in their one spelling.
    pub(crate) normalise: fn(Value) -> Result<Value, Refusal>,
}

pub enum Handler {
    Read(for<'a> fn(&'a Call<'a>, Value) -> Outcome<'a, Value>),
    Task(TaskHandler),
    Transaction(TransactionHandler),
}

pub struct TaskHandler {
    pub check: for<'a> fn(&'a Call<'a>, Value) -> Outcome<'a, ()>,
    pub prepare: for<'a> fn(&'a Call<'a>, Value) -> Outcome<'a, Prepared>,
    pub commit: for<'a> fn(&'a Call<'a>, &'a mut Tx, Prepared) -> Outcome<'a, Value>,
}

pub struct TransactionHandler {
    pub first_chain: fn(&Call<'_>, Value) -> Result<Option<ChainKey>, Refusal>,
    pub understand: for<'a> fn(&'a Call<'a>, Value) -> Outcome<'a, String>,
    pub resolve: for<'a> fn(&'a Call<'a>, Value) -> Outcome<'a, Value>,
    pub plan: for<'a> fn(&'a Planning<'a>, Value) -> Outcome<'a, Plan>,
}

impl Registry {
    /// Each chain comes with whether customers are told of it.
    pub fn new<'a>(chains: impl IntoIterator<Item = (&'a ChainInfo, bool)>) -> Self {
        let mut vocabulary = Vocabulary::default();
        for (info, is_offered) in chains {
            let wrapper = info.tokens.iter().find(|token| token.address == info.wrapped_native);
            vocabulary.chains.push(ChainWords {
                key: info.key.clone(),
                names: info.spoken_names.clone(),
                only_after_on: info.spoken_only_after_on,
                is_offered,
                nft_unit: info.nft_symbol().to_ascii_uppercase(),
                coin: info.native.symbol.to_ascii_uppercase(),
                wrapper: wrapper.map(|token| token.symbol.to_ascii_uppercase()).unwrap_or_default(),
            });
        }
        let mut entries = crate::tools::all();
        for entry in &mut entries {
            schema::add_common_fields(
                Arc::make_mut(&mut entry.input_schema),
                &entry.spec,
                entry.mode,
                entry.takes_preview,
                &vocabulary,
            );
            let verbs = entry.spec.forms.iter().flat_map(|forms| forms.verbs);
            vocabulary.verbs.extend(verbs.map(|verb| (*verb, entry.spec.id)));
        }
        let by_id: HashMap<_, _> =
            entries.iter().enumerate().map(|(at, entry)| (entry.spec.id, at)).collect();

        Self { entries, by_id, vocabulary }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn get(&self, id: &str) -> Option<&Entry> {
        self.by_id.get(id).map(|at| &self.entries[*at])
    }

    /// For a stored run. During a rolling upgrade only some workers know a new tool, so this is worth retrying.
    pub fn handler_of(&self, id: &str) -> Result<&Handler, Refusal> {
        self.get(id)
            .map(|entry| &entry.handler)
            .ok_or_else(|| Refusal::internal(format!("this release has no tool {id}")))
    }

    /// Whether a credential with these scopes sees the tool and may call it.
    pub fn permits(&self, entry: &Entry, scopes: Scopes) -> bool {
        let has_one_of = |modes: &[Mode]| {
            self.entries.iter().any(|maker| {
                maker.access == Access::Scope
                    && modes.contains(&maker.mode)
                    && scopes.contains(maker.spec.scope)
            })
        };
        match entry.access {
            Access::Scope => scopes.contains(entry.spec.scope),
            Access::ScopeOrMaker => {
                scopes.contains(entry.spec.scope) || has_one_of(&[Mode::AgentRun, Mode::ActionRun])
            }
            Access::Maker => has_one_of(&[Mode::ActionRun]),
        }
    }
}

impl Entry {
    pub(crate) fn read<T: Read>() -> Self {
        let handler =
            Handler::Read(|call, input| Box::pin(async move { write(T::read(call, parse(input)?).await?) }));
        let entry = if T::ACCESS == Access::ScopeOrMaker {
            Self::new::<T, T::Output>(T::MODE, schema::of_output::<T::Output>(), handler)
        } else if T::SHOWS_ATTENTION {
            Self::new::<T, Attended<T::Output>>(
                T::MODE,
                schema::of_output::<ReadView<Attended<T::Output>>>(),
                handler,
            )
        } else {
            Self::new::<T, T::Output>(T::MODE, schema::of_output::<ReadView<T::Output>>(), handler)
        };
        Self {
            is_shared: T::IS_SHARED,
            shows_attention: T::SHOWS_ATTENTION,
            reads_other_chains: T::READS_OTHER_CHAINS,
            ..entry
        }
    }

    pub(crate) fn task<T: Task>() -> Self {
        let handler = TaskHandler {
            check: |call, input| Box::pin(async move { T::check(call, &parse(input)?).await }),
            prepare: |call, input| {
                Box::pin(async move { Ok(Box::new(T::prepare(call, parse(input)?).await?) as Prepared) })
            },
            commit: |call, tx, prepared| {
                Box::pin(async move {
                    let prepared = prepared
                        .downcast()
                        .map_err(|_| Refusal::internal("another tool's work was committed"))?;
                    write(T::commit(call, tx, *prepared).await?)
                })
            },
        };
        let entry =
            Self::new::<T, RunView>(Mode::AgentRun, schema::of_output::<RunView>(), Handler::Task(handler));
        // Only in OpenAPI: MCP's tool list is read on every request, and cannot afford these fields.
        Self { data_schema: schema::of_rest_run::<T::Output>(), ..entry }
    }

    /// A task that the API process does itself, and answers as it does a read.
    pub(crate) fn immediate<T: Task>() -> Self {
        let output = schema::of_output::<ReadView<Immediate<T::Output>>>();
        Self::new::<T, Immediate<T::Output>>(Mode::Direct, output, Self::task::<T>().handler)
    }

    pub(crate) fn transaction<T: Transaction>() -> Self {
        let handler = TransactionHandler {
            first_chain: |call, input| T::first_chain(call, &parse(input)?),
            understand: |call, input| Box::pin(async move { T::understand(call, &parse(input)?).await }),
            resolve: |call, input| Box::pin(async move { write(T::resolve(call, &parse(input)?).await?) }),
            plan: |planning, intent| {
                Box::pin(async move {
                    T::plan(planning, &serde_json::from_value(intent).map_err(Refusal::internal)?).await
                })
            },
        };
        Self::new::<T, ActionView>(
            Mode::ActionRun,
            schema::of_output::<ActionView>(),
            Handler::Transaction(handler),
        )
    }

    fn new<T: Tool, Data: schemars::JsonSchema>(mode: Mode, output_schema: Object, handler: Handler) -> Self {
        let takes_preview = T::TAKES_PREVIEW || mode == Mode::ActionRun;
        let compile = |forms| {
            Grammar::compile(T::SPEC.id, forms, T::SPEC.takes_chain)
                .expect("every tool's patterns are compiled by a test")
        };
        Self {
            spec: T::SPEC,
            mode,
            input_schema: Arc::new(schema::of_input::<T::Input>()),
            output_schema: Arc::new(output_schema),
            data_schema: schema::of_rest::<Data>(),
            handler,
            access: T::ACCESS,
            takes_preview,
            is_shared: false,
            shows_attention: false,
            reads_other_chains: false,
            grammar: T::SPEC.forms.map(compile),
            normalise: |fields| write(parse::<T::Input>(fields)?),
        }
    }

    /// Whether `/mcp/read-only` has it.
    pub fn is_plain_read(&self) -> bool {
        self.spec.scope == Scope::Read && !self.changes_something()
    }

    pub fn changes_something(&self) -> bool {
        self.spec.risk != Risk::ReadOnly
    }
}

fn parse<T: DeserializeOwned>(fields: Value) -> Result<T, Refusal> {
    serde_path_to_error::deserialize(fields).map_err(|error| {
        ErrorCode::InvalidInput.because(match error.path().iter().len() {
            0 => format!("The input is incomplete: {}.", error.inner()),
            _ => format!("{}: {}", error.path(), error.inner()),
        })
    })
}

pub(crate) fn write(value: impl Serialize) -> Result<Value, Refusal> {
    serde_json::to_value(value).map_err(Refusal::internal)
}
