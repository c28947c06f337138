//! What a wallet holds.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use chrono::{DateTime, Utc};
use countersign_providers::{Chain, tokens::probe::Probe};
use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::{Asset, Token},
    refusal::Refusal,
};
use futures::future::join_all;

use crate::{Market, cached, inventory::Inventory, price_survey::Survey, prices::Priced, tokens::native};

/// Each takes dozens of reads, and anyone can send a wallet more.
const MAX_UNVERIFIED_PRICES: usize = 30;

pub struct Holding {
    pub token: Token,
    /// `None` if the token's contract did not answer.
    pub amount: Option<Amount>,
    pub priced: Option<Priced>,
}

/// Every token that a wallet may hold, with its balance.
pub struct Holdings {
    pub all: Vec<Holding>,
    pub unavailable_sources: Vec<&'static str>,
    pub indexed_from: Option<u64>,
}

/// A wallet's holdings with the market around them, as of one moment.
pub struct Snapshot {
    pub holdings: Holdings,
    pub native_price: Option<Priced>,
    pub gas_price: Option<Amount>,
    pub taken_at: DateTime<Utc>,
}

/// Of a wallet. It says what the next read will probably have to price.
#[derive(Default, PartialEq)]
pub(crate) struct LastRead {
    /// What it had received, as far as that would have been priced.
    candidates: BTreeSet<Asset>,
    priced: BTreeSet<Asset>,
}

impl Market {
    /// Up to three seconds old.
    pub async fn snapshot(&self, chain: &Chain, wallet: Address) -> Result<Arc<Snapshot>, Refusal> {
        let take = || async {
            let taken_at = Utc::now();
            let (holdings, gas_price) =
                futures::join!(self.all_holdings(chain, wallet), chain.steady_gas_price());
            Ok(Arc::new(Snapshot {
                holdings: holdings?,
                native_price: self.price(chain, &native(chain)).await.ok().flatten(),
                gas_price: gas_price.ok(),
                taken_at,
            }))
        };
        cached(&self.snapshots, (chain.key().clone(), wallet), take).await
    }

    /// The verified ones come first. One wave reads the balances, with the feeds and pools of what is probably held, and
    /// a second tries those pools.
    pub async fn all_holdings(&self, chain: &Chain, wallet: Address) -> Result<Holdings, Refusal> {
        self.holdings_among(chain, wallet, self.inventory(chain, wallet).await?).await
    }

    /// Of an address that is not the caller's, by public sources alone.
    pub async fn public_holdings(&self, chain: &Chain, holder: Address) -> Result<Holdings, Refusal> {
        self.holdings_among(chain, holder, self.public_inventory(chain, holder).await?).await
    }

    async fn holdings_among(
        &self,
        chain: &Chain,
        wallet: Address,
        inventory: Inventory,
    ) -> Result<Holdings, Refusal> {
        let key = (chain.key().clone(), wallet);
        let (last, candidates) =
            (self.last_reads.get(&key).await.unwrap_or_default(), candidates(chain, &inventory));
        let likely = Vec::from_iter(&(&candidates - &last.candidates) | &last.priced);
        let mut survey = Survey::default();
        let (balances, ()) = futures::try_join!(
            Box::pin(self.balances(chain, wallet, inventory.verified, &inventory.unverified)),
            self.survey(chain, &likely, &mut survey)
        )?;
        let priced = worth_pricing(&balances).iter().map(|token| token.asset).collect();
        let this = LastRead { candidates, priced };
        if this != *last {
            self.last_reads.insert(key, this.into()).await;
        }
        let (all, has_all_prices) = self.with_prices(chain, balances, survey).await?;
        let lacks_one = all.iter().any(|holding| holding.token.verified && holding.amount.is_none());
        let missing = [
            ("token_inventory", !inventory.is_whole),
            ("token_balances", lacks_one),
            ("token_prices", !has_all_prices),
        ];
        let unavailable_sources =
            missing.into_iter().filter(|(_, is_missing)| *is_missing).map(|(name, _)| name).collect();
        Ok(Holdings { all, unavailable_sources, indexed_from: inventory.indexed_from })
    }

    /// Of that token alone.
    pub async fn holdings_of(
        &self,
        chain: &Chain,
        holder: Address,
        token: Token,
    ) -> Result<Holdings, Refusal> {
        let amount =
            chain.probe_untrusted(&[Probe::Balance { holder, asset: token.asset }]).await?.pop().flatten();
        let balances = vec![Holding { token, amount, priced: None }];
        let (all, has_price) = self.with_prices(chain, balances, Survey::default()).await?;
        let unavailable_sources = Vec::from_iter((!has_price).then_some("token_prices"));
        Ok(Holdings { all, unavailable_sources, indexed_from: None })
    }

    /// Without prices or multipliers, and without what is not a token.
    async fn balances(
        &self,
        chain: &Chain,
        holder: Address,
        verified: Vec<Token>,
        unverified: &[Address],
    ) -> Result<Vec<Holding>, Refusal> {
        let balance = |asset| Probe::Balance { holder, asset };
        let trusted: Vec<_> = verified.iter().map(|token| balance(token.asset)).collect();
        let untrusted: Vec<_> =
            unverified.iter().map(|&contract| balance(Asset::Erc20 { contract })).collect();
        let (amounts, other_amounts, others) = futures::try_join!(
            chain.probe_all(&trusted),
            chain.probe_untrusted(&untrusted),
            self.unverified_tokens(chain, unverified)
        )?;
        let other_amounts: BTreeMap<Probe, Option<Amount>> =
            untrusted.into_iter().zip(other_amounts).collect();
        let others = others.into_iter().map(|token| {
            let amount = other_amounts.get(&balance(token.asset)).copied().flatten();
            (token, amount)
        });
        let all = verified.into_iter().zip(amounts).chain(others);
        Ok(all.map(|(token, amount)| Holding { token, amount, priced: None }).collect())
    }

    /// Adds multipliers too. Also gives whether every price that was wanted could be read.
    async fn with_prices(
        &self,
        chain: &Chain,
        mut all: Vec<Holding>,
        survey: Survey,
    ) -> Result<(Vec<Holding>, bool), Refusal> {
        let (wanted, verified) = (worth_pricing(&all), self.verified_tokens(chain).await?);
        let is_stock =
            |asset: &Asset| verified.iter().any(|known| known.is_stock && known.token.asset == *asset);
        let stocks: Vec<Asset> = wanted.iter().map(|token| token.asset).filter(is_stock).collect();
        let reading_stocks = async {
            self.load_feeds(chain, &stocks).await;
            join_all(Vec::from_iter(stocks.iter().map(|stock| self.stock(chain, *stock)))).await
        };
        let (prices, states) = futures::join!(self.prices_of(chain, &wanted, survey), reading_stocks);
        let (prices, states) = (prices?, stocks.into_iter().zip(states).collect::<BTreeMap<_, _>>());
        let has_all_prices = wanted.iter().all(|token| prices.contains_key(&token.asset));
        for holding in all.iter_mut().filter(|holding| holding.is_held()) {
            match states.get(&holding.token.asset) {
                // Raw tokens must not pass for shares.
                Some(Err(_)) => holding.amount = None,
                Some(Ok(Some(stock))) => holding.token.multiplier = Some(stock.multiplier),
                Some(Ok(None)) | None => {}
            }
            holding.priced = holding.amount.and_then(|_| prices.get(&holding.token.asset)?.clone());
        }
        Ok((all, has_all_prices))
    }
}

impl Holding {
    fn is_held(&self) -> bool {
        self.amount.is_some_and(|amount| !amount.is_zero())
    }
}

fn worth_pricing(all: &[Holding]) -> Vec<&Token> {
    let held = || all.iter().filter(|holding| holding.is_held()).map(|holding| &holding.token);
    let unverified = held().filter(|token| !token.verified).take(MAX_UNVERIFIED_PRICES);
    held().filter(|token| token.verified).chain(unverified).collect()
}

/// What [`worth_pricing`] gives if the wallet still has all that it received.
fn candidates(chain: &Chain, inventory: &Inventory) -> BTreeSet<Asset> {
    let unverified = inventory.unverified.iter().take(MAX_UNVERIFIED_PRICES);
    let stablecoins = Vec::from_iter(chain.info.stablecoins());
    let contracts = inventory.verified_received.iter().chain(unverified).chain(&stablecoins);
    contracts.map(|&contract| Asset::Erc20 { contract }).chain([Asset::Native]).collect()
}
