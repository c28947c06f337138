use countersign_market::nfts::currencies;
use countersign_providers::nfts::seaport;
use countersign_rules::{
    address::{Address, Hash},
    bounds::Bounds,
    nft::Order,
    plan::{Plan, Step},
    refusal::{ErrorCode, Refusal},
};
use countersign_store::nfts::collections;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Call,
    tool::{Planning, Spec, Tool, Transaction},
};

pub struct NftCancelOrder;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    order_hash: Hash,
    protocol_address: Address,
}

#[derive(Deserialize, Serialize)]
pub struct Cancellation {
    order: Order,
    label: String,
}

impl Tool for NftCancelOrder {
    type Input = Input;
    const SPEC: Spec = super::trading(
        "nft_cancel_order",
        "Cancel an NFT order",
        "Cancels one of the wallet's listings or offers on the chain. It works in safe mode too.",
    );
}

impl Transaction for NftCancelOrder {
    type Intent = Cancellation;

    async fn understand(call: &Call<'_>, input: &Input) -> Result<String, Refusal> {
        Ok(Self::resolve(call, input).await?.label)
    }

    async fn resolve(call: &Call<'_>, input: &Input) -> Result<Cancellation, Refusal> {
        let stored = call.market().order(call.chain, input.order_hash, input.protocol_address).await?;
        let maker = stored.order.offerer;
        if maker != call.wallet.address {
            return Err(match call.caller.wallets.iter().any(|wallet| wallet.address == maker) {
                true => ErrorCode::InvalidInput.because(format!(
                    "That order is another of the account's wallets'. Give wallet: {maker}."
                )),
                false => ErrorCode::NotFound
                    .because("This wallet has no such order.")
                    .advising("nft_portfolio lists its open ones."),
            });
        }
        if stored.state.is_closed() {
            return Err(
                ErrorCode::AlreadyClaimed.because(format!("It is too late: the order is {}.", stored.state))
            );
        }
        let known = collections::get(call.pool(), call.chain.key(), stored.collection_id).await?;
        let terms = stored
            .order
            .terms()
            .ok_or_else(|| Refusal::internal("the book has an order of no known shape"))?;
        let item = terms.token_id.map_or_else(|| known.label(), |id| known.label_items(&[id]));
        let price = currencies::stated(call.chain, terms.currency, terms.price)?;
        Ok(Cancellation {
            label: format!("Cancel the {price} {} for {item}", terms.side),
            order: stored.order.0,
        })
    }

    async fn plan(planning: &Planning<'_>, cancellation: &Cancellation) -> Result<Plan, Refusal> {
        let (chain, Cancellation { order, label }) = (planning.chain, cancellation);
        let step = Step::call(
            label.clone(),
            chain.key(),
            seaport::cancel(chain.nft_venue()?, order),
            Bounds::default(),
        );
        Ok(Plan { is_retreat: true, cancels: Some(seaport::hash(order)), ..Plan::of(vec![step]) })
    }
}
