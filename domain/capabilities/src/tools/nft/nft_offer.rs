use std::time::Duration;

use countersign_market::{
    amounts,
    nfts::{Purpose, Reach, steps},
    swaps,
    tokens::native,
};
use countersign_providers::tokens::probe::Probe;
use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::{Asset, Token},
    bounds::{Bounds, Receive, Spend},
    nft::{Collection, Draft, Side, StatedPrice, TokenId},
    plan::{Plan, Step},
    refusal::Refusal,
};
use countersign_store::nfts::collections::Known;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    inputs::{self, OrderPrice, Words},
    signing::{self, Pricing},
};
use crate::{
    Call,
    tool::{Planning, Spec, Tool, Transaction},
};

pub struct NftOffer;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    collection_slug: Words,
    /// If given, it must be that collection's.
    contract_address: Option<Address>,
    /// Default: any item.
    token_id: Option<TokenId>,
    /// "30 USDG" offers in the stablecoin.
    price_eth: OrderPrice,
    /// Default 24 hours.
    #[schemars(range(min = 60, max = 15_552_000))]
    expiry_seconds: Option<u32>,
}

impl Input {
    fn lifetime(&self) -> Duration {
        Duration::from_secs(self.expiry_seconds.unwrap_or(86_400).into())
    }

    async fn collection(&self, call: &Call<'_>) -> Result<Known, Refusal> {
        match self.contract_address {
            Some(contract) => inputs::require_same(call, &self.collection_slug, contract).await,
            None => self.collection_slug.as_slug(call, Reach::Outside).await,
        }
    }
}

#[derive(Deserialize, Serialize)]
pub struct Offer {
    collection: Collection,
    id: Option<TokenId>,
    #[serde(flatten)]
    pricing: Pricing,
    draft: Draft,
}

fn wanted(collection: &Collection, id: Option<TokenId>) -> String {
    id.map_or_else(|| format!("any item of {}", collection.label()), |id| collection.label_items(&[id]))
}

/// Enough of the wrapped coin, and of an allowance, for this offer and the wallet's open ones to all be filled. Any
/// other currency must be there already.
async fn backing(planning: &Planning<'_>, currency: &Token, price: Amount) -> Result<Vec<Step>, Refusal> {
    let Planning { market, chain, wallet, .. } = *planning;
    let (held, (needed, approvals)) = futures::try_join!(
        chain.probe(Probe::Balance { holder: wallet, asset: currency.asset }),
        market.conduit_allowance(chain, wallet, currency, price)
    )?;
    let (coin, missing, mut steps) = (native(chain), needed.saturating_sub(held).min(price), Vec::new());
    if currency.asset.contract() != Some(chain.info.wrapped_native) || planning.has_spent(Asset::Native) {
        amounts::require_balance(chain, wallet, currency, price).await?;
    } else if !missing.is_zero() {
        amounts::require_balance(chain, wallet, &coin, missing).await?;
        steps.push(swaps::wrapping_step(chain, wallet, &coin, currency, missing));
    }
    steps.extend(approvals);
    Ok(steps)
}

impl Tool for NftOffer {
    type Input = Input;
    const SPEC: Spec = super::trading(
        "nft_offer",
        "Offer on an NFT",
        "Signs a Seaport offer on one item, or on any item of a collection. For one in WETH it wraps the ETH that is missing.",
    );
}

impl Transaction for NftOffer {
    type Intent = Offer;

    async fn understand(call: &Call<'_>, input: &Input) -> Result<String, Refusal> {
        let known = input.collection(call).await?;
        Ok(format!(
            "Offer {} on {}, {}",
            input.price_eth.stated(call.chain)?,
            wanted(&known, input.token_id),
            signing::lasting(input.lifetime())
        ))
    }

    async fn resolve(call: &Call<'_>, input: &Input) -> Result<Offer, Refusal> {
        let (known, id) = (input.collection(call).await?, input.token_id);
        let (draft, required) = call
            .market()
            .draft_order(call.chain, call.wallet.address, &known, Side::Offer, id.is_none(), input.lifetime())
            .await?;
        let pricing = input.price_eth.fixed(call, Side::Offer, &draft, required).await?;
        Ok(Offer { collection: known.collection, id, pricing, draft })
    }

    async fn plan(planning: &Planning<'_>, offer: &Offer) -> Result<Plan, Refusal> {
        let (Planning { market, chain, wallet, .. }, Offer { collection, id, pricing, draft }) =
            (planning, offer);
        let (currency, price) = (pricing.currency(chain, Side::Offer)?, pricing.price);
        let ((), mut steps) =
            futures::try_join!(steps::require_current(chain, draft), backing(planning, &currency, price))?;
        let contract =
            currency.asset.contract().ok_or_else(|| Refusal::internal("an offer is in no token"))?;
        let item = id.map_or(collection.any_item(), |id| collection.item(id));
        let bounds = Bounds {
            spend: vec![Spend::up_to(currency.asset, price)],
            receive: vec![Receive::at_least(item, *wallet, Amount::ONE)],
            ..Bounds::default()
        };
        let label =
            format!("Sign the offer of {} on {}", StatedPrice::of(&currency, price), wanted(collection, *id));
        steps.push(Step::signing(
            label,
            chain.key(),
            vec![draft.offer(collection, *id, contract, price)],
            bounds,
        ));
        let mut plan = Plan { warnings: signing::warnings(chain, draft, pricing), ..Plan::of(steps) };
        plan.warnings.extend(steps::unverified_warning(collection));
        market.mind_earlier_orders(chain, *wallet, &mut plan, collection, id.as_slice()).await?;
        let worth = market.in_coin(chain, currency.asset, price).await?;
        market.judge_prices(chain, *wallet, &mut plan, &[(item, worth)], Purpose::Buying).await?;
        Ok(plan)
    }
}
