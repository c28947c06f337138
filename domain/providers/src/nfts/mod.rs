//! ERC-721 and ERC-1155 contracts: their own account of themselves, and the calls that move or approve an item.

mod metadata;
pub mod opensea;
pub mod seadrop;
pub mod seaport;

use std::ops::RangeInclusive;

use alloy::{
    primitives::{Bytes, Log, fixed_bytes},
    sol_types::SolCall,
};
use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::Asset,
    bounds::Extent,
    nft::{Standard, TokenId},
    plan::Call,
    refusal::Refusal,
};
pub use metadata::MetadataReader;

use crate::{
    Chain,
    abi::{Erc20, Erc165, Erc721, Erc1155},
    nfts::seadrop::Stage,
    node::multicall::{Answer, decode, read},
    tokens::{erc20::text, logs::event},
};

#[derive(Clone, Debug)]
pub struct Profile {
    /// `None` if it claims neither.
    pub standard: Option<Standard>,
    pub name: String,
    pub total_supply: Option<Amount>,
    pub max_supply: Option<Amount>,
    pub stage: Option<Stage>,
}

fn plain(to: Address, call: &impl SolCall) -> Call {
    Call { to, value: Amount::ZERO, data: call.abi_encode().into() }
}

/// `units` is of an ERC-1155 item. It reverts for a contract that cannot take NFTs.
pub fn transfer(
    contract: Address,
    standard: Standard,
    TokenId(id): TokenId,
    Amount(units): Amount,
    from: Address,
    to: Address,
) -> Call {
    let (from, to) = (from.0, to.0);
    match standard {
        Standard::Erc721 => plain(contract, &Erc721::safeTransferFromCall { from, to, tokenId: id }),
        Standard::Erc1155 => {
            plain(contract, &Erc1155::safeTransferFromCall { from, to, id, value: units, data: Bytes::new() })
        }
    }
}

/// Of one item if that is the grant, and otherwise of the whole collection.
pub fn approve(contract: Address, spender: Address, extent: Extent) -> Call {
    match extent {
        Extent::Item(id) => plain(contract, &Erc721::approveCall { to: spender.0, tokenId: id }),
        _ => plain(contract, &Erc721::setApprovalForAllCall { operator: spender.0, approved: true }),
    }
}

pub fn revoke(contract: Address, operator: Address) -> Call {
    plain(contract, &Erc721::setApprovalForAllCall { operator: operator.0, approved: false })
}

/// The items whose metadata the log says has changed (ERC-4906, or ERC-1155's `URI`).
pub fn updated_items(log: &Log) -> Option<RangeInclusive<TokenId>> {
    let (first, last) = event::<Erc721::BatchMetadataUpdate>(log, 1)
        .map(|e| (e.first, e.last))
        .or_else(|| event::<Erc721::MetadataUpdate>(log, 1).map(|e| (e.tokenId, e.tokenId)))
        .or_else(|| event::<Erc1155::URI>(log, 2).map(|e| (e.id, e.id)))?;
    Some(TokenId(first)..=TokenId(last))
}

impl Chain {
    pub async fn nft_profiles(&self, contracts: &[Address]) -> Result<Vec<Profile>, Refusal> {
        let ask = |contract: &Address| {
            let own = [
                read(*contract, &Erc165::supportsInterfaceCall { id: fixed_bytes!("0x80ac58cd") }),
                read(*contract, &Erc165::supportsInterfaceCall { id: fixed_bytes!("0xd9b67a26") }),
                read(*contract, &Erc20::nameCall {}),
                read(*contract, &Erc20::totalSupplyCall {}),
                read(*contract, &Erc721::maxSupplyCall {}),
            ];
            own.into_iter()
                .chain(
                    self.info
                        .nfts
                        .iter()
                        .filter_map(|venue| Some(seadrop::stage_read(venue.seadrop?, *contract))),
                )
                .collect()
        };
        let profile = |answers: Vec<Answer>| {
            let supports = |at: usize| decode::<Erc165::supportsInterfaceCall>(&answers[at]) == Some(true);
            let number = |at: usize| decode::<Erc20::totalSupplyCall>(&answers[at]).map(Amount);
            Profile {
                standard: supports(0)
                    .then_some(Standard::Erc721)
                    .or(supports(1).then_some(Standard::Erc1155)),
                name: text(&answers[2], 48),
                total_supply: number(3),
                max_supply: number(4),
                stage: answers.get(5).and_then(seadrop::stage_in),
            }
        };
        Ok(self.read_untrusted(contracts.iter().map(ask).collect()).await?.into_iter().map(profile).collect())
    }

    /// `None` where the contract gives none, as for an item that does not exist.
    pub async fn metadata_uris(&self, items: &[Asset]) -> Result<Vec<Option<String>>, Refusal> {
        let ask = |item: &Asset| match *item {
            Asset::Erc721 { contract, token_id } => {
                vec![read(contract, &Erc721::tokenURICall { tokenId: token_id })]
            }
            Asset::Erc1155 { contract, token_id } => vec![read(contract, &Erc1155::uriCall { id: token_id })],
            _ => Vec::new(),
        };
        let uri = |(item, answers): (&Asset, Vec<Answer>)| {
            let uri = decode::<Erc721::tokenURICall>(answers.first()?)?;
            Some(match item {
                Asset::Erc1155 { token_id, .. } => uri.replacen("{id}", &format!("{token_id:064x}"), 8),
                _ => uri,
            })
        };
        Ok(items.iter().zip(self.read_untrusted(items.iter().map(ask).collect()).await?).map(uri).collect())
    }

    /// Whether `spender` may take each of the items. With none, whether it may take all of the collection.
    pub async fn may_take(
        &self,
        contract: Address,
        owner: Address,
        spender: Address,
        items: &[Asset],
    ) -> Result<bool, Refusal> {
        let mut reads =
            vec![read(contract, &Erc721::isApprovedForAllCall { owner: owner.0, operator: spender.0 })];
        reads.extend(items.iter().filter_map(|item| {
            Some(read(contract, &Erc721::getApprovedCall { tokenId: item.token_id()?.0 }))
        }));
        let answers = self.read_untrusted(vec![reads]).await?.concat();
        let has_item = |answer| decode::<Erc721::getApprovedCall>(answer) == Some(spender.0);
        Ok(decode::<Erc721::isApprovedForAllCall>(&answers[0]) == Some(true)
            || (!items.is_empty() && answers[1..].iter().all(has_item)))
    }
}
