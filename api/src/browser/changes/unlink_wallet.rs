use countersign_rules::{
    address::Address,
    custody::Custody,
    origin::Actor,
    refusal::{ErrorCode, Refusal},
};
use countersign_store::{
    Tx,
    accounts::{customers, sessions::Session, withdrawals},
    secret::Secret,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Change, Need};
use crate::App;

#[derive(Deserialize, Serialize, TS)]
pub struct UnlinkWallet {
    wallet: Address,
}

impl Change for UnlinkWallet {
    async fn need(&self, _: &App, tx: &mut Tx, owner: Session) -> Result<Need, Refusal> {
        // A grant must not stand in the way, or a thief who has the wallet could keep it linked for ever.
        let left = require_unlinkable(tx, owner, self.wallet).await?.spender.map(|_| {
            "Any grant that it has made stays on the chain until that wallet revokes it, and any gas float stays with its spender".to_owned()
        });
        Ok(Need::Signature([format!("Unlink the wallet {}", self.wallet)].into_iter().chain(left).collect()))
    }

    async fn apply(self, tx: &mut Tx, owner: Session) -> Result<Option<Secret>, Refusal> {
        let customer = owner.customer_id;
        withdrawals::cancel_to(tx, customer, self.wallet, Actor::Owner).await?;
        require_unlinkable(tx, owner, self.wallet).await?;
        customers::unlink(tx, customer, self.wallet, owner.wallet, Actor::Owner).await?;
        Ok(None)
    }
}

async fn require_unlinkable(
    tx: &mut Tx,
    owner: Session,
    address: Address,
) -> Result<customers::Wallet, Refusal> {
    customers::lock(tx, owner.customer_id).await?;
    let wallets = customers::wallets(&mut **tx, owner.customer_id).await?;
    // Or two wallets could unlink each other at once, and leave the funds with nobody.
    if wallets.iter().all(|own| own.address != owner.wallet) {
        return Err(ErrorCode::Unauthorized.because("The wallet that you signed in with has been unlinked."));
    }
    let obstacle = match wallets.into_iter().find(|own| own.address == address) {
        None => return Err(ErrorCode::NotFound.because("That wallet is not linked to this account.")),
        Some(wallet) if wallet.custody == Custody::Embedded => "The embedded wallet stays with its account.",
        Some(wallet) if wallet.is_from_privy => "That wallet is linked through Privy. Unlink it there.",
        Some(_) if address == owner.wallet => {
            "You are signed in with that wallet. Sign in with another to unlink it."
        }
        Some(wallet) => return Ok(wallet),
    };
    Err(ErrorCode::InvalidInput.because(obstacle))
}
