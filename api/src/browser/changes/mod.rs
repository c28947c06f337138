//! Changes to an account. One that permits more needs a fresh signature, since a sign-in can be weeks old or stolen.
//!
//! Each kind of change is a file with a type that implements [`Change`], and a line in the list below.

mod add_alias;
mod add_device;
mod allow_burning;
mod allow_buys_from_x;
mod allow_function;
mod allow_launching;
mod cancel_export;
mod cancel_order;
mod change;
mod choose_notices;
mod confirm_alias;
mod connection_limit;
mod countersign_order;
mod create_key;
mod decline_order;
mod default_wallet;
mod disallow;
mod edit_order;
mod export_key;
mod granting;
mod link_telegram;
mod link_wallet;
mod loosening;
mod pause_clients;
mod pause_order;
mod preferences;
mod remove_alias;
mod remove_channel;
mod remove_webhook;
mod resume_order;
mod revoke_connection;
mod set_webhook;
mod unlink_wallet;
mod unlink_x;

use std::time::Duration;

use alloy_primitives::hex;
use axum::{Json, extract::State};
use change::{Change, Need, account_changes};
use countersign_rules::refusal::{ErrorCode, Refusal};
use countersign_store::{
    Tx,
    accounts::{
        customers, pending_changes,
        sessions::{Challenge, Session},
    },
    notices,
    secret::{Secret, SecretHash, random_bytes},
};
pub use create_key::KeyRequest;
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::{
    Answer, Body,
    account::{self, Account},
    session::{self, Owner, Restrainer, SignInRequest},
};
use crate::{App, Shared};

const SIGNATURE_PATIENCE: Duration = Duration::from_secs(5 * 60);

// A file's name is the `kind` in the JSON of a request and of a change that waits for its signature.
account_changes! {
    preferences::Preferences,
    default_wallet::DefaultWallet,
    confirm_alias::ConfirmAlias,
    pause_clients::PauseClients,
    revoke_connection::RevokeConnection,
    connection_limit::ConnectionLimit,
    create_key::CreateKey,
    add_alias::AddAlias,
    remove_alias::RemoveAlias,
    link_wallet::LinkWallet,
    unlink_wallet::UnlinkWallet,
    set_webhook::SetWebhook,
    remove_webhook::RemoveWebhook,
    add_device::AddDevice,
    link_telegram::LinkTelegram,
    remove_channel::RemoveChannel,
    choose_notices::ChooseNotices,
    allow_burning::AllowBurning,
    allow_launching::AllowLaunching,
    allow_buys_from_x::AllowBuysFromX,
    unlink_x::UnlinkX,
    allow_function::AllowFunction,
    disallow::Disallow,
    countersign_order::CountersignOrder,
    decline_order::DeclineOrder,
    pause_order::PauseOrder,
    resume_order::ResumeOrder,
    edit_order::EditOrder,
    cancel_order::CancelOrder,
    export_key::ExportKey,
    cancel_export::CancelExport,
}

#[derive(Serialize, TS)]
pub struct ChangeOutcome {
    /// Null when the change was made at once.
    message_to_sign: Option<String>,
}

#[derive(Deserialize, TS)]
pub struct Confirmation {
    #[serde(flatten)]
    signed: SignInRequest,
    /// For `link_wallet`: that wallet's signature on the same message.
    #[ts(optional)]
    linked_wallet_signature: Option<String>,
}

pub async fn propose(
    State(app): Shared,
    Restrainer(owner): Restrainer,
    Body(mut change): Body<AccountChange>,
) -> Answer<ChangeOutcome> {
    change.prepare(&app, owner).await?;
    let mut tx = app.services.pool.begin().await?;
    let Need::Signature(lines) = change.need(&app, &mut tx, owner).await? else {
        change.apply(&mut tx, owner).await?;
        tx.commit().await?;
        app.callers.forget_all();
        app.services.forget_attention(owner.customer_id).await;
        return Ok(Json(ChangeOutcome { message_to_sign: None }));
    };
    let message = format!(
        "Change my Countersign account at {}:\n\n{}\n\nAccount: {}\nNonce: {}",
        app.services.settings.web_origin,
        lines.join("\n"),
        owner.wallet,
        hex::encode(random_bytes::<16>())
    );
    change.hide_secrets(&mut tx, owner).await?;
    pending_changes::insert(
        &mut *tx,
        &SecretHash::of(&message),
        owner.customer_id,
        &json!(change),
        SIGNATURE_PATIENCE,
    )
    .await?;
    tx.commit().await?;
    Ok(Json(ChangeOutcome { message_to_sign: Some(message) }))
}

pub async fn confirm(
    State(app): Shared,
    Owner(owner): Owner,
    Body(confirmation): Body<Confirmation>,
) -> Answer<Account> {
    let (pool, customer, signed) = (&app.services.pool, owner.customer_id, &confirmation.signed);
    let linked_on = customers::wallets(pool, customer)
        .await?
        .into_iter()
        .find(|wallet| wallet.address == owner.wallet)
        .and_then(|wallet| wallet.chain);
    let chain_id = linked_on
        .and_then(|key| app.services.market.chains.get(&key).ok())
        .map_or(0, |chain| chain.info.chain_id);
    session::verify(&app, Challenge { address: owner.wallet, chain_id }, signed).await.map_err(
        |refusal| match refusal.error {
            ErrorCode::Unauthorized => {
                ErrorCode::WrongWallet.because(format!("Sign this with the wallet {}.", owner.wallet))
            }
            _ => refusal,
        },
    )?;

    let mut tx = pool.begin().await?;
    let change = pending_changes::take(&mut *tx, &SecretHash::of(&signed.message), customer).await?;
    let change = change.ok_or_else(|| {
        ErrorCode::NotFound.because("This change has expired or was already made. Try again.")
    })?;
    let mut change: AccountChange = serde_json::from_value(change).map_err(Refusal::internal)?;
    change.take_confirmation(&confirmation)?;
    let loosened = loosening::notice(&change, customer, &signed.message);
    let secret = change.apply(&mut tx, owner).await?;
    notices::post(&mut *tx, loosened.as_slice()).await?;
    tx.commit().await?;
    app.callers.forget_all();
    app.services.forget_attention(customer).await;
    let mut account = account::view(&app, Owner(owner)).await?;
    account.new_secret = secret.map(|secret| secret.expose().to_owned());
    Ok(account)
}
