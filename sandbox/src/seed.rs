//! The data folder's random secret, from which its wallets and its identity derive.

use alloy::primitives::{Address, B256, keccak256};
use alloy::signers::local::PrivateKeySigner;
use anyhow::Result;

use crate::{files, folder::StateFolder};

/// A funded wallet. `Debug` does not show its key.
#[derive(Clone, Debug)]
pub struct SandboxAccount {
    pub signer: PrivateKeySigner,
    pub address: Address,
    /// An empty address of this wallet's own to send to. Nobody has its key.
    pub savings: Address,
}

impl SandboxAccount {
    pub fn private_key(&self) -> B256 {
        self.signer.to_bytes()
    }
}

#[derive(Clone, Copy)]
pub struct Seed(B256);

impl Seed {
    /// The seed lives with the chains, so that deleting them also ends their claim on the database.
    pub fn load_or_create(folder: &StateFolder) -> Result<Self> {
        files::secret(&folder.private_subfolder("chains")?.join("seed")).map(Self)
    }

    pub fn sandbox_id(self) -> B256 {
        self.derive("id")
    }

    pub fn accounts(self, count: usize) -> Result<Vec<SandboxAccount>> {
        self.accounts_of("", count)
    }

    pub fn permitted_accounts(self, count: usize) -> Result<Vec<SandboxAccount>> {
        self.accounts_of("permitted ", count)
    }

    fn accounts_of(self, kind: &str, count: usize) -> Result<Vec<SandboxAccount>> {
        (0..count)
            .map(|index| {
                let signer = PrivateKeySigner::from_bytes(&self.derive(&format!("{kind}wallet {index}")))?;
                let savings = Address::from_word(self.derive(&format!("{kind}savings {index}")));
                Ok(SandboxAccount { address: signer.address(), signer, savings })
            })
            .collect()
    }

    fn derive(self, purpose: &str) -> B256 {
        keccak256([self.0.as_slice(), purpose.as_bytes()].concat())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn asking_for_more_wallets_keeps_the_first_and_repeats_no_address() {
        let seed = Seed(B256::repeat_byte(7));
        let more = seed.accounts(3).unwrap();
        assert_eq!(seed.accounts(1).unwrap()[0].address, more[0].address);
        let addresses: HashSet<_> = more.iter().flat_map(|wallet| [wallet.address, wallet.savings]).collect();
        assert_eq!(addresses.len(), 6);
    }

    #[test]
    fn debug_output_hides_the_key() {
        let account = Seed(B256::repeat_byte(7)).accounts(1).unwrap().remove(0);
        assert!(!format!("{account:?}").to_lowercase().contains(&format!("{:x}", account.private_key())));
    }
}
