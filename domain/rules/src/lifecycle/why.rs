//! What a customer is told of the endings that several events share.

use crate::refusal::{ErrorCode, Refusal};

/// The one reason for being parked that only the customer can mend.
pub const NO_FUNDS: &str =
    "The wallet can no longer pay for this transaction. It will be sent once the wallet is topped up.";

/// The reason for being parked that says the chain, or the node that we read it through, has stopped.
pub const NO_BLOCKS: &str = "The chain has shown no new block since this transaction was last sent. Its fee is high enough, so it can be mined once the chain moves again. It will be cancelled if that takes too long.";

pub fn already_claimed() -> Refusal {
    ErrorCode::AlreadyClaimed.because("This step has already gone to a wallet, perhaps from another tab.")
}

pub fn wallet_busy() -> Refusal {
    ErrorCode::WalletBusy
        .because("This wallet has another transaction open. Confirm or reject that one, then try again.")
}

pub fn link_expired() -> Refusal {
    ErrorCode::LinkExpired.because("The signing link has expired. To go ahead, make a new request.")
}

pub fn page_out_of_date() -> Refusal {
    ErrorCode::PriceMoved.because("The page is out of date. Review the current quote.")
}

pub fn cancelled() -> Refusal {
    ErrorCode::Cancelled.because("It was cancelled, as the client asked.")
}

pub fn abandoned() -> Refusal {
    ErrorCode::Cancelled
        .because("The wallet's owner stopped waiting for it, so nothing more was signed.")
        .or_to_people("You stopped waiting for this request.")
}

pub fn restored() -> Refusal {
    ErrorCode::Restored.because(
        "The server was restored from a backup made while this was unfinished. It may have been carried out since, so check the wallet before asking again.",
    )
}

pub fn revoked() -> Refusal {
    ErrorCode::CredentialRevoked
        .because("The connection that asked for this was revoked, paused or suspended, so it was cancelled.")
}

pub fn dry_run_is_on() -> Refusal {
    ErrorCode::PolicyRejected.because("Dry run has been turned on, so nothing more is signed.")
}

pub fn mandate_changed() -> Refusal {
    ErrorCode::Cancelled
        .because("The order or the snipe that made this was cancelled, paused or edited, or has expired.")
}

pub fn unlinked(wallet: crate::address::Address) -> Refusal {
    ErrorCode::Cancelled.because(format!("It was cancelled, because the wallet {wallet} was unlinked."))
}
