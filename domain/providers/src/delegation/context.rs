//! Reads a grant from what a wallet signed. Nothing else in the wallet's answer is believed.

use alloy::{
    primitives::{B256, Bytes, Signature, U256, keccak256},
    sol_types::{SolStruct, SolValue, eip712_domain},
};
use countersign_rules::{
    address::{Address, Hash},
    amount::Amount,
    asset::Asset,
    grant::{Grant, Periodic},
    refusal::{ErrorCode, Refusal},
};

use super::{COIN_PERIOD, Delegation, EXACT_CALLDATA, MANAGER, MOST_VALUE, NONCE, TIMESTAMP, TOKEN_PERIOD};
use crate::chain::contracts::ChainInfo;

/// The delegation rests on no other.
const ROOT_AUTHORITY: B256 = B256::repeat_byte(0xff);

/// The parts that the signature covers.
mod signed {
    alloy::sol! {
        struct Caveat { address enforcer; bytes terms; }
        struct Delegation { address delegate; address delegator; bytes32 authority; Caveat[] caveats; uint256 salt; }
    }
}

impl Delegation {
    fn signed_part(&self) -> signed::Delegation {
        let caveats = self
            .caveats
            .iter()
            .map(|one| signed::Caveat { enforcer: one.enforcer, terms: one.terms.clone() });
        let Self { delegate, delegator, authority, salt, .. } = *self;
        signed::Delegation { delegate, delegator, authority, caveats: caveats.collect(), salt }
    }

    fn terms_of(&self, enforcer: Address) -> Option<&Bytes> {
        self.caveats.iter().find(|caveat| caveat.enforcer == enforcer.0).map(|caveat| &caveat.terms)
    }

    /// The enforcer that counts what is taken, with its terms.
    pub(super) fn period_caveat(&self) -> Option<(Address, &Bytes)> {
        [TOKEN_PERIOD, COIN_PERIOD]
            .into_iter()
            .find_map(|enforcer| Some((enforcer, self.terms_of(enforcer)?)))
    }
}

pub(super) fn only_delegation(context: &[u8]) -> Option<Delegation> {
    let [delegation] = <[Delegation; 1]>::try_from(Vec::<Delegation>::abi_decode(context).ok()?).ok()?;
    Some(delegation)
}

pub fn allowance_grant(info: &ChainInfo, wallet: Address, spender: Address, token: Address) -> Grant {
    let id = Hash(keccak256((U256::from(info.chain_id), token.0, spender.0).abi_encode()));
    Grant {
        id,
        chain: info.key.clone(),
        wallet,
        spender,
        asset: Asset::Erc20 { contract: token },
        periodic: None,
    }
}

/// `context` is that of an ERC-7715 response.
pub fn periodic_grant(
    info: &ChainInfo,
    wallet: Address,
    spender: Address,
    context: &[u8],
) -> Result<Grant, Refusal> {
    let refuse =
        |why: &str| ErrorCode::InvalidInput.because(format!("The wallet's permission was not taken: {why}."));
    let mut delegation = only_delegation(context).ok_or_else(|| refuse("it is not one signed delegation"))?;
    if delegation.delegator != wallet.0 {
        let granter = Address(delegation.delegator);
        return Err(ErrorCode::WrongWallet
            .because(format!("The permission is from {granter}. Grant it from {wallet}.")));
    }
    if delegation.delegate != spender.0 || delegation.authority != ROOT_AUTHORITY {
        return Err(refuse("it is not given straight to this wallet's spender"));
    }
    let signed = delegation.signed_part();
    let domain = eip712_domain! {
        name: "DelegationManager", version: "1", chain_id: info.chain_id, verifying_contract: MANAGER.0,
    };
    let signer = Signature::from_raw(&delegation.signature)
        .and_then(|signature| signature.recover_address_from_prehash(&signed.eip712_signing_hash(&domain)));
    if signer.ok() != Some(wallet.0) {
        return Err(refuse("the wallet did not sign it for this chain and its delegation manager"));
    }
    // No signature covers these, and none of the enforcers that are taken reads them.
    delegation.caveats.iter_mut().for_each(|caveat| caveat.args = Bytes::new());
    let (asset, periodic) = read_caveats(&delegation)
        .ok_or_else(|| refuse("its terms are not a cap on one token for each period"))?;
    let id = Hash(signed.eip712_hash_struct());
    Ok(Grant { id, chain: info.key.clone(), wallet, spender, asset, periodic: Some(periodic) })
}

fn read_caveats(delegation: &Delegation) -> Option<(Asset, Periodic)> {
    let word = |terms: &[u8]| Some(U256::from_be_bytes::<32>(terms.try_into().ok()?));
    let (enforcer, terms) = delegation.period_caveat()?;
    // Without the second caveat, a token's transfer could carry the coin, and a payment could make any call.
    let (asset, terms, is_confined) = if enforcer == TOKEN_PERIOD {
        let (token, rest) = terms.split_first_chunk::<20>()?;
        (
            Asset::Erc20 { contract: Address(token.into()) },
            rest,
            word(delegation.terms_of(MOST_VALUE)?)?.is_zero(),
        )
    } else {
        (Asset::Native, &terms[..], delegation.terms_of(EXACT_CALLDATA)?.is_empty())
    };
    let ([cap, period, start], []) = terms.as_chunks::<32>() else { return None };
    let [cap, period, start] = [cap, period, start].map(|bytes| U256::from_be_bytes(*bytes));
    let (window, nonce) = (delegation.terms_of(TIMESTAMP), delegation.terms_of(NONCE));
    // Its upper half is a time before which it does not work, which wallets do not set.
    let expiry = window.map_or(Some(U256::ZERO), |terms| word(terms)).filter(|both| both.bit_len() <= 128)?;
    let nonce = nonce.map_or(Some(None), |terms| word(terms).map(Some))?;
    let has_no_others =
        delegation.caveats.len() == 2 + usize::from(window.is_some()) + usize::from(nonce.is_some());
    (is_confined && has_no_others && ![cap, period, start].contains(&U256::ZERO)).then(|| {
        let periodic = Periodic {
            cap: Amount(cap),
            period_seconds: period.saturating_to(),
            starts_at: start.saturating_to(),
            expires_at: (!expiry.is_zero()).then(|| expiry.saturating_to()),
            nonce: nonce.map(Amount),
            context: vec![delegation.clone()].abi_encode().into(),
        };
        (asset, periodic)
    })
}
