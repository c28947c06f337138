//! What few actions have, and so is written by statements of its own: clicks at a link, and bridge deposits.

use countersign_rules::lifecycle::Changes;

use crate::{Json, Result, Tx, bigint};

/// It fails if the id is that of another action's step.
pub async fn write_claims(tx: &mut Tx, Changes { before, after, .. }: &Changes) -> Result<()> {
    for claim in after.claims.iter().filter(|claim| before.claim(claim.id) != Some(claim)) {
        sqlx::query(
            "insert into steps (id, action_id, quote_id, ordinal, chain, wallet, sender, custody, state, state_since, refusal, takes_batch)
             select $1, id, $3, $4, chain, wallet, sender, custody, case when $6 is null then 'pending' else 'refused' end, $5, $6, $7
             from actions where id = $2
             on conflict (id) do update set state = excluded.state, state_since = $5, refusal = $6 where steps.action_id = $2
             returning id",
        )
        .bind(claim.id)
        .bind(after.action.id)
        .bind(claim.quote_id)
        .bind(claim.ordinal)
        .bind(claim.state_since)
        .bind(claim.refusal.as_ref().map(Json))
        .bind(claim.takes_batch)
        .fetch_one(&mut **tx)
        .await?;
    }
    Ok(())
}

pub async fn write_crossing(tx: &mut Tx, Changes { before, after, .. }: &Changes) -> Result<()> {
    let writing = match &after.crossing {
        crossing if *crossing == before.crossing => return Ok(()),
        None => sqlx::query("delete from crossings where action_id = $1").bind(after.action.id),
        Some(crossing) => sqlx::query(
            "insert into crossings as x (action_id, step_id, origin, destination, deposit, state, seen_block, seen_hash, tx_hash, effect, created_at)
             values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
             on conflict (action_id) do update set deposit = $5, state = $6, seen_block = $7, seen_hash = $8, tx_hash = $9,
                 effect = $10, created_at = $11, due_at = case when not $12 then x.due_at end",
        )
        .bind(after.action.id)
        .bind(crossing.step_id)
        .bind(&crossing.origin)
        .bind(&crossing.destination)
        .bind(&crossing.deposit)
        .bind(crossing.state)
        .bind(crossing.seen_block.map(bigint).transpose()?)
        .bind(crossing.seen_hash)
        .bind(crossing.tx_hash)
        .bind(crossing.effect.as_ref().map(Json))
        .bind(crossing.created_at)
        .bind(crossing.is_settled),
    };
    writing.execute(&mut **tx).await.map(drop)
}
