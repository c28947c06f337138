//! Decodes NFT transfers, Seaport's fills and cancellations, SeaDrop's stages and mints, and changes of metadata.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
};

use countersign_market::nfts::currencies;
use countersign_providers::{
    chain::contracts::NftVenue,
    nfts::{
        self, seadrop,
        seaport::{self, Touched},
    },
    tokens::{events::Emitted, logs},
};
use countersign_rules::{
    address::Address,
    asset::{Asset, ChainKey},
    nft::Side,
    nft::{Standard, TokenId},
    refusal::Refusal,
};
use countersign_store::{
    Result, Tx,
    nfts::{
        collections::{self, Sighting},
        events::{self, Cancellation, Event, Place},
        items, orders,
    },
};

use super::batch::Context;

/// Of one collection in one range. Past this, all between the lowest and the highest are read again.
const MOST_UPDATES: usize = 16;
/// They travel as one JSON value, which Postgres caps.
const EVENTS_PER_STATEMENT: usize = 20_000;

#[derive(Default)]
pub struct Rows {
    sightings: BTreeMap<Address, Sighting>,
    events: Vec<Event>,
    cancellations: Vec<Cancellation>,
    /// Those with a sale or a drop.
    followed: BTreeSet<Address>,
    /// Those whose supply, stage or metadata changed.
    changed: BTreeSet<Address>,
    updated_items: BTreeMap<Address, Vec<RangeInclusive<TokenId>>>,
    touched: Touched,
}

pub async fn decode(context: &Context<'_>, logs: &[Emitted]) -> std::result::Result<Rows, Refusal> {
    let Some(venue) = &context.chain.info.nfts else { return Ok(Rows::default()) };
    let mut rows = Rows {
        touched: Touched::by(logs.iter().map(|emitted| &emitted.log), venue.seaport),
        ..Rows::default()
    };
    for transaction in logs.chunk_by(|one, other| one.transaction_hash == other.transaction_hash) {
        rows.add_sales(context, venue, transaction);
        let mints: Vec<_> =
            transaction.iter().filter_map(|emitted| seadrop::minted(&emitted.log, venue)).collect();
        rows.followed.extend(mints.iter().map(|mint| mint.contract));
        for emitted in transaction {
            rows.add_log(context, venue, emitted, &mints);
        }
    }
    // A sale in the stablecoin is written at the rate that was noted last.
    if rows.events.iter().any(|event| event.price.is_none() && event.stated_price.is_some()) {
        context.market.rate(context.chain).await?;
    }
    Ok(rows)
}

fn place(context: &Context<'_>, emitted: &Emitted, part: usize) -> Place {
    let (block, tx_hash) = (emitted.block_number, emitted.transaction_hash);
    Place {
        block,
        position: (emitted.log_index << 24) + part as u64,
        time: context.span.time_of(emitted),
        tx_hash,
    }
}

impl Rows {
    fn add_sales(&mut self, context: &Context<'_>, venue: &NftVenue, transaction: &[Emitted]) {
        let logs: Vec<_> = transaction.iter().map(|emitted| &emitted.log).collect();
        let (info, stablecoin) = (&context.chain.info, currencies::stablecoin(context.chain));
        let [unit, wrapper] = [Side::Listing, Side::Offer].map(|side| info.nft_currency(side));
        for (part, sale) in seaport::sales(&logs, venue.seaport).into_iter().enumerate() {
            let place = place(context, &transaction[sale.at], part);
            let Some((contract, token_id)) =
                self.sight(sale.item, place).filter(|_| !sale.quantity.is_unlimited())
            else {
                continue;
            };
            self.followed.insert(contract);
            let paid_in = |either: [Asset; 2]| {
                Some(sale.price).filter(|price| either.contains(&sale.currency) && !price.is_unlimited())
            };
            self.events.push(Event {
                place,
                contract,
                kind: "sale",
                token_id,
                quantity: sale.quantity,
                sender: sale.seller,
                receiver: sale.buyer,
                price: paid_in([unit, wrapper]),
                stated_price: paid_in([wrapper, stablecoin])
                    .and_then(|price| currencies::stated(context.chain, sale.currency, price).ok()),
                order_hash: Some(sale.order),
            });
        }
    }

    fn add_log(
        &mut self,
        context: &Context<'_>,
        venue: &NftVenue,
        emitted: &Emitted,
        mints: &[seadrop::Minted],
    ) {
        let log = &emitted.log;
        // A contract can log any amount, and sums of such would overflow.
        let transfers = logs::transfers(log)
            .into_iter()
            .enumerate()
            .filter(|(_, one)| one.asset.is_nft() && !one.amount.is_unlimited());
        for (part, transfer) in transfers {
            let place = place(context, emitted, part);
            let Some((contract, token_id)) = self.sight(transfer.asset, place) else { continue };
            let is_mint = transfer.from == Address::ZERO;
            if is_mint || transfer.to == Address::ZERO {
                self.changed.insert(contract);
            }
            let paid =
                mints.iter().find(|mint| is_mint && (mint.contract, mint.minter) == (contract, transfer.to));
            self.events.push(Event {
                place,
                contract,
                kind: if is_mint { "mint" } else { "transfer" },
                token_id,
                quantity: transfer.amount,
                sender: transfer.from,
                receiver: transfer.to,
                price: paid.map(|mint| mint.unit_price),
                stated_price: None,
                order_hash: None,
            });
        }
        if let Some(order_hash) = seaport::cancelled(log, venue.seaport) {
            self.cancellations.push(Cancellation { place: place(context, emitted, 0), order_hash });
        } else if let Some(contract) = seadrop::restaged(log, venue) {
            let time = context.span.time_of(emitted);
            self.sightings.entry(contract).or_insert(Sighting { contract, standard: Standard::Erc721, time });
            self.followed.insert(contract);
            self.changed.insert(contract);
        } else if let Some(ids) = nfts::updated_items(log) {
            self.changed.insert(Address(log.address));
            self.updated_items.entry(Address(log.address)).or_default().push(ids);
        }
    }

    fn sight(&mut self, item: Asset, place: Place) -> Option<(Address, TokenId)> {
        let (contract, standard) = item.contract().zip(Standard::of(item))?;
        self.sightings.entry(contract).or_insert(Sighting { contract, standard, time: place.time });
        Some((contract, item.token_id()?))
    }

    pub async fn write(self, tx: &mut Tx, chain: &ChainKey) -> Result<()> {
        if !self.sightings.is_empty() {
            collections::note_seen(tx, chain, &self.sightings.into_values().collect::<Vec<_>>()).await?;
            for some in self.events.chunks(EVENTS_PER_STATEMENT) {
                events::add(tx, chain, some).await?;
            }
            collections::follow(&mut **tx, chain, &Vec::from_iter(self.followed)).await?;
        }
        if !self.cancellations.is_empty() {
            events::add_cancellations(tx, chain, &self.cancellations).await?;
        }
        if !self.changed.is_empty() {
            collections::make_due(&mut **tx, chain, &Vec::from_iter(self.changed)).await?;
        }
        for (contract, mut updates) in self.updated_items {
            let ends =
                updates.iter().map(|ids| *ids.start()).min().zip(updates.iter().map(|ids| *ids.end()).max());
            if let Some((first, last)) = ends.filter(|_| updates.len() > MOST_UPDATES) {
                updates = vec![first..=last];
            }
            for ids in &updates {
                items::make_due(&mut **tx, chain, contract, ids).await?;
            }
        }
        if !self.touched.is_nothing() {
            orders::make_due(
                &mut **tx,
                chain,
                &self.touched.orders,
                &self.touched.makers,
                &self.touched.items,
            )
            .await?;
        }
        Ok(())
    }
}
