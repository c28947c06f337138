use countersign_rules::{
    address::Address,
    asset::ChainKey,
    nft::{Side, TokenId},
    plan::Plan,
    refusal::Refusal,
};
use countersign_store::nfts::collections::Known;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    inputs::{self, Eth, Words},
    payment::Payment,
    purchase::{Purchase, Wanted},
};
use crate::{
    Call,
    tool::{Planning, Spec, Tool, Transaction},
};

pub struct NftBuy;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    contract_address: Address,
    token_id: TokenId,
    /// A listing in the stablecoin counts at its worth in ETH.
    max_price_eth: Eth,
    /// If given, it must be that contract's.
    collection_slug: Option<Words>,
    #[serde(flatten)]
    payment: Payment,
}

impl Input {
    fn wanted<'a>(&self, known: &'a Known) -> Wanted<'a> {
        Wanted { known, only: Some(self.token_id), count: 1, at_most_each: self.max_price_eth.0 }
    }
}

impl Tool for NftBuy {
    type Input = Input;
    const SPEC: Spec =
        super::trading("nft_buy", "Buy an NFT", "Buys one item at its cheapest listing, up to a price.");
}

impl Transaction for NftBuy {
    type Intent = Purchase;

    fn first_chain(call: &Call<'_>, input: &Input) -> Result<Option<ChainKey>, Refusal> {
        input.payment.first_chain(call)
    }

    async fn understand(call: &Call<'_>, input: &Input) -> Result<String, Refusal> {
        call.chain.nft_venue()?;
        let paid = input.payment.understand(call).await?;
        let known = match &input.collection_slug {
            Some(slug) => inputs::require_same(call, slug, input.contract_address).await?,
            None => inputs::at_contract(call, input.contract_address).await?,
        };
        // What the book has can still be bought while OpenSea is away.
        let fetched = call.market().fetch_best(call.chain, &known, Side::Listing, input.token_id).await;
        input.wanted(&known).require_some(call).await.map_err(|none| fetched.err().unwrap_or(none))?;
        Ok(format!(
            "Buy {} for at most {}{paid}",
            known.label_items(&[input.token_id]),
            input.max_price_eth.in_words(call.chain)
        ))
    }

    async fn resolve(call: &Call<'_>, input: &Input) -> Result<Purchase, Refusal> {
        input
            .wanted(&inputs::at_contract(call, input.contract_address).await?)
            .choose(call, &input.payment)
            .await
    }

    async fn plan(planning: &Planning<'_>, purchase: &Purchase) -> Result<Plan, Refusal> {
        purchase.plan(planning).await
    }
}
