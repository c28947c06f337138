//! Sends a spender's gas float back to its wallet.

use countersign_providers::Chain;
use countersign_rules::{
    address::Address,
    bounds::Bounds,
    plan::{Call, Plan, Step},
    refusal::{ErrorCode, Refusal},
    spender::{BySpender, Deed},
};

use crate::{amounts, tokens::native};

/// All of it, but what the network fee may need.
pub async fn return_plan(chain: &Chain, wallet: Address, spender: Address) -> Result<Plan, Refusal> {
    let value =
        amounts::withdrawable_coins(chain, spender, wallet).await.map_err(|refusal| match refusal.error {
            ErrorCode::InsufficientFunds => {
                refusal.error.because("The gas float is too small to pay for its own return.")
            }
            _ => refusal,
        })?;
    let (label, call) = (
        format!("Return {}", native(chain).describe(value)),
        Call { to: wallet, value, data: Default::default() },
    );
    let by = BySpender { spender, deed: Deed::ReturnFloat(value) };
    Ok(Plan::of(vec![Step {
        by_spender: Some(by.into()),
        ..Step::call(label, chain.key(), call, Bounds::default())
    }]))
}
