//! The customer's answer to a client that wants to connect. It is asked for on every connection.

use std::time::Duration;

use axum::{
    Json,
    extract::{Path, State},
};
use axum_extra::extract::CookieJar;
use countersign_app::admission::{barred, mcp_disabled};
use countersign_rules::{
    address::Address,
    flags::Flag,
    origin::Actor,
    preferences::Limit,
    refusal::{ErrorCode, Refusal},
    requester::{ConnectionKind, Requester},
    scope::{Scope, Scopes},
};
use countersign_store::{
    Db, Tx,
    accounts::connections::{self, NewConnection},
    oauth::{
        clients,
        consent_requests::{self, Callback, ConsentRequest, Recipient},
        credentials::{self, Kind, NewCredential},
        device_requests,
    },
    secret::{Secret, SecretHash},
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{
    Answer, Body, device,
    session::{self, Owner},
};
use crate::{
    App, Shared,
    oauth::{callback, documents, redirects::Redirect},
};

/// A connection outlives the sign-in that allowed it, so one that is weeks old, or stolen, must not be enough.
const RECENT_SIGN_IN: Duration = Duration::from_secs(15 * 60);
const CODE_LIFETIME: Duration = Duration::from_secs(120);

#[derive(Serialize, TS)]
pub struct Consent {
    client: Requester,
    scopes: Vec<ConsentScope>,
    /// Whether this browser's sign-in is new enough to allow a connection.
    signed_in_recently: bool,
    /// The code that was entered, if access goes to the machine that shows it.
    user_code: Option<String>,
}

#[derive(Serialize, TS)]
pub struct ConsentScope {
    scope: Scope,
    title: &'static str,
    description: &'static str,
    moves_money: bool,
    requested: bool,
    ticked: bool,
}

#[derive(Deserialize, TS)]
pub struct ConsentAnswer {
    approve: bool,
    scopes: Vec<Scope>,
    /// The account on display. Another tab may have switched this browser to another since.
    /// Only a denial, which needs no sign-in, can do without it.
    wallet: Option<Address>,
    /// What this connection may spend unattended in 24 hours. Absent, the account's limit alone applies.
    #[ts(optional)]
    daily_limit_usd: Option<String>,
}

#[derive(Serialize, TS)]
pub struct ConsentOutcome {
    /// A machine that polls has no callback.
    redirect_url: Option<String>,
}

impl ConsentScope {
    pub fn new(scope: Scope, requested: bool) -> Self {
        let ((title, description), moves_money) = (wording(scope), scope.moves_money());
        Self { scope, title, description, moves_money, requested, ticked: requested && !moves_money }
    }
}

fn wording(scope: Scope) -> (&'static str, &'static str) {
    match scope {
        Scope::Read => (
            "See your account",
            "See your wallets, balances, NFTs, orders, limits and history. Look up markets, and trace funds.",
        ),
        Scope::Profile => (
            "Use your address book and settings",
            "See, add and remove names for addresses. Tighten your limits and settings, which can stop all trading. Set price alerts, and report scams.",
        ),
        Scope::Trade => (
            "Ask to trade",
            "Buy, sell and swap tokens. Buy, mint, list and sell NFTs, and make offers on them. Place, change and cancel orders and NFT snipes, which trade later, while you are away. Play in the paper league, and make your results there public.",
        ),
        Scope::Bridge => (
            "Ask to bridge",
            "Move your funds between chains. If it may also trade, it can pay for an NFT from another chain.",
        ),
        Scope::Transfer => (
            "Ask to send funds",
            "Send tokens and NFTs to any address, and schedule transfers that run later, while you are away. Burn tokens, revoke approvals and claim a launch’s fees. Call any contract, which can include letting others spend your tokens.",
        ),
        Scope::Launch => ("Ask to launch tokens", "Create a token from your wallet."),
    }
}

fn expired() -> Refusal {
    ErrorCode::NotFound
        .because("This request has expired or was already answered. Connect again from the app.")
}

fn offered(app: &App, request: &ConsentRequest) -> Result<Scopes, Refusal> {
    Ok(app.settings.resource_at(&request.resource).ok_or_else(expired)?.scopes())
}

async fn requester(db: impl Db<'_>, request: &ConsentRequest) -> Result<Requester, Refusal> {
    let client = clients::find(db, &request.client_id).await?.ok_or_else(expired)?;
    let redirect = match &request.recipient {
        Recipient::Callback(to) => Some(Redirect::parse(&to.redirect_uri).ok_or_else(expired)?),
        Recipient::Device(_) => None,
    };
    Ok(Requester {
        kind: ConnectionKind::Oauth,
        // A document vouches for its callbacks, but any machine can poll under its id.
        host_is_checked: redirect.is_some() && documents::is_document_url(&client.id),
        name: client.name,
        host: client.host,
        callback_host: redirect.as_ref().map(|redirect| redirect.host()),
        callback_is_local: redirect.is_some_and(|redirect| redirect.is_local()),
    })
}

/// Every scope of the resource is offered, since few clients can ask for more later. None that moves money is ticked for the customer.
pub async fn show(State(app): Shared, Path(secret): Path<String>, jar: CookieJar) -> Answer<Consent> {
    let pool = &app.services.pool;
    let request = consent_requests::find(pool, &SecretHash::of(&secret)).await?.ok_or_else(expired)?;
    let asked = if request.scopes.is_empty() { Scopes::default().with(Scope::Read) } else { request.scopes };
    let offer = |scope| ConsentScope::new(scope, asked.contains(scope));
    Ok(Json(Consent {
        client: requester(pool, &request).await?,
        scopes: offered(&app, &request)?.iter().map(offer).collect(),
        signed_in_recently: session::proof_within(&app, &jar, RECENT_SIGN_IN).await?.is_some(),
        user_code: device::code_in(&secret).map(str::to_owned),
    }))
}

pub async fn answer(
    State(app): Shared,
    Path(request): Path<String>,
    jar: CookieJar,
    Body(answer): Body<ConsentAnswer>,
) -> Answer<ConsentOutcome> {
    let hash = SecretHash::of(&request);
    let redirect_url = if answer.approve {
        let daily_limit = answer
            .daily_limit_usd
            .filter(|limit| !limit.trim().is_empty())
            .map(|limit| limit.parse())
            .transpose()?;
        let owner = Owner::acting(&app, &jar).await?;
        if answer.wallet != Some(owner.0.wallet) {
            return Err(ErrorCode::WrongWallet
                .because("Nothing was allowed, because this browser has switched to another account. Check the account above, and choose Allow again.")
                .into());
        }
        if session::proof_within(&app, &jar, RECENT_SIGN_IN).await?.is_none() {
            return Err(ErrorCode::Unauthorized.because("To connect a client, sign in again.").into());
        }
        approve(&app, owner, &hash, answer.scopes.into(), daily_limit).await?
    } else {
        deny(&app, &hash).await?
    };
    Ok(Json(ConsentOutcome { redirect_url }))
}

/// A machine's code may have been entered in several browsers, and only the first answer counts.
async fn take(tx: &mut Tx, request: &SecretHash, is_allowed: bool) -> Result<ConsentRequest, Refusal> {
    let request = consent_requests::take(&mut **tx, request).await?.ok_or_else(expired)?;
    if let Recipient::Device(code) = &request.recipient
        && !device_requests::answer(&mut **tx, code, is_allowed, CODE_LIFETIME).await?
    {
        return Err(expired());
    }
    Ok(request)
}

async fn deny(app: &App, request: &SecretHash) -> Result<Option<String>, Refusal> {
    let mut tx = app.services.pool.begin().await?;
    let request = take(&mut tx, request, false).await?;
    tx.commit().await?;
    match request.recipient {
        Recipient::Callback(to) => {
            callback(app, &to.redirect_uri, to.state.as_deref(), &[("error", "access_denied")]).map(Some)
        }
        Recipient::Device(_) => Ok(None),
    }
}

async fn approve(
    app: &App,
    Owner(owner): Owner,
    request: &SecretHash,
    scopes: Scopes,
    daily_limit: Option<Limit>,
) -> Result<Option<String>, Refusal> {
    if !app.services.current_flags().await?.is_on(Flag::EnableCustomerMcp, owner.customer_id) {
        return Err(mcp_disabled());
    }
    let mut tx = app.services.pool.begin().await?;
    let request = take(&mut tx, request, true).await?;
    let scopes = scopes.intersection(offered(app, &request)?);
    if scopes.is_empty() {
        return Err(ErrorCode::InvalidInput.because("Tick at least one permission, or deny the request."));
    }
    let requester = &requester(&mut *tx, &request).await?;
    let new = NewConnection {
        customer: owner.customer_id,
        requester,
        scopes,
        oauth: Some((&request.client_id, &request.resource)),
        daily_limit,
    };
    let connection = connections::create(&mut tx, new, Actor::Owner).await?;
    // Nothing is committed, so the same request can be answered once the barrier is gone.
    if let Some(barrier) = connections::barrier(&mut *tx, connection).await? {
        return Err(barred(barrier, &app.services.settings));
    }
    let new =
        |kind, binding| NewCredential { kind, connection, scopes, lifetime: Some(CODE_LIFETIME), binding };
    let redirect_url = match &request.recipient {
        Recipient::Callback(Callback { redirect_uri, state, code_challenge }) => {
            let code = Secret::generate(Kind::Code.prefix());
            let binding = Some((redirect_uri.as_str(), code_challenge.as_str()));
            credentials::insert(&mut *tx, &code.hash(), new(Kind::Code, binding)).await?;
            Some(callback(app, redirect_uri, state.as_deref(), &[("code", code.expose())])?)
        }
        Recipient::Device(code) => {
            credentials::insert(&mut *tx, code, new(Kind::DeviceCode, None)).await?;
            None
        }
    };
    tx.commit().await?;
    Ok(redirect_url)
}
