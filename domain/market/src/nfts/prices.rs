//! What an item goes for.

use countersign_providers::Chain;
use countersign_rules::{
    address::Address,
    amount::{Amount, Bps},
    asset::Asset,
    nft::{Standard, TokenId},
    plan::{FloorTerms, Plan},
    refusal::Refusal,
    report::Warning,
};
use countersign_store::nfts::{
    book,
    collections::{self, Known},
    stats,
};

use super::currencies;
use crate::Market;

/// A feed can be half a percent off, so a smaller lead of one offer over another says nothing.
const NOTABLE_LEAD: Bps = Bps(100);

/// Anyone can move a floor with one listing, or the last sales by trading with themselves, so a trade is set against
/// whichever of the two is the stricter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Showing,
    Selling,
    Buying,
}

impl Market {
    /// The collection, and for an ERC-1155 item its id, since each edition has a price of its own.
    async fn priced_as(
        &self,
        chain: &Chain,
        item: Asset,
    ) -> Result<Option<(Known, Option<TokenId>)>, Refusal> {
        let Some(contract) = item.contract() else { return Ok(None) };
        Ok(collections::at(&self.pool, chain.key(), contract).await?.map(|known| {
            let edition = item.token_id().filter(|_| known.standard == Standard::Erc1155);
            (known, edition)
        }))
    }

    /// Of one unit, in the native coin: the floor, or the median of the last sales.
    pub async fn going_price(
        &self,
        chain: &Chain,
        wallet: Address,
        item: Asset,
        purpose: Purpose,
    ) -> Result<Option<Amount>, Refusal> {
        let Some((known, edition)) = self.priced_as(chain, item).await? else { return Ok(None) };
        let (floor, median) = stats::going_prices(&self.pool, known.id, edition, wallet).await?;
        let mut both = floor.into_iter().chain(median);
        Ok(match purpose {
            Purpose::Showing => both.next(),
            Purpose::Selling => both.max(),
            Purpose::Buying => both.min(),
        })
    }

    /// For limits: the most that a unit goes for or went for on a day of the last month, and whether that can stand alone.
    /// Cheap sales today cannot lower an earlier day's price. Listings alone cannot stand, nor can the first day's sales
    /// of a collection that nobody vouches for.
    pub(crate) async fn lasting_price(
        &self,
        chain: &Chain,
        wallet: Address,
        item: Asset,
    ) -> Result<(Amount, bool), Refusal> {
        let Some((known, edition)) = self.priced_as(chain, item).await? else {
            return Ok((Amount::ZERO, false));
        };
        let (going, (best_day, is_seasoned)) = (
            self.going_price(chain, wallet, item, Purpose::Selling).await?,
            stats::best_day(&self.pool, known.id, edition, wallet).await?,
        );
        Ok((going.max(best_day).unwrap_or_default(), best_day.is_some() && (is_seasoned || known.verified)))
    }

    /// An open offer that leaves the item's seller more than `proceeds`, which are in the native coin.
    pub async fn better_offer(
        &self,
        chain: &Chain,
        seller: Address,
        item: Asset,
        proceeds: Amount,
    ) -> Result<Option<Warning>, Refusal> {
        let Some(((known, _), id)) = self.priced_as(chain, item).await?.zip(item.token_id()) else {
            return Ok(None);
        };
        self.reprice_orders(chain, Some(known.id)).await?;
        let to_beat = proceeds.plus(NOTABLE_LEAD);
        let higher = book::offers_above(&self.pool, known.id, id, seller, to_beat).await?;
        if higher.is_empty() {
            return Ok(None);
        }
        for offer in
            self.still_open(chain, &higher.iter().map(|offer| offer.hash).collect::<Vec<_>>()).await?
        {
            let Some(terms) = offer.order.terms() else { continue };
            if self.in_coin(chain, terms.currency, terms.proceeds).await? > to_beat {
                let pays = currencies::stated(chain, terms.currency, terms.proceeds)?;
                let fact = format!("Another offer pays more for this item: {pays}");
                let warning = Warning::new("better_offer", format!("{fact}, by the order {}.", offer.hash));
                return Ok(Some(warning.or_to_people(format!("{fact}."))));
            }
        }
        Ok(None)
    }

    /// Sets the plan's worst price, in the native coin, against the floor. With no floor to go by, the owner must look.
    pub async fn judge_prices(
        &self,
        chain: &Chain,
        wallet: Address,
        plan: &mut Plan,
        prices: &[(Asset, Amount)],
        purpose: Purpose,
    ) -> Result<(), Refusal> {
        let (mut shares, mut last, is_sale) = (Vec::new(), None, purpose == Purpose::Selling);
        for (item, price) in prices {
            // ERC-721 items share one floor.
            let going = match last {
                Some(going) if matches!(item, Asset::Erc721 { .. }) => going,
                _ => *last.insert(self.going_price(chain, wallet, *item, purpose).await?),
            };
            shares.push(going.and_then(|going| price.share_of(going)));
        }
        let shares: Option<Vec<_>> = shares.into_iter().collect();
        match shares
            .and_then(|shares| if is_sale { shares.into_iter().min() } else { shares.into_iter().max() })
        {
            Some(share_of_floor) => plan.floor = Some(FloorTerms { share_of_floor, is_sale }),
            None => {
                let warning = Warning::new(
                    "no_floor",
                    "The collection has no listing or recent sale by others to judge this price by.",
                );
                plan.warnings.push(warning.clone());
                plan.for_owner.push(warning);
            }
        }
        Ok(())
    }
}
