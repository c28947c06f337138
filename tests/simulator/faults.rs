//! All that can go wrong, with its row of the fault matrix in docs/safety.md.

use strum::{EnumCount, IntoStaticStr, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, IntoStaticStr, VariantArray)]
pub enum Fault {
    /// D3: a worker pauses between two stages of a job.
    JobIsLate,
    JobRunsTwice,
    /// R5
    CommitIsLost,
    /// R5, D1: the commit went through, and nothing is sent.
    CommitIsUnanswered,
    /// D1, D10
    WorkerCrashes,
    BroadcastIsLost,
    /// D2
    ReplyIsLost,
    /// D4
    ReceiptLags,
    /// C2, C3
    NodeLags,
    /// C2
    NodeIsDown,
    BlockIsFull,
    /// D6
    PoolDropsOne,
    /// D7
    OldBytesResurface,
    OwnerDawdles,
    /// H3, H6
    HashIsNotReported,
    /// H5
    WalletRejects,
    /// H7
    WalletSpeedsUp,

    // Those above may only delay an action. Those below may change how it ends.
    /// C2
    NodeStaysDown,
    /// C1, C3
    Reorg,
    /// D5
    OutsiderTakesNonce,
    /// D6
    FeesSpike,
    GasNeedRises,
    /// D8
    WalletIsDrained,
    GrantIsRevoked,
    /// D11
    ChainFilters,
    /// H13, L3
    PriceMoves,
    /// M3
    TokenTaxes,
    /// S4
    PermitIsSubmitted,
    /// H11, H12
    MinutesPass,
    /// L2
    DayPasses,
    /// D9
    SafeMode,
    /// D9
    DryRun,
    /// D9
    DelegationOff,
    ConnectionRevoked,
    SignerRemoved,
    BackupRestored,
    ClientCancels,
    /// H12, M1
    OwnerCallsOff,
    OwnerAbandons,
    /// R4, H18
    RequestIsRepeated,
    /// H1, H13
    OldPageIsClicked,
    PageGivesUp,
    /// H2
    PayloadIsLost,
    /// H4
    TabCloses,
    /// H19: whether or not the first prompt is still open.
    OwnerAsksAgain,
    /// H8
    WalletCancels,
    /// H8
    WalletReplaces,
    /// H9, H10
    WalletSendsAnotherFirst,
    /// H14
    WrongHashIsReported,
    /// H16
    WalletUsesRelayer,
    /// H17
    WalletSendsTwice,
    /// M2
    ApprovalIsEdited,
    /// S1
    OrderIsNotReturned,
    /// S3
    OrderIsFilled,
    /// S3
    OrderIsCancelled,
    RelayerStaysAway,

    // Only a history with mandates meets these.
    /// As when the price is pushed away for one block, or the recipient refuses.
    BlockRevertsPayments,
    WalletIsPaid,
    ClientSetsDryRun,
}

impl Fault {
    /// These are moves of their own, and one that is named twice comes twice as often. Any other fault strikes in the
    /// middle of a move.
    pub const MOVES: &[Self] = {
        use Fault::*;
        &[
            WorkerCrashes,
            PoolDropsOne,
            PoolDropsOne,
            OldBytesResurface,
            OldBytesResurface,
            WalletSpeedsUp,
            NodeStaysDown,
            Reorg,
            Reorg,
            Reorg,
            Reorg,
            Reorg,
            Reorg,
            OutsiderTakesNonce,
            FeesSpike,
            FeesSpike,
            GasNeedRises,
            WalletIsDrained,
            GrantIsRevoked,
            ChainFilters,
            PriceMoves,
            PriceMoves,
            TokenTaxes,
            PermitIsSubmitted,
            MinutesPass,
            MinutesPass,
            DayPasses,
            SafeMode,
            DryRun,
            DelegationOff,
            ConnectionRevoked,
            SignerRemoved,
            BackupRestored,
            ClientCancels,
            ClientCancels,
            OwnerCallsOff,
            OwnerAbandons,
            RequestIsRepeated,
            OldPageIsClicked,
            OwnerAsksAgain,
            OwnerAsksAgain,
            WalletCancels,
            WalletReplaces,
            OrderIsFilled,
            OrderIsCancelled,
            WalletIsPaid,
            ClientSetsDryRun,
        ]
    };

    /// It ends most actions before they have got anywhere.
    pub fn is_sweeping(self) -> bool {
        use Fault::*;
        matches!(
            self,
            NodeStaysDown
                | WalletIsDrained
                | DayPasses
                | SafeMode
                | DryRun
                | DelegationOff
                | ConnectionRevoked
                | OwnerCallsOff
        )
    }

    pub fn needs_a_mandate(self) -> bool {
        self as u8 >= Self::BlockRevertsPayments as u8
    }

    pub fn only_delays(self) -> bool {
        (self as u8) < Self::NodeStaysDown as u8
    }
}

/// The faults that one history may meet. With few at a time, each can strike often and an action still gets far.
#[derive(Clone, Copy, Default)]
pub struct Faults(u64);

impl Faults {
    pub fn has(self, fault: Fault) -> bool {
        self.0 >> fault as u8 & 1 == 1
    }
}

impl FromIterator<Fault> for Faults {
    fn from_iter<I: IntoIterator<Item = Fault>>(faults: I) -> Self {
        Self(faults.into_iter().fold(0, |all, fault| all | 1 << fault as u8))
    }
}
