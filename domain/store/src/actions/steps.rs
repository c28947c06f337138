//! What the watcher asks about steps across actions, and how far it has searched for them.

use countersign_rules::{
    address::Hash,
    asset::ChainKey,
    custody::Sender,
    ids::{ActionId, StepId},
    lifecycle::TakenStep,
    wallet_search::Search,
};

use super::snapshots::steps_json;
use crate::{Db, Json, Result, bigint};

/// A step in a block that is not known to be final.
#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct InBlock {
    pub id: StepId,
    pub action_id: ActionId,
    #[sqlx(try_from = "i64")]
    pub block_number: u64,
    pub block_hash: Hash,
    /// A customer's wallet sent it, and might do so again.
    pub could_be_repeated: bool,
}

/// Those in a block no later than `up_to`, in the order that they were mined in.
pub async fn in_blocks(db: impl Db<'_>, chain: &ChainKey, up_to: Option<u64>) -> Result<Vec<InBlock>> {
    sqlx::query_as(
        "select id, action_id, block_number, block_hash,
             custody = 'external' and (is_last_step or was_shown_again) and state = 'confirmed' as could_be_repeated
         from steps where chain = $1 and block_hash is not null and not finalized and block_number <= $2 order by block_number, ordinal",
    )
    .bind(chain)
    .bind(up_to.map_or(Ok(i64::MAX), bigint)?)
    .fetch_all(db)
    .await
}

pub async fn any_watched(db: impl Db<'_>, chain: &ChainKey) -> Result<bool> {
    sqlx::query_scalar(
        "select exists (select from steps where chain = $1 and state in ('released', 'submitted', 'unresolved'))
             or exists (select from steps where chain = $1 and block_hash is not null and not finalized)",
    )
    .bind(chain)
    .fetch_one(db)
    .await
}

pub async fn exists(db: impl Db<'_>, id: StepId) -> Result<bool> {
    sqlx::query_scalar("select exists (select from steps where id = $1)").bind(id).fetch_one(db).await
}

/// The two cursors are only a saving of work, so they need no lock and no revision.
pub async fn note_searched(db: impl Db<'_>, id: StepId, search: Search) -> Result<()> {
    sqlx::query("update steps set search = $2 where id = $1")
        .bind(id)
        .bind(Json(search))
        .execute(db)
        .await
        .map(drop)
}

pub async fn note_logs_searched(db: impl Db<'_>, id: StepId, block: u64) -> Result<()> {
    let noting = sqlx::query("update steps set logs_searched_block = $2 where id = $1");
    noting.bind(id).bind(bigint(block)?).execute(db).await.map(drop)
}

pub async fn search(db: impl Db<'_>, id: StepId) -> Result<Search> {
    let reading = sqlx::query_scalar("select search from steps where id = $1");
    reading.bind(id).fetch_one(db).await.map(|Json(search)| search)
}

/// Of the same wallet as `step`, or is to: bytes that we signed belong to their own step, though a link gave the same
/// wallet the same payload.
pub async fn has_settled_a_step(db: impl Db<'_>, step: &TakenStep, hash: Hash) -> Result<bool> {
    sqlx::query_scalar(
        "select exists (select from steps where chain = $1 and tx_hash = $2 and wallet = $3 and state in ('confirmed', 'reverted'))
             or exists (select from steps where chain = $1 and repeat_hashes <> '{}' and $2 = any(repeat_hashes))
             or exists (select from attempts where hash = $2)",
    )
    .bind(&step.planned.chain)
    .bind(hash)
    .bind(step.wallet)
    .fetch_one(db)
    .await
}

/// Whether the wallet has been given the same payload for another step, which may be what it sent.
pub async fn has_open_twin(db: impl Db<'_>, step: &TakenStep) -> Result<bool> {
    sqlx::query_scalar(
        "select exists (select from steps where chain = $1 and sender = $2
                        and state in ('released', 'submitted', 'unresolved') and planned -> 'payload' = $3)",
    )
    .bind(&step.planned.chain)
    .bind(step.sender)
    .bind(Json(&step.planned.payload))
    .fetch_one(db)
    .await
}

/// Whether something that the owner has signed for on the account page is queued for the sender.
pub async fn owner_waits(db: impl Db<'_>, sender: &Sender) -> Result<bool> {
    sqlx::query_scalar(
        "select exists (select from actions
             where chain = $1 and sender = $2 and state = 'queued' and origin = 'owner' and countersignature is not null)",
    )
    .bind(&sender.chain)
    .bind(sender.address)
    .fetch_one(db)
    .await
}

/// The sender's transactions that are in flight, or in a block that is not final, by their nonces.
pub async fn unfinalized(db: impl Db<'_>, sender: &Sender) -> Result<Vec<TakenStep>> {
    let found: Json<Vec<TakenStep>> = sqlx::query_scalar(concat!(
        "select ",
        steps_json!(
            "s.id in (select id from steps where chain = $1 and sender = $2 and block_hash is not null and not finalized
                 union all select id from steps where chain = $1 and sender = $2 and state in ('released', 'submitted', 'unresolved'))",
            "s.nonce"
        )
    ))
    .bind(&sender.chain)
    .bind(sender.address)
    .fetch_one(db)
    .await?;
    Ok(found.0)
}
