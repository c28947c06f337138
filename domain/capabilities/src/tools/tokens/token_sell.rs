use countersign_rules::{
    amount::AskedAmount, asset::TokenName, number::Number, plan::Plan, refusal::Refusal, scope::Scope,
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

pub struct TokenSell;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// Symbol or address of what to sell.
    token: TokenName,
    /// To sell, in shares for a stock: "1500", "$25", "25%" or "all".
    amount: AskedAmount,
    /// Default: the native coin.
    receive_token: Option<TokenName>,
    /// Default 100 (1%); over 1000 is rejected.
    #[schemars(range(max = 10_000))]
    slippage_bps: Option<u32>,
    /// The least to accept, in the token received.
    min_receive: Option<Number>,
}

impl Tool for TokenSell {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "token_sell",
        title: "Sell a token",
        description: "Sells a token. On \"awaiting_wallet\", give the person signing_url.",
        group: Group::Tokens,
        scope: Scope::Trade,
        risk: Risk::MovesFunds,
        requirements: &[Requirement::SwapVenue, Requirement::Signature],
        takes_chain: true,
        forms: Some(Forms {
            verbs: &["sell", "dump", "liquidate", "unload"],
            patterns: &[
                concat!(
                    "(sell [off]|dump|unload|liquidate|market sell) ",
                    holding!("token"),
                    " ~ [[back] (for|into|to|in exchange for) {receive_token:token}]"
                ),
                "(close [out]|exit|liquidate) {amount=all} my ({token:token} position|position in {token:token}) ~ [(for|into|to) {receive_token:token}]",
            ],
            clauses: trade_clauses!("receive_token"),
            examples: &["sell half my MEME", "sell 1,500 MEME for USDG"],
        }),
    };
}

impl Transaction for TokenSell {
    type Intent = Trade;

    async fn understand(call: &Call<'_>, input: &Input) -> Result<String, Refusal> {
        let asked = asked(call, input).await?;
        let (paid, received) = asked.sides();
        Ok(format!("Sell {paid} for {received}{}", asked.terms()))
    }

    async fn resolve(call: &Call<'_>, input: &Input) -> Result<Trade, Refusal> {
        asked(call, input).await?.resolve(call).await
    }

    async fn plan(planning: &Planning<'_>, trade: &Trade) -> Result<Plan, Refusal> {
        trade.plan(planning).await
    }
}

async fn asked<'a>(call: &Call<'_>, input: &'a Input) -> Result<Asked<'a>, Refusal> {
    let limits = Limits { slippage_bps: input.slippage_bps, min_receive: input.min_receive.as_ref() };
    Asked::new(call, Some(&input.token), input.receive_token.as_ref(), Size::Pay(&input.amount), limits).await
}
