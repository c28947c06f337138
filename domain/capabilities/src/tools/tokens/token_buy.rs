use countersign_rules::{
    amount::{Amount, AskedAmount},
    asset::{Asset, ChainKey, TokenName},
    number::Number,
    plan::Plan,
    refusal::Refusal,
    scope::Scope,
    sentence::Forms,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    buying_across, crossing,
    phrases::{holding, trade_clauses},
    token_bridge::{ChainName, Deposit},
    trade::{Asked, Limits, Size, Trade},
};
use crate::{
    Call,
    tool::{Group, Planning, Requirement, Risk, Spec, Tool, Transaction},
};

pub struct TokenBuy;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// Symbol or address of what to buy.
    token: TokenName,
    /// To spend, of pay_with: "0.5", "$25", "25%" or "all".
    amount: Option<AskedAmount>,
    /// In place of amount: exactly how many tokens, or shares of a stock, to get.
    receive_amount: Option<Number>,
    /// Default: the native coin.
    pay_with: Option<TokenName>,
    /// Default 100 (1%); over 1000 is rejected.
    #[schemars(range(max = 10_000))]
    slippage_bps: Option<u32>,
    /// The least to accept, in the token received.
    min_receive: Option<Number>,
    /// Another chain to bridge pay_with from first, in the same action.
    source_chain: Option<ChainName>,
}

#[derive(Deserialize, Serialize)]
pub struct Purchase {
    #[serde(flatten)]
    trade: Trade,
    /// With the least that must arrive.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    bridge: Option<(Deposit, Amount)>,
}

macro_rules! buy {
    ($($rest:expr),+) => { concat!("(buy|purchase|get|grab|pick up|acquire|market buy|i want|buy back|place a market order to buy) [me] ", $($rest),+) };
}

impl Tool for TokenBuy {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "token_buy",
        title: "Buy a token",
        description: "Buys a token. On \"awaiting_wallet\", give the person signing_url.",
        group: Group::Tokens,
        scope: Scope::Trade,
        risk: Risk::MovesFunds,
        requirements: &[Requirement::SwapVenue, Requirement::Signature],
        takes_chain: true,
        forms: Some(Forms {
            verbs: &["buy", "purchase", "spend", "invest"],
            patterns: &[
                buy!(
                    "[another|exactly|about|around] {amount:dollars} [more] [worth] [of|in] [shares of] <token> [tokens|shares] ~ [(with|using|in|from|paying [with|in]|pay with|paid (with|in)) [my] {pay_with:token} [balance]]"
                ),
                buy!("[another] {amount:number} {pay_with:token} (worth [of]|of) <token> [tokens|shares]"),
                buy!(
                    "[some|more] <token> [tokens|shares] ~ (with|for|using|spending|paying) ",
                    holding!("pay_with")
                ),
                buy!(
                    "[some|more] <token> ([tokens|shares] ~ (with|using|worth|spending)|~ for) {amount:dollars} [worth]"
                ),
                buy!(
                    "[another|exactly] ({receive_amount:number} [more|(tokens|units) of]|{receive_amount:shares} [of]) {token:token} [token|tokens|coin|coins|share|shares|stock] ~ [(with|for|using|paying [with|in]|pay with|paid (with|in)) [my] {pay_with:token}]"
                ),
                concat!(
                    "(spend|use|put|invest) ",
                    holding!("pay_with"),
                    " ~ (on|in|into|to (buy|get|purchase)|buying) [some|more] <token>"
                ),
                "(spend|use|put|invest) {amount:dollars} ~ (on|in|into|to (buy|get|purchase)|buying) [some|more] <token> ~ [(with|using|paying [with|in]) [my] {pay_with:token}]",
            ],
            clauses: trade_clauses!("token"),
            examples: &["buy $25 of MEME", "buy MEME with 50 USDG"],
        }),
    };
}

impl Transaction for TokenBuy {
    type Intent = Purchase;

    fn first_chain(call: &Call<'_>, input: &Input) -> Result<Option<ChainKey>, Refusal> {
        crossing::first_chain(call, input.source_chain.as_ref())
    }

    async fn understand(call: &Call<'_>, input: &Input) -> Result<String, Refusal> {
        let Some(source) = crossing::source(call, input.source_chain.as_ref())? else {
            let asked = input.asked(call, input.pay_with.as_ref(), input.size()?).await?;
            let (paid, received) = asked.sides();
            return Ok(format!("Buy {received} with {paid}{}", asked.terms()));
        };
        let route = crossing::route(call, source, input.pay_with.as_ref(), Asset::Native).await?;
        let asked = input.asked(call, Some(&route.arrives.name_for_tools().parse()?), input.size()?).await?;
        let terms = asked.terms();
        let (paid, received) = asked.paying(route.leaves).sides();
        Ok(format!("Buy {received} with {paid} from {}{terms}", source.info.name))
    }

    async fn resolve(call: &Call<'_>, input: &Input) -> Result<Purchase, Refusal> {
        let Some(source) = crossing::source(call, input.source_chain.as_ref())? else {
            let trade =
                input.asked(call, input.pay_with.as_ref(), input.size()?).await?.resolve(call).await?;
            return Ok(Purchase { trade, bridge: None });
        };
        let route = crossing::route(call, source, input.pay_with.as_ref(), Asset::Native).await?;
        let asked = input.asked(call, Some(&route.arrives.name_for_tools().parse()?), input.size()?).await?;
        let (trade, bridge) = Box::pin(buying_across::resolve(call, source, route, asked)).await?;
        Ok(Purchase { trade, bridge: Some(bridge) })
    }

    async fn plan(planning: &Planning<'_>, Purchase { trade, bridge }: &Purchase) -> Result<Plan, Refusal> {
        match bridge.as_ref().filter(|_| trade.pay.chain != *planning.chain.key()) {
            Some((deposit, needed)) => Box::pin(buying_across::plan(planning, deposit, *needed, trade)).await,
            None => trade.plan(planning).await,
        }
    }
}

impl Input {
    fn size(&self) -> Result<Size<'_>, Refusal> {
        Size::either(self.amount.as_ref(), self.receive_amount.as_ref())
    }

    async fn asked<'a>(
        &'a self,
        call: &Call<'_>,
        pay: Option<&TokenName>,
        size: Size<'a>,
    ) -> Result<Asked<'a>, Refusal> {
        let limits = Limits { slippage_bps: self.slippage_bps, min_receive: self.min_receive.as_ref() };
        Asked::new(call, pay, Some(&self.token), size, limits).await
    }
}
