//! The currencies that the book takes, and what a price in one is worth in its unit: the native coin, or the token
//! that the chain's market prices everything in.

use countersign_providers::Chain;
use countersign_rules::{
    amount::Amount,
    asset::{Asset, Token},
    nft::{Rate, Side, StatedPrice, Terms},
    refusal::{ErrorCode, Refusal},
};
use countersign_store::nfts::{CollectionId, rates};

use crate::{Market, tokens::native};

pub fn stablecoin(chain: &Chain) -> Asset {
    Asset::Erc20 { contract: chain.info.stablecoin }
}

/// What an order is in unless it is in the stablecoin.
pub fn usual(chain: &Chain, side: Side) -> Asset {
    chain.info.nft_currency(side)
}

/// What prices are counted in.
pub fn unit(chain: &Chain) -> Result<Token, Refusal> {
    token(chain, chain.info.nft_unit())
}

pub fn is_taken(chain: &Chain, terms: &Terms) -> bool {
    [usual(chain, terms.side), stablecoin(chain)].contains(&terms.currency)
}

/// The native coin, or a token that the chain's address book describes.
pub fn token(chain: &Chain, asset: Asset) -> Result<Token, Refusal> {
    let Some(contract) = asset.contract() else { return Ok(native(chain)) };
    let built_in = chain.info.tokens.iter().find(|token| token.address == contract);
    let built_in = built_in.ok_or_else(|| Refusal::internal("a price is in no currency of the book"))?;
    let (symbol, name, decimals) = (built_in.symbol.clone(), built_in.name.clone(), built_in.decimals);
    Ok(Token { asset, symbol, name, decimals, ..native(chain) })
}

pub fn stated(chain: &Chain, currency: Asset, amount: Amount) -> Result<StatedPrice, Refusal> {
    Ok(StatedPrice::of(&token(chain, currency)?, amount))
}

fn no_rate(chain: &Chain) -> Refusal {
    ErrorCode::NoPrice.because(format!(
        "A price feed is stale, so prices in {} and in the stablecoin cannot be compared. Try again later.",
        chain.info.nft_symbol()
    ))
}

impl Market {
    async fn fresh_rate(&self, chain: &Chain) -> Result<Option<Rate>, Refusal> {
        let (coin, stable) = futures::try_join!(
            self.firm_price(chain, chain.info.nft_unit()),
            self.firm_price(chain, stablecoin(chain))
        )?;
        let rate = coin.zip(stable).and_then(|(coin, stable)| Rate::between(&coin, &stable));
        if let Some(rate) = rate {
            rates::note(&self.pool, chain.key(), rate).await?;
        }
        Ok(rate)
    }

    /// By fresh feeds, for whatever decides how much is paid or asked.
    pub async fn firm_rate(&self, chain: &Chain) -> Result<Rate, Refusal> {
        self.fresh_rate(chain).await?.ok_or_else(|| no_rate(chain))
    }

    /// For comparing and showing: while a feed is stale, the last rate that there was.
    pub async fn rate(&self, chain: &Chain) -> Result<Option<Rate>, Refusal> {
        match self.fresh_rate(chain).await? {
            None => Ok(rates::last(&self.pool, chain.key()).await?),
            fresh => Ok(fresh),
        }
    }

    /// Of an amount in one of the book's currencies.
    pub async fn in_coin(&self, chain: &Chain, currency: Asset, amount: Amount) -> Result<Amount, Refusal> {
        if currency != stablecoin(chain) {
            return Ok(amount);
        }
        let rate = self.rate(chain).await?.ok_or_else(|| no_rate(chain))?;
        Ok(rate.in_coin(amount, token(chain, currency)?.decimals))
    }

    /// Brings the book's orders in the stablecoin to the present rate. With none, the node is not asked.
    pub async fn reprice_orders(&self, chain: &Chain, only: Option<CollectionId>) -> Result<(), Refusal> {
        if rates::is_in_use(&self.pool, chain.key(), only).await? {
            self.fresh_rate(chain).await?;
            rates::reprice(&self.pool, chain.key(), only).await?;
        }
        Ok(())
    }
}
