//! The pools that routes and prices may use.

mod search;

use countersign_providers::{
    Chain,
    venues::{Hop, Pair},
};
use countersign_rules::{address::Address, refusal::Refusal};
use countersign_store::index::pools;

pub(crate) use self::search::Need;
use crate::Market;

/// Each costs reads of its own, and anyone can give a token more.
const MOST_PARTNERS: u16 = 4;

/// Which of a token's partners a route may pass through.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Partners {
    Verified,
    Any,
}

/// A launch needs its hook. Between the anchors there are plain pools, and no call to run a stranger's code.
pub(crate) fn usable(chain: &Chain, mut hops: Vec<Hop>) -> Vec<Hop> {
    hops.retain(|hop| {
        hop.hook().is_none() || !(chain.info.is_anchor(hop.from) && chain.info.is_anchor(hop.to))
    });
    hops
}

fn with_anchors(chain: &Chain, token: Address) -> impl Iterator<Item = Pair> {
    chain.info.anchors().filter(move |anchor| *anchor != token).map(move |anchor| (token, anchor))
}

fn is_neither_anchor_nor_coin(chain: &Chain, token: Address) -> bool {
    token != Address::ZERO && !chain.info.is_anchor(token)
}

impl Market {
    pub(crate) async fn hops(&self, chain: &Chain, pairs: &[Pair]) -> Result<Vec<Hop>, Refusal> {
        let currencies = pairs.iter().flat_map(|pair| chain.v4_currencies(*pair));
        let ordered: Vec<_> = currencies.map(|(one, other)| (one.min(other), one.max(other))).collect();
        let indexed = if chain.info.v4.is_some() {
            pools::v4_keys(&self.pool, chain.key(), &ordered).await?
        } else {
            Vec::new()
        };
        Ok(usable(chain, chain.hops(pairs, &indexed).await?))
    }

    /// What the token is known to be paired with, besides the anchors. An anchor is paired with everything, and has none.
    pub(crate) async fn partners(
        &self,
        chain: &Chain,
        token: Address,
        which: Partners,
    ) -> Result<Vec<Address>, Refusal> {
        let (verified, tokens) = (self.possible_partners(chain).await?, [token]);
        let mut pairs = self.pairs_among(chain, &tokens, &verified).await?;
        // The unverified partners of a verified token are those that are quoted in it.
        let is_unverified = |token| is_neither_anchor_nor_coin(chain, token) && !verified.contains(&token);
        if which == Partners::Any && is_unverified(token) {
            let oldest = pools::partners(&self.pool, chain.key(), &tokens, None, MOST_PARTNERS * 2).await?;
            pairs.extend(
                oldest.into_iter().filter(|(_, other)| is_unverified(*other)).take(MOST_PARTNERS.into()),
            );
        }
        Ok(pairs.into_iter().map(|(_, partner)| partner).collect())
    }

    /// From the token to the wrapped coin or the stablecoin.
    pub async fn anchor_hops(&self, chain: &Chain, token: Address) -> Result<Vec<Hop>, Refusal> {
        self.hops(chain, &Vec::from_iter(with_anchors(chain, token))).await
    }

    /// Those, and its pools against verified tokens.
    pub async fn token_hops(&self, chain: &Chain, token: Address) -> Result<Vec<Hop>, Refusal> {
        self.hops(chain, &self.verified_pairs(chain, &[token]).await?).await
    }

    /// Each token with the anchors, and with its verified partners.
    pub(crate) async fn verified_pairs(
        &self,
        chain: &Chain,
        tokens: &[Address],
    ) -> Result<Vec<Pair>, Refusal> {
        let partnered = self.pairs_among(chain, tokens, &self.possible_partners(chain).await?).await?;
        Ok(tokens.iter().flat_map(|token| with_anchors(chain, *token)).chain(partnered).collect())
    }

    async fn possible_partners(&self, chain: &Chain) -> Result<Vec<Address>, Refusal> {
        let known = self.verified_tokens(chain).await?;
        let contracts = known.iter().filter_map(|known| known.token.asset.contract());
        Ok(contracts.filter(|token| is_neither_anchor_nor_coin(chain, *token)).collect())
    }

    async fn pairs_among(
        &self,
        chain: &Chain,
        tokens: &[Address],
        among: &[Address],
    ) -> Result<Vec<Pair>, Refusal> {
        let tokens: Vec<Address> =
            tokens.iter().copied().filter(|token| is_neither_anchor_nor_coin(chain, *token)).collect();
        if tokens.is_empty() {
            return Ok(Vec::new());
        }
        Ok(pools::partners(&self.pool, chain.key(), &tokens, Some(among), MOST_PARTNERS).await?)
    }
}
