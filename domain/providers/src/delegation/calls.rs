//! What a spender sends, and what an owner sends to end a grant.

use alloy::{
    primitives::{B256, Bytes, U256, keccak256},
    sol_types::{SolCall, SolValue},
};
use countersign_rules::{address::Address, amount::Amount, grant::Grant, ids::ActionId, plan::Call};

use super::{
    Execution, LIMITED_CALLS, MANAGER, context::only_delegation, disableDelegationCall, executeCall,
    redeemDelegationsCall,
};
use crate::{abi::Erc20, tokens::erc20};

/// ERC-7579's modes. In both, a call that fails undoes everything.
const ONE_CALL: B256 = B256::ZERO;
const SEVERAL_CALLS: [u8; 1] = [1];
const BEFORE_HOOK: &str = "beforeHook(bytes,bytes,bytes32,bytes,bytes32,address,address)";

fn plain(to: Address, data: Vec<u8>) -> Call {
    Call { to, value: Amount::ZERO, data: data.into() }
}

/// To a spender that is not upgraded, it succeeds and does nothing.
pub fn batch(spender: Address, calls: Vec<Call>) -> Call {
    let execution = |Call { to, value, data }| Execution { target: to.0, value: value.0, callData: data };
    let executions = Vec::from_iter(calls.into_iter().map(execution)).abi_encode().into();
    plain(spender, executeCall { mode: B256::right_padding_from(&SEVERAL_CALLS), executions }.abi_encode())
}

/// Moves that much from the grant's wallet to `to`.
pub fn pull(grant: &Grant, amount: Amount, to: Address) -> Call {
    let token = grant.asset.contract();
    let Some(periodic) = &grant.periodic else {
        let taking = Erc20::transferFromCall { from: grant.wallet.0, to: to.0, value: amount.0 };
        return plain(token.unwrap_or(Address::ZERO), taking.abi_encode());
    };
    let payment = Call { to, value: amount, data: Bytes::new() };
    let Call { to, value, data } = token.map_or(payment, |token| erc20::transfer(token, to, amount));
    // The enforcers take one call at a time.
    let redeeming = redeemDelegationsCall {
        contexts: vec![periodic.context.clone()],
        modes: vec![ONE_CALL],
        executions: vec![(to.0, value.0, data).abi_encode_packed().into()],
    };
    plain(MANAGER, redeeming.abi_encode())
}

pub(super) fn mark_of(action: ActionId) -> B256 {
    keccak256(action.0.as_bytes())
}

/// A call that each sender can make only once for that action. The enforcer counts for whoever calls it.
pub fn mark(action: ActionId) -> Call {
    let (limit, none, nobody) = (Bytes::from(U256::ONE.abi_encode()), Bytes::new(), Address::ZERO.0);
    let arguments = (limit, none.clone(), ONE_CALL, none, mark_of(action), nobody, nobody);
    plain(LIMITED_CALLS, [&keccak256(BEFORE_HOOK)[..4], &arguments.abi_encode_params()].concat())
}

/// Only the grant's wallet can send it.
pub fn revocation(grant: &Grant) -> Option<Call> {
    let Some(periodic) = &grant.periodic else {
        return Some(erc20::approve(grant.asset.contract()?, grant.spender, Amount::ZERO));
    };
    Some(plain(
        MANAGER,
        disableDelegationCall { delegation: only_delegation(&periodic.context)? }.abi_encode(),
    ))
}
