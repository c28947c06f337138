//! Counts what the histories reached, since a check that meets no case proves nothing.

use std::fmt;

use countersign_rules::mandate::{Kind, Leg};
use strum::{EnumCount, IntoStaticStr, VariantArray};

use crate::{faults::Fault, promises::Ending};

/// What the lifecycle or a mandate is seen to do on the way to an ending.
#[derive(Clone, Copy, Debug, EnumCount, IntoStaticStr, VariantArray)]
pub enum Sight {
    Event,
    SignedTogether,
    SignedBehindAnother,
    FirstOfSeveralDropped,
    FirstOfSeveralReverted,
    FirstOfSeveralCancelled,
    FirstOfSeveralOrphaned,
    PlanWasStale,
    PlanHadToWait,
    SignedRemotely,
    SignatureCameTooLate,
    Countersigned,
    PrivyLeftToOwner,
    PulledUnderGrant,
    SpenderLeftItToOwner,
    UpgradeOrphaned,
    UpgradedByItsCancellation,
    /// L1
    LinkForTheLimit,
    /// L2
    HeldForOverADay,
    /// M3
    AllowanceReset,
    FeeRaised,
    Parked,
    /// D7
    OlderAttemptWon,
    OutbidForTheOwner,
    /// H1
    SecondClickRefused,
    /// H12
    ClickCameTooLate,
    /// H13
    ClickMetAnotherPrice,
    /// H18
    WalletWasBusy,
    LinkReopened,
    /// H11
    MinedAfterLinkExpired,
    /// H17
    RepeatNoticed,
    CompletionTakenBack,
    FailureTakenBack,
    EarlierStepOrphaned,
    WentOnAcrossBridge,
    FillTakenBack,
    Refunded,
    MandatePaused,
    MandateResumed,
    MandateEdited,
    EditAwaitedSignature,
    MandateCancelled,
    MandateCountersigned,
    MandateDeclined,
    HeldForCountersignature,
    LinkReleasedByMandate,
    FiredInClientsDryRun,
    FiredPastCredential,
    DipWaitedOut,
    StopFilled,
    TrailingStopFilled,
    BracketStopFilled,
    BracketTargetFilled,
    LimitFilled,
    RecurringOrderFilled,
    RecurringTransferPaid,
    SnipeFilled,
    FilledOnceCalm,
    RetryOnAllowance,
    RetryOnMark,
    RetryHeldForFinality,
    /// In these three, a firing reverted and its retry went through, and after a reorg the first goes through.
    RevivedUnderMark,
    RevivedUnderAllowance,
    RevivedUnderWrappedAllowance,
    RevivedWithRoomForBoth,
    /// The same, but the retry was never signed.
    RevivedPastRefusedRetry,
}

impl Sight {
    pub fn of_fill(kind: Kind, leg: Leg) -> Option<Self> {
        Some(match kind {
            Kind::StopLoss => Self::StopFilled,
            Kind::TrailingStop => Self::TrailingStopFilled,
            Kind::Bracket if leg == Leg::Stop => Self::BracketStopFilled,
            Kind::Bracket => Self::BracketTargetFilled,
            Kind::Limit => Self::LimitFilled,
            Kind::Recurring => Self::RecurringOrderFilled,
            Kind::TransferSchedule => Self::RecurringTransferPaid,
            Kind::Snipe => Self::SnipeFilled,
            Kind::Alert | Kind::Replies => return None,
        })
    }
}

#[derive(Clone)]
pub struct Tally {
    pub faults: [u64; Fault::COUNT],
    pub sights: [u64; Sight::COUNT],
    pub endings: [u64; Ending::COUNT],
}

impl Default for Tally {
    fn default() -> Self {
        Self { faults: [0; _], sights: [0; _], endings: [0; _] }
    }
}

fn named<T: VariantArray + Copy + Into<&'static str>>(counts: &[u64]) -> Vec<(&'static str, u64)> {
    T::VARIANTS.iter().map(|variant| (*variant).into()).zip(counts.iter().copied()).collect()
}

impl Tally {
    pub fn add(&mut self, other: &Self) {
        let own = self.faults.iter_mut().chain(&mut self.sights).chain(&mut self.endings);
        own.zip(other.faults.iter().chain(&other.sights).chain(&other.endings))
            .for_each(|(own, more)| *own += more);
    }

    fn sections(&self) -> [(&str, Vec<(&'static str, u64)>); 3] {
        [
            ("Faults", named::<Fault>(&self.faults)),
            ("On the way", named::<Sight>(&self.sights)),
            ("Endings", named::<Ending>(&self.endings)),
        ]
    }

    pub fn never_seen(&self) -> Vec<&'static str> {
        let all = self.sections().into_iter().flat_map(|(_, counts)| counts);
        all.filter(|(_, count)| *count == 0).map(|(name, _)| name).collect()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (title, counts) in self.sections() {
            writeln!(f, "\n{title}")?;
            for row in counts.chunks(3) {
                row.iter().try_for_each(|(name, count)| write!(f, "{count:>10} {name:<25}"))?;
                writeln!(f)?;
            }
        }
        Ok(())
    }
}
