use chrono::{DateTime, Utc};
use countersign_providers::Chain;
use countersign_rules::{
    address::Address,
    nft::{Collection, Side, Window, coins},
    refusal::Refusal,
};
use countersign_store::nfts::activity::{self, Happening, Mark};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::inputs::Named;
use crate::{
    Call,
    paging::{Paging, bad_cursor},
    tool::{Mode, Read, Spec, Tool},
    views::{
        Freshness,
        nft::{ActivityView, as_paid},
    },
};

pub struct NftActivity;

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema, strum::Display, strum::EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum Kind {
    Sale,
    Mint,
    Listing,
    Offer,
    Transfer,
    Cancel,
}

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    collection: Named,
    /// From "1m" to "7d"; default "24h".
    window: Option<Window>,
    /// Default: all.
    event_types: Option<Vec<Kind>>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    collection: Collection,
    window: Window,
    events: Vec<ActivityView>,
    freshness: Freshness,
    next_cursor: Option<String>,
}

fn mark(cursor: &str) -> Option<Mark> {
    let parts: Vec<i64> = cursor
        .trim()
        .split('.')
        .map(|part| part.parse().ok().filter(|part| *part >= 0))
        .collect::<Option<_>>()?;
    let [micros, block, position] = parts[..] else { return None };
    Some(Mark { time: DateTime::from_timestamp_micros(micros)?, block, position })
}

fn view(chain: &Chain, event: Happening) -> ActivityView {
    let side = if event.kind == Kind::Offer.to_string() { Side::Offer } else { Side::Listing };
    let stated = event.stated_price.map(|stated| stated.0);
    ActivityView {
        price: stated.or_else(|| Some(as_paid(chain, side, event.price?, None))),
        event_type: event.kind,
        time: event.mark.time,
        token_id: event.token_id,
        quantity: event.quantity,
        from: Some(event.sender).filter(|sender| *sender != Address::ZERO),
        to: event.receiver,
        price_eth: event.price.map(coins),
        order_hash: event.order_hash,
        transaction_hash: event.tx_hash,
    }
}

impl Tool for NftActivity {
    type Input = Input;
    const SPEC: Spec = super::reading(
        "nft_activity",
        "NFT activity",
        "A collection's sales, mints, listings, offers, transfers and cancellations, the newest first.",
    );
}

impl Read for NftActivity {
    type Output = Output;
    const MODE: Mode = Mode::Direct;
    const IS_SHARED: bool = true;

    async fn read(call: &Call<'_>, input: Input) -> Result<Output, Refusal> {
        let (freshness, known) = (super::freshness(call).await?, input.collection.in_index(call).await?);
        let (window, limit, wanted) = (
            input.window.unwrap_or(Window::DAY),
            input.paging.limit.unwrap_or(20),
            input.event_types.unwrap_or_default(),
        );
        let kinds: Vec<String> = Kind::iter()
            .filter(|kind| wanted.is_empty() || wanted.contains(kind))
            .map(|kind| kind.to_string())
            .collect();
        let before = input.paging.cursor.map(|cursor| mark(&cursor).ok_or_else(bad_cursor)).transpose()?;
        let mut events =
            activity::list(call.pool(), known.id, &kinds, Utc::now() - window.length(), before, limit + 1)
                .await?;
        let has_more = events.len() > limit.into();
        events.truncate(limit.into());
        let last = events.last().filter(|_| has_more).map(|last| last.mark);
        Ok(Output {
            summary: format!("Activity of {} in the last {window}, the newest first.", known.label()),
            collection: known.collection,
            window,
            events: events.into_iter().map(|event| view(call.chain, event)).collect(),
            freshness,
            next_cursor: last.map(|Mark { time, block, position }| {
                format!("{}.{block}.{position}", time.timestamp_micros())
            }),
        })
    }
}
