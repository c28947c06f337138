//! What the chain says of grants now.

use countersign_rules::{
    address::Address,
    amount::Amount,
    grant::{Grant, GrantState, Periodic, Standing},
    ids::ActionId,
    refusal::Refusal,
};

use super::{
    LIMITED_CALLS, MANAGER, NONCE, callCountsCall, calls::mark_of, context::only_delegation,
    currentNonceCall, delegationManagerCall, disabledDelegationsCall, getAvailableAmountCall, pausedCall,
};
use crate::{
    Chain,
    abi::Erc20,
    node::multicall::{Answer, Read, decode, read},
};

impl Chain {
    /// In the same order. `now` is a Unix time.
    pub async fn standings(&self, grants: &[&Grant], now: u64) -> Result<Vec<Standing>, Refusal> {
        // A wallet chooses its own code, and an allowance may be of any token.
        let answers = self.read_untrusted(grants.iter().map(|grant| questions(grant)).collect()).await?;
        let standing = |(grant, answers): (&&Grant, Vec<Answer>)| match &grant.periodic {
            Some(periodic) => of_periodic(periodic, &answers, now),
            None => of_allowance(&answers),
        };
        let unreadable = Standing { state: GrantState::Paused, left: Amount::ZERO };
        Ok(grants.iter().zip(answers).map(|one| standing(one).unwrap_or(unreadable)).collect())
    }

    /// Whether the spender can still use the mark of each of those actions.
    pub async fn are_marks_unused(&self, spender: Address, actions: &[ActionId]) -> Result<bool, Refusal> {
        let ask = |action: &ActionId| {
            read(LIMITED_CALLS, &callCountsCall { manager: spender.0, delegation: mark_of(*action) })
        };
        let answers = self.read_all(actions.iter().map(ask).collect()).await?;
        Ok(answers.iter().all(|answer| decode::<callCountsCall>(answer).is_some_and(|count| count.is_zero())))
    }
}

fn questions(grant: &Grant) -> Vec<Read> {
    let (owner, manager, id) = (grant.wallet.0, MANAGER.0, grant.id.0);
    let Some(periodic) = &grant.periodic else {
        let allowance = Erc20::allowanceCall { owner, spender: grant.spender.0 };
        return Vec::from_iter(grant.asset.contract().map(|token| read(token, &allowance)));
    };
    let delegation = only_delegation(&periodic.context);
    let Some((enforcer, terms)) = delegation.as_ref().and_then(|one| one.period_caveat()) else {
        return Vec::new();
    };
    vec![
        read(enforcer, &getAvailableAmountCall { delegation: id, manager, terms: terms.clone() }),
        read(MANAGER, &disabledDelegationsCall { delegation: id }),
        read(NONCE, &currentNonceCall { manager, delegator: owner }),
        read(MANAGER, &pausedCall {}),
        read(grant.wallet, &delegationManagerCall {}),
    ]
}

fn of_allowance(answers: &[Answer]) -> Option<Standing> {
    let left = Amount(decode::<Erc20::allowanceCall>(answers.first()?)?);
    Some(Standing { state: if left.is_zero() { GrantState::Revoked } else { GrantState::Live }, left })
}

/// The enforcer gives what is left of the period even after a revocation or the expiry.
fn of_periodic(periodic: &Periodic, answers: &[Answer], now: u64) -> Option<Standing> {
    if periodic.has_expired(now) {
        return Some(Standing::ended(GrantState::Expired));
    }
    let [available, disabled, nonce, paused, manager] = answers else { return None };
    let current = Amount(decode::<currentNonceCall>(nonce)?);
    if decode::<disabledDelegationsCall>(disabled)? || periodic.nonce.is_some_and(|own| own < current) {
        return Some(Standing::ended(GrantState::Revoked));
    }
    let state = if decode::<pausedCall>(paused)? {
        GrantState::Paused
    } else if decode::<delegationManagerCall>(manager) != Some(MANAGER.0) {
        GrantState::NotUpgraded
    } else {
        GrantState::Live
    };
    Some(Standing { state, left: Amount(decode::<getAvailableAmountCall>(available)?.amount) })
}
