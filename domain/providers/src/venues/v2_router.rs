//! Calls to Uniswap V2's Router02.

use alloy::{primitives::U256, sol_types::SolCall};

use super::{Exact, Hop, Swap, v2_path};
use crate::abi::V2Router::*;

/// An exact input always takes the functions that measure what arrives, which serve any token.
#[allow(non_snake_case, reason = "the contract's own names")]
pub fn calldata(swap: &Swap<'_>, path: &[Hop]) -> Vec<u8> {
    let (path, to, deadline) = (v2_path(path), swap.wallet.0, U256::from(swap.deadline));
    let (amountIn, amountOutMin) = (swap.most_in.0, swap.least_out.0);
    let (amountInMax, amountOut) = (amountIn, amountOutMin);
    match (swap.exact, swap.pays_native, swap.receives_native) {
        (Exact::Input, true, _) => {
            swapExactETHForTokensSupportingFeeOnTransferTokensCall { amountOutMin, path, to, deadline }
                .abi_encode()
        }
        (Exact::Input, _, true) => swapExactTokensForETHSupportingFeeOnTransferTokensCall {
            amountIn,
            amountOutMin,
            path,
            to,
            deadline,
        }
        .abi_encode(),
        (Exact::Input, ..) => swapExactTokensForTokensSupportingFeeOnTransferTokensCall {
            amountIn,
            amountOutMin,
            path,
            to,
            deadline,
        }
        .abi_encode(),
        (Exact::Output, true, _) => swapETHForExactTokensCall { amountOut, path, to, deadline }.abi_encode(),
        (Exact::Output, _, true) => {
            swapTokensForExactETHCall { amountOut, amountInMax, path, to, deadline }.abi_encode()
        }
        (Exact::Output, ..) => {
            swapTokensForExactTokensCall { amountOut, amountInMax, path, to, deadline }.abi_encode()
        }
    }
}
