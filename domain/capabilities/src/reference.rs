//! The tool reference in the docs.

use serde_json::Value;

use crate::{
    guides,
    registry::{Entry, Registry},
    tool::Access,
};

const PREFACE: &str = "# Tools

Generated from the registry by the test command. [mcp.md](mcp.md) explains modes, results and amounts. The
[errors](#errors) are at the end.

Every tool takes `wallet`, and every tool that changes something requires `client_request_id`. Every tool of
the mode `action_run` takes [`repeat_of`](mcp.md#retries-and-repeats). A tool with `command` or `query` takes either
that sentence or its typed fields.
";

pub fn markdown(registry: &Registry) -> String {
    let tools: String = registry.entries().iter().map(section).collect();
    format!("{PREFACE}{tools}\n## Errors\n\n{}", guides::errors())
}

pub(crate) fn section(entry: &Entry) -> String {
    let spec = entry.spec;
    let fields = entry.input_schema["properties"].as_object().into_iter().flatten();
    let rows: String = fields
        .filter(|(name, _)| !matches!(name.as_str(), "wallet" | "client_request_id" | "repeat_of"))
        .map(|(name, field)| {
            format!(
                "| `{name}` | {} | {} |\n",
                kind(field),
                field["description"].as_str().unwrap_or_default()
            )
        })
        .collect();
    let table =
        if rows.is_empty() { rows } else { format!("\n| Field | Type | Meaning |\n|---|---|---|\n{rows}") };
    format!(
        "\n## `{}`\n\n{}\n\nScope {}, mode `{}`, group `{}`.\n{table}",
        spec.id,
        spec.description,
        if entry.access == Access::Maker {
            "that of the action".to_owned()
        } else {
            format!("`{}`", spec.scope)
        },
        entry.mode,
        spec.group
    )
}

fn kind(field: &Value) -> String {
    match (field["enum"].as_array(), field["maximum"].as_i64()) {
        (Some(names), _) => names
            .iter()
            .filter_map(Value::as_str)
            .map(|name| format!("`{name}`"))
            .collect::<Vec<_>>()
            .join(", "),
        (None, Some(maximum)) => format!("{} to {maximum}", field["minimum"]),
        (None, None) => field["type"].as_str().unwrap_or_default().to_owned(),
    }
}
