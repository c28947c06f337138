//! Puts dollar values on swaps, at the prices of their own time.

use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, TimeDelta, Utc};
use countersign_market::prices::Anchor;
use countersign_providers::tokens::{
    events::Emitted,
    swaps::{PoolId, Rate, Swapped},
};
use countersign_rules::{
    address::Address,
    amount::Amount,
    budget::Valued,
    refusal::Refusal,
    usd::{Price, Usd},
};
use countersign_store::index::{
    candles::{self, hour_of},
    swaps::{self, SwapRow},
};

use super::{batch::Context, pools::Pair};

/// For this long, today's price stands for the price at the time.
pub const RECENT: TimeDelta = TimeDelta::minutes(10);

/// A swap of a token against an anchor.
pub struct Trade {
    pub row: SwapRow,
    pub usd: Usd,
    /// False if it is old, and nothing says what the coin cost then.
    pub is_valued_at_its_time: bool,
}

struct Quoted<'a> {
    emitted: &'a Emitted,
    swap: &'a Swapped,
    time: DateTime<Utc>,
    token: Address,
    quoted_in: Address,
    anchor: &'a Anchor,
    /// The anchor's place in the pool.
    side: usize,
}

pub async fn value(
    context: &Context<'_>,
    swaps: &[(&Emitted, Swapped)],
    pairs: &HashMap<PoolId, Pair>,
) -> Result<Vec<Trade>, Refusal> {
    let (chain, mut anchors) = (context.chain, Vec::new());
    for contract in Vec::from_iter(chain.info.anchors().filter(|_| !pairs.is_empty())) {
        anchors.push((contract, context.market.anchor(chain, contract).await?));
    }
    // Between two anchors, it is the coin that is traded for dollars, or a lesser stablecoin for the main one.
    anchors.sort_by_key(|(contract, _)| *contract == chain.info.wrapped_native);
    let mut quoted = Vec::new();
    for (emitted, swap) in swaps {
        let Some(&(first, second)) = pairs.get(&swap.pool) else { continue };
        let tokens = [first, second]
            .map(|token| if token == Address::ZERO { chain.info.wrapped_native } else { token });
        let found = anchors.iter().find_map(|(contract, anchor)| {
            Some((anchor, tokens.iter().position(|token| token == contract)?))
        });
        if let Some((Some(anchor), side)) = found {
            let time = context.span.time_of(emitted);
            quoted.push(Quoted {
                emitted,
                swap,
                time,
                token: tokens[1 - side],
                quoted_in: tokens[side],
                anchor,
                side,
            });
        }
    }
    let (coin_prices, mut rates) =
        (past_coin_prices(context, &quoted).await?, last_rates(context, &quoted).await?);
    let trade = |one: Quoted<'_>| {
        let Quoted { emitted, swap, time, token, anchor, side, .. } = one;
        let is_past = one.needs_past_price(context);
        let past = coin_prices.get(&hour_of(time)).filter(|_| is_past);
        let (price, pool) = (past.unwrap_or(&anchor.price), swap.pool.to_string());
        let of_unit = |rate: Option<Rate>| {
            Price::one_dollar()
                .implied(rate?[side], anchor.decimals, rate?[1 - side], 0)
                .filter(Price::is_plausible)
        };
        let rate = of_unit(swap.rate_after);
        let last = match &rate {
            Some(rate) if !swap.is_v2 => rates.insert(pool.clone(), rate.clone()),
            _ => None,
        };
        let [before, after] = [last.or_else(|| of_unit(swap.rate_before)), rate.clone()]
            .map(|rate| Some(rate?.quoted_in(price)));
        let usd = price.value_of(swap.amounts[side], anchor.decimals);
        let row = SwapRow {
            token,
            place: swaps::place(emitted.block_number, emitted.log_index),
            block: emitted.block_number,
            time,
            tx_hash: emitted.transaction_hash,
            pool,
            is_buy: swap.bought_first == (side == 1),
            amount: swap.amounts[1 - side],
            micros: usd.0.try_into().unwrap_or(i64::MAX),
            rate,
            price_before: after.as_ref().and(before).or(after.clone()),
            price_after: after,
        };
        Trade { row, usd, is_valued_at_its_time: !is_past || past.is_some() }
    };
    Ok(quoted.into_iter().map(trade).collect())
}

impl Quoted<'_> {
    fn needs_past_price(&self, context: &Context<'_>) -> bool {
        self.quoted_in == context.chain.info.wrapped_native && Utc::now() - self.time >= RECENT
    }
}

/// By the hour: what the coin was swapped for in these logs, or else in those that are stored. A node need not keep the
/// state from which the feed's old answer could be read.
async fn past_coin_prices(
    context: &Context<'_>,
    quoted: &[Quoted<'_>],
) -> Result<BTreeMap<DateTime<Utc>, Price>, Refusal> {
    let mut hours = Vec::from_iter(
        quoted.iter().filter(|one| one.needs_past_price(context)).map(|one| hour_of(one.time)),
    );
    hours.dedup();
    if hours.is_empty() {
        return Ok(BTreeMap::new());
    }
    let (coin, mut swapped) = (context.chain.info.wrapped_native, BTreeMap::<_, Valued>::new());
    for one in quoted.iter().filter(|one| one.token == coin) {
        let total = swapped.entry(hour_of(one.time)).or_default();
        *total = total.plus(Valued {
            amount: one.swap.amounts[1 - one.side],
            usd: one.anchor.value_of(one.swap.amounts[one.side]),
        });
    }
    let mut prices = candles::coin_prices(context.pool, context.chain.key(), coin, &hours).await?;
    for (hour, Valued { amount, usd }) in
        swapped.into_iter().filter(|(_, total)| total.usd >= candles::LEAST_TELLING_VOLUME)
    {
        prices.extend(
            Price::one_dollar().implied(Amount::from(usd.0), 6, amount, 18).map(|price| (hour, price)),
        );
    }
    Ok(prices)
}

/// Where each pool's last stored swap left it, of those whose own logs do not say where a swap found it.
async fn last_rates(context: &Context<'_>, quoted: &[Quoted<'_>]) -> Result<HashMap<String, Price>, Refusal> {
    let pools = HashMap::<_, _>::from_iter(
        quoted.iter().filter(|one| !one.swap.is_v2).map(|one| (one.swap.pool, one.token)),
    );
    if pools.is_empty() {
        return Ok(HashMap::new());
    }
    let pools = Vec::from_iter(pools.into_iter().map(|(pool, token)| (token, pool.to_string())));
    Ok(swaps::last_rates(context.pool, context.chain.key(), pools, *context.span.blocks.start())
        .await?
        .into_iter()
        .collect())
}
