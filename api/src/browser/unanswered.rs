//! A payload that a wallet has not answered for: what its link says of it, the two ways on, and the links that it blocks.

use axum::{Json, extract::State};
use chrono::{DateTime, Utc};
use countersign_rules::{
    action_state::ActionState,
    address::Hash,
    flags::Flag,
    ids::StepId,
    lifecycle::{Action, Event, Obstruction, why},
    refusal::Refusal,
};
use countersign_store::{
    Tx,
    actions::{
        self, Locks, Record,
        decisions::{self, Question},
        snapshots, steps,
    },
    nfts::time_of,
};
use serde::Serialize;
use ts_rs::TS;

use super::{
    Answer,
    claiming::Released,
    signing::{Link, Signing},
};
use crate::{App, Shared};

#[derive(Serialize, TS)]
pub struct Unanswered {
    /// Using it twice does no more than using it once, so the wallet may be asked again.
    can_be_shown_again: bool,
    /// The wallet has had several prompts for it, so a no to one does not reopen the link.
    was_shown_again: bool,
    /// The wallet has said that it sent this, or the node once had it.
    sent_as: Option<Hash>,
    /// The owner has stopped waiting for it.
    is_abandoned: bool,
    /// After this, its contract refuses it.
    deadline: Option<DateTime<Utc>>,
}

/// Another request of the wallet, which keeps this one from being signed.
#[derive(Serialize, TS)]
pub struct Blocker {
    title: String,
    /// Of its own signing link, if it has one.
    locator: Option<String>,
    /// It is the same transaction, so no wait lifts it.
    is_identical: bool,
    /// When it stops blocking at the latest.
    until: Option<DateTime<Utc>>,
}

#[derive(Serialize, TS)]
pub struct ShownAgain {
    /// To report the wallet's answer under.
    claim_id: StepId,
    released: Released,
}

impl Unanswered {
    pub async fn of(app: &App, action: &Action) -> Result<Option<Self>, Refusal> {
        if !matches!(action.state, ActionState::Released | ActionState::Unresolved) {
            return Ok(None);
        }
        let snapshot = snapshots::get(&app.services.pool, action.id).await?;
        Ok(snapshot.unanswered().map(|step| Self {
            can_be_shown_again: snapshot.repeatable().is_some(),
            was_shown_again: step.was_shown_again,
            sent_as: step.tx_hash.or(step.reported_hash),
            is_abandoned: step.abandoned,
            deadline: step.planned.deadline.map(time_of),
        }))
    }
}

impl Blocker {
    pub async fn of(app: &App, record: &Record) -> Result<Option<Self>, Refusal> {
        let (action, pool) = (&record.action, &app.services.pool);
        let is_claimable = action.state == ActionState::AwaitingWallet && !action.custody.is_signed_here();
        let next = record.quote.as_ref().and_then(|quote| quote.plan.steps.first());
        let Some(next) = next.filter(|_| is_claimable) else { return Ok(None) };
        let taken = steps::unfinalized(pool, &action.sender()).await?;
        let mut others = taken.iter().filter(|step| step.action_id != action.id);
        let Some((id, how)) = others.find_map(|step| Some((step.action_id, step.obstructs(&next.payload)?)))
        else {
            return Ok(None);
        };
        Ok(actions::record(pool, action.customer_id, id).await?.map(|other| Self {
            title: other.action.title,
            locator: other.action.locator,
            is_identical: how == Obstruction::IsIdentical,
            until: if let Obstruction::HoldsWallet { until } = how { until } else { None },
        }))
    }
}

pub async fn show_again(State(app): Shared, link: Link) -> Answer<ShownAgain> {
    let action = &link.0.action;
    let mut tx = app.services.pool.begin().await?;
    let is_stopped = is_stopped(&app, &mut tx, action).await?;
    let changes = actions::change(&mut tx, action.id, Event::ShownAgain { is_stopped }).await?;
    let step = changes.after.repeatable().ok_or_else(why::already_claimed)?;
    // A second approval could overwrite the allowance that another request's swap is about to use.
    let taken = steps::unfinalized(&mut *tx, &action.sender()).await?;
    if taken
        .iter()
        .any(|other| other.action_id != action.id && other.obstructs(&step.planned.payload).is_some())
    {
        return Err(why::wallet_busy().into());
    }
    tx.commit().await?;
    Ok(Json(ShownAgain { claim_id: step.id, released: Released::of(&app, step)? }))
}

/// Whether a switch has been turned that would stop a release. It stays as it is until the transaction ends.
async fn is_stopped(app: &App, tx: &mut Tx, action: &Action) -> Result<bool, Refusal> {
    let (customer, actions) = (action.customer_id, vec![action.id]);
    let locks = Locks {
        connections: vec![action.connection_id],
        actions: actions.clone(),
        customers: vec![customer],
    };
    actions::lock(tx, &locks).await?;
    let question =
        Question { customer, sender: action.sender(), actions, parties: Vec::new(), recipients: Vec::new() };
    let answer = decisions::read(tx, &[question]).await?.pop();
    let answer = answer.ok_or_else(|| Refusal::internal("an action has no controls"))?;
    let (flags, preferences) =
        (answer.flags.under(&app.services.settings.flags), &answer.profile.preferences);
    let is_on = |flag| flags.is_on(flag, customer);
    Ok(!answer.actions.iter().all(|own| own.is_connected)
        || preferences.safe_mode
        || preferences.dry_run
        || is_on(Flag::SafeMode)
        || is_on(Flag::DryRun)
        || !is_on(Flag::EnableSigningHandoffs))
}

/// If the wallet has answered in the meantime, nothing changes and the page shows what it did.
pub async fn abandon(State(app): Shared, link: Link) -> Answer<Signing> {
    let mut tx = app.services.pool.begin().await?;
    let snapshot = actions::lock_one(&mut tx, link.0.action.id).await?;
    if snapshot.unanswered().is_some() {
        actions::change_locked(&mut tx, &snapshot, Event::Abandoned).await?;
    }
    tx.commit().await?;
    link.current(&app).await
}
