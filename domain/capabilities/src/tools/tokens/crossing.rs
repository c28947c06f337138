//! Brings the funds for a purchase across from another chain, within the same action.

use countersign_market::{
    bridging::{self, BridgeRoute},
    tokens::native,
};
use countersign_providers::{Chain, tokens::probe::Probe};
use countersign_rules::{
    amount::{Amount, Bps},
    asset::{Asset, ChainKey, TokenName},
    refusal::{ErrorCode, Refusal},
    scope::Scope,
};

use super::token_bridge::{ChainName, Deposit};
use crate::Call;

/// What is bridged for network fees, less what the wallet has there for them.
const GAS_ON_ARRIVAL: u64 = 3_000_000;
/// Of the bridge's fee, in case it rises before the deposit.
pub const FEE_MARGIN: Bps = Bps(2_500);

/// `None` if it is the call's own chain.
pub fn source<'a>(call: &Call<'a>, named: Option<&ChainName>) -> Result<Option<&'a Chain>, Refusal> {
    let source = named.map(|name| name.chain(call, "source_chain")).transpose()?;
    Ok(source.filter(|source| source.key() != call.chain.key()))
}

pub fn first_chain(call: &Call<'_>, named: Option<&ChainName>) -> Result<Option<ChainKey>, Refusal> {
    let source = source(call, named)?;
    if source.is_some() && !call.caller.scopes.contains(Scope::Bridge) {
        return Err(call.services.missing_scope(Scope::Bridge));
    }
    Ok(source.map(|source| source.key().clone()))
}

/// Of the token that is named, or else of the one that arrives as `usual`.
pub async fn route(
    call: &Call<'_>,
    source: &Chain,
    named: Option<&TokenName>,
    usual: Asset,
) -> Result<BridgeRoute, Refusal> {
    let leaves = match named {
        Some(name) => call.market().resolve(source, name).await?,
        None => call.market().token_that_arrives_as(source, call.chain, usual).await?,
    };
    call.market().bridge_route(source, call.chain, leaves).await
}

/// How much of what arrives must go to network fees there. Fails if the wallet lacks those and this cannot bring them.
pub async fn fees_lacking(call: &Call<'_>, route: &BridgeRoute) -> Result<Amount, Refusal> {
    let coin = native(call.chain);
    let held = call.chain.probe(Probe::Balance { holder: call.wallet.address, asset: coin.asset });
    let (price, held) = futures::try_join!(call.chain.gas_price(), held)?;
    let lacking = price.times(GAS_ON_ARRIVAL).saturating_sub(held);
    if route.arrives.asset != Asset::Native && !lacking.is_zero() {
        let advice = bridging::carries_coin(call.chain)
            .then(|| format!(" Pay in {}, which brings those too.", coin.symbol));
        return Err(ErrorCode::InsufficientFunds.because(format!(
            "The wallet needs {} more on {} for network fees.{}",
            coin.describe(lacking),
            call.chain.info.name,
            advice.unwrap_or_default()
        )));
    }
    Ok(lacking)
}

/// One that brings `needed`, and the network fees. It comes with the least that must arrive.
pub async fn deposit_for(
    call: &Call<'_>,
    route: BridgeRoute,
    needed: Amount,
) -> Result<(Deposit, Amount), Refusal> {
    let needed = needed.saturating_add(fees_lacking(call, &route).await?);
    // The conversion between decimals rounds down.
    let worth = route.worth_of(needed).saturating_add(Amount::ONE);
    let fee = call.market().bridge_quote(&route, call.wallet.address, worth).await?.fee;
    Ok((Deposit { route, amount: worth.saturating_add(fee.plus(FEE_MARGIN)) }, needed))
}
