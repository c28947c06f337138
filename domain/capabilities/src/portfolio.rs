//! What one address holds on one chain, with what it cost and how the day has moved it.

use std::collections::HashMap;

use chrono::{TimeDelta, Utc};
use countersign_market::{balances::Holding, nfts::currencies, swaps::pooled};
use countersign_providers::Chain;
use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::ChainKey,
    portfolio::{Movement, Position, Profit},
    refusal::Refusal,
    usd::{Price, Usd},
};
use countersign_store::{
    index::{candles, wallets},
    nfts::Slice,
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Call, views::Balance};

/// Each is checked on the chain, and anyone can send a wallet more.
const MOST_ITEMS: u16 = 500;

pub struct Place {
    pub positions: Vec<PositionView>,
    pub collections: Vec<CollectionHeld>,
    pub indexed_from: Option<u64>,
    pub unavailable_sources: Vec<&'static str>,
}

#[derive(Serialize, JsonSchema)]
pub struct PositionView {
    /// These two are set with `everywhere`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wallet: Option<Address>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chain: Option<ChainKey>,
    #[serde(flatten)]
    pub balance: Balance,
    /// The average cost of the part whose cost is known.
    cost_basis_usd: Option<Usd>,
    /// It counts in no profit.
    amount_of_unknown_cost: String,
    unrealized_pnl_usd: Option<String>,
    realized_pnl_usd: String,
    /// Of its price, if the index has a swap of it in the last 24 hours.
    #[serde(skip_serializing_if = "Option::is_none")]
    day_change_percent: Option<String>,
    #[serde(skip)]
    pub figures: Figures,
}

#[derive(Clone, Copy, Default)]
pub struct Figures {
    pub unrealized: Profit,
    pub realized: Profit,
    pub of_unknown_cost: Usd,
    /// What is held now, at today's price against that of a day ago.
    pub day: Option<Profit>,
}

#[derive(Serialize, JsonSchema)]
pub struct CollectionHeld {
    wallet: Address,
    chain: ChainKey,
    name: String,
    contract_address: Address,
    pub verified: bool,
    items: Amount,
    /// At the floor, or else the median of recent sales.
    pub usd_value: Option<Usd>,
}

impl Place {
    pub async fn read(
        call: &Call<'_>,
        chain: &Chain,
        holder: Address,
        with_nfts: bool,
    ) -> Result<Self, Refusal> {
        let nfts =
            async { if with_nfts { collections(call, chain, holder).await } else { Ok((Vec::new(), true)) } };
        let (holdings, (collections, has_all_items)) =
            futures::try_join!(call.holdings(chain, holder), nfts)?;
        let tokens = Vec::from_iter(holdings.all.iter().map(|holding| pooled(chain, &holding.token)));
        let held = holdings.all.iter().filter(|holding| holding.priced.is_some());
        let held = Vec::from_iter(held.map(|holding| pooled(chain, &holding.token)));
        let own = if call.owns(holder) { &tokens[..] } else { &[] };
        let (movements, moves) = futures::try_join!(
            wallets::movements(call.pool(), chain.key(), holder, own),
            candles::moves(call.pool(), chain.key(), &held, Utc::now() - TimeDelta::days(1))
        )?;
        let mut histories = HashMap::<_, Vec<Movement>>::new();
        movements
            .into_iter()
            .for_each(|(token, movement)| histories.entry(Some(token)).or_default().push(movement));
        let view = |holding: &Holding| {
            let (token, contract) = (&holding.token, pooled(chain, &holding.token));
            let day_ago = match chain.info.is_stablecoin(contract) {
                true => holding.priced.as_ref().map(|priced| priced.price.clone()),
                false => moves.get(&contract).map(|moved| moved.open.of_whole(token.decimals)),
            };
            position(holding, histories.get(&token.asset.contract()).map_or(&[], Vec::as_slice), day_ago)
        };
        let positions = holdings.all.iter().filter_map(view).collect();
        let mut unavailable_sources = holdings.unavailable_sources;
        unavailable_sources.extend((!has_all_items).then_some("nft_inventory"));
        Ok(Self { positions, collections, indexed_from: holdings.indexed_from, unavailable_sources })
    }
}

/// `None` for what is not held and has made nothing.
fn position(holding: &Holding, history: &[Movement], day_ago: Option<Price>) -> Option<PositionView> {
    let (token, balance) = (&holding.token, Balance::of(holding)?);
    let Position { costed, uncosted, realized } = Position::of(history, balance.raw_amount);
    let price = holding.priced.as_ref().map(|priced| &priced.price);
    let value = |amount| price.map(|price| price.value_of(amount, token.decimals));
    let unrealized = value(costed.amount)
        .filter(|_| !costed.amount.is_zero())
        .map(|proceeds| Profit { proceeds, cost: costed.usd });
    let day = value(balance.raw_amount).zip(day_ago.as_ref());
    let day = day
        .map(|(proceeds, then)| Profit { proceeds, cost: then.value_of(balance.raw_amount, token.decimals) });
    (!balance.raw_amount.is_zero() || realized.proceeds != realized.cost).then(|| PositionView {
        wallet: None,
        chain: None,
        cost_basis_usd: (!costed.amount.is_zero()).then_some(costed.usd),
        amount_of_unknown_cost: token.display(uncosted),
        unrealized_pnl_usd: unrealized.map(|profit| profit.to_string()),
        realized_pnl_usd: realized.to_string(),
        day_change_percent: day_ago.zip(price).map(|(then, now)| then.change_to(now).to_string()),
        figures: Figures {
            unrealized: unrealized.unwrap_or_default(),
            realized,
            of_unknown_cost: value(uncosted).unwrap_or_default(),
            day,
        },
        balance,
    })
}

/// With whether those are all.
async fn collections(
    call: &Call<'_>,
    chain: &Chain,
    wallet: Address,
) -> Result<(Vec<CollectionHeld>, bool), Refusal> {
    // With no NFT market, the index has only the items of customers.
    if chain.info.nfts.is_none() && !call.owns(wallet) {
        return Ok((Vec::new(), false));
    }
    let (items, more) = call
        .services
        .held_items(chain, wallet, call.owns(wallet), Slice { offset: 0, limit: MOST_ITEMS })
        .await?;
    let mut all = Vec::<CollectionHeld>::new();
    for item in items {
        let (unit, collection) = (currencies::unit(chain)?, item.collection);
        let value = match item.value_eth.and_then(|each| unit.amount(&each.parse().ok()?).ok()) {
            Some(each) => call.market().value(chain, &unit, each.saturating_mul(item.quantity)).await,
            None => None,
        };
        match all.iter_mut().find(|held| held.contract_address == collection.contract_address) {
            Some(held) => {
                held.items = held.items.saturating_add(item.quantity);
                held.usd_value = held
                    .usd_value
                    .into_iter()
                    .chain(value)
                    .reduce(|one, other| [one, other].into_iter().sum());
            }
            None => all.push(CollectionHeld {
                wallet,
                chain: chain.key().clone(),
                name: collection.name,
                contract_address: collection.contract_address,
                verified: collection.verified,
                items: item.quantity,
                usd_value: value,
            }),
        }
    }
    Ok((all, more.is_none()))
}
