//! What listing and offering have in common: each ends in orders to sign.

use std::time::Duration;

use countersign_market::nfts::currencies;
use countersign_providers::Chain;
use countersign_rules::{
    amount::{Amount, Bps},
    asset::{Asset, Token},
    nft::{Draft, Side, StatedPrice},
    refusal::{ErrorCode, Refusal},
    report::Warning,
    text::quoted,
};
use serde::{Deserialize, Serialize};

use super::inputs::OrderPrice;
use crate::Call;

/// An order's price, fixed in the currency that it is signed in.
#[derive(Deserialize, Serialize)]
pub struct Pricing {
    pub price: Amount,
    #[serde(default)]
    is_in_stablecoin: bool,
    /// About the currency.
    #[serde(default)]
    warnings: Vec<Warning>,
}

impl OrderPrice {
    /// The currency that the caller named, and the amount of it.
    fn as_asked(&self, chain: &Chain) -> Result<(Token, Amount), Refusal> {
        let stablecoin = currencies::token(chain, currencies::stablecoin(chain))?;
        match self {
            Self::Eth(eth) => Ok((currencies::unit(chain)?, eth.0)),
            Self::Named { number, symbol } if symbol.eq_ignore_ascii_case(&stablecoin.symbol) => {
                match stablecoin.amount(number)? {
                    amount if amount.is_unlimited() => Err(ErrorCode::InvalidInput
                        .because(format!("price_eth: That is more {symbol} than there is."))),
                    amount => Ok((stablecoin, amount)),
                }
            }
            Self::Named { symbol, .. } => Err(ErrorCode::InvalidInput.because(format!(
                "price_eth: Orders are in {2} or {0}, and not in {1}. Write 0.01, or 30 {0}.",
                stablecoin.symbol,
                quoted(symbol),
                chain.info.nft_symbol()
            ))),
        }
    }

    pub fn stated(&self, chain: &Chain) -> Result<StatedPrice, Refusal> {
        self.as_asked(chain).map(|(currency, amount)| StatedPrice::of(&currency, amount))
    }

    /// A price in ETH is converted if OpenSea has `required` the stablecoin.
    pub async fn fixed(
        &self,
        call: &Call<'_>,
        side: Side,
        draft: &Draft,
        required: Option<Asset>,
    ) -> Result<Pricing, Refusal> {
        let (chain, (asked, price)) = (call.chain, self.as_asked(call.chain)?);
        let stablecoin = currencies::token(chain, currencies::stablecoin(chain))?;
        let mut pricing = Pricing { price, is_in_stablecoin: asked == stablecoin, warnings: Vec::new() };
        if !pricing.is_in_stablecoin && required == Some(stablecoin.asset) {
            let rate = call.market().firm_rate(chain).await?;
            (pricing.price, pricing.is_in_stablecoin) =
                (rate.in_stablecoin(price, stablecoin.decimals, side), true);
            let message = format!(
                "OpenSea takes this collection's {side}s in {}, so {} is signed as {}.",
                stablecoin.symbol,
                StatedPrice::of(&asked, price),
                StatedPrice::of(&stablecoin, pricing.price)
            );
            pricing.warnings.push(Warning::new("price_converted", message));
        }
        let currency = pricing.currency(chain, side)?;
        if required.is_some_and(|required| required != currency.asset) {
            let message = format!(
                "OpenSea prices this collection's {side}s in another currency than {}, and may not show this one.",
                currency.symbol
            );
            pricing.warnings.push(Warning::new("other_currency", message));
        }
        if draft.proceeds(pricing.price).is_zero() {
            return Err(ErrorCode::InvalidInput
                .because("price_eth: So small a price leaves the seller nothing. Give a higher one."));
        }
        Ok(pricing)
    }
}

impl Pricing {
    pub fn currency(&self, chain: &Chain, side: Side) -> Result<Token, Refusal> {
        let asset = if self.is_in_stablecoin {
            currencies::stablecoin(chain)
        } else {
            currencies::usual(chain, side)
        };
        currencies::token(chain, asset)
    }
}

/// "for 7 days".
pub fn lasting(lifetime: Duration) -> String {
    let seconds = lifetime.as_secs();
    let units = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
    let (size, unit) =
        units.into_iter().find(|(size, _)| seconds.is_multiple_of(*size)).unwrap_or((1, "second"));
    format!("for {} {unit}{}", seconds / size, if seconds == size { "" } else { "s" })
}

pub fn warnings(chain: &Chain, draft: &Draft, pricing: &Pricing) -> Vec<Warning> {
    let fees = Bps(draft.fees.iter().map(|fee| fee.share.0).sum());
    let fees = (fees > Bps(0)).then(|| {
        Warning::new(
            "marketplace_fees",
            format!("The fees that OpenSea requires take {fees} of the price from the seller."),
        )
    });
    let reach = chain.opensea.is_none().then(|| {
        Warning::new(
            "server_book_only",
            "The order goes to this server's book alone, so only its customers see it.",
        )
    });
    pricing.warnings.iter().cloned().chain(fees).chain(reach).collect()
}
