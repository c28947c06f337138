//! Tells two forms of one holding from a thief and its victim: a token and its collection (ERC-404, DN404), or a token
//! and the second one in which it keeps count of its holders' dividends.

use alloy::sol_types::SolCall;
use countersign_rules::{address::Address, amount::Amount, asset::Asset, plan::Call, refusal::Refusal};

use crate::{
    Chain,
    abi::{DualNature, Erc20},
    node::{
        multicall::{decode, read},
        rehearsal::{Rehearsal, STRANGER},
    },
    tokens::{erc20, probe::Probe},
};

/// Each passes on half, since some tokens give no items to their largest holders.
const HOLDERS_TRIED: u8 = 8;

impl Chain {
    /// Whether `lost` cannot but leave with `spent`. Only the contract of `lost` is believed: a thief would name its
    /// victim as its other half.
    pub(super) async fn is_linked(
        &self,
        wallet: Address,
        spent: Asset,
        lost: Asset,
    ) -> Result<bool, Refusal> {
        let (token, collection, other_half) = match (spent, lost) {
            (Asset::Erc20 { contract: token }, Asset::AnyItem { contract }) => {
                (token, contract, read(contract, &DualNature::baseERC20Call {}))
            }
            (Asset::AnyItem { contract }, Asset::Erc20 { contract: token }) => {
                (token, contract, read(token, &DualNature::mirrorERC721Call {}))
            }
            (Asset::Erc20 { contract: token }, Asset::Erc20 { .. }) => {
                let held = self.probe_untrusted(&[Probe::Balance { holder: wallet, asset: spent }]).await?;
                return self.takes_from_a_stranger(wallet, token, lost, held[0].unwrap_or_default()).await;
            }
            _ => return Ok(false),
        };
        if token == collection {
            return Ok(true);
        }
        let held = Probe::Balance { holder: wallet, asset: Asset::Erc20 { contract: token } };
        let answers = self.read_untrusted(vec![vec![other_half, held.to_read(self.info.multicall3)]]).await?;
        if decode::<DualNature::baseERC20Call>(&answers[0][0]).map(Address) == spent.contract() {
            return Ok(true);
        }
        let balance = held.amount_in(&answers[0][1]).unwrap_or_default();
        self.takes_from_a_stranger(wallet, token, Asset::AnyItem { contract: collection }, balance).await
    }

    /// A thief needs its victim's approval or signature. So the token is passed along addresses that have approved
    /// nothing of `other`, and that do not send the transfers themselves.
    async fn takes_from_a_stranger(
        &self,
        wallet: Address,
        token: Address,
        other: Asset,
        balance: Amount,
    ) -> Result<bool, Refusal> {
        let holders: Vec<Address> = (0..=HOLDERS_TRIED)
            .map(|at| Address(alloy::primitives::Address::repeat_byte(0x51 + at)))
            .collect();
        let (mut calls, mut amount) = (vec![(wallet, erc20::transfer(token, holders[0], balance))], balance);
        for (from, to) in holders.iter().zip(&holders[1..]) {
            amount = amount.scaled(Amount::ONE, 2.into());
            let data =
                Erc20::transferFromCall { from: from.0, to: to.0, value: amount.0 }.abi_encode().into();
            calls.push((*from, erc20::approve(token, STRANGER, amount)));
            calls.push((STRANGER, Call { to: token, value: Amount::ZERO, data }));
        }
        let now = calls.iter().map(|(sender, call)| (*sender, call)).collect();
        let tried = self
            .rehearse(Rehearsal { now, steps: &[], later: Vec::new(), watched: Vec::new(), funded: None })
            .await?;
        Ok(tried
            .iter()
            .zip(&calls)
            .filter(|(_, (sender, _))| *sender == STRANGER)
            .flat_map(|(one, _)| &one.transfers)
            .any(|one| other.covers(one.asset) && holders.contains(&one.from) && !one.amount.is_zero()))
    }
}
