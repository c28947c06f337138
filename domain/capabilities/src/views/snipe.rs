//! A snipe, as AI clients and the account page both see it.

use chrono::{DateTime, Utc};
use countersign_rules::{
    action_state::ActionStatus,
    address::Address,
    asset::ChainKey,
    ids::{ActionId, ConnectionId, SnipeId},
    mandate::{Status, Terms},
    nft::{Collection, TokenId, TraitCriteria, Trigger, coins},
};
use countersign_store::mandates::PastFiring;
use schemars::JsonSchema;
use serde::Serialize;
use ts_rs::TS;

use super::mandates::{HoldView, Shown};

#[derive(Serialize, JsonSchema, TS)]
pub struct SnipeView {
    snipe_id: SnipeId,
    /// "awaiting_reveal", "armed", "paused", "held", "completed", "cancelled", "expired", or "exhausted" after too many failed purchases.
    #[schemars(with = "String")]
    status: Status,
    /// Why it does not buy, or would not.
    hold: Option<HoldView>,
    fires_unattended: bool,
    /// The page for it alone.
    url: String,
    chain: ChainKey,
    wallet: Address,
    /// What armed it.
    connection_id: ConnectionId,
    made_by: String,
    collection: Collection,
    trigger: Trigger,
    max_rank: Option<i32>,
    trait_criteria: TraitCriteria,
    /// What its amounts are in.
    price_unit: String,
    max_price_per_item_eth: String,
    budget_eth: String,
    /// With the purchases that are under way.
    spent_eth: String,
    max_items: u8,
    items_bought: u32,
    items_pending: u32,
    /// The owner has signed for its bounds, so the limits on value do not send a purchase to a link.
    countersigned: bool,
    declined: bool,
    belongs_to_owner: bool,
    created_at: DateTime<Utc>,
    expires_at: DateTime<Utc>,
    /// The last five.
    purchases: Vec<PurchaseView>,
}

#[derive(Serialize, JsonSchema, TS)]
pub struct PurchaseView {
    action_id: ActionId,
    token_id: TokenId,
    price_eth: String,
    status: ActionStatus,
}

impl SnipeView {
    /// `None` for any other mandate.
    pub fn of(shown: &Shown) -> Option<Self> {
        let mandate = &shown.mandate;
        let Terms::Snipe(snipe) = &mandate.terms else { return None };
        let ((items, spent), bought) = (mandate.committed(), mandate.tally().fills);
        let purchase = |past: &PastFiring| {
            Some(PurchaseView {
                action_id: past.action_id,
                token_id: past.token_id?,
                price_eth: coins(past.cost),
                status: past.state.status(),
            })
        };
        Some(Self {
            snipe_id: SnipeId(mandate.id.0),
            status: shown.status,
            hold: shown.hold.clone(),
            fires_unattended: shown.fires_unattended(),
            url: shown.url.clone(),
            chain: mandate.chain.clone(),
            wallet: mandate.wallet,
            connection_id: mandate.connection_id,
            made_by: shown.background.made_by.clone(),
            collection: snipe.collection.clone(),
            trigger: snipe.trigger,
            max_rank: snipe.max_rank,
            trait_criteria: snipe.traits.clone(),
            price_unit: snipe.unit.symbol.clone(),
            max_price_per_item_eth: coins(snipe.max_price),
            budget_eth: coins(snipe.budget),
            spent_eth: coins(spent),
            max_items: snipe.max_items,
            items_bought: bought,
            items_pending: items - bought,
            countersigned: mandate.is_countersigned,
            declined: mandate.is_declined,
            belongs_to_owner: mandate.is_owners(),
            created_at: mandate.created_at,
            expires_at: mandate.expires_at,
            purchases: shown.background.firings.iter().filter_map(purchase).collect(),
        })
    }
}
