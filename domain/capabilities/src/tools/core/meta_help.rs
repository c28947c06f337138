use countersign_rules::{
    absent,
    refusal::{ErrorCode, Refusal},
    scope::Scope,
    text::quoted,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use crate::{
    Call, guides, reference,
    tool::{Group, Mode, Read, Risk, Spec, Tool},
};

pub struct MetaHelp;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// A tool, an error code, "sentences" or "errors".
    topic: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    /// Markdown.
    help: String,
}

impl Tool for MetaHelp {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "meta_help",
        title: "Help",
        description: "How to use this server, or one of its tools.",
        group: Group::Core,
        scope: Scope::Read,
        risk: Risk::ReadOnly,
        requirements: &[],
        takes_chain: false,
        forms: None,
    };
}

impl Read for MetaHelp {
    type Output = Output;
    const MODE: Mode = Mode::Direct;

    async fn read(call: &Call<'_>, input: Input) -> Result<Output, Refusal> {
        let registry = &call.services.registry;
        let topic = input.topic.map(|topic| topic.trim().to_lowercase().replace([' ', '-'], "_"));
        let help = match topic.as_deref() {
            None => overview(call),
            Some("sentences") => guides::sentences(registry),
            Some("errors") => guides::errors(),
            Some(name) => (registry.get(name).map(|entry| reference::section(entry).trim().to_owned()))
                .or_else(|| {
                    Some(ErrorCode::iter().find(|code| code.to_string() == name)?.meaning().to_owned())
                })
                .ok_or_else(|| {
                    ErrorCode::NotFound.because(format!(
                        "There is no help on {}. Leave topic out for an overview.",
                        quoted(name)
                    ))
                })?,
        };
        Ok(Output { help })
    }
}

fn overview(call: &Call<'_>) -> String {
    let registry = &call.services.registry;
    let mut out_of_reach =
        registry.entries().iter().filter(|entry| !registry.permits(entry, call.caller.scopes)).peekable();
    let lacking = match out_of_reach.peek() {
        Some(_) => format!(
            " This connection lacks the scopes for: {}.",
            Vec::from_iter(out_of_reach.map(|entry| entry.spec.id)).join(", ")
        ),
        None => String::new(),
    };
    let absent: String = absent::FEATURES
        .iter()
        .map(|(what, _)| *what)
        .chain(absent::OTHERS)
        .map(|what| format!("- {what}\n"))
        .collect();
    format!(
        "{}\n\nThis server cannot:\n\n{absent}\nThe person's limits and wallets are at {}/account.{lacking}",
        guides::JOBS,
        call.services.settings.web_origin
    )
}
