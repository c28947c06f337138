//! Why something was not done, in words that are safe to show.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{address::Address, asset::ChainKey, ids::RequestId, reader::Reader};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    TS,
    strum::Display,
    strum::EnumIter,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ErrorCode {
    InvalidInput,
    NeedsClarification,
    IdempotencyConflict,
    NotFound,
    NotConfigured,
    InsufficientFunds,
    InsufficientScope,
    Unauthorized,
    Forbidden,
    ClientsPaused,
    Suspended,
    RateLimited,
    PayloadTooLarge,
    McpDisabled,
    HandoffDisabled,
    ProviderReadFailed,
    NoRoute,
    NoPrice,
    Unsupported,
    SimulationFailed,
    UnexpectedEffects,
    PolicyRejected,
    NeedsCountersignature,
    SafeMode,
    PriceMoved,
    LinkExpired,
    AlreadyClaimed,
    WrongWallet,
    WrongChain,
    WalletBusy,
    WalletSilent,
    Declined,
    CredentialRevoked,
    StaleRequest,
    Reverted,
    UnexpectedOutcome,
    Replaced,
    BridgeUnfilled,
    Cancelled,
    Restored,
    Timeout,
    InternalError,
}

impl ErrorCode {
    /// The fault is ours or a provider's, so the same request may work in a moment.
    pub fn is_transient(self) -> bool {
        matches!(self, Self::ProviderReadFailed | Self::Timeout | Self::InternalError)
    }

    pub fn because(self, message: impl Into<String>) -> Refusal {
        Refusal {
            error: self,
            message: message.into(),
            candidates: Vec::new(),
            for_people: None,
            is_lasting: false,
            field: None,
        }
    }

    /// For the error reference, which people and models both read.
    pub fn meaning(self) -> &'static str {
        use ErrorCode::*;
        match self {
            InvalidInput => "A field, or the request itself, is malformed. The message names it.",
            NeedsClarification => "A sentence, symbol or alias is unclear. Ask the person; see `candidates`.",
            IdempotencyConflict => "The `client_request_id` was used before with other arguments.",
            NotFound => "This account has no such id, alias or wallet, or the server no such tool.",
            NotConfigured => "The operator has not set up the chain or service that this needs.",
            InsufficientFunds => "The wallet holds too little for the amount or for the network fee.",
            InsufficientScope => "The credential lacks the tool's scope. Connect again and allow it.",
            Unauthorized => "The credential is missing, unknown, expired, revoked or for another resource.",
            Forbidden => {
                "Only the owner may do this, such as loosening a limit. On a page: its origin is foreign, or the wallet lacks the console's role."
            }
            ClientsPaused => "The owner has paused every AI client, and can resume them on the account page.",
            Suspended => "The operator has suspended this account or this client.",
            RateLimited => {
                "There were too many requests, a day's allowance is used up, or the server is full. Wait for as long as `Retry-After` or the message says."
            }
            PayloadTooLarge => "The body is over 256 KiB.",
            McpDisabled => "The operator has turned off access for AI clients.",
            HandoffDisabled => "It needs a signing link, and the operator has turned those off.",
            ProviderReadFailed => "The chain or service did not answer. Try again.",
            NoRoute => "No pool can make this trade, or the bridge does not carry the token.",
            NoPrice => {
                "The request needs a token's dollar price, and there is no trustworthy one. Give the amount in tokens."
            }
            Unsupported => {
                "The server cannot do this at all, or not for that wallet, token or NFT order. No other wording helps."
            }
            SimulationFailed => {
                "The next step would revert, so it was not signed. `effects` and `approvals` show any earlier step."
            }
            UnexpectedEffects => {
                "In simulation the next step did something other than what was asked, so it was not signed. `effects` and `approvals` show any earlier step."
            }
            PolicyRejected => {
                "It breaks a rule that no signature lifts, such as a blocked address, a token that cannot be sold again, or a ceiling on slippage, price impact or value."
            }
            NeedsCountersignature => {
                "An order's firing would have needed a link. The order waits until the owner countersigns it or declines to."
            }
            SafeMode => "The operator or the customer has safe mode on.",
            PriceMoved => {
                "The price no longer meets the request's limit or what the owner was shown, or the NFT order is gone."
            }
            LinkExpired => "Nobody signed within the link's 15 minutes.",
            AlreadyClaimed => {
                "It is too late to cancel or sign, because the action or order is with a wallet or is over."
            }
            WrongWallet => "On the signing page: another wallet is connected.",
            WrongChain => "On the signing page: the wallet is on another chain.",
            WalletBusy => "On the signing page: the wallet has another transaction in hand.",
            WalletSilent => "The wallet was given the transaction and no block shows it. Do not ask again.",
            Declined => "The owner rejected it.",
            CredentialRevoked => {
                "The connection that asked was revoked, paused or suspended before it was signed."
            }
            StaleRequest => {
                "It waited in the queue for over 5 minutes, or a wallet kept it until it had expired. Ask again under a new id. On a page: the form is out of date."
            }
            Reverted => "It was mined and reverted. Only the network fee was paid.",
            UnexpectedOutcome => {
                "It was mined but did something other than what was approved. See `effects`."
            }
            Replaced => {
                "Another transaction of the wallet took its nonce, so it cannot happen. Check what that one did."
            }
            BridgeUnfilled => {
                "No relayer delivered the deposit in time. The bridge refunds it; see `bridge`."
            }
            Cancelled => {
                "It was called off: by a client, by a change to its order, or because no block took it."
            }
            Restored => {
                "The server was restored from a backup, and it may have run meanwhile. Check the wallet."
            }
            Timeout => "On a page: the server was slow to answer. Try again.",
            InternalError => {
                "A fault of the server. Retry with the same `client_request_id`, or with a new one if the answer has a `run_id`."
            }
        }
    }

    /// The part of the system that gives this answer.
    pub fn stage(self) -> &'static str {
        use ErrorCode::*;
        match self {
            InvalidInput | NeedsClarification | IdempotencyConflict | NotFound | PayloadTooLarge => "input",
            InsufficientScope | Unauthorized | Forbidden | ClientsPaused | Suspended | CredentialRevoked => {
                "authorization"
            }
            RateLimited | McpDisabled | NotConfigured => "admission",
            ProviderReadFailed => "provider_read",
            InsufficientFunds | NoRoute | NoPrice | Unsupported | PriceMoved | StaleRequest => "planning",
            SimulationFailed | UnexpectedEffects => "simulation",
            PolicyRejected | NeedsCountersignature | SafeMode | HandoffDisabled => "policy",
            LinkExpired | AlreadyClaimed | WrongWallet | WrongChain | WalletBusy | WalletSilent
            | Declined => "handoff",
            Reverted | UnexpectedOutcome | Replaced | BridgeUnfilled | Cancelled => "execution",
            Restored | Timeout | InternalError => "server",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub error: ErrorCode,
    /// Says what to do next, and never shows internals.
    pub message: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<Candidate>,
    /// What a page says instead, where the message names a tool, a field or an id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub for_people: Option<Box<str>>,
    /// Waiting does not help: only a new request can get past it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_lasting: bool,
    /// The field of the request that is at fault, so that a page can show the message there. It is not stored.
    #[serde(skip)]
    pub field: Option<&'static str>,
}

/// A token that an ambiguous name could mean.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Candidate {
    pub chain: ChainKey,
    pub address: Option<Address>,
    pub symbol: String,
    pub name: String,
    pub verified: bool,
}

/// A refusal as it goes out, to an AI client or to a page.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Refused {
    #[ts(type = "\"failed\"")]
    status: &'static str,
    stage: &'static str,
    pub error: ErrorCode,
    pub message: String,
    request_id: RequestId,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    candidates: Option<Vec<Candidate>>,
    /// The field of a page's form that is at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub field: Option<&'static str>,
}

impl Refusal {
    /// Adds a sentence that only an AI client can act on.
    pub fn advising(self, advice: &str) -> Self {
        let for_people = self.message_for(Reader::Person).into();
        Self { message: format!("{} {advice}", self.message), for_people: Some(for_people), ..self }
    }

    pub fn or_to_people(self, message: impl Into<Box<str>>) -> Self {
        Self { for_people: Some(message.into()), ..self }
    }

    pub fn lasting(self) -> Self {
        Self { is_lasting: true, ..self }
    }

    pub fn message_for(&self, reader: Reader) -> &str {
        reader.choose(&self.message, self.for_people.as_deref())
    }

    pub fn told_to(self, reader: Reader) -> Self {
        Self { message: self.message_for(reader).to_owned(), for_people: None, ..self }
    }

    /// A failure that may pass by itself is no field's fault.
    pub fn at(self, field: &'static str) -> Self {
        Self { field: (!self.error.is_transient()).then_some(field), ..self }
    }

    pub fn answering(self, request_id: RequestId) -> Refused {
        let Self { error, message, candidates, .. } = self;
        let candidates = (error == ErrorCode::NeedsClarification).then_some(candidates);
        Refused {
            status: "failed",
            stage: error.stage(),
            error,
            message,
            request_id,
            candidates,
            field: None,
        }
    }

    /// Logs the cause for the operator and tells the caller nothing of it.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!(%cause, "internal error");
        ErrorCode::InternalError
            .because(
                "The server could not finish this. Try again, with the same client_request_id if it had one.",
            )
            .or_to_people("The server could not finish this. Try again.")
    }
}

impl From<sqlx::Error> for Refusal {
    fn from(error: sqlx::Error) -> Self {
        Self::internal(error)
    }
}
