//! Signing in with a wallet (EIP-4361). The server writes the message and keeps its hash, so it never has to
//! parse one: a message is good only if it is, byte for byte, one that we issued and have not seen since.

use std::{sync::Arc, time::Duration};

use alloy_primitives::hex;
use axum::{
    Json,
    extract::{FromRequestParts, State},
    http::request::Parts,
};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use chrono::{DateTime, SecondsFormat, Utc};
use countersign_providers::signatures::is_signed_by_key;
use countersign_rules::{
    address::Address,
    asset::ChainKey,
    refusal::{ErrorCode, Refusal},
};
use countersign_store::{
    accounts::{
        customers, sealed_keys,
        sessions::{self, Proof},
    },
    secret::{Secret, SecretHash, random_bytes},
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Answer, Body, privy};
use crate::{App, Shared, failure::Failure};

const CHALLENGE_LIFETIME: Duration = Duration::from_secs(10 * 60);
const SESSION_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// EIP-2294's bound on a chain id.
const MAX_CHAIN_ID: u64 = 1 << 53;

#[derive(Serialize, TS)]
pub struct Session {
    wallet: Option<Address>,
}

#[derive(Deserialize, TS)]
pub struct ChallengeRequest {
    address: Address,
    chain_id: u64,
}

#[derive(Serialize, TS)]
pub struct Challenge {
    message: String,
}

#[derive(Deserialize, TS)]
pub struct SignInRequest {
    pub message: String,
    pub signature: String,
}

/// The signed-in customer. A handler that takes this is closed to everyone else.
pub struct Owner(pub sessions::Session);

impl FromRequestParts<Arc<App>> for Owner {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Failure> {
        let jar = CookieJar::from_headers(&parts.headers);
        Ok(if parts.method.is_safe() { Self::of(app, &jar).await? } else { Self::acting(app, &jar).await? })
    }
}

/// The owner, for a request that by itself can only restrain the account. Pausing clients must work while Privy is down.
pub struct Restrainer(pub sessions::Session);

impl FromRequestParts<Arc<App>> for Restrainer {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Failure> {
        let jar = CookieJar::from_headers(&parts.headers);
        let Owner(session) = match Owner::acting(app, &jar).await {
            Err(refusal) if refusal.error.is_transient() => Owner::of(app, &jar).await?,
            owner => owner?,
        };
        Ok(Self(session))
    }
}

impl Owner {
    pub async fn of(app: &App, jar: &CookieJar) -> Result<Self, Refusal> {
        current(app, jar)
            .await?
            .map(Self)
            .ok_or_else(|| ErrorCode::Unauthorized.because("Sign in with your wallet first."))
    }

    /// For a request that changes something.
    pub async fn acting(app: &App, jar: &CookieJar) -> Result<Self, Refusal> {
        let owner = Self::of(app, jar).await?;
        if privy::drop_if_unlinked_there(app, owner.0.wallet).await? {
            return Err(
                ErrorCode::Unauthorized.because("The wallet that you signed in with has been unlinked.")
            );
        }
        Ok(owner)
    }
}

fn cookie(app: &App, value: &str) -> Cookie<'static> {
    let is_https = app.services.settings.web_origin.starts_with("https:");
    // The prefix stops a sibling subdomain from planting its own session here.
    let name = if is_https { "__Host-countersign" } else { "countersign" };
    let lifetime = time::Duration::try_from(SESSION_LIFETIME).unwrap_or_default();
    Cookie::build((name, value.to_owned()))
        .path("/")
        .http_only(true)
        .secure(is_https)
        .same_site(SameSite::Lax)
        .max_age(lifetime)
        .build()
}

fn token(app: &App, jar: &CookieJar) -> Option<SecretHash> {
    jar.get(cookie(app, "").name()).map(|cookie| SecretHash::of(cookie.value()))
}

async fn current(app: &App, jar: &CookieJar) -> Result<Option<sessions::Session>, Refusal> {
    let Some(token) = token(app, jar) else { return Ok(None) };
    Ok(sessions::find(&app.services.pool, &token).await?)
}

/// How the browser signed in, if it did so within that time.
pub async fn proof_within(app: &App, jar: &CookieJar, age: Duration) -> Result<Option<Proof>, Refusal> {
    let Some(token) = token(app, jar) else { return Ok(None) };
    Ok(sessions::proof_within(&app.services.pool, &token, age).await?)
}

pub async fn show(State(app): Shared, jar: CookieJar) -> Answer<Session> {
    Ok(Json(Session { wallet: current(&app, &jar).await?.map(|session| session.wallet) }))
}

pub async fn challenge(
    State(app): Shared,
    Body(ChallengeRequest { address, chain_id }): Body<ChallengeRequest>,
) -> Answer<Challenge> {
    if chain_id > MAX_CHAIN_ID {
        return Err(ErrorCode::InvalidInput
            .because("The wallet is on a network that does not exist.")
            .into());
    }
    let origin = &app.services.settings.web_origin;
    let domain = origin.split_once("://").map_or(origin.as_str(), |(_, authority)| authority);
    let now = Utc::now();
    let [issued, expires] =
        [now, now + CHALLENGE_LIFETIME].map(|time| time.to_rfc3339_opts(SecondsFormat::Secs, true));
    let message = format!(
        "{domain} wants you to sign in with your Ethereum account:\n{address}\n\n\
         Sign in to Countersign. This is free and moves no funds.\n\n\
         URI: {origin}\nVersion: 1\nChain ID: {chain_id}\nNonce: {}\nIssued At: {issued}\nExpiration Time: {expires}",
        hex::encode(random_bytes::<16>())
    );
    let challenge = sessions::Challenge { address, chain_id };
    sessions::add_challenge(&app.services.pool, &SecretHash::of(&message), challenge, CHALLENGE_LIFETIME)
        .await?;
    Ok(Json(Challenge { message }))
}

pub async fn sign_in(
    State(app): Shared,
    jar: CookieJar,
    Body(request): Body<SignInRequest>,
) -> Result<(CookieJar, Json<Session>), Failure> {
    let pool = &app.services.pool;
    let challenge = sessions::take_challenge(pool, &SecretHash::of(&request.message)).await?;
    let challenge = challenge
        .ok_or_else(|| ErrorCode::Unauthorized.because("The sign-in request has expired. Try again."))?;
    let only_on = verify(&app, challenge, &request).await?;
    // An exported key may end up in other hands, and must not bring the rest of the account with it.
    if sealed_keys::exists(pool, challenge.address).await? {
        let why = "This is an embedded wallet. Sign in with the wallet that made its account.";
        return Err(ErrorCode::Unauthorized.because(why).into());
    }
    privy::drop_if_unlinked_there(&app, challenge.address).await?;
    let customer_id = customers::find_or_create(pool, challenge.address, only_on).await?;
    open(&app, jar, sessions::Session { customer_id, wallet: challenge.address }, None).await
}

/// Without `privy_login_at`, the wallet has just signed.
pub async fn open(
    app: &App,
    jar: CookieJar,
    session: sessions::Session,
    privy_login_at: Option<DateTime<Utc>>,
) -> Result<(CookieJar, Json<Session>), Failure> {
    let pool = &app.services.pool;
    if let Some(earlier) = token(app, &jar) {
        sessions::close(pool, &earlier).await?;
    }
    let secret = Secret::generate("cs_session_");
    sessions::open(pool, &secret.hash(), session, privy_login_at, SESSION_LIFETIME).await?;
    Ok((jar.add(cookie(app, secret.expose())), Json(Session { wallet: Some(session.wallet) })))
}

/// For a contract wallet, gives the one chain on which its signature counts.
pub async fn verify<'a>(
    app: &'a App,
    challenge: sessions::Challenge,
    request: &SignInRequest,
) -> Result<Option<&'a ChainKey>, Refusal> {
    let signature = hex::decode(&request.signature).unwrap_or_default();
    if is_signed_by_key(challenge.address, &request.message, &signature) {
        return Ok(None);
    }
    let chain = app
        .services
        .market
        .chains
        .iter()
        .find(|chain| chain.info.chain_id == challenge.chain_id && chain.is_configured());
    match chain {
        Some(chain)
            if chain.is_signed_by_contract(challenge.address, &request.message, &signature).await? =>
        {
            Ok(Some(chain.key()))
        }
        _ => Err(ErrorCode::Unauthorized.because(
            "The signature is not this wallet's. A contract wallet must be on one of this server's networks.",
        )),
    }
}

pub async fn sign_out(State(app): Shared, jar: CookieJar) -> Result<(CookieJar, Json<Session>), Failure> {
    if let Some(token) = token(&app, &jar) {
        sessions::close(&app.services.pool, &token).await?;
    }
    Ok((jar.remove(cookie(&app, "")), Json(Session { wallet: None })))
}
