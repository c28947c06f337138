use countersign_rules::{
    action_state::{ActionState, ActionStatus},
    ids::ActionId,
    lifecycle::{Event, Snapshot, why},
    origin::Actor,
    refusal::{ErrorCode, Refusal},
    scope::Scope,
};
use countersign_store::{Tx, actions};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Call,
    tool::{Access, Group, Risk, Spec, Task, Tool},
    views::{self, Summarised},
};

pub struct ActionCancel;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    action_id: ActionId,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    action_id: ActionId,
    /// False when it was already sent, and the chain has yet to decide.
    cancelled: bool,
    message: &'static str,
}

impl Tool for ActionCancel {
    type Input = Input;
    const ACCESS: Access = Access::Maker;
    const SPEC: Spec = Spec {
        id: "action_cancel",
        title: "Cancel an action",
        description: "Cancels an action that is not yet signed, or tries to outbid one that the server sent. Then read get_action_status.",
        group: Group::Core,
        scope: Scope::Trade,
        risk: Risk::ChangesAccount,
        requirements: &[],
        takes_chain: false,
        forms: None,
    };
}

impl Task for ActionCancel {
    type Prepared = ActionId;
    type Output = Summarised<Output>;

    async fn check(call: &Call<'_>, input: &Input) -> Result<(), Refusal> {
        call.services.require_maker(call.caller, &views::load_action(call, input.action_id).await?.tool)
    }

    async fn prepare(_: &Call<'_>, input: Input) -> Result<ActionId, Refusal> {
        Ok(input.action_id)
    }

    async fn commit(
        call: &Call<'_>,
        tx: &mut Tx,
        action_id: ActionId,
    ) -> Result<Summarised<Output>, Refusal> {
        let snapshot = actions::lock_one(tx, action_id).await?;
        if snapshot.action.is_by_owner() {
            return Err(ErrorCode::Forbidden
                .because("The owner asked for this withdrawal, and only the owner can call it off."));
        }
        let event =
            Event::CancelAsked { why: why::cancelled(), actor: Actor::Client(call.caller.connection) };
        let Snapshot { action, steps, .. } = actions::change_locked(tx, &snapshot, event).await?.after;
        let stops_after_crossing = steps.iter().any(|step| {
            step.cancel_requested && step.planned.crossing().is_some_and(|crossing| crossing.goes_on)
        });
        let answer = |cancelled, message: &'static str| {
            Ok(Summarised { summary: message.to_owned(), result: Output { action_id, cancelled, message } })
        };
        match action.state.status() {
            ActionStatus::Cancelled => answer(true, "The action is cancelled."),
            _ if action.state == ActionState::Bridging && stops_after_crossing => {
                answer(false, "The funds will still cross, and nothing will be bought with them.")
            }
            _ if action.state == ActionState::Bridging => Err(ErrorCode::AlreadyClaimed
                .because("It is too late: the bridge has the funds, and will deliver or refund them.")),
            ActionStatus::Submitted if action.custody.is_signed_here() => answer(
                false,
                "It was already sent, so it may still complete. Follow it with get_action_status.",
            ),
            status if status.is_over() => {
                Err(ErrorCode::AlreadyClaimed.because(format!("It is too late: the action is {status}.")))
            }
            _ => Err(ErrorCode::AlreadyClaimed
                .because("It is with the person's wallet, so only they can reject or cancel it, there.")),
        }
    }
}
