use chrono::{DateTime, Utc};
use countersign_market::nfts::Reach;
use countersign_rules::{nft::Side, refusal::Refusal};
use countersign_store::nfts::{Slice, book, collections, orders};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{inputs::Words, overview::Overview};
use crate::{
    Call,
    tool::{Mode, Read, Spec, Tool},
    views::Freshness,
};

/// Of each side.
const CHECKED: Slice = Slice { offset: 0, limit: 15 };

pub struct NftMarketSnapshot;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    collection_slug: Words,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    #[serde(flatten)]
    overview: Overview,
    /// Of the orders and the supply.
    as_of: DateTime<Utc>,
    /// Of the sales and the holders. Null without an index.
    freshness: Option<Freshness>,
}

impl Tool for NftMarketSnapshot {
    type Input = Input;
    const SPEC: Spec = super::reading(
        "nft_market_snapshot",
        "Live NFT market",
        "As nft_collection_detail, after checking the collection and its best orders against the chain, and OpenSea if this server has it.",
    );
}

impl Read for NftMarketSnapshot {
    type Output = Output;
    const MODE: Mode = Mode::ProviderRead;

    async fn read(call: &Call<'_>, input: Input) -> Result<Output, Refusal> {
        let (market, chain, pool, as_of) = (call.market(), call.chain, call.pool(), Utc::now());
        let known = input.collection_slug.as_slug(call, Reach::Outside).await?;
        let (freshness, sides) = (Freshness::of(pool, chain).await?, [Side::Listing, Side::Offer]);
        market.refresh_from_opensea(chain, &known, &sides).await?;
        market.reprice_orders(chain, Some(known.id)).await?;
        let mut best = Vec::new();
        for side in sides {
            best.extend(book::side(pool, known.id, side, CHECKED).await?.iter().map(|order| order.hash));
        }
        market.review_orders(chain, &orders::find(pool, chain.key(), &best).await?, None).await?;
        for profile in chain.nft_profiles(&[known.contract_address]).await? {
            market.describe_collection(&known, &profile).await?;
        }
        let overview = Overview::of(call, collections::get(pool, chain.key(), known.id).await?).await?;
        Ok(Output { overview, as_of, freshness })
    }
}
