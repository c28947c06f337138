//! Asks again what the release was asked. An answer may have gained fields and entries, and may have lost none.

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::{Value, json};

use super::Upgraded;
use crate::harness::*;

pub async fn assert_all_are_given_again(upgraded: &Upgraded) {
    let (recorded, mut lost) = (upgraded.fixture.read("answers.json").parse::<Value>().unwrap(), Vec::new());
    for question in recorded.as_array().unwrap() {
        let who = text(&question["by"]);
        let (asked, now) = match question["page"].as_str() {
            Some(page @ "account/webhook") => (page, webhook(&upgraded.owner(who)).await),
            Some(page @ "operator/flags") => (page, flags(&upgraded.owner(who)).await),
            Some(page) => (page, upgraded.owner(who).get(page).await.ok()),
            None => {
                let tool = text(&question["tool"]);
                (
                    tool,
                    upgraded.client(who).rest(tool, question["arguments"].clone()).await.ok()["data"].take(),
                )
            }
        };
        let differences = differences(&question["answer"], &now, upgraded.fixture.age);
        lost.extend(
            differences.iter().map(|how| format!("{asked} {} by {who}: {how}", question["arguments"])),
        );
    }
    assert!(lost.is_empty(), "{}", lost.join("\n"));
}

/// The page now reads the webhook among the other channels, where two fields have other names.
async fn webhook(owner: &Owner) -> Value {
    let mut channel = owner.channel("webhook").await;
    for message in channel["messages"].as_array_mut().unwrap() {
        message["event"] = message["kind"].take();
    }
    json!({ "origin": channel["label"], "messages": channel["messages"] })
}

/// The page now reads an allow-list as customers, each with all of their wallets.
async fn flags(owner: &Owner) -> Value {
    let mut flags = owner.get("operator/flags").await.ok();
    for allowed in
        flags.as_array_mut().unwrap().iter_mut().filter_map(|flag| flag.pointer_mut("/stored/allowed"))
    {
        *allowed = allowed
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|one| one["wallets"].as_array().unwrap().clone())
            .collect();
    }
    flags
}

fn differences(then: &Value, now: &Value, age: TimeDelta) -> Vec<String> {
    match (then, now) {
        (Value::Object(fields), Value::Object(_)) => fields
            .iter()
            .flat_map(|(name, value)| {
                differences(value, &now[name], age).into_iter().map(move |how| format!(".{name}{how}"))
            })
            .collect(),
        (Value::Array(entries), Value::Array(others)) if others.len() >= entries.len() => entries
            .iter()
            .flat_map(|entry| {
                let closest = others.iter().map(|other| differences(entry, other, age)).min_by_key(Vec::len);
                closest.unwrap().into_iter().map(|how| format!("[]{how}"))
            })
            .collect(),
        _ if then == now || time(then).is_some_and(|then| time(now) == Some(then + age)) => Vec::new(),
        _ => vec![format!(" was {then} and is {now}")],
    }
}

fn time(value: &Value) -> Option<DateTime<Utc>> {
    value.as_str()?.parse().ok()
}
