//! The operator's keys, under which embedded wallets, spenders and the channels for notices are sealed.

use std::{str::FromStr, sync::Arc};

use alloy::{
    consensus::{SignableTransaction, TxEip1559},
    primitives::{B256, Signature, hex, keccak256},
    signers::{SignerSync, local::PrivateKeySigner},
};
use chacha20poly1305::{
    KeyInit, XChaCha20Poly1305,
    aead::{Aead, Payload},
};
use countersign_providers::nfts::seaport::Document;
use countersign_rules::{
    address::Address,
    ids::CustomerId,
    origin::Actor,
    refusal::{ErrorCode, Refusal},
};
use countersign_store::{
    Pool,
    accounts::sealed_keys::{self, SealedKey},
    notices,
    operating::audit::{self, Subject},
    secret::random_bytes,
};
use futures::future::BoxFuture;
use hmac::{Hmac, Mac};
use secrecy::zeroize::Zeroizing;
use sha2::Sha256;

use super::Signer;

const NONCE_BYTES: usize = 24;

/// The operator's keys. The first seals; any of them opens, which is what lets a key be rotated with no pause.
#[derive(Clone, Default)]
pub struct Keyring {
    operator_keys: Arc<[OperatorKey]>,
    /// The key that a worker makes for itself when the operator gives none. It never guards a wallet.
    own_channel_key: Option<Arc<notices::PrivateKey>>,
}

pub(super) struct OperatorKey {
    id: String,
    cipher: XChaCha20Poly1305,
    wallet_root: Key,
    spender_root: Key,
    channel_key: notices::PrivateKey,
}

#[derive(Clone, Copy)]
pub(super) enum Role {
    Embedded,
    Spender,
}

type Key = Zeroizing<[u8; 32]>;

fn parse_key(text: &str) -> Option<Key> {
    Some(Zeroizing::new(text.trim().parse::<B256>().ok()?.0))
}

fn derive(parent: &Key, purpose: &[u8]) -> Key {
    let mac = Hmac::<Sha256>::new_from_slice(&**parent).expect("HMAC takes a key of any length");
    Zeroizing::new(mac.chain_update(purpose).finalize().into_bytes().into())
}

impl OperatorKey {
    fn new(key: &Key) -> Option<Self> {
        Some(Self {
            id: hex::encode(&keccak256([b"countersign key id".as_slice(), &**key].concat())[..8]),
            cipher: XChaCha20Poly1305::new(&(**key).into()),
            wallet_root: derive(key, b"countersign wallets v1"),
            spender_root: derive(key, b"countersign spenders v1"),
            channel_key: notices::PrivateKey::new(&derive(key, b"countersign webhooks v1"))?,
        })
    }

    /// Changing how this is computed would lose every wallet that is newer than the last backup.
    pub(super) fn wallet(
        &self,
        role: Role,
        seed: &[u8],
        owner: Address,
        ordinal: u32,
    ) -> Result<PrivateKeySigner, Refusal> {
        let root = match role {
            Role::Embedded => &self.wallet_root,
            Role::Spender => &self.spender_root,
        };
        let secret = derive(root, &[seed, owner.0.as_slice(), &ordinal.to_be_bytes()].concat());
        PrivateKeySigner::from_slice(&*secret).map_err(Refusal::internal)
    }
}

impl FromStr for Keyring {
    type Err = &'static str;

    fn from_str(keys: &str) -> Result<Self, Self::Err> {
        let keys = keys.split(',').filter(|key| !key.trim().is_empty());
        let operator_keys = keys.map(|key| OperatorKey::new(&parse_key(key)?)).collect::<Option<_>>().ok_or(
            "give keys of 64 hexadecimal digits, separated by commas; `openssl rand -hex 32` makes one",
        )?;
        Ok(Self { operator_keys, own_channel_key: None })
    }
}

/// Part of what is authenticated, so that a sealed key is useless in another customer's row.
fn binding(customer: CustomerId, wallet: Address) -> String {
    format!("countersign wallet v1 {customer} {wallet}")
}

impl Keyring {
    /// `None` unless it is 64 hexadecimal digits.
    pub fn with_channel_key(self, key: &str) -> Option<Self> {
        Some(Self { own_channel_key: Some(Arc::new(notices::PrivateKey::new(&*parse_key(key)?)?)), ..self })
    }

    /// The first is the one to seal to.
    pub fn channel_keys(&self) -> Vec<&notices::PrivateKey> {
        self.operator_keys.iter().map(|key| &key.channel_key).chain(self.own_channel_key.as_deref()).collect()
    }

    pub(super) fn operator_keys(&self) -> &[OperatorKey] {
        &self.operator_keys
    }

    pub(super) fn current(&self) -> Result<&OperatorKey, Refusal> {
        self.operator_keys.first().ok_or_else(|| {
            ErrorCode::NotConfigured
                .because("This server has no key for embedded wallets and spenders. Ask its operator.")
        })
    }

    pub(super) fn seal(
        &self,
        customer_id: CustomerId,
        wallet: &PrivateKeySigner,
    ) -> Result<SealedKey, Refusal> {
        let (key, address, nonce) =
            (self.current()?, Address(wallet.address()), random_bytes::<NONCE_BYTES>());
        let (secret, binding) = (Zeroizing::new(wallet.to_bytes().0), binding(customer_id, address));
        let ciphertext = key
            .cipher
            .encrypt(&nonce.into(), Payload { msg: &*secret, aad: binding.as_bytes() })
            .map_err(Refusal::internal)?;
        Ok(SealedKey {
            address,
            customer_id,
            key_id: key.id.clone(),
            sealed: [&nonce[..], &ciphertext].concat(),
        })
    }

    pub(super) fn open(&self, stored: &SealedKey) -> Result<PrivateKeySigner, Refusal> {
        let open = || {
            let key = self.operator_keys.iter().find(|key| key.id == stored.key_id)?;
            let ((nonce, ciphertext), binding) = (
                stored.sealed.split_first_chunk::<NONCE_BYTES>()?,
                binding(stored.customer_id, stored.address),
            );
            let secret = key
                .cipher
                .decrypt(&(*nonce).into(), Payload { msg: ciphertext, aad: binding.as_bytes() })
                .ok()?;
            PrivateKeySigner::from_slice(&Zeroizing::new(secret)).ok()
        };
        open().ok_or_else(|| {
            Refusal::internal(format!(
                "the key of {} cannot be opened with this worker's keys",
                stored.address
            ))
        })
    }

    pub async fn opens_every_wallet(&self, pool: &Pool) -> Result<bool, Refusal> {
        Ok(sealed_keys::key_ids(pool)
            .await?
            .iter()
            .all(|id| self.operator_keys.iter().any(|key| key.id == *id)))
    }

    /// Seals every wallet under the first key, and gives how many that changed. It can be stopped and run again.
    pub async fn rotate(&self, pool: &Pool) -> Result<usize, Refusal> {
        let (current, mut count) = (&self.current()?.id, 0);
        while let batch @ [_, ..] = &sealed_keys::not_under(pool, current).await?[..] {
            for stored in batch {
                sealed_keys::reseal(pool, &self.seal(stored.customer_id, &self.open(stored)?)?).await?;
            }
            count += batch.len();
        }
        let detail = serde_json::json!({ "key_id": current, "wallets": count });
        audit::record(pool, Subject::Server, Actor::Operator, "wallet_keys_rotated", detail).await?;
        Ok(count)
    }
}

impl Signer for PrivateKeySigner {
    fn own_key(&self) -> Option<&Self> {
        Some(self)
    }

    fn sign<'a>(&'a self, transaction: &'a TxEip1559) -> BoxFuture<'a, Result<Signature, Refusal>> {
        Box::pin(async { self.sign_hash_sync(&transaction.signature_hash()).map_err(Refusal::internal) })
    }

    fn sign_orders<'a>(&'a self, document: &'a Document) -> BoxFuture<'a, Result<Signature, Refusal>> {
        Box::pin(async { self.sign_hash_sync(&document.digest).map_err(Refusal::internal) })
    }
}

#[cfg(test)]
mod tests {
    use uuid::Uuid;

    use super::*;

    #[test]
    fn a_wallet_is_always_the_same_and_needs_both_the_seed_and_the_operators_key() {
        let wallet = |key: &str, seed: u8, owner: Address, ordinal: u32| {
            let keyring: Keyring = key.repeat(32).parse().unwrap();
            keyring.current().unwrap().wallet(Role::Embedded, &[seed; 32], owner, ordinal).unwrap().to_bytes()
        };
        let known = wallet("11", 7, Address::DEAD, 0);
        assert_eq!(hex::encode(known), "041c3d7da7097b81cae9e4452ada37dc9f9e8e5ab19e178df294475904aabb3a");
        for other in [
            wallet("22", 7, Address::DEAD, 0),
            wallet("11", 8, Address::DEAD, 0),
            wallet("11", 7, Address::ZERO, 0),
            wallet("11", 7, Address::DEAD, 1),
        ] {
            assert_ne!(other, known);
        }
    }

    #[test]
    fn a_sealed_key_opens_only_with_its_operator_key_in_its_own_row() {
        let (old, new) = ("11".repeat(32), "22".repeat(32));
        let ring = |keys: &str| keys.parse::<Keyring>().unwrap();
        let wallet = PrivateKeySigner::random();
        let stored = ring(&old).seal(CustomerId(Uuid::from_u128(1)), &wallet).unwrap();
        assert!(!hex::encode(&stored.sealed).contains(&hex::encode(wallet.to_bytes())));
        assert_eq!(ring(&format!("{new}, 0x{old}")).open(&stored).unwrap().address(), wallet.address());

        assert!(ring(&new).open(&stored).is_err());
        assert!(
            ring(&old)
                .open(&SealedKey { customer_id: CustomerId(Uuid::from_u128(2)), ..stored.clone() })
                .is_err()
        );
        assert!(ring(&old).open(&SealedKey { sealed: stored.sealed[1..].to_vec(), ..stored }).is_err());
        assert!("1234".parse::<Keyring>().is_err());
    }
}
