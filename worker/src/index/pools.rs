//! Decodes pools being opened, and swaps in them.

use std::collections::{BTreeSet, HashMap};

use countersign_providers::tokens::{
    events::Emitted,
    swaps::{PoolId, Swapped},
};
use countersign_rules::{
    address::Address,
    asset::{ChainKey, Token},
    refusal::Refusal,
};
use countersign_store::{
    Tx,
    index::{
        pools::{self, PoolRow},
        swaps::{self, SwapRow},
    },
    tokens,
};
use serde_json::json;

use super::{
    batch::Context,
    trades::{self, Trade},
};

/// How many strangers' contracts one request asks about.
const CONTRACTS_PER_REQUEST: usize = 16;

pub type Pair = (Address, Address);

#[derive(Default)]
pub struct Rows {
    pools: Vec<PoolRow>,
    tokens: Vec<Token>,
    traded: Vec<String>,
    swaps: Vec<SwapRow>,
}

pub async fn decode(
    context: &Context<'_>,
    logs: &[Emitted],
    count_below: u64,
) -> Result<(Rows, Vec<Trade>), Refusal> {
    let (chain, mut rows) = (context.chain, Rows::default());
    let previous = [None].into_iter().chain(logs.iter().map(|emitted| Some(&emitted.log)));
    let swaps: Vec<(&Emitted, Swapped)> = logs
        .iter()
        .zip(previous)
        .filter_map(|(emitted, previous)| Some((emitted, chain.swapped(&emitted.log, previous)?)))
        .collect();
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

    let trades = trades::value(context, &swaps, &pairs).await?;
    rows.swaps =
        trades.iter().filter(|trade| trade.row.block < count_below).map(|trade| trade.row.clone()).collect();
    Ok((rows, trades))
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
        swaps::add(tx, chain, &self.swaps).await
    }
}
