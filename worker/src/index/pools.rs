//! Decodes pools being opened, and swaps in them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use chrono::{DateTime, DurationRound, TimeDelta, Utc};
use countersign_providers::tokens::events::{Emitted, PoolId, Swapped};
use countersign_rules::{
    address::{Address, Hash},
    amount::Amount,
    asset::{ChainKey, Token},
    refusal::Refusal,
    usd::Usd,
};
use countersign_store::{
    Tx,
    index::{
        pools::{self, PoolRow},
        volume::{self, VolumeRow},
    },
    tokens,
};
use serde_json::json;

use super::batch::Context;

/// How many strangers' contracts one request asks about.
const CONTRACTS_PER_REQUEST: usize = 16;

type Pair = (Address, Address);

#[derive(Default)]
pub struct Rows {
    pools: Vec<PoolRow>,
    tokens: Vec<Token>,
    traded: Vec<String>,
    volume: Vec<VolumeRow>,
}

/// A swap of a token against an anchor, valued at the anchor's price of now.
pub struct Trade {
    pub transaction: Hash,
    pub pool: PoolId,
    pub token: Address,
    pub is_buy: bool,
    pub amount: Amount,
    pub usd: Usd,
}

pub async fn decode(
    context: &Context<'_>,
    logs: &[Emitted],
    count_below: u64,
) -> Result<(Rows, Vec<Trade>), Refusal> {
    let (chain, mut rows) = (context.chain, Rows::default());
    let swaps: Vec<(&Emitted, Swapped)> =
        logs.iter().filter_map(|emitted| Some((emitted, chain.swapped(&emitted.log)?))).collect();
    for (emitted, key) in logs.iter().filter_map(|emitted| Some((emitted, chain.opened_pool(&emitted.log)?)))
    {
        let (token0, token1) = (Some(key.currency0), Some(key.currency1));
        rows.pools.push(PoolRow {
            id: key.id().to_string(),
            token0,
            token1,
            v4_key: Some(json!(key)),
            seen_block: emitted.block_number,
        });
    }
    let pairs = pairs_of(context, &swaps, &mut rows).await?;
    rows.tokens = new_tokens(context, &rows.pools).await?;

    let (anchors, mut prices) = (Vec::from_iter(chain.info.anchors()), Vec::new());
    for &anchor in anchors.iter().filter(|_| !pairs.is_empty()) {
        prices.push(context.market.anchor(chain, anchor).await?);
    }
    let (mut trades, mut minutes) = (Vec::new(), BTreeMap::new());
    for (emitted, swap) in swaps {
        let Some(&(first, second)) = pairs.get(&swap.pool) else { continue };
        let tokens = [first, second]
            .map(|token| if token == Address::ZERO { chain.info.wrapped_native } else { token });
        // Between two anchors, it is the coin that is traded for dollars, or a lesser stablecoin for the main one.
        let quoted_in = (1..anchors.len())
            .chain([0])
            .find_map(|anchor| Some((anchor, tokens.iter().position(|token| *token == anchors[anchor])?)));
        let Some((Some(anchor), side)) = quoted_in.map(|(anchor, side)| (&prices[anchor], side)) else {
            continue;
        };
        let (token, amount, usd) =
            (tokens[1 - side], swap.amounts[1 - side], anchor.value_of(swap.amounts[side]));
        let trade = Trade {
            transaction: emitted.transaction_hash,
            pool: swap.pool,
            token,
            is_buy: swap.bought_first == (side == 1),
            amount,
            usd,
        };
        if emitted.block_number < count_below {
            count(&mut minutes, &trade, emitted.block_number, context.span.time_of(emitted));
        }
        trades.push(trade);
    }
    rows.volume = minutes.into_values().collect();
    Ok((rows, trades))
}

fn count(
    minutes: &mut BTreeMap<(Address, DateTime<Utc>), VolumeRow>,
    trade: &Trade,
    block: u64,
    time: DateTime<Utc>,
) {
    let (token, minute) = (trade.token, time.duration_trunc(TimeDelta::minutes(1)).unwrap_or(time));
    let row = minutes.entry((token, minute)).or_insert(VolumeRow {
        minute,
        token,
        block,
        buys: 0,
        sells: 0,
        amount: Amount::ZERO,
        micros: 0,
    });
    *(if trade.is_buy { &mut row.buys } else { &mut row.sells }) += 1;
    (row.block, row.amount) = (block, row.amount.saturating_add(trade.amount));
    row.micros = row.micros.saturating_add(trade.usd.0.try_into().unwrap_or(u64::MAX));
}

/// The tokens of each pool that was swapped in. A contract is asked about once, the first time that it is seen.
async fn pairs_of(
    context: &Context<'_>,
    swaps: &[(&Emitted, Swapped)],
    rows: &mut Rows,
) -> Result<HashMap<PoolId, Pair>, Refusal> {
    let swapped: HashMap<PoolId, String> = swaps
        .iter()
        .map(|(_, swap)| swap.pool)
        .collect::<std::collections::HashSet<_>>()
        .into_iter()
        .map(|pool| (pool, pool.to_string()))
        .collect();
    if swapped.is_empty() {
        return Ok(HashMap::new());
    }
    rows.traded = swapped.values().cloned().collect();
    let stored = pools::known(context.pool, context.chain.key(), &rows.traded).await?;
    let mut known: HashMap<String, Option<Pair>> =
        stored.into_iter().map(|(id, first, second)| (id, first.zip(second))).collect();
    let is_new = |(pool, id): (&PoolId, &String)| match pool {
        PoolId::Contract(contract) if !known.contains_key(id) => Some(*contract),
        _ => None,
    };
    let unknown: Vec<Address> = swapped.iter().filter_map(is_new).collect();
    for contracts in unknown.chunks(CONTRACTS_PER_REQUEST) {
        context.reader.spend(2).await;
        for (contract, pair) in contracts.iter().zip(context.chain.identify_pools(contracts).await?) {
            let (token0, token1) = pair.unzip();
            rows.pools.push(PoolRow {
                id: contract.to_string(),
                token0,
                token1,
                v4_key: None,
                seen_block: *context.span.blocks.end(),
            });
        }
    }
    known.extend(rows.pools.iter().map(|pool| (pool.id.clone(), pool.token0.zip(pool.token1))));
    Ok(swapped.into_iter().filter_map(|(pool, id)| Some((pool, (*known.get(&id)?)?))).collect())
}

async fn new_tokens(context: &Context<'_>, pools: &[PoolRow]) -> Result<Vec<Token>, Refusal> {
    let mut pooled: BTreeSet<Address> = pools
        .iter()
        .flat_map(|pool| [pool.token0, pool.token1])
        .flatten()
        .filter(|token| *token != Address::ZERO)
        .collect();
    if !pooled.is_empty() {
        for row in tokens::at(context.pool, context.chain.key(), &Vec::from_iter(pooled.clone())).await? {
            pooled.remove(&row.address);
        }
    }
    let mut found = Vec::new();
    for contracts in Vec::from_iter(pooled).chunks(CONTRACTS_PER_REQUEST) {
        context.reader.spend(1).await;
        found.extend(context.chain.read_tokens(contracts).await?.into_iter().flatten());
    }
    Ok(found)
}

impl Rows {
    pub async fn write(self, tx: &mut Tx, chain: &ChainKey) -> countersign_store::Result<()> {
        if self.pools.is_empty() && self.traded.is_empty() {
            return Ok(());
        }
        pools::add(tx, chain, &self.pools, &self.traded).await?;
        tokens::note_pooled(&mut **tx, &self.tokens).await?;
        volume::add(tx, chain, &self.volume).await
    }
}
