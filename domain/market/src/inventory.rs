//! Which tokens a wallet may hold. No chain can list them, so this gathers every source that there is.

use std::collections::HashSet;

use countersign_providers::{Chain, services::blockscout::Listing};
use countersign_rules::{address::Address, asset::Token, refusal::Refusal};
use countersign_store::{
    index::{backlog, cursors, wallets},
    tokens,
};

use crate::Market;

/// Anyone can send a wallet any number of tokens.
const MAX_UNVERIFIED: u16 = 1_000;

pub struct Inventory {
    /// All that there are, without their multipliers.
    pub verified: Vec<Token>,
    /// Those of them that the wallet is known to have received.
    pub verified_received: Vec<Address>,
    /// The other contracts that it has received something of. They need not be tokens.
    pub unverified: Vec<Address>,
    /// A source that stands for all of the wallet's tokens answered, and nothing was left off.
    pub is_whole: bool,
    /// The index has the wallet's transfers from this block onwards.
    pub indexed_from: Option<u64>,
}

/// What the index has of one wallet.
#[derive(Clone, Copy)]
pub struct Coverage {
    pub from_block: u64,
    pub is_current: bool,
}

impl Market {
    /// `None` if the chain has no index.
    pub async fn index_coverage(&self, chain: &Chain, wallet: Address) -> Result<Option<Coverage>, Refusal> {
        let Some(progress) = cursors::progress(&self.pool, chain.key()).await? else { return Ok(None) };
        let unread_below = backlog::unread_below(&self.pool, chain.key(), &wallet.to_string()).await?;
        Ok(Some(Coverage {
            from_block: unread_below.unwrap_or(progress.cursor.number + 1).max(progress.start_block),
            is_current: progress.is_current,
        }))
    }

    pub async fn inventory(&self, chain: &Chain, wallet: Address) -> Result<Inventory, Refusal> {
        let (pool, key) = (&self.pool, chain.key());
        let verified: Vec<Token> =
            self.verified_tokens(chain).await?.iter().map(|known| known.token.clone()).collect();
        let contracts: HashSet<Address> =
            verified.iter().filter_map(|token| token.asset.contract()).collect();
        // One more than fits shows that a list was cut.
        let limit = (MAX_UNVERIFIED + 1).saturating_add(contracts.len().try_into().unwrap_or(u16::MAX));
        let stored = async {
            let gained = wallets::tokens_gained(pool, key, wallet, limit).await?;
            Ok::<_, Refusal>((
                tokens::received_by(pool, wallet, key).await?,
                gained,
                self.index_coverage(chain, wallet).await?,
            ))
        };
        let (stored, listing) = futures::join!(stored, self.provider_listing(chain, wallet));
        let ((received, gained, coverage), (listed, is_listed_whole)) =
            (stored?, listing.unwrap_or_default());

        let has_all_received = received.len() < tokens::MOST_RECEIVED.into();
        let mut seen = HashSet::new();
        let (verified_received, mut unverified): (Vec<Address>, Vec<Address>) = [received, gained, listed]
            .concat()
            .into_iter()
            .filter(|contract| seen.insert(*contract))
            .partition(|contract| contracts.contains(contract));
        let fits = unverified.split_off(unverified.len().min(MAX_UNVERIFIED.into())).is_empty();

        let has_whole_source = match chain.blockscout {
            Some(_) => is_listed_whole,
            None => chain.info.inventory_from_logs && coverage.is_some_and(|coverage| coverage.is_current),
        };
        let indexed_from = coverage.map(|coverage| coverage.from_block);
        let is_whole = has_whole_source && has_all_received && fits;
        Ok(Inventory { verified, verified_received, unverified, is_whole, indexed_from })
    }

    /// What a provider lists, or else the tokens that are traded the most.
    pub(crate) async fn public_inventory(
        &self,
        chain: &Chain,
        holder: Address,
    ) -> Result<Inventory, Refusal> {
        let verified =
            Vec::from_iter(self.verified_tokens(chain).await?.iter().map(|known| known.token.clone()));
        let (listed, is_whole) = match self.provider_listing(chain, holder).await {
            Some(listing) => listing,
            None => (
                self.traded(chain, chrono::TimeDelta::days(1))
                    .await?
                    .iter()
                    .map(|traded| traded.token)
                    .collect(),
                false,
            ),
        };
        let is_verified =
            |contract: &Address| verified.iter().any(|token| token.asset.contract() == Some(*contract));
        let (verified_received, mut unverified): (Vec<_>, Vec<_>) = listed.into_iter().partition(is_verified);
        let fits = unverified.split_off(unverified.len().min(MAX_UNVERIFIED.into())).is_empty();
        Ok(Inventory {
            verified,
            verified_received,
            unverified,
            is_whole: is_whole && fits,
            indexed_from: None,
        })
    }

    async fn provider_listing(&self, chain: &Chain, wallet: Address) -> Option<Listing> {
        self.provider_listings
            .optionally_get_with((chain.key().clone(), wallet), chain.blockscout.as_ref()?.tokens_of(wallet))
            .await
    }
}
