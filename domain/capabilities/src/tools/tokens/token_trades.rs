use chrono::{DateTime, Utc};
use countersign_market::swaps::pooled;
use countersign_rules::{
    address::{Address, Hash},
    asset::TokenName,
    mandate::TradeSide,
    refusal::{Candidate, Refusal},
    scope::Scope,
    sentence::Forms,
    usd::{Price, Usd},
};
use countersign_store::index::swaps::{self, Swap};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::subject;
use crate::{
    Call,
    paging::{Paging, bad_cursor},
    tool::{Group, Mode, Read, Requirement, Risk, Spec, Tool},
    views::Freshness,
};

pub struct TokenTrades;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    token: TokenName,
    side: Option<TradeSide>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    token: Candidate,
    /// The newest first. A trade that was split between pools has one for each.
    trades: Vec<TradeView>,
    freshness: Freshness,
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct TradeView {
    time: DateTime<Utc>,
    side: TradeSide,
    /// The buyer or the seller. Null if the node did not answer.
    trader: Option<Address>,
    amount: String,
    usd_value: Usd,
    /// What was paid or got for one, the pool's fee included.
    price_usd: Option<Price>,
    pool: String,
    hash: Hash,
}

impl Tool for TokenTrades {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "token_trades",
        title: "Recent trades",
        description: "Anybody's recent swaps of a token, each with its buyer or seller.",
        group: Group::Tokens,
        scope: Scope::Read,
        risk: Risk::ReadOnly,
        requirements: &[Requirement::SwapVenue],
        takes_chain: true,
        forms: Some(Forms::of_phrasebook(&["who is buying MEME"])),
    };
}

impl Read for TokenTrades {
    type Output = Output;
    const MODE: Mode = Mode::Direct;

    async fn read(call: &Call<'_>, Input { token, side, paging }: Input) -> Result<Output, Refusal> {
        let (chain, pool, limit) = (call.chain, call.pool(), paging.limit.unwrap_or(20));
        chain.require_configured()?;
        let (freshness, token) =
            futures::try_join!(Freshness::required(pool, chain), subject::resolve(call, &token))?;
        let before =
            paging.cursor.map(|cursor| cursor.trim().parse().map_err(|_| bad_cursor())).transpose()?;
        let (contract, is_buy) = (pooled(chain, &token), side.map(|side| side == TradeSide::Buy));
        let mut found = swaps::latest(pool, chain.key(), contract, is_buy, before, limit + 1).await?;
        let has_more = found.len() > limit.into();
        found.truncate(limit.into());
        call.market().name_traders(chain, contract, &mut found).await?;
        let buys = found.iter().filter(|swap| swap.is_buy).count();
        let view = |swap: Swap| {
            let usd_value = Usd(swap.micros.unsigned_abs().into());
            let price = Price::one_dollar().implied(usd_value.0.into(), 6, swap.amount, token.decimals);
            TradeView {
                time: swap.time,
                side: if swap.is_buy { TradeSide::Buy } else { TradeSide::Sell },
                trader: swap.trader,
                amount: token.display(swap.amount),
                usd_value,
                price_usd: price.map(|price| token.unit_price(&price)),
                pool: swap.pool,
                hash: swap.tx_hash,
            }
        };
        Ok(Output {
            summary: format!(
                "The latest swaps of {} on {}. On this page: buys {buys}, sales {}.",
                token.label(),
                chain.info.name,
                found.len() - buys
            ),
            token: token.candidate(),
            next_cursor: found.last().filter(|_| has_more).map(|oldest| oldest.place.to_string()),
            trades: found.into_iter().map(view).collect(),
            freshness,
        })
    }
}
