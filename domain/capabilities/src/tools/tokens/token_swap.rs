use countersign_market::swaps::pooled;
use countersign_rules::{
    amount::AskedAmount,
    asset::{Asset, TokenName},
    number::Number,
    plan::Plan,
    refusal::Refusal,
    scope::Scope,
    sentence::Forms,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    phrases::{holding, trade_clauses},
    trade::{Asked, Limits, Size, Trade},
};
use crate::{
    Call,
    tool::{Group, Planning, Requirement, Risk, Spec, Tool, Transaction},
};

pub struct TokenSwap;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// Symbol or address; default: the native coin.
    from_token: Option<TokenName>,
    /// Likewise.
    to_token: Option<TokenName>,
    /// Of from_token: "0.5", "$25", "25%" or "all".
    amount: Option<AskedAmount>,
    /// In place of amount: exactly how much of to_token to get.
    receive_amount: Option<Number>,
    /// Default 100 (1%); over 1000 is rejected.
    #[schemars(range(max = 10_000))]
    slippage_bps: Option<u32>,
    /// The least to accept, in the token received.
    min_receive: Option<Number>,
}

impl Tool for TokenSwap {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "token_swap",
        title: "Swap tokens",
        description: "Swaps one token for another, or wraps or unwraps the native coin. On \"awaiting_wallet\", give the person signing_url.",
        group: Group::Tokens,
        scope: Scope::Trade,
        risk: Risk::MovesFunds,
        requirements: &[Requirement::SwapVenue, Requirement::Signature],
        takes_chain: true,
        forms: Some(Forms {
            verbs: &["swap", "convert", "exchange", "wrap", "unwrap"],
            patterns: &[
                concat!(
                    "(swap|convert|exchange|trade|change|turn) [from] ",
                    holding!("from_token"),
                    " ~ ([back] (for|to|into) [some|the] {to_token:token} [token|tokens|shares|stock]|for at least {min_receive:number} {to_token:token})"
                ),
                "(swap|convert|exchange|trade) [from] [some|enough] [of] [my] {from_token:token} (for|to|into) [exactly] ({receive_amount:number}|{receive_amount:shares} [of]) {to_token:token}",
                concat!(
                    "(swap|convert|exchange|trade) (to|into|for) {to_token:token} (with|using|from) ",
                    holding!("from_token")
                ),
                "wrap ({amount:amount} [of]|{amount:dollars} worth [of]) [my] {chain:coin} {from_token=@coin} {to_token=@wrapper} [(to|into) {chain:wrapper}]",
                "unwrap ({amount:amount} [of]|{amount:dollars} worth [of]) [my] ({chain:wrapper}|{chain:coin}) {from_token=@wrapper} {to_token=@coin} [[back] (to|into) {chain:coin}]",
                "(swap|convert|exchange|trade) {amount:dollars} from {from_token:token} (to|into) {to_token:token}",
            ],
            clauses: trade_clauses!("to_token"),
            examples: &["swap 20 USDG to ETH", "wrap 0.5 ETH"],
        }),
    };
}

impl Input {
    pub(super) async fn asked(&self, call: &Call<'_>) -> Result<Asked<'_>, Refusal> {
        let size = Size::either(self.amount.as_ref(), self.receive_amount.as_ref())?;
        let limits = Limits { slippage_bps: self.slippage_bps, min_receive: self.min_receive.as_ref() };
        Asked::new(call, self.from_token.as_ref(), self.to_token.as_ref(), size, limits).await
    }
}

impl Transaction for TokenSwap {
    type Intent = Trade;

    async fn understand(call: &Call<'_>, input: &Input) -> Result<String, Refusal> {
        let asked = input.asked(call).await?;
        let (paid, received) = asked.sides();
        let is_one_coin = pooled(call.chain, &asked.pay) == pooled(call.chain, &asked.receive);
        let (verb, into) = match asked.pay.asset {
            _ if !is_one_coin => ("Swap", "for"),
            Asset::Native => ("Wrap", "into"),
            _ => ("Unwrap", "into"),
        };
        Ok(format!("{verb} {paid} {into} {received}{}", asked.terms()))
    }

    async fn resolve(call: &Call<'_>, input: &Input) -> Result<Trade, Refusal> {
        input.asked(call).await?.resolve(call).await
    }

    async fn plan(planning: &Planning<'_>, trade: &Trade) -> Result<Plan, Refusal> {
        trade.plan(planning).await
    }
}
