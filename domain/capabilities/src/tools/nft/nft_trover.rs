use chrono::{DateTime, TimeDelta, Utc};
use countersign_rules::{
    nft::Collection,
    refusal::{Candidate, ErrorCode, Refusal},
    usd::Usd,
};
use countersign_store::{
    index::volume,
    nfts::{collections, stats},
    tokens::house_tokens::{self, Figures},
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Call,
    tool::{Mode, NoInput, Read, Spec, Tool},
    views::{
        Freshness,
        nft::{BookView, StatsView},
    },
};

pub struct NftTrover;

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    /// Null if there is none, or no worker has read it yet.
    token: Option<HouseToken>,
    collection: Option<Collection>,
    stats: Option<StatsView>,
    book: BookView,
    freshness: Freshness,
}

#[derive(Serialize, JsonSchema)]
struct HouseToken {
    #[serde(flatten)]
    token: Candidate,
    total_supply: String,
    burned: String,
    price_usd: Option<String>,
    /// Of what is not burned.
    market_cap_usd: Option<Usd>,
    /// Of the supply and the price.
    read_at: DateTime<Utc>,
    volume_24h_usd: Usd,
    buys_24h: i64,
    sells_24h: i64,
}

async fn house_token(call: &Call<'_>) -> Result<Option<HouseToken>, Refusal> {
    let (pool, chain) = (call.pool(), call.chain.key());
    let Some(address) = call.chain.house.token else { return Ok(None) };
    let Some((figures, read_at)) = house_tokens::find(pool, chain, address).await? else { return Ok(None) };
    let Figures { token, supply, burned, price_usd, market_cap_usd } = figures.0;
    let traded = volume::of_token(pool, chain, address, Utc::now() - TimeDelta::days(1)).await?;
    Ok(Some(HouseToken {
        total_supply: token.display(supply),
        burned: token.display(burned),
        token: token.candidate(),
        price_usd,
        market_cap_usd,
        read_at,
        volume_24h_usd: traded.volume(),
        buys_24h: traded.buys,
        sells_24h: traded.sells,
    }))
}

impl Tool for NftTrover {
    type Input = NoInput;
    const SPEC: Spec = super::reading(
        "nft_trover",
        "House token and collection",
        "Supply, price and trading of this server's own token or collection, if its operator has one.",
    );
}

impl Read for NftTrover {
    type Output = Output;
    const MODE: Mode = Mode::Direct;
    const IS_SHARED: bool = true;

    async fn read(call: &Call<'_>, _: NoInput) -> Result<Output, Refusal> {
        let (freshness, house) = (super::freshness(call).await?, call.chain.house);
        if house.token.or(house.collection).is_none() {
            return Err(ErrorCode::NotConfigured.because(format!(
                "This server has no house token or collection on {}.",
                call.chain.info.name
            )));
        }
        let (mut known, mut figures) = (None, None);
        if let Some(contract) = house.collection
            && let Some(found) = collections::at(call.pool(), call.chain.key(), contract).await?
        {
            figures = Some(StatsView::new(call.chain, stats::of(call.pool(), found.id).await?));
            known = Some(found);
        }
        Ok(Output {
            summary: "The operator's own token and collection. The operator has an interest in their price."
                .to_owned(),
            token: house_token(call).await?,
            book: BookView::new(call.chain, known.as_ref()),
            collection: known.map(|known| known.collection),
            stats: figures,
            freshness,
        })
    }
}
