//! What a mandate has to say of an action that it made. The engine asks before it plans each step.

use chrono::{DateTime, Utc};

use super::{Doubt, Fate, Leg, Mandate, Terms};
use crate::{
    address::Address,
    amount::Amount,
    asset::Asset,
    bounds::{Bounds, Receive, Spend},
    ids::ActionId,
    lifecycle::why,
    nft::Order,
    permission::Permission,
    plan::Plan,
    refusal::{ErrorCode, Refusal},
};

#[derive(Clone, Debug)]
pub struct Warrant {
    /// The bounds of this one firing, if the owner countersigned the mandate.
    bounds: Option<Bounds>,
    /// Otherwise what policy will not sign is ended, and the owner is asked to countersign.
    pub may_link: bool,
    /// What the owner must have allowed for it to run unattended.
    pub permission: Option<Permission>,
    pub doubt: Option<Doubt>,
}

impl Warrant {
    /// For an action that no mandate made.
    pub const NONE: Self = Self { bounds: None, may_link: true, permission: None, doubt: None };

    /// Approvals are left to policy, which takes only exact ones to a built-in venue.
    pub fn covers(&self, plan: &Plan) -> bool {
        (self.bounds.as_ref())
            .is_some_and(|signed| Bounds { approvals: Vec::new(), ..plan.bounds() }.are_within(signed))
    }
}

impl Mandate {
    /// Fails if the firing is no longer wanted. `listing` is the one that a snipe's purchase is of, and `wrapper`
    /// the chain's wrapped coin.
    pub fn warrant(
        &self,
        action: ActionId,
        listing: Option<&Order>,
        wrapper: Address,
        now: DateTime<Utc>,
    ) -> Result<Warrant, Refusal> {
        let firing =
            self.open.iter().find(|firing| firing.action.as_ref().is_some_and(|own| own.id == action));
        let is_live = self.cancelled_at.is_none() && now < self.expires_at && self.paused_by.is_none();
        let firing = firing
            .filter(|firing| is_live && firing.edition == self.edition)
            .ok_or_else(why::mandate_changed)?;
        let (fills, spent) = self.at_worst(|other| {
            other.ordinal != firing.ordinal && matches!(other.fate(), Fate::Filled | Fate::UnderWay)
        });
        let is_alone = self.terms.spending().is_none() || self.firings_that_are(Fate::UnderWay).count() == 1;
        let is_turn_taken = firing.leg == Leg::Retry && !self.tally().is_owed;
        if !is_alone || is_turn_taken || !self.terms.has_room(fills, spent, firing.counted()) {
            return Err(ErrorCode::Cancelled
                .because("A reorg has brought an earlier firing back, so this one is not made."));
        }
        let one = |pay, receive, to| Bounds {
            spend: vec![Spend::up_to(pay, firing.amount)],
            receive: vec![Receive::at_least(receive, to, firing.least.unwrap_or(Amount::ONE))],
            ..Bounds::default()
        };
        let bounds = match &self.terms {
            Terms::Order(order) => {
                let mut bounds = one(order.pay.asset, order.receive.asset, self.wallet);
                let wrapped = Spend::up_to(Asset::Erc20 { contract: wrapper }, firing.amount);
                bounds.spend.extend(self.wraps().then_some(wrapped));
                Some(bounds)
            }
            Terms::Transfer(transfer) => Some(one(transfer.token.asset, transfer.token.asset, transfer.to)),
            Terms::Snipe(snipe) => {
                let mut bounds = one(
                    snipe.unit.asset,
                    Asset::AnyItem { contract: snipe.collection.contract_address },
                    self.wallet,
                );
                // A listing in the stablecoin is paid in that, which the native coin may be swapped for first.
                let in_token =
                    listing.and_then(Order::terms).filter(|terms| terms.currency != snipe.unit.asset);
                bounds.spend.extend(in_token.map(|terms| Spend::up_to(terms.currency, terms.price)));
                Some(bounds)
            }
            Terms::Alert(_) | Terms::Replies => None,
        };
        Ok(Warrant {
            bounds: bounds.filter(|_| self.is_countersigned),
            may_link: self.may_link(),
            permission: (self.terms == Terms::Replies).then_some(Permission::BuyFromX),
            doubt: self.doubt_of(firing, wrapper),
        })
    }
}
