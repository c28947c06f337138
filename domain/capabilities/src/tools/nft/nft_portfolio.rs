use chrono::{DateTime, Utc};
use countersign_rules::{address::Address, refusal::Refusal};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Call,
    paging::{self, Paging},
    tool::{Mode, Read, Spec, Tool},
    views::{
        Freshness,
        nft::{BookView, HeldItem, OwnOrder},
    },
};

pub struct NftPortfolio;

#[derive(serde::Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// Any public address, in place of wallet.
    address: Option<Address>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    wallet: Address,
    items: Vec<HeldItem>,
    orders: Vec<OwnOrder>,
    book: BookView,
    as_of: DateTime<Utc>,
    /// An item that came before its startBlock is missing, unless it came through this server.
    freshness: Option<Freshness>,
    next_cursor: Option<String>,
}

impl Tool for NftPortfolio {
    type Input = Input;
    const SPEC: Spec = super::reading(
        "nft_portfolio",
        "NFT portfolio",
        "The wallet's NFTs, checked on the chain, and its open listings and offers.",
    );
}

impl Read for NftPortfolio {
    type Output = Output;
    const MODE: Mode = Mode::ProviderRead;
    const SHOWS_ATTENTION: bool = true;

    async fn read(call: &Call<'_>, input: Input) -> Result<Output, Refusal> {
        let (chain, wallet, as_of, slice) =
            (call.chain, call.holder(input.address)?, Utc::now(), input.paging.slice(20)?);
        chain.nft_venue()?;
        let freshness = Freshness::of(call.pool(), chain).await?;
        let (items, more_items) = call.services.held_items(chain, wallet, call.owns(wallet), slice).await?;
        // Another's would show that it is a customer, and orders that it has not signed.
        let mut orders = if call.owns(wallet) {
            call.services.own_orders(chain, wallet, slice).await?
        } else {
            Vec::new()
        };
        let next_cursor = paging::cut(&mut orders, slice).or(more_items);
        let of_orders =
            if call.owns(wallet) { format!(", open orders {}", orders.len()) } else { String::new() };
        let summary = format!(
            "On this page of the wallet's NFTs on {}: items {}{of_orders}.",
            chain.info.name,
            items.len()
        );
        Ok(Output {
            summary,
            wallet,
            items,
            orders,
            book: BookView::new(chain, None),
            as_of,
            freshness,
            next_cursor,
        })
    }
}
