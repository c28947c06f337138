//! The one place that keeps a result within what clients take.

use serde_json::Value;

pub const MOST_CHARS: usize = 100_000;
/// For an envelope around the result, and for the note.
const ROOM: usize = 1_000;

/// Shortens the longest lists and texts until it fits, and says so. Its action may have been carried out, so it is
/// never refused. A cursor would skip what was left out, so that goes too.
pub fn applied(mut result: Value) -> Value {
    let mut shortened = Vec::new();
    while length(&result) > MOST_CHARS - ROOM {
        let Some(path) = halve(&mut result) else { break };
        if !shortened.contains(&path) {
            shortened.push(path);
        }
    }
    if !shortened.is_empty() && result.is_object() {
        for cursor in ["/next_cursor", "/result/next_cursor"] {
            result.pointer_mut(cursor).map(Value::take);
        }
        shortened.truncate(5);
        let note = format!(
            "The end of {} is left out, to stay under {MOST_CHARS} characters. Read it with a smaller limit.",
            shortened.join(", ")
        );
        result["left_out"] = note.into();
    }
    result
}

/// In bytes, which are never fewer than its characters.
fn length(value: &Value) -> usize {
    struct Count(usize);
    impl std::io::Write for Count {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let mut count = Count(0);
    serde_json::to_writer(&mut count, value).map_or(0, |()| count.0)
}

/// Gives the path of what it halved.
fn halve(value: &mut Value) -> Option<String> {
    match value {
        Value::Object(fields) => {
            let (name, longest) = fields.iter_mut().max_by_key(|(_, field)| length(field))?;
            Some(
                format!("{}.{}", countersign_rules::text::clean(name, 40), halve(longest)?)
                    .trim_end_matches('.')
                    .to_owned(),
            )
        }
        Value::Array(items) if items.len() > 1 => {
            items.truncate(items.len() / 2);
            Some(String::new())
        }
        Value::Array(items) => halve(items.first_mut()?),
        Value::String(text) if text.len() > 1 => {
            text.truncate(text.floor_char_boundary(text.len() / 2));
            Some(String::new())
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_long_result_is_cut_and_says_where() {
        let small = json!({ "rows": [1, 2], "next_cursor": "2" });
        assert_eq!(applied(small.clone()), small);
        let rows = vec![json!({ "name": "é".repeat(400) }); 500];
        let cut = applied(
            json!({ "status": "completed", "result": { "rows": rows, "data": "é".repeat(90_000), "next_cursor": "500" } }),
        );
        assert!(cut.to_string().len() <= MOST_CHARS && cut["result"]["rows"].as_array().unwrap().len() > 10);
        assert_eq!((&cut["status"], &cut["result"]["next_cursor"]), (&json!("completed"), &Value::Null));
        assert!(cut["left_out"].as_str().unwrap().contains("result.rows, result.data"));
    }
}
