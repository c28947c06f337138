//! What the account's wallets hold, have spent and have approved.

use axum::{Json, extract::State};
use chrono::NaiveDate;
use countersign_app::usage::Bucket;
use countersign_capabilities::{
    by_owner::RevokeRequest,
    views::{Balance, total_value},
};
use countersign_providers::Chain;
use countersign_rules::{
    address::Address,
    asset::ChainKey,
    ids::CustomerId,
    refusal::{ErrorCode, Refusal},
    usd::Usd,
};
use countersign_store::{accounts::customers, actions};
use futures::future::join_all;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Answer, Body, Params, session::Owner};
use crate::{App, Shared, failure::Failure};

const SPENDING_DAYS: u16 = 30;
const MAX_APPROVALS: usize = 100;

#[derive(Serialize, TS)]
pub struct Portfolio {
    /// Of verified tokens alone: whoever makes another can give it any price.
    total_usd: Usd,
    holdings: Vec<WalletHoldings>,
}

#[derive(Serialize, TS)]
pub struct WalletHoldings {
    wallet: Address,
    chain: ChainKey,
    /// Null when the chain could not be read.
    balances: Option<Vec<Balance>>,
    /// It may hold other tokens: there are too many, or no source lists them all.
    partial: bool,
}

#[derive(Deserialize)]
pub struct WalletQuery {
    wallet: Address,
}

#[derive(Serialize, TS)]
pub struct DaySpending {
    /// In UTC.
    day: NaiveDate,
    unattended_usd: Usd,
    signed_usd: Usd,
}

#[derive(Serialize, TS)]
pub struct WalletApprovals {
    wallet: Address,
    chain: ChainKey,
    /// Null when the chain could not be read.
    approvals: Option<Vec<OpenApproval>>,
    /// There may be others: the index is behind or began later than the wallet, or there are too many.
    partial: bool,
}

#[derive(Serialize, TS)]
pub struct OpenApproval {
    token: Address,
    symbol: String,
    verified: bool,
    spender: Address,
    spender_name: Option<String>,
    /// In display units, or "unlimited"; "all" for every NFT of a collection.
    amount: String,
    via_permit2: bool,
}

/// Each wallet costs requests to the chains, so each counts against the owner's rate.
pub(super) async fn places(app: &App, customer: CustomerId) -> Result<Vec<(Address, &Chain)>, Failure> {
    let mut places = Vec::new();
    for wallet in customers::wallets(&app.services.pool, customer).await? {
        app.count(Bucket::Owner(customer))?;
        let chains = app.services.market.chains.iter();
        let own = chains.filter(|chain| chain.is_configured() && wallet.counts_on(chain.key()));
        places.extend(own.map(|chain| (wallet.address, &**chain)));
    }
    Ok(places)
}

pub async fn portfolio(State(app): Shared, Owner(owner): Owner) -> Answer<Portfolio> {
    let places = places(&app, owner.customer_id).await?;
    let holdings = join_all(places.iter().map(|(wallet, chain)| held(&app, chain, *wallet))).await;
    let total_usd = holdings.iter().filter_map(|held| held.balances.as_deref()).map(total_value).sum();
    Ok(Json(Portfolio { total_usd, holdings }))
}

/// The page polls this for deposits. It is not counted, or polling would use up the rate that signing needs.
pub async fn withdrawable(
    State(app): Shared,
    Owner(owner): Owner,
    Params(WalletQuery { wallet }): Params<WalletQuery>,
) -> Answer<Vec<WalletHoldings>> {
    customers::wallets(&app.services.pool, owner.customer_id)
        .await?
        .iter()
        .find(|own| own.address == wallet && own.custody.is_signed_here())
        .ok_or_else(|| ErrorCode::NotFound.because("This account has no such embedded wallet."))?;
    let chains = app.services.market.chains.iter().filter(|chain| chain.is_configured());
    Ok(Json(join_all(chains.map(|chain| held(&app, chain, wallet))).await))
}

async fn held(app: &App, chain: &Chain, wallet: Address) -> WalletHoldings {
    let holdings =
        app.services.read_wallet(chain, wallet, app.services.market.all_holdings(chain, wallet)).await;
    WalletHoldings {
        wallet,
        chain: chain.key().clone(),
        partial: !holdings.as_ref().is_ok_and(|holdings| holdings.unavailable_sources.is_empty()),
        balances: holdings.ok().map(|holdings| Balance::all_held(&holdings.all)),
    }
}

#[derive(Deserialize)]
pub struct PricesQuery {
    chain: ChainKey,
    /// None for the native coin.
    token: Option<Address>,
    window: Option<countersign_capabilities::price_history::Window>,
}

/// Gives a `PriceHistory`.
pub async fn prices(
    State(app): Shared,
    Owner(owner): Owner,
    Params(query): Params<PricesQuery>,
) -> Answer<countersign_capabilities::Answer> {
    let (services, PricesQuery { chain, token, window }) = (&app.services, query);
    let coin = &services.market.chains.get(&chain)?.info.native.symbol;
    let token = token.map_or_else(|| coin.clone(), |token| token.to_string());
    let arguments = serde_json::json!({ "chain": chain, "token": token, "window": window });
    Ok(Json(
        services.call_as(&services.owner(owner.customer_id).await?, "token_price_history", arguments).await?,
    ))
}

pub async fn spending(State(app): Shared, Owner(owner): Owner) -> Answer<Vec<DaySpending>> {
    let usd = |micros: i64| Usd(micros.unsigned_abs().into());
    let days =
        actions::history::spending(&app.services.pool, owner.customer_id, SPENDING_DAYS).await?.into_iter();
    Ok(Json(
        days.map(|spent| DaySpending {
            day: spent.day,
            unattended_usd: usd(spent.unattended_micros),
            signed_usd: usd(spent.signed_micros),
        })
        .collect(),
    ))
}

pub async fn approvals(State(app): Shared, Owner(owner): Owner) -> Answer<Vec<WalletApprovals>> {
    let places = places(&app, owner.customer_id).await?;
    let read = join_all(
        places
            .iter()
            .map(|(wallet, chain)| app.services.read_wallet(chain, *wallet, approved(&app, chain, *wallet))),
    )
    .await;
    let view = |((wallet, chain), read): ((Address, &Chain), Result<(_, bool), Refusal>)| {
        let (approvals, is_all) = read.ok().unzip();
        WalletApprovals { wallet, chain: chain.key().clone(), approvals, partial: is_all != Some(true) }
    };
    Ok(Json(places.iter().copied().zip(read).map(view).collect()))
}

/// Whether the index has read all of the wallet's history.
pub(super) async fn is_indexed(app: &App, chain: &Chain, wallet: Address) -> Result<bool, Refusal> {
    let coverage = app.services.market.index_coverage(chain, wallet).await?;
    Ok(coverage.is_some_and(|coverage| coverage.is_current && coverage.from_block <= 1))
}

/// With whether those are all.
async fn approved(app: &App, chain: &Chain, wallet: Address) -> Result<(Vec<OpenApproval>, bool), Refusal> {
    let market = &app.services.market;
    let (open, is_all) = market.open_allowances(chain, wallet, None).await?;
    let is_indexed = is_indexed(app, chain, wallet).await?;
    let mut approvals = Vec::new();
    for (allowance, amount) in open.iter().take(MAX_APPROVALS) {
        let (token, amount) = market.describe_allowance(chain, *allowance, *amount).await?;
        approvals.push(OpenApproval {
            token: allowance.token,
            amount,
            symbol: token.symbol,
            verified: token.verified,
            spender: allowance.spender,
            spender_name: chain.info.name_of(allowance.spender).map(str::to_owned),
            via_permit2: allowance.via_permit2,
        });
    }
    Ok((approvals, is_all && is_indexed && open.len() <= MAX_APPROVALS))
}

pub async fn revoke(
    State(app): Shared,
    Owner(owner): Owner,
    Body(request): Body<RevokeRequest>,
) -> Answer<countersign_capabilities::Answer> {
    Ok(Json(app.services.revoke_approval(owner.customer_id, request).await?))
}
