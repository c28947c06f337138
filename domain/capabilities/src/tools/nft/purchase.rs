//! What buying and sweeping have in common: listings are chosen once, and each is paid for in its own currency.

use std::collections::HashSet;

use countersign_market::{
    amounts,
    nfts::{Purpose, currencies, steps},
};
use countersign_providers::nfts::seaport::Fillable;
use countersign_rules::{
    address::Hash,
    amount::Amount,
    nft::{Collection, Omission, Standard, TokenId},
    plan::{Plan, Step},
    reader::Reader,
    refusal::{ErrorCode, Refusal},
    report::Warning,
};
use countersign_store::nfts::{
    book::{self, Entry},
    collections::{self, Known},
};
use serde::{Deserialize, Serialize};

use super::{
    payment::{Bill, Funding, Payment},
    sequel,
};
use crate::{
    Call,
    tool::Planning,
    views::nft::{BookView, in_words},
};

const LEFT_OUT: &str = "orders_left_out";

#[derive(Deserialize, Serialize)]
pub struct Purchase {
    collection: Collection,
    orders: Vec<Hash>,
    wanted: u8,
    #[serde(flatten)]
    funding: Funding,
    /// About listings that were passed over.
    #[serde(default)]
    warnings: Vec<Warning>,
}

pub struct Wanted<'a> {
    pub known: &'a Known,
    pub only: Option<TokenId>,
    pub count: u8,
    pub at_most_each: Amount,
}

impl Wanted<'_> {
    async fn cheapest(
        &self,
        call: &Call<'_>,
        at_most: Option<Amount>,
        with_stablecoin: bool,
    ) -> Result<Vec<Entry>, Refusal> {
        let (buyer, limit) = (call.wallet.address, u16::from(self.count) * 2 + 4);
        Ok(book::cheapest(call.pool(), self.known.id, self.only, buyer, at_most, with_stablecoin, limit)
            .await?)
    }

    /// The listings that the book has within the limit. Says why if there are none.
    pub async fn require_some(&self, call: &Call<'_>) -> Result<Vec<Entry>, Refusal> {
        call.market().reprice_orders(call.chain, Some(self.known.id)).await?;
        let found = self.cheapest(call, Some(self.at_most_each), true).await?;
        if !found.is_empty() {
            return Ok(found);
        }
        // OpenSea may just have been asked, and have had something that was left out.
        let known = collections::get(call.pool(), call.chain.key(), self.known.id).await?;
        let what = self.only.map_or_else(|| known.label(), |id| known.label_items(&[id]));
        Err(match self.cheapest(call, None, true).await?.first() {
            Some(cheapest) => ErrorCode::PriceMoved.because(format!(
                "The cheapest listing of {what} is {}, over the limit of {}.{}",
                in_words(call.chain, cheapest.price, cheapest.stated_price.as_deref()),
                in_words(call.chain, self.at_most_each, None),
                other_currencies(&known).map(|sentence| format!(" {sentence}")).unwrap_or_default()
            )),
            None => ErrorCode::NotFound.because(format!(
                "Nobody else has {what} listed. {}",
                BookView::new(call.chain, Some(&known)).note
            )),
        })
    }

    /// If the cheapest are in the stablecoin and cannot be paid for, those in the native coin are still bought.
    pub async fn choose(&self, call: &Call<'_>, payment: &Payment) -> Result<Purchase, Refusal> {
        let candidates = self.require_some(call).await?;
        let has_stablecoin = candidates.iter().any(|entry| entry.stated_price.is_some());
        let obstacle = match self.choose_among(call, payment, &candidates).await {
            Err(refusal) if has_stablecoin && !refusal.error.is_transient() => refusal,
            chosen => return chosen,
        };
        let in_coin = self.cheapest(call, Some(self.at_most_each), false).await?;
        let Ok(mut purchase) = self.choose_among(call, payment, &in_coin).await else { return Err(obstacle) };
        let message =
            |reader| format!("Listings in the stablecoin are left out. {}", obstacle.message_for(reader));
        purchase
            .warnings
            .push(Warning::new(LEFT_OUT, message(Reader::Client)).or_to_people(message(Reader::Person)));
        Ok(purchase)
    }

    async fn choose_among(
        &self,
        call: &Call<'_>,
        payment: &Payment,
        candidates: &[Entry],
    ) -> Result<Purchase, Refusal> {
        let (market, chain) = (call.market(), call.chain);
        let hashes: Vec<Hash> = candidates.iter().map(|entry| entry.hash).collect();
        let (mut orders, mut bill, mut taken) = (Vec::new(), Bill::default(), HashSet::new());
        let mut rate = None;
        for stored in market.still_open(chain, &hashes).await? {
            let Some(terms) = stored.order.terms().filter(|_| orders.len() < self.count.into()) else {
                continue;
            };
            // Two listings of one item cannot both be filled, unless it is an edition and they are different sellers'.
            let lot = (terms.token_id, (terms.standard == Standard::Erc1155).then_some(stored.order.offerer));
            if taken.contains(&lot) {
                continue;
            }
            if terms.currency == chain.info.nft_unit() {
                bill.coins = bill.coins.saturating_add(terms.price);
            } else {
                // The book's figure can be from an older rate, and the caller's limit must hold at the present one.
                let rate = match rate {
                    Some(rate) => rate,
                    None => *rate.insert(market.firm_rate(chain).await?),
                };
                let worth = rate.in_coin(terms.price, currencies::token(chain, terms.currency)?.decimals);
                if worth > self.at_most_each {
                    continue;
                }
                bill.stablecoins = bill.stablecoins.saturating_add(terms.price);
                bill.stablecoins_worth = bill.stablecoins_worth.saturating_add(worth);
            }
            bill.ceiling = bill.ceiling.saturating_add(self.at_most_each);
            taken.insert(lot);
            orders.push(stored.hash);
        }
        if orders.is_empty() {
            return Err(gone());
        }
        Ok(Purchase {
            collection: self.known.collection.clone(),
            orders,
            wanted: self.count,
            funding: payment.funding(call, bill).await?,
            warnings: Vec::from_iter(
                other_currencies(self.known).map(|sentence| Warning::new(LEFT_OUT, sentence)),
            ),
        })
    }
}

fn other_currencies(known: &Known) -> Option<&'static str> {
    known.omissions.contains(&Omission::OtherCurrencies).then(|| Omission::OtherCurrencies.sentence())
}

fn gone() -> Refusal {
    ErrorCode::PriceMoved.because("The listing has been sold or withdrawn.").advising("Look at nft_orderbook, and ask again with a new client_request_id.").or_to_people("The listing that this request was for has been sold or withdrawn. A new listing needs a new request.").lasting()
}

impl Purchase {
    pub async fn plan(&self, planning: &Planning<'_>) -> Result<Plan, Refusal> {
        let Planning { market, chain, wallet, .. } = *planning;
        if let Some((deposit, needed)) =
            self.funding.bridge.as_ref().filter(|(deposit, _)| deposit.route.leaves.chain == *chain.key())
        {
            let destination = market.chains.get(&deposit.route.arrives.chain)?;
            let open = market.still_open(destination, &self.orders).await?;
            let listed: Vec<_> = open.iter().filter_map(|stored| stored.order.terms()).collect();
            if listed.is_empty() {
                return Err(gone());
            }
            let swap = self.funding.swap.as_ref();
            let foreseeing = sequel::foresee(market, destination, wallet, &self.collection, &listed, swap);
            let (mut plan, sequel) = futures::try_join!(
                Box::pin(deposit.plan(planning, Some(*needed))),
                destination.at_some_block(Box::pin(foreseeing))
            )?;
            plan.particulars.sequel = Some(sequel);
            let message = "The funds cross first, and the purchase is a step of its own. If the listing has gone by then, they stay in the wallet on that chain.";
            plan.warnings.push(Warning::new("bridge_first", message));
            return Ok(plan);
        }
        let listings = self.listings(planning).await?;
        let mut plan =
            self.paying(planning, steps::purchase(chain, wallet, &self.collection, &listings)?).await?;
        plan.payees.extend(listings.iter().flat_map(|listing| listing.order.recipients()));
        let ids: Vec<TokenId> = listings.iter().filter_map(|listing| listing.terms.token_id).collect();
        let mut prices = Vec::new();
        for (id, listing) in ids.iter().zip(&listings) {
            let worth = market.in_coin(chain, listing.terms.currency, listing.terms.price).await?;
            prices.push((self.collection.item(*id), worth));
        }
        market.judge_prices(chain, wallet, &mut plan, &prices, Purpose::Buying).await?;
        plan.warnings.extend(steps::unverified_warning(&self.collection));
        plan.warnings.extend(self.warnings.iter().cloned());
        market.mind_earlier_orders(chain, wallet, &mut plan, &self.collection, &ids).await?;
        if listings.len() < self.wanted.into() {
            let message = format!(
                "Of the {} items asked for, {} can be had at this price.",
                self.wanted,
                listings.len()
            );
            plan.warnings.push(Warning::new("fewer_items", message));
        }
        Ok(plan)
    }

    /// The purchase, after the swap and the approval that it still needs.
    async fn paying(&self, planning: &Planning<'_>, mut purchase: Step) -> Result<Plan, Refusal> {
        let Planning { market, chain, wallet, .. } = *planning;
        let swap = self.funding.swap.as_ref().filter(|swap| {
            !planning.has_spent(swap.pay.asset) && !purchase.bounds.most_spent(swap.receive.asset).is_zero()
        });
        let mut plan = match swap {
            // The swap is only a part of the plan.
            Some(swap) => swap.plan(&Planning { foresee: &|_| (), ..*planning }).await?,
            None => Plan::of(Vec::new()),
        };
        for spend in &mut purchase.bounds.spend {
            let (token, mut needed) = (currencies::token(chain, spend.asset)?, spend.at_most);
            if let Some(swap) = swap.filter(|swap| swap.pay.asset == spend.asset) {
                needed = needed.saturating_add(swap.spend);
                // A price for each item would bind all that the plan spends of this, and the swap buys no item.
                spend.per_item = None;
            }
            if swap.is_none_or(|swap| swap.receive.asset != spend.asset) {
                amounts::require_balance(chain, wallet, &token, needed).await?;
            }
            plan.steps.extend(market.conduit_allowance(chain, wallet, &token, spend.at_most).await?.1);
        }
        plan.steps.push(purchase);
        Ok(plan)
    }

    /// Those of the chosen that can still be filled, and that the owner was shown.
    async fn listings(&self, planning: &Planning<'_>) -> Result<Vec<Fillable>, Refusal> {
        let Planning { market, chain, sender, approved, .. } = *planning;
        let mut listings = Vec::new();
        for stored in market.still_open(chain, &self.orders).await? {
            let Some(item) = stored.order.offer.first().and_then(|item| item.asset()) else { continue };
            if approved.is_some_and(|bounds| bounds.receive.iter().all(|bound| !bound.any_of.contains(&item)))
            {
                continue;
            }
            match market.fillable(chain, &stored, sender, item).await {
                Ok(listing) => listings.extend(listing),
                // OpenSea allows few of these requests in a minute, and a sweep takes what it can.
                Err(_) if !listings.is_empty() => {}
                Err(refusal) => return Err(refusal),
            }
        }
        if listings.is_empty() { Err(gone()) } else { Ok(listings) }
    }
}
