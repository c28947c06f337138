//! The lists that a sentence can give: tokens, payments and targets. Each is kept as JSON, as its typed field takes it.

use serde_json::{Map, Value, json};

use super::Reading;

/// Tokens or recipients that share what the sentence says after them.
const SEVERAL: &str = "_several";
const PARTS_OF_AN_ITEM: [&str; 5] = ["token", "amount", "percent", "recipient", "memo"];

fn items(list: Option<&String>) -> Vec<Value> {
    list.and_then(|list| serde_json::from_str(list).ok()).unwrap_or_default()
}

/// A payment that names no token has that of the one before, as in "5 USDG to rent and 6 to savings".
pub fn gather(mut reading: Reading, list: &'static str) -> Option<Reading> {
    let mut all = items(reading.get(list));
    let mut item = Map::from_iter(
        PARTS_OF_AN_ITEM.iter().filter_map(|part| Some((part.to_string(), reading.remove(part)?.into()))),
    );
    if list == "transfers" && !item.contains_key("token") {
        let is_in_dollars = |payment: &Map<String, Value>| {
            payment.get("amount").and_then(Value::as_str).map(|amount| amount.starts_with('$'))
        };
        let before =
            all.last()?.as_object().filter(|before| is_in_dollars(before) == is_in_dollars(&item))?;
        item.insert("token".to_owned(), before.get("token")?.clone());
    }
    all.push(if list == "tokens" { item.remove("token")? } else { item.into() });
    reading.insert(list, json!(all).to_string());
    Some(reading)
}

/// Gives each of several recipients the amount, or each of several tokens its share. `None` if the reading
/// does not hold together.
pub fn finish(mut reading: Reading) -> Option<Reading> {
    if let [only] = &items(reading.get("tokens"))[..] {
        reading.insert("token", only.as_str()?.to_owned());
        reading.remove("tokens");
    }
    // A budget is counted in what each firing spends.
    if reading.get("_budget_in").is_some_and(|token| {
        Some(token)
            != reading
                .get("against")
                .or(reading.get("token").filter(|_| reading.get("side").is_none_or(|side| side == "sell")))
    }) {
        return None;
    }
    let mut several = items(reading.remove(SEVERAL).as_ref());
    if several.is_empty() {
        return Some(reading);
    }
    let list = if reading.contains_key("_each") { "transfers" } else { "targets" };
    if list == "transfers" {
        let (token, amount) = (
            reading.remove("token").or(reading.remove("_token"))?,
            reading.remove("amount").or(reading.remove("_amount"))?,
        );
        several
            .iter_mut()
            .for_each(|payment| (payment["token"], payment["amount"]) = (json!(token), json!(amount)));
    } else {
        let even = || {
            vec![
                crate::amount::Percent(crate::amount::Bps(10_000 / several.len() as u32)).to_string();
                several.len()
            ]
        };
        let shares = reading
            .get("_ratio")
            .map(|ratio| ratio.split('/').map(str::to_owned).collect())
            .or_else(|| reading.get("_evenly").map(|_| even()))?;
        if shares.len() != several.len() {
            return None;
        }
        several.iter_mut().zip(shares).for_each(|(target, share)| target["percent"] = share.into());
    }
    (several.len() > 1 && reading.insert(list, json!(several).to_string()).is_none()).then_some(reading)
}
