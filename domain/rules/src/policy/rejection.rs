//! The rules that no signature overrides.

use super::{Controls, Findings};
use crate::{
    amount::Bps,
    number::in_thousands,
    plan::{Plan, TradeTerms},
    refusal::{ErrorCode, Refusal},
};

const MAX_SLIPPAGE: Bps = Bps(1_000);
const MAX_BUY_IMPACT: Bps = Bps(1_500);

pub fn first_broken_rule(plan: &Plan, findings: &Findings, controls: &Controls) -> Option<Refusal> {
    // Getting out is always possible.
    if plan.only_revokes() {
        return None;
    }
    let mut parties = plan.counterparties();
    // One wrong line in a list must not shut every holder in.
    parties
        .retain(|party| !(plan.trade.is_some_and(|terms| terms.is_exit) && findings.venues.contains(party)));
    if let Some((party, how)) = controls.blocked.iter().find(|(party, _)| parties.contains(party)) {
        return Some(ErrorCode::PolicyRejected.because(format!("{party} is {how}.")));
    }
    if findings.is_way_out(plan) {
        return None;
    }
    if controls.is_safe_mode() {
        let who = if controls.operator_safe_mode {
            "The operator has turned safe mode on"
        } else {
            "This account is in safe mode"
        };
        return Some(ErrorCode::SafeMode.because(format!("{who}, so nothing is signed.")));
    }
    let value = findings.worst_case.as_ref().map(|worst| worst.principal());
    let reason = match plan.trade {
        _ if !findings.can_be_sold_back => {
            "In simulation, this token could be bought but not sold again, or only for less than half."
                .to_owned()
        }
        Some(terms) if let Some(reason) = broken_by(terms) => reason,
        _ if let Some((value, ceiling)) =
            value.zip(controls.ceiling).filter(|(value, ceiling)| value > ceiling) =>
        {
            let (value, ceiling) = (in_thousands(value), in_thousands(ceiling));
            format!("This moves ${value}, and this server allows ${ceiling} in one action. Ask for less.")
        }
        _ => return None,
    };
    Some(ErrorCode::PolicyRejected.because(reason))
}

pub fn broken_by(terms: TradeTerms) -> Option<String> {
    if terms.slippage > MAX_SLIPPAGE {
        return Some(format!(
            "Slippage of {} is over the limit of {MAX_SLIPPAGE}. Ask for less.",
            terms.slippage
        ));
    }
    (terms.price_impact > MAX_BUY_IMPACT && !terms.is_exit)
        .then(|| format!("This trade would move the price by {}, over the limit of {MAX_BUY_IMPACT}. Try a smaller amount.", terms.price_impact))
}
