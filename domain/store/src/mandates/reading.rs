//! Reads mandates with their open firings, many in one statement.

use chrono::{DateTime, Utc};
use countersign_rules::{
    action_state::ActionState,
    address::Address,
    amount::Amount,
    asset::ChainKey,
    ids::{ActionId, ConnectionId, CustomerId, MandateId},
    mandate::Mandate,
    nft::TokenId,
};
use serde::Deserialize;
use sqlx::{Row, postgres::PgRow};

use crate::{
    Db, Json, Result,
    nfts::{CollectionId, Slice},
};

/// Of the row `m`.
macro_rules! select_mandate {
    ($rest:literal) => {
        concat!(
            "select m.id, to_jsonb(m) || jsonb_build_object('open', array(
                 select jsonb_build_object('ordinal', ordinal, 'edition', edition, 'leg', leg, 'amount', amount::text, 'cost', cost::text,
                     'least', at_least::text, 'order_hash', order_hash, 'token_id', token_id::text, 'action', (
                         select jsonb_build_object('id', id, 'state', state, 'state_since', state_since, 'created_at', a.created_at,
                             'failure', failure, 'has_paid', outcome is not null, 'has_begun', steps_done > 0, 'locator', locator,
                             'known_cost', case when leg = 'listing' then intent -> 'cost' end)
                         from actions a where a.id = f.action_id))
                 from firings f where mandate_id = m.id and has_filled is null order by ordinal
             )) || coalesce((
                 select jsonb_build_object('revealed_at', nullif(revealed_at, '-infinity'), 'terms', m.terms || jsonb_build_object('collection',
                     jsonb_build_object('slug', slug, 'name', name, 'contract_address', contract, 'standard', standard, 'verified', verified)))
                 from nft_collections c where c.id = m.collection_id
             ), '{}') as mandate from mandates m ",
            $rest
        )
    };
}

/// A mandate that cannot be read is left out, so that it stops no other.
fn each_readable(rows: Vec<PgRow>) -> Vec<Mandate> {
    let read = |row: &PgRow| {
        let log = |error: &crate::Error| tracing::error!(%error, id = ?row.try_get::<MandateId, _>("id").ok(), "a mandate cannot be read");
        row.try_get::<Json<Mandate>, _>("mandate").inspect_err(log).ok().map(|Json(mandate)| mandate)
    };
    rows.iter().filter_map(read).collect()
}

pub async fn by_ids(db: impl Db<'_>, ids: &[MandateId]) -> Result<Vec<Mandate>> {
    sqlx::query(select_mandate!("where m.id = any($1)")).bind(ids).fetch_all(db).await.map(each_readable)
}

pub async fn find(db: impl Db<'_>, customer: CustomerId, id: MandateId) -> Result<Option<Mandate>> {
    Ok(by_ids(db, &[id]).await?.pop().filter(|mandate| mandate.customer_id == customer))
}

pub async fn that_fired(db: impl Db<'_>, action: ActionId) -> Result<Option<Mandate>> {
    let reading =
        sqlx::query(select_mandate!("where m.id = (select mandate_id from firings where action_id = $1)"));
    Ok(each_readable(reading.bind(action).fetch_all(db).await?).pop())
}

/// Every live one is among them.
pub async fn unclosed(db: impl Db<'_>, customer: CustomerId) -> Result<Vec<Mandate>> {
    let reading = sqlx::query(select_mandate!("where customer_id = $1 and not is_closed order by m.id desc"));
    reading.bind(customer).fetch_all(db).await.map(each_readable)
}

/// Which of an account's mandates a list has.
#[derive(Clone, Copy)]
pub enum Among<'a> {
    /// With schedules and alerts.
    Orders,
    Snipes(Option<&'a ChainKey>, Option<CollectionId>),
}

/// The live ones first, and then the newest.
pub async fn list(
    db: impl Db<'_>,
    customer: CustomerId,
    among: Among<'_>,
    slice: Slice,
) -> Result<Vec<Mandate>> {
    let (kinds, chain, collection): (&[&str], _, _) = match among {
        Among::Orders => (&["order", "transfer", "alert"], None, None),
        Among::Snipes(chain, collection) => (&["snipe"], chain, collection),
    };
    sqlx::query(select_mandate!(
        "where customer_id = $1 and terms ->> 'kind' = any($2) and chain = coalesce($3, chain) and ($4::bigint is null or collection_id = $4)
         order by is_end_told or cancelled_at is not null or expires_at <= now(), m.id desc offset $5 limit $6"
    ))
    .bind(customer)
    .bind(kinds)
    .bind(chain)
    .bind(collection)
    .bind(i64::from(slice.offset))
    .bind(i64::from(slice.limit) + 1)
    .fetch_all(db)
    .await
    .map(each_readable)
}

/// Changes whenever a mandate or one of its open firings does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::FromRow)]
pub struct Version {
    pub id: MandateId,
    revision: i32,
    of_firings: Option<i64>,
}

/// Of those on the chain that are not closed.
pub async fn versions(db: impl Db<'_>, chain: &ChainKey) -> Result<Vec<Version>> {
    sqlx::query_as(
        "select m.id, m.revision, f.of_firings from mandates m left join (
             select mandate_id, sum((select revision from actions where id = action_id)) as of_firings
             from firings where has_filled is null group by mandate_id
         ) f on f.mandate_id = m.id where chain = $1 and not is_closed",
    )
    .bind(chain)
    .fetch_all(db)
    .await
}

/// The one for a link to X, if a reply has made it yet.
pub async fn for_replies(db: impl Db<'_>, connection: ConnectionId) -> Result<Option<MandateId>> {
    sqlx::query_scalar("select id from mandates where connection_id = $1 and terms ->> 'kind' = 'replies'")
        .bind(connection)
        .fetch_optional(db)
        .await
}

/// The schedules that pay an address.
pub(crate) async fn paying(db: impl Db<'_>, customer: CustomerId, to: Address) -> Result<Vec<MandateId>> {
    sqlx::query_scalar(
        "select id from mandates where customer_id = $1 and not is_closed and terms ->> 'to' = $2",
    )
    .bind(customer)
    .bind(to)
    .fetch_all(db)
    .await
}

/// What is shown of a mandate besides itself.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Background {
    /// The name of the client that made it.
    pub made_by: String,
    /// The last five.
    pub firings: Vec<PastFiring>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct PastFiring {
    pub action_id: ActionId,
    pub state: ActionState,
    pub message: Option<String>,
    pub created_at: DateTime<Utc>,
    pub cost: Amount,
    pub token_id: Option<TokenId>,
}

/// One for each.
pub async fn backgrounds(db: impl Db<'_>, ids: &[MandateId]) -> Result<Vec<Background>> {
    let found: Vec<Json<Background>> = sqlx::query_scalar(
        "select json_build_object(
             'made_by', (select requester ->> 'name' from connections where id = (select connection_id from mandates where id = wanted.id)),
             'firings', array(
                 select json_build_object('action_id', action_id, 'state', state, 'message', failure ->> 'message', 'created_at', created_at,
                     'cost', least(cost, case when leg = 'listing' then (intent ->> 'cost')::numeric end)::text, 'token_id', token_id::text)
                 from firings join actions a on a.id = action_id where mandate_id = wanted.id order by ordinal desc limit 5))
         from unnest($1::uuid[]) wanted (id)",
    )
    .bind(ids)
    .fetch_all(db)
    .await?;
    Ok(found.into_iter().map(|Json(background)| background).collect())
}
