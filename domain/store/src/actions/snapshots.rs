//! Reads actions with all that the lifecycle needs, many in one statement.

use countersign_rules::{
    asset::{Asset, ChainKey},
    custody::Sender,
    ids::ActionId,
    lifecycle::{LastMined, Line, Snapshot},
};
use serde_json::Value;
use sqlx::{FromRow, Row, postgres::PgRow};

use super::last_steps::last_mined_json;
use crate::{
    Db, Error, Json, Result,
    accounts::{
        address_book::{Entry, alias_columns},
        profiles::{Profile, profile_json},
        sealed_keys::SealedKey,
    },
    operating::flags::{StoredFlags, flags_json},
};

/// Of the action `a` and its run `r`.
macro_rules! action_columns {
    () => {
        "a.id, a.run_id, r.request_id, a.customer_id, r.connection_id, r.tool, a.title, a.origin, a.custody, a.chain,
         a.wallet, a.sender, a.is_contract_wallet, a.left_because, a.state, a.state_since, a.revision, a.steps_done, a.is_halted, a.intent, a.quote_id,
         a.countersignature, a.failure, a.locator, a.link_expires_at, a.created_at, clock_timestamp() as now"
    };
}

macro_rules! steps_json {
    ($condition:expr, $order:literal) => {
        concat!(
            "(select coalesce(json_agg(s order by ", $order, "), '[]') from (
                select s.*, array(
                    select json_build_object('hash', hash, 'ordinal', t.ordinal, 'raw', '0x' || encode(raw, 'hex'),
                        'gas_limit', gas_limit, 'offer', offer, 'is_cancel', is_cancel, 'created_at', t.created_at)
                    from attempts t where step_id = s.id order by t.ordinal desc
                ) as attempts from steps s where ", $condition, ") s)"
        )
    };
}

/// Of the sender that the row `$of` names.
macro_rules! line_json {
    ($of:literal) => {
        concat!(
            "json_build_object('next_nonce', greatest(0,
                 (select least_nonce from senders where chain = ",
            $of,
            ".chain and address = ",
            $of,
            ".sender),
                 (select max(nonce) + 1 from steps where chain = ",
            $of,
            ".chain and sender = ",
            $of,
            ".sender and custody <> 'external')
             ), 'open', ",
            crate::actions::snapshots::steps_json!(
                concat!(
                    "s.chain = ",
                    $of,
                    ".chain and s.sender = ",
                    $of,
                    ".sender and s.state in ('released', 'submitted', 'unresolved')"
                ),
                "s.nonce"
            ),
            ")"
        )
    };
}

macro_rules! snapshot_columns {
    () => {
        concat!(
            action_columns!(), ", ",
            steps_json!("s.action_id = a.id and s.state not in ('pending', 'refused')", "s.ordinal, s.created_at"), " as steps,
             case when a.locator is null then '[]' else (
                 select coalesce(json_agg(c), '[]') from (
                     select id, quote_id, ordinal, state_since, takes_batch is true as takes_batch, refusal from steps where action_id = a.id and state in ('pending', 'refused')
                 ) c
             ) end as claims,
             (select json_build_object('worst_case', worst_case, 'counted', micros::text, 'crossed', crossed_micros::text,
                  'is_settled', settled_at is not null) from reservations where action_id = a.id) as reservation,
             (select to_json(x) from (select *, due_at is null as is_settled from crossings where action_id = a.id) x) as crossing,
             (select coalesce(json_agg(json_build_object('order', components, 'state', o.state, 'is_final', is_final)), '[]')
              from nft_orders o where action_id = a.id) as orders"
        )
    };
}
pub(crate) use {action_columns, line_json, steps_json};

/// An action that cannot be read is left out, so that it stops no other.
fn each_readable<T: for<'r> FromRow<'r, PgRow>>(rows: Vec<PgRow>) -> Vec<T> {
    let read = |row: &PgRow| {
        let log = |error: &Error| tracing::error!(%error, action = ?row.try_get::<ActionId, _>("id").ok(), "an action cannot be read");
        T::from_row(row).inspect_err(log).ok()
    };
    rows.iter().filter_map(read).collect()
}

pub async fn of(db: impl Db<'_>, ids: &[ActionId]) -> Result<Vec<Snapshot>> {
    let statement = concat!(
        "select ",
        snapshot_columns!(),
        " from actions a join runs r on r.id = a.run_id where a.id = any($1)"
    );
    sqlx::query(statement).bind(ids).fetch_all(db).await.map(each_readable)
}

pub async fn get(db: impl Db<'_>, id: ActionId) -> Result<Snapshot> {
    of(db, &[id]).await?.pop().ok_or(Error::RowNotFound)
}

/// A queued action, with the call that asked for it.
#[derive(sqlx::FromRow)]
pub struct Queued {
    #[sqlx(flatten)]
    pub snapshot: Snapshot,
    /// Until it has an intent.
    pub input: Option<Value>,
    /// Only with the first action of each sender.
    #[sqlx(json(nullable))]
    pub surroundings: Option<Surroundings>,
}

/// What planning needs to know of a sender, and of the customer whose it is.
#[derive(serde::Deserialize)]
pub struct Surroundings {
    pub profile: Profile,
    pub line: Line,
    pub last_mined: LastMined,
    pub sealed_key: Option<SealedKey>,
    pub flags: StoredFlags,
    /// If the first action is an order's firing, the token that the order is about.
    pub crowd: Option<Asset>,
}

/// The first `limit` of each sender, in the order that they are to be planned in. What the owner has asked or signed
/// for comes first, so that no client can crowd out a withdrawal.
pub async fn queued(db: impl Db<'_>, senders: &[&Sender], limit: usize) -> Result<Vec<Queued>> {
    sqlx::query(concat!(
        "select ", snapshot_columns!(), ", case when a.intent is null then r.input end as input,
             case when place = 1 then json_build_object(
                 'profile', ", profile_json!("a.customer_id"), ", 'line', ", line_json!("a"), ",
                 'last_mined', ", last_mined_json!("a.chain", "array[a.wallet]"), ", 'flags', ", flags_json!(), ",
                 'crowd', (select terms -> case terms ->> 'side' when 'buy' then 'receive' else 'pay' end -> 'asset' from mandates
                     where a.origin = 'mandate' and id = (select mandate_id from firings where action_id = a.id)),
                 'sealed_key', (select json_build_object('address', address, 'customer_id', customer_id, 'key_id', key_id,
                     'sealed', encode(sealed, 'hex'))
                     from sealed_keys where address = a.sender)
             ) end as surroundings
         from jsonb_to_recordset($1) wanted (chain text, address text), lateral (
             select *, row_number() over (order by origin <> 'owner', countersignature is null, id) as place from actions
             where chain = wanted.chain and sender = wanted.address and state = 'queued' order by place limit $2
         ) a join runs r on r.id = a.run_id"
    ))
    .bind(Json(senders))
    .bind(i32::try_from(limit).unwrap_or(i32::MAX))
    .fetch_all(db)
    .await
    .map(each_readable)
}

/// An action whose steps a watcher follows.
#[derive(Clone, sqlx::FromRow)]
pub struct Watched {
    #[sqlx(flatten)]
    pub snapshot: Snapshot,
    /// The address book's entries for those whom it pays.
    #[sqlx(json)]
    pub named: Vec<Entry>,
    /// The server can sign for its wallet, if not for this action.
    pub counts_towards_cost: bool,
}

macro_rules! select_watched {
    ($ids:literal) => {
        concat!(
            "select ", snapshot_columns!(), ",
                 (select coalesce(json_agg(b), '[]') from (
                     select ", alias_columns!(), " from address_book where customer_id = a.customer_id and address = any(array(
                         select jsonb_path_query(planned, '$.bounds.receive[*].to') #>> '{}' from steps where action_id = a.id
                     ))
                 ) b) as named,
                 a.custody <> 'external' or exists (select from wallets where address = a.wallet and privy_kind = 'embedded')
                     or exists (select from sealed_keys where customer_id = a.customer_id and spends_for = a.wallet) as counts_towards_cost
             from actions a join runs r on r.id = a.run_id where a.id = any(", $ids, ")"
        )
    };
}

/// Those with a step on the chain that may yet execute. `with_silent` includes the payloads that are unresolved.
pub async fn open_on(db: impl Db<'_>, chain: &ChainKey, with_silent: bool) -> Result<Vec<Watched>> {
    sqlx::query(select_watched!(
        "array(select action_id from steps where chain = $1 and state in ('released', 'submitted', 'unresolved') and ($2 or state <> 'unresolved'))"
    ))
    .bind(chain)
    .bind(with_silent)
    .fetch_all(db)
    .await
    .map(each_readable)
}

pub async fn watched(db: impl Db<'_>, id: ActionId) -> Result<Watched> {
    sqlx::query_as(select_watched!("$1")).bind([id]).fetch_one(db).await
}
