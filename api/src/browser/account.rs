//! The account page: the embedded wallet, its withdrawal, and actions that wait on a silent wallet.

use alloy_primitives::Bytes;
use axum::{Json, extract::State};
use chrono::{DateTime, Utc};
use countersign_app::usage::Bucket;
use countersign_capabilities::{by_owner::WithdrawRequest, views::ActionView};
use countersign_rules::{
    address::Address,
    custody::Custody,
    flags::Flag,
    ids::ActionId,
    lifecycle::Event,
    permission::Permission,
    preferences::Preferences,
    refusal::{ErrorCode, Refusal},
    scope::Scopes,
    usd::Usd,
};
use countersign_store::{
    accounts::{
        connections, customers, key_exports,
        permissions::{self, Granted},
        withdrawals,
    },
    actions::{self, reservations},
    notices::inbox,
    operating::{operators, suspensions},
    queue::runs,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::{
    Answer, Body,
    aliases::{self, AliasView},
    connections::ConnectionView,
    consent::ConsentScope,
    history::HistoryEntry,
    new_keys,
    session::Owner,
    wallets::LinkedWallet,
};
use crate::{App, Shared};

#[derive(Serialize, TS)]
pub struct Account {
    sign_in_wallet: Address,
    default_wallet: Address,
    /// The default comes first.
    wallets: Vec<LinkedWallet>,
    x_username: Option<String>,
    /// By the operator. No AI client or key works.
    suspended: bool,
    /// Whether the sign-in wallet has a role in the console.
    is_operator: bool,
    embedded_wallet: Option<Address>,
    key_export: Option<KeyExportView>,
    preferences: Preferences,
    clients_paused: bool,
    used_today_usd: Usd,
    operator_allows_unattended: bool,
    operator_safe_mode: bool,
    operator_dry_run: bool,
    /// The server was restored from a backup, and its operator has not resumed them.
    withdrawals_held: bool,
    aliases: Vec<AliasView>,
    permissions: Vec<PermissionView>,
    connections: Vec<ConnectionView>,
    /// What a key may be given.
    scopes: Vec<ConsentScope>,
    /// The newest of them.
    waiting: Vec<HistoryEntry>,
    waiting_count: i64,
    unresolved: Vec<ActionView>,
    /// It stops at 100.
    unread_notices: i64,
    /// An API key, a webhook's secret or a link to Telegram, only in the answer to the change that made it.
    pub(super) new_secret: Option<String>,
}

#[derive(Serialize, TS)]
pub struct KeyExportView {
    #[ts(type = "string")]
    browser_key: Bytes,
    due_at: DateTime<Utc>,
    /// Once the wait is over: the embedded wallet's key, which only the browser with `browser_key` can open.
    #[ts(type = "string | null")]
    sealed: Option<Bytes>,
}

#[derive(Serialize, TS)]
pub struct PermissionView {
    permission: Permission,
    /// A function's, if the owner gave more than its selector.
    signature: Option<String>,
}

#[derive(Deserialize, TS)]
pub struct AbandonRequest {
    action_id: ActionId,
}

pub async fn show(State(app): Shared, owner: Owner) -> Answer<Account> {
    view(&app, owner).await
}

/// It asks no chain, so that clients can be paused, and a new secret is delivered, while one is down.
pub async fn view(app: &App, Owner(owner): Owner) -> Answer<Account> {
    let (services, pool, customer) = (&app.services, &app.services.pool, owner.customer_id);
    let wallets = customers::wallets(pool, customer).await?;
    let flags = services.cached_flags().await?;
    let waiting = |record| HistoryEntry::new(&record, services);
    let (preferences, x_username) = customers::profile(pool, customer).await?;
    Ok(Json(Account {
        sign_in_wallet: owner.wallet,
        default_wallet: wallets.first().map_or(owner.wallet, |wallet| wallet.address),
        embedded_wallet: wallets
            .iter()
            .find(|wallet| wallet.custody == Custody::Embedded)
            .map(|wallet| wallet.address),
        key_export: key_exports::of(pool, customer).await?.map(|export| KeyExportView {
            browser_key: export.browser_key.into(),
            due_at: export.due_at,
            sealed: export.sealed.map(Into::into),
        }),
        preferences,
        wallets: wallets.iter().map(Into::into).collect(),
        x_username,
        suspended: suspensions::is_customer_suspended(pool, customer).await?,
        is_operator: operators::role_of(pool, owner).await?.is_some(),
        clients_paused: connections::are_paused(pool, customer).await?,
        used_today_usd: reservations::used(pool, customer, None).await?.by_account,
        operator_allows_unattended: flags.is_on(Flag::McpDelegatedTradingEnabled, customer),
        operator_safe_mode: flags.is_on(Flag::SafeMode, customer),
        operator_dry_run: flags.is_on(Flag::DryRun, customer),
        withdrawals_held: withdrawals::are_held(pool).await?,
        aliases: aliases::list(pool, customer).await?,
        permissions: permissions::list(pool, customer)
            .await?
            .into_iter()
            .map(|Granted { permission, signature }| PermissionView { permission, signature })
            .collect(),
        connections: connections::list_live(pool, customer).await?.into_iter().map(Into::into).collect(),
        scopes: Scopes::all().iter().map(|scope| ConsentScope::new(scope, false)).collect(),
        waiting: actions::awaiting_owner(pool, customer).await?.into_iter().map(waiting).collect(),
        waiting_count: actions::count_awaiting_owner(pool, customer).await?,
        unread_notices: inbox::count_unread(pool, customer).await?,
        new_secret: None,
        unresolved: actions::unresolved(pool, customer)
            .await?
            .iter()
            .map(|record| ActionView::new(record, services))
            .collect(),
    }))
}

pub async fn create_wallet(State(app): Shared, Owner(owner): Owner) -> Answer<Account> {
    let (pool, customer) = (&app.services.pool, owner.customer_id);
    app.count(Bucket::Owner(customer))?;
    if customers::wallets(pool, customer).await?.iter().any(|wallet| wallet.chain.is_some()) {
        return Err(ErrorCode::Unsupported
            .because("A contract wallet could not approve a withdrawal. Sign in with a plain wallet.")
            .into());
    }
    new_keys::make(&app, customer, runs::CREATE_WALLET, json!({})).await?;
    view(&app, Owner(owner)).await
}

pub async fn withdraw(
    State(app): Shared,
    Owner(owner): Owner,
    Body(request): Body<WithdrawRequest>,
) -> Answer<countersign_capabilities::Answer> {
    // Not counted as a write: a runaway client must not be able to use up the owner's way out.
    Ok(Json(app.services.withdraw(owner.customer_id, owner.wallet, request).await?))
}

pub async fn abandon(
    State(app): Shared,
    Owner(owner): Owner,
    Body(request): Body<AbandonRequest>,
) -> Answer<Account> {
    let not_unresolved =
        || -> Refusal { ErrorCode::NotFound.because("This account has no such unresolved action.") };
    actions::record(&app.services.pool, owner.customer_id, request.action_id)
        .await?
        .ok_or_else(not_unresolved)?;
    let mut tx = app.services.pool.begin().await?;
    actions::change(&mut tx, request.action_id, Event::Abandoned).await?;
    tx.commit().await?;
    view(&app, Owner(owner)).await
}
