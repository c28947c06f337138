//! The best route for a swap, and the steps that carry it out.

mod candidates;
mod early;
mod ranking;
mod rehearsal;
mod splitting;
mod steps;

pub use countersign_providers::venues::Exact;
use countersign_providers::{
    Chain,
    chain::contracts::PERMIT2,
    venues::{Execution, Hop, Part, Swap},
};
use countersign_rules::{
    address::Address,
    amount::{Amount, Bps},
    asset::{Asset, Token},
    refusal::{ErrorCode, Refusal},
    report::Warning,
    split,
};
use futures::FutureExt;
pub use rehearsal::RoundTrip;
pub use steps::{allowance_steps, approval_step, permit2_step, wrapping_step};

use crate::Market;

const WRAPPING_GAS: u64 = 50_000;
/// About what the price of ether moves in the time of two of Ethereum's blocks.
const LEAST_SLIPPAGE: Bps = Bps(10);
/// As a Unix time, for calls that are only ever simulated.
const NEVER: u64 = 1 << 40;

#[derive(Clone, Copy)]
pub struct Ask<'a> {
    pub chain: &'a Chain,
    pub wallet: Address,
    pub pay: &'a Token,
    pub receive: &'a Token,
    pub exact: Exact,
    pub amount: Amount,
    /// Whom this trade has approved already, or is about to. A route that needs no other approval is kept to.
    pub spender: Option<Address>,
}

#[derive(Clone)]
pub struct Route {
    pub amount_in: Amount,
    /// What arrives, after any fee that a rehearsal showed.
    pub amount_out: Amount,
    pub price_impact: Bps,
    pub token_fee: Bps,
    /// With the approvals that it still needs.
    pub gas: u64,
    /// Empty for wrapping and unwrapping.
    pub parts: Vec<Part>,
    trial: Trial,
}

/// The routes by their quotes alone.
pub struct Ranked {
    pub best: Route,
    others: Vec<Route>,
}

/// How a rehearsal went.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trial {
    NotNeeded,
    Failed,
    NoWayBack,
    Passed,
}

/// Refuses a pair that no price could make tradable.
pub fn check_pair(chain: &Chain, pay: &Token, receive: &Token) -> Result<(), Refusal> {
    if pay.asset == receive.asset {
        return Err(ErrorCode::NeedsClarification
            .because(format!("Both sides of this trade are {}. Name the other token.", pay.label())));
    }
    if pooled(chain, pay) != pooled(chain, receive) && !chain.info.can_swap() {
        return Err(ErrorCode::NoRoute.because(format!("This server cannot swap on {}.", chain.info.name)));
    }
    Ok(())
}

/// Routes know the native coin by its wrapped form.
pub fn pooled(chain: &Chain, token: &Token) -> Address {
    token.asset.contract().unwrap_or(chain.info.wrapped_native)
}

/// The native coin, its wrapped form and the stablecoins: what positions are entered from and left for.
pub fn is_money(chain: &Chain, token: &Token) -> bool {
    chain.info.is_anchor(pooled(chain, token))
}

/// All but wrapping and unwrapping do.
fn needs_pools(Ask { chain, pay, receive, .. }: Ask<'_>) -> bool {
    pooled(chain, pay) != pooled(chain, receive)
}

impl Market {
    pub async fn route(&self, ask: Ask<'_>) -> Result<Route, Refusal> {
        let routing = async { self.choose_route(ask, self.rank_routes(ask).await?).await };
        ask.chain.at_some_block(routing.boxed()).await
    }

    pub async fn rank_routes(&self, ask: Ask<'_>) -> Result<Ranked, Refusal> {
        check_pair(ask.chain, ask.pay, ask.receive)?;
        if !needs_pools(ask) {
            let best = Route::in_parts(Vec::new(), ask.amount, ask.amount, WRAPPING_GAS);
            return Ok(Ranked { best, others: Vec::new() });
        }
        let ((routes, legs), prepared) =
            futures::try_join!(Box::pin(self.quote_paths(ask)), Box::pin(self.prepare_choice(ask).map(Ok)))?;
        prepared?;
        let (best, others) = self.rank(ask, routes, &legs).await?;
        Ok(Ranked { best, others })
    }

    /// The best once the tokens have been tried out. With tokens that have no habits, it is the best by its quote.
    pub async fn choose_route(
        &self,
        ask: Ask<'_>,
        Ranked { best, others }: Ranked,
    ) -> Result<Route, Refusal> {
        let Ask { chain, pay, receive, .. } = ask;
        if is_money(chain, pay) && is_money(chain, receive) {
            return Ok(best);
        }
        let mut route = rehearsal::best_in_practice(ask, best, others).await?;
        // A pool's own price says nothing of whether that pool is far from the market.
        let quoted = route.amount_out.scaled(bps(Bps::WHOLE), bps(Bps::WHOLE).less(route.token_fee));
        if let (Some(paid), Some(got)) = (
            self.firm_value(chain, pay, route.amount_in).await?,
            self.firm_value(chain, receive, quoted).await?,
        ) {
            let due = Amount::from(paid.0).less(route.pool_fee().min(Bps(200)));
            route.price_impact = route.price_impact.max(Amount::from(got.0).shortfall_from(due));
        }
        Ok(route)
    }
}

fn bps(share: Bps) -> Amount {
    u128::from(share.0).into()
}

impl Route {
    fn in_parts(parts: Vec<Part>, amount_in: Amount, amount_out: Amount, gas: u64) -> Self {
        let at_current_price = |(part, paid): (&Part, Amount)| {
            part.path.iter().fold(paid, |amount, hop| hop.at_current_price(amount))
        };
        let at_current_price = parts
            .iter()
            .zip(split::portions(amount_in, parts.iter().map(|part| part.share)))
            .map(at_current_price)
            .sum();
        Self {
            amount_in,
            amount_out,
            price_impact: amount_out.shortfall_from(at_current_price),
            token_fee: Bps(0),
            gas,
            parts,
            trial: Trial::NotNeeded,
        }
    }

    /// It wraps or unwraps the coin, and meets no pool.
    pub fn only_wraps(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn is_split(&self) -> bool {
        self.parts.len() > 1
    }

    fn hops(&self) -> impl Iterator<Item = &Hop> {
        self.parts.iter().flat_map(|part| &part.path)
    }

    /// Whether both make the same plan.
    pub fn trades_as(&self, other: &Self) -> bool {
        let terms = |route: &Self| (route.amount_in, route.amount_out, route.token_fee);
        terms(self) == terms(other)
            && self.parts.iter().map(|part| part.share).eq(other.parts.iter().map(|part| part.share))
            && self.hops().map(|hop| hop.pool).eq(other.hops().map(|hop| hop.pool))
    }

    pub fn hook(&self) -> Option<Address> {
        self.hops().find_map(Hop::hook)
    }

    pub fn pool_fee(&self) -> Bps {
        let weighted = |part: &Part| part.path.iter().map(|hop| hop.fee().0).sum::<u32>() * part.share.0;
        Bps(self.parts.iter().map(weighted).sum::<u32>() / Bps::WHOLE.0)
    }

    /// For a swap that strangers can see coming, and so take all of its slippage. A pool's price wanders by about its
    /// fee before anyone corrects it, and a token that keeps a fee moves its own pool by selling that.
    pub fn tightest_slippage(&self) -> Bps {
        if self.token_fee > Bps(0) { Bps::WHOLE } else { Bps(self.pool_fee().0 + LEAST_SLIPPAGE.0) }
    }

    /// What a quote should say, and an action finds out by its own simulation.
    pub fn doubt(&self) -> Option<Warning> {
        match self.trial {
            Trial::Failed => Some(Warning::new(
                "not_simulated",
                "This wallet could not make the swap now, so the quote leaves out any fee that a token keeps.",
            )),
            Trial::NoWayBack => Some(Warning::new(
                "cannot_be_sold",
                "In simulation this token could be bought but not sold again, so a buy would be rejected.",
            )),
            Trial::NotNeeded | Trial::Passed => None,
        }
    }

    /// With no deadline.
    fn swap(&self, ask: Ask<'_>, most_in: Amount, least_out: Amount) -> Swap<'_> {
        let (pays_native, receives_native) =
            (ask.pay.asset == Asset::Native, ask.receive.asset == Asset::Native);
        Swap {
            parts: &self.parts,
            exact: ask.exact,
            most_in,
            least_out,
            pays_native,
            receives_native,
            wallet: ask.wallet,
            deadline: NEVER,
        }
    }

    fn execution(&self, ask: Ask<'_>) -> Option<Execution> {
        self.swap(ask, self.amount_in, self.amount_out).execution(&ask.chain.info)
    }
}

/// Whom a token must have approved for a swap through that router.
pub fn spender_behind(chain: &Chain, router: Address) -> Address {
    if chain.info.v4.as_ref().is_some_and(|v4| v4.router == router) { PERMIT2 } else { router }
}

/// Whom the token itself must approve.
fn spender_of(execution: &Execution) -> Address {
    if execution.uses_permit2 { PERMIT2 } else { execution.call.to }
}
