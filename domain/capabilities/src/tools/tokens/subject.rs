//! The one token that a read is about.

use countersign_market::Market;
use countersign_providers::Chain;
use countersign_rules::{
    address::Address,
    asset::{Token, TokenName},
    refusal::{ErrorCode, Refusal},
    report::Warning,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Call;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Subject {
    /// Symbol or address.
    pub token: TokenName,
}

impl Subject {
    pub async fn token(&self, call: &Call<'_>) -> Result<Token, Refusal> {
        resolve(call, &self.token).await
    }

    pub async fn contract(&self, call: &Call<'_>) -> Result<(Token, Address), Refusal> {
        with_contract(call, &self.token).await
    }
}

/// A symbol that no verified token has may be that of one of the wallet's own launches.
pub async fn resolve(call: &Call<'_>, name: &TokenName) -> Result<Token, Refusal> {
    match call.market().resolve(call.chain, name).await {
        Err(unclear) if unclear.error == ErrorCode::NeedsClarification && call.chain.launchpad.is_some() => {
            Box::pin(crate::tools::launch::earnings::launch_named(call, name))
                .await
                .map(|(token, _)| token)
                .map_err(|_| unclear)
        }
        token => token,
    }
}

pub async fn with_contract(call: &Call<'_>, name: &TokenName) -> Result<(Token, Address), Refusal> {
    let token = resolve(call, name).await?;
    let contract = token.asset.contract().ok_or_else(|| {
        ErrorCode::InvalidInput
            .because(format!("{} is the native coin, and this needs a token with a contract.", token.label()))
    })?;
    Ok((token, contract))
}

/// None for a verified token that is not blocked.
pub async fn identity_warnings(
    market: &Market,
    chain: &Chain,
    token: &Token,
) -> Result<Vec<Warning>, Refusal> {
    let blocked = match token.asset.contract() {
        Some(contract) => market.blocked_warning(contract).await?,
        None => None,
    };
    if token.verified {
        return Ok(Vec::from_iter(blocked));
    }
    let label = token.label();
    let unverified =
        format!("{label} is not verified. Anyone can make a token with any name, and some cannot be sold.");
    let imitation = market.imitated_by(chain, token).await?.map(|real| {
        Warning::new(
            "imitates_verified_token",
            format!("{label} has the symbol of the verified {}, and is another token.", real.label()),
        )
    });
    Ok(blocked.into_iter().chain(imitation).chain([Warning::new("unverified_token", unverified)]).collect())
}
