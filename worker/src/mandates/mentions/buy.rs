//! A reply on X is an ordinary `token_buy`, asked for in the name of its author's link to X.

use std::time::Duration;

use chrono::{TimeDelta, Utc};
use countersign_app::Caller;
use countersign_capabilities::{
    Call, Toolbox, essence,
    submit::{self, Asked, Request},
};
use countersign_providers::services::x::Mention;
use countersign_rules::{
    asset::{Token, TokenName},
    flags::Flag,
    ids::{CustomerId, MandateId},
    mandate::{self, Changes, Edit, Event, Forecast, Maker, Mandate, Terms},
    number::Number,
    origin::Origin,
    refusal::{ErrorCode, Refusal},
    requester::Requester,
    scope::Scopes,
    x::{Named, asked_dollars},
};
use countersign_store::{
    Tx,
    accounts::{connections, x},
    mandates::{self, Situated},
};
use serde_json::json;
use uuid::Uuid;

use crate::mandates::firing;

/// The mandate ends with its link.
const FOR_GOOD: TimeDelta = TimeDelta::days(100 * 365);

/// Does nothing the second time. It fails only where trying again could help.
pub async fn answer_mention(
    services: &Toolbox,
    mention: &Mention,
    lifetime: Duration,
) -> Result<(), Refusal> {
    let Some(asked) = asked_dollars(&mention.words) else { return Ok(()) };
    let Some(linked) = x::account(&services.pool, &mention.author_id).await? else { return Ok(()) };
    // X's times are whole seconds.
    if mention.created_at.timestamp() < linked.linked_at.timestamp()
        || x::is_answered(&services.pool, &mention.first_id).await?
    {
        return Ok(());
    }
    let outcome = match asked {
        _ if mention.created_at + lifetime < Utc::now() => {
            Err(ErrorCode::StaleRequest.because("This reply was read too late. Reply again."))
        }
        Ok(dollars) => buy(services, linked.customer_id, mention, &dollars).await,
        Err(refusal) => Err(refusal),
    };
    match outcome {
        Err(refusal) if !refusal.error.is_transient() => {
            Ok(x::note_answer(&services.pool, &mention.first_id, linked.customer_id, Err(&refusal.message))
                .await
                .map(drop)?)
        }
        outcome => outcome,
    }
}

async fn buy(
    services: &Toolbox,
    customer: CustomerId,
    mention: &Mention,
    dollars: &Number,
) -> Result<(), Refusal> {
    if !services.current_flags().await?.is_on(Flag::EnableContextualXBuy, customer) {
        return Err(ErrorCode::NotConfigured.because("The operator has buys from X turned off."));
    }
    let connection = connections::without_credential(&services.pool, customer, &Requester::x()).await?;
    let caller = Caller::load(&services.pool, customer, connection, Scopes::default()).await?;
    let call = Call::new(services, &caller, None, None)?;
    submit::require_wallet_here(&call, None)?;
    let token = token_of(&call, mention.parent_text.as_deref()).await?;
    let (tool, fields) =
        ("token_buy", json!({ "amount": format!("${dollars}"), "token": token.name_for_tools() }));
    let essence = essence::of(&call, call.chain, tool, &fields).await?;
    let request = Request {
        origin: Origin::Mandate,
        tool,
        fields,
        client_request_id: Some(&format!("x:{}", mention.first_id).parse()?),
        title: Some(&format!("Buy ${dollars} of {}", token.label())),
        first_chain: None,
        asked: Some(Asked { essence, repeat_of: None }),
        intent: None,
    };
    let (mut tx, flags) = services.admit(&caller).await?;
    if x::account(&mut *tx, &mention.author_id).await?.is_none_or(|linked| linked.customer_id != customer) {
        return Ok(());
    }
    let request = request.for_queue(&call.asker(&flags))?;
    let (action, changes) = (request.action.as_ref().map(|action| action.id), reply(&mut tx, &call).await?);
    let is_new = firing::write(&mut tx, &[(changes, Some(request))]).await?;
    let Some(action) = action.filter(|_| is_new) else {
        return Err(
            ErrorCode::IdempotencyConflict.because("A client has already used this reply's request id.")
        );
    };
    if x::note_answer(&mut *tx, &mention.first_id, customer, Ok(action)).await? {
        tx.commit().await?;
    }
    Ok(())
}

/// Each reply is a firing of the link's mandate, which the first one makes.
async fn reply(tx: &mut Tx, call: &Call<'_>) -> Result<Changes, Refusal> {
    let (customer, connection, now) = (call.caller.customer, call.caller.connection, Utc::now());
    let maker = Maker { customer, connection, chain: call.chain.key().clone(), wallet: call.wallet.address };
    let edit = Edit {
        edition: 0,
        terms: Terms::Replies,
        expires_at: now + FOR_GOOD,
        forecast: Forecast::default(),
        peak: None,
    };
    mandates::insert(tx, &Mandate::new(MandateId(Uuid::now_v7()), maker, edit, now), None).await?;
    let id = Vec::from_iter(mandates::for_replies(&mut **tx, connection).await?);
    let (mut locked, now) = mandates::lock(tx, &[], &id).await?;
    let Situated { mandate, around } =
        locked.pop().ok_or_else(|| Refusal::internal("a link to X has no mandate"))?;
    mandate::step(&mandate, &around, Event::Replied, now)
}

/// The one token that the post names. Beside an address, a symbol must be that token's and no verified other's.
async fn token_of(call: &Call<'_>, post: Option<&str>) -> Result<Token, Refusal> {
    let unclear = |why: &str| ErrorCode::NeedsClarification.because(format!("{why}, so nothing was bought."));
    let named = Named::in_post(post.ok_or_else(|| unclear("This is no reply to a post that can be read"))?)?;
    let several = || unclear("The post names more than one token");
    if named.addresses.len() > 1 || named.symbols.len() > 1 {
        return Err(several());
    }
    let (market, chain, symbol) = (call.market(), call.chain, named.symbols.first());
    let Some(address) = named.addresses.first() else {
        return market
            .resolve(chain, &symbol.ok_or_else(|| unclear("The post names no token"))?.parse()?)
            .await;
    };
    let token = market.resolve(chain, &TokenName::Address(*address)).await?;
    if symbol.is_some_and(|symbol| !token.symbol.eq_ignore_ascii_case(symbol))
        || (symbol.is_some() && market.imitated_by(chain, &token).await?.is_some())
    {
        return Err(several());
    }
    Ok(token)
}
