//! What a mandate has to say of an action that it made.

use chrono::Utc;
use countersign_market::swaps::spender_behind;
use countersign_providers::{Chain, tokens::probe::Probe};
use countersign_rules::{
    address::Address,
    custody::Custody,
    ids::ActionId,
    lifecycle::{Action, TakenStep, why},
    mandate::{Doubt, Funds, Terms, Warrant},
    origin::Origin,
    plan::Plan,
    refusal::Refusal,
};
use countersign_store::{
    Pool,
    actions::steps,
    mandates::{self, snipes},
};
use futures::future::try_join_all;

pub struct Warranted {
    pub warrant: Warrant,
    /// The sender's steps that are in no final block, if an earlier firing is in doubt.
    unfinalized: Vec<TakenStep>,
}

impl Warranted {
    /// Fails if the mandate no longer wants the action.
    pub async fn of(pool: &Pool, chain: &Chain, action: &Action) -> Result<Self, Refusal> {
        if action.origin != Origin::Mandate {
            return Ok(Self { warrant: Warrant::NONE, unfinalized: Vec::new() });
        }
        let mandate = mandates::that_fired(pool, action.id).await?.ok_or_else(why::mandate_changed)?;
        let listing = if matches!(mandate.terms, Terms::Snipe(_)) {
            snipes::listing_of(pool, action.id).await?
        } else {
            None
        };
        let warrant = mandate.warrant(action.id, listing.as_ref(), chain.info.wrapped_native, Utc::now())?;
        let unfinalized = if warrant.doubt.is_some() {
            steps::unfinalized(pool, &action.sender()).await?
        } else {
            Vec::new()
        };
        Ok(Self { warrant, unfinalized })
    }

    /// The one that a firing in doubt has left approved.
    pub fn router(&self) -> Option<Address> {
        self.warrant.doubt.as_ref()?.router(&self.unfinalized)
    }

    /// For a spender's firing: its own mark, and those of the firings in doubt.
    pub fn marks(&self, action: &Action) -> Vec<ActionId> {
        let in_doubt = self.warrant.doubt.iter().flat_map(|doubt| doubt.actions.iter().copied());
        (action.origin == Origin::Mandate).then_some(action.id).into_iter().chain(in_doubt).collect()
    }

    /// Fails unless the plan and the firings in doubt can never all go through.
    pub async fn require_exclusion(
        &self,
        chain: &Chain,
        action: &Action,
        plan: &Plan,
    ) -> Result<(), Refusal> {
        let Some(doubt) = &self.warrant.doubt else { return Ok(()) };
        let (owner, asset) = (action.wallet, doubt.asset);
        // What is planned in the same line is not stored yet. A firing waits until it is, and then judges it.
        if chain.has_calls_ahead().await {
            return Err(Doubt::refusal());
        }
        if action.custody == Custody::Permitted {
            let excludes = doubt.are_all_guarded(&self.unfinalized)
                && chain.are_marks_unused(action.sender, &doubt.actions).await?;
            return if excludes { Ok(()) } else { Err(Doubt::refusal()) };
        }
        let (contract, router) = asset.contract().zip(self.router()).ok_or_else(Doubt::refusal)?;
        let probes = [Probe::Allowance { contract, owner, spender: spender_behind(chain, router) }];
        let (count, amounts) = futures::try_join!(chain.nonce(action.sender), chain.probe_all(&probes))?;
        // Asked afterwards. What was read says nothing unless the failures are in its chain.
        let blocks = Vec::from_iter(
            doubt.steps(&self.unfinalized).filter_map(|step| step.block_number.zip(step.block_hash)),
        );
        let found = try_join_all(blocks.iter().map(|(number, _)| chain.block(*number))).await?;
        let stands = blocks.iter().zip(found).all(|((number, hash), block)| {
            *number <= count.block && block.is_some_and(|block| block.hash == *hash)
        });
        if !stands {
            return Err(chain.is_behind());
        }
        let funds = amounts[0].map(|allowance| Funds { nonce: count.nonce, allowance });
        if funds.is_some_and(|funds| doubt.is_excluded_by(plan, &self.unfinalized, funds)) {
            Ok(())
        } else {
            Err(Doubt::refusal())
        }
    }
}
