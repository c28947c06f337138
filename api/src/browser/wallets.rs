//! The wallets that are linked to an account.

use countersign_rules::{address::Address, asset::ChainKey, custody::Custody};
use countersign_store::accounts::customers::Wallet;
use serde::Serialize;
use ts_rs::TS;

pub const MAX_WALLETS: usize = 10;

#[derive(Serialize, TS)]
pub struct LinkedWallet {
    address: Address,
    kind: WalletKind,
    /// Set for a contract wallet, which is linked on that chain only.
    chain: Option<ChainKey>,
    /// The server can sign with it, or has a grant from it, so it can trade unattended.
    has_server_signer: bool,
    has_grants: bool,
    /// The owner has this embedded wallet's key too.
    is_exported: bool,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum WalletKind {
    External,
    Embedded,
    PrivyEmbedded,
    /// The user's own, linked at Privy.
    PrivyExternal,
}

impl From<&Wallet> for LinkedWallet {
    fn from(wallet: &Wallet) -> Self {
        let kind = match wallet.custody {
            Custody::Privy => WalletKind::PrivyEmbedded,
            Custody::Embedded => WalletKind::Embedded,
            Custody::External if wallet.is_from_privy => WalletKind::PrivyExternal,
            Custody::External | Custody::Permitted => WalletKind::External,
        };
        Self {
            address: wallet.address,
            kind,
            chain: wallet.chain.clone(),
            has_server_signer: wallet.has_server_signer(),
            has_grants: wallet.has_grants,
            is_exported: wallet.is_exported,
        }
    }
}
