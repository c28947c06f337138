//! Queues snipes' purchases as soon as the book has something for them. Every worker does: each purchase is counted
//! against its snipe's bounds under a lock.

use std::{collections::HashMap, time::Duration};

use chrono::Utc;
use countersign_capabilities::mandates::firing::request;
use countersign_rules::{
    amount::Amount,
    flags::Flags,
    mandate::{self, Event, Mandate},
    nft::COIN_DECIMALS,
    refusal::Refusal,
};
use countersign_store::{
    events::Topic,
    mandates::{self, Situated, snipes},
};

use super::firing;
use crate::Worker;

/// For what nothing announces: a failed purchase that frees budget, or a switch that is turned on again.
const PAUSE: Duration = Duration::from_secs(2);

pub async fn fire_forever(worker: &Worker) {
    let mut news = worker.services.events.subscribe(Topic::Nfts);
    loop {
        // A failure has been logged.
        if !fire(worker).await.unwrap_or(false) {
            news.changed_within(worker.settings.pause(PAUSE)).await;
        }
    }
}

/// One purchase for each snipe, so that none crowds out the rest. True if there was any.
async fn fire(worker: &Worker) -> Result<bool, Refusal> {
    let (services, pool) = (&worker.services, &worker.services.pool);
    let ids = snipes::with_listings(pool).await?;
    if ids.is_empty() {
        return Ok(false);
    }
    let reading = async { Ok(mandates::situate(pool, mandates::by_ids(pool, &ids).await?).await?) };
    let ((mut all, flags), mut has_fired) = (futures::try_join!(reading, services.current_flags())?, false);
    all.retain(|one| one.mandate.snipe_ceiling(&one.around, &flags, Utc::now()).is_some());
    all.sort_by_key(|one| one.mandate.id);
    for Situated { mandate, .. } in &all {
        has_fired |= purchase(worker, mandate, &flags).await.unwrap_or(false);
    }
    Ok(has_fired)
}

/// Queues the next purchase that the snipe's bounds allow. False if there is none, or it may not fire now.
async fn purchase(worker: &Worker, read: &Mandate, flags: &Flags) -> Result<bool, Refusal> {
    let (services, chain) = (&worker.services, worker.services.market.chains.get(&read.chain)?);
    // With no price, policy still has its say.
    let coin_price = match read.may_link() {
        true => None,
        false => {
            chain.unless_silent(services.market.firm_price(chain, chain.info.nft_unit())).await.ok().flatten()
        }
    };
    let value_of = |amount: Amount| coin_price.as_ref().map(|price| price.value_of(amount, COIN_DECIMALS));
    let mut tx = services.pool.begin().await?;
    let (mut locked, now) = mandates::lock(&mut tx, &[read.acting_connection_id], &[read.id]).await?;
    let Some(Situated { mandate, around }) =
        locked.pop().filter(|one| one.mandate.acting_connection_id == read.acting_connection_id)
    else {
        return Ok(false);
    };
    let Some(ceiling) = mandate.snipe_ceiling(&around, flags, now) else { return Ok(false) };
    let Some(target) = snipes::take_target(&mut tx, &mandate, ceiling).await? else { return Ok(false) };
    let event = Event::Listed { listing: target.listing, value: value_of(target.listing.price), flags };
    let changes = mandate::step(&mandate, &around, event, now)?;
    let fired = changes
        .fired
        .as_ref()
        .map(|firing| request(&mandate, &around, firing, &HashMap::new(), target.is_tried_again))
        .transpose()?;
    let has_fired = fired.is_some();
    firing::write(&mut tx, &[(changes, fired)]).await?;
    tx.commit().await?;
    Ok(has_fired)
}
