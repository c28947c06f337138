//! The steps that NFT plans are made of.

use std::time::Duration;

use alloy_primitives::{B256, U256};
use chrono::Utc;
use countersign_providers::{
    Chain,
    nfts::{
        self,
        seaport::{self, Fillable},
    },
    tokens::{erc20, probe::Probe},
};
use countersign_rules::{
    address::{Address, Hash},
    amount::{Amount, Bps},
    asset::Asset,
    bounds::{Approval, Bounds, Extent, Receive, Spend},
    nft::{Collection, Draft, Side, TokenId, Word},
    plan::{Evidence, NativeTrail, Step},
    refusal::{ErrorCode, Refusal},
    report::Warning,
    spender::Handling,
};
use countersign_store::{nfts::collections::Known, secret::random_bytes};

use super::currencies;
use crate::Market;

/// Past this, the fees that a marketplace asks for are more likely a mistake or a trick.
const MOST_FEES: Bps = Bps(2_500);
/// For clocks that disagree.
const HEAD_START_SECONDS: u64 = 60;

/// The later of the chain's time and ours.
pub async fn now(chain: &Chain) -> Result<u64, Refusal> {
    Ok(chain.head().await?.timestamp.max(Utc::now().timestamp().unsigned_abs()))
}

pub fn unverified_warning(collection: &Collection) -> Option<Warning> {
    (!collection.verified).then(|| {
        let message = format!("The operator has not verified this collection, and anyone can make one with any name. Check its address: {}.", collection.contract_address);
        Warning::new("unverified_collection", message)
    })
}

pub async fn require_held(
    chain: &Chain,
    wallet: Address,
    collection: &Collection,
    ids: &[TokenId],
) -> Result<(), Refusal> {
    let probes: Vec<_> =
        ids.iter().map(|id| Probe::Balance { holder: wallet, asset: collection.item(*id) }).collect();
    let held = chain.probe_untrusted(&probes).await?;
    let lacking: Vec<TokenId> = ids
        .iter()
        .zip(held)
        .filter(|(_, held)| held.unwrap_or_default().is_zero())
        .map(|(id, _)| *id)
        .collect();
    match lacking.is_empty() {
        true => Ok(()),
        false => Err(ErrorCode::InsufficientFunds
            .because(format!("The wallet does not hold {}.", collection.label_items(&lacking)))
            .advising("nft_portfolio lists what it holds.")),
    }
}

/// Lets the conduit take the items, unless it may already. One ERC-721 item is approved alone, and that ends with its sale.
pub async fn approval(
    chain: &Chain,
    wallet: Address,
    collection: &Collection,
    ids: &[TokenId],
) -> Result<Option<Step>, Refusal> {
    let (contract, spender) = (collection.contract_address, chain.nft_venue()?.conduit);
    let items: Vec<Asset> = ids.iter().map(|id| collection.item(*id)).collect();
    if chain.may_take(contract, wallet, spender, &items).await? {
        return Ok(None);
    }
    let (extent, what) = match items[..] {
        [Asset::Erc721 { token_id, .. }] => (Extent::Item(token_id), collection.label_items(ids)),
        _ => (Extent::WholeCollection, format!("every item of {}", collection.label())),
    };
    let bounds = Bounds { approvals: vec![Approval { contract, spender, extent }], ..Bounds::default() };
    Ok(Some(Step::call(
        format!("Approve {what} for Seaport"),
        chain.key(),
        nfts::approve(contract, spender, extent),
        bounds,
    )))
}

/// At least one of the listings, and in each currency no more paid than its dearest listing for each item that arrives.
pub fn purchase(
    chain: &Chain,
    buyer: Address,
    collection: &Collection,
    listings: &[Fillable],
) -> Result<Step, Refusal> {
    let venue = chain.nft_venue()?;
    let call = seaport::buy(venue, buyer, listings);
    let mut ids: Vec<TokenId> = listings.iter().filter_map(|listing| listing.terms.token_id).collect();
    ids.sort();
    ids.dedup();
    let spend = |asset: Asset| {
        let terms = listings.iter().map(|listing| listing.terms).filter(|terms| terms.currency == asset);
        let prices = terms.map(|terms| terms.price);
        Some(Spend { asset, per_item: Some(prices.clone().max()?), at_most: prices.sum() })
    };
    let bounds = Bounds {
        spend: [chain.info.nft_unit(), currencies::stablecoin(chain)].into_iter().filter_map(spend).collect(),
        receive: vec![Receive {
            any_of: ids.iter().map(|id| collection.item(*id)).collect(),
            to: buyer,
            at_least: Amount::ONE,
        }],
        ..Bounds::default()
    };
    // Seaport would return a skipped listing's price to the spender. With a call for each, all are bought or none.
    let approvals = (bounds.spend.iter())
        .filter_map(|spend| Some(erc20::approve(spend.asset.contract()?, venue.conduit, spend.at_most)));
    let calls =
        approvals.chain(listings.chunks(1).map(|listing| seaport::buy(venue, buyer, listing))).collect();
    let handling =
        Handling::through_spender(bounds.spend.iter().map(|spend| (spend.asset, spend.at_most)), calls);
    Ok(Step {
        evidence: Evidence::Receipt(NativeTrail::Seaport),
        deadline: listings.iter().map(|listing| listing.order.ends_at()).max(),
        ..Step::call(format!("Buy {}", collection.label_items(&ids)), chain.key(), call, bounds)
            .handled_by(handling)
    })
}

impl Market {
    /// With a new salt. `is_for_any_item` is an offer on the whole collection. Also gives the currency that OpenSea
    /// requires, if it does.
    pub async fn draft_order(
        &self,
        chain: &Chain,
        maker: Address,
        known: &Known,
        side: Side,
        is_for_any_item: bool,
        lifetime: Duration,
    ) -> Result<(Draft, Option<Asset>), Refusal> {
        let rules = self.opensea_rules(chain, known, side).await?;
        let fees = Bps(rules.fees.iter().fold(0, |sum: u32, fee| sum.saturating_add(fee.share.0)));
        if fees > MOST_FEES {
            return Err(ErrorCode::PolicyRejected.because(format!(
                "OpenSea requires fees of {fees} for this collection, over the limit of {MOST_FEES}."
            )));
        }
        let mut zone = rules.zone.map(|zone| (zone, Hash(B256::ZERO)));
        if is_for_any_item
            && zone.is_some()
            && let Some((opensea, slug)) = self.at_opensea(chain, known).await?
        {
            let refused = || {
                ErrorCode::Unsupported
                    .because("OpenSea takes no collection offers for this collection. Offer on one item.")
            };
            zone = Some(opensea.offer_zone(&slug, maker).await?.ok_or_else(refused)?);
        }
        let (head, counter) = futures::try_join!(chain.head(), chain.order_counter(maker))?;
        let clock = Utc::now().timestamp().unsigned_abs();
        let currency = rules.currency.map(|contract| match contract == Address::ZERO {
            true => currencies::usual(chain, side),
            false => Asset::Erc20 { contract },
        });
        let draft = Draft {
            maker,
            starts_at: head.timestamp.min(clock).saturating_sub(HEAD_START_SECONDS),
            ends_at: head.timestamp.max(clock) + lifetime.as_secs(),
            salt: Word(U256::from_be_slice(&random_bytes::<16>())),
            counter,
            conduit_key: chain.nft_venue()?.conduit_key,
            zone,
            fees: rules.fees,
        };
        Ok((draft, currency))
    }
}

/// An order that was drafted earlier is of use only while it could be filled.
pub async fn require_current(chain: &Chain, draft: &Draft) -> Result<(), Refusal> {
    let (now, counter) = futures::try_join!(now(chain), chain.order_counter(draft.maker))?;
    if now >= draft.ends_at || counter != draft.counter {
        return Err(ErrorCode::StaleRequest
            .because("The order has expired, or the wallet has cancelled all of its orders since.")
            .advising("Ask again with a new client_request_id.")
            .lasting());
    }
    Ok(())
}
