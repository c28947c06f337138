//! A customer's webhook, whose messages are signed as Standard Webhooks asks.

use base64::{Engine, engine::general_purpose::STANDARD};
use chrono::Utc;
use countersign_capabilities::views::ActionView;
use countersign_rules::refusal::Refusal;
use countersign_store::notices::{Destination, channels::WEBHOOK_SECRET_PREFIX, deliveries::Due};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;
use sha2::Sha256;

use super::{
    action_of,
    problem::{Outcome, Problem},
};
use crate::Worker;

const GONE: u16 = 410;

/// Leaves the body in the message, so that every other try has the same.
pub async fn send(worker: &Worker, destination: &Destination, message: &mut Due) -> Result<Outcome, Refusal> {
    let body = match &message.body {
        Some(body) => body.clone(),
        None => first_body(worker, message).await?,
    };
    message.body = Some(body.clone());
    let (id, now) = (message.id.to_string(), Utc::now().timestamp().to_string());
    let signature = sign(destination.secret.expose(), &format!("{id}.{now}.{body}"))?;
    let headers = [
        ("content-type", "application/json"),
        ("webhook-id", &id),
        ("webhook-timestamp", &now),
        ("webhook-signature", &signature),
    ];
    let url = destination.address.expose().parse().map_err(Refusal::internal)?;
    Ok(match worker.services.settings.fetcher.post(&url, &headers, body.into_bytes()).await {
        Ok(posted) if posted.status == GONE => Err(Problem::Unwanted),
        answer => Problem::of_answer(answer),
    })
}

async fn first_body(worker: &Worker, message: &Due) -> Result<String, Refusal> {
    let data = match (&message.content, action_of(worker, message).await?) {
        (Some(content), _) => content.data.clone(),
        (None, Some(record)) => json!(ActionView::new(&record, &worker.services)),
        (None, None) => json!({}),
    };
    Ok(json!({ "type": message.kind.webhook_type(), "timestamp": message.created_at, "data": data })
        .to_string())
}

fn sign(secret: &str, content: &str) -> Result<String, Refusal> {
    let key = STANDARD
        .decode(secret.trim_start_matches(WEBHOOK_SECRET_PREFIX))
        .map_err(|_| Refusal::internal("a webhook's secret is not base64"))?;
    let mac = Hmac::<Sha256>::new_from_slice(&key).map_err(Refusal::internal)?;
    Ok(format!("v1,{}", STANDARD.encode(mac.chain_update(content).finalize().into_bytes())))
}
