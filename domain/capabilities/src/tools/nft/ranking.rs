//! A page of collections.

use countersign_store::nfts::{Slice, rankings::Placed};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Call, paging,
    views::{
        Freshness,
        nft::{BookView, PlacedView},
    },
};

#[derive(Serialize, JsonSchema)]
pub struct Ranking {
    summary: String,
    collections: Vec<PlacedView>,
    book: BookView,
    freshness: Freshness,
    next_cursor: Option<String>,
}

impl Ranking {
    pub fn new(
        call: &Call<'_>,
        summary: String,
        mut placed: Vec<Placed>,
        slice: Slice,
        freshness: Freshness,
    ) -> Self {
        let next_cursor = paging::cut(&mut placed, slice);
        let summary = format!(
            "{summary} on {}{}",
            call.chain.info.name,
            if placed.is_empty() { ": none." } else { "." }
        );
        Self {
            summary,
            collections: placed.into_iter().map(|one| PlacedView::new(call.chain, one)).collect(),
            book: BookView::new(call.chain, None),
            freshness,
            next_cursor,
        }
    }
}
