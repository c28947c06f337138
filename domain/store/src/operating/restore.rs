//! A database that was restored from a backup does not know what was signed since.

use countersign_rules::{
    address::Address,
    asset::ChainKey,
    ids::{ActionId, CustomerId},
    lifecycle::Event,
    origin::Actor,
    preferences::Preferences,
};
use serde_json::json;

use crate::{
    Db, Pool, Result,
    accounts::customers,
    actions, bigint,
    operating::audit::{self, Subject},
};

#[derive(sqlx::FromRow)]
pub struct KnownNonce {
    pub customer_id: CustomerId,
    pub wallet: Address,
    #[sqlx(try_from = "i64")]
    pub next_nonce: u64,
}

/// Cancels every snipe, order and schedule, which no longer knows what it has traded, and fails the unsigned actions. A step that is signed or with a wallet is still followed, and none comes after it.
/// Gives how many there were of each.
pub async fn halt_actions(pool: &Pool) -> Result<(usize, usize)> {
    // A reorg could take one that has ended in a block back to the queue, where it would repeat a later step.
    let unfinished: Vec<ActionId> = sqlx::query_scalar(
        "select id from actions where not is_halted and state in ('queued', 'awaiting_wallet', 'released', 'submitted',
             'unresolved', 'bridging', 'included', 'failed_in_block', 'cancelled_in_block')",
    )
    .fetch_all(pool)
    .await?;
    let (mut failed, mut followed) = (0, 0);
    for some in unfinished.chunks(500) {
        let mut tx = pool.begin().await?;
        for changes in actions::change_all(&mut tx, some, Event::Restored).await? {
            failed += changes.moves.len();
            followed += usize::from(!changes.after.action.state.status().is_over());
        }
        tx.commit().await?;
    }
    // Afterwards, or a firing that was queued in the backup would be told as cancelled, though it may have gone through.
    let because = "The server was restored from a backup, and no longer knows what it has traded.";
    for some in crate::mandates::to_cancel_on_restore(pool).await?.chunks(500) {
        let mut tx = pool.begin().await?;
        crate::mandates::cancel(&mut tx, some, Some(because), Actor::Operator).await?;
        tx.commit().await?;
    }
    Ok((failed, followed))
}

/// Whoever was signed out or dismissed after the backup must not come back with it, nor a key export that was cancelled.
pub async fn forget_sign_ins_and_roles(pool: &Pool) -> Result<()> {
    let mut tx = pool.begin().await?;
    sqlx::query(
        "with closed as (delete from sessions), dropped as (delete from key_exports) delete from operators",
    )
    .execute(&mut *tx)
    .await?;
    audit::record(&mut *tx, Subject::Server, Actor::Operator, "sign_ins_and_roles_ended", json!({})).await?;
    tx.commit().await
}

/// Of every embedded wallet and spender, whether or not it has signed on that chain. A spender's upgrade uses two.
pub async fn known_nonces(db: impl Db<'_>, chain: &ChainKey) -> Result<Vec<KnownNonce>> {
    sqlx::query_as(
        "select w.customer_id, w.address as wallet, greatest(0, s.least_nonce, sent.next) as next_nonce
         from (select customer_id, address from wallets where privy_kind = 'embedded'
               union select customer_id, address from sealed_keys) w
         left join senders s on (s.chain, s.address) = ($1, w.address)
         left join (
             select sender, max(nonce + case when planned #> '{by_spender,deed,upgrade}' is null then 1 else 2 end) as next
             from steps where chain = $1 group by sender
         ) sent on sent.sender = w.address order by w.address",
    )
    .bind(chain)
    .fetch_all(db)
    .await
}

/// The wallet has sent what we have no record of, so its budget and its request ids are unknown. Only its owner
/// can turn unattended trading on again.
pub async fn suspend(pool: &Pool, chain: &ChainKey, known: &KnownNonce, nonce_on_chain: u64) -> Result<()> {
    let mut tx = pool.begin().await?;
    let before = customers::lock(&mut tx, known.customer_id).await?;
    customers::set_preferences(
        &mut tx,
        known.customer_id,
        before,
        Preferences { delegated: false, ..before },
        Actor::Operator,
    )
    .await?;
    sqlx::query(
        "insert into senders (chain, address, least_nonce) values ($1, $2, $3)
         on conflict (chain, address) do update set least_nonce = greatest(senders.least_nonce, $3)",
    )
    .bind(chain)
    .bind(known.wallet)
    .bind(bigint(nonce_on_chain)?)
    .execute(&mut *tx)
    .await?;
    let detail = json!({ "chain": chain, "wallet": known.wallet, "known_nonce": known.next_nonce, "chain_nonce": nonce_on_chain });
    audit::record(
        &mut *tx,
        Subject::Customer(known.customer_id),
        Actor::Operator,
        "delegation_suspended",
        detail,
    )
    .await?;
    tx.commit().await
}

/// Those on which an embedded wallet has had an action.
pub async fn chains_in_use(db: impl Db<'_>) -> Result<Vec<ChainKey>> {
    sqlx::query_scalar(
        "select chain from senders union select chain from actions where custody <> 'external'",
    )
    .fetch_all(db)
    .await
}

pub async fn has_happened(db: impl Db<'_>) -> Result<bool> {
    sqlx::query_scalar("select exists (select from restores)").fetch_one(db).await
}

/// Any of them may have made one after the backup.
pub async fn customers_without_embedded_wallet(db: impl Db<'_>) -> Result<Vec<CustomerId>> {
    sqlx::query_scalar("select id from customers where not exists (select from sealed_keys where customer_id = id and spends_for is null) order by id")
        .fetch_all(db)
        .await
}
