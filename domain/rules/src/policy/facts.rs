//! All that policy knows besides the plan.

use crate::{
    address::Address,
    amount::Amount,
    budget::{Reservation, Used},
    ids::ActionId,
    lookalike::Acquaintance,
    permission::Permission,
    preferences::{Limit, Preferences},
    report::Warning,
    usd::Usd,
};

/// Who can sign for the action's wallet, as things stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signing {
    /// Only the customer has the key.
    External,
    /// The server has the key.
    Embedded,
    /// The server has the key, but the action already has a link, and so waits for the owner.
    AtLink,
    /// The server has the key, and has verified the owner's signature on these bounds.
    Countersigned,
}

/// What was found out about the plan. It takes requests to a chain, so no lock is held for it.
#[derive(Clone, Debug)]
pub struct Findings {
    pub signing: Signing,
    /// The owner asked for it on the account page: a withdrawal, the end of an approval, or a file of payments.
    pub is_by_owner: bool,
    /// `None` if anything that may leave, or the fee, has no price that can be relied on.
    pub worst_case: Option<Reservation>,
    pub can_be_sold_back: bool,
    /// What this server's own swaps approve.
    pub venues: Vec<Address>,
    /// Where the marketplace takes NFTs from.
    pub conduit: Option<Address>,
    /// The token that offers are made in, and how much of it the wallet's open offers need.
    pub offered: Option<(Address, Amount)>,
    /// It is within the bounds of a mandate that the owner countersigned.
    pub is_mandated: bool,
    /// False for the firing of a mandate that the owner has neither countersigned nor declined to.
    pub may_link: bool,
    /// Whatever else could mean a loss. Each is a reason for a link.
    pub doubts: Vec<Warning>,
    /// Why the wallet's spender did not send it, if it has one.
    pub left_because: Option<Vec<Warning>>,
}

/// The settings, flags and budget. They are read under the customer's lock, in the transaction that acts on
/// the decision.
#[derive(Clone, Debug)]
pub struct Controls {
    pub preferences: Preferences,
    pub connection_limit: Option<Limit>,
    /// Not counting this action's own reservation.
    pub used: Used,
    /// The customer's linked wallets, and aliases that the owner confirmed over 24 hours ago.
    pub trusted_recipients: Vec<Address>,
    /// Tools, or contracts and functions, that the owner lets run unattended.
    pub permissions: Vec<Permission>,
    /// Those of the plan's counterparties that are blocked, each with by whom and why.
    pub blocked: Vec<(Address, String)>,
    /// The addresses that the customer has used, of those with the same ends as a recipient.
    pub acquaintances: Vec<Acquaintance>,
    /// The earlier action that asked for the same, unless the caller meant to repeat it.
    pub repeats: Option<ActionId>,
    pub ceiling: Option<Usd>,
    /// The owner has the embedded wallet's key too, so the limits no longer see all that it spends.
    pub is_key_exported: bool,
    pub handoffs_enabled: bool,
    pub delegation_enabled: bool,
    pub operator_safe_mode: bool,
    pub operator_dry_run: bool,
}

impl Findings {
    /// No switch holds the owner's way out back. Paying others is no way out.
    pub(super) fn is_way_out(&self, plan: &crate::plan::Plan) -> bool {
        self.is_by_owner && !plan.has_parts()
    }
}

impl Controls {
    pub fn is_safe_mode(&self) -> bool {
        self.operator_safe_mode || self.preferences.safe_mode
    }

    pub fn is_dry_run(&self) -> bool {
        self.operator_dry_run || self.preferences.dry_run
    }
}
