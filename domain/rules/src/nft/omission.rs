//! What OpenSea lists of a collection and the order book does not take.

use crate::text_form::sql_text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Omission {
    OtherCurrencies,
    TraitOffers,
    /// Whatever is not one item at a fixed price.
    OtherKinds,
    DearerListings,
}

sql_text!(Omission);

impl Omission {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::OtherCurrencies => "Orders in currencies that this server does not trade are left out.",
            Self::TraitOffers => "Offers on items with certain traits are left out.",
            Self::OtherKinds => "Bundles, auctions and private listings are left out.",
            Self::DearerListings => "Listings past OpenSea's cheapest 500 are left out.",
        }
    }
}
