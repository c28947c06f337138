//! The lane that reads history, the newest first: that of each new wallet, and of pools and NFTs back to the start block.

use std::collections::HashSet;

use chrono::Utc;
use countersign_rules::{address::Address, refusal::Refusal};
use countersign_store::index::{backlog, swaps};

use super::{
    Indexer,
    batch::{Span, Wanted},
    reader::stretch,
};

impl Indexer<'_> {
    /// Reads one range. False if nothing is left.
    pub(super) async fn backfill(&mut self) -> Result<bool, Refusal> {
        let Some(progress) =
            self.progress().await?.filter(|progress| progress.complete_from > progress.start_block)
        else {
            return Ok(false);
        };
        let (key, start) = (self.chain.key(), progress.start_block);
        let top = self.sweep_top.unwrap_or(progress.cursor.number);
        let Some(last) = backlog::highest_unread(self.pool, key, start..=top).await? else {
            return Ok(self.sweep_top.take().is_some());
        };
        let first = (last + 1).saturating_sub(stretch(&self.backfill_width)).max(start);
        let subjects = backlog::ending_in(self.pool, key, start, &(first..=last)).await?;

        // A node that lacks an old block has no logs for it either, so its time does not matter.
        let until = self.reader.block(last).await?.map_or(progress.cursor.time, |block| block.time);
        let since = self.reader.block(first).await?.map_or(until, |block| block.time);
        let span = Span { blocks: first..=last, times: since..=until };
        let unread_below = |name: &str| {
            subjects.iter().find(|(subject, _)| subject == name).map(|(_, block)| block.unsigned_abs())
        };
        let wallets: HashSet<Address> =
            subjects.iter().filter_map(|(subject, _)| subject.parse().ok()).collect();
        let wanted = Wanted {
            wallets: &wallets,
            openings: unread_below(backlog::OPENINGS).is_some(),
            nfts: unread_below(backlog::NFTS).is_some(),
            swaps_below: unread_below(backlog::SWAPS).unwrap_or(0),
        };
        let logs =
            self.reader.logs(&wanted.filters(self.chain), &span.blocks, &mut self.backfill_width).await?;
        let Some(logs) = logs else { return Ok(true) };
        let batch = wanted.decode(self.market, self.pool, self.chain, &self.reader, &span, &logs).await?;

        let mut tx = self.begin_writing(&progress).await?;
        batch.write(&mut tx, key).await?;
        backlog::note_read(
            &mut tx,
            key,
            &subjects.iter().map(|(subject, _)| subject.clone()).collect::<Vec<_>>(),
            first,
        )
        .await?;
        if wanted.swaps_below > 0 && since < Utc::now() - swaps::MINUTES_KEPT {
            backlog::note_read(&mut tx, key, &[backlog::SWAPS.to_owned()], 0).await?;
        }
        tx.commit().await?;
        self.sweep_top = first.checked_sub(1);
        Ok(true)
    }
}
