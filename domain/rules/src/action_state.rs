//! The states of an action and of its steps, and which may follow which.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{notice::NoticeKind, text_form::sql_text};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumIter,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ActionState {
    /// The first or the next step is being planned.
    Queued,
    AwaitingWallet,
    /// A wallet has been given a payload.
    Released,
    Submitted,
    /// The chain shows nothing of a payload that a wallet has had for long, or that its owner has abandoned.
    Unresolved,
    /// A bridge has the funds, and the other chain does not show them yet.
    Bridging,
    /// The last step is in a block that a reorg could still remove.
    Included,
    Finalized,
    /// A step went wrong in a block that a reorg could still remove.
    FailedInBlock,
    /// A cancellation took the step's nonce, in a block that a reorg could still remove.
    CancelledInBlock,
    DryRun,
    Rejected,
    Failed,
    Cancelled,
    Expired,
}

sql_text!(ActionState);

impl ActionState {
    /// No timer ends an action whose payload is out: only the chain, or the wallet's own refusal, does.
    pub fn may_become(self, next: Self) -> bool {
        use ActionState::*;
        let is_decided_by_a_block =
            matches!(next, Queued | Bridging | Included | FailedInBlock | CancelledInBlock);
        match self {
            Queued => {
                matches!(next, AwaitingWallet | Submitted | DryRun | Rejected | Failed | Cancelled | Expired)
            }
            // Back to queued once the owner has countersigned.
            AwaitingWallet => matches!(next, Released | Queued | Failed | Cancelled | Expired),
            Released => is_decided_by_a_block || matches!(next, AwaitingWallet | Submitted | Unresolved),
            Submitted => is_decided_by_a_block || next == Unresolved,
            // Expired once a final block is past the deadline in its payload.
            Unresolved => is_decided_by_a_block || matches!(next, AwaitingWallet | Submitted | Expired),
            // Failed once the other chain's final block is past the deposit's deadline.
            Bridging => matches!(next, Included | Queued | Submitted | Failed),
            Included => matches!(next, Finalized | Submitted | Bridging),
            FailedInBlock => matches!(next, Failed | Submitted),
            CancelledInBlock => matches!(next, Cancelled | Submitted),
            Finalized | DryRun | Rejected | Failed | Cancelled | Expired => false,
        }
    }

    /// Whether the server may yet sign for it, or a signed step may yet take effect or be undone.
    pub fn holds_budget(self) -> bool {
        use ActionState::*;
        matches!(self, Queued | Submitted | Bridging | Included | FailedInBlock | CancelledInBlock)
    }

    /// What the customer can be told when an action goes from here to `next`.
    pub fn notice(self, next: Self) -> Option<NoticeKind> {
        use ActionState::*;
        match (self, next) {
            (Included, Finalized) => Some(NoticeKind::Finalized),
            (FailedInBlock, Failed) | (CancelledInBlock, Cancelled) => Some(NoticeKind::FailureFinalized),
            (Included | FailedInBlock | CancelledInBlock, _) => Some(NoticeKind::Reorged),
            // The wallet said no, so its owner is at the page, and the last message still holds.
            (Released, AwaitingWallet) => None,
            (_, AwaitingWallet) => Some(NoticeKind::LinkWaits),
            (_, Included | Finalized) => Some(NoticeKind::Completed),
            (_, Rejected | FailedInBlock | Failed | CancelledInBlock | Cancelled | Expired) => {
                Some(NoticeKind::Failed)
            }
            (_, Unresolved) => Some(NoticeKind::Unresolved),
            (_, Queued | Released | Submitted | Bridging | DryRun) => None,
        }
    }

    pub fn all_of(status: ActionStatus) -> Vec<String> {
        <Self as strum::IntoEnumIterator>::iter()
            .filter(|state| state.status() == status)
            .map(|state| state.to_string())
            .collect()
    }

    pub fn status(self) -> ActionStatus {
        match self {
            Self::Queued => ActionStatus::Queued,
            Self::AwaitingWallet => ActionStatus::AwaitingWallet,
            Self::Released => ActionStatus::Signing,
            Self::Submitted | Self::Bridging => ActionStatus::Submitted,
            Self::Unresolved => ActionStatus::Unresolved,
            Self::Included | Self::Finalized => ActionStatus::Completed,
            Self::DryRun => ActionStatus::DryRun,
            Self::Rejected => ActionStatus::Rejected,
            Self::FailedInBlock | Self::Failed => ActionStatus::Failed,
            Self::CancelledInBlock | Self::Cancelled => ActionStatus::Cancelled,
            Self::Expired => ActionStatus::Expired,
        }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ts_rs::TS, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ActionStatus {
    Queued,
    AwaitingWallet,
    Signing,
    Submitted,
    Completed,
    DryRun,
    Rejected,
    Failed,
    Cancelled,
    Expired,
    Unresolved,
}

impl ActionStatus {
    /// "Stop polling", which is not the same as final.
    pub fn is_terminal(self) -> bool {
        !matches!(self, Self::Queued | Self::Signing | Self::Submitted)
    }

    /// The status of the run that made the action, which must not read as done before the action is.
    pub fn run_status(self) -> RunStatus {
        use ActionStatus::*;
        match self {
            Queued => RunStatus::Queued,
            AwaitingWallet | Signing | Submitted | Unresolved => RunStatus::Running,
            Completed | DryRun => RunStatus::Completed,
            Rejected | Failed | Cancelled | Expired => RunStatus::Failed,
        }
    }

    /// Short of a reorg, it will not change again.
    pub fn is_over(self) -> bool {
        self.is_terminal() && !matches!(self, Self::AwaitingWallet | Self::Unresolved)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RunStatus {
    Queued,
    Running,
    Completed,
    Failed,
}

sql_text!(RunStatus);

impl RunStatus {
    pub fn is_terminal(self) -> bool {
        matches!(self, Self::Completed | Self::Failed)
    }
}

/// One step on its way to a signature and a block: claimed through a link, or signed by the server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum StepState {
    /// Waiting for the worker to quote, simulate and decide again.
    Pending,
    Refused,
    Released,
    /// The wallet said no, or the payload never left the server.
    Returned,
    Submitted,
    Unresolved,
    Confirmed,
    Reverted,
    /// Another transaction took its nonce.
    Replaced,
    /// It was never sent, and its deadline has passed.
    Lapsed,
    /// Its orders are signed. No block has a part in it.
    Signed,
}

sql_text!(StepState);

impl StepState {
    /// The payload is out and may yet execute.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Released | Self::Submitted | Self::Unresolved)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use strum::IntoEnumIterator;

    use super::{ActionState::*, *};

    fn walk(choices: &[prop::sample::Index]) -> Vec<ActionState> {
        let mut path = vec![Queued];
        for choice in choices {
            let next: Vec<_> =
                ActionState::iter().filter(|next| path[path.len() - 1].may_become(*next)).collect();
            if !next.is_empty() {
                path.push(*choice.get(&next));
            }
        }
        path
    }

    #[test]
    fn an_action_whose_payload_is_out_cannot_be_called_off() {
        for state in [Released, Submitted, Unresolved, Included] {
            for end in [Cancelled, Rejected, Failed, DryRun, Released] {
                assert!(!state.may_become(end), "{state} became {end}");
            }
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_last_message_to_a_webhook_says_whether_an_action_is_over_and_whether_for_good(choices in prop::collection::vec(any::<prop::sample::Index>(), 0..30)) {
            let (path, mut last) = (walk(&choices), None);
            for step in path.windows(2) {
                last = step[0].notice(step[1]).map(NoticeKind::webhook_type).or(last);
                let expected: &[&str] = match step[1] {
                    AwaitingWallet => &["action.awaiting_wallet"],
                    Included => &["action.completed"],
                    Finalized => &["action.finalized"],
                    Failed | Cancelled if matches!(step[0], FailedInBlock | CancelledInBlock) => &["action.failure_finalized"],
                    state if state != DryRun && state.status().is_over() => &["action.failed"],
                    _ => &["", "action.awaiting_wallet", "action.unresolved", "action.reorged"],
                };
                prop_assert!(expected.contains(&last.as_deref().unwrap_or_default()), "{path:?}: {last:?}");
            }
        }

        #[test]
        fn nothing_ends_in_a_block_without_a_signature_since_it_was_planned(choices in prop::collection::vec(any::<prop::sample::Index>(), 0..30)) {
            let path = walk(&choices);
            for (at, state) in path.iter().enumerate() {
                if matches!(state, Unresolved | Included | Finalized | FailedInBlock | CancelledInBlock) {
                    let since_planning = path[..at].rsplit(|state| *state == Queued).next().unwrap();
                    prop_assert!(since_planning.contains(&Released) || since_planning.first() == Some(&Submitted), "{path:?}");
                }
            }
        }
    }
}
