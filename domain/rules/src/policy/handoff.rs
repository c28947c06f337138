//! The rules that send an action to its owner.

use super::{Controls, Findings, Signing, harmless::is_harmless};
use crate::{
    address::Address,
    amount::Bps,
    asset::Asset,
    bounds::{Approval, Bounds, Extent},
    lookalike,
    number::in_thousands,
    permission::Permission,
    plan::{FloorTerms, Plan, TradeTerms},
    report::Warning,
    usd::Usd,
};

const NOTABLE_IMPACT: Bps = Bps(300);
pub const NOTABLE_TOKEN_FEE: Bps = Bps(1_000);
const FAR_FROM_FLOOR: &str = "far_from_floor";
/// The owner chose the asset and the recipient, and set the bounds of the price.
const COUNTERSIGNED_WITH_A_MANDATE: [&str; 5] =
    [FAR_FROM_FLOOR, "untrusted_recipient", "high_price_impact", "high_token_fee", "imitates_verified_token"];
const LEAST_SALE_OF_FLOOR: Bps = Bps(8_000);
pub const MOST_PURCHASE_OF_FLOOR: Bps = Bps(30_000);

/// What whoever signs should look at. Each is also a reason not to sign unattended.
pub fn cautions(plan: &Plan, findings: &Findings, controls: &Controls) -> Vec<Warning> {
    let mut cautions = Vec::new();
    let is_burn = |to: &Address| *to == Address::DEAD && plan.permission == Some(Permission::Burn);
    for to in plan.bounds().recipients().into_iter().filter(|to| !is_burn(to)) {
        let is_trusted = controls.trusted_recipients.contains(&to);
        cautions.extend(lookalike::caution(to, is_trusted, &controls.acquaintances));
        cautions.extend((!is_trusted).then(|| untrusted_recipient(to)));
    }
    cautions.extend(plan.trade.into_iter().flat_map(trade_cautions));
    if let Some(FloorTerms { share_of_floor, is_sale }) = plan.floor
        && if is_sale {
            share_of_floor < LEAST_SALE_OF_FLOOR
        } else {
            share_of_floor > MOST_PURCHASE_OF_FLOOR
        }
    {
        cautions.push(Warning::new(
            FAR_FROM_FLOOR,
            format!("The price is {share_of_floor} of the collection's going price."),
        ));
    }
    cautions.extend(repeat_caution(controls));
    cautions.extend(findings.doubts.iter().cloned());
    cautions
}

pub fn untrusted_recipient(to: Address) -> Warning {
    let message =
        format!("{to} is not a trusted recipient. Check every character: a transfer cannot be undone.");
    Warning::new("untrusted_recipient", message)
}

pub fn is_lifted_by_mandate(caution: &Warning) -> bool {
    COUNTERSIGNED_WITH_A_MANDATE.contains(&&*caution.code)
}

fn repeat_caution(controls: &Controls) -> Option<Warning> {
    let message = |earlier| {
        format!(
            "The same was asked for just before, as {earlier}. This is a second action, not a retry of that one."
        )
    };
    controls.repeats.map(|earlier| {
        Warning::new("similar_recent_action", message(earlier)).or_to_people(
 "The same was asked for before. This is a second request, so signing it does the same thing again.")
    })
}

pub fn trade_cautions(terms: TradeTerms) -> impl Iterator<Item = Warning> {
    let TradeTerms { price_impact, token_fee, .. } = terms;
    let impact = format!(
        "This trade gets {price_impact} less than the current price: it is large for its pool, or the pool's price is off."
    );
    let fee = format!("A token keeps {token_fee} of this trade for itself.");
    [
        (price_impact > NOTABLE_IMPACT, "high_price_impact", impact),
        (token_fee > NOTABLE_TOKEN_FEE, "high_token_fee", fee),
    ]
    .into_iter()
    .filter(|(applies, ..)| *applies)
    .map(|(_, code, message)| Warning::new(code, message))
}

/// Empty only if the action may be signed unattended.
pub fn reasons(plan: &Plan, findings: &Findings, controls: &Controls) -> Vec<Warning> {
    if let Some(reasons) = findings.left_because.as_ref().filter(|reasons| !reasons.is_empty()) {
        let repeat = repeat_caution(controls).filter(|repeat| !reasons.contains(repeat));
        return reasons.iter().cloned().chain(repeat).collect();
    }
    if let Some((code, message)) = blanket_reason(findings, controls) {
        let repeat = repeat_caution(controls).filter(|_| !findings.is_by_owner);
        return [Warning::new(code, message)].into_iter().chain(repeat).collect();
    }
    let bounds = plan.bounds();
    let mut reasons = cautions(plan, findings, controls);
    reasons.extend(plan.warnings.iter().filter(|warning| !is_harmless(warning, plan)).cloned());
    if findings.is_mandated {
        reasons.retain(|caution| !is_lifted_by_mandate(caution));
    } else {
        reasons.extend(over_limit(plan, findings, controls));
    }
    // A router holds an allowance safely only for the calldata that we build.
    let is_allowed =
        |approval: &Approval| plan.foreign_call.is_none() && is_routine(approval, &bounds, findings);
    if !bounds.approvals.iter().all(is_allowed) {
        reasons.push(Warning::new(
            "unusual_approval",
            "It grants an approval other than an exact one to a built-in venue.",
        ));
    }
    if let Some(needed) = plan.permission.as_ref().filter(|needed| !controls.permissions.contains(needed)) {
        let what = match needed {
            Permission::Function { .. } => "this function of the contract".to_owned(),
            _ => needed.to_string(),
        };
        reasons.push(
            Warning::new(
                "needs_permission",
                format!("The owner has not allowed {needed} to run unattended."),
            )
            .or_to_people(format!("You have not allowed {what} to run unattended.")),
        );
    }
    let is_lifted = |reason: &&Warning| findings.is_mandated && is_lifted_by_mandate(reason);
    reasons.extend(plan.for_owner.iter().filter(|reason| !is_lifted(reason)).cloned());
    if reasons.is_empty() && findings.signing != Signing::Embedded {
        reasons.push(Warning::new("link_issued", "It needed the owner's signature when it was asked for.").or_to_people(
            "It needed your signature when it was asked for. What has changed since applies only to later requests."));
    }
    reasons
}

/// What sends every action of this wallet to a link, whatever it is.
fn blanket_reason(findings: &Findings, controls: &Controls) -> Option<(&'static str, &'static str)> {
    let rules = [
        (findings.signing == Signing::External, "external_wallet", "Only the owner has this wallet's key."),
        (
            findings.is_by_owner,
            "by_owner",
            "What is asked for on the account page needs the owner's signature.",
        ),
        (
            controls.is_key_exported,
            "key_exported",
            "This wallet's key has been exported, so it no longer trades unattended.",
        ),
        (
            !controls.delegation_enabled,
            "unattended_disabled",
            "The operator has unattended trading turned off.",
        ),
        (!controls.preferences.delegated, "not_delegated", "This account has unattended trading turned off."),
        (
            controls.preferences.confirm_every_action,
            "confirmation_on",
            "This account is set to confirm every action.",
        ),
    ];
    rules.into_iter().find(|(applies, ..)| *applies).map(|(_, code, message)| (code, message))
}

fn over_limit(plan: &Plan, findings: &Findings, controls: &Controls) -> Option<Warning> {
    let Some(worst) = &findings.worst_case else {
        return Some(Warning::new(
            "no_price",
            "What leaves has no reliable price, so it cannot be counted against a limit.",
        ));
    };
    let (principal, total, per_action) =
        (worst.principal(), worst.total(), controls.preferences.per_action_limit_usd);
    if principal > per_action.usd() {
        let basis = match plan.trade.is_some_and(|terms| terms.is_exit) {
            true => {
                " A token with no price feed counts at the highest of its price, its 30-minute average and its cost."
            }
            false => "",
        };
        return Some(Warning::new(
            "over_action_limit",
            format!(
                "It moves ${}, over the limit of ${} for one action.{basis}",
                in_thousands(principal),
                in_thousands(per_action)
            ),
        ));
    }
    let daily_limits = [
        ("over_daily_limit", "account", Some(controls.preferences.daily_limit_usd), controls.used.by_account),
        ("over_connection_limit", "connection", controls.connection_limit, controls.used.by_connection),
    ];
    daily_limits.into_iter().find_map(|(code, whose, limit, used)| {
        let left = Usd(limit?.usd().0.saturating_sub(used.0));
        (total > left).then(|| {
            Warning::new(
                code,
                format!(
                    "It may cost ${} with fees, and ${} of the {whose}'s daily limit is left.",
                    in_thousands(total),
                    in_thousands(left)
                ),
            )
        })
    })
}

fn is_routine(approval: &Approval, bounds: &Bounds, findings: &Findings) -> bool {
    match approval.extent {
        Extent::Allowance(amount) | Extent::Permit2(amount) => {
            let spent = bounds.most_spent(Asset::Erc20 { contract: approval.contract });
            // One allowance backs all of a wallet's offers.
            let backs_offers = findings.conduit == Some(approval.spender)
                && findings.offered.is_some_and(|(token, offered)| {
                    token == approval.contract && amount <= spent.saturating_add(offered)
                });
            amount.is_zero()
                || backs_offers
                || (amount <= spent && findings.venues.contains(&approval.spender))
        }
        Extent::Item(_) | Extent::WholeCollection => findings.conduit == Some(approval.spender),
    }
}
