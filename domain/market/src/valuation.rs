//! What leaves is worth, for limits. Unlike a displayed price, it must hold against somebody who moves a pool.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, btree_map::Entry},
};

use countersign_providers::{
    Chain,
    venues::{Exact, Hop, Protocol},
};
use countersign_rules::{
    address::Address,
    amount::{Amount, Bps},
    asset::{Asset, Token},
    budget::{Reservation, Valued},
    effects::Effects,
    refusal::{ErrorCode, Refusal},
    usd::Usd,
};
use countersign_store::{actions::positions, nfts::holdings};
use futures::future::{join_all, try_join_all};

use crate::{Market, pool_prices::MIN_POOL_DEPTH, prices::FeedPrice, tokens::native};

const AVERAGE_SECONDS: u32 = 30 * 60;
/// Rounding, interest and shared fees make a holding a little more than what was bought.
const GROWTH: Bps = Bps(100);
const POOLS_ASKED: usize = 3;
const MOST_ABOVE_AVERAGE: Bps = Bps(2_500);

/// By collection, or by edition. Each takes a month of sales to work out.
type ItemPrices = BTreeMap<Asset, (Amount, bool)>;

impl Market {
    /// `None` if the fee, or anything that may leave, has no price that can be relied on. `spent` are assets that an earlier
    /// step has parted with, which keep the value that they had then.
    pub async fn worst_case(
        &self,
        chain: &Chain,
        wallet: Address,
        outlay: &BTreeMap<Asset, Amount>,
        spent: &[(Asset, Valued)],
        expected: &[Effects],
        fee: Amount,
    ) -> Result<Option<Reservation>, Refusal> {
        let Some(fee_usd) = self.firm_value(chain, &native(chain), fee).await? else { return Ok(None) };
        let (mut spends, mut prices) = (Vec::<(Asset, Valued)>::new(), ItemPrices::new());
        for (&asset, &amount) in outlay {
            let usd = match spent.iter().find(|(gone, then)| *gone == asset && then.amount >= amount) {
                Some((_, then)) => Some(then.worth_of(amount)),
                None if asset.is_nft() => {
                    self.item_value(chain, wallet, asset, amount, expected, &mut prices).await?
                }
                None => self.token_value(chain, wallet, asset, amount, expected).await?,
            };
            let Some(usd) = usd else { return Ok(None) };
            spends.push((asset, Valued { amount, usd }));
        }
        Ok(Some(Reservation { spends, fee: Valued { amount: fee, usd: fee_usd } }))
    }

    /// As it would count if it left now, its proceeds apart.
    pub async fn value_for_limits(
        &self,
        chain: &Chain,
        wallet: Address,
        asset: Asset,
        amount: Amount,
    ) -> Result<Option<Usd>, Refusal> {
        self.token_value(chain, wallet, asset, amount, &[]).await
    }

    /// Reads the prices that [`Market::worst_case`] will need, while the effects are still being simulated.
    pub async fn prepare_worst_case(&self, chain: &Chain, wallet: Address, outlay: &BTreeMap<Asset, Amount>) {
        let mut valuing = Vec::new();
        for (&asset, &amount) in outlay {
            valuing.extend((!asset.is_nft()).then(|| self.value_for_limits(chain, wallet, asset, amount)));
        }
        let _ = futures::join!(self.feed_price(chain, Asset::Native), join_all(valuing));
    }

    async fn token_value(
        &self,
        chain: &Chain,
        wallet: Address,
        asset: Asset,
        amount: Amount,
        expected: &[Effects],
    ) -> Result<Option<Usd>, Refusal> {
        let Some(token) = self.token(chain, asset).await? else { return Ok(None) };
        match self.firm_value(chain, &token, amount).await? {
            None if matches!(self.feed_price(chain, asset).await?, FeedPrice::Absent) => {
                Box::pin(self.without_feed(chain, wallet, &token, amount, expected)).await
            }
            usd => Ok(usd),
        }
    }

    /// The highest of its lasting price, its share of the proceeds and its cost.
    async fn item_value(
        &self,
        chain: &Chain,
        wallet: Address,
        item: Asset,
        amount: Amount,
        expected: &[Effects],
        prices: &mut ItemPrices,
    ) -> Result<Option<Usd>, Refusal> {
        let priced =
            if let Asset::Erc721 { contract, .. } = item { Asset::AnyItem { contract } } else { item };
        let (going, stands_alone) = match prices.entry(priced) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => *unknown.insert(self.lasting_price(chain, wallet, priced).await?),
        };
        let cost = holdings::cost(&self.pool, chain.key(), wallet, item).await?;
        // One unit of an edition, bought cheaply, says nothing of the wallet's others.
        if !stands_alone && (cost.is_none() || priced == item) {
            return Ok(None);
        }
        let parting = expected.iter().filter(|step| !step.lost(item).is_zero());
        let items = parting.flat_map(|step| &step.losses).map(|loss| loss.amount).sum();
        let share = self.proceeds(chain, wallet, item, expected).await?.scaled(amount, items);
        Ok(self
            .firm_value(chain, &native(chain), going.saturating_mul(amount))
            .await?
            .map(|usd| usd.max(share).max(cost.unwrap_or_default().scaled(amount, Amount::ONE))))
    }

    /// Of the steps in which the asset leaves, as far as they have a firm price.
    async fn proceeds(
        &self,
        chain: &Chain,
        wallet: Address,
        asset: Asset,
        expected: &[Effects],
    ) -> Result<Usd, Refusal> {
        let mut proceeds = Vec::new();
        let parting = expected.iter().filter(|step| !step.lost(asset).is_zero());
        for gain in
            parting.flat_map(|step| &step.gains).filter(|gain| gain.holder == wallet).collect::<Vec<_>>()
        {
            if let Some(received) = self.token(chain, gain.asset).await? {
                proceeds.extend(self.firm_value(chain, &received, gain.amount).await?);
            }
        }
        Ok(proceeds.into_iter().sum())
    }

    pub async fn firm_value(
        &self,
        chain: &Chain,
        token: &Token,
        amount: Amount,
    ) -> Result<Option<Usd>, Refusal> {
        Ok(self.firm_price(chain, token.asset).await?.map(|price| price.value_of(amount, token.decimals)))
    }

    /// The highest of its proceeds, its present price, its 30-minute average and its cost. The first two are not
    /// enough: they are exactly what a rigged pool makes small.
    async fn without_feed(
        &self,
        chain: &Chain,
        wallet: Address,
        token: &Token,
        amount: Amount,
        expected: &[Effects],
    ) -> Result<Option<Usd>, Refusal> {
        let Asset::Erc20 { contract } = token.asset else { return Ok(None) };
        let anchors = Vec::from_iter(chain.info.anchors().map(|contract| Asset::Erc20 { contract }));
        let hops = futures::join!(self.anchor_hops(chain, contract), self.load_feeds(chain, &anchors)).0?;
        let ((average, stands_alone), present) = futures::try_join!(
            self.average_value(chain, token, &hops, amount),
            self.present_value(chain, token, &hops, amount)
        )?;
        // A sale that is planned in the same line is not stored yet, and would lean on the same purchase.
        if !stands_alone && chain.is_named_ahead(contract).await {
            return Err(
                ErrorCode::WalletBusy.because("An earlier transaction of this wallet moves the same token.")
            );
        }
        let bought = positions::held(&self.pool, chain.key(), wallet, contract).await?;
        let priced_by_cost = bought.amount.plus(GROWTH);
        if !stands_alone && priced_by_cost < amount {
            return Ok(None);
        }
        let proceeds = self.proceeds(chain, wallet, token.asset, expected).await?;
        Ok([proceeds, present, average, bought.usd.scaled(amount.min(priced_by_cost), bought.amount)]
            .into_iter()
            .max())
    }

    /// At its pools' price now, and never less than one of them would pay for it. The second holds where pools are
    /// thin or disagree and so give no price, which anyone can bring about.
    async fn present_value(
        &self,
        chain: &Chain,
        token: &Token,
        hops: &[Hop],
        amount: Amount,
    ) -> Result<Usd, Refusal> {
        let mut bids = Vec::new();
        for hop in hops {
            bids.extend(self.anchor(chain, hop.to).await?.map(|anchor| (hop, anchor)));
        }
        // No pool pays more than its price, or more than it has.
        bids.sort_by_key(|(hop, anchor)| {
            Reverse(anchor.value_of(hop.at_current_price(amount).min(hop.to_depth)))
        });
        bids.truncate(POOLS_ASKED);
        let quotes = try_join_all(bids.iter().map(|(hop, _)| chain.quote(hop, Exact::Input, amount)));
        let (price, quotes) = futures::try_join!(self.pool_price(chain, token), quotes)?;
        let sales =
            bids.iter().zip(quotes).filter_map(|((_, anchor), quote)| Some(anchor.value_of(quote?.amount)));
        Ok(sales.chain(price.map(|price| price.value_of(amount, token.decimals))).max().unwrap_or_default())
    }

    /// What `amount` is worth at the highest average among its pools, and whether that can stand alone. It can if
    /// every pool that matters keeps an average, and that one really sells so much for about so little: a pool at a
    /// false price costs nothing to open, unless its maker offers real tokens at it.
    async fn average_value(
        &self,
        chain: &Chain,
        token: &Token,
        hops: &[Hop],
        amount: Amount,
    ) -> Result<(Usd, bool), Refusal> {
        let buys = hops.iter().map(|hop| async move {
            match token.verified && hop.protocol() == Protocol::V3 {
                true => chain.quote(&hop.reversed(), Exact::Output, amount).await,
                false => Ok(None),
            }
        });
        let buys = try_join_all(Vec::from_iter(buys));
        let (ticks, buys) = futures::try_join!(chain.average_ticks(hops, AVERAGE_SECONDS), buys)?;
        let (mut averages, mut is_complete) = (Vec::new(), true);
        for ((hop, tick), buy) in hops.iter().zip(ticks).zip(buys) {
            match (self.anchor(chain, hop.to).await?, tick) {
                (Some(anchor), Some(tick)) => {
                    let price = anchor.price.at_tick(tick, anchor.decimals, token.decimals);
                    let cost = buy.map(|quote| anchor.value_of(quote.amount));
                    averages.extend(price.map(|price| (price.value_of(amount, token.decimals), cost)));
                }
                (Some(anchor), None) => is_complete &= anchor.value_of(hop.to_depth) < MIN_POOL_DEPTH,
                (None, _) => is_complete = false,
            }
        }
        let highest = averages.iter().map(|(value, ..)| *value).max().unwrap_or_default();
        let most = Amount::from(highest.0).plus(MOST_ABOVE_AVERAGE);
        let sells = averages.iter().filter_map(|(_, cost)| *cost).any(|cost| Amount::from(cost.0) <= most);
        Ok((highest, is_complete && sells))
    }
}
