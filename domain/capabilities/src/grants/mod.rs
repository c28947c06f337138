//! Grants, from what a wallet is asked for to what the owner and their clients are shown.

mod offer;
mod review;
mod spenders;
mod view;

use alloy_primitives::Bytes;
use countersign_providers::Chain;
use countersign_rules::{
    address::Address,
    amount::Amount,
    custody::Custody,
    plan::Call,
    refusal::{ErrorCode, Refusal},
};
use countersign_store::accounts::customers::Wallet;
pub use offer::{GrantKind, GrantNeeded, GrantOffer, GrantRequest};
use serde::Serialize;
pub use spenders::{OwnGrant, SpenderView};
use ts_rs::TS;
pub use view::GrantView;

/// For a page to hand to the wallet.
#[derive(Serialize, TS)]
pub struct WalletCall {
    to: Address,
    /// Wei, in decimal.
    value: Amount,
    #[ts(type = "string")]
    data: Bytes,
}

impl From<Call> for WalletCall {
    fn from(Call { to, value, data }: Call) -> Self {
        Self { to, value, data }
    }
}

pub fn require_grantable(wallet: &Wallet, chain: &Chain) -> Result<(), Refusal> {
    chain.require_configured()?;
    let name = &chain.info.name;
    let obstacle = if wallet.custody != Custody::External {
        "A grant is for a wallet whose key only you have. This one needs none.".to_owned()
    } else if !chain.info.grants {
        format!("This server takes no grants on {name}.")
    } else if !wallet.counts_on(chain.key()) {
        format!("This contract wallet is not linked on {name}.")
    } else {
        return Ok(());
    };
    Err(ErrorCode::Unsupported.because(obstacle))
}
