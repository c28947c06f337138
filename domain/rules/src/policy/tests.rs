//! The policy table, a row at a time.

use proptest::prelude::*;

use super::*;
use crate::{
    address::Address,
    amount::Amount,
    asset::Asset,
    bounds::{Approval, Bounds, Extent, Receive, Spend},
    budget::{Used, Valued},
    effects::Effects,
    ids::ActionId,
    permission::Permission,
    plan::{Call, Evidence, FloorTerms, NativeTrail, Payload, TradeTerms},
    preferences::Preferences,
    report::DecodedCall,
    usd::Usd,
};

const fn address(byte: u8) -> Address {
    Address(alloy_primitives::Address::repeat_byte(byte))
}

const WALLET: Address = address(1);
const ROUTER: Address = address(2);
const PAID: Address = address(3);
const BOUGHT: Address = address(4);
const STRANGER: Address = address(5);

struct Case {
    plan: Plan,
    findings: Findings,
    controls: Controls,
}

type Change = fn(&mut Case);

/// A $100 swap, with $1 of fees at most, that may be signed unattended.
fn case() -> Case {
    let paid = Asset::Erc20 { contract: PAID };
    let step = Step {
        label: String::new(),
        chain: "robinhood".parse().unwrap(),
        payload: Payload::Call(Call { to: ROUTER, value: Amount::ZERO, data: Default::default() }),
        bounds: Bounds {
            spend: vec![Spend::up_to(paid, 100.into())],
            receive: vec![Receive::at_least(Asset::Erc20 { contract: BOUGHT }, WALLET, Amount::ZERO)],
            approvals: vec![Approval {
                contract: PAID,
                spender: ROUTER,
                extent: Extent::Allowance(100.into()),
            }],
            ..Bounds::default()
        },
        evidence: Evidence::Receipt(NativeTrail::Kept),
        deadline: None,
        joined: Vec::new(),
        parts: Vec::new(),
        handling: None,
        by_spender: None,
    };
    let trade = Some(TradeTerms {
        slippage: Bps(100),
        price_impact: Bps(0),
        pool_fee: Bps(30),
        token_fee: Bps(0),
        is_exit: false,
    });
    let valued = |dollars| Valued { amount: 100.into(), usd: Usd::dollars(dollars) };
    Case {
        plan: Plan { trade, ..Plan::of(vec![step]) },
        findings: Findings {
            left_because: None,
            signing: Signing::Embedded,
            is_by_owner: false,
            worst_case: Some(Reservation { spends: vec![(paid, valued(100))], fee: valued(1) }),
            can_be_sold_back: true,
            venues: vec![ROUTER],
            conduit: None,
            offered: None,
            is_mandated: false,
            may_link: true,
            doubts: Vec::new(),
        },
        controls: Controls {
            repeats: None,
            preferences: Preferences {
                delegated: true,
                confirm_every_action: false,
                ..Preferences::default()
            },
            connection_limit: None,
            used: Used::default(),
            trusted_recipients: vec![WALLET],
            permissions: Vec::new(),
            blocked: Vec::new(),
            acquaintances: Vec::new(),
            ceiling: None,
            is_key_exported: false,
            handoffs_enabled: true,
            delegation_enabled: true,
            operator_safe_mode: false,
            operator_dry_run: false,
        },
    }
}

fn blocked(addresses: &[Address]) -> Vec<(Address, String)> {
    addresses.iter().map(|address| (*address, "blocked".to_owned())).collect()
}

impl Case {
    fn bounds(&mut self) -> &mut Bounds {
        &mut self.plan.steps[0].bounds
    }

    fn terms(&mut self) -> &mut TradeTerms {
        self.plan.trade.as_mut().unwrap()
    }
}

/// "sign", "dry_run", the error's name, or the codes of the reasons for a link.
fn outcome(changes: &[Change]) -> String {
    let mut case = case();
    changes.iter().for_each(|change| change(&mut case));
    match decide(
        Simulated::check(case.plan, vec![Effects::default()]).unwrap(),
        &case.findings,
        &case.controls,
    ) {
        Decision::Sign(signable) if signable.reservation().is_some() => "sign".to_owned(),
        Decision::Sign(_) => "sign, unreserved".to_owned(),
        Decision::DryRun(_) => "dry_run".to_owned(),
        Decision::Reject(refusal) => refusal.error.to_string(),
        Decision::Handoff(authorised) => {
            authorised.reasons().iter().map(|reason| &*reason.code).collect::<Vec<_>>().join(" ")
        }
    }
}

const REJECTIONS: &[(&str, Change)] = &[
    ("safe_mode", |case| case.controls.operator_safe_mode = true),
    ("safe_mode", |case| case.controls.preferences.safe_mode = true),
    ("policy_rejected", |case| case.controls.blocked = blocked(&[BOUGHT])),
    ("policy_rejected", |case| case.controls.blocked = blocked(&[ROUTER])),
    ("policy_rejected", |case| case.findings.can_be_sold_back = false),
    ("policy_rejected", |case| case.terms().slippage = Bps(1_001)),
    ("policy_rejected", |case| case.terms().price_impact = Bps(1_501)),
];

const HANDOFFS: &[(&str, Change)] = &[
    ("external_wallet", |case| case.findings.signing = Signing::External),
    ("link_issued", |case| case.findings.signing = Signing::AtLink),
    ("unattended_disabled", |case| case.controls.delegation_enabled = false),
    ("not_delegated", |case| case.controls.preferences.delegated = false),
    ("confirmation_on", |case| case.controls.preferences.confirm_every_action = true),
    ("over_action_limit", |case| case.controls.preferences.per_action_limit_usd = "99.99".parse().unwrap()),
    ("over_daily_limit", |case| case.controls.used.by_account = Usd(Usd::dollars(899).0 + 1)),
    ("over_connection_limit", |case| case.controls.connection_limit = "100.99".parse().ok()),
    ("untrusted_recipient", |case| case.bounds().receive[0].to = STRANGER),
    ("no_price", |case| case.findings.worst_case = None),
    ("unusual_approval", |case| case.bounds().approvals[0].extent = Extent::Allowance(101.into())),
    ("unusual_approval", |case| case.bounds().approvals[0].extent = Extent::WholeCollection),
    ("unusual_approval", |case| case.bounds().approvals[0].extent = Extent::Permit2(101.into())),
    ("unusual_approval", |case| {
        case.plan.foreign_call = Some(DecodedCall::unknown(ROUTER, Default::default()))
    }),
    ("high_token_fee", |case| case.plan.trade.as_mut().unwrap().token_fee = Bps(1_001)),
    ("over_max_spend", |case| case.plan.for_owner.push(Warning::new("over_max_spend", ""))),
    ("unusual_approval", |case| case.findings.venues.clear()),
    ("high_price_impact", |case| case.terms().price_impact = case.terms().price_impact.max(Bps(301))),
    ("far_from_floor", |case| {
        case.plan.floor = Some(FloorTerms { share_of_floor: Bps(7_999), is_sale: true })
    }),
    ("far_from_floor", |case| {
        case.plan.floor = Some(FloorTerms { share_of_floor: Bps(30_001), is_sale: false })
    }),
    ("similar_recent_action", |case| case.controls.repeats = Some(ActionId(uuid::Uuid::nil()))),
    ("screening_incomplete", |case| case.findings.doubts.push(Warning::new("screening_incomplete", ""))),
    ("imitates_verified_token", |case| case.plan.warnings.push(Warning::new("imitates_verified_token", ""))),
    ("never_heard_of", |case| case.plan.warnings.push(Warning::new("never_heard_of", ""))),
    ("earlier_listing", |case| {
        case.plan.floor = Some(FloorTerms { share_of_floor: Bps(10_000), is_sale: false });
        case.plan.warnings.push(Warning::new("earlier_listing", ""))
    }),
    ("needs_permission", |case| case.plan.permission = Some(Permission::Burn)),
];

#[test]
fn each_rule_alone_gives_its_answer() {
    for (expected, change) in REJECTIONS.iter().chain(HANDOFFS) {
        assert_eq!(outcome(&[*change]), *expected);
    }
    assert_eq!(outcome(&[|case| case.controls.ceiling = Some(Usd::dollars(99))]), "policy_rejected");
}

#[test]
fn a_reason_that_covers_the_whole_wallet_hides_nothing_of_the_plan_from_its_signer() {
    let (mut case, over) = (case(), Warning::new("over_max_spend", ""));
    case.plan.for_owner.push(over.clone());
    case.findings.signing = Signing::External;
    let simulated = Simulated::check(case.plan, vec![Effects::default()]).unwrap();
    let Decision::Handoff(shown) = decide(simulated, &case.findings, &case.controls) else { panic!() };
    assert_eq!((&*shown.reasons()[0].code, shown.warnings()), ("external_wallet", vec![over]));
}

#[test]
fn at_each_limit_exactly_the_action_is_signed() {
    let at_the_limit: &[Change] = &[
        |case| case.controls.preferences.per_action_limit_usd = "100".parse().unwrap(),
        |case| case.controls.used.by_account = Usd::dollars(899),
        |case| case.controls.connection_limit = "101".parse().ok(),
        |case| case.controls.ceiling = Some(Usd::dollars(100)),
        |case| (case.terms().slippage, case.terms().price_impact) = (Bps(1_000), Bps(300)),
        |case| case.plan.floor = Some(FloorTerms { share_of_floor: Bps(8_000), is_sale: true }),
        |case| {
            (case.plan.permission, case.controls.permissions) =
                (Some(Permission::Burn), vec![Permission::Burn])
        },
        |case| case.controls.handoffs_enabled = false,
        |case| {
            case.plan.warnings =
                ["unverified_token", "token_fee", "earlier_listing"].map(|code| Warning::new(code, "")).into()
        },
        // Selling what is blocked.
        |case| case.controls.blocked = blocked(&[PAID]),
    ];
    assert_eq!(outcome(at_the_limit), "sign");
}

#[test]
fn an_exit_a_revocation_and_a_withdrawal_are_never_trapped() {
    assert_eq!(
        outcome(&[|case| (case.terms().price_impact, case.terms().is_exit) = (Bps(9_000), true)]),
        "high_price_impact"
    );
    assert_eq!(
        outcome(&[|case| (case.terms().is_exit, case.controls.blocked) = (true, blocked(&[ROUTER]))]),
        "sign"
    );
    let locked_down: Change =
        |case| (case.controls.operator_safe_mode, case.controls.blocked) = (true, blocked(&[ROUTER, PAID]));
    let revocation: Change = |case| {
        *case.bounds() = Bounds {
            approvals: vec![Approval {
                contract: PAID,
                spender: ROUTER,
                extent: Extent::Allowance(Amount::ZERO),
            }],
            ..Bounds::default()
        };
    };
    assert_eq!(outcome(&[locked_down, revocation]), "sign");
    let withdrawal: Change = |case| {
        (case.findings.is_by_owner, case.controls.handoffs_enabled, case.controls.operator_dry_run) =
            (true, false, true)
    };
    let of_a_blocked_token: Change = |case| case.controls.blocked = blocked(&[PAID]);
    assert_eq!(outcome(&[locked_down, of_a_blocked_token, withdrawal]), "by_owner");
    assert_eq!(outcome(&[locked_down, withdrawal]), "policy_rejected");
    assert_eq!(
        outcome(&[locked_down, of_a_blocked_token, withdrawal, |case| case.findings.signing =
            Signing::Countersigned]),
        "sign, unreserved"
    );
}

#[test]
fn a_countersigned_snipe_is_excused_the_limits_and_the_floor_and_nothing_else() {
    let decided = |change: Change| {
        let mut case = case();
        case.plan.floor = Some(FloorTerms { share_of_floor: Bps(40_000), is_sale: false });
        case.controls.used.by_account = Usd::dollars(1_000);
        case.findings.is_mandated = true;
        change(&mut case);
        let simulated = Simulated::check(case.plan, vec![Effects::default()]).unwrap();
        match decide(simulated, &case.findings, &case.controls) {
            Decision::Sign(signable) => Some(signable.reservation().is_some()),
            _ => None,
        }
    };
    assert_eq!(decided(|_| {}), Some(false));
    assert_eq!(decided(|case| case.plan.for_owner.push(Warning::new("high_token_fee", ""))), Some(false));
    let stops: [Change; 6] = [
        |case| case.plan.for_owner.push(Warning::new("better_offer", "")),
        |case| case.findings.is_mandated = false,
        |case| case.controls.delegation_enabled = false,
        |case| case.controls.preferences.confirm_every_action = true,
        |case| case.controls.operator_safe_mode = true,
        |case| case.controls.ceiling = Some(Usd::dollars(99)),
    ];
    assert_eq!(stops.map(decided), [None; 6]);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_mix_of_broken_rules_is_signed_without_the_owner(
        handoffs in prop::sample::subsequence(HANDOFFS, 1..5),
        rejection in prop::sample::select(REJECTIONS),
    ) {
        let with = |more: &[Change]| outcome(&handoffs.iter().map(|(_, change)| *change).chain(more.iter().copied()).collect::<Vec<_>>());
        let countersigned: Change = |case| case.findings.signing = Signing::Countersigned;
        prop_assert!(with(&[]).split(' ').all(|code| HANDOFFS.iter().any(|(known, _)| *known == code)));
        prop_assert_eq!(with(&[|case| case.controls.handoffs_enabled = false]), "handoff_disabled");
        prop_assert_eq!(with(&[countersigned]), "sign, unreserved");
        prop_assert_eq!(with(&[countersigned, rejection.1]), rejection.0);
        prop_assert_eq!(with(&[countersigned, |case| case.controls.preferences.dry_run = true]), "dry_run");
    }
}
