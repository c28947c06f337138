//! The promises, checked against what the chains, the signers and the wallets really hold.

mod budget;
mod endings;
mod firing;
mod mandates;
mod outcomes;
mod sights;
mod signing;

use countersign_rules::lifecycle::{Action, Changes};
pub use endings::Ending;

use crate::{
    engine::Witness,
    world::{Number, World},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Promise {
    /// A step executes at most once, and an action makes each of its payments at most once.
    MoneyMovesOnce,
    /// And a nonce keeps its step.
    StepKeepsItsNonce,
    OnlyStoredBytesAreSent,
    /// What is signed or released was simulated after the sender's earlier transactions.
    SimulatedOnWhatCameBefore,
    /// Under safe mode, dry run, a revoked connection or a halt.
    NothingIsSignedWhileStopped,
    /// No step is taken again, and no link reopened, while an earlier payload for it may execute.
    OneLivePayload,
    /// A node's pool keeps only one transaction of an account that has code.
    SpenderSendsOneAtATime,
    LimitsHold,
    /// A reservation covers all that has been spent, or still can be.
    BudgetIsHeld,
    /// `completed` was shown by a canonical block, and is taken back once that is seen to be gone.
    CompletedIsOnChain,
    /// What has failed for good has not happened, and cannot.
    FailedIsNotOnChain,
    FinalNeverChanges,
    LagOnlyDelays,
    /// Once the faults stop, with its budget settled.
    EveryActionEnds,
    /// No index, check or revision guard refuses what the lifecycle decided.
    StoreTakesIt,
    EveryEventIsHandled,
    /// Its fills in the canonical chain pass neither its count nor its budget.
    MandateKeepsItsCap,
    BracketFillsOneSide,
    /// A recurring transfer and its retries make one payment.
    TurnIsPaidOnce,
    /// Nothing is fired or signed under terms that no longer stand.
    MandateKeepsItsTerms,
    /// No firing waits at a link before the owner has countersigned its mandate or declined to.
    NoLinkUnasked,
    /// Once the faults stop, if it is live and funded.
    DueMandateFires,
}

fn is_unattended(action: &Action) -> bool {
    action.custody.is_signed_here() && action.countersignature.is_none()
}

impl World {
    /// The limits count what is signed unattended, unless the owner has countersigned the mandate that it is for.
    pub fn is_limited(&self, number: Number, action: &Action) -> bool {
        is_unattended(action) && !self.mandate_behind(number).is_some_and(|mandate| mandate.is_countersigned)
    }

    /// Before they are written.
    pub fn check_changes(&mut self, action: Number, changes: &Changes, witness: Option<&Witness>) {
        self.check_finality(changes);
        self.check_signing(action, changes, witness);
        self.check_limits(action, changes);
        self.check_firing(action, changes);
        self.check_outcome(action, changes, witness);
    }
}
