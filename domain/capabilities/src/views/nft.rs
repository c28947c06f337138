//! The parts that NFT results are made of. A field that ends in `_eth` is in the market's unit, in display units, whatever
//! the currency that is paid.

use chrono::{DateTime, Utc};
use countersign_providers::{Chain, chain::contracts::NftVenue};
use countersign_rules::{
    address::{Address, Hash},
    amount::Amount,
    nft::{COIN_DECIMALS, Collection, OrderState, Side, StatedPrice, TokenId, coins},
};
use countersign_store::{
    Json,
    nfts::{
        book::Entry,
        collections::Known,
        rankings::Placed,
        stats::{Candle, Stats},
    },
};
use schemars::JsonSchema;
use serde::Serialize;
use ts_rs::TS;

/// The store states no price that is in the side's usual currency.
pub fn as_paid(chain: &Chain, side: Side, worth: Amount, stated: Option<Json<StatedPrice>>) -> StatedPrice {
    let currency = chain.info.symbol_of(chain.info.nft_currency(side));
    stated.map_or_else(
        || StatedPrice { amount: coins(worth), currency: currency.to_owned() },
        |stated| stated.0,
    )
}

/// "0.01 ETH", or "30 USDG (0.01 ETH)".
pub fn in_words(chain: &Chain, worth: Amount, stated: Option<&StatedPrice>) -> String {
    let unit = chain.info.nft_symbol();
    match stated {
        Some(stated) => format!("{stated} ({} {unit})", worth.display_briefly(COIN_DECIMALS)),
        None => format!("{} {unit}", coins(worth)),
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema, TS)]
pub struct OrderView {
    order_hash: Hash,
    protocol_address: Address,
    side: Side,
    /// Null for an offer on any item.
    token_id: Option<TokenId>,
    name: Option<String>,
    rank: Option<i32>,
    #[ts(inline)]
    price: StatedPrice,
    /// What price is worth.
    price_eth: String,
    maker: Address,
    expires_at: DateTime<Utc>,
    /// "server" or "opensea".
    source: String,
    status: OrderState,
}

impl OrderView {
    pub fn new(chain: &Chain, entry: Entry, venue: &NftVenue) -> Self {
        let Entry {
            hash,
            side,
            token_id,
            item_name,
            rank,
            maker,
            price,
            stated_price,
            ends_at,
            source,
            state,
            ..
        } = entry;
        Self {
            order_hash: hash,
            protocol_address: venue.seaport,
            side,
            token_id,
            name: item_name,
            rank,
            price: as_paid(chain, side, price, stated_price),
            price_eth: coins(price),
            maker,
            expires_at: ends_at,
            source,
            status: state,
        }
    }
}

/// Whose orders the floor, the listings and the offers are drawn from.
#[derive(Serialize, JsonSchema, TS)]
pub struct BookView {
    /// Of the fields that end in _eth.
    price_unit: String,
    includes_opensea: bool,
    /// When all of the collection's orders there were last read.
    opensea_synced_at: Option<DateTime<Utc>>,
    /// What OpenSea has and the book lacks: "other_currencies", "trait_offers", "other_kinds" or "dearer_listings".
    left_out: Vec<String>,
    pub note: String,
}

impl BookView {
    pub fn new(chain: &Chain, known: Option<&Known>) -> Self {
        let includes_opensea = chain.opensea.is_some();
        let opensea_synced_at = known.and_then(|known| known.opensea_synced_at).filter(|_| includes_opensea);
        let note = match (includes_opensea, known, opensea_synced_at) {
            (false, ..) => "The book holds only orders signed on this server.",
            (true, Some(_), None) => {
                "The book holds this server's orders, and may lack OpenSea's for this collection."
            }
            (true, ..) => "The book holds this server's orders and OpenSea's.",
        };
        let omissions = known.filter(|_| includes_opensea).map_or(&[][..], |known| &known.omissions);
        let sentences: Vec<_> =
            [note].into_iter().chain(omissions.iter().map(|one| one.sentence())).collect();
        let left_out = omissions.iter().map(ToString::to_string).collect();
        Self {
            price_unit: chain.info.nft_symbol().to_owned(),
            includes_opensea,
            opensea_synced_at,
            left_out,
            note: sentences.join(" "),
        }
    }
}

#[derive(Serialize, JsonSchema, TS)]
pub struct StatsView {
    #[ts(inline)]
    floor: Option<StatedPrice>,
    floor_eth: Option<String>,
    #[ts(inline)]
    best_offer: Option<StatedPrice>,
    best_offer_eth: Option<String>,
    last_sale_eth: Option<String>,
    listings: i64,
    offers: i64,
    /// Those whose holder the index has seen.
    items: Amount,
    holders: i64,
    sales_24h: i64,
    volume_24h_eth: String,
    mints_24h: i64,
    /// Since the index's first block.
    sales: i64,
    volume_eth: String,
}

impl StatsView {
    pub fn new(chain: &Chain, stats: Stats) -> Self {
        Self {
            floor: stats.floor.map(|worth| as_paid(chain, Side::Listing, worth, stats.stated_floor)),
            floor_eth: stats.floor.map(coins),
            best_offer: stats
                .best_offer
                .map(|worth| as_paid(chain, Side::Offer, worth, stats.stated_best_offer)),
            best_offer_eth: stats.best_offer.map(coins),
            last_sale_eth: stats.last_sale.map(coins),
            listings: stats.listings,
            offers: stats.offers,
            items: stats.items,
            holders: stats.holders,
            sales_24h: stats.day_sales,
            volume_24h_eth: coins(stats.day_volume),
            mints_24h: stats.day_mints,
            sales: stats.sales,
            volume_eth: coins(stats.volume),
        }
    }
}

#[derive(Serialize, JsonSchema, TS)]
pub struct CandleView {
    start: DateTime<Utc>,
    open_eth: String,
    high_eth: String,
    low_eth: String,
    close_eth: String,
    volume_eth: String,
    sales: i64,
}

impl From<Candle> for CandleView {
    fn from(Candle { start, open, high, low, close, volume, sales }: Candle) -> Self {
        let [open_eth, high_eth, low_eth, close_eth, volume_eth] =
            [open, high, low, close, volume].map(coins);
        Self { start, open_eth, high_eth, low_eth, close_eth, volume_eth, sales }
    }
}

/// A SeaDrop public stage.
#[derive(Serialize, JsonSchema, TS)]
pub struct DropView {
    /// "upcoming", "minting" or "ended".
    lifecycle: String,
    price_eth: String,
    starts_at: DateTime<Utc>,
    ends_at: DateTime<Utc>,
    max_per_wallet: i32,
    minted: Option<Amount>,
    max_supply: Option<Amount>,
}

impl DropView {
    pub fn of(known: &Known) -> Option<Self> {
        Some(Self {
            lifecycle: known.lifecycle.clone()?,
            price_eth: coins(known.mint_price?),
            starts_at: known.mint_starts_at?,
            ends_at: known.mint_ends_at?,
            max_per_wallet: known.mint_per_wallet?,
            minted: known.total_supply,
            max_supply: known.max_supply,
        })
    }
}

/// A collection in a list. Its figures are of the list's window, or else since the index's first block.
#[derive(Serialize, JsonSchema, TS)]
pub struct PlacedView {
    #[serde(flatten)]
    collection: Collection,
    #[ts(inline)]
    floor: Option<StatedPrice>,
    floor_eth: Option<String>,
    sales: i64,
    volume_eth: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    mints: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    drop: Option<DropView>,
    first_seen_at: DateTime<Utc>,
}

impl PlacedView {
    pub fn new(chain: &Chain, Placed { known, floor, stated_floor, sales, volume, mints }: Placed) -> Self {
        Self {
            drop: DropView::of(&known),
            first_seen_at: known.first_seen_at,
            collection: known.collection,
            floor: floor.map(|worth| as_paid(chain, Side::Listing, worth, stated_floor)),
            floor_eth: floor.map(coins),
            sales,
            volume_eth: coins(volume),
            mints,
        }
    }
}

#[derive(Serialize, JsonSchema, TS)]
pub struct ActivityView {
    /// "sale", "mint", "listing", "offer", "transfer" or "cancel".
    pub event_type: String,
    pub time: DateTime<Utc>,
    pub token_id: Option<TokenId>,
    pub quantity: Amount,
    /// The seller, the sender, or the order's maker.
    pub from: Option<Address>,
    pub to: Option<Address>,
    /// For the whole quantity. Null if there was none, or it was in a currency that this server does not trade.
    #[ts(inline)]
    pub price: Option<StatedPrice>,
    /// What price is worth; of a sale, when it was indexed.
    pub price_eth: Option<String>,
    pub order_hash: Option<Hash>,
    pub transaction_hash: Option<Hash>,
}

#[derive(Serialize, JsonSchema, TS)]
pub struct HolderView {
    pub address: Address,
    pub items: Amount,
    pub share_percent: String,
}

#[derive(Serialize, JsonSchema, TS)]
pub struct TraitView {
    pub trait_type: String,
    pub value: String,
    pub items: i32,
    pub share_percent: String,
}

#[derive(Serialize, JsonSchema, TS)]
pub struct RankedItem {
    pub token_id: TokenId,
    pub name: Option<String>,
    pub rank: i32,
}

#[derive(Serialize, JsonSchema, TS)]
pub struct HeldItem {
    pub collection: Collection,
    pub token_id: TokenId,
    pub quantity: Amount,
    pub name: Option<String>,
    pub image_url: Option<String>,
    pub rank: Option<i32>,
    /// What one goes for: the floor, or else the median of recent sales.
    pub value_eth: Option<String>,
}

#[derive(Serialize, JsonSchema, TS)]
pub struct OwnOrder {
    pub collection: Collection,
    #[serde(flatten)]
    pub order: OrderView,
}

/// To two decimals, rounded down.
pub fn percent(part: Amount, whole: Amount) -> String {
    Amount::from(u128::from(part.share_of(whole).map_or(0, |share| share.0))).display(2)
}
