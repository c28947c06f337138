//! How a purchase comes by what its listings ask for: it has that, swaps for it, or bridges first.

use countersign_market::{bridging::BridgeRoute, nfts::currencies, swaps};
use countersign_providers::{Chain, tokens::probe::Probe};
use countersign_rules::{
    amount::Amount,
    asset::{ChainKey, Token, TokenName},
    number::Number,
    refusal::{ErrorCode, Refusal},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::tools::tokens::crossing;
use crate::{
    Call,
    tools::tokens::{
        token_bridge::{ChainName, Deposit},
        trade::{Asked, Limits, Size, Trade},
    },
};

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Payment {
    /// Another chain to bridge the funds from first.
    source_chain: Option<ChainName>,
    /// Symbol or address, on source_chain; default: the listing's currency, then ETH. Another is swapped.
    payment_token: Option<TokenName>,
}

/// What the chosen listings ask for.
#[derive(Clone, Copy, Default)]
pub struct Bill {
    pub coins: Amount,
    pub stablecoins: Amount,
    /// Of `stablecoins`, in the native coin.
    pub stablecoins_worth: Amount,
    /// The caller's limit for all of them, in the native coin.
    pub ceiling: Amount,
}

#[derive(Deserialize, Serialize)]
pub struct Funding {
    /// With the least that must arrive.
    pub bridge: Option<(Deposit, Amount)>,
    pub swap: Option<Trade>,
    /// The most that it comes to in the native coin, if any listing is in the stablecoin. A snipe's budget counts it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cost: Option<Amount>,
}

impl Payment {
    fn source<'a>(&self, call: &Call<'a>) -> Result<Option<&'a Chain>, Refusal> {
        crossing::source(call, self.source_chain.as_ref())
    }

    pub fn first_chain(&self, call: &Call<'_>) -> Result<Option<ChainKey>, Refusal> {
        crossing::first_chain(call, self.source_chain.as_ref())
    }

    /// The token on the call's chain that pays, and the way by which it gets there.
    async fn token(&self, call: &Call<'_>) -> Result<(Token, Option<BridgeRoute>), Refusal> {
        let (market, named) = (call.market(), self.payment_token.as_ref());
        let Some(source) = self.source(call)? else {
            let token = match named {
                Some(name) => market.resolve(call.chain, name).await?,
                None => currencies::unit(call.chain)?,
            };
            return Ok((token, None));
        };
        let route = crossing::route(call, source, named, call.chain.info.nft_unit()).await?;
        Ok((route.arrives.clone(), Some(route)))
    }

    /// The words that end the title.
    pub async fn understand(&self, call: &Call<'_>) -> Result<String, Refusal> {
        Ok(match (self.token(call).await?, self.source(call)?) {
            ((_, Some(route)), Some(source)) => {
                format!(", paid in {} from {}", route.leaves.label(), source.info.name)
            }
            ((token, _), _) if token.asset == call.chain.info.nft_unit() => String::new(),
            ((token, _), _) => format!(", paid in {}", token.label()),
        })
    }

    pub async fn funding(&self, call: &Call<'_>, bill: Bill) -> Result<Funding, Refusal> {
        let ((token, route), wallet) = (self.token(call).await?, call.wallet.address);
        let (unit, stablecoin) = (
            currencies::unit(call.chain)?,
            currencies::token(call.chain, currencies::stablecoin(call.chain))?,
        );
        let (direct, coins_to_get, mut stablecoins_to_get) = match token.asset {
            asset if asset == unit.asset => (bill.coins, Amount::ZERO, bill.stablecoins),
            asset if asset == stablecoin.asset => (bill.stablecoins, bill.coins, Amount::ZERO),
            _ => (Amount::ZERO, bill.coins, bill.stablecoins),
        };
        if self.payment_token.is_none() && route.is_none() && !stablecoins_to_get.is_zero() {
            let held = call.chain.probe(Probe::Balance { holder: wallet, asset: stablecoin.asset }).await?;
            stablecoins_to_get = stablecoins_to_get.saturating_sub(held);
        }
        let mut cost = bill.coins.saturating_add(bill.stablecoins_worth);
        let swap = match (coins_to_get.is_zero(), stablecoins_to_get.is_zero()) {
            (true, true) => None,
            (false, true) => Some(swap_for(call, &token, &unit, coins_to_get).await?),
            (true, false) => {
                let mut swap = swap_for(call, &token, &stablecoin, stablecoins_to_get).await?;
                if swaps::pooled(call.chain, &token) == swaps::pooled(call.chain, &unit) {
                    let rest = cost
                        .saturating_sub(bill.stablecoins_worth.scaled(stablecoins_to_get, bill.stablecoins));
                    cap(call, &mut swap, bill.ceiling.saturating_sub(rest)).await?;
                    cost = rest.saturating_add(swap.spend);
                }
                Some(swap)
            }
            (false, false) => {
                return Err(ErrorCode::Unsupported.because(format!(
                    "Listings in both {} and {} can be bought together only if payment_token is one of the two.",
                    unit.symbol, stablecoin.symbol
                )).or_to_people(format!("Buying them with the others needs payment in {} or {}.", unit.symbol, stablecoin.symbol)));
            }
        };
        let cost = (!bill.stablecoins.is_zero()).then_some(cost);
        let Some(route) = route else { return Ok(Funding { bridge: None, swap, cost }) };
        let needed = direct.saturating_add(swap.as_ref().map_or(Amount::ZERO, |swap| swap.spend));
        Ok(Funding { bridge: Some(crossing::deposit_for(call, route, needed).await?), swap, cost })
    }
}

async fn swap_for(call: &Call<'_>, pay: &Token, receive: &Token, amount: Amount) -> Result<Trade, Refusal> {
    let (pay, wanted) = (pay.name_for_tools().parse()?, receive.name_for_tools().parse()?);
    let amount = receive.display(amount).parse::<Number>()?;
    let limits = Limits { slippage_bps: None, min_receive: None };
    Asked::new(call, Some(&pay), Some(&wanted), Size::Receive(&amount), limits).await?.resolve(call).await
}

/// The caller's limit is in the coin that this swap spends, so it holds for the pool's fee and the slippage too.
async fn cap(call: &Call<'_>, swap: &mut Trade, at_most: Amount) -> Result<(), Refusal> {
    if swap.spend <= at_most {
        return Ok(());
    }
    let route = call.market().route(swap.ask(call.chain, call.wallet.address, None)).await?;
    if route.amount_in > at_most {
        return Err(ErrorCode::PriceMoved.because(format!(
            "Swapping for {} takes {}, and the limit leaves {}. Raise it, or pay in {}.",
            swap.receive.describe(route.amount_out),
            swap.pay.describe(route.amount_in),
            swap.pay.describe(at_most),
            swap.receive.symbol
        )));
    }
    swap.spend = at_most;
    Ok(())
}
