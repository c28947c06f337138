//! What is kept of an item's metadata document, which a stranger wrote.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use crate::text::{clean, folded};

const MOST_VALUES: usize = 256;
const MOST_CHARS: usize = 64;
/// The name of a trait that has none.
const UNNAMED: &str = "Property";
const NAME_KEYS: [&str; 6] = ["trait_type", "traitType", "trait", "name", "key", "type"];

/// Each trait's values. An item can wear two accessories.
pub type Traits = BTreeMap<String, BTreeSet<String>>;

/// The description is left out: it is long, and the likeliest place for words aimed at a model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Metadata {
    pub name: Option<String>,
    pub image: Option<String>,
    pub traits: Traits,
}

impl Metadata {
    /// `None` unless it is a JSON object.
    pub fn parse(document: &[u8]) -> Option<Self> {
        let document =
            serde_json::from_str(&encoding_rs::UTF_8.decode(document).0).ok().filter(Value::is_object)?;
        let listed = ["attributes", "traits", "properties"].iter().map(|key| &document[key]);
        let entries = match listed.into_iter().find(|list| !list.is_null()) {
            Some(Value::Array(list)) => list.iter().flat_map(entries).collect(),
            Some(Value::Object(fields)) => named_by_key(fields),
            _ => Vec::new(),
        };
        let pairs = entries.into_iter().flat_map(|(name, given)| {
            let name = name.unwrap_or_else(|| UNNAMED.to_owned());
            values(given).into_iter().map(move |value| (name.clone(), value))
        });
        let image = document["image"].as_str().map(str::to_owned);
        Some(Self { name: text(&document["name"]), image, traits: grouped(pairs.take(MOST_VALUES)) })
    }

    /// As traits are compared.
    pub fn folded_traits(&self) -> Traits {
        let pairs =
            self.traits.iter().flat_map(|(name, values)| values.iter().map(move |value| (name, value)));
        grouped(pairs.map(|(name, value)| (folded(name), folded(value))))
    }
}

fn grouped(pairs: impl Iterator<Item = (String, String)>) -> Traits {
    let mut traits = Traits::new();
    for (name, value) in pairs {
        traits.entry(name).or_default().insert(value);
    }
    traits
}

/// Of one member of a list: `{"trait_type": "Fur", "value": "Grey"}`, `{"Fur": "Grey"}`, or a bare value.
fn entries(member: &Value) -> Vec<(Option<String>, &Value)> {
    match member {
        Value::Object(fields) if fields.contains_key("value") || fields.contains_key("trait_type") => {
            vec![(NAME_KEYS.iter().find_map(|key| text(&member[key])), &member["value"])]
        }
        Value::Object(fields) => named_by_key(fields),
        _ => vec![(None, member)],
    }
}

fn named_by_key(fields: &Map<String, Value>) -> Vec<(Option<String>, &Value)> {
    fields.iter().map(|(name, value)| (text(&name.as_str().into()), value)).collect()
}

fn values(given: &Value) -> Vec<String> {
    match given {
        Value::Array(list) => list.iter().flat_map(values).collect(),
        Value::Object(fields) => fields.get("value").map(values).unwrap_or_default(),
        _ => Vec::from_iter(trait_value(given)),
    }
}

/// A number has one spelling: 5, 5.0, 5e0 and "5.00" are all 5.
pub(super) fn trait_value(value: &Value) -> Option<String> {
    let text = match value.as_f64().filter(|_| value.is_f64()) {
        // Unlike JSON's, this form never has an exponent.
        Some(number) => clean(&number.to_string(), MOST_CHARS),
        None => text(value)?,
    };
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let parts = text.strip_prefix('-').unwrap_or(&text).split_once('.');
    Some(match parts.is_some_and(|(whole, fraction)| is_digits(whole) && is_digits(fraction)) {
        true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => text,
    })
}

pub(super) fn text(value: &Value) -> Option<String> {
    let text = match value {
        Value::String(text) => clean(text, MOST_CHARS),
        Value::Number(_) | Value::Bool(_) => clean(&value.to_string(), MOST_CHARS),
        _ => return None,
    };
    Some(text).filter(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn each_way_of_listing_traits_gives_the_same_ones() {
        let documents = [
            r#"{"attributes":[{"trait_type":"Fur","value":"Grey"},{"trait_type":"Lives","value":9}]}"#,
            r#"{"attributes":[{"Fur":["Grey"]},{"name":"Lives","value":9.0},{"trait_type":"Hat"}]}"#,
            "\u{feff}{\"traits\":[{\"trait_type\":\" FUR \",\"value\":\"gr\u{202e}ey\"},{\"trait_type\":\"Lives\",\"value\":\"9\"}]}",
            r#"{"attributes":null,"properties":{"Fur":{"value":"Grey"},"Lives":9,"files":[]}}"#,
        ];
        for document in documents {
            let traits = Metadata::parse(document.as_bytes()).unwrap().folded_traits();
            assert_eq!(json!(traits), json!({ "fur": ["grey"], "lives": ["9"] }), "{document}");
        }
        for document in ["", "[]", "<html>", &"[".repeat(100_000)] {
            assert_eq!(Metadata::parse(document.as_bytes()), None);
        }
    }

    #[test]
    fn every_value_is_kept_and_a_number_has_one_spelling() {
        for (attributes, traits) in [
            (
                r#"[{"trait_type":"Hat","value":"Crown"},{"trait_type":"HAT","value":"Cap"},{"trait_type":"Hat","value":"Cap"}]"#,
                json!({ "hat": ["cap", "crown"] }),
            ),
            (
                r#"[{"value":"Dragon"},{"trait_type":null,"value":"Red"},{"trait_type":" ","value":1},"Winged"]"#,
                json!({ "property": ["1", "dragon", "red", "winged"] }),
            ),
            (r#"[{"trait_type":"Hat","value":["Crown",["Cap"],null]}]"#, json!({ "hat": ["cap", "crown"] })),
            (r#"{"Hat":[{"value":"Crown"},"Cap"],"Scarf":[]}"#, json!({ "hat": ["cap", "crown"] })),
            (r#"{"a":[5,5.0,5e0,"5.00"],"b":[-2.50,"-2.50"]}"#, json!({ "a": ["5"], "b": ["-2.5"] })),
            (
                r#"{"a":[100,1e2,"100.0"],"b":["007","1.2.0"]}"#,
                json!({ "a": ["100"], "b": ["007", "1.2.0"] }),
            ),
        ] {
            let read = Metadata::parse(format!(r#"{{"attributes":{attributes}}}"#).as_bytes()).unwrap();
            assert_eq!(json!(read.folded_traits()), traits, "{attributes}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, ..crate::seeded() })]

        #[test]
        fn whatever_is_written_stays_short_and_visible(name in ".{0,200}", traits in prop::collection::hash_map(".{0,80}", prop::collection::vec(".{0,80}", 0..12), 0..70)) {
            let read = Metadata::parse(json!({ "name": name, "attributes": traits }).to_string().as_bytes()).unwrap();
            prop_assert!(read.traits.values().flatten().count() <= MOST_VALUES);
            for text in read.name.iter().chain(read.traits.keys()).chain(read.traits.values().flatten()) {
                prop_assert_eq!(&clean(text, MOST_CHARS), text);
            }
        }
    }
}
