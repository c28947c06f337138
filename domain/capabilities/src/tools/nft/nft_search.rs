use chrono::{DateTime, Utc};
use countersign_rules::{address::Address, refusal::Refusal};
use countersign_store::nfts::{CollectionId, collections, rankings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::inputs::Words;
use crate::{
    Call,
    tool::{Mode, Read, Spec, Tool},
    views::nft::{BookView, PlacedView},
};

/// Each that is new to this server costs a request to OpenSea.
const MOST_FROM_OPENSEA: usize = 5;

pub struct NftSearch;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    query: Words,
    /// Default 20.
    #[schemars(range(min = 1, max = 50))]
    limit: Option<u16>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    collections: Vec<PlacedView>,
    book: BookView,
    /// OpenSea did not answer, so only this server's index was searched.
    partial: bool,
    as_of: DateTime<Utc>,
}

async fn from_opensea(call: &Call<'_>, query: &str) -> Result<Vec<CollectionId>, Refusal> {
    let Some(opensea) = &call.chain.opensea else { return Ok(Vec::new()) };
    let mut found = Vec::new();
    for slug in opensea.search(query, MOST_FROM_OPENSEA).await? {
        let mut known = collections::with_slug(call.pool(), call.chain.key(), "", &slug).await?;
        if known.is_empty() {
            known.extend(call.market().adopt_from_opensea(call.chain, &slug).await?);
        }
        found.extend(known.iter().map(|known| known.id));
    }
    Ok(found)
}

impl Tool for NftSearch {
    type Input = Input;
    const SPEC: Spec = super::reading(
        "nft_search",
        "Search NFTs",
        "Finds collections by name, slug or address. Anyone can copy a name: look at verified and the address.",
    );
}

impl Read for NftSearch {
    type Output = Output;
    const MODE: Mode = Mode::ProviderRead;

    async fn read(call: &Call<'_>, input: Input) -> Result<Output, Refusal> {
        let (chain, Words(query), limit) = (call.chain, input.query, input.limit.unwrap_or(20));
        chain.nft_venue()?;
        let (mut found, mut partial): (Vec<CollectionId>, _) = (Vec::new(), false);
        if query.len() == 42 && Address::is_attempted(&query) {
            found.extend(call.market().collection_at(chain, query.parse()?).await?.map(|known| known.id));
        } else {
            found.extend(
                collections::search(call.pool(), chain.key(), &query, limit)
                    .await?
                    .iter()
                    .map(|known| known.id),
            );
            let more = from_opensea(call, &query).await;
            partial = more.is_err();
            for id in more.unwrap_or_default() {
                if !found.contains(&id) && found.len() < limit.into() {
                    found.push(id);
                }
            }
        }
        Ok(Output {
            summary: format!("Collections found on {}: {}.", chain.info.name, found.len()),
            collections: rankings::of(call.pool(), &found)
                .await?
                .into_iter()
                .map(|one| PlacedView::new(call.chain, one))
                .collect(),
            book: BookView::new(chain, None),
            partial,
            as_of: Utc::now(),
        })
    }
}
