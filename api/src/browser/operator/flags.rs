//! Rollout flags.

use axum::{Json, extract::State};
use chrono::{DateTime, Utc};
use countersign_app::finding;
use countersign_rules::{
    flags::{Flag, Rollout, Source},
    refusal::ErrorCode,
};
use countersign_store::operating::flags::{self, FlagRecord, Replacing};
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;
use ts_rs::TS;

use super::{Admin, Operator, reason};
use crate::{
    App, Shared,
    browser::{Answer, Body},
};

#[derive(Serialize, TS)]
pub struct FlagView {
    name: String,
    meaning: &'static str,
    /// Whether "on" permits less, as for safe mode.
    restricts: bool,
    /// What is in force: "on", "off" or a percentage.
    rollout: String,
    source: Source,
    /// The variable of this name is set to the restrictive value, so nothing stored counts.
    pinned: bool,
    stored: Option<FlagRecord>,
}

#[derive(Deserialize, TS)]
pub struct FlagChange {
    name: String,
    /// "on", "off" or a percentage such as "10%".
    rollout: String,
    /// Wallets or ids of customers who have it on whatever the rollout. Without it, the flag keeps those that it has.
    #[ts(optional)]
    allowed: Option<Vec<String>>,
    reason: String,
    /// The `changed_at` of the stored value that the admin was looking at.
    replaces: Option<DateTime<Utc>>,
}

pub async fn list(State(app): Shared, _: Operator) -> Answer<Vec<FlagView>> {
    view(&app).await
}

async fn view(app: &App) -> Answer<Vec<FlagView>> {
    let (all, mut views) = (app.services.current_flags().await?, Vec::new());
    for flag in Flag::iter() {
        let (rollout, _, source) = all.setting(flag);
        views.push(FlagView {
            name: flag.to_string(),
            meaning: flag.meaning(),
            restricts: flag.restrictive_value(),
            rollout: rollout.to_string(),
            source,
            pinned: all.environment.get(&flag) == Some(&flag.restrictive_value()),
            stored: flags::record(&app.services.pool, flag).await?,
        });
    }
    Ok(Json(views))
}

pub async fn set(
    State(app): Shared,
    Admin(actor): Admin,
    Body(change): Body<FlagChange>,
) -> Answer<Vec<FlagView>> {
    let pool = &app.services.pool;
    let flag: Flag =
        change.name.parse().map_err(|_| ErrorCode::InvalidInput.because("There is no such flag."))?;
    let rollout = change
        .rollout
        .parse()
        .map_err(|hint| ErrorCode::InvalidInput.because(format!("For the rollout, {hint}.")))?;
    let allowed = finding::allow_list(pool, change.allowed.as_deref().unwrap_or_default()).await?;
    // A form that was left open must not undo another admin's emergency stop. A stop itself always goes through.
    let is_stop = if flag.restrictive_value() {
        rollout == Rollout::ON
    } else {
        rollout == Rollout::OFF && allowed.is_empty()
    };
    let replacing = if is_stop { Replacing::Any } else { Replacing::Seen(change.replaces) };
    let (allowed, why) = (change.allowed.is_some().then_some(allowed.as_slice()), reason(&change.reason)?);
    if !flags::set(pool, flag, rollout, allowed, replacing, actor, Some(&why)).await? {
        return Err(ErrorCode::StaleRequest
            .because("This flag was changed after you opened the form. Cancel, and look at its new value.")
            .into());
    }
    app.services.forget_flags();
    view(&app).await
}
