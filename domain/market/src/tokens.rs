//! Which token a name means. A symbol means a token only when exactly one verified token has it. So does a
//! plain name, such as Apple, unless somebody has taken it for a symbol.

use std::{collections::HashMap, sync::Arc};

use countersign_providers::{Chain, chain::contracts::Feed, tokens::stocks::StockState};
use countersign_rules::{
    address::Address,
    asset::{Asset, Token, TokenName},
    names,
    refusal::{ErrorCode, Refusal},
    text::quoted,
};
use countersign_store::tokens::{self, TokenRow};

use crate::{Market, cached};

#[derive(Clone, Debug)]
pub struct Verified {
    /// Without a stock's multiplier, so not for amounts: [`Market::token`] gives that.
    pub token: Token,
    pub feed: Option<Feed>,
    pub is_stock: bool,
}

pub fn native(chain: &Chain) -> Token {
    let coin = &chain.info.native;
    let (symbol, name) = (coin.symbol.clone(), coin.name.clone());
    Token {
        chain: chain.key().clone(),
        asset: Asset::Native,
        symbol,
        name,
        decimals: 18,
        verified: true,
        multiplier: None,
    }
}

pub(crate) fn from_row(row: TokenRow) -> Token {
    let TokenRow { chain, address: contract, symbol, name, decimals, verified, .. } = row;
    Token { chain, asset: Asset::Erc20 { contract }, symbol, name, decimals, verified, multiplier: None }
}

impl Market {
    /// The native coin, then the operator's tokens, then the built-in ones that those do not replace.
    pub async fn verified_tokens(&self, chain: &Chain) -> Result<Arc<[Verified]>, Refusal> {
        let load = || async {
            let mut all =
                vec![Verified { token: native(chain), feed: Some(chain.info.native.feed), is_stock: false }];
            for row in tokens::verified(&self.pool, chain.key()).await? {
                let max_age = row.feed_max_age_seconds.map(i32::unsigned_abs);
                let feed =
                    row.feed.zip(max_age).map(|(address, max_age_seconds)| Feed { address, max_age_seconds });
                all.push(Verified { is_stock: row.is_stock, token: from_row(row), feed });
            }
            for built_in in &chain.info.tokens {
                let asset = Asset::Erc20 { contract: built_in.address };
                if all.iter().all(|known| known.token.asset != asset) {
                    let (symbol, name, decimals) =
                        (built_in.symbol.clone(), built_in.name.clone(), built_in.decimals);
                    all.push(Verified {
                        token: Token { asset, symbol, name, decimals, ..native(chain) },
                        feed: built_in.feed,
                        is_stock: built_in.is_stock,
                    });
                }
            }
            Ok(all.into())
        };
        cached(&self.verified, chain.key().clone(), load).await
    }

    pub async fn resolve(&self, chain: &Chain, name: &TokenName) -> Result<Token, Refusal> {
        match name {
            TokenName::Symbol(symbol) => self.resolve_symbol(chain, symbol).await,
            TokenName::Address(contract) => {
                self.token(chain, Asset::Erc20 { contract: *contract }).await?.ok_or_else(|| {
                    ErrorCode::InvalidInput.because(format!(
                        "{contract} is not a token on {}. Check the address and the chain.",
                        chain.info.name
                    ))
                })
            }
        }
    }

    /// With no name, the native coin.
    pub async fn resolve_or_native(&self, chain: &Chain, name: Option<&TokenName>) -> Result<Token, Refusal> {
        match name {
            Some(name) => self.resolve(chain, name).await,
            None => Ok(native(chain)),
        }
    }

    /// `None` for what is not a fungible token.
    pub async fn token(&self, chain: &Chain, asset: Asset) -> Result<Option<Token>, Refusal> {
        match (self.verified(chain, asset).await?, asset) {
            (Some(known), _) => self.with_multiplier(chain, known.token).await.map(Some),
            (None, Asset::Erc20 { contract }) => Ok(self.unverified_tokens(chain, &[contract]).await?.pop()),
            (None, _) => Ok(None),
        }
    }

    pub async fn verified(&self, chain: &Chain, asset: Asset) -> Result<Option<Verified>, Refusal> {
        Ok(self.verified_tokens(chain).await?.iter().find(|known| known.token.asset == asset).cloned())
    }

    /// In the same order, without what is not a token.
    pub(crate) async fn unverified_tokens(
        &self,
        chain: &Chain,
        contracts: &[Address],
    ) -> Result<Vec<Token>, Refusal> {
        let (mut found, mut unknown) = (HashMap::new(), Vec::new());
        for contract in contracts {
            match self.unverified.get(&(chain.key().clone(), *contract)).await {
                Some(token) => drop(found.insert(*contract, token)),
                None => unknown.push(*contract),
            }
        }
        for (contract, token) in unknown.iter().zip(crate::as_mined(chain.read_tokens(&unknown)).await?) {
            let Some(token) = token else { continue };
            // A multiplier can change in any block.
            if token.multiplier.is_none() {
                self.unverified.insert((chain.key().clone(), *contract), token.clone()).await;
            }
            found.insert(*contract, token);
        }
        Ok(contracts.iter().filter_map(|contract| found.remove(contract)).collect())
    }

    pub(crate) async fn with_multiplier(&self, chain: &Chain, token: Token) -> Result<Token, Refusal> {
        let multiplier =
            self.stock(chain, token.asset).await?.map(|stock| stock.multiplier).or(token.multiplier);
        Ok(Token { multiplier, ..token })
    }

    /// `None` unless it is a verified stock token.
    pub async fn stock(&self, chain: &Chain, asset: Asset) -> Result<Option<StockState>, Refusal> {
        let Some(contract) =
            self.verified(chain, asset).await?.filter(|known| known.is_stock).and(asset.contract())
        else {
            return Ok(None);
        };
        cached(&self.stocks, (chain.key().clone(), contract), || chain.read_stock(contract)).await.map(Some)
    }

    /// The index stores a built-in token as it does any other, so such a row is left out.
    pub(crate) async fn never_verified(
        &self,
        chain: &Chain,
        rows: Vec<TokenRow>,
    ) -> Result<Vec<Token>, Refusal> {
        let verified = self.verified_tokens(chain).await?;
        Ok(rows
            .into_iter()
            .map(from_row)
            .filter(|token| verified.iter().all(|known| known.token.asset != token.asset))
            .collect())
    }

    /// Another token, a verified one, that has this one's symbol.
    pub async fn imitated_by(&self, chain: &Chain, token: &Token) -> Result<Option<Token>, Refusal> {
        Ok(self.verified_with_symbol(chain, &token.symbol).await?.pop().filter(|_| !token.verified))
    }

    async fn verified_with_symbol(&self, chain: &Chain, symbol: &str) -> Result<Vec<Token>, Refusal> {
        let all = self.verified_tokens(chain).await?;
        Ok(all
            .iter()
            .map(|known| &known.token)
            .filter(|token| token.symbol.eq_ignore_ascii_case(symbol))
            .cloned()
            .collect())
    }

    async fn resolve_symbol(&self, chain: &Chain, symbol: &str) -> Result<Token, Refusal> {
        let mut candidates = self.verified_with_symbol(chain, symbol).await?;
        if let [only] = &candidates[..] {
            return self.with_multiplier(chain, only.clone()).await;
        }
        let how_many = if candidates.is_empty() { "No" } else { "More than one" };
        candidates.extend(
            self.never_verified(
                chain,
                tokens::unverified_with_symbol(&self.pool, chain.key(), symbol).await?,
            )
            .await?,
        );
        let verified = self.verified_tokens(chain).await?;
        let is_its_name = |token: &&Token| {
            let is_dollars =
                token.asset.contract() == Some(chain.info.stablecoin) && names::DOLLARS.contains(&symbol);
            !token.symbol.eq_ignore_ascii_case(symbol) && (is_dollars || names::is_called(token, symbol))
        };
        let named = Vec::from_iter(verified.iter().map(|known| &known.token).filter(is_its_name).cloned());
        // No stranger's token can be what "dollars" means.
        if let ([only], true) = (&named[..], candidates.is_empty() || names::DOLLARS.contains(&symbol)) {
            return self.with_multiplier(chain, only.clone()).await;
        }
        candidates.extend(named);
        for other in self.chains.iter().filter(|other| other.key() != chain.key() && other.is_configured()) {
            candidates.extend(self.verified_with_symbol(other, symbol).await?);
        }
        let advice = match &candidates[..] {
            [] => "Ask the person for the token's contract address.".to_owned(),
            [only] if only.verified => format!("One on {} has. To mean that one, repeat the call with the chain {}.", self.chains.get(&only.chain)?.info.name, only.chain),
            _ => "Ask the person which of the candidates they mean, then give its chain, and its address if it has one. Anyone can make an unverified token with any symbol.".to_owned(),
        };
        let message = format!(
            "{how_many} verified token on {} has the symbol {}. {advice}",
            chain.info.name,
            quoted(symbol)
        );
        Err(Refusal {
            candidates: candidates.iter().map(Token::candidate).collect(),
            ..ErrorCode::NeedsClarification.because(message)
        })
    }
}
