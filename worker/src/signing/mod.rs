//! Everything that touches a private key. No other crate can sign.

mod by_operator;
mod embedded;
mod export;
mod keyring;
mod privy;
mod spender;
mod transaction;

use std::sync::Arc;

use alloy::{consensus::TxEip1559, primitives::Signature, signers::local::PrivateKeySigner};
pub use by_operator::send_once;
use countersign_providers::{Chain, nfts::seaport::Document};
use countersign_rules::{
    address::Address,
    custody::Custody,
    ids::CustomerId,
    lifecycle::{Signatures, ToSign},
    refusal::{ErrorCode, Refusal},
};
use countersign_store::accounts::{customers::Wallet, sealed_keys::SealedKey};
pub use export::export_forever;
use futures::future::{BoxFuture, try_join_all};
pub use keyring::Keyring;
pub use privy::AuthorizationKey;

use crate::Settings;

/// Signs for one wallet, here or at a remote service. It must not send: we store the bytes first, and send them
/// ourselves. What it answers is checked.
pub trait Signer: Send + Sync {
    fn sign<'a>(&'a self, transaction: &'a TxEip1559) -> BoxFuture<'a, Result<Signature, Refusal>>;

    fn sign_orders<'a>(&'a self, document: &'a Document) -> BoxFuture<'a, Result<Signature, Refusal>>;

    /// `None` for a remote signer.
    fn own_key(&self) -> Option<&PrivateKeySigner>;
}

/// `key` is the one that is stored for `sender`. `Forbidden`, from here or from the signer, means that only the wallet's
/// owner can sign now.
pub fn signer_of(
    settings: &Settings,
    customer: CustomerId,
    sender: Address,
    wallets: &[Wallet],
    key: Option<&SealedKey>,
) -> Result<Arc<dyn Signer>, Refusal> {
    if let Some(key) = key.filter(|key| (key.customer_id, key.address) == (customer, sender)) {
        return Ok(Arc::new(settings.keyring.open(key)?));
    }
    match (wallets.iter().find(|wallet| wallet.address == sender), settings.privy.clone()) {
        (Some(Wallet { custody: Custody::Embedded, .. }), _) => {
            Err(Refusal::internal("an embedded wallet has no key"))
        }
        (Some(Wallet { privy_wallet_id: Some(id), .. }), Some((privy, key))) => {
            Ok(Arc::new(privy::PrivySigner { privy, key, wallet_id: id.clone() }))
        }
        _ => Err(ErrorCode::Forbidden.because("This server can no longer sign with that wallet.")),
    }
}

/// Orders are those of `owner`.
pub async fn sign(
    signer: &dyn Signer,
    chain: &Chain,
    owner: Address,
    wanted: &ToSign,
) -> Result<Signatures, Refusal> {
    let transactions = wanted.transactions.iter().map(|unsigned| transaction::sign(signer, chain, unsigned));
    let mut signatures = Signatures { transactions: try_join_all(transactions).await?, orders: Vec::new() };
    if !wanted.orders.is_empty() {
        let document = chain.order_document(&wanted.orders)?;
        signatures.orders = document
            .order_signatures(owner, &signer.sign_orders(&document).await?)
            .ok_or_else(wrong_signature)?;
    }
    Ok(signatures)
}

fn wrong_signature() -> Refusal {
    Refusal::internal("the signer signed something else, or with another key")
}
