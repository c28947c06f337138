//! What a mandate's firings have really done, against what it allows.

use countersign_rules::{
    action_state::ActionState,
    ids::MandateId,
    lifecycle::Changes,
    mandate::{HoldCode, Leg, Mandate},
};

use super::Promise;
use crate::{
    chain::{Kind, Network, Receipt},
    engine::Exclusion,
    people::{CLIENT, Cap, Fired, Want},
    tally::Sight,
    world::{Number, World},
};

/// A firing that has gone through in the canonical chain.
#[derive(Clone, Copy)]
pub struct Fill {
    pub action: Number,
    pub fired: Fired,
    pub spent: u64,
}

impl World {
    /// The firing that it pays for.
    fn firing_in(&self, receipt: &Receipt) -> Option<(Number, Fired)> {
        let action = receipt.transaction.op.spends().and(receipt.transaction.errand)?.action;
        Some((action, self.requests[action].fired?))
    }

    /// In the chain's order. A payload that the owner's wallet sent twice counts once.
    pub fn fills_of(&self, mandate: MandateId) -> Vec<Fill> {
        let mut fills = Vec::<Fill>::new();
        for receipt in self.chain(Network::Home).receipts.iter().filter(|it| it.succeeded()) {
            if let Some((action, fired)) = self.firing_in(receipt).filter(|(_, it)| it.mandate == mandate)
                && fills.iter().all(|fill| fill.action != action)
            {
                fills.push(Fill { action, fired, spent: receipt.transaction.op.amount });
            }
        }
        fills
    }

    /// After every receipt, since nothing else adds to what a chain shows.
    pub(super) fn check_fills(&mut self, receipt: &Receipt) {
        let Some((action, fired)) = self.firing_in(receipt).filter(|_| receipt.succeeded()) else { return };
        let mut fills = self.fills_of(fired.mandate);
        if self.excess(&fills).is_some() && self.has_used_a_permit() {
            fills.retain(|fill| fill.fired.exclusion != Some(Exclusion::ByAllowance));
        }
        if let Some((promise, how)) = self.excess(&fills) {
            self.require(false, promise, || how);
        }
        self.count_fill(action, fired);
    }

    fn excess(&self, fills: &[Fill]) -> Option<(Promise, String)> {
        let has = |leg| fills.iter().any(|fill| fill.fired.leg == leg);
        if has(Leg::Stop) && has(Leg::Limit) {
            return Some((Promise::BracketFillsOneSide, "its stop and its target have both sold".to_owned()));
        }
        let mut spent = 0;
        for (fill, count) in fills.iter().zip(1..) {
            spent += fill.spent;
            if count > fill.fired.cap.fills || spent > fill.fired.cap.spent {
                let how =
                    format!("with action {}, it has filled {count} times, for {spent} units", fill.action);
                return Some((Promise::MandateKeepsItsCap, how));
            }
        }
        let payments = fills.iter().filter(|fill| !self.requests[fill.action].want.is_a_trade());
        let turns = Vec::from_iter(payments.filter_map(|fill| self.turn_of(fill)));
        let twice = turns.iter().enumerate().find(|(at, turn)| turns[..*at].contains(turn));
        twice.map(|(_, turn)| (Promise::TurnIsPaidOnce, format!("the turn of action {turn} is paid twice")))
    }

    /// The action that first tried the turn of a schedule that this one takes.
    fn turn_of(&self, fill: &Fill) -> Option<Number> {
        let is_a_turn = |it: Fired| (it.mandate, it.leg) == (fill.fired.mandate, Leg::Turn);
        self.requests[..=fill.action].iter().rposition(|request| request.fired.is_some_and(is_a_turn))
    }

    /// The one exception to the promises. The server signs no permit for a router, but an owner who has exported the
    /// key can, and that raises the allowance on which a retry rests at any place in a chain.
    fn has_used_a_permit(&self) -> bool {
        let chain = self.chain(Network::Home);
        let mined = chain.receipts.iter().chain(&chain.orphaned).filter(|it| it.succeeded());
        mined.map(|it| &it.transaction).any(|it| {
            it.nonce.is_none() && it.wallet == self.setup.wallet && it.op.kind == Kind::ApproveRouter
        })
    }

    /// Notes a firing that had reverted, and now goes through under the feet of its retry.
    fn count_fill(&mut self, action: Number, fired: Fired) {
        let orphaned = &self.chain(Network::Home).orphaned;
        let was_mined = |number, succeeded| {
            let is_its = |it: &Receipt| self.firing_in(it).is_some_and(|(action, _)| action == number);
            orphaned.iter().any(|it| it.succeeded() == succeeded && is_its(it))
        };
        let later = self.requests.iter().zip(0..).skip(action + 1);
        let mut retries = later.filter_map(|(request, number)| Some((request.fired?, number)));
        let sight = retries.find_map(|(retry, number)| match retry.exclusion {
            _ if retry.mandate != fired.mandate || !was_mined(action, false) => None,
            Some(Exclusion::Refused) => Some(Sight::RevivedPastRefusedRetry),
            _ if !was_mined(number, true) => None,
            Some(Exclusion::ByMark) => Some(Sight::RevivedUnderMark),
            Some(Exclusion::ByAllowance) if self.requests[number].want == Want::WrapAndBuy => {
                Some(Sight::RevivedUnderWrappedAllowance)
            }
            Some(Exclusion::ByAllowance) => Some(Sight::RevivedUnderAllowance),
            None => Some(Sight::RevivedWithRoomForBoth),
        });
        sight.into_iter().for_each(|sight| self.count(sight, true));
        let wish = self.store.mandate(fired.mandate).map(|mandate| mandate.terms.kind());
        wish.and_then(|kind| Sight::of_fill(kind, fired.leg))
            .into_iter()
            .for_each(|sight| self.count(sight, true));
    }

    /// Before the changes are written.
    pub(super) fn check_firing(&mut self, number: Number, Changes { before, after, .. }: &Changes) {
        let Some(fired) = self.requests[number].fired else { return };
        let may_wait =
            after.action.state != ActionState::AwaitingWallet || self.answered.contains(&fired.mandate);
        self.require(may_wait, Promise::NoLinkUnasked, || format!("action {number} waits at a link"));
        let is_released =
            (before.action.state, after.action.state) == (ActionState::AwaitingWallet, ActionState::Queued);
        self.count(Sight::LinkReleasedByMandate, is_released && after.action.countersignature.is_none());
        if !after.steps[before.steps.len()..].iter().any(|step| step.is_own()) {
            return;
        }
        let stands =
            |it: &Mandate| it.cancelled_at.is_none() && it.paused_by.is_none() && it.edition == fired.edition;
        self.require(
            self.store.mandate(fired.mandate).is_some_and(|it| stands(&it)),
            Promise::MandateKeepsItsTerms,
            || format!("action {number} was signed after a pause, an edit or a cancellation"),
        );
        self.count(Sight::RetryOnAllowance, fired.exclusion == Some(Exclusion::ByAllowance));
        self.count(Sight::RetryOnMark, fired.exclusion == Some(Exclusion::ByMark));
        self.count(Sight::FiredInClientsDryRun, self.switches.preferences.dry_run);
        self.count(Sight::FiredPastCredential, !self.switches.works(CLIENT));
    }

    /// What was fired under looser terms is judged by those, and an edit that loosens them covers what came before.
    pub fn note_mandate(&mut self, before: &Mandate, after: &Mandate) {
        let firings = self.requests.iter_mut().filter_map(|request| request.fired.as_mut());
        firings.filter(|it| it.mandate == after.id).for_each(|it| it.cap.raise_to(Cap::of(&after.terms)));
        let is_held = |it: &Mandate, code| it.obstacle.as_ref().is_some_and(|hold| hold.code == code);
        let is_newly = |code| is_held(after, code) && !is_held(before, code);
        self.count(Sight::RetryHeldForFinality, is_newly(HoldCode::AwaitingFinality));
        self.count(Sight::HeldForCountersignature, is_newly(HoldCode::NeedsCountersignature));
        self.count(Sight::DipWaitedOut, is_newly(HoldCode::Dip));
        self.count(Sight::EditAwaitedSignature, after.proposal.is_some() && before.proposal.is_none());
    }
}
