//! The price of a token that has no feed. Anyone can open a pool at any price, and a narrow position makes it look
//! deep for next to nothing, so a pool counts only if it really trades both ways.

use std::cmp::Reverse;

use countersign_providers::{
    Chain,
    venues::{Exact, Hop},
};
use countersign_rules::{
    amount::{Amount, Bps},
    asset::Token,
    refusal::Refusal,
    usd::{Price, Usd},
};
use futures::future::try_join_all;

use crate::Market;

pub(crate) const MIN_POOL_DEPTH: Usd = Usd::dollars(500);
const TRIAL_SIZE: Usd = Usd::dollars(100);
/// What a trade of that size loses in a pool of the least depth, with room for its fee.
const MOST_TRIAL_LOSS: Bps = Bps(2_500);
const MOST_DISAGREEMENT: Bps = Bps(1_000);
const POOLS_TRIED: usize = 6;

impl Market {
    /// That of its deepest pool against a token with a firm price. There is none while two pools are far apart.
    pub async fn pool_price(&self, chain: &Chain, token: &Token) -> Result<Option<Price>, Refusal> {
        let Some(contract) = token.asset.contract() else { return Ok(None) };
        let mut deep = Vec::new();
        for hop in self.token_hops(chain, contract).await? {
            let Some(anchor) = self.anchor(chain, hop.to).await? else { continue };
            let (depth, price) = (
                anchor.value_of(hop.to_depth),
                anchor.price.implied(hop.rate.1, anchor.decimals, hop.rate.0, token.decimals),
            );
            deep.extend(price.filter(|_| depth >= MIN_POOL_DEPTH).map(|price| (depth, hop, price)));
        }
        deep.sort_by_key(|(depth, ..)| Reverse(*depth));
        // A hook can make its pool quote anything, so those are asked only where there is no other.
        for is_hooked in [false, true] {
            let pools: Vec<_> = deep
                .iter()
                .filter(|(_, hop, _)| hop.hook().is_some() == is_hooked)
                .take(POOLS_TRIED)
                .collect();
            let tried =
                try_join_all(pools.iter().map(|(depth, hop, _)| trades_both_ways(chain, hop, *depth)))
                    .await?;
            let prices: Vec<&Price> =
                pools.iter().zip(tried).filter(|(_, trades)| *trades).map(|((.., price), _)| price).collect();
            if let [deepest, others @ ..] = &prices[..] {
                return Ok(others
                    .iter()
                    .all(|other| other.gap_to(deepest) <= MOST_DISAGREEMENT)
                    .then(|| (*deepest).clone()));
            }
        }
        Ok(None)
    }
}

async fn trades_both_ways(chain: &Chain, sale: &Hop, depth: Usd) -> Result<bool, Refusal> {
    let (buy, money) = (sale.reversed(), sale.to_depth.scaled(TRIAL_SIZE.0.into(), depth.0.into()));
    let fills = async |hop: &Hop, amount: Amount| {
        let quote = chain.quote(hop, Exact::Input, amount).await?;
        Ok::<_, Refusal>(quote.is_some_and(|quote| {
            quote.amount.shortfall_from(hop.at_current_price(amount)) <= MOST_TRIAL_LOSS
        }))
    };
    Ok(futures::try_join!(fills(&buy, money), fills(sale, buy.at_current_price(money)))? == (true, true))
}
