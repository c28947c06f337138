//! What differs from one chain to another.

mod address_books;
mod base;
mod ethereum;
mod nfts;
mod outages;
mod sending;

use crate::harness::*;

/// A sandbox with that chain too, and a customer whose embedded wallet is funded there.
async fn sandbox_with(chain: &str, options: &[&str]) -> (PrivateSandbox, Node, Trader) {
    let sandbox = PrivateSandbox::start_with(&[&["--port", "0", "--chains", chain], options].concat()).await;
    let (node, trader) = (sandbox.world.node(chain), sandbox.world.trader().await);
    countersign_sandbox::fund_wallet(&node.url, chain, trader.wallet).await.unwrap();
    (sandbox, node, trader)
}
