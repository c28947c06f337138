//! A route as a plan: the approvals that are missing, each exact, and then the swap.

use std::time::Duration;

use countersign_providers::{
    Chain,
    chain::contracts::PERMIT2,
    tokens::{erc20, permit2, probe::Probe},
    venues::{Execution, Hop, Protocol, Swap},
};
use countersign_rules::{
    address::Address,
    amount::{Amount, Bps},
    asset::{Asset, Token},
    bounds::{Approval, Bounds, Extent, Receive, Spend, rounding},
    plan::{Call, Evidence, NativeTrail, Plan, Step, WayOut},
    refusal::{ErrorCode, Refusal},
    spender::Handling,
};

use super::{Ask, Exact, Route, bps, is_money, spender_of};

/// Outlasts a link, so that the swap which follows still finds it.
const PERMIT2_SECONDS: u64 = 60 * 60;

impl Route {
    /// The swap can be sent for as long as `patience`.
    pub async fn plan(
        &self,
        ask: Ask<'_>,
        most_in: Amount,
        least_out: Amount,
        patience: Duration,
    ) -> Result<Plan, Refusal> {
        let Ask { chain, wallet, pay, receive, .. } = ask;
        let Some(last) = self.hops().last() else {
            return Ok(Plan::of(vec![wrapping_step(chain, wallet, pay, receive, ask.amount)]));
        };
        let most_in = if ask.exact == Exact::Input { most_in.min(self.amount_in) } else { most_in };
        let deadline = chain.head().await?.timestamp.max(chrono::Utc::now().timestamp().unsigned_abs())
            + patience.as_secs();
        // V2's routers check what arrives. The others check what the pool pays, which is before the token's fee.
        let is_checked_early = last.protocol() != Protocol::V2 && !is_money(chain, receive);
        let least_paid_out = if is_checked_early {
            least_out.scaled(bps(Bps::WHOLE), bps(Bps::WHOLE).less(self.token_fee))
        } else {
            least_out
        };
        let swap = Swap { deadline, ..self.swap(ask, most_in, least_paid_out) };
        let execution = swap
            .execution(&chain.info)
            .ok_or_else(|| ErrorCode::NoRoute.because("No router can trade so large an amount."))?;

        let mut steps = approval_steps(ask, &execution, most_in, deadline).await?;
        let bounds = Bounds {
            spend: vec![Spend::up_to(pay.asset, most_in)],
            receive: vec![Receive::at_least(receive.asset, wallet, least_out)],
            ..Bounds::default()
        };
        let router = execution.call.to;
        let step = Step::call(
            format!("Swap {} for {}", pay.label(), receive.label()),
            chain.key(),
            execution.call,
            bounds,
        )
        .handled_by(swap.handling(&chain.info));
        steps.push(Step { evidence: Evidence::Receipt(execution.trail), deadline: Some(deadline), ..step });

        let mut plan = Plan::of(steps);
        if !is_money(chain, receive) {
            plan.payees = self.hops().filter_map(Hop::contract).chain([router]).collect();
            // Rounding may deliver a little less, and some tokens never let a wallet part with its last unit.
            let amount = least_out.saturating_sub(rounding(receive.asset, least_out).times(2));
            // A sale that is allowed and taxed to nothing is a trap too.
            let calls = self.sale(ask, amount, self.amount_in.scaled(amount, self.amount_out.times(2)));
            plan.ways_out.push(WayOut { calls, token: receive.asset, amount });
        }
        Ok(plan)
    }
}

pub fn wrapping_step(chain: &Chain, wallet: Address, pay: &Token, receive: &Token, amount: Amount) -> Step {
    let wrapper = chain.info.wrapped_native;
    let (verb, call, delivery) = if pay.asset == Asset::Native {
        ("Wrap", erc20::wrap(wrapper, amount), erc20::transfer(wrapper, wallet, amount))
    } else {
        (
            "Unwrap",
            erc20::unwrap(wrapper, amount),
            Call { to: wallet, value: amount, data: Default::default() },
        )
    };
    let handling = Handling::through_spender([(pay.asset, amount)], vec![call.clone(), delivery]);
    let bounds = Bounds {
        spend: vec![Spend::up_to(pay.asset, amount)],
        receive: vec![Receive::at_least(receive.asset, wallet, amount)],
        ..Bounds::default()
    };
    Step {
        evidence: Evidence::Receipt(NativeTrail::Untraced(wrapper)),
        ..Step::call(format!("{verb} {}", pay.describe(amount)), chain.key(), call, bounds)
            .handled_by(handling)
    }
}

async fn approval_steps(
    ask: Ask<'_>,
    execution: &Execution,
    needed: Amount,
    deadline: u64,
) -> Result<Vec<Step>, Refusal> {
    let Ask { chain, wallet: owner, pay: token, .. } = ask;
    let Asset::Erc20 { contract } = token.asset else { return Ok(Vec::new()) };
    let (spender, router) = (spender_of(execution), execution.call.to);
    let mut steps = allowance_steps(chain, owner, token, contract, spender, needed).await?;
    if spender == PERMIT2
        && chain
            .permit2_allowances(owner, &[(contract, router)], deadline)
            .await?
            .iter()
            .all(|allowed| *allowed < needed)
    {
        steps.push(permit2_step(token, contract, router, needed, deadline + PERMIT2_SECONDS));
    }
    Ok(steps)
}

/// What it takes for the spender to be allowed `needed`: nothing, an approval, or that after clearing the old one.
pub async fn allowance_steps(
    chain: &Chain,
    owner: Address,
    token: &Token,
    contract: Address,
    spender: Address,
    needed: Amount,
) -> Result<Vec<Step>, Refusal> {
    let allowance = chain.probe(Probe::Allowance { contract, owner, spender }).await?;
    if allowance >= needed {
        return Ok(Vec::new());
    }
    let approval = approval_step(token, contract, spender, needed);
    // Some tokens change an allowance only from zero.
    if !allowance.is_zero() && !chain.would_succeed(owner, &[approval.transaction()?.0]).await? {
        return Ok(vec![approval_step(token, contract, spender, Amount::ZERO), approval]);
    }
    Ok(vec![approval])
}

pub fn approval_step(token: &Token, contract: Address, spender: Address, amount: Amount) -> Step {
    let approvals = vec![Approval { contract, spender, extent: Extent::Allowance(amount) }];
    Step::call(
        approval_label(token, amount),
        &token.chain,
        erc20::approve(contract, spender, amount),
        Bounds { approvals, ..Bounds::default() },
    )
}

pub fn permit2_step(
    token: &Token,
    contract: Address,
    spender: Address,
    amount: Amount,
    expires_at: u64,
) -> Step {
    let approvals = vec![Approval { contract, spender, extent: Extent::Permit2(amount) }];
    let call = permit2::approve(contract, spender, amount, expires_at);
    Step::call(
        format!("{} in Permit2", approval_label(token, amount)),
        &token.chain,
        call,
        Bounds { approvals, ..Bounds::default() },
    )
}

fn approval_label(token: &Token, amount: Amount) -> String {
    if amount.is_zero() {
        format!("Clear the approval of {}", token.label())
    } else {
        format!("Approve {}", token.describe(amount))
    }
}
