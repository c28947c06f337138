//! Seaport orders: the two plain shapes that the book takes, and what filling one does.

use std::{fmt, str::FromStr};

use alloy_primitives::{B256, U256};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Collection, Standard, TokenId};
use crate::{
    address::{Address, Hash},
    amount::{Amount, Bps},
    asset::Asset,
    effects::{Effects, Ledger},
    text_form::{json_text, sql_text},
};

/// Each payment costs the taker gas.
const MOST_PAYMENTS: usize = 10;

/// A 256-bit number that is no amount. It is written in decimal, as a string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Word(pub U256);

impl FromStr for Word {
    type Err = alloy_primitives::ruint::ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

json_text!(Word);

/// Seaport's `OrderComponents`. As JSON it is the EIP-712 message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Order {
    pub offerer: Address,
    pub zone: Address,
    pub offer: Vec<Item>,
    pub consideration: Vec<Item>,
    /// Bit 0: it may fill in part. Bit 1: its zone must agree to a fill.
    pub order_type: u8,
    pub start_time: Word,
    pub end_time: Word,
    pub zone_hash: Hash,
    pub salt: Word,
    pub conduit_key: Hash,
    pub counter: Word,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    pub item_type: u8,
    pub token: Address,
    pub identifier_or_criteria: Word,
    pub start_amount: Amount,
    pub end_amount: Amount,
    /// Of a consideration.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recipient: Option<Address>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    TS,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Side {
    Listing,
    Offer,
}

sql_text!(Side);

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    TS,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum OrderState {
    /// A wallet was given it, and may have signed it.
    Unsigned,
    Open,
    /// Its maker no longer has, or no longer allows, what it offers. It opens again if that changes.
    Unbacked,
    /// OpenSea no longer lists it.
    Delisted,
    Filled,
    Cancelled,
    Expired,
}

sql_text!(OrderState);

impl OrderState {
    /// By the chain. Short of a reorg, it can never be filled again.
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Filled | Self::Cancelled | Self::Expired)
    }
}

/// What an order asks, for each unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Terms {
    pub side: Side,
    pub contract: Address,
    pub standard: Standard,
    /// `None` for an offer on any item of the collection.
    pub token_id: Option<TokenId>,
    pub quantity: u32,
    pub currency: Asset,
    /// What the buyer pays.
    pub price: Amount,
    /// What the seller is left with.
    pub proceeds: Amount,
}

/// A part of the price that goes to somebody other than the seller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fee {
    pub recipient: Address,
    pub share: Bps,
}

/// All that an order of ours has besides its item and its price. With that frozen, signing twice gives the same order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Draft {
    pub maker: Address,
    pub starts_at: u64,
    pub ends_at: u64,
    pub salt: Word,
    pub counter: Word,
    pub conduit_key: Hash,
    /// With its zone hash.
    pub zone: Option<(Address, Hash)>,
    pub fees: Vec<Fee>,
}

impl Fee {
    /// Rounded up: OpenSea reads a fee that is one unit short of 2.5% as 2.49%, and refuses the order.
    fn of(self, price: Amount) -> Amount {
        price.less(Bps(Bps::WHOLE.0.saturating_sub(self.share.0)))
    }
}

impl Item {
    pub fn of(asset: Asset, amount: Amount, recipient: Option<Address>) -> Self {
        let item_type = match asset {
            Asset::Native => 0,
            Asset::Erc20 { .. } => 1,
            Asset::Erc721 { .. } => 2,
            Asset::Erc1155 { .. } => 3,
            Asset::AnyItem { .. } => 4,
        };
        Self {
            item_type,
            token: asset.contract().unwrap_or(Address::ZERO),
            identifier_or_criteria: Word(asset.token_id().map_or(U256::ZERO, |id| id.0)),
            start_amount: amount,
            end_amount: amount,
            recipient,
        }
    }

    /// `None` for an item that is chosen by a proof, and for one that Seaport would refuse.
    pub fn asset(&self) -> Option<Asset> {
        let (contract, Word(token_id)) = (self.token, self.identifier_or_criteria);
        match (self.item_type, token_id.is_zero()) {
            (0, true) if contract == Address::ZERO => Some(Asset::Native),
            (1, true) => Some(Asset::Erc20 { contract }),
            (2, _) => Some(Asset::Erc721 { contract, token_id }),
            (3, _) => Some(Asset::Erc1155 { contract, token_id }),
            (4 | 5, true) => Some(Asset::AnyItem { contract }),
            _ => None,
        }
    }
}

impl Draft {
    /// In the native coin.
    pub fn listing(&self, item: Asset, price: Amount) -> Order {
        self.listing_in(Asset::Native, item, price)
    }

    pub fn listing_in(&self, currency: Asset, item: Asset, price: Amount) -> Order {
        let wanted = Item::of(currency, self.proceeds(price), Some(self.maker));
        self.order(Item::of(item, Amount::ONE, None), wanted, self.fee_items(currency, price))
    }

    /// What the fees leave the seller.
    pub fn proceeds(&self, price: Amount) -> Amount {
        price.saturating_sub(self.fees.iter().map(|fee| fee.of(price)).sum())
    }

    /// With no id, for any item of the collection.
    pub fn offer(
        &self,
        collection: &Collection,
        id: Option<TokenId>,
        currency: Address,
        price: Amount,
    ) -> Order {
        let coin = Asset::Erc20 { contract: currency };
        let mut wanted = Item::of(
            id.map_or(collection.any_item(), |id| collection.item(id)),
            Amount::ONE,
            Some(self.maker),
        );
        wanted.item_type += u8::from(id.is_none() && collection.standard == Standard::Erc1155);
        self.order(Item::of(coin, price, None), wanted, self.fee_items(coin, price))
    }

    /// Seaport refuses an item of nothing.
    fn fee_items(&self, coin: Asset, price: Amount) -> Vec<Item> {
        let items = self.fees.iter().map(|fee| Item::of(coin, fee.of(price), Some(fee.recipient)));
        items.filter(|item| !item.start_amount.is_zero()).collect()
    }

    pub fn order(&self, offered: Item, wanted: Item, fees: Vec<Item>) -> Order {
        let (zone, zone_hash) = self.zone.unwrap_or((Address::ZERO, Hash(B256::ZERO)));
        Order {
            offerer: self.maker,
            zone,
            offer: vec![offered],
            consideration: [wanted].into_iter().chain(fees).collect(),
            order_type: if self.zone.is_some() { 2 } else { 0 },
            start_time: Word(U256::from(self.starts_at)),
            end_time: Word(U256::from(self.ends_at)),
            zone_hash,
            salt: self.salt,
            conduit_key: self.conduit_key,
            counter: self.counter,
        }
    }
}

impl Order {
    pub fn recipients(&self) -> impl Iterator<Item = Address> {
        self.consideration.iter().filter_map(|item| item.recipient)
    }

    pub fn starts_at(&self) -> u64 {
        self.start_time.0.saturating_to()
    }

    /// Seaport fills it only before this Unix time.
    pub fn ends_at(&self) -> u64 {
        self.end_time.0.saturating_to()
    }

    pub fn needs_its_zone(&self) -> bool {
        self.order_type & 2 != 0
    }

    /// `None` unless it sells or buys one NFT for one currency, at a fixed price and a unit at a time.
    pub fn terms(&self) -> Option<Terms> {
        let ([offered], [first, rest @ ..]) = (&self.offer[..], &self.consideration[..]) else { return None };
        let (side, nft, coin, payments) = match offered.asset()? {
            coin @ Asset::Erc20 { .. } if first.recipient == Some(self.offerer) => {
                (Side::Offer, first, coin, rest)
            }
            Asset::Erc721 { .. } | Asset::Erc1155 { .. } => (
                Side::Listing,
                offered,
                first.asset().filter(|coin| !coin.is_nft())?,
                &self.consideration[..],
            ),
            _ => return None,
        };
        let (item, units) = (nft.asset().filter(|asset| asset.is_nft())?, nft.start_amount);
        let is_fixed = |item: &Item| {
            let amount = item.start_amount;
            amount == item.end_amount
                && !amount.is_zero()
                && !amount.is_unlimited()
                && amount.0.checked_rem(units.0) == Some(U256::ZERO)
        };
        let splits = self.order_type & 1 != 0 && !matches!(item, Asset::Erc721 { .. });
        let is_plain = self.order_type <= 3
            && (units == Amount::ONE || splits)
            && payments.len() <= MOST_PAYMENTS
            && self.offer.iter().chain(&self.consideration).all(is_fixed)
            && payments.iter().all(|payment| payment.asset() == Some(coin) && payment.recipient.is_some());
        let paid = |to: Option<Address>| -> Amount {
            payments
                .iter()
                .filter(|one| to.is_none() || one.recipient == to)
                .map(|one| one.start_amount)
                .sum()
        };
        let (price, proceeds) = match side {
            Side::Listing => (paid(None), paid(Some(self.offerer))),
            Side::Offer => (offered.start_amount, offered.start_amount.saturating_sub(paid(None))),
        };
        (is_plain && (side == Side::Listing || !proceeds.is_zero())).then_some(Terms {
            side,
            contract: nft.token,
            standard: if nft.item_type % 2 == 0 { Standard::Erc721 } else { Standard::Erc1155 },
            token_id: item.token_id(),
            quantity: units.0.try_into().ok()?,
            currency: coin,
            price: price.scaled(Amount::ONE, units),
            proceeds: proceeds.scaled(Amount::ONE, units),
        })
    }

    /// What Seaport lets a fill of all of them do to the wallet: the offered items leave, and every consideration is paid.
    /// `None` if one is not that wallet's, or has no one outcome.
    pub fn effects_if_filled(orders: &[Self], wallet: Address) -> Option<Effects> {
        let mut ledger = Ledger::default();
        let fixed = |item: &Item| item.asset().filter(|_| item.start_amount == item.end_amount);
        for order in orders {
            (order.offerer == wallet).then_some(())?;
            for item in &order.offer {
                ledger.debit(fixed(item)?, wallet, item.start_amount);
            }
            for item in &order.consideration {
                ledger.credit(fixed(item)?, item.recipient?, item.start_amount);
            }
        }
        Some(ledger.into_effects(wallet, Vec::new()))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const fn address(byte: u8) -> Address {
        Address(alloy_primitives::Address::repeat_byte(byte))
    }

    const MAKER: Address = address(1);
    const WRAPPER: Address = address(2);
    const ID: TokenId = TokenId(U256::ONE);

    fn draft(shares: &[u32]) -> Draft {
        Draft {
            maker: MAKER,
            starts_at: 0,
            ends_at: 1,
            salt: Word::default(),
            counter: Word::default(),
            conduit_key: Hash(B256::ZERO),
            zone: None,
            fees: shares.iter().map(|share| Fee { recipient: address(9), share: Bps(*share) }).collect(),
        }
    }

    fn collection(standard: Standard) -> Collection {
        Collection {
            slug: String::new(),
            name: String::new(),
            contract_address: address(3),
            standard,
            verified: false,
        }
    }

    #[test]
    fn an_order_that_asks_for_anything_more_is_not_taken() {
        let cats = collection(Standard::Erc721);
        let offer = draft(&[100]).offer(&cats, Some(ID), WRAPPER, 1_000.into());
        let listing = draft(&[100]).listing(cats.item(ID), 1_000.into());
        let twists: [fn(&mut Order); 7] = [
            |order| order.consideration[1].end_amount = 999.into(),
            |order| order.consideration[1].token = address(7),
            |order| order.consideration[1].item_type = 2,
            |order| order.offer.push(order.offer[0]),
            |order| order.consideration.extend([order.consideration[1]; MOST_PAYMENTS]),
            |order| order.order_type = 4,
            |order| order.offer[0].item_type = 4,
        ];
        for (at, twist) in twists.iter().enumerate() {
            for mut order in [offer.clone(), listing.clone()] {
                assert!(order.terms().is_some());
                twist(&mut order);
                assert_eq!(order.terms(), None, "twist {at}");
            }
        }
        assert_eq!(draft(&[10_000]).offer(&cats, None, WRAPPER, 1_000.into()).terms(), None);
    }

    #[test]
    fn a_lot_is_priced_by_the_unit_if_it_can_be_split() {
        let lot = |price: u128, order_type| {
            let item = Item::of(collection(Standard::Erc1155).item(ID), 4.into(), None);
            let order =
                draft(&[]).order(item, Item::of(Asset::Native, price.into(), Some(MAKER)), Vec::new());
            Order { order_type, ..order }.terms().map(|terms| (terms.quantity, terms.price))
        };
        assert_eq!([lot(100, 1), lot(100, 0), lot(101, 1)], [Some((4, 25.into())), None, None]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn our_orders_read_back_as_they_were_asked(
            price in 1..u128::from(u64::MAX),
            shares in prop::collection::vec(0..1_000u32, 0..3),
            is_edition in any::<bool>(),
            id in prop::option::of(Just(ID)),
        ) {
            let items = collection(if is_edition { Standard::Erc1155 } else { Standard::Erc721 });
            let fees: u128 = shares.iter().map(|share| (price * u128::from(*share)).div_ceil(10_000)).sum();
            prop_assume!(fees < price);
            let terms = |side, token_id, currency| Terms {
                side, currency, contract: items.contract_address, standard: items.standard, token_id, quantity: 1,
                price: price.into(), proceeds: (price - fees).into(),
            };
            let listing = draft(&shares).listing(items.item(ID), price.into());
            let offer = draft(&shares).offer(&items, id, WRAPPER, price.into());
            prop_assert_eq!(listing.terms(), Some(terms(Side::Listing, Some(ID), Asset::Native)));
            let token = Asset::Erc20 { contract: WRAPPER };
            let in_token = draft(&shares).listing_in(token, items.item(ID), price.into());
            prop_assert_eq!(in_token.terms(), Some(terms(Side::Listing, Some(ID), token)));
            prop_assert_eq!(offer.terms(), Some(terms(Side::Offer, id, token)));

            let sold = Order::effects_if_filled(&[listing], MAKER).unwrap();
            prop_assert_eq!((sold.lost(items.item(ID)), sold.gained(MAKER, Asset::Native)), (Amount::ONE, (price - fees).into()));
            let bought = Order::effects_if_filled(std::slice::from_ref(&offer), MAKER).unwrap();
            prop_assert_eq!((bought.lost(Asset::Erc20 { contract: WRAPPER }), bought.gained(MAKER, items.any_item())), (price.into(), Amount::ONE));
            prop_assert_eq!(Order::effects_if_filled(&[offer], WRAPPER), None);
        }
    }
}
