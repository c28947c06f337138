//! The account page's NFTs: open orders, and items with the way to withdraw one.

use axum::{Json, extract::State};
use countersign_capabilities::{
    by_owner::{CancelOrderRequest, WithdrawItemRequest},
    views::nft::{HeldItem, OwnOrder},
};
use countersign_rules::{address::Address, asset::ChainKey};
use countersign_store::nfts::Slice;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{
    Answer, Body, Params,
    holdings::{is_indexed, places},
    session::Owner,
};
use crate::Shared;

const PAGE: u16 = 48;

#[derive(Deserialize)]
pub struct Page {
    /// From 0.
    page: Option<u16>,
}

#[derive(Serialize, TS)]
pub struct WalletNfts {
    wallet: Address,
    chain: ChainKey,
    /// Null when the chain could not be read.
    items: Option<Vec<HeldItem>>,
    /// It may hold others: the index is off, is behind, or began later than the wallet.
    partial: bool,
    orders: Vec<OwnOrder>,
    /// The next page has more items or orders.
    has_more: bool,
}

pub async fn holdings(
    State(app): Shared,
    Owner(owner): Owner,
    Params(Page { page }): Params<Page>,
) -> Answer<Vec<WalletNfts>> {
    let (slice, mut all) =
        (Slice { offset: u32::from(page.unwrap_or(0)) * u32::from(PAGE), limit: PAGE }, Vec::new());
    for (wallet, chain) in places(&app, owner.customer_id).await? {
        let (items, next) = app
            .services
            .read_wallet(chain, wallet, app.services.held_items(chain, wallet, true, slice))
            .await
            .ok()
            .unzip();
        let mut orders = app.services.own_orders(chain, wallet, slice).await?;
        let has_more = next.flatten().is_some() || orders.len() > PAGE.into();
        orders.truncate(PAGE.into());
        let partial = !is_indexed(&app, chain, wallet).await?;
        all.push(WalletNfts { wallet, chain: chain.key().clone(), items, partial, orders, has_more });
    }
    Ok(Json(all))
}

pub async fn withdraw(
    State(app): Shared,
    Owner(owner): Owner,
    Body(request): Body<WithdrawItemRequest>,
) -> Answer<countersign_capabilities::Answer> {
    Ok(Json(app.services.withdraw_item(owner.customer_id, owner.wallet, request).await?))
}

pub async fn cancel(
    State(app): Shared,
    Owner(owner): Owner,
    Body(request): Body<CancelOrderRequest>,
) -> Answer<countersign_capabilities::Answer> {
    Ok(Json(app.services.cancel_order(owner.customer_id, request).await?))
}
