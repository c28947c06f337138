use countersign_market::swaps;
use countersign_rules::{
    amount::{AskedAmount, Percent},
    asset::TokenName,
    ids::OrderId,
    mandate::{Interval, Kind, Order, Size, Start, TradeSide},
    number::Dollars,
    policy::DEFAULT_SLIPPAGE,
    refusal::{ErrorCode, Refusal},
    scope::Scope,
};
use countersign_store::Tx;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Call,
    mandates::{
        Amendment, draft_order,
        managing::{self, Change, Family, Operation, Output, Prepared, Selector},
    },
    tool::{Group, Requirement, Risk, Spec, Task, Tool},
};

pub struct OrderManage;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum OrderKind {
    Limit,
    StopLoss,
    TrailingStop,
    Bracket,
    Recurring,
}

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    operation: Operation,
    /// Which to change. token and kind can pick it too.
    order_id: Option<OrderId>,
    /// A bracket has a stop and a take-profit, and the first to fill ends the other.
    kind: Option<OrderKind>,
    /// A stop always sells.
    side: Option<TradeSide>,
    token: Option<TokenName>,
    /// What each firing spends: "50", "$25", "25%" or "all".
    amount: Option<AskedAmount>,
    /// Paid by a buy, received by a sale; default: the native coin.
    against: Option<TokenName>,
    /// The worst price to take. A limit order needs it.
    limit_price_usd: Option<Dollars>,
    /// Refuse a limit that the price meets already.
    must_wait: Option<bool>,
    stop_price_usd: Option<Dollars>,
    /// Under the price now.
    stop_percent: Option<Percent>,
    /// Under the highest price from now on.
    trail_percent: Option<Percent>,
    take_profit_price_usd: Option<Dollars>,
    /// Over the price now.
    take_profit_percent: Option<Percent>,
    /// For a recurring order: "6h", "day", "2 weeks", "month".
    every: Option<Interval>,
    /// For a recurring order: the most in all, like amount.
    budget: Option<AskedAmount>,
    /// With budget, or in its place.
    #[schemars(range(min = 1))]
    times: Option<u32>,
    /// A date or a time; default: now.
    starts_at: Option<Start>,
    #[schemars(range(max = 1_000))]
    slippage_bps: Option<u32>,
    /// Default 720, or as long as the budget needs.
    #[schemars(range(min = 1, max = 8_760))]
    expires_in_hours: Option<u16>,
}

impl Tool for OrderManage {
    type Input = Input;
    const TAKES_PREVIEW: bool = true;
    const SPEC: Spec = Spec {
        id: "order_manage",
        title: "Create or change an order",
        description: "Limit, stop-loss, trailing, bracket and recurring orders trade later, from the embedded wallet. If fires_unattended is false, give the person countersign_url: one over the limits waits until they sign.",
        group: Group::Tokens,
        scope: Scope::Trade,
        risk: Risk::MovesFunds,
        requirements: &[Requirement::SwapVenue],
        takes_chain: true,
        forms: Some(super::sentences::ORDERS),
    };
}

impl Task for OrderManage {
    type Prepared = Prepared;
    type Output = Output;

    async fn check(call: &Call<'_>, input: &Input) -> Result<(), Refusal> {
        input.change(call).await.map(drop)
    }

    async fn prepare(call: &Call<'_>, input: Input) -> Result<Prepared, Refusal> {
        managing::prepare(call, input.change(call).await?).await
    }

    async fn commit(call: &Call<'_>, tx: &mut Tx, prepared: Prepared) -> Result<Output, Refusal> {
        managing::commit(call, tx, prepared).await
    }
}

impl From<OrderKind> for Kind {
    fn from(kind: OrderKind) -> Self {
        match kind {
            OrderKind::Limit => Self::Limit,
            OrderKind::StopLoss => Self::StopLoss,
            OrderKind::TrailingStop => Self::TrailingStop,
            OrderKind::Bracket => Self::Bracket,
            OrderKind::Recurring => Self::Recurring,
        }
    }
}

impl Input {
    async fn change(&self, call: &Call<'_>) -> Result<Change, Refusal> {
        let amendment = Amendment::of(self)?;
        if self.operation == Operation::Create {
            let blank = self.blank(call).await?;
            return Ok(Change::Create(Box::pin(draft_order(call, &blank, None, &amendment)).await?.into()));
        }
        if self.against.is_some() {
            return Err(ErrorCode::InvalidInput
                .because("against: An order's tokens cannot be changed. Cancel it, and make a new one."));
        }
        let selector = Selector {
            family: Family::Orders,
            id: self.order_id,
            token: self.token.as_ref(),
            kind: self.kind.map(Into::into),
            side: self.side,
            recipient: None,
        };
        selector.change(call, self.operation, &amendment).await
    }

    /// Its tokens and its side, if the fields are those of its kind.
    async fn blank(&self, call: &Call<'_>) -> Result<Order, Refusal> {
        use OrderKind::*;
        let is = |kinds: &[OrderKind]| self.kind.is_some_and(|kind| kinds.contains(&kind));
        let has_target = self.take_profit_price_usd.is_some() || self.take_profit_percent.is_some();
        let has_stop = self.stop_price_usd.is_some() || self.stop_percent.is_some();
        let (is_trailing, is_stop) = (self.trail_percent.is_some(), is(&[StopLoss, TrailingStop, Bracket]));
        let side = self.side.or((is_stop || has_target).then_some(TradeSide::Sell));
        let missing = [
            (self.kind.is_none(), "kind"),
            (side.is_none(), "side"),
            (self.token.is_none(), "token"),
            (self.amount.is_none(), "amount"),
            (self.order_id.is_some(), "no order_id, unless the operation is edit"),
            (is(&[Limit]) && self.limit_price_usd.is_none() && !has_target, "limit_price_usd"),
            (
                !is(&[Bracket]) && is(&[StopLoss]) != has_stop,
                "stop_price_usd or stop_percent if it is a stop_loss, and only then",
            ),
            (
                !is(&[Bracket]) && is(&[TrailingStop]) != is_trailing,
                "trail_percent if it is a trailing_stop, and only then",
            ),
            (is(&[Bracket]) && !(has_stop || is_trailing), "stop_price_usd, stop_percent or trail_percent"),
            (is(&[Bracket]) && !has_target, "take_profit_price_usd or take_profit_percent"),
            (is(&[StopLoss, TrailingStop]) && has_target, "the kind bracket, to have a take-profit too"),
            (is_stop && side != Some(TradeSide::Sell), "the side sell"),
            (
                is(&[Recurring]) != self.every.is_some(),
                "every and budget, or times, if it is recurring, and only then",
            ),
        ];
        managing::require_unattended(call, "An order", &missing)?;
        let (side, token) = side
            .zip(self.token.as_ref())
            .ok_or_else(|| Refusal::internal("an order lacks what was required"))?;
        let (market, chain) = (call.market(), call.chain);
        let token = market.resolve(chain, token).await?;
        // The coin itself is traded against dollars.
        let is_coin = swaps::pooled(chain, &token) == chain.info.wrapped_native;
        let against = self.against.clone().or(is_coin.then_some(TokenName::Address(chain.info.stablecoin)));
        let other = market.resolve_or_native(chain, against.as_ref()).await?;
        swaps::check_pair(chain, &token, &other)?;
        let (pay, receive) = if side == TradeSide::Buy { (other, token) } else { (token, other) };
        Ok(Order {
            side,
            pay,
            receive,
            size: Size::default(),
            is_whole_position: false,
            stop: None,
            target: None,
            limit: None,
            schedule: None,
            slippage: DEFAULT_SLIPPAGE,
            may_tighten: true,
        })
    }
}
