//! How current the index is.

use chrono::{DateTime, Utc};
use countersign_providers::Chain;
use countersign_rules::{
    asset::ChainKey,
    refusal::{ErrorCode, Refusal},
};
use countersign_store::{Pool, index::cursors};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
pub struct Freshness {
    chain: ChainKey,
    /// What the amounts of fields that end in _eth are in.
    nft_price_unit: String,
    head_block: u64,
    indexed_block: u64,
    lag_blocks: u64,
    indexed_at: DateTime<Utc>,
    served_at: DateTime<Utc>,
    /// Nothing older is indexed.
    start_block: u64,
    /// History that is still to be read.
    backfill_blocks_left: u64,
}

impl Freshness {
    pub async fn required(pool: &Pool, chain: &Chain) -> Result<Self, Refusal> {
        Self::of(pool, chain).await?.ok_or_else(|| {
            ErrorCode::NotConfigured
                .because(format!("This server has no index of {}. Ask its operator.", chain.info.name))
        })
    }

    /// `None` if no worker has indexed the chain.
    pub async fn of(pool: &Pool, chain: &Chain) -> Result<Option<Self>, Refusal> {
        Ok(cursors::progress(pool, chain.key()).await?.map(|progress| Self {
            chain: chain.key().clone(),
            nft_price_unit: chain.info.nft_symbol().to_owned(),
            head_block: progress.head_block,
            indexed_block: progress.cursor.number,
            lag_blocks: progress.head_block.saturating_sub(progress.cursor.number),
            indexed_at: progress.indexed_at,
            served_at: Utc::now(),
            start_block: progress.start_block,
            backfill_blocks_left: progress.complete_from - progress.start_block,
        }))
    }
}
