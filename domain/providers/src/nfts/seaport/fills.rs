//! What Seaport's logs say: sales, cancellations, and which orders to look at again.

use std::ops::RangeInclusive;

use alloy::{
    primitives::{B256, Log},
    sol_types::SolEvent,
};
use countersign_rules::{
    address::{Address, Hash},
    amount::Amount,
    asset::Asset,
    effects::{Effects, Ledger},
    nft::{Item, Order, TokenId, Word},
    refusal::Refusal,
};

use crate::{
    Chain,
    abi::{Erc721, Seaport},
    tokens::{
        events::{Emitted, Filter},
        logs::{event, transfers},
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sale {
    /// The place of its log among those given.
    pub at: usize,
    pub order: Hash,
    pub item: Asset,
    pub quantity: Amount,
    pub seller: Address,
    pub buyer: Address,
    pub currency: Asset,
    /// For the whole quantity. A bundle's price is shared evenly among its items.
    pub price: Amount,
    is_offer: bool,
}

/// A transaction that filled an order, and what that did to the order's maker.
pub struct Filling {
    pub tx_hash: Hash,
    pub block_number: u64,
    pub effects: Effects,
}

/// Whatever may have changed the state or the backing of an order.
#[derive(Default)]
pub struct Touched {
    pub orders: Vec<Hash>,
    pub makers: Vec<Address>,
    pub items: Vec<(Address, TokenId)>,
}

fn fulfilled(log: &Log, seaport: Address) -> Option<Seaport::OrderFulfilled> {
    event(log, 3).filter(|_| log.address == seaport.0)
}

pub fn cancelled(log: &Log, seaport: Address) -> Option<Hash> {
    event::<Seaport::OrderCancelled>(log, 3).filter(|_| log.address == seaport.0).map(|e| Hash(e.orderHash))
}

/// Who was paid in the native coin for the orders that `taker` filled.
pub(crate) fn native_payments(logs: &[Log], seaport: Address, taker: Address) -> Vec<(Address, Amount)> {
    let taken =
        logs.iter().filter_map(|log| fulfilled(log, seaport)).filter(|fill| fill.recipient == taker.0);
    let payments = taken.flat_map(|fill| fill.consideration).filter(|item| item.itemType == 0);
    payments.map(|item| (Address(item.recipient), Amount(item.amount))).collect()
}

/// Of one transaction. Both orders of a match log the same sale, which is counted once.
pub fn sales(logs: &[&Log], seaport: Address) -> Vec<Sale> {
    let mut sales: Vec<Sale> = Vec::new();
    let mut unmatched = 0;
    for (at, log) in logs.iter().enumerate().filter(|(_, log)| log.address == seaport.0) {
        if let Some(fill) = fulfilled(log, seaport) {
            sales.extend(sales_of(at, &fill));
        } else if let Some(matched) = event::<Seaport::OrdersMatched>(log, 1) {
            let recent = sales.split_off(unmatched);
            sales.extend(merged(recent, &matched.orderHashes));
            unmatched = sales.len();
        }
    }
    sales
}

fn merged(sales: Vec<Sale>, matched: &[B256]) -> Vec<Sale> {
    let (mut bids, mut rest): (Vec<Sale>, Vec<Sale>) =
        sales.into_iter().partition(|sale| sale.is_offer && matched.contains(&sale.order.0));
    rest.retain(|ask| {
        let is_its_bid =
            |bid: &&mut Sale| bid.is_offer && bid.item == ask.item && matched.contains(&ask.order.0);
        let Some(bid) = bids.iter_mut().find(is_its_bid) else { return true };
        *bid = Sale { seller: ask.seller, is_offer: false, ..*bid };
        false
    });
    rest.extend(bids);
    rest.sort_by_key(|sale| sale.at);
    rest
}

/// An asset, how much of it, and who got it.
type Moved = (Asset, Amount, Address);

/// What the maker gave, and what the maker asked to be given to anybody.
fn moved_by(fill: &Seaport::OrderFulfilled) -> (impl Iterator<Item = Moved>, impl Iterator<Item = Moved>) {
    fn moved(item_type: u8, token: Address, id: Word, amount: Amount, to: Address) -> Option<Moved> {
        let item = Item {
            item_type,
            token,
            identifier_or_criteria: id,
            ..Item::of(Asset::Native, amount, Some(to))
        };
        Some((item.asset()?, amount, to))
    }
    let offered = fill.offer.iter().filter_map(|i| {
        moved(i.itemType, Address(i.token), Word(i.identifier), Amount(i.amount), Address(fill.recipient))
    });
    let wanted = fill.consideration.iter().filter_map(|i| {
        moved(i.itemType, Address(i.token), Word(i.identifier), Amount(i.amount), Address(i.recipient))
    });
    (offered, wanted)
}

impl Chain {
    /// The order's fills in those blocks. For [`Chain::search_logs`].
    pub async fn fillings(
        &self,
        order: &Order,
        blocks: RangeInclusive<u64>,
    ) -> Result<Vec<Filling>, Refusal> {
        let (seaport, maker, hash) = (self.nft_venue()?.seaport, order.offerer, super::hash(order));
        let filter = Filter::of(seaport, &[Seaport::OrderFulfilled::SIGNATURE_HASH, maker.0.into_word()]);
        let filling = |emitted: &Emitted| {
            let fill = fulfilled(&emitted.log, seaport).filter(|fill| fill.orderHash == hash.0)?;
            let ((offered, wanted), mut ledger) = (moved_by(&fill), Ledger::default());
            offered.for_each(|(asset, amount, _)| ledger.debit(asset, maker, amount));
            wanted.for_each(|(asset, amount, to)| ledger.credit(asset, to, amount));
            let effects = ledger.into_effects(maker, Vec::new());
            Some(Filling { tx_hash: emitted.transaction_hash, block_number: emitted.block_number, effects })
        };
        Ok(self.logs(&filter, blocks).await?.iter().filter_map(filling).collect())
    }
}

fn sales_of(at: usize, fill: &Seaport::OrderFulfilled) -> Vec<Sale> {
    let (offered, wanted) = moved_by(fill);
    let (items_given, coins_given): (Vec<_>, Vec<_>) = offered.partition(|(asset, ..)| asset.is_nft());
    let (items_wanted, coins_wanted): (Vec<_>, Vec<_>) = wanted.partition(|(asset, ..)| asset.is_nft());
    let (offerer, is_offer) = (Address(fill.offerer), items_given.is_empty());
    let (items, coins) = if is_offer { (&items_wanted, coins_given) } else { (&items_given, coins_wanted) };
    let Some((currency, ..)) = coins.first().copied() else { return Vec::new() };
    let total: Amount =
        coins.iter().filter(|(asset, ..)| *asset == currency).map(|(_, amount, _)| *amount).sum();
    let sale = |(item, quantity, receiver): &Moved| Sale {
        at,
        order: Hash(fill.orderHash),
        item: *item,
        quantity: *quantity,
        seller: if is_offer { Address(fill.recipient) } else { offerer },
        // A private listing names its buyer as a consideration.
        buyer: items_wanted
            .iter()
            .find(|(asset, ..)| !is_offer && asset == item)
            .map_or(*receiver, |(.., to)| *to),
        currency,
        price: total.scaled(Amount::ONE, (items.len() as u128).into()),
        is_offer,
    };
    items.iter().map(sale).collect()
}

impl Touched {
    pub fn by<'a>(logs: impl Iterator<Item = &'a Log>, seaport: Address) -> Self {
        let mut touched = Self::default();
        for log in logs {
            let fill = fulfilled(log, seaport);
            touched
                .orders
                .extend(fill.as_ref().map(|fill| Hash(fill.orderHash)).or_else(|| cancelled(log, seaport)));
            // One fill can use up the balance behind its maker's other offers.
            let spender =
                fill.filter(|fill| fill.offer.iter().any(|item| item.itemType == 1)).map(|fill| fill.offerer);
            let maker = spender
                .or_else(|| event::<Seaport::CounterIncremented>(log, 2).map(|e| e.offerer))
                .or_else(|| event::<Erc721::ApprovalForAll>(log, 3).map(|e| e.owner));
            touched.makers.extend(maker.map(Address));
            touched.items.extend(
                transfers(log).iter().filter_map(|one| one.asset.contract().zip(one.asset.token_id())),
            );
        }
        touched
    }

    pub fn is_nothing(&self) -> bool {
        self.orders.is_empty() && self.makers.is_empty() && self.items.is_empty()
    }
}
