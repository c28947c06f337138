//! Decides what may happen to a simulated plan: signed by us, handed to the owner, or rejected.

mod facts;
mod handoff;
mod harmless;
mod rejection;
#[cfg(test)]
mod tests;

use std::ops::Deref;

pub use facts::{Controls, Findings, Signing};
pub use handoff::{MOST_PURCHASE_OF_FLOOR, NOTABLE_TOKEN_FEE, is_lifted_by_mandate, untrusted_recipient};

use crate::{
    amount::Bps,
    budget::Reservation,
    plan::{Plan, Simulated, Step, TradeTerms},
    refusal::{ErrorCode, Refusal},
    report::Warning,
};

pub const DEFAULT_SLIPPAGE: Bps = Bps(100);

#[derive(Debug)]
pub enum Decision {
    Sign(Signable),
    Handoff(Authorised),
    DryRun(Reviewed),
    Reject(Refusal),
}

/// A simulated plan that policy did not reject. It may be shown.
#[derive(Clone, Debug)]
pub struct Reviewed {
    simulated: Simulated,
    cautions: Vec<Warning>,
    reasons: Vec<Warning>,
}

/// It may be put to the owner, and released to the owner's own wallet.
#[derive(Clone, Debug)]
pub struct Authorised(Reviewed);

/// The server may sign its next step. Nothing else reaches a signer.
#[derive(Clone, Debug)]
pub struct Signable {
    reviewed: Reviewed,
    reservation: Option<Reservation>,
}

impl Reviewed {
    pub fn plan(&self) -> &Plan {
        self.simulated.plan()
    }

    pub fn next_step(&self) -> &Step {
        // `Simulated` has at least one step.
        &self.plan().steps[0]
    }

    /// Policy's cautions, then the plan's own. What the plan wants the owner to see is among them, since a reason that
    /// covers the whole wallet leaves it out of the reasons.
    pub fn warnings(&self) -> Vec<Warning> {
        let Plan { warnings, for_owner, .. } = self.plan();
        let unsaid = for_owner.iter().filter(|reason| !warnings.contains(reason));
        self.cautions.iter().chain(warnings).chain(unsaid).cloned().collect()
    }

    /// Why it needs the owner's signature.
    pub fn reasons(&self) -> &[Warning] {
        &self.reasons
    }
}

impl Deref for Authorised {
    type Target = Reviewed;

    fn deref(&self) -> &Reviewed {
        &self.0
    }
}

impl Deref for Signable {
    type Target = Reviewed;

    fn deref(&self) -> &Reviewed {
        &self.reviewed
    }
}

impl Signable {
    /// `None` when the owner countersigned: limits count only what is signed unattended.
    pub fn reservation(&self) -> Option<&Reservation> {
        self.reservation.as_ref()
    }
}

/// For a quote: what policy would say of these terms, whoever trades.
pub fn preview(terms: TradeTerms) -> Vec<Warning> {
    let rejection = rejection::broken_by(terms).map(|reason| Warning::new("would_be_rejected", reason));
    rejection.into_iter().chain(handoff::trade_cautions(terms)).collect()
}

pub fn decide(simulated: Simulated, findings: &Findings, controls: &Controls) -> Decision {
    let plan = simulated.plan();
    if let Some(refusal) = rejection::first_broken_rule(plan, findings, controls) {
        return Decision::Reject(refusal);
    }
    let cautions = handoff::cautions(plan, findings, controls);
    let reasons = handoff::reasons(plan, findings, controls);
    let is_countersigned = findings.signing == Signing::Countersigned;
    let is_way_out = findings.is_way_out(plan);
    let needs_link = !is_countersigned && !reasons.is_empty();
    if needs_link && !findings.may_link {
        let reasons = Vec::from_iter(reasons.iter().map(|reason| &*reason.message)).join(" ");
        return Decision::Reject(ErrorCode::NeedsCountersignature.because(format!(
            "A firing needs the owner, who can countersign the order or decline to. {reasons}"
        )));
    }
    if needs_link && !controls.handoffs_enabled && !is_way_out {
        return Decision::Reject(ErrorCode::HandoffDisabled.because(
            "This action needs a signing link, and the operator has turned links off. Try again later.",
        ));
    }
    let reviewed = Reviewed { simulated, cautions, reasons };
    if controls.is_dry_run() && !is_way_out {
        Decision::DryRun(reviewed)
    } else if needs_link {
        Decision::Handoff(Authorised(reviewed))
    } else {
        Decision::Sign(Signable {
            reviewed,
            reservation: findings.worst_case.clone().filter(|_| !is_countersigned && !findings.is_mandated),
        })
    }
}
