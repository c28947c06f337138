use alloy_primitives::hex;
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use countersign_rules::{
    notice::Medium,
    refusal::{ErrorCode, Refusal},
    text::clean,
};
use countersign_store::{
    Tx,
    accounts::sessions::Session,
    notices::{
        Destination, Sealed,
        channels::{self, Device, NewChannel},
        keys,
    },
    secret::Secret,
};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use ts_rs::TS;
use url::Url;

use super::{Change, Need};
use crate::{App, browser::channels::sealing_key};

const MAX_DEVICES: usize = 10;
const MAX_ENDPOINT_BYTES: usize = 2_000;

/// A browser's push subscription, as its `toJSON` gives it.
#[derive(Deserialize, Serialize, TS)]
pub struct AddDevice {
    name: String,
    endpoint: String,
    p256dh: String,
    auth: String,
    /// The server's key that it was made with.
    push_key: String,
    /// What stands for the subscription while it waits for its signature. Whatever a request gives here is replaced.
    #[ts(skip)]
    hidden: Option<Hidden>,
}

#[derive(Deserialize, Serialize)]
struct Hidden {
    fingerprint: String,
    origin: String,
    destination: Sealed,
}

impl Change for AddDevice {
    async fn need(&self, app: &App, tx: &mut Tx, owner: Session) -> Result<Need, Refusal> {
        let endpoint = self.endpoint.parse::<Url>().ok();
        let endpoint = endpoint.filter(|url| {
            self.endpoint.len() <= MAX_ENDPOINT_BYTES && app.services.settings.fetcher.check(url).is_ok()
        });
        let length = |key: &str| URL_SAFE_NO_PAD.decode(key).map_or(0, |bytes| bytes.len());
        let is_whole = length(&self.p256dh) == 65 && length(&self.auth) == 16 && !self.label().is_empty();
        let Some(endpoint) = endpoint.filter(|_| is_whole) else {
            return Err(ErrorCode::InvalidInput
                .because("This browser's push subscription cannot be used. It needs a public https address and two keys."));
        };
        if length(&self.push_key) != 65 || keys::push_key(&mut **tx, &self.push_key).await?.is_none() {
            return Err(ErrorCode::InvalidInput
                .because("That subscription was made for another server. Reload the page and try again."));
        }
        require_room(tx, owner, &self.fingerprint()).await?;
        let (device, service) =
            (Medium::Push.describe(&self.label()), endpoint.host_str().unwrap_or_default());
        Ok(Need::signature(format!("Send my notices to {device}, through {service}")))
    }

    async fn hide_secrets(&mut self, tx: &mut Tx, owner: Session) -> Result<(), Refusal> {
        let origin = self.endpoint.parse::<Url>().map_err(Refusal::internal)?.origin().ascii_serialization();
        let (fingerprint, [endpoint, p256dh, auth]) =
            (self.fingerprint(), [&mut self.endpoint, &mut self.p256dh, &mut self.auth].map(std::mem::take));
        let destination = Destination { address: endpoint.into(), secret: format!("{p256dh}.{auth}").into() };
        let destination = destination.seal(owner.customer_id, &sealing_key(tx).await?)?;
        (self.name, self.hidden) = (self.label(), Some(Hidden { fingerprint, origin, destination }));
        Ok(())
    }

    async fn apply(self, tx: &mut Tx, owner: Session) -> Result<Option<Secret>, Refusal> {
        let Hidden { fingerprint, origin, destination } =
            self.hidden.ok_or_else(|| Refusal::internal("a device was signed for with no subscription"))?;
        require_room(tx, owner, &fingerprint).await?;
        let device = Some(Device { fingerprint: &fingerprint, push_key: &self.push_key });
        let customer = owner.customer_id;
        channels::set(
            tx,
            NewChannel {
                customer,
                medium: Medium::Push,
                label: &self.name,
                origin: &origin,
                destination,
                device,
            },
        )
        .await?;
        Ok(None)
    }
}

impl AddDevice {
    fn label(&self) -> String {
        clean(&self.name, 64)
    }

    fn fingerprint(&self) -> String {
        hex::encode(Sha256::digest(&self.endpoint))
    }
}

async fn require_room(tx: &mut Tx, owner: Session, fingerprint: &str) -> Result<(), Refusal> {
    let all = channels::list(&mut **tx, owner.customer_id).await?;
    let others = all.iter().filter(|other| other.medium == Medium::Push && other.fingerprint != fingerprint);
    if others.count() >= MAX_DEVICES {
        return Err(ErrorCode::InvalidInput
            .because(format!("An account has at most {MAX_DEVICES} devices. Remove one first.")));
    }
    Ok(())
}
