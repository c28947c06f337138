mod inputs;
pub mod nft_accept_offer;
pub mod nft_activity;
pub mod nft_buy;
pub mod nft_cancel_order;
pub mod nft_collection_detail;
pub mod nft_discovery;
pub mod nft_drops;
pub mod nft_holders;
pub mod nft_list;
pub mod nft_market_snapshot;
pub mod nft_mint;
pub mod nft_offer;
pub mod nft_orderbook;
pub mod nft_portfolio;
pub mod nft_price_history;
pub mod nft_search;
pub mod nft_snipe_manage;
pub mod nft_snipe_status;
pub mod nft_sweep;
pub mod nft_traits;
pub mod nft_transfer;
pub mod nft_trending;
pub mod nft_trover;
mod overview;
mod payment;
mod purchase;
mod ranking;
mod sequel;
mod signing;

use countersign_rules::{refusal::Refusal, scope::Scope};

use crate::{
    Call,
    tool::{Group, Requirement, Risk, Spec},
    views::Freshness,
};

const fn reading(id: &'static str, title: &'static str, description: &'static str) -> Spec {
    let (group, requirements) = (Group::Nft, &[Requirement::NftMarket]);
    Spec {
        id,
        title,
        description,
        group,
        scope: Scope::Read,
        risk: Risk::ReadOnly,
        requirements,
        takes_chain: true,
        forms: None,
    }
}

const fn trading(id: &'static str, title: &'static str, description: &'static str) -> Spec {
    let requirements = &[Requirement::NftMarket, Requirement::Signature];
    Spec { scope: Scope::Trade, risk: Risk::MovesFunds, requirements, ..reading(id, title, description) }
}

/// Read before the data, so that it never claims more than the data has.
async fn freshness(call: &Call<'_>) -> Result<Freshness, Refusal> {
    call.chain.nft_venue()?;
    Freshness::required(call.pool(), call.chain).await
}
