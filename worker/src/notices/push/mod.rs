//! Web Push (RFC 8030).

mod encryption;
mod tokens;

use std::time::Duration;

use chrono::Utc;
use countersign_rules::{notice::NoticeKind, refusal::Refusal};
use countersign_store::{
    actions::Record,
    notices::{Destination, deliveries::Due},
};
use serde_json::json;
pub use tokens::Tokens;
use url::Url;

use super::{
    action_of,
    problem::{Outcome, Problem},
    words_of,
};
use crate::Worker;

const DAY_SECONDS: i64 = 24 * 60 * 60;
/// When a service says "too many requests" and no more.
const USUAL_REST: Duration = Duration::from_mins(1);
const SHORTEST_REST: Duration = Duration::from_secs(5);
const LONGEST_REST: Duration = Duration::from_hours(24);

pub async fn send(
    worker: &Worker,
    tokens: &Tokens,
    destination: &Destination,
    message: &Due,
) -> Result<Outcome, Refusal> {
    let endpoint: Url = destination.address.expose().parse().map_err(Refusal::internal)?;
    let push_key = message.push_key.as_deref().unwrap_or_default();
    let Some(authorization) = tokens.authorization(worker, &endpoint, push_key).await? else {
        return Ok(Err(Problem::Unreadable));
    };
    let action = action_of(worker, message).await?;
    let words = words_of(worker, message, action.as_ref());
    let kept_for = seconds_kept(message.kind, action.as_ref()).to_string();
    let plain = json!({ "id": message.id, "title": words.title, "body": words.body, "path": words.path });
    // Only keys that no browser made fail here.
    let Some(body) = encryption::encrypt(destination.secret.expose(), plain.to_string().as_bytes()) else {
        return Ok(Err(Problem::Lost));
    };
    let headers = [
        ("authorization", authorization.as_str()),
        ("content-type", "application/octet-stream"),
        ("content-encoding", "aes128gcm"),
        ("ttl", &kept_for),
        // A dozing phone holds back anything less, and a link does not wait long.
        ("urgency", if message.kind.is_default_for_people() { "high" } else { "normal" }),
    ];
    let answer = worker.services.settings.fetcher.post(&endpoint, &headers, body).await;
    Ok(match answer.as_ref().map(|posted| (posted.status, posted.retry_after)) {
        Ok((404 | 410, _)) => Err(Problem::Lost),
        Ok((429, wait)) => {
            Err(Problem::TooFast(wait.unwrap_or(USUAL_REST).clamp(SHORTEST_REST, LONGEST_REST)))
        }
        _ => Problem::of_answer(answer),
    })
}

/// By the push service, for a phone that is off. Word of a link is no use after the link.
fn seconds_kept(kind: NoticeKind, action: Option<&Record>) -> i64 {
    if kind != NoticeKind::LinkWaits {
        return DAY_SECONDS;
    }
    let expiry = action.and_then(|record| record.action.link_expires_at);
    expiry.map_or(0, |expiry| (expiry - Utc::now()).num_seconds()).clamp(1, DAY_SECONDS)
}
