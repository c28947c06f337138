//! Buys a token and sells it again, in simulation.

use countersign_market::{swaps::Ask, tokens::native};
use countersign_providers::venues::Exact;
use countersign_rules::{
    amount::{Amount, Bps},
    asset::Token,
    refusal::{ErrorCode, Refusal},
    report::Warning,
    usd::Usd,
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Call;

const TRIAL_SIZE: Usd = Usd::dollars(20);
/// A hundredth of a coin.
const UNPRICED_TRIAL_SIZE: u128 = 10u128.pow(16);

/// Null is what could not be tried.
#[derive(Default, Serialize, JsonSchema)]
pub struct Trial {
    can_buy: Option<bool>,
    pub can_sell: Option<bool>,
    buy_tax_bps: Option<Bps>,
    sell_tax_bps: Option<Bps>,
    transfer_tax_bps: Option<Bps>,
}

impl Trial {
    pub fn warning(&self, token: &Token, finding: &str) -> Option<Warning> {
        (self.can_sell == Some(false))
            .then(|| Warning::new("cannot_be_sold", format!("{} {finding}", token.label())))
    }
}

/// With the end of a sentence about the token.
pub async fn try_out(call: &Call<'_>, token: &Token) -> Result<(Trial, String), Refusal> {
    let (market, chain, coin, one_coin) =
        (call.market(), call.chain, native(call.chain), Amount::from(10u128.pow(18)));
    let worth = market.value(chain, &coin, one_coin).await;
    let amount = worth
        .map_or(UNPRICED_TRIAL_SIZE.into(), |worth| one_coin.scaled(TRIAL_SIZE.0.into(), worth.0.into()));
    let ask = Ask {
        chain,
        wallet: call.wallet.address,
        pay: &coin,
        receive: token,
        exact: Exact::Input,
        amount,
        spender: None,
    };
    let route = match market.route(ask).await {
        Ok(route) if route.only_wraps() => {
            return Ok((Trial::default(), "is the wrapped native coin, and needs no pool.".to_owned()));
        }
        Err(refusal) if refusal.error == ErrorCode::NoRoute => {
            return Ok((Trial::default(), "has no pool to be tried in.".to_owned()));
        }
        route => route?,
    };
    let Some(trip) = route.round_trip(ask).await? else {
        return Ok((
            Trial { can_buy: Some(false), ..Trial::default() },
            "could not be bought in simulation.".to_owned(),
        ));
    };
    let sale = trip.sale.map(|proceeds| (proceeds, route.fee_on_selling(proceeds)));
    let (can_sell, finding) = match &sale {
        Err(reason) => (false, format!("could be bought in simulation, but not sold again.{reason}")),
        Ok((proceeds, _)) if proceeds.times(2) < amount => {
            (false, "could be bought in simulation, but sold again only for less than half.".to_owned())
        }
        Ok((_, tax)) => (
            true,
            format!(
                "was bought and sold again in simulation, with a tax of {} on buying and {tax} on selling.",
                route.token_fee
            ),
        ),
    };
    let trial = Trial {
        can_buy: Some(true),
        can_sell: Some(can_sell),
        buy_tax_bps: Some(route.token_fee),
        sell_tax_bps: sale.ok().map(|(_, tax)| tax),
        transfer_tax_bps: trip.transfer.map(|delivered| route.fee_on_transfer(delivered)),
    };
    Ok((trial, finding))
}
