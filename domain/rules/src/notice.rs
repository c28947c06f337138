//! What a customer can be told, and through what.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::IntoEnumIterator;
use ts_rs::TS;

use crate::{
    address::Address,
    grant::{Grant, GrantState},
    ids::{ConnectionId, CustomerId},
    origin::Origin,
    requester::{ConnectionKind, Requester},
    scope::Scopes,
    text::quoted,
    text_form::{json_text, sql_text},
};

const GRANTS_PATH: &str = "/account/limits";

/// Word of something other than an action's move. No part of it may grant authority.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub customer: CustomerId,
    pub kind: NoticeKind,
    pub title: String,
    pub body: String,
    /// Of the page that it is about, such as "/account/orders/order_…".
    pub path: String,
    /// For the webhook's `data`.
    pub data: Value,
}

/// In the order in which the customer is offered them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumIter, strum::EnumString)]
pub enum NoticeKind {
    #[strum(serialize = "action.awaiting_wallet")]
    LinkWaits,
    #[strum(serialize = "action.unresolved")]
    Unresolved,
    /// An action that a mandate made has completed.
    #[strum(serialize = "mandate.filled")]
    MandateFilled,
    /// An action that a client or the owner asked for has completed.
    #[strum(serialize = "action.completed")]
    Completed,
    #[strum(serialize = "action.failed")]
    Failed,
    #[strum(serialize = "action.reorged")]
    Reorged,
    #[strum(serialize = "action.finalized")]
    Finalized,
    #[strum(serialize = "action.failure_finalized")]
    FailureFinalized,
    #[strum(serialize = "mandate.held")]
    MandateHeld,
    #[strum(serialize = "mandate.ended")]
    MandateEnded,
    #[strum(serialize = "alert.triggered")]
    Alert,
    #[strum(serialize = "grant.stopped")]
    GrantStopped,
    #[strum(serialize = "account.loosened")]
    Loosened,
    #[strum(serialize = "account.key_made")]
    KeyMade,
    #[strum(serialize = "account.channel_changed")]
    ChannelChanged,
    /// Goes to the one channel that is tested, whatever that has chosen.
    #[strum(serialize = "test")]
    Test,
}

json_text!(NoticeKind);
sql_text!(NoticeKind);

/// How a channel is reached. The inbox is not reached, so it has none.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    TS,
    strum::Display,
    strum::EnumIter,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Medium {
    Webhook,
    Push,
    Telegram,
}

sql_text!(Medium);

impl NoticeKind {
    pub fn choices() -> impl Iterator<Item = Self> {
        Self::iter().filter(|kind| *kind != Self::Test)
    }

    pub fn defaults_for_people() -> Vec<Self> {
        Self::choices().filter(|kind| kind.is_default_for_people()).collect()
    }

    /// Whoever asked for an action has its answer already, and a busy client would bury everything else.
    pub fn is_default_for_people(self) -> bool {
        !matches!(self, Self::Completed | Self::Finalized | Self::FailureFinalized)
    }

    pub fn is_about_an_action(self) -> bool {
        use NoticeKind::*;
        matches!(
            self,
            LinkWaits
                | Unresolved
                | MandateFilled
                | Completed
                | Failed
                | Reorged
                | Finalized
                | FailureFinalized
        )
    }

    /// It is how an owner learns that somebody else is in the account, so it is sent before anything else.
    pub fn is_about_security(self) -> bool {
        matches!(self, Self::Loosened | Self::KeyMade | Self::ChannelChanged)
    }

    /// The kind that a move has in an action of that origin.
    pub fn for_origin(self, origin: Origin) -> Self {
        let is_of_mandate = !matches!(origin, Origin::Client | Origin::Owner);
        if self == Self::Completed && is_of_mandate { Self::MandateFilled } else { self }
    }

    pub fn webhook_type(self) -> String {
        if self == Self::MandateFilled { Self::Completed } else { self }.to_string()
    }

    /// As the customer chooses it.
    pub fn label(self) -> &'static str {
        match self {
            Self::LinkWaits => "An action waits for my signature",
            Self::Unresolved => "My wallet has not sent what it was given",
            Self::MandateFilled => "An order, a snipe or a schedule fills",
            Self::Completed => "Any other action completes",
            Self::Failed => "An action fails, expires or is cancelled",
            Self::Reorged => "The chain undoes an action",
            Self::Finalized => "A completed action is final",
            Self::FailureFinalized => "A failure is final",
            Self::MandateHeld => "An order is held",
            Self::MandateEnded => "An order ends",
            Self::Alert => "A price alert goes off",
            Self::GrantStopped => "A grant ends or cannot be used",
            Self::Loosened => "A limit is loosened, a permission given or a wallet changed",
            Self::KeyMade => "A key is made or a client connects",
            Self::ChannelChanged => "A channel is added, changed or lost",
            Self::Test => "Test",
        }
    }
}

impl Medium {
    /// A program may take every message's `data` for an action, so a webhook gets other kinds only on request.
    pub fn default_kinds(self) -> Vec<NoticeKind> {
        match self {
            Self::Webhook => NoticeKind::choices().filter(|kind| kind.is_about_an_action()).collect(),
            Self::Push | Self::Telegram => NoticeKind::defaults_for_people(),
        }
    }

    /// A channel as it stands in a sentence. Its label may be a stranger's text.
    pub fn describe(self, label: &str) -> String {
        let noun = match self {
            Self::Webhook => "the webhook at",
            Self::Push => "the device",
            Self::Telegram => "the Telegram chat with",
        };
        format!("{noun} {}", quoted(label))
    }
}

/// A change to the kinds that one channel takes.
#[derive(Clone, Debug)]
pub struct Choice {
    pub on: Vec<NoticeKind>,
    pub off: Vec<NoticeKind>,
}

impl Choice {
    /// It names some kind, none twice, and not the test.
    pub fn is_clear(&self) -> bool {
        let named =
            NoticeKind::choices().filter(|kind| self.on.contains(kind) || self.off.contains(kind)).count();
        named > 0 && named == self.on.len() + self.off.len()
    }

    /// A stolen sign-in must neither keep the owner from hearing of something, nor change what their program is sent.
    /// The inbox has no medium.
    pub fn needs_signature(&self, medium: Option<Medium>) -> bool {
        medium == Some(Medium::Webhook) || self.off.iter().any(|kind| kind.is_default_for_people())
    }

    pub fn in_words(&self, channel: &str) -> Vec<String> {
        let line = |(verb, kinds): (&str, &Vec<NoticeKind>)| {
            let labels: Vec<String> = kinds.iter().map(|kind| format!("\"{}\"", kind.label())).collect();
            (!labels.is_empty()).then(|| format!("{verb} sending to {channel}: {}", labels.join(", ")))
        };
        [("Stop", &self.off), ("Start", &self.on)].into_iter().filter_map(line).collect()
    }
}

impl Notice {
    pub fn key_made(customer: CustomerId, id: ConnectionId, requester: &Requester, scopes: Scopes) -> Self {
        let title = match requester.kind {
            ConnectionKind::ApiKey => "An API key was made",
            _ => "An AI client was connected",
        };
        let scopes: Vec<String> = scopes.iter().map(|scope| scope.to_string()).collect();
        Self {
            customer,
            kind: NoticeKind::KeyMade,
            title: title.to_owned(),
            body: format!(
                "{} has these scopes: {}. If you did not allow this, revoke it.",
                quoted(&requester.name),
                scopes.join(", ")
            ),
            path: "/account/clients".to_owned(),
            data: json!({ "connection_id": id, "name": requester.name, "scopes": scopes }),
        }
    }

    /// `lines` are those that the owner signed.
    pub fn loosened(customer: CustomerId, lines: &[&str], path: &str) -> Self {
        Self {
            customer,
            kind: NoticeKind::Loosened,
            title: "Your account now permits more".to_owned(),
            body: format!("Your wallet signed this change. {}.", lines.join(". ").trim_end_matches('.')),
            path: path.to_owned(),
            data: json!({ "changes": lines }),
        }
    }

    /// `lines` are those that the owner signed.
    pub fn wallets_changed(customer: CustomerId, lines: &[&str]) -> Self {
        Self {
            title: "Your wallets have changed".to_owned(),
            ..Self::loosened(customer, lines, "/account/wallets")
        }
    }

    /// `terms` are as [`Grant::in_words`] gives them.
    pub fn granted(
        customer: CustomerId,
        grant: &Grant,
        chain_name: &str,
        terms: &str,
        is_switched_on: bool,
    ) -> Self {
        let mut lines =
            vec![format!("On {chain_name}, the wallet {} lets its spender take {terms}", grant.wallet)];
        lines.extend(is_switched_on.then(|| "AI clients may trade unattended, within my limits".to_owned()));
        Self::loosened(customer, &Vec::from_iter(lines.iter().map(String::as_str)), GRANTS_PATH)
    }

    pub fn grant_stopped(
        customer: CustomerId,
        grant: &Grant,
        chain_name: &str,
        token: &str,
        state: GrantState,
    ) -> Self {
        Self {
            customer,
            kind: NoticeKind::GrantStopped,
            title: if state.is_in_force() { "A grant cannot be used" } else { "A grant has ended" }
                .to_owned(),
            body: format!(
                "The grant for {token} on {chain_name} {}. What it covered now waits for your signature.",
                state.obstacle().unwrap_or_default()
            ),
            path: GRANTS_PATH.to_owned(),
            data: json!({ "chain": grant.chain, "wallet": grant.wallet, "token": grant.asset.contract(), "state": state }),
        }
    }

    pub fn key_export(customer: CustomerId, wallet: Address, stage: ExportStage) -> Self {
        let warning = "If you did not ask for that, cancel it on the account page.";
        let (name, title, body) = match stage {
            ExportStage::Asked => {
                ("asked", "A key export was asked for", format!("will be exported in 24 hours. {warning}"))
            }
            ExportStage::Near => (
                "near",
                "A key will be exported in an hour",
                format!("will be exported in an hour. {warning}"),
            ),
            ExportStage::Done => (
                "done",
                "A key has been exported",
                "can now be read in the browser that asked for it. The wallet no longer trades unattended."
                    .to_owned(),
            ),
            ExportStage::Cancelled => {
                ("cancelled", "A key export was cancelled", "will not be exported.".to_owned())
            }
        };
        Self {
            customer,
            kind: NoticeKind::Loosened,
            title: title.to_owned(),
            body: format!("The private key of your embedded wallet {wallet} {body}"),
            path: "/account/wallets".to_owned(),
            data: json!({ "changes": [title], "key_export": name, "wallet": wallet }),
        }
    }

    /// No wallet signs for that here.
    pub fn wallets_changed_at_privy(customer: CustomerId, linked: &[Address], unlinked: &[Address]) -> Self {
        let linked = linked
            .iter()
            .map(|wallet| format!("The wallet {wallet} was linked, and can change this account."));
        let unlinked = unlinked.iter().map(|wallet| format!("The wallet {wallet} was unlinked."));
        let lines: Vec<String> = linked.chain(unlinked).collect();
        Self {
            body: format!("This was done at Privy. {}", lines.join(" ")),
            ..Self::wallets_changed(customer, &Vec::from_iter(lines.iter().map(String::as_str)))
        }
    }

    /// `channel` is as [`Medium::describe`] gives it.
    pub fn channel_changed(customer: CustomerId, channel: &str, change: ChannelChange<'_>) -> Self {
        let (name, title, body) = match change {
            ChannelChange::Added => ("added", "A channel was added", format!("Notices now go to {channel}.")),
            ChannelChange::Removed => {
                ("removed", "A channel was removed", format!("Notices no longer go to {channel}."))
            }
            ChannelChange::Replaced => (
                "replaced",
                "A channel was replaced",
                format!("A new channel has taken the place of {channel}."),
            ),
            ChannelChange::Chosen(choice) => {
                let body =
                    format!("Your wallet signed this change. {}.", choice.in_words(channel).join(". "));
                match choice.off.is_empty() {
                    true => ("extended", "Notices were turned on", body),
                    false => ("silenced", "Notices were turned off", body),
                }
            }
            ChannelChange::Lost => (
                "lost",
                "A channel has stopped working",
                format!("Notices no longer go to {channel}, which refused them. You can add it again."),
            ),
        };
        Self {
            customer,
            kind: NoticeKind::ChannelChanged,
            title: title.to_owned(),
            body,
            path: "/account/notices".to_owned(),
            data: json!({ "change": name, "channel": channel }),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum ExportStage {
    Asked,
    Near,
    Done,
    Cancelled,
}

#[derive(Clone, Copy, Debug)]
pub enum ChannelChange<'a> {
    Added,
    Removed,
    /// It does not name the new one, since the old one may be a stranger's.
    Replaced,
    Chosen(&'a Choice),
    /// The subscription has ended, or the person has blocked the bot.
    Lost,
}
