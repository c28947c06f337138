use countersign_market::{
    amounts,
    nfts::{Purpose, Reach, steps},
    tokens::native,
};
use countersign_providers::{
    Chain,
    nfts::seadrop::{self, Stage},
};
use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::Asset,
    bounds::{Bounds, Receive, Spend},
    nft::Collection,
    plan::{FloorTerms, Plan, Step},
    refusal::{ErrorCode, Refusal},
};
use countersign_store::nfts::time_of;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::inputs::{Eth, Words};
use crate::{
    Call,
    tool::{Planning, Spec, Tool, Transaction},
    views::nft::in_words,
};

pub struct NftMint;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    collection_slug: Words,
    #[schemars(range(min = 1, max = 20))]
    quantity: u8,
    /// Default: today's price.
    max_total_eth: Option<Eth<true>>,
}

#[derive(Deserialize, Serialize)]
pub struct Mint {
    collection: Collection,
    quantity: u8,
    total: Amount,
}

/// The stage and its fee's recipient, if the wallet can mint so many now for no more than `at_most`.
async fn open_stage(
    chain: &Chain,
    wallet: Address,
    collection: &Collection,
    quantity: u8,
    at_most: Option<Amount>,
) -> Result<(Stage, Address, Address), Refusal> {
    let (label, wanted) = (collection.label(), Amount::from(u128::from(quantity)));
    let (minting, now) =
        futures::try_join!(chain.minting(collection.contract_address, wallet), steps::now(chain))?;
    let none = || {
        ErrorCode::Unsupported
            .because(format!("{label} has no public mint on SeaDrop."))
            .advising("nft_drops lists those that have.")
    };
    let minting = minting.ok_or_else(none)?;
    let (stage, when) = (minting.stage, |time| time_of(time).format("%Y-%m-%d %H:%M UTC"));
    let total = stage.price.saturating_mul(wanted);
    let obstacle = if now < stage.starts_at {
        format!("The mint of {label} starts at {}.", when(stage.starts_at))
    } else if now > stage.ends_at {
        format!("The mint of {label} ended at {}.", when(stage.ends_at))
    } else if wanted > minting.left_in_all {
        format!("quantity: {label} has {} left to mint.", minting.left_in_all)
    } else if wanted > minting.left_for_wallet {
        format!(
            "quantity: A wallet may mint {} of {label}, and this one has {} left.",
            stage.per_wallet, minting.left_for_wallet
        )
    } else if let Some(at_most) = at_most.filter(|at_most| total > *at_most) {
        return Err(ErrorCode::PriceMoved.because(format!(
            "The mint costs {}, over the limit of {}.",
            in_words(chain, total, None),
            in_words(chain, at_most, None)
        )));
    } else {
        return Ok((stage, minting.fee_recipient.ok_or_else(none)?, minting.payout));
    };
    Err(ErrorCode::InvalidInput.because(obstacle))
}

impl Tool for NftMint {
    type Input = Input;
    const SPEC: Spec =
        super::trading("nft_mint", "Mint NFTs", "Mints from a collection's public SeaDrop stage.");
}

impl Transaction for NftMint {
    type Intent = Mint;

    async fn understand(call: &Call<'_>, input: &Input) -> Result<String, Refusal> {
        let Mint { collection, quantity, .. } = Self::resolve(call, input).await?;
        // The price is read again when the action is planned, so the title promises only what the client capped.
        let price = input.max_total_eth.map_or_else(
            || "at the drop's price".to_owned(),
            |at_most| format!("for at most {}", at_most.in_words(call.chain)),
        );
        Ok(format!("Mint {quantity} of {} {price}", collection.label()))
    }

    async fn resolve(call: &Call<'_>, input: &Input) -> Result<Mint, Refusal> {
        let (collection, quantity) =
            (input.collection_slug.as_slug(call, Reach::Outside).await?.collection, input.quantity);
        let at_most = input.max_total_eth.map(|at_most| at_most.0);
        let (stage, ..) = open_stage(call.chain, call.wallet.address, &collection, quantity, at_most).await?;
        Ok(Mint { collection, quantity, total: stage.price.times(quantity.into()) })
    }

    async fn plan(planning: &Planning<'_>, mint: &Mint) -> Result<Plan, Refusal> {
        let (Planning { market, chain, wallet, .. }, Mint { collection, quantity, .. }) = (planning, mint);
        let (stage, fee_recipient, payout) =
            open_stage(chain, *wallet, collection, *quantity, Some(mint.total)).await?;
        let total = stage.price.times((*quantity).into());
        amounts::require_balance(chain, *wallet, &native(chain), total).await?;
        let bounds = Bounds {
            spend: Vec::from_iter((!total.is_zero()).then(|| Spend::up_to(Asset::Native, total))),
            receive: vec![Receive::at_least(collection.any_item(), *wallet, u128::from(*quantity).into())],
            ..Bounds::default()
        };
        let call =
            seadrop::mint(chain.seadrop()?, collection.contract_address, fee_recipient, *quantity, total);
        let step =
            Step::call(format!("Mint {quantity} of {}", collection.label()), chain.key(), call, bounds);
        // A new collection has no floor, and its price is the creator's to set.
        let floor = market.going_price(chain, *wallet, collection.any_item(), Purpose::Buying).await?;
        Ok(Plan {
            floor: floor
                .and_then(|floor| stage.price.share_of(floor))
                .map(|share_of_floor| FloorTerms { share_of_floor, is_sale: false }),
            warnings: Vec::from_iter(steps::unverified_warning(collection)),
            payees: vec![fee_recipient, payout],
            ..Plan::of(vec![step])
        })
    }
}
