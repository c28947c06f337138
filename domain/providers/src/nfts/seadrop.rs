//! SeaDrop's public stage: its terms, its mint call and its logs.

use alloy::{
    primitives::{Log, U256},
    sol_types::SolCall,
};
use countersign_rules::{
    address::Address,
    amount::Amount,
    plan::Call,
    refusal::{ErrorCode, Refusal},
};
use serde::{Deserialize, Serialize};

use crate::{
    Chain,
    abi::{Erc721, SeaDrop},
    chain::contracts::NftVenue,
    node::multicall::{Answer, Read, decode, read},
    tokens::logs::event,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stage {
    pub price: Amount,
    /// Unix times, both within the stage.
    pub starts_at: u64,
    pub ends_at: u64,
    pub per_wallet: u16,
}

/// A stage as it stands for one wallet.
pub struct Minting {
    pub stage: Stage,
    pub left_for_wallet: Amount,
    pub left_in_all: Amount,
    /// Who gets the fee, which comes out of the price. `None` if the creator allows nobody.
    pub fee_recipient: Option<Address>,
    /// Who gets the rest.
    pub payout: Address,
}

/// A mint that SeaDrop logged.
pub struct Minted {
    pub contract: Address,
    pub minter: Address,
    pub unit_price: Amount,
}

pub(crate) fn stage_read(seadrop: Address, contract: Address) -> Read {
    read(seadrop, &SeaDrop::getPublicDropCall { nft: contract.0 })
}

pub(crate) fn stage_in(answer: &Answer) -> Option<Stage> {
    let drop = decode::<SeaDrop::getPublicDropCall>(answer).filter(|drop| !drop.endTime.is_zero())?;
    Some(Stage {
        price: Amount(U256::from(drop.mintPrice)),
        starts_at: drop.startTime.to(),
        ends_at: drop.endTime.to(),
        per_wallet: drop.perWallet,
    })
}

pub fn mint(
    seadrop: Address,
    contract: Address,
    fee_recipient: Address,
    quantity: u8,
    value: Amount,
) -> Call {
    let call = SeaDrop::mintPublicCall {
        nft: contract.0,
        feeRecipient: fee_recipient.0,
        minterIfNotPayer: Address::ZERO.0,
        quantity: U256::from(quantity),
    };
    Call { to: seadrop, value, data: call.abi_encode().into() }
}

pub fn minted(log: &Log, venue: &NftVenue) -> Option<Minted> {
    let mint =
        event::<SeaDrop::SeaDropMint>(log, 4).filter(|_| venue.seadrop == Some(Address(log.address)))?;
    Some(Minted {
        contract: Address(mint.nft),
        minter: Address(mint.minter),
        unit_price: Amount(mint.unitPrice),
    })
}

/// The collection whose public stage the log changes.
pub fn restaged(log: &Log, venue: &NftVenue) -> Option<Address> {
    let update = event::<SeaDrop::PublicDropUpdated>(log, 2)
        .filter(|_| venue.seadrop == Some(Address(log.address)))?;
    Some(Address(update.nft))
}

impl Chain {
    pub fn seadrop(&self) -> Result<Address, Refusal> {
        self.nft_venue()?.seadrop.ok_or_else(|| {
            ErrorCode::Unsupported.because(format!("This server cannot mint NFTs on {}.", self.info.name))
        })
    }

    /// `None` if the collection has no public stage.
    pub async fn minting(&self, contract: Address, wallet: Address) -> Result<Option<Minting>, Refusal> {
        let (seadrop, nft) = (self.seadrop()?, contract.0);
        let reads = vec![
            stage_read(seadrop, contract),
            read(seadrop, &SeaDrop::getAllowedFeeRecipientsCall { nft }),
            read(seadrop, &SeaDrop::getCreatorPayoutAddressCall { nft }),
            read(contract, &Erc721::getMintStatsCall { minter: wallet.0 }),
        ];
        let answers = self.read_untrusted(vec![reads]).await?.concat();
        let minting = || {
            let (stage, stats) = (stage_in(&answers[0])?, decode::<Erc721::getMintStatsCall>(&answers[3])?);
            let fee_recipient = match decode::<SeaDrop::getPublicDropCall>(&answers[0])?.restrictFeeRecipients
            {
                true => decode::<SeaDrop::getAllowedFeeRecipientsCall>(&answers[1])?.first().copied(),
                false => decode::<SeaDrop::getCreatorPayoutAddressCall>(&answers[2]),
            };
            Some(Minting {
                stage,
                left_for_wallet: Amount(U256::from(stage.per_wallet).saturating_sub(stats.minted)),
                left_in_all: Amount(stats.maxSupply.saturating_sub(stats.supply)),
                fee_recipient: fee_recipient.map(Address),
                payout: Address(decode::<SeaDrop::getCreatorPayoutAddressCall>(&answers[2])?),
            })
        };
        Ok(minting())
    }
}

#[cfg(test)]
mod tests {
    use alloy::{primitives::b256, sol_types::SolEvent};

    use super::*;

    /// The sandbox's SeaDrop is a stand-in, so only this ties the events to the real one's.
    #[test]
    fn the_events_have_seadrops_topics() {
        assert_eq!(
            [SeaDrop::SeaDropMint::SIGNATURE_HASH, SeaDrop::PublicDropUpdated::SIGNATURE_HASH],
            [
                b256!("0xe90cf9cc0a552cf52ea6ff74ece0f1c8ae8cc9ad630d3181f55ac43ca076b7d6"),
                b256!("0x3e30d8e1f739ea4795c481b21c23f905e938b80339305f3508e43c558e5dead3"),
            ]
        );
    }
}
