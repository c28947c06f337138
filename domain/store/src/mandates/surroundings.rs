//! The account as it bears on its mandates. Those that share a connection and a wallet share one reading.

use std::collections::{HashMap, HashSet};

use chrono::{DateTime, Utc};
use countersign_rules::{
    address::Address,
    budget::Used,
    custody::Custody,
    grant::Cover,
    ids::ConnectionId,
    mandate::{Access, Mandate, Surroundings},
    preferences::{Limit, Preferences},
    usd::Usd,
};
use serde::Deserialize;

use crate::{
    Db, Json, Result,
    accounts::customers::{Wallet, wallet_columns},
    actions::reservations::in_window,
};

/// The connection that a mandate acts under, and its wallet.
pub type Place = (ConnectionId, Address);

#[derive(Clone, Debug)]
pub struct Situated {
    pub mandate: Mandate,
    pub around: Surroundings,
}

#[derive(Deserialize)]
struct Stored {
    place: Place,
    preferences: Preferences,
    client_dry_run_since: Option<DateTime<Utc>>,
    access: Access,
    connection_limit: Option<Limit>,
    /// In millionths of a dollar: by the account, and by the connection.
    used: (u64, u64),
    wallet: Option<Wallet>,
    grants: Vec<Cover>,
}

pub fn place_of(mandate: &Mandate) -> Place {
    (mandate.acting_connection_id, mandate.wallet)
}

pub async fn surroundings_of(
    db: impl Db<'_>,
    places: HashSet<Place>,
) -> Result<HashMap<Place, Surroundings>> {
    if places.is_empty() {
        return Ok(HashMap::new());
    }
    let (connections, wallets): (Vec<_>, Vec<_>) = places.into_iter().unzip();
    let found: Vec<Json<Stored>> = sqlx::query_scalar(concat!(
        "select json_build_object('place', json_build_array(n.id, place.wallet), 'preferences', c.preferences,
             'client_dry_run_since', c.client_dry_run_since, 'connection_limit', n.daily_limit_usd,
             'access', case
                 when n.revoked_at is not null then 'revoked'
                 when n.requester ->> 'kind' in ('oauth', 'api_key') and not exists (
                     select from credentials where connection_id = n.id and used_at is null and coalesce(expires_at > now(), true)
                 ) then 'expired'
                 else coalesce((select barrier from connection_barriers where id = n.id), 'working') end,
             'used', (select json_build_array(least(coalesce(sum(micros), 0), 9e18)::bigint,
                     least(coalesce(sum(micros) filter (where connection_id = n.id), 0), 9e18)::bigint)
                 from reservations where customer_id = c.id and ", in_window!(), "),
             'grants', array(select json_build_object('chain', chain, 'asset', asset, 'cap', periodic -> 'cap', 'state', state, 'left', amount_left)
                 from grants where customer_id = c.id and wallet = place.wallet and state <> 'offered'
                     and (idle_since is null or idle_since > now() - interval '1 day')),
             'wallet', (select to_json(w) from (
                 select ", wallet_columns!(), " from wallets where customer_id = c.id and address = place.wallet limit 1) w))
         from unnest($1::uuid[], $2::text[]) place (connection, wallet)
         join connections n on n.id = place.connection join customers c on c.id = n.customer_id"
    ))
    .bind(connections)
    .bind(wallets)
    .fetch_all(db)
    .await?;
    let read = |Json(stored): Json<Stored>| {
        let Stored {
            place,
            preferences,
            client_dry_run_since,
            access,
            connection_limit,
            used,
            wallet,
            grants,
        } = stored;
        let around = Surroundings {
            preferences,
            client_dry_run_since,
            access,
            connection_limit,
            used: Used { by_account: Usd(used.0.into()), by_connection: Usd(used.1.into()) },
            custody: (wallet.as_ref()).map(|wallet| {
                if wallet.has_server_signer() { wallet.custody_of_actions() } else { Custody::External }
            }),
            spender: wallet.as_ref().and_then(|wallet| wallet.spender),
            grants,
            is_default_wallet: wallet.is_some_and(|wallet| wallet.is_canonical),
        };
        (place, around)
    };
    Ok(found.into_iter().map(read).collect())
}

/// In the same order.
pub async fn situate(db: impl Db<'_>, mandates: Vec<Mandate>) -> Result<Vec<Situated>> {
    let all = surroundings_of(db, mandates.iter().map(place_of).collect()).await?;
    let situate =
        |mandate: Mandate| Some(Situated { around: all.get(&place_of(&mandate))?.clone(), mandate });
    Ok(mandates.into_iter().filter_map(situate).collect())
}
