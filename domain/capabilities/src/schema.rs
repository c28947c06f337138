//! JSON Schemas in the subset that every client and model accepts: all inline, one type per value, string
//! enums, and no unions or formats.

use countersign_rules::sentence::Vocabulary;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Value, json};

use crate::{
    arguments::{Object, sentence_field},
    tool::{Mode, Risk, Spec},
    views::RunView,
};

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Input,
    Output,
    /// For OpenAPI, whose readers do take a list of types.
    Rest,
}

pub fn of_input<T: JsonSchema>() -> Object {
    let mut schema = generate::<T>(SchemaSettings::draft2020_12(), Side::Input);
    schema.entry("properties").or_insert_with(|| json!({}));
    schema.insert("additionalProperties".to_owned(), json!(false));
    schema
}

/// Output objects stay open, since clients cache schemas across our releases.
pub fn of_output<T: JsonSchema>() -> Object {
    generate::<T>(SchemaSettings::draft2020_12().for_serialize(), Side::Output)
}

pub fn of_rest<T: JsonSchema>() -> Object {
    generate::<T>(SchemaSettings::draft2020_12().for_serialize(), Side::Rest)
}

/// A run whose `result` is a `T`.
pub fn of_rest_run<T: JsonSchema>() -> Object {
    let (mut run, mut result) = (of_rest::<RunView>(), of_rest::<T>());
    if let Some(fields) = result.get_mut("properties").and_then(Value::as_object_mut) {
        fields.shift_remove("summary");
    }
    if let Some(required) = result.get_mut("required").and_then(Value::as_array_mut) {
        required.retain(|name| name != "summary");
    }
    let description = "Present once the run has completed. Until then, poll `get_run_status`.";
    result.insert("description".to_owned(), description.into());
    run["properties"]["result"] = result.into();
    run
}

fn generate<T: JsonSchema>(settings: SchemaSettings, side: Side) -> Object {
    let root = settings
        .with(|settings| settings.inline_subschemas = true)
        .into_generator()
        .into_root_schema_for::<T>();
    let mut schema = portable(root.as_value(), side);
    schema.shift_remove("description");
    schema
}

fn portable(schema: &Value, side: Side) -> Object {
    let null = json!("null");
    let list = |key: &str| schema.get(key).and_then(Value::as_array).into_iter().flatten();
    let is_nullable =
        list("type").any(|kind| *kind == null) || list("anyOf").any(|option| option["type"] == null);
    let mut kept = Object::new();
    // The subset cannot say "or null". An input leaves the field out instead; an output leaves its type open.
    if !(is_nullable && side == Side::Output) {
        if let Some(present) = list("anyOf").find(|option| option["type"] != null) {
            kept = portable(present, side);
        }
        // An enum with documented variants comes as a union of constants.
        let variants = list("oneOf").flat_map(|variant| {
            variant.get("const").into_iter().chain(variant["enum"].as_array().into_iter().flatten())
        });
        let names: Vec<&Value> = variants.chain(list("enum")).filter(|name| name.is_string()).collect();
        let kind = list("type").find(|kind| **kind != null).or(schema.get("type"));
        if !names.is_empty() {
            kept.extend([("type".to_owned(), json!("string")), ("enum".to_owned(), json!(names))]);
        } else if let Some(kind) = kind {
            kept.insert("type".to_owned(), kind.clone());
        }
        if let Some(properties) = schema["properties"].as_object() {
            let properties =
                properties.iter().map(|(name, field)| (name.clone(), portable(field, side).into()));
            kept.insert("properties".to_owned(), Value::Object(properties.collect()));
        }
        if let Some(items) = schema.get("items") {
            kept.insert("items".to_owned(), portable(items, side).into());
        }
        kept.extend(
            ["required", "minimum", "maximum"]
                .iter()
                .filter_map(|key| Some((key.to_string(), schema.get(key)?.clone()))),
        );
    }
    if is_nullable && side == Side::Rest {
        kept.entry("type").and_modify(|kind| *kind = json!([kind, "null"]));
        kept.get_mut("enum")
            .and_then(Value::as_array_mut)
            .into_iter()
            .for_each(|names| names.push(Value::Null));
    }
    if let Some(description) = schema["description"].as_str() {
        kept.insert("description".to_owned(), json!(description.replace('\n', " ")));
    }
    kept
}

/// Adds the fields that every tool of its kind has.
pub fn add_common_fields(
    schema: &mut Object,
    spec: &Spec,
    mode: Mode,
    takes_preview: bool,
    vocabulary: &Vocabulary,
) {
    let text = |description: &str| json!({ "type": "string", "description": description });
    let mut properties = Object::new();
    let mut required =
        schema.shift_remove("required").and_then(|names| names.as_array().cloned()).unwrap_or_default();
    if let Some(forms) = spec.forms {
        let examples = format!("Or say \"{}\".", forms.examples.join("\", \""));
        properties.insert(sentence_field(spec).to_owned(), text(&examples));
        required.clear();
    }
    properties.extend(schema["properties"].as_object().cloned().unwrap_or_default());
    if spec.takes_chain {
        let keys = vocabulary.offered_chains();
        properties.insert("chain".to_owned(), json!({ "type": "string", "enum": keys }));
    }
    properties.insert("wallet".to_owned(), text("Default: the canonical wallet."));
    if spec.risk != Risk::ReadOnly {
        let description = "New per request; same to retry.";
        properties.insert("client_request_id".to_owned(), text(description));
        required.push(json!("client_request_id"));
    }
    if mode == Mode::ActionRun {
        let description = "To do the same again on purpose: the last one's action_id.";
        properties.insert("repeat_of".to_owned(), text(description));
    }
    if takes_preview {
        let description = "Only say what it would do. Nothing is moved or kept.";
        properties.insert("preview".to_owned(), json!({ "type": "boolean", "description": description }));
    }
    schema.insert("properties".to_owned(), properties.into());
    if !required.is_empty() {
        schema.insert("required".to_owned(), required.into());
    }
}

/// An input schema as MCP lists it. A model reads all of these on every request, so what every tool has in common is
/// said once, in the server's instructions.
pub fn listed_input(mut schema: Object) -> Object {
    const SAID_ELSEWHERE: [&str; 4] = ["wallet", "cursor", "repeat_of", "preview"];
    let fields = schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten();
    for (name, field) in fields.filter_map(|(name, field)| Some((name, field.as_object_mut()?))) {
        if SAID_ELSEWHERE.contains(&name.as_str()) {
            field.shift_remove("description");
        }
        // One example shows the kind of sentence. A refusal shows the rest.
        if let Some(Value::String(text)) =
            field.get_mut("description").filter(|_| matches!(name.as_str(), "query" | "command"))
            && let Some((first, _)) = text.split_once("\", \"")
        {
            *text = format!("{first}\".");
        }
        // Nobody would give a count or a share below these.
        field.retain(|key, value| key != "minimum" || value.as_u64().is_none_or(|least| least > 1));
    }
    schema
}

/// An output schema as MCP lists it: the names and types of the answer's own fields and of its result's. OpenAPI has the rest.
pub fn listed_output(schema: &Object) -> Object {
    let mut outline = outline(schema);
    if let Some(result) = schema["properties"].get("result").and_then(Value::as_object) {
        outline["properties"]["result"] = self::outline(result).into();
    }
    outline
}

fn outline(schema: &Object) -> Object {
    let brief = |field: &Value| match field.get("type") {
        Some(kind) if kind == "array" => json!({ "type": kind, "items": {} }),
        Some(kind) => json!({ "type": kind }),
        None => json!({}),
    };
    let Some(fields) = schema.get("properties").and_then(Value::as_object) else { return Object::new() };
    let fields = Object::from_iter(fields.iter().map(|(name, field)| (name.clone(), brief(field))));
    Object::from_iter([("type".to_owned(), json!("object")), ("properties".to_owned(), fields.into())])
}
