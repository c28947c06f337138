use countersign_market::nfts::Reach;
use countersign_rules::{asset::ChainKey, nft::Side, plan::Plan, refusal::Refusal};
use countersign_store::nfts::collections::Known;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    inputs::{Eth, Words},
    payment::Payment,
    purchase::{Purchase, Wanted},
};
use crate::{
    Call,
    tool::{Planning, Spec, Tool, Transaction},
};

pub struct NftSweep;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    collection_slug: Words,
    #[schemars(range(min = 1, max = 50))]
    max_items: u8,
    max_price_per_item_eth: Eth,
    #[serde(flatten)]
    payment: Payment,
}

impl Input {
    fn wanted<'a>(&self, known: &'a Known) -> Wanted<'a> {
        Wanted { known, only: None, count: self.max_items, at_most_each: self.max_price_per_item_eth.0 }
    }
}

impl Tool for NftSweep {
    type Input = Input;
    const SPEC: Spec = super::trading(
        "nft_sweep",
        "Sweep an NFT floor",
        "Buys a collection's cheapest listings in one transaction. It may get fewer than asked; effects says which.",
    );
}

impl Transaction for NftSweep {
    type Intent = Purchase;

    fn first_chain(call: &Call<'_>, input: &Input) -> Result<Option<ChainKey>, Refusal> {
        input.payment.first_chain(call)
    }

    async fn understand(call: &Call<'_>, input: &Input) -> Result<String, Refusal> {
        let paid = input.payment.understand(call).await?;
        let known = input.collection_slug.as_slug(call, Reach::Outside).await?;
        let fetched = call.market().refresh_from_opensea(call.chain, &known, &[Side::Listing]).await;
        input.wanted(&known).require_some(call).await.map_err(|none| fetched.err().unwrap_or(none))?;
        Ok(format!(
            "Buy up to {} of {} for at most {} each{paid}",
            input.max_items,
            known.label(),
            input.max_price_per_item_eth.in_words(call.chain)
        ))
    }

    async fn resolve(call: &Call<'_>, input: &Input) -> Result<Purchase, Refusal> {
        input
            .wanted(&input.collection_slug.as_slug(call, Reach::Outside).await?)
            .choose(call, &input.payment)
            .await
    }

    async fn plan(planning: &Planning<'_>, purchase: &Purchase) -> Result<Plan, Refusal> {
        purchase.plan(planning).await
    }
}
