use chrono::{TimeDelta, Utc};
use countersign_market::nfts::{Reach, steps};
use countersign_rules::{
    amount::Amount,
    flags::Flags,
    ids::{MandateId, SnipeId},
    mandate::{Edit, Snipe, Terms},
    nft::Unit,
    nft::{TraitCriteria, Trigger},
    refusal::{ErrorCode, Refusal},
    report::Warning,
    text::quoted,
};
use countersign_store::{
    Tx, mandates,
    nfts::{
        CollectionId,
        collections::{self, Known},
        items,
    },
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::inputs::{Eth, Words};
use crate::{
    Call,
    mandates::{
        forecast,
        managing::{self, Family},
    },
    tool::{Requirement, Spec, Task, Tool},
    views::{mandates::Shown, snipe::SnipeView},
};

pub struct NftSnipeManage;

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Operation {
    Create,
    Cancel,
}

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    operation: Operation,
    /// To create; to cancel, all of that collection's.
    collection_slug: Option<Words>,
    /// To cancel one.
    snipe_id: Option<SnipeId>,
    /// Default on_reveal. on_listing also takes listings that are there already.
    trigger: Option<Trigger>,
    /// 1 is the rarest. Give this or trait_criteria, or both.
    #[schemars(range(min = 1))]
    max_rank: Option<i32>,
    /// {"Fur": ["Gold", "Grey"]}: one value of every trait.
    trait_criteria: Option<TraitCriteria>,
    /// Default: the budget.
    max_price_per_item_eth: Option<Eth>,
    /// For all items, without network fees.
    budget_eth: Option<Eth>,
    /// Default 1.
    #[schemars(range(min = 1, max = 50))]
    max_items: Option<u8>,
    /// Default 72.
    #[schemars(range(min = 1, max = 720))]
    expires_in_hours: Option<u16>,
}

pub enum Change {
    Arm(Box<Edit>, CollectionId, Vec<Warning>),
    Cancel(Vec<MandateId>),
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    /// The first of `snipes`.
    snipe_id: Option<SnipeId>,
    snipes: Vec<SnipeView>,
    fires_unattended: bool,
    warnings: Vec<Warning>,
    /// Where the owner can countersign or cancel it. Both name the same page.
    countersign_url: String,
    dashboard_url: String,
}

impl Tool for NftSnipeManage {
    type Input = Input;
    const SPEC: Spec = Spec {
        requirements: &[Requirement::NftMarket],
        ..super::trading(
            "nft_snipe_manage",
            "Arm or cancel a snipe",
            "A snipe buys listings unattended, by rank or traits, within a price, a budget and a count. It needs the embedded wallet.",
        )
    };
}

impl Task for NftSnipeManage {
    type Prepared = (Change, Flags);
    type Output = Output;

    async fn check(call: &Call<'_>, input: &Input) -> Result<(), Refusal> {
        input.change(call).await.map(drop)
    }

    async fn prepare(call: &Call<'_>, input: Input) -> Result<(Change, Flags), Refusal> {
        Ok((input.change(call).await?, call.services.current_flags().await?))
    }

    async fn commit(
        call: &Call<'_>,
        tx: &mut Tx,
        (change, flags): (Change, Flags),
    ) -> Result<Output, Refusal> {
        let (ids, remarks) = match change {
            Change::Arm(edit, collection, remarks) => {
                (vec![managing::create(call, tx, *edit, Some(collection)).await?], remarks)
            }
            Change::Cancel(ids) => {
                managing::cancel(call, tx, &ids).await?;
                (ids, Vec::new())
            }
        };
        let found = mandates::by_ids(&mut **tx, &ids).await?;
        let shown = Shown::all(call.services, tx, found, &flags).await?;
        let only = if let [only] = &shown[..] { Some(only) } else { None };
        let dashboard_url = only.map_or_else(
            || format!("{}/account/nfts", call.services.settings.web_origin),
            |only| only.url.clone(),
        );
        Ok(Output {
            summary: only.map_or_else(|| format!("Cancelled {} snipes.", shown.len()), Shown::summary),
            snipe_id: shown.first().map(|first| SnipeId(first.mandate.id.0)),
            snipes: shown.iter().filter_map(SnipeView::of).collect(),
            fires_unattended: only.is_some_and(Shown::fires_unattended),
            warnings: shown.iter().flat_map(|one| one.doubts.clone()).chain(remarks).collect(),
            countersign_url: dashboard_url.clone(),
            dashboard_url,
        })
    }
}

impl Input {
    async fn change(&self, call: &Call<'_>) -> Result<Change, Refusal> {
        match self.operation {
            Operation::Create => self.arming(call).await,
            Operation::Cancel => self.cancelled(call).await.map(Change::Cancel),
        }
    }

    async fn cancelled(&self, call: &Call<'_>) -> Result<Vec<MandateId>, Refusal> {
        let (pool, customer) = (call.pool(), call.caller.customer);
        let (found, contract) = match (self.snipe_id, &self.collection_slug) {
            (Some(SnipeId(id)), _) => {
                (Vec::from_iter(mandates::find(pool, customer, MandateId(id)).await?), None)
            }
            (None, Some(slug)) => {
                let contract = slug.as_slug(call, Reach::Index).await?.contract_address;
                (Family::Snipes.live_among(mandates::unclosed(pool, customer).await?), Some(contract))
            }
            (None, None) => {
                return Err(ErrorCode::InvalidInput.because("To cancel, give snipe_id or collection_slug."));
            }
        };
        let is_meant = |snipe: &Snipe, chain| {
            contract.is_none_or(|contract| {
                snipe.collection.contract_address == contract && chain == call.chain.key()
            })
        };
        let meant = found
            .iter()
            .filter(|one| matches!(&one.terms, Terms::Snipe(snipe) if is_meant(snipe, &one.chain)));
        Some(Vec::from_iter(meant.map(|one| one.id))).filter(|ids| !ids.is_empty()).ok_or_else(|| {
            ErrorCode::NotFound.because("This account has no such snipe. nft_snipe_status lists them.")
        })
    }

    async fn arming(&self, call: &Call<'_>) -> Result<Change, Refusal> {
        let traits = self.trait_criteria.clone().unwrap_or_default();
        let budget = self.budget_eth.map_or(Amount::ZERO, |budget| budget.0);
        let max_price = self.max_price_per_item_eth.map_or(budget, |price| price.0);
        let missing = [
            (self.collection_slug.is_none(), "collection_slug"),
            (self.max_rank.is_none() && traits.0.is_empty(), "max_rank or trait_criteria"),
            (
                budget.is_zero() || budget < max_price,
                "a budget_eth that covers one item at max_price_per_item_eth",
            ),
        ];
        managing::require_unattended(call, "A snipe", &missing)?;
        let slug =
            self.collection_slug.as_ref().ok_or_else(|| Refusal::internal("a snipe has no collection"))?;
        super::freshness(call).await?;
        let known = slug.as_slug(call, Reach::Outside).await?;
        collections::make_due(call.pool(), call.chain.key(), &[known.contract_address]).await?;
        let snipe = Snipe {
            collection: (*known).clone(),
            trigger: self.trigger.unwrap_or(Trigger::OnReveal),
            max_rank: self.max_rank,
            traits,
            unit: Unit { asset: call.chain.info.nft_unit(), symbol: call.chain.info.nft_symbol().to_owned() },
            max_price,
            budget,
            max_items: self.max_items.unwrap_or(1),
        };
        let mut remarks = why_it_may_not_fire(call, &known, &snipe).await?;
        remarks.extend(steps::unverified_warning(&known));
        let (terms, lifetime) =
            (Terms::Snipe(snipe.into()), TimeDelta::hours(self.expires_in_hours.unwrap_or(72).into()));
        let edit = Edit {
            edition: 0,
            forecast: forecast(call, &terms).await?,
            terms,
            expires_at: Utc::now() + lifetime,
            peak: None,
        };
        Ok(Change::Arm(edit.into(), known.id, remarks))
    }
}

async fn why_it_may_not_fire(call: &Call<'_>, known: &Known, new: &Snipe) -> Result<Vec<Warning>, Refusal> {
    let mut warnings = Vec::new();
    if known.is_revealed.is_none() && new.trigger == Trigger::OnReveal {
        warnings.push(Warning::new("reveal_unknown", "The collection's metadata has not been read yet. If it is already revealed, this will not fire. Check nft_traits shortly."));
    }
    if known.is_revealed != Some(true) {
        return Ok(warnings);
    }
    if new.trigger == Trigger::OnReveal {
        warnings.push(Warning::new("already_revealed", "The collection is already revealed, so this waits for a reveal that may never come. To buy now, use the trigger on_listing."));
    }
    for (name, value) in new
        .traits
        .0
        .iter()
        .flat_map(|(name, values)| values.iter().map(move |value| (name, value)))
        .collect::<Vec<_>>()
    {
        if !items::has_trait(call.pool(), known.id, name, value).await? {
            warnings.push(Warning::new(
                "unknown_trait",
                format!("No item has {} {}. nft_traits lists those there are.", quoted(name), quoted(value)),
            ));
        }
    }
    Ok(warnings)
}
