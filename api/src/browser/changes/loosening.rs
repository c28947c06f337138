//! The owner is told of each signed change that permits more or changes their wallets, in the words that were signed.

use countersign_rules::{ids::CustomerId, notice::Notice};

use super::AccountChange::{self, *};

/// `message` is the one that the owner signed.
pub fn notice(change: &AccountChange, customer: CustomerId, message: &str) -> Option<Notice> {
    let lines: Vec<&str> = message.split("\n\n").nth(1)?.lines().collect();
    let page = match change {
        preferences(_) | allow_burning(_) | allow_launching(_) | allow_function(_) => "/account/limits",
        connection_limit(_) => "/account/clients",
        pause_clients(_) => "/account",
        allow_buys_from_x(_) => "/account/wallets",
        confirm_alias(_) => "/account/address-book",
        countersign_order(_) | edit_order(_) | resume_order(_) => "/account/orders",
        link_wallet(_) | unlink_wallet(_) | default_wallet(_) => {
            return Some(Notice::wallets_changed(customer, &lines));
        }
        // These have notices of their own.
        create_key(_) | set_webhook(_) | remove_webhook(_) | add_device(_) | link_telegram(_)
        | remove_channel(_) | choose_notices(_) | export_key(_) | cancel_export(_) => return None,
        // These permit nothing more.
        add_alias(_) | revoke_connection(_) | remove_alias(_) | unlink_x(_) | disallow(_)
        | decline_order(_) | pause_order(_) | cancel_order(_) => return None,
    };
    Some(Notice::loosened(customer, &lines, page))
}
