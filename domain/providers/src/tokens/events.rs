//! Logs by the range, and what the ones that the index keeps mean.

use std::ops::RangeInclusive;

use alloy::{
    primitives::{B256, Log},
    sol_types::SolEvent,
};
use countersign_rules::{
    address::{Address, Hash},
    refusal::Refusal,
};
use serde::Deserialize;
use serde_json::json;

use crate::{
    Chain,
    abi::{Erc20, Erc721, Erc1155, PancakeV3Pool, Permit2, SeaDrop, Seaport, V2Pair, V3Pool, V4},
    tokens::logs::event,
    venues::PoolKey,
};

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Emitted {
    #[serde(flatten)]
    pub log: Log,
    #[serde(with = "alloy::serde::quantity")]
    pub block_number: u64,
    #[serde(with = "alloy::serde::quantity")]
    pub log_index: u64,
    pub transaction_hash: Hash,
    /// Not every node gives it.
    #[serde(default, with = "alloy::serde::quantity::opt")]
    pub block_timestamp: Option<u64>,
}

impl Emitted {
    /// About how many rows it makes. One ERC-1155 batch can name thousands of items, in two words each.
    pub fn weight(&self) -> usize {
        let is_batch = self.log.topics().first() == Some(&Erc1155::TransferBatch::SIGNATURE_HASH);
        if is_batch { self.log.data.data.len().div_ceil(64) } else { 1 }
    }
}

/// An empty list, of contracts or in a topic's place, takes anything.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    contracts: Vec<Address>,
    topics: Vec<Vec<B256>>,
}

impl Filter {
    /// Transfers and approvals. With no wallet, everybody's, since nodes cap the length of a list.
    pub fn for_wallets(wallets: &[Address]) -> Vec<Self> {
        let wallets: Vec<B256> = wallets.iter().map(|wallet| wallet.0.into_word()).collect();
        let by_owner = vec![
            Erc20::Transfer::SIGNATURE_HASH,
            Erc20::Approval::SIGNATURE_HASH,
            Erc721::ApprovalForAll::SIGNATURE_HASH,
            Permit2::Approval::SIGNATURE_HASH,
            Permit2::Permit::SIGNATURE_HASH,
        ];
        let incoming = (!wallets.is_empty())
            .then(|| vec![vec![Erc20::Transfer::SIGNATURE_HASH], Vec::new(), wallets.clone()]);
        [if wallets.is_empty() { vec![by_owner] } else { vec![by_owner, wallets] }]
            .into_iter()
            .chain(incoming)
            .map(|topics| Self { topics, ..Self::default() })
            .collect()
    }

    /// ERC-1155 items that reach the wallets, or with no wallet anybody. [`Filter::for_wallets`] has the ERC-721 items.
    pub fn for_editions_sent_to(wallets: &[Address]) -> Self {
        let signatures =
            vec![Erc1155::TransferSingle::SIGNATURE_HASH, Erc1155::TransferBatch::SIGNATURE_HASH];
        let wallets = wallets.iter().map(|wallet| wallet.0.into_word()).collect();
        Self { topics: vec![signatures, Vec::new(), Vec::new(), wallets], ..Self::default() }
    }

    pub fn for_openings() -> Self {
        Self { topics: vec![vec![V4::Initialize::SIGNATURE_HASH]], ..Self::default() }
    }

    /// A token is a pool's first currency or its second, and no one filter takes both.
    fn for_openings_of(pool_manager: Address, token: Address) -> [Self; 2] {
        let (opening, token) = (vec![V4::Initialize::SIGNATURE_HASH], vec![token.0.into_word()]);
        [vec![opening.clone(), Vec::new(), token.clone()], vec![opening, Vec::new(), Vec::new(), token]]
            .map(|topics| Self { contracts: vec![pool_manager], topics })
    }

    /// Swaps and openings.
    pub fn for_pools() -> Self {
        let mut filter = Self::for_openings();
        filter.topics[0].extend([
            V2Pair::Swap::SIGNATURE_HASH,
            V2Pair::Sync::SIGNATURE_HASH,
            V3Pool::Swap::SIGNATURE_HASH,
            PancakeV3Pool::Swap::SIGNATURE_HASH,
            V4::Swap::SIGNATURE_HASH,
        ]);
        filter
    }

    /// ERC-721's `Transfer` differs from ERC-20's only in having four topics, which most nodes can be asked for.
    pub fn for_item_transfers() -> Self {
        Self {
            topics: vec![vec![Erc721::Transfer::SIGNATURE_HASH], Vec::new(), Vec::new(), Vec::new()],
            ..Self::default()
        }
    }

    /// All else that the NFT index reads.
    pub fn for_nft_market() -> Self {
        let signatures = vec![
            Erc721::ApprovalForAll::SIGNATURE_HASH,
            Erc721::MetadataUpdate::SIGNATURE_HASH,
            Erc721::BatchMetadataUpdate::SIGNATURE_HASH,
            Erc1155::TransferSingle::SIGNATURE_HASH,
            Erc1155::TransferBatch::SIGNATURE_HASH,
            Erc1155::URI::SIGNATURE_HASH,
            Seaport::OrderFulfilled::SIGNATURE_HASH,
            Seaport::OrdersMatched::SIGNATURE_HASH,
            Seaport::OrderCancelled::SIGNATURE_HASH,
            Seaport::CounterIncremented::SIGNATURE_HASH,
            SeaDrop::PublicDropUpdated::SIGNATURE_HASH,
            SeaDrop::SeaDropMint::SIGNATURE_HASH,
        ];
        Self { topics: vec![signatures], ..Self::default() }
    }

    /// Both in one request. Each may name only events' signatures.
    pub fn or(mut self, other: Self) -> Self {
        self.topics[0].extend(other.topics.into_iter().flatten());
        self
    }

    /// Logs of one contract that begin with those topics.
    pub fn of(contract: Address, topics: &[B256]) -> Self {
        Self { contracts: vec![contract], topics: topics.iter().map(|topic| vec![*topic]).collect() }
    }

    pub fn for_token(contract: Address) -> Self {
        Self { contracts: vec![contract], topics: vec![vec![Erc20::Transfer::SIGNATURE_HASH]] }
    }
}

impl Chain {
    /// Fails if the node will not serve so wide a range, which it says in a different way at every provider.
    pub async fn logs(&self, filter: &Filter, blocks: RangeInclusive<u64>) -> Result<Vec<Emitted>, Refusal> {
        let topics: Vec<Option<&Vec<B256>>> =
            filter.topics.iter().map(|any_of| Some(any_of).filter(|list| !list.is_empty())).collect();
        let mut params = json!({ "topics": topics });
        if !filter.contracts.is_empty() {
            params["address"] = json!(filter.contracts);
        }
        self.request_logs(params, blocks).await
    }

    pub(super) fn is_pool_manager(&self, log: &Log) -> bool {
        self.info.v4.as_ref().is_some_and(|v4| v4.pool_manager.0 == log.address)
    }

    pub fn opened_pool(&self, log: &Log) -> Option<PoolKey> {
        let opened = event::<V4::Initialize>(log, 4).filter(|_| self.is_pool_manager(log))?;
        Some(PoolKey {
            currency0: Address(opened.currency0),
            currency1: Address(opened.currency1),
            fee: opened.fee.to(),
            tick_spacing: opened.tickSpacing.as_i32(),
            hooks: Address(opened.hooks),
        })
    }

    /// The token's V4 pools, each with its block. For [`Chain::search_logs`].
    pub async fn pools_opened(
        &self,
        token: Address,
        blocks: RangeInclusive<u64>,
    ) -> Result<Vec<(u64, PoolKey)>, Refusal> {
        let Some(v4) = &self.info.v4 else { return Ok(Vec::new()) };
        let [as_first, as_second] = Filter::for_openings_of(v4.pool_manager, token);
        let (some, others) =
            futures::try_join!(self.logs(&as_first, blocks.clone()), self.logs(&as_second, blocks))?;
        let opened = |emitted: &Emitted| Some((emitted.block_number, self.opened_pool(&emitted.log)?));
        Ok(some.iter().chain(&others).filter_map(opened).collect())
    }
}
