//! What is wrong with an asset that no list has to say: a token that cannot be sold, or an imitation.

use std::time::Duration;

use countersign_providers::Chain;
use countersign_rules::{
    address::Address,
    asset::Asset,
    names,
    refusal::Refusal,
    report::Warning,
    screening::{Screened, Verdict},
};
use countersign_store::tokens;
use futures::future::join_all;

use crate::{
    Call,
    tools::tokens::{subject::identity_warnings, trial},
};

/// The lists' answer does not wait longer for a chain.
const PATIENCE: Duration = Duration::from_secs(4);
const OFTEN_IMITATED: [&str; 12] = [
    "uniswap",
    "pancakeswap",
    "opensea",
    "metamask",
    "robinhood",
    "coinbase",
    "binance",
    "etherscan",
    "blockscout",
    "walletconnect",
    "chainlink",
    "countersign",
];

/// With whether every chain answered.
pub async fn of(call: &Call<'_>, asset: &Screened, status: Verdict) -> (Vec<Warning>, bool) {
    let Some(contract) = asset.address() else {
        let (link, is_vouched_for) = (asset.to_string(), status == Verdict::Allowed);
        let imitated = names::imitated_by(link.split('/').next().unwrap_or_default(), OFTEN_IMITATED)
            .filter(|_| !is_vouched_for);
        let warning =
            |name| Warning::new("imitates_known_site", format!("Its name is made to look like {name}."));
        return (Vec::from_iter(imitated.map(warning)), true);
    };
    let chains = call.market().chains.iter().filter(|chain| chain.is_configured());
    let trials = chains.map(|chain| {
        tokio::time::timeout(PATIENCE, chain.unless_down(Box::pin(of_token(call, chain, contract))))
    });
    let outcomes = join_all(Vec::from_iter(trials)).await;
    let is_whole = outcomes.iter().all(|outcome| matches!(outcome, Ok(Ok(_))));
    (outcomes.into_iter().flatten().flatten().flatten().collect(), is_whole)
}

/// A chain other than the default one is asked only about a token that its index has seen.
async fn of_token(call: &Call<'_>, chain: &Chain, contract: Address) -> Result<Vec<Warning>, Refusal> {
    if chain.key() != call.chain.key() && tokens::at(call.pool(), chain.key(), &[contract]).await?.is_empty()
    {
        return Ok(Vec::new());
    }
    let Some(token) =
        call.market().token(chain, Asset::Erc20 { contract }).await?.filter(|token| !token.verified)
    else {
        return Ok(Vec::new());
    };
    let mut faults = identity_warnings(call.market(), chain, &token).await?;
    faults.retain(|warning| warning.code == "imitates_verified_token");
    if chain.info.can_swap() {
        let (trial, finding) = trial::try_out(&Call { chain, ..*call }, &token).await?;
        faults.extend(trial.warning(&token, &finding));
    }
    Ok(faults)
}
