use chrono::{DateTime, Utc};
use countersign_market::tokens::native;
use countersign_rules::{
    address::Address,
    amount::{Amount, Bps},
    asset::Token,
    policy,
    refusal::{Candidate, Refusal},
    report::{Basis, NetworkFee, Warning},
    scope::Scope,
    sentence::Forms,
    usd::Usd,
};
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    phrases::{holding, trade_clauses},
    token_swap::Input,
};
use crate::{
    Call,
    tool::{Group, Mode, Read, Requirement, Risk, Spec, Tool},
};

pub struct SwapQuote;

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    pay: Side,
    receive: Side,
    /// Empty for wrapping and unwrapping.
    route: Vec<Leg>,
    slippage_bps: Bps,
    price_impact_bps: Bps,
    /// What a token keeps for itself. It is already left out of what is received.
    token_fee_bps: Bps,
    /// An estimate, with any approvals.
    network_fee: NetworkFee,
    warnings: Vec<Warning>,
    as_of: DateTime<Utc>,
}

#[derive(Serialize, JsonSchema)]
struct Side {
    #[serde(flatten)]
    token: Candidate,
    amount: String,
    raw_amount: Amount,
    /// The most that would leave, or the least that would arrive.
    limit: String,
    usd_value: Option<Usd>,
}

#[derive(Serialize, JsonSchema)]
struct Leg {
    venue: String,
    pool: String,
    to_token: Address,
    fee_bps: Bps,
    /// Of the whole trade. A split one lists its parts in turn.
    share_bps: Bps,
}

impl Tool for SwapQuote {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "swap_quote",
        title: "Quote a swap",
        description: "What a buy, sale or swap would give now, by which route and at what cost. Trades nothing.",
        group: Group::Tokens,
        scope: Scope::Read,
        risk: Risk::ReadOnly,
        requirements: &[Requirement::SwapVenue],
        takes_chain: true,
        forms: Some(Forms {
            verbs: &[],
            patterns: &[
                concat!(
                    "[preview|simulate] [swap|swapping|convert|converting|exchange|trade|trading|sell|selling|how much is] [of|from] ",
                    holding!("from_token"),
                    " ~ (for|to|into|in) {to_token:token} [tokens|shares]"
                ),
                concat!(
                    "how (much|many) [shares of] {to_token:token} [tokens|shares] [(would|will|do|can|could) i (get|receive|buy)] (for|with|from|is|if i (sell|swap)) ",
                    holding!("from_token")
                ),
                "how (much|many) [shares of] {to_token:token} [tokens|shares] [(would|will|do|can|could) i (get|receive|buy)] (for|with) {amount:dollars}",
                concat!(
                    "(what|how much) (would|will|do) i (get|receive) (for [selling|swapping]|if i (sell|swap|sold)) ",
                    holding!("from_token"),
                    " [(for|to|in) {to_token:token}]"
                ),
                "(buy|buying) {amount:dollars} [worth] [of] {to_token:token} ~ [(with|using) {from_token:token}]",
                concat!("(buy|buying) {to_token:token} (with|for|using) ", holding!("from_token")),
                "[(how much [{from_token:token}]|what) ((would|does|will) it (cost|take)|do i need) to|how much [{from_token:token}] to|cost (to|of)] (buy|buying) ({receive_amount:number}|{receive_amount:shares} [of]) {to_token:token} [tokens|shares] ~ [(with|in|using) {from_token:token}]",
                concat!("(sell|selling) ", holding!("from_token")),
                "(buy|buying) {amount:number} {from_token:token} [worth] of {to_token:token}",
                "how much (would|will|do|does) ({receive_amount:number}|{receive_amount:shares} [of]) {to_token:token} cost [in {from_token:token}]",
                concat!(
                    "how (much|many) {to_token:token} (would|will|does) ",
                    holding!("from_token"),
                    " (buy|get) [me]"
                ),
            ],
            clauses: trade_clauses!(
                "to_token",
                "<show>",
                "[<whats>] [a|an|the] [best|swap] (quote|estimate|route) [me] [for|on|to] [a]"
            ),
            examples: &["quote 100 USDG to MEME"],
        }),
    };
}

impl Read for SwapQuote {
    type Output = Output;
    const MODE: Mode = Mode::ProviderRead;

    async fn read(call: &Call<'_>, input: Input) -> Result<Output, Refusal> {
        let (market, chain, coin, as_of) = (call.market(), call.chain, native(call.chain), Utc::now());
        let trade = input.asked(call).await?.resolve(call).await?;
        let (route, gas_price) =
            futures::try_join!(market.route(trade.ask(chain, call.wallet.address, None)), chain.gas_price())?;
        let side = async |token: &Token, amount, limit| Side {
            token: token.candidate(),
            amount: token.display(amount),
            raw_amount: amount,
            limit: token.display(limit),
            usd_value: market.value(chain, token, amount).await,
        };
        let mut warnings = trade.warnings(market, chain, &route).await?;
        warnings.extend(route.doubt());
        let is_signed_here = call.wallet.custody_of_actions().is_signed_here();
        let is_slow_to_sign = call.wallet.chain.is_some() && !is_signed_here;
        let slippage = trade.slippage_along(&route, !is_slow_to_sign && chain.exposes(is_signed_here));
        warnings.extend(trade.terms(chain, &route, slippage).into_iter().flat_map(policy::preview));
        let (fee, least_out) = (gas_price.times(route.gas), trade.least_out(&route, slippage, Amount::ZERO)?);
        Ok(Output {
            summary: format!(
                "On {}, {} would get {}.",
                chain.info.name,
                trade.pay.describe(route.amount_in),
                trade.receive.describe(route.amount_out)
            ),
            pay: side(&trade.pay, route.amount_in, trade.most_in(&route, slippage)).await,
            receive: side(&trade.receive, route.amount_out, least_out).await,
            route: route
                .parts
                .iter()
                .flat_map(|part| part.path.iter().map(|hop| (part.share, hop)))
                .map(|(share_bps, hop)| Leg {
                    share_bps,
                    venue: hop.venue(&chain.info).to_owned(),
                    pool: hop.pool_name(),
                    to_token: hop.to,
                    fee_bps: hop.fee(),
                })
                .collect(),
            slippage_bps: slippage,
            price_impact_bps: route.price_impact,
            token_fee_bps: route.token_fee,
            network_fee: NetworkFee {
                amount: coin.display(fee),
                usd_value: market.value(chain, &coin, fee).await,
                symbol: coin.symbol,
                basis: Basis::Simulated,
            },
            warnings,
            as_of,
        })
    }
}
