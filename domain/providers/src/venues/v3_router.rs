//! Calls to SwapRouter and SwapRouter02.

use alloy::{
    primitives::{Address, Bytes, U256},
    sol_types::SolCall,
};

use countersign_rules::amount::Amount;

use super::{Exact, Hop, Swap, v3_path};
use crate::{
    abi::{SwapRouter as First, SwapRouter02 as Second},
    chain::contracts::V3Router,
};

pub fn calldata(swap: &Swap<'_>, router: V3Router) -> Option<Vec<u8>> {
    // As a recipient, this tells the router to keep the output for its next call.
    let itself = Address::with_last_byte(if router == V3Router::First { 0 } else { 2 });
    let mut calls = match swap.only_path() {
        Some(path) => {
            let recipient = if swap.receives_native { itself } else { swap.wallet.0 };
            vec![swap_call(swap, router, path, recipient)]
        }
        // The least output is of all the parts together, so it is checked when they are handed over.
        None => {
            let part = |(path, most_in)| {
                swap_call(&Swap { most_in, least_out: Amount::ZERO, ..*swap }, router, path, itself)
            };
            let (token, recipient) = (swap.hops().next_back()?.to.0, swap.wallet.0);
            let sweep =
                Second::sweepTokenCall { token, amountMinimum: swap.least_out.0, recipient }.abi_encode();
            swap.portions().map(part).chain((!swap.receives_native).then_some(sweep)).collect()
        }
    };
    if swap.receives_native {
        calls.push(
            Second::unwrapWETH9Call { amountMinimum: swap.least_out.0, recipient: swap.wallet.0 }
                .abi_encode(),
        );
    }
    if swap.pays_native {
        // Whatever the swap does not use would stay in the router, for anyone to take.
        calls.push(Second::refundETHCall {}.abi_encode());
    }
    let data = calls.into_iter().map(Bytes::from).collect();
    Some(match router {
        V3Router::First => First::multicallCall { data }.abi_encode(),
        // Its swap functions have no deadline of their own.
        V3Router::Second => Second::multicallCall { deadline: U256::from(swap.deadline), data }.abi_encode(),
    })
}

fn swap_call(swap: &Swap<'_>, router: V3Router, path: &[Hop], recipient: Address) -> Vec<u8> {
    let (path, deadline, most, least) =
        (v3_path(path, swap.exact), U256::from(swap.deadline), swap.most_in.0, swap.least_out.0);
    match (router, swap.exact) {
        (V3Router::First, Exact::Input) => {
            let params = First::ExactInputParams {
                path,
                recipient,
                deadline,
                amountIn: most,
                amountOutMinimum: least,
            };
            First::exactInputCall { params }.abi_encode()
        }
        (V3Router::First, Exact::Output) => {
            let params = First::ExactOutputParams {
                path,
                recipient,
                deadline,
                amountOut: least,
                amountInMaximum: most,
            };
            First::exactOutputCall { params }.abi_encode()
        }
        (V3Router::Second, Exact::Input) => {
            let params =
                Second::ExactInputParams { path, recipient, amountIn: most, amountOutMinimum: least };
            Second::exactInputCall { params }.abi_encode()
        }
        (V3Router::Second, Exact::Output) => {
            let params =
                Second::ExactOutputParams { path, recipient, amountOut: least, amountInMaximum: most };
            Second::exactOutputCall { params }.abi_encode()
        }
    }
}
