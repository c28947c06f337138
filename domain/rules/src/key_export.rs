//! The export of an embedded wallet's key to its owner's browser.

use std::time::Duration;

use alloy_primitives::{Bytes, hex};

use crate::address::Address;

/// Time for an owner who did not ask for it to hear of it and cancel it.
pub const WAIT: Duration = Duration::from_hours(24);
/// So long before the export, the owner is told once more.
pub const LAST_CALL: Duration = Duration::from_hours(1);
/// For so long afterwards, the browser can fetch the encrypted key.
pub const KEPT: Duration = Duration::from_hours(7 * 24);

/// What the owner signs. The worker looks for the first line, so nobody can put another browser key in its place.
pub fn lines(wallet: Address, browser_key: &Bytes) -> [String; 2] {
    [
        format!(
            "Export the private key of my embedded wallet {wallet}, in 24 hours, to the browser key {}",
            hex::encode_prefixed(browser_key)
        ),
        "That wallet then no longer trades unattended".to_owned(),
    ]
}
