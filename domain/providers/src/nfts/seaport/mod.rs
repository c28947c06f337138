//! Seaport 1.6: an order's hash and signature, the calls that fill or cancel one, its state, and what fills log.

mod calls;
mod fills;
mod signing;
mod status;

use alloy::sol_types::SolStruct;
pub use calls::{Fillable, accept, buy, cancel};
use countersign_rules::{
    address::{Address, Hash},
    nft::{Item, Order},
};
pub(crate) use fills::native_payments;
pub use fills::{Filling, Sale, Touched, cancelled, sales};
pub use signing::Document;
pub use status::Status;

use crate::abi::Seaport;

pub fn hash(order: &Order) -> Hash {
    Hash(components(order).eip712_hash_struct())
}

fn components(order: &Order) -> Seaport::OrderComponents {
    let offered = |item: &Item| Seaport::OfferItem {
        itemType: item.item_type,
        token: item.token.0,
        identifierOrCriteria: item.identifier_or_criteria.0,
        startAmount: item.start_amount.0,
        endAmount: item.end_amount.0,
    };
    let wanted = |item: &Item| Seaport::ConsiderationItem {
        itemType: item.item_type,
        token: item.token.0,
        identifierOrCriteria: item.identifier_or_criteria.0,
        startAmount: item.start_amount.0,
        endAmount: item.end_amount.0,
        recipient: item.recipient.unwrap_or(Address::ZERO).0,
    };
    Seaport::OrderComponents {
        offerer: order.offerer.0,
        zone: order.zone.0,
        offer: order.offer.iter().map(offered).collect(),
        consideration: order.consideration.iter().map(wanted).collect(),
        orderType: order.order_type,
        startTime: order.start_time.0,
        endTime: order.end_time.0,
        zoneHash: order.zone_hash.0,
        salt: order.salt.0,
        conduitKey: order.conduit_key.0,
        counter: order.counter.0,
    }
}
