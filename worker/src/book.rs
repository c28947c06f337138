//! Keeps one chain's order book: true to the chain, and in step with OpenSea.

use std::{convert::Infallible, time::Duration};

use alloy::primitives::Bytes;
use countersign_capabilities::Toolbox;
use countersign_providers::{
    Chain,
    nfts::opensea::{OpenSea, Shelf},
};
use countersign_rules::{
    nft::{Omission, Side},
    refusal::Refusal,
};
use countersign_store::nfts::{
    collections, orders,
    syncing::{self, Bookmark},
};
use tokio::time::sleep;

const ORDERS_PER_REVIEW: u16 = 48;
const BUSY_PAUSE: Duration = Duration::from_millis(400);
const IDLE_PAUSE: Duration = Duration::from_secs(1);
const REPRICING_PAUSE: Duration = Duration::from_secs(5);
/// Of each side of a collection, in one turn. The book has OpenSea's 500 cheapest listings.
const MOST_PAGES: usize = 5;

/// It does not depend on the index, since budgets are freed here.
pub async fn keep(services: &Toolbox, chain: &Chain) -> Infallible {
    if chain.info.nfts.is_none() {
        return std::future::pending().await;
    }
    let repricing = repeat(|| async {
        sleep(REPRICING_PAUSE).await;
        services.market.reprice_orders(chain, None).await.map(|()| false)
    });
    let filling = repeat(|| services.market.follow_a_fill(chain));
    let reviewing = async { tokio::join!(repeat(|| review(services, chain)), repricing, filling).0 };
    let Some(opensea) = &chain.opensea else { return reviewing.await };
    let posting = repeat(|| post(services, chain, opensea));
    tokio::join!(reviewing, posting, repeat(|| sync(services, chain, opensea))).0
}

/// `work` says whether it found any. A failure has been logged.
async fn repeat<Work: Future<Output = Result<bool, Refusal>>>(work: impl Fn() -> Work) -> Infallible {
    loop {
        sleep(if work().await == Ok(true) { BUSY_PAUSE } else { IDLE_PAUSE }).await;
    }
}

async fn review(services: &Toolbox, chain: &Chain) -> Result<bool, Refusal> {
    let due = orders::due(&services.pool, chain.key(), ORDERS_PER_REVIEW).await?;
    if due.is_empty() {
        return Ok(false);
    }
    chain.give_way(Duration::from_millis(100)).await;
    let finalized =
        if due.iter().any(|order| order.state.is_closed()) { chain.finalized_head().await? } else { None };
    services.market.review_orders(chain, &due, finalized).await.map(|()| true)
}

/// Whatever becomes of a posting, the same signed order is posted again until OpenSea answers.
async fn post(services: &Toolbox, chain: &Chain, opensea: &OpenSea) -> Result<bool, Refusal> {
    let (pool, key) = (&services.pool, chain.key());
    opensea.wait_out_limit().await;
    let Some(hash) = orders::take_for_posting(pool, key).await? else { return Ok(false) };
    for stored in orders::find(pool, key, &[hash]).await? {
        let slug = collections::get(pool, key, stored.collection_id).await?.opensea_slug;
        let is_taken = match (slug, stored.order.terms(), stored.signature) {
            (Some(slug), Some(terms), Some(signature)) => {
                opensea.post(&slug, &stored.order, terms, &Bytes::from(signature)).await?
            }
            _ => false,
        };
        orders::note_posted(pool, key, hash, is_taken).await?;
    }
    Ok(true)
}

async fn sync(services: &Toolbox, chain: &Chain, opensea: &OpenSea) -> Result<bool, Refusal> {
    let (pool, market) = (&services.pool, &services.market);
    let turn = || async {
        sleep(opensea.spacing()).await;
        opensea.wait_out_limit().await;
    };
    let Some(known) = collections::take_for_sync(pool, chain.key()).await? else { return Ok(false) };
    if known.opensea_slug.is_none() {
        turn().await;
    }
    let Some(place) = market.at_opensea(chain, &known).await? else { return Ok(true) };
    let (known, place, turn) = (&known, &place, &turn);
    // Gives the cursor of the first page that it did not read.
    let read = |shelf: Shelf, mut next: Option<String>, pages: usize| async move {
        for _ in 0..pages {
            turn().await;
            next = match market.read_from_opensea(chain, known, place, shelf, next.as_deref()).await {
                Ok(after) => after,
                Err(_) => {
                    turn().await;
                    market.read_from_opensea(chain, known, place, shelf, next.as_deref()).await?
                }
            };
            if next.is_none() {
                break;
            }
        }
        Ok::<_, Refusal>(next)
    };

    let now = countersign_store::now(pool).await?;
    if read(Shelf::Listings, None, MOST_PAGES).await?.is_some() {
        syncing::note_omission(pool, known.id, Side::Listing, Omission::DearerListings).await?;
    }
    syncing::delist_unseen(pool, known.id, Side::Listing, now).await?;

    // The best offer can be on any page, so all are read, over as many turns as that takes.
    let bookmark = syncing::take_bookmark(pool, known.id).await?;
    let started_at = bookmark.as_ref().map_or(now, |bookmark| bookmark.started_at);
    match read(Shelf::Offers, bookmark.map(|bookmark| bookmark.next_page), MOST_PAGES).await? {
        Some(next_page) => {
            syncing::leave_bookmark(pool, known.id, &Bookmark { next_page, started_at }).await?;
            read(Shelf::CollectionOffers, None, 1).await?;
        }
        None => {
            syncing::delist_unseen(pool, known.id, Side::Offer, started_at).await?;
            collections::note_synced(pool, known.id).await?;
        }
    }
    Ok(true)
}
