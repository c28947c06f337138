//! Released claims, as the watcher follows them to a block and to finality.

use countersign_rules::{
    action_state::ClaimState,
    address::{Address, Hash},
    amount::Amount,
    asset::ChainKey,
    effects::Effects,
    ids::{ActionId, ClaimId},
    plan::Step,
    wallet_search::Search,
};

use crate::{Db, Json, Result, Tx, actions::Locked, bigint};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Watched {
    pub id: ClaimId,
    pub action_id: ActionId,
    pub step: i32,
    pub wallet: Address,
    pub state: ClaimState,
    pub state_since: chrono::DateTime<chrono::Utc>,
    pub is_own: bool,
    nonce: Option<i64>,
    pub cancel_requested: bool,
    pub parked: Option<String>,
    logs_searched_block: Option<i64>,
    pub released_step: Json<Step>,
    pub is_last_step: bool,
    pub floor: Json<Search>,
    pub search: Json<Search>,
    pub reported_hash: Option<Hash>,
    pub tx_hash: Option<Hash>,
    block_number: Option<i64>,
    pub block_hash: Option<Hash>,
    pub ends_action: bool,
    pub was_orphaned: bool,
    /// The server can sign for its wallet, if not for this step, so limits depend on what it cost.
    pub counts_towards_cost: bool,
}

impl Watched {
    pub fn nonce(&self) -> Option<u64> {
        self.nonce.map(i64::unsigned_abs)
    }

    pub fn block_number(&self) -> Option<u64> {
        self.block_number.map(i64::unsigned_abs)
    }

    pub fn logs_searched_block(&self) -> u64 {
        self.logs_searched_block.map_or(0, i64::unsigned_abs).max(self.floor.block)
    }
}

/// A transaction in a block, and what it did.
#[derive(Clone, Debug)]
pub struct Mined {
    pub hash: Hash,
    pub block_number: u64,
    pub block_hash: Hash,
    /// `Confirmed`, `Reverted` or `Replaced`.
    pub state: ClaimState,
    pub nonce: Option<u64>,
    pub effects: Effects,
    pub fee: Amount,
}

macro_rules! select_watched {
    ($rest:literal) => {
        concat!(
            "select id, action_id, step, wallet, state, released_step, is_last_step, floor, search,
                    reported_hash, tx_hash, block_number, block_hash, ends_action, is_own, nonce, cancel_requested, parked,
                    logs_searched_block, state_since, was_orphaned,
                    is_own or exists (select from wallets where address = wallet and privy_kind = 'embedded') as counts_towards_cost
             from claims where chain = $1 ",
            $rest
        )
    };
}

/// Oldest first, but the abandoned last: a transaction that fits two claims belongs to the one still wanted.
pub async fn open_on(db: impl Db<'_>, chain: &ChainKey) -> Result<Vec<Watched>> {
    sqlx::query_as(select_watched!(
        "and state in ('released', 'submitted', 'unresolved') order by abandoned, created_at"
    ))
    .bind(chain)
    .fetch_all(db)
    .await
}

/// Steps in a block no later than `up_to`, and not yet final.
pub async fn awaiting_finality(
    db: impl Db<'_>,
    chain: &ChainKey,
    up_to: Option<u64>,
) -> Result<Vec<Watched>> {
    sqlx::query_as(select_watched!(
        "and block_hash is not null and not finalized and block_number <= $2 order by created_at"
    ))
    .bind(chain)
    .bind(up_to.map_or(Ok(i64::MAX), bigint)?)
    .fetch_all(db)
    .await
}

pub async fn any_watched(db: impl Db<'_>, chain: &ChainKey) -> Result<bool> {
    sqlx::query_scalar(
        "select exists (select from claims where chain = $1 and state in ('released', 'submitted', 'unresolved'))
             or exists (select from claims where chain = $1 and block_hash is not null and not finalized)",
    )
    .bind(chain)
    .fetch_one(db)
    .await
}

/// The cursor is only a saving of work, so it needs no lock.
pub async fn note_searched(db: impl Db<'_>, id: ClaimId, search: Search) -> Result<()> {
    sqlx::query("update claims set search = $2 where id = $1")
        .bind(id)
        .bind(Json(search))
        .execute(db)
        .await
        .map(drop)
}

pub async fn search(db: impl Db<'_>, id: ClaimId) -> Result<Search> {
    sqlx::query_scalar::<_, Json<Search>>("select search from claims where id = $1")
        .bind(id)
        .fetch_one(db)
        .await
        .map(|search| search.0)
}

/// Or is to: bytes that we signed belong to their own step, though a link gave the same wallet the same payload.
pub async fn has_settled_a_step(db: impl Db<'_>, chain: &ChainKey, hash: Hash) -> Result<bool> {
    sqlx::query_scalar(
        "select exists (select from claims where chain = $1 and tx_hash = $2 and state in ('confirmed', 'reverted'))
             or exists (select from claims where chain = $1 and repeat_hashes <> '{}' and $2 = any(repeat_hashes))
             or exists (select from attempts where hash = $2)",
    )
    .bind(chain)
    .bind(hash)
    .fetch_one(db)
    .await
}

/// The node has the transaction, and no block does.
pub async fn note_submitted(tx: &mut Tx, _: &Locked, id: ClaimId, hash: Hash, nonce: u64) -> Result<()> {
    sqlx::query(
        "update claims set state = 'submitted', state_since = now(), tx_hash = $2, nonce = $3 where id = $1",
    )
    .bind(id)
    .bind(hash)
    .bind(bigint(nonce)?)
    .execute(&mut **tx)
    .await
    .map(drop)
}

pub async fn note_mined(
    tx: &mut Tx,
    _: &Locked,
    id: ClaimId,
    mined: &Mined,
    ends_action: bool,
) -> Result<()> {
    sqlx::query(
        "update claims set state = $2, state_since = now(), holds_lane = false, tx_hash = $3, block_number = $4,
                block_hash = $5, effects = $6, fee = $7, ends_action = $8, nonce = coalesce($9, nonce), parked = null
         where id = $1",
    )
    .bind(id)
    .bind(mined.state)
    .bind(mined.hash)
    .bind(bigint(mined.block_number)?)
    .bind(mined.block_hash)
    .bind(Json(&mined.effects))
    .bind(Json(mined.fee))
    .bind(ends_action)
    .bind(mined.nonce.map(bigint).transpose()?)
    .execute(&mut **tx)
    .await
    .map(drop)
}

/// False if the claim is no longer in the block that it was read with.
pub async fn note_final(tx: &mut Tx, _: &Locked, claim: &Watched) -> Result<bool> {
    let changed =
        sqlx::query("update claims set finalized = true where id = $1 and block_hash = $2 and not finalized");
    Ok(changed.bind(claim.id).bind(claim.block_hash).execute(&mut **tx).await?.rows_affected() == 1)
}

/// The claim's block is gone. False if the claim is no longer in the block that it was read with.
pub async fn note_orphaned(tx: &mut Tx, _: &Locked, claim: &Watched) -> Result<bool> {
    let changed = sqlx::query(
        "update claims set state = 'submitted', state_since = now(), block_number = null, block_hash = null, effects = null,
                fee = null, ends_action = false, was_orphaned = true, search = floor, logs_searched_block = null, repeat_hashes = '{}'
         where id = $1 and block_hash = $2 and not finalized",
    );
    Ok(changed.bind(claim.id).bind(claim.block_hash).execute(&mut **tx).await?.rows_affected() == 1)
}

/// A step that is in a block.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct MinedStep {
    pub step: i32,
    pub succeeded: bool,
    pub released_step: Json<Step>,
    pub effects: Json<Effects>,
    pub fee: Json<Amount>,
}

/// In order.
pub async fn mined(db: impl Db<'_>, action: ActionId) -> Result<Vec<MinedStep>> {
    sqlx::query_as(
        "select step, state = 'confirmed' as succeeded, released_step, effects, fee from claims
         where action_id = $1 and block_hash is not null order by step",
    )
    .bind(action)
    .fetch_all(db)
    .await
}

pub async fn note_logs_searched(db: impl Db<'_>, id: ClaimId, block: u64) -> Result<()> {
    sqlx::query("update claims set logs_searched_block = $2 where id = $1")
        .bind(id)
        .bind(bigint(block)?)
        .execute(db)
        .await
        .map(drop)
}

/// Whether the wallet has been given the same payload for another step, which may be what it sent.
pub async fn has_open_twin(db: impl Db<'_>, claim: &Watched) -> Result<bool> {
    sqlx::query_scalar(
        "select exists (select from claims where chain = $1 and wallet = $2
                        and state in ('released', 'submitted', 'unresolved') and released_step -> 'payload' = $3)",
    )
    .bind(&claim.released_step.chain)
    .bind(claim.wallet)
    .bind(Json(&claim.released_step.payload))
    .fetch_one(db)
    .await
}

/// The wallet sent the payload once more; `total` is the step with that added. False if it was known.
pub async fn note_repeat(
    tx: &mut Tx,
    _: &Locked,
    claim: &Watched,
    hash: Hash,
    total: &MinedStep,
) -> Result<bool> {
    let changed = sqlx::query(
        "update claims set repeat_hashes = repeat_hashes || $3, effects = $4, fee = $5
         where id = $1 and block_hash = $2 and not $3 = any(repeat_hashes)",
    );
    let changed =
        changed.bind(claim.id).bind(claim.block_hash).bind(hash).bind(&total.effects).bind(total.fee);
    Ok(changed.execute(&mut **tx).await?.rows_affected() == 1)
}
