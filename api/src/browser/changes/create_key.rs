use std::time::Duration;

use countersign_rules::{
    origin::Actor,
    refusal::{ErrorCode, Refusal},
    requester::Requester,
    scope::{Scope, Scopes},
    text::quoted,
};
use countersign_store::{
    Tx,
    accounts::{connections, customers, sessions::Session},
    oauth::credentials::{self, Kind, NewKey},
    secret::Secret,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Change, Need};
use crate::App;

const MAX_CONNECTIONS: usize = 100;
const LONGEST_KEY_DAYS: u16 = 366;

#[derive(Deserialize, Serialize, TS)]
pub struct KeyRequest {
    name: String,
    scopes: Vec<Scope>,
    days: u16,
}

#[derive(Deserialize, Serialize, TS)]
pub struct CreateKey {
    key: KeyRequest,
}

impl Change for CreateKey {
    async fn need(&self, _: &App, _: &mut Tx, _: Session) -> Result<Need, Refusal> {
        let KeyRequest { name, scopes, days } = &self.key;
        let scopes: Vec<String> =
            Scopes::from(scopes.clone()).iter().map(|scope| scope.to_string()).collect();
        if Requester::api_key(name).name.is_empty() {
            return Err(ErrorCode::InvalidInput.because("Give the key a name that can be read.").at("name"));
        }
        if scopes.is_empty() || !(1..=LONGEST_KEY_DAYS).contains(days) {
            return Err(ErrorCode::InvalidInput.because(format!(
                "A key needs something that it may do, and a life of 1 to {LONGEST_KEY_DAYS} days."
            )));
        }
        let (name, scopes) = (quoted(name), scopes.join(", "));
        Ok(Need::signature(format!("Make the API key {name}, for {days} days, with these scopes: {scopes}")))
    }

    async fn apply(self, tx: &mut Tx, owner: Session) -> Result<Option<Secret>, Refusal> {
        let (KeyRequest { name, scopes, days }, customer) = (self.key, owner.customer_id);
        customers::lock(tx, customer).await?;
        if connections::list_live(&mut **tx, customer).await?.len() >= MAX_CONNECTIONS {
            return Err(ErrorCode::InvalidInput
                .because(format!("This account has {MAX_CONNECTIONS} clients and keys. Revoke one first.")));
        }
        let key = Secret::generate(Kind::ApiKey.prefix());
        let lifetime = Some(Duration::from_secs(u64::from(days) * 86_400));
        let new = NewKey { customer, name: &name, scopes: scopes.into(), lifetime };
        credentials::issue_key(tx, &key, new, Actor::Owner).await?;
        Ok(Some(key))
    }
}
