//! Prices many tokens together, in as many round trips as one takes.

use std::collections::{HashMap, HashSet};

use countersign_providers::{Chain, venues::Hop};
use countersign_rules::{
    asset::{Asset, Token},
    refusal::Refusal,
};
use futures::future::join_all;

use crate::{Market, prices::Priced};

/// What has been read towards some prices. It can be begun before it is known which are wanted.
#[derive(Default)]
pub(crate) struct Survey {
    prices: HashMap<Asset, Result<Option<Priced>, Refusal>>,
    /// Their pools have been read, and not yet tried.
    pooled: HashSet<Asset>,
    hops: Vec<Hop>,
}

impl Market {
    /// Adds the feeds or the pools of those assets that it lacks.
    pub(crate) async fn survey(
        &self,
        chain: &Chain,
        assets: &[Asset],
        survey: &mut Survey,
    ) -> Result<(), Refusal> {
        let (mut by_feed, mut by_pool) = (Vec::new(), Vec::new());
        for &asset in assets {
            if survey.prices.contains_key(&asset) || survey.pooled.contains(&asset) {
                continue;
            }
            if let Some(priced) = self.prices.get(&(chain.key().clone(), asset)).await {
                survey.prices.insert(asset, Ok(priced));
                continue;
            }
            let is_anchor = asset.contract().is_some_and(|contract| chain.info.is_anchor(contract));
            match self.verified(chain, asset).await?.filter(|known| is_anchor || known.feed.is_some()) {
                Some(known) => by_feed.push(known.token),
                None => by_pool.extend(asset.contract()),
            }
        }
        if by_feed.is_empty() && by_pool.is_empty() {
            return Ok(());
        }
        let fed: Vec<Asset> = by_feed.iter().map(|token| token.asset).collect();
        let feeding = async {
            self.load_feeds(chain, &fed).await;
            join_all(Vec::from_iter(by_feed.iter().map(|token| self.price(chain, token)))).await
        };
        let (prices, hops) =
            futures::join!(Box::pin(feeding), Box::pin(self.hops_for_prices(chain, &by_pool)));
        survey.prices.extend(fed.into_iter().zip(prices));
        for contract in by_pool {
            let asset = Asset::Erc20 { contract };
            match &hops {
                Ok(_) => drop(survey.pooled.insert(asset)),
                Err(refusal) => drop(survey.prices.insert(asset, Err(refusal.clone()))),
            }
        }
        survey.hops.extend(hops.unwrap_or_default());
        Ok(())
    }

    /// What [`Market::price`] would give for each. Those that could not be read are left out.
    pub(crate) async fn prices_of(
        &self,
        chain: &Chain,
        tokens: &[&Token],
        mut survey: Survey,
    ) -> Result<HashMap<Asset, Option<Priced>>, Refusal> {
        let assets: Vec<Asset> = tokens.iter().map(|token| token.asset).collect();
        self.survey(chain, &assets, &mut survey).await?;
        let mut prices: HashMap<_, _> =
            survey.prices.into_iter().filter_map(|(asset, priced)| Some((asset, priced.ok()?))).collect();
        let pooled: Vec<&Token> =
            tokens.iter().copied().filter(|token| survey.pooled.contains(&token.asset)).collect();
        if pooled.is_empty() {
            return Ok(prices);
        }
        let tried = Box::pin(self.pool_prices(chain, &pooled, &survey.hops)).await.unwrap_or_default();
        for (token, price) in pooled.into_iter().zip(tried) {
            let priced = price.map(Priced::by_pool);
            self.prices.insert((chain.key().clone(), token.asset), priced.clone()).await;
            self.note_price(chain, token.asset, priced.clone()).await;
            prices.insert(token.asset, priced);
        }
        Ok(prices)
    }
}
