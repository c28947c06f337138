//! A mandate's firings, and what they add up to.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::Mandate;
use crate::{
    action_state::ActionState,
    address::Hash,
    amount::Amount,
    ids::ActionId,
    nft::TokenId,
    refusal::{ErrorCode, Refusal},
};

/// What set a firing off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Leg {
    Stop,
    /// A limit, or a bracket's target.
    Limit,
    Turn,
    /// Another try at a schedule's turn.
    Retry,
    Listing,
    Reply,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Firing {
    /// From 1.
    pub ordinal: u32,
    pub edition: i32,
    pub leg: Leg,
    /// The most that it spends, in tokens.
    pub amount: Amount,
    /// The part of that which the wallet had as the wrapped coin. It is not stored.
    #[serde(skip)]
    pub wrapped: Amount,
    /// What it takes of the budget.
    pub cost: Amount,
    /// The least that must arrive, which the calldata holds.
    pub least: Option<Amount>,
    /// A snipe's listing.
    pub order_hash: Option<Hash>,
    pub token_id: Option<TokenId>,
    /// `None` until it is queued, and for good if a client had used its request id for something else.
    pub action: Option<FiredAction>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct FiredAction {
    pub id: ActionId,
    pub state: ActionState,
    pub state_since: DateTime<Utc>,
    pub created_at: DateTime<Utc>,
    pub failure: Option<Refusal>,
    /// A step of it is in a block, so it has cost a network fee.
    pub has_paid: bool,
    /// A step of it has gone through, such as the wrapping or the approval before a swap.
    pub has_begun: bool,
    pub locator: Option<String>,
    /// A snipe sets aside more than a price in the stablecoin is worth, until the purchase knows what it costs.
    pub known_cost: Option<Amount>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    UnderWay,
    /// A reorg can undo this until it is settled.
    Filled,
    /// It did nothing in a block that is not final, and could go through in another.
    InDoubt,
    Missed,
    /// It made no action.
    Void,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub tries: u32,
    /// Tries that ended for want of the owner's countersignature.
    pub unsigned: u32,
    pub fills: u32,
    /// By the fills.
    pub spent: Amount,
    /// Since the last fill; and of those, the ones that cost a network fee.
    pub misses: u32,
    pub paid_misses: u32,
    pub last_miss: Option<Miss>,
    /// The greatest amount among the misses that had begun.
    pub prepared: Amount,
    /// A schedule's last turn has had no fill.
    pub is_owed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Miss {
    pub why: Refusal,
    pub at: DateTime<Utc>,
    pub leg: Leg,
    pub amount: Amount,
}

impl Firing {
    pub fn fate(&self) -> Fate {
        use ActionState::*;
        let Some(FiredAction { state, failure, .. }) = &self.action else { return Fate::Void };
        let may_have_spent = failure
            .as_ref()
            .is_some_and(|why| matches!(why.error, ErrorCode::UnexpectedOutcome | ErrorCode::Restored));
        match state {
            _ if may_have_spent => Fate::Filled,
            Included | Finalized => Fate::Filled,
            FailedInBlock | CancelledInBlock => Fate::InDoubt,
            DryRun | Rejected | Failed | Cancelled | Expired => Fate::Missed,
            Queued | AwaitingWallet | Released | Submitted | Unresolved | Bridging => Fate::UnderWay,
        }
    }

    pub(super) fn is_settled(&self) -> bool {
        use ActionState::*;
        (self.action.as_ref()).is_none_or(|action| {
            matches!(action.state, Finalized | DryRun | Rejected | Failed | Cancelled | Expired)
        })
    }

    pub fn counted(&self) -> Amount {
        self.action
            .as_ref()
            .and_then(|action| action.known_cost)
            .map_or(self.cost, |known| known.min(self.cost))
    }

    pub(super) fn action_in(&self, states: &[ActionState]) -> Option<&FiredAction> {
        self.action.as_ref().filter(|action| states.contains(&action.state))
    }
}

impl Tally {
    pub(super) fn add(&mut self, firing: &Firing) {
        self.tries = firing.ordinal;
        self.is_owed |= firing.leg == Leg::Turn;
        match (firing.fate(), &firing.action) {
            (Fate::Filled, _) => {
                (self.fills, self.spent) = (self.fills + 1, self.spent.saturating_add(firing.counted()));
                (self.misses, self.paid_misses, self.last_miss, self.is_owed) = (0, 0, None, false);
                self.prepared = Amount::ZERO;
            }
            (Fate::InDoubt | Fate::Missed, Some(action)) => {
                let why = action.failure.clone().unwrap_or_else(crate::lifecycle::why::dry_run_is_on);
                if self
                    .last_miss
                    .as_ref()
                    .is_some_and(|last| (last.leg == Leg::Stop) != (firing.leg == Leg::Stop))
                {
                    self.misses = 0;
                }
                self.misses += 1;
                if action.has_begun {
                    self.prepared = self.prepared.max(firing.amount);
                }
                self.paid_misses += u32::from(action.has_paid);
                self.unsigned += u32::from(why.error == ErrorCode::NeedsCountersignature);
                self.last_miss =
                    Some(Miss { why, at: action.state_since, leg: firing.leg, amount: firing.amount });
            }
            _ => {}
        }
    }
}

impl Mandate {
    pub fn tally(&self) -> Tally {
        let mut tally = self.settled.clone();
        self.open.iter().for_each(|firing| tally.add(firing));
        tally
    }

    pub fn firings_that_are(&self, fate: Fate) -> impl Iterator<Item = &Firing> {
        self.open.iter().filter(move |firing| firing.fate() == fate)
    }

    /// The fills and the cost, if every open firing that `counts` went through.
    pub(super) fn at_worst(&self, counts: impl Fn(&Firing) -> bool) -> (u32, Amount) {
        let counted = self.open.iter().filter(|firing| counts(firing));
        counted.fold((self.settled.fills, self.settled.spent), |(fills, spent), firing| {
            (fills + 1, spent.saturating_add(firing.counted()))
        })
    }

    /// A firing counts from when it is queued, until it is certain that it did nothing.
    pub fn committed(&self) -> (u32, Amount) {
        self.at_worst(|firing| !matches!(firing.fate(), Fate::Missed | Fate::Void))
    }

    /// The last one, unless somebody has changed the mandate since.
    pub(super) fn standing_miss(&self) -> Option<Miss> {
        self.tally().last_miss.filter(|miss| miss.at > self.amended_at)
    }
}
