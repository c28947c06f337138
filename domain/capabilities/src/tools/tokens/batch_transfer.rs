use std::collections::BTreeMap;

use countersign_market::amounts;
use countersign_rules::{
    amount::Amount,
    memo::Memo,
    particulars::Part,
    payment_file::{MOST_PAYMENTS, Payment},
    plan::{PartNumber, Plan},
    refusal::{ErrorCode, Refusal},
    scope::Scope,
    sentence::Forms,
};
use futures::future::{join_all, try_join_all};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::transfer::{Transfer, Understood};
use crate::{
    Call,
    tool::{Group, Planning, Requirement, Risk, Spec, Tool, Transaction},
};

pub struct BatchTransfer;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// 1 to 50.
    transfers: Vec<Payment>,
    memo: Option<Memo>,
}

#[derive(Deserialize, Serialize)]
pub struct Entry {
    transfer: Transfer,
    part: Part,
}

impl Tool for BatchTransfer {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "batch_transfer",
        title: "Pay several",
        description: "Makes several payments as one action, with one review. Limits count their total. If it stops partway, `parts` says which went through.",
        group: Group::Tokens,
        scope: Scope::Transfer,
        risk: Risk::MovesFunds,
        requirements: &[Requirement::Chain, Requirement::Signature],
        takes_chain: true,
        forms: Some(Forms::of_phrasebook(&["send 5 USDG to savings and 0.001 ETH to savings"])),
    };
}

impl Transaction for BatchTransfer {
    type Intent = Vec<Entry>;

    async fn understand(call: &Call<'_>, input: &Input) -> Result<String, Refusal> {
        let all = understood(call, input).await?;
        require_distinct(all.iter().map(|one| (one.token.asset, one.to, one.asked)).collect())?;
        let mut tokens = Vec::from_iter(all.iter().map(|one| one.token.label()));
        tokens.sort();
        tokens.dedup();
        let count = if all.len() == 1 { "1 payment".to_owned() } else { format!("{} payments", all.len()) };
        let memo = input.memo.as_ref().map(|memo| format!(", with the memo {}", memo.quoted()));
        Ok(format!("Make {count} in {}{}", tokens.join(", "), memo.unwrap_or_default()))
    }

    async fn resolve(call: &Call<'_>, input: &Input) -> Result<Vec<Entry>, Refusal> {
        let entry = async |(one, payment): (Understood<'_>, &Payment)| {
            let told = one.recipient.to_string();
            let transfer = one.resolve(call, false).await?;
            let label = format!("Send {} to {told}", transfer.token.describe(transfer.amount));
            Ok(Entry {
                part: Part {
                    label,
                    recipient: Some(transfer.to),
                    token: transfer.token.asset.contract(),
                    memo: payment.memo.clone(),
                },
                transfer,
            })
        };
        let resolving =
            Vec::from_iter(understood(call, input).await?.into_iter().zip(&input.transfers).map(entry));
        let entries = numbered(join_all(resolving).await)?;
        require_distinct(
            entries
                .iter()
                .map(|Entry { transfer, .. }| (transfer.token.asset, transfer.to, transfer.amount))
                .collect(),
        )?;
        Ok(entries)
    }

    async fn plan(planning: &Planning<'_>, entries: &Vec<Entry>) -> Result<Plan, Refusal> {
        let (mut plan, mut totals) = (Plan::of(Vec::new()), BTreeMap::new());
        for (number, Entry { transfer, part }) in (0..).map(PartNumber).zip(entries) {
            plan.particulars.parts.push(part.clone());
            if planning.parts_done.contains(&number) {
                continue;
            }
            let mut own = transfer.plan();
            own.steps.iter_mut().for_each(|step| step.label.clone_from(&part.label));
            plan.add_part(number, own);
            let (_, total) = totals.entry(transfer.token.asset).or_insert((&transfer.token, Amount::ZERO));
            *total = total.saturating_add(transfer.amount);
        }
        let checks = totals
            .into_values()
            .map(|(token, total)| amounts::require_balance(planning.chain, planning.wallet, token, total));
        try_join_all(Vec::from_iter(checks)).await?;
        Ok(plan)
    }
}

async fn understood<'a>(call: &Call<'_>, input: &'a Input) -> Result<Vec<Understood<'a>>, Refusal> {
    if !(1..=MOST_PAYMENTS).contains(&input.transfers.len()) {
        return Err(ErrorCode::InvalidInput.because(format!("transfers: Give 1 to {MOST_PAYMENTS}.")));
    }
    numbered(
        join_all(Vec::from_iter(input.transfers.iter().map(|payment| Understood::new(call, payment)))).await,
    )
}

/// The first refusal says which payment it is of.
pub fn numbered<T>(outcomes: Vec<Result<T, Refusal>>) -> Result<Vec<T>, Refusal> {
    let named = |number: usize, refusal: Refusal| match refusal.error.is_transient() {
        true => refusal,
        false => {
            let for_people =
                refusal.for_people.as_ref().map(|message| format!("Payment {number}: {message}").into());
            Refusal {
                message: format!("Payment {number}: {}", refusal.message),
                for_people,
                field: None,
                ..refusal
            }
        }
    };
    (1..).zip(outcomes).map(|(number, outcome)| outcome.map_err(|refusal| named(number, refusal))).collect()
}

/// A row that was pasted twice would pay twice, and a wallet's two transactions could not be told apart.
fn require_distinct<T: PartialEq>(payments: Vec<T>) -> Result<(), Refusal> {
    for (later, payment) in payments.iter().enumerate() {
        if let Some(earlier) = payments[..later].iter().position(|other| other == payment) {
            return Err(ErrorCode::NeedsClarification.because(format!(
                "Payments {} and {} are the same. If both are meant, give one payment of their sum.",
                earlier + 1,
                later + 1
            )));
        }
    }
    Ok(())
}
