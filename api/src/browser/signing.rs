//! What a signing link shows. The link only locates: everything here needs the owner's sign-in, and none of it
//! has calldata that this server built.

use std::{sync::Arc, time::Duration};

use axum::{
    Json,
    extract::{FromRequestParts, Path, Query, State, rejection::QueryRejection},
    http::request::Parts,
};
use chrono::{DateTime, Utc};
use countersign_capabilities::views::ActionView;
use countersign_rules::{
    amount::Bps,
    ids::QuoteId,
    lifecycle::{Event, why},
    origin::Actor,
    particulars::Particulars,
    plan::Step,
    reader::Reader,
    refusal::{ErrorCode, Refusal},
    requester::Requester,
};
use countersign_store::{
    actions::{
        self, Record,
        quotes::{self, FirstQuote},
    },
    events::Topic,
    nfts::time_of,
    queue::jobs::{self, Job},
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{
    Answer,
    session::Owner,
    unanswered::{Blocker, Unanswered},
};
use crate::{App, Shared, failure::Failure};

const LONG_POLL: Duration = Duration::from_secs(20);
const REQUOTE_INTERVAL: Duration = Duration::from_secs(5);
const REQUOTE_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Serialize, TS)]
pub struct Signing {
    /// Grows with every change.
    revision: i32,
    /// The server's clock, for the countdown.
    now: DateTime<Utc>,
    /// What was asked, such as "Buy MEME with $25 of ETH".
    title: String,
    requester: Requester,
    /// The server has the wallet's key, so the owner countersigns instead of claiming.
    embedded: bool,
    /// The wallet's spender sends it, under the owner's grants.
    is_permitted: bool,
    /// Its owners may take hours to sign, and somebody else sends the transaction.
    is_contract_wallet: bool,
    action: ActionView,
    quote: Option<QuoteView>,
    /// What the present quote is set against, on any device.
    first_quotes: Vec<FirstQuote>,
    unanswered: Option<Unanswered>,
    /// It can come and go with no new revision.
    blocker: Option<Blocker>,
}

#[derive(Serialize, TS)]
pub struct Obstacle {
    message: String,
    /// Waiting does not help.
    is_lasting: bool,
}

#[derive(Serialize, TS)]
pub struct QuoteView {
    id: QuoteId,
    quoted_at: DateTime<Utc>,
    /// The steps still to sign; the first is next.
    steps: Vec<String>,
    /// How many of the first steps one prompt covers, in a wallet that can make several calls at once.
    steps_in_a_batch: usize,
    /// Set if the last step signs orders. The effects happen only if somebody fills those before then.
    orders_expire_at: Option<DateTime<Utc>>,
    /// The steps only bring the funds across a bridge. The purchase is quoted, and signed for, once they arrive.
    bridges_first: bool,
    /// The price as a share of the collection's floor.
    share_of_floor_bps: Option<Bps>,
    slippage_bps: Option<Bps>,
    price_impact_bps: Option<Bps>,
    pool_fee_bps: Option<Bps>,
    /// Why the action cannot be signed just now, if the last attempt to quote it failed.
    obstacle: Option<Obstacle>,
    particulars: Particulars,
    /// For an embedded wallet: the EIP-712 document to sign, as JSON text.
    countersignature: Option<String>,
}

/// The action behind the path's locator, if it is the signed-in customer's.
pub struct Link(pub Record);

fn no_such_link() -> Refusal {
    ErrorCode::NotFound.because("This link does not exist, or it belongs to another account.")
}

impl FromRequestParts<Arc<App>> for Link {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Failure> {
        let Owner(owner) = Owner::from_request_parts(parts, app).await?;
        let locator = Path::<String>::from_request_parts(parts, app).await.ok();
        let locator = locator
            .filter(|locator| locator.bytes().all(|b| b.is_ascii_hexdigit()))
            .ok_or_else(no_such_link)?;
        let record = actions::record_by_locator(&app.services.pool, owner.customer_id, &locator).await?;
        Ok(Self(record.ok_or_else(no_such_link)?))
    }
}

impl Link {
    /// The link as it is now, or as soon as its revision is no longer `seen`.
    pub async fn view(&self, app: &App, seen: Option<i32>, patience: Duration) -> Answer<Signing> {
        let (services, action) = (&app.services, &self.0.action);
        let load = || async {
            actions::record(&services.pool, action.customer_id, action.id).await?.ok_or_else(no_such_link)
        };
        let is_news = |record: &Record| Some(record.action.revision) != seen;
        let record = services.events.wait_for(Topic::Run(action.run_id), patience, load, is_news).await?;
        let first_quotes = quotes::first_of_each_step(&services.pool, action.id).await?;
        Ok(Json(Signing {
            first_quotes,
            unanswered: Unanswered::of(app, &record.action).await?,
            blocker: Blocker::of(app, &record).await?,
            revision: record.action.revision,
            now: record.now,
            action: ActionView::told_to(Reader::Person, &record, services),
            quote: quote(app, &record),
            embedded: record.action.custody.is_signed_here(),
            is_permitted: record.action.draws_on_grants(),
            is_contract_wallet: record.action.is_contract_wallet,
            title: record.action.title,
            requester: record.requester.0,
        }))
    }

    pub async fn current(&self, app: &App) -> Answer<Signing> {
        self.view(app, None, Duration::ZERO).await
    }
}

fn quote(app: &App, record: &Record) -> Option<QuoteView> {
    let (id, quote) = record.action.quote_id.zip(record.quote.as_deref())?;
    let signed = record.steps.iter().filter(|step| step.step >= quote.step).count();
    Some(QuoteView {
        id,
        quoted_at: quote.created_at,
        steps: quote.plan.steps.iter().skip(signed).flat_map(Step::labels).map(str::to_owned).collect(),
        steps_in_a_batch: match quote.plan.steps.first().filter(|_| signed == 0) {
            // It is joined already if a batch was released and declined.
            Some(first) => quote.plan.joinable().len().max(first.labels().count()),
            None => 1,
        },
        orders_expire_at: quote.plan.split().1.first().map(|order| time_of(order.ends_at())),
        bridges_first: quote.plan.steps.iter().filter_map(Step::crossing).any(|crossing| crossing.goes_on),
        share_of_floor_bps: quote.plan.floor.map(|terms| terms.share_of_floor),
        slippage_bps: quote.plan.trade.map(|terms| terms.slippage),
        price_impact_bps: quote.plan.trade.map(|terms| terms.price_impact),
        pool_fee_bps: quote.plan.trade.map(|terms| terms.pool_fee),
        countersignature: app
            .services
            .terms(&record.action, id, &quote.plan.bounds())
            .ok()
            .filter(|_| record.action.custody.is_signed_here())
            .map(|terms| terms.document().to_string()),
        obstacle: record.obstacle.as_ref().map(|obstacle| Obstacle {
            message: obstacle.message_for(Reader::Person).to_owned(),
            is_lasting: obstacle.is_lasting,
        }),
        particulars: (*quote.plan.particulars).clone(),
    })
}

#[derive(Deserialize)]
pub struct Poll {
    after: Option<i32>,
}

pub async fn show(
    State(app): Shared,
    link: Link,
    poll: Result<Query<Poll>, QueryRejection>,
) -> Answer<Signing> {
    link.view(&app, poll.ok().and_then(|poll| poll.after), LONG_POLL).await
}

pub async fn requote(State(app): Shared, link: Link) -> Answer<Signing> {
    let action = &link.0.action;
    let mut tx = app.services.pool.begin().await?;
    let is_due = actions::may_requote(&mut tx, action.id, REQUOTE_INTERVAL).await?;
    if is_due {
        jobs::enqueue(&mut tx, Job::Requote(action.id)).await?;
    }
    tx.commit().await?;
    link.view(&app, is_due.then_some(action.revision), REQUOTE_PATIENCE).await
}

pub async fn reject(State(app): Shared, link: Link) -> Answer<Signing> {
    let mut tx = app.services.pool.begin().await?;
    let why = ErrorCode::Declined.because("The wallet's owner rejected this request.");
    let changes =
        actions::change(&mut tx, link.0.action.id, Event::CalledOff { why, actor: Actor::Owner }).await?;
    if !changes.after.action.state.status().is_over() {
        return Err(why::already_claimed().into());
    }
    tx.commit().await?;
    link.current(&app).await
}
