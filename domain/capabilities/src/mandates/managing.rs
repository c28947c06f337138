//! The operations that orders, schedules and alerts have in common.

use chrono::{TimeDelta, Utc};
use countersign_rules::{
    asset::TokenName,
    flags::Flags,
    ids::{MandateId, OrderId},
    mandate::{Edit, Event, Kind, Maker, Mandate, Party, Terms, TradeSide},
    origin::Actor,
    refusal::{ErrorCode, Refusal},
    report::Warning,
};
use countersign_store::{Tx, accounts::customers, mandates, nfts::CollectionId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Amendment, forecast};
use crate::{
    Call,
    tools::identity_warnings,
    views::{mandates::Shown, standing_order::StandingOrderView},
};

/// Of each tool's own.
const MOST_LIVE: usize = 20;
const CANCELLED_BY_CLIENT: &str = "An AI client cancelled it.";

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    Create,
    Cancel,
    Pause,
    Resume,
    Edit,
    CancelAll,
}

/// A tool changes only its own mandates, since each has another scope.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Orders,
    Schedules,
    Alerts,
    Snipes,
}

/// Which mandate a call is about.
pub struct Selector<'a> {
    pub family: Family,
    pub id: Option<OrderId>,
    pub token: Option<&'a TokenName>,
    pub kind: Option<Kind>,
    pub side: Option<TradeSide>,
    pub recipient: Option<countersign_rules::address::Address>,
}

pub enum Change {
    Create(Box<Edit>),
    Edit(MandateId, Box<Edit>),
    Pause(MandateId),
    Resume(MandateId),
    Cancel(MandateId),
    CancelAll(Family, Vec<MandateId>),
}

pub struct Prepared {
    change: Change,
    /// They do not keep it from firing unattended.
    remarks: Vec<Warning>,
    flags: Flags,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    #[serde(flatten)]
    one: Option<One>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cancelled: Option<Vec<OrderId>>,
}

#[derive(Serialize, JsonSchema)]
struct One {
    order_id: OrderId,
    order: StandingOrderView,
    fires_unattended: bool,
    warnings: Vec<Warning>,
    /// The page for this order alone, where the owner can countersign, pause, edit or cancel it.
    countersign_url: String,
}

impl Family {
    pub fn of(terms: &Terms) -> Option<Self> {
        match terms {
            Terms::Order(_) => Some(Self::Orders),
            Terms::Transfer(_) => Some(Self::Schedules),
            Terms::Alert(_) => Some(Self::Alerts),
            Terms::Snipe(_) => Some(Self::Snipes),
            Terms::Replies => None,
        }
    }

    /// What it is called, and its tool.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Orders => ("orders", "order_manage"),
            Self::Schedules => ("recurring transfers", "transfer_schedule_manage"),
            Self::Alerts => ("alerts", "alert_manage"),
            Self::Snipes => ("snipes", "nft_snipe_manage"),
        }
    }

    pub fn live_among(self, mut all: Vec<Mandate>) -> Vec<Mandate> {
        all.retain(|mandate| Self::of(&mandate.terms) == Some(self) && mandate.ending(Utc::now()).is_none());
        all
    }
}

/// Names all that the account lacks, and what of `missing` the input does.
pub fn require_unattended(call: &Call<'_>, what: &str, missing: &[(bool, &str)]) -> Result<(), Refusal> {
    let preferences = call.caller.preferences;
    let settings = [
        (
            !call.wallet.has_server_signer(),
            "a wallet with a grant or the embedded wallet, as the default wallet or given as wallet",
        ),
        (!preferences.delegated, "unattended trading delegated, which the owner turns on"),
        (preferences.confirm_every_action, "per-trade confirmation off, which the owner turns off"),
    ];
    let lacking = Vec::from_iter(
        settings.iter().chain(missing).filter(|(is_missing, _)| *is_missing).map(|(_, need)| *need),
    );
    let error = if settings.iter().any(|(is_missing, _)| *is_missing) {
        ErrorCode::Forbidden
    } else {
        ErrorCode::InvalidInput
    };
    if lacking.is_empty() {
        Ok(())
    } else {
        Err(error.because(format!("{what} needs {}.", lacking.join("; and "))))
    }
}

impl Selector<'_> {
    async fn all(&self, call: &Call<'_>) -> Result<Vec<Mandate>, Refusal> {
        let mut live = self.family.live_among(mandates::unclosed(call.pool(), call.caller.customer).await?);
        let is_named = |mandate: &Mandate| match (self.token, mandate.terms.subject()) {
            (Some(TokenName::Address(address)), Some(token)) => token.asset.contract() == Some(*address),
            (Some(TokenName::Symbol(symbol)), Some(token)) => {
                token.symbol.eq_ignore_ascii_case(symbol)
                    || (token.verified && countersign_rules::names::is_called(token, symbol))
            }
            _ => true,
        };
        live.retain(|mandate| {
            is_named(mandate)
                && self
                    .recipient
                    .is_none_or(|to| matches!(&mandate.terms, Terms::Transfer(transfer) if transfer.to == to))
                && self.kind.is_none_or(|kind| kind == mandate.terms.kind())
                && self.side.is_none_or(|side| mandate.terms.order().is_some_and(|order| order.side == side))
                && (!call.named_chain || mandate.chain == *call.chain.key())
                && (!call.named_wallet || mandate.wallet == call.wallet.address)
        });
        Ok(live)
    }

    async fn one(&self, call: &Call<'_>) -> Result<Mandate, Refusal> {
        if let Some(OrderId(id)) = self.id {
            let found = mandates::find(call.pool(), call.caller.customer, MandateId(id)).await?;
            let (family, found) = found
                .and_then(|found| Some((Family::of(&found.terms)?, found)))
                .ok_or_else(mandates::not_found)?;
            let wrong_tool =
                || format!("That is a {}, which {} changes.", found.terms.kind().noun(), family.names().1);
            return if family == self.family {
                Ok(found)
            } else {
                Err(ErrorCode::InvalidInput.because(wrong_tool()))
            };
        }
        if self.token.is_none() && self.kind.is_none() && self.recipient.is_none() {
            return Err(ErrorCode::InvalidInput
                .because("Give order_id, or the token of the only one. order_status lists them."));
        }
        let mut all = self.all(call).await?;
        if all.len() > 1 {
            let ids = Vec::from_iter(all.iter().map(Mandate::name)).join(", ");
            return Err(ErrorCode::NeedsClarification.because(format!(
                "More than one matches: {ids}. Ask the person which, and give its order_id."
            )));
        }
        all.pop().ok_or_else(mandates::not_found)
    }

    /// For any operation but `create`.
    pub async fn change(
        &self,
        call: &Call<'_>,
        operation: Operation,
        amendment: &Amendment,
    ) -> Result<Change, Refusal> {
        if operation != Operation::Edit && *amendment != Amendment::default() {
            return Err(
                ErrorCode::InvalidInput.because("Only create and edit take an amount, prices or a schedule.")
            );
        }
        if operation == Operation::CancelAll && self.id.is_none() {
            return Ok(Change::CancelAll(
                self.family,
                self.all(call).await?.iter().map(|mandate| mandate.id).collect(),
            ));
        }
        let mandate = self.one(call).await?;
        Ok(match operation {
            Operation::Pause => Change::Pause(mandate.id),
            Operation::Resume => Change::Resume(mandate.id),
            Operation::Edit => {
                let own = call.about(&mandate)?;
                Change::Edit(
                    mandate.id,
                    own.at_one_block(Box::pin(amendment.applied_to(call, &mandate))).await?.into(),
                )
            }
            _ => Change::Cancel(mandate.id),
        })
    }
}

/// Asks the chain how the terms would fare.
pub async fn prepare(call: &Call<'_>, mut change: Change) -> Result<Prepared, Refusal> {
    let (about, edit) = match &mut change {
        Change::Create(edit) => (*call, Some(edit)),
        Change::Edit(id, edit) => {
            let mandate = mandates::find(call.pool(), call.caller.customer, *id).await?;
            (call.about(&mandate.ok_or_else(mandates::not_found)?)?, Some(edit))
        }
        _ => (*call, None),
    };
    let mut remarks = Vec::new();
    if let Some(edit) = edit {
        let foreseeing =
            async { futures::try_join!(forecast(&about, &edit.terms), remarks_on(&about, edit)) };
        (edit.forecast, remarks) = about.at_one_block(Box::pin(foreseeing)).await?;
    }
    Ok(Prepared { change, remarks, flags: call.services.current_flags().await? })
}

async fn remarks_on(
    call: &Call<'_>,
    Edit { terms, expires_at, edition, .. }: &Edit,
) -> Result<Vec<Warning>, Refusal> {
    let mut remarks = match terms.order() {
        Some(order) => identity_warnings(call.market(), call.chain, &order.receive).await?,
        None => Vec::new(),
    };
    if let Some((token, size)) = terms.spending()
        && let Err(lack) =
            countersign_market::amounts::require_balance(call.chain, call.wallet.address, token, size.amount)
                .await
    {
        remarks.extend(
            (lack.error == ErrorCode::InsufficientFunds).then(|| Warning::new("unfunded", lack.message)),
        );
    }
    let firings = terms.firings_left(0, Default::default());
    if *edition == 0
        && terms
            .schedule()
            .is_some_and(|schedule| schedule.last_turn(schedule.starts_at, firings) >= *expires_at)
    {
        let message = format!(
            "It expires before all of its {firings} firings are made. Leave expires_in_hours out, and it lasts as long as they need."
        );
        remarks.push(Warning::new("ends_early", message));
    }
    Ok(remarks)
}

/// `collection` is a snipe's.
pub async fn create(
    call: &Call<'_>,
    tx: &mut Tx,
    edit: Edit,
    collection: Option<CollectionId>,
) -> Result<MandateId, Refusal> {
    let (customer, connection) = (call.caller.customer, call.caller.connection);
    customers::lock(tx, customer).await?;
    let family = Family::of(&edit.terms).ok_or_else(|| Refusal::internal("a tool made a mandate for X"))?;
    if family.live_among(mandates::unclosed(&mut **tx, customer).await?).len() >= MOST_LIVE {
        return Err(ErrorCode::InvalidInput.because(format!(
            "An account has at most {MOST_LIVE} live {}. Cancel one first.",
            family.names().0
        )));
    }
    let maker = Maker { customer, connection, chain: call.chain.key().clone(), wallet: call.wallet.address };
    let now = countersign_store::now(&mut **tx).await?;
    // Its life counts from now, and not from when it was drafted a moment ago.
    let expires_at = now + TimeDelta::minutes((edit.expires_at - now + TimeDelta::seconds(30)).num_minutes());
    let mandate = Mandate::new(MandateId(Uuid::now_v7()), maker, Edit { expires_at, ..edit }, now);
    mandates::insert(tx, &mandate, collection).await?;
    Ok(mandate.id)
}

pub async fn cancel(call: &Call<'_>, tx: &mut Tx, ids: &[MandateId]) -> Result<(), Refusal> {
    Ok(mandates::cancel(tx, ids, Some(CANCELLED_BY_CLIENT), Actor::Client(call.caller.connection)).await?)
}

pub async fn commit(
    call: &Call<'_>,
    tx: &mut Tx,
    Prepared { change, remarks, flags }: Prepared,
) -> Result<Output, Refusal> {
    let (customer, client) = (call.caller.customer, call.caller.connection);
    let (id, event) = match change {
        Change::Create(edit) => (create(call, tx, *edit, None).await?, None),
        Change::Edit(id, edit) => (id, Some(Event::Edited(client, edit))),
        Change::Pause(id) => (id, Some(Event::Paused(Party::Client))),
        Change::Resume(id) => (id, Some(Event::Resumed(client))),
        Change::Cancel(id) => (id, Some(Event::Cancelled(Some(CANCELLED_BY_CLIENT.to_owned())))),
        Change::CancelAll(family, ids) => {
            cancel(call, tx, &ids).await?;
            let cancelled = Vec::from_iter(ids.iter().map(|id| OrderId(id.0)));
            let left = family.live_among(mandates::unclosed(&mut **tx, customer).await?).len();
            return Ok(Output {
                summary: format!(
                    "Cancelled: {}. Live {} that are left: {left}.",
                    cancelled.len(),
                    family.names().0
                ),
                one: None,
                cancelled: Some(cancelled),
            });
        }
    };
    if let Some(event) = event {
        mandates::change(tx, customer, id, event, Actor::Client(client)).await?;
    }
    let found = mandates::by_ids(&mut **tx, &[id]).await?;
    let shown = Shown::all(call.services, tx, found, &flags).await?.pop().ok_or_else(mandates::not_found)?;
    let mut warnings = shown.doubts.clone();
    warnings.extend(remarks.into_iter().filter(|remark| !shown.doubts.contains(remark)));
    let one = One {
        order_id: OrderId(id.0),
        fires_unattended: shown.fires_unattended(),
        warnings,
        countersign_url: shown.url.clone(),
        order: StandingOrderView::from(&shown),
    };
    Ok(Output { summary: shown.summary(), one: Some(one), cancelled: None })
}
