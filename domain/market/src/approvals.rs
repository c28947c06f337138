//! Who may take a wallet's tokens.

use std::collections::BTreeSet;

use chrono::Utc;
use countersign_providers::{Chain, tokens::probe::Probe};
use countersign_rules::{
    address::Address,
    amount::Amount,
    asset::{Asset, Token},
    refusal::Refusal,
    report::ApprovalEffect,
};
pub use countersign_store::index::wallets::Allowance;
use countersign_store::{index::wallets, tokens};

use crate::{Market, reports::display_allowance};

const MAX_INDEXED: u16 = 300;

impl Market {
    /// Those above zero, of what the index has seen and what this server's own swaps could have left. Also whether
    /// the index had no more.
    pub async fn open_allowances(
        &self,
        chain: &Chain,
        wallet: Address,
        only: Option<Address>,
    ) -> Result<(Vec<(Allowance, Amount)>, bool), Refusal> {
        let verified: Vec<Address> = self
            .verified_tokens(chain)
            .await?
            .iter()
            .filter_map(|known| known.token.asset.contract())
            .collect();
        let (first, own) = match only {
            Some(token) => (vec![token], vec![token]),
            None => {
                let received = tokens::received_by(&self.pool, wallet, chain.key()).await?;
                (verified, chain.info.anchors().chain(received.into_iter().take(20)).collect())
            }
        };
        let indexed = wallets::allowances(&self.pool, chain.key(), wallet, &first, MAX_INDEXED).await?;
        let is_all = indexed.len() < MAX_INDEXED.into();
        let mut wanted: BTreeSet<Allowance> =
            indexed.into_iter().filter(|one| only.is_none_or(|token| token == one.token)).collect();
        for token in own {
            let conduit = chain
                .info
                .nfts
                .as_ref()
                .filter(|_| token == chain.info.wrapped_native)
                .map(|venue| venue.conduit);
            wanted.extend(
                chain
                    .info
                    .spenders()
                    .into_iter()
                    .chain(conduit)
                    .map(|spender| Allowance::of_token(token, spender, false)),
            );
            wanted.extend(chain.info.v4.iter().map(|v4| Allowance::of_token(token, v4.router, true)));
        }
        Ok((read_allowances(chain, wallet, wanted).await?, is_all))
    }

    /// What is approved, and how much: in display units, "unlimited", or "all" of a collection.
    pub async fn describe_allowance(
        &self,
        chain: &Chain,
        allowance: Allowance,
        amount: Amount,
    ) -> Result<(Token, String), Refusal> {
        let contract = allowance.token;
        if allowance.of_collection {
            return Ok((
                self.token_or_unknown(chain, Asset::AnyItem { contract }).await?,
                ApprovalEffect::ALL_ITEMS.to_owned(),
            ));
        }
        let token = self.token_or_unknown(chain, Asset::Erc20 { contract }).await?;
        let amount = display_allowance(&token, amount);
        Ok((token, amount))
    }
}

/// Leaves out those that are zero or have expired.
pub async fn read_allowances(
    chain: &Chain,
    owner: Address,
    wanted: impl IntoIterator<Item = Allowance>,
) -> Result<Vec<(Allowance, Amount)>, Refusal> {
    let (kept, direct): (Vec<Allowance>, Vec<Allowance>) =
        wanted.into_iter().partition(|one| one.via_permit2);
    let probes: Vec<Probe> = direct
        .iter()
        .map(|&Allowance { token: contract, spender, of_collection, .. }| match of_collection {
            true => Probe::Operator { contract, owner, spender },
            false => Probe::Allowance { contract, owner, spender },
        })
        .collect();
    let grants: Vec<_> = kept.iter().map(|one| (one.token, one.spender)).collect();
    let now = Utc::now().timestamp().unsigned_abs();
    let (amounts, kept_amounts) =
        futures::try_join!(chain.probe_untrusted(&probes), chain.permit2_allowances(owner, &grants, now))?;
    let amounts = amounts.into_iter().map(Option::unwrap_or_default).chain(kept_amounts);
    Ok(direct.into_iter().chain(kept).zip(amounts).filter(|(_, amount)| !amount.is_zero()).collect())
}
