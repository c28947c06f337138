//! Puts names and dollar values on effects.

use std::collections::BTreeSet;

use countersign_providers::Chain;
use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::{Asset, Token},
    bounds::{Approval, Bounds, Extent, Receive, Spend},
    effects::{Change, Effects},
    nft::Collection,
    refusal::Refusal,
    report::{ApprovalEffect, Basis, Direction, Effect, NetworkFee, Report},
};
use countersign_store::accounts::address_book::Entry;
use futures::future::join_all;

use crate::{Market, nfts::Purpose, tokens::native};

pub struct Subject<'a> {
    pub chain: &'a Chain,
    pub wallet: Address,
    pub effects: &'a Effects,
    pub bounds: &'a Bounds,
    pub fee: Amount,
    pub basis: Basis,
    pub address_book: &'a [Entry],
    /// A token that exists only in the simulation.
    pub unborn: Option<&'a Token>,
}

/// More items of one collection that came or went with a token are counted, and not listed.
const MOST_UNASKED_ITEMS: usize = 10;

impl Subject<'_> {
    /// The wallet's own. Where any item of a collection would do, as in a mint, a simulation's ids are a guess and are
    /// left out.
    fn told(&self, changes: &[Change]) -> Vec<Change> {
        let own = || changes.iter().filter(|change| change.holder == self.wallet);
        let is_a_guess = |any_item| {
            self.basis == Basis::Simulated && !self.bounds.least_received(self.wallet, any_item).is_zero()
        };
        let is_one_of_many = |any_item: Asset, item| {
            !self.bounds.name(item)
                && own().filter(|other| any_item.covers(other.asset)).nth(MOST_UNASKED_ITEMS).is_some()
        };
        let mut told: Vec<Change> = Vec::new();
        for change in own() {
            let any_item =
                change.asset.contract().map(|contract| Asset::AnyItem { contract }).filter(|any_item| {
                    change.asset.is_nft()
                        && (is_a_guess(*any_item) || is_one_of_many(*any_item, change.asset))
                });
            let asset = any_item.unwrap_or(change.asset);
            match told.iter_mut().find(|earlier| earlier.asset == asset) {
                Some(earlier) => earlier.amount = earlier.amount.saturating_add(change.amount),
                None => told.push(Change { asset, ..*change }),
            }
        }
        told
    }

    /// Where several are each promised some of what leaves, the share of each that got any.
    fn shares_of(&self, loss: &Change) -> Vec<(Address, Amount)> {
        let mut shares = Vec::<(Address, Amount)>::new();
        let promised = |bound: &&Receive| {
            bound.to != self.wallet && bound.any_of == [loss.asset] && !bound.at_least.is_zero()
        };
        for Receive { to, .. } in self.bounds.receive.iter().filter(promised) {
            if shares.iter().all(|(earlier, _)| earlier != to) {
                shares.push((*to, self.effects.gained(*to, loss.asset)));
            }
        }
        if shares.len() < 2 {
            return Vec::new();
        }
        shares.retain(|(_, got)| !got.is_zero());
        let (mut left, mut arrived) = (loss.amount, shares.iter().map(|(_, got)| *got).sum::<Amount>());
        for (_, share) in &mut shares {
            let got = *share;
            *share = left.scaled(got, arrived);
            (left, arrived) = (left.saturating_sub(*share), arrived.saturating_sub(got));
        }
        shares
    }

    /// Of those whom the bounds name, whoever gets the most of it. What is linked goes the way of what was sent.
    fn recipient_of(&self, asset: Asset) -> Option<Address> {
        let gained = |bound: &&Receive| self.effects.gained(bound.to, asset);
        let is_paid = |bound: &&Receive| match bound.at_least.is_zero() {
            true => bound.any_of.contains(&asset) && !gained(bound).is_zero(),
            false => bound.any_of.contains(&asset) || self.bounds.is_linked(asset),
        };
        let others = self.bounds.receive.iter().filter(|bound| bound.to != self.wallet);
        others.filter(is_paid).rev().max_by_key(gained).map(|bound| bound.to)
    }
}

impl Market {
    pub async fn report(&self, subject: Subject<'_>) -> Result<Report, Refusal> {
        let Subject { chain, effects, fee, basis, .. } = subject;
        let mut report = Report { launched: effects.launched, ..Report::default() };
        for loss in subject.told(&effects.losses) {
            let shares = subject.shares_of(&loss);
            if shares.is_empty() {
                report.effects.push(self.effect(&subject, Direction::Out, &loss).await?);
            }
            for (to, amount) in shares {
                let receive = vec![Receive::at_least(loss.asset, to, Amount::ONE)];
                let bounds =
                    &Bounds { spend: vec![Spend::up_to(loss.asset, amount)], receive, ..Bounds::default() };
                report.effects.push(
                    self.effect(&Subject { bounds, ..subject }, Direction::Out, &Change { amount, ..loss })
                        .await?,
                );
            }
        }
        for gain in subject.told(&effects.gains) {
            report.effects.push(self.effect(&subject, Direction::In, &gain).await?);
        }
        for approval in &effects.approvals {
            report.approvals.push(self.approval(chain, approval, basis).await?);
        }
        let coin = native(chain);
        let usd_value = self.recent_value(chain, &coin, fee).await;
        if basis == Basis::Actual {
            report
                .coin_prices
                .extend(self.recent_price(chain, &coin).await.map(|price| (chain.key().clone(), price)));
        }
        report.network_fee =
            Some(NetworkFee { amount: fee.display(coin.decimals), symbol: coin.symbol, usd_value, basis });
        Ok(report)
    }

    /// Reads the prices that a report within these bounds will need, while its effects are still being found out.
    /// What is still to be signed gets new ones, and what is mined makes do with those of its planning.
    pub async fn prepare_report(&self, chain: &Chain, bounds: &Bounds, basis: Basis) {
        let received = bounds.receive.iter().flat_map(|bound| bound.any_of.iter().copied());
        let named = bounds.spend.iter().map(|bound| bound.asset).chain(received).chain([Asset::Native]);
        let assets: BTreeSet<Asset> = named.filter(|asset| !asset.is_nft()).collect();
        let price = |asset| async move {
            let token = self.token(chain, asset).await.ok()??;
            match basis == Basis::Actual {
                true => self.recent_value(chain, &token, Amount::ZERO).await,
                false => self.value(chain, &token, Amount::ZERO).await,
            }
        };
        join_all(Vec::from_iter(assets.into_iter().map(price))).await;
    }

    /// What a bridge brings the wallet. With `least`, it is still to come.
    pub async fn arrival(
        &self,
        chain: &Chain,
        wallet: Address,
        asset: Asset,
        amount: Amount,
        least: Option<Amount>,
    ) -> Result<Effect, Refusal> {
        let subject = Subject {
            chain,
            wallet,
            effects: &Effects::default(),
            bounds: &Bounds {
                receive: Vec::from_iter(least.map(|least| Receive::at_least(asset, wallet, least))),
                ..Bounds::default()
            },
            fee: Amount::ZERO,
            basis: if least.is_some() { Basis::Simulated } else { Basis::Actual },
            address_book: &[],
            unborn: None,
        };
        self.effect(&subject, Direction::In, &Change { holder: wallet, asset, amount }).await
    }

    async fn effect(
        &self,
        subject: &Subject<'_>,
        direction: Direction,
        change: &Change,
    ) -> Result<Effect, Refusal> {
        let Subject { chain, wallet, bounds, basis, .. } = *subject;
        let token = match subject.unborn.filter(|unborn| unborn.asset == change.asset) {
            Some(unborn) => unborn.clone(),
            None => self.token_or_unknown(chain, change.asset).await?,
        };
        let usd_value = match change.asset.is_nft() {
            true => match self.going_price(chain, wallet, change.asset, Purpose::Showing).await? {
                Some(price) => {
                    self.recent_value(chain, &native(chain), price.saturating_mul(change.amount)).await
                }
                None => None,
            },
            false => self.recent_value(chain, &token, change.amount).await,
        };
        let token_id =
            change.asset.token_id().map_or_else(|| Effect::ANY_ITEM.to_owned(), |id| id.to_string());
        let (limit, recipient) = match direction {
            Direction::In => (bounds.least_received(wallet, change.asset), None),
            Direction::Out => (bounds.most_spent(change.asset), subject.recipient_of(change.asset)),
        };
        let is_bounded =
            bounds.name(change.asset) || !(change.asset.is_nft() || bounds.is_linked(change.asset));
        // Of several names for one address, a trusted one says the most.
        let named = subject
            .address_book
            .iter()
            .filter(|entry| Some(entry.address) == recipient)
            .max_by_key(|entry| entry.trusted);
        let delivered = recipient
            .map(|to| subject.effects.gained(to, change.asset))
            .filter(|got| !got.is_zero() && *got < change.amount);
        Ok(Effect {
            direction,
            chain: chain.key().clone(),
            token: token.asset.contract(),
            verified: token.verified,
            amount: token.display(change.amount),
            multiplier: token.multiplier.map(|multiplier| multiplier.to_string()),
            delivered: delivered.map(|amount| token.display(amount)),
            raw_amount: change.amount,
            usd_value,
            token_id: change.asset.is_nft().then_some(token_id),
            limit: (basis == Basis::Simulated && is_bounded).then(|| token.display(limit)),
            recipient,
            recipient_name: named.map(|entry| entry.alias.to_string()),
            basis,
            symbol: token.symbol,
        })
    }

    pub async fn approval(
        &self,
        chain: &Chain,
        approval: &Approval,
        basis: Basis,
    ) -> Result<ApprovalEffect, Refusal> {
        let contract = approval.contract;
        let asset = if approval.extent.amount().is_some() {
            Asset::Erc20 { contract }
        } else {
            Asset::AnyItem { contract }
        };
        let token = self.token_or_unknown(chain, asset).await?;
        Ok(ApprovalEffect {
            token: Some(approval.contract),
            token_id: if let Extent::Item(id) = approval.extent { Some(id.to_string()) } else { None },
            spender: approval.spender,
            spender_name: chain.info.name_of(approval.spender).map(str::to_owned),
            amount: match approval.extent {
                Extent::Allowance(amount) | Extent::Permit2(amount) => display_allowance(&token, amount),
                Extent::Item(_) => "1".to_owned(),
                Extent::WholeCollection => ApprovalEffect::ALL_ITEMS.to_owned(),
            },
            basis,
            chain: token.chain,
            symbol: token.symbol,
        })
    }

    /// What moved is always shown, in raw units if nothing more is known of it.
    pub async fn token_or_unknown(&self, chain: &Chain, asset: Asset) -> Result<Token, Refusal> {
        let unknown = || Token::unknown(chain.key(), asset);
        if let Some(contract) = asset.contract().filter(|_| asset.is_nft()) {
            let known = self.collection_at(chain, contract).await?.map(|known| known.collection);
            return Ok(known.map_or_else(unknown, |Collection { name, verified, .. }| Token {
                symbol: name.clone(),
                name,
                verified,
                ..unknown()
            }));
        }
        Ok(self.token(chain, asset).await?.unwrap_or_else(unknown))
    }
}

pub fn display_allowance(token: &Token, amount: Amount) -> String {
    if amount.is_unlimited() { "unlimited".to_owned() } else { token.display(amount) }
}
