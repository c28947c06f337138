use countersign_rules::{
    nft::{Collection, Side},
    refusal::Refusal,
};
use countersign_store::nfts::book;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::inputs::Named;
use crate::{
    Call,
    paging::{self, Paging},
    tool::{Mode, Read, Spec, Tool},
    views::{
        Freshness,
        nft::{BookView, OrderView},
    },
};

pub struct NftOrderbook;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    collection: Named,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    collection: Collection,
    listings: Vec<OrderView>,
    offers: Vec<OrderView>,
    book: BookView,
    freshness: Freshness,
    next_cursor: Option<String>,
}

impl Tool for NftOrderbook {
    type Input = Input;
    const SPEC: Spec = super::reading(
        "nft_orderbook",
        "NFT order book",
        "A collection's open listings and offers, the best first, with ranks and order hashes.",
    );
}

impl Read for NftOrderbook {
    type Output = Output;
    const MODE: Mode = Mode::Direct;
    const IS_SHARED: bool = true;

    async fn read(call: &Call<'_>, input: Input) -> Result<Output, Refusal> {
        let (freshness, known) = (super::freshness(call).await?, input.collection.in_index(call).await?);
        let (slice, venue) = (input.paging.slice(12)?, call.chain.nft_venue()?);
        let page = async |side| {
            let mut orders = book::side(call.pool(), known.id, side, slice).await?;
            let next = paging::cut(&mut orders, slice);
            Ok::<_, Refusal>((
                orders.into_iter().map(|order| OrderView::new(call.chain, order, venue)).collect(),
                next,
            ))
        };
        let ((listings, more_listings), (offers, more_offers)) =
            (page(Side::Listing).await?, page(Side::Offer).await?);
        let book = BookView::new(call.chain, Some(&known));
        let summary = format!("Open listings and offers of {}. {}", known.label(), book.note);
        Ok(Output {
            summary,
            collection: known.collection,
            listings,
            offers,
            book,
            freshness,
            next_cursor: more_listings.or(more_offers),
        })
    }
}
