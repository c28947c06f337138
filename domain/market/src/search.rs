//! Tokens by name and by volume, from our own data alone.

use std::{cmp::Reverse, sync::Arc};

use chrono::{TimeDelta, Utc};
use countersign_providers::Chain;
use countersign_rules::{address::Address, asset::Token, refusal::Refusal};
use countersign_store::{
    index::volume::{self, Traded},
    tokens,
};

use crate::Market;

impl Market {
    /// Verified tokens first, then exact symbols, then the most traded. Each comes with its last day's swaps.
    pub async fn search(&self, chain: &Chain, text: &str) -> Result<Vec<(Token, Option<Traded>)>, Refusal> {
        let wanted = text.to_uppercase();
        let matches = |token: &&Token| {
            format!("{} {}", token.symbol, token.name).to_uppercase().contains(&wanted)
                || token
                    .asset
                    .contract()
                    .is_some_and(|contract| contract.to_string().eq_ignore_ascii_case(text))
        };
        let (verified, traded) =
            (self.verified_tokens(chain).await?, self.traded(chain, TimeDelta::days(1)).await?);
        let unverified = self
            .never_verified(chain, tokens::unverified_matching(&self.pool, chain.key(), text).await?)
            .await?;
        let with_volume = |token: Token| {
            let volume = traded.iter().find(|one| Some(one.token) == token.asset.contract()).cloned();
            (token, volume)
        };
        let mut found: Vec<_> = verified
            .iter()
            .map(|known| &known.token)
            .filter(matches)
            .cloned()
            .chain(unverified)
            .map(with_volume)
            .collect();
        found.sort_by_key(|(token, volume)| {
            Reverse((
                token.verified,
                token.symbol.eq_ignore_ascii_case(text),
                volume.as_ref().map(|volume| volume.micros),
            ))
        });
        Ok(found)
    }

    /// The most traded first.
    pub async fn trending(&self, chain: &Chain, window: TimeDelta) -> Result<Vec<(Token, Traded)>, Refusal> {
        let (verified, traded) = (self.verified_tokens(chain).await?, self.traded(chain, window).await?);
        let addresses: Vec<Address> = traded.iter().map(|one| one.token).collect();
        let unverified =
            self.never_verified(chain, tokens::at(&self.pool, chain.key(), &addresses).await?).await?;
        let named = |one: &Traded| {
            let mut all = verified.iter().map(|known| &known.token).chain(&unverified);
            Some((all.find(|token| token.asset.contract() == Some(one.token))?.clone(), one.clone()))
        };
        Ok(traded.iter().filter_map(named).collect())
    }

    pub(crate) async fn traded(&self, chain: &Chain, window: TimeDelta) -> Result<Arc<[Traded]>, Refusal> {
        let load =
            async { Ok(volume::most_traded(&self.pool, chain.key(), Utc::now() - window).await?.into()) };
        self.most_traded
            .try_get_with((chain.key().clone(), window), load)
            .await
            .map_err(Arc::<Refusal>::unwrap_or_clone)
    }
}
