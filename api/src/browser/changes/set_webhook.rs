use base64::{Engine, engine::general_purpose::STANDARD};
use countersign_rules::{
    notice::Medium,
    refusal::{ErrorCode, Refusal},
};
use countersign_store::{
    Tx,
    accounts::sessions::Session,
    notices::{
        Destination,
        channels::{self, NewChannel, WEBHOOK_SECRET_PREFIX},
    },
    secret::{Secret, random_bytes},
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use url::Url;

use super::{Change, Confirmation, Need};
use crate::{App, browser::channels::sealing_key};

const MAX_URL_BYTES: usize = 1_000;
const REQUEST: &str = "Tell this URL of my actions: ";

#[derive(Deserialize, Serialize, TS)]
pub struct SetWebhook {
    url: String,
}

impl Change for SetWebhook {
    async fn need(&self, app: &App, tx: &mut Tx, _: Session) -> Result<Need, Refusal> {
        let url = checked_url(app, &self.url)?;
        sealing_key(tx).await?;
        Ok(Need::signature(format!("{REQUEST}{url}")))
    }

    async fn hide_secrets(&mut self, _: &mut Tx, _: Session) -> Result<(), Refusal> {
        self.url.clear();
        Ok(())
    }

    /// The URL comes back in the message, which is known by its hash to be ours.
    fn take_confirmation(&mut self, confirmation: &Confirmation) -> Result<(), Refusal> {
        let url = confirmation.signed.message.lines().find_map(|line| line.strip_prefix(REQUEST));
        self.url = url.ok_or_else(|| Refusal::internal("a webhook's message names no URL"))?.to_owned();
        Ok(())
    }

    async fn apply(self, tx: &mut Tx, owner: Session) -> Result<Option<Secret>, Refusal> {
        let origin = self.url.parse::<Url>().map_err(Refusal::internal)?.origin().ascii_serialization();
        let secret = format!("{WEBHOOK_SECRET_PREFIX}{}", STANDARD.encode(random_bytes::<32>()));
        let (customer, plain) =
            (owner.customer_id, Destination { address: self.url.into(), secret: secret.into() });
        let destination = plain.seal(customer, &sealing_key(tx).await?)?;
        // Only the origin is stored in the clear, since the rest of a URL is often a secret.
        channels::set(
            tx,
            NewChannel {
                customer,
                medium: Medium::Webhook,
                label: &origin,
                origin: &origin,
                destination,
                device: None,
            },
        )
        .await?;
        Ok(Some(plain.secret))
    }
}

fn checked_url(app: &App, text: &str) -> Result<Url, Refusal> {
    let url = text
        .trim()
        .parse::<Url>()
        .ok()
        // An origin that the operator vouches for passes the fetcher's check whatever else its URL has.
        .filter(|url| url.username().is_empty() && url.password().is_none())
        .filter(|url| {
            url.as_str().len() <= MAX_URL_BYTES && app.services.settings.fetcher.check(url).is_ok()
        });
    url.ok_or_else(|| ErrorCode::InvalidInput.because("Give a public https URL, on port 443 and with no password, such as https://hooks.example/countersign.").at("url"))
}
