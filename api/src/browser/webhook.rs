//! The customer's webhook, as the account page sets, shows and tests it.

use axum::{Json, extract::State};
use countersign_rules::{
    ids::CustomerId,
    refusal::{ErrorCode, Refusal},
};
use countersign_store::{
    Tx,
    secret::Secret,
    webhooks::{self, PublicKey, WebhookMessage},
};
use serde::Serialize;
use ts_rs::TS;
use url::Url;

use super::{Answer, session::Owner};
use crate::{App, Shared};

const MAX_URL_BYTES: usize = 1_000;
const REQUEST: &str = "Tell this URL of my actions: ";

#[derive(Serialize, TS)]
pub struct Webhook {
    /// The rest of its URL is often a secret, so it is not shown again.
    origin: String,
    /// The last ten, newest first.
    messages: Vec<WebhookMessage>,
}

fn checked_url(app: &App, text: &str) -> Result<Url, Refusal> {
    let url = text
        .trim()
        .parse::<Url>()
        .ok()
        .filter(|url| url.as_str().len() <= MAX_URL_BYTES && app.fetcher.check(url).is_ok());
    url.ok_or_else(|| ErrorCode::InvalidInput.because("Give a public https URL, on port 443 and with no password, such as https://hooks.example/countersign."))
}

async fn sealing_key(tx: &mut Tx) -> Result<PublicKey, Refusal> {
    webhooks::public_key(&mut **tx).await?.ok_or_else(|| {
        ErrorCode::NotConfigured
            .because("This server has no key to seal a webhook with yet. Ask its operator.")
    })
}

/// The line that the owner signs.
pub async fn to_sign(app: &App, tx: &mut Tx, url: &str) -> Result<String, Refusal> {
    let url = checked_url(app, url)?;
    sealing_key(tx).await.map(|_| format!("{REQUEST}{url}"))
}

/// The URL is not stored while the change waits. It comes back in the message, which is known by its hash to be ours.
pub fn url_in(message: &str) -> Result<String, Refusal> {
    let url = message.lines().find_map(|line| line.strip_prefix(REQUEST));
    url.map(str::to_owned).ok_or_else(|| Refusal::internal("a webhook's message names no URL"))
}

/// Gives its new secret.
pub async fn set(tx: &mut Tx, customer: CustomerId, url: &str) -> Result<Secret, Refusal> {
    let origin = url.parse::<Url>().map_err(Refusal::internal)?.origin().ascii_serialization();
    let key = sealing_key(tx).await?;
    Ok(webhooks::set(tx, customer, &key, url, &origin).await?)
}

async fn view(app: &App, customer: CustomerId) -> Answer<Option<Webhook>> {
    let pool = &app.services.pool;
    let Some(origin) = webhooks::origin(pool, customer).await? else { return Ok(Json(None)) };
    Ok(Json(Some(Webhook { origin, messages: webhooks::latest(pool, customer).await? })))
}

pub async fn show(State(app): Shared, Owner(owner): Owner) -> Answer<Option<Webhook>> {
    view(&app, owner.customer_id).await
}

pub async fn test(State(app): Shared, Owner(owner): Owner) -> Answer<Option<Webhook>> {
    let pool = &app.services.pool;
    if webhooks::origin(pool, owner.customer_id).await?.is_none() {
        return Err(ErrorCode::NotFound.because("This account has no webhook.").into());
    }
    if !webhooks::queue_test(pool, owner.customer_id).await? {
        return Err(ErrorCode::RateLimited
            .because("A test was sent a moment ago. Try again in 5 seconds.")
            .into());
    }
    view(&app, owner.customer_id).await
}
