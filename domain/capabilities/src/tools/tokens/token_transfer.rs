use countersign_rules::{
    custody::Custody, payment_file::Payment, plan::Plan, refusal::Refusal, scope::Scope, sentence::Forms,
};

use super::{
    phrases::holding,
    transfer::{Transfer, Understood},
};
use crate::{
    Call,
    tool::{Group, Planning, Requirement, Risk, Spec, Tool, Transaction},
};

pub struct TokenTransfer;

impl Tool for TokenTransfer {
    type Input = Payment;
    const SPEC: Spec = Spec {
        id: "token_transfer",
        title: "Send a token",
        description: "Sends a token or the native coin. On \"awaiting_wallet\", give the person signing_url.",
        group: Group::Tokens,
        scope: Scope::Transfer,
        risk: Risk::MovesFunds,
        requirements: &[Requirement::Chain, Requirement::Signature],
        takes_chain: true,
        forms: Some(Forms {
            verbs: &["send", "transfer", "pay", "move"],
            patterns: &[
                concat!(
                    "(send [over|back]|transfer|pay|move|withdraw) ",
                    holding!("token"),
                    " ~ [over|back] (to|into) [my|the [following]|this] [address|wallet [address]|recipient] {recipient:recipient}"
                ),
                concat!("(send|transfer|pay) [to] [my] {recipient:recipient} ", holding!("token")),
                concat!("to [my] {recipient:recipient} (send|transfer|pay) ", holding!("token")),
                "(send|transfer|pay) {amount:dollars} to [my] {recipient:recipient} in {token:token}",
            ],
            clauses: &["from my (wallet|account)"],
            examples: &["send 5 USDG to savings", "send 0.01 ETH to 0x…"],
        }),
    };
}

impl Transaction for TokenTransfer {
    type Intent = Transfer;

    async fn understand(call: &Call<'_>, payment: &Payment) -> Result<String, Refusal> {
        let Understood { token, asked, recipient, .. } = Understood::new(call, payment).await?;
        let is_withdrawal = call.caller.is_owner && call.wallet.custody == Custody::Embedded;
        // An account can have several wallets that sign in, so the title names the address.
        let verb = if is_withdrawal { "Withdraw" } else { "Send" };
        let memo = payment.memo.as_ref().map(|memo| format!(", with the memo {}", memo.quoted()));
        Ok(format!("{verb} {} to {recipient}{}", token.describe_asked(asked), memo.unwrap_or_default()))
    }

    async fn resolve(call: &Call<'_>, payment: &Payment) -> Result<Transfer, Refusal> {
        Understood::new(call, payment).await?.resolve(call, call.caller.is_owner).await
    }

    async fn plan(_: &Planning<'_>, transfer: &Transfer) -> Result<Plan, Refusal> {
        Ok(transfer.plan())
    }
}
