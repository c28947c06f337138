//! Planning for a permitted wallet, whose spender sends in its place.

use countersign_market::grants::Permit;
use countersign_providers::Chain;
use countersign_rules::{
    lifecycle::Action,
    mandate::Mandate,
    refusal::{ErrorCode, Refusal},
};
use countersign_store::{Pool, accounts::grants, mandates};

/// `None` unless the action's steps are pulled under grants.
pub async fn permit(pool: &Pool, chain: &Chain, action: &Action) -> Result<Option<Permit>, Refusal> {
    if !action.draws_on_grants() {
        return Ok(None);
    }
    let stored = grants::of(pool, action.customer_id).await?.into_iter().map(|one| one.grant);
    let own = stored.filter(|grant| {
        (grant.wallet, grant.spender, &grant.chain) == (action.wallet, action.sender, &action.chain)
    });
    let mut permit = Permit::read(chain, action.wallet, action.sender, own.collect()).await?;
    if permit.needs_refill() {
        let all = mandates::unclosed(pool, action.customer_id).await?;
        let own =
            all.iter().filter(|mandate| (mandate.wallet, &mandate.chain) == (action.wallet, &action.chain));
        permit.promise(own.filter_map(Mandate::draw).map(|(token, amount)| (token.asset, amount)));
    }
    Ok(Some(permit))
}

/// What fails on the spender's way may well work from the wallet itself, as when a token bars the spender from holding
/// it. So it is planned again for a link, which fails too if the fault is not the spender's.
pub fn or_for_owner(action: &Action, refusal: Refusal) -> Refusal {
    use ErrorCode::*;
    if action.draws_on_grants()
        && matches!(refusal.error, SimulationFailed | UnexpectedEffects | InsufficientFunds)
    {
        let cause = refusal.message.trim_start_matches("Stopped before signing: ");
        return Forbidden.because(format!("The spender cannot do it under the grant: {cause}"));
    }
    refusal
}
