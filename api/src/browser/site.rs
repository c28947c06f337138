//! What every page needs to know of this server.

use axum::{Json, extract::State};
use countersign_rules::asset::ChainKey;
use serde::Serialize;
use ts_rs::TS;

use crate::{Resource, Shared};

#[derive(Serialize, TS)]
pub struct Site {
    mcp_url: String,
    chains: Vec<SiteChain>,
    walletconnect_project_id: Option<String>,
    privy_app_id: Option<String>,
    privy_signer_id: Option<String>,
}

#[derive(Serialize, TS)]
pub struct SiteChain {
    key: ChainKey,
    chain_id: u64,
    name: String,
    native_symbol: String,
    /// The symbol of its stablecoin.
    stablecoin: Option<String>,
    /// What its NFTs are priced in.
    nft_symbol: String,
    takes_grants: bool,
    explorer_url: Option<String>,
    wallet_rpc_url: Option<String>,
}

pub async fn show(State(app): Shared) -> Json<Site> {
    let chains = app.services.market.chains.offered().map(|chain| chain.info.clone()).map(|book| SiteChain {
        stablecoin: book
            .tokens
            .iter()
            .find(|token| token.address == book.stablecoin)
            .map(|token| token.symbol.clone()),
        nft_symbol: book.nft_symbol().to_owned(),
        takes_grants: book.grants,
        key: book.key,
        chain_id: book.chain_id,
        name: book.name,
        native_symbol: book.native.symbol,
        explorer_url: book.explorer_url,
        wallet_rpc_url: book.wallet_rpc_url,
    });
    Json(Site {
        mcp_url: app.settings.url_of(Resource::Full),
        chains: chains.collect(),
        walletconnect_project_id: app.settings.walletconnect_project_id.clone(),
        privy_app_id: app.settings.privy.as_ref().map(|privy| privy.app_id.clone()),
        privy_signer_id: app.settings.privy_signer_id.clone(),
    })
}
