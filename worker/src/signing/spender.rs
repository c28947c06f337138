//! Makes the spender of a customer's own wallet. Its key is computed as an embedded wallet's is, under a root of its
//! own, so a wallet gets the same spender again after a restore.

use countersign_rules::{
    address::Address,
    custody::Custody,
    ids::CustomerId,
    refusal::{ErrorCode, Refusal},
};
use countersign_store::{
    Tx,
    accounts::{customers, sealed_keys},
};

use super::{
    embedded::first_unassigned,
    keyring::{Keyring, Role},
};

impl Keyring {
    /// Unless there is one.
    pub async fn create_spender(
        &self,
        tx: &mut Tx,
        customer: CustomerId,
        wallet: Address,
    ) -> Result<Address, Refusal> {
        customers::lock(tx, customer).await?;
        let wallets = customers::wallets(&mut **tx, customer).await?;
        let own = wallets.iter().find(|own| own.address == wallet && own.custody == Custody::External);
        let own =
            own.ok_or_else(|| ErrorCode::NotFound.because("That wallet is not linked to this account."))?;
        if let Some(existing) = own.spender {
            return Ok(existing);
        }
        let key =
            self.seal(customer, &first_unassigned(tx, self.current()?, Role::Spender, wallet).await?)?;
        sealed_keys::insert_spender(tx, &key, wallet).await?;
        Ok(key.address)
    }
}
