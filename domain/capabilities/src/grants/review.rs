//! Reads grants on the chain, and acts on what has changed there, whoever changed it.

use chrono::Utc;
use countersign_market::nfts::steps::now;
use countersign_providers::{Chain, tokens::probe::Probe};
use countersign_rules::{
    address::Address,
    asset::{Asset, Token},
    custody::Custody,
    grant::{Grant, GrantState},
    ids::CustomerId,
    notice::Notice,
    origin::{Actor, Origin},
    preferences::Preferences,
    refusal::{ErrorCode, Refusal},
};
use countersign_store::{
    Tx,
    accounts::{
        customers,
        grants::{self, StoredGrant},
    },
    actions::last_steps,
    notices,
    operating::audit::{self, Subject},
    queue::runs,
};
use serde_json::json;

use super::spenders::Float;
use crate::{
    Call, Toolbox,
    submit::{Asker, Request},
};

/// Clicks and reviews that come within so many seconds make one action.
const RETURN_WINDOW_SECONDS: i64 = 30;

#[derive(Default)]
pub(super) struct Reading {
    pub grants: Vec<StoredGrant>,
    block: u64,
}

impl Toolbox {
    /// The same grants in the same order, as they are in one block.
    pub(super) async fn read_grants(
        &self,
        chain: &Chain,
        stored: &[StoredGrant],
    ) -> Result<Reading, Refusal> {
        let Some(seen) = stored.iter().map(|one| one.seen_block).max() else { return Ok(Reading::default()) };
        let (grants, wallets): (Vec<_>, Vec<_>) =
            stored.iter().map(|one| (&one.grant, one.grant.wallet)).unzip();
        let floats = Vec::from_iter(
            grants.iter().map(|grant| Probe::Balance { holder: grant.spender, asset: Asset::Native }),
        );
        let oldest = last_steps::of(&self.pool, chain.key(), &wallets).await?.oldest_readable.max(seen);
        let reading = async {
            let now = now(chain).await?;
            let (standings, floats, rates) =
                futures::try_join!(chain.standings(&grants, now), chain.probe_all(&floats), chain.rates())?;
            let current = stored.iter().zip(standings).zip(floats).map(|((was, standing), float)| {
                let standing = standing.after(
                    was.standing,
                    was.grant.periodic.is_none(),
                    float.unwrap_or_default(),
                    rates.price,
                );
                StoredGrant { standing, ..was.clone() }
            });
            Ok(Reading { grants: current.collect(), block: chain.block_read().unwrap_or(oldest) })
        };
        chain.unless_silent(chain.at_one_block(oldest, Box::pin(reading))).await
    }

    /// While its chain is down, a token that is not verified has no name.
    pub(super) async fn token_of(&self, chain: &Chain, grant: &Grant) -> Token {
        let known = chain.unless_silent(self.market.token_or_unknown(chain, grant.asset)).await;
        known.unwrap_or_else(|_| Token::unknown(chain.key(), grant.asset))
    }

    /// A failure with one of them has been logged, and stops no other.
    pub async fn review_grants(&self, chain: &Chain, stored: &[StoredGrant]) -> Result<(), Refusal> {
        let Reading { grants, block } = self.read_grants(chain, stored).await?;
        for (was, now) in stored.iter().zip(&grants).filter(|(was, now)| was.standing != now.standing) {
            if let Err(refusal) = Box::pin(self.note_change(chain, was, now, block)).await {
                tracing::warn!(grant = %was.grant.id, error = %refusal.error, "a change to a grant could not be noted");
            }
        }
        Ok(())
    }

    async fn note_change(
        &self,
        chain: &Chain,
        was: &StoredGrant,
        now: &StoredGrant,
        block: u64,
    ) -> Result<(), Refusal> {
        let (StoredGrant { customer_id: customer, grant, standing, .. }, before) = (now, was.standing.state);
        if before == standing.state {
            return Ok(grants::note(&self.pool, was, *standing, block).await.map(drop)?);
        }
        let (token, name, mut tx) =
            (self.token_of(chain, grant).await, &chain.info.name, self.pool.begin().await?);
        let preferences = customers::lock(&mut tx, *customer).await?;
        if !grants::note(&mut *tx, was, *standing, block).await? {
            return Ok(());
        }
        let (was_in_force, is_in_force) = (before.is_in_force(), standing.state.is_in_force());
        let (has_begun, has_ended) = (is_in_force && !was_in_force, was_in_force && !is_in_force);
        let terms = grant.in_words(&token, standing.left.max(was.standing.left));
        let notice = if has_begun {
            let is_switched_on = before == GrantState::Offered
                && is_owners_word(grant, &token)
                && switch_on(&mut tx, *customer, preferences).await?;
            Some(Notice::granted(*customer, grant, name, &terms, is_switched_on))
        } else {
            (has_ended || before == GrantState::Live)
                .then(|| Notice::grant_stopped(*customer, grant, name, &token.label(), standing.state))
        };
        notices::post(&mut *tx, notice.as_slice()).await?;
        if has_begun || has_ended {
            let detail = json!({ "chain": grant.chain, "wallet": grant.wallet, "terms": terms, "state": standing.state });
            let event = if has_begun { "grant_made" } else { "grant_ended" };
            audit::record(&mut *tx, Subject::Customer(*customer), Actor::Worker, event, detail).await?;
        }
        let is_last =
            has_ended && !grants::any_in_force(&mut *tx, &grant.chain, *customer, grant.wallet).await?;
        tx.commit().await?;
        if is_last && Float::read(self, chain, grant.wallet, grant.spender).await?.is_worth_returning() {
            self.return_float(*customer, grant.wallet, chain).await?;
        }
        Ok(())
    }

    /// Queues the action, and does not wait for it.
    pub async fn return_float(
        &self,
        customer: CustomerId,
        wallet: Address,
        chain: &Chain,
    ) -> Result<(), Refusal> {
        let owner = self.owner(customer).await?;
        let call = Call::new(self, &owner, Some(chain.key()), Some(wallet))?;
        call.wallet.spender.ok_or_else(|| ErrorCode::NotFound.because("That wallet has no spender."))?;
        let id = format!("float:{}:{wallet}:{}", chain.key(), Utc::now().timestamp() / RETURN_WINDOW_SECONDS);
        let request = Request {
            tool: runs::RETURN_FLOAT,
            origin: Origin::Owner,
            fields: json!({}),
            client_request_id: Some(&id.parse()?),
            title: Some(&format!("Return the gas float on {} to the wallet", chain.info.name)),
            first_chain: None,
            asked: None,
            intent: Some(json!({})),
        };
        let flags = self.current_flags().await?;
        let asker = Asker { custody: Custody::Permitted, ..call.asker(&flags) };
        self.submit(request.for_queue(&asker)?, None).await.map(drop)
    }
}

/// A stranger's token can report an allowance that the owner never gave.
pub(super) fn is_owners_word(grant: &Grant, token: &Token) -> bool {
    grant.periodic.is_some() || token.verified
}

/// Whether a new grant turns unattended trading on. Making one is the owner's own word for that, but says nothing of a
/// wallet whose key the server has.
pub(super) fn would_switch_on(wallets: &[customers::Wallet], preferences: Preferences) -> bool {
    !preferences.allow_unattended() && wallets.iter().all(|wallet| wallet.custody == Custody::External)
}

async fn switch_on(tx: &mut Tx, customer: CustomerId, before: Preferences) -> Result<bool, Refusal> {
    if !would_switch_on(&customers::wallets(&mut **tx, customer).await?, before) {
        return Ok(false);
    }
    let after = Preferences { delegated: true, confirm_every_action: false, ..before };
    customers::set_preferences(tx, customer, before, after, Actor::Owner).await?;
    Ok(true)
}
