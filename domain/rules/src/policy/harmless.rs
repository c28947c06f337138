//! The warnings of a plan that do not stop an unattended signature. Any other does, so a new one is safe until
//! somebody has thought about it.

use crate::{plan::Plan, report::Warning};

pub fn is_harmless(warning: &Warning, plan: &Plan) -> bool {
    match &*warning.code {
        // They describe the terms, which the bounds hold.
        "bridge_first" | "left_alone" | "fewer_items" | "marketplace_fees" | "server_book_only"
        | "linked_items" => true,

        // The owner trusts the recipient, and those whom it pays are screened.
        "passed_on" => true,
        // A rule of its own says how much is too much, or rejects it.
        "token_fee" | "feed_paused" | "unlimited_approval" | "blocked_token" => true,
        // The owner accepts these in allowing the tool or the function.
        "burn" | "locked_liquidity" | "undecoded_call" | "unseen_changes" => plan.permission.is_some(),
        // True of most of what is traded. The trial sale, the floor and the limits are the guard.
        "unverified_token" | "unverified_collection" | "pool_hook" => true,
        // Buying an item back revives its old listing, at whatever price that has. Selling it exposes nothing new.
        "earlier_listing" => plan.floor.is_none_or(|terms| terms.is_sale),
        // They say which orders were chosen, and in what currency. The bounds hold the price.
        "price_converted" | "other_currency" | "orders_left_out" => true,
        // Whatever else a plan warns of, it has put among its own reasons, which are not to be said twice.
        _ => plan.for_owner.contains(warning),
    }
}
