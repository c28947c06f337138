//! Why a live mandate is not firing, or would not.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Fate, Mandate, Party, Terms};
use crate::{
    action_state::ActionState,
    address::Address,
    budget::Used,
    custody::Custody,
    flags::{Flag, Flags},
    grant::Cover,
    preferences::{Limit, Preferences},
    refusal::ErrorCode,
};

/// Fewer misses in a row are the market's ordinary luck.
const NOTABLE_MISSES: u32 = 5;

/// The account as it bears on a mandate.
#[derive(Clone, Debug, PartialEq)]
pub struct Surroundings {
    pub preferences: Preferences,
    /// Set if it was a client that turned dry run on.
    pub client_dry_run_since: Option<DateTime<Utc>>,
    /// Of the connection that the mandate acts under, as are the limit and what is used.
    pub access: Access,
    pub connection_limit: Option<Limit>,
    pub used: Used,
    /// Of its wallet's actions. `None` once the wallet is unlinked.
    pub custody: Option<Custody>,
    pub spender: Option<Address>,
    /// The wallet's, on every chain.
    pub grants: Vec<Cover>,
    pub is_default_wallet: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Working,
    Expired,
    Revoked,
    Paused,
    AccountSuspended,
    ClientSuspended,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hold {
    pub code: HoldCode,
    pub message: String,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, TS, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum HoldCode {
    Paused,
    CredentialExpired,
    CredentialRevoked,
    ClientsPaused,
    Suspended,
    SafeMode,
    DryRun,
    UnattendedDisabled,
    NotDelegated,
    NoSigner,
    NeedsGrant,
    NeedsCountersignature,
    AwaitingSignature,
    Unfunded,
    NoPrice,
    Failing,
    MarketClosed,
    Dip,
    BelowLimit,
    AwaitingFinality,
}

impl HoldCode {
    pub fn because(self, message: impl Into<String>) -> Hold {
        Hold { code: self, message: message.into() }
    }

    /// Somebody's setting, as opposed to something that the chain or the limits bring about.
    pub fn is_a_switch(self) -> bool {
        use HoldCode::*;
        !matches!(
            self,
            NeedsGrant
                | NeedsCountersignature
                | AwaitingSignature
                | Unfunded
                | NoPrice
                | Failing
                | MarketClosed
                | Dip
                | BelowLimit
                | AwaitingFinality
        )
    }

    /// A link has a notice of its own, and the others pass by themselves.
    pub fn is_worth_telling(self) -> bool {
        !matches!(self, Self::AwaitingSignature | Self::MarketClosed | Self::Dip)
    }
}

impl Hold {
    pub(super) fn wanting_signature(reasons: &[String], is_triggered: bool) -> Self {
        let what = if is_triggered {
            "It is due to fire now, and waits"
        } else {
            "A firing that needs a link will wait"
        };
        HoldCode::NeedsCountersignature
            .because(format!("{what} until the owner countersigns it or declines to. {}", reasons.join(" ")))
    }

    /// It holds only the edit. The terms that were signed stand.
    pub fn proposal() -> Self {
        HoldCode::NeedsCountersignature
            .because("An AI client's edit would loosen it, and waits for the owner's signature.")
    }
}

impl Surroundings {
    /// A client cannot switch off the mandates that there are by turning dry run on.
    pub fn spares_from_dry_run(&self, mandate: &Mandate) -> bool {
        self.client_dry_run_since.is_some_and(|since| mandate.authorised_at < since)
    }
}

impl Mandate {
    /// Every setting that keeps it from firing.
    pub(super) fn switches(&self, around: &Surroundings, flags: &Flags) -> Vec<Hold> {
        use HoldCode::*;
        if self.terms.spending().is_none() && !matches!(self.terms, Terms::Snipe(_)) {
            return Vec::from_iter(self.paused_by.map(|_| Paused.because("It is paused.")));
        }
        let (is_on, settings, access) =
            (|flag| flags.is_on(flag, self.customer_id), around.preferences, around.access);
        let switches = [
            (self.paused_by == Some(Party::Owner), Paused, "The owner has paused it."),
            (self.paused_by == Some(Party::Client), Paused, "An AI client has paused it."),
            (
                access == Access::Expired,
                CredentialExpired,
                "The key or the connection that made it has expired. The owner can keep it.",
            ),
            (
                access == Access::Revoked,
                CredentialRevoked,
                "The connection that made it was revoked. The owner can keep it.",
            ),
            (
                access == Access::Paused,
                ClientsPaused,
                "The owner has paused all AI clients and their orders.",
            ),
            (access == Access::AccountSuspended, Suspended, "The operator has suspended this account."),
            (
                access == Access::ClientSuspended,
                Suspended,
                "The operator has suspended the client that made it.",
            ),
            (
                !around.custody.is_some_and(Custody::is_signed_here),
                NoSigner,
                match around.spender {
                    Some(_) => "Its wallet has no grant left. It fires again once the owner makes one.",
                    None => "The server can no longer sign for its wallet.",
                },
            ),
            (
                settings.safe_mode,
                SafeMode,
                "The account is in safe mode, and nothing fires until the owner turns that off.",
            ),
            (
                is_on(Flag::SafeMode),
                SafeMode,
                "The operator has safe mode on, and nothing fires until it is off.",
            ),
            (!settings.delegated, NotDelegated, "The account has unattended trading turned off."),
            (
                settings.confirm_every_action,
                NotDelegated,
                "The account is set to confirm every action, so nothing runs unattended.",
            ),
            (
                !is_on(Flag::McpDelegatedTradingEnabled),
                UnattendedDisabled,
                "The operator has unattended trading turned off, and nothing fires until it is on.",
            ),
            (
                !is_on(Flag::EnableCustomerMcp),
                UnattendedDisabled,
                "The operator has turned off access for AI clients and their orders.",
            ),
            (
                settings.dry_run && !around.spares_from_dry_run(self),
                DryRun,
                "The account has dry run on, and it does not fire until the owner turns that off.",
            ),
            (is_on(Flag::DryRun), DryRun, "The operator has dry run on, and nothing fires until it is off."),
        ];
        let on = switches.into_iter().filter(|(is_on, ..)| *is_on);
        on.map(|(_, code, message)| code.because(message)).collect()
    }

    /// The first thing that the owner should know of, if it is live.
    pub fn hold(&self, around: &Surroundings, flags: &Flags, now: DateTime<Utc>) -> Option<Hold> {
        if self.ending(now).is_some() || self.terms == Terms::Replies {
            return None;
        }
        if let Some(switch) = self.switches(around, flags).into_iter().next() {
            return Some(switch);
        }
        if self.waiting_link().is_some() {
            return Some(
                HoldCode::AwaitingSignature.because("A firing waits for the owner's signature at its link."),
            );
        }
        if self.firings_that_are(Fate::UnderWay).next().is_some() {
            return None;
        }
        if let Some(lack) = self.lack_of_grant(around, None) {
            return Some(lack);
        }
        let reasons =
            if self.may_link() { Vec::new() } else { self.reasons_for_link(around, self.value(), now) };
        let foreseen = (!reasons.is_empty()).then(|| Hold::wanting_signature(&reasons, false));
        // What waits for a signature is said before what would pass by itself.
        let pressing = self.obstacle.clone().filter(|obstacle| obstacle.code.is_worth_telling());
        pressing.or(foreseen).or_else(|| self.obstacle.clone()).or_else(|| self.trouble())
    }

    /// What its last firings say.
    pub(super) fn trouble(&self) -> Option<Hold> {
        if let Some(refusal) = self.refusal_to_sign() {
            return Some(HoldCode::NeedsCountersignature.because(refusal));
        }
        let why = self.standing_miss()?.why;
        match why.error {
            ErrorCode::InsufficientFunds => Some(HoldCode::Unfunded.because(why.message)),
            _ if self.tally().misses < NOTABLE_MISSES => None,
            _ => Some(
                HoldCode::Failing
                    .because(format!("Its last firings have failed, and it keeps trying. {}", why.message)),
            ),
        }
    }

    /// The locator of a firing that waits at its link.
    pub fn waiting_link(&self) -> Option<&str> {
        self.open
            .iter()
            .find_map(|firing| firing.action_in(&[ActionState::AwaitingWallet])?.locator.as_deref())
    }
}
