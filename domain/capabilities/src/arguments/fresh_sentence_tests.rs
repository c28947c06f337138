//! Sentences by writers who had not seen the grammar. They and their labels are model-written; `fresh/README.md` has
//! the method.

use serde_json::{Value, json};

use super::sentence_tests::{parse, say};

/// Any other symbol or alias would be refused when it is looked up.
const TOKENS: [&str; 17] = [
    "ETH", "WETH", "USDG", "MEME", "AAPL", "TSLA", "NVDA", "BNB", "WBNB", "USDT", "CAKE", "USD", "APPLE",
    "TESLA", "NVIDIA", "ETHEREUM", "ETHER",
];
const ALIASES: [&str; 4] = ["savings", "alice", "bob", "rent"];

#[derive(Default)]
struct Score {
    plain: usize,
    refused: Vec<String>,
    misread: Vec<String>,
}

/// The same for two inputs that the tool treats alike. `None` if it names what the world does not have.
fn meaning(tool: &str, mut fields: Value, chain: Option<String>) -> Option<Value> {
    let own = fields.as_object_mut()?;
    for list in ["transfers", "targets", "tokens"] {
        for item in own.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
            *item = meaning("", if item.is_string() { json!({ "token": item }) } else { item.take() }, None)?;
        }
    }
    for (name, value) in own.iter_mut() {
        let Some(text) = value.as_str().map(str::to_owned) else { continue };
        *value = match name.as_str() {
            "token" | "from_token" | "to_token" | "pay_with" | "receive_token" | "against"
                if !text.starts_with("0x") =>
            {
                let same = [
                    ("APPLE", "AAPL"),
                    ("TESLA", "TSLA"),
                    ("NVIDIA", "NVDA"),
                    ("ETHEREUM", "ETH"),
                    ("ETHER", "ETH"),
                    ("DOLLARS", "USD"),
                    ("CASH", "USD"),
                ];
                let symbol = same.iter().find(|(name, _)| *name == text).map_or(&*text, |(_, symbol)| symbol);
                json!(TOKENS.contains(&symbol).then_some(symbol)?)
            }
            "recipient" if !text.starts_with("0x") => {
                let alias = text.to_lowercase().replace("-wallet", "").replace("-account", "");
                json!(ALIASES.contains(&&*alias).then_some(alias)?)
            }
            "memo" | "alias" => json!(text.to_lowercase().trim_start_matches("the ")),
            "amount" if text.ends_with('%') => {
                json!(text.chars().take(4).collect::<String>().trim_end_matches(['%', '.']))
            }
            _ => json!(text),
        };
    }
    if let Some(Value::Array(targets)) = own.get("targets") {
        let shares =
            targets.iter().map(|target| target["percent"].as_str()?.split('.').next()?.parse::<usize>().ok());
        // The tool refuses shares that do not add up.
        (101 - targets.len()..=100).contains(&shares.sum::<Option<usize>>()?).then_some(())?;
    }
    own.shift_remove("must_wait");
    if own.get("kind") == Some(&json!("limit"))
        && let Some(price) = own.shift_remove("take_profit_price_usd")
    {
        own.insert("limit_price_usd".into(), price);
    }
    // A side that only repeats what the kind says, or picks among one order, and the defaults.
    if tool == "order_manage"
        && (own.get("operation") != Some(&json!("create"))
            || !matches!(own.get("kind").and_then(Value::as_str), Some("limit" | "recurring")))
    {
        own.shift_remove("side");
    }
    for (name, default) in [
        ("sort", "volume"),
        ("method", "fifo"),
        ("window", "24h"),
        ("from_chain", "robinhood"),
        ("against", "ETH"),
        ("pay_with", "ETH"),
        ("receive_token", "ETH"),
    ] {
        if own.get(name) == Some(&json!(default)) && (name != "window" || tool != "action_history") {
            own.shift_remove(name);
        }
    }
    own.extend(chain.filter(|chain| chain != "robinhood").map(|chain| ("chain".to_owned(), json!(chain))));
    fields.sort_all_objects();
    Some(fields)
}

fn score(set: &str) -> Score {
    let mut score = Score::default();
    for line in set.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let (tool, sentence) = (case["tool"].as_str().unwrap(), case["sentence"].as_str().unwrap());
        let meant =
            |input: super::Input| meaning(tool, input.fields, input.chain.map(|chain| chain.to_string()));
        let said = say(tool, sentence).map(meant);
        // A label that a reader has disputed has their verdict beside it.
        let wanted = case.get("disputed").map_or(&case["fields"], |disputed| &disputed["fields"]);
        let wanted = Some(wanted)
            .filter(|fields| fields.is_object())
            .map(|fields| parse(tool, fields.clone()).map(meant));
        score.plain += usize::from(wanted.is_some());
        match (said, wanted) {
            (Ok(Some(said)), Some(Ok(Some(wanted)))) if said == wanted => {}
            (Ok(Some(said)), wanted) => score.misread.push(format!(
                "{tool}: {sentence}\n    read {said}\n    want {}",
                wanted.map_or("a refusal".to_owned(), |wanted| format!(
                    "{:?}",
                    wanted.map(|wanted| json!(wanted).to_string())
                ))
            )),
            (said, Some(_)) => score.refused.push(format!(
                "{tool}: {sentence} -- {}",
                said.err().map_or("an unknown name".to_owned(), |refusal| refusal
                    .message
                    .chars()
                    .take(70)
                    .collect())
            )),
            _ => {}
        }
    }
    score
}

/// `FRESH_SENTENCES` names another folder, for a set's first try.
#[test]
fn nine_in_ten_plain_sentences_are_understood_and_none_is_misread() {
    let folder = std::env::var("FRESH_SENTENCES")
        .unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/src/arguments/fresh").to_owned());
    let mut sets = Vec::from_iter(std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    sets.retain(|path| path.extension().is_some_and(|ending| ending == "jsonl"));
    sets.sort();
    let mut is_good = !sets.is_empty();
    for set in sets {
        let Score { plain, refused, misread } = score(&std::fs::read_to_string(&set).unwrap());
        println!("{}: of {plain} plain, {} refused; {} misread", set.display(), refused.len(), misread.len());
        println!("{}\nMISREAD\n{}", refused.join("\n"), misread.join("\n"));
        is_good &= refused.len() * 10 <= plain && misread.is_empty();
    }
    assert!(is_good);
}
