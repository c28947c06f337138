use std::time::Duration;

use countersign_market::nfts::{Purpose, steps};
use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::Asset,
    bounds::{Bounds, Receive, Spend},
    nft::{Collection, Draft, Order, Side, StatedPrice, TokenId},
    plan::{Plan, Step},
    refusal::Refusal,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    inputs::{self, OrderPrice, TokenIds},
    signing::{self, Pricing},
};
use crate::{
    Call,
    tool::{Planning, Spec, Tool, Transaction},
};

pub struct NftList;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    contract_address: Address,
    /// 1 to 50.
    token_ids: TokenIds<50>,
    /// For each item. "30 USDG" lists in the stablecoin.
    price_eth: OrderPrice,
    /// Default 7 days.
    #[schemars(range(min = 60, max = 15_552_000))]
    expiry_seconds: Option<u32>,
}

impl Input {
    fn lifetime(&self) -> Duration {
        Duration::from_secs(self.expiry_seconds.unwrap_or(7 * 86_400).into())
    }
}

#[derive(Deserialize, Serialize)]
pub struct Listing {
    collection: Collection,
    ids: Vec<TokenId>,
    #[serde(flatten)]
    pricing: Pricing,
    draft: Draft,
}

impl Tool for NftList {
    type Input = Input;
    const SPEC: Spec = super::trading(
        "nft_list",
        "List NFTs for sale",
        "Signs a Seaport listing for each item, at one price. Nothing moves until somebody buys.",
    );
}

impl Transaction for NftList {
    type Intent = Listing;

    async fn understand(call: &Call<'_>, input: &Input) -> Result<String, Refusal> {
        call.chain.nft_venue()?;
        let (known, TokenIds(ids)) =
            (inputs::at_contract(call, input.contract_address).await?, &input.token_ids);
        steps::require_held(call.chain, call.wallet.address, &known, ids).await?;
        let each = if ids.len() > 1 { " each" } else { "" };
        Ok(format!(
            "List {} at {}{each}, {}",
            known.label_items(ids),
            input.price_eth.stated(call.chain)?,
            signing::lasting(input.lifetime())
        ))
    }

    async fn resolve(call: &Call<'_>, input: &Input) -> Result<Listing, Refusal> {
        let known = inputs::at_contract(call, input.contract_address).await?;
        let (draft, required) = call
            .market()
            .draft_order(call.chain, call.wallet.address, &known, Side::Listing, false, input.lifetime())
            .await?;
        Ok(Listing {
            collection: known.collection,
            ids: input.token_ids.0.clone(),
            pricing: input.price_eth.fixed(call, Side::Listing, &draft, required).await?,
            draft,
        })
    }

    async fn plan(planning: &Planning<'_>, listing: &Listing) -> Result<Plan, Refusal> {
        let (Planning { market, chain, wallet, .. }, Listing { collection, ids, pricing, draft }) =
            (planning, listing);
        let (currency, price) = (pricing.currency(chain, Side::Listing)?, pricing.price);
        let (.., approval) = futures::try_join!(
            steps::require_current(chain, draft),
            steps::require_held(chain, *wallet, collection, ids),
            steps::approval(chain, *wallet, collection, ids)
        )?;
        let items: Vec<Asset> = ids.iter().map(|id| collection.item(*id)).collect();
        let orders: Vec<Order> =
            items.iter().map(|item| draft.listing_in(currency.asset, *item, price)).collect();
        let proceeds = draft.proceeds(price);
        let bounds = Bounds {
            spend: items.iter().map(|item| Spend::up_to(*item, Amount::ONE)).collect(),
            receive: vec![Receive::at_least(currency.asset, *wallet, proceeds.times(ids.len() as u64))],
            ..Bounds::default()
        };
        let label = format!(
            "Sign the listing of {} at {}",
            collection.label_items(ids),
            StatedPrice::of(&currency, price)
        );
        let mut plan = Plan::of(
            approval.into_iter().chain([Step::signing(label, chain.key(), orders, bounds)]).collect(),
        );
        plan.warnings = signing::warnings(chain, draft, pricing);
        market.mind_earlier_orders(chain, *wallet, &mut plan, collection, ids).await?;
        let worth = market.in_coin(chain, currency.asset, proceeds).await?;
        let prices: Vec<_> = items.into_iter().map(|item| (item, worth)).collect();
        market.judge_prices(chain, *wallet, &mut plan, &prices, Purpose::Selling).await?;
        Ok(plan)
    }
}
