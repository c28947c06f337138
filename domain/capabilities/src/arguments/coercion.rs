//! Clients send numbers, lists and objects as strings, and strings as numbers. Each is taken where nothing is lost.

use bigdecimal::BigDecimal;
use countersign_rules::{
    refusal::{ErrorCode, Refusal},
    text::quoted,
};
use serde_json::Value;

/// A double keeps this many decimal digits, so a longer number may already have been rounded on its way here.
const EXACT_DIGITS: usize = 15;

/// Refuses JSON, as it was written, of which parsing would lose something: a long number, or a repeated field.
pub fn check_literal(json: &str) -> Result<(), Refusal> {
    let (mut in_string, mut is_escaped, mut fields) = (false, false, 0);
    let is_between_numbers = |c: char| {
        in_string ^= c == '"' && !is_escaped;
        is_escaped = in_string && c == '\\' && !is_escaped;
        fields += usize::from(!in_string && c == ':');
        in_string || !matches!(c, '0'..='9' | '.' | 'e' | 'E' | '+' | '-')
    };
    let is_too_long = |number: &&str| {
        let digits = number.split(['e', 'E']).next().unwrap_or_default().trim_matches(['-', '0', '.']);
        digits.bytes().filter(u8::is_ascii_digit).count() > EXACT_DIGITS
    };
    let too_long = json.split(is_between_numbers).find(is_too_long);
    match too_long {
        Some(number) => Err(ErrorCode::InvalidInput.because(format!(
            "A JSON number has at most {EXACT_DIGITS} significant digits. Send {} as a string.",
            quoted(number)
        ))),
        None if fields > 1
            && serde_json::from_str(json).is_ok_and(|parsed| count_fields(&parsed) < fields) =>
        {
            Err(ErrorCode::InvalidInput.because("A field is given twice. Give each once."))
        }
        None => Ok(()),
    }
}

fn count_fields(value: &Value) -> usize {
    match value {
        Value::Object(fields) => fields.len() + fields.values().map(count_fields).sum::<usize>(),
        Value::Array(items) => items.iter().map(count_fields).sum(),
        _ => 0,
    }
}

pub fn coerce(field: &str, value: Value, schema: &Value) -> Result<Value, Refusal> {
    let expected = |what: &str| ErrorCode::InvalidInput.because(format!("{field} must be {what}."));
    let text = match &value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => {
            check_literal(&number.to_string())?;
            number.to_string().parse().ok().map(|exact: BigDecimal| exact.normalized().to_plain_string())
        }
        _ => None,
    };
    if let Some(names) = schema["enum"].as_array() {
        let names: Vec<&str> = names.iter().filter_map(Value::as_str).collect();
        let name = names
            .iter()
            .find(|name| text.as_ref().is_some_and(|text| text.trim().eq_ignore_ascii_case(name)));
        return name
            .map(|name| (*name).into())
            .ok_or_else(|| expected(&format!("one of: {}", names.join(", "))));
    }
    match schema["type"].as_str() {
        // Postgres cannot store a NUL, and no field has a use for one.
        Some("string") => text
            .filter(|text| !text.contains('\0'))
            .map(Value::String)
            .ok_or_else(|| expected("a string of text")),
        Some("integer") => {
            let range = schema["minimum"].as_i64().unwrap_or(0)
                ..=schema["maximum"].as_i64().unwrap_or(i32::MAX.into());
            let integer = text
                .and_then(|text| text.trim().parse::<i64>().ok())
                .filter(|integer| range.contains(integer));
            integer
                .map(Value::from)
                .ok_or_else(|| expected(&format!("a whole number from {} to {}", range.start(), range.end())))
        }
        Some("boolean") if !value.is_boolean() => text
            .and_then(|text| text.trim().to_ascii_lowercase().parse().ok())
            .map(Value::Bool)
            .ok_or_else(|| expected("true or false")),
        Some("array") => match unwrapped(value)? {
            Value::Array(items) => {
                // A function's arguments are declared as text, and some of them are lists, structs or booleans.
                let as_text = |mut item: Value| {
                    let is_json =
                        item.is_array() || item.is_boolean() || (item.is_object() && field == "args");
                    if schema["items"]["type"] == "string" && is_json {
                        // A retry with its keys in another order is the same request.
                        item.sort_all_objects();
                        item.to_string().into()
                    } else {
                        item
                    }
                };
                items.into_iter().map(|item| coerce(field, as_text(item), &schema["items"])).collect()
            }
            _ => Err(expected("a list")),
        },
        Some("object") => match unwrapped(value)? {
            Value::Object(fields) => fields
                .into_iter()
                .filter(|(name, value)| {
                    let is_blank =
                        value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty());
                    !is_blank || schema["properties"].get(name).is_none()
                })
                .map(|(name, value)| Ok((name.clone(), coerce(field, value, &schema["properties"][name])?)))
                .collect(),
            _ => Err(expected("an object")),
        },
        _ => Ok(value),
    }
}

/// The list or object that a string spells in JSON. Anything else is given back as it came.
fn unwrapped(value: Value) -> Result<Value, Refusal> {
    let Value::String(text) = &value else { return Ok(value) };
    match serde_json::from_str(text) {
        Ok(inner @ (Value::Array(_) | Value::Object(_))) => check_literal(text).map(|()| inner),
        _ => Ok(value),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_json_number_becomes_the_digits_that_were_written() {
        for (literal, text) in
            [("0.1", "0.1"), ("25.0", "25"), ("1e-7", "0.0000001"), ("123456.789012345", "123456.789012345")]
        {
            let value = serde_json::from_str(literal).unwrap();
            assert_eq!(coerce("amount", value, &json!({ "type": "string" })), Ok(json!(text)));
        }
    }

    #[test]
    fn a_number_that_may_have_been_rounded_is_refused() {
        assert!(coerce("amount", json!(0.30000000000000004), &json!({ "type": "string" })).is_err());
        for json in
            ["1.00000000000000000001", r#"{"a\\": [true, 1234567890123456]}"#, "-0.1234567890123456e5"]
        {
            assert!(check_literal(json).is_err(), "{json}");
        }
        for json in
            [r#""1.00000000000000000001""#, r#"["\" 1234567890123456", 1000000000000000000000, 1e-30]"#]
        {
            assert!(check_literal(json).is_ok(), "{json}");
        }
    }

    #[test]
    fn a_field_may_not_be_given_twice_at_any_depth() {
        assert!(check_literal(r#"{"a": "x:y", "b": [{"a": 1}, {"a": 2}]}"#).is_ok());
        for json in [r#"{"a": "1", "\u0061": "4"}"#, r#"{"b": [{"a": 1, "a": 1}]}"#] {
            assert!(check_literal(json).is_err(), "{json}");
        }
    }

    #[test]
    fn a_list_or_an_object_may_come_as_text() {
        let (list, object) =
            (json!({ "type": "array", "items": { "type": "string" } }), json!({ "type": "object" }));
        assert_eq!(coerce("ids", json!(r#" [7, "8"] "#), &list), Ok(json!(["7", "8"])));
        assert_eq!(coerce("traits", json!(r#"{"Fur": ["Gold"]}"#), &object), Ok(json!({ "Fur": ["Gold"] })));
        for wrong in [json!("7, 8"), json!("[1.00000000000000000001]"), json!(r#""[7]""#), json!([{}])] {
            assert!(coerce("ids", wrong, &list).is_err());
        }
        assert_eq!(coerce("args", json!([true, [7, "8"]]), &list), Ok(json!(["true", r#"[7,"8"]"#])));
        assert_eq!(coerce("args", json!([{ "n": 7, "a": [] }]), &list), Ok(json!([r#"{"a":[],"n":7}"#])));
        assert_eq!(coerce("alias", json!("[7]"), &json!({ "type": "string" })), Ok(json!("[7]")));
    }

    #[test]
    fn an_integer_may_come_as_text_but_is_never_rounded_or_clamped() {
        let schema = json!({ "type": "integer", "minimum": 1, "maximum": 50 });
        assert_eq!(coerce("limit", json!(" 20 "), &schema), Ok(json!(20)));
        for value in [json!(2.5), json!(51), json!("0"), json!(true), json!([1])] {
            assert_eq!(
                coerce("limit", value, &schema).unwrap_err().message,
                "limit must be a whole number from 1 to 50."
            );
        }
    }
}
