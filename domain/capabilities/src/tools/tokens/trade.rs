//! What buying, selling, swapping and quoting have in common: each is one swap.

use countersign_market::{
    Market, amounts,
    prices::PriceSource,
    swaps::{self, Ask, Exact, Route},
};
use countersign_providers::{Chain, tokens::probe::Probe};
use countersign_rules::{
    address::Address,
    amount::{Amount, AskedAmount, Bps},
    asset::{Asset, Token, TokenName},
    bounds::Extent,
    number::Number,
    plan::{Plan, TradeTerms},
    policy::DEFAULT_SLIPPAGE,
    refusal::{ErrorCode, Refusal},
    report::Warning,
};
use futures::{FutureExt, TryFutureExt};
use serde::{Deserialize, Serialize};

use super::subject::identity_warnings;
use crate::{Call, tool::Planning};

pub struct Limits<'a> {
    pub slippage_bps: Option<u32>,
    pub min_receive: Option<&'a Number>,
}

/// A trade as it was asked for.
pub struct Asked<'a> {
    pub pay: Token,
    pub receive: Token,
    pub size: Size<'a>,
    limits: Limits<'a>,
}

pub enum Size<'a> {
    Pay(&'a AskedAmount),
    Receive(&'a Number),
}

#[derive(Deserialize, Serialize)]
pub struct Trade {
    pub pay: Token,
    pub receive: Token,
    /// Exact, unless `exact_receive` is set; then it is the ceiling.
    pub spend: Amount,
    exact_receive: Option<Amount>,
    pub slippage: Bps,
    /// Nobody chose the slippage, so it is only the most: a swap that strangers can see coming gets less.
    #[serde(default)]
    may_tighten: bool,
    min_receive: Amount,
    /// Set if the native coin is paid in its wrapped form: how much of that the wallet had. The rest is wrapped first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    wrapped: Option<Amount>,
}

/// How a trade pays the native coin in its wrapped form.
struct Wrapping {
    wrapped_coin: Token,
    /// What has yet to be wrapped.
    missing: Amount,
}

impl<'a> Size<'a> {
    pub fn either(
        amount: Option<&'a AskedAmount>,
        receive_amount: Option<&'a Number>,
    ) -> Result<Self, Refusal> {
        match (amount, receive_amount) {
            (Some(amount), None) => Ok(Self::Pay(amount)),
            (None, Some(number)) => Ok(Self::Receive(number)),
            _ => Err(ErrorCode::InvalidInput
                .because("Give either amount (what to spend) or receive_amount (what to get).")),
        }
    }
}

impl<'a> Asked<'a> {
    /// A side that is not named is the native coin, or the stablecoin if the other is that. Refuses what no balance or price could make right.
    pub async fn new(
        call: &Call<'_>,
        pay: Option<&TokenName>,
        receive: Option<&TokenName>,
        size: Size<'a>,
        limits: Limits<'a>,
    ) -> Result<Self, Refusal> {
        let market = call.market();
        let mut asked = Self {
            receive: market.resolve_or_native(call.chain, receive).await?,
            pay: market.resolve_or_native(call.chain, pay).await?,
            size,
            limits,
        };
        if (asked.pay.asset, asked.receive.asset) == (Asset::Native, Asset::Native)
            && pay.is_some() != receive.is_some()
        {
            let unnamed = if pay.is_none() { &mut asked.pay } else { &mut asked.receive };
            *unnamed = market.resolve(call.chain, &TokenName::Address(call.chain.info.stablecoin)).await?;
        }
        swaps::check_pair(call.chain, &asked.pay, &asked.receive)?;
        let min_receive = asked.min_receive()?;
        match asked.size {
            Size::Pay(amount) => amounts::check(amount, &asked.pay)?,
            Size::Receive(number) if asked.receive.amount(number)? < min_receive => {
                return Err(
                    ErrorCode::InvalidInput.because("min_receive is more than receive_amount. Leave it out.")
                );
            }
            Size::Receive(_) => {}
        }
        Ok(asked)
    }

    /// What is paid and what is received, in words, with the amount on the exact side.
    pub fn sides(&self) -> (String, String) {
        match self.size {
            Size::Pay(amount) => (self.pay.describe_asked(amount), self.receive.label()),
            Size::Receive(number) => (self.pay.label(), self.receive.describe_units(number)),
        }
    }

    /// The words that end its title.
    pub fn terms(&self) -> String {
        let slippage = self.limits.slippage_bps.map(|bps| format!(", with at most {} slippage", Bps(bps)));
        let promised = self
            .limits
            .min_receive
            .map(|least| format!(", for at least {}", self.receive.describe_units(least)));
        slippage.into_iter().chain(promised).collect()
    }

    pub async fn resolve(self, call: &Call<'_>) -> Result<Trade, Refusal> {
        let (market, chain, wallet) = (call.market(), call.chain, call.wallet.address);
        let mut trade = self.spending(Amount::ZERO)?;
        let slippage = trade.slippage;
        match self.size {
            Size::Pay(asked) => {
                // What cannot be read early is read again when it is needed.
                let preparing = Box::pin(market.prepare_route(trade.ask(chain, wallet, None), asked)).map(Ok);
                let (spend, _) =
                    futures::try_join!(market.exact_amount(chain, wallet, &trade.pay, asked), preparing)?;
                trade.spend = spend;
            }
            Size::Receive(number) => {
                trade.exact_receive = Some(trade.receive.amount(number)?);
                let route = market.route(trade.ask(chain, wallet, None)).await?;
                trade.spend =
                    if route.only_wraps() { route.amount_in } else { route.amount_in.plus(slippage) };
            }
        }
        Ok(trade)
    }

    /// For that much of `pay`, whatever size was asked for.
    pub fn spending(&self, spend: Amount) -> Result<Trade, Refusal> {
        let slippage = self.limits.slippage_bps.map_or(DEFAULT_SLIPPAGE, Bps);
        let trade = Trade::of(self.pay.clone(), self.receive.clone(), spend, slippage, self.min_receive()?);
        Ok(trade.tightened(self.limits.slippage_bps.is_none()))
    }

    pub fn paying(self, pay: Token) -> Self {
        Self { pay, ..self }
    }

    fn min_receive(&self) -> Result<Amount, Refusal> {
        self.limits.min_receive.map_or(Ok(Amount::ZERO), |least| self.receive.amount(least))
    }
}

impl Trade {
    /// For an exact amount of `pay`.
    pub fn of(pay: Token, receive: Token, spend: Amount, slippage: Bps, min_receive: Amount) -> Self {
        Self {
            pay,
            receive,
            spend,
            exact_receive: None,
            slippage,
            may_tighten: false,
            min_receive,
            wrapped: None,
        }
    }

    pub fn tightened(self, may_tighten: bool) -> Self {
        Self { may_tighten, ..self }
    }

    pub fn slippage_along(&self, route: &Route, is_exposed: bool) -> Bps {
        if self.may_tighten && is_exposed {
            self.slippage.min(route.tightest_slippage())
        } else {
            self.slippage
        }
    }

    /// For an exact output it is a ceiling, which leaves room for the slippage.
    pub fn most_in(&self, route: &Route, slippage: Bps) -> Amount {
        let is_tightened = self.exact_receive.is_some() && slippage < self.slippage;
        if is_tightened { self.spend.min(route.amount_in.plus(slippage)) } else { self.spend }
    }

    pub fn paid_wrapped(self, wrapped: Option<Amount>) -> Self {
        Self { wrapped, ..self }
    }

    pub fn ask<'a>(&'a self, chain: &'a Chain, wallet: Address, spender: Option<Address>) -> Ask<'a> {
        let (exact, amount) =
            self.exact_receive.map_or((Exact::Input, self.spend), |wanted| (Exact::Output, wanted));
        Ask { chain, wallet, pay: &self.pay, receive: &self.receive, exact, amount, spender }
    }

    /// Fails if the route cannot give that much, or `promised`.
    pub fn least_out(&self, route: &Route, slippage: Bps, promised: Amount) -> Result<Amount, Refusal> {
        let slipped = if route.only_wraps() { route.amount_out } else { route.amount_out.less(slippage) };
        let least_out = self.exact_receive.unwrap_or(slipped.max(self.min_receive).max(promised));
        if route.amount_out < least_out || route.amount_in > self.spend {
            return Err(ErrorCode::PriceMoved.because(format!(
                "The price is past this trade's limit: {} gets {}. Wait, or ask again with another limit.",
                self.pay.describe(route.amount_in),
                self.receive.describe(route.amount_out),
            )));
        }
        Ok(least_out)
    }

    pub async fn plan(&self, planning: &Planning<'_>) -> Result<Plan, Refusal> {
        let Planning { market, chain, wallet, done, approved, is_exposed, .. } = *planning;
        let mut approvals = done
            .iter()
            .flat_map(|step| &step.approvals)
            .chain(approved.into_iter().flat_map(|bounds| &bounds.approvals));
        let ask =
            self.ask(chain, wallet, approvals.next().map(|approval| approval.spender).or(planning.router));
        let wrapping = self.wrapping(planning).await?;
        let (wrapping, needed) = (wrapping.as_ref(), wrapping.as_ref().map_or(self.spend, |it| it.missing));
        // A route is tried out with what the wallet has now.
        let ask = wrapping
            .filter(|it| it.missing < self.spend)
            .map_or(ask, |it| Ask { pay: &it.wrapped_coin, ..ask });
        // A lack of funds is told before a lack of pools.
        let ((), ranked) = futures::try_join!(
            amounts::require_balance(chain, wallet, &self.pay, needed),
            market.rank_routes(ask).map(Ok)
        )?;
        let ranked = ranked?;
        let hoped_for = ranked.best.clone();
        let drafting = self.plan_along(planning, ask, &hoped_for, wrapping).inspect_ok(planning.foresee);
        let (route, draft) = futures::join!(Box::pin(market.choose_route(ask, ranked)), Box::pin(drafting));
        let route = route?;
        let plan = if route.trades_as(&hoped_for) {
            draft?
        } else {
            self.plan_along(planning, ask, &route, wrapping).await?
        };

        Ok(Plan {
            trade: self.terms(chain, &route, self.slippage_along(&route, is_exposed)),
            warnings: self.warnings(market, chain, &route).await?,
            ..plan
        })
    }

    async fn plan_along(
        &self,
        planning: &Planning<'_>,
        ask: Ask<'_>,
        route: &Route,
        wrapping: Option<&Wrapping>,
    ) -> Result<Plan, Refusal> {
        let Planning { wallet, approved, patience, is_exposed, .. } = *planning;
        let ask = wrapping.map_or(ask, |it| Ask { pay: &it.wrapped_coin, ..ask });
        let promised =
            approved.map_or(Amount::ZERO, |bounds| bounds.least_received(wallet, self.receive.asset));
        let slippage = self.slippage_along(route, is_exposed);
        let most_in = settled_ceilings(planning, ask.pay.asset)
            .filter(|ceiling| self.exact_receive.is_some() && *ceiling >= route.amount_in)
            .fold(self.most_in(route, slippage), Amount::min);
        let mut plan = route.plan(ask, most_in, self.least_out(route, slippage, promised)?, patience).await?;
        if let Some(Wrapping { wrapped_coin, missing }) = wrapping.filter(|it| !it.missing.is_zero()) {
            plan.steps
                .insert(0, swaps::wrapping_step(ask.chain, ask.wallet, &self.pay, wrapped_coin, *missing));
        }
        Ok(plan)
    }

    async fn wrapping(&self, planning: &Planning<'_>) -> Result<Option<Wrapping>, Refusal> {
        let Planning { market, chain, wallet, done_bounds, .. } = *planning;
        let asset = Asset::Erc20 { contract: chain.info.wrapped_native };
        let Some(wrapped) = self.wrapped.filter(|_| self.receive.asset != asset) else { return Ok(None) };
        let mut at_hand = wrapped.saturating_add(done_bounds.least_received(wallet, asset));
        if !at_hand.is_zero() {
            at_hand = at_hand.min(chain.probe(Probe::Balance { holder: wallet, asset }).await?);
        }
        let wrapped_coin = market.token_or_unknown(chain, asset).await?;
        Ok(Some(Wrapping { wrapped_coin, missing: self.spend.saturating_sub(at_hand) }))
    }

    /// `None` for wrapping and unwrapping.
    pub fn terms(&self, chain: &Chain, route: &Route, slippage: Bps) -> Option<TradeTerms> {
        (!route.only_wraps()).then(|| TradeTerms {
            slippage,
            price_impact: route.price_impact,
            pool_fee: route.pool_fee(),
            token_fee: route.token_fee,
            // Judged by what arrives and not by the tool's name: a sale for some other token is a buy of that one.
            is_exit: swaps::is_money(chain, &self.receive) && !swaps::is_money(chain, &self.pay),
        })
    }

    pub async fn warnings(
        &self,
        market: &Market,
        chain: &Chain,
        route: &Route,
    ) -> Result<Vec<Warning>, Refusal> {
        let mut warnings = identity_warnings(market, chain, &self.receive).await?;
        if route.token_fee > Bps(0) {
            let message = format!(
                "A token keeps {} of this trade as its own fee. The amounts shown are what arrives.",
                route.token_fee
            );
            warnings.push(Warning::new("token_fee", message));
        }
        if let Some(hook) = route.hook() {
            warnings.push(Warning::new("pool_hook", format!("The pool runs the contract {hook} in every swap, which can change its fees or stop sales.")));
        }
        for stock in [&self.pay, &self.receive].into_iter().filter(|token| token.multiplier.is_some()) {
            if market
                .price(chain, stock)
                .await?
                .is_some_and(|priced| priced.source == PriceSource::PausedFeed)
            {
                let message = format!(
                    "The price feed of {} is paused, as it is outside market hours. Its pool may be far from the stock's next price.",
                    stock.label()
                );
                warnings.push(Warning::new("feed_paused", message));
            }
        }
        Ok(warnings)
    }
}

/// What the owner has been shown, or an earlier step has approved. A ceiling that follows the price must stay under those
/// that still cover the swap.
fn settled_ceilings(planning: &Planning<'_>, pay: Asset) -> impl Iterator<Item = Amount> {
    let approvals = planning
        .done
        .iter()
        .flat_map(|step| &step.approvals)
        .filter(move |approval| Some(approval.contract) == pay.contract());
    let allowed = approvals.filter_map(|approval| match approval.extent {
        Extent::Allowance(amount) | Extent::Permit2(amount) => Some(amount),
        _ => None,
    });
    allowed.chain(planning.approved.map(|bounds| bounds.most_spent(pay)))
}
