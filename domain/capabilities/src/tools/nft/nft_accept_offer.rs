use countersign_market::nfts::{Purpose, currencies, steps};
use countersign_providers::nfts::seaport;
use countersign_rules::{
    address::{Address, Hash},
    amount::Amount,
    bounds::{Bounds, Receive, Spend},
    nft::{Collection, Side, Terms, TokenId},
    plan::{Plan, Step},
    refusal::{ErrorCode, Refusal},
};
use countersign_store::nfts::collections::Known;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::inputs;
use crate::{
    Call,
    tool::{Planning, Spec, Tool, Transaction},
};

pub struct NftAcceptOffer;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    contract_address: Address,
    token_id: TokenId,
    order_hash: Hash,
    protocol_address: Address,
}

#[derive(Deserialize, Serialize)]
pub struct Sale {
    collection: Collection,
    id: TokenId,
    order: Hash,
    proceeds: Amount,
}

fn gone() -> Refusal {
    ErrorCode::PriceMoved
        .because("The offer has been filled or withdrawn, or its maker cannot pay.")
        .advising("nft_orderbook lists those that are open.")
        .lasting()
}

impl Input {
    async fn offer(&self, call: &Call<'_>) -> Result<(Known, Terms), Refusal> {
        let stored = call.market().order(call.chain, self.order_hash, self.protocol_address).await?;
        let (known, id) = (inputs::at_contract(call, self.contract_address).await?, self.token_id);
        let terms = stored.order.terms().filter(|terms| {
            terms.side == Side::Offer
                && terms.contract == known.contract_address
                && terms.token_id.is_none_or(|wanted| wanted == id)
        });
        let terms = terms.ok_or_else(|| {
            ErrorCode::InvalidInput
                .because(format!("That order is no offer on {}.", known.label_items(&[id])))
        })?;
        if stored.order.offerer == call.wallet.address {
            return Err(ErrorCode::InvalidInput
                .because("That offer is the wallet's own. nft_cancel_order withdraws it."));
        }
        if stored.state.is_closed() { Err(gone()) } else { Ok((known, terms)) }
    }
}

impl Tool for NftAcceptOffer {
    type Input = Input;
    const SPEC: Spec = super::trading(
        "nft_accept_offer",
        "Accept an NFT offer",
        "Sells an item to an offer from nft_orderbook, for WETH or the stablecoin.",
    );
}

impl Transaction for NftAcceptOffer {
    type Intent = Sale;

    async fn understand(call: &Call<'_>, input: &Input) -> Result<String, Refusal> {
        let ((known, terms), id) = (input.offer(call).await?, input.token_id);
        steps::require_held(call.chain, call.wallet.address, &known, &[id]).await?;
        // So that the plan knows of a better offer. The sale does not need it, and a failure has been logged.
        let _ = call.market().fetch_best(call.chain, &known, Side::Offer, id).await;
        let proceeds = currencies::stated(call.chain, terms.currency, terms.proceeds)?;
        Ok(format!("Sell {} to an offer, for {proceeds}", known.label_items(&[id])))
    }

    async fn resolve(call: &Call<'_>, input: &Input) -> Result<Sale, Refusal> {
        let (Known { collection, .. }, Terms { proceeds, .. }) = input.offer(call).await?;
        Ok(Sale { collection, id: input.token_id, order: input.order_hash, proceeds })
    }

    async fn plan(planning: &Planning<'_>, sale: &Sale) -> Result<Plan, Refusal> {
        let (Planning { market, chain, wallet, .. }, Sale { collection, id, order, proceeds }) =
            (planning, sale);
        let (item, ids, hashes) = (collection.item(*id), [*id], [*order]);
        let ((), approval, mut open, now) = futures::try_join!(
            steps::require_held(chain, *wallet, collection, &ids),
            steps::approval(chain, *wallet, collection, &ids),
            market.still_open(chain, &hashes),
            steps::now(chain)
        )?;
        let offer =
            market.fillable(chain, &open.pop().ok_or_else(gone)?, *wallet, item).await?.ok_or_else(gone)?;
        let bounds = Bounds {
            spend: vec![Spend::up_to(item, Amount::ONE)],
            receive: vec![Receive::at_least(offer.terms.currency, *wallet, *proceeds)],
            ..Bounds::default()
        };
        let deadline = now + planning.patience.as_secs();
        let call = seaport::accept(chain.nft_venue()?, *wallet, &offer, item, deadline);
        let step = Step {
            deadline: Some(deadline),
            ..Step::call(format!("Sell {}", collection.label_items(&ids)), chain.key(), call, bounds)
        };
        let mut plan = Plan::of(approval.into_iter().chain([step]).collect());
        plan.payees.extend(offer.order.recipients());
        market.mind_earlier_orders(chain, *wallet, &mut plan, collection, &ids).await?;
        let worth = market.in_coin(chain, offer.terms.currency, *proceeds).await?;
        market.judge_prices(chain, *wallet, &mut plan, &[(item, worth)], Purpose::Selling).await?;
        let better = market.better_offer(chain, *wallet, item, worth).await?;
        plan.warnings.extend(better.clone());
        plan.for_owner.extend(better);
        Ok(plan)
    }
}
