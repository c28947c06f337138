//! A webhook's URL and secret are sealed to a public key (HPKE, RFC 9180), so that the API can store what only a
//! worker can read.

use aws_lc_rs::agreement;
use countersign_rules::ids::CustomerId;
use rustls::crypto::{
    aws_lc_rs::hpke::DH_KEM_X25519_HKDF_SHA256_CHACHA20_POLY1305 as SUITE,
    hpke::{EncapsulatedSecret, Hpke, HpkePrivateKey, HpkePublicKey},
};

use crate::{Error, Result, secret::Secret};

const PURPOSE: &[u8] = b"countersign webhook v1";
const ENCAPSULATED_BYTES: usize = 32;

/// Where a customer's messages go, and what signs them.
pub struct Destination {
    pub url: Secret,
    pub secret: Secret,
}

#[derive(Clone, Debug, PartialEq, Eq, sqlx::Type)]
#[sqlx(transparent)]
pub struct PublicKey([u8; 32]);

pub struct PrivateKey {
    pub public: PublicKey,
    private: HpkePrivateKey,
}

impl PublicKey {
    /// The customer is authenticated with it, so that it is useless in another's row.
    pub(super) fn seal(&self, customer: CustomerId, destination: &Destination) -> Result<Vec<u8>> {
        let plain = format!("{} {}", destination.secret.expose(), destination.url.expose());
        let (EncapsulatedSecret(encapsulated), ciphertext) = SUITE
            .seal(PURPOSE, customer.0.as_bytes(), plain.as_bytes(), &HpkePublicKey(self.0.to_vec()))
            .map_err(|error| Error::Encode(error.into()))?;
        Ok([encapsulated, ciphertext].concat())
    }
}

impl PrivateKey {
    pub fn new(bytes: &[u8; 32]) -> Option<Self> {
        let public = agreement::PrivateKey::from_private_key(&agreement::X25519, bytes).ok()?;
        let public = PublicKey(public.compute_public_key().ok()?.as_ref().try_into().ok()?);
        Some(Self { public, private: bytes.to_vec().into() })
    }

    pub(super) fn open(&self, customer: CustomerId, sealed: &[u8]) -> Option<Destination> {
        let (encapsulated, ciphertext) = sealed.split_at_checked(ENCAPSULATED_BYTES)?;
        let encapsulated = EncapsulatedSecret(encapsulated.to_vec());
        let plain =
            SUITE.open(&encapsulated, PURPOSE, customer.0.as_bytes(), ciphertext, &self.private).ok()?;
        let (secret, url) = str::from_utf8(&plain).ok()?.split_once(' ')?;
        Some(Destination { url: url.to_owned().into(), secret: secret.to_owned().into() })
    }
}
