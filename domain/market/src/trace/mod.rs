//! Reads from a chain what a trace needs, within its time. Tokens and the native coin, and each way in time, are
//! followed side by side, since no funds pass from one to another.

mod lane;
mod naming;

use std::{collections::HashMap, ops::RangeInclusive, time::Duration};

use countersign_providers::Chain;
use countersign_rules::{
    address::{Address, Hash},
    asset::{Asset, Token},
    refusal::Refusal,
    trace::{Flow, Way},
};
use futures::future::try_join_all;
pub use naming::block_times;
use tokio::time::Instant;

use crate::{Market, screening::Service};

pub struct Ask<'a> {
    pub chain: &'a Chain,
    pub address: Address,
    pub ways: &'a [Way],
    pub max_hops: u8,
    /// Where the address's own transfers are looked for. What follows from them may lie in any block.
    pub blocks: RangeInclusive<u64>,
    pub head: u64,
    /// Starts from this one alone.
    pub transaction: Option<Hash>,
    pub stops_at_blocked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    TokenLogs,
    CoinTraces,
}

pub struct Followed {
    pub way: Way,
    pub source: Source,
    pub flow: Flow,
    /// The address's own transfers were read from this block on. `None` if no block could be read.
    pub read_from: Option<u64>,
    /// Of the address's own transfers.
    pub left_out: usize,
    pub services: HashMap<Address, Service>,
}

impl Market {
    pub async fn trace(&self, ask: &Ask<'_>, time: Duration) -> Result<Vec<Followed>, Refusal> {
        let began = Instant::now();
        let lanes = ask
            .ways
            .iter()
            .flat_map(|way| [Source::TokenLogs, Source::CoinTraces].map(|source| (*way, source)));
        try_join_all(lanes.map(|(way, source)| lane::follow(self, ask, way, source, began, time))).await
    }

    /// Without those that do not describe themselves as tokens.
    pub async fn tokens_among(
        &self,
        chain: &Chain,
        assets: &[Asset],
    ) -> Result<HashMap<Asset, Token>, Refusal> {
        let (mut tokens, mut strangers) = (Vec::new(), Vec::new());
        for asset in assets.iter().filter(|asset| !asset.is_nft()) {
            match self.verified(chain, *asset).await? {
                Some(known) => tokens.push(self.with_multiplier(chain, known.token).await?),
                None => strangers.extend(asset.contract()),
            }
        }
        tokens.extend(self.unverified_tokens(chain, &strangers).await?);
        Ok(tokens.into_iter().map(|token| (token.asset, token)).collect())
    }
}
