use countersign_rules::{ids::ConnectionId, preferences::Limit, refusal::Refusal, text::quoted, typed};
use countersign_store::{
    Tx,
    accounts::{connections, sessions::Session},
    secret::Secret,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Change, Need};
use crate::{App, browser::connections::lock_connection};

#[derive(Deserialize, Serialize, TS)]
pub struct ConnectionLimit {
    connection: ConnectionId,
    /// As it was typed. Null leaves only the account's limits.
    daily_limit_usd: Option<String>,
}

impl ConnectionLimit {
    fn limit(&self) -> Result<Option<Limit>, Refusal> {
        self.daily_limit_usd
            .as_deref()
            .map(|text| typed::read("daily_limit_usd", &typed::amount(text)))
            .transpose()
    }
}

impl Change for ConnectionLimit {
    async fn need(&self, _: &App, tx: &mut Tx, owner: Session) -> Result<Need, Refusal> {
        let (connection, customer) = (self.connection, owner.customer_id);
        let asked = self.limit()?;
        if lock_connection(tx, customer, connection)
            .await?
            .is_none_or(|current| asked.is_some_and(|asked| asked <= current))
        {
            return Ok(Need::Nothing);
        }
        let live = connections::list_live(&mut **tx, customer).await?;
        let name = live
            .iter()
            .find(|own| own.id == connection)
            .map(|own| quoted(&own.requester.name))
            .unwrap_or_default();
        Ok(Need::signature(match asked {
            Some(asked) => format!("{name} ({connection}) may spend ${asked} unattended in 24 hours"),
            None => format!("{name} ({connection}) has no daily limit of its own, only my account's limits"),
        }))
    }

    async fn apply(self, tx: &mut Tx, owner: Session) -> Result<Option<Secret>, Refusal> {
        let customer = owner.customer_id;
        lock_connection(tx, customer, self.connection).await?;
        connections::set_daily_limit(tx, customer, self.connection, self.limit()?).await?;
        Ok(None)
    }
}
